//! Lays out the panel's window, and heeds its buttons and shortcuts.

use bevy::{ecs::system::SystemState, prelude::*};
use bevy_egui::{EguiContext, PrimaryEguiContext, egui};

use super::{
    WidePathPanel, code,
    form::Form,
    history::History,
    list, looks,
    saving::{self, Saver},
    scale::Scale,
    scene::{SceneEditor, Workspace},
    selection::Selection,
    stroke,
};
use crate::{
    DrapeOn, NotInPathPanel, WidePath, file::root::SpawnedFromFile, path::order::SpawnOrder,
};

/// In egui's points. A small window makes the panel narrower.
const WIDTH: f32 = 340.0;
const MARGIN: f32 = 12.0;

type Contexts<'w, 's> = Query<'w, 's, (Entity, &'static mut EguiContext), With<PrimaryEguiContext>>;
type Listed = (With<WidePath>, Without<NotInPathPanel>);

#[derive(Default)]
pub(super) struct Editor {
    scale: Scale,
    history: History,
    scene: SceneEditor,
    saver: Saver,
}

pub(super) fn show_panel(
    world: &mut World,
    contexts: &mut SystemState<Contexts>,
    paths: &mut QueryState<(Entity, &SpawnOrder, Option<&ChildOf>), Listed>,
    mut editor: Local<Editor>,
) -> Result {
    let (screen, context) = contexts
        .get_mut(world)?
        .single_mut()
        .map(|(screen, mut context)| (screen, context.get_mut().clone()))?;
    let is_kept_out = |parent: &ChildOf| world.get::<NotInPathPanel>(parent.0).is_some();
    let paths = paths.iter(world).filter(|(.., parent)| !parent.is_some_and(is_kept_out));
    let mut paths: Vec<_> = paths.map(|(entity, order, _)| (order.number, entity)).collect();
    paths.sort();
    let paths: Vec<Entity> = paths.into_iter().map(|(_, entity)| entity).collect();
    let mut panel = world.resource::<WidePathPanel>().clone();
    panel.selected = panel.selected.filter(|entity| paths.contains(entity));
    editor.scene.is_drawing &= panel.edit_in_scene && panel.selected.is_some();

    let width = WIDTH.min(context.content_rect().width() - 2.0 * MARGIN).max(0.0);
    let title =
        if editor.history.has_unsaved(world) { "Wide paths (unsaved)" } else { "Wide paths" };
    let window = egui::Window::new(title).id(egui::Id::new("wide paths"));
    let window = window.default_pos([MARGIN; 2]).resizable(false).min_width(width).max_width(width);
    let shown = window.show(&context, |ui| editor.show(ui, world, &paths, &mut panel));
    let layer_under_pointer = context.pointer_hover_pos().and_then(|at| context.layer_id_at(at));
    let is_over_panel = shown.is_some_and(|window| {
        window.inner.is_some() && layer_under_pointer == Some(window.response.layer_id)
    });

    let Editor { scene, history, saver, .. } = &mut *editor;
    if saver.show_review(&context, world, &paths, history) {
        scene.rest();
    } else {
        if panel.edit_in_scene {
            let selected = &mut panel.selected;
            scene.show(Workspace {
                world,
                context: &context,
                screen,
                history,
                paths: &paths,
                selected,
            });
        } else {
            scene.rest();
        }
        if panel.edit_in_scene || is_over_panel {
            editor.heed_keys(&context, world, &paths, panel.selected);
        }
    }
    if !context.input(|input| input.pointer.any_down()) && !context.text_edit_focused() {
        editor.history.end_step();
    }
    world.resource_mut::<WidePathPanel>().set_if_neq(panel);
    Ok(())
}

impl Editor {
    fn heed_keys(
        &mut self,
        context: &egui::Context,
        world: &mut World,
        paths: &[Entity],
        selected: Option<Entity>,
    ) {
        use egui::{Key, Modifiers};
        let pressed = |more, key| {
            context.input_mut(|input| input.consume_key(Modifiers::COMMAND | more, key))
        };
        if pressed(Modifiers::NONE, Key::S) {
            self.saver.open_review(world, paths, selected, &self.history);
        }
        // A text field has an undo of its own, and a drag is a step that has not yet ended.
        if context.text_edit_focused() || context.input(|input| input.pointer.any_down()) {
            return;
        }
        if pressed(Modifiers::SHIFT, Key::Z) || pressed(Modifiers::NONE, Key::Y) {
            self.history.redo(world);
        } else if pressed(Modifiers::NONE, Key::Z) {
            self.history.undo(world);
        }
    }

    fn show(
        &mut self,
        ui: &mut egui::Ui,
        world: &mut World,
        paths: &[Entity],
        panel: &mut WidePathPanel,
    ) {
        let room = (ui.ctx().content_rect().bottom() - ui.cursor().top() - 2.0 * MARGIN).max(40.0);
        // A floating bar would lie over the values.
        ui.spacing_mut().scroll = egui::style::ScrollStyle::solid();
        let area = egui::ScrollArea::vertical().min_scrolled_height(room).max_height(room);
        area.auto_shrink([false, true]).show(ui, |ui| {
            self.show_heading(ui, world, paths, &mut panel.selected);
            let chosen = panel.selected;
            let entities = chosen.as_ref().map_or(paths, core::slice::from_ref);
            self.show_controls(ui, world, entities, stroke::size);
            ui.separator();
            self.show_tools(ui, world, paths, panel);
            self.saver.show_outcome(ui);
            if !entities.is_empty() {
                ui.collapsing("Stroke", |ui| {
                    self.show_controls(ui, world, entities, stroke::style)
                });
                ui.collapsing("Looks", |ui| self.show_controls(ui, world, entities, looks::show));
            }
            ui.collapsing("Paths", |ui| {
                list::show(ui, world, paths, &mut panel.selected, &self.history)
            });
        });
    }

    fn show_heading(
        &self,
        ui: &mut egui::Ui,
        world: &World,
        paths: &[Entity],
        selected: &mut Option<Entity>,
    ) {
        let heading = match (*selected, paths) {
            (Some(path), _) | (None, &[path]) => list::label_of(world, path, &self.history),
            (None, []) => "No paths".into(),
            (None, all) => format!("All {} paths", all.len()),
        };
        egui::Sides::new().shrink_left().truncate().show(
            ui,
            |ui| ui.strong(heading),
            |ui| {
                if selected.is_some() && paths.len() > 1 && ui.small_button("Select all").clicked()
                {
                    *selected = None;
                }
            },
        );
    }

    fn show_controls(
        &mut self,
        ui: &mut egui::Ui,
        world: &mut World,
        entities: &[Entity],
        controls: fn(&mut Form, &Scale),
    ) {
        if !entities.is_empty() {
            let mut selection = Selection { world, entities, history: &mut self.history };
            self.scale.follow(&selection, ui);
            controls(&mut Form { ui, selection: &mut selection }, &self.scale);
        }
    }

    fn show_tools(
        &mut self,
        ui: &mut egui::Ui,
        world: &mut World,
        paths: &[Entity],
        panel: &mut WidePathPanel,
    ) {
        let only_path = panel.selected.or(paths.as_array().map(|&[path]| path));
        ui.horizontal_wrapped(|ui| {
            ui.checkbox(&mut panel.edit_in_scene, "Edit in scene")
                .on_hover_text("Click paths to select them, and drag their points. The game does not get those clicks.");
            let draw = egui::Button::new("Draw").selected(self.scene.is_drawing);
            let draw = ui.add_enabled(panel.edit_in_scene, draw).on_hover_text("Draw a new path");
            if draw.on_disabled_hover_text("Switch on Edit in scene").clicked() {
                self.scene.is_drawing ^= true;
                if self.scene.is_drawing {
                    panel.selected = Some(self.spawn_path(world, paths, panel.selected));
                }
            }
            let delete = ui.add_enabled(panel.selected.is_some(), egui::Button::new("Delete"));
            let delete = delete.on_hover_text("Delete the selected path");
            if let Some(entity) = panel.selected.take_if(|_| delete.clicked()) {
                // The entity stays, so that undoing brings back all that the game had put on it.
                if let Some(step) = self.history.begin(delete.id, world, &[entity]) {
                    step.keep::<WidePath>(world, &[entity]);
                }
                world.entity_mut(entity).remove::<WidePath>();
            }
        });
        ui.horizontal_wrapped(|ui| {
            self.history.show(ui, world);
            let copy = ui.add_enabled(only_path.is_some(), egui::Button::new("Copy as Rust"));
            let copy = copy.on_hover_text("Copy the code that spawns this path as it is now");
            if let Some(path) =
                only_path.filter(|_| copy.on_disabled_hover_text("Select a path").clicked())
            {
                ui.ctx().copy_text(code::spawning(world, path));
            }
            if ui.button("Save…").on_hover_text("Ctrl+S").clicked() {
                self.saver.open_review(world, paths, panel.selected, &self.history);
            }
        });
        if self.scene.is_drawing {
            ui.weak("Click to add points. Enter ends the path.");
        }
    }

    /// Spawns a path with no points, like the selected or the first one, in its file and on its terrain.
    fn spawn_path(
        &mut self,
        world: &mut World,
        paths: &[Entity],
        selected: Option<Entity>,
    ) -> Entity {
        let model = selected.or(paths.first().copied());
        let style = model.and_then(|model| world.get::<WidePath>(model));
        let mut path = style.cloned().unwrap_or_default().with_closed(false);
        path.clear();
        let drape = model.and_then(|model| world.get::<DrapeOn>(model)).copied();
        let root = saving::root_to_draw_in(world, model);
        let mut entity = world.spawn_empty();
        drape.into_iter().for_each(|drape| _ = entity.insert(drape));
        root.into_iter().for_each(|root| _ = entity.insert((ChildOf(root), SpawnedFromFile)));
        let entity = entity.id();
        if let Some(step) = self.history.begin(egui::Id::new(entity), world, &[entity]) {
            step.keep::<WidePath>(world, &[entity]);
        }
        world.entity_mut(entity).insert(path);
        entity
    }
}
