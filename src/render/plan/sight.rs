//! What a camera can see, and how large.

use bevy::{math::DMat4, prelude::*};

/// Paint reaches this far past an edge, to smooth it.
const FRINGE_PIXELS: f32 = 2.0;

#[derive(Clone, PartialEq)]
pub(in crate::render) struct Sight {
    eye: Vec3A,
    /// The four side planes, relative to the eye, as their `x`, `y` and `z` parts and offsets.
    sides: [Vec4; 4],
    /// Gives the clip-space `w` of a point relative to the eye.
    depth: Vec4,
    /// Pixels in a unit of length, where `w` is 1.
    focal_pixels: f32,
    pixel_size: f32,
    /// How many last-place units of depth paths may take up without creeping up what stands on them.
    pub key_budget: u32,
    /// The same where there are slopes: up to two pixels' worth.
    pub slope_key_budget: u32,
}

impl Sight {
    pub fn new(clip_from_view: Mat4, world_from_view: &GlobalTransform, viewport: UVec2) -> Self {
        let turn = DMat4::from_mat3(Mat3::from(world_from_view.affine().matrix3).as_dmat3());
        let rows = (clip_from_view.as_dmat4() * turn.inverse()).transpose();
        let sides = [rows.x_axis, -rows.x_axis, rows.y_axis, -rows.y_axis].map(|axis| {
            let plane = rows.w_axis + axis;
            (plane / plane.truncate().length()).as_vec4()
        });
        let focal_pixels = clip_from_view.y_axis.y.abs() * viewport.y as f32 / 2.0;

        // An orthographic depth is linear, so its last place is the same length at any zoom.
        let is_orthographic = clip_from_view.w_axis.w == 1.0;
        let units_in_a_pixel = clip_from_view.z_axis.z.abs() / focal_pixels * (1 << 24) as f32;
        Self {
            eye: world_from_view.translation_vec3a(),
            sides: Mat4::from_cols(sides[0], sides[1], sides[2], sides[3])
                .transpose()
                .to_cols_array_2d()
                .map(Vec4::from),
            depth: rows.w_axis.as_vec4(),
            focal_pixels,
            pixel_size: focal_pixels.recip(),
            slope_key_budget: if is_orthographic {
                2.0 * units_in_a_pixel
            } else {
                (1 << 24) as f32 / focal_pixels
            } as u32,
            key_budget: if is_orthographic {
                (units_in_a_pixel as u32).clamp(512, 4096)
            } else {
                4096
            },
        }
    }

    /// The most pixels that a unit of length covers within a sphere, or `None` if it is out of view
    /// by more than `margin_pixels`.
    #[inline]
    pub fn pixels_per_unit(&self, centre: Vec3A, radius: f32, margin_pixels: f32) -> Option<f32> {
        let centre = centre - self.eye;
        let depth = self.depth.dot(centre.extend(1.0));
        let depth_spread = if self.depth.w == 0.0 { radius } else { 0.0 };
        let margin = (margin_pixels + FRINGE_PIXELS) * (depth + depth_spread) * self.pixel_size;
        let [x, y, z, offset] = self.sides;
        let inside = x * centre.x + y * centre.y + z * centre.z + offset;
        let is_seen =
            inside.cmpge(Vec4::splat(-radius - margin)).all() && depth + depth_spread > 0.0;
        is_seen.then(|| self.focal_pixels / (depth - depth_spread).max(f32::MIN_POSITIVE))
    }
}
