//! What a draped chunk lies on.

use super::layout::Texel;
use crate::geometry::bvh::Bounds;

/// The instances of one primitive, each of which is drawn once on each triangle beneath it.
#[derive(Default)]
pub(super) struct DrapedInstances {
    /// An instance without its chunk's address, and how many of the triangles are its own.
    pub instances: Vec<(u32, u32)>,
    pub triangles: Vec<u32>,
}

/// The terrain under a chunk, or under the marks at a path's ends.
pub(super) struct Footprint {
    /// By `Primitive`.
    pub primitives: [DrapedInstances; 3],
    /// The two edges of each part that is off the terrain.
    pub gaps: Vec<Texel>,
    /// In the world's space.
    pub bounds: Bounds,
}

impl Footprint {
    pub fn instance_count(&self) -> usize {
        self.primitives.iter().map(|draped| draped.triangles.len()).sum()
    }
}
