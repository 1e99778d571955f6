//! Moves entities along paths.

use bevy::{math::Affine3A, prelude::*};

use super::PathMeasure;
use crate::{DrapeOn, PathTrim, WidePath, ground::Ground};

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
#[require(Transform)]
pub struct FollowPath {
    /// The entity with the [`WidePath`]. While it has none, or no points, the follower waits.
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

type Transforms<'w, 's> = Query<'w, 's, (&'static mut Transform, Option<&'static ChildOf>)>;

pub(crate) fn advance_followers(
    mut followers: Query<(Entity, &mut FollowPath, Option<&ChildOf>)>,
    mut paths: Query<(&WidePath, Option<&mut PathTrim>, Option<&DrapeOn>)>,
    mut transforms: Transforms,
    grounds: Query<&Ground>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, mut follower, parent) in &mut followers {
        let Ok((path, trim, drape)) = paths.get_mut(follower.path) else { continue };
        let ground = drape.and_then(|drape| grounds.get(drape.0).ok());
        let measure = PathMeasure::new(path, placing_of(follower.path, &transforms), ground);
        let is_backward = follower.speed < 0.0;
        let wanted = follower.distance + follower.speed * time.delta_secs();
        let Some(spot) = measure.at(wanted) else { continue };

        let length = measure.length();
        let (distance, goal) = (
            if path.closed { spot.distance } else { wanted.clamp(0.0, length) },
            if is_backward { 0.0 } else { length },
        );
        let is_new_dot = length == 0.0 && follower.is_changed();
        if !path.closed && distance == goal && (follower.distance != goal || is_new_dot) {
            commands.trigger(PathArrival { entity, path: follower.path });
        }
        follower.reborrow().map_unchanged(|follower| &mut follower.distance).set_if_neq(distance);
        if follower.erasing {
            let ahead = match is_backward {
                true => PathTrim::new(0.0, distance),
                false if path.closed => PathTrim::new(distance, length),
                false => PathTrim::new(distance, f32::MAX),
            };
            match trim {
                Some(mut trim) => _ = trim.set_if_neq(ahead),
                None => _ = commands.entity(follower.path).try_insert(ahead),
            }
        }

        let (mut translation, mut forward) =
            (spot.position, if is_backward { -*spot.direction } else { *spot.direction });
        if let Some(parent) = parent {
            let into_parent = placing_of(parent.0, &transforms).inverse();
            (translation, forward) =
                (into_parent.transform_point3(translation), into_parent.transform_vector3(forward));
        }
        if let Ok((mut transform, _)) = transforms.get_mut(entity) {
            transform
                .set_if_neq(Transform { translation, ..transform.looking_to(forward, Dir3::Y) });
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
