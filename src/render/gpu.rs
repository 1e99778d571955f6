//! Everything that touches Bevy's render internals: uploads, pipelines and the draw command.

mod draw;
mod pipelines;
mod storage;
mod water;

use bevy::{
    camera::visibility::RenderLayers,
    core_pipeline::core_3d::Transparent3d,
    pbr::ViewKeyCache,
    platform::collections::HashMap,
    prelude::*,
    render::{
        GpuResourceAppExt, Render, RenderSystems,
        render_asset::RenderAssets,
        render_phase::{
            AddRenderCommand, DrawFunctionId, DrawFunctions, ViewSortedRenderPhases,
            sort_phase_system,
        },
        render_resource::*,
        renderer::{RenderDevice, RenderQueue},
        texture::{FallbackImage, GpuImage},
        view::{ExtractedView, RetainedViewEntity},
    },
};

use super::{
    layout::{ROW_TEXELS, TICKS_PER_SECOND, Texel},
    plan::{
        Outlook, Plan,
        draws::{PARTS, Pass},
        sight::Sight,
    },
    stats::{SharedStats, WidePathStats},
    store::Store,
};
use draw::DrawPaths;
use pipelines::{Pipelines, SpecializedPipelines};
use storage::{InstanceBuffer, TexelTexture};
use water::Waters;

/// The alignment that any device accepts for the offset of a uniform.
const PASS_STRIDE: u32 = 256;
const PASSES: [Pass; 4] = [Pass::Cores, Pass::Claim, Pass::Paint, Pass::Hidden];

pub(super) fn add_to(render_app: &mut SubApp) {
    render_app
        .init_gpu_resource::<Store>()
        .init_gpu_resource::<GpuPaths>()
        .init_gpu_resource::<SpecializedPipelines>()
        .add_render_command::<Transparent3d, DrawPaths>()
        .init_resource::<Waters>()
        .add_systems(ExtractSchedule, water::find_waters.run_if(water::may_have_water))
        .add_systems(
            Render,
            (
                upload_tables.pipe(queue_views).in_set(RenderSystems::Queue),
                water::lay_waters_between_tiers
                    .run_if(water::may_have_water)
                    .after(sort_phase_system::<Transparent3d>)
                    .in_set(RenderSystems::PhaseSort),
            ),
        );
}

#[derive(Resource)]
struct GpuPaths {
    strips: TexelTexture,
    styles: TexelTexture,
    looks: TexelTexture,
    stretches: TexelTexture,
    terrain: TexelTexture,
    /// For each pass, its number and the time.
    passes: Buffer,
    views: HashMap<RetainedViewEntity, GpuView>,
    geometry_bytes_uploaded: usize,
}

struct GpuView {
    plan: Plan,
    runs: TexelTexture,
    /// For quads and for discs.
    items: [InstanceBuffer; 2],
    facets: [InstanceBuffer; 2],
    draw_function: DrawFunctionId,
    /// For each of the plan's skins, once it is ready.
    skins: Vec<Option<GpuSkin>>,
}

struct GpuSkin {
    /// For quads and for discs.
    pipelines: [CachedRenderPipelineId; 2],
    hidden_pipelines: Option<[CachedRenderPipelineId; 2]>,
    tables: BindGroup,
}

impl FromWorld for GpuPaths {
    fn from_world(world: &mut World) -> Self {
        let device = world.resource::<RenderDevice>();
        Self {
            strips: TexelTexture::new("wide_path_strips", 1, device),
            styles: TexelTexture::new("wide_path_styles", 1, device),
            looks: TexelTexture::new("wide_path_looks", 1, device),
            stretches: TexelTexture::new("wide_path_stretches", 1, device),
            terrain: TexelTexture::new("wide_path_terrain", 1, device),
            passes: device.create_buffer(&BufferDescriptor {
                label: Some("wide_path_passes"),
                size: PASSES.len() as u64 * u64::from(PASS_STRIDE),
                usage: BufferUsages::UNIFORM | BufferUsages::COPY_DST,
                mapped_at_creation: false,
            }),
            views: HashMap::new(),
            geometry_bytes_uploaded: 0,
        }
    }
}

impl GpuView {
    fn new(draw_function: DrawFunctionId, device: &RenderDevice) -> Self {
        Self {
            plan: Plan::default(),
            runs: TexelTexture::new("wide_path_runs", 1, device),
            items: [(); 2].map(|()| InstanceBuffer::new(1, device)),
            facets: [(); 2].map(|()| InstanceBuffer::new(1, device)),
            draw_function,
            skins: Vec::new(),
        }
    }

    fn upload_plan(&mut self, device: &RenderDevice, queue: &RenderQueue) {
        let lines = (self.plan.runs.len() as u32).div_ceil(ROW_TEXELS);
        self.plan.runs.resize((lines * ROW_TEXELS) as usize, Texel::default());
        self.runs.fit(lines, device, queue);
        self.runs.write(0, &self.plan.runs, queue);
        for (part, list) in self.plan.items.take_changes().into_iter().flatten().enumerate() {
            self.items[part].write(&list.items, device, queue);
            self.facets[part].write(&list.facets, device, queue);
        }
    }
}

