//! The list from which to pick a path.

use bevy::prelude::*;
use bevy_egui::egui;

pub(super) fn show(
    ui: &mut egui::Ui,
    world: &World,
    paths: &[Entity],
    selected: &mut Option<Entity>,
) {
    ui.selectable_value(selected, None, format!("All paths ({})", paths.len()));
    let row_height = ui.spacing().interact_size.y;
    // Only the rows in view are laid out, which keeps the list quick at any length.
    egui::ScrollArea::vertical()
        .id_salt("paths")
        .max_height(110.0)
        .auto_shrink([false, true])
        .show_rows(ui, row_height, paths.len(), |ui, rows| {
            for &entity in &paths[rows] {
                let label = world
                    .get::<Name>(entity)
                    .map_or_else(|| format!("Path {entity}"), Name::to_string);
                if ui
                    .add(egui::Button::selectable(*selected == Some(entity), label).truncate())
                    .clicked()
                {
                    *selected = Some(entity);
                }
            }
        });
}
