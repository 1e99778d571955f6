//! Embeds the shaders, so that a game copies no assets.

use bevy::prelude::*;

use super::layout;
use crate::material::{FRAGMENT_SHADER, VERTEX_SHADER};

/// Keeps the importable modules alive.
#[derive(Resource)]
struct ShaderModules(#[expect(dead_code, reason = "only held")] Vec<Handle<Shader>>);

macro_rules! shader {
    ($file:literal) => {
        Shader::from_wgsl(
            include_str!(concat!("shaders/", $file)),
            concat!("bevy_wide_path/", $file),
        )
    };
}

pub(super) fn load(world: &mut World) {
    let mut shaders = world.resource_mut::<Assets<Shader>>();
    for (handle, shader) in
        [(VERTEX_SHADER, shader!("vertex.wgsl")), (FRAGMENT_SHADER, shader!("fragment.wgsl"))]
    {
        shaders.insert(&handle, shader).expect("a UUID handle is always valid");
    }
    let modules = [
        Shader::from_wgsl(layout::wgsl(), "bevy_wide_path/layout.wgsl"),
        shader!("tables.wgsl"),
        shader!("projection.wgsl"),
        shader!("stretch.wgsl"),
        shader!("plain.wgsl"),
        shader!("drape.wgsl"),
        shader!("styled.wgsl"),
        shader!("edges.wgsl"),
        shader!("looks.wgsl"),
        shader!("light.wgsl"),
        shader!("paint.wgsl"),
    ];
    let modules = modules.map(|shader| shaders.add(shader));
    world.insert_resource(ShaderModules(modules.into()));
}
