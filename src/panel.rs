//! The live panel.

mod controls;
mod form;
mod history;
mod lens;
mod list;
mod looks;
mod points;
mod saving;
mod scene;

use bevy::{camera::RenderTarget, ecs::system::SystemState, prelude::*};
use bevy_egui::{
    EguiContext, EguiGlobalSettings, EguiPlugin, EguiPostUpdateSet, EguiPreUpdateSet,
    EguiPrimaryContextPass, PrimaryEguiContext, egui,
};

use crate::{
    DrapeOn, WidePath, WidePathMaterial, WidePathStats, WidePathSystems,
    file::root::SpawnedFromFile, path::SpawnOrder,
};
use controls::Selection;
use history::History;
use saving::Saver;
use scene::{Scene, SceneEditor};

/// An egui window that edits paths while the game runs, and saves them. A click in the scene
/// selects a path, whose points can then be dragged, added and deleted.
///
/// It adds bevy_egui's `EguiPlugin` if the game has none, so a game that has its own must add that
/// one first.
#[derive(Clone, Copy, Debug, Default)]
pub struct WidePathPanelPlugin;

impl Plugin for WidePathPanelPlugin {
    fn build(&self, app: &mut App) {
        if !app.is_plugin_added::<EguiPlugin>() {
            app.add_plugins(EguiPlugin::default());
        }
        let app_assets =
            app.get_added_plugins::<AssetPlugin>().first().map(|assets| assets.file_path.clone());
        app.register_type::<WidePathPanel>()
            .init_resource::<WidePathPanel>()
            .insert_resource(saving::AssetFolder::of(app_assets))
            .configure_sets(PostUpdate, WidePathSystems::Animate.after(EguiPostUpdateSet::EndPass))
            .add_systems(
                PreUpdate,
                keep_a_context
                    .after(EguiPreUpdateSet::InitContexts)
                    .before(EguiPreUpdateSet::ProcessInput),
            )
            .add_systems(
                EguiPrimaryContextPass,
                show_panel.run_if(|panel: Res<WidePathPanel>| panel.visible),
            );
    }
}

/// The panel's state, which a game may set too.
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct WidePathPanel {
    /// Whether the panel is shown. Default: `true`.
    pub visible: bool,
    /// The path being edited, or `None` for all of them. Default: `None`.
    pub selected: Option<Entity>,
}

impl Default for WidePathPanel {
    fn default() -> Self {
        Self { visible: true, selected: None }
    }
}

/// bevy_egui draws on the first camera that it meets and never looks again, so the panel would go
/// with that camera, as after a menu.
fn keep_a_context(
    contexts: Query<(), With<PrimaryEguiContext>>,
    cameras: Query<(Entity, &Camera, &RenderTarget), Without<EguiContext>>,
    settings: Res<EguiGlobalSettings>,
    mut commands: Commands,
) {
    if settings.auto_create_primary_context && contexts.is_empty() {
        let on_screen = cameras.iter().filter(|(_, camera, target)| {
            camera.is_active && matches!(target, RenderTarget::Window(_))
        });
        if let Some((entity, ..)) =
            on_screen.max_by_key(|(_, camera, _)| (camera.viewport.is_none(), camera.order))
        {
            commands.entity(entity).insert(PrimaryEguiContext);
        }
    }
}

