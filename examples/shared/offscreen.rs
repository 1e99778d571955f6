//! Runs Bevy with no window, frame by frame, and reads its pictures back.

use std::{
    sync::mpsc,
    time::{Duration, Instant},
};

use bevy::{
    app::PluginGroupBuilder,
    asset::UnapprovedPathMode,
    camera::RenderTarget,
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
    render::{
        RenderApp, RenderPlugin,
        pipelined_rendering::PipelinedRenderingPlugin,
        render_resource::{
            CachedPipelineState, PipelineCache, PipelineDescriptor, PollType, TextureFormat,
        },
        renderer::{RenderAdapter, RenderAdapterInfo, RenderDevice, RenderInstance, RenderQueue},
        settings::RenderCreation,
        view::screenshot::{Screenshot, ScreenshotCaptured},
    },
    shader::ShaderCacheError,
    tasks::block_on,
    window::ExitCondition,
    winit::WinitPlugin,
};

/// Bevy's plugins, set so that each `App::update` draws one whole frame.
pub fn plugins(render_creation: RenderCreation) -> PluginGroupBuilder {
    DefaultPlugins
        .set(WindowPlugin {
            primary_window: None,
            exit_condition: ExitCondition::DontExit,
            ..default()
        })
        .set(RenderPlugin { render_creation, synchronous_pipeline_compilation: true, ..default() })
        .set(AssetPlugin { unapproved_path_mode: UnapprovedPathMode::Deny, ..default() })
        .disable::<WinitPlugin>()
        .disable::<PipelinedRenderingPlugin>()
}

/// A device that checks every call and draws nothing, with the limits of a desktop GPU.
pub fn no_op_device() -> RenderCreation {
    let unusable = wgpu::Features::TEXTURE_ADAPTER_SPECIFIC_FORMAT_FEATURES
        | wgpu::Features::MAPPABLE_PRIMARY_BUFFERS
        | wgpu::Features::TEXTURE_BINDING_ARRAY
        | wgpu::Features::BUFFER_BINDING_ARRAY
        | wgpu::Features::all_experimental_mask();
    let limits = wgpu::Limits {
        max_texture_dimension_2d: 16_384,
        max_buffer_size: 1 << 30,
        max_storage_buffer_binding_size: 1 << 30,
        max_storage_buffers_per_shader_stage: 64,
        max_storage_textures_per_shader_stage: 64,
        max_sampled_textures_per_shader_stage: 64,
        max_immediate_size: 256,
        ..default()
    };
    no_op_device_with(wgpu::Features::all() - unusable, limits)
}

/// A device that checks every call against these features and limits, and draws nothing.
pub fn no_op_device_with(
    required_features: wgpu::Features,
    required_limits: wgpu::Limits,
) -> RenderCreation {
    let mut descriptor = wgpu::InstanceDescriptor::new_without_display_handle();
    descriptor.backends = wgpu::Backends::NOOP;
    descriptor.flags = wgpu::InstanceFlags::empty();
    descriptor.backend_options.noop.enable = true;
    // The adapter's own limits overflow wgpu's validation of indirect draws.
    descriptor.backend_options.noop.limits = Some(required_limits.clone());
    let instance = wgpu::Instance::new(descriptor);
    let adapter =
        block_on(instance.request_adapter(&default())).expect("the no-op backend is compiled in");
    let descriptor = wgpu::DeviceDescriptor { required_features, required_limits, ..default() };
    let (device, queue) =
        block_on(adapter.request_device(&descriptor)).expect("the no-op adapter has a device");
    RenderCreation::manual(
        device.into(),
        RenderQueue::new(queue),
        RenderAdapterInfo::new(adapter.get_info()),
        RenderAdapter::new(adapter),
        RenderInstance::new(instance),
    )
}

/// Does what `App::run` does before the first frame.
pub fn start(app: &mut App) {
    while app.plugins_state() == bevy::app::PluginsState::Adding {
        bevy::tasks::tick_global_task_pools_on_main_thread();
    }
    app.finish();
    app.cleanup();
}

pub fn target(app: &mut App, size: UVec2) -> Handle<Image> {
    let image = Image::new_target_texture(size.x, size.y, TextureFormat::Rgba8UnormSrgb, None);
    app.world_mut().resource_mut::<Assets<Image>>().add(image)
}

/// A camera that leaves colours as they are given.
pub fn camera(target: &Handle<Image>) -> impl Bundle + use<> {
    (
        Camera3d::default(),
        RenderTarget::from(target.clone()),
        Tonemapping::None,
        DebandDither::Disabled,
    )
}

/// Draws one frame and waits for the GPU. A wgpu error only asks the app to exit, so look for that.
pub fn step(app: &mut App) -> Result {
    app.update();
    app.world().resource::<RenderDevice>().poll(PollType::wait_indefinitely())?;
    if app.should_exit().is_some() { Err("the renderer reported an error".into()) } else { Ok(()) }
}

/// Draws frames until every shader has loaded and compiled.
pub fn settle(app: &mut App) -> Result {
    const QUIET_FRAMES: u32 = 3;
    const PATIENCE: Duration = Duration::from_secs(60);
    let (mut quiet, start) = (0, Instant::now());
    while quiet < QUIET_FRAMES {
        step(app)?;
        quiet += 1;
        for pipeline in app.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines() {
            // Within WebGL2's limits, some of Bevy's compute pipelines wait for ever.
            if let PipelineDescriptor::RenderPipelineDescriptor(descriptor) = &pipeline.descriptor
                && !matches!(pipeline.state, CachedPipelineState::Ok(_))
            {
                quiet = 0;
                let is_broken = matches!(
                    pipeline.state,
                    CachedPipelineState::Err(ShaderCacheError::ProcessShaderError(_))
                );
                if is_broken || start.elapsed() > PATIENCE {
                    return Err(format!("{:?} never compiled", descriptor.label).into());
                }
            }
        }
    }
    Ok(())
}

/// The picture of the very next frame.
pub fn capture(app: &mut App, target: &Handle<Image>) -> Result<Image> {
    let (sender, receiver) = mpsc::channel();
    let screenshot = Screenshot::image(target.clone());
    app.world_mut()
        .spawn(screenshot)
        .observe(move |captured: On<ScreenshotCaptured>| _ = sender.send(captured.image.clone()));
    for _ in 0..1000 {
        step(app)?;
        if let Ok(image) = receiver.try_recv() {
            return Ok(image);
        }
    }
    Err("the picture never came back".into())
}
