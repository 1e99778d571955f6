//! Loads `*.paths.json` files and spawns their paths.

pub(crate) mod color;
mod entry;
mod motion;

use bevy::{
    asset::{AssetEventSystems, AssetLoader, AssetPath, AsyncReadExt, LoadContext, io::Reader},
    platform::collections::HashSet,
    prelude::*,
};
use serde::{Deserialize, Serialize};
use thiserror::Error;

use crate::{DrapeOn, WidePathSystems};
use entry::Entry;

/// Room for some ten million points.
const MAX_FILE_BYTES: u64 = 256 << 20;

pub(crate) fn plugin(app: &mut App) {
    if app.is_plugin_added::<AssetPlugin>() {
        app.init_asset::<PathFile>().register_asset_loader(PathFileLoader).add_systems(
            PostUpdate,
            spawn_files.in_set(WidePathSystems::SpawnFiles).ambiguous_with(AssetEventSystems),
        );
    }
}

/// The contents of a `*.paths.json` file. Spawn its paths with [`PathFileRoot`].
#[derive(Asset, TypePath, Clone, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields, expecting = "a path file: an object with \"paths\"")]
pub struct PathFile {
    /// Whom the data comes from.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub credit: Option<String>,
    paths: Vec<Entry>,
}

/// Why a path file could not be read. The asset server adds the file's name.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum PathFileError {
    /// The file could not be read as UTF-8 text.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The file is past the limit on size.
    #[error("the file is larger than {} MiB", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// Bad JSON, an unknown key or a wrong value.
    #[error("{cause}, near {near:?}")]
    Syntax {
        /// What was wrong, with its line and column.
        cause: serde_json::Error,
        /// The text there, which shows such things as a comment or a `NaN`.
        near: String,
    },
    /// A path whose keys disagree.
    #[error("in paths[{index}], {cause}")]
    Path {
        /// Which path, from 0.
        index: usize,
        /// What is wrong with it.
        cause: String,
    },
}

impl core::str::FromStr for PathFile {
    type Err = PathFileError;

    fn from_str(text: &str) -> Result<Self, PathFileError> {
        let text = text.trim_start_matches('\u{feff}');
        let file: Self = serde_json::from_str(text).map_err(|cause| {
            let line = text.lines().nth(cause.line().saturating_sub(1)).unwrap_or_default();
            let start = line.floor_char_boundary(cause.column().saturating_sub(20));
            PathFileError::Syntax { near: line[start..].chars().take(40).collect(), cause }
        })?;
        for (index, entry) in file.paths.iter().enumerate() {
            entry.check().map_err(|cause| PathFileError::Path { index, cause })?;
        }
        Ok(file)
    }
}

#[derive(TypePath)]
struct PathFileLoader;

impl AssetLoader for PathFileLoader {
    type Asset = PathFile;
    type Settings = ();
    type Error = PathFileError;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        (): &(),
        context: &mut LoadContext<'_>,
    ) -> Result<PathFile, PathFileError> {
        let mut bytes = Vec::new();
        if reader.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes).await? as u64 > MAX_FILE_BYTES {
            return Err(PathFileError::TooLarge);
        }
        let text = str::from_utf8(&bytes).map_err(|cause| {
            std::io::Error::other(format!("the file is not UTF-8 text: {cause}"))
        })?;
        let mut file: PathFile = text.parse()?;
        for (index, entry) in file.paths.iter_mut().enumerate() {
            if let Some(image) = &mut entry.image {
                let path =
                    AssetPath::try_parse(&image.file).map_err(|cause| PathFileError::Path {
                        index,
                        cause: format!("the image's file is no asset path: {cause}"),
                    })?;
                image.handle = context.load(path.into_owned());
            }
        }
        Ok(file)
    }

    fn extensions(&self) -> &[&str] {
        &["paths.json"]
    }
}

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
#[derive(Component, Clone)]
struct SpawnedFromFile;

/// On a root whose children are those of this asset as it now is.
#[derive(Component)]
struct Showing(AssetId<PathFile>);

fn spawn_files(
    roots: Query<(Entity, &PathFileRoot, Option<&Showing>, Option<&Children>)>,
    drapes: Query<&DrapeOn>,
    from_file: Query<(), With<SpawnedFromFile>>,
    files: Res<Assets<PathFile>>,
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
        for &child in children.into_iter().flatten().filter(|&&child| from_file.contains(child)) {
            commands.entity(child).despawn();
        }
        for entry in &file.paths {
            let mut path = commands.spawn((entry.path(), SpawnedFromFile, ChildOf(root)));
            entry.insert_looks(&mut path);
            if let Ok(&drape) = drapes.get(root) {
                path.insert(drape);
            }
        }
        commands.entity(root).insert(Showing(handle.id()));
    }
}
