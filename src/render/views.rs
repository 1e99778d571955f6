//! Culls the draw list's clusters for each camera, and picks their LOD. This is all the work that a
//! camera's move causes.

pub(super) mod passes;

use core::ops::Range;

use bevy::{
    camera::visibility::RenderLayers, ecs::entity::EntityHashMap, log::trace_span, prelude::*,
};

use super::{
    draw_list::{
        DrawList,
        batch::{Batch, Cluster},
        lods::{CHUNKS_SIMPLIFIED_IN_A_FRAME, LodMaker, level_for},
    },
    frustum::{Cameras, FrustumHit, ViewFrustum},
    layout::{PRIMITIVES, Primitive},
    ranking::Ranking,
    stats::WidePathStats,
    variant::Variant,
};
use passes::{Draw, VisibleBatch};

/// PassUniforms this many instances that are out of view costs less than a further draw.
const LONGEST_GAP: u32 = 256;

/// All that the render world needs to draw one camera's paths.
pub(super) struct ViewDraws {
    pub draws: Vec<Draw>,
    /// Each with one of its paths, to name in a warning.
    pub variants: Vec<(Variant, Entity)>,
    /// Depth keys are shifted up by this many bits.
    pub key_shift: u32,
    /// How many levels of water it looks down on.
    pub waters_below: usize,
}

/// A cluster in view.
struct Visible {
    batch: usize,
    cluster: usize,
    hit: FrustumHit,
}

pub(super) fn cull_views(
    (cameras, ranking): (Res<Cameras>, Res<Ranking>),
    (mut list, mut lods): (ResMut<DrawList>, LodMaker),
) -> (EntityHashMap<ViewDraws>, WidePathStats) {
    let _span = trace_span!("views").entered();
    let (mut stats, mut budget) = (WidePathStats::default(), CHUNKS_SIMPLIFIED_IN_A_FRAME);
    let views = cameras.0.iter().map(|(camera, frustum, layers)| {
        let visible = cull(&list, frustum, layers);
        let wanted = visible
            .iter()
            .map(|seen| (seen.batch, seen.cluster, level_for(seen.hit.pixels_per_unit)));
        let frame = lods.scene.paths.frame;
        let wanted = wanted.filter(|&(batch, cluster, level)| {
            list.batches[batch].clusters[cluster].wants_lod(level, frame)
        });
        let wanted: Vec<_> = wanted.collect();
        lods.make(&mut list, &wanted, &mut budget);
        (*camera, view_draws(&list, &visible, frustum, &ranking, &mut stats))
    });
    (views.collect(), stats)
}

/// The clusters in view, in the order of their batches.
fn cull(list: &DrawList, frustum: &ViewFrustum, layers: &RenderLayers) -> Vec<Visible> {
    let mut visible = Vec::new();
    for (key, &batch) in &list.batch_indices {
        if layers.intersects(key.render_layers.as_deref().unwrap_or_default()) {
            let (batch, clusters) = (batch as usize, list.batches[batch as usize].clusters.iter());
            let clusters = clusters.enumerate().filter(|(_, cluster)| cluster.listed > 0);
            visible.extend(clusters.filter_map(|(cluster, Cluster { extent, .. })| {
                Some(Visible {
                    batch,
                    cluster,
                    hit: frustum.test(extent.bounds, extent.margin_pixels)?,
                })
            }));
        }
    }
    visible
}

fn view_draws(
    list: &DrawList,
    visible: &[Visible],
    frustum: &ViewFrustum,
    ranking: &Ranking,
    stats: &mut WidePathStats,
) -> ViewDraws {
    let waters_below = ranking.water_levels.partition_point(|&level| level < frustum.eye.y);
    let (mut variants, mut variant_indices) =
        (Vec::new(), bevy::platform::collections::HashMap::new());
    let batches = visible.chunk_by(|a, b| a.batch == b.batch).map(|visible| {
        let batch @ Batch { key, example, .. } = &list.batches[visible[0].batch];
        let variant = *variant_indices.entry(key.variant).or_insert_with(|| {
            variants.push((key.variant, *example));
            variants.len() - 1
        });
        let mut instances: [Vec<Range<u32>>; 3] = default();
        visible
            .iter()
            .for_each(|seen| add_cluster(list, batch, seen, frustum, &mut instances, stats));
        VisibleBatch { key, tier: key.order.tier.min(waters_below as u8), variant, instances }
    });
    let draws = passes::order(batches.collect(), &ranking.bands, frustum.horizon);
    stats.draws += draws.len();
    // Planes that are not level agree only roughly, so their keys must lie farther apart.
    let room =
        if ranking.has_slopes { frustum.slope_key_budget / (ranking.key_count + 1) } else { 0 };
    ViewDraws { draws, variants, key_shift: room.max(1).ilog2(), waters_below }
}

/// Adds the GPU instances of a cluster's members that are in view.
fn add_cluster(
    list: &DrawList,
    batch: &Batch,
    seen: &Visible,
    frustum: &ViewFrustum,
    instances: &mut [Vec<Range<u32>>; 3],
    stats: &mut WidePathStats,
) {
    let (cluster, FrustumHit { pixels_per_unit, is_fully_inside }) =
        (&batch.clusters[seen.cluster], seen.hit);
    let (starts, words) =
        (&cluster.list(level_for(pixels_per_unit)).starts, batch.key.words_per_instance());
    // Whether anything of this cluster has been added, for each primitive.
    let mut is_begun = [false; 3];
    let mut add = |members: Range<usize>, needs_joins: bool| {
        for primitive in
            PRIMITIVES.into_iter().filter(|&primitive| needs_joins || primitive != Primitive::Join)
        {
            let (at, together) = (primitive as usize, primitive.per_gpu_instance());
            let [start, end] =
                [members.start, members.end].map(|member| starts[member][at] / words);
            if start == end {
                continue;
            }
            *if primitive == Primitive::Quad { &mut stats.quads } else { &mut stats.discs } +=
                (end - start) as usize;
            let (start, end) = (start / together, end.div_ceil(together));
            let is_in_cluster = core::mem::replace(&mut is_begun[at], true);
            match instances[at].last_mut() {
                Some(last)
                    if last.end == start
                        || (is_in_cluster && start <= last.end + LONGEST_GAP / together) =>
                {
                    last.end = end
                }
                _ => instances[at].push(start..end),
            }
        }
    };
    let needs_joins = pixels_per_unit >= cluster.extent.min_zoom_for_joins;
    if is_fully_inside {
        return add(0..cluster.members.len(), needs_joins);
    }
    for (place, member) in
        cluster.members.iter().map(|&index| &list.members[index as usize]).enumerate()
    {
        if member.is_listed()
            && frustum.test(member.extent.bounds, member.extent.margin_pixels).is_some()
        {
            add(place..place + 1, needs_joins);
        }
    }
}
