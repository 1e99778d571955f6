// Places flat shapes on the screen.

import bevy_pbr::render::mesh_view_bindings::view;

// How far geometry reaches past an edge, so that each pixel that the edge touches is drawn whole.
@if(MULTISAMPLED) const FRINGE_PIXELS: f32 = 0.9;
@else const FRINGE_PIXELS: f32 = 0.55;

// A point, measured from the eye, and two axes through it.
struct WorldBasis {
    origin: vec3<f32>,
    x_axis: vec3<f32>,
    y_axis: vec3<f32>,
}

// The same in clip space.
struct ClipBasis {
    centre: vec4<f32>,
    x_axis: vec4<f32>,
    y_axis: vec4<f32>,
}

fn perpendicular(direction: vec2<f32>) -> vec2<f32> {
    return vec2(-direction.y, direction.x);
}

fn cross_product(a: vec2<f32>, b: vec2<f32>) -> f32 {
    return a.x * b.y - a.y * b.x;
}

// Positions are taken from the eye, which keeps them exact far from the world's origin.
fn from_eye(world_position: vec3<f32>) -> vec3<f32> {
    return world_position - view.world_position;
}

fn faces_away(point_from_eye: vec3<f32>, normal: vec3<f32>) -> bool {
    let is_orthographic = view.clip_from_view[3].w == 1.0;
    return dot(normal, select(point_from_eye, -view.world_from_view[2].xyz, is_orthographic)) > 0.0;
}

fn to_clip(vector: vec3<f32>, w: f32) -> vec4<f32> {
    return view.clip_from_view * vec4((view.view_from_world * vec4(vector, 0.0)).xyz, w);
}

fn clip_basis(basis: WorldBasis) -> ClipBasis {
    return ClipBasis(to_clip(basis.origin, 1.0), to_clip(basis.x_axis, 0.0), to_clip(basis.y_axis, 0.0));
}

fn position_in(basis: ClipBasis, offset: vec2<f32>) -> vec4<f32> {
    return basis.centre + basis.x_axis * offset.x + basis.y_axis * offset.y;
}

// The width of a pixel in the world, where clip space has this `w`.
fn pixel_width_at(w: f32) -> f32 {
    return 2.0 * abs(w / (view.clip_from_view[1][1] * view.main_pass_viewport.w));
}

// How a basis's units relate to pixels at one point.
struct PixelSize {
    gradients: mat2x2<f32>,
    // Near the horizon a pixel is boundless, and a fringe that long would fold behind the eye.
    limit: f32,
}

fn pixel_size_at(basis: ClipBasis, offset: vec2<f32>) -> PixelSize {
    let to_pixels = vec3(view.main_pass_viewport.zw / 2.0, 1.0);
    let centre = position_in(basis, offset).xyw * to_pixels;
    let x_axis = basis.x_axis.xyw * to_pixels;
    let x_line = cross(x_axis, centre);
    let y_line = cross(basis.y_axis.xyw * to_pixels, centre);
    let depth = max(centre.z, 0.0);
    let scale = depth / max(abs(dot(x_axis, y_line)), 1e-20);
    let depth_slope = length(vec2(basis.x_axis.w, basis.y_axis.w));
    return PixelSize(mat2x2(x_line.xy * scale, y_line.xy * scale), 0.5 * depth / max(depth_slope, 1e-6));
}

// How far a line in `direction` must move sideways to move one pixel on screen.
fn pixel_across(size: PixelSize, direction: vec2<f32>) -> f32 {
    return min(length(size.gradients * direction), size.limit);
}

// How far `x` and `y` must each move to move one pixel on screen.
fn pixel_sides(size: PixelSize) -> vec2<f32> {
    return vec2(pixel_across(size, vec2(0.0, 1.0)), pixel_across(size, vec2(1.0, 0.0)));
}

// No less than `pixel_across` in any direction.
fn pixel_all_round(size: PixelSize) -> f32 {
    return min(length(vec4(size.gradients[0], size.gradients[1])), size.limit);
}

// The ground's depth differs at each sample in a pixel, and a path's does not.
fn sample_spread(depth_slope: vec2<f32>) -> f32 {
    return 0.5 * (abs(depth_slope.x) + abs(depth_slope.y));
}

// The depth of a plane as a function of the pixel, lifted clear of a ground in the same plane.
// Level planes at one height give the same bits, whichever path they come from.
fn depth_plane(basis: WorldBasis) -> vec3<f32> {
    let is_level = basis.x_axis.y == 0.0 && basis.y_axis.y == 0.0;
    let normal = select(normalize(cross(basis.y_axis, basis.x_axis)), vec3(0.0, 1.0, 0.0), is_level);
    let offset = dot(normal, basis.origin);
    // A mesh's depth is only as exact as the eye's position is.
    let eye_error = length(view.world_position) * 4e-7;
    let lifted = offset - sign(offset) * min(eye_error, abs(offset) / 2.0);
    let in_view = vec4((vec4(normal, 0.0) * view.world_from_view).xyz, -lifted);
    let in_clip = in_view * view.view_from_clip;
    let in_ndc = -in_clip.xyw / in_clip.z;

    let viewport = view.main_pass_viewport;
    let slope = in_ndc.xy * vec2(2.0, -2.0) / viewport.zw;
    return vec3(slope, in_ndc.z - in_ndc.x + in_ndc.y - dot(slope, viewport.xy) + sample_spread(slope));
}

// Bends the disc's fan into the wedge on the outside of a turn, which is all that the quads leave
// bare. `corner` counts from the hub. `spread` is the tangent of half the angle that each of the
// wedge's two straight sides spans, and `overlap` takes it under the quads, so that no crack shows.
fn wedge_corner(corner: f32, incoming: vec2<f32>, outgoing: vec2<f32>, radius: f32, spread: f32, overlap: f32) -> vec2<f32> {
    let outward = select(1.0, -1.0, cross_product(incoming, outgoing) > 0.0);
    let is_first_side = corner < 2.5;
    let normal = perpendicular(select(outgoing, incoming, is_first_side)) * outward;
    let inward = select(-outgoing, incoming, is_first_side);
    let is_tip = corner > 1.5 && corner < 3.5;
    let on_rim = normal * radius + inward * select(-overlap, radius * spread, is_tip);
    return select(on_rim, -outward_bisector(incoming, outgoing) * overlap, corner < 0.5);
}

fn outward_bisector(incoming: vec2<f32>, outgoing: vec2<f32>) -> vec2<f32> {
    // The first term vanishes on a straight line and the second at a reversal.
    let outward = select(1.0, -1.0, cross_product(incoming, outgoing) > 0.0);
    return normalize(incoming - outgoing + perpendicular(incoming + outgoing) * outward);
}

// The `spread` of a wedge that holds a round join: the tangent of a quarter of the turn.
fn round_spread(incoming: vec2<f32>, outgoing: vec2<f32>) -> f32 {
    return length(incoming - outgoing) / (2.0 + length(incoming + outgoing));
}

// The tangent of half the turn: how far a miter's tip lies along a segment, in half widths.
fn miter_spread(incoming: vec2<f32>, outgoing: vec2<f32>) -> f32 {
    return abs(cross_product(incoming, outgoing)) / max(1.0 + dot(incoming, outgoing), 1e-7);
}
