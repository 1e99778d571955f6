//! Puts all paths in the order in which they win over each other, whether in view or not. It runs
//! only when a path comes or goes, or changes its colour, layer or height.

pub(super) mod bands;
mod keys;

use core::cmp::Reverse;

use bevy::{log::trace_span, prelude::*};

use super::{
    frustum::{Cameras, MOST_KEYS},
    layout::OPACITY_STEPS,
    memory::table::Table,
    paths::{PerPath, Slot, Stage},
    scene::{RenderPath, Scene},
};
use crate::path::order::sort_key;
use bands::Band;
use keys::{Entry, NO_TURN};

/// With slopes in the scene, keys must lie far apart, and so there is room for fewer.
const MOST_KEYS_ON_SLOPES: u32 = 1024;

/// Where a path's draws come among all others. Views sort by `tier` first, and then as the fields come.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct DrawOrder {
    pub band: u8,
    pub blend_group: u16,
    turn: Reverse<u16>,
    /// How many levels of water lie beneath the path.
    pub tier: u8,
}

/// All that a path's rank depends on.
#[derive(Clone, Copy, PartialEq)]
struct SortInputs {
    sort_key: u64,
    color_hash: u64,
    heights: Band,
    layer: i8,
    step: u8,
    is_uneven: bool,
    is_layered: bool,
}

