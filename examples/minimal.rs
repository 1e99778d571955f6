//! One path on a ground, with the panel that edits it.

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, WidePathPlugin, WidePathPanelPlugin))
        .add_systems(Startup, setup)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn(
        WidePath::new([vec2(-8.0, 0.0), vec2(-4.0, 0.0), vec2(0.0, -4.0)])
            .with_width(1.0)
            .with_height(0.1)
            .with_color(Color::WHITE),
    );

    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(-5.0, 9.0, 11.0).looking_at(vec3(-5.0, 0.0, -2.0), Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight::default(),
        Transform::from_xyz(1.0, 2.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::default().mesh().size(100.0, 100.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.12, 0.22, 0.15))),
    ));
}
