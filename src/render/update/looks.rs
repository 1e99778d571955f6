//! Writes the row of looks of each path that is more than a flat round stroke.

use bevy::{ecs::entity_disabling::Disabled, log::trace_span, prelude::*};

use crate::{
    fault::Fault,
    query::{LookChanged, PathQuery, PathQueryItem, is_round},
    render::{
        layout::*,
        paths::{
            Dirty, RenderPath, RenderPaths, Stage,
            looks::{Looks, encode},
        },
        tables::Tables,
        variant::LookMasks,
    },
};

pub(crate) fn update_looks(
    changed: Query<Entity, (LookChanged, Allow<Disabled>)>,
    all: Query<PathQuery>,
    (mut paths, mut tables, mut dirty): (ResMut<RenderPaths>, ResMut<Tables>, ResMut<Dirty>),
    (time, mut masks): (Res<Time>, Local<LookMasks>),
) {
    let _span = trace_span!("looks").entered();
    tables.ticks = (time.elapsed_secs_f64() * TICKS_PER_SECOND) as u64 as u32;
    changed.iter().for_each(|entity| dirty.looks.extend(paths.slot(entity)));
    for slot in core::mem::take(&mut dirty.looks).into_ones() {
        let path = &mut paths.all[slot];
        let Ok(source) = all.get(path.entity) else { continue };
        if core::mem::replace(&mut path.style.wants_drape, source.drape.is_some())
            || source.drape.is_some()
        {
            dirty.drapes.grow_and_insert(slot);
        }
        dirty.listing.grow_and_insert(slot);
        dirty.trims.grow_and_insert(slot);
        // Its reach may have changed, and so may the distances and phases at which its chunks start.
        path.style.stale_in = tables.frame;
        path.style.wants_looks =
            source.has_looks() || !is_round(source.path) || !path.strip.is_flat();
        // The styles' system asks again once it is shown or mended.
        if path.style.wants_looks && !path.is_ready_for(Stage::Looks) {
            continue;
        }

        let new = path.style.wants_looks.then(|| write(path, &source, &mut tables, &mut masks));
        let outcome = new.transpose().inspect_err(|_| release(path, &mut tables)).map(|new| {
            let Some(new) = new else { return release(path, &mut tables) };
            tables.styles.edit(slot as u32 * STYLE_TEXELS + STYLE_Z_AXIS, 1)[0][3] = new.row;
            match &mut path.looks {
                Some(old) => **old = new,
                none => *none = Some(Box::new(new)),
            }
        });
        path.report(Stage::Looks, outcome);
        let warning = path.looks.as_ref().and_then(|looks| looks.traits.warning);
        path.report(Stage::LookWarning, warning.map_or(Ok(()), Err));
    }
    let rows = tables.look_rows.end();
    tables.looks.resize(rows * LOOKS_LAYOUT.row_texels as usize);
    tables.trims.resize(rows);
}

fn release(path: &mut RenderPath, tables: &mut Tables) {
    path.looks.take().inspect(|looks| tables.look_rows.release(looks.row));
}

fn write(
    path: &RenderPath,
    source: &PathQueryItem,
    Tables { looks, look_rows, staging, ticks, .. }: &mut Tables,
    masks: &mut LookMasks,
) -> Result<Looks, Fault> {
    let (old_row, len) = (path.looks.as_ref().map(|old| old.row), LOOKS_LAYOUT.row_texels);
    // Each row of looks shares the texture with a texel of the trim table.
    let limit = (staging.max_lines - 2) * LINE_TEXELS / (len + 1);
    let row = old_row.or_else(|| look_rows.allocate(limit)).ok_or(Fault::NoRoom("looks"))?;
    looks.resize(look_rows.end() * len as usize);
    let texels = looks.edit(row * len, len);
    let [periods, rates, phases] = [LOOKS_PERIODS, LOOKS_RATES, LOOKS_PHASES]
        .map(|at| old_row.map_or_default(|_| texels[at as usize]));
    let new = encode((source, &path.strip), (row, texels), masks);
    // Each pattern that it had goes on from where it is now, whatever its new rate.
    texels[LOOKS_PHASES as usize] = core::array::from_fn(|of| {
        let slowing = rates[of].wrapping_sub(texels[LOOKS_RATES as usize][of]);
        if periods[of] == 0 { 0 } else { phases[of].wrapping_add(slowing.wrapping_mul(*ticks)) }
    });
    new.inspect_err(|_| _ = old_row.is_none().then(|| look_rows.release(row)))
}
