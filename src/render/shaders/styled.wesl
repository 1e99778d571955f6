// The vertices of paths with looks, slopes, or other joins and caps than round. Each quad paints
// only its own segment, with the caps that start there, and each joint has a disc.

import package::{
    drape,
    layout as at,
    projection as place,
    projection::{FRINGE_PIXELS, Frame, Sheet, perpendicular},
    stretch,
    tables,
    tables::{PathVaryings, Run, Style, has, look},
};

// The cosine of the widest turn, 11°, that a slope takes with no landing.
const RAMP_TURN_COSINE: f32 = 0.98;
// The greatest share of a segment that one landing takes.
const LONGEST_LANDING: f32 = 0.4;

struct Path {
    run: Run,
    style: Style,
    y_axis: vec3<f32>,
    flags: u32,
    miter_limit: f32,
    outline: f32,
    min_pixels: f32,
    // The facet of the terrain that this part lies on, if the path is draped.
    facet: u32,
}

struct Point {
    position: vec3<f32>,
    half_width: f32,
    phase: f32,
    color: vec4<f32>,
}

// Where a part lies in the path's own space.
struct Placing {
    origin: vec3<f32>,
    x_axis: vec3<f32>,
    y_axis: vec3<f32>,
}

fn path_of(item: u32, facet: u32) -> Path {
    let run = tables::run_of(item);
    let style = tables::style_of(run);
    let head = tables::look_bits(style.looks + at::LOOKS_Y_AXIS);
    let edge = look(style.looks + at::LOOKS_EDGE);
    let gaps = select(0u, run.address, has(facet, at::FACET_IS_GAP));
    return Path(run, style, bitcast<vec3<f32>>(head.xyz), head.w, edge.x, edge.y, edge.w, facet + gaps);
}

fn point_of(path: Path, index: u32, centre: vec2<f32>) -> Point {
    let level = bitcast<f32>(tables::run_bits(path.run.address + at::RUN_LEVEL).x);
    let shape = tables::point_value(path.run, index, at::PLANE_SHAPE, vec4(level, 1.0, 0.0, 0.0));
    let y = select(0.0, shape.x, has(path.flags, at::LOOK_SLOPED));
    let tint = tables::point_value(path.run, index, at::PLANE_COLOR, vec4(1.0));
    return Point(vec3(centre.x, y, centre.y), path.style.half_width * shape.y, shape.z, tint);
}

fn on_ground(direction: vec2<f32>) -> vec3<f32> {
    return vec3(direction.x, 0.0, direction.y);
}

fn level_at(origin: vec3<f32>) -> Placing {
    return Placing(origin, vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0));
}

fn to_world(path: Path, vector: vec3<f32>) -> vec3<f32> {
    return path.style.x_axis * vector.x + path.y_axis * vector.y + path.style.z_axis * vector.z;
}

fn sheet_of(path: Path, placing: Placing) -> Sheet {
    let from_eye = place::from_eye(path.style.origin) + to_world(path, placing.origin);
    return Sheet(from_eye, to_world(path, placing.x_axis), to_world(path, placing.y_axis));
}

fn frame_of(path: Path, placing: Placing) -> Frame {
    let sheet = sheet_of(path, placing);
    return place::frame_at(sheet.origin, sheet.x_axis, sheet.y_axis);
}

fn plane_of(path: Path, placing: Placing) -> vec4<f32> {
    var sheet = Sheet(place::from_eye(path.style.origin), path.style.x_axis, path.style.z_axis);
    if has(path.flags, at::LOOK_SLOPED) {
        sheet = sheet_of(path, placing);
    }
    return vec4(place::depth_plane(sheet.origin, sheet.x_axis, sheet.y_axis), 0.0);
}

// The normal of a way that runs along `step` and is level from side to side.
fn normal_along(path: Path, step: vec3<f32>, heading: vec2<f32>) -> vec3<f32> {
    let forward = select(step, on_ground(heading), step.y == 0.0);
    let normal = normalize(cross(to_world(path, on_ground(perpendicular(heading))), to_world(path, forward)));
    let is_mirrored = dot(cross(path.style.z_axis, path.style.x_axis), path.y_axis) < 0.0;
    return select(normal, -normal, is_mirrored);
}

