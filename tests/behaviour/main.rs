//! Drives real apps through the public API. One binary, since each takes long to link.

mod batching;
mod cameras;
mod canvas;
mod endurance;
mod faults;
mod files;
mod following;
mod hills;
mod light;
mod looks;
mod manual;
mod marks;
mod material;
mod measuring;
mod mesh;
mod motion;
#[path = "../../examples/shared/offscreen.rs"]
mod offscreen;
#[cfg(feature = "egui")]
mod panel;
#[cfg(feature = "picking")]
mod picking;
mod platforms;
mod saved_scenes;
mod saving;
mod scene;
mod shaders;
mod shapes;
mod slopes;
mod strokes;
mod terrain;
mod terrain_sources;
mod tube;

use proptest::test_runner::{Config, RngSeed};

fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(4), failure_persistence: None, ..Config::default() }
}
