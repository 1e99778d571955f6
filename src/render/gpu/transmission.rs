//! Draws paths before the refracting water and glass that cover them. Bevy draws those meshes in a
//! pass of their own, ahead of the transparent one that paths are otherwise in.

use bevy::{
    camera::{MainPassResolutionOverride, Viewport},
    core_pipeline::core_3d::Transparent3d,
    pbr::Transmissive3d,
    prelude::*,
    render::{
        camera::ExtractedCamera,
        render_phase::SortedRenderPhase,
        render_resource::{PipelineCache, RenderPassDescriptor, StoreOp},
        renderer::{RenderContext, ViewQuery},
        view::{ExtractedView, ViewDepthStencilTexture, ViewTarget},
    },
};

use super::{bindings::BoundViews, water::Waters};

/// The highest tier of paths that a mesh of `phase` may cover. The view looks down on `levels` waters.
pub(super) fn highest_covered_tier(
    phase: &SortedRenderPhase<Transmissive3d>,
    waters: &Waters,
    levels: usize,
    pipelines: &PipelineCache,
) -> Option<usize> {
    let is_blended = |item: &Transmissive3d| {
        // A pipeline has no descriptor until the cache has seen it.
        pipelines.get_render_pipeline(item.pipeline).is_some()
            && (pipelines.get_render_pipeline_descriptor(item.pipeline).depth_stencil.as_ref())
                .is_some_and(|depth| depth.depth_write_enabled == Some(false))
    };
    let tier_beneath = |item: &Transmissive3d| {
        waters.level_index(item.entity.1, levels).or_else(|| is_blended(item).then_some(0))
    };
    phase.items.values().filter_map(tier_beneath).max()
}

type Target = (
    &'static ExtractedCamera,
    &'static ExtractedView,
    &'static ViewTarget,
    &'static ViewDepthStencilTexture,
    Option<&'static MainPassResolutionOverride>,
);

pub(super) fn draw_covered_tiers(
    world: &World,
    target: ViewQuery<Target>,
    mut context: RenderContext,
) -> Result {
    let entity = target.entity();
    let (camera, view, target, depth, resolution) = target.into_inner();
    let view = world.resource::<BoundViews>().0.get(&view.retained_view_entity);
    let phase: &SortedRenderPhase<Transparent3d> = match view {
        Some(view) if !view.covered_tiers.items.is_empty() => &view.covered_tiers,
        _ => return Ok(()),
    };
    let mut pass = context.begin_tracked_render_pass(RenderPassDescriptor {
        label: Some("wide_path_before_transmission"),
        color_attachments: &[Some(target.get_color_attachment())],
        depth_stencil_attachment: Some(depth.get_attachment(StoreOp::Store)),
        ..default()
    });
    if let Some(viewport) =
        Viewport::from_viewport_and_override(camera.viewport.as_ref(), resolution)
    {
        pass.set_camera_viewport(&viewport);
    }
    Ok(phase.render(&mut pass, world, entity)?)
}
