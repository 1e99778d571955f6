//! Each look, held against geometry.

use bevy::{
    asset::RenderAssetUsages,
    camera::Hdr,
    image::ImageSampler,
    post_process::bloom::Bloom,
    prelude::*,
    render::{render_resource::*, settings::RenderCreation},
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, shapes::*};

/// The distance along [`CORNER`], 2 wide. Inside the turn, where there are two, it is the lesser.
fn along_corner(at: Vec2) -> f32 {
    if at.x > 2.0 || at.y > -2.0 {
        8.0 + (at.y + 3.0).clamp(0.0, 8.0)
    } else {
        (at.x + 6.0).max(0.0)
    }
}

#[test]
fn a_trim_puts_the_cap_at_each_cut_and_wraps_on_a_loop() {
    let mut canvas = Canvas::new();
    let path = canvas.spawn(red(&SQUARE, 2.0).with_closed(true));
    let twice_round = [SQUARE, SQUARE].concat();
    for (from, to, unwrapped_to) in
        [(2.0, 5.0, 5.0), (7.9, 16.1, 16.1), (27.0, 37.0, 37.0), (20.0, 3.0, 35.0)]
    {
        canvas.entity(path).insert(PathTrim::new(from, to));
        let shown = stretch(&twice_round, from, unwrapped_to);
        canvas.expect(|at| one_coat_if(distance_to(&shown, at) < 1.0));
    }
}

#[test]
fn a_fade_and_a_colour_blend_cross_a_joint_with_no_blob() {
    let mut canvas = Canvas::new();
    let path = canvas.spawn((red(&CORNER, 2.0), PathFade { start: 16.0, end: 0.0 }));
    let on_path = |at: Vec2, colour: LinearRgba| {
        if distance_to(&CORNER, at) < 1.0 { colour } else { NOTHING }
    };
    let stronger = |at: Vec2| {
        if in_box(at, [1.0, -3.0], [2.0, -2.0]) { at.y + 11.0 } else { along_corner(at) }
    };
    canvas.expect(|at| on_path(at, ONE_COAT * (stronger(at) / 16.0)));

    canvas.path(path).color = Color::WHITE.with_alpha(0.5);
    let shade = |along: f32| LinearRgba::rgb(1.0, along / 32.0, 0.0);
    canvas
        .entity(path)
        .remove::<PathFade>()
        .insert(PathColors([0.0, 8.0, 16.0].map(|along| shade(along).into()).into()));
    canvas.expect(|at| on_path(at, shade(along_corner(at)) * 0.5));
}

#[test]
fn colours_follow_edits_of_their_list_and_stay_through_edits_of_the_points() {
    let mut canvas = Canvas::new();
    let path = canvas.spawn(WidePath::new(LINE));
    for (color, coat) in [(HALF_RED, ONE_COAT), (HALF_BLUE, BLUE_COAT)] {
        canvas.entity(path).insert(PathColors(vec![color.into(); 2]));
        for line in [&LINE[..], &CORNER[..2]] {
            canvas.path(path).set_points(line);
            canvas.expect(|at| if distance_to(line, at) < 0.5 { coat } else { NOTHING });
        }
    }
}

#[test]
fn a_colour_changes_at_its_distance() {
    let mut canvas = Canvas::new();
    canvas.spawn((red(&CORNER, 2.0), PathColorChange { at: 11.0, color: HALF_BLUE.into() }));
    canvas.expect(|at| {
        if distance_to(&CORNER, at) > 1.0 {
            NOTHING
        } else if at.y > 0.0 {
            BLUE_COAT
        } else {
            ONE_COAT
        }
    });
}

#[test]
fn dashes_run_evenly_round_a_loop_and_scroll_after_a_day() {
    let mut canvas = Canvas::new();
    let dashes = PathDashes::new([3.1, 3.1]).with_fit(true).with_speed(0.8);
    canvas.spawn((red(&SQUARE, 1.2).with_closed(true), dashes));
    let twice_round = [SQUARE, SQUARE].concat();
    for (seconds, moved) in [(0.0, 0.0), (86_400.0 + 6.0, 4.8)] {
        canvas.pass_time(seconds);
        let dashes: Vec<_> = (0..5)
            .map(|dash| dash as f32 * 6.4 + moved)
            .map(|from| stretch(&twice_round, from, from + 3.2))
            .collect();
        canvas.expect(|at| one_coat_if(dashes.iter().any(|dash| distance_to(dash, at) < 0.6)));
    }
}

