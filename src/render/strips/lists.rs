//! What the renderer keeps of the looks that have a value for each point.

use bevy::prelude::*;

use crate::{
    fault::{Fault, check_color},
    looks::list::components::{PathColors, PathWaypoints, PathWidths},
    query::{AlphaRange, alpha_range},
    render::layout::*,
};

/// Kept while only the points change, since making colours linear costs more than building a strip.
/// A list that the path lacks is empty.
#[derive(PartialEq)]
pub(in crate::render) struct Lists {
    pub widths: Vec<f32>,
    /// The greatest factor on width.
    pub widest: f32,
    pub colors: LinearColors,
    pub waypoint_colors: LinearColors,
    phases: Vec<f32>,
    /// Whether it was made from widths, from colours and from waypoints.
    pub(super) kinds: [bool; 3],
    /// How many channels its chunks need.
    pub channels: u32,
}

impl Lists {
    pub(super) fn new(
        widths: Option<&PathWidths>,
        colors: Option<&PathColors>,
        waypoints: Option<&PathWaypoints>,
    ) -> Result<Self, Fault> {
        let waypoint_colors = waypoints.map_or(&[][..], |dots| &dots.colors);
        let last_channel = match (waypoint_colors, colors) {
            ([_, ..], _) => CHANNEL_WAYPOINT_COLOR,
            (_, Some(_)) => CHANNEL_COLOR,
            _ => CHANNEL_SHAPE,
        };
        Ok(Self {
            widths: widths.map_or_default(|widths| widths.to_vec()),
            widest: widths.map_or(1.0, |widths| widths.iter().copied().fold(0.0, f32::max)),
            colors: LinearColors::new(
                "one of its PathColors",
                colors.map_or(&[], |colors| colors),
            )?,
            waypoint_colors: LinearColors::new("a waypoint's colour", waypoint_colors)?,
            phases: waypoints.map_or_default(|dots| dots.phases.clone()),
            kinds: [widths.is_some(), colors.is_some(), waypoints.is_some()],
            channels: last_channel + 1,
        })
    }

    /// The texel of the point at `index`, whose height is `y`, in any channel but the first.
    pub(super) fn texel(lists: Option<&Self>, channel: u32, index: usize, y: f32) -> Texel {
        let Some(Self { widths, colors, waypoint_colors, phases, .. }) = lists else {
            return float_texel([y, 1.0, 0.0, 0.0]);
        };
        let phase = phases.get(index).map_or(0.0, |phase| phase.fract());
        float_texel(match channel {
            CHANNEL_SHAPE => [y, widths.get(index).copied().unwrap_or(1.0), phase, 0.0],
            CHANNEL_COLOR => colors.list.get(index).copied().unwrap_or([1.0; 4]),
            _ => waypoint_colors.list[index],
        })
    }
}

#[derive(PartialEq)]
pub(in crate::render) struct LinearColors {
    pub list: Vec<[f32; 4]>,
    pub alphas: Option<AlphaRange>,
}

impl LinearColors {
    fn new(name: &'static str, colors: &[Color]) -> Result<Self, Fault> {
        let list = colors.iter().map(|color| check_color(name, color)).collect::<Result<_, _>>()?;
        Ok(Self { list, alphas: alpha_range(colors.iter().copied()) })
    }
}
