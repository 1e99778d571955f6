// The two steps of a path's fragment shader. A game's own shader calls the same two, and changes
// the colour between them.
#define_import_path bevy_wide_path::paint

#import bevy_pbr::mesh_view_bindings::{globals, view}
#import bevy_wide_path::{
    edges,
    layout as at,
    looks,
    looks::Sample,
    tables,
    tables::{PathVaryings, drawing, has, look},
}
#ifdef DISTANCE_FOG
#import bevy_pbr::{mesh_view_bindings::fog, pbr_functions::apply_fog, view_transformations}
#endif
#ifdef TONEMAP_IN_SHADER
#import bevy_core_pipeline::tonemapping::{screen_space_dither, tone_mapping}
#endif

// Clears the rounding in a ground's own depth, in last-place units.
const GROUND_CLEARANCE: u32 = 64u;
// A value that should be 1 may fall this short through rounding.
const NEARLY_ONE: f32 = 0.9995;

struct PathPoint {
    // The distance from the path's start, in its own units.
    along: f32,
    // The offset from the centre line: positive to the right, seen from above.
    across: f32,
    half_width: f32,
    path_length: f32,
    // Seconds, as in Bevy's `globals.time`.
    time: f32,
    // Linear, and not premultiplied. `paint` uses whatever it is set to.
    color: vec4<f32>,
    sample: Sample,
}

struct PathPaint {
    @location(0) color: vec4<f32>,
    @builtin(frag_depth) depth: f32,
}

fn path_point(in: PathVaryings) -> PathPoint {
    let steps = mat2x2(dpdx(in.place), dpdy(in.place));
#ifdef PATH_LOOKS
    let sample = looks::sample_looks(in, steps);
    let path_length = look(in.ids.x + at::LOOKS_ALONG).z;
#else
    let edge = edges::disc(in.place - vec2(clamp(in.place.x, 0.0, in.shape.x), 0.0), in.shape.y);
    let covered = edges::coverage(edge, 0.0, steps);
    let sample = Sample(covered, covered, 1.0, 0.0, in.color, 0.0, 0.0, 0.0);
    let path_length = 0.0;
#endif
    return PathPoint(sample.along, sample.across, sample.half_width, path_length, globals.time, sample.color, sample);
}

// The key that all paths of a coat share for paint of this opacity.
fn step_key(in: PathVaryings, opacity: f32) -> u32 {
    return tables::run_bits(u32(in.shape.w) + u32(opacity * NEARLY_ONE * f32(at::OPACITY_STEPS - 1u))).x;
}

// As the camera shows an unlit material of this colour.
fn through_camera(unlit: vec4<f32>, pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    var color = unlit;
#ifdef DISTANCE_FOG
    let ndc = view_transformations::frag_coord_to_ndc(vec4(pixel, depth, 1.0));
    color = apply_fog(fog, color, view_transformations::position_ndc_to_world(ndc), view.world_position, pixel);
#endif
#ifdef TONEMAP_IN_SHADER
    color = tone_mapping(color, view.color_grading);
#ifdef DEBAND_DITHER
    // Dither belongs in the space that the target stores. A gamma of 2 is near enough, and quick.
    let dithered = max(sqrt(max(color.rgb, vec3(0.0))) + screen_space_dither(pixel), vec3(0.0));
    color = vec4(dithered * dithered, color.a);
#endif
#endif
    return color.rgb;
}

fn paint(in: PathVaryings, point: PathPoint) -> PathPaint {
    let sample = point.sample;
    var color = point.color;
    var depth = max(dot(in.plane.xyz, vec3(in.position.xy, 1.0)), 0.0);
    var key = u32(in.shape.z);
    // The share of the path's full opacity that this fragment has.
    var presence = sample.covered * sample.strength;

#ifdef PATH_LOOKS
    color.a = saturate(color.a);
    let fill_share = sample.filled / max(sample.covered, 1e-6);
    // In a fade, where keys go by opacity, outline must still lose to fill, and fill to detail.
    var standing = select(1.0, 0.9, has(in.ids.y, at::LOOK_CHEVRONS) && sample.detail == 0.0);
    if has(in.ids.y, at::LOOK_OUTLINE) {
        let outline = look(in.ids.x + at::LOOKS_OUTLINE_COLOR);
        let blend = mix(vec4(outline.rgb * outline.a, outline.a), vec4(color.rgb * color.a, color.a), fill_share);
        color = vec4(blend.rgb / max(blend.a, 1e-6), blend.a);
        standing *= mix(0.75, 1.0, fill_share);
    } else if sample.detail == 0.0 && color.a < sample.color.a {
        presence *= color.a / sample.color.a;
    }
    if fill_share == 0.0 {
        key = in.ids.w & 0xffffu;
    } else if fill_share < NEARLY_ONE {
        key = (in.ids.w >> 16u) + u32(fill_share * 8.0);
    } else if sample.detail > 0.0 {
        key += 1u;
    }
    let opacity = look(in.ids.x + at::LOOKS_ALPHA).x * standing;

#ifdef VIEW_PROJECTION_ORTHOGRAPHIC
    depth += in.plane.w * presence * standing;
#else
    depth += in.plane.w * presence * standing * depth * depth;
#endif
#else
    let opacity = color.a;
#endif

    let alpha = color.a * sample.covered * sample.strength;
    if presence < 0.002 || (drawing.pass_number == at::PASS_CORES && alpha < NEARLY_ONE) {
        discard;
    }
    if presence < NEARLY_ONE {
        key = step_key(in, opacity * presence);
    }
    key += GROUND_CLEARANCE + u32(drawing.pass_number == at::PASS_PAINT);

    var out = PathPaint(vec4(0.0), bitcast<f32>(bitcast<u32>(depth) + key));
    if drawing.pass_number != at::PASS_CLAIM {
        out.color = vec4(through_camera(color, in.position.xy, depth) * alpha, alpha);
    }
    return out;
}
