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

use super::entry::Entry;
use crate::{
    path::order::ALPHA_STEPS,
    render::layout::{BLEND_KEYS, OPACITY_STEPS, Texel},
};

// Paths come sorted by the one kind of step, and so must be by the other.
const _: () = assert!(ALPHA_STEPS.is_multiple_of(OPACITY_STEPS - 1));

/// Opaque paths of one layer are split into this many groups at most. An edge is smooth over the
/// paint of an earlier group, but stepped over that of its own.
const MOST_OPAQUE_GROUPS: usize = 4;

/// Gives each entry a rank and a turn, so that about `budget` keys serve them all. A turn that
/// changes moves a path to another batch, so all keep theirs for as long as that fits the budget.
pub(super) fn share_ranks(entries: &mut [Entry], budget: u32, turns: &mut u16) {
    for step in entries.chunk_by_mut(|a, b| a.shares_layer(b) && a.paint.step == b.paint.step) {
        let keys = if step.iter().any(|entry| entry.paint.is_layered) { 3 } else { 1 };
        step.iter_mut().for_each(|entry| entry.keys = keys);
    }
    let needed: u32 = entries.chunk_by(Entry::is_like).map(|alike| u32::from(alike[0].keys)).sum();
    let has_too_many_turns = 4 * needed < 3 * budget * u32::from(turns.saturating_sub(1));
    if has_too_many_turns || rank_with(entries, *turns) > budget {
        // The spare eighth lets many paths come and go before it must be done again.
        *turns = if needed <= budget { 1 } else { (needed + needed / 8).div_ceil(budget) as u16 };
        entries.iter_mut().for_each(|entry| entry.turn = None);
        rank_with(entries, *turns);
    }
}

/// Starts a new rank wherever a path's turn would not let it win over an unlike one. Returns the keys needed.
///
/// With three turns, five unlike paths get the turns 0, 1, 2, 0, 1 and the ranks 1, 1, 1, 2, 2. If the
/// second is despawned, the rest keep both.
fn rank_with(entries: &mut [Entry], turns: u16) -> u32 {
    // The turns below `min_turn` belong to unlike paths of this rank, and those below `next_turn` to any.
    let (mut rank, mut keys, mut min_turn, mut next_turn) = (0, 0, u16::MAX, u16::MAX);
    for alike in entries.chunk_by_mut(Entry::is_like) {
        min_turn = min_turn.max(next_turn);
        for entry in alike {
            let turn = *entry.turn.get_or_insert(if min_turn < turns { min_turn } else { 0 });
            if turn < min_turn {
                (rank, keys, min_turn, next_turn) = (rank + 1, keys + u32::from(entry.keys), 0, 0);
            }
            (entry.rank, next_turn) = (rank, next_turn.max(turn + 1));
        }
    }
    keys
}

/// Splits entries into blend groups.
pub(super) fn blend_groups(entries: &[Entry], has_keys_to_spare: bool) -> Vec<Range<usize>> {
    let mut lengths = Vec::new();
    for layer in entries.chunk_by(Entry::shares_layer) {
        let is_translucent = |entry: &Entry| u32::from(entry.paint.step) < OPACITY_STEPS - 1;
        let (translucent, opaque) = layer.split_at(layer.partition_point(is_translucent));
        if opaque.iter().any(|entry| entry.paint.is_uneven) {
            lengths.push(layer.len());
        } else if !has_keys_to_spare || opaque.iter().any(|entry| entry.paint.is_layered) {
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
    mut group: &mut [Entry],
    next_key: &mut u32,
    (steps, for_steps): (&mut [Texel], u32),
    mut set_keys: impl FnMut(&mut Entry, [u32; 3]),
) {
    for (step, texel) in (0..).zip(steps) {
        texel[0] = *next_key;
        let count = group.partition_point(|entry| u32::from(entry.paint.step) <= step);
        let entries = group.split_off_mut(..count).unwrap_or_default();
        let ends = [entries.first(), entries.last()].map(|entry| entry.map(|entry| entry.rank));
        let [Some(oldest), Some(newest)] = ends else {
            *next_key += (step + 1) * for_steps / OPACITY_STEPS - step * for_steps / OPACITY_STEPS;
            continue;
        };
        // All outlines lie below all fills, and each fill has a key above it for what is painted on it.
        let (first, ranks) = (*next_key + 1, newest - oldest + 1);
        let (blend, first_fill, stride) = match entries.iter().any(|entry| entry.paint.is_layered) {
            true => (first + ranks, first + ranks + BLEND_KEYS, 2),
            false => (first, first, 1),
        };
        for entry in entries {
            let rank = entry.rank - oldest;
            let keys = [first_fill + rank * stride, first + rank, blend];
            set_keys(entry, keys.map(|key| key.min(u32::from(u16::MAX) - BLEND_KEYS)));
        }
        *next_key = first_fill + ranks * stride;
    }
}
