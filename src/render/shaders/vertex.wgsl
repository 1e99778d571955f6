#import bevy_wide_path::{layout::NO_ITEM, tables, tables::PathVaryings}
#ifdef PATH_LOOKS
#import bevy_wide_path::styled as parts
#else
#import bevy_wide_path::plain as parts
#endif

const STRIP_TINT: vec3<f32> = vec3(0.05, 0.3, 1.0);
const DISC_TINT: vec3<f32> = vec3(1.0, 0.3, 0.02);

fn tinted(varyings: PathVaryings, tint: vec3<f32>, key_lift: f32) -> PathVaryings {
    var out = varyings;
    if tables::show_parts.x != 0u {
        out.color = vec4(tint, out.color.a);
        out.shape.z += key_lift;
#ifdef PATH_LOOKS
        out.end_color = vec4(tint, out.end_color.a);
#endif
    }
    return out;
}

#ifdef PATH_DISCS

struct Instance {
    @location(1) item: u32,
#ifdef PATH_DRAPED
    @location(2) facet: u32,
#endif
}

@vertex
fn vertex(@location(0) corner: vec3<f32>, instance: Instance) -> PathVaryings {
    var facet = 0u;
#ifdef PATH_DRAPED
    facet = instance.facet;
#endif
    return tinted(parts::disc_corner(instance.item, facet, corner), DISC_TINT, 1.0);
}

#else

struct Instance {
    @location(1) early_items: vec4<u32>,
    @location(2) late_items: vec4<u32>,
#ifdef PATH_DRAPED
    @location(3) early_facets: vec4<u32>,
    @location(4) late_facets: vec4<u32>,
#endif
}

fn one_of_eight(early: vec4<u32>, late: vec4<u32>, index: u32) -> u32 {
    let four = select(early, late, index >= 4u);
    let two = select(four.xy, four.zw, index % 4u >= 2u);
    return select(two.x, two.y, index % 2u == 1u);
}

@vertex
fn vertex(@location(0) corner: vec3<f32>, instance: Instance) -> PathVaryings {
    let quad = u32(corner.z) / 4u;
    let item = one_of_eight(instance.early_items, instance.late_items, quad);
    if item == NO_ITEM {
        var nothing: PathVaryings;
        return nothing;
    }
    var facet = 0u;
#ifdef PATH_DRAPED
    facet = one_of_eight(instance.early_facets, instance.late_facets, quad);
#endif
    return tinted(parts::quad_corner(item, facet, corner.xy), STRIP_TINT, 0.0);
}

#endif