// All but the position, the place, and what is particular to one kind of part.
fn shared_varyings(path: Path, placing: Placing, distance_in_piece: f32, part: u32) -> PathVaryings {
    let looks = path.style.looks;
    var out: PathVaryings;
    out.shape = vec4(0.0, 0.0, f32(path.run.fill_key), f32(path.run.coat));
    out.ids = vec4(looks, path.flags, part, path.run.other_keys);
    out.color = vec4(1.0);
    out.end_color = path.style.color;
    out.plane = plane_of(path, placing);
    @if(PATH_LIT) out.normal = normal_along(path, placing.x_axis, -perpendicular(placing.y_axis.xz));

    let start = bitcast<vec4<f32>>(tables::run_bits(path.run.address + at::RUN_ALONG));
    let periods = look(looks + at::LOOKS_PERIODS).xyz;
    let cycles = start.yzw - tables::scrolled(looks).xyz + distance_in_piece / max(periods, vec3(1e-20));
    out.along = vec4(start.x + distance_in_piece, fract(cycles) * periods);

    if has(path.flags, at::LOOK_START_RING * 3u) {
        let first = look(looks + at::LOOKS_MARKS).xyz - placing.origin;
        let last = look(looks + at::LOOKS_MARKS + at::MARK_TEXELS).xyz - placing.origin;
        out.rings = vec4(dot(first, placing.x_axis), dot(first, placing.y_axis), dot(last, placing.x_axis), dot(last, placing.y_axis));
    }
    return out;
}

fn seam_part(path: Path) -> u32 {
    let is_joined = has(path.flags, at::LOOK_CLOSED) && stretch::is_seam_joined(path.style.looks, path.flags);
    return select(0u, tables::PART_SEAM_JOINED, is_joined);
}

// Distances that differ by less than this are the same, but for rounding.
fn tolerance(path: Path, distance_in_piece: f32) -> f32 {
    return 4e-6 * (distance_in_piece + look(path.style.looks + at::LOOKS_PERIODS).x);
}

// The share of a sloped segment that lies level at a turn, where it overlaps the next. Two slopes
// that are each level from side to side would not meet there.
fn landing_share(incoming: vec2<f32>, outgoing: vec2<f32>, reach: f32, run: f32) -> f32 {
    let cosine = dot(incoming, outgoing);
    let is_turn = cosine < RAMP_TURN_COSINE && any(incoming != vec2(0.0)) && any(outgoing != vec2(0.0));
    // The overlap ends at the other quad's corner or where their edges cross, and fringes add a little.
    let spread = 1.2 * max(max(abs(place::cross_product(incoming, outgoing)), place::miter_spread(incoming, outgoing)), -cosine);
    return select(0.0, min(reach * spread / max(run, 1e-20), LONGEST_LANDING), is_turn);
}

