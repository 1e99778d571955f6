//! Makes paths from curves and shapes, and reshapes them.

use core::{f32::consts::TAU, ops::Range};

use bevy::prelude::*;

use super::{WidePath, points::PathPoint};
use crate::geometry::{
    fan, lerp,
    simplify::{distance_to_segment, kept_points, nearest_fraction},
};

/// Keeps a circle within 0.03% of its radius.
const SEGMENTS_IN_A_TURN: f32 = 128.0;
/// A curve is first cut into this many stretches, so that one that bends back is not taken for straight.
const FIRST_STRETCHES: u32 = 61;
/// Bounds the points of a curve that never meets the tolerance, to about a million.
const MOST_HALVINGS: u32 = 14;
/// Simplifying takes quadratic time at worst, so a long path is done in stretches.
const POINTS_SIMPLIFIED_TOGETHER: usize = 1024;

impl WidePath {
    /// A path that stays within `tolerance` of a Bevy [`Curve`] or spline, of [`Vec2`] or [`Vec3`].
    /// For a curve with no end it logs an error, and has no points.
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_wide_path::prelude::*;
    /// let controls = [vec2(0.0, 0.0), vec2(8.0, 0.0), vec2(0.0, 8.0), vec2(8.0, 8.0)];
    /// let bend = WidePath::from_curve(CubicBezier::new([controls]).to_curve()?, 0.01);
    /// # Ok::<(), BevyError>(())
    /// ```
    pub fn from_curve<P: PathPoint>(curve: impl Curve<P>, tolerance: f32) -> Self {
        let domain = curve.domain();
        if !domain.is_bounded() {
            error!("cannot make a path of a curve with no end: its domain is {domain:?}");
            return Self::default();
        }
        let sample =
            |share: f32| curve.sample_clamped(lerp(domain.start(), domain.end(), share)).to_vec3();
        let mut points = vec![sample(0.0)];
        for stretch in 0..FIRST_STRETCHES {
            let [start, end] =
                [stretch, stretch + 1].map(|bound| bound as f32 / FIRST_STRETCHES as f32);
            flatten(&sample, start..end, tolerance / 2.0, MOST_HALVINGS, &mut points);
        }
        Self::new(points).simplified(tolerance / 2.0)
    }

    /// A closed circle round the origin.
    pub fn circle(radius: f32) -> Self {
        let sectors = SEGMENTS_IN_A_TURN as u32;
        Self::new(fan::rim(Vec2::X * radius, TAU, sectors).take(sectors as usize)).with_closed(true)
    }

    /// An arc round the origin, of a whole turn at most. Angles are in radians, from +X toward +Z.
    pub fn arc(radius: f32, start: f32, end: f32) -> Self {
        let angle = (end - start).clamp(-TAU, TAU);
        Self::new(fan::rim(Vec2::from_angle(start) * radius, angle, segments_for(angle)))
    }

    /// A closed rectangle round the origin, of `size` along X and Z.
    pub fn rectangle(size: Vec2) -> Self {
        let corners = [vec2(-0.5, -0.5), vec2(0.5, -0.5), vec2(0.5, 0.5), vec2(-0.5, 0.5)];
        Self::new(corners.map(|corner| corner * size)).with_closed(true)
    }

    /// Curves the path through its own points, to within `tolerance`.
    #[must_use]
    pub fn smoothed(self, tolerance: f32) -> Self {
        self.with_corners(|corners, points| {
            let tangent = |&[before, here, after]: &[Vec3; 3]| {
                ((here - before).normalize_or_zero() + (after - here).normalize_or_zero())
                    .normalize_or_zero()
            };
            for (index, corner @ &[_, start, end]) in corners.iter().enumerate() {
                // Handles that go by the segment's own length do not overshoot where spacing is uneven.
                let handle = start.distance(end) / 3.0;
                let next = &corners[(index + 1) % corners.len()];
                let bend = CubicSegment::new_bezier([
                    start,
                    start + tangent(corner) * handle,
                    end - tangent(next) * handle,
                    end,
                ]);
                points.push(start);
                flatten(
                    &|share| bend.position(share),
                    0.0..1.0,
                    tolerance,
                    MOST_HALVINGS / 2,
                    points,
                );
                points.pop();
            }
        })
    }

