//! Keeps a path's strip in step with its points, rebuilding only the pieces that an edit touched.

use core::{
    hash::{BuildHasher, Hasher},
    ops::Range,
};
use std::sync::Arc;

use bevy::{platform::hash::FixedHasher, prelude::*};
use smallvec::SmallVec;

use super::{
    drape::Cover,
    pool::{Pool, Span},
    source::{Fault, SourceItem, channels},
};
use crate::{
    PathWaypoints,
    geometry::{
        centre_line::CentreLine,
        simplify::simplify,
        strip::{self, PieceShape, vertex_count},
    },
    path::points::Revision,
    render::layout::{
        PLANE_COLOR, PLANE_SHAPE, PLANE_VERTICES, PLANE_WAYPOINT_COLOR, Texel, float_texel,
    },
};

/// The errors of a piece's simpler forms, as shares of its radius, finest first.
pub(in crate::render) const SIMPLER_ERRORS: [f32; 3] = [1.0 / 512.0, 1.0 / 128.0, 1.0 / 16.0];

/// A piece's quads in the pool.
#[derive(Clone, Copy, Default)]
pub(in crate::render) struct Quads {
    pub span: Span,
    pub count: u8,
    pub planes: u8,
    /// See [`PieceShape::sharp_starts`].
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
    /// Forms with fewer points, each with its error, coarsest last. Made when a view first wants one.
    pub simpler: Option<Box<[(f32, Quads)]>>,
    /// What it lies on, if it is draped.
    pub cover: Option<Arc<Cover>>,
    /// `None` until built, and once it must be built again.
    revision: Option<Revision>,
    reads_afar: bool,
}

impl Piece {
    fn release(&mut self, pool: &mut Pool) {
        pool.release(self.quads.span);
        self.release_simpler(pool);
        *self = Self::default();
    }

    #[inline]
    fn release_simpler(&mut self, pool: &mut Pool) {
        if let Some(forms) = self.simpler.take() {
            forms.iter().for_each(|(_, quads)| pool.release(quads.span));
        }
    }
}

#[derive(Default)]
pub(in crate::render) struct Pieces {
    pub list: SmallVec<[Piece; 1]>,
    /// The `y` that all points share, if they do.
    pub level: Option<f32>,
    pub length: f64,
    /// The greatest factor on width, and the alpha of the points, least and greatest.
    pub widest: f32,
    pub alphas: (f32, f32),
    pub waypoint_alphas: Option<(f32, f32)>,
    built_from: Option<Inputs>,
    dropped: u64,
}

#[derive(Clone, Copy, PartialEq)]
struct Inputs {
    revision: Revision,
    closed: bool,
    /// Whether it has widths, colours and waypoints.
    lists: [bool; 3],
    waypoint_lists: u64,
}

/// Tells an edit of the lists from one of a waypoint's size, which needs no rebuild.
fn hash_of_lists(waypoints: &PathWaypoints) -> u64 {
    let mut hasher = FixedHasher.build_hasher();
    hasher.write_usize(waypoints.colors.len());
    let values = waypoints.colors.iter().flat_map(channels).chain(waypoints.phases.iter().copied());
    values.for_each(|value| hasher.write_u32(value.to_bits()));
    hasher.finish()
}

impl Pieces {
    /// A flat path's `y` goes into its style's origin, so that its strip needs only `x` and `z`.
    pub fn lift(&self) -> f32 {
        self.level.unwrap_or(0.0)
    }

    #[inline]
    pub fn update(
        &mut self,
        source: &SourceItem,
        pool: &mut Pool,
        frame: u32,
    ) -> Result<(), Fault> {
        let lists = [source.widths.is_some(), source.colors.is_some(), source.waypoints.is_some()];
        let old_hash = self.built_from.map(|old| old.waypoint_lists);
        let inputs = Inputs {
            revision: source.path.points.revision(),
            closed: source.path.line().closed,
            lists,
            waypoint_lists: source.waypoints.as_ref().map_or(0, |waypoints| {
                old_hash
                    .filter(|_| !waypoints.is_changed())
                    .unwrap_or_else(|| hash_of_lists(waypoints))
            }),
        };
        let lists_changed = source.widths.as_ref().is_some_and(Ref::is_changed)
            || source.colors.as_ref().is_some_and(Ref::is_changed);
        if self.built_from == Some(inputs) && !lists_changed {
            Ok(())
        } else {
            self.rebuild(source, inputs, pool, frame)
        }
    }

