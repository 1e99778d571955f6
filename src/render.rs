//! Draws all paths in a few batches.
//!
//! | Word | Meaning |
//! |---|---|
//! | Strip | A path's points as the shaders read them: a vertex for each, which becomes a quad's corners |
//! | Chunk | Up to 64 segments of a strip. It is what is rebuilt, culled and simplified |
//! | Chunk instance | A row that ties a chunk's vertices to its path |
//! | Instance | One quad or disc: a word that points at a chunk instance |
//! | Look | An optional component that changes how a path is drawn, such as dashes or an outline |
//! | Plain | A flat path with round joins and caps and no look. It has no row of looks |
//! | Mark | A dot, ring or arrowhead at an end of a path. Waypoints are drawn as marks too |
//! | Draped | Laid on the triangles of a terrain |
//! | Depth key | A bias on a fragment's depth, in ULPs, which decides the paint that shows in one plane |
//! | Fault | Something wrong with a path's values, which is logged once |
//!
//! An edit becomes pixels in three steps. The first two are the systems of [`UpdatePaths`], which runs
//! in the game's own world after `Last`.
//!
//! 1. **Tables.** Each kind of edit has one system in [`update`], which reads only the paths that changed.
//!
//!    | An edit of | Module | Rewrites |
//!    |---|---|---|
//!    | Points | `strips` | The chunks that it touched, or all if it has a value for each point |
//!    | Width, colour, transform | `styles` | The path's row of the style table |
//!    | A look, or anything of a `WidePath` that has looks | `looks` | Its row of the looks table, its marks and its chunk instances |
//!    | The trim | `trims` | Its row of the trim table, and its marks |
//!    | A draped path or its terrain | `drapes` | Which triangles each chunk lies on |
//!
//! 2. **Draws.** [`ranking`] deals out the depth keys of all paths, if their order has changed.
//!    [`draw_list`] sorts all chunks into clusters, once for all cameras.
//!    [`views`] culls those clusters for each camera, picks their LOD, and merges them into draws.
//!    [`frame`] packs the draws, and the copy commands for all that changed, for the render world.
//!
//! 3. **Pixels.** In the render world, [`gpu`] submits the copies and issues the draws.
//!    `vertex.wesl` turns each instance into the corners of a quad or disc, by reading the tables.
//!    `paint.wesl` finds each fragment's coverage, colour and depth.
//!
//! The systems share two resources: [`paths`] has what the CPU keeps of each path, and [`tables`] all
//! that the shaders read. [`layout`] has every number that Rust and the shaders share.

mod draw_list;
mod frame;
mod frustum;
mod gpu;
mod layout;
mod meshes;
mod paths;
mod ranking;
mod shaders;
pub(crate) mod stats;
mod tables;
mod update;
mod variant;
mod views;

use bevy::{
    app::MainScheduleOrder,
    ecs::schedule::{ScheduleLabel, SingleThreadedExecutor},
    pbr::MeshRenderPlugin,
    prelude::*,
    render::{RenderApp, renderer::RenderDevice},
};

use crate::material::WidePathMaterial;

/// Brings the renderer's tables and draws up to date. Coming last, it sees every edit of the frame.
#[derive(ScheduleLabel, Clone, Debug, PartialEq, Eq, Hash)]
struct UpdatePaths;

/// Whether the app has a 3D renderer, which a game server lacks.
pub(crate) fn is_available(app: &App) -> bool {
    app.get_sub_app(RenderApp).is_some() && app.is_plugin_added::<MeshRenderPlugin>()
}

pub(crate) fn plugin(app: &mut App) {
    if !is_available(app) {
        return;
    }
    app.add_plugins((MaterialPlugin::<WidePathMaterial>::default(), shaders::plugin))
        .init_resource::<frame::Mailbox>()
        .add_systems(Last, start_afresh.run_if(resource_exists_and_changed::<RenderDevice>));

    let world = app.world_mut();
    world.resource_mut::<MainScheduleOrder>().insert_after(Last, UpdatePaths);
    meshes::load(world);
    let mut materials = world.resource_mut::<Assets<WidePathMaterial>>();
    materials
        .insert(AssetId::default(), WidePathMaterial::default())
        .expect("a UUID is always valid");

    gpu::add_to(app.sub_app_mut(RenderApp));
}

/// Sets up for a new device, at the start and after one is lost. To new systems every path counts as
/// changed, so they fill the empty tables.
fn start_afresh(world: &mut World) {
    let tables = tables::Tables::from_world(world);
    world.insert_resource(tables);
    world.insert_resource(frame::Mailbox::default());
    world.insert_resource(paths::RenderPaths::default());
    world.insert_resource(paths::Dirty::default());
    world.insert_resource(ranking::Ranking::default());
    world.insert_resource(draw_list::DrawList::default());

    let mut schedule = Schedule::new(UpdatePaths);
    // Most of these have nothing to do in most frames, and so are not worth handing to a thread.
    schedule.set_executor(SingleThreadedExecutor::new()).add_systems(
        (
            update::slots::assign_slots,
            update::strips::update_strips,
            update::styles::update_styles,
            update::looks::update_looks,
            update::trims::update_trims,
            update::drapes::update_drapes,
            frame::water_levels.pipe(ranking::rank_paths),
            draw_list::update_draw_list,
            views::cull_views.pipe(frame::send_frame),
        )
            .chain(),
    );
    world.add_schedule(schedule);
}
