//! Keeps each path's strip in step with its points. Only the chunks that an edit touched are rebuilt.

use std::sync::Mutex;

use bevy::{
    ecs::{entity_disabling::Disabled, query::QueryData},
    log::trace_span,
    prelude::*,
    tasks::ComputeTaskPool,
};

use crate::{
    fault::Fault,
    looks::list::components::{PathColors, PathWaypoints, PathWidths},
    path::WidePath,
    query::check_lists,
    render::{
        layout::LINE_TEXELS,
        paths::{
            Dirty, RenderPaths, Slot, Stage,
            chunk::{self, Chunk, ChunkMesh},
            strip::Strip,
            values::PointValues,
        },
        tables::{Tables, pool::PoolWriter},
    },
};

/// Fewer chunks than this are not worth waking a thread for.
const LEAST_JOBS_FOR_A_THREAD: usize = 1024;

#[derive(QueryData)]
pub(crate) struct StripSource {
    entity: Entity,
    path: &'static WidePath,
    visibility: &'static InheritedVisibility,
    disabled: Has<Disabled>,
    widths: Option<Ref<'static, PathWidths>>,
    colors: Option<Ref<'static, PathColors>>,
    waypoints: Option<Ref<'static, PathWaypoints>>,
}

/// The loss of a component counts too: `query::notice_removal` then marks the path as changed.
pub(super) type StripChanged = Or<(
    Changed<WidePath>,
    Changed<InheritedVisibility>,
    Changed<PathWidths>,
    Changed<PathColors>,
    Changed<PathWaypoints>,
)>;

/// One chunk to build, and its index in its path.
struct Job<'a> {
    path: &'a WidePath,
    values: Option<&'a PointValues>,
    index: usize,
    chunk: &'a mut Chunk,
}

pub(crate) fn update_strips(
    (changed, all): (Query<StripSource, StripChanged>, Query<StripSource>),
    (paths, tables, mut dirty): (ResMut<RenderPaths>, ResMut<Tables>, ResMut<Dirty>),
) {
    let _span = trace_span!("strips").entered();
    let (paths, tables) = (paths.into_inner(), tables.into_inner());
    let evicted = compact(paths, tables, &mut dirty);
    let mut edits: Vec<(Slot, &WidePath)> = Vec::new();
    changed.iter().chain(all.iter_many(evicted).flatten()).for_each(|source| {
        let Some(slot) = paths.slot(source.entity) else { return };
        let own = &mut paths.all[slot];
        if source.visibility.get() && !source.disabled {
            match invalidate(&mut own.strip, &source, tables) {
                Ok(true) => edits.push((slot, source.path)),
                outcome => {
                    outcome.is_err().then(|| own.strip.release(tables));
                    own.report(Stage::Strip, outcome.map(drop));
                }
            }
        } else if own.strip.values.is_some() {
            // A hidden path catches up when it is shown again, but would miss edits of its lists.
            own.strip.release(tables);
        }
    });

    edits.sort_by_key(|&(slot, _)| slot);
    let (mut jobs, mut rest, mut next) = (Vec::with_capacity(edits.len()), paths.all.iter_mut(), 0);
    for &(slot, path) in &edits {
        let Some(own) = rest.nth(slot - core::mem::replace(&mut next, slot + 1)) else { break };
        let (chunks, values) = (own.strip.chunks.iter_mut(), own.strip.values.as_deref());
        let unbuilt = chunks.enumerate().filter(|(_, chunk)| chunk.mesh.span.len == 0);
        jobs.extend(unbuilt.map(|(index, chunk)| Job { path, values, index, chunk }));
    }
    build(&mut jobs, tables);

    for (slot, _) in edits {
        let own = &mut paths.all[slot];
        let outcome = own.strip.measure().inspect_err(|_| own.strip.release(tables));
        own.report(Stage::Strip, outcome);
        dirty.listing.grow_and_insert(slot);
    }
}

