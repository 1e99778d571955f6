//! 5,000 units follow their orders, which shorten behind them. Click to select the units nearby,
//! and right-click to send them somewhere.

use bevy::prelude::*;
use bevy_egui::{EguiContexts, EguiPlugin, EguiPrimaryContextPass, egui};
use bevy_wide_path::prelude::*;

const FIELD: f32 = 300.0;
const SELECTION_RADIUS: f32 = 10.0;
const SPEED: f32 = 2.0;

#[derive(Component)]
struct Selected;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, MeshPickingPlugin, EguiPlugin::default(), WidePathPlugin))
        .add_systems(Startup, setup)
        .add_systems(Update, color_orders)
        .add_systems(EguiPrimaryContextPass, show_frame_time)
        .add_observer(wander_on)
        .run()
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    commands.spawn((
        Camera3d::default(),
        Transform::from_xyz(0.0, 40.0, 32.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight::default(),
        Transform::default().looking_to(vec3(1.0, -2.0, -1.0), Vec3::Y),
    ));
    let ground = StandardMaterial { unlit: true, ..Color::srgb(0.12, 0.16, 0.15).into() };
    commands
        .spawn((
            Mesh3d(meshes.add(Plane3d::new(Vec3::Y, Vec2::splat(FIELD)))),
            MeshMaterial3d(materials.add(ground)),
        ))
        .observe(command);

    let hull = (
        Mesh3d(meshes.add(Cuboid::new(0.55, 0.7, 0.9))),
        MeshMaterial3d(materials.add(Color::srgb(0.3, 0.45, 0.65))),
    );
    for _ in 0..5000 {
        let start = scatter(Vec2::ZERO, FIELD / 2.0);
        let order = WidePath::new(route(start, scatter(start, 12.0))).with_width(0.25);
        let order = commands.spawn((order, PathMarks::end(PathMark::ARROW))).id();
        let follower = FollowPath::new(order, SPEED).with_erasing(true);
        commands
            .spawn((hull.clone(), follower, Pickable::IGNORE))
            .insert_if(Selected, || start.length() < SELECTION_RADIUS);
    }
}

fn scatter(centre: Vec2, reach: f32) -> Vec2 {
    centre + (vec2(fastrand::f32(), fastrand::f32()) * 2.0 - 1.0) * reach
}

/// A dog-leg, as a path finder on a grid would give.
fn route(from: Vec2, to: Vec2) -> [Vec2; 3] {
    [from, from + (to - from).signum() * (to - from).abs().min_element(), to]
}

fn send(
    follower: &mut FollowPath,
    from: Vec3,
    to: Vec2,
    orders: &mut Query<&mut WidePath>,
) -> Result {
    orders.get_mut(follower.path)?.set_points(route(from.xz(), to));
    follower.distance = 0.0;
    Ok(())
}

fn wander_on(
    arrival: On<PathArrival>,
    mut units: Query<(&mut FollowPath, &Transform)>,
    mut orders: Query<&mut WidePath>,
) -> Result {
    let (mut follower, at) = units.get_mut(arrival.entity)?;
    send(&mut follower, at.translation, scatter(at.translation.xz() * 0.99, 12.0), &mut orders)
}

fn command(
    click: On<PointerClick>,
    mut units: Query<(Entity, &mut FollowPath, &Transform, Has<Selected>)>,
    mut orders: Query<&mut WidePath>,
    mut commands: Commands,
) -> Result {
    let spot = click.hit.position.ok_or("the ground has no position")?;
    for (unit, mut follower, at, is_selected) in &mut units {
        match click.button {
            PointerButton::Primary if at.translation.distance(spot) < SELECTION_RADIUS => {
                _ = commands.entity(unit).insert(Selected)
            }
            PointerButton::Primary => _ = commands.entity(unit).remove::<Selected>(),
            _ if is_selected => {
                send(&mut follower, at.translation, scatter(spot.xz(), 4.0), &mut orders)?
            }
            _ => {}
        }
    }
    Ok(())
}

fn color_orders(
    units: Query<(&FollowPath, Has<Selected>)>,
    mut orders: Query<&mut WidePath>,
) -> Result {
    for (follower, is_selected) in &units {
        let (layer, color) = if is_selected {
            (1, Color::srgb(1.0, 0.8, 0.2))
        } else {
            (0, Color::srgba(0.4, 0.8, 1.0, 0.2))
        };
        let mut order = orders.get_mut(follower.path)?;
        if order.color != color {
            (order.layer, order.color) = (layer, color);
        }
    }
    Ok(())
}

fn show_frame_time(
    mut contexts: EguiContexts,
    time: Res<Time<Real>>,
    mut mean: Local<f32>,
) -> Result {
    *mean = mean.lerp(time.delta_secs(), (4.0 * time.delta_secs()).min(1.0));
    egui::Window::new("5,000 orders").show(contexts.ctx_mut()?, |ui| {
        ui.label(format!("{:.1} ms a frame", *mean * 1e3));
        ui.label("Click to select. Right-click to send.");
    });
    Ok(())
}
