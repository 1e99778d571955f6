//! Embeds the shaders, so that a game copies no assets.

use bevy::{asset::uuid_handle, prelude::*};

use super::layout;

pub(crate) const VERTEX: Handle<Shader> = uuid_handle!("7c1f5a52-93d4-4c0e-b6a1-2e8f0d6c4b11");
pub(crate) const FRAGMENT: Handle<Shader> = uuid_handle!("e4b9026d-58a7-4f3c-8d12-a95c7e30f622");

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
    for (handle, shader) in [(VERTEX, shader!("vertex.wgsl")), (FRAGMENT, shader!("fragment.wgsl"))]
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
