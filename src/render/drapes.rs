//! Pairs each quad and disc of a draped path with the triangles of the terrain beneath it.

mod builder;
mod terrain;

use bevy::{log::trace_span, math::Affine3A, prelude::*};

use super::{
    footprint::Footprint,
    layout::*,
    looks::{Looks, encode::Reach},
    memory::staging::Staging,
    paths::{PerPath, RenderPaths, Stage},
    strips::{Strip, Strips},
    styles::Styles,
    trims::mark_positions,
};
use crate::{
    fault::Fault,
    geometry::bvh::Bounds,
    ground::{DrapeOn, DrapedPaths, Ground},
    path::WidePath,
};
use builder::FootprintBuilder;
use terrain::TerrainTable;

/// Keeps the instances of all draped paths within the least buffer size that a device may have.
const MOST_INSTANCES: usize = 32 << 20;
/// A little more is covered than is painted, for the smoothing of edges.
const MARGIN: f32 = 1.05;

/// What a draped path has beside the footprints in its chunks.
pub(super) struct Drape {
    pub marks: Option<Footprint>,
    /// Round all its footprints.
    pub bounds: Bounds,
    instance_count: usize,
    inputs: Inputs,
}

/// All that a footprint depends on beside its chunk's points.
#[derive(Clone, Copy, PartialEq)]
struct Inputs {
    ground_revision: u64,
    terrain_generation: u32,
    world_from_points: Affine3A,
    scale: f32,
    lift: f32,
    reach: Reach,
}

#[derive(Resource, Default)]
pub(super) struct Drapes {
    pub of: PerPath<Option<Box<Drape>>>,
    pub terrain: TerrainTable,
    instance_count: usize,
}

impl Drapes {
    /// Gives a footprint to the marks, and to each chunk that has none.
    fn drape(
        &mut self,
        (path, strip, marks): (&WidePath, &mut Strip, [Option<Vec3>; 2]),
        (ground, inputs): (&Ground, Inputs),
        (staging, frame): (&mut Staging, u32),
    ) -> Result<Drape, Fault> {
        let Reach { quad, join, waypoint, mark, .. } = inputs.reach;
        let [quad, join, waypoint, mark] =
            [quad, join, waypoint, mark].map(|reach| reach * inputs.scale * MARGIN);
        let mut drape = Drape { marks: None, bounds: Bounds::EMPTY, instance_count: 0, inputs };
        let mut builder_for = |points: &[Vec3], reach, used: usize| {
            let room = MOST_INSTANCES.saturating_sub(self.instance_count + used);
            FootprintBuilder::new(
                (points, reach),
                (ground, inputs.lift),
                (&mut self.terrain, staging),
                room,
            )
        };
        let (line, chunk_count) = (path.line(), strip.chunks.len());
        for (index, chunk) in strip.chunks.iter_mut().enumerate() {
            if chunk.footprint.is_none() {
                let segments = path.points.chunk_segments(index, line.segment_count());
                let points =
                    (segments.start..=segments.end).map(|at| line.points[line.point_index(at)]);
                let points: Vec<Vec3> =
                    points.map(|point| inputs.world_from_points.transform_point3(point)).collect();
                let mut builder =
                    builder_for(&points, quad.max(join).max(waypoint), drape.instance_count)?;
                for ((at, segment), &[start, end]) in
                    (0..).zip(segments).zip(points.array_windows())
                {
                    builder.add(Primitive::Quad, at, [start, end], quad)?;
                    builder.add(
                        Primitive::Join,
                        at,
                        [start; 2],
                        line.before(segment).map_or(0.0, |_| join),
                    )?;
                }
                let ends_path = index + 1 == chunk_count && !line.closed && line.points.len() > 1;
                for (at, &point) in (0..).zip(&points[..points.len() - usize::from(!ends_path)]) {
                    builder.add(Primitive::Mark, at, [point; 2], waypoint)?;
                }
                (chunk.footprint, chunk.built_in) = (Some(Box::new(builder.footprint)), frame);
            }
            chunk.footprint.iter().for_each(|footprint| drape.include(footprint));
        }

        let marks = (0..)
            .zip(marks)
            .filter_map(|(end, at)| Some((end, inputs.world_from_points.transform_point3(at?))));
        let (ends, centres): (Vec<u32>, Vec<Vec3>) = marks.unzip();
        if !ends.is_empty() {
            let mut builder = builder_for(&centres, mark, drape.instance_count)?;
            for (end, centre) in ends.into_iter().zip(centres) {
                builder.add(
                    Primitive::Mark,
                    KIND_END_MARK << INSTANCE_KIND_SHIFT | end,
                    [centre; 2],
                    mark,
                )?;
            }
            drape.include(&builder.footprint);
            drape.marks = Some(builder.footprint);
        }
        self.instance_count += drape.instance_count;
        Ok(drape)
    }
}

