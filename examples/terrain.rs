//! Routes over generated hills, with a bridge, a ferry line, shadows and the panel.

#[path = "shared/hills.rs"]
mod hills;
#[path = "shared/orbit.rs"]
mod orbit;

use bevy::prelude::*;
use bevy_panorbit_camera::PanOrbitCamera;
use bevy_wide_path::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, WidePathPlugin, WidePathPanelPlugin, orbit::plugin))
        .add_systems(Startup, setup)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let terrain = hills::spawn(&mut commands, &mut meshes, &mut materials);
    let camera =
        PanOrbitCamera { pitch: Some(0.6), yaw: Some(0.25), radius: Some(92.0), ..default() };
    commands.spawn((camera, hills::haze()));

    let (west_bank, east_bank) = (vec2(-15.0, 0.0), vec2(15.0, 0.0));
    let road = |path: WidePath| {
        let asphalt = path.with_width(3.0).with_color(Color::srgb(0.3, 0.3, 0.33));
        (asphalt, PathOutline::new(0.25, Color::srgb(0.85, 0.85, 0.8)), PathLit::default())
    };
    for (name, points) in [
        ("West road", [vec2(-70.0, -30.0), vec2(-45.0, -22.0), vec2(-34.0, 0.0), west_bank]),
        ("East road", [east_bank, vec2(28.0, 0.0), vec2(36.0, -24.0), vec2(70.0, -40.0)]),
    ] {
        commands.spawn((Name::new(name), road(WidePath::new(points)), DrapeOn(terrain)));
    }

    // Points with heights of their own make the bridge. The same line, as a mesh, casts its shadow.
    let [west, east] = [west_bank, east_bank].map(|at| vec3(at.x, hills::height(at), at.y));
    let arch = (0..=16)
        .map(|step| step as f32 / 16.0)
        .map(|share| west.lerp(east, share) + Vec3::Y * 8.0 * share * (1.0 - share));
    let bridge = WidePath::new(arch);
    let deck = Mesh::from(bridge.clone().with_width(3.5).with_height(-0.1).with_cap(PathCap::Butt));
    commands.spawn((Mesh3d(meshes.add(deck)), MeshMaterial3d(materials.add(Color::WHITE))));
    commands.spawn((Name::new("Bridge"), road(bridge)));

    commands.spawn((
        Name::new("Order"),
        WidePath::new([
            vec2(-38.0, 24.0),
            vec2(-18.0, 14.0),
            vec2(-22.0, -26.0),
            vec2(-14.0, -48.0),
        ])
        .with_width(1.6)
        .with_color(Color::srgba(1.0, 0.75, 0.1, 0.8))
        .with_layer(1),
        PathMarks { start: Some(PathMark::RING), end: Some(PathMark::ARROW) },
        PathSeeThrough::default(),
        DrapeOn(terrain),
    ));
    commands.spawn((
        Name::new("Border"),
        WidePath::new([vec2(18.0, 10.0), vec2(42.0, 4.0), vec2(44.0, 26.0), vec2(20.0, 30.0)])
            .with_closed(true)
            .with_color(Color::srgb(0.9, 0.2, 0.25)),
        PathDashes::new([2.0, 2.0]).with_fit(true).with_speed(1.0),
        DrapeOn(terrain),
    ));
    let river = (-40..=40).map(|step| step as f32 * 2.0).map(|z| vec2(6.0 * (z / 17.0).sin(), z));
    commands.spawn((
        Name::new("Ferry"),
        WidePath::new(river).with_width(1.2).with_color(Color::WHITE.with_alpha(0.5)),
        PathDashes::dots(2.5).with_speed(2.0),
    ));

    let tower = (
        Mesh3d(meshes.add(Cuboid::new(4.0, 16.0, 4.0))),
        MeshMaterial3d(materials.add(Color::srgb(0.7, 0.66, 0.6))),
    );
    commands
        .spawn((tower, Transform::from_xyz(-25.0, hills::height(vec2(-25.0, 24.0)) + 2.0, 24.0)));
}
