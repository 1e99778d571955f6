//! A path's entries in all tables, read together.

use core::hash::BuildHasher;

use bevy::{ecs::system::SystemParam, platform::hash::FixedHasher, prelude::*};

use super::{
    drapes::{Drape, Drapes},
    looks::{Looks, PathLooks},
    paths::{RenderPaths, Slot},
    strips::{Strip, Strips},
    styles::{Style, Styles},
};
use crate::geometry::bvh::Bounds;

/// The tables that are finished by the time paths are ranked and listed.
#[derive(SystemParam)]
pub(super) struct Scene<'w> {
    pub paths: ResMut<'w, RenderPaths>,
    pub strips: ResMut<'w, Strips>,
    pub styles: Res<'w, Styles>,
    pub looks: Res<'w, Looks>,
    pub drapes: Res<'w, Drapes>,
}

impl Scene<'_> {
    /// The path in a slot, unless it is hidden, has a fault, or has nothing to show.
    #[inline]
    pub fn get(&self, slot: Slot) -> Option<RenderPath<'_>> {
        let style = &self.styles.of[slot];
        let looks = style.has_looks.then(|| self.looks.of[slot].as_deref()).flatten();
        let drape = style.is_draped.then(|| self.drapes.of[slot].as_deref()).flatten();
        let path = RenderPath { slot, strip: &self.strips.of[slot], style, looks, drape };
        let is_valid = style.is_visible && self.paths.is_drawable(slot);
        (is_valid && !path.strip.chunks.is_empty() && path.alpha() > 0.0 && path.reach() > 0.0)
            .then_some(path)
    }
}

#[derive(Clone, Copy)]
pub(super) struct RenderPath<'a> {
    pub slot: Slot,
    pub strip: &'a Strip,
    pub style: &'a Style,
    pub looks: Option<&'a PathLooks>,
    pub drape: Option<&'a Drape>,
}

impl RenderPath<'_> {
    /// That of its most opaque part.
    #[inline]
    pub fn alpha(self) -> f32 {
        self.looks.map_or(self.style.alpha, |looks| looks.alphas.1)
    }

    /// Whether other parts are less opaque than that.
    #[inline]
    pub fn is_uneven(self) -> bool {
        self.looks.is_some_and(|looks| looks.traits.fades || looks.alphas.0 < looks.alphas.1)
    }

    /// Equal for paths that cannot be told apart where they overlap.
    #[inline]
    pub fn color_hash(self) -> u64 {
        let Style { color_hash, spawn_order, .. } = *self.style;
        match self.looks.map(|looks| &looks.traits) {
            Some(traits) if traits.is_varied => FixedHasher.hash_one(spawn_order),
            Some(traits) => color_hash ^ traits.identity,
            None => color_hash,
        }
    }

    /// How far its line and waypoints reach from the centre line, in its own units.
    #[inline]
    pub fn reach(self) -> f32 {
        let reach = self.looks.map(|looks| looks.reach);
        reach.map_or(self.style.half_width, |reach| reach.quad.max(reach.join).max(reach.waypoint))
    }

    /// The box in the world round all that is within `reach` of `own`, a box in the path's space.
    #[inline]
    pub fn world_bounds(self, own: Bounds, reach: f32) -> Bounds {
        let rise = if self.strip.is_flat() { 0.0 } else { reach };
        own.grown(vec3a(reach, rise, reach)).transformed(&self.style.world_from_points)
    }

    /// The lowest and the highest `y` of its centre line, in the world.
    #[inline]
    pub fn heights(self) -> [f32; 2] {
        let placing = &self.style.world_from_points;
        if self.is_level() {
            return [placing.translation.y + placing.y_axis.y * self.strip.level(); 2];
        }
        let of_strip = || self.world_bounds(self.strip.bounds(), 0.0);
        let bounds = self.drape.map_or_else(of_strip, |drape| drape.bounds);
        [bounds.min.y, bounds.max.y]
    }

    /// Whether all of it lies in one horizontal plane.
    #[inline]
    pub fn is_level(self) -> bool {
        let axes = self.style.world_from_points.matrix3;
        self.strip.is_flat() && self.drape.is_none() && axes.x_axis.y == 0.0 && axes.z_axis.y == 0.0
    }
}
