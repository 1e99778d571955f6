//! Opens a path file from anywhere on disk, and frames its paths.

use std::path::{Path, PathBuf};

use bevy::{
    asset::UnapprovedPathMode,
    math::bounding::{Aabb3d, BoundingSphere, BoundingVolume},
    prelude::*,
};
use bevy_wide_path::prelude::*;

/// Makes the file's folder the root of all assets, so that it is watched and its images are found.
/// Also returns the file's name within that root.
pub fn assets_beside(file: &Path) -> Result<(AssetPlugin, PathBuf), String> {
    let file = file.canonicalize().map_err(|cause| format!("{}: {cause}", file.display()))?;
    let (Some(folder), Some(name)) = (file.parent().and_then(Path::to_str), file.file_name())
    else {
        return Err(format!("{}: not a file", file.display()));
    };
    let plugin = AssetPlugin {
        file_path: folder.into(),
        unapproved_path_mode: UnapprovedPathMode::Forbid,
        ..default()
    };
    Ok((plugin, name.into()))
}

/// A sphere round all the paths.
pub fn bounds<'a>(paths: impl Iterator<Item = &'a WidePath>) -> BoundingSphere {
    let boxes = paths.flat_map(|path| {
        let reach = vec3(1.0, 0.0, 1.0) * path.width.max(0.0);
        path.points().iter().map(move |&point| Aabb3d::new(point + Vec3::Y * path.height, reach))
    });
    let sphere = boxes.reduce(|a, b| a.merge(&b)).map(|all| all.bounding_sphere());
    sphere.filter(|sphere| sphere.radius() > 0.0).unwrap_or(BoundingSphere::new(Vec3::ZERO, 1.0))
}
