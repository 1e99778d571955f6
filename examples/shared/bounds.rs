//! Finds what a camera must frame.

use bevy::{
    prelude::*,
    shape::{Aabb3d, BoundingVolume},
};
use bevy_wide_path::prelude::*;

/// A box round all the paths.
pub fn round<'a>(paths: impl Iterator<Item = &'a WidePath>) -> Aabb3d {
    let boxes = paths.flat_map(|path| {
        let reach = vec3(1.0, 0.0, 1.0) * path.width.max(0.0);
        path.points().iter().map(move |&point| Aabb3d::new(point + Vec3::Y * path.height, reach))
    });
    let all = boxes.reduce(|a, b| a.merge(&b)).filter(|all| all.half_size().length() > 0.0);
    all.unwrap_or(Aabb3d::new(Vec3::ZERO, Vec3::ONE))
}

/// The tilt from which paths are framed, in radians above the ground.
pub const PITCH: f32 = 0.95;

/// How far from the box's centre a camera at [`PITCH`] must be to see it all, with a margin.
pub fn distance_to_frame(bounds: Aabb3d, fov: f32, aspect_ratio: f32) -> f32 {
    let half = Mat3::from_rotation_x(PITCH).abs() * Vec3::from(bounds.half_size());
    half.z + 1.1 * half.y.max(half.x / aspect_ratio) / (fov / 2.0).tan()
}
