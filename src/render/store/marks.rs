//! Places the marks at the ends of the stretch that shows.

use bevy::prelude::*;

use crate::{
    geometry::{centre_line::CentreLine, lerp, ruler::Place, simplify::nearest_fraction},
    prelude::*,
    render::layout::{MARK_TEXELS, Texel, float_texel},
    source::{Fault, SourceItem, channels, check_sizes},
};

pub(super) struct PlacedMark {
    /// A dot's or ring's centre, or the middle of an arrowhead's base.
    pub position: Vec3,
    direction: Vec3,
    /// Outer radius and band, or length and half width.
    sizes: Vec2,
    color: Vec4,
    /// The distance along the path at which the line now stops.
    pub shaft_end: f32,
    /// Whether it is an arrowhead with no corner beneath it.
    pub is_straight_head: bool,
}

impl PlacedMark {
    /// Places `mark` at the distance `at` along a path of `length`, for a stretch that runs from
    /// there to `other_end`. `backward` is for the mark at the start.
    pub fn new(
        mark: PathMark,
        source: &SourceItem,
        length: f32,
        [at, other_end]: [f32; 2],
        backward: bool,
    ) -> Result<Option<Self>, Fault> {
        let line = source.path.line();
        let Some(last) = line.segment_count().checked_sub(1) else { return Ok(None) };
        let along = if line.closed && length > 0.0 { at.rem_euclid(length) } else { at };
        // After an edit the ruler reads every point, which a mark on the path's own end can spare.
        let place = if along <= 0.0 {
            Some(Place { segment: 0, fraction: 0.0 })
        } else if along >= length {
            Some(Place { segment: last, fraction: 1.0 })
        } else {
            source.path.points.ruler().place_within(line, along.into())
        };
        let Some(place) = place else { return Ok(None) };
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

        let sizes = sizes_of(mark)? * source.path.width * factor;
        let tip = place.position(line);
        let mut placed = Self {
            position: tip,
            direction: Vec3::X,
            sizes,
            color,
            shaft_end: at,
            is_straight_head: false,
        };

        if let PathMark::Arrow { .. } = mark {
            let shown = (at - other_end).abs();
            let (base, walked) = walk_away(line, place, backward, sizes.x, shown);
            let Some(direction) = (tip - base).try_normalize() else {
                return Ok(None);
            };
            placed.position = base;
            placed.direction = direction;
            placed.sizes *= tip.distance(base) / sizes.x;
            placed.is_straight_head = walked <= 1.000_01 * tip.distance(base);
            placed.shaft_end = if backward { at + walked } else { at - walked };
        }
        Ok((placed.sizes.x > 0.0).then_some(placed))
    }

    /// `lift` is the `y` that the path's style already adds.
    pub fn texels(&self, lift: f32) -> [Texel; MARK_TEXELS as usize] {
        let Self { position, direction, sizes, color, .. } = *self;
        [(position - Vec3::Y * lift).extend(sizes.x), direction.extend(sizes.y), color]
            .map(float_texel)
    }
}

/// A whole mark's [`PlacedMark::sizes`], in widths of the path.
pub(super) fn sizes_of(mark: PathMark) -> Result<Vec2, Fault> {
    let sizes = match mark {
        PathMark::Dot { radius } => vec2(radius, 0.0),
        PathMark::Ring { radius, thickness } => vec2(radius, thickness.min(radius)),
        PathMark::Arrow { length, width } => vec2(length, width / 2.0),
    };
    check_sizes("a size of its mark", sizes.to_array()).map(|()| sizes)
}

/// Walks at most `limit` from `start` to the first point that is `reach` away in a straight line,
/// so that an arrowhead's base lies on the path even round a corner. Failing that, it gives the
/// farthest point. Also returns the distance walked.
fn walk_away(line: CentreLine, start: Place, forward: bool, reach: f32, limit: f32) -> (Vec3, f32) {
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
    // A head that has shrunk to the whole stretch leaves no shaft.
    if farthest.0 == here { (here, limit) } else { farthest }
}
