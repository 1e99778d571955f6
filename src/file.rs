//! Loads and saves `*.paths.json` files, and spawns their paths.

mod entry;
mod motion;
pub(crate) mod save;

use bevy::{
    asset::{AssetEventSystems, AssetLoader, AssetPath, AsyncReadExt, LoadContext, io::Reader},
    platform::collections::HashSet,
    prelude::*,
};
use serde::{Deserialize, Deserializer, de};
use thiserror::Error;

use crate::{DrapeOn, WidePathSystems};
use entry::Entry;

/// Room for some ten million points.
const MAX_FILE_BYTES: u64 = 256 << 20;
/// A path takes far more memory than its text need, so the size alone is no bound.
const MAX_PATHS: usize = 250_000;

pub(crate) fn plugin(app: &mut App) {
    if app.is_plugin_added::<AssetPlugin>() {
        app.init_asset::<PathFile>().register_asset_loader(PathFileLoader).add_systems(
            PostUpdate,
            spawn_files
                .run_if(any_with_component::<PathFileRoot>)
                .in_set(WidePathSystems::SpawnFiles)
                .ambiguous_with(AssetEventSystems),
        );
    }
}

/// The contents of a `*.paths.json` file. Spawn its paths with [`PathFileRoot`].
#[derive(Asset, TypePath, Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a path file: an object with \"paths\"")]
pub struct PathFile {
    /// Whom the data comes from.
    pub credit: Option<String>,
    #[serde(deserialize_with = "read_paths")]
    paths: Vec<Entry>,
}

fn read_paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Entry>, D::Error> {
    struct Paths;

    impl<'de> de::Visitor<'de> for Paths {
        type Value = Vec<Entry>;

        fn expecting(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
            formatter.write_str("a list of paths")
        }

        fn visit_seq<A: de::SeqAccess<'de>>(self, mut list: A) -> Result<Vec<Entry>, A::Error> {
            let entries = core::iter::from_fn(|| list.next_element().transpose());
            let paths: Vec<Entry> = entries.take(MAX_PATHS + 1).collect::<Result<_, _>>()?;
            if paths.len() > MAX_PATHS {
                Err(de::Error::custom(PathFileError::TooLarge))
            } else {
                Ok(paths)
            }
        }
    }
    deserializer.deserialize_seq(Paths)
}

/// Why a path file could not be read or written. The asset server adds the file's name.
#[derive(Debug, Error)]
#[non_exhaustive]
pub enum PathFileError {
    /// The file could not be read as UTF-8 text, or could not be written.
    #[error("{0}")]
    Io(#[from] std::io::Error),
    /// The file is past a limit on size.
    #[error("the file is larger than {} MiB, or has more than {MAX_PATHS} paths", MAX_FILE_BYTES >> 20)]
    TooLarge,
    /// Bad JSON, an unknown key or a wrong value.
    #[error("{cause}, near {near:?}")]
    Syntax {
        /// What was wrong, with its line and column.
        cause: serde_json::Error,
        /// The text there, which shows such things as a comment or a `NaN`.
        near: String,
    },
    /// A path whose keys disagree, or that a file cannot hold.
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
pub(crate) struct SpawnedFromFile;

/// On a root whose children were just saved as this text. Loading that back need not replace them.
#[derive(Component)]
pub(crate) struct SavedAs(pub String);

/// On a root whose children are those of this asset as it now is.
#[derive(Component)]
struct Showing(AssetId<PathFile>);

fn spawn_files(
    roots: Query<(Entity, &PathFileRoot, Option<&Showing>, Option<&Children>)>,
    drapes: Query<&DrapeOn>,
    saved: Query<&SavedAs>,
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
        if let Ok(SavedAs(saved)) = saved.get(root) {
            if file.to_text().is_ok_and(|text| text == *saved) {
                continue;
            }
            commands.entity(root).remove::<SavedAs>();
        }
        // Bevy looks for a child from the end of the list, so the other way would be quadratic.
        for &child in
            children.into_iter().flatten().rev().filter(|&&child| from_file.contains(child))
        {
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
