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

@vertex
fn vertex(@location(0) corner: vec3<f32>, @location(1) item: u32) -> PathVaryings {
    return tinted(parts::disc_corner(item, corner), DISC_TINT, 1.0);
}

#else

@vertex
fn vertex(@location(0) corner: vec3<f32>, @location(1) early: vec4<u32>, @location(2) late: vec4<u32>) -> PathVaryings {
    let quad = u32(corner.z) / 4u;
    let four = select(early, late, quad >= 4u);
    let two = select(four.xy, four.zw, quad % 4u >= 2u);
    let item = select(two.x, two.y, quad % 2u == 1u);
    if item == NO_ITEM {
        var nothing: PathVaryings;
        return nothing;
    }
    return tinted(parts::quad_corner(item, corner.xy), STRIP_TINT, 0.0);
}

#endif
