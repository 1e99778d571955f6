//! Carries all writes to the GPU through memory that is used again and again. `write_texture` would
//! take fresh memory each time, which costs as much as building a strip.

use bevy::{ecs::resource::Resource, render::renderer::RenderDevice};
use wgpu::{util::StagingBelt, *};

use crate::render::layout::{DataTexture, LINE, LINE_TEXELS, Primitive, Texel};

const LINE_BYTES: u64 = LINE_TEXELS as u64 * size_of::<Texel>() as u64;
/// The size of the belt's buffers, in lines of a texture.
const BUFFER_LINES: usize = 16;
const BUFFER_BYTES: usize = BUFFER_LINES * LINE_BYTES as usize;
/// A belt never shrinks, so it is replaced once it has been far too large for this many frames.
const FRAMES_TO_SHRINK: u32 = 60;
/// Keeps addresses within the bits that instances have for them.
const MOST_LINES: u32 = 16_384;

/// On a page with threads, wgpu's types must stay on the one that made them, as Bevy's do.
#[cfg(all(target_family = "wasm", target_feature = "atomics"))]
pub(in crate::render) type OnGpuThread<T> = send_wrapper::SendWrapper<T>;
#[cfg(not(all(target_family = "wasm", target_feature = "atomics")))]
#[derive(bevy::prelude::Deref, bevy::prelude::DerefMut)]
pub(in crate::render) struct OnGpuThread<T>(T);

#[cfg(not(all(target_family = "wasm", target_feature = "atomics")))]
impl<T> OnGpuThread<T> {
    pub fn new(value: T) -> Self {
        Self(value)
    }

    pub fn take(self) -> T {
        self.0
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Destination {
    Texture { texture: DataTexture, address: u32 },
    Instances { primitive: Primitive, word: u32 },
}

/// Bytes that wait in one of the belt's buffers. In a texture they are a part of a line, or whole lines.
struct PendingCopy {
    buffer: Buffer,
    offset: u64,
    bytes: u64,
    to: Destination,
}

#[derive(Resource)]
pub(in crate::render) struct Staging {
    /// The most lines in a texture, and the most words in a buffer, on this device.
    pub max_lines: u32,
    pub max_words: u32,
    belt: OnGpuThread<(StagingBelt, Vec<PendingCopy>)>,
    /// The most bytes that the belt has carried in a frame, and the frames since it came near that.
    most_bytes: u64,
    quiet_frames: u32,
}

impl Staging {
    pub fn new(device: &RenderDevice) -> Self {
        let belt = StagingBelt::new(device.wgpu_device().clone(), BUFFER_BYTES as u64);
        Self {
            max_lines: device.limits().max_texture_dimension_2d.min(MOST_LINES),
            max_words: (device.limits().max_buffer_size / 4).min(1 << 30) as u32,
            belt: OnGpuThread::new((belt, Vec::new())),
            most_bytes: 0,
            quiet_frames: 0,
        }
    }

    pub fn write_texels(&mut self, texture: DataTexture, mut address: u32, mut texels: &[Texel]) {
        while !texels.is_empty() {
            let len = match (address as usize % LINE, texels.len() / LINE) {
                (0, lines @ 1..) => lines.min(BUFFER_LINES) * LINE,
                (x, _) => texels.len().min(LINE - x),
            };
            self.load(
                bytemuck::cast_slice(&texels[..len]),
                Destination::Texture { texture, address },
            );
            (address, texels) = (address + len as u32, &texels[len..]);
        }
    }

    pub fn write_instances(&mut self, primitive: Primitive, first: u32, words: &[u32]) {
        const STEP: usize = BUFFER_BYTES / size_of::<u32>();
        for (word, words) in (first..).step_by(STEP).zip(words.chunks(STEP)) {
            self.load(bytemuck::cast_slice(words), Destination::Instances { primitive, word });
        }
    }

    fn load(&mut self, data: &[u8], to: Destination) {
        let Some(size) = BufferSize::new(data.len() as u64) else { return };
        let (belt, copies) = &mut *self.belt;
        let alignment = const { BufferSize::new(size_of::<Texel>() as u64).unwrap() };
        let room = belt.allocate(size, alignment);
        // Mapping fails only on a lost device, after which all is built again.
        let Ok(mut mapped) = room.get_mapped_range_mut() else { return };
        mapped.copy_from_slice(data);
        let (buffer, offset, bytes) = (room.buffer().clone(), room.offset(), size.get());
        let copy = PendingCopy { buffer, offset, bytes, to };
        match copies.last_mut() {
            Some(last) if last.is_continued_by(&copy) => last.bytes += bytes,
            _ => copies.push(copy),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.belt.1.is_empty()
    }

    /// Records a copy of all that was written. The destinations must by now be large enough.
    pub fn record(
        &mut self,
        textures: [&Texture; 5],
        buffers: [&Buffer; 3],
        encoder: &mut CommandEncoder,
    ) {
        let ((belt, copies), mut total) = (&mut *self.belt, 0);
        for PendingCopy { buffer, offset, bytes, to } in copies.drain(..) {
            total += bytes;
            match to {
                Destination::Instances { primitive, word } => {
                    let target = buffers[primitive as usize];
                    encoder.copy_buffer_to_buffer(
                        &buffer,
                        offset,
                        target,
                        4 * u64::from(word),
                        bytes,
                    );
                }
                Destination::Texture { texture, address } => {
                    let bytes_per_row = Some(LINE_BYTES as u32);
                    let layout =
                        TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image: None };
                    let origin =
                        Origin3d { x: address % LINE_TEXELS, y: address / LINE_TEXELS, z: 0 };
                    encoder.copy_buffer_to_texture(
                        TexelCopyBufferInfo { buffer: &buffer, layout },
                        TexelCopyTextureInfo {
                            origin,
                            ..textures[texture as usize].as_image_copy()
                        },
                        Extent3d {
                            width: bytes.min(LINE_BYTES) as u32 / size_of::<Texel>() as u32,
                            height: bytes.div_ceil(LINE_BYTES) as u32,
                            depth_or_array_layers: 1,
                        },
                    );
                }
            }
        }
        belt.finish_and_recall_on_submit(encoder);
        if 4 * total > self.most_bytes {
            (self.most_bytes, self.quiet_frames) = (self.most_bytes.max(total), 0);
        }
    }

    pub fn end_frame(&mut self, device: &RenderDevice) {
        self.quiet_frames = self.quiet_frames.saturating_add(1);
        if self.quiet_frames > FRAMES_TO_SHRINK && self.most_bytes > BUFFER_BYTES as u64 {
            *self = Self::new(device);
        }
    }
}

impl PendingCopy {
    /// Whether `next` follows this both in the belt and at their destination, so that one command copies both.
    fn is_continued_by(&self, next: &Self) -> bool {
        let after = match self.to {
            Destination::Instances { primitive, word } => {
                Destination::Instances { primitive, word: word + self.bytes as u32 / 4 }
            }
            Destination::Texture { texture, address }
                if [self.bytes, next.bytes].map(|bytes| bytes % LINE_BYTES) == [0; 2] =>
            {
                Destination::Texture {
                    texture,
                    address: address + (self.bytes / size_of::<Texel>() as u64) as u32,
                }
            }
            Destination::Texture { .. } => return false,
        };
        (next.to, &next.buffer, next.offset) == (after, &self.buffer, self.offset + self.bytes)
    }
}
