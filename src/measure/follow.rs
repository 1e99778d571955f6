//! Moves entities along paths.

use core::ops::Range;

use bevy::{ecs::change_detection::Tick, math::Affine3A, prelude::*};

use super::PathMeasure;
use crate::{DrapeOn, PathTrim, WidePath, geometry::arc_length::LinePosition, ground::Ground};

/// Moves this entity along a path as it is drawn, on Bevy's [`Time`], facing the way that it goes.
/// It circles a closed path, and triggers [`PathArrival`] at the end of an open one.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wide_path::prelude::*;
/// fn give_order(mut commands: Commands, unit: Single<Entity, With<Mesh3d>>) {
///     let order = commands.spawn(WidePath::new([vec2(0.0, 0.0), vec2(8.0, 3.0)])).id();
///     commands.entity(*unit).insert(FollowPath::new(order, 2.0).with_erasing(true));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, FromTemplate)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[require(Transform, Leg, Odometer)]
pub struct FollowPath {
    /// The entity with the [`WidePath`]. While it has none, or no points, the follower waits, as it
    /// does while its own parent has a scale of 0.
    #[entities]
    pub path: Entity,
    /// In the path's own units a second. A negative speed runs toward the start.
    pub speed: f32,
    /// How far along the path the follower is. Set it to skip. Default: 0.
    pub distance: f32,
    /// Whether it sets the path's [`PathTrim`] to what lies ahead, so that the path shortens behind it.
    /// Default: `false`.
    pub erasing: bool,
}

/// Triggered on an entity when its [`FollowPath`] brings it to an end of an open path.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathArrival {
    /// The follower.
    pub entity: Entity,
    /// The path that it followed.
    pub path: Entity,
}

impl FollowPath {
    /// Follows `path` from its start.
    pub const fn new(path: Entity, speed: f32) -> Self {
        Self { path, speed, distance: 0.0, erasing: false }
    }

    /// Sets [`distance`](Self::distance).
    #[must_use]
    pub const fn with_distance(self, distance: f32) -> Self {
        Self { distance, ..self }
    }

    /// Sets [`erasing`](Self::erasing).
    #[must_use]
    pub const fn with_erasing(self, erasing: bool) -> Self {
        Self { erasing, ..self }
    }
}

/// The segment that a follower was last on. Most frames find it there still, with nothing to measure.
#[derive(Component, Clone, Default)]
pub(crate) struct Leg {
    /// `None` if it holds for one frame only.
    of: Option<Course>,
    distances: Range<f64>,
    start: Vec3,
    step_per_unit: Vec3,
    facing: Quat,
    /// Where a trim must end to show all that lies ahead.
    far_end: f32,
}

/// A follower's distance in full. Far along a path, a frame's step is lost in an `f32`.
#[derive(Component, Clone, Default)]
pub(crate) struct Odometer(f64);

/// All that a leg depends on.
#[derive(Clone, Copy, PartialEq)]
struct Course {
    path: Entity,
    edited: Tick,
    placing: Affine3A,
    is_backward: bool,
}

impl Leg {
    /// The leg at `distance`, and that distance once wrapped or stopped at an end.
    fn at(distance: f64, measure: PathMeasure, course: Course) -> Option<(Self, f64)> {
        let (path, arc_lengths) = (measure.path, measure.path.points.arc_lengths());
        let distance = arc_lengths.fit(path.line(), distance);
        let spot = measure.spot(arc_lengths.place_within(path.line(), distance)?)?;
        let forward = if course.is_backward { -spot.direction } else { spot.direction };
        let mut leg = Self {
            distances: distance..distance,
            start: spot.position,
            facing: Transform::IDENTITY.looking_to(forward, Dir3::Y).rotation,
            far_end: if path.closed { path.length() } else { f32::MAX },
            ..default()
        };
        // Over a terrain, no segment is straight.
        if measure.ground.is_none() {
            let places =
                [0.0, 1.0].map(|fraction| LinePosition { segment: spot.segment, fraction });
            let [from, to] = places.map(|place| arc_lengths.distance_to(place));
            let [start, end] = path.line().ends(spot.segment).map(|point| measure.drawn(point).0);
            if from < distance && distance < to {
                let step_per_unit = (end - start) / (to - from) as f32;
                leg = Self { of: Some(course), distances: from..to, start, step_per_unit, ..leg };
            }
        }
        Some((leg, distance))
    }

