//! Ready-made animations of a path's trim.

use bevy::{
    prelude::*,
    reflect::{
        Typed,
        enums::{DynamicEnum, DynamicVariant, VariantInfo},
    },
};
use serde::{Deserialize, Serialize};

use super::along::PathTrim;
use crate::WidePath;

/// Moves the path's [`PathTrim`] on Bevy's [`Time`], and triggers [`PathMotionEnded`] at the end.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wide_path::prelude::*;
/// fn erase_order(mut commands: Commands, order: Single<Entity, With<WidePath>>) {
///     commands
///         .entity(*order)
///         .insert(PathMotion::erase(8.0).with_ease(EaseFunction::CubicIn))
///         .observe(|ended: On<PathMotionEnded>, mut commands: Commands| {
///             commands.entity(ended.entity).despawn();
///         });
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(PathTrim)]
pub struct PathMotion {
    /// What moves. Default: the path draws on.
    pub kind: PathMotionKind,
    /// The mean speed, in units a second. A negative speed runs back, and ends at the start. Default: 5.
    pub speed: f32,
    /// How the speed varies over one run. Default: linear.
    pub ease: EaseFunction,
    /// Whether it starts again at the end, and so never ends. A comet that loops on a closed path
    /// runs round with no seam. Default: `false`.
    pub looping: bool,
    /// How far the run has come, from 0 to 1. Set it to rewind or skip. Default: 0.
    pub progress: f64,
}

/// What a [`PathMotion`] does.
#[derive(Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum PathMotionKind {
    /// The path grows from its start.
    #[default]
    DrawOn,
    /// The path vanishes from its start.
    Erase,
    /// A stretch runs in at the start and out at the end.
    Comet {
        /// The length of the stretch.
        length: f32,
    },
}

/// Triggered on a path when its [`PathMotion`] reaches the end.
#[derive(EntityEvent, Clone, Copy, Debug, PartialEq, Eq)]
pub struct PathMotionEnded {
    /// The path.
    pub entity: Entity,
}

impl PathMotion {
    const fn new(kind: PathMotionKind, speed: f32) -> Self {
        Self { kind, speed, ease: EaseFunction::Linear, looping: false, progress: 0.0 }
    }

    /// The path grows from its start.
    pub const fn draw_on(speed: f32) -> Self {
        Self::new(PathMotionKind::DrawOn, speed)
    }

    /// The path vanishes from its start.
    pub const fn erase(speed: f32) -> Self {
        Self::new(PathMotionKind::Erase, speed)
    }

    /// A stretch of `length` runs along the path.
    pub const fn comet(length: f32, speed: f32) -> Self {
        Self::new(PathMotionKind::Comet { length }, speed)
    }

    /// Sets [`ease`](Self::ease).
    #[must_use]
    pub const fn with_ease(self, ease: EaseFunction) -> Self {
        Self { ease, ..self }
    }

    /// Sets [`looping`](Self::looping).
    #[must_use]
    pub const fn with_looping(self, looping: bool) -> Self {
        Self { looping, ..self }
    }

    /// The same motion with its whole run ahead of it.
    pub(crate) fn rewound(self) -> Self {
        Self { progress: f64::from(self.speed < 0.0 && !self.looping), ..self }
    }

    /// The distance that the moving end covers in one run.
    fn run_length(&self, path: &WidePath, path_length: f32) -> f32 {
        match self.kind {
            PathMotionKind::Comet { length } if !self.circles(path) => path_length + length,
            _ => path_length,
        }
    }

    fn circles(&self, path: &WidePath) -> bool {
        self.looping && path.closed
    }

    fn trim(&self, path: &WidePath, end: f32, run_length: f32) -> PathTrim {
        let moved = self.ease.sample_clamped(self.progress as f32) * run_length;

        let (from, to) = match self.kind {
            PathMotionKind::Comet { length } if self.circles(path) => {
                return PathTrim::new(moved - length.min(end), moved);
            }
            PathMotionKind::DrawOn if self.progress >= 1.0 => return PathTrim::default(),
            _ if self.progress >= 1.0 => return PathTrim::new(0.0, 0.0),
            PathMotionKind::DrawOn => (0.0, moved),
            PathMotionKind::Erase => (moved, end),
            PathMotionKind::Comet { length } => (moved - length, moved),
        };
        // An ease that overshoots must not wrap round a closed path.
        PathTrim::new(from.min(end).max(0.0), to.min(end).max(0.0))
    }
}

impl Default for PathMotion {
    fn default() -> Self {
        Self::draw_on(5.0)
    }
}

/// The variants of an enum that have no fields, and so can go by name.
pub(crate) fn unit_variants<T: Typed + FromReflect>() -> impl Iterator<Item = T> {
    let variants = T::type_info().as_enum().into_iter().flat_map(|info| info.iter());
    variants.filter(|variant| matches!(variant, VariantInfo::Unit(_))).filter_map(|variant| {
        T::from_reflect(&DynamicEnum::new(variant.name(), DynamicVariant::Unit))
    })
}

pub(crate) fn advance_motions(
    mut paths: Query<(Entity, &WidePath, &mut PathMotion, &mut PathTrim)>,
    time: Res<Time>,
    mut commands: Commands,
) {
    for (entity, path, mut motion, mut trim) in &mut paths {
        let path_length = path.length();
        let run_length = motion.run_length(path, path_length);
        let travelled = time.delta_secs_f64() * f64::from(motion.speed);
        // A path with no points yet, or with a fault, waits.
        if path.points().is_empty() || !run_length.is_finite() || !travelled.is_finite() {
            continue;
        }
        let goal = if motion.speed < 0.0 { 0.0 } else { 1.0 };
        let has_ended = if goal == 0.0 { motion.progress <= goal } else { motion.progress >= goal };
        if motion.looping || !has_ended {
            let progress =
                motion.progress + travelled / f64::from(run_length.max(f32::MIN_POSITIVE));
            motion.progress =
                if motion.looping { progress - progress.floor() } else { progress.clamp(0.0, 1.0) };
            if motion.progress == goal && !motion.looping {
                commands.trigger(PathMotionEnded { entity });
            }
        }
        trim.set_if_neq(motion.trim(path, path_length, run_length));
    }
}
