//! A terrain given as a mesh.

use bevy::{
    math::Affine3A,
    mesh::{MeshAccessError, PrimitiveTopology, VertexAttributeValues, octahedral_decode_signed},
    prelude::*,
    shape::{Aabb3d, BoundingVolume},
};

use crate::geometry::surface::Surface;

pub(super) fn surface(mesh: &Mesh, placing: Affine3A) -> Result<Option<Surface>, String> {
    let unreadable = |_: MeshAccessError| "its mesh needs `RenderAssetUsages::MAIN_WORLD`";
    let values = |attribute| mesh.try_attribute_option(attribute).map_err(unreadable);
    let positions = positions(values(Mesh::ATTRIBUTE_POSITION)?, mesh.final_aabb)?;
    let mut normals = normals(values(Mesh::ATTRIBUTE_NORMAL)?);
    if normals.len() != positions.len() {
        normals.clear();
    }
    let indices: Vec<u32> = match mesh.try_indices_option().map_err(unreadable)? {
        Some(indices) => indices.iter().map(|index| index as u32).collect(),
        None => (0..positions.len() as u32).collect(),
    };
    let triangles: Vec<[u32; 3]> = match mesh.primitive_topology() {
        PrimitiveTopology::TriangleList => indices.as_chunks().0.into(),
        PrimitiveTopology::TriangleStrip => (indices.array_windows().enumerate())
            .map(|(number, &[a, b, c])| if number % 2 == 0 { [a, b, c] } else { [b, a, c] })
            .collect(),
        _ => Vec::new(),
    };
    Ok(placed_surface(positions.into_iter(), normals.into_iter(), triangles.into_iter(), placing))
}

/// Compressed positions run from -1 to 1 across `bounds`.
fn positions(
    values: Option<&VertexAttributeValues>,
    bounds: Option<Aabb3d>,
) -> Result<Vec<Vec3>, &'static str> {
    match (values, bounds) {
        (None, _) => Ok(Vec::new()),
        (Some(VertexAttributeValues::Float32x3(all)), _) => {
            Ok(all.iter().copied().map(Vec3::from).collect())
        }
        (Some(VertexAttributeValues::Snorm16x4(all)), Some(bounds)) => {
            let within = all.iter().map(|packed| Vec3A::from_slice(&packed.map(from_snorm)));
            Ok(within
                .map(|within| (bounds.center() + bounds.half_size() * within).into())
                .collect())
        }
        _ => Err("its mesh's positions are neither `Float32x3` nor compressed by Bevy"),
    }
}

/// Empty for a format that Bevy does not draw, which gives flat shading.
fn normals(values: Option<&VertexAttributeValues>) -> Vec<Vec3> {
    match values {
        Some(VertexAttributeValues::Float32x3(all)) => {
            all.iter().copied().map(Vec3::from).collect()
        }
        Some(VertexAttributeValues::Snorm16x2(all)) => all
            .iter()
            .map(|packed| octahedral_decode_signed(packed.map(from_snorm).into()))
            .collect(),
        _ => Vec::new(),
    }
}

fn from_snorm(packed: i16) -> f32 {
    f32::from(packed) / f32::from(i16::MAX)
}

pub(super) fn placed_surface(
    positions: impl Iterator<Item = Vec3>,
    normals: impl Iterator<Item = Vec3>,
    triangles: impl Iterator<Item = [u32; 3]>,
    placing: Affine3A,
) -> Option<Surface> {
    let for_normals = placing.matrix3.inverse().transpose();
    let is_mirrored = placing.matrix3.determinant() < 0.0;
    Surface::new(
        positions.map(|position| placing.transform_point3(position)).collect(),
        normals.map(|normal| (for_normals * normal).normalize_or(Vec3::Y)).collect(),
        triangles.map(|[a, b, c]| if is_mirrored { [b, a, c] } else { [a, b, c] }),
    )
}
