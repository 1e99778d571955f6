//! Puts a view's batches in the order of its passes.

use core::ops::Range;

use super::{coats::Coat, items::Batch};
use crate::render::{layout::*, store::paint::Skin};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(in crate::render) enum Pass {
    /// Paints what the scene hides, before any path has written its own depth.
    Hidden = PASS_HIDDEN,
    /// Lays opaque paint first, so that it shows under the edges and translucent paint above it.
    Cores = PASS_CORES,
    /// Paints nothing, and leaves the highest key of a coat in each pixel's depth.
    Claim = PASS_CLAIM,
    /// Paints with each key raised by one, so that just one fragment passes a claim.
    Paint = PASS_PAINT,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::render) enum Part {
    Quads,
    Discs,
}

pub(in crate::render) const PARTS: [Part; 2] = [Part::Quads, Part::Discs];

#[derive(Debug)]
pub(in crate::render) struct Draw {
    pub tier: u8,
    pub pass: Pass,
    pub part: Part,
    /// An index into the plan's skins.
    pub skin: usize,
    pub instances: Range<u32>,
}

/// Paths of one coat that can share draws.
pub(super) struct Group {
    pub tier: u8,
    pub skin: usize,
    pub batch: Batch,
}

/// The draws of one tier. `groups` has those of each coat.
pub(super) fn order(
    tier: u8,
    coats: &[Coat],
    groups: &[Vec<Group>],
    skins: &[Skin],
    is_one_plane: bool,
) -> Vec<Draw> {
    let mut draws = Draws { tier, list: Vec::new() };
    draws.add_in_any_order(
        Pass::Hidden,
        groups.iter().flatten().filter(|group| skins[group.skin].shows_hidden_part),
    );
    if !is_one_plane {
        let opaque = coats.iter().zip(groups).filter(|(coat, _)| coat.has_opaque_paint);
        draws.add_in_any_order(Pass::Cores, opaque.flat_map(|(_, groups)| groups));
    }
    for (coat, groups) in coats.iter().zip(groups) {
        // The parts of a styled path overlap, so their soft edges would be laid twice.
        if coat.is_translucent || groups.iter().any(|group| skins[group.skin].features.has_looks) {
            draws.add_in_any_order(Pass::Claim, groups.iter());
        }
        for group in groups {
            PARTS.into_iter().for_each(|part| draws.add(Pass::Paint, part, group));
        }
    }
    draws.list
}

struct Draws {
    tier: u8,
    list: Vec<Draw>,
}

impl Draws {
    /// For a pass whose order does not matter, so that neighbouring batches share a draw.
    fn add_in_any_order<'a>(
        &mut self,
        pass: Pass,
        groups: impl Iterator<Item = &'a Group> + Clone,
    ) {
        for part in PARTS {
            groups.clone().for_each(|group| self.add(pass, part, group));
        }
    }

    fn add(&mut self, pass: Pass, part: Part, &Group { tier, skin, ref batch }: &Group) {
        let instances = if part == Part::Quads { &batch.quads } else { &batch.discs }.clone();
        match self.list.last_mut() {
            _ if instances.is_empty() || tier != self.tier => {}
            Some(last)
                if (last.pass, last.part, last.skin, last.instances.end)
                    == (pass, part, skin, instances.start) =>
            {
                last.instances.end = instances.end;
            }
            _ => self.list.push(Draw { tier, pass, part, skin, instances }),
        }
    }
}
