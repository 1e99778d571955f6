//! Writes a cluster's instances, in full or at an LOD, when a view first wants them.

use core::ops::Range;
use std::sync::Mutex;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    batch::{Batch, FRAMES_TO_REST, Starts},
    member::Member,
};
use crate::{
    geometry::{centre_line::CentreLine, simplify::Simplified},
    path::WidePath,
    render::{
        layout::*,
        paths::{
            RenderPaths, Slot,
            chunk::{self, Lod},
        },
        tables::{Tables, pool::PoolWriter, staging::Target},
    },
};

/// The farthest that an LOD may stray on screen.
const TOLERANCE_PIXELS: f32 = 0.125;
/// Spreads the work of simplifying a large scene over frames.
const CHUNKS_SIMPLIFIED_IN_A_FRAME: usize = 256;
/// The level of a cluster's full list.
const FULL: i8 = i8::MIN;
/// The least room, in words, that a batch keeps for what is added to it.
const LEAST_SPARE_WORDS: u32 = 256;

#[derive(SystemParam)]
pub(crate) struct InstanceWriter<'w, 's> {
    pub paths: ResMut<'w, RenderPaths>,
    tables: ResMut<'w, Tables>,
    sources: Query<'w, 's, &'static WidePath>,
    /// How many chunks have been simplified in this frame.
    pub simplified: Local<'s, usize>,
}

impl InstanceWriter<'_, '_> {
    /// The coarsest list of the cluster `id` that draws rightly at this scale.
    pub fn list_for(&mut self, batch: &mut Batch, id: [u32; 2], pixels_per_unit: f32) -> Starts {
        let cluster = &batch.clusters[id[1] as usize];
        let wanted = (TOLERANCE_PIXELS / pixels_per_unit).log2().floor() as i8;
        let may_simplify = f32::from(wanted).exp2() >= cluster.extent.min_lod_error
            && self.tables.frame.wrapping_sub(cluster.built_in) > FRAMES_TO_REST
            && *self.simplified < CHUNKS_SIMPLIFIED_IN_A_FRAME;
        let made = cluster.lists.iter().map(|&(level, _)| level).filter(|&level| level <= wanted);
        self.list_at(batch, id, if may_simplify { wanted } else { made.max().unwrap_or(FULL) })
    }

    fn list_at(&mut self, batch: &mut Batch, id: [u32; 2], level: i8) -> Starts {
        let cluster = &batch.clusters[id[1] as usize];
        if let Some((_, list)) = cluster.lists.iter().find(|&&(own, _)| own == level) {
            return list.clone();
        }
        let members = cluster.members.iter().map(|&member| self.paths.listed(member, id));
        let members: Vec<Option<(Slot, usize)>> = members.collect();
        let list = if level == FULL || self.simplify(&members, level) {
            self.write(batch, id, &members, level)
        } else {
            self.list_at(batch, id, FULL)
        };
        batch.clusters[id[1] as usize].lists.push((level, list.clone()));
        list
    }

    /// Makes the LODs that `members` lack. Returns whether any is simpler than its chunk.
    fn simplify(&mut self, members: &[Option<(Slot, usize)>], level: i8) -> bool {
        let Tables { strips, staging, .. } = &mut *self.tables;
        let (pool, mut saves_any) = (Mutex::new((strips, staging)), false);
        let mut writer = PoolWriter::new(&pool);
        for &(slot, index) in members.iter().flatten() {
            let path = &mut self.paths.all[slot];
            let Some(lod) = lod_for(Member::new(path, index), level) else { continue };
            let values = path.strip.values.as_deref();
            saves_any |= path.strip.chunks[index].ensure_lod(lod, || {
                *self.simplified += 1;
                let error = |points, share| values.map_or(0.0, |own| own.lod_error(points, share));
                let (part, tolerance) =
                    (self.sources.get(path.entity).ok()?.chunk(index), f32::from(lod.level).exp2());
                let fewer = Simplified::new(part, tolerance, lod.keeps_looks.then_some(error))?;
                let part = (CentreLine::new(&fewer.points, false), fewer.segments.clone());
                Some(chunk::build(part, values, Some(&fewer), &mut writer)?.0)
            });
        }
        saves_any
    }

