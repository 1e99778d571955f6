//! Looks that repeat along a path. The GPU scrolls them, on Bevy's virtual [`Time`]. After a
//! change of speed a pattern goes on from where it is.

use bevy::{
    asset::HandleTemplate,
    ecs::template::{SpecializeFromTemplate, TemplateContext},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::color;

/// Dashes as in SVG, each with the path's cap.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct PathDashes {
    /// The lengths of dash, gap, dash, gap and so on: up to 32, where a list of odd length is used
    /// twice. With a negative length or a sum of zero, the line is solid. Default: `[1, 2]`.
    pub pattern: Vec<f32>,
    /// How far into the pattern the path starts. Default: 0.
    pub offset: f32,
    /// How fast the dashes move toward the end, in units a second. Default: 0.
    pub speed: f32,
    /// Stretches the pattern so that a whole number of periods fits the path, as a loop needs.
    /// Default: `false`.
    pub fit: bool,
}

impl PathDashes {
    /// Dashes and gaps of these lengths.
    pub fn new(pattern: impl IntoIterator<Item = f32>) -> Self {
        Self { pattern: pattern.into_iter().collect(), offset: 0.0, speed: 0.0, fit: false }
    }

    /// Dots, which are dashes of no length: round with the default cap.
    pub fn dots(spacing: f32) -> Self {
        Self::new([0.0, spacing])
    }

    /// Sets [`speed`](Self::speed).
    #[must_use]
    pub fn with_speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }

    /// Sets [`fit`](Self::fit).
    #[must_use]
    pub fn with_fit(self, fit: bool) -> Self {
        Self { fit, ..self }
    }
}

impl Default for PathDashes {
    fn default() -> Self {
        Self::new([1.0, 2.0])
    }
}

/// Chevrons painted on the path, pointing along it. Each turns whole at a corner. On a closed path
/// the spacing stretches so that a whole number fits.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct PathChevrons {
    /// The distance from one to the next. Default: 2.
    pub spacing: f32,
    /// How fast they move toward the end, in units a second. Default: 0.
    pub speed: f32,
    /// Their colour, which replaces the path's. Default: black.
    #[serde(with = "color")]
    pub color: Color,
}

impl Default for PathChevrons {
    fn default() -> Self {
        Self { spacing: 2.0, speed: 0.0, color: Color::BLACK }
    }
}

/// An image repeated along the path, with its `x` running along and its `y` across, multiplied by
/// the path's colour. On a closed path it stretches so that a whole number fits.
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct PathImage {
    /// A 2D image in a format that can be filtered. The path waits for it to load. Default: plain white.
    pub image: Handle<Image>,
    /// The distance that one repeat covers. Default: 1.
    pub length: f32,
    /// How fast it moves toward the end, in units a second. Default: 0.
    pub speed: f32,
}

impl PathImage {
    /// `image`, repeated every `length`.
    pub fn new(image: Handle<Image>, length: f32) -> Self {
        Self { image, length, speed: 0.0 }
    }
}

impl Default for PathImage {
    fn default() -> Self {
        Self::new(Handle::default(), 1.0)
    }
}

/// A [`PathImage`] in `bsn!`. A derived template would have a default length of 0.
pub struct PathImageTemplate {
    pub image: HandleTemplate<Image>,
    pub length: f32,
    pub speed: f32,
}

// This is how a type leaves Bevy's blanket `FromTemplate`, as the derive does.
impl Unpin for PathImage where for<'a> [()]: SpecializeFromTemplate {}

impl FromTemplate for PathImage {
    type Template = PathImageTemplate;
}

impl Default for PathImageTemplate {
    fn default() -> Self {
        let PathImage { image, length, speed } = default();
        Self { image: image.into(), length, speed }
    }
}

impl Template for PathImageTemplate {
    type Output = PathImage;

    fn build_template(&self, context: &mut TemplateContext) -> Result<PathImage> {
        let image = self.image.build_template(context)?;
        Ok(PathImage { image, length: self.length, speed: self.speed })
    }

    fn clone_template(&self) -> Self {
        Self { image: self.image.clone_template(), ..*self }
    }
}
