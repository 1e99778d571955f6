//! The two meshes that all paths share.

use core::f32::consts::TAU;

use bevy::{
    asset::{RenderAssetUsages, uuid_handle},
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

use super::layout::{DISC_SECTORS, QUADS_PER_INSTANCE};
use crate::{geometry::fan, material::ATTRIBUTE_CORNER};

/// The triangle fan that is instanced at the joints and ends of all paths.
pub(super) const DISC: Handle<Mesh> = uuid_handle!("3a6d8c47-0b1e-49f5-9c73-d24e61b8a733");
/// The corners of a few quads, which the shader places on the strip's vertices.
pub(super) const QUADS: Handle<Mesh> = uuid_handle!("91f07e2b-c6a4-4d58-a3e9-5b7d10c2f844");

pub(super) fn load(world: &mut World) {
    let mut meshes = world.resource_mut::<Assets<Mesh>>();
    for (handle, mesh) in [(DISC, disc()), (QUADS, quads())] {
        meshes.insert(&handle, mesh).expect("a UUID handle is always valid");
    }
}

/// A polygon round the unit circle. The fragment shader cuts it round.
fn disc() -> Mesh {
    let radius = 1.0 / (TAU / DISC_SECTORS as f32 / 2.0).cos();
    let rim = fan::rim(Vec2::X * radius, TAU, DISC_SECTORS);
    mesh([Vec2::ZERO].into_iter().chain(rim), fan::triangles(DISC_SECTORS).flatten())
}

/// A corner's `x` is 0 at the segment's start and 1 at its end. Its `y` is the side.
fn quads() -> Mesh {
    let corners = [vec2(0.0, -1.0), vec2(0.0, 1.0), vec2(1.0, -1.0), vec2(1.0, 1.0)];
    let quads = 0..QUADS_PER_INSTANCE;
    mesh(
        quads.clone().flat_map(|_| corners),
        quads.flat_map(|quad| [0, 1, 2, 2, 1, 3].map(|corner| 4 * quad + corner)),
    )
}

fn mesh(places: impl Iterator<Item = Vec2>, indices: impl Iterator<Item = u32>) -> Mesh {
    let (positions, corners): (Vec<Vec3>, Vec<Vec3>) = places
        .enumerate()
        .map(|(number, place)| (vec3(place.x, 0.0, place.y), place.extend(number as f32)))
        .unzip();
    Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
        .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
        .with_inserted_attribute(ATTRIBUTE_CORNER, corners)
        .with_inserted_indices(Indices::U16(indices.map(|index| index as u16).collect()))
}
