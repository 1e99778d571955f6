//! Culls the draw list's clusters for each camera, and picks their LOD. This is all the work that a
//! camera's move causes.

pub(super) mod passes;

use core::ops::Range;

use bevy::{ecs::entity::EntityHashMap, log::trace_span, prelude::*};

use super::{
    draw_list::{DrawList, batch::Batch, member::Member, writer::InstanceWriter},
    frustum::{Cameras, ViewFrustum},
    layout::{PRIMITIVES, Primitive},
    ranking::Ranking,
    stats::WidePathStats,
};
use passes::{Draw, VisibleBatch};

/// Drawing this many instances that are out of view costs less than a further draw.
const LONGEST_GAP: u32 = 256;

/// All that the render world needs to draw one camera's paths.
pub(super) struct ViewDraws {
    pub draws: Vec<Draw>,
    /// Depth keys are shifted up by this many bits.
    pub key_shift: u32,
    /// How many levels of water it looks down on.
    pub waters_below: usize,
}

pub(super) fn cull_views(
    (cameras, ranking, list): (Cameras, Res<Ranking>, ResMut<DrawList>),
    mut writer: InstanceWriter,
) -> (EntityHashMap<ViewDraws>, WidePathStats) {
    let _span = trace_span!("views").entered();
    let (DrawList { batches, batch_indices, .. }, mut stats) = (list.into_inner(), default());
    *writer.simplified = 0;
    let views = cameras.iter().map(|(camera, frustum, layers)| {
        let waters_below = ranking.water_levels.partition_point(|&level| level < frustum.eye.y);
        let visible = batch_indices.iter().filter_map(|(key, &index)| {
            let batch = &mut batches[index as usize];
            let instances = (layers.intersects(key.render_layers.as_deref().unwrap_or_default()))
                .then(|| cull(batch, index, &frustum, &mut writer, &mut stats))
                .filter(|all| all.iter().any(|ranges| !ranges.is_empty()))?;
            let tier = key.order.tier.min(waters_below as u8);
            Some(VisibleBatch { key, tier, example: batch.example, instances })
        });
        let draws = passes::order(visible.collect(), &ranking.bands, frustum.horizon);
        stats.draws += draws.iter().map(|draw| draw.instances.len()).sum::<usize>();
        // Planes that are not level agree only roughly, so their keys must lie farther apart.
        let room = frustum.slope_key_budget / (ranking.key_count + 1);
        let key_shift = if ranking.has_slopes { room.max(1).ilog2() } else { 0 };
        (camera, ViewDraws { draws, key_shift, waters_below })
    });
    (views.collect(), stats)
}

/// The GPU instances of a batch that are in view, by `Primitive`.
fn cull(
    batch: &mut Batch,
    index: u32,
    frustum: &ViewFrustum,
    writer: &mut InstanceWriter,
    stats: &mut WidePathStats,
) -> [Vec<Range<u32>>; 3] {
    let (mut instances, words) = (<[Vec<_>; 3]>::default(), batch.key.words_per_instance());
    let mut seen: Vec<Range<usize>> = Vec::new();
    for number in 0..batch.clusters.len() {
        let (cluster, id) = (&batch.clusters[number], [index, number as u32]);
        let (extent, members) = (cluster.extent, cluster.members.len());
        let hit = frustum.test(extent.bounds, extent.margin_pixels);
        let Some(hit) = hit.filter(|_| cluster.holes < members) else { continue };
        seen.clear();
        if hit.is_fully_inside {
            seen.push(0..members);
        } else {
            let is_seen = |&place: &usize| {
                writer.paths.listed(cluster.members[place], id).is_some_and(|(slot, index)| {
                    let bounds = Member::new(&writer.paths.all[slot], index).bounds();
                    frustum.test(bounds, extent.margin_pixels).is_some()
                })
            };
            seen.extend((0..members).filter(is_seen).map(|place| place..place + 1));
        }
        if seen.is_empty() {
            continue;
        }

        let starts = writer.list_for(batch, id, hit.pixels_per_unit);
        let needs_joins = hit.pixels_per_unit >= extent.min_zoom_for_joins;
        for primitive in PRIMITIVES.into_iter().filter(|&of| needs_joins || of != Primitive::Join) {
            let (at, together) = (primitive as usize, primitive.per_gpu_instance());
            let mut gap = 0;
            for places in &seen {
                let [start, end] =
                    [places.start, places.end].map(|place| starts[place][at] / words);
                *if primitive == Primitive::Quad { &mut stats.quads } else { &mut stats.discs } +=
                    (end - start) as usize;
                if start < end {
                    // Between clusters lie other lists, so only a gap within one can be drawn.
                    let gap = core::mem::replace(&mut gap, LONGEST_GAP / together);
                    passes::add(&mut instances[at], start / together..end.div_ceil(together), gap);
                }
            }
        }
    }
    // PointValues lie in the order in which views first wanted them.
    instances.iter_mut().for_each(|ranges| ranges.sort_by_key(|range| range.start));
    instances
}
