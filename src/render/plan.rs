//! Works out, for one view, what to draw and in which order. It touches no GPU.

mod coats;
pub(super) mod items;
pub(super) mod sight;
mod survey;

use core::ops::Range;

use bevy::{camera::visibility::RenderLayers, platform::collections::HashMap, prelude::*};

use super::{
    layout::*,
    store::{Store, looks::Looks, record::Skin},
};
use coats::{Coat, Keys};
use items::{Batch, Items, RunItems};
use sight::Sight;
use survey::{SeenPath, SeenPiece, Survey};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Pass {
    /// Lays opaque paint first, so that it shows under the edges and translucent paint above it.
    Cores = PASS_CORES,
    /// Paints nothing, and leaves the highest key of a coat in each pixel's depth.
    Claim = PASS_CLAIM,
    /// Paints with each key raised by one, so that just one fragment passes a claim.
    Paint = PASS_PAINT,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Part {
    Quads,
    Discs,
}

#[derive(Debug)]
pub(super) struct Draw {
    pub pass: Pass,
    pub part: Part,
    /// An index into [`Plan::skins`].
    pub skin: usize,
    pub instances: Range<u32>,
}

#[derive(Default)]
pub(super) struct Plan {
    pub runs: Vec<Texel>,
    pub items: Items,
    pub draws: Vec<Draw>,
    /// The plain skin, the styled one, and then any others in view.
    pub skins: Vec<Skin>,
    skin_indices: HashMap<Skin, usize>,
    survey: Survey,
    keys: Vec<Keys>,
    made_for: Option<(u64, Sight, RenderLayers)>,
}

impl Plan {
    /// Plans again if the paths or the camera have changed, and returns whether it did.
    pub fn update(&mut self, store: &mut Store, sight: Sight, render_layers: RenderLayers) -> bool {
        let wanted = (store.generation, sight, render_layers);
        if self.made_for.as_ref() == Some(&wanted) && !self.survey.is_settling {
            return false;
        }
        if store.path_count() == 0 {
            *self = default();
        }
        let (_, sight, render_layers) = &wanted;
        self.survey.take(store, sight, render_layers);
        store.to_simplify.append(&mut self.survey.to_simplify);
        let coats = coats::assign(&self.survey.paints, sight.key_budget, &mut self.keys);

        self.skins = vec![Skin::PLAIN, Skin::STYLED];
        self.skin_indices.clear();
        self.items.clear();
        self.runs.clear();
        self.runs.extend(coats.iter().flat_map(|coat| coat.step_keys).map(|key| [key, 0, 0, 0]));
        let batches: Vec<_> =
            (0..).zip(&coats).map(|(index, coat)| self.add_coat(store, index, coat)).collect();
        self.order_draws(&coats, &batches);
        self.made_for = Some(wanted);
        true
    }

    /// Writes the runs of a coat's paths, and returns their batches, each with its skin.
    fn add_coat(&mut self, store: &Store, coat_index: u32, coat: &Coat) -> Vec<(usize, Batch)> {
        let mut turns: Vec<Vec<(u32, u32)>> = Vec::new();
        for path in coat.paths.clone() {
            let turn = usize::from(self.keys[path].turn);
            if turn >= turns.len() {
                turns.resize_with(turn + 1, Vec::new);
            }
            turns[turn].push((self.skin_of(store, path) as u32, path as u32));
        }

        let mut batches = Vec::new();
        for turn in turns.iter_mut().rev() {
            turn.sort_by_key(|&(skin, _)| skin);
            for batch in turn.chunk_by(|a, b| a.0 == b.0) {
                // Newest first: where keys tie, the first drawn wins.
                for &(_, path) in batch.iter().rev() {
                    self.add_path(store, path as usize, coat_index);
                }
                batches.push((batch[0].0 as usize, self.items.end_batch()));
            }
        }
        batches
    }

    #[inline]
    fn skin_of(&mut self, store: &Store, path: usize) -> usize {
        let SeenPath { row, has_looks, .. } = self.survey.paths[path];
        match has_looks.then(|| store.record(row).styled.as_ref()).flatten() {
            None => 0,
            Some(styled) if styled.skin == Skin::STYLED => 1,
            Some(styled) => *self.skin_indices.entry(styled.skin).or_insert_with(|| {
                self.skins.push(styled.skin);
                self.skins.len() - 1
            }),
        }
    }

    #[inline]
    fn add_path(&mut self, store: &Store, path: usize, coat_index: u32) {
        let (seen, keys) = (&self.survey.paths[path], self.keys[path]);
        let looks = seen
            .has_looks
            .then(|| store.record(seen.row).styled.as_ref())
            .flatten()
            .map(|styled| &styled.looks);
        let pieces = &self.survey.pieces[seen.pieces.start as usize..seen.pieces.end as usize];
        for (index, piece) in pieces.iter().enumerate() {
            let run = self.runs.len() as u32;
            self.runs.push([
                piece.quads.span.address << RUN_COUNT_BITS | u32::from(piece.quads.count),
                seen.row
                    | u32::from(piece.quads.planes) << RUN_PLANES_SHIFT
                    | if piece.is_thin { RUN_THIN } else { 0 },
                u32::from(keys.fill) | u32::from(keys.outline) << 16,
                u32::from(keys.blend) | coat_index << 16,
            ]);
            let items = match looks {
                None => plain_items(piece),
                Some(looks) => {
                    let [dashes, chevrons, image] = looks.phases_at(piece.start);
                    self.runs.push(float_texel([piece.start as f32, dashes, chevrons, image]));
                    self.runs.push(float_texel([piece.level, 0.0, 0.0, 0.0]));
                    styled_items(piece, looks, index == 0)
                }
            };
            self.items.push(RunItems { run, ..items });
        }
    }

    fn order_draws(&mut self, coats: &[Coat], batches: &[Vec<(usize, Batch)>]) {
        self.draws.clear();
        let mut levels = self.survey.paints.iter().map(|paint| paint.level);
        let first_level = levels.next().flatten();
        if first_level.is_none() || levels.any(|level| level != first_level) {
            let opaque = coats.iter().zip(batches).filter(|(coat, _)| coat.has_opaque_paint);
            self.add_in_any_order(Pass::Cores, opaque.flat_map(|(_, batches)| batches));
        }
        for (coat, batches) in coats.iter().zip(batches) {
            // The parts of a styled path overlap, so their soft edges would be laid twice.
            if coat.is_translucent || batches.iter().any(|&(skin, _)| self.skins[skin].has_looks) {
                self.add_in_any_order(Pass::Claim, batches.iter());
            }
            for batch in batches {
                self.add_draw(Pass::Paint, Part::Quads, batch);
                self.add_draw(Pass::Paint, Part::Discs, batch);
            }
        }
    }

    /// For a pass whose order does not matter, so that neighbouring batches share a draw.
    fn add_in_any_order<'a>(
        &mut self,
        pass: Pass,
        batches: impl Iterator<Item = &'a (usize, Batch)> + Clone,
    ) {
        for part in [Part::Quads, Part::Discs] {
            batches.clone().for_each(|batch| self.add_draw(pass, part, batch));
        }
    }

    fn add_draw(&mut self, pass: Pass, part: Part, &(skin, ref batch): &(usize, Batch)) {
        let instances = if part == Part::Quads { &batch.quads } else { &batch.discs }.clone();
        match self.draws.last_mut() {
            _ if instances.is_empty() => {}
            Some(last)
                if (last.pass, last.part, last.skin, last.instances.end)
                    == (pass, part, skin, instances.start) =>
            {
                last.instances.end = instances.end;
            }
            _ => self.draws.push(Draw { pass, part, skin, instances }),
        }
    }
}

#[inline]
fn plain_items(piece: &SeenPiece) -> RunItems {
    RunItems {
        quads: piece.quads.count,
        joints: if piece.is_thin { 0 } else { piece.quads.sharp_starts },
        end_cap: (piece.ends_path && !piece.is_thin).then_some(piece.quads.count),
        ..default()
    }
}

fn styled_items(piece: &SeenPiece, looks: &Looks, holds_marks: bool) -> RunItems {
    let count = piece.quads.count;

    RunItems {
        quads: if looks.has_line { count } else { 0 },
        joints: if looks.has_line && !piece.is_thin { u64::MAX >> (64 - count) } else { 0 },
        waypoints: if looks.has_waypoints {
            count + u8::from(piece.ends_path && !looks.is_lone_point)
        } else {
            0
        },
        marks: looks.marks.map(|has_mark| has_mark && holds_marks),
        ..default()
    }
}
