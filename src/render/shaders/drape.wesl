// Lays a quad or a disc on one facet of a terrain. All that lies on a facet has that facet's very
// depth, so the keys order it as exactly as they do on a plane.

import package::{
    layout as at,
    projection as place,
    projection::{FRINGE_PIXELS, Sheet},
    tables,
    tables::{PathVaryings, has},
};

// On a cliff, paint is narrowed so that it is never stretched by more than this. It starts at 60°.
const MOST_STRETCH: f32 = 2.0;
// How far past its facet a part paints, so that it has every sample of a pixel on their border.
const BORDER_PIXELS: f32 = 0.5;
// On a facet seen edge-on, a pixel reaches far past it, where the terrain is quite different. So it
// counts as reaching no farther than the facet does, or else than this many times its own width.
const LONGEST_PIXEL: f32 = 3.0;

// The rectangle of its sheet that a part needs.
struct Bounds {
    low: vec2<f32>,
    high: vec2<f32>,
    // It is also drawn this many pixels round the centre line, which is `half_width` from its edge.
    least_pixels: f32,
    half_width: f32,
}

struct Facet {
    // From the eye.
    corners: mat3x3<f32>,
    normals: mat3x3<f32>,
}

fn facet_at(address: u32, height: f32) -> Facet {
    let indices = tables::terrain_bits(address);
    let a = tables::terrain_bits(indices.x);
    let b = tables::terrain_bits(indices.y);
    let c = tables::terrain_bits(indices.z);
    let corners = mat3x3(raised(a, height), raised(b, height), raised(c, height));
    let flat = normalize(cross(corners[1] - corners[0], corners[2] - corners[0]));
    return Facet(corners, mat3x3(normal_of(a, flat), normal_of(b, flat), normal_of(c, flat)));
}

fn raised(vertex: vec4<u32>, height: f32) -> vec3<f32> {
    return place::from_eye(bitcast<vec3<f32>>(vertex.xyz) + vec3(0.0, height, 0.0));
}

fn normal_of(vertex: vec4<u32>, flat: vec3<f32>) -> vec3<f32> {
    let lean = unpack2x16snorm(vertex.w);
    return select(vec3(lean.x, sqrt(saturate(1.0 - dot(lean, lean))), lean.y), flat, vertex.w == at::NO_NORMAL);
}

// The sheet, cast along Y onto the plane of a facet.
fn cast_onto(sheet: Sheet, corners: mat3x3<f32>) -> Sheet {
    let normal = cross(corners[1] - corners[0], corners[2] - corners[0]);
    let slope = -normal.xz / normal.y;
    var laid = sheet;
    laid.origin.y = corners[0].y + dot(slope, sheet.origin.xz - corners[0].xz);
    laid.x_axis.y = dot(slope, sheet.x_axis.xz);
    laid.y_axis.y = dot(slope, sheet.y_axis.xz);
    return laid;
}

// The place on a sheet that is straight above or below `point`.
fn place_of(sheet: Sheet, point: vec3<f32>) -> vec2<f32> {
    let offset = point.xz - sheet.origin.xz;
    let scaled = vec2(place::cross_product(offset, sheet.y_axis.xz), place::cross_product(sheet.x_axis.xz, offset));
    return scaled / place::cross_product(sheet.x_axis.xz, sheet.y_axis.xz);
}

fn nearest_depth(corners: mat3x3<f32>) -> f32 {
    let clip = mat3x4(place::to_clip(corners[0], 1.0), place::to_clip(corners[1], 1.0), place::to_clip(corners[2], 1.0));
    let depths = transpose(clip)[2] / transpose(clip)[3];
    return select(1.0, max(depths.x, max(depths.y, depths.z)) * 1.0001, all(transpose(clip)[3] > vec3(0.0)));
}

fn growth(bounds: Bounds, pixel: vec2<f32>) -> vec2<f32> {
    return FRINGE_PIXELS * pixel + max(bounds.least_pixels * pixel - bounds.half_width, vec2(0.0));
}

// Puts a vertex at the corner, on `side`, of what lies both in `bounds` and between `low` and `high`.
fn spread(varyings: PathVaryings, sheet: Sheet, bounds: Bounds, low: vec2<f32>, high: vec2<f32>, side: vec2<f32>) -> PathVaryings {
    let frame = place::frame_at(sheet.origin, sheet.x_axis, sheet.y_axis);
    let first = clamp(bounds.low, low, high);
    let last = clamp(bounds.high, low, high);
    let toward = side / 2.0 + 0.5;
    let corner = mix(first, last, toward);
    let pixel = place::pixel_sides(place::pixel_size_at(frame, corner));
    let longest = LONGEST_PIXEL * place::pixel_width_at(place::position_in(frame, corner).w) / vec2(length(sheet.x_axis), length(sheet.y_axis));
    let wanted = mix(bounds.low, bounds.high, toward) + side * growth(bounds, pixel);
    let allowed = growth(bounds, min(pixel, longest));

    var out = varyings;
    out.place = clamp(wanted, low - allowed, high + allowed);
    out.position = place::position_in(frame, out.place);
    out.wedge.w = max(length(high - low), longest.y);

    // All corners must agree on these, so they go by the middle.
    let middle_pixel = place::pixel_sides(place::pixel_size_at(frame, (first + last) / 2.0));
    out.within.w = BORDER_PIXELS + max(bounds.least_pixels - bounds.half_width / max(middle_pixel.y, 1e-20), 0.0);
    if any(max(bounds.low - high, low - bounds.high) > (FRINGE_PIXELS + bounds.least_pixels) * middle_pixel) {
        out.position = vec4(0.0);
    }
    return out;
}

