//! The renderer's copy of all paths. Each frame it reads those that changed, straight from the main
//! world, and rebuilds what they need.

pub(super) mod drape;
pub(super) mod glance;
pub(super) mod looks;
mod marks;
pub(super) mod pieces;
pub(super) mod pool;
pub(super) mod record;
mod rows;
pub(super) mod source;
mod staging;
pub(super) mod table;
mod terrain;

use bevy::{
    ecs::system::SystemParam,
    prelude::*,
    render::{Extract, renderer::RenderDevice},
};

use super::layout::{LOOKS_TEXELS, OPACITY_STEPS, STYLE_TEXELS};
use crate::{DrapedPaths, PathTrim, WidePath, ground::Ground};
use glance::Glance;
use pool::Pool;
use record::{Record, Track};
use rows::Rows;
use source::{Fault, Source, SourceChanged, SourceItem};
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
}

#[derive(Resource)]
pub(super) struct Store {
    pub tables: Tables,
    /// Indexed by row of the style table.
    records: Vec<Option<Record>>,
    tracks: Vec<Option<Track>>,
    glances: Vec<Glance>,
    rows: Rows,
    /// Rows in the order in which their paths win over each other, the weakest first.
    order: Vec<u32>,
    /// The [`strength`] of each row, apart from the records so that sorting reads little memory.
    strengths: Vec<u64>,
    order_is_stale: bool,
    /// Counts changes, so that a view can tell that its plan still holds.
    pub generation: u64,
    /// Counts frames from when the store was made.
    pub frame: u32,
    /// Pieces, by row and index, for which a view wants simpler forms.
    pub to_simplify: Vec<(u32, usize)>,
}

impl FromWorld for Store {
    fn from_world(world: &mut World) -> Self {
        let device = world.resource::<RenderDevice>();
        let max_lines = device.limits().max_texture_dimension_2d.min(MAX_TEXTURE_LINES);
        let pool = Pool::new(max_lines, device.wgpu_device().clone());
        Self {
            tables: Tables {
                pool,
                styles: default(),
                looks: default(),
                stretches: default(),
                terrain: default(),
            },
            records: Vec::new(),
            tracks: Vec::new(),
            glances: Vec::new(),
            rows: default(),
            order: Vec::new(),
            strengths: Vec::new(),
            order_is_stale: false,
            generation: 0,
            frame: 0,
            to_simplify: Vec::new(),
        }
    }
}

impl Store {
    pub fn path_count(&self) -> usize {
        self.rows.len()
    }

    /// Each path with its row, the weakest first.
    pub fn weakest_first(&self) -> impl Iterator<Item = (u32, &Glance)> {
        self.order.iter().map(|&row| (row, &self.glances[row as usize]))
    }

    pub fn record(&self, row: u32) -> &Record {
        self.records[row as usize].as_ref().expect("a row in use has a record")
    }

    fn update(&mut self, source: &SourceItem, grounds: &Query<&Ground>) {
        let Some(row) = self.rows.get(source.entity).or_else(|| self.insert(source.entity)) else {
            warn_once!("the WidePath of entity {} {}", source.entity, Fault::NoRoom("paths"));
            return;
        };
        let record = self.records[row as usize].as_mut().expect("a row in use has a record");
        let old_strength = self.strengths[row as usize];
        let ground = source.drape.and_then(|drape| grounds.get(drape.0).ok());
        record.update(row, source, ground, &mut self.tables, self.frame);
        self.tracks[row as usize] = record.track();
        self.glances[row as usize] = Glance::at(record);
        if strength(record) != old_strength {
            self.strengths[row as usize] = strength(record);
            self.order_is_stale = true;
        }
        self.generation += 1;
    }

    /// Tries the quick way to move a path, and returns whether that was enough.
    #[inline]
    fn slide(&mut self, entity: Entity, transform: &GlobalTransform) -> bool {
        self.generation += 1;
        let Some(row) = self.rows.get(entity) else { return false };
        let record = self.records[row as usize].as_mut().expect("a row in use has a record");
        let is_enough = record.slide(row, transform, &mut self.tables);
        self.glances[row as usize] = Glance::at(record);
        is_enough
    }

    /// The same for a trim, which leaves every view's plan as it is.
    #[inline]
    fn slide_trim(&mut self, entity: Entity, trim: PathTrim) -> bool {
        let track = self.rows.get(entity).and_then(|row| self.tracks[row as usize].as_ref());
        track.is_some_and(|track| track.slide(trim, &mut self.tables))
    }

