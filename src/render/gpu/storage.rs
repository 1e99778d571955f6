//! Textures and buffers that grow and shrink with what they hold.

use bevy::render::{
    render_resource::*,
    renderer::{RenderDevice, RenderQueue},
};

use crate::render::layout::{ROW_TEXELS, Texel};

/// Leaves room to grow, and gives it back only once most is unused.
fn fitting_capacity(capacity: u64, needed: u64) -> Option<u64> {
    (needed > capacity || needed * 4 + 1 < capacity).then_some(needed + needed / 4 + 1)
}

pub(super) struct TexelTexture {
    label: &'static str,
    pub texture: Texture,
    pub view: TextureView,
}

impl TexelTexture {
    pub fn new(label: &'static str, lines: u32, device: &RenderDevice) -> Self {
        let texture = device.create_texture(&TextureDescriptor {
            label: Some(label),
            size: extent(lines),
            mip_level_count: 1,
            sample_count: 1,
            dimension: TextureDimension::D2,
            format: TextureFormat::Rgba32Uint,
            usage: TextureUsages::TEXTURE_BINDING
                | TextureUsages::COPY_SRC
                | TextureUsages::COPY_DST,
            view_formats: &[],
        });
        let view = texture.create_view(&TextureViewDescriptor::default());
        Self { label, texture, view }
    }

    /// Makes room for `lines`, keeping what those lines hold.
    pub fn fit(&mut self, lines: u32, device: &RenderDevice, queue: &RenderQueue) {
        let Some(capacity) = fitting_capacity(self.texture.height().into(), lines.into()) else {
            return;
        };
        let capacity = (capacity as u32).min(device.limits().max_texture_dimension_2d);
        let resized = Self::new(self.label, capacity, device);
        let mut encoder = device.create_command_encoder(&CommandEncoderDescriptor::default());
        let kept = extent(self.texture.height().min(capacity));
        encoder.copy_texture_to_texture(
            self.texture.as_image_copy(),
            resized.texture.as_image_copy(),
            kept,
        );
        // Submitted now, or it would land on top of this frame's writes.
        queue.submit([encoder.finish()]);
        *self = resized;
    }

    /// Writes whole lines, from `first_line` on.
    pub fn write(&self, first_line: u32, texels: &[Texel], queue: &RenderQueue) {
        queue.write_texture(
            TexelCopyTextureInfo {
                origin: Origin3d { x: 0, y: first_line, z: 0 },
                ..self.texture.as_image_copy()
            },
            bytemuck::cast_slice(texels),
            TexelCopyBufferLayout {
                bytes_per_row: Some(ROW_TEXELS * size_of::<Texel>() as u32),
                ..Default::default()
            },
            extent(texels.len() as u32 / ROW_TEXELS),
        );
    }

    pub fn bytes(&self) -> usize {
        (self.texture.height() * ROW_TEXELS) as usize * size_of::<Texel>()
    }
}

fn extent(lines: u32) -> Extent3d {
    Extent3d { width: ROW_TEXELS, height: lines, depth_or_array_layers: 1 }
}

pub(super) struct InstanceBuffer(pub Buffer);

impl InstanceBuffer {
    pub fn new(items: u64, device: &RenderDevice) -> Self {
        Self(device.create_buffer(&BufferDescriptor {
            label: Some("wide_path_items"),
            size: items * size_of::<u32>() as u64,
            usage: BufferUsages::VERTEX | BufferUsages::COPY_DST,
            mapped_at_creation: false,
        }))
    }

    pub fn write(&mut self, items: &[u32], device: &RenderDevice, queue: &RenderQueue) {
        if let Some(capacity) =
            fitting_capacity(self.0.size() / size_of::<u32>() as u64, items.len() as u64)
        {
            *self = Self::new(capacity, device);
        }
        queue.write_buffer(&self.0, 0, bytemuck::cast_slice(items));
    }
}
