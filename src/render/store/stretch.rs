//! The part of a path that its trim shows, with the marks at its ends. Animations move it in every
//! frame, so a view's plan allows for any stretch and need not be made again.

use bevy::prelude::*;

use super::{Tables, marks::PlacedMark, pieces::Pieces};
use crate::{
    PathMark, PathTrim,
    geometry::lerp,
    render::layout::*,
    source::{Fault, SourceItem},
};

const START_FLAGS: u32 = LOOK_START_RING | LOOK_START_ARROW;
const STRETCH_FLAGS: u32 = LOOK_TRIMMED | START_FLAGS | START_FLAGS << 1;

#[derive(Clone, Copy, Default)]
pub(in crate::render) struct Stretch {
    /// Where the trim starts and ends.
    ends: [f32; 2],
    /// The same less arrowheads. It has no length if they take it all.
    shaft: [f32; 2],
    /// The shader shrinks these to fit a shorter stretch.
    straight_heads: [bool; 2],
    /// `None` for a mark that has no size just now.
    pub mark_centres: [Option<Vec3>; 2],
}

impl Stretch {
    /// Writes its marks and flags to the path's row of `looks`. `None` if nothing shows.
    pub(super) fn encode(
        source: &SourceItem,
        pieces: &Pieces,
        looks: &mut [Texel],
    ) -> Result<Option<Self>, Fault> {
        let length = pieces.length as f32;
        let Some(PathTrim { from, to }) = source.shown(length)? else { return Ok(None) };

        let mut stretch = Self { ends: [from, to], shaft: [from, to], ..default() };
        let marks = source.marks();
        // Two arrowheads share a short stretch equally.
        let share = if let [Some(PathMark::Arrow { .. }), Some(PathMark::Arrow { .. })] = marks {
            0.5
        } else {
            1.0
        };
        let mut flags = 0;
        for (end, mark) in marks.into_iter().enumerate() {
            let Some(mark) = mark else { continue };
            let at = stretch.ends[end];
            let other_end = lerp(at, stretch.ends[1 - end], share);
            let placed = PlacedMark::new(mark, source, length, [at, other_end], end == 0)?;
            let first = (LOOKS_MARKS + end as u32 * MARK_TEXELS) as usize;
            looks[first..][..MARK_TEXELS as usize].copy_from_slice(
                &placed.as_ref().map_or(default(), |mark| mark.texels(pieces.lift())),
            );
            let Some(placed) = placed else { continue };
            (stretch.shaft[end], stretch.mark_centres[end]) =
                (placed.shaft_end, Some(placed.position));
            stretch.straight_heads[end] = placed.is_straight_head;
            flags |= match mark {
                PathMark::Dot { .. } => 0,
                PathMark::Ring { .. } => LOOK_START_RING << end,
                PathMark::Arrow { .. } => LOOK_START_ARROW << end,
            };
        }
        if stretch.shaft[1] - stretch.shaft[0] <= 1e-5 * (to - from) {
            // Just where a `Track` would put it, or it would leave a hair with a cap on it.
            stretch.shaft = [if flags & LOOK_START_ARROW == 0 { from } else { to }; 2];
        }
        // A whole loop has no caps, wherever its fade and its marks start.
        if stretch.shaft == [from, from + length] {
            stretch.shaft = [0.0, length];
        }
        if stretch.is_partial(length) {
            flags |= LOOK_TRIMMED;
        }
        let all_flags = &mut looks[LOOKS_Y_AXIS as usize][3];
        *all_flags = *all_flags & !STRETCH_FLAGS | flags;
        Ok(Some(stretch))
    }

    fn is_partial(self, length: f32) -> bool {
        self.shaft != [0.0, length]
    }

    /// Its row of the table of stretches.
    pub(super) fn texel(self) -> Texel {
        float_texel([self.ends[0], self.ends[1], self.shaft[0], self.shaft[1]])
    }

    /// `None` for a whole path, whose flags would have to change too.
    pub(super) fn track(
        self,
        row: u32,
        length: f32,
        is_closed: bool,
        marks: [bool; 2],
    ) -> Option<Track> {
        let Self { ends, shaft, straight_heads, .. } = self;
        self.is_partial(length).then_some(Track {
            row,
            length,
            is_closed,
            ends,
            shaft,
            marks,
            straight_heads,
        })
    }
}

/// All that it takes to move a trim. It is kept apart from the record, so that animating thousands
/// of paths reads little memory.
#[derive(Clone, Copy)]
pub(super) struct Track {
    row: u32,
    length: f32,
    is_closed: bool,
    ends: [f32; 2],
    shaft: [f32; 2],
    marks: [bool; 2],
    straight_heads: [bool; 2],
}

impl Track {
    /// Returns whether that was enough. It is while a part of the line shows and no mark moves.
    #[inline]
    pub fn slide(&self, trim: PathTrim, tables: &mut Tables) -> bool {
        let part = trim
            .fitted(self.length, self.is_closed)
            .filter(|part| part.to < part.from + self.length);
        let Some(PathTrim { from, to }) = part.filter(|_| !trim.has_nan()) else {
            return false;
        };
        let ([old_from, old_to], [shaft_from, shaft_to]) = (self.ends, self.shaft);
        let keeps_start =
            from == old_from && to <= old_to && (shaft_from < to || self.straight_heads[0]);
        let keeps_end =
            to == old_to && old_from <= from && (from < shaft_to || self.straight_heads[1]);
        let stretch = match self.marks {
            [false, false] => [from, to, from, to],
            [true, false] if keeps_start => [from, to, shaft_from.min(to), to],
            [false, true] if keeps_end => [from, to, from, shaft_to.max(from)],
            _ => return false,
        };
        tables.stretches.edit(self.row)[0] = float_texel(stretch);
        true
    }
}
