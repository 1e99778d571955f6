//! Each way to draw a game's lines, doing as little as its interface allows.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    platform::collections::HashMap,
    prelude::*,
};
use bevy_vector_shapes::prelude::{
    Alignment, Cap, DiscPainter, LinePainter, ShapePainter, ShapePlugin,
};
use bevy_wide_path::prelude::*;
use lyon_tessellation::{self as lyon, math::point};

use crate::game::{self, Change, Game, Line, on_ground};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Subject {
    Empty,
    BareEntities,
    WidePath,
    Lyon,
    Gizmos,
    GizmosInOneAsset,
    GizmosInManyAssets,
    VectorShapes,
    EntityPerDisc,
}

impl Subject {
    pub fn is_peer(self) -> bool {
        !matches!(self, Self::Empty | Self::BareEntities | Self::WidePath)
    }

    pub fn add_to(self, app: &mut App) {
        app.init_resource::<Game>().init_resource::<Spawned>().add_systems(PreUpdate, game::play);
        if self != Self::WidePath {
            app.add_systems(
                Update,
                move_units.run_if(|game: Res<Game>| game.change == Change::Orders),
            );
        }
        match self {
            Self::Empty => app,
            Self::BareEntities => app.add_systems(Update, bare_entities),
            Self::WidePath => app
                .add_plugins((WidePathPlugin, WidePathPickingPlugin))
                .add_systems(Update, (wide_paths, follow_orders).chain()),
            Self::Gizmos => app.add_systems(Update, (configure_gizmos, immediate_gizmos)),
            Self::GizmosInOneAsset => app.add_systems(Update, gizmos_in_one_asset),
            Self::GizmosInManyAssets => app.add_systems(Update, gizmos_in_many_assets),
            Self::VectorShapes => {
                app.add_plugins(ShapePlugin::default()).add_systems(Update, vector_shapes)
            }
            Self::Lyon => app.add_systems(Update, |scene: MeshScene| scene.update(false)),
            Self::EntityPerDisc => app.add_systems(Update, |scene: MeshScene| scene.update(true)),
        };
    }
}

/// The entity of each line.
#[derive(Resource, Default)]
pub struct Spawned(pub Vec<Entity>);

impl Spawned {
    fn respawn<B: Bundle>(
        &mut self,
        game: &Game,
        commands: &mut Commands,
        mut bundle: impl FnMut(&Line) -> B,
    ) {
        for &index in &game.spawned {
            let entity = commands.spawn(bundle(&game.lines[index])).id();
            match self.0.get_mut(index) {
                Some(old) => commands.entity(core::mem::replace(old, entity)).despawn(),
                None => self.0.push(entity),
            }
        }
    }
}

/// The index of a unit's line.
#[derive(Component)]
pub struct Unit(usize);

/// What a game without this plugin does to walk its units.
fn move_units(game: Res<Game>, mut units: Query<(&Unit, &mut Transform)>, mut commands: Commands) {
    commands.spawn_batch(
        game.spawned.iter().map(|&index| (Unit(index), Transform::default())).collect::<Vec<_>>(),
    );
    for (&Unit(index), mut transform) in &mut units {
        let [at, next] = [0, 1].map(|point| on_ground(game.lines[index].points()[point]));
        *transform = Transform::from_translation(at).looking_at(next, Vec3::Y);
    }
}

fn follow_orders(
    game: Res<Game>,
    spawned: Res<Spawned>,
    mut units: Local<Vec<Entity>>,
    mut followers: Query<&mut FollowPath>,
    mut paths: Query<&mut WidePath>,
    mut commands: Commands,
) -> Result {
    if game.change == Change::Orders && game.frame == 1 {
        units.clear();
        for (index, (&path, line)) in spawned.0.iter().zip(&game.lines).enumerate() {
            let length = paths.get(path)?.length();
            let follower = FollowPath::new(path, length * game::ORDER_STEP * 60.0)
                .with_distance(length * line.phase);
            commands
                .entity(path)
                .insert(PathMarks::end(PathMark::Arrow { length: 1.0, width: 2.0 }));
            units.push(commands.spawn((Unit(index), follower.with_erasing(true))).id());
        }
    }
    for &index in &game.reordered {
        paths.get_mut(spawned.0[index])?.set_points(game.orders[index]);
        followers.get_mut(units[index])?.distance = 0.0;
    }
    Ok(())
}

