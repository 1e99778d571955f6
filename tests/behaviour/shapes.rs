//! Exact geometry to hold pictures against, worked out with none of the crate's code.

use bevy::prelude::*;

pub const ZIGZAG: [Vec2; 6] = [
    vec2(-8.0, 3.0),
    vec2(-4.0, 3.0),
    vec2(0.0, -4.0),
    vec2(0.1, -4.0),
    vec2(7.0, 2.0),
    vec2(-6.0, -2.0),
];
pub const LINE: [Vec2; 2] = [vec2(-8.0, 0.0), vec2(8.0, 0.0)];
pub const CORNER: [Vec2; 3] = [vec2(-6.0, -3.0), vec2(2.0, -3.0), vec2(2.0, 5.0)];
pub const SQUARE: [Vec2; 4] = [vec2(-4.0, -4.0), vec2(4.0, -4.0), vec2(4.0, 4.0), vec2(-4.0, 4.0)];

pub fn distance_to(line: &[Vec2], point: Vec2) -> f32 {
    let to_segment = |&[start, end]: &[Vec2; 2]| {
        let share = (point - start).dot(end - start) / start.distance_squared(end).max(1e-20);
        point.distance(start.lerp(end, share.clamp(0.0, 1.0)))
    };
    line.array_windows().map(to_segment).fold(point.distance(line[0]), f32::min)
}

/// The part of a line between two distances along it.
pub fn stretch(line: &[Vec2], from: f32, to: f32) -> Vec<Vec2> {
    let (mut points, mut travelled) = (Vec::new(), 0.0);
    for &[start, end] in line.array_windows() {
        let length = start.distance(end);
        if travelled <= to && travelled + length >= from {
            points.extend(
                [from, to].map(|at| start.lerp(end, ((at - travelled) / length).clamp(0.0, 1.0))),
            );
        }
        travelled += length;
    }
    points
}

pub fn in_triangle([a, b, c]: [Vec2; 3], point: Vec2) -> bool {
    let sides = [(a, b), (b, c), (c, a)].map(|(from, to)| (to - from).perp_dot(point - from));
    sides.iter().all(|&side| side > 0.0) || sides.iter().all(|&side| side < 0.0)
}

pub fn in_box(point: Vec2, min: [f32; 2], max: [f32; 2]) -> bool {
    Rect::from_corners(min.into(), max.into()).contains(point)
}
