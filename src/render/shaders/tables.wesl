// The bindings, and what passes from the vertex shader to the fragment shader.
// `layout.rs` says what each texel holds.

import package::layout as at;

struct Drawing {
    pass_number: u32,
    ticks: u32,
    // Where the table of stretches starts, after that of the looks in the same texture.
    first_stretch: u32,
    padding: u32,
}

@group(2) @binding(0) var<uniform> drawing: Drawing;
@group(2) @binding(1) var strips: texture_2d<u32>;
@group(2) @binding(2) var styles: texture_2d<u32>;
@group(2) @binding(3) var looks: texture_2d<u32>;
@group(2) @binding(4) var runs: texture_2d<u32>;
@group(2) @binding(5) var image: texture_2d<f32>;
@group(2) @binding(6) var image_sampler: sampler;
@group(2) @binding(7) var terrain: texture_2d<u32>;
@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> show_parts: vec4<u32>;

// A fragment of a quad or a disc.
struct PathVaryings {
    @builtin(position) position: vec4<f32>,
    // On a quad, the distance along from the segment's start, and across. On a disc, the offset.
    @location(0) place: vec2<f32>,
    // The segment's length, half the width, the fill's depth key, the address of the coat's keys.
    @location(1) @interpolate(flat, either) shape: vec4<f32>,
    @location(2) @interpolate(flat, either) color: vec4<f32>,
    // The depth at a pixel is the dot product of `xyz` with `(x, y, 1)`. On a facet it is at most `w`.
    @location(3) @interpolate(flat, either) plane: vec4<f32>,
    // The address of the looks, their flags, the `PART_*` flags, the outline's and the blend's keys.
    @if(PATH_LOOKS) @location(4) @interpolate(flat, either) ids: vec4<u32>,
    // The distance along the path at the start, and how far into their periods dashes, chevrons and
    // image are there.
    @if(PATH_LOOKS) @location(5) @interpolate(flat, either) along: vec4<f32>,
    // On a quad, half the width at its end and the tolerance of distances. On a joint, the
    // headings in and out. On a mark, its sizes.
    @if(PATH_LOOKS) @location(6) @interpolate(flat, either) more: vec4<f32>,
    @if(PATH_LOOKS) @location(7) @interpolate(flat, either) end_color: vec4<f32>,
    // The centres of the rings at the start and at the end, in the terms of `place`.
    @if(PATH_LOOKS) @location(8) @interpolate(flat, either) rings: vec4<f32>,
    // Three values that are positive on the part's facet, and how many pixels past it to paint.
    @if(PATH_DRAPED) @location(9) within: vec4<f32>,
    // Two that are positive in a joint's wedge, how much a cliff shortens a cap, and the longest pixel.
    @if(PATH_DRAPED) @location(10) wedge: vec4<f32>,
    @if(PATH_LIT) @location(11) normal: vec3<f32>,
}

const PART_ENDS_PATH: u32 = 1u;
// The dashes of a closed path run through its start.
const PART_SEAM_JOINED: u32 = 2u;
const PART_MITER: u32 = 4u;
const PART_BEVEL: u32 = 8u;
const PART_DOT: u32 = 16u;
const PART_RING: u32 = 32u;
const PART_ARROW: u32 = 64u;
const PART_WAYPOINT: u32 = 128u;

struct Run {
    address: u32,
    // The address of the vertex at the start of the piece's first segment.
    first: u32,
    count: u32,
    planes: u32,
    is_thin: bool,
    style: u32,
    fill_key: u32,
    // The outline's key, and above it the blend's.
    other_keys: u32,
    coat: u32,
}

struct StripVertex {
    centre: vec2<f32>,
    distance: f32,
    // Zero where no segment starts.
    heading: vec2<f32>,
}

struct Style {
    x_axis: vec3<f32>,
    z_axis: vec3<f32>,
    origin: vec3<f32>,
    color: vec4<f32>,
    half_width: f32,
    looks: u32,
}

