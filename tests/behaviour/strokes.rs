//! The shape of a stroke, and which paint shows where strokes overlap.

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

use crate::{canvas::*, offscreen, shapes::*};

#[test]
fn random_strokes_are_blended_once_from_any_angle() {
    let (mut canvas, mut random) = (Canvas::new(), fastrand::Rng::with_seed(1));
    let path = canvas.spawn(WidePath::default().with_color(HALF_RED));
    for (eye, msaa) in [
        (vec3(0.0, 15.0, 9.0), Msaa::Sample4),
        (vec3(1.0, 1.5, 6.0), Msaa::Off),
        (vec3(0.0, 2.0, 0.5), Msaa::Sample4),
    ] {
        canvas.set_camera((Transform::from_translation(eye).looking_at(Vec3::ZERO, Vec3::Y), msaa));
        for (count, stride, turning) in
            [(1, 1.0, 0.0), (8, 8.0, 6.3), (150, 0.4, 0.9), (70, 0.1, 6.3)]
        {
            let (mut at, mut heading) = (Vec2::ZERO, 0.0);
            let points: Vec<Vec2> = (0..count)
                .map(|_| {
                    heading += (random.f32() - 0.5) * turning;
                    at += Vec2::from_angle(heading) * stride * (random.f32() - 0.1).max(0.0);
                    at
                })
                .collect();
            let width = 0.8 + 2.0 * random.f32();
            canvas.path(path).set_points(&points);
            canvas.path(path).width = width;
            canvas.expect_crossing(|at, slack| {
                one_coat_if(distance_to(&points, at) + slack < width / 2.0)
            });
        }
    }
}

#[test]
fn joins_and_caps_are_those_of_svg() {
    let mut canvas = Canvas::new();
    let path = canvas.spawn(WidePath::new(CORNER).with_width(3.0).with_color(HALF_RED));
    for (join, miter_limit, cap, overhang) in [
        (PathJoin::Miter, 1.42, PathCap::Butt, 0.0),
        (PathJoin::Miter, 1.41, PathCap::Square, 1.5),
        (PathJoin::Bevel, 4.0, PathCap::Butt, 0.0),
    ] {
        let mut path = canvas.path(path);
        (path.join, path.miter_limit, path.cap) = (join, miter_limit, cap);
        let is_bevel = miter_limit != 1.42;
        canvas.expect(|at| {
            let in_arms = in_box(at, [-6.0 - overhang, -4.5], [3.5, -1.5])
                || in_box(at, [0.5, -4.5], [3.5, 5.0 + overhang]);
            one_coat_if(in_arms && !(is_bevel && (at.x - 2.0) - (at.y + 3.0) > 1.5))
        });
    }
}

#[test]
fn the_more_opaque_shows_then_the_later_and_higher_layers_blend_over() {
    let mut canvas = Canvas::new();
    let early = canvas.spawn(WidePath::new(ZIGZAG).with_width(2.0).with_color(HALF_RED));
    canvas.spawn(WidePath::new(CORNER).with_width(2.0).with_color(HALF_BLUE));
    let expect = |canvas: &mut Canvas, red: LinearRgba, both: LinearRgba| {
        canvas.expect(|at| {
            match (distance_to(&ZIGZAG, at) < 1.0, distance_to(&CORNER, at) < 1.0) {
                (true, true) => both,
                (true, false) => red,
                (false, true) => BLUE_COAT,
                (false, false) => NOTHING,
            }
        });
    };
    for turn in [0.0, 2.0, 4.0] {
        canvas.set_camera(
            Transform::from_translation(Quat::from_rotation_y(turn) * vec3(0.0, 12.0, 12.0))
                .looking_at(Vec3::ZERO, Vec3::Y),
        );
        canvas.path(early).set_points(ZIGZAG);
        expect(&mut canvas, ONE_COAT, BLUE_COAT);
    }
    canvas.path(early).layer = 1;
    expect(&mut canvas, ONE_COAT, LinearRgba::rgb(0.5, 0.0, 0.25));
    canvas.path(early).layer = 0;
    canvas.path(early).color.set_alpha(0.6);
    expect(&mut canvas, LinearRgba::rgb(0.6, 0.0, 0.0), LinearRgba::rgb(0.6, 0.0, 0.0));
}

#[test]
fn the_latest_of_thousands_shows_whole() {
    let mut canvas = Canvas::new();
    for older in 0..9000 {
        canvas.spawn(WidePath::new([vec2(0.0, -4.0)]).with_width(0.5).with_color(LinearRgba::new(
            0.0,
            1.0,
            older as f32 / 9000.0,
            0.5,
        )));
    }
    canvas.spawn(
        WidePath::new([vec2(-6.0, 2.0), vec2(0.0, -3.8), vec2(6.0, 2.0)])
            .with_width(2.0)
            .with_color(HALF_RED),
    );
    canvas.expect(|at| {
        one_coat_if(distance_to(&[vec2(-6.0, 2.0), vec2(0.0, -3.8), vec2(6.0, 2.0)], at) < 1.0)
    });
}

#[test]
fn an_opaque_road_shows_through_a_translucent_bridge_of_a_lower_layer() {
    let mut canvas = Canvas::new();
    canvas.spawn(WidePath::new(LINE).with_width(2.0).with_height(1.5).with_color(HALF_RED));
    canvas.spawn(WidePath::new(CORNER).with_width(2.0).with_layer(3).with_color(LinearRgba::GREEN));
    canvas.expect_rays(|ray| {
        let hits = |line: &[Vec2], height| {
            ground_point(ray, height).is_some_and(|at| distance_to(line, at) < 1.0)
        };
        let below = if hits(&CORNER, 0.0) { LinearRgba::GREEN } else { NOTHING };
        if hits(&LINE, 1.5) { below * 0.5 + ONE_COAT } else { below }
    });
}

