//! Keeps a terrain's surfaces in step with its meshes and heightmaps.

use core::sync::atomic::{AtomicU64, Ordering};
use std::sync::Arc;

use bevy::{
    ecs::system::SystemParam,
    math::Affine3A,
    platform::collections::{HashMap, HashSet},
    prelude::*,
};

use super::{DrapedPaths, Ground, heightmap::PathHeightmap, mesh};
use crate::geometry::surface::Surface;

pub(super) struct Tile {
    part: Part,
    surface: Option<Arc<Surface>>,
}

/// What a tile is made from.
#[derive(Clone, Copy, PartialEq)]
struct Part {
    entity: Entity,
    /// `None` for a heightmap.
    mesh: Option<AssetId<Mesh>>,
    placing: Affine3A,
}

type Node = (
    Option<Ref<'static, PathHeightmap>>,
    Option<&'static Mesh3d>,
    Option<&'static GlobalTransform>,
    Option<&'static Visibility>,
    Option<&'static Children>,
);

#[derive(SystemParam)]
pub(crate) struct Scenery<'w, 's> {
    nodes: Query<'w, 's, Node>,
    meshes: Option<Res<'w, Assets<Mesh>>>,
}

impl Scenery<'_, '_> {
    /// The parts at and under `root`, each with whether its heights or its mesh were edited.
    fn parts(&self, root: Entity, edited: &HashSet<AssetId<Mesh>>) -> Vec<(Part, bool)> {
        let (mut parts, mut to_visit) = (Vec::new(), vec![root]);
        while let Some(entity) = to_visit.pop() {
            let Ok((heightmap, mesh, transform, visibility, children)) = self.nodes.get(entity)
            else {
                continue;
            };
            // A hidden part is an unused level of detail, but a hidden root is a stand-in for the terrain.
            if entity != root && visibility == Some(&Visibility::Hidden) {
                continue;
            }
            let placing = transform.map_or(Affine3A::IDENTITY, GlobalTransform::affine);
            let part = |mesh| Part { entity, mesh, placing };
            if let Some(heightmap) = heightmap {
                parts.push((part(None), heightmap.is_changed()));
            } else {
                parts.extend(mesh.map(|mesh| (part(Some(mesh.id())), edited.contains(&mesh.id()))));
                to_visit.extend(children.into_iter().flatten());
            }
        }
        parts
    }

    fn read(&self, part @ Part { entity, mesh, placing }: Part) -> Tile {
        let heightmap = self.nodes.get(entity).ok().and_then(|(heightmap, ..)| heightmap);
        let surface = match (heightmap, mesh.and_then(|mesh| self.meshes.as_ref()?.get(mesh))) {
            (Some(heightmap), _) => heightmap.surface(placing),
            (None, Some(asset)) => mesh::surface(asset, placing),
            (None, None) => Ok(None),
        };
        let surface =
            surface.inspect_err(|cause| warn!("no path is draped on entity {entity}: {cause}"));
        Tile { part, surface: surface.ok().flatten().map(Arc::new) }
    }
}

pub(crate) fn follow_terrains(
    mut grounds: Query<(Entity, &mut Ground, Has<DrapedPaths>)>,
    scenery: Scenery,
    mut mesh_events: Option<MessageReader<AssetEvent<Mesh>>>,
) {
    let events = mesh_events.iter_mut().flat_map(MessageReader::read);
    let edited: HashSet<AssetId<Mesh>> = events
        .filter_map(|event| match event {
            AssetEvent::Added { id } | AssetEvent::Modified { id } => Some(*id),
            _ => None,
        })
        .collect();

    for (root, mut ground, is_in_use) in &mut grounds {
        let parts = scenery.parts(root, &edited);
        if ground.tiles.iter().map(|tile| (tile.part, false)).eq(parts.iter().copied()) {
            continue;
        }
        let old = core::mem::take(&mut ground.bypass_change_detection().tiles);
        let mut old: HashMap<Entity, Tile> =
            old.into_iter().map(|tile| (tile.part.entity, tile)).collect();
        let (mut tiles, mut has_new) = (Vec::new(), false);
        for (part, is_edited) in parts {
            if !is_edited && old.get(&part.entity).is_some_and(|tile| tile.part == part) {
                tiles.extend(old.remove(&part.entity));
            } else if is_in_use {
                // With no path on it, a part that changes is forgotten until one comes.
                tiles.push(scenery.read(part));
                has_new = true;
            }
        }
        ground.bypass_change_detection().tiles = tiles;
        if has_new || !old.is_empty() {
            ground.list_surfaces();
        }
    }
}

impl Ground {
    fn list_surfaces(&mut self) {
        static REVISIONS: AtomicU64 = AtomicU64::new(1);
        let surfaces = self.tiles.iter().filter_map(|tile| tile.surface.clone());
        self.surfaces = surfaces
            .map(|surface| ((surface.min.xz(), -surface.max.xz()).into(), surface))
            .collect();
        self.revision = REVISIONS.fetch_add(1, Ordering::Relaxed);
    }
}
