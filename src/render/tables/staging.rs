//! Carries all writes to the GPU through memory that is used again and again. `write_texture` would
//! take fresh memory each time, which costs as much as building a strip.

use bevy::{
    ecs::world::{FromWorld, World},
    render::renderer::RenderDevice,
};
use bytemuck::Pod;
use wgpu::{util::StagingBelt, *};

use crate::render::layout::{DataTexture, LINE_TEXELS, Primitive, TEXEL_BYTES};

const LINE_BYTES: u64 = LINE_TEXELS as u64 * TEXEL_BYTES;
/// The size of each of the belt's buffers.
const BUFFER_BYTES: u64 = 16 * LINE_BYTES;
/// A belt never shrinks, so it is replaced once it has been far too large for this many frames.
const FRAMES_TO_SHRINK: u32 = 60;
/// Keeps addresses within the bits that instances have for them.
const MOST_LINES: u32 = 16_384;

/// On a page with threads, wgpu's types must stay on the one that made them, as Bevy's do.
#[cfg(all(target_family = "wasm", target_feature = "atomics"))]
pub(crate) type OnGpuThread<T> = send_wrapper::SendWrapper<T>;
#[cfg(not(all(target_family = "wasm", target_feature = "atomics")))]
pub(crate) type OnGpuThread<T> = Box<T>;

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Target {
    Texture(DataTexture),
    Instances(Primitive),
}

/// Bytes that wait in one of the belt's buffers. For a texture they are a part of a line, or whole lines.
struct PendingCopy {
    from: (Buffer, u64),
    to: (Target, u64),
    bytes: u64,
}

impl PendingCopy {
    /// Whether `next` follows this both in the belt and in their target, so that one command copies both.
    fn is_continued_by(&self, next: &Self) -> bool {
        let is_rectangle = (self.bytes | next.bytes).is_multiple_of(LINE_BYTES);
        (&next.from.0, next.from.1) == (&self.from.0, self.from.1 + self.bytes)
            && next.to == (self.to.0, self.to.1 + self.bytes)
            && (is_rectangle || matches!(self.to.0, Target::Instances(_)))
    }
}

pub(crate) struct Staging {
    pub(super) device: RenderDevice,
    /// The most lines in a texture, and the most words in a buffer, on this device.
    pub max_lines: u32,
    pub max_words: u32,
    belt: OnGpuThread<(StagingBelt, Vec<PendingCopy>)>,
    /// The most bytes that the belt has carried in a frame, and the frames since it came near that.
    most_bytes: u64,
    quiet_frames: u32,
}

impl FromWorld for Staging {
    fn from_world(world: &mut World) -> Self {
        Self::new(world.resource::<RenderDevice>().clone())
    }
}

impl Staging {
    fn new(device: RenderDevice) -> Self {
        let belt = StagingBelt::new(device.wgpu_device().clone(), BUFFER_BYTES);
        Self {
            max_lines: device.limits().max_texture_dimension_2d.min(MOST_LINES),
            max_words: (device.limits().max_buffer_size / 4).min(1 << 30) as u32,
            belt: OnGpuThread::new((belt, Vec::new())),
            most_bytes: 0,
            quiet_frames: 0,
            device,
        }
    }

    /// Writes texels or words, from the one at `first` on.
    pub fn write<T: Pod>(&mut self, target: Target, first: u32, values: &[T]) {
        let (belt, copies) = &mut *self.belt;
        let (mut to, mut data) =
            (u64::from(first) * size_of::<T>() as u64, bytemuck::cast_slice::<T, u8>(values));
        while let Some(bytes) = BufferSize::new((LINE_BYTES - to % LINE_BYTES).min(data.len() as _))
        {
            let room = belt.allocate(bytes, const { BufferSize::new(TEXEL_BYTES).unwrap() });
            // Mapping fails only on a lost device, after which all is built again.
            let Ok(mut mapped) = room.get_mapped_range_mut() else { return };
            let (from, bytes) = ((room.buffer().clone(), room.offset()), bytes.get());
            mapped.copy_from_slice(&data[..bytes as usize]);
            let copy = PendingCopy { from, to: (target, to), bytes };
            match copies.last_mut() {
                Some(last) if last.is_continued_by(&copy) => last.bytes += bytes,
                _ => copies.push(copy),
            }
            (to, data) = (to + bytes, &data[bytes as usize..]);
        }
    }

    /// Records a copy of all that was written, with an encoder that is made if there is anything to copy.
    pub(super) fn record(
        &mut self,
        (textures, buffers): ([&Texture; 5], [&Buffer; 3]),
        encoder: &mut Option<CommandEncoder>,
    ) {
        let ((belt, copies), mut total) = (&mut *self.belt, 0);
        for PendingCopy { from: (buffer, offset), to: (target, to), bytes } in copies.drain(..) {
            let encoder = start_encoding(encoder, &self.device);
            total += bytes;
            match target {
                Target::Instances(of) => {
                    encoder.copy_buffer_to_buffer(&buffer, offset, buffers[of as usize], to, bytes);
                }
                Target::Texture(texture) => {
                    let bytes_per_row = Some(LINE_BYTES as u32);
                    let layout =
                        TexelCopyBufferLayout { offset, bytes_per_row, rows_per_image: None };
                    let [x, width] = [to % LINE_BYTES, bytes.min(LINE_BYTES)]
                        .map(|bytes| (bytes / TEXEL_BYTES) as u32);
                    let [y, height] = [to / LINE_BYTES, bytes.div_ceil(LINE_BYTES)].map(|n| n as _);
                    let whole = textures[texture as usize].as_image_copy();
                    encoder.copy_buffer_to_texture(
                        TexelCopyBufferInfo { buffer: &buffer, layout },
                        TexelCopyTextureInfo { origin: Origin3d { x, y, z: 0 }, ..whole },
                        Extent3d { width, height, depth_or_array_layers: 1 },
                    );
                }
            }
        }
        encoder.iter().for_each(|encoder| belt.finish_and_recall_on_submit(encoder));

        self.quiet_frames = self.quiet_frames.saturating_add(1);
        if 4 * total > self.most_bytes {
            (self.most_bytes, self.quiet_frames) = (self.most_bytes.max(total), 0);
        } else if self.quiet_frames > FRAMES_TO_SHRINK && self.most_bytes > BUFFER_BYTES {
            *self = Self::new(self.device.clone());
        }
    }
}

pub(super) fn start_encoding<'a>(
    encoder: &'a mut Option<CommandEncoder>,
    device: &RenderDevice,
) -> &'a mut CommandEncoder {
    encoder.get_or_insert_with(|| device.create_command_encoder(&Default::default()))
}
