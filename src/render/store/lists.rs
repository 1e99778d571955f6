//! What the renderer keeps of the looks that have a value for each point.

use core::hash::{BuildHasher, Hasher};

use bevy::{platform::hash::FixedHasher, prelude::*};

use crate::{
    PathWaypoints,
    source::{AlphaRange, Fault, SourceItem, alpha_range, channels, check_color},
};

pub(super) struct Lists {
    /// The greatest factor on width.
    pub widest: f32,
    pub colors: LinearColors,
    pub waypoint_colors: LinearColors,
}

pub(super) static NO_LISTS: Lists =
    Lists { widest: 1.0, colors: LinearColors::NONE, waypoint_colors: LinearColors::NONE };

impl Lists {
    pub fn of(source: &SourceItem) -> Result<Self, Fault> {
        let colors = source.colors.as_deref().map_or(&[][..], |colors| colors);
        let waypoint_colors = source.waypoints.as_deref().map_or(&[][..], |dots| &dots.colors);
        Ok(Self {
            widest: source.widest(),
            colors: LinearColors::new("one of its PathColors", colors)?,
            waypoint_colors: LinearColors::new("a waypoint's colour", waypoint_colors)?,
        })
    }
}

/// Kept while only the points change, since making colours linear costs more than building a strip.
pub(super) struct LinearColors {
    pub list: Vec<[f32; 4]>,
    pub alphas: Option<AlphaRange>,
}

impl LinearColors {
    const NONE: Self = Self { list: Vec::new(), alphas: None };

    fn new(name: &'static str, colors: &[Color]) -> Result<Self, Fault> {
        let list = colors.iter().map(|color| check_color(name, color)).collect::<Result<_, _>>()?;
        Ok(Self { list, alphas: alpha_range(colors) })
    }
}

/// Tells an edit of the lists from one of a waypoint's size, which needs no rebuild.
pub(super) fn hash_of_lists(waypoints: &PathWaypoints) -> u64 {
    let mut hasher = FixedHasher.build_hasher();
    hasher.write_usize(waypoints.colors.len());
    let values = waypoints.colors.iter().flat_map(channels).chain(waypoints.phases.iter().copied());
    values.for_each(|value| hasher.write_u32(value.to_bits()));
    hasher.finish()
}
