// What the vertex shaders of quads and discs share: a path, its points, and the joints between segments.

import package::{
    fields,
    layout as at,
    projection,
    projection::{WorldBasis, perpendicular},
    range,
    tables,
    tables::{ChunkInstance, Fragment, StripVertex, Style, has, look},
};

// Past this change of radius in a unit of length, a joint's disc may stand out on every side.
const GENTLE_TAPER: f32 = 0.03;
const PATTERNS: u32 = at::LOOK_DASHES | at::LOOK_CHEVRONS | at::LOOK_IMAGE;

struct Path {
    chunk: ChunkInstance,
    style: Style,
    // A plain path has none of these.
    y_axis: vec3<f32>,
    flags: u32,
    outline: f32,
    min_pixels: f32,
    // The triangle of the terrain that this instance lies on, if the path is draped.
    triangle: u32,
}

struct Point {
    position: vec3<f32>,
    radius: f32,
    // A waypoint's.
    phase: f32,
    color: vec4<f32>,
}

struct Joint {
    point: Point,
    // A cap is the joint of a path that turns straight back.
    incoming: vec2<f32>,
    outgoing: vec2<f32>,
    is_cap: bool,
    // The length of the shorter segment that meets here.
    shortest: f32,
    is_tapered: bool,
}

// A point and two axes through it, in the path's own space.
struct LocalBasis {
    origin: vec3<f32>,
    x_axis: vec3<f32>,
    y_axis: vec3<f32>,
}

fn path_of(instance: u32, triangle: u32) -> Path {
    let chunk = tables::chunk_instance(instance);
    let gaps = select(0u, chunk.address, tables::is(triangle, at::TRIANGLE_IS_GAP));
    var path = Path(chunk, tables::style(chunk.slot), vec3(0.0), 0u, 0.0, 0.0, triangle + gaps);
    @if(PATH_LOOKS) {
        let head = tables::look_bits(path.style.looks, at::LOOKS_Y_AXIS);
        path.y_axis = bitcast<vec3<f32>>(head.xyz);
        path.flags = head.w;
    }
    if has(path.flags, at::LOOK_OUTLINE) {
        path.outline = fields::outline_width(path.style.looks);
    }
    if has(path.flags, at::LOOK_MIN_PIXELS) {
        path.min_pixels = fields::min_pixels_width(path.style.looks);
    }
    return path;
}

fn point_of(path: Path, index: u32, vertex: StripVertex) -> Point {
    var point = Point(on_ground(vertex.centre), path.style.half_width, 0.0, vec4(1.0));
    if has(path.flags, at::LOOK_SLOPED | at::LOOK_WIDTHS | at::LOOK_WAYPOINTS) {
        let shape = tables::point_value(path.chunk, index, at::CHANNEL_SHAPE, vec4(path.chunk.level, 1.0, 0.0, 0.0));
        point.position.y = select(0.0, shape.x, has(path.flags, at::LOOK_SLOPED));
        point.radius *= shape.y;
        point.phase = shape.z;
    }
    if has(path.flags, at::LOOK_COLORS) {
        point.color = tables::point_value(path.chunk, index, at::CHANNEL_COLOR, vec4(1.0));
    }
    return point;
}

// The joint at `here`, which is the vertex at `index`.
fn joint_of(path: Path, index: u32, before: StripVertex, here: StripVertex, after: StripVertex) -> Joint {
    let is_missing = vec2(all(before.heading == vec2(0.0)), all(here.heading == vec2(0.0)));
    let incoming = select(before.heading, -here.heading, is_missing.x);
    let lengths = vec2(here.distance - before.distance, after.distance - here.distance);
    let point = point_of(path, index, here);
    var is_tapered = false;
    if has(path.flags, at::LOOK_WIDTHS) {
        let radii = vec2(point_of(path, index - 1u, before).radius, point_of(path, index + 1u, after).radius);
        is_tapered = any(abs(radii - point.radius) > GENTLE_TAPER * lengths);
    }
    let outgoing = select(here.heading, -incoming, is_missing.y);
    return Joint(point, incoming, outgoing, any(is_missing), min(lengths.x, lengths.y), is_tapered);
}

// Whether the two quads at a joint paint its join between them, so that it needs no disc. They do at
// a gentle turn, and on a line so thin that a disc would cost more than longer quads. Quads ask with
// a `lenience` of 1 and discs with 0, so that rounding never leaves a join to neither.
fn quads_close(path: Path, joint: Joint, lenience: f32) -> bool {
    @if(PATH_DRAPED) return false;
    @else {
        // With looks, the quads paint a cap as they do the end of a dash.
        if has(path.flags, at::LOOK_SLOPED | at::LOOK_BEVEL_JOIN) || (has(path.flags, at::LOOK_ANY) && joint.is_cap) {
            return false;
        }
        // Headings are rounded, so this must be more lenient than the CPU, which lists the discs.
        let least_cosine = at::GENTLE_TURN_COSINE - 0.0005 * (1.0 + lenience);
        let is_gentle = dot(joint.incoming, joint.outgoing) > least_cosine && !joint.is_tapered;
        if has(path.flags, at::LOOK_MITER_JOIN) {
            return is_gentle && fields::path_miter_limit(path.style.looks) >= at::GENTLE_MITER_LIMIT;
        }
        let basis = world_basis(path, level_at(joint.point.position));
        let pixel = projection::pixel_width_at(projection::to_clip(basis.origin, 1.0).w);
        let scale = sqrt(max(dot(basis.x_axis, basis.x_axis), dot(basis.y_axis, basis.y_axis)));
        let reach = max(joint.point.radius * scale, path.min_pixels / 2.0 * pixel) + path.outline * scale;
        return is_gentle || reach < (f32(at::THIN_PIXELS) + 0.01 * (1.0 + lenience)) * pixel;
    }
}

