//! Keeps each path's strip in step with its points. Only the chunks that an edit touched are rebuilt.

pub(super) mod chunk;
mod lists;
pub(super) mod lod;

use std::sync::Mutex;

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    log::trace_span,
    prelude::*,
    tasks::ComputeTaskPool,
};
use smallvec::SmallVec;

use super::{
    layout::LINE_TEXELS,
    memory::{
        pool::{Pool, PoolWriter, Span},
        staging::Staging,
    },
    paths::{PerPath, RenderPaths, Slot, Stage},
};
use crate::{
    fault::Fault,
    geometry::{bvh::Bounds, strip::ChunkShape},
    looks::list::components::{PathColors, PathWaypoints, PathWidths},
    path::{WidePath, points::Revision},
    query::check_lists,
};
use chunk::{Chunk, ChunkMesh, Lod};
use lists::Lists;

/// Fewer chunks than this are not worth waking a thread for.
const LEAST_JOBS_FOR_A_THREAD: usize = 1024;

#[derive(Default)]
pub(super) struct Strip {
    pub chunks: SmallVec<[Chunk; 1]>,
    /// How many chunks the path has lost from its front. With its index, this names a chunk for good.
    pub dropped: u32,
    /// The box round all points, in the path's own space.
    min: Vec3,
    max: Vec3,
    pub length: f64,
    pub is_closed: bool,
    pub lists: Option<Box<Lists>>,
    /// That of the points it was built from.
    revision: Revision,
}

impl Strip {
    #[inline]
    pub fn bounds(&self) -> Bounds {
        Bounds { min: self.min.into(), max: self.max.into() }
    }

    #[inline]
    pub fn is_flat(&self) -> bool {
        self.min.y == self.max.y
    }

    /// A flat path's `y`, which goes into its style's origin so that its strip needs only `x` and `z`.
    #[inline]
    pub fn level(&self) -> f32 {
        if self.is_flat() { self.min.y } else { 0.0 }
    }

    /// Makes an LOD of one chunk. `path` must be what the strip was built from.
    pub fn add_lod(
        &mut self,
        index: usize,
        path: &WidePath,
        (level, keeps_looks): (i8, bool),
        writer: &mut PoolWriter,
    ) {
        let segments = path.points.chunk_segments(index, path.line().segment_count());
        let demands = (f32::from(level).exp2(), keeps_looks);
        let mesh = lod::build((path.line(), segments), self.lists.as_deref(), demands, writer);
        let lods = &mut self.chunks[index].lods;
        *lods =
            core::mem::take(lods).into_iter().chain([Lod { level, keeps_looks, mesh }]).collect();
    }

    fn release(&mut self, pool: &mut Pool) {
        self.chunks.iter_mut().for_each(|chunk| chunk.release(pool));
        *self = Self::default();
    }

    /// Takes in the path's lists. Returns whether any chunk may need building.
    #[inline]
    fn invalidate(&mut self, source: &StripSourceItem, pool: &mut Pool) -> Result<bool, Fault> {
        let StripSourceItem { path, widths, colors, waypoints, .. } = source;
        let is_closed = path.line().closed;
        let has_new_points = (self.revision, self.is_closed) != (path.points.revision(), is_closed);
        if widths.is_some() || colors.is_some() || waypoints.is_some() {
            let [widths_changed, colors_changed, waypoints_changed] = [
                widths.as_ref().is_some_and(Ref::is_changed),
                colors.as_ref().is_some_and(Ref::is_changed),
                waypoints.as_ref().is_some_and(Ref::is_changed),
            ];
            let (widths, colors, waypoints) =
                (widths.as_deref(), colors.as_deref(), waypoints.as_deref());
            let kinds = [widths.is_some(), colors.is_some(), waypoints.is_some()];
            let is_current = !(widths_changed || colors_changed || waypoints_changed)
                && self.lists.as_ref().is_some_and(|lists| lists.kinds == kinds);
            if is_current && !has_new_points {
                return Ok(false);
            }
            check_lists(path, widths, colors, waypoints)?;
            let new = (!is_current).then(|| Lists::new(widths, colors, waypoints)).transpose()?;
            if !has_new_points && new.as_ref() == self.lists.as_deref() {
                return Ok(false);
            }
            // An edit may have shifted the points against their lists, so no chunk can be kept.
            let lists = new.map(Box::new).or(self.lists.take());
            self.release(pool);
            self.lists = lists;
        } else if self.lists.is_some() || self.is_closed != is_closed {
            self.release(pool);
        } else if !has_new_points {
            return Ok(false);
        }
        (self.revision, self.is_closed) = (path.points.revision(), is_closed);
        Ok(true)
    }

