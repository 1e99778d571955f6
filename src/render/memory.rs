//! The containers behind the shaders' tables, and the way from them to the GPU.

pub(super) mod arena;
pub(super) mod gpu_tables;
pub(super) mod pool;
pub(super) mod staging;
pub(super) mod table;
