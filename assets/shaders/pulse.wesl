import bevy_wide_path::{
    paint::{PathPaint, paint, path_point},
    tables::PathVaryings,
};

@group(constants::MATERIAL_BIND_GROUP) @binding(100) var<uniform> glow: vec4<f32>;

@fragment
fn fragment(in: PathVaryings) -> PathPaint {
    var point = path_point(in);
    let pulse = pow(fract(3.0 * point.along / point.path_length - point.time), 6.0);
    let core = 1.0 - smoothstep(0.0, 0.8, abs(point.across) / point.half_width);
    point.color += vec4(glow.rgb * pulse * core, 0.0);
    return paint(in, point);
}
