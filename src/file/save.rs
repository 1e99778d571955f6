//! Writes path files.

use bevy::prelude::*;

use super::{
    asset::PathFile,
    entry::Entry,
    error::{MAX_FILE_BYTES, MAX_PATHS, PathFileError},
    placement::without_shear,
    root::SpawnedFromFile,
};
use crate::WidePath;

impl PathFile {
    /// The paths on `entities`, with their looks, names and transforms. It skips entities with no
    /// [`WidePath`]. A path that came from a file keeps its place within its
    /// [`PathFileRoot`](crate::PathFileRoot), and any other its place in the world.
    ///
    /// A file cannot hold a [`PathMaterial`](crate::PathMaterial) or a [`DrapeOn`](crate::DrapeOn),
    /// and a motion is saved at its start.
    ///
    /// # Errors
    /// If a path has what a file cannot give back: a NaN, a list of the wrong length, an image that
    /// no file was loaded for, or an ease with parameters.
    pub fn from_world(
        world: &World,
        entities: impl IntoIterator<Item = Entity>,
    ) -> Result<Self, PathFileError> {
        let entities = entities.into_iter().filter_map(|entity| world.get_entity(entity).ok());
        let entries = entities.filter_map(entry_of);
        let paths = entries
            .enumerate()
            .map(|(index, entry)| entry.map_err(|cause| PathFileError::Path { index, cause }));
        Ok(Self { credit: None, paths: paths.collect::<Result<_, _>>()? })
    }

    /// The file's JSON, with a line for each path. [`str::parse`] reads it back.
    ///
    /// # Errors
    /// If it would be too large to load.
    pub fn to_text(&self) -> Result<String, PathFileError> {
        fn json(value: &impl serde::Serialize) -> String {
            serde_json::to_string(value).expect("all of a file's types have a JSON form")
        }
        let credit =
            self.credit.as_ref().map(|credit| format!("\"credit\": {},\n  ", json(credit)));
        let paths: Vec<String> =
            self.paths.iter().map(|entry| format!("\n    {}", json(entry))).collect();
        let text = format!(
            "{{\n  {}\"paths\": [{}\n  ]\n}}\n",
            credit.unwrap_or_default(),
            paths.join(",")
        );
        if text.len() as u64 > MAX_FILE_BYTES || paths.len() > MAX_PATHS {
            Err(PathFileError::TooLarge)
        } else {
            Ok(text)
        }
    }

    /// Writes the file to disk, all at once, and makes its folder if need be.
    ///
    /// # Errors
    /// If it cannot be written whole. Any file that was there is then left as it was.
    #[cfg(not(target_family = "wasm"))]
    pub fn save(&self, path: impl AsRef<std::path::Path>) -> Result<(), PathFileError> {
        Ok(replace_file(path.as_ref(), &self.to_text()?)?)
    }
}

#[cfg(not(target_family = "wasm"))]
pub(crate) fn replace_file(path: &std::path::Path, text: &str) -> std::io::Result<()> {
    use std::io::{Error, ErrorKind, Write};

    // A link is followed, so that it is the file that is replaced.
    let path = path.canonicalize().or_else(|_| std::path::absolute(path))?;
    let old = path.metadata().ok().map(|old| old.permissions());
    if old.as_ref().is_some_and(std::fs::Permissions::readonly) {
        return Err(Error::new(ErrorKind::PermissionDenied, "the file is read-only"));
    }
    let folder = path.parent().unwrap_or(&path);
    std::fs::create_dir_all(folder)?;
    let mut draft =
        tempfile::Builder::new().make_in(folder, |name| std::fs::File::create_new(name))?;
    draft.write_all(text.as_bytes())?;
    if let Some(permissions) = old {
        draft.as_file().set_permissions(permissions)?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&path).map_err(|failure| failure.error)?;
    Ok(())
}

/// `None` if the entity has no path.
fn entry_of(entity: EntityRef) -> Option<Result<Entry, String>> {
    let path: &WidePath = entity.get()?;
    if entity.contains::<ChildOf>() && !entity.contains::<SpawnedFromFile>() {
        let (transform, turned) = without_shear(path, entity.get::<GlobalTransform>()?.affine());
        Some(Entry::of(entity, turned.as_ref().unwrap_or(path), transform))
    } else {
        Some(Entry::of(entity, path, *entity.get()?))
    }
}
