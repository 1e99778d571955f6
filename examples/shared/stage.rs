//! A lit ground and an orbit camera that frame whatever paths there are.

use bevy::{
    camera::Hdr, core_pipeline::tonemapping::Tonemapping, post_process::bloom::Bloom, prelude::*,
    shape::BoundingVolume,
};
use bevy_panorbit_camera::PanOrbitCamera;
use bevy_wide_path::prelude::*;

#[path = "bounds.rs"]
mod bounds;
#[path = "orbit.rs"]
mod orbit;

pub fn plugin(app: &mut App) {
    app.add_plugins(orbit::plugin)
        .insert_resource(ClearColor(Color::srgb(0.07, 0.09, 0.13)))
        .add_systems(Startup, spawn_stage)
        .add_systems(Update, frame_paths.run_if(any_with_component::<WidePath>.and_then(run_once)));
}

#[derive(Component)]
struct Ground;

fn spawn_stage(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let orbit = PanOrbitCamera {
        pitch: Some(bounds::PITCH),
        yaw: Some(0.0),
        radius: Some(30.0),
        ..default()
    };
    commands.spawn((orbit, Hdr, Bloom::NATURAL, Tonemapping::KhronosPbrNeutral));
    commands.spawn((
        DirectionalLight::default(),
        Transform::from_xyz(1.0, 2.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    let ground = StandardMaterial {
        base_color: Color::srgb(0.13, 0.17, 0.18),
        perceptual_roughness: 1.0,
        reflectance: 0.0,
        ..default()
    };
    commands.spawn((
        Ground,
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(20.0)))),
        MeshMaterial3d(materials.add(ground)),
    ));
}

fn frame_paths(
    paths: Query<&WidePath>,
    camera: Single<(&mut PanOrbitCamera, &mut Projection)>,
    mut ground: Single<&mut Transform, With<Ground>>,
) {
    let bounds = bounds::round(paths.iter());
    let (centre, radius) = (Vec3::from(bounds.center()), bounds.half_size().length());
    let distance =
        bounds::distance_to_frame(bounds, PerspectiveProjection::default().fov, 16.0 / 9.0);
    let (mut orbit, mut projection) = camera.into_inner();
    (orbit.focus, orbit.target_focus) = (centre, centre);
    (orbit.radius, orbit.target_radius) = (Some(distance), distance);
    orbit.force_update = true;
    *projection =
        PerspectiveProjection { near: radius / 2000.0, far: radius * 100.0, ..default() }.into();
    **ground = Transform::from_translation(centre.with_y(0.0)).with_scale(Vec3::splat(radius));
}
