//! Adds members to the draw list, in new clusters at its end.

use bevy::prelude::*;

use super::{
    batch::{Batch, BatchKey, Cluster, InstanceList},
    list::{DrawList, FRAMES_TO_REST, is_at_rest},
    member::{Instances, Member, Part, extent_of},
};
use crate::render::{
    layout::*,
    memory::staging::Staging,
    ranking::Ranking,
    scene::{RenderPath, Scene},
};

const MEMBERS_IN_A_CLUSTER: usize = 64;
/// The least room, in words, that a batch keeps for what is added to it.
const LEAST_SPARE_WORDS: u32 = 256;

/// Collects one cluster's instances, for each of the three primitives' buffers.
#[derive(Default)]
pub(super) struct InstanceWriter {
    words: [Vec<u32>; 3],
    list: InstanceList,
}

impl InstanceWriter {
    /// Adds the next member of a cluster. `row` is the address of its chunk instance.
    #[inline]
    pub fn add(&mut self, instances: Instances, row: u32) {
        self.start_member(row);
        instances.write(row, &mut self.words);
    }

    fn add_draped(&mut self, part: Part, row: u32) {
        self.start_member(row);
        for (words, draped) in
            self.words.iter_mut().zip(part.footprint().iter().flat_map(|own| &own.primitives))
        {
            let mut rest = &draped.triangles[..];
            words.reserve(2 * rest.len());
            for &(instance, count) in &draped.instances {
                let own = rest.split_off(..count as usize).unwrap_or_default();
                words.extend(
                    own.iter()
                        .flat_map(|&triangle| [row << INSTANCE_CHUNK_SHIFT | instance, triangle]),
                );
            }
        }
    }

    #[inline]
    fn start_member(&mut self, row: u32) {
        self.list.starts.push(self.words.each_ref().map(|words| words.len() as u32));
        self.list.rows.push(row);
    }

    /// Sends the cluster to the GPU, at the words that `allocate(primitive, count)` gives.
    pub fn finish(
        &mut self,
        key: &BatchKey,
        mut allocate: impl FnMut(Primitive, u32) -> Option<u32>,
        staging: &mut Staging,
    ) -> InstanceList {
        let mut list = core::mem::take(&mut self.list);
        list.starts.push(self.words.each_ref().map(|words| words.len() as u32));
        for (words, primitive) in
            self.words.iter_mut().zip(PRIMITIVES).filter(|(words, _)| !words.is_empty())
        {
            words.resize(
                words.len().next_multiple_of(key.alignment(primitive) as usize),
                NO_INSTANCE,
            );
            let first = allocate(primitive, words.len() as u32);
            match first {
                Some(first) => staging.write_instances(primitive, first, words),
                None => {
                    warn_once!("some paths are not drawn: their segments overfill a GPU buffer")
                }
            }
            let starts = list.starts.iter_mut().map(|starts| &mut starts[primitive as usize]);
            starts.for_each(|start| *start = first.map_or(0, |first| first + *start));
            words.clear();
        }
        list
    }
}

/// Where a new member goes in the list. Those that are equal in the first two fields can share a cluster.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Place {
    batch: u32,
    /// A chunk that is still changing would keep its cluster from an LOD.
    is_changing: bool,
    morton_code: u64,
    spawn_order: u64,
    member: u32,
}

impl DrawList {
    /// Lists all of `self.pending`. `is_whole` says that they are the whole list, which is then packed
    /// with no room between batches, so that a pass can draw several at once.
    pub(super) fn append(
        &mut self,
        scene: &Scene,
        ranking: &Ranking,
        is_whole: bool,
        staging: &mut Staging,
    ) {
        let (mut pending, mut places) = (core::mem::take(&mut self.pending), Vec::new());
        // Members lie in the order of their paths, which is the order in which edits reach them.
        pending.sort_by_key(|pending| (pending.slot.0, pending.index));
        self.members.reserve(pending.len());
        for of_path in pending.chunk_by(|a, b| a.slot == b.slot) {
            let Some(path) = scene.get(of_path[0].slot) else { continue };
            let (batch, morton_code) = (self.batch_of(path, scene, ranking), morton_code(path));
            for pending in of_path {
                let part = Part {
                    path,
                    index: pending.index.map(|index| index as usize),
                    start: pending.start,
                };
                let Some(member) = self.add_member(part, pending.outgrown, staging.max_lines)
                else {
                    continue;
                };
                let is_new = part
                    .chunk()
                    .is_some_and(|chunk| !is_at_rest(chunk.built_in, scene.paths.frame));
                let is_changing =
                    is_new && self.members[member as usize].extent.min_lod_error.is_finite();
                places.push(Place {
                    batch,
                    is_changing,
                    morton_code,
                    spawn_order: path.style.spawn_order,
                    member,
                });
            }
        }
        places.sort_unstable();

        let mut runs: Vec<&[Place]> =
            places.chunk_by(|a, b| (a.batch, a.is_changing) == (b.batch, b.is_changing)).collect();
        runs.sort_by_key(|run| &self.batches[run[0].batch as usize].key);
        let mut writer = InstanceWriter::default();
        for places in runs.into_iter().flat_map(|run| run.chunks(MEMBERS_IN_A_CLUSTER)) {
            self.add_cluster(places, scene, is_whole, &mut writer, staging);
        }
    }

