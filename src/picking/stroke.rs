//! Finds where a beam hits one path.

use bevy::prelude::*;

use super::beam::{Beam, Sphere};
use crate::{
    PathCap, PathMeasure, PathTrim,
    geometry::{arc_length::LinePosition, lerp, simplify::nearest_fraction},
    query::PathQueryItem,
};

/// Depths that differ by less than this share are those of one surface.
pub(super) const SAME_DEPTH: f32 = 2e-4;

pub(super) struct Stroke<'a> {
    pub measure: PathMeasure<'a>,
    pub shown: PathTrim,
    pub widths: &'a [f32],
    pub outline: f32,
    pub min_pixels: f32,
    pub reach: f32,
}

/// The width of a path's outline, and its least width in pixels.
pub(super) fn edge_widths(source: &PathQueryItem) -> [f32; 2] {
    [
        source.outline.map_or(0.0, |outline| outline.width),
        source.min_pixels.map_or(0.0, |least| least.0),
    ]
}

/// How far a stroke reaches from its centre line, at the corner of a square cap.
pub(super) fn reach(source: &PathQueryItem) -> f32 {
    let widest = source.widths.map_or(1.0, |widths| widths.iter().copied().fold(0.0, f32::max));
    (source.path.width / 2.0 * widest + edge_widths(source)[0]) * core::f32::consts::SQRT_2
}

impl Stroke<'_> {
    /// Looks straight down at where the beam meets the terrain.
    pub fn hit_on_terrain(&self, beam: Beam, depth: f32) -> Option<(f32, LinePosition)> {
        let PathMeasure { path, placing, .. } = self.measure;
        let bounds = path.points.bvh().bounds()?.transformed(&placing);
        let above = beam
            .ray
            .get_point(depth)
            .with_y(bounds.max.y + (bounds.max - bounds.min).length() + path.width);
        Some((depth, self.hit(beam.down_from(above, depth))?.1))
    }

    /// The depth of the hit, and the place on the centre line beside it.
    pub fn hit(&self, beam: Beam) -> Option<(f32, LinePosition)> {
        let PathMeasure { path, placing, .. } = self.measure;
        let may_touch = |bounds| {
            let sphere = Sphere::round(bounds, self.reach, &placing);
            beam.may_touch(&Sphere { min_pixels: self.min_pixels, ..sphere })
        };
        let into_own = placing.inverse();
        let own_ray = (
            into_own.transform_point3(beam.ray.origin),
            into_own.transform_vector3(*beam.ray.direction),
        );
        let laps = [0.0, path.length()].into_iter().take(if path.line().closed { 2 } else { 1 });
        let on_segment = |segment| {
            let hits =
                laps.clone().filter_map(|lap| self.hit_on_segment(segment, lap, beam, own_ray));
            hits.min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let at_least = |bounds| if may_touch(bounds) { 0.0 } else { f32::INFINITY };
        Some(path.points.bvh().least(0..path.line().segment_count(), at_least, on_segment)?.1)
    }

    /// Gives first a figure by which to choose among hits: the nearer, and then the more central.
    fn hit_on_segment(
        &self,
        segment: usize,
        lap: f32,
        beam: Beam,
        (origin, direction): (Vec3, Vec3),
    ) -> Option<(f32, (f32, LinePosition))> {
        let PathMeasure { path, placing, .. } = self.measure;
        let line = path.line();
        let ([start, end], length) = (line.ends(segment), line.length_of(segment));
        let before = path.points.arc_lengths().distance_to(LinePosition { segment, fraction: 0.0 })
            as f32
            + lap;
        let (from, to) = (self.shown.from - before, self.shown.to - before);
        if from > length || to < 0.0 {
            return None;
        }
        let heading = line.own_heading(segment).unwrap_or(Vec2::X);
        let sideways = heading.perp().extend(0.0).xzy();
        let forward = (end - start).try_normalize().unwrap_or(heading.extend(0.0).xzy());
        let place_at =
            |along: f32| LinePosition { segment, fraction: along / length.max(f32::MIN_POSITIVE) };
        let shown = [from.max(0.0), to.min(length)];

        let normal = sideways.cross(forward);
        let depth = (start - origin).dot(normal) / direction.dot(normal);
        let meets_plane = depth > 0.0 && depth.is_finite();
        let from_start = origin + direction * depth - start;
        let along = from_start.dot(forward).clamp(shown[0], shown[1]);
        let away = vec2(from_start.dot(forward) - along, from_start.dot(sideways));
        let factors = self.widths.get(segment).zip(self.widths.get(line.point_index(segment + 1)));
        let radius =
            path.width / 2.0 * factors.map_or(1.0, |(&a, &b)| lerp(a, b, place_at(along).fraction));
        let is_at_a_cap =
            if away.x < 0.0 { from >= 0.0 } else { to <= length + 1e-6 * self.shown.to };
        let is_whole_loop = line.closed && self.shown.to >= self.shown.from + path.length();
        let is_inside = match if is_at_a_cap && !is_whole_loop { path.cap } else { PathCap::Round }
        {
            PathCap::Round => away.length() <= radius + self.outline,
            PathCap::Square => away.abs().max_element() <= radius + self.outline,
            PathCap::Butt => away.x.abs() <= self.outline && away.y.abs() <= radius + self.outline,
        };
        if meets_plane && is_inside {
            let rank = depth
                * (1.0
                    + SAME_DEPTH * away.length() / (radius + self.outline).max(f32::MIN_POSITIVE));
            return Some((rank, (depth, place_at(along))));
        }

        // Seen along the beam, the centre line is a segment and the beam is a point.
        let ends =
            shown.map(|along| placing.transform_point3(start + forward * along) - beam.ray.origin);
        let seen = ends.map(|end| end.reject_from_normalized(*beam.ray.direction));
        let share = nearest_fraction(seen, Vec3::ZERO);
        let (miss, near_depth) = (
            seen[0].lerp(seen[1], share).length(),
            ends[0].lerp(ends[1], share).dot(*beam.ray.direction),
        );
        let depth = if meets_plane && depth < 2.0 * near_depth { depth } else { near_depth };
        let slack = beam.slack(near_depth, self.min_pixels);
        (near_depth > 0.0 && miss <= slack).then(|| {
            (
                depth * (1.0 + SAME_DEPTH * (1.0 + miss / slack)),
                (depth, place_at(lerp(shown[0], shown[1], share))),
            )
        })
    }
}