/// Takes in a path's lists, and invalidates the chunks that are out of date. Returns whether it was edited.
#[inline]
fn invalidate(
    strip: &mut Strip,
    from: &StripSourceItem,
    tables: &mut Tables,
) -> Result<bool, Fault> {
    let StripSourceItem { path, widths, colors, waypoints, .. } = from;
    let has_changed_list = widths.as_ref().is_some_and(Ref::is_changed)
        || colors.as_ref().is_some_and(Ref::is_changed)
        || waypoints.as_ref().is_some_and(Ref::is_changed);
    let (widths, colors, waypoints) = (widths.as_deref(), colors.as_deref(), waypoints.as_deref());
    let kinds = [widths.is_some(), colors.is_some(), waypoints.is_some()];
    let may_differ =
        has_changed_list || kinds != strip.values.as_ref().map_or_default(|values| values.kinds);
    let (has_new_points, mut stales_all) =
        (strip.revision != path.points.revision(), strip.is_closed != path.line().closed);
    if may_differ || has_new_points {
        check_lists(path, widths, colors, waypoints)?;
    }
    if may_differ {
        let new = kinds.contains(&true).then(|| PointValues::new(widths, colors, waypoints));
        let old = core::mem::replace(&mut strip.values, new.transpose()?.map(Box::new));
        stales_all |= old != strip.values;
    }
    if !has_new_points && !stales_all {
        return Ok(false);
    }

    let room = (tables.staging.max_lines * LINE_TEXELS) as usize - tables.strips.total_in_use;
    (!strip.chunks.is_empty() || path.points().len() <= room).ok_or(Fault::NoRoom("points"))?;
    (strip.revision, strip.is_closed) = (path.points.revision(), path.line().closed);
    strip.resize(path, tables);
    // An edit may have shifted the points against their lists.
    stales_all |= strip.values.is_some();
    for (index, chunk) in strip.chunks.iter_mut().enumerate() {
        if stales_all || chunk.revision != path.points.chunk_revision(index) {
            chunk.invalidate(tables);
        }
    }
    Ok(true)
}

/// Builds chunks in parallel. One for which there is no room stays empty.
fn build(jobs: &mut [Job], tables: &mut Tables) {
    let (pool, frame) = (Mutex::new((&mut tables.strips, &mut tables.staging)), tables.frame);
    let build_all = &|jobs: &mut [Job]| {
        let mut writer = PoolWriter::new(&pool);
        for &mut Job { path, values, index, ref mut chunk } in jobs {
            let part = path.chunk(index);
            let Some((mesh, shape)) = chunk::build(part, values, None, &mut writer) else { return };
            (chunk.mesh, chunk.built_in) = (ChunkMesh { row: chunk.mesh.row, ..mesh }, frame);
            (chunk.min, chunk.max, chunk.length) = (shape.min, shape.max, shape.length);
            if !shape.reads_afar {
                chunk.revision = path.points.chunk_revision(index);
            }
        }
    };
    let threads = ComputeTaskPool::get();
    let share = jobs.len().div_ceil(threads.thread_num() + 1).max(LEAST_JOBS_FOR_A_THREAD);
    let mut shares = jobs.chunks_mut(share);
    let Some(own) = shares.next() else { return };
    threads.scope(|scope| {
        shares.for_each(|share| scope.spawn(async move { build_all(share) }));
        build_all(own);
    });
}

/// Invalidates the chunks that should move within the pool. Returns the paths that must build them again.
fn compact(paths: &mut RenderPaths, tables: &mut Tables, dirty: &mut Dirty) -> Vec<Entity> {
    let Some(must_move) = tables.strips.spans_to_move() else { return Vec::new() };
    let evicted = paths.all.iter_mut().enumerate().filter_map(|(slot, path)| {
        let chunks = path.strip.chunks.iter_mut();
        let moving = chunks.filter(|chunk| chunk.meshes().any(|mesh| must_move(mesh.span)));
        (moving.map(|chunk| chunk.invalidate(tables)).count() > 0).then(|| {
            path.strip.revision = default();
            // Its new chunks have no footprints.
            dirty.drapes.grow_and_insert(slot);
            path.entity
        })
    });
    evicted.collect()
}
