//! Keeps egui on a camera that the player can see.

use bevy::{camera::RenderTarget, prelude::*};
use bevy_egui::{
    EguiContext, EguiGlobalSettings, EguiOutput, EguiRenderOutput, PrimaryEguiContext,
};

type Cameras<'w, 's> =
    Query<'w, 's, (Entity, &'static Camera, &'static RenderTarget), Without<EguiContext>>;
type Host<'w, 's> = Query<
    'w,
    's,
    (Entity, Ref<'static, Camera>, &'static RenderTarget, Ref<'static, PrimaryEguiContext>),
>;

/// bevy_egui takes the first camera that it meets and never looks again. That one may be inactive,
/// draw a minimap or an image, or be despawned with a menu.
pub(super) fn keep_on_a_window(
    cameras: Cameras,
    host: Host,
    settings: Res<EguiGlobalSettings>,
    mut commands: Commands,
) {
    // `None` for a camera that shows nothing, and otherwise whether it fills its window.
    let fitness = |camera: &Camera, target: &RenderTarget| {
        (camera.is_active && matches!(target, RenderTarget::Window(_)))
            .then_some(camera.viewport.is_none())
    };
    let best =
        cameras.iter().max_by_key(|&(_, camera, target)| (fitness(camera, target), camera.order));
    let Some((best, best_fitness @ Some(_))) =
        best.map(|(best, camera, target)| (best, fitness(camera, target)))
    else {
        return;
    };
    // A context that was spawned with its camera is the game's own choice.
    let stays = host.iter().any(|(_, camera, target, context)| {
        camera.added() == context.added() || fitness(&camera, target) >= best_fitness
    });
    if settings.auto_create_primary_context && !stays {
        for (old, ..) in &host {
            // Without these two, bevy_egui leaves a stale view in the render world and panics.
            let nothing_to_draw = (EguiOutput::default(), EguiRenderOutput::default());
            commands
                .entity(old)
                .remove_with_requires::<PrimaryEguiContext>()
                .insert(nothing_to_draw);
        }
        commands.entity(best).insert(PrimaryEguiContext);
    }
}