fn upload_tables(
    mut store: ResMut<Store>,
    gpu: ResMut<GpuPaths>,
    time: Res<Time>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    let (tables, gpu) = (&mut store.tables, gpu.into_inner());
    gpu.strips.fit(tables.pool.lines(), &device, &queue);
    gpu.geometry_bytes_uploaded = tables.pool.upload(&gpu.strips.texture, &queue);
    gpu.styles.follow(&mut tables.styles, &device, &queue);
    gpu.looks.follow(&mut tables.looks, &device, &queue);
    gpu.stretches.follow(&mut tables.stretches, &device, &queue);
    gpu.terrain.fit(tables.terrain.lines(), &device, &queue);
    tables.terrain.take_changes(|line, texels| gpu.terrain.write(line, texels, &queue));

    let ticks = (time.elapsed_secs_f64() * TICKS_PER_SECOND) as u64 as u32;
    let passes = PASSES.map(|pass| {
        let mut uniform = [0; PASS_STRIDE as usize / size_of::<u32>()];
        (uniform[0], uniform[1]) = (pass as u32, ticks);
        uniform
    });
    queue.write_buffer(&gpu.passes, 0, bytemuck::cast_slice(&passes));
}

#[expect(clippy::too_many_arguments, reason = "a system's parameters")]
fn queue_views(
    views: Query<(&ExtractedView, Option<&RenderLayers>)>,
    (view_keys, draw_functions): (Res<ViewKeyCache>, Res<DrawFunctions<Transparent3d>>),
    mut phases: ResMut<ViewSortedRenderPhases<Transparent3d>>,
    mut store: ResMut<Store>,
    gpu: ResMut<GpuPaths>,
    mut pipelines: Pipelines,
    (images, fallback_image): (Res<RenderAssets<GpuImage>>, Res<FallbackImage>),
    (device, queue): (Res<RenderDevice>, Res<RenderQueue>),
    (shared_stats, waters): (Res<SharedStats>, Res<Waters>),
) {
    let gpu = gpu.into_inner();
    let layout = pipelines.cache.get_bind_group_layout(&pipelines::tables_layout());
    let mut old_views = core::mem::take(&mut gpu.views);
    let mut stats = WidePathStats {
        geometry_bytes_uploaded: gpu.geometry_bytes_uploaded,
        gpu_bytes: [&gpu.strips, &gpu.styles, &gpu.looks, &gpu.stretches, &gpu.terrain]
            .map(TexelTexture::bytes)
            .iter()
            .sum(),
        ..default()
    };

    let draw_function = draw_functions.read().id::<DrawPaths>();
    for (view, render_layers) in &views {
        let id = view.retained_view_entity;
        let (Some(phase), Some(&view_key)) = (phases.get_mut(&id), view_keys.get(&id)) else {
            continue;
        };
        let mut gpu_view =
            old_views.remove(&id).unwrap_or_else(|| GpuView::new(draw_function, &device));
        let outlook = Outlook {
            sight: Sight::new(view.clip_from_view, &view.world_from_view, view.viewport.zw()),
            render_layers: render_layers.cloned().unwrap_or_default(),
            water_levels: waters.levels_below(view.world_from_view.translation().y),
        };
        if gpu_view.plan.update(&mut store, outlook) {
            gpu_view.upload_plan(&device, &queue);
        }

        // The two built-in skins are always asked for, so that a first path or look shows at once.
        let skins = gpu_view.plan.skins.iter().map(|skin| {
            let mut for_both_parts = |is_hidden| {
                let [quads, discs] =
                    PARTS.map(|part| pipelines.get(view_key, skin, part, is_hidden));
                Some([quads?, discs?])
            };
            let image = skin.image.map_or(Some(&fallback_image.d2), |image| images.get(image))?;
            let entries = BindGroupEntries::sequential((
                BufferBinding {
                    buffer: &gpu.passes,
                    offset: 0,
                    size: BufferSize::new(size_of::<Texel>() as u64),
                },
                &gpu.strips.view,
                &gpu.styles.view,
                &gpu.looks.view,
                &gpu_view.runs.view,
                &image.texture_view,
                &image.sampler,
                &gpu.stretches.view,
                &gpu.terrain.view,
            ));
            Some(GpuSkin {
                pipelines: for_both_parts(false)?,
                hidden_pipelines: skin.shows_hidden_part.then(|| for_both_parts(true)).flatten(),
                tables: device.create_bind_group("wide_path_tables", &layout, &entries),
            })
        });
        gpu_view.skins = skins.collect();

        for &tier in &gpu_view.plan.tiers {
            water::add_tier(phase, tier, draw_function);
        }
        stats.count(&gpu_view.plan);
        stats.gpu_bytes += gpu_view.runs.bytes()
            + gpu_view
                .items
                .iter()
                .chain(&gpu_view.facets)
                .map(|items| items.0.size() as usize)
                .sum::<usize>();
        gpu.views.insert(id, gpu_view);
    }
    shared_stats.publish(stats);
}
