//! An orbit camera that keeps still under the panel. Spawn a `PanOrbitCamera` to use it.

use bevy::prelude::*;
use bevy_egui::{EguiContext, egui, input::EguiWantsInput};
use bevy_panorbit_camera::{PanOrbitCamera, PanOrbitCameraPlugin, PanOrbitCameraSystemSet};

pub fn plugin(app: &mut App) {
    app.add_plugins(PanOrbitCameraPlugin)
        .add_systems(PostUpdate, yield_to_panel.before(PanOrbitCameraSystemSet));
}

/// A drag belongs to whichever it started on: the panel, a path that it edits, or the scene.
fn yield_to_panel(
    panel: Option<Res<EguiWantsInput>>,
    mut contexts: Query<&mut EguiContext>,
    buttons: Res<ButtonInput<MouseButton>>,
    mut orbit: Single<&mut PanOrbitCamera>,
) {
    let Some(panel) = panel else { return };
    if buttons.get_just_pressed().next().is_some() {
        orbit.enabled = !panel.wants_any_pointer_input();
    } else if buttons.get_pressed().next().is_none() {
        // The wheel zooms over a path too, and scrolls only egui's windows.
        orbit.enabled = !panel.is_popup_open()
            && !contexts.iter_mut().any(|mut context| is_over_a_window(context.get_mut()));
    } else if panel.is_using_pointer() {
        orbit.enabled = false;
    }
}

fn is_over_a_window(context: &egui::Context) -> bool {
    let layer = context.pointer_latest_pos().and_then(|at| context.layer_id_at(at));
    layer.is_some_and(|layer| {
        layer.order == egui::Order::Middle
            || context.memory(|memory| memory.top_modal_layer().is_some())
    })
}
