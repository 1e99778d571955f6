//! Drops the points that barely change a line.

use glam::Vec3;

/// How far along the segment, from 0 to 1, its nearest point to `point` lies.
#[inline]
pub(crate) fn nearest_fraction([start, end]: [Vec3; 2], point: Vec3) -> f32 {
    let step = end - start;
    ((point - start).dot(step) / step.length_squared().max(f32::MIN_POSITIVE)).clamp(0.0, 1.0)
}

/// For each point, the tolerance below which the line needs it, by Douglas and Peucker's method.
/// That is infinite for its ends, and counts as 0 up to `least`.
pub(crate) fn importances(points: &[Vec3], least: f32) -> Vec<f32> {
    let mut importances = vec![0.0; points.len()];
    let Some(last) = points.len().checked_sub(1) else { return importances };
    (importances[0], importances[last]) = (f32::INFINITY, f32::INFINITY);
    let mut chords = vec![[0, last]];
    while let Some([start, end]) = chords.pop() {
        let chord = [points[start], points[end]];
        let mut worst = (least * least, None);
        for (index, &point) in points.iter().enumerate().take(end).skip(start + 1) {
            let error =
                point.distance_squared(chord[0].lerp(chord[1], nearest_fraction(chord, point)));
            if error > worst.0 {
                worst = (error, Some(index));
            }
        }
        if let (error, Some(index)) = worst {
            importances[index] = error.sqrt().min(importances[start]).min(importances[end]);
            chords.extend([[start, index], [index, end]]);
        }
    }
    importances
}
