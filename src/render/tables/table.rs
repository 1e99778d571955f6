//! Texels that are kept on the CPU, with a record of which changed.

use core::{cmp::Reverse, ops::Range};
use std::collections::BinaryHeap;

use crate::render::layout::{LINE, LINE_TEXELS, Texel};

const CLEAN: Range<usize> = Range { start: usize::MAX, end: 0 };

#[derive(Default)]
pub(crate) struct Table {
    len: usize,
    /// Always whole lines of a texture.
    texels: Vec<Texel>,
    /// For each line, the texels to upload for the edits that start in it.
    changed: Vec<Range<usize>>,
    /// The line of its texture at which it was last uploaded.
    first_line: u32,
}

impl Table {
    /// Makes room for `len` texels, and gives back any more.
    pub fn resize(&mut self, len: usize) {
        self.len = len;
        self.texels.resize(len.next_multiple_of(LINE), Texel::default());
        self.texels.shrink_to(2 * self.texels.len());
        self.changed.resize(len.div_ceil(LINE), CLEAN);
    }

    /// Adds `len` texels and returns their address, unless the table would reach `limit`.
    pub fn grow(&mut self, len: u32, limit: u32) -> Option<u32> {
        let address = self.len as u32;
        (address + len < limit).then(|| self.resize((address + len) as usize))?;
        Some(address)
    }

    pub fn lines(&self) -> u32 {
        self.changed.len() as u32
    }

    #[inline]
    pub fn get(&self, address: u32) -> Texel {
        self.texels[address as usize]
    }

    #[inline]
    pub fn edit(&mut self, address: u32, len: u32) -> &mut [Texel] {
        let (start, end) = (address as usize, (address + len) as usize);
        let changed = &mut self.changed[start / LINE];
        *changed = changed.start.min(start)..changed.end.max(end);
        &mut self.texels[start..end]
    }

    /// Writes one texel, unless it already has that value.
    #[inline]
    pub fn set(&mut self, address: u32, texel: Texel) {
        if self.get(address) != texel {
            self.edit(address, 1)[0] = texel;
        }
    }

    /// Hands over what must be written, by address in a texture that has the table at `first_line`.
    pub fn take_changes(&mut self, first_line: u32, mut upload: impl FnMut(u32, &[Texel])) {
        let has_moved = core::mem::replace(&mut self.first_line, first_line) != first_line;
        for (line, changed) in self.changed.iter_mut().enumerate() {
            let Range { mut start, mut end } = core::mem::replace(changed, CLEAN);
            // Whole lines that follow one another share a copy command.
            if has_moved || end.saturating_sub(start) > LINE / 2 {
                (start, end) = (line * LINE, end.max((line + 1) * LINE));
            }
            if let Some(texels) = self.texels.get(start..end.min(self.texels.len())) {
                upload(first_line * LINE_TEXELS + start as u32, texels);
            }
        }
    }
}

/// Hands out the rows of a table. The lowest free one comes first, which keeps the table short.
#[derive(Default)]
pub(crate) struct RowAllocator {
    len: u32,
    free: BinaryHeap<Reverse<u32>>,
}

impl RowAllocator {
    /// A row below `limit`, if there is one.
    pub fn allocate(&mut self, limit: u32) -> Option<u32> {
        self.free.pop().map(|Reverse(row)| row).or_else(|| {
            (self.len < limit).then(|| self.len += 1)?;
            Some(self.len - 1)
        })
    }

    pub fn release(&mut self, row: u32) {
        self.free.push(Reverse(row));
        if self.free.len() == self.len as usize {
            *self = Self::default();
        }
    }

    /// One more than the highest row that may be in use.
    pub fn end(&self) -> usize {
        self.len as usize
    }
}
