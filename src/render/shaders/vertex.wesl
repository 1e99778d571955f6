// The vertex shader's entry points: one for quads, and one for the disc as a join or a mark.

import package::{layout::NO_INSTANCE, tables, tables::{Fragment, PathVaryings}};
@if(PATH_QUADS) import package::quads::quad_corner;
@if(PATH_JOINS) import package::discs::join_corner as disc_corner;
@if(PATH_MARKS) import package::discs::mark_corner as disc_corner;

const STRIP_TINT: vec3<f32> = vec3(0.05, 0.3, 1.0);
const DISC_TINT: vec3<f32> = vec3(1.0, 0.3, 0.02);

fn tinted(fragment: Fragment, tint: vec3<f32>, key_lift: u32) -> Fragment {
    var out = fragment;
    if tables::show_parts.x != 0u {
        out.color = vec4(tint, out.color.a);
        out.end_color = tint;
        out.keys.fill += key_lift;
    }
    return out;
}

struct DiscInstance {
    @location(1) instance: u32,
    @if(PATH_DRAPED) @location(2) triangle: u32,
}

@if(!PATH_QUADS) @vertex
fn vertex(@location(0) corner: vec3<f32>, disc: DiscInstance) -> PathVaryings {
    @if(PATH_DRAPED) let triangle = disc.triangle;
    @else let triangle = 0u;
    var out: Fragment;
    if disc.instance != NO_INSTANCE {
        out = tinted(disc_corner(disc.instance, triangle, corner), DISC_TINT, 1u);
    }
    return tables::pack(out);
}

// Eight instances. On a terrain each is followed by its triangle.
struct EightQuads {
    @location(1) first: vec4<u32>,
    @location(2) second: vec4<u32>,
    @if(PATH_DRAPED) @location(3) third: vec4<u32>,
    @if(PATH_DRAPED) @location(4) fourth: vec4<u32>,
}

// The two words from `2 * pair` on.
fn pair_of(words: EightQuads, pair: u32) -> vec2<u32> {
    var four = select(words.first, words.second, pair % 4u >= 2u);
    @if(PATH_DRAPED) four = select(four, select(words.third, words.fourth, pair >= 6u), pair >= 4u);
    return select(four.xy, four.zw, pair % 2u == 1u);
}

@if(PATH_QUADS) @vertex
fn vertex(@location(0) corner: vec3<f32>, words: EightQuads) -> PathVaryings {
    let quad = u32(corner.z) / 4u;
    @if(PATH_DRAPED) let own = pair_of(words, quad);
    @else let own = vec2(select(pair_of(words, quad / 2u).x, pair_of(words, quad / 2u).y, quad % 2u == 1u), 0u);
    var out: Fragment;
    if own.x != NO_INSTANCE {
        out = tinted(quad_corner(own.x, own.y, corner.xy), STRIP_TINT, 0u);
    }
    return tables::pack(out);
}
