//! Builds a chunk with fewer points, for a view that is too far off to tell.

use core::ops::Range;

use bevy::prelude::*;

use super::{
    chunk::{self, ChunkMesh},
    lists::Lists,
};
use crate::{
    geometry::{
        centre_line::CentreLine,
        lerp,
        simplify::{distance_to_segment, kept_points},
        strip::StripVertex,
    },
    render::memory::pool::PoolWriter,
};

/// A path with looks is simplified only while it reaches at most this many tolerances from its centre.
/// Dropping points turns its cuts and patterns a little, which a wider one would show.
pub(in crate::render) const REACH_IN_TOLERANCES: f32 = 48.0;
/// The most that a channel of a point's colour may stray.
const COLOR_TOLERANCE: f32 = 1.0 / 256.0;

/// A flat chunk within `tolerance` of the whole one, unless that saves less than a third.
pub(super) fn build(
    (line, segments): (CentreLine, Range<usize>),
    lists: Option<&Lists>,
    (tolerance, keeps_looks): (f32, bool),
    writer: &mut PoolWriter,
) -> Option<ChunkMesh> {
    let (before, after) = (line.before(segments.start), line.after(segments.end - 1));
    // A borrowed heading cannot be found again from the chunk's own points.
    if [before, after].into_iter().flatten().any(|segment| line.own_heading(segment).is_none()) {
        return None;
    }
    let own = (segments.start..=segments.end).chain(after.map(|segment| segment + 1));
    let indices: Vec<usize> =
        before.into_iter().chain(own.map(|at| line.point_index(at))).collect();
    let points: Vec<Vec3> = indices.iter().map(|&index| line.points[index]).collect();
    let [leads, tails] = [before, after].map(|neighbour| usize::from(neighbour.is_some()));
    let mut distances = vec![0.0; points.len()];
    for at in leads + 1..points.len() {
        distances[at] = distances[at - 1] + points[at].distance(points[at - 1]);
    }

    let error = |[start, end]: [usize; 2], at: usize| {
        let offset = distance_to_segment([points[start], points[end]], points[at]);
        if !keeps_looks {
            return offset;
        }
        let arc = distances[end] - distances[start];
        let share = (distances[at] - distances[start]) / arc.max(f32::MIN_POSITIVE);
        let in_lists = [start, at, end].map(|at| indices[at]);
        let of_lists = lists.map_or(0.0, |lists| list_error(lists, in_lists, share) * tolerance);
        // A chord that is too short for its arc is split where it strays most.
        let too_short = f32::from(arc - points[start].distance(points[end]) > tolerance);
        offset.max(of_lists) + too_short * 2.0 * tolerance
    };
    // The segments that meet other chunks stay, so that any two LODs fit together. So do those that
    // turn a cap which is not round.
    let [first, last] = [leads, tails].map(|meets| (2 * meets).max(keeps_looks.into()));
    let free = [first, (points.len() - 1).checked_sub(last).filter(|&end| end >= first)?];
    let kept =
        (0..first).chain(kept_points(free, tolerance, error)).chain(free[1] + 1..points.len());
    let kept: Vec<usize> = kept.collect();
    let own = leads..kept.len() - 1 - tails;
    if own.len() * 3 > segments.len() * 2 {
        return None;
    }

    let keep_distances = |vertices: &mut [StripVertex]| {
        let own = vertices[1..].iter_mut().zip(&kept[leads..]).filter(|_| keeps_looks);
        own.for_each(|(vertex, &at)| vertex.distance = distances[at]);
    };
    let points: Vec<Vec3> = kept.iter().map(|&at| points[at]).collect();
    let line = CentreLine::new(&points, false);
    Some(chunk::build((line, own), (lists, |at| indices[kept[at]]), keep_distances, writer)?.0)
}

/// How far, in tolerances, the middle point's width and colour are from a blend of the other two.
fn list_error(lists: &Lists, indices: [usize; 3], share: f32) -> f32 {
    let [start, at, end] = indices;
    let Lists { widths, widest, colors, .. } = lists;
    let of_width = widths.get(at).map_or(0.0, |width| {
        (width - lerp(widths[start], widths[end], share)).abs() / widest * REACH_IN_TOLERANCES
    });
    let of_color = colors.list.get(at).map_or(0.0, |_| {
        let [start, own, end] = indices.map(|index| Vec4::from(colors.list[index]));
        (own - lerp(start, end, share)).abs().max_element() / COLOR_TOLERANCE
    });
    of_width.max(of_color)
}
