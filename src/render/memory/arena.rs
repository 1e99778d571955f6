//! Finds room in an instance buffer. It only ever grows, until it is emptied whole.

use core::ops::Range;

#[derive(Default)]
pub(in crate::render) struct Arena {
    /// In words.
    pub len: u32,
}

impl Arena {
    /// Room for `words` from a multiple of `alignment`, unless the buffer would pass `limit`.
    pub fn allocate(&mut self, words: u32, alignment: u32, limit: u32) -> Option<Range<u32>> {
        let start = self.len.next_multiple_of(alignment);
        self.len = start.checked_add(words).filter(|&end| end <= limit)?;
        Some(start..self.len)
    }
}
