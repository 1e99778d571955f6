//! Every shader variant suits the compilers of the backends that these tests cannot run.

use std::{collections::BTreeSet, fs, path::Path};

use bevy::{
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    prelude::*,
    render::{
        RenderApp,
        render_resource::{PipelineCache, PipelineDescriptor},
        settings::RenderCreation,
    },
    shader::{ShaderCache, ShaderCacheSource, ShaderDefVal},
};
use bevy_wide_path::prelude::*;
use naga::{
    Block, Expression, Function, Module, Statement, TypeInner,
    back::{glsl, hlsl, msl},
    valid::{Capabilities, FunctionInfo, ModuleInfo, ValidationFlags, Validator},
};

use crate::{canvas::*, offscreen};

/// The WGSL of each stage of each pipeline that the plugin makes on `device`, for every kind of path
/// and under cameras that switch each of its view flags. Bevy adds `platform_defs` to all shaders.
fn variants(device: RenderCreation, platform_defs: &[ShaderDefVal]) -> BTreeSet<String> {
    let mut canvas = Canvas::with(device, |_| {});
    let terrain = canvas.spawn(PathHeightmap::from_fn(
        Rect::new(-9.0, -9.0, 9.0, 9.0),
        UVec2::splat(2),
        |_| 0.0,
    ));
    canvas.spawn((zigzag(), PathSeeThrough::default()));
    canvas.spawn((zigzag(), PathSeeThrough::default(), PathLit::default()));
    canvas.spawn((zigzag(), PathSeeThrough::default(), DrapeOn(terrain)));
    canvas.spawn((zigzag(), PathSeeThrough::default(), DrapeOn(terrain), PathLit::default()));
    canvas.set_camera(Msaa::Sample4);
    canvas.set_camera((
        Msaa::Off,
        DistanceFog::default(),
        Tonemapping::TonyMcMapface,
        DebandDither::Enabled,
    ));

    let mut cache = ShaderCache::new((), |(), source, _| match source {
        ShaderCacheSource::Wgsl(text) => Ok(text),
        ShaderCacheSource::SpirV(_) => unreachable!("all are WESL"),
    });
    for (id, shader) in canvas.app.world().resource::<Assets<Shader>>().iter() {
        cache.set_shader(id, shader.clone());
    }
    let pipelines = canvas.app.sub_app(RenderApp).world().resource::<PipelineCache>().pipelines();
    let ours: Vec<_> = (pipelines.filter_map(|pipeline| match &pipeline.descriptor {
        PipelineDescriptor::RenderPipelineDescriptor(descriptor) => Some(descriptor),
        _ => None,
    }))
    .filter(|descriptor| descriptor.label.as_deref() == Some("wide_path"))
    .collect();
    // For each of two cameras: plain quads and joins, and four kinds of path, seen and occluded. Each
    // of those has quads, joins and marks for any looks, and quads and joins for its own.
    assert_eq!(ours.len(), 2 * (2 + 4 * 2 * (3 + 2)));
    let stages = ours.into_iter().flat_map(|descriptor| {
        let (vertex, fragment) = (&descriptor.vertex, descriptor.fragment.as_ref().unwrap());
        [(&vertex.shader, &vertex.shader_defs), (&fragment.shader, &fragment.shader_defs)]
    });
    let compose = |(shader, defs): (&Handle<Shader>, &Vec<ShaderDefVal>)| {
        cache.get(0, shader.id(), &[platform_defs, defs].concat()).unwrap().to_string()
    };
    stages.map(compose).collect()
}

fn validated(wgsl: &str) -> (Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(wgsl).unwrap();
    let info =
        Validator::new(ValidationFlags::all(), Capabilities::default()).validate(&module).unwrap();
    (module, info)
}

/// The names of this crate's functions that return from a `switch` or write to a vector at a
/// variable index. FXC, which DX12 uses by default, fails on both.
fn functions_that_break_fxc(module: &Module, info: &ModuleInfo) -> Vec<String> {
    let functions = module.functions.iter().map(|(handle, function)| (function, &info[handle]));
    let entry_points = (module.entry_points.iter().enumerate())
        .map(|(index, entry)| (&entry.function, info.get_entry_point(index)));
    let is_bevys =
        |name: &String| ["bevy_pbr", "bevy_render", "bevy_core"].iter().any(|of| name.contains(of));
    (functions.chain(entry_points))
        .filter(|&(function, info)| breaks_fxc(&function.body, false, (module, function, info)))
        .filter_map(|(function, _)| function.name.clone())
        .filter(|name| !is_bevys(name))
        .collect()
}

