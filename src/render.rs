//! Draws all paths in a few batches.
//!
//! ```text
//! WidePath ─> store ─ strips, styles, looks ─┬─> gpu ─> WidePathMaterial
//!               └──> plan, for each view ────┘
//! ```

mod gpu;
mod layout;
mod meshes;
mod plan;
mod shaders;
pub(crate) mod stats;
mod store;

use bevy::{pbr::MeshRenderPlugin, prelude::*, render::RenderApp};

use crate::WidePathMaterial;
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
    app.add_plugins((MaterialPlugin::<WidePathMaterial>::default(), shaders::plugin))
        .insert_resource(stats.clone())
        .add_systems(First, stats::receive_stats);

    let world = app.world_mut();
    meshes::load(world);
    let mut materials = world.resource_mut::<Assets<WidePathMaterial>>();
    materials
        .insert(AssetId::default(), WidePathMaterial::default())
        .expect("a UUID is always valid");

    gpu::add_to(app.sub_app_mut(RenderApp).insert_resource(stats));
}
