//! A [`PathMotion`] in a path file.

use bevy::{prelude::*, reflect::enums::Enum};
use serde::{Deserialize, Serialize};

use crate::prelude::*;

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MotionEntry {
    kind: PathMotionKind,
    speed: f32,
    #[serde(default)]
    ease: Ease,
    #[serde(default)]
    looping: bool,
}

impl From<MotionEntry> for PathMotion {
    fn from(MotionEntry { kind, speed, ease, looping }: MotionEntry) -> Self {
        Self { kind, speed, ease: ease.0, looping, progress: 0.0 }
    }
}

impl TryFrom<&PathMotion> for MotionEntry {
    type Error = String;

    fn try_from(
        &PathMotion { kind, speed, ease, looping, .. }: &PathMotion,
    ) -> Result<Self, String> {
        let ease = Ease::try_from(ease.variant_name().to_owned())
            .map_err(|_| format!("a file cannot hold the ease {ease:?}"))?;
        Ok(Self { kind, speed, ease, looping })
    }
}

/// One of Bevy's ease functions, by its name.
#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(try_from = "String", into = "String")]
struct Ease(EaseFunction);

impl Default for Ease {
    fn default() -> Self {
        Self(EaseFunction::Linear)
    }
}

impl TryFrom<String> for Ease {
    type Error = String;

    fn try_from(name: String) -> Result<Self, String> {
        let ease = crate::looks::motion::named_eases().find(|ease| ease.variant_name() == name);
        ease.map(Self).ok_or_else(|| {
            format!("unknown ease `{name}`, expected one of Bevy's, such as `CubicInOut`")
        })
    }
}

impl From<Ease> for String {
    fn from(ease: Ease) -> Self {
        ease.0.variant_name().into()
    }
}