fn quad_corner(item: u32, facet: u32, corner: vec2<f32>) -> PathVaryings {
    let path = path_of(item, facet);
    let index = tables::item_index(item);
    let before = tables::strip_vertex(path.run.first + index - 1u);
    let start = tables::strip_vertex(path.run.first + index);
    let end = tables::strip_vertex(path.run.first + index + 1u);
    let first = point_of(path, index, start.centre);
    let last = point_of(path, index + 1u, end.centre);
    let segment_length = end.distance - start.distance;

    let rise = last.position - first.position;
    let forward = select(normalize(rise), on_ground(start.heading), rise.y == 0.0);
    let placing = Placing(first.position, forward, on_ground(perpendicular(start.heading)));
    let starts_path = all(before.heading == vec2(0.0));
    let ends_path = all(end.heading == vec2(0.0));
    let part = select(0u, tables::PART_ENDS_PATH, ends_path) | seam_part(path);
    var out = shared_varyings(path, placing, start.distance, part);
    out.shape.x = segment_length;
    out.shape.y = first.half_width;
    out.more = vec4(last.half_width, tolerance(path, end.distance), first.color.a, last.color.a);
    out.color = path.style.color * first.color;
    out.end_color = path.style.color * last.color;

    // A quad that the trim leaves out shrinks to nothing.
    if has(path.flags, at::LOOK_TRIMMED) {
        let shaft = tables::stretch_of(path.style.looks).zw;
        let shown = shaft - out.along.x;
        let wrapped_end = select(-1.0, shown.y - look(path.style.looks + at::LOOKS_ALONG).z, has(path.flags, at::LOOK_CLOSED));
        if shaft.x == shaft.y || ((shown.y < 0.0 || shown.x > segment_length) && wrapped_end < 0.0) {
            return out;
        }
    }

    let is_end = corner.x > 0.5;
    let side = vec2(corner.x * 2.0 - 1.0, corner.y);
    let half_width = max(first.half_width, last.half_width);
    let may_stop = vec2(starts_path, ends_path) | vec2(has(path.flags, at::LOOK_TRIMMED | at::LOOK_DASHES));
    let is_capped = !has(path.flags, at::LOOK_BUTT_CAP) || has(path.flags, at::LOOK_START_ARROW * 3u);
    let overshoots = vec2<f32>((may_stop & vec2(is_capped)) | vec2(has(path.flags, at::LOOK_CHEVRONS)));
    let outlines = vec2<f32>(may_stop) * path.outline;

    @if(PATH_DRAPED) {
        let past = overshoots * half_width + outlines;
        let across = half_width + path.outline;
        let bounds = drape::Bounds(-vec2(past.x, across), vec2(segment_length + past.y, across), path.min_pixels / 2.0, half_width);
        return drape::lay(out, path.facet, sheet_of(path, placing), bounds, side, vec4(0.0));
    }
    @else {
        // The shares of the segment at which this quad starts and ends, and its `y` there.
        var shares = vec2(0.0, 1.0);
        var heights = vec2(first.position.y, last.position.y);
        var incline = placing.x_axis;
        if has(path.flags, at::LOOK_SLOPED) {
            if rise.y != 0.0 {
                shares.x += landing_share(before.heading, start.heading, half_width + path.outline, length(rise.xz));
                shares.y -= landing_share(start.heading, end.heading, half_width + path.outline, length(rise.xz));
            }
            incline.y /= shares.y - shares.x;
            let kind = tables::item_kind(item);
            if kind != at::ITEM_SLOPE {
                shares = select(vec2(shares.y, 1.0), vec2(0.0, shares.x), kind == at::ITEM_FIRST_LANDING);
                heights = select(heights.yy, heights.xx, kind == at::ITEM_FIRST_LANDING);
                incline.y = 0.0;
            }
            if shares.x == shares.y {
                return out;
            }
            let foot = mix(start.centre, end.centre, shares.x);
            out.plane = plane_of(path, Placing(vec3(foot.x, heights.x, foot.y), incline, placing.y_axis));
        }

        let share = select(shares.x, shares.y, is_end);
        let centre = mix(start.centre, end.centre, share);
        let frame = frame_of(path, Placing(vec3(centre.x, select(heights.x, heights.y, is_end), centre.y), incline, placing.y_axis));
        let pixel = place::pixel_sides(place::pixel_size_at(frame, vec2(0.0, corner.y * (half_width + path.outline))));
        let radius = max(half_width, path.min_pixels / 2.0 * pixel.y);
        let past = select(vec2(0.0), overshoots * radius + outlines, shares == vec2(0.0, 1.0));
        let offset = side * (vec2(select(past.x, past.y, is_end), radius + path.outline) + FRINGE_PIXELS * pixel);
        out.position = place::position_in(frame, offset);
        out.place = offset + vec2(share * segment_length, 0.0);
        return out;
    }
}

fn disc_corner(item: u32, facet: u32, corner: vec3<f32>) -> PathVaryings {
    let path = path_of(item, facet);
    let index = tables::item_index(item);
    if tables::item_kind(item) == at::ITEM_JOINT {
        return joint_corner(path, index, corner);
    }
    if tables::item_kind(item) == at::ITEM_WAYPOINT {
        return waypoint_corner(path, index, corner.xy);
    }
    return mark_corner(path, index, corner.xy);
}

