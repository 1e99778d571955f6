//! The lines as meshes: from lyon, or of quads with an entity for each disc.

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    platform::collections::HashMap,
    prelude::*,
};

use super::{Spawned, lyon};
use crate::game::{self, Change, Game, Line, Look, on_ground};

/// By colour and look.
type Palette = HashMap<([u8; 4], u8), Handle<StandardMaterial>>;
type Shown =
    (&'static Mesh3d, &'static mut MeshMaterial3d<StandardMaterial>, &'static mut Transform);

/// A mesh for each line: from lyon, or of bare quads with a child entity for each disc.
#[derive(bevy::ecs::system::SystemParam)]
pub struct MeshScene<'w, 's> {
    game: Res<'w, Game>,
    spawned: ResMut<'w, Spawned>,
    meshes: ResMut<'w, Assets<Mesh>>,
    materials: ResMut<'w, Assets<StandardMaterial>>,
    images: ResMut<'w, Assets<Image>>,
    shown: Query<'w, 's, Shown>,
    children: Query<'w, 's, &'static Children>,
    palette: Local<'s, Palette>,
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
            mut images,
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
        let mut material = |line: &Line| {
            let white = LinearRgba::WHITE.with_alpha(line.color.alpha);
            let color = if lyon::has_vertex_colors(line) { white } else { line.color };
            let mut new = || {
                let material = StandardMaterial::from(Color::from(color));
                materials.add(StandardMaterial {
                    unlit: true,
                    cull_mode: None,
                    alpha_mode: if line.look == Look::Fade {
                        AlphaMode::Blend
                    } else {
                        material.alpha_mode
                    },
                    base_color_texture: (line.look == Look::Image)
                        .then(|| images.add(game::stripes())),
                    ..material
                })
            };
            let key = (color.to_u8_array().map(|byte| byte & 0xf0), line.look as u8);
            MeshMaterial3d(palette.entry(key).or_insert_with(&mut new).clone())
        };
        let stroke = |line: &Line| {
            if has_discs {
                quads(line.shown(game.change), line.width)
            } else {
                lyon::mesh(line, &game)
            }
        };
        let disc_at = |point: Vec2, radius: f32| {
            Transform::from_translation(on_ground(point)).with_scale(Vec3::splat(radius))
        };
        let is_dot = game.change == Change::Breathe;

        spawned.respawn(&game, &mut commands, |line| {
            let paint = material(line);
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
                    let new_paint = material(line);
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

pub fn flat_mesh(positions: Vec<Vec3>, indices: Vec<u32>) -> Mesh {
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