#[test]
fn dashes_are_as_crisp_100_km_along() {
    let mut canvas = Canvas::new();
    let points = (-20_000..=2).map(|step| vec2(step as f32 * 5.0, 0.0));
    canvas.spawn((
        WidePath::new(points).with_width(2.0).with_color(HALF_RED).with_cap(PathCap::Butt),
        PathDashes::new([2.0]),
    ));
    canvas.expect(|at| one_coat_if(at.y.abs() < 1.0 && at.x < 10.0 && at.x.rem_euclid(4.0) < 2.0));
}

#[test]
fn chevrons_keep_their_shape_at_a_corner() {
    let mut canvas = Canvas::new();
    let chevrons = PathChevrons { spacing: 5.0, speed: 1.0, color: HALF_BLUE.into() };
    canvas.spawn((red(&CORNER, 4.0), chevrons));
    canvas.pass_time(0.2);
    let centres =
        [(vec2(-3.3, -3.0), Vec2::X), (vec2(1.7, -3.0), Vec2::X), (vec2(2.0, 1.7), Vec2::Y)];
    canvas.expect(|at| {
        let on_chevron = centres.iter().any(|&(centre, heading)| {
            let (ahead, aside) =
                ((at - centre).dot(heading), (at - centre).perp_dot(heading).abs());
            (ahead + aside - 0.7).abs() < 0.36 * 2.0_f32.sqrt() && aside < 1.3
        });
        if on_chevron { BLUE_COAT } else { one_coat_if(distance_to(&CORNER, at) < 2.0) }
    });
}

#[test]
fn an_image_repeats_and_scrolls() {
    let mut canvas = Canvas::new();
    let texels = [[255, 0, 0, 255], [0, 0, 255, 255], [0, 0, 255, 255], [0, 0, 0, 0]].concat();
    let size = Extent3d { width: 2, height: 2, depth_or_array_layers: 1 };
    let mut image = Image::new(
        size,
        TextureDimension::D2,
        texels,
        TextureFormat::Rgba8UnormSrgb,
        RenderAssetUsages::all(),
    );
    image.sampler = ImageSampler::nearest();
    let image =
        PathImage { speed: 1.0, ..PathImage::new(canvas.app.world_mut().add_asset(image), 4.0) };
    canvas.spawn((
        red(&LINE, 4.0).with_color(Color::WHITE.with_alpha(0.5)).with_cap(PathCap::Butt),
        image,
    ));
    canvas.pass_time(0.5);
    canvas.expect(|at| match in_box(at, [-8.0, -2.0], [8.0, 2.0]) {
        true => [ONE_COAT, BLUE_COAT, BLUE_COAT, NOTHING]
            [usize::from((at.x - 0.5).rem_euclid(4.0) > 2.0) + 2 * usize::from(at.y > 0.0)],
        false => NOTHING,
    });
}

#[test]
fn widths_give_the_union_of_discs_even_on_short_segments() {
    let mut canvas = Canvas::new();
    let discs = [
        (-7.0, 0.0, 0.3),
        (-2.0, 1.0, 1.0),
        (-1.8, 1.0, 3.0),
        (-1.5, 0.8, 0.5),
        (3.0, -2.0, 2.0),
        (6.0, 3.0, 0.5),
    ]
    .map(Vec3::from);
    canvas.spawn((
        red(&discs.map(Vec3Swizzles::xy), 2.0),
        PathWidths(discs.map(|disc| disc.z).into()),
    ));
    let swept: Vec<Vec3> = discs
        .array_windows()
        .flat_map(|&[a, b]| (0..=60).map(move |step| a.lerp(b, step as f32 / 60.0)))
        .collect();
    canvas.expect(|at| one_coat_if(swept.iter().any(|disc| disc.xy().distance(at) < disc.z)));
}

