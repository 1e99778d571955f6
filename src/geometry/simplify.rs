//! Drops the points that barely change a line.

use glam::Vec3;

/// How far along the segment, from 0 to 1, its nearest point to `point` lies.
#[inline]
pub(crate) fn nearest_fraction([start, end]: [Vec3; 2], point: Vec3) -> f32 {
    let step = end - start;
    ((point - start).dot(step) / step.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// The points that keep the line within `tolerance` of itself, by Douglas and Peucker's method.
pub(crate) fn simplify(points: &[Vec3], tolerance: f32) -> Vec<Vec3> {
    let mut kept: Vec<Vec3> = points.first().into_iter().copied().collect();
    let mut start = 0;
    let mut ends: Vec<usize> = (points.len() > 1).then(|| points.len() - 1).into_iter().collect();
    while let Some(&end) = ends.last() {
        let chord = [points[start], points[end]];
        let mut worst = (tolerance * tolerance, None);
        for (index, &point) in points.iter().enumerate().take(end).skip(start + 1) {
            let error =
                point.distance_squared(chord[0].lerp(chord[1], nearest_fraction(chord, point)));
            if error > worst.0 {
                worst = (error, Some(index));
            }
        }
        if let Some(index) = worst.1 {
            ends.push(index);
        } else {
            kept.push(points[end]);
            start = end;
            ends.pop();
        }
    }
    kept
}
