//! A closed circuit of varying width, with a racing line coloured by speed.

#[path = "shared/stage.rs"]
mod stage;

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

const CORNERS: [(f32, f32); 11] = [
    (-60.0, 30.0),
    (0.0, 32.0),
    (55.0, 30.0),
    (66.0, 5.0),
    (40.0, -5.0),
    (48.0, -32.0),
    (18.0, -34.0),
    (8.0, 4.0),
    (-18.0, 2.0),
    (-24.0, -30.0),
    (-62.0, -22.0),
];
const TOP_SPEED: f32 = 45.0;
/// The most that the tyres can turn, brake or speed the car, in units a second squared.
const GRIP: f32 = 22.0;

/// The speed at each point of the racing line.
#[derive(Resource)]
struct Speeds(Vec<f32>);

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, WidePathPlugin, stage::plugin))
        .add_systems(Startup, setup)
        .add_systems(Update, drive)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let circuit =
        WidePath::new(CORNERS.map(Vec2::from)).with_closed(true).smoothed(0.01).with_width(8.0);
    let line = racing_line(&circuit);
    let speeds = speeds_along(line.points());

    let widths = PathWidths(circuit.points().iter().map(|point| 1.15 + 0.008 * point.z).collect());
    let kerb = circuit.clone().with_width(9.4).with_cap(PathCap::Butt);
    commands.spawn((kerb.clone(), widths.clone()));
    commands.spawn((
        kerb.with_color(Color::srgb(0.8, 0.1, 0.1)),
        widths.clone(),
        PathDashes::new([2.0, 2.0]).with_fit(true),
    ));
    commands.spawn((circuit.with_color(Color::srgb(0.3, 0.3, 0.32)).with_layer(1), widths));

    let colors =
        speeds.iter().map(|speed| Color::hsl(170.0 * (speed / TOP_SPEED - 0.3).max(0.0), 1.0, 0.5));
    let line =
        commands.spawn((line.with_width(1.3).with_layer(2), PathColors(colors.collect()))).id();
    commands.spawn((
        FollowPath::new(line, 0.0),
        Mesh3d(meshes.add(Cuboid::new(1.8, 1.6, 4.0))),
        MeshMaterial3d(materials.add(Color::WHITE)),
    ));
    commands.insert_resource(Speeds(speeds));
}

/// Smooths the centre line again and again, while keeping it on the track.
fn racing_line(circuit: &WidePath) -> WidePath {
    const POINTS: usize = 200;
    let track = circuit.measure();
    let mut points: Vec<Vec3> =
        track.samples(POINTS + 1).into_iter().flatten().take(POINTS).collect();
    for index in (0..POINTS).cycle().take(60 * POINTS) {
        let smoothed = points[(index + POINTS - 1) % POINTS].midpoint(points[(index + 1) % POINTS]);
        if let Some(centre) = track.nearest(smoothed) {
            points[index] = centre.position.move_towards(smoothed, 0.35 * circuit.width);
        }
    }
    WidePath::new(points).with_closed(true)
}

fn speeds_along(points: &[Vec3]) -> Vec<f32> {
    let count = points.len();
    let step = |index: usize| points[(index + 1) % count] - points[index % count];
    let radius = |index: usize| {
        4.0 * step(index).length() / step(index + count - 2).angle_between(step(index + 2))
    };
    let mut speeds: Vec<f32> =
        (0..count).map(|index| (GRIP * radius(index)).sqrt().min(TOP_SPEED)).collect();
    // Twice round each way: speeding up out of corners, then braking into them.
    for index in (0..2 * count).chain((0..2 * count).rev()) {
        let slower = speeds[(index + 1) % count].min(speeds[(index + count - 1) % count]);
        speeds[index % count] =
            speeds[index % count].min((slower * slower + 2.0 * GRIP * step(index).length()).sqrt());
    }
    speeds
}

fn drive(mut car: Single<&mut FollowPath>, paths: PathMeasures, speeds: Res<Speeds>) {
    if let Some(spot) = paths.get(car.path).and_then(|line| line.at(car.distance)) {
        car.speed = speeds.0[spot.segment];
    }
}