    /// Drops the chunks that the path lost at either end, and adds empty ones for those it gained.
    #[inline]
    fn resize_chunks(&mut self, path: &WidePath, pool: &mut Pool) {
        let count = path.points.chunk_count(path.line().segment_count());
        let lost = path.points.chunks_dropped().wrapping_sub(self.dropped) as usize;
        if lost > 0 || count != self.chunks.len() {
            let lost = lost.min(self.chunks.len());
            self.chunks.drain(..lost).for_each(|mut chunk| chunk.release(pool));
            self.chunks.iter_mut().skip(count).for_each(|chunk| chunk.release(pool));
            self.chunks.resize_with(count, Chunk::default);
            if count * 4 < self.chunks.capacity() {
                self.chunks.shrink_to_fit();
            }
            self.dropped = path.points.chunks_dropped();
        }
    }

    /// Takes in its rebuilt chunks, and measures the whole.
    #[inline]
    fn finish(&mut self, path: &WidePath, jobs: &[Job], frame: u32) -> Result<(), Fault> {
        for &Job { chunk: index, built, .. } in jobs {
            let Some((mesh, shape)) = built else { continue };
            let ChunkShape { min, max, length, reads_afar, .. } = shape;
            let chunk = &mut self.chunks[index as usize];
            (chunk.mesh, chunk.min, chunk.max, chunk.length) = (mesh, min, max, length);
            chunk.built_in = frame;
            chunk.revision =
                if reads_afar { default() } else { path.points.chunk_revision(index as usize) };
        }
        let bounds = self.chunks.iter().map(Chunk::bounds).reduce(Bounds::union);
        (self.min, self.max) =
            bounds.map_or_default(|bounds| (bounds.min.into(), bounds.max.into()));
        self.length = self.chunks.iter().map(|chunk| f64::from(chunk.length)).sum();
        if jobs.iter().any(|job| job.built.is_none()) {
            return Err(Fault::NoRoom("points"));
        }
        self.length.is_finite().ok_or(Fault::NotFinite("one of its points"))
    }
}

#[derive(Resource, Default)]
pub(super) struct Strips {
    pub of: PerPath<Strip>,
    pub pool: Pool,
}

#[derive(QueryData)]
pub(super) struct StripSource {
    entity: Entity,
    path: &'static WidePath,
    visibility: &'static InheritedVisibility,
    disabled: Has<Disabled>,
    widths: Option<Ref<'static, PathWidths>>,
    colors: Option<Ref<'static, PathColors>>,
    waypoints: Option<Ref<'static, PathWaypoints>>,
}

pub(super) type StripChanged = Or<(
    Changed<WidePath>,
    Changed<InheritedVisibility>,
    Changed<PathWidths>,
    Changed<PathColors>,
    Changed<PathWaypoints>,
)>;

/// One chunk to build. `edit` is the index of its path among those edited in this frame.
pub(super) struct Job {
    edit: u32,
    chunk: u32,
    built: Option<(ChunkMesh, ChunkShape)>,
}

