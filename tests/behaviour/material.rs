//! A game's own shader.

use bevy::{
    asset::uuid_handle,
    core_pipeline::oit::OrderIndependentTransparencySettings,
    pbr::{ExtendedMaterial, MaterialExtension},
    prelude::*,
    render::{render_resource::AsBindGroup, settings::RenderCreation},
    shader::ShaderRef,
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, offscreen, shapes::*};

#[derive(Asset, AsBindGroup, Clone, Reflect)]
struct Probe {
    #[uniform(100)]
    gain: Vec4,
}

const PROBE_SHADER: Handle<Shader> = uuid_handle!("0d0c4b8e-7d55-4a55-9d0b-3f6f1f0a9c01");

impl MaterialExtension for Probe {
    fn fragment_shader() -> ShaderRef {
        PROBE_SHADER.into()
    }
}

#[test]
fn a_games_own_shader_gets_its_place_and_keeps_the_batch() {
    check_probe(Canvas::webgl2(), ());
}

#[test]
fn a_games_own_shader_is_blended_once_under_order_independent_transparency() {
    check_probe(default(), (Msaa::Off, OrderIndependentTransparencySettings::default()));
}

/// Draws twenty paths, one on another, with a shader that shows what it is given.
fn check_probe(device: RenderCreation, camera: impl Bundle) {
    let source = "
        import bevy_wide_path::{paint::{PathPaint, paint, path_point}, tables::PathVaryings};
        @group(constants::MATERIAL_BIND_GROUP) @binding(100) var<uniform> gain: vec4<f32>;
        @fragment fn fragment(in: PathVaryings) -> PathPaint {
            var point = path_point(in);
            point.color = gain * vec4(point.along / point.path_length, 0.5 + point.across / 8.0, point.time, point.color.a);
            return paint(in, point);
        }";
    let mut canvas = Canvas::with(device, |app| {
        _ = app.add_plugins(MaterialPlugin::<ExtendedMaterial<WidePathMaterial, Probe>>::default())
    });
    canvas.set_camera(camera);
    let world = canvas.app.world_mut();
    world
        .resource_mut::<Assets<Shader>>()
        .insert(&PROBE_SHADER, Shader::from_wesl(source, "probe.wesl"))
        .unwrap();
    let probe = Probe { gain: vec4(1.0, 1.0, 0.5, 1.0) };
    let material: Handle<ExtendedMaterial<WidePathMaterial, Probe>> =
        world.add_asset(ExtendedMaterial { base: WidePathMaterial::default(), extension: probe });
    for _ in 0..20 {
        canvas.spawn((
            red(&[LINE[0], Vec2::ZERO, LINE[1]], 4.0).with_cap(PathCap::Butt),
            PathMaterial::new(material.clone()),
        ));
    }
    canvas.pass_time(0.5);
    offscreen::settle(&mut canvas.app).unwrap();
    assert_eq!(canvas.step().draws, 2);
    canvas.expect(|at| match in_box(at, [-8.0, -2.0], [8.0, 2.0]) {
        true => LinearRgba::rgb(0.5 + at.x / 16.0, 0.5 + at.y / 8.0, 0.25) * 0.5,
        false => NOTHING,
    });
}
