//! Finds room in one texture for the strips of all paths.
//!
//! A chunk is never edited in place. All that a frame rebuilds is packed into fresh room, so that
//! scattered edits make one small upload and the CPU keeps no copy. A line is free again once all
//! its chunks have moved on, and the last few in a sparse line are asked to move.

use core::ops::Range;
use std::{
    collections::BTreeSet,
    sync::{Mutex, PoisonError},
};

use super::staging::{Staging, Target};
use crate::render::layout::{DataTexture, LINE, LINE_TEXELS, Texel};

/// Waste below this is not worth clearing up.
const SPARE_LINES: usize = 64;
/// Clearing up moves about this many texels in a frame, or a sixteenth of all if that is more.
const TEXELS_MOVED_IN_A_FRAME: usize = 1 << 16;

/// Texels within one line.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(Rust, packed(2))]
pub(crate) struct Span {
    pub address: u32,
    pub len: u16,
}

#[derive(Default)]
pub(crate) struct Pool {
    /// The texels in use in each line. A line that this frame fills counts one more.
    in_use: Vec<u32>,
    pub total_in_use: usize,
    free: BTreeSet<u32>,
    /// The lines that this frame fills, and the texels written to them.
    fresh_lines: Vec<u32>,
    fresh_texels: usize,
    /// A line that was left with room, and how much of it is written. It holds while the line is in use.
    unfinished: Option<(u32, usize)>,
}

impl Pool {
    #[inline]
    pub fn release(&mut self, span: Span) {
        if span.len > 0 {
            self.total_in_use -= span.len as usize;
            self.leave_line(span.address as usize / LINE, span.len.into());
        }
    }

    pub fn lines(&self) -> u32 {
        self.in_use.len() as u32
    }

    /// If much is wasted, a test for the spans that should move in this frame. They are those in
    /// the sparsest lines, and then those that keep the texture tall.
    pub fn spans_to_move(&mut self) -> Option<impl Fn(Span) -> bool + use<>> {
        let (lines, allowed) =
            (self.in_use.len(), self.total_in_use.div_ceil(LINE) * 3 / 2 + SPARE_LINES);
        (lines - self.free.len() > allowed || lines > 2 * allowed)
            .then(|| self.unfinished = None)?;
        let is_waste = |&line: &usize| self.in_use[line] < LINE_TEXELS * 3 / 4 || line >= allowed;
        let mut waste: Vec<usize> = (0..lines).filter(is_waste).collect();
        waste.sort_by_key(|&line| self.in_use[line]);
        let (mut is_left, mut moved) = (vec![false; lines], 0);
        for line in waste {
            is_left[line] = moved < TEXELS_MOVED_IN_A_FRAME.max(self.total_in_use / 16);
            moved += self.in_use[line] as usize;
        }
        Some(move |span: Span| span.len > 0 && is_left[span.address as usize / LINE])
    }

    /// Ends a frame, and returns the bytes that it wrote.
    pub fn end_frame(&mut self) -> usize {
        for line in core::mem::take(&mut self.fresh_lines) {
            self.leave_line(line as usize, 1);
        }
        core::mem::take(&mut self.fresh_texels) * size_of::<Texel>()
    }

    /// A line with room for `len` texels, and where that room starts.
    fn open_line(&mut self, len: usize, max_lines: u32) -> Option<(u32, usize)> {
        let unfinished = self.unfinished.take().filter(|&(_, start)| start + len <= LINE);
        let (line, start) =
            unfinished.unwrap_or_else(|| (self.free.pop_first().unwrap_or(self.lines()), 0));
        if line == self.lines() {
            (line < max_lines).then(|| self.in_use.push(0))?;
        }
        self.in_use[line as usize] += 1;
        self.fresh_lines.push(line);
        Some((line, start))
    }

    #[inline]
    fn leave_line(&mut self, line: usize, texels: u32) {
        self.in_use[line] -= texels;
        if self.in_use[line] == 0 {
            self.free.insert(line as u32);
            self.unfinished.take_if(|(unfinished, _)| *unfinished as usize == line);
            while self.in_use.last() == Some(&0) {
                self.in_use.pop();
                self.free.pop_last();
            }
        }
    }
}

pub(crate) type SharedPool<'a> = Mutex<(&'a mut Pool, &'a mut Staging)>;

/// Fills lines of the pool for one thread. A line is small enough to stay in the CPU's cache.
pub(crate) struct PoolWriter<'a, 'b> {
    pool: &'a SharedPool<'b>,
    line: Option<u32>,
    texels: Vec<Texel>,
    /// The part of the line that it has filled.
    used: Range<usize>,
}

impl<'a, 'b> PoolWriter<'a, 'b> {
    pub fn new(pool: &'a SharedPool<'b>) -> Self {
        Self { pool, line: None, texels: Vec::new(), used: 0..0 }
    }

    /// Room for `len` texels, which [`Self::commit`] keeps. `None` if the texture can hold no more.
    #[inline]
    pub fn reserve(&mut self, len: usize) -> Option<&mut [Texel]> {
        if self.line.is_none() || self.used.end + len > LINE {
            self.finish_line();
            let (pool, staging) = &mut *self.pool.lock().unwrap_or_else(PoisonError::into_inner);
            let (line, start) = pool.open_line(len, staging.max_lines)?;
            (self.line, self.used) = (Some(line), start..start);
            self.texels.resize(LINE, Texel::default());
        }
        Some(&mut self.texels[self.used.end..][..len])
    }

    /// Keeps the `len` texels that were last reserved.
    #[inline]
    pub fn commit(&mut self, len: usize) -> Span {
        let address = self.line.unwrap_or_default() * LINE_TEXELS + self.used.end as u32;
        self.used.end += len;
        Span { address, len: len as u16 }
    }

    fn finish_line(&mut self) {
        let Some(line) = self.line.take() else { return };
        let Range { start, end } = self.used;
        let (pool, staging) = &mut *self.pool.lock().unwrap_or_else(PoisonError::into_inner);
        pool.in_use[line as usize] += (end - start) as u32;
        pool.total_in_use += end - start;
        pool.fresh_texels += end - start;
        pool.unfinished = Some((line, end));
        // Whole lines that follow one another share a copy command.
        let end = if end - start > LINE / 2 { LINE } else { end };
        let address = line * LINE_TEXELS + start as u32;
        staging.write(Target::Texture(DataTexture::Strips), address, &self.texels[start..end]);
    }
}

impl Drop for PoolWriter<'_, '_> {
    fn drop(&mut self) {
        self.finish_line();
    }
}
