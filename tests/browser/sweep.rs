//! Paths at the ground's own height, under a perspective camera that the space bar moves through
//! many heights and pitches. `check.py` shares these numbers.

use bevy::{
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    input::common_conditions::input_just_pressed,
    prelude::*,
};
use bevy_wide_path::prelude::*;

const HEIGHTS: [f32; 16] = [
    2.0, 5.0, 13.0, 30.0, 70.0, 120.0, 190.0, 260.0, 350.0, 470.0, 530.0, 700.0, 940.0, 1300.0,
    1700.0, 2000.0,
];
const PITCHES: [f32; 4] = [90.0, 75.0, 45.0, 20.0];
/// In units of the camera's distance. The draped path is its mirror image.
const HOOK: [Vec2; 3] = [vec2(-0.5, -0.3), vec2(-0.1, 0.2), vec2(-0.4, 0.25)];

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, WidePathPlugin))
        .add_systems(Startup, setup)
        .add_systems(
            Update,
            next_pose.run_if(input_just_pressed(KeyCode::Space).or_eager(run_once)),
        )
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let lens = Projection::from(PerspectiveProjection { far: 1e5, ..default() });
    commands.spawn((Camera3d::default(), lens, Tonemapping::None, DebandDither::Disabled));
    let plane = meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(4.0)).mesh().subdivisions(7));
    let green = StandardMaterial { unlit: true, ..Color::from(LinearRgba::GREEN).into() };
    let ground = commands.spawn((Mesh3d(plane), MeshMaterial3d(materials.add(green)))).id();
    commands.spawn(WidePath::new(HOOK).with_width(0.1));
    commands.spawn((
        WidePath::new(HOOK.map(|point| point * vec2(-1.0, 1.0))).with_width(0.1),
        DrapeOn(ground),
    ));
}

/// The scene grows with the camera's distance. The paths are red and blue by turns, so that a
/// picture of the last pose cannot pass for this one's.
fn next_pose(
    mut camera: Single<&mut Transform, With<Camera>>,
    mut scene: Query<(&mut Transform, Option<&mut WidePath>), Without<Camera>>,
    mut pose: Local<usize>,
) {
    let (height, pitch) =
        (HEIGHTS[*pose % HEIGHTS.len()], PITCHES[*pose / HEIGHTS.len()].to_radians());
    let distance = height / pitch.sin();
    let tilt = Quat::from_rotation_x(-pitch);
    **camera = Transform::from_translation(tilt * Vec3::Z * distance).with_rotation(tilt);
    for (mut transform, path) in &mut scene {
        transform.scale = Vec3::splat(distance);
        if let Some(mut path) = path {
            path.color = [LinearRgba::RED, LinearRgba::BLUE][*pose % 2].with_alpha(0.5).into();
        }
    }
    *pose += 1;
}
