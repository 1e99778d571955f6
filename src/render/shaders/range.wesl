// Which distances along a path are painted, by its trim and its dashes. A range is a `vec2`.

import package::{
    fields,
    layout as at,
    tables,
    tables::{Fragment, has, is, look},
};

const ENDLESS: vec2<f32> = vec2(-1e30, 1e30);

struct TrimRange {
    ends: vec2<f32>,
    // The same less arrowheads: what the line covers.
    shaft: vec2<f32>,
    path_length: f32,
    is_partial: bool,
}

fn trim_of(fragment: Fragment) -> TrimRange {
    let path_length = fields::path_length(fragment.looks);
    let whole = vec2(0.0, path_length);
    if !has(fragment.flags, at::LOOK_TRIMMED) {
        return TrimRange(whole, whole, path_length, false);
    }
    let trim = tables::trim_texel(fragment.looks);
    return TrimRange(trim.xy, trim.zw, path_length, any(trim.zw != whole));
}

// The distance to subtract from a trim that wraps past the start of a closed path, so that it is the
// lap nearest to `distance`.
fn lap(fragment: Fragment, trim: TrimRange, distance: f32) -> f32 {
    let is_in_second_lap = has(fragment.flags, at::LOOK_CLOSED) && 2.0 * distance < trim.ends.x + trim.ends.y - trim.path_length;
    return select(0.0, trim.path_length, is_in_second_lap);
}

// Whether the two ends of a segment may lie in different laps of the trim.
fn may_wrap(fragment: Fragment) -> bool {
    return has(fragment.flags, at::LOOK_CLOSED) && has(fragment.flags, at::LOOK_TRIMMED);
}

// The part of the path that the line covers, measured from a segment's start, in the lap nearest to `along`.
fn shaft(fragment: Fragment, trim: TrimRange, along: f32) -> vec2<f32> {
    let start = fragment.distance;
    let is_closed = has(fragment.flags, at::LOOK_CLOSED);
    if is_closed && !trim.is_partial && is(fragment.shape, tables::SHAPE_SEAM_JOINED) {
        return ENDLESS;
    }
    var range = trim.shaft - select(0.0, lap(fragment, trim, start + along), trim.is_partial) - start;
    // The path's own end is known exactly, which a long sum of lengths is not.
    let end = trim.shaft.y;
    if end == trim.path_length && end - start - range.y < end / 2.0 {
        let beyond = max(range.y, fragment.segment_length + 2.0 * fragment.tolerance);
        // A loop's last segment is like any other, so only its distance tells that it is the last.
        let ends_loop = is_closed && range.y - fragment.segment_length <= 1e-6 * end;
        range.y = select(beyond, fragment.segment_length, ends_loop || is(fragment.shape, tables::SHAPE_ENDS_PATH));
    }
    return range;
}

// The last dash that starts at or before `along`, then the next one. `phase` is how far into the
// pattern `along` 0 is.
fn dashes_near(looks: u32, phase: f32, along: f32) -> vec4<f32> {
    let period = look(looks, at::LOOKS_PERIODS).x;
    let count = u32(fields::dashes_count(looks));
    let period_start = floor((phase + along) / period) * period - phase;
    let first = fields::dashes_bounds(looks, 0u).xy;
    var near = vec4(first, first + period);
    for (var index = 1u; index < count; index++) {
        let pair = fields::dashes_bounds(looks, index / 2u);
        let dash = select(pair.xy, pair.zw, index % 2u == 1u);
        if dash.x > along - period_start {
            return vec4(near.xy, dash) + period_start;
        }
        near = vec4(dash, near.zw);
    }
    return near + period_start;
}

fn is_in_dash(looks: u32, phase: f32, along: f32) -> bool {
    return along < dashes_near(looks, phase, along).y;
}

// Whether a closed path is painted on both sides of its start.
fn is_seam_joined(looks: u32, flags: u32) -> bool {
    if !has(flags, at::LOOK_DASHES) {
        return true;
    }
    let period = look(looks, at::LOOKS_PERIODS).x;
    let phases = (fields::dashes_end_phases(looks) - tables::scrolled(looks).x) * period;
    return is_in_dash(looks, phases.x, period * 1e-5) && is_in_dash(looks, phases.y, period * -1e-5);
}

// Whether the line is painted on both sides of a join.
fn runs_through(join: Fragment) -> bool {
    let is_seam = join.distance == 0.0 && has(join.flags, at::LOOK_CLOSED);
    let shown = shaft(join, trim_of(join), 0.0);
    if shown.x >= -join.tolerance || shown.y <= join.tolerance {
        return false;
    }
    if is_seam || !has(join.flags, at::LOOK_DASHES) {
        return !is_seam || is(join.shape, tables::SHAPE_SEAM_JOINED);
    }
    return dashes_near(join.looks, join.phases.x, -join.tolerance).y > join.tolerance;
}
