//! Rows of equal size, kept on the CPU, with a record of which changed.

use core::{cmp::Reverse, ops::Range};
use std::collections::BinaryHeap;

use crate::render::layout::{ROW_TEXELS, Texel};

const LINE: usize = ROW_TEXELS as usize;

#[derive(Default)]
pub(in crate::render) struct Table<const TEXELS: usize> {
    /// Always whole lines of the texture.
    texels: Vec<Texel>,
    rows: u32,
    /// The lowest is reused first, which keeps the texture short.
    free: BinaryHeap<Reverse<u32>>,
    changed_lines: Vec<bool>,
}

impl<const TEXELS: usize> Table<TEXELS> {
    /// A new row, unless that would take the texture past `max_lines`.
    pub fn allocate(&mut self, max_lines: u32) -> Option<u32> {
        if let Some(Reverse(row)) = self.free.pop() {
            return Some(row);
        }
        let lines = ((self.rows as usize + 1) * TEXELS).div_ceil(LINE);
        if lines > max_lines as usize {
            return None;
        }
        self.texels.resize(lines * LINE, Texel::default());
        self.changed_lines.resize(lines, true);
        self.rows += 1;
        Some(self.rows - 1)
    }

    pub fn release(&mut self, row: u32) {
        self.free.push(Reverse(row));
        if self.free.len() == self.rows as usize {
            *self = Self::default();
        }
    }

    #[inline]
    pub fn edit(&mut self, row: u32) -> &mut [Texel] {
        let start = row as usize * TEXELS;
        self.changed_lines[start / LINE] = true;
        self.changed_lines[(start + TEXELS - 1) / LINE] = true;
        &mut self.texels[start..start + TEXELS]
    }

    pub fn lines(&self) -> u32 {
        self.changed_lines.len() as u32
    }

    pub fn mark_all_changed(&mut self) {
        self.changed_lines.fill(true);
    }

    /// Hands over each stretch of changed lines, with the index of its first.
    pub fn take_changes(&mut self, mut upload: impl FnMut(u32, &[Texel])) {
        let mut lines: Range<usize> = 0..0;
        for stretch in self.changed_lines.chunk_by(|a, b| a == b) {
            lines = lines.end..lines.end + stretch.len();
            if stretch[0] {
                upload(lines.start as u32, &self.texels[lines.start * LINE..lines.end * LINE]);
            }
        }
        self.changed_lines.fill(false);
    }
}
