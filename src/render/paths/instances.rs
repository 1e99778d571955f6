//! Which quads and discs are listed for a chunk. The vertex shader drops any that the chunk lacks.

use crate::render::layout::*;

#[derive(Clone, Copy, Default, PartialEq)]
pub(crate) struct Instances {
    /// Bit `i` is for the join at the start of segment `i`.
    pub joins: u64,
    /// The index of the path's last point, if its cap is a disc.
    pub end_cap: Option<u8>,
    pub quads: u8,
    pub has_landings: bool,
    pub waypoints: u8,
    /// The marks at both ends of a path go with its first chunk.
    pub end_marks: [bool; 2],
}

impl Instances {
    /// Whether all of `needed` are among them, and not too many others.
    #[inline]
    pub fn hold(self, needed: Self) -> bool {
        let has_cap = |index: u8| {
            self.end_cap == Some(index) || self.joins.unbounded_shr(index.into()) & 1 != 0
        };
        needed.joins & !self.joins == 0
            && needed.end_cap.is_none_or(has_cap)
            && (needed.quads..=needed.quads.saturating_mul(4)).contains(&self.quads)
            && (self.has_landings, self.waypoints, self.end_marks)
                == (needed.has_landings, needed.waypoints, needed.end_marks)
    }

    /// The same with room for a chunk that had `old` to go on changing, and growing if it does.
    pub fn with_slack(self, old: Self) -> Option<Self> {
        (self != old && self.quads > 0 && old.quads > 0).then(|| {
            let grown = if self.quads > old.quads { 4 * self.quads.min(16) } else { self.quads };
            let quads = if old.hold(self) { old.quads } else { grown };
            Self { joins: u64::MAX >> (64 - quads), end_cap: Some(quads), quads, ..self }
        })
    }

    /// Adds them to a list for each primitive. `row` is the address of their chunk instance.
    #[inline]
    pub fn write(mut self, row: u32, [quads, joins, marks]: &mut [Vec<u32>; 3]) {
        let word = |kind: u32, index: u8| {
            row << INSTANCE_CHUNK_SHIFT | kind << INSTANCE_KIND_SHIFT | u32::from(index)
        };
        for kind in 0..=if self.has_landings { KIND_LAST_LANDING } else { 0 } {
            quads.extend(word(kind, 0)..word(kind, self.quads));
        }
        while self.joins != 0 {
            joins.push(word(0, self.joins.trailing_zeros() as u8));
            self.joins &= self.joins - 1;
        }
        joins.extend(self.end_cap.map(|index| word(0, index)));
        let ends = (0..2).filter(|&end| self.end_marks[usize::from(end)]);
        marks.extend(ends.map(|end| word(KIND_END_MARK, end)));
        marks.extend(word(0, 0)..word(0, self.waypoints));
    }
}
