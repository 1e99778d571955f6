//! The renderer's copy of all paths: their strips, their rows of the tables, and their order.

mod build;
pub(super) mod changes;
pub(super) mod drape;
mod lists;
pub(super) mod looks;
mod marks;
pub(super) mod paint;
pub(super) mod pieces;
pub(super) mod pool;
pub(super) mod record;
mod rows;
mod staging;
mod stretch;
pub(super) mod table;
mod terrain;

use bevy::{prelude::*, render::renderer::RenderDevice};

use super::layout::{LOOKS_TEXELS, STYLE_TEXELS};
use crate::{
    PathTrim,
    ground::Ground,
    source::{Fault, SourceItem},
};
use pool::Pool;
use record::Record;
use rows::Rows;
use stretch::Track;
use table::Table;
use terrain::Terrain;

/// Keeps addresses within the bits that runs have for them.
const MAX_TEXTURE_LINES: u32 = 16_384;
/// The strength of a row that has no path.
const REMOVED: u64 = u64::MAX;

pub(super) struct Tables {
    pub pool: Pool,
    pub styles: Table<{ STYLE_TEXELS as usize }>,
    pub looks: Table<{ LOOKS_TEXELS as usize }>,
    pub stretches: Table<1>,
    pub terrain: Terrain,
    /// The shaders' clock in this frame.
    pub ticks: u32,
}

#[derive(Resource)]
pub(super) struct Store {
    pub tables: Tables,
    /// Indexed by row of the style table.
    records: Vec<Option<Record>>,
    tracks: Vec<Option<Track>>,
    /// Apart from the records, so that sorting reads little memory.
    strengths: Vec<u64>,
    rows: Rows,
    /// See [`Self::weakest_first`].
    order: Vec<u32>,
    order_is_stale: bool,
    /// Counts the changes that bear on a view's plan, so that it can tell that it still holds.
    pub generation: u64,
    /// The row of each of this frame's changes that was an edit of one path.
    edited: Vec<u32>,
    generation_before_frame: u64,
    /// Counts frames from when the store was made.
    pub frame: u32,
    /// Pieces, by row and index, for which a view wants simpler forms.
    pub to_simplify: Vec<(u32, usize)>,
}

impl Store {
    pub fn new(device: &RenderDevice) -> Self {
        let max_lines = device.limits().max_texture_dimension_2d.min(MAX_TEXTURE_LINES);
        Self {
            tables: Tables {
                pool: Pool::new(max_lines, device),
                styles: default(),
                looks: default(),
                stretches: default(),
                terrain: default(),
                ticks: 0,
            },
            records: Vec::new(),
            tracks: Vec::new(),
            strengths: Vec::new(),
            rows: default(),
            order: Vec::new(),
            order_is_stale: false,
            generation: 0,
            edited: Vec::new(),
            generation_before_frame: 0,
            frame: 0,
            to_simplify: Vec::new(),
        }
    }

    pub fn is_empty(&self) -> bool {
        self.rows.len() == 0
    }

    /// The rows of the paths that have been edited since `generation`, if that is all that happened.
    pub fn edits_since(&self, generation: u64) -> Option<&[u32]> {
        let is_all = generation == self.generation_before_frame
            && generation + self.edited.len() as u64 == self.generation;
        is_all.then_some(&self.edited)
    }

    /// The rows of all paths, in the order in which they win over each other.
    pub fn weakest_first(&mut self) -> &[u32] {
        if core::mem::take(&mut self.order_is_stale) {
            self.order.sort_by_key(|&row| self.strengths[row as usize]);
        }
        &self.order
    }

    /// By row.
    pub fn records(&self) -> &[Option<Record>] {
        &self.records
    }

    #[inline]
    pub fn record(&self, row: u32) -> &Record {
        self.records[row as usize].as_ref().expect("a row in use has a record")
    }

