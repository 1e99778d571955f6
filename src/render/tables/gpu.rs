//! The textures and buffers on the GPU, which grow and shrink with what they hold.

use bevy::{
    prelude::*,
    render::{render_resource::*, renderer::RenderDevice},
};

use super::staging::{Staging, start_encoding};
use crate::render::layout::{LINE_TEXELS, TEXEL_BYTES};

/// What a draw binds.
#[derive(Clone)]
pub(crate) struct GpuTables {
    /// By `DataTexture`.
    pub textures: [(Texture, TextureView); 5],
    /// By `Primitive`.
    pub instances: [Buffer; 3],
}

impl FromWorld for GpuTables {
    fn from_world(world: &mut World) -> Self {
        Self {
            textures: [(); _].map(|()| texture(1, world.resource())),
            instances: [(); _].map(|()| buffer(1, world.resource())),
        }
    }
}

impl GpuTables {
    /// The commands, if any, that make room for `lines` and `words` and copy in all that is staged.
    pub(super) fn update(
        &mut self,
        lines: [u32; 5],
        words: [u32; 3],
        staging: &mut Staging,
    ) -> Option<wgpu::CommandBuffer> {
        let (mut encoder, device) = (None, &staging.device);
        for (own, needed) in self.textures.iter_mut().zip(lines) {
            if let Some(lines) = new_capacity(own.0.height(), needed, staging.max_lines) {
                let (old, _) = core::mem::replace(own, texture(lines, device));
                let (from, to) = (old.as_image_copy(), own.0.as_image_copy());
                let kept = extent(old.height().min(lines));
                start_encoding(&mut encoder, device).copy_texture_to_texture(from, to, kept);
            }
        }
        for (own, needed) in self.instances.iter_mut().zip(words) {
            if let Some(words) = new_capacity((own.size() / 4) as u32, needed, staging.max_words) {
                let old = core::mem::replace(own, buffer(words, device));
                let kept = old.size().min(own.size());
                start_encoding(&mut encoder, device).copy_buffer_to_buffer(&old, 0, own, 0, kept);
            }
        }
        let textures = self.textures.each_ref().map(|(texture, _)| &**texture);
        staging.record((textures, self.instances.each_ref().map(|own| &**own)), &mut encoder);
        encoder.map(CommandEncoder::finish)
    }

    pub fn bytes(&self) -> usize {
        let lines: u32 = self.textures.iter().map(|(texture, _)| texture.height()).sum();
        let instances: u64 = self.instances.iter().map(|buffer| buffer.size()).sum();
        (u64::from(lines * LINE_TEXELS) * TEXEL_BYTES + instances) as usize
    }
}

/// Leaves room to grow, and gives it back only once most is unused.
fn new_capacity(capacity: u32, needed: u32, limit: u32) -> Option<u32> {
    let is_unfit = needed > capacity || u64::from(needed) * 4 + 1 < capacity.into();
    is_unfit.then_some((needed + needed / 4 + 1).min(limit))
}

fn extent(lines: u32) -> Extent3d {
    Extent3d { width: LINE_TEXELS, height: lines, depth_or_array_layers: 1 }
}

fn texture(lines: u32, device: &RenderDevice) -> (Texture, TextureView) {
    let texture = device.create_texture(&TextureDescriptor {
        label: Some("wide_path_table"),
        size: extent(lines),
        mip_level_count: 1,
        sample_count: 1,
        dimension: TextureDimension::D2,
        format: TextureFormat::Rgba32Uint,
        usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_SRC | TextureUsages::COPY_DST,
        view_formats: &[],
    });
    let view = texture.create_view(&default());
    (texture, view)
}

fn buffer(words: u32, device: &RenderDevice) -> Buffer {
    device.create_buffer(&BufferDescriptor {
        label: Some("wide_path_instances"),
        size: 4 * u64::from(words),
        usage: BufferUsages::VERTEX | BufferUsages::COPY_SRC | BufferUsages::COPY_DST,
        mapped_at_creation: false,
    })
}
