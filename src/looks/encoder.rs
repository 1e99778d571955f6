//! How a look describes itself to the renderer.

use core::hash::BuildHasher;

use bevy::{platform::hash::FixedHasher, prelude::*};
use smallvec::SmallVec;

use crate::{
    fault::{Fault, check_color, check_sizes},
    path::WidePath,
};

/// A component that changes how a path is drawn.
pub(crate) trait Look: Component {
    /// The name of each value that shaders read, and its size in floats.
    const FIELDS: &[(&str, u32)] = &[];

    /// A colour that it paints beside the path's own.
    fn color(&self) -> Option<Color> {
        None
    }

    /// Writes its [`Self::FIELDS`] in order. Returns `false` if it changes nothing as it is set.
    fn encode(&self, encoder: &mut LookEncoder) -> Result<bool, Fault>;
}

/// What repeats along a path or in time. The shaders scroll all four in one vector.
#[derive(Clone, Copy)]
pub(crate) enum Pattern {
    Dashes,
    Chevrons,
    Image,
    Breath,
}

/// One repeat of a [`Pattern`]. Its period is 0 on a path that lacks the pattern.
#[derive(Clone, Copy, Default)]
pub(crate) struct Cycle {
    pub period: f64,
    /// How far into the period the path starts.
    pub offset: f64,
    pub per_second: f64,
}

impl Cycle {
    /// How far through its period the pattern is at `distance` along the path, from 0 to 1.
    pub fn phase_at(self, distance: f64) -> f32 {
        let cycles = (distance + self.offset) / self.period;
        if self.period > 0.0 { (cycles - cycles.floor()) as f32 } else { 0.0 }
    }
}

/// What the looks of one path mean for its culling and for its order among others.
#[derive(Clone, Default)]
pub(crate) struct LookTraits {
    /// How far paint reaches past the edge of the line and of its marks.
    pub margin: f32,
    /// The greatest radius of its waypoints, or 0 for none.
    pub waypoint_radius: f32,
    pub min_pixels: f32,
    /// Whether some of it may be less opaque than its colours say.
    pub fades: bool,
    /// Whether parts of it must cover its fill, or lie beneath it.
    pub is_layered: bool,
    /// Whether its colour varies, so that no other path looks the same where they overlap.
    pub is_varied: bool,
    /// A hash of what else tells it from a path of the same colour.
    pub identity: u64,
    /// By [`Pattern`].
    pub cycles: [Cycle; 4],
    /// A fault that still lets it be drawn.
    pub warning: Option<Fault>,
}

pub(crate) struct LookEncoder<'a> {
    pub path: &'a WidePath,
    pub length: f64,
    /// The fields of the look that is being encoded.
    pub values: SmallVec<[f32; 36]>,
    pub traits: LookTraits,
}

impl LookEncoder<'_> {
    /// Writes values that must be finite and not negative. `name` is for the warning if they are not.
    pub fn sizes<const N: usize>(
        &mut self,
        name: &'static str,
        sizes: [f32; N],
    ) -> Result<(), Fault> {
        self.values.extend(sizes);
        check_sizes(name, sizes)
    }

    /// Writes a colour as four linear values.
    pub fn color(&mut self, name: &'static str, color: Color) -> Result<(), Fault> {
        self.values.extend(check_color(name, &color)?);
        Ok(())
    }

    /// Makes paths count as unlike if the last `count` values written for them differ.
    pub fn tell_apart_by_last(&mut self, count: usize) {
        let values: &[u32] = bytemuck::cast_slice(&self.values[self.values.len() - count..]);
        self.traits.identity = FixedHasher.hash_one((self.traits.identity, values));
    }

    /// Sets up a pattern. With `fit`, its period is stretched so that a whole number fits the path.
    pub fn repeat(&mut self, pattern: Pattern, period: f32, speed: f32, fit: bool) -> &mut Cycle {
        let mut period = f64::from(period);
        if fit && self.length > 0.0 {
            period = self.length / (self.length / period).round().max(1.0);
        }
        let cycle = &mut self.traits.cycles[pattern as usize];
        *cycle = Cycle { period, offset: 0.0, per_second: f64::from(speed) / period };
        cycle
    }
}