// Whether the line is painted on both sides of a joint.
fn runs_through(path: Path, part: u32, along: vec4<f32>, margin: f32) -> bool {
    let looks = path.style.looks;
    let is_seam = along.x == 0.0 && has(path.flags, at::LOOK_CLOSED);
    let shaft = stretch::shaft(looks, path.flags, part, along.x, 0.0, 0.0, margin);
    if shaft.x >= -margin || shaft.y <= margin {
        return false;
    }
    if is_seam || !has(path.flags, at::LOOK_DASHES) {
        return !is_seam || has(part, tables::PART_SEAM_JOINED);
    }
    return stretch::dashes_near(looks, along.y, -margin).y > margin;
}

fn joint_corner(path: Path, index: u32, corner: vec3<f32>) -> PathVaryings {
    let before = tables::strip_vertex(path.run.first + index - 1u);
    let here = tables::strip_vertex(path.run.first + index);
    let after = tables::strip_vertex(path.run.first + index + 1u);
    let point = point_of(path, index, here.centre);
    let incoming = before.heading;
    let outgoing = here.heading;

    // SVG's miter length, in widths, is one over the cosine of half the turn.
    let is_within_limit = length(normalize(incoming) + normalize(outgoing)) / 2.0 * path.miter_limit >= 1.0;
    let is_miter = has(path.flags, at::LOOK_MITER_JOIN) && is_within_limit;
    let is_round = !has(path.flags, at::LOOK_MITER_JOIN | at::LOOK_BEVEL_JOIN);
    let part = select(select(tables::PART_BEVEL, tables::PART_MITER, is_miter), 0u, is_round) | seam_part(path);
    let placing = level_at(point.position);
    var out = shared_varyings(path, placing, here.distance, part);
    if all(incoming == vec2(0.0)) || !runs_through(path, part, out.along, tolerance(path, here.distance)) {
        return out;
    }
    out.shape.y = point.half_width;
    out.more = vec4(incoming, outgoing);
    out.color = path.style.color * point.color;
    out.end_color = point.color;
    @if(PATH_LIT) {
        let arriving = normal_along(path, point.position - point_of(path, index - 1u, before.centre).position, incoming);
        out.normal = arriving + normal_along(path, point_of(path, index + 1u, after.centre).position - point.position, outgoing);
    }

    let spread = select(place::round_spread(incoming, outgoing), place::miter_spread(incoming, outgoing), is_miter);
    // Where widths vary over short segments, a disc can stand out on every side.
    let shortest = min(here.distance - before.distance, after.distance - here.distance);
    let may_bulge = has(path.flags, at::LOOK_WIDTHS) && shortest < point.half_width + path.outline;
    // But a whole disc would spill past a straight cut nearby.
    let is_cut_straight = has(path.flags, at::LOOK_BUTT_CAP) && has(path.flags, at::LOOK_TRIMMED | at::LOOK_DASHES);
    let is_whole = is_round && ((may_bulge && !is_cut_straight) || tables::show_parts.x != 0u);
    @if(PATH_DRAPED) {
        let radius = (point.half_width + path.outline) * select(length(vec2(1.0, spread)), 1.0, is_round);
        return draped_disc(out, path, placing, radius, point.half_width, corner.xy, select(out.more, vec4(0.0), is_whole));
    }
    @else {
        let frame = frame_of(path, placing);
        let bare = place::wedge_corner(corner.z, incoming, outgoing, point.half_width + path.outline, spread, 0.0);
        let pixel = place::pixel_all_round(place::pixel_size_at(frame, bare));
        let reach = max(point.half_width, path.min_pixels / 2.0 * pixel) + path.outline + FRINGE_PIXELS * pixel;
        out.place = select(place::wedge_corner(corner.z, incoming, outgoing, reach, spread, pixel / 4.0), corner.xy * reach, is_whole);
        out.position = place::position_in(frame, out.place);
        return out;
    }
}

// The disc's fan is drawn out into a square, so that it can shrink to the bounds of a facet.
fn draped_disc(varyings: PathVaryings, path: Path, placing: Placing, radius: f32, half_width: f32, corner: vec2<f32>, wedge: vec4<f32>) -> PathVaryings {
    let least_pixels = path.min_pixels / 2.0 * radius / max(half_width, 1e-20);
    let bounds = drape::Bounds(vec2(-radius), vec2(radius), least_pixels, radius);
    return drape::lay(varyings, path.facet, sheet_of(path, placing), bounds, sign(round(corner)), wedge);
}

