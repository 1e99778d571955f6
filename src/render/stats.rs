//! Tells the game what its paths cost.

use bevy::prelude::*;

/// What drawing paths took in the last frame, summed over all cameras.
#[derive(Resource, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WidePathStats {
    /// Draw calls.
    pub draws: usize,
    /// Strip quads in view.
    pub quads: usize,
    /// Instances of the disc in view.
    pub discs: usize,
    /// The bytes of strip that were rebuilt and sent to the GPU.
    pub geometry_bytes_uploaded: usize,
    /// The bytes that paths hold on the GPU.
    pub gpu_bytes: usize,
}
