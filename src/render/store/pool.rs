//! Finds room in one texture for the strips of all paths.
//!
//! A piece is never edited in place. All that a frame rebuilds is packed into free lines, so that
//! scattered edits make one small upload and the CPU keeps no copy. A line is free again once all
//! its pieces have moved on, and the last few in a sparse line are asked to move.

use core::ops::Range;
use std::collections::BTreeSet;

use bevy::render::renderer::RenderDevice;

use super::staging::{LINES_IN_A_LOAD, OnGpuThread, Staging};
use crate::render::layout::{ROW_TEXELS, Texel};

const LINE: usize = ROW_TEXELS as usize;
/// Waste below this is not worth clearing up.
const SPARE_LINES: usize = 64;

/// Texels within one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(Rust, packed(2))]
pub(in crate::render) struct Span {
    pub address: u32,
    pub len: u16,
}

impl Span {
    pub fn line(self) -> usize {
        self.address as usize / LINE
    }
}

pub(in crate::render) struct Pool {
    pub max_lines: u32,
    /// The texels in use in each line. A line that this frame fills counts one more.
    in_use: Vec<u32>,
    total_in_use: usize,
    free: BTreeSet<u32>,
    /// The lines that this frame fills, and how many of them are staged.
    fresh_lines: Vec<u32>,
    staged_lines: usize,
    /// The texels of the rest, and the part of their last line that is still free.
    fresh: Vec<Texel>,
    room: Range<usize>,
    staging: OnGpuThread<Staging>,
}

impl Pool {
    pub fn new(max_lines: u32, device: &RenderDevice) -> Self {
        Self {
            max_lines,
            in_use: Vec::new(),
            total_in_use: 0,
            free: BTreeSet::new(),
            fresh_lines: Vec::new(),
            staged_lines: 0,
            fresh: vec![Texel::default(); LINES_IN_A_LOAD * LINE],
            room: 0..0,
            staging: OnGpuThread::new(Staging::new(device.wgpu_device().clone())),
        }
    }

    /// Room for `len` texels, to be filled at once. `None` if the texture can hold no more.
    #[inline]
    pub fn allocate(&mut self, len: usize) -> Option<(Span, &mut [Texel])> {
        if len > self.room.len() {
            self.open_line()?;
        }
        let (line, start) = (*self.fresh_lines.last()? as usize, self.room.start);
        let span = Span { address: (line * LINE + start % LINE) as u32, len: len as u16 };
        self.in_use[line] += len as u32;
        self.total_in_use += len;
        self.room.start += len;
        Some((span, &mut self.fresh[start..start + len]))
    }

    #[inline]
    pub fn release(&mut self, span: Span) {
        if span.len > 0 {
            self.total_in_use -= span.len as usize;
            self.leave_line(span.line(), span.len.into());
        }
    }

    /// Whether `texels` more could fit at all.
    pub fn has_room_for(&self, texels: usize) -> bool {
        self.total_in_use + texels <= self.max_lines as usize * LINE
    }

    pub fn lines(&self) -> u32 {
        self.in_use.len() as u32
    }

    /// Whether emptying the [`Self::lines_to_leave`] would free much.
    pub fn is_wasteful(&self) -> bool {
        self.in_use.len() - self.free.len() > self.lines_allowed()
            || self.in_use.len() > 2 * self.lines_allowed()
    }

    /// For each line, whether its pieces should move: it is sparse, or it keeps the texture tall.
    pub fn lines_to_leave(&self) -> Vec<bool> {
        // Fuller lines than this cannot make the pool wasteful, so one sweep is enough.
        let is_sparse = |in_use: u32| in_use < ROW_TEXELS * 3 / 4;
        let lines = self.in_use.iter().enumerate();
        lines.map(|(line, &in_use)| is_sparse(in_use) || line >= self.lines_allowed()).collect()
    }

    /// Writes the lines filled since the last call to `texture`, and returns their size in bytes.
    pub fn upload(&mut self, texture: &wgpu::Texture, queue: &wgpu::Queue) -> usize {
        self.stage();
        for line in core::mem::take(&mut self.fresh_lines) {
            self.leave_line(line as usize, 1);
        }
        self.staged_lines = 0;
        self.staging.deliver(texture, queue)
    }

    fn stage(&mut self) {
        let lines = &self.fresh_lines[self.staged_lines..];
        self.staging.load(lines, &self.fresh[..self.room.end]);
        self.staged_lines += lines.len();
        self.room = 0..0;
    }

    fn lines_allowed(&self) -> usize {
        self.total_in_use.div_ceil(LINE) * 3 / 2 + SPARE_LINES
    }

    fn open_line(&mut self) -> Option<()> {
        let line = self.free.pop_first().unwrap_or(self.lines());
        if line == self.lines() {
            if line >= self.max_lines {
                return None;
            }
            self.in_use.push(0);
        }
        self.in_use[line as usize] = 1;
        if self.room.end == self.fresh.len() {
            self.stage();
        }
        self.room = self.room.end..self.room.end + LINE;
        self.fresh_lines.push(line);
        Some(())
    }

    #[inline]
    fn leave_line(&mut self, line: usize, texels: u32) {
        self.in_use[line] -= texels;
        if self.in_use[line] == 0 {
            self.free.insert(line as u32);
            while self.in_use.last() == Some(&0) {
                self.in_use.pop();
                self.free.pop_last();
            }
        }
    }
}
