//! Hovering over a grid draws a translucent arrow with rounded corners, which changes colour at the
//! move limit.

use std::collections::VecDeque;

use bevy::{platform::collections::HashMap, prelude::*};
use bevy_wide_path::prelude::*;

/// `K` is the knight, and `#` a wall.
const BOARD: [&str; 8] = [
    "............",
    "......#.....",
    "..##..#..#..",
    "...#..#..#..",
    "...#.....#..",
    ".K.#..##....",
    "............",
    "............",
];
const MOVES: f32 = 7.0;

/// The way to this tile from the knight.
#[derive(Component)]
struct Route(Vec<IVec2>);

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, MeshPickingPlugin, WidePathPlugin))
        .insert_resource(ClearColor(Color::srgb(0.07, 0.09, 0.13)))
        .add_systems(Startup, setup)
        .add_observer(aim)
        .run()
}

fn tiles() -> impl Iterator<Item = (IVec2, char)> {
    (0..)
        .zip(BOARD)
        .flat_map(|(z, row)| (0..).zip(row.chars()).map(move |(x, kind)| (ivec2(x, z), kind)))
}

fn setup(
    mut commands: Commands,
    mut meshes: ResMut<Assets<Mesh>>,
    mut materials: ResMut<Assets<StandardMaterial>>,
) {
    let centre = vec3(5.5, 0.0, 3.8);
    commands.spawn((
        Camera3d::default(),
        Transform::from_translation(centre + vec3(0.0, 9.5, 6.0)).looking_at(centre, Vec3::Y),
    ));
    commands.spawn((
        DirectionalLight { illuminance: 3000.0, shadow_maps_enabled: true, ..default() },
        Transform::default().looking_to(vec3(1.0, -2.5, -1.0), Vec3::Y),
    ));

    let (block, mut routes) = (meshes.add(Cuboid::from_length(0.96)), routes());
    let paints =
        [Color::srgb(0.3, 0.38, 0.3), Color::srgb(0.36, 0.44, 0.34), Color::srgb(0.55, 0.53, 0.5)]
            .map(|color| materials.add(color));
    for (tile, kind) in tiles() {
        let (paint, top) =
            if kind == '#' { (2, 0.45) } else { (tile.element_sum() as usize % 2, 0.0) };
        let at = Transform::from_xyz(tile.x as f32, top - 0.48, tile.y as f32);
        commands.spawn((
            Mesh3d(block.clone()),
            MeshMaterial3d(paints[paint].clone()),
            at,
            Route(routes.remove(&tile).unwrap_or_default()),
        ));
        if kind == 'K' {
            let knight = (
                Mesh3d(meshes.add(Capsule3d::new(0.25, 0.4))),
                MeshMaterial3d(materials.add(Color::srgb(0.2, 0.4, 0.9))),
            );
            commands.spawn((
                knight,
                at.with_translation(at.translation.with_y(0.45)),
                Pickable::IGNORE,
            ));
        }
    }
    commands.spawn((
        WidePath::default().with_width(0.3).with_color(Color::srgba(0.3, 0.8, 1.0, 0.65)),
        PathColorChange { at: MOVES, color: Color::srgba(1.0, 0.25, 0.2, 0.65) },
        PathOutline::new(0.035, Color::WHITE.with_alpha(0.65)),
        PathMarks::end(PathMark::Arrow { length: 1.6, width: 2.2 }),
    ));
}

/// The shortest way from the knight to each tile.
fn routes() -> HashMap<IVec2, Vec<IVec2>> {
    let mut open: HashMap<IVec2, char> = tiles().filter(|&(_, kind)| kind != '#').collect();
    let mut frontier: VecDeque<_> =
        open.extract_if(|_, kind| *kind == 'K').map(|(tile, _)| (tile, vec![tile])).collect();
    let mut routes = HashMap::new();
    while let Some((tile, route)) = frontier.pop_front() {
        let onward = [IVec2::NEG_Y, IVec2::X, IVec2::Y, IVec2::NEG_X].map(|step| tile + step);
        frontier.extend(
            onward
                .into_iter()
                .filter(|next| open.remove(next).is_some())
                .map(|next| (next, [&route[..], &[next]].concat())),
        );
        routes.insert(tile, route);
    }
    routes
}

fn aim(
    hover: On<PointerOver>,
    routes: Query<&Route>,
    arrow: Single<(&mut WidePath, &mut PathColorChange)>,
) {
    let Ok(Route(route)) = routes.get(hover.entity) else { return };
    let (mut path, mut limit) = arrow.into_inner();
    path.set_points(route.iter().map(|tile| tile.as_vec2()));
    // Rounding shortens the arrow, so the limit is found again on the rounded line.
    let border = path.measure().at(MOVES + 0.5);
    *path = path.clone().rounded(0.35);
    limit.at = border
        .and_then(|border| path.measure().nearest(border.position))
        .map_or(0.0, |spot| spot.distance + 0.01);
}
