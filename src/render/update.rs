//! One system for each kind of edit. Each reads only the paths that changed, and rewrites its own table.

pub(super) mod drapes;
pub(super) mod looks;
pub(super) mod slots;
pub(super) mod strips;
pub(super) mod styles;
pub(super) mod trims;
