//! Drives real apps through the public API. One binary, since each takes long to link.

mod batching;
mod canvas;
mod faults;
mod files;
mod looks;
mod mesh;
mod motion;
#[path = "../../examples/shared/offscreen.rs"]
mod offscreen;
#[cfg(feature = "egui")]
mod panel;
mod scene;
mod shapes;
mod strokes;