    /// Sends the instances of `members` to the GPU, with any chunk instances that they lack.
    fn write(
        &mut self,
        batch: &mut Batch,
        [_, cluster]: [u32; 2],
        members: &[Option<(Slot, usize)>],
        level: i8,
    ) -> Starts {
        let (mut words, mut starts) = (<[Vec<u32>; 3]>::default(), vec![[0; 3]]);
        for member in members {
            if member.is_some_and(|member| self.add(member, level, &mut words).is_none()) {
                warn_once!("some paths are not drawn: their chunks overfill a GPU texture");
            }
            starts.push(words.each_ref().map(|words| words.len() as u32));
        }
        for (mut words, primitive) in words.into_iter().zip(PRIMITIVES) {
            let (at, alignment) = (primitive as usize, batch.key.alignment(primitive));
            words.resize(words.len().next_multiple_of(alignment as usize), NO_INSTANCE);
            batch.clusters[cluster as usize].words += words.len();
            let Tables { instance_words, staging, .. } = &mut *self.tables;
            let buffer = (&mut instance_words[at], staging.max_words);
            let first = allocate(words.len() as u32, alignment, &mut batch.rooms[at], buffer);
            match first {
                Some(first) => staging.write(Target::Instances(primitive), first, &words),
                None => {
                    warn_once!("some paths are not drawn: their segments overfill a GPU buffer")
                }
            }
            starts.iter_mut().for_each(|own| own[at] = first.map_or(0, |first| first + own[at]));
        }
        starts.into()
    }

    /// Adds a chunk's instances to `words`, unless there is no room for its row.
    #[inline]
    fn add(
        &mut self,
        (slot, index): (Slot, usize),
        level: i8,
        words: &mut [Vec<u32>; 3],
    ) -> Option<()> {
        let (path, tables) = (&mut self.paths.all[slot], &mut *self.tables);
        let (lod, len) =
            (lod_for(Member::new(path, index), level), Member::new(path, index).row_len());
        // The keys take at most the other half of the texture.
        let limit =
            (tables.staging.max_lines * LINE_TEXELS / 2).min(1 << (32 - INSTANCE_CHUNK_SHIFT));
        let mesh = path.strip.chunks[index].mesh_mut(lod);
        mesh.row = mesh.row.or_else(|| tables.chunks.grow(len, limit));
        let (mesh, member @ Member { chunk, .. }) = (*mesh, Member::new(path, index));
        member.write_row(slot, &mesh, &mut tables.chunks);
        match (&chunk.footprint, mesh.row?) {
            (Some(footprint), row) => {
                let pair =
                    |&[own, triangle]: &[u32; 2]| [row << INSTANCE_CHUNK_SHIFT | own, triangle];
                let lists = words.iter_mut().zip(&footprint.instances);
                lists.for_each(|(words, own)| words.extend(own.iter().flat_map(pair)));
            }
            (None, row) if mesh.row == chunk.mesh.row => chunk.instances.write(row, words),
            (None, row) => member.instances(&mesh).write(row, words),
        }
        Some(())
    }
}

/// The LOD that a member needs for its cluster's, whose `level` is in the world's units.
fn lod_for(Member { path, chunk, .. }: Member, level: i8) -> Option<Lod> {
    (level > FULL && f32::from(level).exp2() >= chunk.min_lod_error).then(|| Lod {
        level: level.saturating_sub((path.style.scale * 0.9999).log2().ceil() as i8),
        keeps_looks: path.looks.is_some(),
    })
}

/// Takes `count` words from a batch's `room` in a buffer, of which `used` are taken and `limit` may be.
/// PointValues that follow one another share a draw, so a batch that must move keeps spare room.
fn allocate(
    count: u32,
    alignment: u32,
    (room, total): &mut (Range<u32>, u32),
    (used, limit): (&mut u32, u32),
) -> Option<u32> {
    if room.len() < count as usize {
        let is_last = room.end == *used;
        let start = if is_last { room.start } else { used.next_multiple_of(alignment) };
        let spare = if is_last || *total == 0 { 0 } else { (*total / 4).max(LEAST_SPARE_WORDS) };
        *used = start.checked_add(count + spare).filter(|&end| end <= limit)?;
        *room = start..*used;
    }
    (room.start, *total) = (room.start + count, *total + count);
    Some(room.start - count)
}
