//! Writes a run for each piece that a view sees, and says which of its quads and discs are drawn.

use bevy::prelude::*;

use super::{
    items::{Items, RunItems},
    survey::{SeenLooks, SeenPath, SeenPiece},
};
use crate::render::{
    layout::*,
    store::{Store, record::Styled},
};

#[derive(Default)]
pub(in crate::render) struct Runs {
    pub texels: Vec<Texel>,
    pub items: Items,
}

impl Runs {
    /// `keys` are the last two words of a run's head.
    #[inline]
    pub(super) fn add(
        &mut self,
        store: &Store,
        path: &SeenPath,
        pieces: &[SeenPiece],
        keys: [u32; 2],
    ) {
        let unusual = unusual(store, path);
        for (index, piece) in pieces.iter().enumerate() {
            let (run, head) = (self.texels.len() as u32, head(path, piece, keys));
            let Some(looks) = path.looks else {
                self.texels.push(head);
                self.items.push(run, plain_items(piece));
                continue;
            };
            let texels = styled_texels(head, piece, unusual);
            let cover = |_| store.record(path.row).pieces.list[piece.index as usize].cover.as_ref();
            let Some((cover, styled)) = unusual.and_then(cover).zip(unusual) else {
                self.texels.extend(texels);
                self.items.push(run, styled_items(piece, looks, index == 0));
                continue;
            };
            for cover in
                [cover].into_iter().chain(styled.drape.marks.as_ref().filter(|_| index == 0))
            {
                self.items.push_draped(self.texels.len() as u32, cover);
                self.texels.extend(texels.iter().chain(&cover.gaps));
            }
        }
    }

    /// Writes over the runs from `first` on, which were as many and of a path with the same skin and
    /// paint. It must not be draped.
    #[inline]
    pub(super) fn replace(
        &mut self,
        first: usize,
        store: &Store,
        path: &SeenPath,
        pieces: &[SeenPiece],
    ) {
        for (index, piece) in pieces.iter().enumerate() {
            let items = path
                .looks
                .map_or_else(|| plain_items(piece), |looks| styled_items(piece, looks, index == 0));
            let texels = &mut self.texels[self.items.replace(first + index, items) as usize..];
            let [_, _, keys @ ..] = texels[0];
            texels[0] = head(path, piece, keys);
            if path.looks.is_some() {
                let styled = styled_texels(texels[0], piece, unusual(store, path));
                texels[..styled.len()].copy_from_slice(&styled);
            }
        }
    }
}

#[inline]
fn unusual<'a>(store: &'a Store, path: &SeenPath) -> Option<&'a Styled> {
    path.looks
        .filter(|looks| !looks.is_ordinary)
        .and_then(|_| store.record(path.row).styled.as_deref())
}

#[inline]
fn head(path: &SeenPath, piece: &SeenPiece, keys: [u32; 2]) -> Texel {
    let thin = if piece.is_thin { RUN_THIN } else { 0 };
    [
        piece.quads.span.address << RUN_COUNT_BITS | u32::from(piece.quads.count),
        path.row | u32::from(piece.quads.planes) << RUN_PLANES_SHIFT | thin,
        keys[0],
        keys[1],
    ]
}

#[inline]
fn styled_texels(
    head: Texel,
    piece: &SeenPiece,
    unusual: Option<&Styled>,
) -> [Texel; RUN_GAPS as usize] {
    let [dashes, chevrons, image] =
        unusual.map_or([0.0; 3], |styled| styled.looks.phases_at(piece.start));
    [
        head,
        float_texel([piece.start as f32, dashes, chevrons, image]),
        float_texel([piece.level, 0.0, 0.0, 0.0]),
    ]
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
