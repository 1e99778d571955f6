//! Looks that vary along a path.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    color,
    encoder::{Look, LookEncoder},
    shorthand::Shorthand,
};
use crate::fault::{Fault, check_finite};

/// Shows only the stretch between two distances along the path, with its cap at each cut.
///
/// On a closed path the distances wrap, so the stretch may run past the start: `to` may be more
/// than the length, or less than `from`. The default `to` still means the path's end. A stretch of no length shows nothing.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct PathTrim {
    /// Where the stretch starts. Default: 0.
    pub from: f32,
    /// Where it ends. Default: [`f32::MAX`], the end of any path.
    pub to: f32,
}

impl PathTrim {
    /// The stretch from one distance to another.
    pub const fn new(from: f32, to: f32) -> Self {
        Self { from, to }
    }

    pub(crate) fn has_nan(self) -> bool {
        self.from.is_nan() || self.to.is_nan()
    }

    /// The same stretch on a path of `length`, starting on the path and no longer than it. `None`
    /// if nothing shows.
    pub(crate) fn fitted(self, length: f32, closed: bool) -> Option<Self> {
        let is_endless = self.to >= f32::MAX || self.from <= f32::MIN;
        let fitted = if !closed || length == 0.0 || is_endless {
            Self::new(self.from.max(0.0), self.to.min(length))
        } else {
            let (from, span) = (self.from.rem_euclid(length), self.to - self.from);
            Self::new(from, from + if span >= length { length } else { span.rem_euclid(length) })
        };
        let is_dot = length == 0.0 && self.from <= 0.0 && self.to > 0.0;
        (fitted.from < fitted.to || is_dot).then_some(fitted)
    }
}

impl Default for PathTrim {
    fn default() -> Self {
        Self::new(0.0, f32::MAX)
    }
}

/// Fades the path in and out at the ends of the stretch that shows. Marks do not fade.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct PathFade {
    /// The distance over which it fades in. Default: 0.
    pub start: f32,
    /// The distance over which it fades out. Default: 0.
    pub end: f32,
}

impl Shorthand for PathFade {
    const FORM: &str = r#"{"start": 8, "end": 0}"#;
}

impl Look for PathFade {
    const FIELDS: &[(&str, u32)] = &[("distances", 2)];

    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault> {
        encoder.sizes("its fade", [self.start, self.end])?;
        encoder.traits.fades |= *self != Self::default();
        Ok(*self != Self::default())
    }
}

/// A factor on the path's width at each point, blended between them. It needs one for every point.
#[derive(
    Component, Clone, Debug, Default, PartialEq, Reflect, Deref, DerefMut, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct PathWidths(pub Vec<f32>);

impl Look for PathWidths {
    fn encode(&self, _: &mut LookEncoder) -> Result<bool, Fault> {
        Ok(true)
    }
}

/// A colour at each point, blended between them and multiplied by the path's own. It needs one for
/// every point.
#[derive(
    Component, Clone, Debug, Default, PartialEq, Reflect, Deref, DerefMut, Serialize, Deserialize,
)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct PathColors(#[serde(with = "color::list")] pub Vec<Color>);

impl Look for PathColors {
    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault> {
        encoder.traits.is_varied = true;
        Ok(true)
    }
}

/// A hard change of colour, as where an order runs past a unit's range.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[serde(deny_unknown_fields)]
pub struct PathColorChange {
    /// The distance along the path. Default: 0.
    pub at: f32,
    /// The colour from there on. Default: white.
    #[serde(with = "color")]
    pub color: Color,
}

impl Shorthand for PathColorChange {
    const FORM: &str = r##"{"at": 7.5, "color": "#f43"}"##;
}

impl Look for PathColorChange {
    const FIELDS: &[(&str, u32)] = &[("at", 1), ("color", 4)];

    fn color(&self) -> Option<Color> {
        Some(self.color)
    }

    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault> {
        let at = self.at.clamp(f32::MIN, f32::MAX);
        check_finite("the distance of its colour change", [at])?;
        encoder.values.push(at);
        encoder.color("its changed colour", self.color)?;
        encoder.traits.is_varied = true;
        Ok(true)
    }
}
