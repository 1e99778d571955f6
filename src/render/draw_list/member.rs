//! One entry of the draw list: a chunk, or the marks at a path's ends.

use bevy::prelude::*;

use super::batch::Extent;
use crate::render::{
    footprint::Footprint,
    layout::*,
    paths::Slot,
    scene::RenderPath,
    strips::{
        chunk::{Chunk, ChunkMesh},
        lod::REACH_IN_TOLERANCES,
    },
};

/// Joins that reach fewer pixels than this are too small to see.
const UNSEEN_JOIN_PIXELS: f32 = 0.5;
/// An LOD is unlikely to pay unless a chunk has this many segments, each at most this many tolerances long.
const LEAST_SEGMENTS_FOR_LOD: u8 = 6;
const DENSE_SEGMENT_TOLERANCES: f32 = 48.0;

/// Which quads and discs are listed for a member. The vertex shader drops any that it lacks.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Instances {
    /// Bit `i` is for the join at the start of segment `i`.
    joins: u64,
    /// The index of the path's last point, if its cap is a disc.
    end_cap: Option<u8>,
    quads: u8,
    has_landings: bool,
    waypoints: u8,
    end_marks: [bool; 2],
}

impl Instances {
    /// Whether all of `needed` are among them.
    #[inline]
    pub fn hold(self, needed: Self) -> bool {
        let has_cap = |index: u8| {
            self.end_cap == Some(index) || self.joins.unbounded_shr(index.into()) & 1 != 0
        };
        needed.joins & !self.joins == 0
            && needed.end_cap.is_none_or(has_cap)
            && (needed.quads..=needed.quads.saturating_mul(4)).contains(&self.quads)
            && (self.has_landings, self.waypoints, self.end_marks)
                == (needed.has_landings, needed.waypoints, needed.end_marks)
    }

    /// The same with room for a chunk that had `old` to go on changing, and growing if it does.
    pub fn with_slack(self, old: Self) -> Self {
        if self.quads == 0 {
            return self;
        }
        let quads = if self.quads == old.quads { self.quads } else { 4 * self.quads.min(16) };
        Self { joins: u64::MAX >> (64 - quads), end_cap: Some(quads), quads, ..self }
    }

    pub fn count(self) -> u32 {
        u32::from(self.quads) + self.joins.count_ones() + u32::from(self.waypoints) + 1
    }

    /// Adds them to a list for each primitive. `row` is the address of their chunk instance.
    #[inline]
    pub fn write(self, row: u32, [quads, joins, marks]: &mut [Vec<u32>; 3]) {
        let word = |kind: u32, index: u8| {
            row << INSTANCE_CHUNK_SHIFT | kind << INSTANCE_KIND_SHIFT | u32::from(index)
        };
        for kind in 0..=if self.has_landings { KIND_LAST_LANDING } else { 0 } {
            quads.extend(word(kind, 0)..word(kind, self.quads));
        }
        let mut bits = self.joins;
        joins.extend((0..bits.count_ones()).map(|_| {
            let index = bits.trailing_zeros();
            bits &= bits - 1;
            word(0, index as u8)
        }));
        joins.extend(self.end_cap.map(|index| word(0, index)));
        marks.extend(
            (0..2)
                .filter(|&end| self.end_marks[usize::from(end)])
                .map(|end| word(KIND_END_MARK, end)),
        );
        marks.extend(word(0, 0)..word(0, self.waypoints));
    }
}

pub(in crate::render) struct Member {
    pub extent: Extent,
    /// `None` once it has been removed, which leaves a hole until the list is rebuilt.
    pub(super) slot: Option<Slot>,
    /// Its index plus the chunks that its strip has dropped. `None` for the marks.
    pub(super) chunk_number: Option<u32>,
    /// The address of its chunk instance.
    pub(super) row: u32,
    /// Its batch, its cluster within that, and its place within that.
    pub(super) cluster: [u32; 3],
    pub(super) instances: Instances,
    /// The instances that it takes up, for counting waste.
    pub(super) size: u32,
    /// Whether an LOD of its cluster has other vertices for it.
    pub(super) has_lod: bool,
}

impl Member {
    pub fn is_listed(&self) -> bool {
        self.slot.is_some()
    }

    /// What it is of its path. The part's `start` is not known.
    pub(super) fn part_of<'a>(&self, path: RenderPath<'a>) -> Part<'a> {
        let index =
            self.chunk_number.map(|number| number.wrapping_sub(path.strip.dropped) as usize);
        Part { path, index, start: 0.0 }
    }
}

/// That of all members at `indices` but the holes, if there are any.
pub(super) fn extent_of(indices: &[u32], members: &[Member]) -> Option<Extent> {
    let listed =
        indices.iter().map(|&index| &members[index as usize]).filter(|member| member.is_listed());
    listed.map(|member| member.extent).reduce(Extent::union)
}

/// A chunk of a path or, with no index, the marks at its ends.
#[derive(Clone, Copy)]
pub(super) struct Part<'a> {
    pub path: RenderPath<'a>,
    pub index: Option<usize>,
    /// The distance along the path at which it starts.
    pub start: f64,
}

