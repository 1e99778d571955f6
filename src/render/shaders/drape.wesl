// Lays a quad or a disc on one triangle of a terrain. All that lies on a triangle has that triangle's very
// depth, so the keys order it as exactly as they do on a plane.

import package::{
    fields,
    layout as at,
    projection,
    projection::{FRINGE_PIXELS, WorldBasis},
    tables,
    tables::Fragment,
};

// On a cliff, paint is narrowed so that it is never stretched by more than this. It starts at 60°.
const MOST_STRETCH: f32 = 2.0;
// How far past its triangle a part paints, so that it has every sample of a pixel on their border.
const BORDER_PIXELS: f32 = 0.5;
// On a triangle seen edge-on, a pixel reaches far past it, where the terrain is quite different. So it
// counts as reaching no farther than the triangle does, or else than this many times its own width.
const LONGEST_PIXEL: f32 = 3.0;

// The rectangle of its basis that a part needs.
struct Bounds {
    low: vec2<f32>,
    high: vec2<f32>,
    // It is also drawn this many pixels round the centre line, which is `half_width` from its edge.
    least_pixels: f32,
    half_width: f32,
}

struct Triangle {
    // From the eye.
    corners: mat3x3<f32>,
    normals: mat3x3<f32>,
}

fn triangle_at(address: u32, height: f32) -> Triangle {
    let indices = tables::terrain_bits(address);
    let a = tables::terrain_bits(indices.x);
    let b = tables::terrain_bits(indices.y);
    let c = tables::terrain_bits(indices.z);
    let corners = mat3x3(raised(a, height), raised(b, height), raised(c, height));
    let flat = normalize(cross(corners[1] - corners[0], corners[2] - corners[0]));
    return Triangle(corners, mat3x3(normal_of(a, flat), normal_of(b, flat), normal_of(c, flat)));
}

fn raised(vertex: vec4<u32>, height: f32) -> vec3<f32> {
    return projection::from_eye(bitcast<vec3<f32>>(vertex.xyz) + vec3(0.0, height, 0.0));
}

fn normal_of(vertex: vec4<u32>, flat: vec3<f32>) -> vec3<f32> {
    let lean = unpack2x16snorm(vertex.w);
    return select(vec3(lean.x, sqrt(saturate(1.0 - dot(lean, lean))), lean.y), flat, vertex.w == at::NO_NORMAL);
}

// The basis, cast along Y onto the plane of a triangle.
fn cast_onto(basis: WorldBasis, corners: mat3x3<f32>) -> WorldBasis {
    let normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    let slope = -normal.xz / normal.y;
    var laid = basis;
    laid.origin.y = corners[0].y + dot(slope, basis.origin.xz - corners[0].xz);
    laid.x_axis.y = dot(slope, basis.x_axis.xz);
    laid.y_axis.y = dot(slope, basis.y_axis.xz);
    return laid;
}

// The point on a basis that is straight above or below `point`.
fn local_of(basis: WorldBasis, point: vec3<f32>) -> vec2<f32> {
    let offset = point.xz - basis.origin.xz;
    let scaled = vec2(projection::cross_product(offset, basis.y_axis.xz), projection::cross_product(basis.x_axis.xz, offset));
    return scaled / projection::cross_product(basis.x_axis.xz, basis.y_axis.xz);
}

fn nearest_depth(corners: mat3x3<f32>) -> f32 {
    let clip = mat3x4(projection::to_clip(corners[0], 1.0), projection::to_clip(corners[1], 1.0), projection::to_clip(corners[2], 1.0));
    let depths = transpose(clip)[2] / transpose(clip)[3];
    return select(1.0, max(depths.x, max(depths.y, depths.z)) * 1.0001, all(transpose(clip)[3] > vec3(0.0)));
}

fn growth(bounds: Bounds, pixel: vec2<f32>) -> vec2<f32> {
    return FRINGE_PIXELS * pixel + max(bounds.least_pixels * pixel - bounds.half_width, vec2(0.0));
}

// Puts a vertex at the corner, on `side`, of what lies both in `bounds` and between `low` and `high`.
fn spread(fragment: Fragment, basis: WorldBasis, bounds: Bounds, low: vec2<f32>, high: vec2<f32>, side: vec2<f32>) -> Fragment {
    let clip = projection::clip_basis(basis);
    let first = clamp(bounds.low, low, high);
    let last = clamp(bounds.high, low, high);
    let toward = side / 2.0 + 0.5;
    let corner = mix(first, last, toward);
    let pixel = projection::pixel_sides(projection::pixel_size_at(clip, corner));
    let longest = LONGEST_PIXEL * projection::pixel_width_at(projection::position_in(clip, corner).w) / vec2(length(basis.x_axis), length(basis.y_axis));
    let wanted = mix(bounds.low, bounds.high, toward) + side * growth(bounds, pixel);
    let allowed = growth(bounds, min(pixel, longest));

    var out = fragment;
    out.local = clamp(wanted, low - allowed, high + allowed);
    out.position = projection::position_in(clip, out.local);
    out.longest_pixel = max(length(high - low), longest.y);

    // All corners must agree on these, so they go by the middle.
    let middle_pixel = projection::pixel_sides(projection::pixel_size_at(clip, (first + last) / 2.0));
    out.border_pixels = BORDER_PIXELS + max(bounds.least_pixels - bounds.half_width / max(middle_pixel.y, 1e-20), 0.0);
    if any(max(bounds.low - high, low - bounds.high) > (FRINGE_PIXELS + bounds.least_pixels) * middle_pixel) {
        out.position = vec4(0.0);
    }
    return out;
}

