//! The list from which to pick a path.

use bevy::prelude::*;
use bevy_egui::egui;

use super::history::History;
use crate::{WidePathMaterial, WidePathStats};

/// A path's `Name`, with a star while it has unsaved edits.
pub(super) fn label_of(world: &World, path: Entity, history: &History) -> String {
    let name = world.get::<Name>(path).map_or_else(|| format!("Path {path}"), Name::to_string);
    let name = name.replace(char::is_control, " ");
    if history.is_unsaved(path) { name + " *" } else { name }
}

/// Lays out only the rows that are in view, which keeps a list quick at any length.
pub(super) fn rows(
    ui: &mut egui::Ui,
    paths: &[Entity],
    mut row: impl FnMut(&mut egui::Ui, Entity),
) {
    let row_height = ui.spacing().interact_size.y;
    ui.style_mut().wrap_mode = Some(egui::TextWrapMode::Truncate);
    let area = egui::ScrollArea::vertical().max_height(170.0).auto_shrink([false, true]);
    area.show_rows(ui, row_height, paths.len(), |ui, rows| {
        for &path in &paths[rows] {
            ui.horizontal(|ui| row(ui, path));
        }
    });
}

pub(super) fn show(
    ui: &mut egui::Ui,
    world: &mut World,
    paths: &[Entity],
    selected: &mut Option<Entity>,
    history: &History,
) {
    rows(ui, paths, |ui, path| {
        if ui.selectable_label(*selected == Some(path), label_of(world, path, history)).clicked() {
            *selected = Some(path).filter(|&path| *selected != Some(path));
        }
    });
    show_parts_switch(ui, world);
}

fn show_parts_switch(ui: &mut egui::Ui, world: &mut World) {
    let materials = world.get_resource::<Assets<WidePathMaterial>>();
    let Some(mut material) =
        materials.and_then(|materials| materials.get(AssetId::default())).cloned()
    else {
        return;
    };
    if ui.checkbox(&mut material.show_parts, "Tint strips and discs").changed()
        && let Some(mut asset) =
            world.resource_mut::<Assets<WidePathMaterial>>().get_mut(AssetId::default())
    {
        *asset = material;
    }
    if let Some(WidePathStats { quads, discs, draws, .. }) = world.get_resource() {
        ui.weak(format!("{quads} quads and {discs} discs in {draws} draws"));
    }
}
