// The corners of the one shared disc, as a join, a waypoint or a mark. A corner's `xy` is its place on
// the unit disc, and its `z` counts from the hub.

import package::{
    drape,
    fields,
    joint,
    joint::{LocalBasis, Path, level_at, on_ground},
    layout as at,
    projection,
    projection::FRINGE_PIXELS,
    range,
    tables,
    tables::{Fragment, StripVertex, has},
};

// Whether a chunk has a point of its own at `index`. Its last belongs to the next chunk, if there is one.
fn owns_point(path: Path, index: u32, here: StripVertex) -> bool {
    return index < path.chunk.segments || (index == path.chunk.segments && index > 0u && all(here.heading == vec2(0.0)));
}

// The disc is folded to the wedge on the outside of the turn, which is all that the quads leave bare.
fn join_corner(instance: u32, triangle: u32, corner: vec3<f32>) -> Fragment {
    let path = joint::path_of(instance, triangle);
    let index = tables::instance_index(instance);
    let before = tables::strip_vertex(path.chunk, index - 1u);
    let vertex = tables::strip_vertex(path.chunk, index);
    let after = tables::strip_vertex(path.chunk, index + 1u);
    let here = joint::joint_of(path, index, before, vertex, after);
    var out: Fragment;
    if !owns_point(path, index, vertex) || joint::quads_close(path, here, 0.0) {
        return out;
    }
    let basis = level_at(here.point.position);
    out = joint::between_points(joint::new_fragment(path, basis, vertex.distance), here.point, here.point);
    if has(path.flags, at::LOOK_ANY) && (here.is_cap || !range::runs_through(out)) {
        return out;
    }
    out.directions = mat2x2(here.incoming, here.outgoing);
    @if(PATH_LIT) {
        let arriving = here.point.position - joint::point_of(path, index - 1u, before).position;
        let leaving = joint::point_of(path, index + 1u, after).position - here.point.position;
        out.normal = joint::normal_along(path, arriving, here.incoming) + joint::normal_along(path, leaving, here.outgoing);
    }

    // SVG's miter length, in widths, is one over the cosine of half the turn.
    let half_cosine = length(normalize(here.incoming) + normalize(here.outgoing)) / 2.0;
    let is_miter = has(path.flags, at::LOOK_MITER_JOIN) && half_cosine * fields::path_miter_limit(out.looks) >= 1.0;
    let is_round = !has(path.flags, at::LOOK_MITER_JOIN | at::LOOK_BEVEL_JOIN);
    out.shape |= select(select(tables::SHAPE_BEVEL, tables::SHAPE_MITER, is_miter), 0u, is_round);
    let spread = select(projection::round_spread(here.incoming, here.outgoing), projection::miter_spread(here.incoming, here.outgoing), is_miter);
    let is_whole = joint::is_whole_disc(path, here) || (is_round && tables::show_parts.x != 0u);
    let radius = here.point.radius;
    @if(PATH_DRAPED) {
        let reach = (radius + path.outline) * select(length(vec2(1.0, spread)), 1.0, is_round);
        return draped_disc(out, path, basis, reach, radius, corner.xy, select(vec4(here.incoming, here.outgoing), vec4(0.0), is_whole));
    }
    @else {
        let clip = projection::clip_basis(joint::world_basis(path, basis));
        let bare = projection::wedge_corner(corner.z, here.incoming, here.outgoing, radius + path.outline, spread, 0.0);
        let pixel = projection::pixel_all_round(projection::pixel_size_at(clip, bare));
        let reach = max(radius, path.min_pixels / 2.0 * pixel) + path.outline + FRINGE_PIXELS * pixel;
        let wedge = projection::wedge_corner(corner.z, here.incoming, here.outgoing, reach, spread, pixel / 4.0);
        out.local = select(wedge, corner.xy * reach, is_whole);
        out.position = projection::position_in(clip, out.local);
        return out;
    }
}

// The disc's fan is drawn out into a square, so that it can shrink to the bounds of a triangle.
fn draped_disc(fragment: Fragment, path: Path, basis: LocalBasis, radius: f32, half_width: f32, corner: vec2<f32>, wedge: vec4<f32>) -> Fragment {
    let least_pixels = path.min_pixels / 2.0 * radius / max(half_width, 1e-20);
    let bounds = drape::Bounds(vec2(-radius), vec2(radius), least_pixels, radius);
    return drape::lay(fragment, path.triangle, joint::world_basis(path, basis), bounds, sign(round(corner)), wedge);
}

