//! Finds what a camera must frame.

use bevy::{
    math::bounding::{Aabb3d, BoundingSphere, BoundingVolume},
    prelude::*,
};
use bevy_wide_path::prelude::*;

/// A sphere round all the paths.
pub fn round<'a>(paths: impl Iterator<Item = &'a WidePath>) -> BoundingSphere {
    let boxes = paths.flat_map(|path| {
        let reach = vec3(1.0, 0.0, 1.0) * path.width.max(0.0);
        path.points().iter().map(move |&point| Aabb3d::new(point + Vec3::Y * path.height, reach))
    });
    let sphere = boxes.reduce(|a, b| a.merge(&b)).map(|all| all.bounding_sphere());
    sphere.filter(|sphere| sphere.radius() > 0.0).unwrap_or(BoundingSphere::new(Vec3::ZERO, 1.0))
}
