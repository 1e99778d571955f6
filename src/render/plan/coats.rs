//! Decides which paint shows where paths overlap, by giving each path a depth key.
//!
//! A fragment writes its plane's depth plus its key, in last-place units, so the highest key wins
//! among paths at one height. A coat is a set of paths that share a range of keys. The range has a
//! key for each step of opacity, which the soft edges of all its paths use. Above each step lie the
//! keys of the paths that are that opaque, oldest first.

use core::ops::Range;

use super::sight::Sight;
use crate::{
    path::order::ALPHA_STEPS,
    render::{layout::OPACITY_STEPS, store::paint::Paint},
};

// Paths come sorted by the one kind of step, and so must be by the other.
const _: () = assert!(ALPHA_STEPS.is_multiple_of(OPACITY_STEPS - 1));

/// Opaque paths of one layer are split into this many coats at most. An edge is smooth over the
/// paint of an earlier coat, but stepped over that of its own.
const MAX_OPAQUE_COATS: usize = 4;
/// The keys between those of outlines and fills, for the edge where the two meet.
const BLEND_KEYS: u32 = 8;

#[derive(Clone, Copy, Default)]
pub(super) struct Keys {
    pub fill: u16,
    pub outline: u16,
    pub blend: u16,
    /// Paths that must share a key get different turns, and the highest turn is drawn first.
    pub turn: u16,
}

pub(super) struct Coat {
    pub paths: Range<usize>,
    pub step_keys: [u32; OPACITY_STEPS as usize],
    /// Its keys are shifted up by this many bits.
    pub key_shift: u32,
    pub is_translucent: bool,
    pub has_opaque_paint: bool,
}

/// Splits `paints`, which run from the weakest, into coats, and gives each its `keys`.
pub(super) fn assign(paints: &[Paint], sight: &Sight, keys: &mut Vec<Keys>) -> Vec<Coat> {
    let budget = sight.key_budget;
    let needed: usize = alike(paints).map(|alike| if alike[0].is_layered { 3 } else { 1 }).sum();
    let turns = (needed as u32).div_ceil(budget).max(1);
    let ranges = split(paints, turns == 1);
    let keys_for_steps = (budget / 2 / ranges.len().max(1) as u32).clamp(8, OPACITY_STEPS);

    keys.clear();
    let mut next_key = 0;
    let coats = ranges.into_iter().map(|paths| {
        let mut rest = &paints[paths.clone()];
        let is_translucent = rest.iter().any(|paint| paint.alpha < 1.0 || paint.is_uneven);
        let has_opaque_paint = rest.last().is_some_and(|paint| paint.alpha == 1.0);
        let step_keys = core::array::from_fn(|step| {
            let step = step as u32;
            let step_key = next_key;
            let of_step;
            (of_step, rest) =
                rest.split_at(rest.partition_point(|paint| opacity_step(paint) <= step));
            next_key += if of_step.is_empty() {
                (step + 1) * keys_for_steps / OPACITY_STEPS - step * keys_for_steps / OPACITY_STEPS
            } else {
                1 + rank(of_step, step_key + 1, turns, keys)
            };
            step_key
        });
        Coat { paths, step_keys, key_shift: 0, is_translucent, has_opaque_paint }
    });
    let mut coats: Vec<Coat> = coats.collect();
    // Planes that are not level agree only roughly, so their keys must lie farther apart.
    if paints.iter().any(|paint| paint.level.is_none()) {
        let shift = (sight.slope_key_budget / (next_key + 1)).max(1).ilog2();
        coats.iter_mut().for_each(|coat| coat.key_shift = shift);
    }
    coats
}

fn opacity_step(paint: &Paint) -> u32 {
    (paint.alpha * (OPACITY_STEPS - 1) as f32) as u32
}

fn alike(paints: &[Paint]) -> impl Iterator<Item = &[Paint]> {
    paints.chunk_by(|a, b| a.colors == b.colors && a.layer == b.layer)
}

/// Gives keys from `first` up to the paths of one step, and returns how many it used.
fn rank(paints: &[Paint], first: u32, turns: u32, keys: &mut Vec<Keys>) -> u32 {
    let ranks = (alike(paints).count() as u32).div_ceil(turns);
    // All outlines lie below all fills, and each fill has a key above it for what is painted on it.
    let is_layered = paints.iter().any(|paint| paint.is_layered);
    let (blend, first_fill, stride) =
        if is_layered { (first + ranks, first + ranks + BLEND_KEYS, 2) } else { (first, first, 1) };
    let key = |key: u32| key.min(u32::from(u16::MAX) - BLEND_KEYS) as u16;
    let (mut rank, mut turn) = (0, 0);
    for alike in alike(paints) {
        let shared = Keys {
            fill: key(first_fill + rank * stride),
            outline: key(first + rank),
            blend: key(blend),
            turn: turn as u16,
        };
        keys.extend(core::iter::repeat_n(shared, alike.len()));
        (rank, turn) = if turn + 1 == turns { (rank + 1, 0) } else { (rank, turn + 1) };
    }
    first_fill + ranks * stride - first
}

fn split(paints: &[Paint], has_keys_to_spare: bool) -> Vec<Range<usize>> {
    let mut ranges = Vec::new();
    let mut end = 0;
    let mut add = |len: usize| {
        if len > 0 {
            ranges.push(end..end + len);
            end += len;
        }
    };
    for layer in paints.chunk_by(|a, b| a.layer == b.layer) {
        let (translucent, opaque) =
            layer.split_at(layer.partition_point(|paint| paint.alpha < 1.0));
        if opaque.iter().any(|paint| paint.is_uneven) {
            add(layer.len());
            continue;
        }
        add(translucent.len());
        // Outlines merge only within a coat.
        if !has_keys_to_spare || opaque.iter().any(|paint| paint.is_layered) {
            add(opaque.len());
            continue;
        }
        let lengths: Vec<usize> = alike(opaque).map(<[Paint]>::len).collect();
        for coat in lengths.chunks(lengths.len().div_ceil(MAX_OPAQUE_COATS).max(1)) {
            add(coat.iter().sum());
        }
    }
    ranges
}
