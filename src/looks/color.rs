//! Colours in a path file: sRGB hex or, where hex would lose something, linear `[r, g, b, a]`.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

struct FileColor(Color);

pub(crate) fn serialize<S: Serializer>(color: &Color, serializer: S) -> Result<S::Ok, S::Error> {
    let hex = color.to_srgba().to_hex().to_lowercase();
    if Srgba::hex(&hex).is_ok_and(|read| LinearRgba::from(read) == color.to_linear()) {
        hex.serialize(serializer)
    } else {
        color.to_linear().to_f32_array().serialize(serializer)
    }
}

pub(crate) fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Color, D::Error> {
    deserializer.deserialize_any(ColorVisitor)
}

struct ColorVisitor;

impl<'de> de::Visitor<'de> for ColorVisitor {
    type Value = Color;

    fn expecting(&self, formatter: &mut core::fmt::Formatter) -> core::fmt::Result {
        formatter
            .write_str("a colour, such as \"#ff4040\" or \"#ff404080\", or linear [r, g, b, a]")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Color, E> {
        Srgba::hex(text.trim())
            .map(Color::from)
            .map_err(|_| E::invalid_value(de::Unexpected::Str(text), &self))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, channels: A) -> Result<Color, A::Error> {
        let channels = Deserialize::deserialize(de::value::SeqAccessDeserializer::new(channels))?;
        Ok(LinearRgba::from_f32_array(channels).into())
    }
}

impl Serialize for FileColor {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serialize(&self.0, serializer)
    }
}

impl<'de> Deserialize<'de> for FileColor {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserialize(deserializer).map(Self)
    }
}

pub(crate) mod list {
    use super::*;

    pub(crate) fn serialize<S: Serializer>(
        colors: &[Color],
        serializer: S,
    ) -> Result<S::Ok, S::Error> {
        serializer.collect_seq(colors.iter().copied().map(FileColor))
    }

    pub(crate) fn deserialize<'de, D: Deserializer<'de>>(
        deserializer: D,
    ) -> Result<Vec<Color>, D::Error> {
        Ok(Vec::<FileColor>::deserialize(deserializer)?.into_iter().map(|color| color.0).collect())
    }
}