// How far a point, measured from the eye, is on the inner side of the gap's edge at `address`.
fn inside_edge(point: vec2<f32>, address: u32) -> f32 {
    let edge = bitcast<vec4<f32>>(tables::run_bits(address));
    return dot(point - place::from_eye(vec3(edge.x, 0.0, edge.y)).xz, edge.zw);
}

// Past the terrain's edge a part keeps its own height, and ends on the edges that it crosses.
fn off_the_edge(varyings: PathVaryings, sheet: Sheet, bounds: Bounds, side: vec2<f32>, gap: u32) -> PathVaryings {
    var out = spread(varyings, sheet, bounds, vec2(-1e15), vec2(1e15), side);
    let point = sheet.origin.xz + sheet.x_axis.xz * out.place.x + sheet.y_axis.xz * out.place.y;
    out.within.x = inside_edge(point, gap);
    out.within.y = inside_edge(point, gap + 1u);
    out.plane.w = 1.0;
    return out;
}

fn narrowing(slope_squared: f32) -> f32 {
    return max(sqrt(1.0 + slope_squared) / MOST_STRETCH, 1.0);
}

// `wedge` holds the headings into and out of a joint, whose disc paints only between them.
fn lay(varyings: PathVaryings, facet_address: u32, sheet: Sheet, bounds: Bounds, side: vec2<f32>, wedge: vec4<f32>) -> PathVaryings {
    if has(facet_address, at::FACET_IS_GAP) {
        var out = off_the_edge(varyings, sheet, bounds, side, facet_address - at::FACET_IS_GAP);
        out.wedge = vec4(dot(out.place, wedge.xy), -dot(out.place, wedge.zw), 1.0, out.wedge.w);
        return out;
    }
    let facet = facet_at(facet_address, tables::look(varyings.ids.x + at::LOOKS_WORLD).x);
    @if(!PATH_HIDDEN) {
        // The far side of a ridge is hidden, and its border would show through the near side.
        if place::faces_away(facet.corners[0], cross(facet.corners[1] - facet.corners[0], facet.corners[2] - facet.corners[0])) {
            return varyings;
        }
    }
    let laid = cast_onto(sheet, facet.corners);
    let a = place_of(sheet, facet.corners[0]);
    let b = place_of(sheet, facet.corners[1]);
    let c = place_of(sheet, facet.corners[2]);
    var out = spread(varyings, laid, bounds, min(a, min(b, c)), max(a, max(b, c)), side);

    let here = out.place;
    let areas = vec3(place::cross_product(b - here, c - here), place::cross_product(c - here, a - here), place::cross_product(a - here, b - here));
    let shares = areas / place::cross_product(b - a, c - a);
    out.within = vec4(shares, out.within.w);
    let plane = place::depth_plane(facet.corners[0], facet.corners[1] - facet.corners[0], facet.corners[2] - facet.corners[0]);
    out.plane = vec4(plane, nearest_depth(facet.corners));
    @if(PATH_LIT) out.normal = facet.normals * shares;

    let slopes = vec2(laid.x_axis.y / length(laid.x_axis.xz), laid.y_axis.y / length(laid.y_axis.xz));
    let squared = slopes * slopes;
    out.wedge = vec4(dot(here, wedge.xy), -dot(here, wedge.zw), narrowing(squared.x), out.wedge.w);
    @if(PATH_DISCS) out.place += slopes * dot(here, slopes) * (narrowing(squared.x + squared.y) - 1.0) / max(squared.x + squared.y, 1.0);
    @else out.place.y *= narrowing(squared.y / (1.0 + squared.x));
    return out;
}

// The fragment with its caps narrowed on a cliff, as its width already is.
fn narrowed(in: PathVaryings) -> PathVaryings {
    var out = in;
    @if(!PATH_DISCS) {
        let within = clamp(in.place.x, 0.0, in.shape.x);
        out.place.x = within + (in.place.x - within) * in.wedge.z;
    }
    return out;
}

// How far the place moves for a pixel in `x`, and in `y`.
fn steps(in: PathVaryings) -> mat2x2<f32> {
    let whole = mat2x2(dpdx(in.place), dpdy(in.place));
    return whole * min(in.wedge.w / length(vec4(whole[0], whole[1])), 1.0);
}

// A fragment's depth, no nearer than its facet comes. An edge on the facet's border is only a guess,
// so it gives way to the facet that the pixel is really on.
fn held_back(in: PathVaryings, depth: f32, is_edge: bool) -> f32 {
    let is_guess = is_edge && any(in.within.xyz < vec3(0.0));
    return max(min(depth, in.plane.w) - select(0.0, place::sample_spread(in.plane.xy), is_guess), 0.0);
}

fn is_on_its_facet(in: PathVaryings) -> bool {
    @if(PATH_HIDDEN) {
        // The border can be under the next facet, and would count as hidden.
        let border = in.within.w - BORDER_PIXELS + 0.01;
    }
    @else let border = in.within.w;
    let is_on_facet = all(in.within.xyz + border * fwidth(in.within.xyz) >= vec3(0.0));
    let is_in_wedge = all(in.wedge.xy + BORDER_PIXELS * fwidth(in.wedge.xy) >= vec2(0.0));
    return is_on_facet && is_in_wedge;
}
