//! The triangle fan that makes a disc, or a part of one.

use glam::Vec2;

/// The `sectors + 1` rim points of a fan that opens from `from` through `angle` radians.
pub(crate) fn rim(from: Vec2, angle: f32, sectors: u32) -> impl Iterator<Item = Vec2> {
    (0..=sectors)
        .map(move |step| Vec2::from_angle(angle * step as f32 / sectors as f32).rotate(from))
}

/// A fan as a triangle list, since wgpu has no fan topology. The hub is vertex 0; the rim follows.
pub(crate) fn triangles(sectors: u32) -> impl Iterator<Item = [u32; 3]> {
    (1..=sectors).map(|step| [0, step + 1, step])
}
