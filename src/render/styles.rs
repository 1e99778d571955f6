//! Writes each path's row of the style table: its transform, width and colour.

use core::hash::BuildHasher;
use std::sync::Arc;

use bevy::{
    camera::visibility::RenderLayers,
    ecs::{entity_disabling::Disabled, query::QueryData},
    log::trace_span,
    math::Affine3A,
    platform::hash::FixedHasher,
    prelude::*,
};

use super::{
    layout::*,
    memory::table::Table,
    paths::{PerPath, RenderPaths, Slot, Stage},
    strips::{StripChanged, Strips},
};
use crate::{
    fault::{Fault, check_color, check_finite, check_sizes, check_transform},
    path::{WidePath, order::SpawnOrder},
    query::is_round,
};

#[derive(Default)]
pub(super) struct Style {
    /// From the space of its points, so with its height.
    pub world_from_points: Affine3A,
    /// The most that the transform stretches a length.
    pub scale: f32,
    pub half_width: f32,
    /// The strip's level, which the row's origin includes.
    level: f32,
    /// The frame in which its transform or width last changed.
    pub moved_in: u32,
    /// `None` until its row is written.
    color: Option<Color>,
    pub color_hash: u64,
    pub alpha: f32,
    pub layer: i8,
    pub spawn_order: u64,
    pub is_visible: bool,
    /// Set by the looks' system, so that this one knows whom to tell of a change.
    pub has_looks: bool,
    pub is_draped: bool,
    /// `None` for the default layer.
    pub render_layers: Option<Arc<RenderLayers>>,
}

#[derive(Resource, Default)]
pub(super) struct Styles {
    pub of: PerPath<Style>,
    pub table: Table,
}

impl Styles {
    pub fn set_looks_row(&mut self, slot: Slot, row: u32) {
        self.table.edit(slot.0 * STYLE_TEXELS + STYLE_Z_AXIS, 1)[0][3] = row;
    }

    /// Writes those parts of a path's row that differ from what it has.
    #[inline]
    fn write(
        &mut self,
        slot: Slot,
        source: &StyleSourceItem,
        level: f32,
        frame: u32,
    ) -> Result<(), Fault> {
        let (style, path, address) = (&mut self.of[slot], &*source.path, slot.0 * STYLE_TEXELS);
        (style.layer, style.spawn_order) = (path.layer, source.order.number);
        if style.render_layers.as_deref() != source.render_layers {
            style.render_layers = source.render_layers.cloned().map(Arc::new);
        }

        let Affine3A { matrix3: axes, translation } = source.transform.affine();
        let placing =
            Affine3A { matrix3: axes, translation: translation + axes.y_axis * path.height };
        let is_moved = (placing, path.width / 2.0, level)
            != (style.world_from_points, style.half_width, style.level);
        if is_moved || style.color.is_none() {
            check_sizes("its width", [path.width])?;
            check_finite("its height", [path.height])?;
            check_transform(source.transform)?;
            if axes != style.world_from_points.matrix3 || style.color.is_none() {
                style.scale = greatest_stretch(axes);
            }
            (style.world_from_points, style.half_width) = (placing, path.width / 2.0);
            (style.level, style.moved_in) = (level, frame);
            let row = self.table.edit(address, STYLE_COLOR);
            let origin = translation + axes.y_axis * (path.height + level);
            row[STYLE_X_AXIS as usize] = float_texel(axes.x_axis.extend(style.half_width));
            row[STYLE_Z_AXIS as usize][..3]
                .copy_from_slice(&axes.z_axis.to_array().map(f32::to_bits));
            row[STYLE_ORIGIN as usize] = float_texel(origin.extend(0.0));
        }
        if style.color != Some(path.color) {
            let color = check_color("its colour", &path.color)?;
            (style.color, style.alpha) = (Some(path.color), color[3]);
            style.color_hash = FixedHasher.hash_one(bytemuck::cast::<_, [u64; 2]>(color));
            self.table.edit(address + STYLE_COLOR, 1)[0] = float_texel(color);
        }
        Ok(())
    }
}

#[derive(QueryData)]
pub(super) struct StyleSource {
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

pub(super) fn update_styles(
    changed: Query<StyleSource, StyleChanged>,
    (styles, strips, paths): (ResMut<Styles>, Res<Strips>, ResMut<RenderPaths>),
) {
    let _span = trace_span!("styles").entered();
    let (styles, paths) = (styles.into_inner(), paths.into_inner());
    styles.of.sync_slots(paths, drop);
    styles.table.resize(styles.of.len() * STYLE_TEXELS as usize);
    changed.iter().for_each(|source| {
        let Some(slot) = paths.slot(source.entity) else { return };
        let (style, strip) = (&mut styles.of[slot], &strips.of[slot]);
        let (was_visible, old_up) = (style.is_visible, style.world_from_points.y_axis);
        style.is_visible = source.visibility.get() && !source.disabled;
        paths.mark_dirty(slot, Stage::Listing);
        if !style.is_visible {
            return;
        }
        let outcome = styles.write(slot, &source, strip.level(), paths.frame);
        let fault_changed = paths.report(slot, Stage::Style, outcome);

        let style = &styles.of[slot];
        // Of a transform, a row of looks holds only the Y axis.
        let keeps_looks = || {
            was_visible
                && !fault_changed
                && !source.path.is_changed()
                && style.world_from_points.y_axis == old_up
        };
        if (style.has_looks || !is_round(&source.path) || !strip.is_flat()) && !keeps_looks() {
            paths.mark_dirty(slot, Stage::Looks);
        } else if style.is_draped {
            paths.mark_dirty(slot, Stage::Drape);
        }
    });
}

/// A bound from the rows of the Gram matrix, which is exact unless the transform shears.
fn greatest_stretch(axes: Mat3A) -> f32 {
    let gram = (axes.transpose() * axes).abs();
    (gram.x_axis + gram.y_axis + gram.z_axis).max_element().sqrt()
}
