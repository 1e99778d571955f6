//! Lists the quads and discs of all paths, once for all views.
//!
//! Each chunk is a *member* of the list. It has a row, its *chunk instance*, that ties its vertices to
//! its path, and an *instance* for each quad and disc, which points at that row. Members are sorted
//! into batches, which share a draw, and within those by place into clusters, which views cull.
//!
//! | When a chunk | The list |
//! |---|---|
//! | Moves, or changes within its listed instances | Rewrites its row and its bounds |
//! | Is new, has outgrown them, or belongs in another batch | Appends it, in a new cluster |
//! | Goes, or is appended anew | Zeroes its old row, which leaves a hole |
//!
//! Holes, small clusters and strayed members all cost a little in each frame. The list is rebuilt
//! once they have cost about as much as that does.

mod append;
pub(super) mod batch;
mod list;
pub(super) mod lods;
pub(super) mod member;

use bevy::{log::trace_span, prelude::*};

use super::{
    memory::staging::Staging,
    paths::{Slot, Stage},
    ranking::Ranking,
    scene::{RenderPath, Scene},
};
use batch::{BatchKey, Extent};
pub(super) use list::DrawList;
use list::{Listed, Pending, Waste, is_at_rest};
use member::{Instances, Part, extent_of};

/// A rebuild costs about as much as leaving every member out of place for this many frames.
const FRAMES_A_REBUILD_IS_WORTH: u64 = 256;
/// A list with this few members is rebuilt at every change, which costs next to nothing.
const FEW_MEMBERS: usize = 256;
/// An LOD still serves a chunk that has grown or shrunk by this factor.
const LOD_LENIENCE: f32 = 1.2;

pub(super) fn update_draw_list(
    (list, mut scene): (ResMut<DrawList>, Scene),
    (ranking, mut staging): (Res<Ranking>, ResMut<Staging>),
) {
    let _span = trace_span!("draw list").entered();
    let (list, mut gone) = (list.into_inner(), Vec::new());
    list.of.sync_slots(&scene.paths, |listed| gone.push(listed));
    gone.into_iter().for_each(|listed| list.remove_all(listed));

    let mut dirty_clusters = Vec::new();
    for slot in scene.paths.take_dirty(Stage::Listing) {
        let path = scene.get(slot);
        let key = path.map(|path| BatchKey::of(path, ranking.order_of(slot)));
        if key.as_ref() != list.batches.get(list.of[slot].batch as usize).map(|batch| &batch.key) {
            let listed = core::mem::take(&mut list.of[slot]);
            list.remove_all(listed);
        }
        if let Some(path) = path {
            list.update_path(path, scene.paths.frame, &mut dirty_clusters);
        }
    }

    if list.is_worth_rebuilding() {
        list.rebuild(&scene, &ranking, &mut staging);
        return;
    }
    for [batch, cluster, _] in dirty_clusters {
        let cluster = &mut list.batches[batch as usize].clusters[cluster as usize];
        cluster.extent = extent_of(&cluster.members, &list.members).unwrap_or(cluster.extent);
        cluster.is_extent_dirty = false;
    }
    if !list.pending.is_empty() {
        list.append(&scene, &ranking, false, &mut staging);
    }
}

impl DrawList {
    fn remove_all(&mut self, listed: Listed) {
        listed
            .chunks
            .into_iter()
            .chain([listed.marks])
            .flatten()
            .for_each(|member| self.remove(member));
    }

    /// Follows a path's changes. The clusters whose extent must be found again are added to `dirty_clusters`.
    #[inline]
    fn update_path(&mut self, path: RenderPath, frame: u32, dirty_clusters: &mut Vec<[u32; 3]>) {
        let (strip, slot) = (path.strip, path.slot);
        let Listed { chunks, dropped, .. } = &mut self.of[slot];
        if (*dropped, chunks.len()) != (strip.dropped, strip.chunks.len()) {
            let lost =
                strip.dropped.wrapping_sub(core::mem::replace(dropped, strip.dropped)) as usize;
            let mut gone: Vec<_> = chunks.drain(..lost.min(chunks.len())).collect();
            gone.extend(chunks.drain(strip.chunks.len().min(chunks.len())..));
            chunks.resize(strip.chunks.len(), None);
            gone.into_iter().flatten().for_each(|member| self.remove(member));
        }

        // With looks, a chunk's row has the distance at which it starts, which any edit may change.
        let concerns_all = path.style.moved_in == frame || path.looks.is_some();
        let mut start = 0.0;
        for (index, chunk) in strip.chunks.iter().enumerate() {
            let is_rebuilt = chunk.built_in == frame;
            if concerns_all || is_rebuilt || self.of[slot].chunks[index].is_none() {
                self.update_part(
                    Part { path, index: Some(index), start },
                    is_rebuilt.then_some(frame),
                    dirty_clusters,
                );
            }
            start += f64::from(chunk.length);
        }
        if path.looks.is_some_and(|looks| looks.has_marks.contains(&true)) {
            self.update_part(
                Part { path, index: None, start: 0.0 },
                path.drape.map(|_| frame),
                dirty_clusters,
            );
        } else if let Some(member) = self.of[slot].marks.take() {
            self.remove(member);
        }
    }

