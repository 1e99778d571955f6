//! Each look, held against geometry.

use bevy::{
    asset::{RenderAssetUsages, uuid_handle},
    camera::Hdr,
    image::ImageSampler,
    pbr::{ExtendedMaterial, MaterialExtension},
    post_process::bloom::Bloom,
    prelude::*,
    render::{render_resource::*, settings::RenderCreation},
    shader::ShaderRef,
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, offscreen, shapes::*};

fn red(points: &[Vec2], width: f32) -> WidePath {
    WidePath::new(points).with_width(width).with_color(HALF_RED)
}

/// A red fill with a blue outline, by the distance outside the fill.
fn outlined(outside: f32, outline: f32) -> LinearRgba {
    if outside < 0.0 {
        ONE_COAT
    } else if outside < outline {
        BLUE_COAT
    } else {
        NOTHING
    }
}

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

#[derive(Asset, AsBindGroup, Clone, Reflect)]
struct Probe {
    #[uniform(100)]
    gain: Vec4,
}

const PROBE_SHADER: Handle<Shader> = uuid_handle!("0d0c4b8e-7d55-4a55-9d0b-3f6f1f0a9c01");

impl MaterialExtension for Probe {
    fn fragment_shader() -> ShaderRef {
        PROBE_SHADER.into()
    }
}

#[test]
fn a_games_own_shader_gets_its_place_and_keeps_the_batch() {
    let source = "
        #import bevy_wide_path::{paint::{PathPaint, paint, path_point}, tables::PathVaryings}
        @group(#{MATERIAL_BIND_GROUP}) @binding(100) var<uniform> gain: vec4<f32>;
        @fragment fn fragment(in: PathVaryings) -> PathPaint {
            var point = path_point(in);
            point.color = gain * vec4(point.along / point.path_length, 0.5 + point.across / 8.0, point.time, point.color.a);
            return paint(in, point);
        }";
    let mut canvas = Canvas::with(Canvas::webgl2(), |app| {
        _ = app.add_plugins(MaterialPlugin::<ExtendedMaterial<WidePathMaterial, Probe>>::default())
    });
    let world = canvas.app.world_mut();
    world
        .resource_mut::<Assets<Shader>>()
        .insert(&PROBE_SHADER, Shader::from_wgsl(source, "probe.wgsl"))
        .unwrap();
    let probe = Probe { gain: vec4(1.0, 1.0, 0.5, 1.0) };
    let material: Handle<ExtendedMaterial<WidePathMaterial, Probe>> =
        world.add_asset(ExtendedMaterial { base: WidePathMaterial::default(), extension: probe });
    for _ in 0..20 {
        canvas.spawn((
            red(&[LINE[0], Vec2::ZERO, LINE[1]], 4.0).with_cap(PathCap::Butt),
            PathMaterial::new(material.clone()),
        ));
    }
    canvas.pass_time(0.5);
    offscreen::settle(&mut canvas.app).unwrap();
    assert_eq!(canvas.step().draws, 4);
    canvas.expect(|at| match in_box(at, [-8.0, -2.0], [8.0, 2.0]) {
        true => LinearRgba::rgb(0.5 + at.x / 16.0, 0.5 + at.y / 8.0, 0.25) * 0.5,
        false => NOTHING,
    });
}