type Contexts<'w, 's> = Query<'w, 's, (Entity, &'static mut EguiContext), With<PrimaryEguiContext>>;

#[derive(Default)]
struct Editor {
    scale: controls::Scale,
    history: History,
    scene: SceneEditor,
    saver: Saver,
}

fn show_panel(
    world: &mut World,
    contexts: &mut SystemState<Contexts>,
    paths: &mut QueryState<(Entity, &SpawnOrder), With<WidePath>>,
    mut editor: Local<Editor>,
) -> Result {
    let (screen, context) = contexts
        .get_mut(world)?
        .single_mut()
        .map(|(screen, mut context)| (screen, context.get_mut().clone()))?;
    let mut paths: Vec<(Entity, &SpawnOrder)> = paths.iter(world).collect();
    paths.sort_by_key(|&(_, order)| order);
    let paths: Vec<Entity> = paths.into_iter().map(|(entity, _)| entity).collect();
    let mut panel = world.resource::<WidePathPanel>().clone();
    panel.selected = panel.selected.filter(|entity| paths.contains(entity));
    editor.scene.is_drawing &= panel.selected.is_some();

    let window = egui::Window::new("Wide paths").default_pos([12.0, 12.0]).resizable(false);
    window.show(&context, |ui| editor.show(ui, world, &paths, &mut panel.selected));
    editor.heed_keys(&context, world, &paths, panel.selected);
    let Editor { scene, history, .. } = &mut *editor;
    scene.show(Scene { world, context: &context, screen, history, selected: &mut panel.selected });
    if !context.input(|input| input.pointer.any_down()) && !context.text_edit_focused() {
        history.end_step();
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
        // A second save may replace someone's work, which a held key must not do.
        let is_repeat =
            |event: &egui::Event| matches!(event, egui::Event::Key { repeat: true, .. });
        let is_held = context.input(|input| input.events.iter().any(is_repeat));
        if pressed(Modifiers::NONE, Key::S) && !is_held {
            self.saver.save(world, paths, selected);
        }
        // A text field has an undo of its own.
        if context.text_edit_focused() {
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
        selected: &mut Option<Entity>,
    ) {
        ui.spacing_mut().slider_width = 170.0;
        let chosen = *selected;
        let entities = chosen.as_ref().map_or(paths, core::slice::from_ref);
        if entities.is_empty() {
            ui.label("There are no paths.");
        } else {
            let mut selection = Selection { world, entities, history: &mut self.history };
            self.scale.follow(&selection, ui);
            controls::size(ui, &mut selection, &self.scale);
        }
        ui.horizontal(|ui| {
            self.history.show(ui, world);
            self.show_path_buttons(ui, world, entities.first().copied(), selected);
            if ui.button("Save").on_hover_text("Ctrl+S").clicked() {
                self.saver.save(world, paths, chosen);
            }
        });
        self.saver.show_outcome(ui);
        if self.scene.is_drawing {
            ui.weak("Click to add points. Enter ends the path.");
        }

        let room = ui.ctx().content_rect().bottom() - ui.cursor().top() - 24.0;
        egui::ScrollArea::vertical()
            .min_scrolled_height(room)
            .max_height(room)
            .auto_shrink([false, true])
            .show(ui, |ui| {
                if !entities.is_empty() {
                    let mut selection = Selection { world, entities, history: &mut self.history };
                    ui.collapsing("Stroke", |ui| controls::stroke(ui, &mut selection));
                    ui.collapsing("Looks", |ui| looks::show(ui, &mut selection, &self.scale));
                }
                ui.collapsing("Paths", |ui| {
                    list::show(ui, world, paths, selected);
                    show_parts_switch(ui, world);
                });
                ui.collapsing("File", |ui| self.saver.show_name(ui, world, chosen));
            });
    }

    /// A new path is like the `model`, and joins its file and its terrain.
    fn show_path_buttons(
        &mut self,
        ui: &mut egui::Ui,
        world: &mut World,
        model: Option<Entity>,
        selected: &mut Option<Entity>,
    ) {
        let draw =
            ui.toggle_value(&mut self.scene.is_drawing, "Draw").on_hover_text("Draw a new path");
        if draw.clicked() && self.scene.is_drawing {
            let model = model.and_then(|model| world.get_entity(model).ok());
            let mut path = model
                .and_then(|model| model.get::<WidePath>())
                .cloned()
                .unwrap_or_default()
                .with_closed(false);
            path.clear();
            let drape = model.and_then(|model| model.get::<DrapeOn>()).copied();
            let root = saving::root_of(world, *selected);
            let mut entity = world.spawn_empty();
            drape.into_iter().for_each(|drape| _ = entity.insert(drape));
            root.into_iter().for_each(|root| _ = entity.insert((ChildOf(root), SpawnedFromFile)));
            let entity = entity.id();
            if let Some(mut step) = self.history.step(draw.id) {
                step.keep::<WidePath>(world, &[entity]);
            }
            world.entity_mut(entity).insert(path);
            *selected = Some(entity);
        }
        let delete = ui
            .add_enabled(selected.is_some(), egui::Button::new("Delete"))
            .on_hover_text("Delete the selected path");
        if let Some(entity) = selected.take_if(|_| delete.clicked()) {
            // The entity stays, so that undoing brings back all that the game had put on it.
            if let Some(mut step) = self.history.step(delete.id) {
                step.keep::<WidePath>(world, &[entity]);
            }
            world.entity_mut(entity).remove::<WidePath>();
        }
    }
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
    if let Some(stats) = world.get_resource::<WidePathStats>() {
        ui.weak(format!(
            "{} quads and {} discs in {} draws",
            stats.quads, stats.discs, stats.draws
        ));
    }
}
