// Shapes, each as its nearest edge, and the share of a pixel that they cover.

struct Edge {
    // Negative inside the shape.
    distance: f32,
    // The direction in which the distance grows.
    normal: vec2<f32>,
    // The distance from this edge to the one opposite.
    thickness: f32,
}

const NO_EDGE: Edge = Edge(1e30, vec2(0.0, 1.0), 0.0);

// `steps` holds how far the place moves for a pixel in `x`, and in `y`.
fn pixel_toward(normal: vec2<f32>, steps: mat2x2<f32>) -> f32 {
    return max(length(normal * steps), 1e-20);
}

// A box filter. Counting the opposite edge too is what lets a thin path fade evenly.
fn coverage(edge: Edge, grown_by: f32, steps: mat2x2<f32>) -> f32 {
    let depth = grown_by - edge.distance;
    let depths = vec2(depth, depth - edge.thickness - 2.0 * grown_by) / pixel_toward(edge.normal, steps);
    let covered = saturate(depths + 0.5);
    return covered.x - covered.y;
}

fn disc(offset: vec2<f32>, radius: f32) -> Edge {
    let away = offset + vec2(0.0, 1e-12);
    let distance = length(away);
    return Edge(distance - radius, away / distance, 2.0 * radius);
}

// The band within `half_width` of the line through the origin that is square to `normal`.
fn band(offset: vec2<f32>, normal: vec2<f32>, half_width: f32) -> Edge {
    return Edge(abs(dot(offset, normal)) - half_width, normal, 2.0 * half_width);
}

fn common_part(a: Edge, b: Edge) -> Edge {
    if a.distance > b.distance {
        return a;
    }
    return b;
}

fn without_disc(edge: Edge, offset: vec2<f32>, radius: f32) -> Edge {
    let hole = disc(offset, radius);
    return common_part(edge, Edge(-hole.distance, hole.normal, 1e20));
}

fn ring(offset: vec2<f32>, radius: f32, thickness: f32) -> Edge {
    let middle = disc(offset, radius - thickness / 2.0);
    return Edge(abs(middle.distance) - thickness / 2.0, middle.normal, thickness);
}

// A triangle with the middle of its base at the origin and its tip on the X axis.
fn arrowhead(offset: vec2<f32>, arrow_length: f32, half_width: f32) -> Edge {
    let folded = vec2(offset.x, abs(offset.y));
    let side = vec2(arrow_length, -half_width);
    let from_wing = folded - vec2(0.0, half_width);
    let from_side = from_wing - side * saturate(dot(from_wing, side) / dot(side, side));
    let from_base = vec2(folded.x, max(from_wing.y, 0.0));
    let nearest = disc(select(from_base, from_side, dot(from_side, from_side) < dot(from_base, from_base)), 0.0);
    let is_inside = folded.x > 0.0 && dot(from_wing, vec2(half_width, arrow_length)) < 0.0;
    let normal = nearest.normal * vec2(1.0, select(1.0, -1.0, offset.y < 0.0));
    return Edge(select(nearest.distance, -nearest.distance, is_inside), normal, min(arrow_length, 2.0 * half_width));
}

// It fits within `radius` of its centre, so it stays on the path at any corner.
fn chevron(offset: vec2<f32>, radius: f32) -> Edge {
    let slant = vec2(0.70711, select(0.70711, -0.70711, offset.y < 0.0));
    let arms = band(offset - vec2(0.35 * radius, 0.0), slant, 0.18 * radius);
    return common_part(arms, band(offset, vec2(0.0, 1.0), 0.65 * radius));
}
