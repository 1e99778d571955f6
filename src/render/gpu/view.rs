//! A camera's draws, with all that they bind.

use bevy::{
    core_pipeline::core_3d::Transparent3d,
    platform::collections::HashMap,
    prelude::*,
    render::{
        render_phase::SortedRenderPhase,
        render_resource::{BindGroup, Buffer, CachedRenderPipelineId},
        view::RetainedViewEntity,
    },
};

use crate::render::views::ViewDraws;

/// The alignment that any device accepts for the offset of a uniform.
pub(super) const PASS_STRIDE: u32 = 256;

#[derive(Resource, Default)]
pub(super) struct BoundViews(pub HashMap<RetainedViewEntity, BoundView>);

pub(super) struct BoundView {
    pub draws: ViewDraws,
    /// For each draw, its specialised pipeline and then the general one.
    pub pipelines: Vec<Option<[CachedRenderPipelineId; 2]>>,
    /// For each variant, once its image is ready.
    pub tables: Vec<Option<BindGroup>>,
    /// For each pass, the shaders' `PassUniforms`.
    pub uniforms: Buffer,
    /// By `Primitive`.
    pub instances: [Buffer; 3],
    /// The items that are drawn before transmissive meshes, and not in the transparent pass.
    pub covered_tiers: SortedRenderPhase<Transparent3d>,
}
