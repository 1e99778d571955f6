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
    layout::{ROW_TEXELS, Texel},
    plan::draws::{PARTS, Pass},
    store::paint::Skin,
};

/// The alignment that any device accepts for the offset of a uniform.
pub(super) const PASS_STRIDE: u32 = 256;
const PASSES: [Pass; 4] = [Pass::Cores, Pass::Claim, Pass::Paint, Pass::Hidden];

/// For each pass, the shaders' `Drawing`.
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
    device: Res<'w, RenderDevice>,
    queue: Res<'w, RenderQueue>,
}

impl Binder<'_> {
    pub fn write_passes(&self, ticks: u32) {
        let first_stretch = self.textures.first_stretch_line * ROW_TEXELS;
        let passes = PASSES.map(|pass| {
            let mut uniform = [0; PASS_STRIDE as usize / size_of::<u32>()];
            uniform[..3].copy_from_slice(&[pass as u32, ticks, first_stretch]);
            uniform
        });
        self.queue.write_buffer(&self.passes.0, 0, bytemuck::cast_slice(&passes));
    }

    /// Why an image cannot be bound, if it has loaded and cannot. Trying would quit the game.
    pub fn fault_of(&self, image: AssetId<Image>) -> Option<String> {
        let GpuImage { texture, texture_view_descriptor: view, .. } = self.images.get(image)?;
        let format = view.as_ref().and_then(|view| view.format).unwrap_or(texture.format());
        let is_flat = texture.dimension() == TextureDimension::D2
            && texture.sample_count() == 1
            && (view.as_ref().and_then(|view| view.dimension))
                .map_or(texture.depth_or_array_layers() == 1, |of| of == TextureViewDimension::D2);
        let usage = view.as_ref().and_then(|view| view.usage).filter(|usage| !usage.is_empty());
        let filtered = TextureSampleType::Float { filterable: true };
        if !is_flat {
            Some("is not a single 2D image".into())
        } else if format.sample_type(None, Some(self.device.features())) != Some(filtered) {
            Some(format!(
                "has the format {format:?}, which cannot be filtered. Save it with 8 bits a channel"
            ))
        } else if !usage.unwrap_or(texture.usage()).contains(TextureUsages::TEXTURE_BINDING) {
            Some("lacks `TextureUsages::TEXTURE_BINDING`".into())
        } else {
            None
        }
    }

    /// `None` while a part is not ready, and for an image that has a fault.
    pub fn bind(&mut self, key: MeshPipelineKey, skin: &Skin, view: &View) -> Option<BoundSkin> {
        if skin.image.is_some_and(|image| self.fault_of(image).is_some()) {
            return None;
        }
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
