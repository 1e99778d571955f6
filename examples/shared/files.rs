//! Opens a path file from anywhere on disk.

use std::path::{Path, PathBuf};

use bevy::{asset::AssetMetaCheck, prelude::*};

/// Makes the file's folder the root of all assets, so that it is watched and its images are found.
/// Also returns the file's name within that root.
pub fn assets_beside(file: &Path) -> Result<(AssetPlugin, PathBuf), String> {
    // A page has no disk. Its assets are beside it on the server, where they have no meta files.
    if cfg!(target_family = "wasm") {
        return Ok((
            AssetPlugin { meta_check: AssetMetaCheck::Never, ..default() },
            file.file_name().unwrap_or_default().into(),
        ));
    }
    let file = file.canonicalize().map_err(|cause| format!("{}: {cause}", file.display()))?;
    let (Some(folder), Some(name)) = (file.parent().and_then(Path::to_str), file.file_name())
    else {
        return Err(format!("{}: not a file", file.display()));
    };
    Ok((AssetPlugin { file_path: folder.into(), ..default() }, name.into()))
}