// Whether the join is a whole disc, and not only the wedge between two quads. Where widths vary over
// short segments it can stand out on every side, but it would spill past a straight cut nearby.
fn is_whole_disc(path: Path, joint: Joint) -> bool {
    let is_cut_straight = has(path.flags, at::LOOK_BUTT_CAP) && has(path.flags, at::LOOK_TRIMMED | at::LOOK_DASHES);
    let may_bulge = joint.is_tapered && joint.shortest < joint.point.radius + path.outline;
    return may_bulge && !is_cut_straight && !has(path.flags, at::LOOK_MITER_JOIN | at::LOOK_BEVEL_JOIN);
}

fn on_ground(direction: vec2<f32>) -> vec3<f32> {
    return vec3(direction.x, 0.0, direction.y);
}

fn level_at(origin: vec3<f32>) -> LocalBasis {
    return LocalBasis(origin, vec3(1.0, 0.0, 0.0), vec3(0.0, 0.0, 1.0));
}

fn to_world(path: Path, vector: vec3<f32>) -> vec3<f32> {
    return path.style.x_axis * vector.x + path.y_axis * vector.y + path.style.z_axis * vector.z;
}

fn world_basis(path: Path, basis: LocalBasis) -> WorldBasis {
    let from_eye = projection::from_eye(path.style.origin) + to_world(path, basis.origin);
    return WorldBasis(from_eye, to_world(path, basis.x_axis), to_world(path, basis.y_axis));
}

fn depth_plane(path: Path, basis: LocalBasis) -> vec3<f32> {
    var plane = WorldBasis(projection::from_eye(path.style.origin), path.style.x_axis, path.style.z_axis);
    if has(path.flags, at::LOOK_SLOPED) {
        plane = world_basis(path, basis);
    }
    return projection::depth_plane(plane);
}

// The normal of a way that runs along `step` and is level from side to side.
fn normal_along(path: Path, step: vec3<f32>, heading: vec2<f32>) -> vec3<f32> {
    let forward = select(step, on_ground(heading), step.y == 0.0);
    let normal = normalize(cross(to_world(path, on_ground(perpendicular(heading))), to_world(path, forward)));
    let is_mirrored = dot(cross(path.style.z_axis, path.style.x_axis), path.y_axis) < 0.0;
    return select(normal, -normal, is_mirrored);
}

// What every fragment has, for a quad or disc that lies on `basis` and starts at `distance` in its chunk.
fn new_fragment(path: Path, basis: LocalBasis, distance: f32) -> Fragment {
    var out: Fragment;
    out.color = path.style.color;
    out.keys = tables::path_keys(path.chunk.slot);
    out.depth_plane = depth_plane(path, basis);
    if !has(path.flags, at::LOOK_ANY) {
        return out;
    }
    let looks = path.style.looks;
    out.looks = looks;
    out.flags = path.flags;
    out.outline = path.outline;
    out.opacity = fields::path_alpha(looks);
    out.distance = path.chunk.start + distance;
    out.tolerance = 4e-6 * distance;
    @if(PATH_LIT) out.normal = normal_along(path, basis.x_axis, -perpendicular(basis.y_axis.xz));
    if has(path.flags, PATTERNS) {
        let periods = look(looks, at::LOOKS_PERIODS).xyz;
        let start = tables::chunk_texel(path.chunk.address + at::CHUNK_PHASES).xyz;
        out.phases = fract(start - tables::scrolled(looks).xyz + distance / max(periods, vec3(1e-20))) * periods;
        out.tolerance += 4e-6 * periods.x;
    }
    if has(path.flags, at::LOOK_CLOSED) && range::is_seam_joined(looks, path.flags) {
        out.shape = tables::SHAPE_SEAM_JOINED;
    }
    if has(path.flags, at::LOOK_ANY_RING) {
        let to_local = transpose(mat2x3(basis.x_axis, basis.y_axis));
        out.rings = to_local * mat2x3(tables::mark(looks, 0u).position - basis.origin, tables::mark(looks, 1u).position - basis.origin);
    }
    return out;
}

// Gives a part of the line the widths and colours of the points at its start and at its end.
fn between_points(fragment: Fragment, first: Point, last: Point) -> Fragment {
    var out = fragment;
    out.radii = vec2(first.radius, last.radius);
    if has(out.flags, at::LOOK_COLORS) {
        // The alpha of points counts as a strength, which thins fill and outline alike.
        let most = fields::path_point_alpha(out.looks);
        out.end_color = out.color.rgb * last.color.rgb;
        out.color *= vec4(first.color.rgb, most);
        out.strengths = vec2(first.color.a, last.color.a) / max(most, 1e-6);
    }
    return out;
}
