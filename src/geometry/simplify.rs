//! Drops the points that barely change a line.

use glam::Vec3;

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
