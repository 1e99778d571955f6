// What a fragment of a path with looks covers, and in which colour.

import package::{
    edges,
    edges::Edge,
    layout as at,
    projection,
    stretch,
    tables,
    tables::{PathVaryings, has, look},
};

struct Sample {
    // The share of the pixel within the outer edge, and within the fill.
    covered: f32,
    filled: f32,
    // Fade, feather and the alpha of points, from 0 to 1. It thins fill and outline alike.
    strength: f32,
    // The share of the pixel that something painted on the fill covers.
    detail: f32,
    color: vec4<f32>,
    along: f32,
    across: f32,
    half_width: f32,
}

// A quad reaches this far past a joint, so that no crack shows.
const OVERLAP_PIXELS: f32 = 0.5;

// A shape before its colour is known.
struct Cut {
    // The edge of the fill, and of a second dash if one is near.
    edge: Edge,
    other: Edge,
    // Along from the part's start, and across.
    place: vec2<f32>,
    half_width: f32,
    color: vec4<f32>,
    point_alpha: f32,
    chevron: f32,
    // The alpha of dashes too small to tell apart.
    density: f32,
}

fn radius_at(in: PathVaryings, along: f32, least: f32) -> f32 {
    return max(mix(in.shape.y, in.more.x, saturate(along / max(in.shape.x, 1e-20))), least);
}

// The part of a quad's segment between two distances, with a cap on each end that lies in it.
// `round_ends` asks for a round cap at either end, whatever the path's cap.
fn stroke_edge(in: PathVaryings, range: vec2<f32>, round_ends: vec2<bool>, least: f32, overlap: f32) -> Edge {
    let place = in.place;
    let segment_length = in.shape.x;
    let tolerance = in.more.y;
    let is_dot = range.y - range.x < 2.0 * tolerance || segment_length == 0.0;
    let slack = select(-tolerance, tolerance, is_dot);
    let is_here = range.x <= range.y && range.x <= segment_length + slack && range.y >= -slack;
    let runs_back = range.x < -tolerance && place.x < -overlap;
    let runs_on = range.y > segment_length + tolerance && place.x > segment_length + overlap;
    if !is_here || runs_back || runs_on {
        return edges::NO_EDGE;
    }

    // Of all the discs along a tapering segment, the one whose edge is nearest.
    let taper = (in.more.x - in.shape.y) / max(segment_length, 1e-20);
    let lean = taper * inverseSqrt(max(1.0 - taper * taper, 1e-8));
    let nearest = min(max(place.x + abs(place.y) * lean, max(range.x, 0.0)), min(range.y, segment_length));
    let radius = radius_at(in, nearest, least);
    let is_nearer_end = place.x - range.x > range.y - place.x;
    if !has(in.ids.y, at::LOOK_BUTT_CAP | at::LOOK_SQUARE_CAP) || select(round_ends.x, round_ends.y, is_nearer_end) {
        return edges::disc(place - vec2(nearest, 0.0), radius);
    }

    let is_square = has(in.ids.y, at::LOOK_SQUARE_CAP);
    if range.y == range.x && !is_square {
        return edges::NO_EDGE;
    }
    let cap = select(0.0, radius, is_square);
    let beyond = max(range.x - place.x, place.x - range.y) - cap;
    let ends = Edge(beyond, vec2(1.0, 0.0), range.y - range.x + 2.0 * cap);
    return edges::common_part(ends, edges::band(place, vec2(0.0, 1.0), radius_at(in, place.x, least)));
}

fn dash_edge(in: PathVaryings, dash: vec2<f32>, shaft: vec2<f32>, round_ends: vec2<bool>, least: f32, overlap: f32) -> Edge {
    let tolerance = in.more.y;
    let range = vec2(max(dash.x, shaft.x - tolerance), min(dash.y, shaft.y + tolerance));
    // A dash that only touches the end of the path leaves no dot there.
    if range.y - range.x < 2.0 * tolerance && dash.y - dash.x >= 2.0 * tolerance {
        return edges::NO_EDGE;
    }
    let is_cut = vec2(shaft.x > dash.x, dash.y > shaft.y);
    return stroke_edge(in, select(range, shaft, is_cut), round_ends & is_cut, least, overlap);
}

// The chevrons whose centres lie on a quad's segment.
fn chevron_coverage(in: PathVaryings, shaft: vec2<f32>, least: f32, steps: mat2x2<f32>) -> f32 {
    let spacing = look(in.ids.x + at::LOOKS_PERIODS).y;
    let phase = in.along.z;
    let first = ceil((phase - in.more.y) / spacing);
    let last = floor((phase + in.shape.x + in.more.y) / spacing);
    let centre = clamp(round((phase + in.place.x) / spacing), first, max(first, last)) * spacing - phase;
    // It shrinks away at the line's ends, where it would be cut.
    let radius = min(radius_at(in, centre, least), min(centre - shaft.x, shaft.y - centre));
    let edge = edges::chevron(in.place - vec2(centre, 0.0), radius);
    return select(edges::coverage(edge, 0.0, steps), 0.0, last < first || radius <= 0.0);
}

