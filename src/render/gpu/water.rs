//! Orders paths among other translucent things.
//!
//! A path writes depth, so it hides whatever lies beneath it and is drawn later. Paths therefore come
//! first, which lets smoke cover them, except that water comes before the paths on top of it.

use bevy::{
    camera::primitives::Aabb,
    core_pipeline::core_3d::{Transparent3d, TransparentSortingInfo3d},
    math::Affine3A,
    pbr::Transmissive3d,
    prelude::*,
    render::{
        Extract,
        render_phase::{
            DrawFunctionId, PhaseItemExtraIndex, SortedRenderPhase, ViewSortedRenderPhases,
        },
        render_resource::CachedRenderPipelineId,
        sync_world::{MainEntity, MainEntityHashMap},
    },
};

use super::Views;

/// A translucent mesh counts as water if it is this many times as wide as it is high.
const LEAST_FLATNESS: f32 = 20.0;
/// Each level can add draws, so only those of the widest waters count.
const MOST_LEVELS: usize = 8;
/// Marks the items that draw paths. No game reaches this index, and gizmos use the placeholder's.
const TIER_OWNER: Entity = Entity::from_raw_u32(u32::MAX - 2).unwrap();

#[derive(Clone, Copy)]
struct Water {
    level: f32,
    width: f32,
}

#[derive(Resource, Default)]
pub(super) struct Waters(MainEntityHashMap<Water>);

/// Whether a view has both paths and other translucent things, or had water until now.
pub(super) fn may_have_water(
    phases: Res<ViewSortedRenderPhases<Transparent3d>>,
    transmissive: Res<ViewSortedRenderPhases<Transmissive3d>>,
    views: Res<Views>,
    waters: Res<Waters>,
) -> bool {
    let has_meshes = |id| {
        phases.get(id).is_some_and(|phase| phase.items.values().any(|item| tier_of(item).is_none()))
            || transmissive.get(id).is_some_and(|phase| !phase.items.is_empty())
    };
    has_water(waters)
        || views.0.iter().any(|(id, view)| !view.plan.tiers.is_empty() && has_meshes(id))
}

pub(super) fn has_water(waters: Res<Waters>) -> bool {
    !waters.0.is_empty()
}

/// Looks only at the translucent meshes of the last frame, since there may be very many others.
pub(super) fn find_waters(
    meshes: Extract<Query<(&Aabb, &GlobalTransform)>>,
    phases: Res<ViewSortedRenderPhases<Transparent3d>>,
    transmissive: Res<ViewSortedRenderPhases<Transmissive3d>>,
    mut waters: ResMut<Waters>,
) {
    waters.0.clear();
    let blended = phases.values().flat_map(|phase| phase.items.keys());
    for &(_, entity) in blended.chain(transmissive.values().flat_map(|phase| phase.items.keys())) {
        let Ok((bounds, transform)) = meshes.get(entity.id()) else { continue };
        let placing @ Affine3A { matrix3: axes, .. } = transform.affine();
        let half_size = axes.abs() * bounds.half_extents;
        let width = half_size.xz().min_element();
        if width > LEAST_FLATNESS * half_size.y {
            waters
                .0
                .insert(entity, Water { level: placing.transform_point3a(bounds.center).y, width });
        }
    }
}

impl Waters {
    /// The levels of the waters that an eye at `height` looks down on, the lowest first.
    pub fn levels_below(&self, height: f32) -> Vec<f32> {
        let mut waters: Vec<Water> =
            self.0.values().copied().filter(|water| water.level < height).collect();
        waters.sort_by(|a, b| b.width.total_cmp(&a.width).then(a.level.total_cmp(&b.level)));
        let mut levels = Vec::new();
        for water in waters {
            if levels.len() < MOST_LEVELS && !levels.contains(&water.level) {
                levels.push(water.level);
            }
        }
        levels.sort_by(f32::total_cmp);
        levels
    }

    /// Which of `levels` a mesh lies at, if it is water.
    pub fn level_index(&self, mesh: MainEntity, levels: &[f32]) -> Option<usize> {
        let water = self.0.get(&mesh)?;
        levels.iter().position(|&level| level == water.level)
    }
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
    views: Res<Views>,
    waters: Res<Waters>,
) {
    for (id, view) in &views.0 {
        let (Some(phase), Some(&top @ 1..)) = (phases.get_mut(id), view.plan.tiers.last()) else {
            continue;
        };
        let levels = &view.plan.water_levels()[..top.into()];
        phase.items.sort_by_cached_key(|(_, entity), item| {
            let water = waters.level_index(*entity, levels);
            tier_of(item)
                .map(|tier| 2 * usize::from(tier))
                .or(water.map(|level| 2 * level + 1))
                .unwrap_or(usize::MAX)
        });
    }
}
