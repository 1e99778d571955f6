// The corners of a segment's quad. It reaches a little past all that it may paint, and the fragment
// shader cuts it to shape.

import package::{
    drape,
    joint,
    joint::{Joint, LocalBasis, Path, on_ground},
    layout as at,
    projection,
    projection::{FRINGE_PIXELS, cross_product, perpendicular},
    range,
    tables,
    tables::{Fragment, has},
};

// The cosine of the widest turn, 11°, that a slope takes with no landing.
const RAMP_TURN_COSINE: f32 = 0.98;
// The greatest share of a segment that one landing takes.
const LONGEST_LANDING: f32 = 0.4;

struct Segment {
    first: Joint,
    last: Joint,
    heading: vec2<f32>,
    basis: LocalBasis,
}

// How a level quad ends at one joint. See the `SHAPE_*` flags.
struct Ending {
    closes: bool,
    fits: bool,
    // Whether no cap or chevron lies near.
    is_clear: bool,
}

// A corner's `x` is 0 at the segment's start and 1 at its end. Its `y` is the side.
fn quad_corner(instance: u32, triangle: u32, corner: vec2<f32>) -> Fragment {
    let path = joint::path_of(instance, triangle);
    let index = tables::instance_index(instance);
    var out: Fragment;
    if index >= path.chunk.segments {
        return out;
    }
    let start = tables::strip_vertex(path.chunk, index);
    let end = tables::strip_vertex(path.chunk, index + 1u);
    let first = joint::joint_of(path, index, tables::strip_vertex(path.chunk, index - 1u), start, end);
    let last = joint::joint_of(path, index + 1u, start, end, tables::strip_vertex(path.chunk, index + 2u));
    let rise = last.point.position - first.point.position;
    let forward = select(normalize(rise), on_ground(start.heading), rise.y == 0.0);
    let segment = Segment(first, last, start.heading, LocalBasis(first.point.position, forward, on_ground(perpendicular(start.heading))));

    out = joint::between_points(joint::new_fragment(path, segment.basis, start.distance), first.point, last.point);
    out.segment_length = end.distance - start.distance;
    out.shaft = range::ENDLESS;
    if has(path.flags, at::LOOK_ANY) {
        out.tolerance += 4e-6 * out.segment_length;
        out.shape |= select(0u, tables::SHAPE_ENDS_PATH, last.is_cap);
        let trim = range::trim_of(out);
        out.shaft = range::shaft(out, trim, 0.0);
        // A quad that the trim leaves out shrinks to nothing.
        let shown = trim.shaft - out.distance;
        let wraps_here = has(path.flags, at::LOOK_CLOSED) && shown.y >= trim.path_length;
        if trim.is_partial && (trim.shaft.x == trim.shaft.y || ((shown.y < 0.0 || shown.x > out.segment_length) && !wraps_here)) {
            return out;
        }
    }

    @if(PATH_DRAPED) {
        let radius = max(out.radii.x, out.radii.y);
        let past = cap_reaches(path, segment, radius);
        let across = radius + path.outline;
        let bounds = drape::Bounds(-vec2(past.x, across), vec2(out.segment_length + past.y, across), path.min_pixels / 2.0, radius);
        return drape::lay(out, path.triangle, joint::world_basis(path, segment.basis), bounds, vec2(corner.x * 2.0 - 1.0, corner.y), vec4(0.0));
    }
    @else {
        if has(path.flags, at::LOOK_SLOPED) {
            return sloped_corner(out, path, segment, tables::instance_kind(instance), corner);
        }
        return level_corner(out, path, segment, corner);
    }
}

// How far a cap or a chevron may reach past the end of the segment that it lies on.
fn cap_reach(path: Path, radius: f32) -> f32 {
    let is_flush = has(path.flags, at::LOOK_BUTT_CAP) && !has(path.flags, at::LOOK_CHEVRONS | at::LOOK_ANY_ARROW);
    return select(radius, 0.0, is_flush) + path.outline;
}

