//! Sorts the chunks of all paths into batches, which share a draw, and within those by place into
//! clusters, which views cull. It is done once for all views.
//!
//! A listed chunk is a *member* of its cluster. It has a row, its *chunk instance*, that ties its
//! vertices to its path, and an *instance* for each quad and disc, which points at that row.
//!
//! | When a chunk | The list |
//! |---|---|
//! | Moves, or changes within its listed instances | Widens its cluster's bounds, and rewrites its row if need be |
//! | Is new, has outgrown them, or belongs in another batch | Appends it, in a new cluster |
//! | Goes, or is appended anew | Zeroes its old row, which leaves a hole |
//!
//! Holes, small clusters and strayed members all cost a little in each frame. The list is rebuilt
//! once they have cost about as much as that does.

pub(super) mod batch;
pub(super) mod member;
pub(super) mod writer;

use std::collections::BTreeMap;

use bevy::{log::trace_span, prelude::*};

use super::{
    paths::{Dirty, RenderPath, RenderPaths, Slot},
    ranking::Ranking,
    tables::Tables,
};
use batch::{Batch, BatchKey, Cluster, FRAMES_TO_REST};
use member::Member;

const MEMBERS_IN_A_CLUSTER: usize = 64;
/// A member costs about as much to list as this many words of instances do.
const WORDS_IN_A_MEMBER: usize = 256;
/// A rebuild costs about as much as leaving every member out of place for this many frames.
const FRAMES_A_REBUILD_IS_WORTH: usize = 256;
/// A list that costs no more than this many members is rebuilt at every change.
const FEW_MEMBERS: usize = 256;
/// An LOD still serves a chunk that has grown or shrunk by this factor.
const LOD_LENIENCE: f32 = 1.2;

#[derive(Resource, Default)]
pub(super) struct DrawList {
    pub batches: Vec<Batch>,
    /// The index of each batch, in the order in which they are drawn.
    pub batch_indices: BTreeMap<BatchKey, u32>,
    /// The chunks that this frame must append.
    pending: Vec<Pending>,
    members: usize,
    /// Since the last rebuild: the words and rows that holes have left behind, how many members have
    /// come, gone or moved, and the sum of that number over the frames.
    garbage: usize,
    changes: usize,
    debt: usize,
}

/// Those that are equal in the first two fields can share a cluster. The rest order them.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Pending {
    batch: u32,
    /// A chunk that is still changing would keep its cluster from an LOD.
    is_changing: bool,
    morton_code: u64,
    spawn_order: u64,
    slot: u32,
    index: u32,
}

pub(super) fn update_draw_list(
    (list, paths, tables): (ResMut<DrawList>, ResMut<RenderPaths>, ResMut<Tables>),
    (ranking, mut dirty): (Res<Ranking>, ResMut<Dirty>),
) {
    let _span = trace_span!("draw list").entered();
    let (list, paths, tables) = (list.into_inner(), paths.into_inner(), tables.into_inner());
    for slot in core::mem::take(&mut dirty.listing).into_ones() {
        list.update_path(slot, &mut paths.all[slot], &ranking, tables);
    }
    if list.is_worth_rebuilding(tables) {
        *list = default();
        for (slot, path) in paths.all.iter_mut().enumerate() {
            path.batch = None;
            list.update_path(slot, path, &ranking, tables);
        }
        (tables.chunks, tables.holes, tables.instance_words) = default();
    }
    list.append(paths, tables.frame);
}

impl DrawList {
    #[inline]
    fn update_path(
        &mut self,
        slot: Slot,
        path: &mut RenderPath,
        ranking: &Ranking,
        tables: &mut Tables,
    ) {
        let key = ranking.order_of(slot).map(|order| BatchKey::of(path, order));
        if key.as_ref() != path.batch.map(|batch| &self.batches[batch as usize].key) {
            path.strip.chunks.iter_mut().for_each(|chunk| chunk.unlist(tables));
            path.batch = key.map(|key| {
                *self.batch_indices.entry(key).or_insert_with_key(|key| {
                    self.batches.push(Batch::new(key.clone(), path.entity));
                    self.batches.len() as u32 - 1
                })
            });
        }
        let (Some(batch), mut morton_code) = (path.batch, None) else { return };
        for index in 0..path.strip.chunks.len() {
            let chunk = &path.strip.chunks[index];
            let has_changed = [chunk.built_in, path.style.stale_in].contains(&tables.frame);
            if (has_changed || chunk.cluster.is_none())
                && !self.refresh_or_unlist(slot, path, index, tables)
            {
                let chunk = &path.strip.chunks[index];
                let is_new = tables.frame.wrapping_sub(chunk.built_in) <= FRAMES_TO_REST;
                let bounds = || path.world_bounds(path.strip.bounds(), path.reach());
                self.pending.push(Pending {
                    batch,
                    is_changing: is_new && chunk.min_lod_error.is_finite(),
                    morton_code: *morton_code.get_or_insert_with(|| bounds().morton_code()),
                    spawn_order: path.style.spawn_order,
                    slot: slot as u32,
                    index: index as u32,
                });
            }
        }
    }