impl Drape {
    fn include(&mut self, footprint: &Footprint) {
        self.instance_count += footprint.instance_count();
        self.bounds = self.bounds.union(footprint.bounds);
    }
}

pub(super) fn update_drapes(
    draped: Query<(&WidePath, &DrapeOn)>,
    grounds: Query<(Ref<Ground>, Option<&DrapedPaths>)>,
    mut removed_grounds: RemovedComponents<Ground>,
    (drapes, mut strips, mut paths): (ResMut<Drapes>, ResMut<Strips>, ResMut<RenderPaths>),
    (styles, looks, mut staging): (Res<Styles>, Res<Looks>, ResMut<Staging>),
) {
    let _span = trace_span!("drapes").entered();
    let drapes = drapes.into_inner();
    drapes
        .of
        .sync_slots(&paths, |old| drapes.instance_count -= old.map_or(0, |old| old.instance_count));

    let may_have_waste =
        removed_grounds.read().count() > 0 || grounds.iter().any(|(ground, _)| ground.is_changed());
    let is_afresh = may_have_waste && drapes.terrain.sweep();
    let changed = grounds.iter().filter(|(ground, _)| is_afresh || ground.is_changed());
    for entity in changed.filter_map(|(_, draped)| draped).flat_map(RelationshipTarget::iter) {
        paths.slot(entity).inspect(|&slot| paths.mark_dirty(slot, Stage::Drape));
    }

    for slot in paths.take_dirty(Stage::Drape) {
        let (style, strip, old) = (&styles.of[slot], &mut strips.of[slot], drapes.of[slot].take());
        drapes.instance_count -= old.as_ref().map_or(0, |old| old.instance_count);
        let is_current = style.is_visible && paths.is_valid_before(slot, Stage::Drape);
        let job = draped.get(paths.entities[slot.0 as usize]).ok().filter(|_| is_current).and_then(
            |(path, on)| {
                let (ground, own) =
                    (grounds.get(on.0).ok()?.0.into_inner(), looks.of[slot].as_ref()?);
                let inputs = Inputs {
                    ground_revision: ground.revision,
                    terrain_generation: drapes.terrain.generation,
                    world_from_points: style.world_from_points,
                    scale: style.scale,
                    lift: path.lift(style.world_from_points.y_axis),
                    reach: own.reach,
                };
                Some((path, mark_positions(&looks, own.row, strip.level()), ground, inputs))
            },
        );
        let forget_footprints =
            |strip: &mut Strip| strip.chunks.iter_mut().for_each(|chunk| chunk.footprint = None);
        if old.is_some_and(|old| Some(old.inputs) != job.map(|(.., inputs)| inputs)) {
            forget_footprints(strip);
        }
        let drape = job.map(|(path, marks, ground, inputs)| {
            drapes.drape((path, strip, marks), (ground, inputs), (&mut staging, paths.frame))
        });
        let outcome = drape.transpose().map(|drape| drapes.of[slot] = drape.map(Box::new));
        paths.report(slot, Stage::Drape, outcome.inspect_err(|_| forget_footprints(strip)));
        paths.mark_dirty(slot, Stage::Listing);
    }
}
