//! A tube round a closed ring is a torus. It turns under one directional light and ambient light.

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins(DefaultPlugins)
        .add_systems(Startup, setup)
        .add_systems(Update, turn)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let ring = WidePath::circle(2.0).with_width(1.4);
    commands.spawn((
        Mesh3d(meshes.add(ring.tube().sides(48))),
        MeshMaterial3d(materials.add(Color::srgb(0.9, 0.45, 0.15))),
    ));

    commands.insert_resource(ClearColor(Color::srgb(0.07, 0.09, 0.13)));
    commands.insert_resource(GlobalAmbientLight { brightness: 250.0, ..default() });
    commands.spawn((
        DirectionalLight { illuminance: 4000.0, ..default() },
        Transform::from_xyz(-2.0, 3.0, 2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 6.5, 6.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
}

fn turn(mut torus: Single<&mut Transform, With<Mesh3d>>, time: Res<Time>) {
    torus.rotation = Quat::from_rotation_y(0.5 * time.elapsed_secs()) * Quat::from_rotation_x(0.3);
}
