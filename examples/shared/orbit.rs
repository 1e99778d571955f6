//! An orbit camera that keeps still under the panel. Spawn a `PanOrbitCamera` to use it.

use bevy::prelude::*;
use bevy_egui::input::EguiWantsInput;
use bevy_panorbit_camera::{PanOrbitCamera, PanOrbitCameraPlugin, PanOrbitCameraSystemSet};

pub fn plugin(app: &mut App) {
    app.add_plugins(PanOrbitCameraPlugin)
        .add_systems(PostUpdate, yield_to_panel.before(PanOrbitCameraSystemSet));
}

/// A drag belongs to whichever it started on, the panel or the scene.
fn yield_to_panel(
    panel: Option<Res<EguiWantsInput>>,
    buttons: Res<ButtonInput<MouseButton>>,
    mut orbit: Single<&mut PanOrbitCamera>,
) {
    let is_mid_drag = buttons.get_pressed().any(|&button| !buttons.just_pressed(button));
    if let Some(panel) = panel.filter(|panel| !is_mid_drag || panel.is_using_pointer()) {
        orbit.enabled = !panel.wants_any_pointer_input();
    }
}