    fn insert(&mut self, entity: Entity) -> Option<u32> {
        let row = self.tables.styles.allocate(self.tables.pool.max_lines)?;
        if row as usize == self.records.len() {
            self.records.push(None);
            self.tracks.push(None);
            self.glances.push(default());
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
                self.strengths[row as usize] = REMOVED;
            }
        }
        if self.rows.len() < count {
            self.order.retain(|&row| self.strengths[row as usize] != REMOVED);
            self.generation += 1;
            if self.rows.len() == 0 {
                (self.records, self.tracks, self.glances, self.rows, self.order, self.strengths) =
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

    fn sort(&mut self) {
        self.order.sort_by_key(|&row| self.strengths[row as usize]);
        self.order_is_stale = false;
    }
}

/// Orders paths by layer, then alpha, then age.
fn strength(record: &Record) -> u64 {
    let layer = record.paint.layer.abs_diff(i8::MIN);
    // Finer than eight bits, and a whole number of these make one of the coats' steps.
    let alpha = (record.paint.alpha * ((OPACITY_STEPS - 1) * 16) as f32) as u16;
    u64::from(layer) << 56 | u64::from(alpha) << 46 | record.spawn_order
}

type Changes<'w, 's, C> = Query<'w, 's, (Entity, &'static C), (Changed<C>, With<WidePath>)>;

#[derive(SystemParam)]
pub(super) struct Terrains<'w, 's> {
    grounds: Query<'w, 's, (Ref<'static, Ground>, Option<&'static DrapedPaths>)>,
    removed: RemovedComponents<'w, 's, Ground>,
}

impl Terrains<'_, '_> {
    fn paths_to_drape_again(&mut self, terrain: &mut Terrain) -> Vec<Entity> {
        let may_have_waste = self.removed.read().count() > 0
            || self.grounds.iter().any(|(ground, _)| ground.is_changed());
        let is_afresh = may_have_waste && terrain.sweep();
        let changed = self.grounds.iter().filter(|(ground, _)| is_afresh || ground.is_changed());
        changed.filter_map(|(_, paths)| paths).flat_map(RelationshipTarget::iter).collect()
    }
}

#[expect(clippy::too_many_arguments, reason = "a system's parameters")]
pub(super) fn rebuild_changed_paths(
    mut store: ResMut<Store>,
    mut removed: Extract<RemovedComponents<WidePath>>,
    changed: Extract<Query<Source, SourceChanged>>,
    moved: Extract<Changes<GlobalTransform>>,
    trimmed: Extract<Changes<PathTrim>>,
    all: Extract<Query<Source>>,
    grounds: Extract<Query<&Ground>>,
    mut terrains: Extract<Terrains>,
) {
    let store = &mut *store;
    store.remove_all(removed.read());
    let mut need_more = terrains.paths_to_drape_again(&mut store.tables.terrain);

    // A new store, as after a lost device, has missed all earlier changes.
    if store.frame == 0 {
        all.iter().for_each(|source| store.update(&source, &grounds));
    } else {
        changed.iter().for_each(|source| store.update(&source, &grounds));
        let moved = moved.iter().filter(|&(entity, transform)| !store.slide(entity, transform));
        need_more.extend(moved.map(|(entity, _)| entity));
        let trimmed = trimmed.iter().filter(|&(entity, &trim)| !store.slide_trim(entity, trim));
        need_more.extend(trimmed.map(|(entity, _)| entity));
        // Those that changed in other ways too, as all new paths have, are already up to date.
        need_more.retain(|&entity| !changed.contains(entity));
        need_more.sort_unstable();
        need_more.dedup();
        all.iter_many(need_more).for_each(|source| store.update(&source, &grounds));
    }
    store.frame = store.frame.wrapping_add(1);

    for (row, piece) in core::mem::take(&mut store.to_simplify) {
        if let Some(Some(record)) = store.records.get_mut(row as usize)
            && record.is_shown
            && record.styled.is_none()
            && let Ok(source) = all.get(record.entity)
        {
            record.pieces.simplify(piece, &source, &mut store.tables.pool);
            store.generation += 1;
        }
    }

    if store.tables.pool.is_wasteful() {
        for source in all.iter_many(store.vacate_sparse_lines()) {
            store.update(&source, &grounds);
        }
    }
    if store.order_is_stale {
        store.sort();
    }
}
