//! Gives each new path a slot, and takes back all that a removed one held.

use bevy::{ecs::entity_disabling::Disabled, log::trace_span, prelude::*};

use crate::{
    fault::Fault,
    path::WidePath,
    render::{
        layout::{LINE_TEXELS, STYLE_TEXELS},
        paths::{Dirty, RenderPath, RenderPaths},
        tables::Tables,
    },
};

pub(crate) fn assign_slots(
    added: Query<Entity, (Added<WidePath>, Allow<Disabled>)>,
    mut removed: RemovedComponents<WidePath>,
    (mut paths, mut tables, mut dirty): (ResMut<RenderPaths>, ResMut<Tables>, ResMut<Dirty>),
) {
    let _span = trace_span!("slots").entered();
    tables.frame = tables.frame.wrapping_add(1);
    if paths.rows.end() == 0 {
        *paths = default();
    }
    for entity in removed.read() {
        let Some(slot) = paths.slot(entity) else { continue };
        let mut old =
            core::mem::replace(&mut paths.all[slot], RenderPath::new(Entity::PLACEHOLDER));
        old.strip.release(&mut tables);
        old.looks.inspect(|looks| tables.look_rows.release(looks.row));
        paths.slots[entity.index_u32() as usize] = None;
        paths.rows.release(slot as u32);
        dirty.trims.grow_and_insert(slot);
        dirty.listing.grow_and_insert(slot);
    }

    let RenderPaths { all, slots, rows } = &mut *paths;
    let mut new = Vec::new();
    added.iter().for_each(|entity| {
        let Some(slot) = rows.allocate(tables.staging.max_lines * LINE_TEXELS / STYLE_TEXELS)
        else {
            return warn_once!("the WidePath of entity {entity} {}", Fault::NoRoom("paths"));
        };
        let index = entity.index_u32() as usize;
        slots.resize(slots.len().max(index + 1), None);
        slots[index] = Some((entity, slot));
        new.push((entity, slot));
    });
    // Growing once for all of them wastes no memory on a level that is spawned whole.
    all.resize_with(all.len().max(rows.end()), || RenderPath::new(Entity::PLACEHOLDER));
    new.into_iter().for_each(|(entity, slot)| all[slot as usize].entity = entity);
}
