//! The lines as meshes: from lyon, or of quads with an entity for each disc.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    platform::collections::HashMap,
    prelude::*,
};
use lyon_tessellation::{self as lyon, math::point};

use super::Spawned;
use crate::game::{self, Change, Game, Line, on_ground};

type Shown =
    (&'static Mesh3d, &'static mut MeshMaterial3d<StandardMaterial>, &'static mut Transform);

/// A mesh for each line: from lyon, or of bare quads with a child entity for each disc.
#[derive(bevy::ecs::system::SystemParam)]
pub struct MeshScene<'w, 's> {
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
    pub fn update(self, has_discs: bool) {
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
