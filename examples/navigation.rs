//! A car follows an outlined route with chevrons over hills, under a chase camera, with a minimap.

#[path = "shared/hills.rs"]
mod hills;

use bevy::{
    camera::{ScalingMode, Viewport},
    prelude::*,
};
use bevy_wide_path::prelude::*;

#[derive(Component)]
struct Chase;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, WidePathPlugin))
        .add_systems(Startup, setup)
        .add_systems(Update, chase)
        .add_observer(start_again)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let terrain = hills::spawn(&mut commands, &mut meshes, &mut materials);
    let stops = [
        (-70.0, 75.0),
        (-35.0, 55.0),
        (-55.0, 20.0),
        (-24.0, 0.0),
        (-30.0, -35.0),
        (-65.0, -45.0),
        (-45.0, -80.0),
    ];
    let route = WidePath::new(stops.map(Vec2::from))
        .smoothed(0.02)
        .with_width(2.2)
        .with_color(Color::srgb(0.1, 0.5, 1.0));
    let looks = (
        PathOutline::new(0.2, Color::WHITE),
        PathChevrons { spacing: 3.5, speed: 2.0, color: Color::WHITE },
        PathMarks::end(PathMark::RING),
        PathMinPixels(4.0),
    );
    let route = commands.spawn((route, looks, DrapeOn(terrain))).id();

    let mut part = |size: Vec3, color: Color, at: Vec3| {
        (
            Mesh3d(meshes.add(Cuboid::from_size(size))),
            MeshMaterial3d(materials.add(color)),
            Transform::from_translation(at),
        )
    };
    commands.spawn((
        FollowPath::new(route, 9.0).with_erasing(true),
        Visibility::default(),
        children![
            part(vec3(1.6, 0.5, 3.2), Color::srgb(0.8, 0.1, 0.1), vec3(0.0, 0.55, 0.0)),
            part(vec3(1.35, 0.5, 1.5), Color::srgb(0.1, 0.12, 0.16), vec3(0.0, 1.05, 0.3)),
            part(vec3(1.75, 0.5, 0.55), Color::BLACK, vec3(0.0, 0.25, 1.0)),
            part(vec3(1.75, 0.5, 0.55), Color::BLACK, vec3(0.0, 0.25, -1.0)),
        ],
    ));

    commands.spawn((
        Chase,
        Camera3d::default(),
        hills::haze(),
        Transform::from_xyz(-85.0, 25.0, 90.0),
    ));
    let viewport =
        Viewport { physical_position: uvec2(16, 16), physical_size: uvec2(170, 260), ..default() };
    let scaling_mode = ScalingMode::FixedVertical { viewport_height: 190.0 };
    commands.spawn((
        Camera3d::default(),
        Camera {
            order: 1,
            viewport: Some(viewport),
            clear_color: ClearColorConfig::None,
            ..default()
        },
        Projection::from(OrthographicProjection {
            scaling_mode,
            ..OrthographicProjection::default_3d()
        }),
        Transform::from_xyz(-40.0, 60.0, 0.0).looking_to(Vec3::NEG_Y, Vec3::NEG_Z),
    ));
}

fn chase(
    car: Single<&FollowPath>,
    mut camera: Single<&mut Transform, With<Chase>>,
    paths: PathMeasures,
    time: Res<Time>,
) {
    let along = |ahead: f32| paths.get(car.path)?.at(car.distance + ahead);
    if let (Some(behind), Some(ahead)) = (along(-14.0), along(8.0)) {
        camera.translation.smooth_nudge(&(behind.position + Vec3::Y * 8.5), 3.0, time.delta_secs());
        camera.look_at(ahead.position + Vec3::Y * 2.0, Vec3::Y);
    }
}

fn start_again(_: On<PathArrival>, mut car: Single<&mut FollowPath>) {
    car.distance = 0.0;
}
