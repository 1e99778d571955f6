//! Works out, for one view, what to draw and in which order. It touches no GPU.

mod coats;
pub(super) mod draws;
pub(super) mod items;
pub(super) mod sight;
mod survey;

use bevy::{camera::visibility::RenderLayers, platform::collections::HashMap, prelude::*};

use super::{
    layout::*,
    store::{Store, paint::Skin, record::Styled},
};
use coats::{Coat, Keys};
use draws::{Draw, Group};
use items::{Items, RunItems};
use sight::Sight;
use survey::{SeenLooks, SeenPath, SeenPiece, Survey};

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
    pub runs: Vec<Texel>,
    pub items: Items,
    pub draws: Vec<Draw>,
    /// For each set of draws, how many levels of water are drawn before it. The lowest is first.
    pub tiers: Vec<u8>,
    /// The plain skin, the styled one, and then any others in view.
    pub skins: Vec<Skin>,
    skin_indices: HashMap<Skin, usize>,
    survey: Survey,
    keys: Vec<Keys>,
    made_for: Option<(u64, Outlook)>,
}

impl Plan {
    /// Plans again if the paths or the camera have changed, and returns whether it did.
    pub fn update(&mut self, store: &mut Store, outlook: Outlook) -> bool {
        let is_same =
            |(generation, old): &(u64, Outlook)| (*generation, old) == (store.generation, &outlook);
        if self.made_for.as_ref().is_some_and(is_same) && !self.survey.is_settling {
            return false;
        }
        if store.is_empty() {
            *self = default();
        }
        let Outlook { sight, render_layers, water_levels } = &outlook;
        store.sort();
        self.survey.take(store, sight, render_layers);
        store.to_simplify.append(&mut self.survey.to_simplify);
        let coats = coats::assign(&self.survey.paints, sight, &mut self.keys);

        self.skins = vec![Skin::PLAIN, Skin::STYLED];
        self.skin_indices.clear();
        self.items.clear();
        self.runs.clear();
        self.runs.extend(coats.iter().flat_map(|coat| {
            coat.step_keys.map(|key| [key << coat.key_shift, coat.key_shift, 0, 0])
        }));
        let groups: Vec<Vec<Group>> = (0..)
            .zip(&coats)
            .map(|(index, coat)| self.add_coat(store, index, coat, water_levels))
            .collect();

        self.tiers = groups.iter().flatten().map(|group| group.tier).collect();
        self.tiers.sort_unstable();
        self.tiers.dedup();
        let mut levels = self.survey.paints.iter().map(|paint| paint.level);
        let first_level = levels.next().flatten();
        let is_one_plane = first_level.is_some() && levels.all(|level| level == first_level);
        self.draws = self
            .tiers
            .iter()
            .flat_map(|&tier| draws::order(tier, &coats, &groups, &self.skins, is_one_plane))
            .collect();
        self.made_for = Some((store.generation, outlook));
        true
    }

    pub fn water_levels(&self) -> &[f32] {
        self.made_for.as_ref().map_or(&[], |(_, outlook)| &outlook.water_levels)
    }

    /// Writes the runs of a coat's paths, and returns the groups that can each share a draw.
    fn add_coat(
        &mut self,
        store: &Store,
        coat_index: u32,
        coat: &Coat,
        water_levels: &[f32],
    ) -> Vec<Group> {
        let mut turns: Vec<Vec<((u8, u16), u32)>> = Vec::new();
        for path in coat.paths.clone() {
            let turn = usize::from(self.keys[path].turn);
            if turn >= turns.len() {
                turns.resize_with(turn + 1, Vec::new);
            }
            turns[turn].push((
                (self.tier_of(store, path, water_levels), self.skin_of(store, path) as u16),
                path as u32,
            ));
        }

        let mut groups = Vec::new();
        for turn in turns.iter_mut().rev() {
            turn.sort_by_key(|&(kind, _)| kind);
            for alike in turn.chunk_by(|a, b| a.0 == b.0) {
                // Newest first: where keys tie, the first drawn wins.
                for &(_, path) in alike.iter().rev() {
                    self.add_path(
                        store,
                        path as usize,
                        coat.key_shift << RUN_KEY_SHIFT | coat_index << 16,
                    );
                }
                let (tier, skin) = alike[0].0;
                groups.push(Group { tier, skin: skin.into(), batch: self.items.end_batch() });
            }
        }
        groups
    }

