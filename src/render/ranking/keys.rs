//! Decides which paint shows where paths overlap, by giving each path depth keys.
//!
//! A fragment writes its plane's depth plus a key, in ULPs, so the highest key wins among
//! paths at one height. A blend group is a set of paths that are laid as one coat: each pixel takes one
//! fragment from it. Its range of keys has one for each step of opacity, which the soft edges of all
//! its paths use. Above each step lie the keys of the paths that are that opaque, oldest first.
//!
//! Take a red and then a blue path at alpha 0.5, which is step 31. Steps 0 to 31 get keys 0 to 31, red
//! gets 32 and blue 33. So blue shows over red, and red over blue's half-covered edge, at step 15.
//!
//! There are few keys to spend, so paths that look alike share one: they have the same *rank*. If that
//! is not enough, neighbours in age share a rank too, each in its own *turn*. A turn is a separate draw.
//! The highest, with the newest path, is drawn first, and so wins the tie.

use core::ops::Range;

use crate::{
    path::order::ALPHA_STEPS,
    render::layout::{BLEND_KEYS, OPACITY_STEPS, Texel},
};

// Paths come sorted by the one kind of step, and so must be by the other.
const _: () = assert!(ALPHA_STEPS.is_multiple_of(OPACITY_STEPS - 1));

/// Opaque paths of one layer are split into this many groups at most. An edge is smooth over the
/// paint of an earlier group, but stepped over that of its own.
const MOST_OPAQUE_GROUPS: usize = 4;
/// The turn of a path that has not been given one.
pub(super) const NO_TURN: u16 = u16::MAX;

/// What is known of a path's paint, and its place in the order.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::render) struct Entry {
    pub color_hash: u64,
    pub slot: u32,
    /// Paths with the same rank share keys.
    pub rank: u32,
    pub turn: u16,
    pub band: u8,
    pub layer: i8,
    /// The step of opacity of its most opaque part.
    pub step: u8,
    /// Whether other parts are less opaque than that.
    pub is_uneven: bool,
    /// Whether it has an outline or something painted on it, which need keys of their own.
    pub is_layered: bool,
}

impl Entry {
    fn is_like(&self, other: &Self) -> bool {
        (self.color_hash, self.layer, self.band) == (other.color_hash, other.layer, other.band)
    }

    fn is_opaque(&self) -> bool {
        u32::from(self.step) == OPACITY_STEPS - 1
    }

    fn key_count(&self) -> u32 {
        if self.is_layered { 3 } else { 1 }
    }
}

/// Gives each entry a rank and a turn, so that about `budget` keys serve them all. A turn that
/// changes moves a path to another batch, so all keep theirs for as long as that fits the budget.
pub(super) fn share_ranks(entries: &mut [Entry], budget: u32, turns: &mut u16) {
    let needed: u32 = entries.chunk_by(Entry::is_like).map(|alike| alike[0].key_count()).sum();
    let has_too_many_turns = 4 * needed < 3 * budget * u32::from(turns.saturating_sub(1));
    if has_too_many_turns || rank_with(entries, *turns) > budget {
        // The spare eighth lets many paths come and go before it must be done again.
        *turns = if needed <= budget { 1 } else { (needed + needed / 8).div_ceil(budget) as u16 };
        entries.iter_mut().for_each(|entry| entry.turn = NO_TURN);
        rank_with(entries, *turns);
    }
}

/// Starts a new rank wherever a path's turn would not let it win over an unlike one. Returns the keys needed.
///
/// With three turns, five unlike paths get the turns 0, 1, 2, 0, 1 and the ranks 1, 1, 1, 2, 2. If the
/// second is despawned, the rest keep both.
fn rank_with(entries: &mut [Entry], turns: u16) -> u32 {
    // The turns below `min_turn` belong to unlike paths of this rank, and those below `next_turn` to any.
    let (mut rank, mut keys, mut min_turn, mut next_turn) = (0, 0, NO_TURN, NO_TURN);
    for alike in entries.chunk_by_mut(Entry::is_like) {
        min_turn = min_turn.max(next_turn);
        for entry in alike {
            if entry.turn == NO_TURN {
                entry.turn = if min_turn < turns { min_turn } else { 0 };
            }
            if entry.turn < min_turn {
                (rank, keys, min_turn, next_turn) = (rank + 1, keys + entry.key_count(), 0, 0);
            }
            (entry.rank, next_turn) = (rank, next_turn.max(entry.turn + 1));
        }
    }
    keys
}

/// Splits entries into blend groups.
pub(super) fn blend_groups(entries: &[Entry], has_keys_to_spare: bool) -> Vec<Range<usize>> {
    let mut lengths = Vec::new();
    for layer in entries.chunk_by(|a, b| (a.band, a.layer) == (b.band, b.layer)) {
        let (translucent, opaque) =
            layer.split_at(layer.partition_point(|entry| !entry.is_opaque()));
        if opaque.iter().any(|entry| entry.is_uneven) {
            lengths.push(layer.len());
        } else if !has_keys_to_spare || opaque.iter().any(|entry| entry.is_layered) {
            // Outlines merge only within a group.
            lengths.extend([translucent.len(), opaque.len()]);
        } else {
            let alike: Vec<usize> = opaque.chunk_by(Entry::is_like).map(<[Entry]>::len).collect();
            let groups = alike.chunks(alike.len().div_ceil(MOST_OPAQUE_GROUPS).max(1));
            lengths.push(translucent.len());
            lengths.extend(groups.map(|group| group.iter().sum::<usize>()));
        }
    }
    let lengths = lengths.into_iter().filter(|&len| len > 0);
    lengths.scan(0, |end, len| Some(core::mem::replace(end, *end + len)..*end)).collect()
}

/// Hands out the keys of one blend group from `next_key` on, of which `for_steps` go to soft edges.
/// `set_keys` gets those of each path's fill, of its outline, and of the edge between the two.
pub(super) fn assign(
    mut group: &[Entry],
    (next_key, for_steps): (&mut u32, u32),
    steps: &mut [Texel],
    mut set_keys: impl FnMut(&Entry, [u32; 3]),
) {
    for (step, texel) in (0..).zip(steps) {
        texel[0] = *next_key;
        let entries;
        (entries, group) =
            group.split_at(group.partition_point(|entry| u32::from(entry.step) <= step));
        let (Some(oldest), Some(newest)) = (entries.first(), entries.last()) else {
            *next_key += (step + 1) * for_steps / OPACITY_STEPS - step * for_steps / OPACITY_STEPS;
            continue;
        };
        // All outlines lie below all fills, and each fill has a key above it for what is painted on it.
        let (first, ranks) = (*next_key + 1, newest.rank - oldest.rank + 1);
        let (blend, first_fill, stride) = match entries.iter().any(|entry| entry.is_layered) {
            true => (first + ranks, first + ranks + BLEND_KEYS, 2),
            false => (first, first, 1),
        };
        for entry in entries {
            let rank = entry.rank - oldest.rank;
            let keys = [first_fill + rank * stride, first + rank, blend];
            set_keys(entry, keys.map(|key| key.min(u32::from(u16::MAX) - BLEND_KEYS)));
        }
        *next_key = first_fill + ranks * stride;
    }
}
