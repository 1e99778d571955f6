// The entry points for quads and for discs. Each hands its instance to `plain` or to `styled`.

import package::{layout::NO_ITEM, tables, tables::PathVaryings};
@if(PATH_LOOKS) import package::styled as parts;
@else import package::plain as parts;

const STRIP_TINT: vec3<f32> = vec3(0.05, 0.3, 1.0);
const DISC_TINT: vec3<f32> = vec3(1.0, 0.3, 0.02);

fn tinted(varyings: PathVaryings, tint: vec3<f32>, key_lift: f32) -> PathVaryings {
    var out = varyings;
    if tables::show_parts.x != 0u {
        out.color = vec4(tint, out.color.a);
        out.shape.z += key_lift;
        @if(PATH_LOOKS) out.end_color = vec4(tint, out.end_color.a);
    }
    return out;
}

struct DiscInstance {
    @location(1) item: u32,
    @if(PATH_DRAPED) @location(2) facet: u32,
}

@if(PATH_DISCS) @vertex
fn vertex(@location(0) corner: vec3<f32>, instance: DiscInstance) -> PathVaryings {
    @if(PATH_DRAPED) let facet = instance.facet;
    @else let facet = 0u;
    return tinted(parts::disc_corner(instance.item, facet, corner), DISC_TINT, 1.0);
}

struct QuadsInstance {
    @location(1) early_items: vec4<u32>,
    @location(2) late_items: vec4<u32>,
    @if(PATH_DRAPED) @location(3) early_facets: vec4<u32>,
    @if(PATH_DRAPED) @location(4) late_facets: vec4<u32>,
}

fn one_of_eight(early: vec4<u32>, late: vec4<u32>, index: u32) -> u32 {
    let four = select(early, late, index >= 4u);
    let two = select(four.xy, four.zw, index % 4u >= 2u);
    return select(two.x, two.y, index % 2u == 1u);
}

@if(!PATH_DISCS) @vertex
fn vertex(@location(0) corner: vec3<f32>, instance: QuadsInstance) -> PathVaryings {
    let quad = u32(corner.z) / 4u;
    let item = one_of_eight(instance.early_items, instance.late_items, quad);
    if item == NO_ITEM {
        var nothing: PathVaryings;
        return nothing;
    }
    @if(PATH_DRAPED) let facet = one_of_eight(instance.early_facets, instance.late_facets, quad);
    @else let facet = 0u;
    return tinted(parts::quad_corner(item, facet, corner.xy), STRIP_TINT, 0.0);
}
