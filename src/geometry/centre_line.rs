//! A path's points, seen as segments.

use glam::{Vec2, Vec3, Vec3Swizzles};

/// The line through a path's points. A lone point is one segment of no length.
#[derive(Clone, Copy)]
pub(crate) struct CentreLine<'a> {
    pub points: &'a [Vec3],
    pub closed: bool,
}

impl<'a> CentreLine<'a> {
    pub fn new(points: &'a [Vec3], closed: bool) -> Self {
        let closed = closed && points.len() > 1;
        Self { points, closed }
    }

    pub fn segment_count(self) -> usize {
        match self.points.len() {
            count if self.closed || count < 2 => count,
            count => count - 1,
        }
    }

    /// The index of the point where `segment` starts. One past the last segment gives its end.
    #[inline]
    pub fn point_index(self, segment: usize) -> usize {
        if segment < self.points.len() { segment } else { 0 }
    }

    #[inline]
    pub fn ends(self, segment: usize) -> [Vec3; 2] {
        [self.points[segment], self.points[self.point_index(segment + 1)]]
    }

    pub fn length_of(self, segment: usize) -> f32 {
        let [start, end] = self.ends(segment);
        start.distance(end)
    }

    pub fn before(self, segment: usize) -> Option<usize> {
        let last = self.closed.then(|| self.segment_count() - 1);
        segment.checked_sub(1).or(last)
    }

    pub fn after(self, segment: usize) -> Option<usize> {
        let next = (segment + 1 < self.segment_count()).then_some(segment + 1);
        next.or(self.closed.then_some(0))
    }

    /// The direction of `segment` seen from above, if it moves over the ground at all.
    pub fn own_heading(self, segment: usize) -> Option<Vec2> {
        let [start, end] = self.ends(segment);
        heading_of((end - start).xz())
    }

    /// As [`Self::own_heading`], but a segment that stands still takes the heading before it, or
    /// else the first after it. A path that never moves faces +X, as in SVG.
    pub fn heading(self, segment: usize) -> Vec2 {
        let earlier = (0..=segment).rev();
        let mut later = segment + 1..self.segment_count();
        let own = |segment| self.own_heading(segment);
        let found = if self.closed {
            earlier.chain(later.rev()).find_map(own)
        } else {
            earlier.into_iter().find_map(own).or_else(|| later.find_map(own))
        };
        found.unwrap_or(Vec2::X)
    }
}

/// A step shorter than this has no direction that `f32` can hold.
pub(crate) const LEAST_STEP: f32 = 1e-18;

fn heading_of(step: Vec2) -> Option<Vec2> {
    let length = step.length();
    (length > LEAST_STEP).then(|| step * (1.0 / length))
}
