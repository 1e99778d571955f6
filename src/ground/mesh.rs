//! A terrain given as a mesh.

use bevy::{
    math::Affine3A,
    mesh::{MeshAccessError, PrimitiveTopology},
    prelude::*,
};

use crate::geometry::surface::Surface;

pub(super) fn surface(mesh: &Mesh, placing: Affine3A) -> Result<Option<Surface>, String> {
    let unreadable = |_: MeshAccessError| "its mesh needs `RenderAssetUsages::MAIN_WORLD`";
    let vectors = |attribute| {
        let values = mesh.try_attribute_option(attribute).map_err(unreadable)?;
        Ok::<_, &str>(values.and_then(|values| values.as_float3()).unwrap_or_default())
    };
    let (positions, normals) =
        (vectors(Mesh::ATTRIBUTE_POSITION)?, vectors(Mesh::ATTRIBUTE_NORMAL)?);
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
    let normals = if normals.len() == positions.len() { normals } else { &[] };
    let [positions, normals] =
        [positions, normals].map(|list| list.iter().copied().map(Vec3::from));
    Ok(placed_surface(positions, normals, triangles.into_iter(), placing))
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
