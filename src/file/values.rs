//! The forms that a value may take in a path file, beside the one that is saved.

use core::{fmt, marker::PhantomData};

use bevy::{
    prelude::*,
    reflect::{Typed, enums::Enum},
};
use serde::{
    Deserialize, Deserializer,
    de::{self, Unexpected, value::MapAccessDeserializer},
};

use crate::{
    looks::{motion::unit_variants, shorthand::Shorthand},
    prelude::*,
};

/// An error for a value of the right type that means nothing. `error.rs` words it.
pub(super) fn invalid<E: de::Error>() -> E {
    E::invalid_value(Unexpected::Other("value"), &"another")
}

macro_rules! words {
    ($($choice:ty),*) => {$(
        impl Shorthand for $choice {
            fn named(text: &str) -> Option<Self> {
                variant_named(text, unit_variants())
            }
        }
    )*};
}

words!(PathJoin, PathCap, PathMotionKind);

impl Shorthand for PathMark {
    fn named(text: &str) -> Option<Self> {
        variant_named(text, [Self::DOT, Self::RING, Self::ARROW])
    }
}

/// Only letters count, in either case, so `"draw_on"` and `"Draw on"` both name `DrawOn`.
pub(super) fn variant_named<T: Enum + Typed>(
    text: &str,
    variants: impl IntoIterator<Item = T>,
) -> Option<T> {
    let letters = |name: &str| name.replace([' ', '_', '-'], "").to_lowercase();
    let wanted = letters(text);
    variants.into_iter().find(|variant| letters(variant.variant_name()) == wanted)
}

/// Reads a value in full or in short. `false` and `null` mean none.
pub(super) fn optional<'de, D: Deserializer<'de>, T: Shorthand + Deserialize<'de>>(
    deserializer: D,
) -> Result<Option<T>, D::Error> {
    deserializer.deserialize_any(AnyForm(PhantomData))
}

/// Reads a value in full or in short.
pub(super) fn required<'de, D: Deserializer<'de>, T: Shorthand + Deserialize<'de>>(
    deserializer: D,
) -> Result<T, D::Error> {
    optional(deserializer)?.ok_or_else(invalid)
}

/// A struct that must be written with its keys. Serde alone would take a list of its values too.
pub(super) struct Object<T>(pub T);

impl<'de, T: Shorthand + Deserialize<'de>> Deserialize<'de> for Object<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        required(deserializer).map(Self)
    }
}

struct AnyForm<T>(PhantomData<T>);

impl<'de, T: Shorthand + Deserialize<'de>> de::Visitor<'de> for AnyForm<T> {
    type Value = Option<T>;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a value")
    }

    fn visit_unit<E: de::Error>(self) -> Result<Option<T>, E> {
        Ok(None)
    }

    fn visit_bool<E: de::Error>(self, is_on: bool) -> Result<Option<T>, E> {
        is_on.then(|| T::switched_on().ok_or_else(invalid)).transpose()
    }

    fn visit_str<E: de::Error>(self, text: &str) -> Result<Option<T>, E> {
        T::named(text).map(Some).ok_or_else(invalid)
    }

    fn visit_f64<E: de::Error>(self, number: f64) -> Result<Option<T>, E> {
        T::numbered(number as f32).map(Some).ok_or_else(invalid)
    }

    fn visit_u64<E: de::Error>(self, number: u64) -> Result<Option<T>, E> {
        self.visit_f64(number as f64)
    }

    fn visit_i64<E: de::Error>(self, number: i64) -> Result<Option<T>, E> {
        self.visit_f64(number as f64)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut keys: A) -> Result<Option<T>, A::Error> {
        let value = T::deserialize(MapAccessDeserializer::new(&mut keys))?;
        // A choice reads only its own key, and the parser would skip any more.
        keys.next_key::<de::IgnoredAny>()?.map_or(Ok(Some(value)), |_| Err(invalid()))
    }
}

/// Reads a layer, which programs that know only floats write as `2.0`.
pub(super) fn whole_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<i8, D::Error> {
    let number = f64::deserialize(deserializer)?;
    Some(number as i8).filter(|&whole| f64::from(whole) == number).ok_or_else(invalid)
}

/// Reads exactly `N` numbers. Left to itself, the parser would skip any more.
pub(super) fn numbers<'de, D: Deserializer<'de>, const N: usize>(
    deserializer: D,
) -> Result<[f32; N], D::Error> {
    Vec::deserialize(deserializer)?.try_into().map_err(|_| invalid())
}
