//! Turns a distance along a path into a place on it.

use glam::Vec3;

use super::centre_line::CentreLine;

/// A place on a line: `fraction` of the way along `segment`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Place {
    pub segment: usize,
    pub fraction: f32,
}

impl Place {
    pub fn position(self, line: CentreLine) -> Vec3 {
        let [start, end] = line.ends(self.segment);
        start.lerp(end, self.fraction)
    }
}

/// The distance to each point, and then back round to the first, so it serves open and closed.
#[derive(Clone, Debug)]
pub(crate) struct Ruler(Box<[f64]>);

impl Ruler {
    pub fn new(points: &[Vec3]) -> Self {
        let line = CentreLine::new(points, true);
        let mut distance = 0.0;
        let ends = (0..line.segment_count()).map(|segment| {
            distance += f64::from(line.length_of(segment));
            distance
        });
        Self([0.0].into_iter().chain(ends).collect())
    }

    pub fn length(&self, line: CentreLine) -> f64 {
        self.0[line.segment_count()]
    }

    pub fn distance_to(&self, place: Place) -> f64 {
        let (start, end) = (self.0[place.segment], self.0[place.segment + 1]);
        start + (end - start) * f64::from(place.fraction)
    }

    /// The place at `distance`, which wraps on a closed line and stops at the ends of an open one.
    pub fn place_at(&self, line: CentreLine, distance: f64) -> Option<Place> {
        let length = self.length(line);
        let distance =
            if line.closed && length > 0.0 { distance.rem_euclid(length) } else { distance };
        self.place_within(line, distance)
    }

    /// The place at `distance`, which stops at the ends of any line.
    #[inline]
    pub fn place_within(&self, line: CentreLine, distance: f64) -> Option<Place> {
        let last = line.segment_count().checked_sub(1)?;
        let segment = self.0[1..=last].partition_point(|&start| start <= distance);
        let (start, end) = (self.0[segment], self.0[segment + 1]);
        let fraction = if end > start { (distance - start) / (end - start) } else { 0.0 };
        Some(Place { segment, fraction: (fraction as f32).clamp(0.0, 1.0) })
    }
}
