//! A path's chunks, and what they have in common.

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{chunk::Chunk, values::PointValues};
use crate::{
    fault::Fault,
    geometry::bvh::Bounds,
    path::{WidePath, points::Revision},
    render::tables::Tables,
};

#[derive(Default)]
pub(crate) struct Strip {
    pub chunks: SmallVec<[Chunk; 1]>,
    /// How many chunks the path has lost from its front. With its index, this numbers a chunk for good.
    pub dropped: u32,
    /// The box round all points, in the path's own space.
    min: Vec3,
    max: Vec3,
    pub length: f64,
    pub is_closed: bool,
    pub values: Option<Box<PointValues>>,
    /// That of the points it was built from.
    pub revision: Revision,
}

impl Strip {
    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.min.into(), max: self.max.into() }
    }

    #[inline]
    pub fn is_flat(&self) -> bool {
        self.min.y == self.max.y
    }

    /// A flat path's `y`, which goes into its style's origin so that its strip needs only `x` and `z`.
    #[inline]
    pub fn flat_y(&self) -> f32 {
        if self.is_flat() { self.min.y } else { 0.0 }
    }

    pub fn release(&mut self, tables: &mut Tables) {
        core::mem::take(self).chunks.into_iter().for_each(|chunk| chunk.release(tables));
    }

    /// Drops the chunks that the path lost at either end, and adds empty ones for those it gained.
    #[inline]
    pub fn resize(&mut self, path: &WidePath, tables: &mut Tables) {
        let count = path.points.chunk_count(path.line().segment_count());
        let lost = path.points.chunks_dropped().wrapping_sub(self.dropped) as usize;
        if lost > 0 || count != self.chunks.len() {
            let chunks = &mut self.chunks;
            chunks.drain(..lost.min(chunks.len())).for_each(|chunk| chunk.release(tables));
            chunks.drain(count.min(chunks.len())..).for_each(|chunk| chunk.release(tables));
            chunks.reserve_exact(if chunks.is_empty() { count } else { 0 });
            chunks.resize_with(count, Chunk::default);
            if count * 4 < chunks.capacity() {
                chunks.shrink_to_fit();
            }
            self.dropped = path.points.chunks_dropped();
        }
    }

    /// Finds its bounds, its length and the distance at which each chunk starts, once all are built.
    #[inline]
    pub fn measure(&mut self) -> Result<(), Fault> {
        let mut bounds = Bounds::EMPTY;
        self.length = 0.0;
        for chunk in &mut self.chunks {
            (chunk.mesh.span.len > 0).ok_or(Fault::NoRoom("points"))?;
            (chunk.start, bounds) = (self.length, bounds.union(chunk.bounds()));
            self.length += f64::from(chunk.length);
        }
        let is_empty = self.chunks.is_empty();
        (self.min, self.max) =
            if is_empty { default() } else { (bounds.min.into(), bounds.max.into()) };
        self.length.is_finite().ok_or(Fault::NotFinite("one of its points"))
    }
}
