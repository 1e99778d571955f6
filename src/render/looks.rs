//! Writes the row of looks of each path that is more than a flat round stroke.

pub(super) mod encode;

use bevy::{ecs::entity_disabling::Disabled, log::trace_span, prelude::*};

use super::{
    layout::*,
    memory::{
        staging::Staging,
        table::{RowAllocator, Table},
    },
    paths::{PerPath, RenderPaths, Slot, Stage},
    strips::{Strip, Strips},
    styles::Styles,
    variant::{Features, LookMasks, Variant},
};
use crate::{
    fault::Fault,
    query::{LookChanged, PathQuery, PathQueryItem, is_round},
};
use encode::{Encoded, encode, keep_phases};

#[derive(Deref)]
pub(super) struct PathLooks {
    /// In the looks table and in the trim table.
    pub row: u32,
    /// It never says draped, which depends on the terrain too.
    pub variant: Variant,
    #[deref]
    encoded: Encoded,
}

#[derive(Resource, Default)]
pub(super) struct Looks {
    pub of: PerPath<Option<Box<PathLooks>>>,
    pub table: Table,
    pub rows: RowAllocator,
    /// The shaders' clock in this frame.
    pub ticks: u32,
    masks: LookMasks,
}

impl Looks {
    fn release(&mut self, slot: Slot) {
        if let Some(old) = self.of[slot].take() {
            self.rows.release(old.row);
        }
    }

    /// Returns the path's row. `limit` is the most rows that there is room for.
    fn write(
        &mut self,
        slot: Slot,
        source: &PathQueryItem,
        strip: &Strip,
        limit: u32,
    ) -> Result<u32, Fault> {
        let (row_texels, old) = (LOOKS_LAYOUT.row_texels, self.of[slot].as_deref());
        let row = old
            .map(|old| old.row)
            .or_else(|| self.rows.allocate(limit))
            .ok_or(Fault::NoRoom("looks"))?;
        self.table.resize(self.rows.end() * row_texels as usize);
        let texels = self.table.edit(row * row_texels, row_texels);
        let old_head = old.and(texels.first_chunk().copied()).unwrap_or_default();
        let encoded = encode(source, strip, texels)
            .inspect_err(|_| _ = old.is_none().then(|| self.rows.release(row)))?;
        keep_phases(&old_head, texels, self.ticks);

        let mask =
            old.filter(|old| old.flags == encoded.flags).map(|old| old.variant.features.looks);
        let variant = Variant {
            features: Features {
                looks: mask.unwrap_or_else(|| self.masks.mask_for(encoded.flags)),
                is_draped: false,
                is_lit: source.lit.is_some(),
            },
            shows_occluded: source.see_through.is_some(),
            material: source.material.map(|material| material.0.id()),
            image: source.image.map(|image| image.image.id()),
        };
        match (&mut self.of[slot], PathLooks { row, variant, encoded }) {
            (Some(old), new) => **old = new,
            (none, new) => *none = Some(Box::new(new)),
        }
        Ok(row)
    }
}

pub(super) fn update_looks(
    changed: Query<Entity, (LookChanged, Allow<Disabled>)>,
    all: Query<PathQuery>,
    (looks, mut styles, mut paths): (ResMut<Looks>, ResMut<Styles>, ResMut<RenderPaths>),
    (strips, staging, time): (Res<Strips>, Res<Staging>, Res<Time>),
) {
    let _span = trace_span!("looks").entered();
    let looks = looks.into_inner();
    looks.ticks = (time.elapsed_secs_f64() * TICKS_PER_SECOND) as u64 as u32;
    looks.of.sync_slots(&paths, |old| _ = old.map(|old| looks.rows.release(old.row)));
    changed
        .iter()
        .for_each(|entity| _ = paths.slot(entity).map(|slot| paths.mark_dirty(slot, Stage::Looks)));

    // Each row of looks shares the texture with a texel of the trim table.
    let limit = (staging.max_lines - 2) * LINE_TEXELS / (LOOKS_LAYOUT.row_texels + 1);
    for slot in paths.take_dirty(Stage::Looks) {
        let Ok(source) = all.get(paths.entities[slot.0 as usize]) else { continue };
        let (style, strip) = (&mut styles.of[slot], &strips.of[slot]);
        style.has_looks = source.has_looks() || !is_round(source.path) || !strip.is_flat();
        if core::mem::replace(&mut style.is_draped, source.drape.is_some()) || style.is_draped {
            paths.mark_dirty(slot, Stage::Drape);
        }
        paths.mark_dirty(slot, Stage::Listing);
        paths.mark_dirty(slot, Stage::Trim);

        let outcome = if !style.has_looks {
            looks.release(slot);
            // Its reach is now that of a plain path.
            style.moved_in = paths.frame;
            Ok(())
        } else if style.is_visible && paths.is_valid_before(slot, Stage::Looks) {
            let row = looks.write(slot, &source, strip, limit).inspect_err(|_| looks.release(slot));
            row.map(|row| styles.set_looks_row(slot, row))
        } else {
            // The styles' system asks again once it is shown or mended.
            continue;
        };
        paths.report(slot, Stage::Looks, outcome);
        let warning = looks.of[slot].as_ref().and_then(|looks| looks.traits.warning);
        paths.report(slot, Stage::Dashes, warning.map_or(Ok(()), Err));
    }
    looks.table.resize(looks.rows.end() * LOOKS_LAYOUT.row_texels as usize);
}
