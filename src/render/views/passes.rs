//! Puts what a view sees in the order of its passes, and merges neighbours into draws.

use core::ops::Range;

use bevy::ecs::entity::Entity;

use crate::render::{
    draw_list::batch::BatchKey,
    layout::{PRIMITIVES, Pass, Primitive},
    ranking::bands::Band,
    variant::Variant,
};

/// Draw calls that have one pipeline and one set of bindings.
pub(crate) struct Draw {
    /// How many levels of water are drawn before it.
    pub tier: u8,
    pub pass: Pass,
    pub primitive: Primitive,
    pub variant: Variant,
    /// One of its paths, to name in a warning.
    pub example: Entity,
    pub instances: Vec<Range<u32>>,
}

/// The instances of one batch that a view sees.
pub(super) struct VisibleBatch<'a> {
    pub key: &'a BatchKey,
    pub tier: u8,
    pub example: Entity,
    /// By `Primitive`.
    pub instances: [Vec<Range<u32>>; 3],
}

/// `batches` come in the order of their keys. The view looks down on all that is below `horizon`.
pub(super) fn order(mut batches: Vec<VisibleBatch>, bands: &[Band], horizon: f32) -> Vec<Draw> {
    // Bands are drawn toward the eye: those below it upward, and then those above it downward.
    batches.sort_by_key(|batch| {
        let band = batch.key.order.band;
        (batch.tier, if bands[usize::from(band)].floor <= horizon { band } else { u8::MAX - band })
    });
    let mut draws = Draws::default();
    for tier in batches.chunk_by(|a, b| a.tier == b.tier) {
        draws.add_in_any_order(Pass::Occluded, tier, |key| key.variant.shows_occluded);
        for band in tier.chunk_by(|a, b| a.key.order.band == b.key.order.band) {
            if !bands[usize::from(band[0].key.order.band)].is_one_plane {
                draws.add_in_any_order(Pass::Opaque, band, |key| key.has_opaque_paint);
            }
            for group in band.chunk_by(|a, b| a.key.order.blend_group == b.key.order.blend_group) {
                draws.add_in_any_order(Pass::DepthPrepass, group, |key| key.needs_prepass);
                for batch in group {
                    PRIMITIVES.into_iter().for_each(|of| draws.add(Pass::Paint, of, batch));
                }
            }
        }
    }
    draws.0
}

#[derive(Default)]
struct Draws(Vec<Draw>);

impl Draws {
    /// For a pass whose order does not matter, so that neighbouring batches share a draw.
    fn add_in_any_order(
        &mut self,
        pass: Pass,
        batches: &[VisibleBatch],
        takes_part: fn(&BatchKey) -> bool,
    ) {
        for primitive in PRIMITIVES {
            let batches = batches.iter().filter(|batch| takes_part(batch.key));
            batches.for_each(|batch| self.add(pass, primitive, batch));
        }
    }

    fn add(&mut self, pass: Pass, primitive: Primitive, batch: &VisibleBatch) {
        let (&VisibleBatch { tier, example, .. }, variant) = (batch, batch.key.variant);
        for range in batch.instances[primitive as usize].iter().cloned() {
            match self.0.last_mut() {
                Some(last)
                    if (last.tier, last.pass, last.primitive, last.variant)
                        == (tier, pass, primitive, variant) =>
                {
                    add(&mut last.instances, range, 0);
                }
                _ => {
                    let instances = vec![range];
                    self.0.push(Draw { tier, pass, primitive, variant, example, instances });
                }
            }
        }
    }
}

/// Adds a range to a list, or to the last one there if it starts within that or at most `gap` past it.
pub(super) fn add(ranges: &mut Vec<Range<u32>>, new: Range<u32>, gap: u32) {
    match ranges.last_mut() {
        Some(last) if (last.start..=last.end + gap).contains(&new.start) => last.end = new.end,
        _ => ranges.push(new),
    }
}
