//! Looks that vary across a path.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    color,
    encoder::{Look, LookEncoder},
    shorthand::{amount, switch},
};
use crate::fault::Fault;

/// A border outside the path and its marks. Within a layer, outlines merge where paths meet.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct PathOutline {
    /// How far it reaches past the path's edge. Default: 0.1.
    pub width: f32,
    /// Its colour. Default: black.
    #[serde(with = "color")]
    pub color: Color,
}

impl PathOutline {
    /// An outline of this width and colour.
    pub fn new(width: f32, color: impl Into<Color>) -> Self {
        Self { width, color: color.into() }
    }
}

impl Default for PathOutline {
    fn default() -> Self {
        Self::new(0.1, Color::BLACK)
    }
}

switch!(PathOutline, r##"{"width": 0.2, "color": "#fff"}"##);

impl Look for PathOutline {
    const FIELDS: &[(&str, u32)] = &[("width", 1), ("color", 4)];

    fn color(&self) -> Option<Color> {
        (self.width > 0.0).then_some(self.color)
    }

    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault> {
        encoder.sizes("its outline's width", [self.width])?;
        if self.width > 0.0 {
            encoder.color("its outline's colour", self.color)?;
            encoder.tell_apart_by_last(4);
            encoder.traits.margin = self.width;
            encoder.traits.is_layered = true;
        }
        Ok(self.width > 0.0)
    }
}

/// Softens the edge: the path fades over this distance inward from it. Default: 0.25.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct PathFeather(pub f32);

impl Default for PathFeather {
    fn default() -> Self {
        Self(0.25)
    }
}

amount!(PathFeather);

impl Look for PathFeather {
    const FIELDS: &[(&str, u32)] = &[("distance", 1)];

    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault> {
        encoder.sizes("its feather", [self.0])?;
        encoder.traits.fades |= self.0 > 0.0;
        Ok(self.0 > 0.0)
    }
}

/// The least width on screen, in physical pixels, however far away the path is. Its marks grow with
/// it. Default: 2.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct PathMinPixels(pub f32);

impl Default for PathMinPixels {
    fn default() -> Self {
        Self(2.0)
    }
}

amount!(PathMinPixels);

impl Look for PathMinPixels {
    const FIELDS: &[(&str, u32)] = &[("width", 1)];

    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault> {
        encoder.sizes("its least width in pixels", [self.0])?;
        encoder.traits.min_pixels = self.0;
        Ok(self.0 > 0.0)
    }
}