#[test]
fn straight_dashes_keep_their_gaps_where_widths_vary_over_short_segments() {
    let mut canvas = Canvas::new();
    let points: Vec<Vec2> = (-32..=32).map(|step| Vec2::X * step as f32 / 4.0).collect();
    let widths = PathWidths(points.iter().map(|point| 1.0 + point.x / 40.0).collect());
    canvas.spawn((red(&points, 4.0).with_cap(PathCap::Butt), widths, PathDashes::new([2.0, 2.0])));
    canvas.expect(|at| {
        one_coat_if(
            at.x.abs() < 8.0 && at.x.rem_euclid(4.0) < 2.0 && at.y.abs() < 2.0 + at.x / 20.0,
        )
    });
}

#[test]
fn outlines_merge_at_sharp_corners_and_junctions() {
    let mut canvas = Canvas::new();
    for line in [&ZIGZAG[..], &CORNER] {
        canvas.spawn((red(line, 1.2), PathOutline::new(0.6, HALF_BLUE)));
    }
    canvas.expect_crossing(|at, slack| {
        outlined(distance_to(&ZIGZAG, at).min(distance_to(&CORNER, at)) + slack - 0.6, 0.6)
    });
}

#[test]
fn a_feather_fades_inward_from_the_edge() {
    let mut canvas = Canvas::new();
    canvas.spawn((red(&CORNER, 5.0), PathFeather(2.0)));
    canvas.expect(|at| {
        ONE_COAT * EaseFunction::SmoothStep.sample_clamped((2.5 - distance_to(&CORNER, at)) / 2.0)
    });
}

#[test]
fn a_least_width_holds_in_pixels() {
    let mut canvas = Canvas::new();
    canvas.set_camera(Canvas::from_above());
    canvas.spawn((red(&ZIGZAG, 0.001), PathMinPixels(10.0)));
    canvas.expect(|at| one_coat_if(distance_to(&ZIGZAG, at) < 5.0 * 14.0 / SIZE.y as f32));
}

#[test]
fn a_colour_above_one_glows_under_bloom() {
    let mut canvas = Canvas::with(RenderCreation::default(), |_| {});
    canvas.set_camera((Hdr, Bloom::NATURAL));
    let path = canvas.spawn(WidePath::new(LINE));
    let [dim, bright] = [1.0, 20.0].map(|red| {
        canvas.path(path).color = LinearRgba::rgb(red, 0.0, 0.0).into();
        colour_in(&canvas.picture(), SIZE / 2 - UVec2::Y * 15).red
    });
    assert!(dim > 0.0 && bright > 10.0 * dim, "beside the path: {dim}, then {bright}");
}

#[test]
fn losing_a_look_counts_as_a_change_of_the_path() {
    let mut app = server(default());
    let mut path = app.world_mut().spawn((WidePath::new(LINE), PathWidths(vec![0.1; 2])));
    let spawned = path.get_ref::<WidePath>().unwrap().last_changed();
    path.world_scope(|world| _ = world.increment_change_tick());
    assert_ne!(path.remove::<PathWidths>().get_ref::<WidePath>().unwrap().last_changed(), spawned);
}

#[test]
fn a_path_shows_in_every_frame_while_the_shaders_for_its_looks_compile() {
    let in_background =
        bevy::render::RenderPlugin { render_creation: Canvas::webgl2(), ..default() };
    let mut canvas =
        Canvas::with_plugins(crate::offscreen::plugins(default()).set(in_background), |_| {});
    let path = canvas.spawn(red(&CORNER, 1.2));
    let dashes =
        [[0.0, 3.0], [6.0, 9.0], [12.0, 15.0]].map(|[from, to]| stretch(&CORNER, from, to));
    let outside =
        |at| dashes.iter().map(|dash| distance_to(dash, at)).fold(f32::MAX, f32::min) - 0.6;
    canvas.entity(path).insert(PathDashes::new([3.0]));
    canvas.expect(|at| one_coat_if(outside(at) < 0.0));
    canvas.entity(path).insert(PathOutline::new(0.5, HALF_BLUE));
    canvas.expect(|at| outlined(outside(at), 0.5));
}

