//! Finds the pipelines and bind groups for a view's plan.

use bevy::{
    ecs::system::SystemParam,
    pbr::MeshPipelineKey,
    prelude::*,
    render::{
        render_asset::RenderAssets,
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
        texture::{FallbackImage, GpuImage},
    },
};

use super::{
    pipelines::{Pipelines, tables_layout},
    uploads::{Textures, View},
};
use crate::render::{
    layout::{TICKS_PER_SECOND, Texel},
    plan::draws::{PARTS, Pass},
    store::paint::Skin,
};

/// The alignment that any device accepts for the offset of a uniform.
pub(super) const PASS_STRIDE: u32 = 256;
const PASSES: [Pass; 4] = [Pass::Cores, Pass::Claim, Pass::Paint, Pass::Hidden];

/// For each pass, its number and the time.
#[derive(Resource)]
pub(super) struct Passes(Buffer);

impl FromWorld for Passes {
    fn from_world(world: &mut World) -> Self {
        Self(world.resource::<RenderDevice>().create_buffer(&BufferDescriptor {
            label: Some("wide_path_passes"),
            size: PASSES.len() as u64 * u64::from(PASS_STRIDE),
            usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        }))
    }
}

pub(super) struct BoundSkin {
    /// For quads and for discs.
    pub pipelines: [CachedRenderPipelineId; 2],
    pub hidden_pipelines: Option<[CachedRenderPipelineId; 2]>,
    pub tables: BindGroup,
}

#[derive(SystemParam)]
pub(super) struct Binder<'w> {
    pub pipelines: Pipelines<'w>,
    textures: Res<'w, Textures>,
    passes: Res<'w, Passes>,
    images: Res<'w, RenderAssets<GpuImage>>,
    fallback_image: Res<'w, FallbackImage>,
    time: Res<'w, Time>,
    device: Res<'w, RenderDevice>,
    queue: Res<'w, RenderQueue>,
}

impl Binder<'_> {
    pub fn set_clock(&self) {
        let ticks = (self.time.elapsed_secs_f64() * TICKS_PER_SECOND) as u64 as u32;
        let passes = PASSES.map(|pass| {
            let mut uniform = [0; PASS_STRIDE as usize / size_of::<u32>()];
            (uniform[0], uniform[1]) = (pass as u32, ticks);
            uniform
        });
        self.queue.write_buffer(&self.passes.0, 0, bytemuck::cast_slice(&passes));
    }

    pub fn bind(&mut self, key: MeshPipelineKey, skin: &Skin, view: &View) -> Option<BoundSkin> {
        let mut for_both_parts = |is_hidden| {
            let [quads, discs] = PARTS.map(|part| self.pipelines.get(key, skin, part, is_hidden));
            Some([quads?, discs?])
        };
        let pipelines = for_both_parts(false)?;
        let hidden_pipelines = skin.shows_hidden_part.then(|| for_both_parts(true)).flatten();
        let image =
            skin.image.map_or(Some(&self.fallback_image.d2), |image| self.images.get(image))?;
        let entries = BindGroupEntries::sequential((
            BufferBinding {
                buffer: &self.passes.0,
                offset: 0,
                size: BufferSize::new(size_of::<Texel>() as u64),
            },
            &self.textures.strips.view,
            &self.textures.styles.view,
            &self.textures.looks.view,
            &view.runs.view,
            &image.texture_view,
            &image.sampler,
            &self.textures.stretches.view,
            &self.textures.terrain.view,
        ));
        let layout = self.pipelines.cache.get_bind_group_layout(&tables_layout());
        Some(BoundSkin {
            pipelines,
            hidden_pipelines,
            tables: self.device.create_bind_group("wide_path_tables", &layout, &entries),
        })
    }
}
