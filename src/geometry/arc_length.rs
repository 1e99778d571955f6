//! Turns a distance along a path into a place on it.

use glam::Vec3;

use super::{centre_line::CentreLine, lerp};

/// A place on a line: `fraction` of the way along `segment`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct LinePosition {
    pub segment: usize,
    pub fraction: f32,
}

impl LinePosition {
    pub fn position(self, line: CentreLine) -> Vec3 {
        let [start, end] = line.ends(self.segment);
        lerp(start, end, self.fraction)
    }
}

/// It serves a line both open and closed.
#[derive(Clone, Debug)]
pub(crate) struct ArcLengthTable {
    /// To each point, and then back round to the first.
    distances: Box<[f64]>,
    /// Open and closed. Animations ask in every frame, and the list may lie anywhere in memory.
    lengths: [f32; 2],
}

impl ArcLengthTable {
    pub fn new(points: &[Vec3]) -> Self {
        let line = CentreLine::new(points, true);
        let mut distance = 0.0;
        let ends = (0..line.segment_count()).map(|segment| {
            distance += f64::from(line.length_of(segment));
            distance
        });
        let distances: Box<[f64]> = [0.0].into_iter().chain(ends).collect();
        let lengths = [false, true]
            .map(|closed| distances[CentreLine::new(points, closed).segment_count()] as f32);
        Self { distances, lengths }
    }

    #[inline]
    pub fn length(&self, line: CentreLine) -> f32 {
        self.lengths[usize::from(line.closed)]
    }

    pub fn distance_to(&self, place: LinePosition) -> f64 {
        let (start, end) = (self.distances[place.segment], self.distances[place.segment + 1]);
        start + (end - start) * f64::from(place.fraction)
    }

    /// `distance`, wrapped on a closed line and stopped at the ends of an open one.
    pub fn fit(&self, line: CentreLine, distance: f64) -> f64 {
        let length = self.distances[line.segment_count()];
        if line.closed && length > 0.0 {
            distance.rem_euclid(length)
        } else {
            distance.max(0.0).min(length)
        }
    }

    /// The place at `distance`, once that is [fitted](Self::fit) to the line.
    pub fn place_at(&self, line: CentreLine, distance: f64) -> Option<LinePosition> {
        self.place_within(line, self.fit(line, distance))
    }

    /// The place at `distance`, which stops at the ends of any line.
    #[inline]
    pub fn place_within(&self, line: CentreLine, distance: f64) -> Option<LinePosition> {
        let last = line.segment_count().checked_sub(1)?;
        let segment = self.distances[1..=last].partition_point(|&start| start <= distance);
        let (start, end) = (self.distances[segment], self.distances[segment + 1]);
        let fraction = if end > start { (distance - start) / (end - start) } else { 0.0 };
        Some(LinePosition { segment, fraction: (fraction as f32).clamp(0.0, 1.0) })
    }
}
