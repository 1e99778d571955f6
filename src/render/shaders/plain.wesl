// The vertices of flat paths with round joins and caps and no looks. Their fragments need only the
// distance from a segment, so a quad may reach past its segment and still paint rightly.

import package::{
    layout::GENTLE_TURN_COSINE,
    projection as place,
    projection::{FRINGE_PIXELS, Frame, perpendicular},
    tables,
    tables::{PathVaryings, Run, Style},
};

fn frame_of(style: Style, centre: vec2<f32>) -> Frame {
    let from_eye = place::from_eye(style.origin) + style.x_axis * centre.x + style.z_axis * centre.y;
    return place::frame_at(from_eye, style.x_axis, style.z_axis);
}

fn shared_varyings(run: Run, style: Style, segment_length: f32) -> PathVaryings {
    var out: PathVaryings;
    out.shape = vec4(segment_length, style.half_width, f32(run.fill_key), f32(run.coat));
    out.color = style.color;
    out.plane = vec4(place::depth_plane(place::from_eye(style.origin), style.x_axis, style.z_axis), 0.0);
    return out;
}

fn quad_corner(item: u32, facet: u32, corner: vec2<f32>) -> PathVaryings {
    let run = tables::run_of(item);
    let style = tables::style_of(run);
    let is_end = corner.x > 0.5;
    let joint = tables::item_index(item) + u32(is_end);
    let before = tables::strip_vertex(run.first + joint - 1u);
    let here = tables::strip_vertex(run.first + joint);
    let after = tables::strip_vertex(run.first + joint + 1u);
    let lengths = vec2(here.distance - before.distance, after.distance - here.distance);
    let heading = select(here.heading, before.heading, is_end);
    let is_cap = all(select(before.heading, here.heading, is_end) == vec2(0.0));

    // Where they fit, the two quads at a joint end on one line, so they neither gap nor overlap.
    // Both must reach it by the same steps, bit for bit.
    let cosine = dot(before.heading, here.heading);
    let spread = place::miter_spread(before.heading, here.heading);
    // Headings are rounded, so this must be a little more lenient than the CPU, which adds the discs.
    let is_gentle = cosine > GENTLE_TURN_COSINE - 0.001;
    let is_within_thin_run = run.is_thin && joint > 0u && joint < run.count;
    let may_miter = !is_cap && (is_gentle || (is_within_thin_run && cosine > 0.0));
    let is_mitered = may_miter && style.half_width * spread <= min(lengths.x, lengths.y);
    let miter = perpendicular(before.heading + here.heading) / (1.0 + max(cosine, 0.0));
    let side = select(perpendicular(heading), miter, is_mitered) * corner.y;

    let frame = frame_of(style, here.centre);
    let pixel = place::pixel_size_at(frame, side * style.half_width);
    let across = max(place::pixel_across(pixel, before.heading), place::pixel_across(pixel, here.heading));
    let reach = style.half_width + FRINGE_PIXELS * across;
    let cap_reach = style.half_width + FRINGE_PIXELS * place::pixel_across(pixel, perpendicular(heading));
    let overshoot = select(select(0.0, cap_reach, run.is_thin), reach * spread + across / 4.0, may_miter);
    let onward = heading * select(-1.0, 1.0, is_end);
    let offset = side * reach + onward * select(overshoot, 0.0, is_mitered);

    let segment_length = select(lengths.y, lengths.x, is_end);
    var out = shared_varyings(run, style, segment_length);
    out.position = place::position_in(frame, offset);
    out.place = vec2(dot(offset, heading) + corner.x * segment_length, place::cross_product(heading, offset));
    return out;
}

fn disc_corner(item: u32, facet: u32, corner: vec3<f32>) -> PathVaryings {
    let run = tables::run_of(item);
    let style = tables::style_of(run);
    let before = tables::strip_vertex(run.first + tables::item_index(item) - 1u);
    let here = tables::strip_vertex(run.first + tables::item_index(item));
    // A cap is the join of a path that turns straight back.
    let incoming = select(before.heading, -here.heading, all(before.heading == vec2(0.0)));
    let outgoing = select(here.heading, -incoming, all(here.heading == vec2(0.0)));
    let spread = place::round_spread(incoming, outgoing);

    let frame = frame_of(style, here.centre);
    let is_whole = tables::show_parts.x != 0u;
    let bare = place::wedge_corner(corner.z, incoming, outgoing, style.half_width, spread, 0.0);
    let pixel = place::pixel_all_round(place::pixel_size_at(frame, bare));
    let reach = style.half_width + FRINGE_PIXELS * pixel;
    let wedge = place::wedge_corner(corner.z, incoming, outgoing, reach, spread, pixel / 4.0);

    var out = shared_varyings(run, style, 0.0);
    out.place = select(wedge, corner.xy * reach, is_whole);
    out.position = place::position_in(frame, out.place);
    return out;
}
