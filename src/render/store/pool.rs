//! Finds room in one texture for the strips of all paths.
//!
//! A piece is never edited in place. All that a frame rebuilds is packed into free lines, so that
//! scattered edits make one small upload and the CPU keeps no copy. A line is free again once all
//! its pieces have moved on, and the last few in a sparse line are asked to move.

use std::collections::BTreeSet;

use crate::render::layout::{ROW_TEXELS, Texel};

const LINE: usize = ROW_TEXELS as usize;
/// Waste below this is not worth clearing up.
const SPARE_LINES: usize = 64;

/// Texels within one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(in crate::render) struct Span {
    pub address: u32,
    pub len: u32,
}

impl Span {
    pub fn line(self) -> usize {
        self.address as usize / LINE
    }
}

#[derive(Default)]
pub(in crate::render) struct Pool {
    pub max_lines: u32,
    /// The texels in use in each line. A line that is being filled counts one more.
    in_use: Vec<u32>,
    total_in_use: usize,
    free: BTreeSet<u32>,
    /// The lines that this frame fills, and their texels one after another.
    fresh_lines: Vec<u32>,
    fresh: Vec<Texel>,
    filled: usize,
}

impl Pool {
    /// Room for `len` texels, to be filled at once. `None` if the texture can hold no more.
    #[inline]
    pub fn allocate(&mut self, len: usize) -> Option<(Span, &mut [Texel])> {
        if self.filled + len > self.fresh_lines.len() * LINE {
            self.open_line()?;
        }
        let line = *self.fresh_lines.last()? as usize;
        let span = Span { address: (line * LINE + self.filled % LINE) as u32, len: len as u32 };
        self.in_use[line] += span.len;
        self.total_in_use += len;
        self.filled += len;
        Some((span, &mut self.fresh[self.filled - len..self.filled]))
    }

    #[inline]
    pub fn release(&mut self, span: Span) {
        if span.len > 0 {
            self.total_in_use -= span.len as usize;
            self.leave_line(span.line(), span.len);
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

    /// Hands over each stretch of lines filled since the last call, with the index of its first.
    pub fn take_changes(&mut self, mut upload: impl FnMut(u32, &[Texel])) {
        let lines = core::mem::take(&mut self.fresh_lines);
        let mut texels = &self.fresh[..];
        for stretch in lines.chunk_by(|a, b| a + 1 == *b) {
            let (stretch_texels, rest) = texels.split_at(stretch.len() * LINE);
            upload(stretch[0], stretch_texels);
            texels = rest;
        }
        for &line in &lines {
            self.leave_line(line as usize, 1);
        }
        self.filled = 0;
        if self.fresh.len() > (4 * lines.len()).max(SPARE_LINES) * LINE {
            self.fresh = Vec::new();
        }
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
        self.filled = self.fresh_lines.len() * LINE;
        self.fresh_lines.push(line);
        if self.fresh.len() < self.filled + LINE {
            self.fresh.resize(self.filled + LINE, Texel::default());
        }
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