    /// Brings a chunk up to date, and returns whether it can stay where it is listed.
    #[inline]
    fn refresh_or_unlist(
        &mut self,
        slot: Slot,
        path: &mut RenderPath,
        index: usize,
        tables: &mut Tables,
    ) -> bool {
        let member @ Member { chunk, .. } = Member::new(path, index);
        let (needed, extent) = (member.instances(&chunk.mesh), member.extent());
        let (is_rebuilt, has_lod) = (chunk.built_in == tables.frame, chunk.has_listed_lod());
        let growth = extent.min_lod_error / chunk.min_lod_error;
        let fits = chunk.instances.hold(needed)
            && (!has_lod || (1.0 / LOD_LENIENCE..=LOD_LENIENCE).contains(&growth));
        let place = chunk.cluster.filter(|_| fits);
        if let Some([batch, cluster]) = place {
            if is_rebuilt || path.looks.is_some() {
                chunk.meshes().for_each(|mesh| member.write_row(slot, mesh, &mut tables.chunks));
            }
            let cluster = &mut self.batches[batch as usize].clusters[cluster as usize];
            cluster.extent = cluster.extent.union(extent);
            if is_rebuilt && extent.min_lod_error.is_finite() {
                cluster.built_in = tables.frame;
            }
            self.changes += 1;
        }

        let chunk = &mut path.strip.chunks[index];
        if place.is_none() {
            let with_slack = needed.with_slack(chunk.instances).filter(|_| is_rebuilt);
            // Slack is waste once the chunk comes to rest.
            self.changes += usize::from(with_slack.is_some());
            chunk.instances = with_slack.unwrap_or(needed);
            chunk.unlist(tables);
        }
        if place.is_none() || !has_lod {
            chunk.min_lod_error = extent.min_lod_error;
        }
        place.is_some()
    }

    /// Counts this frame's holes and changes.
    fn is_worth_rebuilding(&mut self, tables: &mut Tables) -> bool {
        let (words, listed) = (tables.instance_words.iter().sum::<u32>() as usize, self.members);
        for [batch, cluster] in core::mem::take(&mut tables.holes) {
            let cluster = &mut self.batches[batch as usize].clusters[cluster as usize];
            cluster.holes += 1;
            self.garbage += 1 + cluster.words / cluster.members.len();
            (self.members, self.changes) = (self.members - 1, self.changes + 1);
        }
        self.changes = (self.changes + self.pending.len()).min(listed);
        self.debt += self.changes;
        let cost = self.members + self.pending.len() + words / WORDS_IN_A_MEMBER;
        3 * self.garbage > listed + words
            || self.debt > FRAMES_A_REBUILD_IS_WORTH * cost.saturating_sub(FEW_MEMBERS)
    }

    /// Puts the pending chunks in new clusters.
    fn append(&mut self, paths: &mut RenderPaths, frame: u32) {
        let mut pending = core::mem::take(&mut self.pending);
        pending.sort_unstable();
        // Clusters that are kept apart for changing chunks are waste once those come to rest.
        let changing = pending.iter().filter(|chunk| chunk.is_changing).count();
        self.changes += changing.min(pending.len() - changing);
        self.members += pending.len();
        let runs = pending.chunk_by(|a, b| (a.batch, a.is_changing) == (b.batch, b.is_changing));
        for run in runs.flat_map(|run| run.chunks(MEMBERS_IN_A_CLUSTER)) {
            let clusters = &mut self.batches[run[0].batch as usize].clusters;
            let members = run.iter().map(|&Pending { batch, slot, index, .. }| {
                let path = &mut paths.all[slot as Slot];
                path.strip.chunks[index as usize].cluster = Some([batch, clusters.len() as u32]);
                let number = path.strip.dropped.wrapping_add(index);
                ([slot, number], Member::new(path, index as usize).extent())
            });
            let age = if run[0].is_changing { 0 } else { FRAMES_TO_REST + 1 };
            let cluster = Cluster::new(members, frame.wrapping_sub(age));
            clusters.extend(cluster);
        }
    }
}
