//! Turns places on egui's screen into rays in the scene, and back.

use bevy::{camera::RenderTarget, prelude::*};
use bevy_egui::egui;

use crate::geometry::bvh::Bounds;

/// The camera under the pointer.
pub(super) struct Lens {
    pub entity: Entity,
    camera: Camera,
    eye: GlobalTransform,
    /// The window's logical pixels in one of egui's points.
    zoom: f32,
}

impl Lens {
    /// The topmost 3D camera that draws where `screen` does, under the pointer if there is one.
    pub fn find(world: &mut World, context: &egui::Context, screen: Entity) -> Option<Self> {
        let zoom = context.zoom_factor();
        let pointer =
            context.input(|input| input.pointer.press_origin().or(input.pointer.latest_pos()));
        let normalized = |target: &RenderTarget| target.normalize(Some(Entity::PLACEHOLDER));
        let target = normalized(world.get(screen)?);
        let mut cameras = world
            .query_filtered::<(Entity, &Camera, &GlobalTransform, &RenderTarget), With<Camera3d>>();
        let on_screen = cameras
            .iter(world)
            .filter(|(_, camera, _, own)| camera.is_active && normalized(own) == target);
        let (entity, camera, &eye, _) = on_screen.max_by_key(|(_, camera, ..)| {
            let area = camera.logical_viewport_rect().zip(pointer);
            let is_under_pointer =
                area.is_some_and(|(area, at)| area.contains(vec2(at.x, at.y) * zoom));
            (is_under_pointer, pointer.map(|_| camera.order), camera.viewport.is_none())
        })?;
        Some(Self { entity, camera: camera.clone(), eye, zoom })
    }

    pub fn ray(&self, at: egui::Pos2) -> Option<Ray3d> {
        self.camera.viewport_to_world(&self.eye, vec2(at.x, at.y) * self.zoom).ok()
    }

    pub fn project(&self, point: Vec3) -> Option<egui::Pos2> {
        let at = self.camera.world_to_viewport(&self.eye, point).ok()? / self.zoom;
        Some(egui::pos2(at.x, at.y))
    }

    /// `false` if no part of a box in the world shows within `area`.
    pub fn may_show(&self, Bounds { min, max }: Bounds, area: egui::Rect) -> bool {
        let sides = (0..8).map(|bits| BVec3A::new(bits & 1 > 0, bits & 2 > 0, bits & 4 > 0));
        let corners = sides.map(|sides| {
            self.camera.world_to_viewport(&self.eye, Vec3A::select(sides, min, max).into())
        });
        let corners: Vec<_> = corners.collect();
        if corners.iter().any(Result::is_err) {
            // It is out of view only if all of it is nearer than the near plane, or past the far one.
            return corners.iter().any(|corner| corner.is_ok() || *corner != corners[0]);
        }
        let points = corners.into_iter().flatten().map(|at| (at / self.zoom).to_array().into());
        egui::Rect::from_points(&points.collect::<Vec<_>>()).intersects(area)
    }
}
