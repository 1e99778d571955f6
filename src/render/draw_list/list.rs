//! The draw list's own data.

use std::collections::BTreeMap;

use bevy::prelude::*;
use smallvec::SmallVec;

use super::{
    batch::{Batch, BatchKey, Cluster},
    member::{Instances, Member, Part},
};
use crate::render::{
    layout::*,
    memory::{arena::Arena, table::Table},
    paths::{PerPath, Slot},
    strips::chunk::ChunkMesh,
};

/// A chunk must hold still for this many frames before an LOD of it is likely to pay.
pub(super) const FRAMES_TO_REST: u32 = 4;

pub(super) fn is_at_rest(built_in: u32, frame: u32) -> bool {
    frame.wrapping_sub(built_in) > FRAMES_TO_REST
}

#[derive(Resource, Default)]
pub(in crate::render) struct DrawList {
    pub(super) of: PerPath<Listed>,
    pub batches: Vec<Batch>,
    /// The index of each batch, in the order in which they are drawn.
    pub batch_indices: BTreeMap<BatchKey, u32>,
    pub members: Vec<Member>,
    /// The chunk instances, and how many texels they take.
    pub rows: Table,
    row_texels: u32,
    /// By `Primitive`.
    pub arenas: [Arena; 3],
    /// What this frame must add.
    pub(super) pending: Vec<Pending>,
    pub(super) waste: Waste,
}

/// The members of one path.
#[derive(Default)]
pub(super) struct Listed {
    /// The batch that they are in, if there are any.
    pub batch: u32,
    pub chunks: SmallVec<[Option<u32>; 2]>,
    pub marks: Option<u32>,
    /// How many chunks its strip had dropped.
    pub dropped: u32,
}

impl Listed {
    /// That of a chunk or, with no index, of the marks.
    #[inline]
    pub fn member_mut(&mut self, index: Option<usize>) -> &mut Option<u32> {
        index.map_or(&mut self.marks, |index| &mut self.chunks[index])
    }
}

/// A member to be added.
#[derive(Default)]
pub(super) struct Pending {
    pub slot: Slot,
    /// The index of its chunk, or `None` for the marks, and the distance at which it starts.
    pub index: Option<u32>,
    pub start: f64,
    /// What it had before an edit, if it is to have room for more.
    pub outgrown: Option<Instances>,
}

/// How far the list is from a freshly built one.
#[derive(Default)]
pub(super) struct Waste {
    /// The instances of all members.
    pub listed: u64,
    /// The instances that have been removed or appended.
    pub churned: u64,
    /// How many members have been added, removed or moved, and the sum of that over the frames since.
    pub changes: u64,
    pub debt: u64,
}

impl DrawList {
    /// Empties it, but for which paths there are and what is pending.
    pub(super) fn clear(&mut self) {
        self.members.clear();
        self.members.shrink_to(2 * self.pending.len());
        (self.batches, self.batch_indices, self.arenas, self.waste) = default();
        self.row_texels = 0;
    }

    /// Writes a new chunk instance, and returns its address unless there is no room for it.
    #[inline]
    pub(super) fn add_row(&mut self, part: Part, mesh: ChunkMesh, max_lines: u32) -> Option<u32> {
        let (row, len) = (self.row_texels, part.row_len());
        // The keys take at most the other half of the texture.
        if row + len >= (max_lines * LINE_TEXELS / 2).min(1 << (32 - INSTANCE_CHUNK_SHIFT)) {
            warn_once!(
                "some paths are not drawn: they have more chunks than this GPU's textures can hold"
            );
            return None;
        }
        self.row_texels += len;
        if self.row_texels > self.rows.lines() * LINE_TEXELS {
            self.rows.resize(self.row_texels as usize);
        }
        part.write_row(Some(mesh), self.rows.edit(row, len));
        Some(row)
    }

    pub(super) fn shrink_rows(&mut self) {
        self.rows.resize(self.row_texels as usize);
    }

    /// A member, its cluster, and the table that has its chunk instances.
    #[inline]
    pub(super) fn entry(&mut self, member: u32) -> (&mut Member, &mut Cluster, &mut Table) {
        let member = &mut self.members[member as usize];
        let [batch, cluster, _] = member.cluster.map(|index| index as usize);
        (member, &mut self.batches[batch].clusters[cluster], &mut self.rows)
    }

    /// Leaves a hole where a member was: its instances stay, and draw nothing.
    pub(super) fn remove(&mut self, index: u32) {
        let (member, cluster, rows) = self.entry(index);
        cluster.rows_of(member).for_each(|row| rows.edit(row, 1)[0] = Texel::default());
        member.slot = None;
        cluster.listed -= 1;
        let size = u64::from(member.size);
        self.waste.listed -= size;
        self.waste.churned += size;
        self.waste.changes += 1;
    }
}

impl Cluster {
    /// The addresses of a member's chunk instances: the full one, and then that in each LOD.
    #[inline]
    pub(super) fn rows_of(&self, member: &Member) -> impl Iterator<Item = u32> {
        let (lods, [.., place]) =
            (self.lods.iter().filter_map(|(_, list)| list.as_ref()), member.cluster);
        [member.row].into_iter().chain(lods.map(move |list| list.rows[place as usize]))
    }
}
