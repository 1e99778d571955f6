//! A [`PathMotion`] in a path file.

use bevy::{curve::EaseFunction, reflect::enums::Enum};
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::values;
use crate::looks::shorthand::Shorthand;
use crate::{looks::motion::unit_variants, prelude::*};

#[derive(Clone, Copy, Debug, Deserialize, Serialize)]
#[serde(deny_unknown_fields)]
pub(super) struct MotionEntry {
    #[serde(deserialize_with = "values::required")]
    kind: PathMotionKind,
    speed: f32,
    #[serde(default = "linear", deserialize_with = "read_ease", serialize_with = "write_ease")]
    ease: EaseFunction,
    #[serde(default)]
    looping: bool,
}

impl Shorthand for MotionEntry {}

impl From<MotionEntry> for PathMotion {
    fn from(MotionEntry { kind, speed, ease, looping }: MotionEntry) -> Self {
        Self { kind, speed, ease, looping, progress: 0.0 }.rewound()
    }
}

impl TryFrom<&PathMotion> for MotionEntry {
    type Error = String;

    fn try_from(
        &PathMotion { kind, speed, ease, looping, .. }: &PathMotion,
    ) -> Result<Self, String> {
        if ease.field_len() > 0 {
            return Err(format!("a file cannot hold the ease {ease:?}"));
        }
        Ok(Self { kind, speed, ease, looping })
    }
}

fn linear() -> EaseFunction {
    EaseFunction::Linear
}

fn read_ease<'de, D: Deserializer<'de>>(deserializer: D) -> Result<EaseFunction, D::Error> {
    values::variant_named(&String::deserialize(deserializer)?, unit_variants())
        .ok_or_else(values::invalid)
}

fn write_ease<S: Serializer>(ease: &EaseFunction, serializer: S) -> Result<S::Ok, S::Error> {
    ease.variant_name().serialize(serializer)
}
