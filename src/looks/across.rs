//! Looks that vary across a path.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::color;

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

/// Softens the edge: the path fades over this distance inward from it. Default: 0.25.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct PathFeather(pub f32);

impl Default for PathFeather {
    fn default() -> Self {
        Self(0.25)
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