fn cut_quad(in: PathVaryings, min_pixels: f32, steps: mat2x2<f32>) -> Cut {
    let looks = in.ids.x;
    let flags = in.ids.y;
    let least = min_pixels / 2.0 * edges::pixel_toward(vec2(0.0, 1.0), steps);
    let pixel_along = edges::pixel_toward(vec2(1.0, 0.0), steps);
    let within = clamp(in.place.x, 0.0, in.shape.x);
    let fraction = within / max(in.shape.x, 1e-20);

    var cut = Cut(edges::NO_EDGE, edges::NO_EDGE, in.place, radius_at(in, within, least), mix(in.color, in.end_color, fraction), mix(in.more.z, in.more.w, fraction), 0.0, 1.0);
    let round_ends = vec2(has(flags, at::LOOK_START_ARROW), has(flags, at::LOOK_START_ARROW << 1u));
    var shaft = stretch::shaft(looks, flags, in.ids.z, in.along.x, in.shape.x, within, in.more.y);
    if any(round_ends) && least > in.shape.y {
        // Arrowheads have grown with the line, which stops well inside them.
        let heads = vec2(look(looks + at::LOOKS_MARKS).w, -look(looks + at::LOOKS_MARKS + at::MARK_TEXELS).w);
        shaft += select(vec2(0.0), heads, round_ends) * 0.8 * (least / max(in.shape.y, 1e-20) - 1.0);
    }
    if has(flags, at::LOOK_CHEVRONS) {
        cut.chevron = chevron_coverage(in, shaft, least, steps);
    }
    // A chevron hangs over its segment's ends.
    let overlap = select(OVERLAP_PIXELS * pixel_along, 1e30, cut.chevron > 0.0);

    var is_dashed = has(flags, at::LOOK_DASHES);
    if is_dashed && look(looks + at::LOOKS_PERIODS).x < 1.5 * pixel_along {
        is_dashed = false;
        cut.density = look(looks + at::LOOKS_ALPHA).z;
    }
    if is_dashed {
        let near = stretch::dashes_near(looks, in.along.y, max(shaft.x, min(within, shaft.y)));
        cut.edge = dash_edge(in, near.xy, shaft, round_ends, least, overlap);
        cut.other = dash_edge(in, near.zw, shaft, round_ends, least, overlap);
    } else {
        cut.edge = stroke_edge(in, shaft, round_ends, least, overlap);
    }
    return cut;
}

fn cut_joint(in: PathVaryings, min_pixels: f32, steps: mat2x2<f32>) -> Cut {
    let incoming = in.more.xy;
    let outgoing = in.more.zw;
    let radial = edges::disc(in.place, 0.0);
    let radius = max(in.shape.y, min_pixels / 2.0 * edges::pixel_toward(radial.normal, steps));
    var edge = edges::disc(in.place, radius);
    if has(in.ids.z, tables::PART_MITER | tables::PART_BEVEL) {
        let first = edges::band(in.place, projection::perpendicular(incoming), radius);
        edge = edges::common_part(first, edges::band(in.place, projection::perpendicular(outgoing), radius));
    }
    if has(in.ids.z, tables::PART_BEVEL) {
        let outward = projection::outward_bisector(incoming, outgoing);
        let beyond = dot(in.place, outward) - radius * length(incoming + outgoing) / 2.0;
        edge = edges::common_part(edge, Edge(beyond, outward, 2.0 * radius));
    }

    // Where the disc lies over a quad it takes the quad's distance, so that a fade shows no blob.
    let along = min(dot(in.place, incoming), 0.0) + max(dot(in.place, outgoing), 0.0);
    let side = select(-1.0, 1.0, projection::cross_product(incoming, in.place) + projection::cross_product(outgoing, in.place) >= 0.0);
    let across = side * sqrt(max(radial.distance * radial.distance - along * along, 0.0));
    return Cut(edge, edges::NO_EDGE, vec2(along, across), radius, in.color, in.end_color.a, 0.0, 1.0);
}

fn cut_mark(in: PathVaryings) -> Cut {
    var edge = edges::disc(in.place, in.more.x);
    if has(in.ids.z, tables::PART_RING) {
        edge = edges::ring(in.place, in.more.x, in.more.y);
    } else if has(in.ids.z, tables::PART_ARROW) {
        edge = edges::arrowhead(in.place, in.more.x, in.more.y);
    }
    return Cut(edge, edges::NO_EDGE, vec2(0.0, in.place.y), max(in.more.x, in.more.y), in.color, 1.0, 0.0, 1.0);
}

