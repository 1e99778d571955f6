//! Tells the game what its paths cost.

use std::sync::{Arc, Mutex, PoisonError};

use bevy::prelude::*;

use super::plan::Plan;

/// What drawing paths took in the last rendered frame, summed over all cameras.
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

impl WidePathStats {
    pub(super) fn count(&mut self, plan: &Plan) {
        let (quads, discs) = plan.runs.items.counts();
        self.draws += plan.draws.len();
        self.quads += quads;
        self.discs += discs;
    }
}

/// Carries the figures from the render world to the main world.
#[derive(Resource, Clone, Default)]
pub(super) struct SharedStats(Arc<Mutex<WidePathStats>>);

impl SharedStats {
    pub fn publish(&self, stats: WidePathStats) {
        *self.0.lock().unwrap_or_else(PoisonError::into_inner) = stats;
    }
}

pub(super) fn receive_stats(shared: Res<SharedStats>, mut stats: ResMut<WidePathStats>) {
    stats.set_if_neq(*shared.0.lock().unwrap_or_else(PoisonError::into_inner));
}
