//! The order in which paths were spawned, which decides the one on top among equals.

use core::sync::atomic::{AtomicU64, Ordering};

use bevy::prelude::*;

/// Alphas within one of this many steps count as equal. That is finer than eight bits.
pub(crate) const ALPHA_STEPS: u32 = 1008;

/// Counts up as paths are spawned, which [`Entity`] does not, since its numbers are reused.
#[derive(Component, Reflect)]
#[reflect(Component)]
pub(crate) struct SpawnOrder {
    pub number: u64,
    /// The number that this run gave it. They differ in a path from a saved scene, and in a clone.
    #[reflect(ignore)]
    given: u64,
}

/// Orders overlapping paths as they win over each other: by layer, then alpha, then age.
#[inline]
pub(crate) fn sort_key(layer: i8, alpha: f32, spawn_order: u64) -> u64 {
    let alpha = (alpha * ALPHA_STEPS as f32) as u16;
    u64::from(layer.abs_diff(i8::MIN)) << 56 | u64::from(alpha) << 46 | spawn_order
}

impl Default for SpawnOrder {
    fn default() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(1);
        let number = NEXT.fetch_add(1, Ordering::Relaxed);
        Self { number, given: number }
    }
}

impl SpawnOrder {
    /// Whether its number is from another run or another path.
    pub fn is_restored(&self) -> bool {
        self.number != self.given
    }
}