fn bare_entities(game: Res<Game>, mut spawned: ResMut<Spawned>, mut commands: Commands) {
    spawned.respawn(&game, &mut commands, |_| (Transform::default(), Visibility::default()));
}

fn wide_paths(
    game: Res<Game>,
    mut spawned: ResMut<Spawned>,
    mut paths: Query<(&mut WidePath, &mut Transform)>,
    mut commands: Commands,
) {
    spawned.respawn(&game, &mut commands, |line| {
        WidePath::new(line.points()).with_width(line.width).with_color(line.color)
    });
    if game.change == Change::Reroute && game.frame == 1 {
        let terrain = commands.spawn(game::HILLS.clone()).id();
        spawned.0.iter().for_each(|&path| _ = commands.entity(path).insert(DrapeOn(terrain)));
        spawned.0.push(terrain);
    }
    if matches!(game.change, Change::DrawOn | Change::Breathe) {
        for &index in &game.spawned {
            let (line, mut entity) = (&game.lines[index], commands.entity(spawned.0[index]));
            if game.change == Change::DrawOn {
                entity.insert(PathMotion {
                    progress: line.phase.into(),
                    ..PathMotion::draw_on(5.0).with_looping(true)
                });
            } else {
                let dot = WidePath::new(line.points()).with_width(0.0).with_color(line.color);
                entity.insert((
                    dot,
                    PathWaypoints { radius: line.width, phases: vec![line.phase], ..default() },
                ));
            }
        }
        return;
    }
    for &index in if game.change == Change::Orders { &[][..] } else { &game.changed } {
        let (line, Ok((mut path, mut transform))) =
            (&game.lines[index], paths.get_mut(spawned.0[index]))
        else {
            continue;
        };
        match game.change {
            Change::Restyle => (path.width, path.color) = (line.width, line.color.into()),
            Change::Shift => transform.translation = line.offset,
            Change::OnePoint => path.set_point(game.moved_point, line.points()[game.moved_point]),
            Change::Trail => {
                path.push(line.points()[line.points().len() - 1]);
                path.pop_front();
            }
            _ => path.set_points(line.points()),
        }
    }
}

fn gizmo_lines(game: &Game) -> GizmoLineConfig {
    GizmoLineConfig { width: game.width_in_pixels, joints: GizmoLineJoint::Round(4), ..default() }
}

fn add_gizmo<C: GizmoConfigGroup>(
    buffer: &mut bevy::gizmos::gizmos::GizmoBuffer<C, ()>,
    line: &Line,
    change: Change,
    offset: Vec3,
) {
    if change == Change::Breathe {
        let flat =
            Isometry3d::new(on_ground(line.points()[0]), Quat::from_rotation_arc(Vec3::Z, Vec3::Y));
        buffer.circle(flat, line.dot_radius() / 2.0, line.color).resolution(4);
    } else {
        buffer.linestrip(
            line.shown(change).iter().map(|&point| on_ground(point) + offset),
            line.color,
        );
    }
}

fn configure_gizmos(game: Res<Game>, mut store: ResMut<GizmoConfigStore>) {
    store.config_mut::<DefaultGizmoConfigGroup>().0.line = gizmo_lines(&game);
}

fn immediate_gizmos(game: Res<Game>, mut gizmos: Gizmos) {
    game.lines.iter().for_each(|line| add_gizmo(&mut gizmos, line, game.change, line.offset));
}