// Opens the whole disc round a shape that reaches `radius` from the origin of `basis`. `half_width` is
// that of the line which it grows with.
fn opened(fragment: Fragment, path: Path, basis: LocalBasis, radius: f32, half_width: f32, corner: vec2<f32>) -> Fragment {
    @if(PATH_DRAPED) return draped_disc(fragment, path, basis, radius + path.outline, half_width, corner, vec4(0.0));
    @else {
        let clip = projection::clip_basis(joint::world_basis(path, basis));
        let pixel = projection::pixel_all_round(projection::pixel_size_at(clip, corner * (radius + path.outline)));
        var out = fragment;
        out.local = corner * (radius + path.outline + FRINGE_PIXELS * pixel);
        out.position = projection::position_in(clip, out.local);
        return out;
    }
}

fn mark_corner(instance: u32, triangle: u32, corner: vec3<f32>) -> Fragment {
    let path = joint::path_of(instance, triangle);
    let index = tables::instance_index(instance);
    let is_end_mark = tables::instance_kind(instance) == at::KIND_END_MARK;
    var out: Fragment;
    if has(path.flags, at::LOOK_MARKS) && is_end_mark && path.chunk.segments > 0u {
        out = end_mark_corner(path, index, corner.xy);
    } else if has(path.flags, at::LOOK_WAYPOINTS) && !is_end_mark {
        out = waypoint_corner(path, index, corner.xy);
    }
    return out;
}

fn waypoint_corner(path: Path, index: u32, corner: vec2<f32>) -> Fragment {
    let vertex = tables::strip_vertex(path.chunk, index);
    let point = joint::point_of(path, index, vertex);
    let basis = level_at(point.position);
    var out = joint::new_fragment(path, basis, vertex.distance);
    // Waypoints on the trimmed part of a path go with it.
    let trim = range::trim_of(out);
    let shown = trim.ends - range::lap(out, trim, out.distance) - out.distance;
    let margin = 1e-5 * out.distance;
    if !owns_point(path, index, vertex) || (trim.is_partial && (shown.x > margin || shown.y < -margin)) {
        return out;
    }
    let breath = sin(radians(360.0) * (tables::scrolled(out.looks).w + point.phase));
    let radius = fields::waypoints_radius(out.looks) * max(1.0 + fields::waypoints_swell(out.looks) * breath, 0.0);
    out.shape = tables::SHAPE_WAYPOINT;
    out.radii = vec2(radius);
    out.color = tables::point_value(path.chunk, index, at::CHANNEL_WAYPOINT_COLOR, path.style.color * point.color);
    return opened(out, path, basis, radius, 1e30, corner);
}

fn end_mark_corner(path: Path, end: u32, corner: vec2<f32>) -> Fragment {
    let mark = tables::mark(path.style.looks, end);
    let is_upright = all(mark.direction.xz == vec2(0.0));
    let sideways = select(normalize(on_ground(projection::perpendicular(mark.direction.xz))), vec3(0.0, 0.0, 1.0), is_upright);
    var basis = LocalBasis(mark.position, mark.direction, sideways);
    let is_arrow = has(path.flags, at::LOOK_ANY_ARROW) && has(path.flags, at::LOOK_START_ARROW << end);

    // An arrowhead that has taken the whole line shrinks with the trim, and any mark grows with a path
    // that is held at its least width. The tip stays where it is.
    let trim = range::trim_of(joint::new_fragment(path, basis, 0.0));
    let covered = abs(trim.ends - trim.shaft);
    var sizes = mark.sizes;
    if is_arrow && trim.shaft.x == trim.shaft.y {
        sizes *= min(select(covered.x, covered.y, end == 1u) / max(sizes.x, 1e-20), 1.0);
    }
    if has(path.flags, at::LOOK_MIN_PIXELS) {
        let clip = projection::clip_basis(joint::world_basis(path, basis));
        let pixel = projection::pixel_sides(projection::pixel_size_at(clip, vec2(0.0))).y;
        sizes *= max(path.min_pixels / 2.0 * pixel / path.style.half_width, 1.0);
    }
    basis.origin -= mark.direction * select(0.0, sizes.x - mark.sizes.x, is_arrow);

    var out = joint::new_fragment(path, basis, 0.0);
    if sizes.x == 0.0 || trim.ends.y < 0.0 {
        return out;
    }
    out.shape = select(u32(has(path.flags, at::LOOK_START_RING << end)) * tables::SHAPE_RING, tables::SHAPE_ARROW, is_arrow);
    out.distance = select(trim.shaft.x, trim.shaft.y, end == 1u);
    out.radii = sizes;
    out.color = mark.color;
    return opened(out, path, basis, max(sizes.x, sizes.y), path.style.half_width * sizes.x / mark.sizes.x, corner);
}
