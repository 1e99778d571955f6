//! The live panel.

mod controls;
mod list;
mod looks;

use bevy::{camera::RenderTarget, ecs::system::SystemState, prelude::*};
use bevy_egui::{
    EguiContext, EguiGlobalSettings, EguiPlugin, EguiPostUpdateSet, EguiPreUpdateSet,
    EguiPrimaryContextPass, PrimaryEguiContext, egui,
};

use crate::{WidePath, WidePathMaterial, WidePathStats, WidePathSystems};
use controls::Selection;

/// An egui window that edits paths while the game runs.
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
        app.register_type::<WidePathPanel>()
            .init_resource::<WidePathPanel>()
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

type Contexts<'w, 's> = Query<'w, 's, &'static mut EguiContext, With<PrimaryEguiContext>>;

fn show_panel(
    world: &mut World,
    contexts: &mut SystemState<Contexts>,
    paths: &mut QueryState<Entity, With<WidePath>>,
    mut scale: Local<controls::Scale>,
) -> Result {
    let context = contexts.get_mut(world)?.single_mut()?.get_mut().clone();
    let mut paths: Vec<Entity> = paths.iter(world).collect();
    // Adding a look moves an entity within the query, which must not reorder the list.
    paths.sort_unstable_by_key(|entity| entity.index_u32());
    let mut panel = world.resource::<WidePathPanel>().clone();
    panel.selected = panel.selected.filter(|entity| paths.contains(entity));

    egui::Window::new("Wide paths").default_pos([12.0, 12.0]).resizable(false).show(
        &context,
        |ui| {
            ui.spacing_mut().slider_width = 170.0;
            let entities = panel.selected.as_ref().map_or(&paths[..], core::slice::from_ref);
            let mut selection = Selection { world, entities };
            if selection.entities.is_empty() {
                ui.label("There are no paths.");
                return;
            }
            scale.follow(&selection, ui);
            controls::size(ui, &mut selection, &scale);
            egui::ScrollArea::vertical().max_height(context.content_rect().height() - 140.0).show(
                ui,
                |ui| {
                    egui::CollapsingHeader::new("Stroke")
                        .default_open(true)
                        .show(ui, |ui| controls::stroke(ui, &mut selection));
                    ui.collapsing("Looks", |ui| looks::show(ui, &mut selection, &scale));
                },
            );
            ui.separator();
            list::show(ui, world, &paths, &mut panel.selected);
            show_parts_switch(ui, world);
        },
    );
    world.resource_mut::<WidePathPanel>().set_if_neq(panel);
    Ok(())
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