#[test]
fn more_sets_of_looks_than_shaders_are_specialised_for_all_show() {
    let mut canvas = Canvas::new();
    // These are out of view, so they use up the specialised sets and compile nothing.
    for set in 0..64 {
        let mut path = canvas.app.world_mut().spawn(red(&LINE.map(|point| point + 900.0), 1.0));
        let looks: [Edit; 6] = [
            |path| _ = path.insert(PathFeather::default()),
            |path| _ = path.insert(PathMinPixels::default()),
            |path| _ = path.insert(PathChevrons::default()),
            |path| _ = path.insert(PathTrim::default()),
            |path| _ = path.insert(PathColorChange::default()),
            |path| _ = path.insert(PathWidths(vec![1.0; 2])),
        ];
        looks
            .iter()
            .enumerate()
            .filter(|(bit, _)| set >> bit & 1 == 1)
            .for_each(|(_, add)| add(&mut path));
    }
    canvas.step();
    canvas.spawn((red(&CORNER, 1.2), PathOutline::new(0.6, HALF_BLUE), PathTrim::new(2.0, 13.0)));
    let shown = stretch(&CORNER, 2.0, 13.0);
    canvas.expect(|at| outlined(distance_to(&shown, at) - 0.6, 0.6));
}

/// An opaque path takes one pass, so a soft edge that two quads both painted would show as a bump.
#[test]
fn opaque_looks_leave_even_ink_along_a_dense_curve() {
    let mut canvas = Canvas::new();
    let pixel = 14.0 / SIZE.y as f32;
    let slope = |x: f32| (x / 5.0).cos() * 0.4;
    let curve: Vec<Vec2> =
        (-45..=45).map(|step| step as f32 * 0.31).map(|x| vec2(x, 2.0 * (x / 5.0).sin())).collect();
    let looks: [Edit; 4] = [
        |path| path.get_mut::<WidePath>().unwrap().cap = PathCap::Butt,
        |path| _ = path.insert(PathDashes::new([100.0, 1.0])),
        |path| _ = path.insert(PathWidths(vec![1.0; 91])),
        |path| path.get_mut::<WidePath>().unwrap().join = PathJoin::Miter,
    ];
    for (msaa, pixels) in
        [(Msaa::Off, 3.0), (Msaa::Sample4, 3.0), (Msaa::Off, 14.0), (Msaa::Sample4, 14.0)]
    {
        canvas.set_camera((Canvas::from_above(), msaa));
        for (index, look) in looks.iter().enumerate() {
            let path = canvas.spawn(WidePath::new(&curve).with_width(pixels * pixel));
            look(&mut canvas.entity(path));
            let picture = canvas.picture();
            for x in 0..SIZE.x {
                let ink: f32 = (0..SIZE.y).map(|y| colour_in(&picture, uvec2(x, y)).red).sum();
                let wanted =
                    pixels * slope((x as f32 + 0.5 - SIZE.x as f32 / 2.0) * pixel).hypot(1.0);
                assert!(
                    (ink - wanted).abs() < 0.16,
                    "look {index}, {msaa:?}: column {x} holds {ink}, not {wanted}"
                );
            }
            canvas.entity(path).despawn();
        }
    }
}

#[test]
fn looks_that_were_there_before_their_path_show() {
    let mut canvas = Canvas::new();
    let entity = canvas.spawn((PathTrim::new(2.0, 12.0), PathOutline::new(0.6, HALF_BLUE)));
    let shown = stretch(&CORNER, 2.0, 12.0);
    for _ in 0..2 {
        canvas.entity(entity).remove::<WidePath>();
        canvas.expect(|_| NOTHING);
        canvas.entity(entity).insert(red(&CORNER, 1.2));
        canvas.expect(|at| outlined(distance_to(&shown, at) - 0.6, 0.6));
    }
}
