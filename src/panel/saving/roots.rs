//! Which paths belong to which loaded file.

use bevy::{asset::AssetPath, prelude::*};

use crate::{PathFileRoot, WidePath, file::root::SpawnedFromFile, panel::history::History};

pub(super) fn file_root(world: &World, path: Entity) -> Option<Entity> {
    let parent = world.get::<SpawnedFromFile>(path).and(world.get(path)).map(ChildOf::parent);
    parent.filter(|&parent| world.get::<PathFileRoot>(parent).is_some())
}

/// The paths of a root, even those that no list shows, or else those of `listed` that have none.
pub(super) fn paths_of(world: &World, root: Option<Entity>, listed: &[Entity]) -> Vec<Entity> {
    let candidates = root.map_or(listed, |root| world.get::<Children>(root).map_or(&[], |all| all));
    let is_own =
        |&path: &Entity| world.get::<WidePath>(path).is_some() && file_root(world, path) == root;
    candidates.iter().copied().filter(is_own).collect()
}

pub(super) fn own_name(world: &World, root: Entity) -> Option<AssetPath<'static>> {
    world.get::<PathFileRoot>(root)?.0.path().cloned()
}

/// Whether a root has a path that was edited, drawn or deleted since it was saved.
pub(super) fn has_unsaved(world: &World, root: Entity, history: &History) -> bool {
    let children = world.get::<Children>(root).into_iter().flatten();
    children.copied().any(|path| file_root(world, path).is_some() && history.is_unsaved(path))
}
