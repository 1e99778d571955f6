//! Colours in a path file: sRGB hex or, where hex would lose something, linear `[r, g, b, a]`.
//! Any CSS colour is read too, and so is `[r, g, b]`.

use bevy::prelude::*;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

/// Whole numbers past this look like the bytes of a colour picker, and not like a glow.
const BRIGHTEST_WHOLE_CHANNEL: u8 = 16;

struct FileColor(Color);

/// A number in a colour. Saved colours have a decimal point in each, so they are never bytes.
#[derive(Clone, Copy, Deserialize)]
#[serde(untagged, expecting = "invalid channel")]
enum Channel {
    Byte(u8),
    Float(f32),
}

impl Channel {
    fn value(self) -> f32 {
        match self {
            Self::Byte(byte) => byte.into(),
            Self::Float(float) => float,
        }
    }
}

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
        formatter.write_str("a colour")
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Color, E> {
        let css = csscolorparser::parse(text).ok().map(|css| Srgba::from_f32_array(css.to_array()));
        css.map(Color::from).ok_or_else(|| E::invalid_value(de::Unexpected::Str(text), &self))
    }

    fn visit_seq<A: de::SeqAccess<'de>>(self, channels: A) -> Result<Color, A::Error> {
        let channels = Vec::deserialize(de::value::SeqAccessDeserializer::new(channels))?;
        let channels = match channels[..] {
            [red, green, blue] => [red, green, blue, Channel::Byte(1)],
            [red, green, blue, alpha] => [red, green, blue, alpha],
            _ => return Err(de::Error::invalid_length(channels.len(), &self)),
        };
        let linear = channels.map(Channel::value);
        if let [Channel::Byte(red), Channel::Byte(green), Channel::Byte(blue), _] = channels
            && linear.iter().any(|&channel| channel > BRIGHTEST_WHOLE_CHANNEL.into())
        {
            let alpha = if linear[3] > 1.0 { linear[3] / 255.0 } else { linear[3] };
            let hex = Srgba::rgb_u8(red, green, blue).with_alpha(alpha).to_hex().to_lowercase();
            return Err(de::Error::custom(format_args!(
                "found [{red}, {green}, {blue}, {}], but a list is linear light, where 1 is full. Write \"{hex}\" for that \
                 colour, or {linear:?} for a glow so bright",
                linear[3],
            )));
        }
        Ok(LinearRgba::from_f32_array(linear).into())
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