// How far a point, measured from the eye, is on the inner side of the gap's edge at `address`.
fn inside_edge(point: vec2<f32>, address: u32) -> f32 {
    let edge = tables::chunk_texel(address);
    return dot(point - projection::from_eye(vec3(edge.x, 0.0, edge.y)).xz, edge.zw);
}

// Past the terrain's edge a part keeps its own height, and ends on the edges that it crosses.
fn off_the_edge(fragment: Fragment, basis: WorldBasis, bounds: Bounds, side: vec2<f32>, gap: u32) -> Fragment {
    var out = spread(fragment, basis, bounds, vec2(-1e15), vec2(1e15), side);
    let point = basis.origin.xz + basis.x_axis.xz * out.local.x + basis.y_axis.xz * out.local.y;
    out.barycentric.x = inside_edge(point, gap);
    out.barycentric.y = inside_edge(point, gap + 1u);
    out.nearest_depth = 1.0;
    return out;
}

fn narrowing(slope_squared: f32) -> f32 {
    return max(sqrt(1.0 + slope_squared) / MOST_STRETCH, 1.0);
}

// `wedge` holds the headings into and out of a joint, whose disc paints only between them.
fn lay(fragment: Fragment, triangle_address: u32, basis: WorldBasis, bounds: Bounds, side: vec2<f32>, wedge: vec4<f32>) -> Fragment {
    if tables::is(triangle_address, at::TRIANGLE_IS_GAP) {
        var out = off_the_edge(fragment, basis, bounds, side, triangle_address - at::TRIANGLE_IS_GAP);
        out.wedge = vec2(dot(out.local, wedge.xy), -dot(out.local, wedge.zw));
        out.cap_narrowing = 1.0;
        return out;
    }
    let triangle = triangle_at(triangle_address, fields::path_lift(fragment.looks));
    @if(!PATH_OCCLUDED) {
        // The far side of a ridge is hidden, and its border would show through the near side.
        if projection::faces_away(triangle.corners[0], cross(triangle.corners[1] - triangle.corners[0], triangle.corners[2] - triangle.corners[0])) {
            return fragment;
        }
    }
    let laid = cast_onto(basis, triangle.corners);
    let a = local_of(basis, triangle.corners[0]);
    let b = local_of(basis, triangle.corners[1]);
    let c = local_of(basis, triangle.corners[2]);
    var out = spread(fragment, laid, bounds, min(a, min(b, c)), max(a, max(b, c)), side);

    let here = out.local;
    let areas = vec3(projection::cross_product(b - here, c - here), projection::cross_product(c - here, a - here), projection::cross_product(a - here, b - here));
    let shares = areas / projection::cross_product(b - a, c - a);
    out.barycentric = shares;
    out.depth_plane = projection::depth_plane(WorldBasis(triangle.corners[0], triangle.corners[1] - triangle.corners[0], triangle.corners[2] - triangle.corners[0]));
    out.nearest_depth = nearest_depth(triangle.corners);
    @if(PATH_LIT) out.normal = triangle.normals * shares;

    let slopes = vec2(laid.x_axis.y / length(laid.x_axis.xz), laid.y_axis.y / length(laid.y_axis.xz));
    let squared = slopes * slopes;
    out.wedge = vec2(dot(here, wedge.xy), -dot(here, wedge.zw));
    out.cap_narrowing = narrowing(squared.x);
    @if(!PATH_QUADS) out.local += slopes * dot(here, slopes) * (narrowing(squared.x + squared.y) - 1.0) / max(squared.x + squared.y, 1.0);
    @else out.local.y *= narrowing(squared.y / (1.0 + squared.x));
    return out;
}

// The fragment with its caps narrowed on a cliff, as its width already is.
fn narrowed(fragment: Fragment) -> Fragment {
    var out = fragment;
    @if(PATH_QUADS) {
        let within = clamp(fragment.local.x, 0.0, fragment.segment_length);
        out.local.x = within + (fragment.local.x - within) * fragment.cap_narrowing;
    }
    return out;
}

// How far `local` moves for a pixel in `x`, and in `y`.
fn jacobian(fragment: Fragment) -> mat2x2<f32> {
    let whole = mat2x2(dpdx(fragment.local), dpdy(fragment.local));
    return whole * min(fragment.longest_pixel / length(vec4(whole[0], whole[1])), 1.0);
}

// A fragment's depth, no nearer than its triangle comes. An edge on the triangle's border is only a guess,
// so it gives way to the triangle that the pixel is really on.
fn held_back(fragment: Fragment, depth: f32, is_edge: bool) -> f32 {
    let is_guess = is_edge && any(fragment.barycentric < vec3(0.0));
    return max(min(depth, fragment.nearest_depth) - select(0.0, projection::sample_spread(fragment.depth_plane.xy), is_guess), 0.0);
}

fn is_on_its_triangle(fragment: Fragment) -> bool {
    @if(PATH_OCCLUDED) {
        // The border can be under the next triangle, and would count as hidden.
        let border = fragment.border_pixels - BORDER_PIXELS + 0.01;
    }
    @else let border = fragment.border_pixels;
    let is_on_triangle = all(fragment.barycentric + border * fwidth(fragment.barycentric) >= vec3(0.0));
    let is_in_wedge = all(fragment.wedge + BORDER_PIXELS * fwidth(fragment.wedge) >= vec2(0.0));
    return is_on_triangle && is_in_wedge;
}
