//! Puts all paths in the order in which they win over each other, whether in view or not. It runs
//! only when a path comes or goes, or changes its colour, layer or height.

pub(super) mod bands;
pub(super) mod entry;
mod keys;

use core::cmp::Reverse;

use bevy::{log::trace_span, prelude::*};

use super::{
    frustum::{Cameras, MOST_KEYS},
    layout::OPACITY_STEPS,
    paths::{Dirty, RenderPaths, Slot},
    tables::Tables,
};
use bands::Band;
use entry::{DrawOrder, Entry, Paint};

/// With slopes in the scene, keys must lie far apart, and so there is room for fewer.
const MOST_KEYS_ON_SLOPES: u32 = 1024;

#[derive(Resource, Default)]
pub(super) struct Ranking {
    /// One for each path that is shown, by band and then the weakest first.
    entries: Vec<Entry>,
    /// By slot: where its entry is.
    indices: Vec<Option<u32>>,
    pub bands: Vec<Band>,
    /// The levels of translucent water, the lowest first.
    pub water_levels: Vec<f32>,
    budget: u32,
    turns: u16,
    pub key_count: u32,
    pub has_slopes: bool,
}

pub(super) fn rank_paths(
    In(water_levels): In<Vec<f32>>,
    (ranking, paths, cameras): (ResMut<Ranking>, Res<RenderPaths>, Cameras),
    (mut tables, mut dirty): (ResMut<Tables>, ResMut<Dirty>),
) {
    let _span = trace_span!("ranking").entered();
    let ranking = ranking.into_inner();
    ranking.indices.resize(paths.all.len(), None);
    let (mut has_new_paint, mut has_new_order) = (false, ranking.water_levels != water_levels);
    for slot in dirty.listing.ones() {
        let (path, index) = (&paths.all[slot], &mut ranking.indices[slot]);
        let old = index.map(|index| &mut ranking.entries[index as usize]);
        match (old, path.is_shown().then(|| Paint::of(path))) {
            (None, None) => {}
            (Some(entry), Some(new)) if entry.paint.sort_key == new.sort_key => {
                has_new_order |= entry.paint.heights != new.heights;
                has_new_paint |= core::mem::replace(&mut entry.paint, new) != new;
            }
            // A new entry at the end is quicker to sort in than one that is changed where it is.
            (old, new) => {
                let turn = old.and_then(|old| old.turn).filter(|_| path.batch.is_some());
                *index = new.map(|_| ranking.entries.len() as u32);
                ranking.entries.extend(new.map(|paint| Entry::new(slot, paint, turn)));
                has_new_order = true;
            }
        }
    }
    if has_new_order {
        ranking.water_levels = water_levels;
        ranking.sort();
    }
    let most = if ranking.has_slopes { MOST_KEYS_ON_SLOPES } else { MOST_KEYS };
    let budget = cameras.iter().map(|(_, frustum, _)| frustum.key_budget).fold(most, u32::min);
    if core::mem::replace(&mut ranking.budget, budget) != budget || has_new_paint || has_new_order {
        tables.path_keys.resize(paths.rows.end());
        ranking.assign_keys(&mut tables, &mut dirty);
    }
}

impl Ranking {
    /// `None` for a path that is not shown.
    #[inline]
    pub fn order_of(&self, slot: Slot) -> Option<DrawOrder> {
        self.indices[slot].map(|index| self.entries[index as usize].order)
    }

    /// Drops the entries that are no longer their paths', and sorts the rest into bands and tiers.
    fn sort(&mut self) {
        let Self { entries, indices, bands, water_levels, .. } = self;
        let mut places = 0..;
        entries.retain(|entry| indices[entry.slot as Slot] == places.next());
        entries.shrink_to(2 * entries.len());
        self.has_slopes = entries.iter().any(|entry| !entry.paint.heights.is_one_plane);
        *bands = bands::merge(entries.iter().map(|entry| entry.paint.heights));
        for Entry { paint: Paint { heights, .. }, band, tier, .. } in entries.iter_mut() {
            *band = bands.iter().take_while(|band| band.ceiling < heights.floor).count() as u8;
            *tier = water_levels.iter().take_while(|&&y| !heights.dips_below(y)).count() as u8;
        }
        entries.sort_by_key(|entry| (entry.band, entry.paint.sort_key));
        (0..).zip(entries).for_each(|(index, entry)| indices[entry.slot as Slot] = Some(index));
    }

    /// Writes all keys, and marks the paths whose draw order changed.
    fn assign_keys(&mut self, tables: &mut Tables, dirty: &mut Dirty) {
        keys::share_ranks(&mut self.entries, self.budget, &mut self.turns);
        let groups = keys::blend_groups(&self.entries, self.turns <= 1);
        let for_steps = (self.budget / 2 / groups.len().max(1) as u32).clamp(8, OPACITY_STEPS);
        tables.step_keys.resize(groups.len() * OPACITY_STEPS as usize);
        self.key_count = 0;
        for (blend_group, range) in (0..).zip(groups) {
            let first_step = u32::from(blend_group) * OPACITY_STEPS;
            let set_keys = |entry: &mut Entry, [fill, outline, blend]: [u32; 3]| {
                tables.path_keys.set(entry.slot, [fill, outline, blend, first_step]);
                let Entry { band, tier, turn, .. } = *entry;
                let order = DrawOrder { band, blend_group, turn: Reverse(turn), tier };
                if core::mem::replace(&mut entry.order, order) != order {
                    dirty.listing.grow_and_insert(entry.slot as Slot);
                }
            };
            let steps = (tables.step_keys.edit(first_step, OPACITY_STEPS), for_steps);
            keys::assign(&mut self.entries[range], &mut self.key_count, steps, set_keys);
        }
    }
}
