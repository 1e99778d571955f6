//! Positions along a path, and the place on it nearest to a point.

pub(crate) mod follow;

use core::ops::Range;

use bevy::{ecs::system::SystemParam, math::Affine3A, prelude::*};

use crate::{
    DrapeOn, WidePath,
    geometry::{arc_length::LinePosition, simplify::nearest_fraction},
    ground::Ground,
};

/// A place on a path's centre line.
#[derive(Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct PathSpot {
    /// Where it is, with the path's `height`.
    pub position: Vec3,
    /// The way that the path runs there, up and down slopes too.
    pub direction: Dir3,
    /// The distance along the path, in its own units, as a [`PathTrim`](crate::PathTrim) takes it.
    pub distance: f32,
    /// The segment that it is on, which starts at the point of this index.
    pub segment: usize,
    /// How far from here the point that was asked about lies, seen from above. It is positive to
    /// the right of the path.
    pub offset: f32,
}

/// Measures one path. [`WidePath::measure`] gives one for the path's own space, and
/// [`PathMeasures`] for the world's.
///
/// The first measurement after an edit reads every point. Later ones take about logarithmic time.
/// Each gives `None` for a path with no points, and where a point or an argument is NaN.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wide_path::prelude::*;
/// let path = WidePath::new([vec2(0.0, 0.0), vec2(10.0, 0.0), vec2(10.0, 10.0)]);
/// assert_eq!(path.measure().at(15.0).unwrap().position, vec3(10.0, 0.0, 5.0));
///
/// let nearest = path.measure().nearest(vec3(4.0, 0.0, 1.0)).unwrap();
/// assert_eq!((nearest.distance, nearest.offset, nearest.segment), (4.0, 1.0, 0));
/// ```
#[derive(Clone, Copy)]
pub struct PathMeasure<'a> {
    pub(crate) path: &'a WidePath,
    /// From the space of its points, so with its height.
    pub(crate) placing: Affine3A,
    pub(crate) ground: Option<&'a Ground>,
}

/// Measures paths as they are drawn: under their [`GlobalTransform`], and on their terrain.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wide_path::prelude::*;
/// fn report_progress(paths: PathMeasures, route: Single<Entity, With<WidePath>>, eye: Single<&Transform, With<Camera>>) {
///     if let Some(spot) = paths.get(*route).and_then(|route| route.nearest(eye.translation)) {
///         info!("{} along, and {} to the right", spot.distance, spot.offset);
///     }
/// }
/// ```
#[derive(SystemParam)]
pub struct PathMeasures<'w, 's> {
    paths: Query<'w, 's, (&'static WidePath, &'static GlobalTransform, Option<&'static DrapeOn>)>,
    grounds: Query<'w, 's, &'static Ground>,
}

impl PathMeasures<'_, '_> {
    /// `None` if the entity has no [`WidePath`].
    #[inline]
    pub fn get(&self, entity: Entity) -> Option<PathMeasure<'_>> {
        let (path, transform, drape) = self.paths.get(entity).ok()?;
        let ground = drape.and_then(|drape| self.grounds.get(drape.0).ok());
        Some(PathMeasure::new(path, transform.affine(), ground))
    }
}

impl WidePath {
    /// Measures the path in the entity's own space, with no terrain.
    pub fn measure(&self) -> PathMeasure<'_> {
        PathMeasure::new(self, Affine3A::IDENTITY, None)
    }
}

impl<'a> PathMeasure<'a> {
    #[inline]
    pub(crate) fn new(
        path: &'a WidePath,
        mut placing: Affine3A,
        ground: Option<&'a Ground>,
    ) -> Self {
        placing.translation += placing.y_axis * path.height;
        Self { path, placing, ground }
    }

    /// The same as [`WidePath::length`].
    #[inline]
    pub fn length(&self) -> f32 {
        self.path.length()
    }

    /// The place at `distance` along, which wraps on a closed path and stops at an open one's ends.
    #[inline]
    pub fn at(&self, distance: f32) -> Option<PathSpot> {
        let place = self.path.points.arc_lengths().place_at(self.path.line(), distance.into())?;
        self.spot(place).filter(|_| !distance.is_nan())
    }

    /// The place nearest to `point`. On a draped path that is the nearest seen from above.
    pub fn nearest(&self, point: Vec3) -> Option<PathSpot> {
        self.nearest_around(point, 0.0, f32::INFINITY)
    }

    /// The same, among the places within `reach` of `distance` along the path. Give it the last
    /// progress, and it will not jump to another leg of a route that doubles back.
    pub fn nearest_around(&self, point: Vec3, distance: f32, reach: f32) -> Option<PathSpot> {
        let (line, length) = (self.path.line(), f64::from(self.length()));
        let (distance, reach) = (f64::from(distance), f64::from(reach.abs()));
        if (distance + reach).is_nan() {
            return None;
        }
        let wraps = line.closed && length > 0.0;
        let middle =
            if wraps { distance.rem_euclid(length) } else { distance.max(0.0).min(length) };
        let laps: &[f64] = if wraps && reach < length { &[0.0, -length, length] } else { &[0.0] };
        let windows = laps
            .iter()
            .map(|lap| (middle + lap - reach).max(0.0)..(middle + lap + reach).min(length));
        let found = windows
            .filter(|window| window.start <= window.end)
            .filter_map(|window| self.nearest_in(point, window));
        self.spot_beside(found.min_by(|a, b| a.0.total_cmp(&b.0))?.1, point)
    }

