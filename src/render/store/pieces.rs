//! Keeps a path's strip in step with its points, rebuilding only the pieces that an edit touched.

use std::sync::Arc;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    build,
    drape::Cover,
    lists::{Lists, NO_LISTS, hash_of_lists},
    pool::{Pool, Span},
};
use crate::{
    WidePath,
    path::points::Revision,
    source::{Fault, SourceItem},
};

/// The errors of a piece's simpler forms, as shares of its radius, finest first.
pub(in crate::render) const SIMPLER_ERRORS: [f32; 3] = [1.0 / 512.0, 1.0 / 128.0, 1.0 / 16.0];

/// A form for each of the [`SIMPLER_ERRORS`]. One that would save too little has no quads.
pub(super) type SimplerForms = [Quads; SIMPLER_ERRORS.len()];

/// A piece's quads in the pool.
#[derive(Clone, Copy, Default)]
pub(in crate::render) struct Quads {
    pub span: Span,
    pub count: u8,
    pub planes: u8,
    /// See [`PieceShape`](crate::geometry::strip::PieceShape).
    pub sharp_starts: u64,
}

#[derive(Default)]
pub(in crate::render) struct Piece {
    pub quads: Quads,
    /// The sphere round its points.
    pub centre: Vec3,
    pub radius: f32,
    /// Its lowest `y`.
    pub floor: f32,
    pub length: f32,
    pub built_in_frame: u32,
    /// Made when a view first wants one. Boxed, they would cost a survey a cache miss a piece.
    pub simpler: SimplerForms,
    pub is_simplified: bool,
    /// What it lies on, if it is draped.
    pub cover: Option<Arc<Cover>>,
    /// The default, which no points have, if any edit of the path may change it.
    revision: Revision,
}

impl Piece {
    fn release(&mut self, pool: &mut Pool) {
        pool.release(self.quads.span);
        self.release_simpler(pool);
        *self = Self::default();
    }

    #[inline]
    fn release_simpler(&mut self, pool: &mut Pool) {
        if core::mem::take(&mut self.is_simplified) {
            core::mem::take(&mut self.simpler).iter().for_each(|quads| pool.release(quads.span));
        }
    }
}

#[derive(Default)]
pub(in crate::render) struct Pieces {
    pub list: SmallVec<[Piece; 1]>,
    /// The `y` that all points share, if they do.
    pub level: Option<f32>,
    pub length: f64,
    lists: Option<Box<Lists>>,
    built_from: Option<Inputs>,
    dropped: u64,
}

#[derive(Clone, Copy, PartialEq)]
struct Inputs {
    revision: Revision,
    /// A bit each for whether it is closed, and has widths, colours and waypoints.
    kind: u32,
    waypoint_lists: u64,
}

impl Pieces {
    /// A flat path's `y` goes into its style's origin, so that its strip needs only `x` and `z`.
    pub fn lift(&self) -> f32 {
        self.level.unwrap_or(0.0)
    }

    pub(super) fn lists(&self) -> &Lists {
        self.lists.as_deref().unwrap_or(&NO_LISTS)
    }

    #[inline]
    pub fn update(
        &mut self,
        source: &SourceItem,
        pool: &mut Pool,
        frame: u32,
    ) -> Result<(), Fault> {
        let traits = [
            source.path.line().closed,
            source.widths.is_some(),
            source.colors.is_some(),
            source.waypoints.is_some(),
        ];
        let old_hash = self.built_from.map(|old| old.waypoint_lists);
        let inputs = Inputs {
            revision: source.path.points.revision(),
            kind: traits.into_iter().fold(0, |bits, has| bits << 1 | u32::from(has)),
            waypoint_lists: source.waypoints.as_ref().map_or(0, |waypoints| {
                old_hash
                    .filter(|_| !waypoints.is_changed())
                    .unwrap_or_else(|| hash_of_lists(waypoints))
            }),
        };
        let lists_changed = old_hash != Some(inputs.waypoint_lists)
            || source.widths.as_ref().is_some_and(Ref::is_changed)
            || source.colors.as_ref().is_some_and(Ref::is_changed);
        if self.built_from == Some(inputs) && !lists_changed {
            Ok(())
        } else {
            self.rebuild(source, inputs, lists_changed, pool, frame)
        }
    }

