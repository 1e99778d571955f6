//! Finds an entity's row.

use bevy::{ecs::entity::EntityGeneration, prelude::*};

/// Indexed by entity. Queries give entities nearly in order, which a hash map would scatter.
#[derive(Default)]
pub(super) struct Rows {
    rows: Vec<Option<(EntityGeneration, u32)>>,
    len: usize,
}

impl Rows {
    pub fn len(&self) -> usize {
        self.len
    }

    #[inline]
    pub fn get(&self, entity: Entity) -> Option<u32> {
        let (generation, row) = (*self.rows.get(entity.index_u32() as usize)?)?;
        (generation == entity.generation()).then_some(row)
    }

    /// An earlier entity with the same index must have been removed.
    pub fn insert(&mut self, entity: Entity, row: u32) {
        let index = entity.index_u32() as usize;
        self.rows.resize(self.rows.len().max(index + 1), None);
        self.rows[index] = Some((entity.generation(), row));
        self.len += 1;
    }

    pub fn remove(&mut self, entity: Entity) -> Option<u32> {
        let row = self.get(entity)?;
        self.rows[entity.index_u32() as usize] = None;
        self.len -= 1;
        Some(row)
    }
}