fn gizmos_in_one_asset(
    game: Res<Game>,
    gizmo: Query<&Gizmo>,
    mut spawned: ResMut<Spawned>,
    mut assets: ResMut<Assets<GizmoAsset>>,
    mut commands: Commands,
) {
    let fill = |asset: &mut GizmoAsset| {
        game.lines.iter().for_each(|line| add_gizmo(asset, line, game.change, line.offset))
    };
    if game.frame == 1 {
        let mut asset = GizmoAsset::new();
        fill(&mut asset);
        spawned.0.push(
            commands
                .spawn(Gizmo {
                    handle: assets.add(asset),
                    line_config: gizmo_lines(&game),
                    ..default()
                })
                .id(),
        );
    } else if !game.changed.is_empty()
        && let Some(mut asset) = gizmo.single().ok().and_then(|gizmo| assets.get_mut(&gizmo.handle))
    {
        asset.clear();
        fill(&mut asset);
    }
}

fn gizmos_in_many_assets(
    game: Res<Game>,
    mut gizmos: Query<(&Gizmo, &mut Transform)>,
    mut spawned: ResMut<Spawned>,
    mut assets: ResMut<Assets<GizmoAsset>>,
    mut commands: Commands,
) {
    spawned.respawn(&game, &mut commands, |line| {
        let mut asset = GizmoAsset::new();
        add_gizmo(&mut asset, line, game.change, Vec3::ZERO);
        Gizmo { handle: assets.add(asset), line_config: gizmo_lines(&game), ..default() }
    });
    for &index in &game.changed {
        let (line, Ok((gizmo, mut transform))) =
            (&game.lines[index], gizmos.get_mut(spawned.0[index]))
        else {
            continue;
        };
        if game.change == Change::Shift {
            transform.translation = line.offset;
        } else if let Some(mut asset) = assets.get_mut(&gizmo.handle) {
            asset.clear();
            add_gizmo(&mut asset, line, game.change, Vec3::ZERO);
        }
    }
}

fn vector_shapes(game: Res<Game>, mut painter: ShapePainter) {
    (painter.cap, painter.alignment) = (Cap::Round, Alignment::Flat);
    painter.transform.rotation = Quat::from_rotation_arc(Vec3::Y, Vec3::Z);
    for line in &game.lines {
        (painter.color, painter.thickness, painter.transform.translation) =
            (line.color.into(), line.width, line.offset);
        if game.change == Change::Breathe {
            painter.transform.translation = on_ground(line.points()[0]);
            painter.circle(line.dot_radius());
        }
        for [start, end] in line.shown(game.change).array_windows() {
            painter.line(start.extend(0.0), end.extend(0.0));
        }
    }
}

