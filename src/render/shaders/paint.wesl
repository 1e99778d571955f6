// The two steps of a path's fragment shader. A game's own shader calls the same two, and changes
// the colour between them.

import bevy_pbr::render::mesh_view_bindings::globals;
import package::{
    drape,
    fields,
    layout as at,
    light,
    looks,
    looks::Sample,
    sdf,
    tables,
    tables::{Fragment, PathVaryings, uniforms, has},
};

// Clears the rounding in a ground's own depth, in ULPs.
const GROUND_CLEARANCE: u32 = 64u;
// Paint counts as occluded once it is this far behind something: a few pixels' worth.
const OCCLUDED_CLEARANCE: u32 = 131072u;
// On GL a mesh's depth passes through `z * 2 - w`, which leaves an error of fixed size however small
// the depth is. WESL misreads it as the hex float `0x1p-24f`.
@if(PATH_GL) const DEPTH_ERROR: f32 = 1.0 / 16777216.0;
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
    let fragment = tables::unpack(in);
    @if(PATH_DRAPED) {
        let is_on_its_triangle = drape::is_on_its_triangle(fragment);
        var point = point_in_plane(drape::narrowed(fragment), drape::jacobian(fragment));
        point.sample.covered *= f32(is_on_its_triangle);
        return point;
    }
    @else return point_in_plane(fragment, mat2x2(dpdx(fragment.local), dpdy(fragment.local)));
}

fn point_in_plane(fragment: Fragment, jacobian: mat2x2<f32>) -> PathPoint {
    @if(PATH_LOOKS) let sample = looks::sample_looks(fragment, jacobian);
    @else let sample = sample_plain(fragment, jacobian);
    @if(PATH_LOOKS) let path_length = fields::path_length(fragment.looks);
    @else let path_length = 0.0;
    return PathPoint(sample.along, sample.across, sample.half_width, path_length, globals.time, sample.color, sample);
}

// A plain path is all that lies near any segment, so a quad may paint past its own.
fn sample_plain(fragment: Fragment, jacobian: mat2x2<f32>) -> Sample {
    let nearest = vec2(clamp(fragment.local.x, 0.0, fragment.segment_length), 0.0);
    let covered = sdf::coverage(sdf::disc(fragment.local - nearest, fragment.radii.x), 0.0, jacobian);
    return Sample(covered, covered, 1.0, 0.0, fragment.color, 0.0, 0.0, 0.0);
}

// A depth, brought nearer by some ULPs.
fn raised(depth: f32, units: u32) -> f32 {
    return bitcast<f32>(bitcast<u32>(depth + DEPTH_ERROR) + units);
}

// Occluded paint cannot write a pixel's depth. So it covers a share of the samples, or else of the
// pixels, and wherever it overlaps itself it covers the same ones.
fn occluded_paint(fragment: Fragment, color: vec3<f32>, alpha: f32, depth: f32) -> PathPaint {
    let share = alpha * min(fields::see_through_opacity(fragment.looks), 1.0);
    @if(!MULTISAMPLED) {
        let pixel = vec2<u32>(fragment.position.xy);
        let crossed = pixel.x ^ pixel.y;
        let threshold = (crossed & 1u) * 8u + (pixel.y & 1u) * 4u + (crossed & 2u) + (pixel.y & 2u) / 2u;
        if share * 16.0 < f32(threshold) + 0.5 {
            discard;
        }
    }
    return PathPaint(vec4(color, share), raised(depth, OCCLUDED_CLEARANCE));
}

// A fragment is blended with an alpha of `color.a * covered * strength`. Where `covered * strength` is 1
// it takes its path's own depth key, and elsewhere the lower one of its step of opacity.
fn paint(in: PathVaryings, point: PathPoint) -> PathPaint {
    let fragment = tables::unpack(in);
    let sample = point.sample;
    var color = point.color;
    var depth = max(dot(fragment.depth_plane, vec3(fragment.position.xy, 1.0)), 0.0);
    var key = fragment.keys.fill;
    // The share of the path's full opacity that this fragment has.
    var presence = sample.covered * sample.strength;
    var opacity = color.a;
    @if(PATH_DRAPED) depth = drape::held_back(fragment, depth, sample.covered < NEARLY_ONE);

    @if(PATH_LOOKS) {
        color.a = saturate(color.a);
        let fill_share = select(1.0, sample.filled / max(sample.covered, 1e-6), has(fragment.flags, at::LOOK_OUTLINE));
        // In a fade, where keys go by opacity, outline must still lose to fill, and fill to detail.
        var standing = select(1.0, 0.9, has(fragment.flags, at::LOOK_CHEVRONS) && sample.detail == 0.0);
        if has(fragment.flags, at::LOOK_OUTLINE) {
            let outline = fields::outline_color(fragment.looks);
            let blend = mix(vec4(outline.rgb * outline.a, outline.a), vec4(color.rgb * color.a, color.a), fill_share);
            color = vec4(blend.rgb / max(blend.a, 1e-6), blend.a);
            standing *= mix(0.75, 1.0, fill_share);
        } else if sample.detail == 0.0 && color.a < sample.color.a {
            presence *= color.a / sample.color.a;
        }
        if fill_share == 0.0 {
            key = fragment.keys.outline << uniforms.key_shift;
        } else if fill_share < NEARLY_ONE {
            key = (fragment.keys.blend + u32(fill_share * f32(at::BLEND_KEYS))) << uniforms.key_shift;
        } else if sample.detail > 0.0 {
            key += 1u << uniforms.key_shift;
        }
        opacity = fragment.opacity * standing;
    }

    let alpha = color.a * sample.covered * sample.strength;
    if presence < 0.002 || (uniforms.pass_number == at::PASS_OPAQUE && alpha < NEARLY_ONE) {
        discard;
    }
    @if(PATH_OCCLUDED) return occluded_paint(fragment, light::through_camera(fragment, color, depth), alpha, depth);
    @else {
        if presence < NEARLY_ONE {
            // All paths of a blend group share the key for paint of this opacity.
            key = tables::step_key(fragment.keys, u32(opacity * presence * NEARLY_ONE * f32(at::OPACITY_STEPS - 1u)));
        }
        key += GROUND_CLEARANCE + u32(uniforms.pass_number == at::PASS_PAINT);

        var out = PathPaint(vec4(0.0), raised(depth, key));
        if uniforms.pass_number != at::PASS_DEPTH_PREPASS {
            out.color = vec4(light::through_camera(fragment, color, depth) * alpha, alpha);
        }
        return out;
    }
}
