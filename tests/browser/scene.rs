//! The scene whose pixels `check.py` holds against geometry. The two share their numbers.

use bevy::{
    camera::ScalingMode,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    mesh::VertexAttributeValues,
    prelude::*,
};
use bevy_wide_path::prelude::*;

const KNOT: [Vec2; 6] = [
    vec2(-14.0, -8.0),
    vec2(-3.0, 2.0),
    vec2(-3.0, -8.0),
    vec2(-14.0, 2.0),
    vec2(-8.0, -10.0),
    vec2(-8.0, 4.0),
];

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, WidePathPlugin))
        .insert_resource(ClearColor(Color::BLACK))
        .add_systems(Startup, setup)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 20.0 };
    commands.spawn((
        Camera3d::default(),
        Projection::from(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_3d()
        }),
        Transform::from_xyz(0.0, 30.0, 30.0).looking_at(Vec3::ZERO, Vec3::Y),
        (Msaa::Sample4, Tonemapping::None, DebandDither::Disabled),
    ));

    // A plain, with a ridge that runs along x = 8.
    let mut ground = Plane3d::new(Vec3::Y, Vec2::splat(32.0)).mesh().subdivisions(63).build();
    if let Some(VertexAttributeValues::Float32x3(positions)) =
        ground.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        positions.iter_mut().for_each(|[x, y, _]| *y = (4.0 - (*x - 8.0).abs()).max(0.0));
    }
    let green = StandardMaterial { unlit: true, ..Color::from(LinearRgba::GREEN).into() };
    let ground =
        commands.spawn((Mesh3d(meshes.add(ground)), MeshMaterial3d(materials.add(green)))).id();

    let half_red =
        |path: WidePath| path.with_width(1.5).with_color(LinearRgba::RED.with_alpha(0.5));
    commands.spawn(WidePath::default());
    commands.spawn(half_red(WidePath::new(KNOT)));
    commands.spawn((
        half_red(WidePath::new(KNOT.map(|point| point + Vec2::X * 17.0))),
        DrapeOn(ground),
    ));
    let line = half_red(WidePath::new([vec2(-15.0, 9.0), vec2(3.0, 9.0)]));
    commands.spawn((line.with_cap(PathCap::Butt), PathDashes::new([2.0, 2.0]).with_speed(1.0)));
}
