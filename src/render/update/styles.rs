//! Writes each path's row of the style table: its transform, width and colour.

use core::hash::BuildHasher;
use std::sync::Arc;

use bevy::{
    camera::visibility::RenderLayers,
    ecs::{entity_disabling::Disabled, query::QueryData},
    log::trace_span,
    platform::hash::FixedHasher,
    prelude::*,
};

use super::strips::StripChanged;
use crate::{
    fault::{Fault, check_color, check_finite, check_sizes, check_transform},
    path::{WidePath, order::SpawnOrder},
    query::is_round,
    render::{
        layout::*,
        paths::{Dirty, RenderPath, RenderPaths, Stage},
        tables::{Tables, table::Table},
    },
};

#[derive(QueryData)]
pub(crate) struct StyleSource {
    entity: Entity,
    path: Ref<'static, WidePath>,
    order: &'static SpawnOrder,
    transform: &'static GlobalTransform,
    visibility: &'static InheritedVisibility,
    disabled: Has<Disabled>,
    render_layers: Option<&'static RenderLayers>,
}

type StyleChanged =
    Or<(StripChanged, Changed<GlobalTransform>, Changed<RenderLayers>, Changed<Disabled>)>;

pub(crate) fn update_styles(
    changed: Query<StyleSource, StyleChanged>,
    (paths, tables, dirty): (ResMut<RenderPaths>, ResMut<Tables>, ResMut<Dirty>),
) {
    let _span = trace_span!("styles").entered();
    let (paths, tables, dirty) = (paths.into_inner(), tables.into_inner(), dirty.into_inner());
    tables.styles.resize(paths.rows.end() * STYLE_TEXELS as usize);
    changed.iter().for_each(|source| {
        let Some(slot) = paths.slot(source.entity) else { return };
        let path = &mut paths.all[slot];
        let (was_visible, old_up) = (path.style.is_visible, path.style.world_from_points.y_axis);
        path.style.is_visible = source.visibility.get() && !source.disabled;
        dirty.listing.grow_and_insert(slot);
        if !path.style.is_visible {
            return;
        }
        let row = (&mut tables.styles, slot as u32 * STYLE_TEXELS);
        let outcome = write(path, &source, row, tables.frame);
        // Of a transform, a row of looks holds only the Y axis.
        let keeps_looks = !path.report(Stage::Style, outcome)
            && was_visible
            && !source.path.is_changed()
            && path.style.world_from_points.y_axis == old_up;
        let has_looks = path.style.wants_looks || !is_round(&source.path) || !path.strip.is_flat();
        if has_looks && !keeps_looks {
            dirty.looks.grow_and_insert(slot);
        } else if path.style.wants_drape {
            dirty.drapes.grow_and_insert(slot);
        }
    });
}

/// Writes those parts of a path's row that differ from what it has.
#[inline]
fn write(
    RenderPath { style, strip, .. }: &mut RenderPath,
    source: &StyleSourceItem,
    (table, address): (&mut Table, u32),
    frame: u32,
) -> Result<(), Fault> {
    let path = &*source.path;
    (style.layer, style.spawn_order) = (path.layer, source.order.number);
    if style.render_layers.as_deref() != source.render_layers {
        style.render_layers = source.render_layers.cloned().map(Arc::new);
    }

    let mut placing = source.transform.affine();
    let (axes, origin) = (placing.matrix3, placing.translation);
    placing.translation += axes.y_axis * path.height;
    let place = (placing, path.width / 2.0, strip.flat_y());
    if place != (style.world_from_points, style.half_width, style.flat_y) || style.color.is_none() {
        check_sizes("its width", [path.width])?;
        check_finite("its height", [path.height])?;
        check_transform(source.transform)?;
        if axes != style.world_from_points.matrix3 || style.color.is_none() {
            // A bound from the rows of the Gram matrix, which is exact unless the transform shears.
            let gram = (axes.transpose() * axes).abs();
            style.scale = (gram.x_axis + gram.y_axis + gram.z_axis).max_element().sqrt();
        }
        ((style.world_from_points, style.half_width, style.flat_y), style.stale_in) =
            (place, frame);
        let row = table.edit(address, STYLE_COLOR);
        let origin = origin + axes.y_axis * (path.height + style.flat_y);
        row[STYLE_X_AXIS as usize] = float_texel((axes.x_axis, style.half_width));
        row[STYLE_Z_AXIS as usize][..3].copy_from_slice(&axes.z_axis.to_array().map(f32::to_bits));
        row[STYLE_ORIGIN as usize] = float_texel((origin, 0.0));
    }
    if style.color != Some(path.color) {
        let color = check_color("its colour", &path.color)?;
        (style.color, style.alpha) = (Some(path.color), color[3]);
        style.color_hash = FixedHasher.hash_one(bytemuck::cast::<_, [u64; 2]>(color));
        table.edit(address + STYLE_COLOR, 1)[0] = float_texel(color);
    }
    Ok(())
}
