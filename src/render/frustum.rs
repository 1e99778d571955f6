//! What each camera can see, and how large.

use bevy::{camera::visibility::RenderLayers, ecs::system::SystemParam, math::DMat4, prelude::*};

use crate::geometry::bvh::Bounds;

/// Paint reaches this far past an edge, to smooth it.
const FRINGE_PIXELS: f32 = 2.0;
/// The depth keys that a perspective view has room for: about half a pixel's worth of depth.
pub(super) const MOST_KEYS: u32 = 4096;

pub(super) struct ViewFrustum {
    pub eye: Vec3A,
    /// The four side planes, relative to the eye, as their `x`, `y` and `z` parts and offsets.
    sides: [Vec4; 4],
    /// Gives the clip-space `w` of a point relative to the eye.
    depth: Vec4,
    /// Pixels in a unit of length, where `w` is 1.
    focal_pixels: f32,
    /// The view looks down on all that is below this height, and up at the rest.
    pub horizon: f32,
    /// How many ULPs of depth paths may take up without creeping up what stands on them.
    pub key_budget: u32,
    /// The same where there are slopes: up to two pixels' worth.
    pub slope_key_budget: u32,
}

/// How a box shows in a view.
#[derive(Clone, Copy)]
pub(super) struct FrustumHit {
    /// The most pixels that a unit of length covers within it.
    pub pixels_per_unit: f32,
    pub is_fully_inside: bool,
}

impl ViewFrustum {
    fn new(clip_from_view: Mat4, world_from_view: &GlobalTransform, viewport: UVec2) -> Self {
        let rotation = DMat4::from_mat3(Mat3::from(world_from_view.affine().matrix3).as_dmat3());
        let rows = (clip_from_view.as_dmat4() * rotation.inverse()).transpose();
        let sides = [rows.x_axis, -rows.x_axis, rows.y_axis, -rows.y_axis].map(|axis| {
            let plane = rows.w_axis + axis;
            (plane / plane.truncate().length()).as_vec4().to_array()
        });
        let focal_pixels = clip_from_view.y_axis.y.abs() * viewport.y as f32 / 2.0;
        let eye = world_from_view.translation_vec3a();

        // An orthographic depth is linear, so its last place is the same length at any zoom.
        let units_in_a_pixel = clip_from_view.z_axis.z.abs() / focal_pixels * (1 << 24) as f32;
        let (horizon, key_budget, slope_key_budget) = if clip_from_view.w_axis.w == 1.0 {
            let horizon = f32::INFINITY.copysign(world_from_view.affine().z_axis.y);
            let key_budget = 1 << (units_in_a_pixel as u32).clamp(512, MOST_KEYS).ilog2();
            (horizon, key_budget, 2.0 * units_in_a_pixel)
        } else {
            (eye.y, MOST_KEYS, (1 << 24) as f32 / focal_pixels)
        };
        Self {
            eye,
            sides: Mat4::from_cols_array_2d(&sides).transpose().to_cols_array_2d().map(Vec4::from),
            depth: rows.w_axis.as_vec4(),
            focal_pixels,
            horizon,
            key_budget,
            slope_key_budget: slope_key_budget as u32,
        }
    }

    /// `None` for a box that is out of view by more than `margin_pixels`.
    #[inline]
    pub fn test(&self, Bounds { min, max }: Bounds, margin_pixels: f32) -> Option<FrustumHit> {
        let (centre, half) = (min.midpoint(max) - self.eye, (max - min) / 2.0);
        let depth = self.depth.dot(centre.extend(1.0));
        let depth_spread = self.depth.abs().dot(half.extend(0.0));
        let margin = (margin_pixels + FRINGE_PIXELS) * (depth + depth_spread) / self.focal_pixels;
        let [x, y, z, offset] = self.sides;
        let inside = x * centre.x + y * centre.y + z * centre.z + offset;
        let spread = x.abs() * half.x + y.abs() * half.y + z.abs() * half.z;
        let is_seen =
            (inside + spread).cmpge(Vec4::splat(-margin)).all() && depth + depth_spread > 0.0;
        is_seen.then(|| FrustumHit {
            pixels_per_unit: self.focal_pixels / (depth - depth_spread).max(1e-20),
            is_fully_inside: inside.cmpge(spread).all(),
        })
    }
}

type CameraData =
    (Entity, &'static Camera, &'static GlobalTransform, Option<&'static RenderLayers>);

#[derive(SystemParam)]
pub(super) struct Cameras<'w, 's>(Query<'w, 's, CameraData, With<Camera3d>>);

impl Cameras<'_, '_> {
    /// Those that draw in this frame.
    pub fn iter(&self) -> impl Iterator<Item = (Entity, ViewFrustum, &RenderLayers)> {
        self.0.iter().filter_map(|(entity, camera, transform, layers)| {
            let viewport = camera.physical_viewport_size().filter(|_| camera.is_active)?;
            let frustum = ViewFrustum::new(camera.clip_from_view(), transform, viewport);
            Some((entity, frustum, layers.unwrap_or_default()))
        })
    }
}
