//! Paths coloured by a game's own fragment shader, with its own uniforms.

#[path = "shared/stage.rs"]
mod stage;

use bevy::{
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::render_resource::AsBindGroup,
    shader::ShaderRef,
};
use bevy_wide_path::prelude::*;

#[derive(Asset, AsBindGroup, Clone, Reflect)]
struct Pulse {
    // Bindings from 100 up are the game's.
    #[uniform(100)]
    glow: LinearRgba,
}

impl MaterialExtension for Pulse {
    fn fragment_shader() -> ShaderRef {
        "shaders/pulse.wesl".into()
    }
}

type PulseMaterial = ExtendedMaterial<WidePathMaterial, Pulse>;

fn main() -> AppExit {
    App::new()
        .add_plugins((
            DefaultPlugins,
            WidePathPlugin,
            MaterialPlugin::<PulseMaterial>::default(),
            stage::plugin,
        ))
        .add_systems(Startup, spawn_cables)
        .run()
}

fn spawn_cables(mut commands: Commands, mut materials: ResMut<Assets<PulseMaterial>>) {
    let pulse = materials.add(PulseMaterial {
        base: default(),
        extension: Pulse { glow: LinearRgba::rgb(1.0, 5.0, 6.0) },
    });
    for cable in 0..7 {
        let (z, bend) = (cable as f32 * 2.0 - 6.0, cable as f32 - 3.0);
        commands.spawn((
            WidePath::new([
                vec2(-12.0, z),
                vec2(-4.0, z),
                vec2(0.0, z / 2.0),
                vec2(6.0, z / 2.0),
                vec2(12.0, z + bend),
            ])
            .with_width(0.7)
            .with_color(Color::oklch(0.45, 0.12, 240.0 + 12.0 * bend)),
            PathMaterial::new(pulse.clone()),
        ));
    }
}
