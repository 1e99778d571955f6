//! The live panel.

mod code;
mod context;
mod editor;
mod form;
mod handles;
mod history;
mod lens;
mod list;
mod looks;
mod points;
mod saving;
mod scale;
mod scene;
mod selection;
mod stroke;
mod widgets;

use bevy::prelude::*;
use bevy_egui::{
    EguiPlugin, EguiPostUpdateSet, EguiPreUpdateSet, EguiPrimaryContextPass,
    capture_pointer_input_system,
};

use crate::WidePathSystems;

/// An egui window that edits paths while the game runs, and saves them.
///
/// It takes no click or key outside its window until [`WidePathPanel::edit_in_scene`] is on, and it
/// writes no file without showing first what goes where. [`NotInPathPanel`](crate::NotInPathPanel)
/// keeps a path out of it.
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
        // Picking then hears of a pointer that the editor has claimed in the very next frame.
        let end_pass = EguiPostUpdateSet::EndPass.before(capture_pointer_input_system);
        app.register_type::<WidePathPanel>()
            .init_resource::<WidePathPanel>()
            .insert_resource(saving::AssetFolder::of(app_assets))
            .configure_sets(PostUpdate, end_pass.before(WidePathSystems::Animate))
            .add_systems(
                PreUpdate,
                context::keep_on_a_window
                    .after(EguiPreUpdateSet::InitContexts)
                    .before(EguiPreUpdateSet::ProcessInput),
            )
            .add_systems(
                EguiPrimaryContextPass,
                editor::show_panel.run_if(|panel: Res<WidePathPanel>| panel.visible),
            );
    }
}

/// The panel's settings. A game may insert or change them at any time.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wide_path::prelude::*;
/// App::new().insert_resource(WidePathPanel { edit_in_scene: true, ..default() });
/// ```
#[derive(Resource, Clone, Debug, PartialEq, Reflect)]
#[reflect(Resource, Clone, Debug, Default, PartialEq)]
pub struct WidePathPanel {
    /// Whether the panel is shown. Default: `true`.
    pub visible: bool,
    /// The path being edited, or `None` for all of them. Default: `None`.
    pub selected: Option<Entity>,
    /// Whether a press in the scene selects a path, drags a point or draws one, and shortcuts work
    /// wherever the pointer is. Such a press counts as egui's, in `EguiWantsInput` and in picking.
    /// Default: `false`.
    pub edit_in_scene: bool,
}

impl Default for WidePathPanel {
    fn default() -> Self {
        Self { visible: true, selected: None, edit_in_scene: false }
    }
}