// Stops the line in the middle of each ring's band.
fn clear_of_rings(in: PathVaryings, line_edge: Edge, growth: f32) -> Edge {
    var edge = line_edge;
    for (var end = 0u; end < 2u; end++) {
        if has(in.ids.y, at::LOOK_START_RING << end) {
            let mark = in.ids.x + at::LOOKS_MARKS + end * at::MARK_TEXELS;
            let centre = select(in.rings.xy, in.rings.zw, end == 1u);
            edge = edges::without_disc(edge, in.place - centre, (look(mark).w - look(mark + 1u).w / 2.0) * growth);
        }
    }
    return edge;
}

fn cut_coverage(in: PathVaryings, cut: Cut, grown_by: f32, steps: mat2x2<f32>) -> f32 {
    let first = edges::coverage(cut.edge, grown_by, steps);
    if !has(in.ids.y, at::LOOK_DASHES) {
        return first;
    }
    // Straight ends that face each other share a pixel, where round ones overlap in it.
    let second = edges::coverage(cut.other, grown_by, steps);
    return select(max(first, second), min(first + second, 1.0), has(in.ids.y, at::LOOK_BUTT_CAP) && grown_by == 0.0);
}

fn fade_at(in: PathVaryings, distance: f32) -> f32 {
    let fades = look(in.ids.x + at::LOOKS_ALONG).xy;
    if all(fades == vec2(0.0)) {
        return 1.0;
    }
    let ends = tables::stretch_of(in.ids.x).xy - stretch::lap(in.ids.x, in.ids.y, distance);
    let shares = saturate(vec2(distance - ends.x, ends.y - distance) / max(fades, vec2(1e-20)));
    let applied = select(vec2(1.0), shares, fades > vec2(0.0));
    return applied.x * applied.y;
}

fn line_color(in: PathVaryings, cut: Cut, steps: mat2x2<f32>) -> vec4<f32> {
    let looks = in.ids.x;
    // The alpha of points counts in the sample's strength instead.
    var color = vec4(cut.color.rgb, cut.color.a / max(cut.point_alpha, 1e-6) * look(looks + at::LOOKS_ALPHA).y);
    if has(in.ids.y, at::LOOK_COLOR_CHANGE) {
        let past = in.along.x - look(looks + at::LOOKS_ALONG).w + cut.place.x;
        let share = saturate(past / edges::pixel_toward(vec2(1.0, 0.0), steps) + 0.5);
        color = mix(color, look(looks + at::LOOKS_CHANGED_COLOR), share);
    }
    if has(in.ids.y, at::LOOK_IMAGE) {
        let size = vec2(look(looks + at::LOOKS_PERIODS).z, 2.0 * max(cut.half_width, 1e-20));
        let uv = (cut.place + vec2(in.along.w, 0.0)) / size;
        let wrapped = vec2(fract(uv.x), clamp(uv.y + 0.5, 0.0, 0.9999));
        color *= textureSampleGrad(tables::image, tables::image_sampler, wrapped, steps[0] / size, steps[1] / size);
    }
    if cut.chevron > 0.0 {
        color = mix(color, look(looks + at::LOOKS_CHEVRON_COLOR), cut.chevron);
    }
    return color;
}

fn sample_looks(in: PathVaryings, steps: mat2x2<f32>) -> Sample {
    let widths = look(in.ids.x + at::LOOKS_EDGE);
    let outline = widths.y;
    let feather = widths.z;
    @if(PATH_DISCS) let is_mark = has(in.ids.z, tables::PART_DOT | tables::PART_RING | tables::PART_ARROW);
    @else let is_mark = false;
    var cut: Cut;
    if is_mark {
        cut = cut_mark(in);
    } else {
        @if(PATH_DISCS) cut = cut_joint(in, widths.w, steps);
        @else cut = cut_quad(in, widths.w, steps);
    }

    var sample = Sample(0.0, 0.0, 1.0, cut.chevron, cut.color, in.along.x + cut.place.x, cut.place.y, cut.half_width);
    if !is_mark {
        if has(in.ids.y, at::LOOK_START_RING * 3u) {
            let growth = max(widths.w / 2.0 * edges::pixel_toward(vec2(0.0, 1.0), steps) / max(in.shape.y, 1e-20), 1.0);
            cut.edge = clear_of_rings(in, cut.edge, growth);
            cut.other = clear_of_rings(in, cut.other, growth);
        }
        let point_alpha = cut.point_alpha / max(look(in.ids.x + at::LOOKS_ALPHA).y, 1e-6);
        sample.strength = fade_at(in, sample.along) * cut.density * point_alpha;
        sample.color = line_color(in, cut, steps);
    }
    sample.filled = cut_coverage(in, cut, 0.0, steps);
    sample.covered = sample.filled;
    if outline > 0.0 {
        sample.covered = max(cut_coverage(in, cut, outline, steps), sample.filled);
    }
    if feather > 0.0 {
        sample.strength *= smoothstep(0.0, feather, outline - min(cut.edge.distance, cut.other.distance));
    }
    if has(in.ids.z, tables::PART_WAYPOINT) {
        sample.detail = 1.0;
    }
    return sample;
}