    /// Brings a member up to date where it is or, if it no longer fits there, has it appended.
    #[inline]
    fn update_part(
        &mut self,
        part: Part,
        rebuilt_in: Option<u32>,
        dirty_clusters: &mut Vec<[u32; 3]>,
    ) {
        let Some(index) = *self.of[part.path.slot].member_mut(part.index) else {
            return self.queue(part, None);
        };
        let (member, cluster, rows) = self.entry(index);
        let (extent, old) = (part.extent(), member.extent);
        let fits = match part.path.drape {
            Some(_) => rebuilt_in.is_none(),
            None if rebuilt_in.is_none() && part.path.looks.is_none() => true,
            None => member.instances.hold(part.instances(None)),
        };
        let change = extent.min_lod_error / old.min_lod_error;
        let keeps_lod =
            rebuilt_in.is_none() && (1.0 / LOD_LENIENCE..=LOD_LENIENCE).contains(&change);
        if !fits || (member.has_lod && !keeps_lod) {
            let outgrown = rebuilt_in.map(|_| member.instances);
            self.remove(index);
            return self.queue(part, outgrown);
        }

        member.extent = Extent {
            min_lod_error: if member.has_lod { old.min_lod_error } else { extent.min_lod_error },
            ..extent
        };
        member.chunk_number = part.chunk_number();
        if rebuilt_in.is_some() || part.path.looks.is_some() {
            let mesh = rebuilt_in.map(|_| part.mesh());
            cluster
                .rows_of(member)
                .for_each(|row| part.write_row(mesh, rows.edit(row, part.row_len())));
        }
        cluster.built_in =
            rebuilt_in.filter(|_| extent.min_lod_error.is_finite()).unwrap_or(cluster.built_in);
        if !core::mem::replace(&mut cluster.is_extent_dirty, true) {
            dirty_clusters.push(member.cluster);
        }
        self.waste.changes += 1;
    }

    fn queue(&mut self, part: Part, outgrown: Option<Instances>) {
        let (slot, index) = (part.path.slot, part.index.map(|index| index as u32));
        *self.of[slot].member_mut(part.index) = None;
        self.pending.push(Pending { slot, index, start: part.start, outgrown });
        let size = part
            .footprint()
            .map_or(part.instances(None).count(), |own| own.instance_count() as u32);
        self.waste.churned += u64::from(size);
        self.waste.changes += 1;
    }

    fn is_worth_rebuilding(&mut self) -> bool {
        let (Waste { listed, churned, changes, debt }, members) =
            (&mut self.waste, self.members.len());
        *changes = (*changes).min(members as u64 + 1);
        *debt += *changes;
        let cost = FRAMES_A_REBUILD_IS_WORTH * members.saturating_sub(FEW_MEMBERS) as u64;
        2 * *churned > *listed || *debt > cost
    }

    fn rebuild(&mut self, scene: &Scene, ranking: &Ranking, staging: &mut Staging) {
        // Those that are pending already have no member.
        for (listed, slot) in self.of.iter_mut().zip((0..).map(Slot)) {
            let Some(path) = scene.get(slot) else { continue };
            let mut start = 0.0;
            for ((member, chunk), index) in
                listed.chunks.iter_mut().zip(&path.strip.chunks).zip(0..)
            {
                if let Some(member) = member.take() {
                    let own = self.members[member as usize].instances;
                    let is_changing = !is_at_rest(chunk.built_in, scene.paths.frame);
                    let needed =
                        || Part { path, index: Some(index as usize), start }.instances(None);
                    let outgrown = (is_changing && own != needed()).then_some(own);
                    self.pending.push(Pending { slot, index: Some(index), start, outgrown });
                }
                start += f64::from(chunk.length);
            }
            self.pending.extend(listed.marks.take().map(|_| Pending { slot, ..default() }));
        }
        let with_slack = self.pending.iter().filter(|pending| pending.outgrown.is_some()).count();
        self.clear();
        self.append(scene, ranking, true, staging);
        self.shrink_rows();

        // Slack, and clusters kept apart for changing chunks, are waste once those come to rest.
        let clusters = self.batches.iter().flat_map(|batch| &batch.clusters);
        let changing = clusters.filter(|cluster| cluster.built_in == scene.paths.frame);
        let changing: usize = changing.map(|cluster| cluster.members.len()).sum();
        self.waste.changes = (with_slack + changing.min(self.members.len() - changing)) as u64;
    }
}
