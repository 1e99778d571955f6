//! What the renderer keeps of each path.

pub(super) mod chunk;
pub(super) mod footprint;
pub(super) mod instances;
pub(super) mod looks;
pub(super) mod strip;
pub(super) mod values;

use core::mem::{Discriminant, discriminant};
use std::sync::Arc;

use bevy::{camera::visibility::RenderLayers, math::Affine3A, prelude::*};
use fixedbitset::FixedBitSet;

use super::tables::table::RowAllocator;
use crate::{fault::Fault, geometry::bvh::Bounds};
use footprint::Drape;
use looks::Looks;
use strip::Strip;

/// A path's number, for as long as it has a `WidePath`. It is its row of the style table.
pub(super) type Slot = usize;

#[derive(Resource, Default)]
pub(super) struct RenderPaths {
    /// By slot. A free slot holds a path that shows nothing.
    pub all: Vec<RenderPath>,
    /// By entity index. Queries give entities nearly in order, which a hash map would scatter.
    pub slots: Vec<Option<(Entity, u32)>>,
    pub rows: RowAllocator,
}

impl RenderPaths {
    #[inline]
    pub fn slot(&self, entity: Entity) -> Option<Slot> {
        let (owner, slot) = (*self.slots.get(entity.index_u32() as usize)?)?;
        (owner == entity).then_some(slot as Slot)
    }

    /// The slot and index of a cluster's member, unless it has left a hole there.
    #[inline]
    pub fn listed(&self, [slot, number]: [u32; 2], cluster: [u32; 2]) -> Option<(Slot, usize)> {
        let strip = &self.all.get(slot as Slot)?.strip;
        let index = number.wrapping_sub(strip.dropped) as usize;
        (strip.chunks.get(index)?.cluster == Some(cluster)).then_some((slot as Slot, index))
    }
}

/// The slots that one system has left for a later one in this frame.
#[derive(Resource, Default)]
pub(super) struct Dirty {
    pub looks: FixedBitSet,
    pub trims: FixedBitSet,
    pub drapes: FixedBitSet,
    /// For the ranking and the draw list.
    pub listing: FixedBitSet,
}

/// A part of a path's update, which can find a fault.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Stage {
    Strip,
    Style,
    Looks,
    Drape,
    /// Faults from here on do not keep the path out of the draw list.
    LookWarning,
    Trim,
}

#[derive(Default)]
pub(super) struct Style {
    /// From the space of its points, so with its height.
    pub world_from_points: Affine3A,
    /// The most that the transform stretches a length.
    pub scale: f32,
    pub half_width: f32,
    /// The strip's `flat_y`, which the row's origin includes.
    pub flat_y: f32,
    /// The last frame in which the bounds and rows of all its chunks went out of date.
    pub stale_in: u32,
    /// `None` until its row is written.
    pub color: Option<Color>,
    pub color_hash: u64,
    pub alpha: f32,
    pub layer: i8,
    pub spawn_order: u64,
    pub is_visible: bool,
    /// What its components ask for, even while a fault keeps that from it.
    pub wants_looks: bool,
    pub wants_drape: bool,
    /// `None` for the default layer.
    pub render_layers: Option<Arc<RenderLayers>>,
}

pub(super) struct RenderPath {
    pub entity: Entity,
    pub strip: Strip,
    pub style: Style,
    pub looks: Option<Box<Looks>>,
    pub drape: Option<Box<Drape>>,
    /// Its batch in the draw list, while it is shown.
    pub batch: Option<u32>,
    faults: Vec<(Stage, Discriminant<Fault>)>,
}

impl RenderPath {
    pub fn new(entity: Entity) -> Self {
        let (strip, style, looks, drape, batch, faults) = default();
        Self { entity, strip, style, looks, drape, batch, faults }
    }

    /// Notes how a stage went, and logs a fault that is new. Returns whether a fault came or went.
    #[inline]
    pub fn report(&mut self, stage: Stage, outcome: Result<(), Fault>) -> bool {
        (outcome.is_err() || !self.faults.is_empty()) && self.log(stage, outcome)
    }

    #[cold]
    fn log(&mut self, stage: Stage, outcome: Result<(), Fault>) -> bool {
        let old = self.faults.iter().position(|&(own, _)| own == stage);
        let old = old.map(|index| self.faults.swap_remove(index).1);
        if let Err(fault) = outcome {
            if old != Some(discriminant(&fault)) {
                warn!("the WidePath of entity {} {fault}", self.entity);
            }
            self.faults.push((stage, discriminant(&fault)));
        }
        old.is_some() != outcome.is_err()
    }

    /// Whether it is visible, and every stage before `stage` is up to date and free of faults.
    #[inline]
    pub fn is_ready_for(&self, stage: Stage) -> bool {
        self.style.is_visible && self.faults.iter().all(|&(own, _)| own >= stage)
    }

    /// Whether it belongs in the draw list.
    #[inline]
    pub fn is_shown(&self) -> bool {
        let has_paint = !self.strip.chunks.is_empty() && self.alpha() > 0.0 && self.reach() > 0.0;
        has_paint && self.is_ready_for(Stage::LookWarning)
    }

    /// That of its most opaque part.
    #[inline]
    pub fn alpha(&self) -> f32 {
        self.looks.as_ref().map_or(self.style.alpha, |looks| looks.alphas.1)
    }

    /// Whether other parts are less opaque than that.
    #[inline]
    pub fn is_uneven(&self) -> bool {
        self.looks.as_ref().is_some_and(|own| own.traits.fades || own.alphas.0 < own.alphas.1)
    }

    /// How far its line and waypoints reach from the centre line, in its own units.
    #[inline]
    pub fn reach(&self) -> f32 {
        let reach = self.looks.as_ref().map(|looks| looks.reach);
        reach.map_or(self.style.half_width, |reach| reach.quad.max(reach.join).max(reach.waypoint))
    }

    /// The box in the world round all that is within `reach` of `own`, a box in the path's space.
    #[inline]
    pub fn world_bounds(&self, own: Bounds, reach: f32) -> Bounds {
        let rise = if self.strip.is_flat() { 0.0 } else { reach };
        own.grown(vec3a(reach, rise, reach)).transformed(&self.style.world_from_points)
    }
}
