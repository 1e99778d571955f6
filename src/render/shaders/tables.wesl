// The bindings, and the data in them unpacked into named fields. `layout.rs` says what each texel holds.

import package::layout as at;

struct PassUniforms {
    pass_number: u32,
    ticks: u32,
    // Depth keys are shifted up by this many bits.
    key_shift: u32,
    // Where these tables start in the textures that they share.
    first_trim: u32,
    first_path_keys: u32,
    first_chunk: u32,
    padding: vec2<u32>,
}

@group(2) @binding(0) var<uniform> uniforms: PassUniforms;
@group(2) @binding(1) var strips: texture_2d<u32>;
@group(2) @binding(2) var styles: texture_2d<u32>;
@group(2) @binding(3) var looks: texture_2d<u32>;
@group(2) @binding(4) var draw_list: texture_2d<u32>;
@group(2) @binding(5) var terrain: texture_2d<u32>;
@group(2) @binding(6) var image: texture_2d<f32>;
@group(2) @binding(7) var image_sampler: sampler;
@group(constants::MATERIAL_BIND_GROUP) @binding(0) var<uniform> show_parts: vec4<u32>;

// Whether a path has any of these `LOOK_*` flags. The mask is a constant of the pipeline, so the code
// of all other looks is compiled out.
fn has(flags: u32, wanted: u32) -> bool {
    return (flags & (wanted & u32(constants::PATH_LOOKS_MASK))) != 0u;
}

// The flags of a fragment's `shape`. Those of a quad's start have the same for its end in the next bit.
const SHAPE_ENDS_PATH: u32 = 1u;
// The dashes of a closed path run through its start.
const SHAPE_SEAM_JOINED: u32 = 2u;
const SHAPE_MITER: u32 = 4u;
const SHAPE_BEVEL: u32 = 8u;
const SHAPE_RING: u32 = 16u;
const SHAPE_ARROW: u32 = 32u;
const SHAPE_WAYPOINT: u32 = 64u;
// The quad paints its half of the join there, and no disc does.
const SHAPE_CLOSES_START: u32 = 128u;
// The segments on both sides are long enough to cover all of the inside of the turn.
const SHAPE_FITS_START: u32 = 512u;
// The quad itself ends on the bisector.
const SHAPE_MITERED_START: u32 = 2048u;

fn is(shape: u32, wanted: u32) -> bool {
    return (shape & wanted) != 0u;
}

// A flag at a quad's start and at its end.
fn is_at_ends(shape: u32, start_flag: u32) -> vec2<bool> {
    return vec2(is(shape, start_flag), is(shape, start_flag << 1u));
}

struct DepthKeys {
    fill: u32,
    outline: u32,
    // The first of those for the edge between fill and outline.
    blend: u32,
    // The address of the keys of its blend group's steps of opacity.
    steps: u32,
}

// All that is known of a fragment of a quad or a disc. The vertex shader fills it in.
struct Fragment {
    position: vec4<f32>,
    // On a quad, the distance along from the segment's start, and across. On a disc, the offset.
    local: vec2<f32>,
    segment_length: f32,
    // On a quad, half the width at its start and at its end. On a disc, its sizes.
    radii: vec2<f32>,
    color: vec4<f32>,
    keys: DepthKeys,
    // The depth at a pixel is the dot product of this with `(x, y, 1)`.
    depth_plane: vec3<f32>,

    // The rest is for paths with looks. These are the path's row of them, and its `LOOK_*` flags.
    looks: u32,
    flags: u32,
    shape: u32,
    // The distance along the path at the start, and how far into their periods dashes, chevrons and
    // image are there.
    distance: f32,
    phases: vec3<f32>,
    // Distances that differ by less than this are the same, but for rounding.
    tolerance: f32,
    // The part of the path that its line covers, measured from the start.
    shaft: vec2<f32>,
    outline: f32,
    // The alpha of the path's most opaque part, and the share of that at the start and at the end.
    opacity: f32,
    strengths: vec2<f32>,
    end_color: vec3<f32>,
    // On a join, the headings in and out. On a quad, the direction halfway through the turn at its
    // start and at its end.
    directions: mat2x2<f32>,
    // The centres of the rings at the path's start and end, in the terms of `local`.
    rings: mat2x2<f32>,
    normal: vec3<f32>,

    // On a terrain: three values that are positive on the triangle, and how many pixels past it to paint.
    barycentric: vec3<f32>,
    border_pixels: f32,
    // Two values that are positive in a join's wedge.
    wedge: vec2<f32>,
    // How much a cliff shortens a cap, the longest that a pixel counts as, and the triangle's nearest depth.
    cap_narrowing: f32,
    longest_pixel: f32,
    nearest_depth: f32,
}