impl SortInputs {
    #[inline]
    fn of(path: RenderPath) -> Self {
        let [floor, ceiling] = path.heights();
        Self {
            sort_key: sort_key(path.style.layer, path.alpha(), path.style.spawn_order),
            color_hash: path.color_hash(),
            heights: Band { floor, ceiling, is_one_plane: path.is_level() },
            layer: path.style.layer,
            step: (path.alpha() * (OPACITY_STEPS - 1) as f32) as u8,
            is_uneven: path.is_uneven(),
            is_layered: path.looks.is_some_and(|looks| looks.traits.is_layered),
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Ranked {
    /// `None` for a path that is not shown.
    paint: Option<SortInputs>,
    order: DrawOrder,
    /// Whether it is in its right place in [`Ranking::sorted`].
    is_sorted: bool,
    has_turn: bool,
}

#[derive(Resource, Default)]
pub(super) struct Ranking {
    of: PerPath<Ranked>,
    /// The band, sort key and slot of each path that is shown, the weakest first.
    sorted: Vec<(u8, u64, u32)>,
    pub bands: Vec<Band>,
    /// The levels of translucent water, the lowest first.
    pub water_levels: Vec<f32>,
    budget: u32,
    turns: u16,
    pub key_count: u32,
    pub has_slopes: bool,
    /// The keys of each blend group's steps of opacity.
    pub step_keys: Table,
    /// By slot: the keys of a path's fill, outline and the edge between, and its group's first step.
    pub path_keys: Table,
}

impl Ranking {
    #[inline]
    pub fn order_of(&self, slot: Slot) -> DrawOrder {
        self.of[slot].order
    }

    /// Finds each path's band and tier. Adds those whose tier changed to `moved`.
    fn place_in_height(&mut self, moved: &mut Vec<Slot>) {
        let heights = || self.of.iter().filter_map(|ranked| Some(ranked.paint?.heights));
        self.has_slopes = heights().any(|heights| !heights.is_one_plane);
        self.bands = bands::merge(heights());
        for (ranked, slot) in self.of.iter_mut().zip(0..) {
            let Some(SortInputs { heights, .. }) = ranked.paint else { continue };
            let band =
                self.bands.iter().take_while(|band| band.ceiling < heights.floor).count() as u8;
            let tier =
                self.water_levels.iter().take_while(|&&level| !heights.dips_below(level)).count()
                    as u8;
            if (band, tier) != (ranked.order.band, ranked.order.tier) {
                ranked.is_sorted &= band == ranked.order.band;
                (ranked.order.band, ranked.order.tier) = (band, tier);
                moved.push(Slot(slot));
            }
        }
    }

    /// Takes out the paths that have gone or moved, and merges the latter back in.
    fn sort(&mut self) {
        self.sorted.retain(|&(.., slot)| {
            self.of.get(slot as usize).is_some_and(|ranked| ranked.is_sorted)
        });
        for (ranked, slot) in self.of.iter_mut().zip(0..) {
            if let Some(paint) = ranked.paint.filter(|_| !ranked.is_sorted) {
                self.sorted.push((ranked.order.band, paint.sort_key, slot));
                ranked.is_sorted = true;
            }
        }
        if !self.sorted.is_sorted() {
            self.sorted.sort_by_key(|&(band, sort_key, _)| (band, sort_key));
        }
        self.sorted.shrink_to(2 * self.sorted.len());
    }

    /// Writes all keys. Adds the paths whose blend group or turn changed to `moved`.
    fn assign_keys(&mut self, entries: &mut Vec<Entry>, moved: &mut Vec<Slot>) {
        entries.clear();
        entries.extend(self.sorted.iter().filter_map(|&(band, _, slot)| {
            let Ranked { paint, order, has_turn, .. } = &self.of[Slot(slot)];
            let SortInputs { color_hash, layer, step, is_uneven, is_layered, .. } = (*paint)?;
            let turn = if *has_turn { order.turn.0 } else { NO_TURN };
            Some(Entry {
                color_hash,
                slot,
                rank: 0,
                turn,
                band,
                layer,
                step,
                is_uneven,
                is_layered,
            })
        }));
        keys::share_ranks(entries, self.budget, &mut self.turns);
        let groups = keys::blend_groups(entries, self.turns <= 1);
        let for_steps = (self.budget / 2 / groups.len().max(1) as u32).clamp(8, OPACITY_STEPS);

        self.step_keys.resize(groups.len() * OPACITY_STEPS as usize);
        self.path_keys.resize(self.of.len());
        self.key_count = 0;
        for (blend_group, range) in (0..).zip(groups) {
            let first_step = u32::from(blend_group) * OPACITY_STEPS;
            let steps = self.step_keys.edit(first_step, OPACITY_STEPS);
            keys::assign(
                &entries[range],
                (&mut self.key_count, for_steps),
                steps,
                |entry, [fill, outline, blend]| {
                    self.path_keys.set(entry.slot, [fill, outline, blend, first_step]);
                    let ranked = &mut self.of[Slot(entry.slot)];
                    let order =
                        DrawOrder { blend_group, turn: Reverse(entry.turn), ..ranked.order };
                    ranked.has_turn = true;
                    if core::mem::replace(&mut ranked.order, order) != order {
                        moved.push(Slot(entry.slot));
                    }
                },
            );
        }
    }
}

pub(super) fn rank_paths(
    In(water_levels): In<Vec<f32>>,
    (ranking, mut scene, cameras): (ResMut<Ranking>, Scene, Res<Cameras>),
    mut entries: Local<Vec<Entry>>,
) {
    let _span = trace_span!("ranking").entered();
    let ranking = ranking.into_inner();
    ranking.of.sync_slots(&scene.paths, drop);
    let has_lost_paths = !scene.paths.removed.is_empty();
    let (mut has_new_paint, mut has_new_order, mut has_new_heights) =
        (has_lost_paths, has_lost_paths, has_lost_paths);
    for &slot in scene.paths.dirty(Stage::Listing) {
        let (ranked, new) = (&mut ranking.of[slot], scene.get(slot).map(SortInputs::of));
        let old = core::mem::replace(&mut ranked.paint, new);
        ranked.is_sorted &= old.map(|paint| paint.sort_key) == new.map(|paint| paint.sort_key);
        ranked.has_turn &= old.is_some();
        has_new_order |= !ranked.is_sorted && (old.is_some() || new.is_some());
        has_new_heights |= old.map(|paint| paint.heights) != new.map(|paint| paint.heights);
        has_new_paint |= old != new;
    }

    let mut moved = Vec::new();
    if has_new_heights || ranking.water_levels != water_levels {
        ranking.water_levels = water_levels;
        ranking.place_in_height(&mut moved);
    }
    if has_new_order || !moved.is_empty() {
        ranking.sort();
    }
    let most = if ranking.has_slopes { MOST_KEYS_ON_SLOPES } else { MOST_KEYS };
    let budget = cameras.0.iter().map(|(_, frustum, _)| frustum.key_budget).fold(most, u32::min);
    if core::mem::replace(&mut ranking.budget, budget) != budget || has_new_paint {
        ranking.assign_keys(&mut entries, &mut moved);
    } else {
        *entries = Vec::new();
    }
    moved.into_iter().for_each(|slot| scene.paths.mark_dirty(slot, Stage::Listing));
}