    /// Rounds each corner to `radius`, or to less where its segments are too short for that.
    #[must_use]
    pub fn rounded(self, radius: f32) -> Self {
        let closed = self.closed;
        self.with_corners(|corners, points| {
            for &[before, here, after] in corners {
                let [incoming, outgoing] =
                    [here - before, after - here].map(Vec3::normalize_or_zero);
                let Some(axis) = incoming.cross(outgoing).try_normalize().filter(|_| radius > 0.0)
                else {
                    points.push(here);
                    continue;
                };
                let angle = incoming.cross(outgoing).length().atan2(incoming.dot(outgoing));
                let cut = (radius * (angle / 2.0).tan())
                    .min(here.distance(before).min(here.distance(after)) / 2.0);
                let (start, inward) = (here - incoming * cut, axis.cross(incoming));
                let arc = fan::rim(Vec2::X, angle, segments_for(angle));
                points.extend(arc.map(|unit| {
                    start
                        + (incoming * unit.y + inward * (1.0 - unit.x)) * cut / (angle / 2.0).tan()
                }));
            }
            // Where two arcs meet, rounding would leave a step that points anywhere.
            let meet = |a: Vec3, b: Vec3| a.distance(b) <= 1e-5 * b.length().max(radius.min(1.0));
            points.dedup_by(|a, b| meet(*a, *b));
            if let [first, _, .., last] = points[..]
                && closed
                && meet(first, last)
            {
                points.pop();
            }
        })
    }

    /// Drops the points without which the path stays within `tolerance` of itself.
    #[must_use]
    pub fn simplified(mut self, tolerance: f32) -> Self {
        let points = self.points();
        let mut kept: Vec<Vec3> = points.first().into_iter().copied().collect();
        for first in (0..points.len()).step_by(POINTS_SIMPLIFIED_TOGETHER) {
            let last = (first + POINTS_SIMPLIFIED_TOGETHER).min(points.len() - 1);
            let error = |chord: [usize; 2], at: usize| {
                distance_to_segment(chord.map(|end| points[end]), points[at])
            };
            kept.extend(
                kept_points([first, last], tolerance, error)[1..].iter().map(|&at| points[at]),
            );
        }
        self.set_points(kept);
        self
    }

    /// Replaces the points with what `reshape` makes of each distinct one and its two neighbours.
    /// An end is its own neighbour.
    fn with_corners(mut self, reshape: impl FnOnce(&[[Vec3; 3]], &mut Vec<Vec3>)) -> Self {
        let mut distinct = self.points().to_vec();
        distinct.dedup();
        if self.closed && distinct.len() > 1 && distinct.first() == distinct.last() {
            distinct.pop();
        }
        let (Some(&first), Some(&last)) = (distinct.first(), distinct.last()) else { return self };
        let [lead, tail] = if self.closed { [last, first] } else { [first, last] };
        let corners: Vec<[Vec3; 3]> =
            [&[lead], &distinct[..], &[tail]].concat().array_windows().copied().collect();
        let mut points = Vec::new();
        reshape(&corners, &mut points);
        points.dedup();
        self.set_points(points);
        self
    }
}

fn segments_for(angle: f32) -> u32 {
    (angle.abs() / TAU * SEGMENTS_IN_A_TURN).ceil().max(1.0) as u32
}

/// Adds the points of a curve after the start of `shares`, halving it until it is straight enough.
fn flatten(
    curve: &impl Fn(f32) -> Vec3,
    shares: Range<f32>,
    tolerance: f32,
    halvings: u32,
    points: &mut Vec<Vec3>,
) {
    let chord = [shares.start, shares.end].map(curve);
    let strays = |share: f32| {
        let point = curve(lerp(shares.start, shares.end, share));
        // The farthest point may lie between these samples.
        point.distance(chord[0].lerp(chord[1], nearest_fraction(chord, point))) > 0.8 * tolerance
    };
    if halvings > 0 && chord[0].is_finite() && [0.15, 0.35, 0.5, 0.65, 0.85].into_iter().any(strays)
    {
        let middle = shares.start.midpoint(shares.end);
        flatten(curve, shares.start..middle, tolerance, halvings - 1, points);
        flatten(curve, middle..shares.end, tolerance, halvings - 1, points);
    } else {
        points.push(chord[1]);
    }
}
