//! What can be wrong with a path, and the checks that find it.

use bevy::prelude::*;
use thiserror::Error;

/// The most lengths in a dash pattern.
pub(crate) const MAX_DASH_LENGTHS: usize = 32;

/// Why a path is not drawn as it was asked to be.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub(crate) enum Fault {
    #[error("is not drawn: {0} is NaN, infinite or too large")]
    NotFinite(&'static str),
    #[error("is not drawn: {0} is negative")]
    Negative(&'static str),
    #[error("is not drawn: {list} has {entries} entries for {points} points")]
    WrongLength { list: &'static str, entries: usize, points: usize },
    #[error(
        "is not drawn: its dash pattern has more than {MAX_DASH_LENGTHS} lengths, where a list of odd length counts twice"
    )]
    TooManyDashes,
    #[error("is not drawn: all paths together have more {0} than this GPU's textures can hold")]
    NoRoom(&'static str),
    #[error(
        "is not drawn: all draped paths together cover more than 32 million triangles of terrain"
    )]
    TooManyTriangles,
    #[error("is drawn solid: its dash pattern has a negative length")]
    NegativeDash,
}

#[inline]
pub(crate) fn check_transform(transform: &GlobalTransform) -> Result<(), Fault> {
    if transform.affine().is_finite() { Ok(()) } else { Err(Fault::NotFinite("its transform")) }
}

#[inline]
pub(crate) fn check_color(name: &'static str, color: &Color) -> Result<[f32; 4], Fault> {
    let all @ [red, green, blue, alpha] = channels(color);
    check_finite(name, all).map(|()| [red, green, blue, alpha.clamp(0.0, 1.0)])
}

#[inline]
pub(crate) fn channels(color: &Color) -> [f32; 4] {
    color.to_linear().to_f32_array()
}

#[inline]
pub(crate) fn check_finite(
    name: &'static str,
    values: impl IntoIterator<Item = f32>,
) -> Result<(), Fault> {
    if values.into_iter().all(f32::is_finite) { Ok(()) } else { Err(Fault::NotFinite(name)) }
}

#[inline]
pub(crate) fn check_sizes(
    name: &'static str,
    values: impl IntoIterator<Item = f32>,
) -> Result<(), Fault> {
    values.into_iter().try_for_each(|value| {
        check_finite(name, [value])?;
        if value < 0.0 { Err(Fault::Negative(name)) } else { Ok(()) }
    })
}

/// Checks that a list has one entry for each point.
pub(crate) fn check_length(list: &'static str, entries: usize, points: usize) -> Result<(), Fault> {
    if entries == points { Ok(()) } else { Err(Fault::WrongLength { list, entries, points }) }
}
