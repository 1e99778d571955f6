//! A pointer's ray, and the spheres that it may touch.

use bevy::{math::Affine3A, prelude::*};

use crate::geometry::bvh::Bounds;

/// How far from its centre line a thin path can be hit, in logical pixels.
const SLACK_PIXELS: f32 = 4.0;

/// Holds a path or a part of one, in the world's space, so that most are passed over unread.
#[derive(Component, Clone, Default)]
pub(super) struct Sphere {
    pub centre: Vec3,
    pub radius: f32,
    pub min_pixels: f32,
    /// A draped path may lie anywhere above or below it.
    pub is_draped: bool,
}

impl Sphere {
    /// Round all that is within `reach` of `bounds`, once placed.
    pub fn round(bounds: Bounds, reach: f32, placing: &Affine3A) -> Self {
        let Bounds { min, max } =
            Bounds { min: bounds.min - reach, max: bounds.max + reach }.transformed(placing);
        Self { centre: min.midpoint(max).into(), radius: min.distance(max) / 2.0, ..default() }
    }
}

/// A pointer's ray, and how a pixel widens along it.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    pub ray: Ray3d,
    pixel_at_origin: f32,
    pixel_growth: f32,
    /// Physical pixels in a logical one.
    scale_factor: f32,
}

impl Beam {
    pub fn new(ray: Ray3d, camera: &Camera) -> Option<Self> {
        let lens = camera.clip_from_view();
        let pixel = 2.0 / (lens.y_axis.y.abs() * camera.logical_viewport_size()?.y);
        let is_orthographic = lens.w_axis.w == 1.0;
        // A ray starts on the near plane.
        let (pixel_at_origin, pixel_growth) =
            if is_orthographic { (pixel, 0.0) } else { (pixel * lens.w_axis.z, pixel) };
        Some(Self {
            ray,
            pixel_at_origin,
            pixel_growth,
            scale_factor: camera.target_scaling_factor()?,
        })
    }

    /// Whether a path within this sphere can be hit.
    #[inline]
    pub(super) fn may_touch(
        &self,
        &Sphere { centre, radius, min_pixels, is_draped }: &Sphere,
    ) -> bool {
        let to_centre = centre - self.ray.origin;
        let depth = to_centre.dot(*self.ray.direction).max(0.0);
        if is_draped {
            let reach = radius + self.slack(2.0 * (to_centre.length() + radius), min_pixels);
            return self.ray.direction.xz().perp_dot(to_centre.xz()).abs()
                <= reach * self.ray.direction.xz().length();
        }
        let reach = radius + self.slack(depth + radius, min_pixels);
        to_centre.distance_squared(self.ray.direction * depth) <= reach * reach
    }

    /// A beam from `above` straight down, whose pixels are as wide as this one's are at `depth`.
    pub(super) fn down_from(self, above: Vec3, depth: f32) -> Self {
        Self {
            ray: Ray3d::new(above, Dir3::NEG_Y),
            pixel_at_origin: self.pixel_at_origin + self.pixel_growth * depth,
            pixel_growth: 0.0,
            ..self
        }
    }

    /// How far from its centre line a path at `depth` can be hit, however thin it is.
    #[inline]
    pub(super) fn slack(&self, depth: f32, min_pixels: f32) -> f32 {
        (self.pixel_at_origin + self.pixel_growth * depth)
            * SLACK_PIXELS.max(min_pixels / 2.0 / self.scale_factor)
    }
}
