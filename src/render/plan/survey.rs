//! Finds the pieces that a view sees, and the least detail that draws each rightly.

use core::ops::Range;

use bevy::{camera::visibility::RenderLayers, platform::collections::HashMap, prelude::*};

use super::Outlook;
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
    pub paint: Paint,
    /// An index into the survey's skins.
    pub skin: u32,
    pub looks: Option<SeenLooks>,
}

/// What most paths with looks need, noted while their records are in the CPU's cache.
#[derive(Clone, Copy)]
pub(super) struct SeenLooks {
    /// Whether that is all: it has no pattern, and is not draped.
    pub is_ordinary: bool,
    pub is_sloped: bool,
    pub has_line: bool,
    pub has_waypoints: bool,
    pub is_lone_point: bool,
    pub marks: [bool; 2],
}

impl SeenLooks {
    #[inline]
    fn of(record: &Record, Styled { looks, skin, .. }: &Styled) -> Self {
        Self {
            is_ordinary: !skin.features.is_draped
                && looks.cycles.iter().all(|&(period, _)| period == 0.0),
            is_sloped: record.pieces.level.is_none(),
            has_line: looks.stretch.is_some(),
            has_waypoints: looks.has_waypoints,
            is_lone_point: looks.is_lone_point,
            marks: looks.marks,
        }
    }
}

#[derive(Default)]
pub(super) struct Survey {
    /// In the order of their rows, which is that of the records in memory.
    pub paths: Vec<SeenPath>,
    /// For each row, its place among the paths.
    places: Vec<Option<u32>>,
    pub pieces: Vec<SeenPiece>,
    /// The plain skin, the styled one, and then any others in view.
    pub skins: Vec<Skin>,
    skin_indices: HashMap<Skin, u32>,
    sees_default_layer: bool,
    pub to_simplify: Vec<(u32, usize)>,
    /// Whether a later survey of the same scene may find simpler forms.
    pub is_settling: bool,
}

impl Survey {
    pub fn take(&mut self, store: &Store, outlook: &Outlook) {
        self.paths.clear();
        self.places.clear();
        self.pieces.clear();
        self.skins = vec![Skin::PLAIN, Skin::STYLED];
        self.skin_indices.clear();
        self.sees_default_layer = outlook.render_layers.intersects(&RenderLayers::default());
        self.is_settling = false;
        for (row, record) in (0..).zip(store.records()) {
            let place = self.paths.len() as u32;
            if let Some(record) = record {
                self.add(row, record, outlook, store.frame);
            }
            self.places.push((self.paths.len() as u32 > place).then_some(place));
        }
    }

    /// Where a row's path is among those that were seen.
    #[inline]
    pub fn place_of(&self, row: u32) -> Option<usize> {
        self.places.get(row as usize)?.map(|place| place as usize)
    }

    #[inline]
    pub fn pieces_of(&self, path: &SeenPath) -> &[SeenPiece] {
        &self.pieces[path.pieces.start as usize..path.pieces.end as usize]
    }

    /// Surveys one path again, if it is in view. Its pieces replace those of all others.
    #[inline]
    pub fn look_again(&mut self, row: u32, store: &Store, outlook: &Outlook) -> Option<SeenPath> {
        let count = self.paths.len();
        self.pieces.clear();
        self.add(row, store.record(row), outlook, store.frame);
        if self.paths.len() > count { self.paths.pop() } else { None }
    }

    /// Adds a path and those of its pieces that are in view, if any is.
    #[inline(always)]
    fn add(&mut self, row: u32, record: &Record, outlook: &Outlook, frame: u32) {
        let layers = record.render_layers.as_ref();
        let is_on_a_layer = layers
            .map_or(self.sees_default_layer, |layers| layers.intersects(&outlook.render_layers));
        if !(record.is_shown && is_on_a_layer) {
            return;
        }
        let styled = record.styled.as_deref();
        let (stroke_reach, mark_reach, min_pixels, thin_pixels) = match styled {
            Some(Styled { looks, .. }) => {
                (looks.stroke_reach, looks.mark_reach, looks.min_pixels / 2.0, THIN_STYLED_PIXELS)
            }
            None => (record.half_width, 0.0, 0.0, THIN_PLAIN_PIXELS),
        };
        let (first, mut start, list) = (self.pieces.len(), 0.0, &record.pieces.list[..]);
        for (index, piece) in list.iter().enumerate() {
            let (centre, radius) = match &piece.cover {
                Some(cover) => (cover.centre.into(), cover.radius),
                None => (
                    record.world_from_points.transform_point3a(piece.centre.into()),
                    (piece.radius + stroke_reach + mark_reach) * record.scale,
                ),
            };
            if let Some(pixels_per_unit) = outlook.sight.pixels_per_unit(centre, radius, min_pixels)
            {
                let pixels_per_unit = pixels_per_unit * record.scale;
                let quads = match styled {
                    Some(_) => piece.quads,
                    None => self.simplest_form(piece, pixels_per_unit, frame, (row, index)),
                };
                self.pieces.push(SeenPiece {
                    quads,
                    start,
                    level: if record.pieces.level.is_some() { 0.0 } else { piece.centre.y },
                    is_thin: stroke_reach * pixels_per_unit < thin_pixels
                        && min_pixels < thin_pixels,
                    ends_path: index + 1 == list.len() && !record.is_closed,
                    index: index as u32,
                });
            }
            start += f64::from(piece.length);
        }
        if self.pieces.len() > first {
            let skin = styled.map_or(0, |styled| self.index_of(&styled.skin));
            let looks = styled.map(|styled| SeenLooks::of(record, styled));
            let pieces = first as u32..self.pieces.len() as u32;
            self.paths.push(SeenPath { row, pieces, paint: record.paint, skin, looks });
        }
    }

    #[inline]
    fn index_of(&mut self, skin: &Skin) -> u32 {
        if *skin == Skin::STYLED {
            return 1;
        }
        *self.skin_indices.entry(*skin).or_insert_with(|| {
            self.skins.push(*skin);
            self.skins.len() as u32 - 1
        })
    }

    #[inline(always)]
    fn simplest_form(
        &mut self,
        piece: &Piece,
        pixels_per_unit: f32,
        frame: u32,
        name: (u32, usize),
    ) -> Quads {
        let is_near_enough =
            |error: f32| error * piece.radius * pixels_per_unit <= TOLERANCE_PIXELS;
        if piece.is_simplified {
            let mut forms = piece.simpler.iter().zip(SIMPLER_ERRORS);
            let fit = forms.rfind(|&(form, error)| form.count > 0 && is_near_enough(error));
            return fit.map_or(piece.quads, |(&form, _)| form);
        }
        let is_dense = piece.quads.count >= LEAST_QUADS_TO_SIMPLIFY
            && piece.length * pixels_per_unit < DENSE_SEGMENT_PIXELS * f32::from(piece.quads.count);
        if is_dense && is_near_enough(SIMPLER_ERRORS[0]) {
            self.is_settling = true;
            let is_at_rest = frame.wrapping_sub(piece.built_in_frame) > FRAMES_AT_REST;
            if is_at_rest && self.to_simplify.len() < MOST_SIMPLIFIED_IN_A_FRAME {
                self.to_simplify.push(name);
            }
        }
        piece.quads
    }
}