// Opens the whole disc round a shape that reaches `radius` from the origin of `placing`. `half_width`
// is that of the line which it grows with.
fn opened(varyings: PathVaryings, path: Path, placing: Placing, radius: f32, half_width: f32, corner: vec2<f32>) -> PathVaryings {
    @if(PATH_DRAPED) return draped_disc(varyings, path, placing, radius + path.outline, half_width, corner, vec4(0.0));
    @else {
        let frame = frame_of(path, placing);
        let pixel = place::pixel_all_round(place::pixel_size_at(frame, corner * (radius + path.outline)));
        var out = varyings;
        out.place = corner * (radius + path.outline + FRINGE_PIXELS * pixel);
        out.position = place::position_in(frame, out.place);
        return out;
    }
}

fn waypoint_corner(path: Path, index: u32, corner: vec2<f32>) -> PathVaryings {
    let looks = path.style.looks;
    let here = tables::strip_vertex(path.run.first + index);
    let point = point_of(path, index, here.centre);
    let breath = sin(radians(360.0) * (tables::scrolled(looks).w + point.phase));
    let radius = look(looks + at::LOOKS_DASHES).w * max(1.0 + look(looks + at::LOOKS_PERIODS).w * breath, 0.0);

    let placing = level_at(point.position);
    var out = shared_varyings(path, placing, here.distance, tables::PART_DOT | tables::PART_WAYPOINT);
    // Dots on the trimmed part of a path go with it, unless they stand alone.
    let shown = tables::stretch_of(looks).xy - stretch::lap(looks, path.flags, out.along.x) - out.along.x;
    let margin = 1e-5 * out.along.x;
    if has(path.flags, at::LOOK_TRIMMED) && (shown.x > margin || shown.y < -margin) {
        return out;
    }
    out.more.x = radius;
    out.color = tables::point_value(path.run, index, at::PLANE_WAYPOINT_COLOR, path.style.color * point.color);
    return opened(out, path, placing, radius, 1e30, corner);
}

fn mark_corner(path: Path, end: u32, corner: vec2<f32>) -> PathVaryings {
    let mark = path.style.looks + at::LOOKS_MARKS + end * at::MARK_TEXELS;
    let position = look(mark);
    if position.w == 0.0 {
        var nothing: PathVaryings;
        return nothing;
    }
    let direction = look(mark + 1u);
    let is_upright = all(direction.xz == vec2(0.0));
    let sideways = select(normalize(on_ground(perpendicular(direction.xz))), vec3(0.0, 0.0, 1.0), is_upright);
    var placing = Placing(position.xyz, direction.xyz, sideways);
    let shape = select(tables::PART_DOT, tables::PART_RING, has(path.flags, at::LOOK_START_RING << end));
    let part = select(shape, tables::PART_ARROW, has(path.flags, at::LOOK_START_ARROW << end));

    // An arrowhead shrinks to fit the stretch, and any mark grows with a path that is held at its
    // least width. The tip stays where it is.
    let shown = tables::stretch_of(path.style.looks);
    let fit = select(1.0, min((shown.y - shown.x) / position.w, 1.0), part == tables::PART_ARROW);
    let pixel = place::pixel_sides(place::pixel_size_at(frame_of(path, placing), vec2(0.0))).y;
    let sizes = vec2(position.w, direction.w) * fit * max(path.min_pixels / 2.0 * pixel / path.style.half_width, 1.0);
    placing.origin -= direction.xyz * select(0.0, sizes.x - position.w, part == tables::PART_ARROW);

    var out = shared_varyings(path, placing, 0.0, part);
    out.along.x = select(shown.z, shown.w, end == 1u);
    out.more = vec4(sizes, 0.0, 0.0);
    out.color = look(mark + 2u);
    return opened(out, path, placing, max(sizes.x, sizes.y), path.style.half_width * sizes.x / position.w, corner);
}
