//! Loads and saves `*.paths.json` files, and spawns their paths.

mod asset;
mod entry;
mod error;
mod motion;
mod parse;
mod placement;
pub(crate) mod root;
pub(crate) mod save;
mod values;

use bevy::{
    asset::{
        AssetEventSystems, AssetLoader, AssetPath, AsyncReadExt, LoadContext, UnapprovedPathMode,
        io::Reader,
    },
    prelude::*,
};

use crate::WidePathSystems;
pub use asset::PathFile;
use error::MAX_FILE_BYTES;
pub use error::PathFileError;
use root::{PathFileRoot, SpawnedFromFile, spawn_files};

pub(crate) fn plugin(app: &mut App) {
    app.register_type::<(PathFileRoot, SpawnedFromFile)>();
    let Some(assets) = app.get_added_plugins::<AssetPlugin>().first().copied() else { return };
    let loader = PathFileLoader {
        allows_any_image: matches!(assets.unapproved_path_mode, UnapprovedPathMode::Allow),
    };
    // A game server draws no images, but its paths still name them.
    if !app.world().contains_resource::<Assets<Image>>() {
        app.init_asset::<Image>();
    }
    app.init_asset::<PathFile>().register_asset_loader(loader).add_systems(
        PostUpdate,
        spawn_files
            .run_if(any_with_component::<PathFileRoot>)
            .in_set(WidePathSystems::SpawnFiles)
            .ambiguous_with(AssetEventSystems),
    );
}

#[derive(TypePath)]
struct PathFileLoader {
    /// Whether the game lets assets come from outside its asset folder.
    allows_any_image: bool,
}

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
            let Some(image) = &mut entry.image else { continue };
            let path: &AssetPath = &image.file;
            if path.is_unapproved() && !self.allows_any_image {
                let cause = format!(
                    r#""image.file" is "{path}", which is outside the asset folder. Write it from that folder, as in "textures/a.png""#
                );
                return Err(PathFileError::Path { index, cause });
            }
            image.handle = Some(context.load(path.clone_owned()));
        }
        Ok(file)
    }

    fn extensions(&self) -> &[&str] {
        &["paths.json"]
    }
}