// A `Fragment`, packed to pass from the vertex shader to the fragment shader.
struct PathVaryings {
    @builtin(position) position: vec4<f32>,
    @location(0) local: vec2<f32>,
    @location(1) @interpolate(flat, either) segment: vec4<f32>,
    @location(2) @interpolate(flat, either) color: vec4<f32>,
    @location(3) @interpolate(flat, either) depth: vec4<f32>,
    @if(PATH_LOOKS) @location(4) @interpolate(flat, either) ids: vec4<u32>,
    @if(PATH_LOOKS) @location(5) @interpolate(flat, either) along: vec4<f32>,
    @if(PATH_LOOKS) @location(6) @interpolate(flat, either) shaft: vec4<f32>,
    @if(PATH_LOOKS) @location(7) @interpolate(flat, either) sizes: vec4<f32>,
    @if(PATH_LOOKS) @location(8) @interpolate(flat, either) end_color: vec4<f32>,
    @if(PATH_LOOKS) @location(9) @interpolate(flat, either) directions: vec4<f32>,
    @if(PATH_LOOKS) @location(10) @interpolate(flat, either) rings: vec4<f32>,
    @if(PATH_DRAPED) @location(11) triangle: vec4<f32>,
    @if(PATH_DRAPED) @location(12) wedge: vec4<f32>,
    @if(PATH_LIT) @location(13) normal: vec3<f32>,
}

fn pack(fragment: Fragment) -> PathVaryings {
    var out: PathVaryings;
    out.position = fragment.position;
    out.local = fragment.local;
    out.segment = vec4(fragment.segment_length, fragment.radii.x, f32(fragment.keys.fill), f32(fragment.keys.steps));
    out.color = fragment.color;
    out.depth = vec4(fragment.depth_plane, fragment.nearest_depth);
    @if(PATH_LOOKS) {
        out.ids = vec4(fragment.looks, fragment.flags, fragment.shape, fragment.keys.outline | (fragment.keys.blend << 16u));
        out.along = vec4(fragment.distance, fragment.phases);
        out.shaft = vec4(fragment.shaft, fragment.tolerance, fragment.opacity);
        out.sizes = vec4(fragment.radii.y, fragment.outline, fragment.strengths);
        out.end_color = vec4(fragment.end_color, 0.0);
        out.directions = vec4(fragment.directions[0], fragment.directions[1]);
        out.rings = vec4(fragment.rings[0], fragment.rings[1]);
    }
    @if(PATH_DRAPED) {
        out.triangle = vec4(fragment.barycentric, fragment.border_pixels);
        out.wedge = vec4(fragment.wedge, fragment.cap_narrowing, fragment.longest_pixel);
    }
    @if(PATH_LIT) out.normal = fragment.normal;
    return out;
}

fn unpack(in: PathVaryings) -> Fragment {
    var out: Fragment;
    out.position = in.position;
    out.local = in.local;
    out.segment_length = in.segment.x;
    out.radii = in.segment.yy;
    out.keys = DepthKeys(u32(in.segment.z), 0u, 0u, u32(in.segment.w));
    out.color = in.color;
    out.depth_plane = in.depth.xyz;
    out.nearest_depth = in.depth.w;
    @if(PATH_LOOKS) {
        out.looks = in.ids.x;
        out.flags = in.ids.y;
        out.shape = in.ids.z;
        out.keys.outline = in.ids.w & 0xffffu;
        out.keys.blend = in.ids.w >> 16u;
        out.distance = in.along.x;
        out.phases = in.along.yzw;
        out.shaft = in.shaft.xy;
        out.tolerance = in.shaft.z;
        out.opacity = in.shaft.w;
        out.radii.y = select(in.segment.y, in.sizes.x, has(in.ids.y, at::LOOK_WIDTHS | at::LOOK_MARKS));
        out.outline = select(0.0, in.sizes.y, has(in.ids.y, at::LOOK_OUTLINE));
        out.strengths = in.sizes.zw;
        out.end_color = in.end_color.rgb;
        out.directions = mat2x2(in.directions.xy, in.directions.zw);
        out.rings = mat2x2(in.rings.xy, in.rings.zw);
    }
    @if(PATH_DRAPED) {
        out.barycentric = in.triangle.xyz;
        out.border_pixels = in.triangle.w;
        out.wedge = in.wedge.xy;
        out.cap_narrowing = in.wedge.z;
        out.longest_pixel = in.wedge.w;
    }
    @if(PATH_LIT) out.normal = in.normal;
    return out;
}