type Shown =
    (&'static Mesh3d, &'static mut MeshMaterial3d<StandardMaterial>, &'static mut Transform);

/// A mesh for each line: from lyon, or of bare quads with a child entity for each disc.
#[derive(bevy::ecs::system::SystemParam)]
struct MeshScene<'w, 's> {
    game: Res<'w, Game>,
    spawned: ResMut<'w, Spawned>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
    shown: Query<'w, 's, Shown>,
    children: Query<'w, 's, &'static Children>,
    palette: Local<'s, HashMap<[u8; 4], Handle<StandardMaterial>>>,
    disc: Local<'s, Option<Handle<Mesh>>>,
    commands: Commands<'w, 's>,
}

impl MeshScene<'_, '_> {
    fn update(self, has_discs: bool) {
        let Self {
            game,
            mut spawned,
            mut meshes,
            mut materials,
            mut shown,
            children,
            mut palette,
            mut disc,
            mut commands,
        } = self;
        let disc = disc.get_or_insert_with(|| {
            meshes.add(
                Circle::new(1.0)
                    .mesh()
                    .resolution(8)
                    .build()
                    .rotated_by(Quat::from_rotation_arc(Vec3::Z, Vec3::Y)),
            )
        });
        let mut material = |color: LinearRgba| {
            let new = || StandardMaterial {
                unlit: true,
                cull_mode: None,
                ..StandardMaterial::from(Color::from(color))
            };
            MeshMaterial3d(
                palette
                    .entry(color.to_u8_array().map(|byte| byte & 0xf0))
                    .or_insert_with(|| materials.add(new()))
                    .clone(),
            )
        };
        let stroke = |line: &Line| {
            let points = line.shown(game.change);
            if has_discs {
                quads(points, line.width)
            } else if game.change == Change::Reroute {
                lyon_stroke(
                    in_steps(points, game::cell_size()),
                    line.width,
                    game.width_in_pixels,
                    game::on_hills,
                )
            } else {
                lyon_stroke(points.iter().copied(), line.width, game.width_in_pixels, on_ground)
            }
        };
        let disc_at = |point: Vec2, radius: f32| {
            Transform::from_translation(on_ground(point)).with_scale(Vec3::splat(radius))
        };
        let is_dot = game.change == Change::Breathe;

        spawned.respawn(&game, &mut commands, |line| {
            let paint = material(line.color);
            let joints = if has_discs && !is_dot { line.points() } else { &[] };
            let discs: Vec<_> = joints
                .iter()
                .map(|&point| {
                    (Mesh3d(disc.clone()), paint.clone(), disc_at(point, line.width / 2.0))
                })
                .collect();
            let (mesh, transform) = if is_dot {
                (disc.clone(), disc_at(line.points()[0], line.width))
            } else {
                (meshes.add(stroke(line)), default())
            };
            (Mesh3d(mesh), paint, transform, Children::spawn(discs))
        });
        for &index in &game.changed {
            let (line, Ok((mesh, mut paint, mut transform))) =
                (&game.lines[index], shown.get_mut(spawned.0[index]))
            else {
                continue;
            };
            match game.change {
                Change::Shift => transform.translation = line.offset,
                Change::Breathe => transform.scale = Vec3::splat(line.dot_radius()),
                _ => {
                    meshes.insert(mesh.id(), stroke(line)).expect("the entity holds the mesh");
                    let new_paint = material(line.color);
                    paint.set_if_neq(new_paint.clone());
                    let points = line.shown(game.change);
                    for (joint, &child) in
                        children.get(spawned.0[index]).into_iter().flatten().enumerate()
                    {
                        let Ok((_, mut paint, mut transform)) = shown.get_mut(child) else {
                            continue;
                        };
                        transform.set_if_neq(disc_at(
                            points[joint.min(points.len() - 1)],
                            line.width / 2.0,
                        ));
                        paint.set_if_neq(new_paint.clone());
                    }
                }
            }
        }
    }
}

fn flat_mesh(positions: Vec<Vec3>, indices: Vec<u32>) -> Mesh {
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::RENDER_WORLD)
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_indices(Indices::U32(indices))
}

fn quads(points: &[Vec2], width: f32) -> Mesh {
    let corners = points.array_windows().flat_map(|&[start, end]| {
        let side = (end - start).normalize_or_zero().perp() * width / 2.0;
        [start - side, start + side, end - side, end + side].map(on_ground)
    });
    let indices = (0..points.len() as u32 - 1)
        .flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner));
    flat_mesh(corners.collect(), indices.collect())
}

/// A mesh needs a point in each cell to follow a terrain.
fn in_steps(points: &[Vec2], step: f32) -> impl Iterator<Item = Vec2> {
    let along = points.array_windows().flat_map(move |&[start, end]| {
        let count = (start.distance(end) / step).ceil();
        (0..count as u32).map(move |index| start.lerp(end, index as f32 / count))
    });
    along.chain(points.last().copied())
}

fn lyon_stroke(
    points: impl Iterator<Item = Vec2>,
    width: f32,
    width_in_pixels: f32,
    place: impl Fn(Vec2) -> Vec3,
) -> Mesh {
    let quarter_pixel = width / width_in_pixels / 4.0;
    let options = lyon::StrokeOptions::tolerance(quarter_pixel)
        .with_line_width(width)
        .with_line_join(lyon::LineJoin::Round)
        .with_line_cap(lyon::LineCap::Round);
    let mut buffers = lyon::VertexBuffers::<Vec3, u32>::new();
    let mut output = lyon::BuffersBuilder::new(&mut buffers, |vertex: lyon::StrokeVertex| {
        place(vertex.position().to_array().into())
    });
    let events = lyon::path::iterator::FromPolyline::open(points.map(|at| point(at.x, at.y)));
    lyon::StrokeTessellator::new()
        .tessellate(events, &options, &mut output)
        .expect("the line is finite");
    flat_mesh(buffers.vertices, buffers.indices)
}
