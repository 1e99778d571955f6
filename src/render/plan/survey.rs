//! Finds the pieces that a view sees, and the least detail that draws each rightly.

use core::ops::Range;

use bevy::{camera::visibility::RenderLayers, prelude::*};

use super::sight::Sight;
use crate::render::store::{
    Store,
    paint::{Paint, Skin},
    pieces::{Piece, Quads, SIMPLER_ERRORS},
    record::{Record, Styled},
};

/// The farthest that a simpler form of a piece may stray from it on screen.
const TOLERANCE_PIXELS: f32 = 0.125;
/// A plain path with a smaller half width closes its joints with its quads alone, as exactly.
const THIN_PLAIN_PIXELS: f32 = 2.0;
/// A path with looks that reaches less far than this has joints too small to see.
const THIN_STYLED_PIXELS: f32 = 0.5;
/// A piece must hold still for this many frames before simplifying it is likely to pay.
const FRAMES_AT_REST: u32 = 4;
/// Nor is it likely to unless the piece has many segments, and they are short on screen.
const LEAST_QUADS_TO_SIMPLIFY: u8 = 6;
const DENSE_SEGMENT_PIXELS: f32 = 3.0;
/// Spreads the work of simplifying a large scene over frames.
const MOST_SIMPLIFIED_IN_A_FRAME: usize = 256;

pub(super) struct SeenPiece {
    pub quads: Quads,
    /// The distance along the path at which it starts.
    pub start: f64,
    /// Its `y` above the path's origin, if it is flat.
    pub level: f32,
    pub is_thin: bool,
    pub ends_path: bool,
    /// Its place among the path's pieces.
    pub index: u32,
}

pub(super) struct SeenPath {
    pub row: u32,
    pub pieces: Range<u32>,
    pub looks: Option<SeenLooks>,
}

/// What most paths with looks need, noted while their records are in the CPU's cache.
#[derive(Clone, Copy)]
pub(super) struct SeenLooks {
    /// Whether that is all: it has the usual skin, and no pattern.
    pub is_ordinary: bool,
    pub is_sloped: bool,
    pub has_line: bool,
    pub has_waypoints: bool,
    pub is_lone_point: bool,
    pub marks: [bool; 2],
}

#[derive(Default)]
pub(super) struct Survey {
    /// The weakest first, as are `paints`.
    pub paths: Vec<SeenPath>,
    pub paints: Vec<Paint>,
    pub pieces: Vec<SeenPiece>,
    pub to_simplify: Vec<(u32, usize)>,
    /// Whether a later survey of the same scene may find simpler forms.
    pub is_settling: bool,
}

impl Survey {
    pub fn take(&mut self, store: &Store, sight: &Sight, render_layers: &RenderLayers) {
        self.paths.clear();
        self.paints.clear();
        self.pieces.clear();
        self.is_settling = false;
        let sees_default_layer = render_layers.intersects(&RenderLayers::default());
        for (row, record) in store.weakest_first() {
            let layers = record.render_layers.as_ref();
            if record.is_shown
                && layers.map_or(sees_default_layer, |layers| layers.intersects(render_layers))
            {
                self.add_path(row, record, sight, store.frame);
            }
        }
    }

    #[inline]
    fn add_path(&mut self, row: u32, record: &Record, sight: &Sight, frame: u32) {
        let looks = record.styled.as_ref().map(|styled| &styled.looks);
        let (stroke_reach, mark_reach, min_pixels, thin_pixels) = match looks {
            Some(looks) => {
                (looks.stroke_reach, looks.mark_reach, looks.min_pixels / 2.0, THIN_STYLED_PIXELS)
            }
            None => (record.half_width, 0.0, 0.0, THIN_PLAIN_PIXELS),
        };
        let first = self.pieces.len();
        let mut start = 0.0;
        for (index, piece) in record.pieces.list.iter().enumerate() {
            let (centre, radius) = match &piece.cover {
                Some(cover) => (cover.centre.into(), cover.radius),
                None => (
                    record.world_from_points.transform_point3a(piece.centre.into()),
                    (piece.radius + stroke_reach + mark_reach) * record.scale,
                ),
            };
            if let Some(pixels_per_unit) = sight.pixels_per_unit(centre, radius, min_pixels) {
                let pixels_per_unit = pixels_per_unit * record.scale;
                let quads = match looks {
                    Some(_) => piece.quads,
                    None => self.simplest_form(
                        piece,
                        TOLERANCE_PIXELS / pixels_per_unit,
                        frame,
                        (row, index),
                    ),
                };
                self.pieces.push(SeenPiece {
                    quads,
                    start,
                    level: if record.pieces.level.is_some() { 0.0 } else { piece.centre.y },
                    is_thin: (stroke_reach * pixels_per_unit).max(min_pixels) < thin_pixels,
                    ends_path: index + 1 == record.pieces.list.len() && !record.is_closed,
                    index: index as u32,
                });
            }
            start += f64::from(piece.length);
        }
        if self.pieces.len() == first {
            return;
        }
        let looks = record.styled.as_deref().map(|Styled { looks, skin, .. }| SeenLooks {
            is_ordinary: *skin == Skin::STYLED
                && looks.cycles.iter().all(|&(period, _)| period == 0.0),
            is_sloped: record.pieces.level.is_none(),
            has_line: looks.stretch.is_some(),
            has_waypoints: looks.has_waypoints,
            is_lone_point: looks.is_lone_point,
            marks: looks.marks,
        });
        self.paths.push(SeenPath { row, pieces: first as u32..self.pieces.len() as u32, looks });
        self.paints.push(record.paint);
    }

    #[inline]
    fn simplest_form(
        &mut self,
        piece: &Piece,
        tolerance: f32,
        frame: u32,
        name: (u32, usize),
    ) -> Quads {
        if let Some(forms) = &piece.simpler {
            let mut forms = forms.iter().zip(SIMPLER_ERRORS);
            let fit =
                forms.rfind(|(form, share)| form.count > 0 && share * piece.radius <= tolerance);
            return fit.map_or(piece.quads, |(&form, _)| form);
        }
        let segment_pixels =
            piece.length / f32::from(piece.quads.count) * TOLERANCE_PIXELS / tolerance;
        let is_dense =
            piece.quads.count >= LEAST_QUADS_TO_SIMPLIFY && segment_pixels < DENSE_SEGMENT_PIXELS;
        if is_dense && piece.radius * SIMPLER_ERRORS[0] <= tolerance {
            self.is_settling = true;
            let is_at_rest = frame.wrapping_sub(piece.built_in_frame) > FRAMES_AT_REST;
            if is_at_rest && self.to_simplify.len() < MOST_SIMPLIFIED_IN_A_FRAME {
                self.to_simplify.push(name);
            }
        }
        piece.quads
    }
}
