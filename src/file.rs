//! Loads and saves `*.paths.json` files, and spawns their paths.

mod entry;
mod motion;
pub(crate) mod root;
pub(crate) mod save;

use bevy::{
    asset::{AssetEventSystems, AssetLoader, AssetPath, AsyncReadExt, LoadContext, io::Reader},
    prelude::*,
};
use serde::{Deserialize, Deserializer, de};
use thiserror::Error;

use crate::WidePathSystems;
use entry::Entry;
use root::{PathFileRoot, spawn_files};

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
#[derive(Asset, TypePath, Clone, Debug)]
pub struct PathFile {
    /// Whom the data comes from.
    pub credit: Option<String>,
    paths: Vec<Entry>,
}

/// A file whose paths are not yet checked.
#[derive(Deserialize)]
#[serde(deny_unknown_fields, expecting = "a path file: an object with \"paths\"")]
struct Unchecked {
    credit: Option<String>,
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
        cause: String,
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
        let Unchecked { credit, paths } = serde_json::from_str(text).map_err(|cause| {
            let line = text.lines().nth(cause.line().saturating_sub(1)).unwrap_or_default();
            let start = line.floor_char_boundary(cause.column().saturating_sub(20));
            PathFileError::Syntax {
                near: line[start..].chars().take(40).collect(),
                cause: cause.to_string(),
            }
        })?;
        for (index, entry) in paths.iter().enumerate() {
            entry.check().map_err(|cause| PathFileError::Path { index, cause })?;
        }
        Ok(Self { credit, paths })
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
