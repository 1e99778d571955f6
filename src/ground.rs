//! The terrain that draped paths lie on.

pub(crate) mod heightmap;

use core::sync::atomic::{AtomicU64, Ordering};
use std::sync::Arc;

use bevy::{
    math::Affine3A,
    mesh::{MeshAccessError, PrimitiveTopology},
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use crate::geometry::surface::Surface;
use heightmap::PathHeightmap;

/// Lays a path on a terrain: the [`Mesh3d`] of that entity and of its descendants, or their
/// [`PathHeightmap`].
///
/// The stroke is cast straight down, or up, onto every face that looks upward, and lies `height`
/// above it. Past the terrain's edge it keeps its own height. It follows when the terrain loads,
/// moves or changes. Distances along it stay those between its own points.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wide_path::prelude::*;
/// fn spawn_route(mut commands: Commands, terrain: Single<Entity, With<Mesh3d>>) {
///     commands.spawn((WidePath::new([vec2(-80.0, 0.0), vec2(40.0, 30.0)]), DrapeOn(*terrain)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, FromTemplate)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[relationship(relationship_target = DrapedPaths)]
pub struct DrapeOn(#[entities] pub Entity);

/// The paths that are draped on this entity. Bevy keeps it in step with each [`DrapeOn`].
#[derive(Component, Debug, Default, Reflect)]
#[reflect(Component, Debug, Default)]
#[relationship_target(relationship = DrapeOn)]
#[require(Ground)]
pub struct DrapedPaths(Vec<Entity>);

/// A terrain's surfaces, in the world's space. It outlives its paths, so that new ones find it ready.
#[derive(Component, Default)]
pub(crate) struct Ground {
    chunks: Vec<Chunk>,
    /// Each surface with its least and its negated greatest `(x, z)`, which one comparison tests.
    surfaces: Vec<(Vec4, Arc<Surface>)>,
    /// Names this state among those of all grounds.
    pub revision: u64,
}

struct Chunk {
    entity: Entity,
    /// `None` for a heightmap.
    mesh: Option<AssetId<Mesh>>,
    placing: Affine3A,
    surface: Option<Arc<Surface>>,
}

impl Ground {
    /// The surfaces that may reach into a rectangle.
    pub fn surfaces_within(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = &Arc<Surface>> {
        let limits = Vec4::from((max, -min));
        self.surfaces
            .iter()
            .filter(move |(bounds, _)| bounds.cmple(limits).all())
            .map(|(_, surface)| surface)
    }

    /// The height of the ground at `point`, and the normal there.
    pub fn top_at(&self, point: Vec2) -> Option<(f32, Vec3)> {
        self.surfaces_within(point, point)
            .filter_map(|surface| surface.top_at(point))
            .max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// How far along a ray it first meets the ground.
    #[cfg(feature = "picking")]
    pub fn cast(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        self.surfaces
            .iter()
            .filter_map(|(_, surface)| surface.cast(origin, direction))
            .min_by(f32::total_cmp)
    }
}

type TerrainPart = (
    Option<Ref<'static, PathHeightmap>>,
    Option<&'static Mesh3d>,
    Option<&'static GlobalTransform>,
    Option<&'static Visibility>,
    Option<&'static Children>,
);

pub(crate) fn follow_terrains(
    mut grounds: Query<(Entity, &mut Ground, Has<DrapedPaths>)>,
    parts: Query<TerrainPart>,
    meshes: Option<Res<Assets<Mesh>>>,
    mut mesh_events: Option<MessageReader<AssetEvent<Mesh>>>,
) {
    static REVISIONS: AtomicU64 = AtomicU64::new(1);
    let events = mesh_events.iter_mut().flat_map(MessageReader::read);
    let edited: HashSet<AssetId<Mesh>> = events
        .filter_map(|event| match event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(*id),
            _ => None,
        })
        .collect();

    for (root, mut ground, is_in_use) in &mut grounds {
        let old = core::mem::take(&mut ground.bypass_change_detection().chunks);
        let mut old: HashMap<Entity, Chunk> =
            old.into_iter().map(|chunk| (chunk.entity, chunk)).collect();
        let (mut chunks, mut has_changed, mut to_visit) = (Vec::new(), false, vec![root]);
        while let Some(entity) = to_visit.pop() {
            let Ok((heightmap, mesh, transform, visibility, children)) = parts.get(entity) else {
                continue;
            };
            // A hidden part is an unused level of detail, but a hidden root is a stand-in for the terrain.
            if entity != root && visibility == Some(&Visibility::Hidden) {
                continue;
            }
            let (mesh, is_edited) = match &heightmap {
                Some(heightmap) => (None, heightmap.is_changed()),
                None => {
                    to_visit.extend(children.into_iter().flatten());
                    let Some(mesh) = mesh else { continue };
                    (Some(mesh.id()), edited.contains(&mesh.id()))
                }
            };
            let placing = transform.map_or(Affine3A::IDENTITY, GlobalTransform::affine);
            let before = old.remove(&entity);
            let was_known = before.is_some();
            let kept =
                before.filter(|old| (old.mesh, old.placing) == (mesh, placing) && !is_edited);
            // With no path on it, a part that changes is forgotten until one comes.
            if kept.is_none() && !is_in_use {
                has_changed |= was_known;
                continue;
            }
            chunks.push(kept.unwrap_or_else(|| {
                has_changed = true;
                let asset = mesh.and_then(|mesh| meshes.as_ref()?.get(mesh));
                let surface = match (heightmap, asset) {
                    (Some(heightmap), _) => heightmap.surface(placing),
                    (None, Some(asset)) => mesh_surface(asset, placing),
                    (None, None) => Ok(None),
                };
                let surface = surface
                    .inspect_err(|cause| warn!("no path is draped on entity {entity}: {cause}"));
                Chunk { entity, mesh, placing, surface: surface.ok().flatten().map(Arc::new) }
            }));
        }
        ground.bypass_change_detection().chunks = chunks;
        if has_changed || !old.is_empty() {
            let surfaces = ground.chunks.iter().filter_map(|chunk| chunk.surface.clone());
            ground.surfaces = surfaces
                .map(|surface| ((surface.min.xz(), -surface.max.xz()).into(), surface))
                .collect();
            ground.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
        }
    }
}

fn mesh_surface(mesh: &Mesh, placing: Affine3A) -> Result<Option<Surface>, String> {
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

fn placed_surface(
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
