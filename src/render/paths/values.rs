//! What the renderer keeps of the looks that have a value for each point.

use bevy::prelude::*;

use crate::{
    fault::{Fault, check_color},
    geometry::lerp,
    looks::list::components::{PathColors, PathWaypoints, PathWidths},
    query::{AlphaRange, alpha_range},
    render::layout::*,
};

/// A path with looks is simplified only while it reaches at most this many tolerances from its centre.
/// Dropping points turns its cuts and patterns a little, which a wider one would show.
pub(crate) const REACH_IN_TOLERANCES: f32 = 48.0;
/// The most that a channel of a point's colour may stray in an LOD.
const COLOR_TOLERANCE: f32 = 1.0 / 256.0;

/// Kept while only the points change, since making colours linear costs more than building a strip.
/// A list that the path lacks is empty.
#[derive(PartialEq)]
pub(crate) struct PointValues {
    pub widths: Vec<f32>,
    /// The greatest factor on width.
    pub widest: f32,
    pub colors: LinearColors,
    pub waypoint_colors: LinearColors,
    phases: Vec<f32>,
    /// Whether it was made from widths, from colours and from waypoints.
    pub kinds: [bool; 3],
    /// How many channels its chunks need.
    pub channels: u32,
}

impl PointValues {
    pub fn new(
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
        let point_colors = colors.map_or(&[][..], |colors| colors);
        Ok(Self {
            widths: widths.map_or_default(|widths| widths.to_vec()),
            widest: widths.map_or(1.0, |widths| widths.iter().copied().fold(0.0, f32::max)),
            colors: LinearColors::new("one of its PathColors", point_colors)?,
            waypoint_colors: LinearColors::new("a waypoint's colour", waypoint_colors)?,
            phases: waypoints.map_or_default(|dots| dots.phases.clone()),
            kinds: [widths.is_some(), colors.is_some(), waypoints.is_some()],
            channels: last_channel + 1,
        })
    }

    /// The texel of the point at `index`, whose height is `y`, in any channel but the first.
    pub fn texel(values: Option<&Self>, channel: u32, index: usize, y: f32) -> Texel {
        let Some(Self { widths, colors, waypoint_colors, phases, .. }) = values else {
            return float_texel([y, 1.0, 0.0, 0.0]);
        };
        let phase = phases.get(index).map_or(0.0, |phase| phase.fract());
        float_texel(match channel {
            CHANNEL_SHAPE => [y, widths.get(index).copied().unwrap_or(1.0), phase, 0.0],
            CHANNEL_COLOR => colors.list.get(index).copied().unwrap_or([1.0; 4]),
            _ => waypoint_colors.list[index],
        })
    }

    /// How far, in tolerances, the middle point's width and colour are from a blend of the other two.
    pub fn lod_error(&self, indices @ [_, middle, _]: [usize; 3], share: f32) -> f32 {
        let stray =
            |[start, own, end]: [Vec4; 3]| (own - lerp(start, end, share)).abs().max_element();
        let of_width = (middle < self.widths.len()).then(|| {
            stray(indices.map(|at| Vec4::splat(self.widths[at] / self.widest)))
                * REACH_IN_TOLERANCES
        });
        let of_color = (middle < self.colors.list.len())
            .then(|| stray(indices.map(|at| self.colors.list[at].into())) / COLOR_TOLERANCE);
        of_width.unwrap_or(0.0).max(of_color.unwrap_or(0.0))
    }
}

#[derive(PartialEq)]
pub(crate) struct LinearColors {
    pub list: Vec<[f32; 4]>,
    pub alphas: Option<AlphaRange>,
}

impl LinearColors {
    fn new(name: &'static str, colors: &[Color]) -> Result<Self, Fault> {
        let list = colors.iter().map(|color| check_color(name, color)).collect::<Result<_, _>>()?;
        Ok(Self { list, alphas: alpha_range(colors.iter().copied()) })
    }
}