struct ChunkInstance {
    address: u32,
    // The address of the strip vertex at the start of its first segment.
    first_vertex: u32,
    // It is 0 in a hole of the draw list.
    segments: u32,
    channels: u32,
    slot: u32,
    // The distance along the path at which it starts, and its `y` if it has no shape channel.
    start: f32,
    level: f32,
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

// The position is a dot's or ring's centre, or the middle of an arrowhead's base.
struct Mark {
    position: vec3<f32>,
    direction: vec3<f32>,
    // Outer radius and band, or length and half width.
    sizes: vec2<f32>,
    color: vec4<f32>,
}

fn texel(address: u32) -> vec2<u32> {
    return vec2(address % at::LINE_TEXELS, address / at::LINE_TEXELS);
}

fn look_bits(row: u32, offset: u32) -> vec4<u32> {
    return textureLoad(looks, texel(row * at::LOOKS_TEXELS + offset), 0);
}

fn look(row: u32, offset: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(look_bits(row, offset));
}

fn mark(row: u32, end: u32) -> Mark {
    let first = at::LOOKS_MARKS + end * at::MARK_TEXELS;
    let position = look(row, first);
    let direction = look(row, first + 1u);
    return Mark(position.xyz, direction.xyz, vec2(position.w, direction.w), look(row, first + 2u));
}

// How far dashes, chevrons, image and breath have moved through their periods, from 0 to 1.
fn scrolled(row: u32) -> vec4<f32> {
    let fixed_point = look_bits(row, at::LOOKS_RATES) * uniforms.ticks + look_bits(row, at::LOOKS_PHASES);
    return vec4<f32>(fixed_point >> vec4(8u)) / 16777216.0;
}

fn trim_texel(row: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(textureLoad(looks, texel(uniforms.first_trim + row), 0));
}

fn chunk_texel(address: u32) -> vec4<f32> {
    return bitcast<vec4<f32>>(textureLoad(draw_list, texel(uniforms.first_chunk + address), 0));
}

fn terrain_bits(address: u32) -> vec4<u32> {
    return textureLoad(terrain, texel(address), 0);
}

fn path_keys(slot: u32) -> DepthKeys {
    let keys = textureLoad(draw_list, texel(uniforms.first_path_keys + slot), 0);
    return DepthKeys(keys.x << uniforms.key_shift, keys.y, keys.z, keys.w);
}

fn step_key(keys: DepthKeys, step: u32) -> u32 {
    return textureLoad(draw_list, texel(keys.steps + step), 0).x << uniforms.key_shift;
}

fn instance_index(instance: u32) -> u32 {
    return instance % (1u << at::INSTANCE_KIND_SHIFT);
}

fn instance_kind(instance: u32) -> u32 {
    return (instance % (1u << at::INSTANCE_CHUNK_SHIFT)) >> at::INSTANCE_KIND_SHIFT;
}

fn chunk_instance(instance: u32) -> ChunkInstance {
    let address = instance >> at::INSTANCE_CHUNK_SHIFT;
    let head = textureLoad(draw_list, texel(uniforms.first_chunk + address + at::CHUNK_HEAD), 0);
    return ChunkInstance(
        address,
        (head.x >> at::CHUNK_COUNT_BITS) + 1u,
        head.x % (1u << at::CHUNK_COUNT_BITS),
        head.y >> at::CHUNK_CHANNELS_SHIFT,
        head.y % (1u << at::CHUNK_CHANNELS_SHIFT),
        bitcast<f32>(head.z),
        bitcast<f32>(head.w),
    );
}

// A chunk also has the vertex before its first, and one after its last.
fn strip_vertex(chunk: ChunkInstance, index: u32) -> StripVertex {
    let bits = textureLoad(strips, texel(chunk.first_vertex + index), 0);
    return StripVertex(bitcast<vec2<f32>>(bits.xy), bitcast<f32>(bits.z), unpack2x16snorm(bits.w));
}

// A value of the point at `index` in a chunk, or `otherwise` if the chunk lacks that channel.
fn point_value(chunk: ChunkInstance, index: u32, channel: u32, otherwise: vec4<f32>) -> vec4<f32> {
    if channel >= chunk.channels {
        return otherwise;
    }
    return bitcast<vec4<f32>>(textureLoad(strips, texel(chunk.first_vertex + channel * (chunk.segments + at::EXTRA_VERTICES) + index), 0));
}

fn style(slot: u32) -> Style {
    let row = slot * at::STYLE_TEXELS;
    let x_axis = bitcast<vec4<f32>>(textureLoad(styles, texel(row + at::STYLE_X_AXIS), 0));
    let z_axis = textureLoad(styles, texel(row + at::STYLE_Z_AXIS), 0);
    let origin = bitcast<vec4<f32>>(textureLoad(styles, texel(row + at::STYLE_ORIGIN), 0));
    let color = bitcast<vec4<f32>>(textureLoad(styles, texel(row + at::STYLE_COLOR), 0));
    return Style(x_axis.xyz, bitcast<vec3<f32>>(z_axis.xyz), origin.xyz, color, x_axis.w, z_axis.w);
}
