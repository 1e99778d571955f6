// The two steps of a path's fragment shader. A game's own shader calls the same two, and changes
// the colour between them.

import bevy_pbr::render::mesh_view_bindings::globals;
import package::{
    drape,
    edges,
    layout as at,
    light,
    looks,
    looks::Sample,
    tables,
    tables::{PathVaryings, drawing, has, look},
};

// Clears the rounding in a ground's own depth, in last-place units.
const GROUND_CLEARANCE: u32 = 64u;
// Paint counts as hidden once it is this far behind something: a few pixels' worth.
const HIDDEN_CLEARANCE: u32 = 131072u;
// On GL a mesh's depth passes through `z * 2 - w`, which leaves an error of fixed size however small
// the depth is.
@if(PATH_GL) const DEPTH_ERROR: f32 = 0x1p-24f;
@else const DEPTH_ERROR: f32 = 0.0;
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
    @if(PATH_DRAPED) {
        let is_on_its_facet = drape::is_on_its_facet(in);
        var point = point_in_plane(drape::narrowed(in), drape::steps(in));
        point.sample.covered *= f32(is_on_its_facet);
        return point;
    }
    @else return point_in_plane(in, mat2x2(dpdx(in.place), dpdy(in.place)));
}

fn point_in_plane(in: PathVaryings, steps: mat2x2<f32>) -> PathPoint {
    @if(PATH_LOOKS) let sample = looks::sample_looks(in, steps);
    @else let sample = sample_plain(in, steps);
    @if(PATH_LOOKS) let path_length = look(in.ids.x + at::LOOKS_ALONG).z;
    @else let path_length = 0.0;
    return PathPoint(sample.along, sample.across, sample.half_width, path_length, globals.time, sample.color, sample);
}

fn sample_plain(in: PathVaryings, steps: mat2x2<f32>) -> Sample {
    let edge = edges::disc(in.place - vec2(clamp(in.place.x, 0.0, in.shape.x), 0.0), in.shape.y);
    let covered = edges::coverage(edge, 0.0, steps);
    return Sample(covered, covered, 1.0, 0.0, in.color, 0.0, 0.0, 0.0);
}

// The key that all paths of a coat share for paint of this opacity.
fn step_key(in: PathVaryings, opacity: f32) -> u32 {
    return tables::run_bits(u32(in.shape.w) + u32(opacity * NEARLY_ONE * f32(at::OPACITY_STEPS - 1u))).x;
}

fn key_shift(in: PathVaryings) -> u32 {
    return tables::run_bits(u32(in.shape.w)).y;
}

// A depth, brought nearer by some last-place units.
fn raised(depth: f32, units: u32) -> f32 {
    return bitcast<f32>(bitcast<u32>(depth + DEPTH_ERROR) + units);
}

// Hidden paint cannot claim a pixel's depth. So it covers a share of the samples, or else of the
// pixels, and wherever it overlaps itself it covers the same ones.
fn hidden_paint(in: PathVaryings, color: vec3<f32>, alpha: f32, depth: f32) -> PathPaint {
    let share = alpha * look(in.ids.x + at::LOOKS_WORLD).w;
    @if(!MULTISAMPLED) {
        let pixel = vec2<u32>(in.position.xy);
        let crossed = pixel.x ^ pixel.y;
        let threshold = (crossed & 1u) * 8u + (pixel.y & 1u) * 4u + (crossed & 2u) + (pixel.y & 2u) / 2u;
        if share * 16.0 < f32(threshold) + 0.5 {
            discard;
        }
    }
    return PathPaint(vec4(color, share), raised(depth, HIDDEN_CLEARANCE));
}

fn paint(in: PathVaryings, point: PathPoint) -> PathPaint {
    let sample = point.sample;
    var color = point.color;
    var depth = max(dot(in.plane.xyz, vec3(in.position.xy, 1.0)), 0.0);
    var key = u32(in.shape.z);
    // The share of the path's full opacity that this fragment has.
    var presence = sample.covered * sample.strength;
    var opacity = color.a;
    @if(PATH_DRAPED) depth = drape::held_back(in, depth, sample.covered < NEARLY_ONE);

    @if(PATH_LOOKS) {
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
            key = (in.ids.w & 0xffffu) << key_shift(in);
        } else if fill_share < NEARLY_ONE {
            key = ((in.ids.w >> 16u) + u32(fill_share * 8.0)) << key_shift(in);
        } else if sample.detail > 0.0 {
            key += 1u << key_shift(in);
        }
        opacity = look(in.ids.x + at::LOOKS_ALPHA).x * standing;
    }

    let alpha = color.a * sample.covered * sample.strength;
    if presence < 0.002 || (drawing.pass_number == at::PASS_CORES && alpha < NEARLY_ONE) {
        discard;
    }
    @if(PATH_HIDDEN) return hidden_paint(in, light::through_camera(in, color, depth), alpha, depth);
    @else {
        if presence < NEARLY_ONE {
            key = step_key(in, opacity * presence);
        }
        key += GROUND_CLEARANCE + u32(drawing.pass_number == at::PASS_PAINT);

        var out = PathPaint(vec4(0.0), raised(depth, key));
        if drawing.pass_number != at::PASS_CLAIM {
            out.color = vec4(light::through_camera(in, color, depth) * alpha, alpha);
        }
        return out;
    }
}