pub(super) fn update_strips(
    (changed, all): (Query<StripSource, StripChanged>, Query<StripSource>),
    (strips, mut paths, staging): (ResMut<Strips>, ResMut<RenderPaths>, ResMut<Staging>),
    mut jobs: Local<Vec<Job>>,
) {
    let _span = trace_span!("strips").entered();
    let (Strips { of: strips, pool }, staging) = (strips.into_inner(), staging.into_inner());
    strips.sync_slots(&paths, |mut strip| strip.release(pool));
    let evicted = if pool.is_wasteful() { compact(strips, pool) } else { Vec::new() };

    // First find the chunks to build, then build them in parallel, and then store what came of it.
    let mut edits: Vec<(Slot, &WidePath)> = Vec::new();
    let entities: Vec<Entity> =
        evicted.iter().map(|slot| paths.entities[slot.0 as usize]).collect();
    let most_texels = (staging.max_lines * LINE_TEXELS) as usize;
    changed.iter().chain(all.iter_many(entities).flatten()).for_each(|source| {
        let Some(slot) = paths.slot(source.entity) else { return };
        let (strip, path) = (&mut strips[slot], source.path);
        // A hidden path catches up when it is shown again, but would miss edits of its lists.
        if !source.visibility.get() || source.disabled {
            if strip.lists.is_some() {
                strip.release(pool);
            }
            return;
        }
        let outcome = strip.invalidate(&source, pool).and_then(|is_edited| {
            let fits =
                !strip.chunks.is_empty() || pool.total_in_use + path.points().len() <= most_texels;
            fits.then_some(is_edited).ok_or(Fault::NoRoom("points"))
        });
        if outcome != Ok(true) {
            paths.report(
                slot,
                Stage::Strip,
                outcome.map(drop).inspect_err(|_| strip.release(pool)),
            );
            return;
        }
        strip.resize_chunks(path, pool);
        for (index, chunk) in strip.chunks.iter_mut().enumerate() {
            if chunk.revision != path.points.chunk_revision(index) {
                chunk.release(pool);
                jobs.push(Job { edit: edits.len() as u32, chunk: index as u32, built: None });
            }
        }
        edits.push((slot, path));
    });
    if edits.is_empty() {
        return *jobs = Vec::new();
    }

    build(&mut jobs, &edits, strips, pool, staging);
    let mut rest = &jobs[..];
    for (edit, &(slot, path)) in (0..).zip(&edits) {
        let own;
        (own, rest) = rest.split_at(rest.iter().take_while(|job| job.edit == edit).count());
        let outcome = strips[slot].finish(path, own, paths.frame);
        paths.report(slot, Stage::Strip, outcome.inspect_err(|_| strips[slot].release(pool)));
        paths.mark_dirty(slot, Stage::Listing);
    }
    jobs.clear();
    // Their new chunks have no footprints.
    evicted.into_iter().for_each(|slot| paths.mark_dirty(slot, Stage::Drape));
}

fn build(
    jobs: &mut [Job],
    edits: &[(Slot, &WidePath)],
    strips: &PerPath<Strip>,
    pool: &mut Pool,
    staging: &mut Staging,
) {
    let pool = Mutex::new((pool, staging));
    let build_all = &|jobs: &mut [Job]| {
        let mut writer = PoolWriter::new(&pool);
        for job in jobs {
            let (slot, path) = edits[job.edit as usize];
            let segments =
                path.points.chunk_segments(job.chunk as usize, path.line().segment_count());
            let lists = (strips[slot].lists.as_deref(), |index| index);
            job.built = chunk::build((path.line(), segments), lists, |_| {}, &mut writer);
        }
    };
    let threads = ComputeTaskPool::get();
    let share = jobs.len().div_ceil(threads.thread_num() + 1).max(LEAST_JOBS_FOR_A_THREAD);
    threads.scope(|scope| {
        let mut shares = jobs.chunks_mut(share);
        let own = shares.next();
        shares.for_each(|share| scope.spawn(async move { build_all(share) }));
        own.map(build_all);
    });
}

/// Releases the chunks in the pool's sparse lines. Returns the paths that must build them again.
fn compact(strips: &mut PerPath<Strip>, pool: &mut Pool) -> Vec<Slot> {
    let lines_to_leave = pool.lines_to_leave();
    let must_move = |span: Span| span.len > 0 && lines_to_leave[span.line()];
    let evicted = strips.iter_mut().zip(0..).filter_map(|(strip, slot)| {
        let chunks = strip.chunks.iter_mut().filter(|chunk| chunk.spans().any(must_move));
        (chunks.map(|chunk| chunk.release(pool)).count() > 0)
            .then(|| strip.revision = default())?;
        Some(Slot(slot))
    });
    evicted.collect()
}
