//! The lists of quads and discs that a view draws.

use core::{iter::repeat_n, ops::Range};
use std::sync::Arc;

use crate::render::{
    layout::*,
    store::drape::{Cover, Pairs},
};

/// Which of one run's quads and discs are drawn.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct RunItems {
    /// Bit `i` is for the disc at the start of segment `i`.
    pub joints: u64,
    pub run: u32,
    pub quads: u8,
    pub has_landings: bool,
    /// Whether its items are those of the next cover instead.
    pub is_draped: bool,
    /// The index of the path's last point, if its cap is a disc.
    pub end_cap: Option<u8>,
    pub waypoints: u8,
    pub marks: [bool; 2],
    /// Whether a batch of quads ends after it, and so must be padded to a whole instance.
    pub ends_batch: bool,
}

impl RunItems {
    fn quad_kinds(&self) -> &'static [u32] {
        if self.has_landings {
            &[ITEM_SLOPE, ITEM_FIRST_LANDING, ITEM_LAST_LANDING]
        } else {
            &[ITEM_SLOPE]
        }
    }

    fn disc_count(&self) -> u32 {
        let singles = [self.end_cap.is_some(), self.marks[0], self.marks[1]].map(u32::from);
        self.joints.count_ones() + u32::from(self.waypoints) + singles.iter().sum::<u32>()
    }

    #[inline]
    fn list_quads(&self, list: &mut Vec<u32>) {
        for &kind in self.quad_kinds() {
            list.extend(self.item(kind, 0)..self.item(kind, self.quads.into()));
        }
        if self.ends_batch {
            list.resize(list.len().next_multiple_of(QUADS_PER_INSTANCE as usize), NO_ITEM);
        }
    }

    #[inline]
    fn list_discs(&self, list: &mut Vec<u32>) {
        let mut joints = self.joints;
        list.extend((0..joints.count_ones()).map(|_| {
            let index = joints.trailing_zeros();
            joints &= joints - 1;
            self.item(ITEM_JOINT, index)
        }));
        list.extend(self.end_cap.map(|index| self.item(ITEM_JOINT, index.into())));
        list.extend(
            (0..2).filter(|&end| self.marks[end as usize]).map(|end| self.item(ITEM_MARK, end)),
        );
        list.extend((0..self.waypoints).map(|index| self.item(ITEM_WAYPOINT, index.into())));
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
    covers: Vec<Arc<Cover>>,
    written: Option<(Vec<RunItems>, Vec<Arc<Cover>>)>,
    /// Kept while they change, since fresh memory is slow to fill.
    lists: [List; 2],
    /// As of the last call of [`Self::batches`]. The padding is that of quads.
    quad_count: u32,
    padding: u32,
    disc_count: u32,
}

impl Items {
    pub(super) fn clear(&mut self) {
        self.runs.clear();
        self.covers.clear();
    }

    pub(super) fn run_count(&self) -> usize {
        self.runs.len()
    }

    #[inline]
    pub(super) fn push(&mut self, run: u32, items: RunItems) {
        self.runs.push(RunItems { run, ..items });
    }

    pub(super) fn push_draped(&mut self, run: u32, cover: &Arc<Cover>) {
        self.push(run, RunItems { is_draped: true, ..Default::default() });
        self.covers.push(cover.clone());
    }

    /// Gives the run at `index` other items, and returns its address.
    #[inline]
    pub(super) fn replace(&mut self, index: usize, items: RunItems) -> u32 {
        let RunItems { run, ends_batch, .. } = self.runs[index];
        self.runs[index] = RunItems { run, ends_batch, ..items };
        run
    }

    /// Makes a batch of all that was pushed since the last one.
    pub(super) fn end_batch(&mut self) {
        if let Some(last) = self.runs.last_mut() {
            last.ends_batch = true;
        }
    }

    pub(super) fn batches(&mut self) -> Vec<Batch> {
        let (mut quads, mut padding, mut discs) = (0, 0, 0);
        let mut covers = self.covers.iter();
        let batches = self.runs.split_inclusive(|run| run.ends_batch).map(|runs| {
            let (first_quad, first_disc) = (quads, discs);
            for run in runs {
                quads += u32::from(run.quads) * run.quad_kinds().len() as u32;
                discs += run.disc_count();
                if let Some(cover) = run.is_draped.then(|| covers.next()).flatten() {
                    quads += cover.quads.facets.len() as u32;
                    discs += cover.discs.facets.len() as u32;
                }
            }
            let padded = quads.next_multiple_of(QUADS_PER_INSTANCE);
            (quads, padding) = (padded, padding + padded - quads);
            Batch {
                quads: first_quad / QUADS_PER_INSTANCE..quads / QUADS_PER_INSTANCE,
                discs: first_disc..discs,
            }
        });
        let batches = batches.collect();
        (self.quad_count, self.padding, self.disc_count) = (quads, padding, discs);
        batches
    }

    /// How many quads and discs there are.
    pub fn counts(&self) -> (usize, usize) {
        ((self.quad_count - self.padding) as usize, self.disc_count as usize)
    }

    pub(super) fn free_lists(&mut self) {
        self.lists = Default::default();
    }

    /// The lists of quads and discs, if they have changed since the last call.
    pub fn take_changes(&mut self) -> Option<&[List; 2]> {
        let is_written = self.written.as_ref().is_some_and(|(runs, covers)| {
            *runs == self.runs
                && covers.iter().zip(&self.covers).all(|(old, new)| Arc::ptr_eq(old, new))
        });
        if is_written {
            self.free_lists();
            return None;
        }
        let [quads, discs] = &mut self.lists;
        for (list, count) in [(&mut *quads, self.quad_count), (&mut *discs, self.disc_count)] {
            list.items.clear();
            list.items.reserve_exact(count as usize);
            list.facets.clear();
        }
        let mut covers = self.covers.iter();
        for run in &self.runs {
            if run.is_draped
                && let Some(cover) = covers.next()
            {
                quads.add_draped(run, &cover.quads);
                discs.add_draped(run, &cover.discs);
            }
            run.list_quads(&mut quads.items);
            run.list_discs(&mut discs.items);
        }
        quads.facets.resize(quads.facets.len().next_multiple_of(QUADS_PER_INSTANCE as usize), 0);
        let (runs, covers) = self.written.get_or_insert_default();
        runs.clone_from(&self.runs);
        covers.clone_from(&self.covers);
        Some(&self.lists)
    }
}

#[derive(Default)]
pub(in crate::render) struct List {
    pub items: Vec<u32>,
    /// The facet of each item, as far as the last draped one.
    pub facets: Vec<u32>,
}

impl List {
    fn add_draped(&mut self, run: &RunItems, pairs: &Pairs) {
        self.facets.resize(self.items.len(), 0);
        self.facets.extend(&pairs.facets);
        for &(item, count) in &pairs.items {
            self.items.extend(repeat_n(run.item(0, item), count as usize));
        }
    }
}