    /// Finds a path's batch, or adds it.
    fn batch_of(&mut self, path: RenderPath, scene: &Scene, ranking: &Ranking) -> u32 {
        let key = BatchKey::of(path, ranking.order_of(path.slot));
        let batch = *self.batch_indices.entry(key).or_insert_with_key(|key| {
            let (key, example) = (key.clone(), scene.paths.entities[path.slot.0 as usize]);
            self.batches.push(Batch {
                key,
                clusters: Vec::new(),
                example,
                spare: default(),
                words: [0; 3],
            });
            self.batches.len() as u32 - 1
        });
        self.of[path.slot].batch = batch;
        batch
    }

    fn add_member(
        &mut self,
        part: Part,
        outgrown: Option<Instances>,
        max_lines: u32,
    ) -> Option<u32> {
        let (row, needed) = (self.add_row(part, part.mesh(), max_lines)?, part.instances(None));
        let instances = outgrown.map_or(needed, |old| needed.with_slack(old));
        let size =
            part.footprint().map_or(instances.count(), |own| own.instance_count() as u32 + 1);
        let (slot, index) = (part.path.slot, self.members.len() as u32);
        let (extent, chunk_number) = (part.extent(), part.chunk_number());
        self.members.push(Member {
            extent,
            slot: Some(slot),
            chunk_number,
            row,
            cluster: [0; 3],
            instances,
            size,
            has_lod: false,
        });
        self.waste.listed += u64::from(size);
        *self.of[slot].member_mut(part.index) = Some(index);
        Some(index)
    }

    fn add_cluster(
        &mut self,
        places: &[Place],
        scene: &Scene,
        is_whole: bool,
        writer: &mut InstanceWriter,
        staging: &mut Staging,
    ) {
        let Place { batch, is_changing, .. } = places[0];
        let Batch { key, clusters, spare, words, .. } = &mut self.batches[batch as usize];
        let members: Box<[u32]> = places.iter().map(|place| place.member).collect();
        let Some(extent) = extent_of(&members, &self.members) else { return };
        for (place, &index) in (0..).zip(&members) {
            let member = &mut self.members[index as usize];
            member.cluster = [batch, clusters.len() as u32, place];
            let draped = member
                .slot
                .filter(|_| key.variant.features.is_draped)
                .and_then(|slot| scene.get(slot));
            match draped {
                Some(path) => writer.add_draped(member.part_of(path), member.row),
                None => writer.add(member.instances, member.row),
            }
        }
        let limit = staging.max_words;
        let allocate = |primitive: Primitive, count: u32| {
            let (at, spare) = (primitive as usize, &mut spare[primitive as usize]);
            words[at] += count;
            if spare.len() < count as usize {
                let extra = if is_whole { 0 } else { (words[at] / 4).max(LEAST_SPARE_WORDS) };
                *spare =
                    self.arenas[at].allocate(count + extra, key.alignment(primitive), limit)?;
            }
            spare.start += count;
            Some(spare.start - count)
        };
        let full = writer.finish(key, allocate, staging);
        let built_in =
            scene.paths.frame.wrapping_sub(if is_changing { 0 } else { FRAMES_TO_REST + 1 });
        let (listed, lods) = (members.len(), Vec::new());
        clusters.push(Cluster {
            members,
            listed,
            extent,
            built_in,
            is_extent_dirty: false,
            full,
            lods,
        });
    }
}

/// Orders paths by size, and those of one size along a Z-curve over the ground.
fn morton_code(path: RenderPath) -> u64 {
    let bounds = path.world_bounds(path.strip.bounds(), path.reach());
    // The size of a cell is a power of 16, which is a float with the low bits of its exponent clear.
    let cell_bits = (bounds.max - bounds.min).max_element().max(1e-12).to_bits() >> 25 << 25;
    let cell =
        (bounds.min.midpoint(bounds.max).xz() / f32::from_bits(cell_bits)).floor().as_ivec2();
    let [x, z] = cell.to_array().map(|cell| {
        let steps = [
            (16, 0x0000_ffff_0000_ffff),
            (8, 0x00ff_00ff_00ff_00ff),
            (4, 0x0f0f_0f0f_0f0f_0f0f),
            (2, 0x3333_3333_3333_3333),
            (1, 0x5555_5555_5555_5555),
        ];
        steps.into_iter().fold(u64::from(cell as u32 ^ 1 << 27) & 0xfff_ffff, |bits, (by, mask)| {
            (bits | bits << by) & mask
        })
    });
    u64::from(cell_bits) << 32 | x << 1 | z
}
