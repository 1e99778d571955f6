//! Works out, for one view, what to draw and in which order. It touches no GPU.

mod coats;
pub(super) mod draws;
pub(super) mod items;
mod runs;
pub(super) mod sight;
mod survey;

use bevy::{camera::visibility::RenderLayers, prelude::*};

use super::{
    layout::RUN_KEY_SHIFT,
    store::{
        Store,
        paint::{Paint, Skin},
    },
};
use coats::{Coat, Keys};
use draws::{Draw, Group};
use runs::Runs;
use sight::Sight;
use survey::{SeenPath, Survey};

/// A path this little below a water's level still lies on it, as a share of their heights.
const WATER_TOLERANCE: f32 = 1e-5;

/// All that a plan depends on besides the paths.
#[derive(PartialEq)]
pub(super) struct Outlook {
    pub sight: Sight,
    pub render_layers: RenderLayers,
    /// The levels of translucent waters below the eye, the lowest first.
    pub water_levels: Vec<f32>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub runs: Runs,
    pub draws: Vec<Draw>,
    /// For each set of draws, how many levels of water are drawn before it. The lowest is first.
    pub tiers: Vec<u8>,
    survey: Survey,
    /// The survey's paths, the weakest first: their places in it, their paints and their keys.
    ranked: Vec<u32>,
    paints: Vec<Paint>,
    keys: Vec<Keys>,
    /// For each of the survey's paths, how many runs come before its own.
    first_runs: Vec<u32>,
    coats: Vec<Coat>,
    /// Those of each coat.
    groups: Vec<Vec<Group>>,
    is_one_plane: bool,
    made_for: Option<(u64, Outlook)>,
}

impl Plan {
    /// Catches up with the paths and the camera, and returns whether either had changed.
    pub fn update(&mut self, store: &mut Store, outlook: Outlook) -> bool {
        let made_for =
            self.made_for.as_ref().filter(|(_, old)| *old == outlook && !self.survey.is_settling);
        let generation = made_for.map(|&(generation, _)| generation);
        if generation == Some(store.generation) {
            self.runs.items.free_lists();
            return false;
        }
        let edits = generation.and_then(|generation| store.edits_since(generation));
        if !edits.is_some_and(|rows| rows.iter().all(|&row| self.mend(store, row, &outlook))) {
            self.remake(store, &outlook);
        }
        store.to_simplify.append(&mut self.survey.to_simplify);

        for (group, batch) in self.groups.iter_mut().flatten().zip(self.runs.items.batches()) {
            group.batch = batch;
        }
        let order =
            |&tier| draws::order(tier, &self.coats, &self.groups, self.skins(), self.is_one_plane);
        self.draws = self.tiers.iter().flat_map(order).collect();
        self.made_for = Some((store.generation, outlook));
        true
    }

    /// The plain skin, the styled one, and then any others in view.
    pub fn skins(&self) -> &[Skin] {
        &self.survey.skins
    }

    pub fn water_levels(&self) -> &[f32] {
        self.made_for.as_ref().map_or(&[], |(_, outlook)| &outlook.water_levels)
    }

    /// Follows an edit that leaves a path its place among the others, and returns whether it did.
    #[inline]
    fn mend(&mut self, store: &Store, row: u32, outlook: &Outlook) -> bool {
        let seen = self.survey.look_again(row, store, outlook);
        let (place, new) = match (self.survey.place_of(row), seen) {
            (Some(place), Some(new)) => (place, new),
            (place, seen) => return place.is_none() && seen.is_none(),
        };
        let old = &self.survey.paths[place];
        let keeps_its_tier = new.paint.level.is_some() || outlook.water_levels.is_empty();
        let keeps_its_place = (old.paint, old.skin, old.pieces.len())
            == (new.paint, new.skin, new.pieces.len())
            && keeps_its_tier
            && !self.skins()[new.skin as usize].features.is_draped;
        if keeps_its_place {
            self.runs.replace(self.first_runs[place] as usize, store, &new, &self.survey.pieces);
        }
        keeps_its_place
    }

    fn remake(&mut self, store: &mut Store, outlook: &Outlook) {
        if store.is_empty() {
            *self = default();
        }
        self.survey.take(store, outlook);
        let survey = &self.survey;
        self.ranked.clear();
        self.ranked.extend(
            store.weakest_first().iter().filter_map(|&row| Some(survey.place_of(row)? as u32)),
        );
        self.paints.clear();
        self.paints.extend(self.ranked.iter().map(|&place| survey.paths[place as usize].paint));
        let level = self.paints.first().and_then(|paint| paint.level);
        self.is_one_plane = level.is_some() && self.paints.iter().all(|paint| paint.level == level);
        let coats = coats::assign(&self.paints, &outlook.sight, &mut self.keys);

        self.first_runs.resize(self.ranked.len(), 0);
        self.runs.items.clear();
        self.runs.texels.clear();
        self.runs.texels.extend(coats.iter().flat_map(|coat| {
            coat.step_keys.map(|key| [key << coat.key_shift, coat.key_shift, 0, 0])
        }));
        self.groups = (0..)
            .zip(&coats)
            .map(|(index, coat)| self.add_coat(store, index, coat, &outlook.water_levels))
            .collect();
        self.coats = coats;
        self.tiers = self.groups.iter().flatten().map(|group| group.tier).collect();
        self.tiers.sort_unstable();
        self.tiers.dedup();
    }

    /// Writes the runs of a coat's paths, and returns the groups that can each share a draw.
    fn add_coat(
        &mut self,
        store: &Store,
        coat_index: u32,
        coat: &Coat,
        water_levels: &[f32],
    ) -> Vec<Group> {
        let mut turns: Vec<Vec<((u8, u32), u32)>> = Vec::new();
        for rank in coat.paths.clone() {
            let turn = usize::from(self.keys[rank].turn);
            if turn >= turns.len() {
                turns.resize_with(turn + 1, Vec::new);
            }
            let path = &self.survey.paths[self.ranked[rank] as usize];
            turns[turn].push(((tier_of(store, path, water_levels), path.skin), rank as u32));
        }

        let coat_bits = coat.key_shift << RUN_KEY_SHIFT | coat_index << 16;
        let mut groups = Vec::new();
        for turn in turns.iter_mut().rev() {
            turn.sort_by_key(|&(kind, _)| kind);
            for alike in turn.chunk_by(|a, b| a.0 == b.0) {
                // Newest first: where keys tie, the first drawn wins.
                for &(_, rank) in alike.iter().rev() {
                    let Keys { fill, outline, blend, .. } = self.keys[rank as usize];
                    let keys =
                        [u32::from(fill) | u32::from(outline) << 16, u32::from(blend) | coat_bits];
                    let place = self.ranked[rank as usize] as usize;
                    self.first_runs[place] = self.runs.items.run_count() as u32;
                    let path = &self.survey.paths[place];
                    self.runs.add(store, path, self.survey.pieces_of(path), keys);
                }
                self.runs.items.end_batch();
                let (tier, skin) = alike[0].0;
                groups.push(Group { tier, skin: skin as usize, batch: default() });
            }
        }
        groups
    }
}

#[inline]
fn tier_of(store: &Store, path: &SeenPath, water_levels: &[f32]) -> u8 {
    if water_levels.is_empty() {
        return 0;
    }
    let floor = path.paint.level.unwrap_or_else(|| store.record(path.row).floor());
    water_levels.partition_point(|&level| level <= floor + WATER_TOLERANCE * floor.abs().max(1.0))
        as u8
}