    fn rebuild(
        &mut self,
        source: &SourceItem,
        inputs: Inputs,
        lists_changed: bool,
        pool: &mut Pool,
        frame: u32,
    ) -> Result<(), Fault> {
        let (points, line) = (&source.path.points, source.path.line());
        let has_lists = source.has_lists();
        let is_like_before = self.built_from.is_some_and(|old| old.kind == inputs.kind);
        if has_lists || !is_like_before {
            let kept = self.lists.take().filter(|_| is_like_before && !lists_changed);
            self.release(pool);
            source.check_lists()?;
            if has_lists {
                self.lists = Some(kept.map_or_else(|| Lists::of(source).map(Box::new), Ok)?);
            }
            if !pool.has_room_for(line.points.len()) {
                return Err(Fault::NoRoom("points"));
            }
        }

        let segments = line.segment_count();
        self.line_up(points.pieces_dropped(), points.piece_count(segments), pool);
        let lists = self.lists.as_deref().unwrap_or(&NO_LISTS);
        let (mut length, mut is_flat) = (0.0, true);
        for (index, piece) in self.list.iter_mut().enumerate() {
            let revision = points.piece_revision(index);
            if piece.revision != revision {
                pool.release(core::mem::take(&mut piece.quads.span));
                piece.release_simpler(pool);
                let (quads, shape) =
                    build::piece(source, lists, points.piece_segments(index, segments), pool)?;
                *piece = Piece {
                    quads,
                    centre: shape.min.midpoint(shape.max),
                    radius: shape.min.distance(shape.max) / 2.0,
                    length: shape.length,
                    built_in_frame: frame,
                    simpler: default(),
                    is_simplified: false,
                    cover: None,
                    floor: shape.min.y,
                    revision: if shape.reads_afar { Revision::default() } else { revision },
                };
            }
            length += f64::from(piece.length);
            is_flat &= piece.quads.planes == 1 || has_lists;
        }
        is_flat &= !has_lists || line.points.iter().all(|point| point.y == line.points[0].y);
        self.level = line.points.first().map(|point| point.y).filter(|_| is_flat);
        self.length = length;
        self.built_from = Some(inputs);
        Ok(())
    }

    pub fn release(&mut self, pool: &mut Pool) {
        for piece in &mut self.list {
            piece.release(pool);
        }
        *self = Self::default();
    }

    /// Gives up the spans that the pool wants back. Returns whether it now needs an update.
    pub fn vacate(&mut self, should_move: impl Fn(Span) -> bool, pool: &mut Pool) -> bool {
        let mut vacated = false;
        for piece in &mut self.list {
            if should_move(piece.quads.span) {
                piece.release(pool);
                vacated = true;
            } else if piece.simpler.iter().any(|quads| should_move(quads.span)) {
                piece.release_simpler(pool);
            }
        }
        if vacated && let Some(inputs) = &mut self.built_from {
            inputs.revision = Revision::default();
        }
        vacated
    }

    /// Makes the simpler forms of one piece of a flat path.
    pub fn simplify(&mut self, index: usize, path: &WidePath, pool: &mut Pool) {
        if let Some(piece) = self.list.get_mut(index).filter(|piece| !piece.is_simplified) {
            let segments = path.points.piece_segments(index, path.line().segment_count());
            piece.simpler = build::simpler_forms(path.line(), segments, piece.radius, pool);
            piece.is_simplified = true;
        }
    }

    /// Drops the pieces that the path lost at either end, and adds empty ones for those it gained.
    fn line_up(&mut self, dropped: u64, count: usize, pool: &mut Pool) {
        if dropped != self.dropped {
            let lost = dropped.wrapping_sub(self.dropped).min(self.list.len() as u64) as usize;
            self.list.drain(..lost).for_each(|mut piece| piece.release(pool));
            self.dropped = dropped;
        }
        if count < self.list.len() {
            self.list.drain(count..).for_each(|mut piece| piece.release(pool));
            if count * 4 < self.list.capacity() {
                self.list.shrink_to_fit();
            }
        } else if count > self.list.len() {
            self.list.resize_with(count, Piece::default);
        }
    }
}
