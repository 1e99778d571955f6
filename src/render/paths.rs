//! Gives each path a slot, by which all tables index it, and passes work from one system to the next.

use core::{
    mem::{Discriminant, discriminant},
    ops::{Index, IndexMut},
};

use bevy::{
    ecs::entity_disabling::Disabled, log::trace_span, platform::collections::HashMap, prelude::*,
};

use super::{
    layout::{LINE_TEXELS, STYLE_TEXELS},
    memory::{staging::Staging, table::RowAllocator},
};
use crate::{fault::Fault, path::WidePath};

/// A path's number, for as long as it has a [`WidePath`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Slot(pub u32);

/// A part of a path's update, each of which can find a fault. The first two run by change detection. The
/// rest also run when an earlier one marks them dirty: a style marks looks, looks mark the trim and the
/// drape, and all but the trim mark the listing.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Stage {
    Strip,
    Style,
    Looks,
    Drape,
    /// Faults from here on do not stop the path from being listed.
    Dashes,
    Trim,
    /// Its rank and its entries in the draw list.
    Listing,
}

const STAGES: usize = Stage::Listing as usize + 1;

impl Stage {
    const fn bit(self) -> u8 {
        1 << self as u8
    }
}

#[derive(Resource, Default)]
pub(super) struct RenderPaths {
    /// Counts frames, and wraps.
    pub frame: u32,
    /// The slots whose paths went in this frame. New paths may already have them.
    pub removed: Vec<Slot>,
    /// By entity index. Queries give entities nearly in order, which a hash map would scatter.
    slots: Vec<Option<(Entity, Slot)>>,
    rows: RowAllocator,
    pub entities: Vec<Entity>,
    /// For each slot, a bit for each [`Stage`] that is asked for, and for each that has a fault.
    dirty_bits: Vec<u8>,
    fault_bits: Vec<u8>,
    dirty: [Vec<Slot>; STAGES],
    logged: HashMap<Slot, [Option<Discriminant<Fault>>; STAGES]>,
}

impl RenderPaths {
    #[inline]
    pub fn slot(&self, entity: Entity) -> Option<Slot> {
        let (owner, slot) = (*self.slots.get(entity.index_u32() as usize)?)?;
        (owner == entity).then_some(slot)
    }

    /// Asks for a later stage to be run on a path in this frame.
    #[inline]
    pub fn mark_dirty(&mut self, slot: Slot, stage: Stage) {
        let bits = &mut self.dirty_bits[slot.0 as usize];
        if *bits & stage.bit() == 0 {
            *bits |= stage.bit();
            self.dirty[stage as usize].push(slot);
        }
    }

    pub fn dirty(&self, stage: Stage) -> &[Slot] {
        &self.dirty[stage as usize]
    }

    pub fn take_dirty(&mut self, stage: Stage) -> Vec<Slot> {
        let slots = core::mem::take(&mut self.dirty[stage as usize]);
        slots.iter().for_each(|slot| self.dirty_bits[slot.0 as usize] &= !stage.bit());
        slots
    }

    /// Whether every stage before `stage` is free of faults.
    #[inline]
    pub fn is_valid_before(&self, slot: Slot, stage: Stage) -> bool {
        self.fault_bits[slot.0 as usize] & (stage.bit() - 1) == 0
    }

    /// Whether it has no fault that stops it from being listed.
    #[inline]
    pub fn is_drawable(&self, slot: Slot) -> bool {
        self.is_valid_before(slot, Stage::Dashes)
    }

    /// Notes how a stage went, and logs a fault that is new. Returns whether a fault came or went.
    #[inline]
    pub fn report(&mut self, slot: Slot, stage: Stage, outcome: Result<(), Fault>) -> bool {
        let had_fault = self.fault_bits[slot.0 as usize] & stage.bit() != 0;
        if had_fault || outcome.is_err() {
            self.log(slot, stage, outcome);
        }
        had_fault != outcome.is_err()
    }

    #[cold]
    fn log(&mut self, slot: Slot, stage: Stage, outcome: Result<(), Fault>) {
        let (bits, logged) =
            (&mut self.fault_bits[slot.0 as usize], self.logged.entry(slot).or_default());
        *bits = *bits & !stage.bit() | outcome.map_or(stage.bit(), |()| 0);
        let old = core::mem::replace(
            &mut logged[stage as usize],
            outcome.as_ref().err().map(discriminant),
        );
        match outcome {
            Err(fault) if old != Some(discriminant(&fault)) => {
                warn!("the WidePath of entity {} {fault}", self.entities[slot.0 as usize]);
            }
            _ if *bits == 0 => _ = self.logged.remove(&slot),
            _ => {}
        }
    }
}

pub(super) fn assign_slots(
    added: Query<Entity, (Added<WidePath>, Allow<Disabled>)>,
    mut removed: RemovedComponents<WidePath>,
    (paths, staging): (ResMut<RenderPaths>, Res<Staging>),
) {
    let _span = trace_span!("slots").entered();
    let paths = paths.into_inner();
    (paths.frame, paths.removed) = (paths.frame.wrapping_add(1), Vec::new());
    for entity in removed.read() {
        let Some(slot) = paths.slot(entity) else { continue };
        paths.slots[entity.index_u32() as usize] = None;
        if core::mem::take(&mut paths.fault_bits[slot.0 as usize]) != 0 {
            paths.logged.remove(&slot);
        }
        paths.rows.release(slot.0);
        paths.removed.push(slot);
    }
    if paths.rows.end() == 0 {
        *paths =
            RenderPaths { frame: paths.frame, removed: paths.removed.split_off(0), ..default() };
    }
    added.iter().for_each(|entity| {
        let Some(row) = paths.rows.allocate(staging.max_lines * LINE_TEXELS / STYLE_TEXELS) else {
            return warn_once!("the WidePath of entity {entity} {}", Fault::NoRoom("paths"));
        };
        let index = entity.index_u32() as usize;
        paths.slots.resize(paths.slots.len().max(index + 1), None);
        paths.slots[index] = Some((entity, Slot(row)));
        paths.entities.resize(paths.rows.end(), entity);
        paths.entities[row as usize] = entity;
    });
    paths.dirty_bits.resize(paths.rows.end(), 0);
    paths.fault_bits.resize(paths.rows.end(), 0);
}

/// A value for each slot.
#[derive(Default, Deref, DerefMut)]
pub(super) struct PerPath<T>(Vec<T>);

impl<T: Default> PerPath<T> {
    /// Hands the values of this frame's removed paths to `release`, and makes room for new paths.
    pub fn sync_slots(&mut self, paths: &RenderPaths, mut release: impl FnMut(T)) {
        paths.removed.iter().for_each(|&slot| release(core::mem::take(&mut self[slot])));
        self.0.resize_with(paths.entities.len(), T::default);
        self.0.shrink_to(2 * self.0.len());
    }
}

impl<T> Index<Slot> for PerPath<T> {
    type Output = T;

    #[inline]
    fn index(&self, slot: Slot) -> &T {
        &self.0[slot.0 as usize]
    }
}

impl<T> IndexMut<Slot> for PerPath<T> {
    #[inline]
    fn index_mut(&mut self, slot: Slot) -> &mut T {
        &mut self.0[slot.0 as usize]
    }
}