// The same at each end of a segment, or 0 where there can be none.
fn cap_reaches(path: Path, segment: Segment, radius: f32) -> vec2<f32> {
    let may_stop_anywhere = has(path.flags, at::LOOK_TRIMMED | at::LOOK_DASHES | at::LOOK_CHEVRONS);
    return vec2<f32>(vec2(segment.first.is_cap, segment.last.is_cap) | vec2(may_stop_anywhere)) * cap_reach(path, radius);
}

// `along` is where the joint lies on the segment.
fn ending_at(fragment: Fragment, path: Path, here: Joint, along: f32) -> Ending {
    let reach = here.point.radius + path.outline;
    let closes = joint::quads_close(path, here, 1.0);
    let is_regular = dot(here.incoming, here.outgoing) > 0.0 && !here.is_tapered && !has(path.flags, at::LOOK_MIN_PIXELS);
    let fits = closes && is_regular && reach * projection::miter_spread(here.incoming, here.outgoing) <= here.shortest;
    let may_be_cut = has(path.flags, at::LOOK_DASHES | at::LOOK_CHEVRONS | at::LOOK_MIN_PIXELS) || range::may_wrap(fragment);
    return Ending(closes, fits, !may_be_cut && min(along - fragment.shaft.x, fragment.shaft.y - along) > reach);
}

fn flags_of(ending: Ending) -> u32 {
    return u32(ending.closes) * tables::SHAPE_CLOSES_START + u32(ending.fits) * tables::SHAPE_FITS_START
        + u32(ending.fits && ending.is_clear) * tables::SHAPE_MITERED_START;
}

// The direction halfway through a joint's turn, in a segment's terms. It is zero if nothing is to be cut there.
fn halfway(path: Path, here: Joint, heading: vec2<f32>) -> vec2<f32> {
    let sum = select(here.incoming + here.outgoing, vec2(0.0), joint::is_whole_disc(path, here));
    return vec2(dot(sum, heading), cross_product(heading, sum)) / max(length(sum), 0.01);
}

fn level_corner(fragment: Fragment, path: Path, segment: Segment, corner: vec2<f32>) -> Fragment {
    var out = fragment;
    let is_end = corner.x > 0.5;
    var here = segment.first;
    var there = segment.last;
    if is_end {
        here = segment.last;
        there = segment.first;
    }
    let ending = ending_at(out, path, here, corner.x * out.segment_length);
    if has(path.flags, at::LOOK_ANY) {
        let other = ending_at(out, path, there, (1.0 - corner.x) * out.segment_length);
        out.shape |= (flags_of(ending) << u32(is_end)) | (flags_of(other) << u32(!is_end));
        out.directions = mat2x2(halfway(path, segment.first, segment.heading), halfway(path, segment.last, segment.heading));
    }

    // Where they can, the two quads at a joint end on one line, so they neither gap nor overlap.
    // Both must reach it by the same steps, bit for bit.
    let is_mitered = ending.fits && ending.is_clear;
    let cosine = dot(here.incoming, here.outgoing);
    let miter = perpendicular(here.incoming + here.outgoing) / (1.0 + max(cosine, 0.0));
    let side = select(perpendicular(segment.heading), miter, is_mitered) * corner.y;
    let own_radius = select(max(out.radii.x, out.radii.y), here.point.radius, is_mitered);

    let clip = projection::clip_basis(joint::world_basis(path, joint::level_at(here.point.position)));
    let pixel = projection::pixel_size_at(clip, side * (own_radius + path.outline));
    let across = max(projection::pixel_across(pixel, here.incoming), projection::pixel_across(pixel, here.outgoing));
    let radius = max(own_radius, path.min_pixels / 2.0 * across);
    let join_share = select(1.0, min(projection::miter_spread(here.incoming, here.outgoing), 1.0), cosine > 0.0 && !here.is_tapered);
    var past = max(f32(ending.closes) * join_share * (radius + path.outline), f32(!ending.is_clear) * cap_reach(path, radius));
    if ending.closes || has(path.flags, at::LOOK_ANY) {
        past += FRINGE_PIXELS * projection::pixel_across(pixel, perpendicular(segment.heading));
    }
    let onward = segment.heading * (2.0 * corner.x - 1.0);
    let offset = side * (radius + path.outline + FRINGE_PIXELS * across) + onward * select(past, 0.0, is_mitered);
    out.position = projection::position_in(clip, offset);
    out.local = vec2(dot(offset, segment.heading) + corner.x * out.segment_length, cross_product(segment.heading, offset));
    return out;
}