    fn update(&mut self, source: &SourceItem, grounds: &Query<&Ground>) {
        let Some(row) = self.rows.get(source.entity).or_else(|| self.insert(source.entity)) else {
            warn_once!("the WidePath of entity {} {}", source.entity, Fault::NoRoom("paths"));
            return;
        };
        let record = self.records[row as usize].as_mut().expect("a row in use has a record");
        let ground = source.drape.and_then(|drape| grounds.get(drape.0).ok());
        let had_looks = record.styled.is_some();
        record.update(row, source, ground, &mut self.tables, self.frame);
        if had_looks || record.styled.is_some() {
            self.tracks[row as usize] = record.track();
        }
        let strength = source.order.strength(record.paint.layer, record.paint.alpha);
        self.order_is_stale |=
            core::mem::replace(&mut self.strengths[row as usize], strength) != strength;
        self.note_edit(row);
    }

    /// Tries the quick way to move a path, and returns whether that was enough.
    #[inline]
    fn slide(&mut self, entity: Entity, transform: &GlobalTransform) -> bool {
        let Some(row) = self.rows.get(entity) else { return false };
        self.note_edit(row);
        let record = self.records[row as usize].as_mut();
        record.is_some_and(|record| record.slide(row, transform, &mut self.tables))
    }

    /// The same for a trim that moves no mark. It leaves every view's plan as it is.
    #[inline]
    fn slide_trim(&mut self, entity: Entity, trim: PathTrim) -> bool {
        let track = self.rows.get(entity).and_then(|row| self.tracks[row as usize].as_ref());
        track.is_some_and(|track| track.slide(trim, &mut self.tables))
    }

    /// The same for a trim that does.
    fn slide_marks(&mut self, source: &SourceItem) -> bool {
        let Some(row) = self.rows.get(source.entity) else { return false };
        let record = self.records[row as usize].as_mut().expect("a row in use has a record");
        let is_enough = record.slide_marks(source, &mut self.tables);
        self.tracks[row as usize] = record.track();
        is_enough
    }

    fn start_frame(&mut self) {
        self.edited.clear();
        self.generation_before_frame = self.generation;
    }

    #[inline]
    fn note_edit(&mut self, row: u32) {
        self.edited.push(row);
        self.generation += 1;
    }

    fn insert(&mut self, entity: Entity) -> Option<u32> {
        let row = self.tables.styles.allocate(self.tables.pool.max_lines)?;
        if row as usize == self.records.len() {
            self.records.push(None);
            self.tracks.push(None);
            self.strengths.push(0);
        }
        self.records[row as usize] = Some(Record::new(entity));
        self.rows.insert(entity, row);
        self.strengths[row as usize] = 0;
        self.order.push(row);
        self.order_is_stale = true;
        Some(row)
    }

    fn remove_all(&mut self, entities: impl Iterator<Item = Entity>) {
        let count = self.rows.len();
        for entity in entities {
            if let Some(row) = self.rows.remove(entity)
                && let Some(mut record) = self.records[row as usize].take()
            {
                record.release(&mut self.tables);
                self.tables.styles.release(row);
                (self.tracks[row as usize], self.strengths[row as usize]) = (None, REMOVED);
            }
        }
        if self.rows.len() < count {
            self.order.retain(|&row| self.strengths[row as usize] != REMOVED);
            self.generation += 1;
            if self.is_empty() {
                (self.records, self.tracks, self.strengths, self.rows, self.order, self.edited) =
                    default();
            }
        }
    }

    /// Empties the pool's sparse lines. Returns the paths that have pieces to build again.
    fn vacate_sparse_lines(&mut self) -> Vec<Entity> {
        let pool = &mut self.tables.pool;
        let lines_to_leave = pool.lines_to_leave();
        let should_move = |span: pool::Span| span.len > 0 && lines_to_leave[span.line()];
        self.generation += 1;
        let records = self.records.iter_mut().flatten();
        records
            .filter_map(|record| record.pieces.vacate(should_move, pool).then_some(record.entity))
            .collect()
    }
}
