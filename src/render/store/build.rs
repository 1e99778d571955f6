//! Writes one piece of a path into the pool.

use core::ops::Range;

use bevy::prelude::*;

use super::{
    lists::Lists,
    pieces::{Quads, SIMPLER_ERRORS, SimplerForms},
    pool::Pool,
};
use crate::{
    geometry::{
        centre_line::CentreLine,
        simplify::importances,
        strip::{self, PieceShape, vertex_count},
    },
    render::layout::*,
    source::{Fault, SourceItem},
};

/// Builds a piece with as few planes as its path needs.
pub(super) fn piece(
    source: &SourceItem,
    lists: &Lists,
    segments: Range<usize>,
    pool: &mut Pool,
) -> Result<(Quads, PieceShape), Fault> {
    let line = source.path.line();
    let waypoints = source.waypoints.as_deref();
    let last_plane = if !lists.waypoint_colors.list.is_empty() {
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
                PLANE_COLOR => lists.colors.list.get(index).copied().unwrap_or([1.0; 4]),
                _ => lists.waypoint_colors.list[index],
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

/// The forms with fewer points of a flat piece that fits within `radius`.
pub(super) fn simpler_forms(
    line: CentreLine,
    segments: Range<usize>,
    radius: f32,
    pool: &mut Pool,
) -> SimplerForms {
    let (before, after) = (line.before(segments.start), line.after(segments.end - 1));
    let lead = before.map(|segment| line.points[segment]);
    let own = (segments.start..=segments.end).map(|segment| line.points[line.point_index(segment)]);
    let tail = after.map(|segment| line.ends(segment)[1]);
    let points: Vec<Vec3> = lead.into_iter().chain(own).chain(tail).collect();

    // The segments that meet other pieces stay as they are, so that any two forms fit together.
    let [leads, tails] = [lead, tail].map(|point| usize::from(point.is_some()));
    let free = 2 * leads..points.len() - 2 * tails;
    // A borrowed heading cannot be found again from the piece's own points.
    let stands_still =
        [before, after].into_iter().flatten().any(|segment| line.own_heading(segment).is_none());
    if stands_still || free.is_empty() {
        return default();
    }

    let importances = importances(&points[free.clone()], SIMPLER_ERRORS[0] * radius);
    let (mut kept, mut count) = (Vec::with_capacity(points.len()), segments.len());
    SIMPLER_ERRORS.map(|share| {
        let is_kept = |&index: &usize| {
            !free.contains(&index) || importances[index - free.start] > share * radius
        };
        kept.clear();
        kept.extend((0..points.len()).filter(is_kept).map(|index| points[index]));
        let segments = leads..kept.len() - 1 - tails;
        if segments.len() * 3 > count * 2 {
            return default();
        }
        count = segments.len();
        build_strip(CentreLine::new(&kept, false), segments, 1, pool, |_, _| {})
            .unwrap_or_default()
            .0
    })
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
