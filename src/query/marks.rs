//! Places a mark at an end of the range that a trim shows.

use bevy::prelude::*;

use super::PathQueryItem;
use crate::{
    fault::channels,
    geometry::{
        arc_length::LinePosition, centre_line::CentreLine, lerp, simplify::nearest_fraction,
    },
    looks::marks::PathMark,
};

pub(crate) struct PlacedMark {
    /// A dot's or ring's centre, or the middle of an arrowhead's base.
    pub position: Vec3,
    pub direction: Vec3,
    /// Outer radius and band, or length and half width.
    pub sizes: Vec2,
    pub color: Vec4,
    /// How much of the path an arrowhead takes from the line.
    pub covered: f32,
    /// Whether it had room for its full size, and whether no corner lies beneath it.
    pub is_whole: bool,
    pub is_straight: bool,
}

impl PlacedMark {
    /// Places `mark` at the distance `at` along a path of `length`, where it may cover `room` of the
    /// path. `None` if it has no size there.
    pub fn new(
        mark: PathMark,
        source: &PathQueryItem,
        length: f32,
        [at, room]: [f32; 2],
        is_start: bool,
    ) -> Option<Self> {
        let line = source.path.line();
        let last = line.segment_count().checked_sub(1)?;
        let along = if line.closed && length > 0.0 { at.rem_euclid(length) } else { at };
        // After an edit the arc-length table reads every point, which a mark on the path's own end can spare.
        let place = if along <= 0.0 {
            LinePosition { segment: 0, fraction: 0.0 }
        } else if along >= length {
            LinePosition { segment: last, fraction: 1.0 }
        } else {
            source.path.points.arc_lengths().place_within(line, along.into())?
        };
        let ends = [place.segment, line.point_index(place.segment + 1)];
        let factor = source
            .widths
            .as_ref()
            .map_or(1.0, |widths| lerp(widths[ends[0]], widths[ends[1]], place.fraction));
        let tint = source.colors.as_ref().map_or(Vec4::ONE, |colors| {
            let [from, to] = ends.map(|index| Vec4::from(channels(&colors[index])));
            lerp(from, to, place.fraction)
        });
        let changed = source.color_change.filter(|change| along > change.at);
        let color = changed.map_or(Vec4::from(channels(&source.path.color)) * tint, |change| {
            channels(&change.color).into()
        });

        let (sizes, tip) = (mark.sizes() * source.path.width * factor, place.position(line));
        let mut placed = Self {
            position: tip,
            direction: Vec3::X,
            sizes,
            color,
            covered: 0.0,
            is_whole: true,
            is_straight: true,
        };
        if let PathMark::Arrow { .. } = mark {
            (placed.position, placed.covered) = walk_away(line, place, is_start, sizes.x, room);
            placed.direction = (tip - placed.position).try_normalize()?;
            placed.is_straight = placed.covered <= 1.000_01 * tip.distance(placed.position);
            let share = tip.distance(placed.position) / sizes.x;
            (placed.sizes, placed.is_whole) = (sizes * share, share > 0.9999);
        }
        (placed.sizes.x > 0.0).then_some(placed)
    }
}

/// Walks at most `limit` from `start` to the first point that is `reach` away in a straight line,
/// so that an arrowhead's base lies on the path even round a corner. Failing that, it gives the
/// farthest point. Also returns the distance walked.
fn walk_away(
    line: CentreLine,
    start: LinePosition,
    forward: bool,
    reach: f32,
    limit: f32,
) -> (Vec3, f32) {
    let origin = start.position(line);
    let (mut here, mut walked, mut farthest) = (origin, 0.0, (origin, 0.0));
    let next_segment =
        |&segment: &usize| if forward { line.after(segment) } else { line.before(segment) };
    for segment in
        core::iter::successors(Some(start.segment), next_segment).take(line.segment_count() + 1)
    {
        let next = here.move_towards(line.ends(segment)[usize::from(forward)], limit - walked);
        if next.distance(origin) >= reach {
            let foot = here.lerp(next, nearest_fraction([here, next], origin));
            let direction = (next - foot).normalize_or_zero();
            let (along, from_origin) =
                ((foot - origin).dot(direction), foot.distance_squared(origin));
            let base = foot
                + direction
                    * ((along * along + reach * reach - from_origin).max(0.0).sqrt() - along);
            return (base, walked + here.distance(base));
        }
        walked += here.distance(next);
        here = next;
        if here.distance(origin) > farthest.0.distance(origin) {
            farthest = (here, walked);
        }
        if walked >= limit {
            break;
        }
    }
    // A head that has shrunk to all its room leaves no shaft.
    if farthest.0 == here { (here, limit) } else { farthest }
}
