//! Writes the range that each path's trim shows, and places the marks at its ends.
//!
//! Animations move trims in every frame. The draw list holds all of a path whatever its trim, and the
//! vertex shader drops what is out of range, so a trim changes only these few texels. The exception is a
//! draped mark, which must find its triangles again.

use bevy::{log::trace_span, prelude::*};

use crate::{
    fault::Fault,
    looks::{along::PathTrim, marks::PathMark},
    query::{PathQuery, marks::PlacedMark},
    render::{
        layout::*,
        paths::{Dirty, RenderPaths, Stage},
        tables::Tables,
    },
};

/// A row of the trim table: where the trim starts and ends, and then the same less arrowheads.
type TrimRange = [f32; 4];

/// Before the start of any path.
const NOTHING_SHOWN: TrimRange = [-1.0; 4];

/// What it takes to move a trim. It is small, so that animating thousands reads little memory.
#[derive(Clone, Copy)]
pub(crate) struct Trim {
    row: u32,
    length: f32,
    is_closed: bool,
    /// The share of the range that one arrowhead may cover.
    arrow_share: f32,
    /// Whether its last trim was valid, if it has had one.
    was_valid: Option<bool>,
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
                *placement = place(end, [at, room]).map_or(UNPLACED, |mark| {
                    // The vertex shader shrinks a straight arrowhead that has taken the whole line.
                    let shrinks = mark.is_straight && self.arrow_share == 1.0;
                    let (at, covered) = (if mark.is_whole { at } else { f32::NAN }, mark.covered);
                    Placement { at, covered, least_room: if shrinks { 0.0 } else { covered } }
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

pub(crate) fn update_trims(
    moved: Query<(Entity, &PathTrim), Changed<PathTrim>>,
    all: Query<PathQuery>,
    (paths, tables, mut dirty): (ResMut<RenderPaths>, ResMut<Tables>, ResMut<Dirty>),
    mut trims: Local<Vec<Option<Trim>>>,
) {
    let _span = trace_span!("trims").entered();
    let (paths, tables, mut renewed) = (paths.into_inner(), tables.into_inner(), Vec::new());
    trims.resize(paths.all.len(), None);
    trims.shrink_to(2 * paths.all.len());

    // Paths whose looks have changed start over, with no mark placed.
    for slot in core::mem::take(&mut dirty.trims).into_ones() {
        let path = &paths.all[slot];
        let source = all.get(path.entity).ok().filter(|source| source.is_visible());
        trims[slot] = source.zip(path.looks.as_ref()).map(|(source, looks)| {
            tables.looks.edit(mark_address(looks.row, 0), 2 * MARK_TEXELS).fill(default());
            renewed.push((path.entity, source.trim.copied().unwrap_or_default()));
            let is_arrow = |mark| matches!(mark, Some(PathMark::Arrow { .. }));
            Trim {
                row: looks.row,
                length: path.strip.length as f32,
                is_closed: path.strip.is_closed,
                arrow_share: if source.marks().map(is_arrow) == [true; 2] { 0.5 } else { 1.0 },
                was_valid: None,
                marks: source.marks().map(|mark| mark.map(|_| UNPLACED)),
            }
        });
    }

    let moved = moved.iter().map(|(entity, &trim)| (entity, trim));
    renewed.into_iter().chain(moved).for_each(|(entity, trim)| {
        let Some(slot) = paths.slot(entity) else { return };
        let (Some(state), path) = (&mut trims[slot], &mut paths.all[slot]) else { return };
        let Trim { row, length, .. } = *state;
        let range = state.range(trim, |end, demands| {
            let source = all.get(entity).ok().filter(|_| path.is_ready_for(Stage::Drape));
            let placed = source.and_then(|source| {
                PlacedMark::new(source.marks()[end]?, &source, length, demands, end == 0)
            });
            let texels = placed.as_ref().map_or_default(|mark| {
                // The path's style adds its `flat_y`.
                let position = mark.position - Vec3::Y * path.strip.flat_y();
                [position.extend(mark.sizes.x), mark.direction.extend(mark.sizes.y), mark.color]
            });
            let own = tables.looks.edit(mark_address(row, end), MARK_TEXELS);
            own.copy_from_slice(&texels.map(float_texel));
            dirty.drapes.extend(path.style.wants_drape.then_some(slot));
            placed
        });
        tables.trims.edit(row, 1)[0] = float_texel(range);
        let is_valid = !trim.has_nan();
        if state.was_valid.replace(is_valid) != Some(is_valid) {
            path.report(Stage::Trim, is_valid.ok_or(Fault::NotFinite("its trim")));
        }
    });
}
