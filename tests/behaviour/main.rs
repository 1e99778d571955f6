//! Drives real apps through the public API. One binary, since each takes long to link.

mod batching;
mod cameras;
mod canvas;
mod faults;
mod files;
mod hills;
mod light;
mod looks;
mod mesh;
mod motion;
#[path = "../../examples/shared/offscreen.rs"]
mod offscreen;
#[cfg(feature = "egui")]
mod panel;
mod scene;
mod shapes;
mod slopes;
mod strokes;
mod terrain;
mod tube;
