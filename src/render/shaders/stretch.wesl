// Which distances along a path are painted, by its trim and its dashes. A range is a `vec2`.

import package::{
    layout as at,
    tables,
    tables::{has, look},
};

const ENDLESS: vec2<f32> = vec2(-1e30, 1e30);

// The distance to subtract from a stretch that wraps past the start of a closed path, so that it is
// the lap nearest to `distance`.
fn lap(looks: u32, flags: u32, distance: f32) -> f32 {
    let stretch = tables::stretch_of(looks);
    let path_length = look(looks + at::LOOKS_ALONG).z;
    let is_in_second_lap = has(flags, at::LOOK_CLOSED) && 2.0 * distance < stretch.x + stretch.y - path_length;
    return select(0.0, path_length, is_in_second_lap);
}

// The part of the path that the line covers, measured from the `start` of a segment.
fn shaft(looks: u32, flags: u32, part: u32, start: f32, segment_length: f32, place: f32, tolerance: f32) -> vec2<f32> {
    let is_closed = has(flags, at::LOOK_CLOSED);
    if is_closed && !has(flags, at::LOOK_TRIMMED) && has(part, tables::PART_SEAM_JOINED) {
        return ENDLESS;
    }
    let ends = tables::stretch_of(looks).zw;
    var range = ends - select(0.0, lap(looks, flags, start + place), has(flags, at::LOOK_TRIMMED)) - start;
    // The path's own end is known exactly, which a long sum of lengths is not.
    if ends.y == look(looks + at::LOOKS_ALONG).z && ends.y - start - range.y < ends.y / 2.0 {
        let beyond = max(range.y, segment_length + 2.0 * tolerance);
        // A loop's last segment is like any other, so only its distance tells that it is the last.
        let ends_loop = is_closed && range.y - segment_length <= 1e-6 * ends.y;
        range.y = select(beyond, segment_length, ends_loop || has(part, tables::PART_ENDS_PATH));
    }
    return range;
}

// The last dash that starts at or before `place`, then the next one. `phase` is how far into the
// pattern `place` 0 is.
fn dashes_near(looks: u32, phase: f32, place: f32) -> vec4<f32> {
    let period = look(looks + at::LOOKS_PERIODS).x;
    let count = u32(look(looks + at::LOOKS_DASHES).z);
    let period_start = floor((phase + place) / period) * period - phase;
    let first = look(looks + at::LOOKS_DASH_BOUNDS).xy;
    var near = vec4(first, first + period);
    for (var index = 1u; index < count; index++) {
        let pair = look(looks + at::LOOKS_DASH_BOUNDS + index / 2u);
        let dash = select(pair.xy, pair.zw, index % 2u == 1u);
        if dash.x > place - period_start {
            return vec4(near.xy, dash) + period_start;
        }
        near = vec4(dash, near.zw);
    }
    return near + period_start;
}

fn is_in_dash(looks: u32, phase: f32, place: f32) -> bool {
    return place < dashes_near(looks, phase, place).y;
}

// Whether a closed path is painted on both sides of its start.
fn is_seam_joined(looks: u32, flags: u32) -> bool {
    if !has(flags, at::LOOK_DASHES) {
        return true;
    }
    let period = look(looks + at::LOOKS_PERIODS).x;
    let phases = (look(looks + at::LOOKS_DASHES).xy - tables::scrolled(looks).x) * period;
    return is_in_dash(looks, phases.x, period * 1e-5) && is_in_dash(looks, phases.y, period * -1e-5);
}
