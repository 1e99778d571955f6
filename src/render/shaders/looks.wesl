// What a fragment of a path with looks covers, and in which colour.

import package::{
    fields,
    layout as at,
    projection,
    range,
    sdf,
    sdf::Sdf,
    tables,
    tables::{Fragment, has, is, is_at_ends, look},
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

// A quad paints this far into its neighbour, so that no crack shows. On a soft edge it goes much less
// far, since both would be blended there.
const OVERLAP_PIXELS: f32 = 0.5;
const SOFT_OVERLAP_PIXELS: f32 = 0.03;
const NOT_ROUND_JOINS: u32 = at::LOOK_MITER_JOIN | at::LOOK_BEVEL_JOIN;

// A shape before its colour is known.
struct Shape {
    // The fill, and a second dash if one is near.
    fill: Sdf,
    other: Sdf,
    // Whether a soft edge here is left to the neighbouring quad.
    yields: bool,
    // Along from the start, and across.
    local: vec2<f32>,
    radius: f32,
    color: vec4<f32>,
    strength: f32,
    // The share of the pixel that a chevron or a waypoint covers.
    detail: f32,
}

// What all the dashes on a quad share.
struct Pen {
    // Half the least width, and the length of a pixel along the segment.
    least_radius: f32,
    pixel: f32,
    // Whether it paints all of its caps, whoever else does. A chevron hangs over its segment's ends.
    is_unbounded: bool,
}

struct Stroke {
    shape: Sdf,
    yields: bool,
}

const NO_STROKE: Stroke = Stroke(sdf::NOTHING, false);

fn radius_at(quad: Fragment, along: f32, least: f32) -> f32 {
    if !has(quad.flags, at::LOOK_WIDTHS) {
        return max(quad.radii.x, least);
    }
    return max(mix(quad.radii.x, quad.radii.y, saturate(along / max(quad.segment_length, 1e-20))), least);
}

// The part of a quad's segment between two distances, with a cap on each end that lies in it, and its
// half of each join that it closes. `round_ends` asks for a round cap at either end, whatever the path's.
//
// A join is the wedge that is past this segment's end and before the next one's start. The bisector of
// the turn splits it, and each quad paints the half on its own side.
fn stroke(quad: Fragment, pen: Pen, span: vec2<f32>, round_ends: vec2<bool>) -> Stroke {
    let local = quad.local;
    let is_dot = span.y - span.x < 2.0 * quad.tolerance || quad.segment_length == 0.0;
    let slack = select(-quad.tolerance, quad.tolerance, is_dot);
    let is_here = span.x <= span.y && span.x <= quad.segment_length + slack && span.y >= -slack;

    // Each of these has a value for the segment's start and one for its end.
    let run_past = vec2(-span.x, span.y - quad.segment_length);
    let runs_on = run_past > vec2(quad.tolerance);
    let past_end = vec2(-local.x, local.x - quad.segment_length);
    let past_bisector = vec2(-dot(local, quad.directions[0]), dot(vec2(past_end.y, local.y), quad.directions[1]));
    let closes = is_at_ends(quad.shape, tables::SHAPE_CLOSES_START);
    let is_mitered = is_at_ends(quad.shape, tables::SHAPE_MITERED_START);
    let meets_neighbour = runs_on & !is_mitered & vec2(!pen.is_unbounded);
    let past_own = select(past_end, min(past_end, past_bisector), closes);
    if !is_here || any(meets_neighbour & (past_own > vec2(OVERLAP_PIXELS * pen.pixel))) {
        return NO_STROKE;
    }
    let is_past_end = past_end > vec2(0.0);
    let is_past_joint = runs_on & closes & is_past_end;
    let is_in_join = any(is_past_joint & (is_mitered | (past_bisector <= vec2(0.0))));
    let is_also_beside_neighbour = is_at_ends(quad.shape, tables::SHAPE_FITS_START) & (run_past > quad.radii + quad.outline);
    let is_neighbours = (past_bisector > vec2(SOFT_OVERLAP_PIXELS * pen.pixel)) & (is_past_end | is_also_beside_neighbour);
    let yields = any(meets_neighbour & closes & is_neighbours);

    // Of all the discs along a tapering segment, the one whose edge is nearest.
    var nearest = local.x;
    if has(quad.flags, at::LOOK_WIDTHS) {
        let taper = (quad.radii.y - quad.radii.x) / max(quad.segment_length, 1e-20);
        nearest += abs(local.y) * taper * inverseSqrt(max(1.0 - taper * taper, 1e-8));
    }
    nearest = min(max(nearest, max(span.x, 0.0)), min(span.y, quad.segment_length));
    let radius = radius_at(quad, nearest, pen.least_radius);
    let rounded = sdf::disc(local - vec2(nearest, 0.0), radius);
    var sides = sdf::band(local, vec2(0.0, 1.0), radius_at(quad, local.x, pen.least_radius));
    if any(is_past_joint) && !has(quad.flags, NOT_ROUND_JOINS) {
        sides = rounded;
    }
    if is_in_join {
        return Stroke(sides, yields);
    }
    let is_nearer_end = local.x - span.x > span.y - local.x;
    if !has(quad.flags, at::LOOK_BUTT_CAP | at::LOOK_SQUARE_CAP) || select(round_ends.x, round_ends.y, is_nearer_end) {
        return Stroke(rounded, yields);
    }

    let is_square = has(quad.flags, at::LOOK_SQUARE_CAP);
    if span.y == span.x && !is_square {
        return NO_STROKE;
    }
    let cap = select(0.0, radius, is_square);
    let ends = Sdf(max(span.x - local.x, local.x - span.y) - cap, vec2(1.0, 0.0), span.y - span.x + 2.0 * cap);
    return Stroke(sdf::intersect(ends, sides), yields);
}

fn dash_stroke(quad: Fragment, pen: Pen, dash: vec2<f32>, shaft: vec2<f32>, round_ends: vec2<bool>) -> Stroke {
    let span = vec2(max(dash.x, shaft.x - quad.tolerance), min(dash.y, shaft.y + quad.tolerance));
    // A dash that only touches the end of the path leaves no dot there.
    if span.y - span.x < 2.0 * quad.tolerance && dash.y - dash.x >= 2.0 * quad.tolerance {
        return NO_STROKE;
    }
    let is_cut = vec2(shaft.x > dash.x, dash.y > shaft.y);
    return stroke(quad, pen, select(span, shaft, is_cut), round_ends & is_cut);
}

// The chevrons whose centres lie on a quad's segment.
fn chevron_coverage(quad: Fragment, shaft: vec2<f32>, least: f32, jacobian: mat2x2<f32>) -> f32 {
    let spacing = look(quad.looks, at::LOOKS_PERIODS).y;
    let phase = quad.phases.y;
    let first = ceil((phase - quad.tolerance) / spacing);
    let last = floor((phase + quad.segment_length + quad.tolerance) / spacing);
    let centre = clamp(round((phase + quad.local.x) / spacing), first, max(first, last)) * spacing - phase;
    // It shrinks away at the line's ends, where it would be cut.
    let radius = min(radius_at(quad, centre, least), min(centre - shaft.x, shaft.y - centre));
    let chevron = sdf::chevron(quad.local - vec2(centre, 0.0), radius);
    return select(sdf::coverage(chevron, 0.0, jacobian), 0.0, last < first || radius <= 0.0);
}

// Half the least width, measured toward `normal`.
fn least_radius(fragment: Fragment, normal: vec2<f32>, jacobian: mat2x2<f32>) -> f32 {
    if !has(fragment.flags, at::LOOK_MIN_PIXELS) {
        return 0.0;
    }
    return fields::min_pixels_width(fragment.looks) / 2.0 * sdf::pixel_toward(normal, jacobian);
}

fn quad_shape(quad: Fragment, jacobian: mat2x2<f32>) -> Shape {
    var pen = Pen(least_radius(quad, vec2(0.0, 1.0), jacobian), sdf::pixel_toward(vec2(1.0, 0.0), jacobian), false);
    let within = clamp(quad.local.x, 0.0, quad.segment_length);
    var shape = Shape(sdf::NOTHING, sdf::NOTHING, false, quad.local, radius_at(quad, within, pen.least_radius), quad.color, 1.0, 0.0);
    if has(quad.flags, at::LOOK_COLORS) {
        let fraction = within / max(quad.segment_length, 1e-20);
        shape.color = vec4(mix(quad.color.rgb, quad.end_color, fraction), quad.color.a);
        shape.strength = mix(quad.strengths.x, quad.strengths.y, fraction);
    }

    var shaft = quad.shaft;
    if range::may_wrap(quad) {
        shaft = range::shaft(quad, range::trim_of(quad), within);
    }
    let round_ends = vec2(has(quad.flags, at::LOOK_START_ARROW), has(quad.flags, at::LOOK_START_ARROW << 1u));
    if has(quad.flags, at::LOOK_MIN_PIXELS) && any(round_ends) && pen.least_radius > quad.radii.x {
        // Arrowheads have grown with the line, which stops well inside them.
        let heads = vec2(tables::mark(quad.looks, 0u).sizes.x, -tables::mark(quad.looks, 1u).sizes.x);
        shaft += select(vec2(0.0), heads, round_ends) * 0.8 * (pen.least_radius / max(quad.radii.x, 1e-20) - 1.0);
    }
    if has(quad.flags, at::LOOK_CHEVRONS) {
        shape.detail = chevron_coverage(quad, shaft, pen.least_radius, jacobian);
        pen.is_unbounded = shape.detail > 0.0;
    }

    var near = vec4(range::ENDLESS, range::ENDLESS.yx);
    if has(quad.flags, at::LOOK_DASHES) {
        // Dashes too small to tell apart are drawn as a fainter line.
        if look(quad.looks, at::LOOKS_PERIODS).x < 1.5 * pen.pixel {
            shape.strength *= fields::dashes_density(quad.looks);
        } else {
            near = range::dashes_near(quad.looks, quad.phases.x, max(shaft.x, min(within, shaft.y)));
        }
        let first = dash_stroke(quad, pen, near.xy, shaft, round_ends);
        let second = dash_stroke(quad, pen, near.zw, shaft, round_ends);
        shape.fill = first.shape;
        shape.other = second.shape;
        shape.yields = select(second.yields, first.yields, first.shape.distance < second.shape.distance);
    } else {
        let whole = stroke(quad, pen, shaft, round_ends);
        shape.fill = whole.shape;
        shape.yields = whole.yields;
    }
    return shape;
}

fn join_shape(join: Fragment, jacobian: mat2x2<f32>) -> Shape {
    let incoming = join.directions[0];
    let outgoing = join.directions[1];
    let radial = sdf::disc(join.local, 0.0);
    let radius = max(join.radii.x, least_radius(join, radial.normal, jacobian));
    var fill = sdf::disc(join.local, radius);
    if has(join.flags, NOT_ROUND_JOINS) {
        let first = sdf::band(join.local, projection::perpendicular(incoming), radius);
        fill = sdf::intersect(first, sdf::band(join.local, projection::perpendicular(outgoing), radius));
        if is(join.shape, tables::SHAPE_BEVEL) {
            let outward = projection::outward_bisector(incoming, outgoing);
            let beyond = dot(join.local, outward) - radius * length(incoming + outgoing) / 2.0;
            fill = sdf::intersect(fill, Sdf(beyond, outward, 2.0 * radius));
        }
    }

    // Where the disc lies over a quad it takes the quad's distance, so that a fade shows no blob.
    let along = min(dot(join.local, incoming), 0.0) + max(dot(join.local, outgoing), 0.0);
    let side = select(-1.0, 1.0, projection::cross_product(incoming + outgoing, join.local) >= 0.0);
    let across = side * sqrt(max(radial.distance * radial.distance - along * along, 0.0));
    let strength = select(1.0, join.strengths.x, has(join.flags, at::LOOK_COLORS));
    return Shape(fill, sdf::NOTHING, false, vec2(along, across), radius, join.color, strength, 0.0);
}

fn mark_shape(mark: Fragment) -> Shape {
    var fill = sdf::disc(mark.local, mark.radii.x);
    if has(mark.flags, at::LOOK_ANY_RING) && is(mark.shape, tables::SHAPE_RING) {
        fill = sdf::ring(mark.local, mark.radii.x, mark.radii.y);
    } else if has(mark.flags, at::LOOK_ANY_ARROW) && is(mark.shape, tables::SHAPE_ARROW) {
        fill = sdf::arrowhead(mark.local, mark.radii.x, mark.radii.y);
    }
    let detail = f32(is(mark.shape, tables::SHAPE_WAYPOINT));
    return Shape(fill, sdf::NOTHING, false, vec2(0.0, mark.local.y), max(mark.radii.x, mark.radii.y), mark.color, 1.0, detail);
}

// Stops the line in the middle of the band of the ring at one end, if there is one.
fn clear_of_ring(fragment: Fragment, line: Shape, end: u32, centre: vec2<f32>, jacobian: mat2x2<f32>) -> Shape {
    var shape = line;
    if has(fragment.flags, at::LOOK_START_RING << end) {
        let sizes = tables::mark(fragment.looks, end).sizes;
        let growth = max(least_radius(fragment, vec2(0.0, 1.0), jacobian) / max(fragment.radii.x, 1e-20), 1.0);
        shape.fill = sdf::without_disc(shape.fill, fragment.local - centre, (sizes.x - sizes.y / 2.0) * growth);
        shape.other = sdf::without_disc(shape.other, fragment.local - centre, (sizes.x - sizes.y / 2.0) * growth);
    }
    return shape;
}

// The line with all that lies along it: rings, fade, a change of colour, an image and chevrons.
fn decorated(fragment: Fragment, line: Shape, jacobian: mat2x2<f32>) -> Shape {
    var shape = clear_of_ring(fragment, line, 0u, fragment.rings[0], jacobian);
    shape = clear_of_ring(fragment, shape, 1u, fragment.rings[1], jacobian);
    let looks = fragment.looks;
    if has(fragment.flags, at::LOOK_FADE) {
        let distance = fragment.distance + shape.local.x;
        let fades = fields::fade_distances(looks);
        let trim = range::trim_of(fragment);
        let ends = trim.ends - range::lap(fragment, trim, distance);
        let shares = select(vec2(1.0), saturate(vec2(distance - ends.x, ends.y - distance) / max(fades, vec2(1e-20))), fades > vec2(0.0));
        shape.strength *= shares.x * shares.y;
    }
    if has(fragment.flags, at::LOOK_COLOR_CHANGE) {
        let past = fragment.distance - fields::color_change_at(looks) + shape.local.x;
        let share = saturate(past / sdf::pixel_toward(vec2(1.0, 0.0), jacobian) + 0.5);
        shape.color = mix(shape.color, fields::color_change_color(looks), share);
    }
    if has(fragment.flags, at::LOOK_IMAGE) {
        let size = vec2(look(looks, at::LOOKS_PERIODS).z, 2.0 * max(shape.radius, 1e-20));
        let uv = (shape.local + vec2(fragment.phases.z, 0.0)) / size;
        let wrapped = vec2(fract(uv.x), clamp(uv.y + 0.5, 0.0, 0.9999));
        shape.color *= textureSampleGrad(tables::image, tables::image_sampler, wrapped, jacobian[0] / size, jacobian[1] / size);
    }
    if has(fragment.flags, at::LOOK_CHEVRONS) && shape.detail > 0.0 {
        shape.color = mix(shape.color, fields::chevrons_color(looks), shape.detail);
    }
    return shape;
}

fn coverage(fragment: Fragment, shape: Shape, grown_by: f32, jacobian: mat2x2<f32>) -> f32 {
    let first = sdf::coverage(shape.fill, grown_by, jacobian);
    if !has(fragment.flags, at::LOOK_DASHES) {
        return first;
    }
    // Straight ends that face each other share a pixel, where round ones overlap in it.
    let second = sdf::coverage(shape.other, grown_by, jacobian);
    return select(max(first, second), min(first + second, 1.0), has(fragment.flags, at::LOOK_BUTT_CAP) && grown_by == 0.0);
}

fn sample_looks(fragment: Fragment, jacobian: mat2x2<f32>) -> Sample {
    @if(PATH_QUADS) let shape = decorated(fragment, quad_shape(fragment, jacobian), jacobian);
    @if(PATH_JOINS) let shape = decorated(fragment, join_shape(fragment, jacobian), jacobian);
    @if(PATH_MARKS) let shape = mark_shape(fragment);

    let filled = coverage(fragment, shape, 0.0, jacobian);
    var sample = Sample(filled, filled, shape.strength, shape.detail, shape.color, fragment.distance + shape.local.x, shape.local.y, shape.radius);
    if has(fragment.flags, at::LOOK_OUTLINE) {
        sample.covered = max(coverage(fragment, shape, fragment.outline, jacobian), filled);
    }
    if has(fragment.flags, at::LOOK_FEATHER) {
        let depth = fragment.outline - min(shape.fill.distance, shape.other.distance);
        sample.strength *= smoothstep(0.0, fields::feather_distance(fragment.looks), depth);
    }
    if shape.yields && sample.covered < 0.999 {
        sample.covered = 0.0;
    }
    return sample;
}