fn breaks_fxc(
    block: &Block,
    is_in_switch: bool,
    within: (&Module, &Function, &FunctionInfo),
) -> bool {
    let (module, function, info) = within;
    let any =
        |blocks: &[&Block]| blocks.iter().any(|block| breaks_fxc(block, is_in_switch, within));
    block.iter().any(|statement| match statement {
        Statement::Return { .. } => is_in_switch,
        Statement::Store { pointer, .. } => {
            let Expression::Access { base, .. } = function.expressions[*pointer] else {
                return false;
            };
            let target = info[base].ty.inner_with(&module.types).pointer_base_type().unwrap();
            matches!(target.inner_with(&module.types), TypeInner::Vector { .. })
        }
        Statement::Switch { cases, .. } => {
            cases.iter().any(|case| breaks_fxc(&case.body, true, within))
        }
        Statement::Block(inner) => any(&[inner]),
        Statement::If { accept, reject, .. } => any(&[accept, reject]),
        Statement::Loop { body, continuing, .. } => any(&[body, continuing]),
        _ => false,
    })
}

#[test]
fn the_forms_that_break_fxc_are_recognised() {
    let (module, info) = validated(
        "fn indexed(at: u32) { var v: vec4<f32>; if at > 0u { v[at] = 1.0; } }
         fn switched(at: u32) { switch at { case 0u: { if at == 0u { return; } } default: {} } }
         fn sound(at: u32) { var list: array<f32, 4>; list[at] = 1.0; var v: vec4<f32>; v.x = v[at]; }",
    );
    assert_eq!(functions_that_break_fxc(&module, &info), ["indexed", "switched"]);
}

/// It also leaves the variants in the target folder, for the browser test to hand to WebGPU.
#[test]
fn every_variant_translates_to_hlsl_and_msl_and_suits_fxc() {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("shader_variants");
    _ = fs::remove_dir_all(&folder);
    fs::create_dir(&folder).unwrap();
    let storage_buffers = [
        ShaderDefVal::UInt("AVAILABLE_STORAGE_BUFFER_BINDINGS".into(), 8),
        "AVAILABLE_STORAGE_BUFFER_BINDINGS__GE_3".into(),
        "AVAILABLE_STORAGE_BUFFER_BINDINGS__GE_6".into(),
    ];
    for (index, wgsl) in variants(offscreen::no_op_device(), &storage_buffers).iter().enumerate() {
        fs::write(folder.join(format!("{index}.wgsl")), wgsl).unwrap();
        let (module, info) = validated(wgsl);
        assert_eq!(functions_that_break_fxc(&module, &info), [""; 0]);

        let options = hlsl::Options { shader_model: hlsl::ShaderModel::V5_1, ..default() };
        hlsl::Writer::new(String::new(), &options, &default()).write(&module, &info, None).unwrap();
        let options = msl::Options { lang_version: (2, 1), ..default() };
        let (_, translated) = msl::write_string(&module, &info, &options, &default()).unwrap();
        assert!(translated.entry_point_names.iter().all(Result::is_ok));
    }
}

#[test]
fn every_variant_translates_to_glsl_es_300() {
    let device = offscreen::no_op_device_with(
        wgpu::Features::empty(),
        wgpu::Limits::downlevel_webgl2_defaults(),
    );
    let webgl2 = [
        "PATH_GL",
        "WEBGL2",
        "NO_ARRAY_TEXTURES_SUPPORT",
        "NO_CUBE_ARRAY_TEXTURES_SUPPORT",
        "SIXTEEN_BYTE_ALIGNMENT",
    ];
    for wgsl in variants(device, &webgl2.map(ShaderDefVal::from)) {
        let ((module, info), mut text) = (validated(&wgsl), String::new());
        let entry = &module.entry_points[0];
        let options = glsl::Options {
            version: glsl::Version::Embedded { version: 300, is_webgl: true },
            ..default()
        };
        let stage = glsl::PipelineOptions {
            shader_stage: entry.stage,
            entry_point: entry.name.clone(),
            multiview: None,
        };
        glsl::Writer::new(&mut text, &module, &info, &options, &stage, default())
            .unwrap()
            .write()
            .unwrap();
        assert!(text.starts_with("#version 300 es"));
    }
}
