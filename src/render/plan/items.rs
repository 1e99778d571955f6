//! The lists of quads and discs that a view draws.

use core::ops::Range;

use crate::render::layout::*;

/// Which of one run's quads and discs are drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct RunItems {
    /// Bit `i` is for the disc at the start of segment `i`.
    pub joints: u64,
    pub run: u32,
    pub quads: u8,
    /// The index of the path's last point, if its cap is a disc.
    pub end_cap: Option<u8>,
    pub waypoints: u8,
    pub marks: [bool; 2],
    /// Whether a batch of quads ends after it, and so must be padded to a whole instance.
    pub ends_batch: bool,
}

impl RunItems {
    fn disc_count(&self) -> u32 {
        let singles = [self.end_cap.is_some(), self.marks[0], self.marks[1]].map(u32::from);
        self.joints.count_ones() + u32::from(self.waypoints) + singles.iter().sum::<u32>()
    }

    fn item(&self, kind: u32, index: u32) -> u32 {
        self.run << ITEM_RUN_SHIFT | kind << ITEM_KIND_SHIFT | index
    }
}

/// The instances of quads and of discs that can each go in one draw.
#[derive(Clone, Default)]
pub(super) struct Batch {
    pub quads: Range<u32>,
    pub discs: Range<u32>,
}

/// The lists change far less often than the runs that they point to, so they are kept in short form
/// and written out only when that differs from the last time.
#[derive(Default)]
pub(in crate::render) struct Items {
    runs: Vec<RunItems>,
    written: Option<Vec<RunItems>>,
    /// With the padding of batches.
    quad_count: u32,
    padding: u32,
    disc_count: u32,
    last_batch: Batch,
}

impl Items {
    pub(super) fn clear(&mut self) {
        self.runs.clear();
        (self.quad_count, self.padding, self.disc_count, self.last_batch) = Default::default();
    }

    #[inline]
    pub(super) fn push(&mut self, items: RunItems) {
        self.quad_count += u32::from(items.quads);
        self.disc_count += items.disc_count();
        self.runs.push(items);
    }

    /// The batch of all that was pushed since the last one.
    pub(super) fn end_batch(&mut self) -> Batch {
        if let Some(last) = self.runs.last_mut() {
            last.ends_batch = true;
        }
        let padded = self.quad_count.next_multiple_of(QUADS_PER_INSTANCE);
        self.padding += padded - self.quad_count;
        self.quad_count = padded;
        self.last_batch = Batch {
            quads: self.last_batch.quads.end..self.quad_count / QUADS_PER_INSTANCE,
            discs: self.last_batch.discs.end..self.disc_count,
        };
        self.last_batch.clone()
    }

    /// How many quads and discs there are.
    pub fn counts(&self) -> (usize, usize) {
        ((self.quad_count - self.padding) as usize, self.disc_count as usize)
    }

    /// The lists of quads and discs, if they have changed since the last call.
    pub fn take_changes(&mut self) -> Option<[Vec<u32>; 2]> {
        if self.written.as_ref() == Some(&self.runs) {
            return None;
        }
        let mut quads = Vec::with_capacity(self.quad_count as usize);
        let mut discs = Vec::with_capacity(self.disc_count as usize);
        for run in &self.runs {
            let first_quad = run.item(0, 0);
            quads.extend(first_quad..first_quad + u32::from(run.quads));
            if run.ends_batch {
                quads.resize(quads.len().next_multiple_of(QUADS_PER_INSTANCE as usize), NO_ITEM);
            }
            let mut joints = run.joints;
            discs.extend((0..joints.count_ones()).map(|_| {
                let index = joints.trailing_zeros();
                joints &= joints - 1;
                run.item(ITEM_JOINT, index)
            }));
            discs.extend(run.end_cap.map(|index| run.item(ITEM_JOINT, index.into())));
            discs.extend(
                (0..2).filter(|&end| run.marks[end as usize]).map(|end| run.item(ITEM_MARK, end)),
            );
            discs.extend((0..run.waypoints).map(|index| run.item(ITEM_WAYPOINT, index.into())));
        }
        self.written.get_or_insert_default().clone_from(&self.runs);
        Some([quads, discs])
    }
}
