//! Everything that touches Bevy's render internals: the systems, uploads, pipelines and draws.

mod bindings;
mod draw;
mod pipelines;
mod storage;
mod transmission;
mod uploads;
mod water;

use bevy::{
    camera::{MainPassResolutionOverride, visibility::RenderLayers},
    core_pipeline::{
        Core3d, Core3dSystems,
        core_3d::{Transparent3d, main_opaque_pass_3d},
    },
    pbr::{Transmissive3d, ViewKeyCache, main_transmissive_pass_3d},
    platform::collections::{HashMap, HashSet},
    prelude::*,
    render::{
        Extract, GpuResourceAppExt, Render, RenderSystems,
        render_phase::{
            AddRenderCommand, DrawFunctions, ViewSortedRenderPhases, sort_phase_system,
        },
        renderer::{RenderDevice, RenderQueue},
        view::{ExtractedView, RetainedViewEntity},
    },
};

use super::{
    plan::{Outlook, sight::Sight},
    stats::{SharedStats, WidePathStats},
    store::{Store, changes::Changes, record::Record},
};
use bindings::{Binder, Passes};
use draw::DrawPaths;
use pipelines::SpecializedPipelines;
use uploads::{Textures, View};
use water::Waters;

pub(super) fn add_to(render_app: &mut SubApp) {
    render_app
        .init_gpu_resource::<Store>()
        .init_gpu_resource::<Textures>()
        .init_gpu_resource::<Views>()
        .init_gpu_resource::<Passes>()
        .init_gpu_resource::<SpecializedPipelines>()
        .add_render_command::<Transparent3d, DrawPaths>()
        .init_resource::<Waters>()
        .add_systems(
            ExtractSchedule,
            (rebuild_changed_paths, water::find_waters.run_if(water::may_have_water)),
        )
        .add_systems(
            Render,
            (
                plan_views
                    .pipe(queue_views)
                    .pipe(report_bad_images)
                    .after(RenderSystems::QueueMeshes)
                    .in_set(RenderSystems::Queue),
                water::lay_waters_between_tiers
                    .run_if(water::has_water)
                    .after(sort_phase_system::<Transparent3d>)
                    .in_set(RenderSystems::PhaseSort),
            ),
        )
        .add_systems(
            Core3d,
            transmission::draw_covered_tiers
                .after(main_opaque_pass_3d)
                .before(main_transmissive_pass_3d)
                .in_set(Core3dSystems::MainPass),
        );
}

impl FromWorld for Store {
    fn from_world(world: &mut World) -> Self {
        Self::new(world.resource())
    }
}

#[derive(Resource, Default)]
struct Views(HashMap<RetainedViewEntity, View>);

fn rebuild_changed_paths(mut store: ResMut<Store>, mut changes: Extract<Changes>) {
    changes.apply(&mut store);
}

fn plan_views(
    cameras: Query<(&ExtractedView, Option<&RenderLayers>, Option<&MainPassResolutionOverride>)>,
    (phases, waters): (Res<ViewSortedRenderPhases<Transparent3d>>, Res<Waters>),
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    mut store: ResMut<Store>,
    mut textures: ResMut<Textures>,
    mut views: ResMut<Views>,
) {
    textures.follow(&mut store.tables, &device, &queue);
    let mut old_views = core::mem::take(&mut views.0);
    for (camera, render_layers, resolution) in &cameras {
        let id = camera.retained_view_entity;
        if !phases.contains_key(&id) {
            continue;
        }
        let mut view = old_views.remove(&id).unwrap_or_else(|| View::new(&device));
        let size = resolution.map_or(camera.viewport.zw(), |resolution| resolution.0);
        let outlook = Outlook {
            sight: Sight::new(camera.clip_from_view, &camera.world_from_view, size),
            render_layers: render_layers.cloned().unwrap_or_default(),
            water_levels: waters.levels_below(camera.world_from_view.translation().y),
        };
        if view.plan.update(&mut store, outlook) {
            view.upload_plan(&device, &queue);
        }
        views.0.insert(id, view);
    }
}

fn queue_views(
    mut views: ResMut<Views>,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    (transmissive, waters): (Res<ViewSortedRenderPhases<Transmissive3d>>, Res<Waters>),
    (view_keys, draw_functions): (Res<ViewKeyCache>, Res<DrawFunctions<Transparent3d>>),
    mut binder: Binder,
    (store, textures): (Res<Store>, Res<Textures>),
    shared_stats: Res<SharedStats>,
) {
    binder.write_passes(store.tables.ticks);
    let mut stats = WidePathStats {
        geometry_bytes_uploaded: textures.strip_bytes_uploaded,
        gpu_bytes: textures.bytes(),
        ..default()
    };
    let draw_function = draw_functions.read().id::<DrawPaths>();
    for (id, view) in &mut views.0 {
        let (Some(phase), Some(&key)) = (phases.get_mut(id), view_keys.get(id)) else { continue };
        // The two built-in skins are in every plan, so that a first path or look shows at once.
        view.skins = view.plan.skins().iter().map(|skin| binder.bind(key, skin, view)).collect();
        let highest_covered = transmissive.get(id).and_then(|meshes| {
            let (levels, pipelines) = (view.plan.water_levels(), &binder.pipelines.cache);
            transmission::highest_covered_tier(meshes, &waters, levels, pipelines)
        });
        view.covered_tiers = default();
        for &tier in &view.plan.tiers {
            let is_covered = Some(tier.into()) <= highest_covered;
            let phase = if is_covered { &mut view.covered_tiers } else { &mut *phase };
            water::add_tier(phase, tier, draw_function);
        }
        stats.count(&view.plan);
        stats.gpu_bytes += view.bytes();
    }
    shared_stats.publish(stats);
}

/// Warns once of each image that paths in view cannot be drawn with.
fn report_bad_images(
    (views, store, assets): (Res<Views>, Res<Store>, Res<AssetServer>),
    binder: Binder,
    mut reported: Local<HashSet<AssetId<Image>>>,
) {
    reported.retain(|&image| binder.fault_of(image).is_some());
    for image in views.0.values().flat_map(|view| view.plan.skins()).filter_map(|skin| skin.image) {
        let Some(fault) = binder.fault_of(image).filter(|_| reported.insert(image)) else {
            continue;
        };
        let file = assets.get_path(image).map(|file| format!(", {file},")).unwrap_or_default();
        let shows_it = |record: &&Record| {
            record.styled.as_ref().is_some_and(|styled| styled.skin.image == Some(image))
        };
        if let Some(Record { entity, .. }) = store.records().iter().flatten().find(shows_it) {
            warn!("the WidePath of entity {entity} is not drawn: its PathImage{file} {fault}");
        }
    }
}
