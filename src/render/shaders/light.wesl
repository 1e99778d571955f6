// What light, fog and the camera make of a path's colour.

@if(TONEMAP_IN_SHADER) import bevy_core_pipeline::tonemapping::{screen_space_dither, tone_mapping};
import bevy_pbr::render::{mesh_view_bindings::view, view_transformations};
@if(DISTANCE_FOG) import bevy_pbr::render::{mesh_view_bindings::fog, pbr_functions::apply_fog};
@if(PATH_LIT) import bevy_pbr::render::{
    mesh_types::MESH_FLAGS_SHADOW_RECEIVER_BIT,
    pbr_functions::{apply_pbr_lighting, calculate_view},
    pbr_types,
};
import package::{fields, tables::Fragment};

// Bevy's `frag_coord_to_ndc` goes by the whole viewport, which an upscaler's main pass does not fill.
fn world_position(pixel: vec2<f32>, depth: f32) -> vec3<f32> {
    let uv = (pixel - view.main_pass_viewport.xy) / view.main_pass_viewport.zw;
    return view_transformations::position_ndc_to_world(vec3(view_transformations::uv_to_ndc(uv), depth));
}

@if(PATH_LIT)
fn lit(fragment: Fragment, color: vec3<f32>, depth: f32) -> vec3<f32> {
    var pbr = pbr_types::pbr_input_new();
    pbr.material.base_color = vec4(color, 1.0);
    pbr.material.perceptual_roughness = fields::lit_roughness(fragment.looks);
    pbr.material.reflectance = vec3(fields::lit_reflectance(fragment.looks));
    pbr.frag_coord = vec4(fragment.position.xy, depth, 1.0);
    pbr.world_position = vec4(world_position(fragment.position.xy, depth), 1.0);
    pbr.world_normal = normalize(fragment.normal);
    pbr.N = pbr.world_normal;
    pbr.is_orthographic = view.clip_from_view[3].w == 1.0;
    pbr.V = calculate_view(pbr.world_position, pbr.is_orthographic);
    pbr.flags = MESH_FLAGS_SHADOW_RECEIVER_BIT;
    return apply_pbr_lighting(pbr).rgb;
}

// As the camera shows a `StandardMaterial` of this colour.
fn through_camera(fragment: Fragment, base_color: vec4<f32>, depth: f32) -> vec3<f32> {
    let pixel = fragment.position.xy;
    var color = base_color;
    @if(PATH_LIT) color = vec4(lit(fragment, color.rgb, depth), color.a);
    @if(DISTANCE_FOG) color = apply_fog(fog, color, world_position(pixel, depth), view.world_position, pixel);
    @if(TONEMAP_IN_SHADER) {
        color = tone_mapping(color, view.color_grading);
        @if(DEBAND_DITHER) {
            // Dither belongs in the space that the target stores. A gamma of 2 is near enough, and quick.
            let dithered = max(sqrt(max(color.rgb, vec3(0.0))) + screen_space_dither(pixel), vec3(0.0));
            color = vec4(dithered * dithered, color.a);
        }
    }
    return color.rgb;
}
