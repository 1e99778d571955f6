//! Optional components that change how a path looks. Insert one to get it, remove it to lose it.

pub(crate) mod across;
pub(crate) mod along;
pub(crate) mod color;
pub(crate) mod encoder;
pub(crate) mod list;
pub(crate) mod marks;
pub(crate) mod motion;
pub(crate) mod pattern;
pub(crate) mod shorthand;
pub(crate) mod world;
