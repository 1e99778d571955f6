//! The maths of a path. It knows glam, and nothing of the ECS or the GPU.

pub(crate) mod box_tree;
pub(crate) mod centre_line;
pub(crate) mod fan;
pub(crate) mod ruler;
pub(crate) mod simplify;
pub(crate) mod strip;
pub(crate) mod surface;
