//! Marks and waypoints, held against geometry.

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

use crate::{canvas::*, offscreen, shapes::*};

#[test]
fn marks_grow_with_a_least_width() {
    let mut canvas = Canvas::new();
    canvas.set_camera(Canvas::from_above());
    let marks = PathMarks { start: Some(PathMark::RING), end: Some(PathMark::ARROW) };
    canvas.spawn((red(&LINE, 0.001), PathMinPixels(SIZE.y as f32 / 14.0), marks));
    canvas.expect(|at| {
        let from_start = at.distance(LINE[0]);
        let on_shaft = from_start > 1.25 && in_box(at, [-8.0, -0.5], [5.5, 0.5]);
        one_coat_if(
            on_shaft
                || (1.25..2.0).contains(&from_start)
                || in_triangle([LINE[1], vec2(5.5, 1.25), vec2(5.5, -1.25)], at),
        )
    });
}

#[test]
fn marks_ride_the_trim_and_no_line_shows_inside_a_ring() {
    let mut canvas = Canvas::new();
    let marks = PathMarks {
        start: Some(PathMark::Dot { radius: 1.5 }),
        end: Some(PathMark::Ring { radius: 2.5, thickness: 1.0 }),
    };
    canvas.spawn((red(&CORNER, 1.0), marks, PathTrim::new(2.0, 12.0)));
    let shown = stretch(&CORNER, 2.0, 12.0);
    canvas.expect(|at| {
        let (from_dot, from_ring) = (at.distance(vec2(-4.0, -3.0)), at.distance(vec2(2.0, 1.0)));
        one_coat_if(
            from_ring > 1.5 && (from_ring < 2.5 || from_dot < 1.5 || distance_to(&shown, at) < 0.5),
        )
    });
}

#[test]
fn an_arrowhead_shrinks_to_fit_a_short_path() {
    let mut canvas = Canvas::new();
    canvas.spawn((red(&[vec2(-2.0, 0.0), vec2(3.0, 0.0)], 4.0), PathMarks::end(PathMark::ARROW)));
    canvas.expect(|at| {
        one_coat_if(in_triangle([vec2(-2.0, -2.5), vec2(-2.0, 2.5), vec2(3.0, 0.0)], at))
    });
}

#[test]
fn an_arrowhead_follows_a_trim_frame_by_frame_and_shrinks_and_grows_with_it() {
    let mut canvas = Canvas::new();
    let level = PathHeightmap::from_fn(Rect::new(-9.0, -9.0, 9.0, 9.0), uvec2(7, 7), |_| 1.0);
    let terrain = canvas.spawn(level);
    let path = canvas.spawn((red(&LINE, 2.0), PathMarks::end(PathMark::ARROW)));
    // The same arrow, from the other end. From 0.6 to 2.7, rounding leaves a hair of its shaft.
    let tenths = |distance: f32| (distance * 10.0).round() / 10.0;
    let turned =
        (red(&[LINE[1], LINE[0]], 2.0), PathMarks { start: Some(PathMark::ARROW), end: None });
    for (is_turned, is_draped) in [(false, false), (true, false), (true, true)] {
        is_turned.then(|| _ = canvas.entity(path).insert(turned.clone()));
        is_draped.then(|| _ = canvas.entity(path).insert(DrapeOn(terrain)));
        offscreen::settle(&mut canvas.app).unwrap();
        // A whole head is 5 long.
        let froms = [0.0, 2.0, 4.0, 13.0, 12.0, 6.0, 6.0, 6.0, 6.0, 13.3, 0.0];
        let tos = [16.0, 16.0, 16.0, 16.0, 16.0, 16.0, 13.0, 6.0, 9.0, 15.4, 16.0];
        for (from, to) in froms.into_iter().zip(tos) {
            let trim = if is_turned {
                PathTrim::new(tenths(16.0 - to), tenths(16.0 - from))
            } else {
                PathTrim::new(from, to)
            };
            canvas.entity(path).insert(trim);
            (from == 13.3).then(|| canvas.path(path).set_changed());
            let (size, tip) = ((to - from).min(5.0), vec2(to - 8.0, 0.0));
            let head = [tip - vec2(size, size / 2.0), tip - vec2(size, -size / 2.0), tip];
            let shaft = stretch(&LINE, from, to - size);
            canvas.expect_rays(|ray| {
                let at = ground_point(ray, f32::from(is_draped)).unwrap();
                one_coat_if(
                    in_triangle(head, at) || to - from > size && distance_to(&shaft, at) < 1.0,
                )
            });
        }
    }
}

#[test]
fn trim_dashes_outline_and_arrowhead_make_one_half_opaque_shape() {
    let mut canvas = Canvas::new();
    let arrow = PathMarks::end(PathMark::Arrow { length: 5.0, width: 4.0 });
    canvas.spawn((
        red(&CORNER, 1.0),
        PathTrim::new(0.5, 12.0),
        PathDashes::new([1.5, 2.5]),
        PathOutline::new(0.5, HALF_BLUE),
        arrow,
    ));
    // The tip is 4 past the corner, so a head of 5 has its base 3 before it.
    let (tip, base, wing) = (vec2(2.0, 1.0), vec2(-1.0, -3.0), vec2(-0.8, 0.6) * 2.0);
    let head = [base + wing, tip, base - wing, base + wing];
    let dashes = [stretch(&CORNER, 0.5, 1.5), stretch(&CORNER, 4.0, 5.0)];
    canvas.expect_crossing(|at, slack| {
        let from_head = if in_triangle([head[0], head[1], head[2]], at) {
            -distance_to(&head, at)
        } else {
            distance_to(&head, at)
        };
        outlined(
            dashes.iter().map(|dash| distance_to(dash, at) - 0.5).fold(from_head, f32::min) + slack,
            0.5,
        )
    });
}

#[test]
fn waypoints_breathe_each_with_its_colour_and_phase() {
    let mut canvas = Canvas::new();
    let (colors, phases) =
        (vec![HALF_RED.into(), HALF_BLUE.into(), HALF_RED.into()], vec![0.0, 0.5, 0.25]);
    canvas.spawn((
        red(&CORNER, 1.0),
        PathWaypoints { radius: 1.6, swell: 0.5, period: 4.0, colors, phases },
    ));
    canvas.pass_time(1.0);
    canvas.expect(|at| match at.distance(CORNER[1]) < 0.8 {
        true => BLUE_COAT,
        false => one_coat_if(
            at.distance(CORNER[0]) < 2.4
                || at.distance(CORNER[2]) < 1.6
                || distance_to(&CORNER, at) < 0.5,
        ),
    });
}

#[test]
fn waypoints_go_with_the_trim_down_to_nothing() {
    let mut canvas = Canvas::new();
    let path = canvas.spawn((red(&CORNER, 1.0), PathWaypoints { swell: 0.0, ..default() }));
    canvas.entity(path).insert(PathTrim::new(5.0, 11.0));
    let shown = stretch(&CORNER, 5.0, 11.0);
    canvas.expect(|at| one_coat_if(at.distance(CORNER[1]) < 1.0 || distance_to(&shown, at) < 0.5));
    canvas.entity(path).insert(PathTrim::new(0.0, 0.0));
    canvas.expect(|_| NOTHING);
}