    #[inline]
    fn holds(&self, distance: f64, course: Course) -> bool {
        self.distances.start < distance && distance < self.distances.end && self.of == Some(course)
    }

    #[inline]
    fn position(&self, distance: f64) -> Vec3 {
        self.start + self.step_per_unit * (distance - self.distances.start) as f32
    }
}

type Transforms<'w, 's> = Query<'w, 's, (&'static mut Transform, Option<&'static ChildOf>)>;
type Followed = (Ref<'static, WidePath>, Option<&'static mut PathTrim>, Option<&'static DrapeOn>);

pub(crate) fn advance_followers(
    mut followers: Query<(Entity, &mut FollowPath, &mut Leg, &mut Odometer, Option<&ChildOf>)>,
    mut paths: Query<Followed>,
    mut transforms: Transforms,
    grounds: Query<&Ground>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut follower, leg, mut odometer, parent) in &mut followers {
        let Ok((path, trim, drape)) = paths.get_mut(follower.path) else { continue };
        let course = Course {
            path: follower.path,
            edited: path.last_changed(),
            placing: placing_of(follower.path, &transforms),
            is_backward: follower.speed < 0.0,
        };
        let into_parent = parent.map(|parent| placing_of(parent.0, &transforms).inverse());
        if odometer.0 as f32 != follower.distance {
            odometer.0 = follower.distance.into();
        }
        let mut exact = odometer.0 + f64::from(follower.speed) * time.delta_secs_f64();
        // No transform under a parent of scale 0 reaches the path.
        if exact.is_nan() || into_parent.is_some_and(|inverse| !inverse.is_finite()) {
            continue;
        }
        let leg = leg.into_inner();
        if drape.is_some() || !leg.holds(exact, course) {
            let ground = drape.and_then(|drape| grounds.get(drape.0).ok());
            let measure = PathMeasure::new(&path, course.placing, ground);
            let Some(found) = Leg::at(exact, measure, course) else { continue };
            (*leg, exact) = found;

            let line = path.line();
            let goal = path
                .points
                .arc_lengths()
                .fit(line, if course.is_backward { 0.0 } else { f64::MAX });
            let is_new_dot = path.length() == 0.0 && follower.is_changed();
            if !path.closed && exact == goal && (odometer.0 != goal || is_new_dot) {
                commands.trigger(PathArrival { entity, path: follower.path });
            }
        }

        let distance = exact as f32;
        odometer.0 = exact;
        follower.reborrow().map_unchanged(|follower| &mut follower.distance).set_if_neq(distance);
        if follower.erasing {
            let (from, to) =
                if course.is_backward { (0.0, distance) } else { (distance, leg.far_end) };
            match trim {
                Some(mut trim) => _ = trim.set_if_neq(PathTrim { from, to }),
                None => _ = commands.entity(follower.path).try_insert(PathTrim { from, to }),
            }
        }

        let mut pose = Transform::from_translation(leg.position(exact)).with_rotation(leg.facing);
        if let Some(into_parent) = into_parent {
            pose = Transform::from_translation(into_parent.transform_point3(pose.translation))
                .looking_to(into_parent.transform_vector3(*pose.forward()), Dir3::Y);
        }
        if let Ok((mut transform, _)) = transforms.get_mut(entity) {
            transform.set_if_neq(pose.with_scale(transform.scale));
        }
    }
}

/// What an entity's [`GlobalTransform`] is about to be, since that is still last frame's.
#[inline]
fn placing_of(entity: Entity, transforms: &Transforms) -> Affine3A {
    match transforms.get(entity) {
        Ok((transform, Some(parent))) => {
            placing_of(parent.0, transforms) * transform.compute_affine()
        }
        Ok((transform, None)) => transform.compute_affine(),
        Err(_) => Affine3A::IDENTITY,
    }
}
