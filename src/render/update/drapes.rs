//! Pairs each quad and disc of a draped path with the triangles of the terrain beneath it.

use bevy::{ecs::entity_disabling::Disabled, log::trace_span, prelude::*};

use crate::{
    fault::Fault,
    geometry::bvh::Bounds,
    ground::{DrapeOn, DrapedPaths, Ground},
    path::WidePath,
    render::{
        layout::*,
        paths::{
            Dirty, RenderPath, RenderPaths, Stage,
            footprint::{Capsule, Drape, DrapeInputs},
        },
        tables::Tables,
    },
};

/// Keeps the instances of all draped paths within the least buffer size that a device may have.
const MOST_INSTANCES: usize = 32 << 20;
/// A little more is covered than is painted, for the smoothing of edges.
const MARGIN: f32 = 1.05;

pub(crate) fn update_drapes(
    draped: Query<(&WidePath, &DrapeOn)>,
    grounds: Query<(Ref<Ground>, Option<&DrapedPaths>), Allow<Disabled>>,
    mut removed_grounds: RemovedComponents<Ground>,
    (mut paths, mut tables, mut dirty): (ResMut<RenderPaths>, ResMut<Tables>, ResMut<Dirty>),
) {
    let _span = trace_span!("drapes").entered();
    let may_have_waste =
        removed_grounds.read().count() > 0 || grounds.iter().any(|(ground, _)| ground.is_changed());
    let is_afresh = may_have_waste && tables.terrain.sweep();
    let changed = grounds.iter().filter(|(ground, _)| is_afresh || ground.is_changed());
    let on_changed = changed.filter_map(|(_, draped)| draped).flat_map(RelationshipTarget::iter);
    dirty.drapes.extend(on_changed.filter_map(|entity| paths.slot(entity)));

    for slot in core::mem::take(&mut dirty.drapes).into_ones() {
        let own = &mut paths.all[slot];
        let source = draped.get(own.entity).ok().filter(|_| own.is_ready_for(Stage::Drape));
        let job = source.and_then(|(path, on)| {
            let (ground, reach) = (grounds.get(on.0).ok()?.0, own.looks.as_ref()?.reach);
            let reaches = [reach.quad, reach.join, reach.waypoint, reach.mark];
            let inputs = DrapeInputs {
                ground_revision: ground.revision,
                terrain_generation: tables.terrain.generation,
                world_from_points: own.style.world_from_points,
                lift: path.lift(own.style.world_from_points.y_axis),
                reaches: reaches.map(|reach| reach * own.style.scale * MARGIN),
            };
            Some((path, ground.into_inner(), inputs))
        });
        let forget = |own: &mut RenderPath, tables: &mut Tables| {
            own.strip.chunks.iter_mut().for_each(|chunk| chunk.forget_footprint(tables));
        };
        if own.drape.take().is_some_and(|old| Some(old.inputs) != job.map(|(.., new)| new)) {
            forget(own, &mut tables);
        }
        let outcome = job.map_or(Ok(()), |job| drape(own, job, &mut tables));
        outcome.is_err().then(|| forget(own, &mut tables));
        own.report(Stage::Drape, outcome);
        dirty.listing.grow_and_insert(slot);
    }
}

/// Gives a footprint to each chunk that has none, and adds the end marks to the first.
fn drape(
    own: &mut RenderPath,
    (path, ground, inputs): (&WidePath, &Ground, DrapeInputs),
    tables: &mut Tables,
) -> Result<(), Fault> {
    let (mut bounds, [.., mark_reach]) = (Bounds::EMPTY, inputs.reaches);
    let marks = (0..2).filter_map(|end| {
        let address = mark_address(own.looks.as_ref()?.row, end);
        let mark: Vec4 = bytemuck::cast(tables.looks.get(address));
        let centre = mark.xyz() + Vec3::Y * own.strip.flat_y();
        let ends = [inputs.world_from_points.transform_point3(centre); 2];
        let instance = KIND_END_MARK << INSTANCE_KIND_SHIFT | end as u32;
        let capsule = Capsule { primitive: Primitive::Mark, instance, ends, reach: mark_reach };
        (mark.w > 0.0).then_some(capsule)
    });
    let mut marks: Vec<Capsule> = marks.collect();

    for (index, chunk) in own.strip.chunks.iter_mut().enumerate() {
        let (is_new, marks) = (chunk.footprint.is_none(), core::mem::take(&mut marks));
        let had_marks = chunk.footprint.as_ref().is_some_and(|old| old.before_end_marks.is_some());
        if is_new || had_marks || !marks.is_empty() {
            chunk.unlist(tables);
            let footprint = chunk.footprint.get_or_insert_default();
            let line = if is_new { capsules(path, index, inputs) } else { Vec::new() };
            tables.draped_instances -= footprint.len();
            let room = MOST_INSTANCES - tables.draped_instances;
            let outcome = footprint.update([&line, &marks], (ground, inputs.lift), tables, room);
            tables.draped_instances += footprint.len();
            outcome?;
        }
        bounds = bounds.union(chunk.footprint.as_ref().map_or_default(|own| own.bounds));
    }
    own.drape = Some(Box::new(Drape { bounds, inputs }));
    Ok(())
}

/// The quads, joins and waypoints of the chunk at `index`.
fn capsules(path: &WidePath, index: usize, inputs: DrapeInputs) -> Vec<Capsule> {
    let ((line, segments), [quad, join, waypoint, _]) = (path.chunk(index), inputs.reaches);
    let mut capsules = Vec::with_capacity(3 * segments.len());
    for (instance, segment) in (0..).zip(segments) {
        let [start, end] =
            line.ends(segment).map(|at| inputs.world_from_points.transform_point3(at));
        let is_last = line.after(segment).is_none() && line.points.len() > 1;
        let parts = [
            (Primitive::Quad, instance, [start, end], quad),
            (Primitive::Join, instance, [start; 2], line.before(segment).map_or(0.0, |_| join)),
            (Primitive::Mark, instance, [start; 2], waypoint),
            (Primitive::Mark, instance + 1, [end; 2], if is_last { waypoint } else { 0.0 }),
        ];
        for (primitive, instance, ends, reach) in parts {
            capsules.extend((reach > 0.0).then_some(Capsule { primitive, instance, ends, reach }));
        }
    }
    capsules
}