    #[inline]
    fn tier_of(&self, store: &Store, path: usize, water_levels: &[f32]) -> u8 {
        if water_levels.is_empty() {
            return 0;
        }
        let floor = self.survey.paints[path]
            .level
            .unwrap_or_else(|| store.record(self.survey.paths[path].row).floor());
        water_levels
            .partition_point(|&level| level <= floor + WATER_TOLERANCE * floor.abs().max(1.0))
            as u8
    }

    #[inline]
    fn skin_of(&mut self, store: &Store, path: usize) -> usize {
        let SeenPath { row, looks, .. } = self.survey.paths[path];
        match unusual(store, row, looks) {
            None => usize::from(looks.is_some()),
            Some(styled) if styled.skin == Skin::STYLED => 1,
            Some(styled) => *self.skin_indices.entry(styled.skin).or_insert_with(|| {
                self.skins.push(styled.skin);
                self.skins.len() - 1
            }),
        }
    }

    #[inline]
    fn add_path(&mut self, store: &Store, path: usize, coat_bits: u32) {
        let (seen, keys) = (&self.survey.paths[path], self.keys[path]);
        let unusual = unusual(store, seen.row, seen.looks);
        let pieces = &self.survey.pieces[seen.pieces.start as usize..seen.pieces.end as usize];
        for (index, piece) in pieces.iter().enumerate() {
            let head = [
                piece.quads.span.address << RUN_COUNT_BITS | u32::from(piece.quads.count),
                seen.row
                    | u32::from(piece.quads.planes) << RUN_PLANES_SHIFT
                    | if piece.is_thin { RUN_THIN } else { 0 },
                u32::from(keys.fill) | u32::from(keys.outline) << 16,
                u32::from(keys.blend) | coat_bits,
            ];
            let run = self.runs.len() as u32;
            let Some(looks) = seen.looks else {
                self.runs.push(head);
                self.items.push(RunItems { run, ..plain_items(piece) });
                continue;
            };
            let [dashes, chevrons, image] =
                unusual.map_or([0.0; 3], |styled| styled.looks.phases_at(piece.start));
            let texels = [
                head,
                float_texel([piece.start as f32, dashes, chevrons, image]),
                float_texel([piece.level, 0.0, 0.0, 0.0]),
            ];
            let cover = unusual.and_then(|_| {
                store.record(seen.row).pieces.list[piece.index as usize].cover.as_ref()
            });
            let Some((cover, styled)) = cover.zip(unusual) else {
                self.runs.extend(texels);
                self.items.push(RunItems { run, ..styled_items(piece, looks, index == 0) });
                continue;
            };
            for cover in
                [cover].into_iter().chain(styled.drape.marks.as_ref().filter(|_| index == 0))
            {
                self.items.push_draped(self.runs.len() as u32, cover);
                self.runs.extend(texels.iter().chain(&cover.gaps));
            }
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

#[inline]
fn unusual(store: &Store, row: u32, looks: Option<SeenLooks>) -> Option<&Styled> {
    looks.filter(|looks| !looks.is_ordinary).and_then(|_| store.record(row).styled.as_deref())
}

fn styled_items(piece: &SeenPiece, looks: SeenLooks, holds_marks: bool) -> RunItems {
    let count = piece.quads.count;
    RunItems {
        has_landings: looks.is_sloped && u32::from(piece.quads.planes) > PLANE_SHAPE,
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
