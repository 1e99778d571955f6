//! Up to 64 segments of a strip, and how they are written to the pool.

use core::ops::Range;

use bevy::prelude::*;

use super::lists::Lists;
use crate::{
    geometry::{
        bvh::Bounds,
        centre_line::CentreLine,
        strip::{self, ChunkShape, StripVertex, vertex_count},
    },
    path::points::Revision,
    render::{
        footprint::Footprint,
        layout::*,
        memory::pool::{Pool, PoolWriter, Span},
    },
};

/// A chunk's vertices in the pool, at one LOD.
#[derive(Clone, Copy, Default)]
pub(in crate::render) struct ChunkMesh {
    pub span: Span,
    pub segments: u8,
    pub channels: u8,
    /// See [`ChunkShape`].
    pub sharp_starts: u64,
}

/// A chunk with fewer points.
pub(in crate::render) struct Lod {
    /// It strays by at most 2 to this power, in the path's own units.
    pub level: i8,
    /// Whether it also keeps distances, widths and colours, as a path with looks needs.
    pub keeps_looks: bool,
    /// `None` if it would save too little.
    pub mesh: Option<ChunkMesh>,
}

#[derive(Default)]
pub(in crate::render) struct Chunk {
    pub mesh: ChunkMesh,
    /// The box round its points, in the path's own space.
    pub min: Vec3,
    pub max: Vec3,
    pub length: f32,
    /// The frame in which its mesh or footprint last changed.
    pub built_in: u32,
    /// That of the points it was built from. `Revision::default()` forces a rebuild on every edit, for a
    /// chunk that read points far outside itself.
    pub revision: Revision,
    /// Each is made when a view first wants it.
    pub lods: Box<[Lod]>,
    pub footprint: Option<Box<Footprint>>,
}

impl Chunk {
    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.min.into(), max: self.max.into() }
    }

    /// The LOD with this level and `keeps_looks`, if it has been made.
    pub fn lod(&self, kind: (i8, bool)) -> Option<&Lod> {
        self.lods.iter().find(|lod| (lod.level, lod.keeps_looks) == kind)
    }

    pub(super) fn spans(&self) -> impl Iterator<Item = Span> {
        let lods = self.lods.iter().filter_map(|lod| lod.mesh);
        [self.mesh].into_iter().chain(lods).map(|mesh| mesh.span)
    }

    /// Gives back its room in the pool, and leaves it to be built again.
    #[inline]
    pub(super) fn release(&mut self, pool: &mut Pool) {
        self.spans().for_each(|span| pool.release(span));
        *self = Self::default();
    }
}

/// Writes `segments` of a line with as few channels as they need. `None` if the pool is full.
///
/// `index_in_lists` maps the line's points to those of the path, and `adjust` may edit the vertices.
#[inline]
pub(super) fn build(
    (line, segments): (CentreLine, Range<usize>),
    (lists, index_in_lists): (Option<&Lists>, impl Fn(usize) -> usize),
    adjust: impl FnOnce(&mut [StripVertex]),
    writer: &mut PoolWriter,
) -> Option<(ChunkMesh, ChunkShape)> {
    let (len, mut channels) =
        (vertex_count(segments.len()), lists.map_or(1, |lists| lists.channels));
    let (texels, shape) = loop {
        let texels = writer.reserve(len * channels as usize)?;
        let vertices = bytemuck::cast_slice_mut(&mut texels[..len]);
        let shape = strip::build_chunk(line, segments.clone(), vertices);
        // Building a sloped chunk twice costs less, overall, than reading every flat one twice.
        if channels > CHANNEL_SHAPE || shape.min.y == shape.max.y {
            break (texels, shape);
        }
        channels = CHANNEL_SHAPE + 1;
    };
    let (vertices, rest) = texels.split_at_mut(len);
    adjust(bytemuck::cast_slice_mut(vertices));
    for (channel, texels) in (CHANNEL_VERTICES + 1..channels).zip(rest.chunks_mut(len)) {
        let lead = line.before(segments.start).unwrap_or(segments.start);
        let tail = line.after(segments.end - 1).map_or(segments.end, |segment| segment + 1);
        let points = [lead].into_iter().chain(segments.start..=segments.end).chain([tail]);
        for (index, texel) in points.map(|at| line.point_index(at)).zip(texels) {
            *texel = Lists::texel(lists, channel, index_in_lists(index), line.points[index].y);
        }
    }
    let mesh = ChunkMesh {
        span: writer.commit(len * channels as usize),
        segments: segments.len() as u8,
        channels: channels as u8,
        sharp_starts: shape.sharp_starts,
    };
    Some((mesh, shape))
}
