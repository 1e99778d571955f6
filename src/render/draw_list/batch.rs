//! Batches, which can each share a draw, and the clusters that a view culls them by.

use core::ops::Range;
use std::sync::Arc;

use bevy::{camera::visibility::RenderLayers, prelude::*};

use crate::{
    geometry::bvh::Bounds,
    render::{
        layout::{LOOK_SLOPED, Primitive},
        paths::RenderPath,
        ranking::entry::DrawOrder,
        variant::Variant,
    },
};

/// A chunk must hold still for this many frames before an LOD of it is likely to pay.
pub(super) const FRAMES_TO_REST: u32 = 4;

/// Paths with the same key can share a draw. Keys sort in the order in which they are drawn.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct BatchKey {
    pub order: DrawOrder,
    /// Whether its parts overlap in a way that would be seen if both were painted.
    pub needs_prepass: bool,
    pub has_opaque_paint: bool,
    pub variant: Variant,
    /// `None` for the default layer.
    pub render_layers: Option<Arc<RenderLayers>>,
}

impl BatchKey {
    #[inline]
    pub(super) fn of(path: &RenderPath, order: DrawOrder) -> Self {
        let mut variant = path.looks.as_ref().map_or_default(|looks| looks.variant);
        variant.features.is_draped = path.drape.is_some();
        let is_sloped = path.looks.as_ref().is_some_and(|looks| looks.flags & LOOK_SLOPED != 0);
        let is_flat = !is_sloped && path.drape.is_none();
        Self {
            order,
            needs_prepass: path.alpha() < 1.0 || path.is_uneven() || !is_flat,
            has_opaque_paint: path.alpha() == 1.0,
            variant,
            render_layers: path.style.render_layers.clone(),
        }
    }

    /// A draped instance has its triangle beside it.
    pub fn words_per_instance(&self) -> u32 {
        1 + u32::from(self.variant.features.is_draped)
    }

    /// The words in one GPU instance.
    pub(super) fn alignment(&self, primitive: Primitive) -> u32 {
        primitive.per_gpu_instance() * self.words_per_instance()
    }
}

pub(crate) struct Batch {
    pub key: BatchKey,
    pub clusters: Vec<Cluster>,
    /// One of its paths, to name in a warning.
    pub example: Entity,
    /// For each primitive, the words that are kept for its next lists, and how many it has used.
    pub(super) rooms: [(Range<u32>, u32); 3],
}

impl Batch {
    pub(super) fn new(key: BatchKey, example: Entity) -> Self {
        Self { key, clusters: Vec::new(), example, rooms: default() }
    }
}

/// What a view must know of some chunks in order to cull them and choose their detail.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// In the world's space.
    pub bounds: Bounds,
    /// How many pixels past its bounds it may be drawn.
    pub margin_pixels: f32,
    /// Its joins need discs only in a view that has this many pixels to a unit of length.
    pub min_zoom_for_joins: f32,
    /// An LOD can save much only if it may stray this far, in the world's units.
    pub min_lod_error: f32,
}

impl Extent {
    pub(super) fn union(self, other: Self) -> Self {
        Self {
            bounds: self.bounds.union(other.bounds),
            margin_pixels: self.margin_pixels.max(other.margin_pixels),
            min_zoom_for_joins: self.min_zoom_for_joins.min(other.min_zoom_for_joins),
            min_lod_error: self.min_lod_error.min(other.min_lod_error),
        }
    }
}

/// Where a cluster's instances are: for each member and then for the end, the first word in each
/// primitive's buffer.
pub(crate) type Starts = Arc<[[u32; 3]]>;

/// Up to 64 chunks of one batch that lie near each other.
pub(crate) struct Cluster {
    /// The slot of each one's path, and its index plus the chunks that the path has dropped.
    pub members: Box<[[u32; 2]]>,
    pub holes: usize,
    pub extent: Extent,
    /// The last frame in which a member that could have an LOD was built.
    pub(super) built_in: u32,
    /// Each with its level: it strays by at most 2 to that power.
    pub(super) lists: Vec<(i8, Starts)>,
    /// How many words all those take.
    pub(super) words: usize,
}

impl Cluster {
    /// `None` if there are no members.
    pub(super) fn new(
        all: impl Iterator<Item = ([u32; 2], Extent)>,
        built_in: u32,
    ) -> Option<Self> {
        let (members, extents): (Vec<_>, Vec<_>) = all.unzip();
        let extent = extents.into_iter().reduce(Extent::union)?;
        Some(Self { members: members.into(), holes: 0, extent, built_in, lists: vec![], words: 0 })
    }
}