#[test]
fn a_path_thinner_than_a_pixel_leaves_even_ink() {
    let mut canvas = Canvas::new();
    canvas.set_camera((Canvas::from_above(), Msaa::Off));
    let wobble = (-15..=15).map(|x| vec2(x as f32, (x & 1) as f32 * 0.2));
    canvas.spawn(WidePath::new(wobble).with_width(0.4 * 14.0 / SIZE.y as f32));
    let picture = canvas.picture();
    for x in 0..SIZE.x {
        let ink: f32 = (0..SIZE.y).map(|y| colour_in(&picture, uvec2(x, y)).red).sum();
        assert!((ink - 0.4).abs() < 0.06, "column {x} holds {ink}");
    }
}

#[test]
fn points_that_differ_only_in_height_make_no_spike() {
    let mut canvas = Canvas::new();
    canvas.set_camera(Canvas::from_above());
    let points =
        [vec3(-6.0, 0.0, -3.0), vec3(2.0, 0.0, -3.0), vec3(2.0, 2.0, -3.0), vec3(2.0, 2.0, 5.0)];
    canvas.spawn(WidePath::new(points).with_width(2.0).with_color(ONE_COAT));
    canvas.expect(|at| one_coat_if(distance_to(&CORNER, at) < 1.0));
}

#[test]
fn the_material_can_tint_strips_and_discs_apart() {
    let mut canvas = Canvas::new();
    let path = canvas.spawn(WidePath::new(CORNER).with_width(3.0));
    let mut materials = canvas.app.world_mut().resource_mut::<Assets<WidePathMaterial>>();
    materials.get_mut(AssetId::default()).unwrap().show_parts = true;
    offscreen::settle(&mut canvas.app).unwrap();
    let tinted = |discs: &[Vec2], at: Vec2| match distance_to(&CORNER, at) < 1.5 {
        true if discs.iter().any(|disc| disc.distance(at) < 1.5) => LinearRgba::rgb(1.0, 0.3, 0.02),
        true => LinearRgba::rgb(0.05, 0.3, 1.0),
        false => NOTHING,
    };
    canvas.expect(|at| tinted(&CORNER, at));
    canvas.entity(path).insert(PathTrim::default());
    canvas.expect(|at| tinted(&CORNER[1..2], at));
}

#[test]
fn the_sharp_turns_of_a_thin_line_are_round_whatever_its_caps() {
    let mut canvas = Canvas::new();
    canvas.set_camera(Canvas::from_above());
    let pixel = 14.0 / SIZE.y as f32;
    // Its ends are out of view.
    let line: Vec<Vec2> = (-15..=15)
        .map(|step| {
            vec2(step as f32 * 0.83, if step & 1 == 0 { -5.0 } else { 4.0 + step as f32 / 9.0 })
        })
        .collect();
    let path = canvas.spawn(WidePath::new(&line).with_width(7.0 * pixel));
    for cap in [PathCap::Round, PathCap::Butt, PathCap::Square] {
        canvas.path(path).cap = cap;
        let picture = canvas.picture();
        for at in crate::hills::grid(UVec2::ZERO..SIZE) {
            let distance =
                distance_to(&line, ground_point(canvas.ray(at.as_vec2() + 0.5), 0.0).unwrap())
                    / pixel;
            let ink = colour_in(&picture, at).red;
            assert!(
                (distance < 4.1 || ink == 0.0) && (distance > 2.9 || ink == 1.0),
                "{cap:?}: {at} is {distance} off, and holds {ink}"
            );
        }
    }
}

#[test]
fn one_outline_among_thousands_of_colours_lets_none_creep_farther_up_a_wall() {
    let mut canvas = Canvas::new();
    // So narrow a lens magnifies the creep to many pixels.
    let lens = Projection::from(PerspectiveProjection { fov: 0.005, ..default() });
    let eye = Transform::from_xyz(0.0, 100.0, 100.0).looking_at(Vec3::ZERO, Vec3::Y);
    canvas.set_camera((lens, eye, Msaa::Off));
    let wall = Transform::from_xyz(0.0, 1.0, -1.0);
    canvas.spawn_mesh(Cuboid::from_length(2.0), unlit(NOTHING), wall);
    let mut elsewhere = |shade: usize| {
        let color = LinearRgba::gray(shade as f32 / 4000.0);
        canvas.spawn(WidePath::new([Vec2::splat(900.0)]).with_color(color))
    };
    let oldest = elsewhere(0);
    (1..4000).for_each(|shade| _ = elsewhere(shade));
    canvas.spawn(WidePath::new([Vec2::ZERO]).with_width(9.0).with_height(0.0));
    let creep = |canvas: &mut Canvas| {
        offscreen::settle(&mut canvas.app).unwrap();
        let picture = canvas.picture();
        (0..SIZE.y / 2).filter(|&y| colour_in(&picture, uvec2(SIZE.x / 2, y)).red > 0.5).count()
    };
    let without = creep(&mut canvas);
    canvas.entity(oldest).insert(PathOutline::default());
    let with = creep(&mut canvas);
    assert!((1..=without).contains(&with), "{without} pixels became {with}");
}