// The share of a sloped segment that lies level at a turn, where it overlaps the next. Two slopes
// that are each level from side to side would not meet there.
fn landing_share(here: Joint, reach: f32, run: f32) -> f32 {
    let cosine = dot(here.incoming, here.outgoing);
    // The overlap ends at the other quad's corner or where their edges cross, and fringes add a little.
    let spread = 1.2 * max(max(abs(cross_product(here.incoming, here.outgoing)), projection::miter_spread(here.incoming, here.outgoing)), -cosine);
    return select(0.0, min(reach * spread / max(run, 1e-20), LONGEST_LANDING), cosine < RAMP_TURN_COSINE && !here.is_cap);
}

// A sloped segment is three quads: the slope, and a level landing at each end.
fn sloped_corner(fragment: Fragment, path: Path, segment: Segment, kind: u32, corner: vec2<f32>) -> Fragment {
    var out = fragment;
    let first = segment.first.point.position;
    let last = segment.last.point.position;
    let half_width = max(out.radii.x, out.radii.y);
    // The shares of the segment at which this quad starts and ends, and its `y` there.
    var shares = vec2(0.0, 1.0);
    var heights = vec2(first.y, last.y);
    if first.y != last.y {
        shares.x += landing_share(segment.first, half_width + path.outline, distance(first.xz, last.xz));
        shares.y -= landing_share(segment.last, half_width + path.outline, distance(first.xz, last.xz));
    }
    var incline = segment.basis.x_axis;
    incline.y /= shares.y - shares.x;
    if kind != 0u {
        shares = select(vec2(shares.y, 1.0), vec2(0.0, shares.x), kind == at::KIND_FIRST_LANDING);
        heights = select(heights.yy, heights.xx, kind == at::KIND_FIRST_LANDING);
        incline.y = 0.0;
    }
    if shares.x == shares.y {
        return out;
    }
    let foot = mix(first.xz, last.xz, shares.x);
    out.depth_plane = joint::depth_plane(path, LocalBasis(vec3(foot.x, heights.x, foot.y), incline, segment.basis.y_axis));

    let is_end = corner.x > 0.5;
    let share = select(shares.x, shares.y, is_end);
    let centre = mix(first.xz, last.xz, share);
    let basis = LocalBasis(vec3(centre.x, select(heights.x, heights.y, is_end), centre.y), incline, segment.basis.y_axis);
    let clip = projection::clip_basis(joint::world_basis(path, basis));
    let pixel = projection::pixel_sides(projection::pixel_size_at(clip, vec2(0.0, corner.y * (half_width + path.outline))));
    let radius = max(half_width, path.min_pixels / 2.0 * pixel.y);
    let past = select(vec2(0.0), cap_reaches(path, segment, radius), shares == vec2(0.0, 1.0));
    let offset = vec2(corner.x * 2.0 - 1.0, corner.y) * (vec2(select(past.x, past.y, is_end), radius + path.outline) + FRINGE_PIXELS * pixel);
    out.position = projection::position_in(clip, offset);
    out.local = offset + vec2(share * out.segment_length, 0.0);
    return out;
}
