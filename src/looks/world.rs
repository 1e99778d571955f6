//! Looks that come from the world round a path.

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    encoder::{Look, LookEncoder},
    shorthand::{amount, switch},
};
use crate::fault::Fault;

/// Lights the path and lets shadows fall on it, as on a [`StandardMaterial`] of its colour.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[serde(default, deny_unknown_fields)]
pub struct PathLit {
    /// From 0, glossy, to 1, matt. Default: 0.5, as in [`StandardMaterial`].
    pub perceptual_roughness: f32,
    /// The strength of highlights, from 0 to 1. Default: 0.5, as in [`StandardMaterial`].
    pub reflectance: f32,
}

impl Default for PathLit {
    fn default() -> Self {
        Self { perceptual_roughness: 0.5, reflectance: 0.5 }
    }
}

switch!(PathLit, r#"{"perceptual_roughness": 0.5, "reflectance": 0.5}"#);

impl Look for PathLit {
    const FIELDS: &[(&str, u32)] = &[("roughness", 1), ("reflectance", 1)];

    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault> {
        encoder.sizes("a value of its PathLit", [self.perceptual_roughness, self.reflectance])?;
        encoder.tell_apart_by_last(2);
        Ok(true)
    }
}

/// Shows the part that hills and buildings hide, with this share of its opacity. Default: 0.5.
///
/// With MSAA the opacity goes in steps of one sample. Without, that share of pixels is painted.
#[derive(Component, Clone, Copy, Debug, PartialEq, Reflect, Serialize, Deserialize)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct PathSeeThrough(pub f32);

impl Default for PathSeeThrough {
    fn default() -> Self {
        Self(0.5)
    }
}

amount!(PathSeeThrough);

impl Look for PathSeeThrough {
    const FIELDS: &[(&str, u32)] = &[("opacity", 1)];

    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault> {
        encoder.sizes("its PathSeeThrough", [self.0]).map(|()| true)
    }
}
