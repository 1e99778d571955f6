//! The maths of a path. It knows glam, and nothing of the ECS or the GPU.

pub(crate) mod arc_length;
pub(crate) mod bvh;
pub(crate) mod centre_line;
pub(crate) mod fan;
pub(crate) mod simplify;
pub(crate) mod strip;
pub(crate) mod surface;

use core::ops::{Add, Mul, Sub};

/// Blends two values. Unlike glam's `lerp`, it gives two equal values back exactly.
#[inline]
pub(crate) fn lerp<T>(from: T, to: T, share: f32) -> T
where
    T: Copy + Add<Output = T> + Sub<Output = T> + Mul<f32, Output = T>,
{
    if share == 1.0 { to } else { from + (to - from) * share }
}
