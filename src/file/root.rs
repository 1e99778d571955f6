//! Spawns the paths of a loaded file.

use bevy::{platform::collections::HashSet, prelude::*};

use super::asset::PathFile;
use crate::DrapeOn;

/// Spawns the paths of a file as children of this entity, and again whenever the file reloads. If
/// the entity has a [`DrapeOn`] by then, so do they.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wide_path::prelude::*;
/// fn spawn_roads(mut commands: Commands, assets: Res<AssetServer>) {
///     commands.spawn(PathFileRoot(assets.load("roads.paths.json")));
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect, FromTemplate)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, Visibility)]
pub struct PathFileRoot(pub Handle<PathFile>);

/// Marks the children that a reload replaces, since a game may add its own.
#[derive(Component, Clone, Reflect)]
#[reflect(Component, Clone)]
pub(crate) struct SpawnedFromFile;

/// On a root whose children were just saved as this text. Loading that back need not replace them.
#[derive(Component)]
pub(crate) struct SavedAs(pub String);

/// On a root that has its paths.
#[derive(Component)]
pub(crate) struct Showing(AssetId<PathFile>);

/// On a root whose paths are its file's. Those of a saved scene or a clone may differ from them.
#[derive(Component)]
pub(crate) struct LoadedFromFile;

pub(super) fn spawn_files(
    roots: Query<(Entity, &PathFileRoot, Option<&Showing>, Option<&Children>)>,
    drapes: Query<&DrapeOn>,
    saved: Query<&SavedAs>,
    from_file: Query<(), With<SpawnedFromFile>>,
    (files, assets): (Res<Assets<PathFile>>, Res<AssetServer>),
    mut events: MessageReader<AssetEvent<PathFile>>,
    mut commands: Commands,
) {
    let reloaded: HashSet<AssetId<PathFile>> = events
        .read()
        .filter_map(|event| if let AssetEvent::Modified { id } = event { Some(*id) } else { None })
        .collect();
    for (root, PathFileRoot(handle), showing, children) in &roots {
        let is_current = showing.is_some_and(|showing| showing.0 == handle.id())
            && !reloaded.contains(&handle.id());
        let Some(file) = files.get(handle).filter(|_| !is_current) else { continue };
        // Bevy looks for a child from the end of the list, so the other way would be quadratic.
        let mut old_paths =
            children.into_iter().flatten().rev().filter(|&&child| from_file.contains(child));
        let is_restored = showing.is_none() && old_paths.next().is_some();
        commands.entity(root).insert(Showing(handle.id()));
        if is_restored {
            continue;
        }
        commands.entity(root).insert(LoadedFromFile);
        if let Ok(SavedAs(saved)) = saved.get(root) {
            if file.to_text().is_ok_and(|text| text == *saved) {
                continue;
            }
            commands.entity(root).remove::<SavedAs>();
        }
        old_paths.for_each(|&path| commands.entity(path).despawn());
        for entry in &file.paths {
            let mut path = commands.spawn((entry.path(), SpawnedFromFile, ChildOf(root)));
            entry.insert_looks(&mut path, &assets);
            if let Ok(&drape) = drapes.get(root) {
                path.insert(drape);
            }
        }
    }
}