    fn rebuild(
        &mut self,
        source: &SourceItem,
        inputs: Inputs,
        pool: &mut Pool,
        frame: u32,
    ) -> Result<(), Fault> {
        let (points, line) = (&source.path.points, source.path.line());
        let has_lists = inputs.lists.contains(&true);
        let is_like_before = self
            .built_from
            .is_some_and(|old| (old.closed, old.lists) == (inputs.closed, inputs.lists));
        if has_lists || !is_like_before {
            self.release(pool);
            source.check_lists()?;
            self.measure_lists(source);
            if !pool.has_room_for(line.points.len()) {
                return Err(Fault::NoRoom("points"));
            }
        }

        let segments = line.segment_count();
        self.line_up(points.pieces_dropped(), points.piece_count(segments), pool);
        let (mut length, mut is_flat) = (0.0, true);
        for (index, piece) in self.list.iter_mut().enumerate() {
            let revision = Some(points.piece_revision(index));
            if piece.revision != revision || piece.reads_afar {
                pool.release(core::mem::take(&mut piece.quads.span));
                piece.release_simpler(pool);
                let (quads, shape) = build(source, points.piece_segments(index, segments), pool)?;
                *piece = Piece {
                    quads,
                    centre: shape.min.midpoint(shape.max),
                    radius: shape.min.distance(shape.max) / 2.0,
                    length: shape.length,
                    built_in_frame: frame,
                    simpler: None,
                    cover: None,
                    floor: shape.min.y,
                    revision,
                    reads_afar: shape.reads_afar,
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
            } else if piece.simpler.iter().flatten().any(|(_, quads)| should_move(quads.span)) {
                piece.release_simpler(pool);
            }
        }
        if vacated && let Some(inputs) = &mut self.built_from {
            inputs.revision = Revision::default();
        }
        vacated
    }

    /// Makes the simpler forms of one piece of a flat path.
    pub fn simplify(&mut self, index: usize, source: &SourceItem, pool: &mut Pool) {
        let Some(piece) = self.list.get_mut(index).filter(|piece| piece.simpler.is_none()) else {
            return;
        };
        let line = source.path.line();
        let segments = source.path.points.piece_segments(index, line.segment_count());
        let (before, after) = (line.before(segments.start), line.after(segments.end - 1));
        let own =
            (segments.start..=segments.end).map(|segment| line.points[line.point_index(segment)]);
        let (lead, tail) = (
            before.map(|segment| line.points[segment]),
            after.map(|segment| line.ends(segment)[1]),
        );
        let points: Vec<Vec3> = lead.into_iter().chain(own).chain(tail).collect();

        // The segments that meet other pieces stay as they are, so that any two forms fit together.
        let (fixed_front, fixed_back) =
            (2 * usize::from(lead.is_some()), 2 * usize::from(tail.is_some()));
        let free = fixed_front..points.len() - fixed_back;
        let mut forms = Vec::new();
        let mut count = usize::from(piece.quads.count);
        // A borrowed heading cannot be found again from the piece's own points.
        let stands_still = [before, after]
            .into_iter()
            .flatten()
            .any(|segment| line.own_heading(segment).is_none());
        for error in SIMPLER_ERRORS.map(|share| share * piece.radius) {
            if stands_still || free.is_empty() {
                break;
            }
            let kept = [
                &points[..free.start],
                &simplify(&points[free.clone()], error),
                &points[free.end..],
            ]
            .concat();
            let segments = fixed_front / 2..kept.len() - 1 - fixed_back / 2;
            if segments.len() * 3 <= count * 2
                && let Ok((quads, _)) =
                    build_strip(CentreLine::new(&kept, false), segments.clone(), 1, pool, |_, _| {})
            {
                count = segments.len();
                forms.push((error, quads));
            }
        }
        piece.simpler = Some(forms.into());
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

    fn measure_lists(&mut self, source: &SourceItem) {
        let alphas = |colors: &[Color]| {
            let alphas = colors.iter().map(|color| color.alpha().clamp(0.0, 1.0));
            alphas.fold((1.0_f32, 0.0_f32), |(least, most), alpha| {
                (least.min(alpha), most.max(alpha))
            })
        };
        self.widest =
            source.widths.as_ref().map_or(1.0, |widths| widths.iter().copied().fold(0.0, f32::max));
        self.alphas = source.colors.as_ref().map_or((1.0, 1.0), |colors| alphas(colors));
        let waypoint_colors = source.waypoints.as_ref().map(|waypoints| &waypoints.colors);
        self.waypoint_alphas =
            waypoint_colors.filter(|colors| !colors.is_empty()).map(|colors| alphas(colors));
    }
}

/// Builds a piece with as few planes as its path needs.
fn build(
    source: &SourceItem,
    segments: Range<usize>,
    pool: &mut Pool,
) -> Result<(Quads, PieceShape), Fault> {
    let line = source.path.line();
    let waypoints = source.waypoints.as_deref();
    let last_plane = if waypoints.is_some_and(|waypoints| !waypoints.colors.is_empty()) {
        PLANE_WAYPOINT_COLOR
    } else if source.colors.is_some() {
        PLANE_COLOR
    } else if source.widths.is_some() || waypoints.is_some() {
        PLANE_SHAPE
    } else {
        PLANE_VERTICES
    };

    let fill_plane = |plane, texels: &mut [Texel]| {
        let lead = line.before(segments.start).unwrap_or(segments.start);
        for (segment, texel) in [lead].into_iter().chain(segments.start..=segments.end).zip(texels)
        {
            let index = line.point_index(segment);
            *texel = float_texel(match plane {
                PLANE_SHAPE => {
                    let width = source.widths.as_ref().map_or(1.0, |widths| widths[index]);
                    let phase = waypoints.and_then(|waypoints| waypoints.phases.get(index));
                    [line.points[index].y, width, phase.map_or(0.0, |phase| phase.fract()), 0.0]
                }
                PLANE_COLOR => {
                    source.colors.as_ref().map_or([1.0; 4], |colors| channels(&colors[index]))
                }
                _ => waypoints.map_or([1.0; 4], |waypoints| channels(&waypoints.colors[index])),
            });
        }
    };
    let (quads, shape) = build_strip(line, segments.clone(), last_plane + 1, pool, fill_plane)?;
    // Building a sloped piece twice costs less, overall, than reading every flat one twice.
    if last_plane == PLANE_VERTICES && shape.min.y != shape.max.y {
        pool.release(quads.span);
        return build_strip(line, segments.clone(), PLANE_SHAPE + 1, pool, fill_plane);
    }
    Ok((quads, shape))
}

#[inline]
fn build_strip(
    line: CentreLine,
    segments: Range<usize>,
    planes: u32,
    pool: &mut Pool,
    mut fill_plane: impl FnMut(u32, &mut [Texel]),
) -> Result<(Quads, PieceShape), Fault> {
    let (count, plane_len) = (segments.len(), vertex_count(segments.len()));
    let (span, texels) =
        pool.allocate(plane_len * planes as usize).ok_or(Fault::NoRoom("points"))?;
    let (vertices, mut rest) = texels.split_at_mut(plane_len);
    let shape = strip::build_piece(line, segments, bytemuck::cast_slice_mut(vertices));
    for plane in 1..planes {
        let texels;
        (texels, rest) = rest.split_at_mut(plane_len);
        fill_plane(plane, texels);
    }
    if !shape.length.is_finite() {
        pool.release(span);
        return Err(Fault::NotFinite("one of its points"));
    }
    Ok((
        Quads { span, count: count as u8, planes: planes as u8, sharp_starts: shape.sharp_starts },
        shape,
    ))
}
