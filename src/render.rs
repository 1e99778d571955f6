//! Draws all paths in a few batches.
//!
//! ```text
//! WidePath ─> store ─ strips, styles, looks ─┬─> gpu ─> WidePathMaterial
//!               └──> plan, for each view ────┘
//! ```

mod gpu;
mod layout;
pub(crate) mod meshes;
mod plan;
pub(crate) mod shaders;
pub(crate) mod stats;
mod store;

use bevy::{ecs::world::DeferredWorld, pbr::MeshRenderPlugin, prelude::*, render::RenderApp};

use crate::{WidePath, WidePathMaterial};
use stats::SharedStats;

/// Whether the app has a 3D renderer, which a game server lacks.
pub(crate) fn is_available(app: &App) -> bool {
    app.get_sub_app(RenderApp).is_some() && app.is_plugin_added::<MeshRenderPlugin>()
}

pub(crate) fn plugin(app: &mut App) {
    if !is_available(app) {
        return;
    }
    let stats = SharedStats::default();
    app.add_plugins(MaterialPlugin::<WidePathMaterial>::default())
        .insert_resource(stats.clone())
        .add_systems(First, stats::receive_stats)
        .add_observer(notice_removal);

    let world = app.world_mut();
    shaders::load(world);
    meshes::load(world);
    let mut materials = world.resource_mut::<Assets<WidePathMaterial>>();
    materials
        .insert(AssetId::default(), WidePathMaterial::default())
        .expect("a UUID is always valid");

    let render_app = app.sub_app_mut(RenderApp);
    render_app.insert_resource(stats).add_systems(ExtractSchedule, store::rebuild_changed_paths);
    gpu::add_to(render_app);
}

/// Change detection sees a look come, but not go.
fn notice_removal(removal: On<Remove, store::source::Optional>, mut world: DeferredWorld) {
    if let Some(mut path) = world.get_mut::<WidePath>(removal.entity) {
        path.set_changed();
    }
}
