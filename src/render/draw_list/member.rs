//! What the draw list needs to know of one chunk.

use bevy::prelude::*;

use super::batch::Extent;
use crate::{
    geometry::bvh::Bounds,
    render::{
        layout::*,
        paths::{
            RenderPath, Slot,
            chunk::{Chunk, ChunkMesh},
            instances::Instances,
            values::REACH_IN_TOLERANCES,
        },
        tables::table::Table,
    },
};

/// Joins that reach fewer pixels than this are too small to see.
const UNSEEN_JOIN_PIXELS: f32 = 0.5;
/// An LOD is unlikely to pay unless a chunk has this many segments, each at most this many tolerances long.
const LEAST_SEGMENTS_FOR_LOD: u8 = 6;
const DENSE_SEGMENT_TOLERANCES: f32 = 48.0;

#[derive(Clone, Copy)]
pub(crate) struct Member<'a> {
    pub path: &'a RenderPath,
    pub chunk: &'a Chunk,
    pub index: usize,
}

impl<'a> Member<'a> {
    #[inline]
    pub fn new(path: &'a RenderPath, index: usize) -> Self {
        Self { path, chunk: &path.strip.chunks[index], index }
    }

    /// What it needs when it is drawn from `mesh`. A draped chunk goes by its footprint instead.
    #[inline]
    pub fn instances(self, mesh: &ChunkMesh) -> Instances {
        let (RenderPath { strip, looks, .. }, quads) = (self.path, mesh.segments);
        let ends_path = self.index == strip.chunks.len() - 1 && !strip.is_closed;
        let Some(looks) = looks else {
            let end_cap = ends_path.then_some(quads);
            return Instances { quads, joins: mesh.sharp_starts, end_cap, ..default() };
        };
        let joins =
            if looks.needs_every_join { u64::MAX >> (64 - quads) } else { mesh.sharp_starts };
        // With looks, the quads paint the caps.
        let joins = joins & !u64::from(self.index == 0 && !strip.is_closed);
        let waypoints = quads + u8::from(ends_path && !looks.is_lone_point);
        let (quads, joins) = if looks.reach.line > 0.0 { (quads, joins) } else { (0, 0) };
        Instances {
            quads,
            joins,
            end_cap: None,
            has_landings: !strip.is_flat() && u32::from(mesh.channels) > CHANNEL_SHAPE,
            waypoints: if looks.reach.waypoint > 0.0 { waypoints } else { 0 },
            end_marks: if self.index == 0 { looks.has_marks } else { [false; 2] },
        }
    }

    /// In the world's space. A mark may be anywhere along its path.
    #[inline(always)]
    pub fn bounds(self) -> Bounds {
        let Self { path, chunk, index } = self;
        match (&chunk.footprint, &path.looks) {
            (Some(footprint), _) => footprint.bounds,
            (_, Some(looks)) if index == 0 && looks.reach.mark > 0.0 => {
                path.world_bounds(path.strip.bounds(), path.reach().max(looks.reach.mark))
            }
            _ => path.world_bounds(chunk.bounds(), path.reach()),
        }
    }

    #[inline]
    pub fn extent(self) -> Extent {
        let (RenderPath { strip, style, looks, drape, .. }, mesh) = (self.path, &self.chunk.mesh);
        let (bounds, step) = (self.bounds(), self.chunk.length / f32::from(mesh.segments));
        let min_lod_error = match mesh.segments {
            LEAST_SEGMENTS_FOR_LOD.. => step * style.scale / DENSE_SEGMENT_TOLERANCES,
            _ => f32::INFINITY,
        };
        let Some(looks) = looks else {
            let min_zoom_for_joins = THIN_PIXELS as f32 / (style.half_width * style.scale);
            return Extent { bounds, margin_pixels: 0.0, min_zoom_for_joins, min_lod_error };
        };

        let is_flat = strip.is_flat() && drape.is_none();
        let has_round_joins = looks.flags & (LOOK_MITER_JOIN | LOOK_BEVEL_JOIN) == 0;
        let least_pixels =
            if is_flat && has_round_joins { THIN_PIXELS as f32 } else { UNSEEN_JOIN_PIXELS };
        // The shaders add the outline to the least width.
        let spare_pixels = (least_pixels - looks.traits.min_pixels / 2.0).max(0.0);
        // At a sharp turn, a corner or a straight cut would show that its heading had changed.
        let has_sharp_turns = mesh.sharp_starts >> u32::from(self.index == 0) != 0;
        let is_round = has_round_joins && looks.flags & (LOOK_BUTT_CAP | LOOK_SQUARE_CAP) == 0;
        let is_simple = is_flat && looks.reach.waypoint == 0.0 && (is_round || !has_sharp_turns);
        let thin_from = match is_simple && spare_pixels > 0.0 {
            true => looks.reach.line * style.scale / REACH_IN_TOLERANCES,
            false => f32::INFINITY,
        };
        Extent {
            bounds,
            margin_pixels: looks.margin_pixels,
            min_zoom_for_joins: spare_pixels / (looks.reach.join * style.scale),
            min_lod_error: min_lod_error.max(thin_from),
        }
    }

    /// How many texels its chunk instance has.
    #[inline]
    pub fn row_len(self) -> u32 {
        let gaps = self.chunk.footprint.as_ref().map_or(0, |footprint| footprint.gaps.len() as u32);
        if self.path.looks.is_some() { CHUNK_GAPS + gaps } else { CHUNK_PHASES }
    }

    /// Writes the chunk instance of one of its meshes, if that has one.
    #[inline]
    pub fn write_row(self, slot: Slot, mesh: &ChunkMesh, table: &mut Table) {
        let (Self { path, chunk, .. }, Some(row)) = (self, mesh.row) else { return };
        let row = table.edit(row, self.row_len());
        row[CHUNK_HEAD as usize] = [
            mesh.span.address << CHUNK_COUNT_BITS | u32::from(mesh.segments),
            slot as u32 | u32::from(mesh.channels) << CHUNK_CHANNELS_SHIFT,
            (chunk.start as f32).to_bits(),
            chunk.min.y.to_bits(),
        ];
        if let Some(looks) = &path.looks {
            let phases = looks.traits.cycles.map(|cycle| cycle.phase_at(chunk.start));
            row[CHUNK_PHASES as usize] = float_texel(phases);
            let gaps = chunk.footprint.as_ref().map_or(&[][..], |footprint| &footprint.gaps);
            row[CHUNK_GAPS as usize..].copy_from_slice(gaps);
        }
    }
}