impl<'a> Part<'a> {
    #[inline]
    pub fn chunk(self) -> Option<&'a Chunk> {
        self.index.map(|index| &self.path.strip.chunks[index])
    }

    /// See [`Member::chunk_number`].
    #[inline]
    pub fn chunk_number(self) -> Option<u32> {
        self.index.map(|index| self.path.strip.dropped.wrapping_add(index as u32))
    }

    #[inline]
    pub fn footprint(self) -> Option<&'a Footprint> {
        let drape = self.path.drape?;
        self.chunk().map_or(drape.marks.as_ref(), |chunk| chunk.footprint.as_deref())
    }

    /// What it needs when it is drawn from `mesh`, or else in full. A draped part goes by its footprint.
    #[inline]
    pub fn instances(self, mesh: Option<ChunkMesh>) -> Instances {
        let RenderPath { strip, looks, .. } = self.path;
        let Some(ChunkMesh { segments, channels, sharp_starts, .. }) =
            mesh.or(self.chunk().map(|chunk| chunk.mesh))
        else {
            return Instances {
                end_marks: looks.map_or_default(|looks| looks.has_marks),
                ..default()
            };
        };
        let ends_path = self.index == Some(strip.chunks.len() - 1) && !strip.is_closed;
        let Some(looks) = looks else {
            return Instances {
                quads: segments,
                joins: sharp_starts,
                end_cap: ends_path.then_some(segments),
                ..default()
            };
        };
        // With looks, the quads paint the caps.
        let first_cap = u64::from(self.index == Some(0) && !strip.is_closed);
        let joins = if looks.needs_every_join { u64::MAX >> (64 - segments) } else { sharp_starts }
            & !first_cap;
        let (quads, joins) = if looks.reach.line > 0.0 { (segments, joins) } else { (0, 0) };
        let waypoints = segments + u8::from(ends_path && !looks.is_lone_point);
        Instances {
            quads,
            joins,
            has_landings: !strip.is_flat() && u32::from(channels) > CHANNEL_SHAPE,
            waypoints: if looks.reach.waypoint > 0.0 { waypoints } else { 0 },
            ..default()
        }
    }

    #[inline]
    pub fn extent(self) -> Extent {
        let path @ RenderPath { strip, style, looks, .. } = self.path;
        let bounds = match (self.footprint(), self.chunk()) {
            (Some(footprint), _) => footprint.bounds,
            (_, Some(chunk)) => path.world_bounds(chunk.bounds(), path.reach()),
            _ => path.world_bounds(strip.bounds(), looks.map_or(0.0, |looks| looks.reach.mark)),
        };
        let Some(chunk) = self.chunk() else {
            let margin_pixels = looks.map_or(0.0, |looks| looks.margin_pixels);
            return Extent {
                bounds,
                margin_pixels,
                min_zoom_for_joins: f32::INFINITY,
                min_lod_error: f32::INFINITY,
            };
        };
        let segments = chunk.mesh.segments;
        let min_lod_error = match segments >= LEAST_SEGMENTS_FOR_LOD {
            true => chunk.length * style.scale / (f32::from(segments) * DENSE_SEGMENT_TOLERANCES),
            false => f32::INFINITY,
        };
        let Some(looks) = looks else {
            let min_zoom_for_joins = THIN_PIXELS as f32 / (style.half_width * style.scale);
            return Extent { bounds, margin_pixels: 0.0, min_zoom_for_joins, min_lod_error };
        };

        let is_flat = strip.is_flat() && path.drape.is_none();
        let has_round_joins = looks.flags & (LOOK_MITER_JOIN | LOOK_BEVEL_JOIN) == 0;
        let least_pixels =
            if is_flat && has_round_joins { THIN_PIXELS as f32 } else { UNSEEN_JOIN_PIXELS };
        // The shaders add the outline to the least width.
        let spare_pixels = (least_pixels - looks.traits.min_pixels / 2.0).max(0.0);
        // At a sharp turn, a corner or a straight cut would show that its heading had changed.
        let has_sharp_turns = chunk.mesh.sharp_starts >> u32::from(self.index == Some(0)) != 0;
        let is_round = has_round_joins && looks.flags & (LOOK_BUTT_CAP | LOOK_SQUARE_CAP) == 0;
        let may_simplify = is_flat
            && looks.reach.waypoint == 0.0
            && spare_pixels > 0.0
            && (is_round || !has_sharp_turns);
        let thin_from = looks.reach.line * style.scale / REACH_IN_TOLERANCES;
        Extent {
            bounds,
            margin_pixels: looks.margin_pixels,
            min_zoom_for_joins: spare_pixels / (looks.reach.join * style.scale),
            min_lod_error: if may_simplify { min_lod_error.max(thin_from) } else { f32::INFINITY },
        }
    }

    /// How many texels its chunk instance has.
    #[inline]
    pub fn row_len(self) -> u32 {
        let gaps = self.footprint().map_or(0, |footprint| footprint.gaps.len() as u32);
        if self.path.looks.is_some() { CHUNK_GAPS + gaps } else { CHUNK_PHASES }
    }

    /// Writes its chunk instance. With no `mesh`, the row keeps the one that it has.
    #[inline]
    pub fn write_row(self, mesh: Option<ChunkMesh>, row: &mut [Texel]) {
        let head = &mut row[CHUNK_HEAD as usize];
        if let Some(ChunkMesh { span, segments, channels, .. }) = mesh {
            head[0] = span.address << CHUNK_COUNT_BITS | u32::from(segments);
            head[1] = self.path.slot.0 | u32::from(channels) << CHUNK_CHANNELS_SHIFT;
        }
        let Some(looks) = self.path.looks else { return };
        let level = self.chunk().map_or(0.0, |chunk| chunk.min.y);
        head[2..].copy_from_slice(&[self.start as f32, level].map(f32::to_bits));
        row[CHUNK_PHASES as usize] =
            float_texel(looks.traits.cycles.map(|cycle| cycle.phase_at(self.start)));
        row[CHUNK_GAPS as usize..]
            .copy_from_slice(self.footprint().map_or(&[], |footprint| &footprint.gaps));
    }

    /// Its vertices in full. The marks have none, and only need a count that is not 0.
    #[inline]
    pub fn mesh(self) -> ChunkMesh {
        self.chunk().map_or(ChunkMesh { segments: 1, ..default() }, |chunk| chunk.mesh)
    }
}