fn has(flags: u32, flag: u32) -> bool {
    return (flags & flag) != 0u;
}

fn texel(address: u32) -> vec2<u32> {
    return vec2(address % at::ROW_TEXELS, address / at::ROW_TEXELS);
}

fn look_bits(address: u32) -> vec4<u32> {
    return textureLoad(looks, texel(address), 0);
}

fn look(address: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(look_bits(address));
}

// Where the trim starts and ends, then the same less arrowheads. It has a table of its own, with the
// same rows as the looks, since it is what animations change in every frame.
fn stretch_of(looks_address: u32) -> vec4<f32> {
    return look(drawing.first_stretch + looks_address / at::LOOKS_TEXELS);
}

fn run_bits(address: u32) -> vec4<u32> {
    return textureLoad(runs, texel(address), 0);
}

fn terrain_bits(address: u32) -> vec4<u32> {
    return textureLoad(terrain, texel(address), 0);
}

fn item_index(item: u32) -> u32 {
    return item % (1u << at::ITEM_KIND_SHIFT);
}

fn item_kind(item: u32) -> u32 {
    return (item % (1u << at::ITEM_RUN_SHIFT)) >> at::ITEM_KIND_SHIFT;
}

fn run_of(item: u32) -> Run {
    let address = item >> at::ITEM_RUN_SHIFT;
    let head = run_bits(address + at::RUN_HEAD);
    return Run(
        address,
        (head.x >> at::RUN_COUNT_BITS) + 1u,
        head.x % (1u << at::RUN_COUNT_BITS),
        (head.y & ~at::RUN_THIN) >> at::RUN_PLANES_SHIFT,
        has(head.y, at::RUN_THIN),
        head.y % (1u << at::RUN_PLANES_SHIFT) * at::STYLE_TEXELS,
        (head.z & 0xffffu) << (head.w >> at::RUN_KEY_SHIFT),
        (head.z >> 16u) | (head.w << 16u),
        ((head.w % (1u << at::RUN_KEY_SHIFT)) >> 16u) * at::OPACITY_STEPS,
    );
}

fn strip_vertex(address: u32) -> StripVertex {
    let bits = textureLoad(strips, texel(address), 0);
    return StripVertex(bitcast<vec2<f32>>(bits.xy), bitcast<f32>(bits.z), unpack2x16snorm(bits.w));
}

// A value of the point at `index` in a piece, or `otherwise` if the piece lacks that plane.
fn point_value(run: Run, index: u32, plane: u32, otherwise: vec4<f32>) -> vec4<f32> {
    if plane >= run.planes {
        return otherwise;
    }
    return bitcast<vec4<f32>>(textureLoad(strips, texel(run.first + plane * (run.count + 3u) + index), 0));
}

fn style_of(run: Run) -> Style {
    let x_axis = bitcast<vec4<f32>>(textureLoad(styles, texel(run.style + at::STYLE_X_AXIS), 0));
    let z_axis = textureLoad(styles, texel(run.style + at::STYLE_Z_AXIS), 0);
    let origin = bitcast<vec4<f32>>(textureLoad(styles, texel(run.style + at::STYLE_ORIGIN), 0));
    let color = bitcast<vec4<f32>>(textureLoad(styles, texel(run.style + at::STYLE_COLOR), 0));
    return Style(x_axis.xyz, bitcast<vec3<f32>>(z_axis.xyz), origin.xyz, color, x_axis.w, z_axis.w);
}

// How far dashes, chevrons, image and breath have moved through their periods, from 0 to 1.
fn scrolled(looks_address: u32) -> vec4<f32> {
    let fixed_point = look_bits(looks_address + at::LOOKS_RATES) * drawing.ticks + look_bits(looks_address + at::LOOKS_PHASES);
    return vec4<f32>(fixed_point >> vec4(8u)) / 16777216.0;
}
