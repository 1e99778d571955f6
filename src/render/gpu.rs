//! The render world's part, and everything that touches Bevy's render internals: it submits a frame's
//! copies, binds its draws, and puts them among Bevy's own.

mod bindings;
mod draw;
mod pipelines;
mod transmission;
mod water;

use bevy::{
    core_pipeline::{
        Core3d, Core3dSystems,
        core_3d::{Transparent3d, main_opaque_pass_3d},
    },
    log::trace_span,
    pbr::{Transmissive3d, ViewKeyCache, main_transmissive_pass_3d},
    prelude::*,
    render::{
        Extract, GpuResourceAppExt, Render, RenderSystems,
        render_phase::{
            AddRenderCommand, DrawFunctions, ViewSortedRenderPhases, sort_phase_system,
        },
        renderer::RenderQueue,
        view::RetainedViewEntity,
    },
};

use super::{
    frame::{Frame, Mailbox},
    tables::staging::OnGpuThread,
};
use bindings::{Binder, BoundViews};
use draw::DrawPaths;
use pipelines::SpecializedPipelines;
use water::Waters;

pub(super) fn add_to(render_app: &mut SubApp) {
    render_app
        .init_gpu_resource::<BoundViews>()
        .init_gpu_resource::<SpecializedPipelines>()
        .init_gpu_resource::<ReceivedFrame>()
        .init_resource::<Waters>()
        .add_render_command::<Transparent3d, DrawPaths>()
        .add_systems(ExtractSchedule, water::find_waters.pipe(receive_frame))
        .add_systems(
            Render,
            (
                queue_views.after(RenderSystems::QueueMeshes).in_set(RenderSystems::Queue),
                water::lay_waters_between_tiers
                    .run_if(water::has_water)
                    .after(sort_phase_system::<Transparent3d>)
                    .in_set(RenderSystems::PhaseSort),
            ),
        )
        .add_systems(
            Core3d,
            transmission::draw_covered_tiers
                .after(main_opaque_pass_3d)
                .before(main_transmissive_pass_3d)
                .in_set(Core3dSystems::MainPass),
        );
}

/// It is reset with a new device, to which an older frame does not belong.
#[derive(Resource, Default)]
struct ReceivedFrame(Option<OnGpuThread<Frame>>);

fn receive_frame(
    In(water_levels): In<Vec<f32>>,
    mailbox: Extract<Res<Mailbox>>,
    mut received: ResMut<ReceivedFrame>,
) {
    let mut mail = mailbox.open();
    mail.water_levels = water_levels;
    // A frame that could not be drawn stays here, and the next waits with the copies that follow it.
    if received.0.is_none() {
        received.0 = mail.frame.take();
    }
}

fn queue_views(
    (mut received, mut views, mut binder): (ResMut<ReceivedFrame>, ResMut<BoundViews>, Binder),
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    (transmissive, waters): (Res<ViewSortedRenderPhases<Transmissive3d>>, Res<Waters>),
    (view_keys, draw_functions): (Res<ViewKeyCache>, Res<DrawFunctions<Transparent3d>>),
    queue: Res<RenderQueue>,
) {
    let _span = trace_span!("queue").entered();
    let mut old_views = core::mem::take(&mut views.0);
    let Some(mut frame) = received.0.take() else { return };
    if !frame.copies.is_empty() {
        queue.submit(frame.copies.drain(..));
    }

    let draw_function = draw_functions.read().id::<DrawPaths>();
    for (camera, draws) in core::mem::take(&mut frame.views) {
        let id = RetainedViewEntity::new(camera.into(), None, 0);
        let (Some(phase), Some(&key)) = (phases.get_mut(&id), view_keys.get(&id)) else { continue };
        let uniforms = old_views.remove(&id).map(|old| old.uniforms);
        let levels = draws.waters_below;
        let mut view = binder.bind(key, draws, &frame, uniforms);
        let highest_covered = transmissive.get(&id).and_then(|meshes| {
            transmission::highest_covered_tier(meshes, &waters, levels, &binder.pipelines.cache)
        });
        for of_tier in view.draws.chunk_by(|a, b| a.draw.tier == b.draw.tier) {
            let tier = of_tier[0].draw.tier;
            let is_covered = Some(tier.into()) <= highest_covered;
            let phase = if is_covered { &mut view.covered_tiers } else { &mut *phase };
            water::add_tier(phase, tier, draw_function);
        }
        views.0.insert(id, view);
    }
}
