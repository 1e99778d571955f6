//! Up to 64 segments of a strip, and how they are written to the pool.

use core::ops::Range;

use bevy::prelude::*;

use super::{footprint::Footprint, instances::Instances, values::PointValues};
use crate::{
    geometry::{
        bvh::Bounds,
        centre_line::CentreLine,
        simplify::Simplified,
        strip::{self, ChunkShape, vertex_count},
    },
    path::points::Revision,
    render::{
        layout::*,
        tables::{
            Tables,
            pool::{PoolWriter, Span},
        },
    },
};

/// A chunk's vertices in the pool, at one LOD.
#[derive(Clone, Copy, Default)]
pub(crate) struct ChunkMesh {
    pub span: Span,
    pub segments: u8,
    pub channels: u8,
    /// See [`ChunkShape`].
    pub sharp_starts: u64,
    /// The address of its chunk instance, once a view has listed it.
    pub row: Option<u32>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Lod {
    /// It strays by at most 2 to this power, in the path's own units.
    pub level: i8,
    /// Whether it also keeps distances, widths and colours, as a path with looks needs.
    pub keeps_looks: bool,
}

#[derive(Default)]
pub(crate) struct Chunk {
    pub mesh: ChunkMesh,
    /// Each is made when a view first wants it. It has no mesh if it would save too little.
    lods: Box<[(Lod, Option<ChunkMesh>)]>,
    pub footprint: Option<Box<Footprint>>,
    /// The box round its points, in the path's own space.
    pub min: Vec3,
    pub max: Vec3,
    /// The distance along the path at which it starts.
    pub start: f64,
    pub length: f32,
    /// The frame in which its mesh was built.
    pub built_in: u32,
    /// That of the points it was built from. `Revision::default()` forces a rebuild on every edit, for a
    /// chunk that read points far outside itself.
    pub revision: Revision,

    /// Its batch and its cluster within that, while it is in the draw list.
    pub cluster: Option<[u32; 2]>,
    /// The quads and discs that are listed for it.
    pub instances: Instances,
    /// That of its `Extent`. It is frozen while an LOD of it is listed.
    pub min_lod_error: f32,
}

impl Chunk {
    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.min.into(), max: self.max.into() }
    }

    /// Its full mesh, and then those of its LODs.
    #[inline]
    pub fn meshes(&self) -> impl Iterator<Item = &ChunkMesh> {
        [&self.mesh].into_iter().chain(self.lods.iter().flat_map(|(_, mesh)| mesh))
    }

    #[inline]
    pub fn has_listed_lod(&self) -> bool {
        self.meshes().skip(1).any(|mesh| mesh.row.is_some())
    }

    /// Calls `build` unless it has tried this LOD before. Returns whether it has a mesh.
    pub fn ensure_lod(&mut self, lod: Lod, build: impl FnOnce() -> Option<ChunkMesh>) -> bool {
        if self.lods.iter().all(|&(own, _)| own != lod) {
            self.lods = self.lods.iter().copied().chain([(lod, build())]).collect();
        }
        self.lods.iter().any(|(own, mesh)| *own == lod && mesh.is_some())
    }

    /// The mesh of an LOD or, if there is none, the full one.
    pub fn mesh_mut(&mut self, lod: Option<Lod>) -> &mut ChunkMesh {
        let found = self.lods.iter_mut().find(|(own, _)| Some(*own) == lod);
        found.and_then(|(_, mesh)| mesh.as_mut()).unwrap_or(&mut self.mesh)
    }

    /// Leaves a hole in the draw list: its instances stay there, and draw nothing.
    pub fn unlist(&mut self, tables: &mut Tables) {
        tables.holes.extend(self.cluster.take());
        let lods = self.lods.iter_mut().flat_map(|(_, mesh)| mesh);
        for row in lods.chain([&mut self.mesh]).filter_map(|mesh| mesh.row.take()) {
            tables.chunks.edit(row, 1)[0] = Texel::default();
        }
    }

    #[inline]
    pub fn forget_footprint(&mut self, tables: &mut Tables) {
        if let Some(footprint) = self.footprint.take() {
            tables.draped_instances -= footprint.len();
            self.unlist(tables);
        }
    }

    /// Gives back its room in the pool, to be built again. It stays listed unless it is draped or has
    /// a listed LOD.
    #[inline]
    pub fn invalidate(&mut self, tables: &mut Tables) {
        self.forget_footprint(tables);
        if self.has_listed_lod() {
            self.unlist(tables);
        }
        self.meshes().for_each(|mesh| tables.strips.release(mesh.span));
        (self.mesh.span, self.lods, self.revision) = default();
    }

    pub fn release(mut self, tables: &mut Tables) {
        self.unlist(tables);
        self.invalidate(tables);
    }
}

/// Writes `segments` of a line with as few channels as they need. `None` if the pool is full.
/// For an LOD, the line is that of `simplified`.
#[inline]
pub(crate) fn build(
    (line, segments): (CentreLine, Range<usize>),
    values: Option<&PointValues>,
    simplified: Option<&Simplified>,
    writer: &mut PoolWriter,
) -> Option<(ChunkMesh, ChunkShape)> {
    let (len, mut channels) =
        (vertex_count(segments.len()), values.map_or(1, |values| values.channels));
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
    let vertices: &mut [strip::StripVertex] = bytemuck::cast_slice_mut(&mut vertices[1..]);
    let distances = simplified.map_or(&[][..], |simplified| &simplified.distances);
    vertices.iter_mut().zip(distances).for_each(|(vertex, &own)| vertex.distance = own);
    for (channel, texels) in (CHANNEL_VERTICES + 1..channels).zip(rest.chunks_mut(len)) {
        let lead = line.before(segments.start).unwrap_or(segments.start);
        let tail = line.after(segments.end - 1).map_or(segments.end, |segment| segment + 1);
        let points = [lead].into_iter().chain(segments.start..=segments.end).chain([tail]);
        for (index, texel) in points.map(|at| line.point_index(at)).zip(texels) {
            let in_values = simplified.map_or(index, |simplified| simplified.indices[index]);
            *texel = PointValues::texel(values, channel, in_values, line.points[index].y);
        }
    }
    let mesh = ChunkMesh {
        span: writer.commit(len * channels as usize),
        segments: segments.len() as u8,
        channels: channels as u8,
        sharp_starts: shape.sharp_starts,
        row: None,
    };
    Some((mesh, shape))
}
