// Signed distance fields (SDFs) of shapes, and the share of a pixel that they cover.

// A shape as it is seen from one point: by its nearest edge.
struct Sdf {
    // Negative inside the shape.
    distance: f32,
    // The direction in which the distance grows.
    normal: vec2<f32>,
    // The distance from this edge to the one opposite.
    thickness: f32,
}

const NOTHING: Sdf = Sdf(1e30, vec2(0.0, 1.0), 0.0);

// `jacobian` holds how far the local position moves for a pixel in `x`, and in `y`.
fn pixel_toward(normal: vec2<f32>, jacobian: mat2x2<f32>) -> f32 {
    return max(length(normal * jacobian), 1e-20);
}

// A box filter. Counting the opposite edge too is what lets a thin path fade evenly.
fn coverage(shape: Sdf, grown_by: f32, jacobian: mat2x2<f32>) -> f32 {
    let depth = grown_by - shape.distance;
    let depths = vec2(depth, depth - shape.thickness - 2.0 * grown_by) / pixel_toward(shape.normal, jacobian);
    let covered = saturate(depths + 0.5);
    return covered.x - covered.y;
}

fn disc(offset: vec2<f32>, radius: f32) -> Sdf {
    let away = offset + vec2(0.0, 1e-12);
    let distance = length(away);
    return Sdf(distance - radius, away / distance, 2.0 * radius);
}

// The band within `half_width` of the line through the origin that is square to `normal`.
fn band(offset: vec2<f32>, normal: vec2<f32>, half_width: f32) -> Sdf {
    return Sdf(abs(dot(offset, normal)) - half_width, normal, 2.0 * half_width);
}

fn intersect(a: Sdf, b: Sdf) -> Sdf {
    if a.distance > b.distance {
        return a;
    }
    return b;
}

fn without_disc(shape: Sdf, offset: vec2<f32>, radius: f32) -> Sdf {
    let hole = disc(offset, radius);
    return intersect(shape, Sdf(-hole.distance, hole.normal, 1e20));
}

fn ring(offset: vec2<f32>, radius: f32, thickness: f32) -> Sdf {
    let middle = disc(offset, radius - thickness / 2.0);
    return Sdf(abs(middle.distance) - thickness / 2.0, middle.normal, thickness);
}

// A triangle with the middle of its base at the origin and its tip on the X axis.
fn arrowhead(offset: vec2<f32>, arrow_length: f32, half_width: f32) -> Sdf {
    let folded = vec2(offset.x, abs(offset.y));
    let side = vec2(arrow_length, -half_width);
    let from_wing = folded - vec2(0.0, half_width);
    let from_side = from_wing - side * saturate(dot(from_wing, side) / dot(side, side));
    let from_base = vec2(folded.x, max(from_wing.y, 0.0));
    let nearest = disc(select(from_base, from_side, dot(from_side, from_side) < dot(from_base, from_base)), 0.0);
    let is_inside = folded.x > 0.0 && dot(from_wing, vec2(half_width, arrow_length)) < 0.0;
    let normal = nearest.normal * vec2(1.0, select(1.0, -1.0, offset.y < 0.0));
    return Sdf(select(nearest.distance, -nearest.distance, is_inside), normal, min(arrow_length, 2.0 * half_width));
}

// It fits within `radius` of its centre, so it stays on the path at any corner.
fn chevron(offset: vec2<f32>, radius: f32) -> Sdf {
    let slant = vec2(0.70711, select(0.70711, -0.70711, offset.y < 0.0));
    let arms = band(offset - vec2(0.35 * radius, 0.0), slant, 0.18 * radius);
    return intersect(arms, band(offset, vec2(0.0, 1.0), 0.65 * radius));
}
