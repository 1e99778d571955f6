//! Writes the range that each path's trim shows, and places the marks at its ends.
//!
//! Animations move trims in every frame. The draw list holds all of a path whatever its trim, and the
//! vertex shader drops what is out of range, so a trim changes only these few texels. The exception is a
//! draped mark, which must find its triangles again.

mod marks;

use bevy::{log::trace_span, prelude::*};

use super::{
    layout::*,
    looks::Looks,
    memory::table::Table,
    paths::{PerPath, RenderPaths, Stage},
    strips::Strips,
    styles::Styles,
};
use crate::{
    fault::Fault,
    looks::{along::PathTrim, marks::PathMark},
    query::PathQuery,
};
use marks::PlacedMark;

/// A row of the trim table: where the trim starts and ends, and then the same less arrowheads.
type TrimRange = [f32; 4];

/// Before the start of any path.
const NOTHING_SHOWN: TrimRange = [-1.0; 4];

/// What it takes to move a trim. It is small, so that animating thousands reads little memory.
#[derive(Clone, Copy)]
struct Trim {
    row: u32,
    length: f32,
    is_closed: bool,
    /// The share of the range that one arrowhead may cover.
    arrow_share: f32,
    /// For each end that has a mark.
    marks: [Option<Placement>; 2],
}

/// The ranges for which a mark need not be placed again.
#[derive(Clone, Copy)]
struct Placement {
    /// The distance of their end.
    at: f32,
    /// How much of the path the mark covers, and the least room in which it can stay as it is.
    covered: f32,
    least_room: f32,
}

const UNPLACED: Placement = Placement { at: f32::NAN, covered: 0.0, least_room: 0.0 };

impl Trim {
    /// `place(end, [at, room])` places a mark anew.
    #[inline]
    fn range(
        &mut self,
        trim: PathTrim,
        mut place: impl FnMut(usize, [f32; 2]) -> Option<PlacedMark>,
    ) -> TrimRange {
        let fitted = trim.fitted(self.length, self.is_closed).filter(|_| !trim.has_nan());
        let Some(PathTrim { from, to }) = fitted else { return NOTHING_SHOWN };
        let room = (to - from) * self.arrow_share;
        let mut covered_by = |end: usize, at: f32| {
            let Some(placement) = &mut self.marks[end] else { return 0.0 };
            if placement.at != at || room < placement.least_room {
                *placement = place(end, [at, room]).map_or(UNPLACED, |mark| Placement {
                    at: if mark.is_whole { at } else { f32::NAN },
                    covered: mark.covered,
                    // The vertex shader shrinks a straight arrowhead that has taken the whole line.
                    least_room: if mark.is_straight && self.arrow_share == 1.0 {
                        0.0
                    } else {
                        mark.covered
                    },
                });
            }
            placement.covered.min(room)
        };
        let [start_covers, end_covers] = [covered_by(0, from), covered_by(1, to)];
        match [from + start_covers, to - end_covers] {
            // Rounding would leave a hair of the line, with a cap on it.
            [start, end] if end - start <= 1e-5 * (to - from) => [from, to, start, start],
            // A whole loop has no caps, wherever its fade and its marks start.
            shaft if shaft == [from, from + self.length] => [from, to, 0.0, self.length],
            [start, end] => [from, to, start, end],
        }
    }
}

#[derive(Resource, Default)]
pub(super) struct Trims {
    of: PerPath<Option<Trim>>,
    pub table: Table,
}

/// Where a path's marks are, in the space of its points. A mark with no size has no position.
pub(super) fn mark_positions(looks: &Looks, row: u32, level: f32) -> [Option<Vec3>; 2] {
    [0, 1].map(|end| {
        let mark: Vec4 = bytemuck::cast(looks.table.get(mark_address(row, end), 1)[0]);
        (mark.w > 0.0).then(|| mark.xyz() + Vec3::Y * level)
    })
}

fn mark_address(row: u32, end: usize) -> u32 {
    row * LOOKS_LAYOUT.row_texels + LOOKS_MARKS + end as u32 * MARK_TEXELS
}

pub(super) fn update_trims(
    moved: Query<(Entity, &PathTrim), Changed<PathTrim>>,
    all: Query<PathQuery>,
    (trims, looks, paths): (ResMut<Trims>, ResMut<Looks>, ResMut<RenderPaths>),
    (strips, styles): (Res<Strips>, Res<Styles>),
) {
    let _span = trace_span!("trims").entered();
    let (trims, looks, paths) = (trims.into_inner(), looks.into_inner(), paths.into_inner());
    trims.of.sync_slots(paths, drop);
    trims.table.resize(looks.rows.end());

    // Paths whose looks have changed start over, with no mark placed.
    let renewed = paths.take_dirty(Stage::Trim).into_iter().filter_map(|slot| {
        let source = all.get(paths.entities[slot.0 as usize]).ok()?;
        let own = looks.of[slot].as_ref().filter(|_| source.is_visible());
        let is_arrow = |mark| matches!(mark, Some(PathMark::Arrow { .. }));
        trims.of[slot] = own.map(|own| Trim {
            row: own.row,
            length: strips.of[slot].length as f32,
            is_closed: strips.of[slot].is_closed,
            arrow_share: if source.marks().map(is_arrow) == [true; 2] { 0.5 } else { 1.0 },
            marks: source.marks().map(|mark| mark.map(|_| UNPLACED)),
        });
        let marks = looks.table.edit(mark_address(own?.row, 0), 2 * MARK_TEXELS);
        marks.fill(Texel::default());
        Some((source.entity, source.trim.copied().unwrap_or_default()))
    });
    let renewed: Vec<(Entity, PathTrim)> = renewed.collect();

    let moved = moved.iter().map(|(entity, &trim)| (entity, trim));
    renewed.into_iter().chain(moved).for_each(|(entity, trim)| {
        let Some(slot) = paths.slot(entity) else { return };
        let Some(state) = &mut trims.of[slot] else { return };
        let Trim { row, length, .. } = *state;
        let range = state.range(trim, |end, demands| {
            let is_current =
                styles.of[slot].is_visible && paths.is_valid_before(slot, Stage::Drape);
            let placed = all.get(entity).ok().filter(|_| is_current).and_then(|source| {
                PlacedMark::new(source.marks()[end]?, &source, length, demands, end == 0)
            });
            let texels =
                placed.as_ref().map_or_default(|mark| mark.texels(strips.of[slot].level()));
            looks.table.edit(mark_address(row, end), MARK_TEXELS).copy_from_slice(&texels);
            if styles.of[slot].is_draped {
                paths.mark_dirty(slot, Stage::Drape);
            }
            placed
        });
        trims.table.edit(row, 1)[0] = float_texel(range);
        paths.report(slot, Stage::Trim, (!trim.has_nan()).ok_or(Fault::NotFinite("its trim")));
    });
}
