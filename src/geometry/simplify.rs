//! Drops the points that barely change a line.

use core::ops::Range;

use glam::Vec3;

use super::centre_line::CentreLine;

/// How far along the segment, from 0 to 1, its nearest point to `point` lies.
#[inline]
pub(crate) fn nearest_fraction([start, end]: [Vec3; 2], point: Vec3) -> f32 {
    let step = end - start;
    ((point - start).dot(step) / step.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// How far `point` is from a segment.
#[inline]
pub(crate) fn distance_to_segment(ends: [Vec3; 2], point: Vec3) -> f32 {
    point.distance(ends[0].lerp(ends[1], nearest_fraction(ends, point)))
}

/// The indices from `first` to `last` that a line needs, by Douglas and Peucker's method.
/// `error(chord, index)` is what it costs to drop a point for the chord between two others.
pub(crate) fn kept_points(
    [first, last]: [usize; 2],
    tolerance: f32,
    error: impl Fn([usize; 2], usize) -> f32,
) -> Vec<usize> {
    let (mut kept, mut ends) = (vec![first], Vec::from_iter((last > first).then_some(last)));
    while let (Some(&start), Some(&end)) = (kept.last(), ends.last()) {
        let errors = (start + 1..end).map(|index| (error([start, end], index), index));
        match errors.reduce(|worst, next| if next.0 > worst.0 { next } else { worst }) {
            Some((error, index)) if error > tolerance => ends.push(index),
            _ => kept.extend(ends.pop()),
        }
    }
    kept
}

/// A part of a line with fewer points, and the neighbour at either end that it has.
pub(crate) struct Simplified {
    pub points: Vec<Vec3>,
    /// Where each point is in the whole line.
    pub indices: Vec<usize>,
    /// The segments between those points that stand for the part.
    pub segments: Range<usize>,
    /// How far along the whole part each of their points lies, if distances are kept.
    pub distances: Vec<f32>,
}

impl Simplified {
    /// `segments` of a line to within `tolerance`, unless that saves less than a third.
    ///
    /// With `value_error`, it keeps distances too. `value_error([start, point, end], share)` is how many
    /// tolerances a point's own values lie from a blend of those at the ends of a chord.
    pub fn new(
        (line, segments): (CentreLine, Range<usize>),
        tolerance: f32,
        value_error: Option<impl Fn([usize; 3], f32) -> f32>,
    ) -> Option<Self> {
        let neighbours @ [before, after] =
            [line.before(segments.start), line.after(segments.end - 1)];
        // A borrowed heading cannot be found again from the part's own points.
        if neighbours.into_iter().flatten().any(|segment| line.own_heading(segment).is_none()) {
            return None;
        }
        let own = (segments.start..=segments.end).chain(after.map(|segment| segment + 1));
        let indices = Vec::from_iter(before.into_iter().chain(own.map(|at| line.point_index(at))));
        let points: Vec<Vec3> = indices.iter().map(|&index| line.points[index]).collect();
        let [leads, tails] = neighbours.map(|neighbour| usize::from(neighbour.is_some()));
        let mut distances = vec![0.0; points.len()];
        for at in leads + 1..points.len() {
            distances[at] = distances[at - 1] + points[at].distance(points[at - 1]);
        }

        let error = |[start, end]: [usize; 2], at: usize| {
            let offset = distance_to_segment([points[start], points[end]], points[at]);
            let Some(value_error) = &value_error else { return offset };
            let arc = distances[end] - distances[start];
            let share = (distances[at] - distances[start]) / arc.max(f32::MIN_POSITIVE);
            let of_values = value_error([start, at, end].map(|at| indices[at]), share) * tolerance;
            // A chord that is too short for its arc is split where it strays most.
            let too_short = f32::from(arc - points[start].distance(points[end]) > tolerance);
            offset.max(of_values) + too_short * 2.0 * tolerance
        };
        // The segments that meet other parts stay, so that any two fit together. So do those that
        // turn a cap which is not round.
        let [first, last] =
            [leads, tails].map(|meets| (2 * meets).max(value_error.is_some().into()));
        let free = [first, (points.len() - 1).checked_sub(last).filter(|&end| end >= first)?];
        let kept =
            (0..first).chain(kept_points(free, tolerance, error)).chain(free[1] + 1..points.len());
        let kept: Vec<usize> = kept.collect();
        let own = leads..kept.len() - 1 - tails;
        let with_distances = kept[leads..].iter().filter(|_| value_error.is_some());
        (own.len() * 3 <= segments.len() * 2).then(|| Self {
            points: kept.iter().map(|&at| points[at]).collect(),
            indices: kept.iter().map(|&at| indices[at]).collect(),
            segments: own,
            distances: with_distances.map(|&at| distances[at]).collect(),
        })
    }
}
