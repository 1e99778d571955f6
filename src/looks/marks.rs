//! Shapes at a path's ends and points, drawn on the shared disc.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    color,
    encoder::{Look, LookEncoder, Pattern},
    shorthand::switch,
};
use crate::fault::{Fault, check_sizes};

/// Marks at the ends of the stretch that shows. They take the path's colour and outline.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct PathMarks {
    /// The mark at the start. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub start: Option<PathMark>,
    /// The mark at the end. Default: none.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub end: Option<PathMark>,
}

impl PathMarks {
    /// A mark at the end alone.
    pub const fn end(mark: PathMark) -> Self {
        Self { start: None, end: Some(mark) }
    }
}

impl Look for PathMarks {
    fn encode(&self, _: &mut LookEncoder) -> Result<bool, Fault> {
        let mut marks = [self.start, self.end].into_iter().flatten();
        marks.try_for_each(|mark| check_sizes("a size of its mark", mark.sizes().to_array()))?;
        Ok(*self != Self::default())
    }
}

/// A mark's shape. Its sizes are in widths of the path, so it grows with the path.
#[derive(Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
pub enum PathMark {
    /// A filled disc.
    Dot {
        /// Its radius.
        radius: f32,
    },
    /// A ring, with no line inside it.
    Ring {
        /// Its outer radius.
        radius: f32,
        /// The width of its band.
        thickness: f32,
    },
    /// An arrowhead with its tip on the end. It shrinks to fit a path that is shorter than it.
    Arrow {
        /// From its base to its tip.
        length: f32,
        /// Across its base.
        width: f32,
    },
}

impl PathMark {
    /// A dot twice as wide as the path.
    pub const DOT: Self = Self::Dot { radius: 1.0 };
    /// A ring four times as wide as the path.
    pub const RING: Self = Self::Ring { radius: 2.0, thickness: 0.75 };
    /// An arrowhead two and a half widths each way.
    pub const ARROW: Self = Self::Arrow { length: 2.5, width: 2.5 };

    /// Its outer radius and band, or its length and half its width.
    pub(crate) fn sizes(self) -> Vec2 {
        match self {
            Self::Dot { radius } => vec2(radius, 0.0),
            Self::Ring { radius, thickness } => vec2(radius, thickness.min(radius)),
            Self::Arrow { length, width } => vec2(length, width / 2.0),
        }
    }
}

impl Default for PathMark {
    fn default() -> Self {
        Self::ARROW
    }
}

/// A dot on each of the path's points, breathing on Bevy's virtual [`Time`] with no CPU work.
///
/// For dots that stand alone, give the path a width of 0.
#[derive(Component, Clone, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct PathWaypoints {
    /// A dot's mean radius, in the entity's own units. Default: 1.
    pub radius: f32,
    /// How far the radius swings either way, as a share of it. Default: 0.2.
    pub swell: f32,
    /// The seconds that one breath takes, or 0 to hold still. Default: 2.
    pub period: f32,
    /// A colour for every point. Default: empty, for the path's colour.
    #[serde(with = "color::list", skip_serializing_if = "Vec::is_empty")]
    pub colors: Vec<Color>,
    /// How far ahead in its breath every point is, from 0 to 1. Default: empty, for all in step.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub phases: Vec<f32>,
}

impl Default for PathWaypoints {
    fn default() -> Self {
        Self { radius: 1.0, swell: 0.2, period: 2.0, colors: Vec::new(), phases: Vec::new() }
    }
}

switch!(PathWaypoints, r#"{"radius": 0.5, "swell": 0.2, "period": 2}"#);

impl Look for PathWaypoints {
    const FIELDS: &[(&str, u32)] = &[("radius", 1), ("swell", 1)];

    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault> {
        encoder.sizes("a value of its waypoints", [self.radius, self.swell])?;
        check_sizes("a value of its waypoints", [self.period])?;
        encoder.repeat(Pattern::Breath, 1.0, 0.0, false).per_second =
            if self.period > 0.0 { 1.0 / f64::from(self.period) } else { 0.0 };
        encoder.traits.waypoint_radius = self.radius * (1.0 + self.swell);
        (encoder.traits.is_layered, encoder.traits.is_varied) = (true, true);
        Ok(true)
    }
}
