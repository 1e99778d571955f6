//! Gives a cluster an LOD when a view first wants it.

use std::sync::Mutex;

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{
    append::InstanceWriter,
    batch::{Batch, Cluster, InstanceList},
    list::{DrawList, is_at_rest},
    member::{Instances, Member},
};
use crate::{
    path::WidePath,
    render::{
        layout::Primitive,
        memory::{pool::PoolWriter, staging::Staging},
        scene::{RenderPath, Scene},
        strips::Strips,
    },
};

/// The farthest that an LOD may stray on screen.
const TOLERANCE_PIXELS: f32 = 0.125;
/// Spreads the work of simplifying a large scene over frames.
pub(in crate::render) const CHUNKS_SIMPLIFIED_IN_A_FRAME: usize = 256;

/// The level of the coarsest LOD that draws rightly at this scale.
pub(in crate::render) fn level_for(pixels_per_unit: f32) -> i8 {
    (TOLERANCE_PIXELS / pixels_per_unit).log2().floor() as i8
}

impl Cluster {
    /// The coarsest list that it has which is within `level`.
    pub(in crate::render) fn list(&self, level: i8) -> &InstanceList {
        let fit = self.lods.iter().filter(|(own, _)| *own <= level).max_by_key(|(own, _)| *own);
        fit.and_then(|(_, list)| list.as_ref()).unwrap_or(&self.full)
    }

    /// Whether it lacks an LOD at this level which could save much.
    pub(in crate::render) fn wants_lod(&self, level: i8, frame: u32) -> bool {
        f32::from(level).exp2() >= self.extent.min_lod_error
            && is_at_rest(self.built_in, frame)
            && self.lods.iter().all(|(own, _)| *own != level)
    }
}

#[derive(SystemParam)]
pub(in crate::render) struct LodMaker<'w, 's> {
    pub scene: Scene<'w>,
    sources: Query<'w, 's, &'static WidePath>,
    staging: ResMut<'w, Staging>,
}

/// The LOD that a member needs: its chunk's index, and the level in its path's own units.
fn demand(member: &Member, path: RenderPath, level: i8) -> Option<(usize, (i8, bool))> {
    let index = member.part_of(path).index?;
    let own_level = level.saturating_sub((path.style.scale * 0.9999).log2().ceil() as i8);
    (f32::from(level).exp2() >= member.extent.min_lod_error)
        .then_some((index, (own_level, path.looks.is_some())))
}

impl LodMaker<'_, '_> {
    /// Makes the LODs in `wanted`, each a batch, a cluster and a level, until `budget` chunks are simplified.
    pub fn make(&mut self, list: &mut DrawList, wanted: &[(usize, usize, i8)], budget: &mut usize) {
        let (scene, mut jobs) = (&self.scene, Vec::new());
        let affordable = wanted.iter().take_while(|&&(batch, cluster, level)| {
            let members = &list.batches[batch].clusters[cluster].members;
            let lacking =
                members.iter().map(|&index| &list.members[index as usize]).filter_map(|member| {
                    let path = scene.get(member.slot?)?;
                    let (index, kind) = demand(member, path, level)?;
                    path.strip.chunks[index].lod(kind).is_none().then_some((path.slot, index, kind))
                });
            if jobs.len() < *budget {
                jobs.extend(lacking)
            } else {
                return lacking.count() == 0;
            }
            true
        });
        let affordable = &wanted[..affordable.count()];
        *budget = budget.saturating_sub(jobs.len());

        let Strips { of: strips, pool } = &mut *self.scene.strips;
        let pool = Mutex::new((pool, &mut *self.staging));
        let mut writer = PoolWriter::new(&pool);
        for (slot, index, kind) in jobs {
            let Ok(path) = self.sources.get(self.scene.paths.entities[slot.0 as usize]) else {
                continue;
            };
            strips[slot].add_lod(index, path, kind, &mut writer);
        }
        drop(writer);
        affordable.iter().for_each(|&wanted| self.list_lod(list, wanted));
    }

    /// Lists a cluster's instances with the LODs that its chunks have.
    fn list_lod(&mut self, list: &mut DrawList, (batch, cluster, level): (usize, usize, i8)) {
        let (mut writer, mut saves_any) = (InstanceWriter::default(), false);
        for index in list.batches[batch].clusters[cluster].members.clone() {
            let (member, index) = (&list.members[index as usize], index as usize);
            let full_row = member.row;
            let full = if member.slot.is_some() { member.instances } else { Instances::default() };
            let simpler = member.slot.and_then(|slot| self.scene.get(slot)).and_then(|path| {
                let (index, kind) = demand(member, path, level)?;
                Some((member.part_of(path), path.strip.chunks[index].lod(kind)?.mesh?))
            });
            let simpler = simpler.and_then(|(part, mesh)| {
                let row = list.add_row(part, mesh, self.staging.max_lines)?;
                // All but the mesh is as in the full row.
                let head = list.rows.get(row, 1)[0];
                list.rows.copy(full_row, row, part.row_len())[0][..2].copy_from_slice(&head[..2]);
                Some((part.instances(Some(mesh)), row))
            });
            list.members[index].has_lod |= simpler.is_some();
            saves_any |= simpler.is_some();
            let (instances, row) = simpler.unwrap_or((full, full_row));
            writer.add(instances, row);
        }
        let (Batch { key, clusters, .. }, limit) =
            (&mut list.batches[batch], self.staging.max_words);
        let allocate = |primitive: Primitive, count| {
            Some(
                list.arenas[primitive as usize]
                    .allocate(count, key.alignment(primitive), limit)?
                    .start,
            )
        };
        clusters[cluster]
            .lods
            .push((level, saves_any.then(|| writer.finish(key, allocate, &mut self.staging))));
    }
}
