//! Carries rebuilt strips to the GPU through memory that is used again and again. `write_texture`
//! would take fresh memory each time, which costs as much as building them.

use wgpu::{util::StagingBelt, *};

use crate::render::layout::{ROW_TEXELS, Texel};

/// Few enough to stay in the CPU's cache while they are built.
pub(super) const LINES_IN_A_LOAD: usize = 4;
const LINE_BYTES: u64 = ROW_TEXELS as u64 * size_of::<Texel>() as u64;
const CHUNK_LINES: usize = 16;

/// Neighbouring lines of the texture, waiting in a buffer.
struct Parcel {
    buffer: Buffer,
    offset: u64,
    first_line: u32,
    lines: u32,
}

/// On a page with threads, wgpu's types must stay on the one that made them, as Bevy's do.
#[cfg(all(target_family = "wasm", target_feature = "atomics"))]
pub(super) type OnGpuThread<T> = send_wrapper::SendWrapper<T>;
#[cfg(not(all(target_family = "wasm", target_feature = "atomics")))]
pub(super) type OnGpuThread<T> = Box<T>;

pub(in crate::render) struct Staging {
    device: Device,
    belt: StagingBelt,
    parcels: Vec<Parcel>,
    /// The most lines that the belt has carried in a frame, and so has room for.
    most_lines: usize,
}

impl Staging {
    pub(super) fn new(device: Device) -> Self {
        let belt = StagingBelt::new(device.clone(), CHUNK_LINES as u64 * LINE_BYTES);
        Self { device, belt, parcels: Vec::new(), most_lines: 0 }
    }

    /// Takes the `texels` of `lines`, one line after another.
    pub(super) fn load(&mut self, lines: &[u32], texels: &[Texel]) {
        let Some(size) = BufferSize::new(size_of_val(texels) as u64) else { return };
        let alignment = const { BufferSize::new(COPY_BYTES_PER_ROW_ALIGNMENT as u64).unwrap() };
        let room = self.belt.allocate(size, alignment);
        let mut bytes = room.get_mapped_range_mut().expect("a belt hands out mapped memory");
        bytes.copy_from_slice(bytemuck::cast_slice(texels));
        let mut offset = room.offset();
        for &line in lines {
            match self.parcels.last_mut() {
                Some(last)
                    if last.first_line + last.lines == line
                        && last.offset + u64::from(last.lines) * LINE_BYTES == offset
                        && last.buffer == *room.buffer() =>
                {
                    last.lines += 1;
                }
                _ => self.parcels.push(Parcel {
                    buffer: room.buffer().clone(),
                    offset,
                    first_line: line,
                    lines: 1,
                }),
            }
            offset += LINE_BYTES;
        }
    }

    /// Copies all that was loaded into `texture`, and returns its size in bytes.
    pub(super) fn deliver(&mut self, texture: &Texture, queue: &Queue) -> usize {
        let lines: usize = self.parcels.iter().map(|parcel| parcel.lines as usize).sum();
        if lines > 0 {
            let mut encoder =
                self.device.create_command_encoder(&CommandEncoderDescriptor::default());
            for Parcel { buffer, offset, first_line, lines } in self.parcels.drain(..) {
                let layout = TexelCopyBufferLayout {
                    offset,
                    bytes_per_row: Some(LINE_BYTES as u32),
                    rows_per_image: None,
                };
                encoder.copy_buffer_to_texture(
                    TexelCopyBufferInfo { buffer: &buffer, layout },
                    TexelCopyTextureInfo {
                        origin: Origin3d { x: 0, y: first_line, z: 0 },
                        ..texture.as_image_copy()
                    },
                    Extent3d { width: ROW_TEXELS, height: lines, depth_or_array_layers: 1 },
                );
            }
            self.belt.finish_and_recall_on_submit(&encoder);
            queue.submit([encoder.finish()]);
        }
        self.most_lines = self.most_lines.max(lines);
        // A belt never shrinks.
        if self.most_lines > (4 * lines).max(CHUNK_LINES) {
            *self = Self::new(self.device.clone());
        }
        lines * LINE_BYTES as usize
    }
}
