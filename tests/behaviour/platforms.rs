//! The limits and the start-up of each kind of device.

use std::sync::{Arc, RwLock};

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    camera::MainPassResolutionOverride,
    core_pipeline::{prepass::NormalPrepass, tonemapping::Tonemapping},
    light::cluster::ClusterConfig,
    log::LogPlugin,
    pbr::{ScreenSpaceAmbientOcclusion, ScreenSpaceTransmission},
    prelude::*,
    render::{
        Render, RenderApp, RenderSystems, camera::ExtractedCamera, renderer::RenderDevice,
        settings::WgpuSettings,
    },
    tasks::{IoTaskPool, TaskPool},
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, faults::take_warnings, hills::grid, offscreen, shapes::*};

#[test]
fn the_usual_test_device_has_the_limits_of_webgl2() {
    let limits = Canvas::new().app.world().resource::<RenderDevice>().limits();
    assert!(bevy::render::storage_buffers_are_unsupported(&limits));
    assert!(limits.check_limits(&wgpu::Limits::downlevel_webgl2_defaults()));
}

#[test]
fn the_first_frames_log_no_warning_though_bevys_shaders_load_late() {
    let _turn = take_turn();
    take_warnings("");
    // Assets load on these threads, so none can until the gate opens.
    let (pool, gate) = (IoTaskPool::get_or_init(TaskPool::new), Arc::new(RwLock::new(())));
    let closed = gate.write().unwrap();
    for gate in vec![gate.clone(); pool.thread_num()] {
        pool.spawn(async move { drop(gate.read()) }).detach();
    }

    let mut app = App::new();
    let plugins = offscreen::plugins(offscreen::no_op_device()).disable::<LogPlugin>();
    offscreen::start(app.add_plugins((plugins, WidePathPlugin)));
    let target = offscreen::target(&mut app, SIZE);
    app.world_mut().spawn(offscreen::camera(&target));
    app.world_mut().spawn(zigzag());
    (0..8).for_each(|_| offscreen::step(&mut app).unwrap());
    drop(closed);
    offscreen::settle(&mut app).unwrap();
    assert_eq!(take_warnings("bevy_wide_path"), [""; 0]);
}

#[test]
fn a_scene_with_every_texture_of_bevys_view_runs_on_a_device_with_sixteen() {
    let device = WgpuSettings {
        constrained_limits: Some(wgpu::Limits {
            max_sampled_textures_per_shader_stage: 16,
            max_storage_textures_per_shader_stage: 8,
            ..default()
        }),
        disabled_features: Some(
            wgpu::Features::TEXTURE_BINDING_ARRAY | wgpu::Features::BUFFER_BINDING_ARRAY,
        ),
        ..default()
    };
    let mut canvas = Canvas::with(device.into(), |_| {});
    assert_eq!(
        canvas
            .app
            .world()
            .resource::<RenderDevice>()
            .limits()
            .max_sampled_textures_per_shader_stage,
        16
    );
    let mut images = canvas.app.world_mut().resource_mut::<Assets<Image>>();
    let sky = EnvironmentMapLight::solid_color(&mut images, Color::WHITE);
    let effects = (
        ScreenSpaceAmbientOcclusion::default(),
        TemporalAntiAliasing::default(),
        ScreenSpaceTransmission::default(),
        // Any but `None` binds the lookup table.
        Tonemapping::Linear,
    );
    canvas.set_camera((Msaa::Off, sky, effects, NormalPrepass));
    let terrain = canvas.spawn(PathHeightmap::from_fn(
        Rect::new(-9.0, -9.0, 9.0, 9.0),
        UVec2::splat(4),
        |_| 0.0,
    ));
    canvas.spawn((
        red(&LINE, 4.0),
        PathImage::default(),
        PathTrim::new(1.0, 15.0),
        DrapeOn(terrain),
    ));
    canvas.spawn((red(&CORNER, 0.2), PathLit::default(), PathImage::default(), DrapeOn(terrain)));
    offscreen::settle(&mut canvas.app).unwrap();
    assert!((colour_in(&canvas.picture(), SIZE / 2).red - 0.5).abs() < 0.05);
}

#[test]
fn light_and_fog_land_as_on_a_mesh_when_an_upscaler_shrinks_the_main_pass() {
    let mut canvas = Canvas::with(default(), |app| {
        let shrink = |views: Query<Entity, With<ExtractedCamera>>, mut commands: Commands| {
            for view in &views {
                commands.entity(view).insert(MainPassResolutionOverride(SIZE / 2));
            }
        };
        app.sub_app_mut(RenderApp).add_systems(Render, shrink.in_set(RenderSystems::PrepareAssets));
    });
    let fog = DistanceFog {
        color: LinearRgba::BLUE.into(),
        falloff: FogFalloff::Linear { start: 12.0, end: 30.0 },
        ..default()
    };
    canvas.set_camera((fog, ClusterConfig::Single));
    canvas.spawn((
        PointLight { intensity: 200_000.0, ..default() },
        Transform::from_xyz(4.0, 4.0, 0.0),
    ));
    let mesh = canvas.spawn_mesh(Plane3d::new(Vec3::Y, Vec2::splat(50.0)), default(), ());
    let wanted = canvas.picture();
    canvas.entity(mesh).despawn();
    canvas.spawn((WidePath::new([Vec2::ZERO]).with_width(100.0), PathLit::default()));
    offscreen::settle(&mut canvas.app).unwrap();
    let got = canvas.picture();
    assert_eq!(colour_in(&got, SIZE * 3 / 4), NOTHING);
    for pixel in grid(UVec2::ZERO..SIZE / 2) {
        let [got, want] = [&got, &wanted].map(|picture| colour_in(picture, pixel).to_vec3());
        assert!(got.distance(want) < 0.02 && want != Vec3::ZERO, "{pixel} is {got}, not {want}");
    }
}
