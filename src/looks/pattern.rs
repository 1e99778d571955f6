//! Looks that repeat along a path. The GPU scrolls them, on Bevy's virtual [`Time`]. After a
//! change of speed a pattern goes on from where it is.

use bevy::{
    asset::HandleTemplate,
    ecs::template::{SpecializeFromTemplate, TemplateContext},
    prelude::*,
};
use serde::{Deserialize, Serialize};

use super::{
    color,
    encoder::{Look, LookEncoder, Pattern},
    shorthand::switch,
};
use crate::{
    fault::{Fault, MAX_DASH_LENGTHS, check_finite, check_sizes},
    path::PathCap,
};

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

impl Look for PathDashes {
    /// `end_phases` are those at the path's two ends, `density` is the share of a period that is
    /// painted, and `bounds` has where each dash starts and ends.
    const FIELDS: &[(&str, u32)] =
        &[("end_phases", 2), ("count", 1), ("density", 1), ("bounds", MAX_DASH_LENGTHS as u32)];

    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault> {
        let count = self.pattern.len() << (self.pattern.len() % 2);
        if count > MAX_DASH_LENGTHS {
            return Err(Fault::TooManyDashes);
        }
        let lengths = || self.pattern.iter().copied().cycle().take(count);
        let period: f32 = lengths().sum();
        check_finite("a value of its dashes", [period, self.offset, self.speed])?;
        if lengths().any(|length| length < 0.0) {
            encoder.traits.warning = Some(Fault::NegativeDash);
            return Ok(false);
        }
        if period <= 0.0 {
            return Ok(false);
        }

        let (path, path_length, dashes) = (encoder.path, encoder.length, count as f32 / 2.0);
        let cycle = encoder.repeat(Pattern::Dashes, period, self.speed, self.fit);
        let scale = cycle.period as f32 / period;
        cycle.offset = f64::from(self.offset * scale);
        let [start, end] = [0.0, path_length].map(|distance| cycle.phase_at(distance));
        let caps = if path.cap == PathCap::Butt { 0.0 } else { path.width * dashes };
        let density = ((lengths().step_by(2).sum::<f32>() + caps) / period).min(1.0);
        encoder.values.extend([start, end, dashes, density]);
        let bounds =
            lengths().scan(0.0, |sum, length| Some(core::mem::replace(sum, *sum + length)));
        encoder.values.extend(bounds.map(|bound| bound * scale));
        Ok(true)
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

switch!(PathChevrons, r##"{"spacing": 1, "speed": 1, "color": "#fff"}"##);

impl Look for PathChevrons {
    const FIELDS: &[(&str, u32)] = &[("color", 4)];

    fn color(&self) -> Option<Color> {
        (self.spacing > 0.0).then_some(self.color)
    }

    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault> {
        check_sizes("its chevrons' spacing", [self.spacing])?;
        check_finite("its chevrons' speed", [self.speed])?;
        if self.spacing > 0.0 {
            let fit = encoder.path.line().closed;
            let cycle = encoder.repeat(Pattern::Chevrons, self.spacing, self.speed, fit);
            cycle.offset = cycle.period / 2.0;
            encoder.color("its chevrons' colour", self.color)?;
            (encoder.traits.is_layered, encoder.traits.is_varied) = (true, true);
        }
        Ok(self.spacing > 0.0)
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

impl Look for PathImage {
    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault> {
        check_sizes("its image's length", [self.length])?;
        check_finite("its image's speed", [self.speed])?;
        (encoder.traits.fades, encoder.traits.is_varied) = (true, true);
        if self.length > 0.0 {
            encoder.repeat(Pattern::Image, self.length, self.speed, encoder.path.line().closed);
        }
        Ok(self.length > 0.0)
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
