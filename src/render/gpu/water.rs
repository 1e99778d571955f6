//! Orders paths among other translucent things.
//!
//! A path writes depth, so it hides whatever lies beneath it and is drawn later. Paths therefore come
//! first, which lets smoke cover them, except that water comes before the paths on top of it.

use bevy::{
    camera::primitives::Aabb,
    core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d},
    pbr::Transmissive3d,
    prelude::*,
    render::{
        Extract,
        render_phase::{
            DrawFunctionId, PhaseItemExtraIndex, SortedRenderPhase, ViewSortedRenderPhases,
        },
        render_resource::CachedRenderPipelineId,
        sync_world::{MainEntity, MainEntityHashMap, MainEntityHashSet},
    },
};

use super::bindings::BoundViews;

/// A translucent mesh counts as water if it is this many times as wide as it is high.
const LEAST_FLATNESS: f32 = 20.0;
/// Each level can add draws, so only those of the widest waters count.
const MOST_LEVELS: usize = 8;
/// Marks the items that draw paths. No game reaches this index, and gizmos use the placeholder's.
const TIER_OWNER: Entity = Entity::from_raw_u32(u32::MAX - 2).unwrap();

/// For each mesh that is water, the index of its level.
#[derive(Resource, Default)]
pub(super) struct Waters {
    /// Among the levels that this frame's draws were made for.
    current: MainEntityHashMap<usize>,
    /// Among those that the next frame's will be.
    next: MainEntityHashMap<usize>,
}

impl Waters {
    /// Which of the lowest `levels` a mesh lies at, if it is water.
    pub fn level_index(&self, mesh: MainEntity, levels: usize) -> Option<usize> {
        self.current.get(&mesh).copied().filter(|&index| index < levels)
    }
}

pub(super) fn has_water(waters: Res<Waters>) -> bool {
    !waters.current.is_empty()
}

/// Returns the levels of water, the lowest first. It looks only at the translucent meshes of the last
/// frame, since there may be very many others.
pub(super) fn find_waters(
    meshes: Extract<Query<(&Aabb, &GlobalTransform)>>,
    phases: Res<ViewSortedRenderPhases<Transparent3d>>,
    transmissive: Res<ViewSortedRenderPhases<Transmissive3d>>,
    (views, mut waters): (Res<BoundViews>, ResMut<Waters>),
) -> Vec<f32> {
    let with_paths = views.0.iter().filter(|(_, view)| !view.draws.is_empty()).map(|(id, _)| id);
    let translucent = with_paths.flat_map(|id| {
        let blended = phases.get(id).into_iter().flat_map(|phase| phase.items.keys());
        blended.chain(transmissive.get(id).into_iter().flat_map(|phase| phase.items.keys()))
    });
    // Water that leaves the view is remembered, since a change of levels moves paths between batches.
    let candidates: MainEntityHashSet =
        translucent.map(|&(_, mesh)| mesh).chain(waters.next.keys().copied()).collect();
    let found = candidates.into_iter().filter_map(|entity| {
        let (bounds, transform) = meshes.get(entity.id()).ok()?;
        let half_size = transform.affine().matrix3.abs() * bounds.half_extents;
        let (width, level) =
            (half_size.xz().min_element(), transform.affine().transform_point3a(bounds.center).y);
        (width > LEAST_FLATNESS * half_size.y).then_some((entity, width, level))
    });
    let mut found: Vec<(MainEntity, f32, f32)> = found.collect();
    found.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.2.total_cmp(&b.2)));
    let mut levels = Vec::new();
    for &(.., level) in &found {
        if levels.len() < MOST_LEVELS && !levels.contains(&level) {
            levels.push(level);
        }
    }
    levels.sort_by(f32::total_cmp);
    let indices = found
        .iter()
        .filter_map(|&(mesh, _, own)| Some((mesh, levels.iter().position(|&level| level == own)?)));
    waters.current = core::mem::replace(&mut waters.next, indices.collect());
    levels
}

/// Adds the item that draws the paths which lie above `tier` levels of water.
pub(super) fn add_tier(
    phase: &mut SortedRenderPhase<Transparent3d>,
    tier: u8,
    draw_function: DrawFunctionId,
) {
    phase.add_transient(Transparent3d {
        // Despite its name this sorts first.
        sorting_info: TransparentSortingInfo3d::AlwaysOnTop,
        distance: 0.0,
        pipeline: CachedRenderPipelineId::INVALID,
        entity: (
            Entity::from_raw_u32(tier.into()).expect("only the highest index is invalid"),
            TIER_OWNER.into(),
        ),
        draw_function,
        batch_range: 0..1,
        extra_index: PhaseItemExtraIndex::None,
        indexed: true,
    });
}

pub(super) fn tier_of(item: &Transparent3d) -> Option<u8> {
    (item.entity.1 == MainEntity::from(TIER_OWNER)).then(|| item.entity.0.index_u32() as u8)
}

pub(super) fn lay_waters_between_tiers(
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    views: Res<BoundViews>,
    waters: Res<Waters>,
) {
    for (id, view) in &views.0 {
        let top = view.draws.last().map(|last| usize::from(last.draw.tier));
        let (Some(phase), Some(levels @ 1..)) = (phases.get_mut(id), top) else { continue };
        phase.items.sort_by_cached_key(|(_, entity), item| {
            let water = waters.level_index(*entity, levels);
            tier_of(item)
                .map(|tier| 2 * usize::from(tier))
                .or(water.map(|level| 2 * level + 1))
                .unwrap_or(usize::MAX)
        });
    }
}