    fn nearest_in(&self, point: Vec3, window: Range<f64>) -> Option<(f32, LinePosition)> {
        let (line, arc_lengths) = (self.path.line(), self.path.points.arc_lengths());
        let [first, last] =
            [window.start, window.end].map(|distance| arc_lengths.place_within(line, distance));
        let (first, last) = (first?, last?);
        let counted = vec3(1.0, if self.ground.is_some() { 0.0 } else { 1.0 }, 1.0);
        let (placing, point) = (Affine3A::from_scale(counted) * self.placing, point * counted);
        let to_segment = |segment| {
            let ends = line.ends(segment).map(|end| placing.transform_point3(end));
            let least = if segment == first.segment { first.fraction } else { 0.0 };
            let most = if segment == last.segment { last.fraction } else { 1.0 };
            let fraction = nearest_fraction(ends, point).max(least).min(most);
            Some((
                point.distance(ends[0].lerp(ends[1], fraction)),
                LinePosition { segment, fraction },
            ))
        };
        self.path.points.bvh().least(
            first.segment..last.segment + 1,
            |bounds| bounds.transformed(&placing).distance_to(point.into()),
            to_segment,
        )
    }

    /// The spot at `place`, with the offset of `point`.
    pub(crate) fn spot_beside(&self, place: LinePosition, point: Vec3) -> Option<PathSpot> {
        let spot = self.spot(place)?;
        let away = (point - spot.position).xz();
        // Past a corner sharper than a right angle, neither segment alone tells the side.
        let line = self.path.line();
        let neighbour = match place.fraction {
            0.0 => line.before(place.segment),
            1.0 => line.after(place.segment),
            _ => None,
        };
        let heading = |segment| self.step(segment).xz().normalize_or_zero();
        let onward = heading(place.segment) + neighbour.map_or(Vec2::ZERO, heading);
        Some(PathSpot { offset: away.length().copysign(onward.perp_dot(away)), ..spot })
    }

    #[inline]
    fn spot(&self, place: LinePosition) -> Option<PathSpot> {
        let (line, arc_lengths) = (self.path.line(), self.path.points.arc_lengths());
        let (position, normal) = self.drawn(place.position(line));
        let mut step = self.step(place.segment);
        if let Some(normal) = normal {
            step.y = -normal.xz().dot(step.xz()) / normal.y;
        }
        let distance = arc_lengths.distance_to(place) as f32;
        let direction = Dir3::new(step).unwrap_or(Dir3::X);
        (position.is_finite() && arc_lengths.length(line).is_finite()).then_some(PathSpot {
            position,
            direction,
            distance,
            segment: place.segment,
            offset: 0.0,
        })
    }

    /// Where a point of the path is drawn, and the terrain's normal if it is on one there.
    #[inline]
    pub(crate) fn drawn(&self, point: Vec3) -> (Vec3, Option<Vec3>) {
        let position = self.placing.transform_point3(point);
        let top = self.ground.and_then(|ground| ground.top_at(position.xz()));
        top.map_or((position, None), |(top, normal)| {
            (position.with_y(top + self.lift()), Some(normal))
        })
    }

    /// How far above its terrain the path lies.
    pub(crate) fn lift(&self) -> f32 {
        self.path.lift(self.placing.y_axis)
    }

    /// How far along a ray it meets the terrain, at the path's height above it.
    #[cfg(feature = "picking")]
    pub(crate) fn terrain_depth(&self, ray: Ray3d) -> Option<f32> {
        self.ground?.cast(ray.origin - Vec3::Y * self.lift(), *ray.direction)
    }

    #[inline]
    fn step(&self, segment: usize) -> Vec3 {
        let line = self.path.line();
        let [start, end] = line.ends(segment);
        let step = if start == end { line.heading(segment).extend(0.0).xzy() } else { end - start };
        self.placing.transform_vector3(step)
    }
}

/// The position at each distance along the path, from 0 to its length.
impl Curve<Vec3> for PathMeasure<'_> {
    fn domain(&self) -> Interval {
        // An interval cannot be empty.
        Interval::new(0.0, self.length().max(f32::MIN_POSITIVE)).expect("its end is above 0")
    }

    fn sample_unchecked(&self, distance: f32) -> Vec3 {
        self.at(distance).map_or(self.placing.translation.into(), |spot| spot.position)
    }
}

/// The position at each distance along the path, in the entity's own space.
impl Curve<Vec3> for WidePath {
    fn domain(&self) -> Interval {
        self.measure().domain()
    }

    fn sample_unchecked(&self, distance: f32) -> Vec3 {
        self.measure().sample_unchecked(distance)
    }
}
