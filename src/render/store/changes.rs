//! Brings the store up to date with the game's world, by the quickest way that each change allows.

use bevy::{ecs::system::SystemParam, prelude::*};

use super::{Store, terrain::Terrain};
use crate::{
    DrapedPaths, PathTrim, WidePath,
    ground::Ground,
    render::layout::TICKS_PER_SECOND,
    source::{Source, SourceChanged},
};

type Edited<'w, 's, C> = Query<'w, 's, (Entity, &'static C), (Changed<C>, With<WidePath>)>;

#[derive(SystemParam)]
pub(in crate::render) struct Changes<'w, 's> {
    all: Query<'w, 's, Source>,
    changed: Query<'w, 's, Source, SourceChanged>,
    moved: Edited<'w, 's, GlobalTransform>,
    trimmed: Edited<'w, 's, PathTrim>,
    removed: RemovedComponents<'w, 's, WidePath>,
    grounds: Query<'w, 's, &'static Ground>,
    terrains: Query<'w, 's, (Ref<'static, Ground>, Option<&'static DrapedPaths>)>,
    removed_grounds: RemovedComponents<'w, 's, Ground>,
    time: Res<'w, Time>,
}

impl Changes<'_, '_> {
    pub fn apply(&mut self, store: &mut Store) {
        store.start_frame();
        store.tables.ticks = (self.time.elapsed_secs_f64() * TICKS_PER_SECOND) as u64 as u32;
        store.remove_all(self.removed.read());
        let to_drape = self.paths_to_drape_again(&mut store.tables.terrain);
        // A new store, as after a lost device, has missed all earlier changes.
        if store.frame == 0 {
            self.all.iter().for_each(|source| store.update(&source, &self.grounds));
        } else {
            self.changed.iter().for_each(|source| store.update(&source, &self.grounds));
            let rest = self.slide(store, to_drape);
            self.update(store, rest);
        }
        store.frame = store.frame.wrapping_add(1);

        self.simplify(store);
        if store.tables.pool.is_wasteful() {
            let evicted = store.vacate_sparse_lines();
            self.update(store, evicted);
        }
    }

    fn paths_to_drape_again(&mut self, terrain: &mut Terrain) -> Vec<Entity> {
        let may_have_waste = self.removed_grounds.read().count() > 0
            || self.terrains.iter().any(|(ground, _)| ground.is_changed());
        let is_afresh = may_have_waste && terrain.sweep();
        let changed = self.terrains.iter().filter(|(ground, _)| is_afresh || ground.is_changed());
        changed.filter_map(|(_, paths)| paths).flat_map(RelationshipTarget::iter).collect()
    }

    /// Follows transforms and trims, and adds the paths that need more than that to `rest`.
    fn slide(&self, store: &mut Store, mut rest: Vec<Entity>) -> Vec<Entity> {
        self.moved.iter().for_each(|(entity, transform)| {
            if !store.slide(entity, transform) {
                rest.push(entity);
            }
        });
        self.trimmed.iter().for_each(|(entity, &trim)| {
            let is_enough = store.slide_trim(entity, trim)
                || self.all.get(entity).is_ok_and(|source| store.slide_marks(&source));
            if !is_enough {
                rest.push(entity);
            }
        });
        // Those that changed in other ways too, as all new paths have, are already up to date.
        rest.retain(|&entity| !self.changed.contains(entity));
        rest.sort_unstable();
        rest.dedup();
        rest
    }

    fn update(&self, store: &mut Store, entities: Vec<Entity>) {
        self.all
            .iter_many(entities)
            .flatten()
            .for_each(|source| store.update(&source, &self.grounds));
    }

    fn simplify(&self, store: &mut Store) {
        for (row, piece) in core::mem::take(&mut store.to_simplify) {
            if let Some(Some(record)) = store.records.get_mut(row as usize)
                && record.is_shown
                && record.styled.is_none()
                && let Ok(source) = self.all.get(record.entity)
            {
                record.pieces.simplify(piece, source.path, &mut store.tables.pool);
                store.generation += 1;
            }
        }
    }
}
