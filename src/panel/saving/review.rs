//! The dialog that shows which paths go to which file, before anything is written.

use bevy::{ecs::entity::EntityHashSet, prelude::*};
use bevy_egui::egui;

use super::{
    roots::{file_root, has_unsaved, own_name, paths_of},
    writer::Writer,
};
use crate::{
    NotInPathPanel, PathFileRoot,
    panel::{history::History, list},
};

const WIDTH: f32 = 320.0;

/// One file that could be written.
pub(super) struct Destination {
    /// The root whose paths it takes, or `None` for paths that were spawned in code.
    pub root: Option<Entity>,
    /// Its name within the asset folder, as typed.
    pub name: String,
    pub is_chosen: bool,
    pub failure: Option<String>,
    pub writer: Writer,
}

pub(super) struct Review {
    pub destinations: Vec<Destination>,
    /// The chosen ones of the paths that were spawned in code.
    pub from_code: EntityHashSet,
    is_new: bool,
}

pub(super) enum Answer {
    Write,
    Cancel,
}

impl Review {
    /// Chooses what is selected or unsaved, and the paths from code that `new_name` already holds.
    /// With none of those, it chooses the first file, or else all paths.
    pub fn new(
        world: &mut World,
        (paths, selected): (&[Entity], Option<Entity>),
        history: &History,
        (new_name, mut from_code): (String, EntityHashSet),
    ) -> Self {
        let mut roots =
            world.query_filtered::<Entity, (With<PathFileRoot>, Without<NotInPathPanel>)>();
        let mut roots: Vec<Entity> = roots.iter(world).collect();
        roots.sort_by_key(|root| root.index_u32());
        let is_wanted = |&path: &Entity| history.is_unsaved(path) || selected == Some(path);
        let destination = |root, name, is_chosen| Destination {
            root,
            name,
            is_chosen,
            failure: None,
            writer: default(),
        };
        let of_root = |root| {
            let is_chosen = has_unsaved(world, root, history)
                || selected.and_then(|path| file_root(world, path)) == Some(root);
            destination(
                Some(root),
                own_name(world, root).map(|name| name.to_string()).unwrap_or_default(),
                is_chosen,
            )
        };
        let mut destinations: Vec<Destination> = roots.into_iter().map(of_root).collect();

        let all_from_code = paths_of(world, None, paths);
        from_code.extend(all_from_code.iter().copied().filter(is_wanted));
        if !all_from_code.is_empty() {
            destinations.push(destination(None, new_name, all_from_code.iter().any(is_wanted)));
        }
        if !destinations.iter().any(|destination| destination.is_chosen)
            && let Some(first) = destinations.first_mut()
        {
            first.is_chosen = true;
            if first.root.is_none() && from_code.is_empty() {
                from_code.extend(all_from_code);
            }
        }
        Self { destinations, from_code, is_new: true }
    }

    pub fn show(
        &mut self,
        context: &egui::Context,
        world: &World,
        paths: &[Entity],
        history: &History,
    ) -> Option<Answer> {
        let room = context.content_rect().size() - egui::vec2(40.0, 100.0);
        let dialog = egui::Modal::new(egui::Id::new("save wide paths")).show(context, |ui| {
            ui.set_width(WIDTH.min(room.x).max(0.0));
            ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
            ui.strong("Save paths");
            let height = room.y.max(40.0);
            egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).show(
                ui,
                |ui| {
                    for destination in &mut self.destinations {
                        ui.separator();
                        let own = paths_of(world, destination.root, paths);
                        let label = |path| list::label_of(world, path, history);
                        ui.push_id(destination.root, |ui| {
                            destination.show(ui, &own, &mut self.from_code, label)
                        });
                    }
                },
            );
            ui.separator();
            ui.horizontal(|ui| self.show_buttons(ui)).inner
        });
        let is_dismissed = dialog.should_close();
        dialog.inner.or(is_dismissed.then_some(Answer::Cancel))
    }

    fn show_buttons(&mut self, ui: &mut egui::Ui) -> Option<Answer> {
        let has_work = self.destinations.iter().any(|destination| destination.is_chosen);
        let write = ui.add_enabled(has_work, egui::Button::new("Write"));
        if !ui.is_sizing_pass() && core::mem::take(&mut self.is_new) {
            write.request_focus();
        }
        if write.clicked() {
            // A second write may replace someone's work, which a held Enter must not do.
            write.surrender_focus();
            return Some(Answer::Write);
        }
        ui.button("Cancel").clicked().then_some(Answer::Cancel)
    }
}

impl Destination {
    fn show(
        &mut self,
        ui: &mut egui::Ui,
        paths: &[Entity],
        from_code: &mut EntityHashSet,
        label: impl Fn(Entity) -> String,
    ) {
        let count =
            paths.iter().filter(|&path| self.root.is_some() || from_code.contains(path)).count();
        ui.horizontal(|ui| {
            ui.checkbox(&mut self.is_chosen, format!("{} to", super::counted(count)));
            ui.add(egui::TextEdit::singleline(&mut self.name).desired_width(f32::INFINITY))
                .on_hover_text("A file in the asset folder. Type another name to save a copy.");
        });
        if let Some(failure) = &self.failure {
            ui.colored_label(ui.visuals().error_fg_color, failure);
        }
        ui.indent("paths", |ui| {
            list::rows(ui, paths, |ui, path| {
                let mut is_chosen = from_code.contains(&path);
                if self.root.is_some() {
                    ui.label(label(path));
                } else if ui.checkbox(&mut is_chosen, label(path)).changed() {
                    _ = if is_chosen { from_code.insert(path) } else { from_code.remove(&path) };
                    self.is_chosen |= is_chosen;
                }
            });
        });
    }
}
