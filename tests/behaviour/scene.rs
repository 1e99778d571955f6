//! Paths behave as meshes do among transforms, cameras and other things.

use bevy::{
    camera::{Hdr, RenderTarget, Viewport, visibility::RenderLayers},
    core_pipeline::prepass::{DepthPrepass, NormalPrepass},
    ecs::entity_disabling::Disabled,
    prelude::*,
    render::settings::RenderCreation,
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, offscreen, shapes::*};

fn on_zigzag(at: Vec2, slack: f32) -> LinearRgba {
    one_coat_if(distance_to(&ZIGZAG, at) + slack < 0.75)
}

fn spawn_plane(canvas: &mut Canvas, color: LinearRgba, height: f32) {
    canvas.spawn_mesh(
        Plane3d::new(Vec3::Y, Vec2::splat(500.0)),
        unlit(color),
        Transform::from_xyz(0.0, height, 0.0),
    );
}

#[test]
fn mirrored_uneven_and_distant_parents_apply_to_the_finished_stroke() {
    let mut canvas = Canvas::new();
    let far = vec3(20_000.0, 0.0, -20_000.0);
    let placing = Transform::from_translation(far)
        .with_rotation(Quat::from_rotation_y(0.5))
        .with_scale(vec3(-0.7, 2.0, 1.4));
    canvas.set_camera(
        Transform::from_translation(far + vec3(0.0, 15.0, 9.0)).looking_at(far, Vec3::Y),
    );
    canvas.spawn((placing, Visibility::default(), children![zigzag().with_height(0.5)]));
    let from_world = Transform { translation: Vec3::ZERO, ..placing }.compute_affine().inverse();
    canvas.expect_rays(|ray| {
        let at = ground_point(Ray3d::new(ray.origin - far, ray.direction), 1.0).unwrap();
        on_zigzag(from_world.transform_point3(vec3(at.x, 0.0, at.y)).xz(), 0.0)
    });
}

#[test]
fn hiding_layers_removal_and_despawn_take_effect_in_that_frame() {
    let mut canvas = Canvas::new();
    let path = canvas.spawn(zigzag());
    let edits: [(Edit, bool); 11] = [
        (|path| _ = path.insert(Visibility::Hidden), false),
        (|path| _ = path.insert(Visibility::Inherited), true),
        (|path| _ = path.insert(RenderLayers::layer(1)), false),
        (|path| _ = path.remove::<RenderLayers>(), true),
        (|path| _ = path.insert(Disabled), false),
        (|path| _ = path.remove::<Disabled>(), true),
        (|path| _ = path.insert(PathTrim::new(0.0, 0.0)), false),
        (|path| _ = path.remove::<PathTrim>(), true),
        (|path| path.get_mut::<WidePath>().unwrap().clear(), false),
        (|path| _ = path.remove::<WidePath>(), false),
        (|path| _ = path.insert(zigzag()), true),
    ];
    for (edit, shows) in edits {
        edit(&mut canvas.entity(path));
        canvas.expect_crossing(|at, slack| if shows { on_zigzag(at, slack) } else { NOTHING });
    }
    canvas.entity(path).despawn();
    canvas.expect(|_| NOTHING);
}

#[test]
fn a_path_that_is_replaced_reflected_or_cloned_updates() {
    let mut canvas = Canvas::new();
    let path = canvas.spawn(WidePath::new(LINE));
    canvas.step();
    *canvas.path(path) = zigzag();
    canvas.expect_crossing(on_zigzag);
    canvas.path(path).apply(&WidePath::new(CORNER).with_width(2.0).with_color(HALF_RED));
    canvas.entity(path).clone_and_spawn();
    canvas.entity(path).despawn();
    canvas.expect(|at| one_coat_if(distance_to(&CORNER, at) < 1.0));
}

#[test]
fn seeded_edits_leave_the_picture_of_the_last_state() {
    let (mut canvas, mut random) = (Canvas::new(), fastrand::Rng::with_seed(2));
    let path = canvas.spawn(WidePath::default().with_width(0.7).with_color(HALF_RED));
    let spiral = |step: i32| {
        Vec2::from_angle(step as f32 * 0.05) * (4.0 + 3.0 * (step as f32 * 0.011).sin())
    };
    let mut points = std::collections::VecDeque::new();
    for step in 0..600 {
        let mut edited = canvas.path(path);
        let point =
            if random.u8(..8) == 0 { *points.back().unwrap_or(&Vec2::ZERO) } else { spiral(step) };
        points.push_back(point);
        edited.push(point);
        if points.len() > 140 {
            assert_eq!(edited.pop_front().map(Vec3Swizzles::xz), points.pop_front());
        }
        if random.u8(..10) == 0 {
            let index = random.usize(..points.len());
            points[index] += 0.8;
            edited.set_point(index, points[index]);
        }
        edited.closed = step / 100 % 2 == 1;
        let line: Vec<Vec2> =
            points.iter().chain(points.front().filter(|_| edited.closed)).copied().collect();
        if step % 100 == 99 {
            canvas.expect_crossing(|at, slack| one_coat_if(distance_to(&line, at) + slack < 0.35));
        } else if step % 3 == 0 {
            canvas.step();
        }
    }
}

#[test]
fn one_path_among_others_takes_a_new_shape_in_each_frame() {
    let mut canvas = Canvas::new();
    let others = [-6.0, 6.0].map(|z| LINE.map(|point| point + Vec2::Y * z));
    let [_, path, _] = [others[0], LINE, others[1]]
        .map(|line| canvas.spawn(WidePath::new(line).with_color(HALF_RED)));
    for has_looks in [false, true] {
        has_looks.then(|| _ = canvas.entity(path).insert(PathTrim::default()));
        let far_off = LINE.map(|point| point + 500.0);
        for line in [&ZIGZAG[..], &CORNER, &SQUARE, &far_off, &LINE[..1], &[], &ZIGZAG] {
            canvas.path(path).set_points(line);
            canvas.expect_crossing(|at, slack| {
                let mut lines =
                    [line, &others[0], &others[1]].into_iter().filter(|line| !line.is_empty());
                one_coat_if(lines.any(|line| distance_to(line, at) + slack < 0.5))
            });
        }
    }
}

#[test]
fn a_path_that_widens_into_view_is_not_culled() {
    let mut canvas = Canvas::new();
    let path = canvas.spawn(WidePath::new([vec2(60.0, 0.0)]).with_color(HALF_RED));
    assert_eq!(canvas.step().quads, 0);
    canvas.path(path).width = 120.0;
    canvas.expect(|at| one_coat_if(at.distance(vec2(60.0, 0.0)) < 60.0));
}

#[test]
fn it_lies_on_the_ground_under_smoke_whatever_the_camera() {
    let mut canvas = Canvas::with(RenderCreation::default(), |_| {});
    spawn_plane(&mut canvas, LinearRgba::GREEN, 0.0);
    canvas.spawn(
        WidePath::new([vec2(0.0, 900.0), vec2(0.0, -400.0)]).with_width(1.5).with_color(HALF_RED),
    );
    canvas.spawn(zigzag());
    let on_ground =
        |at: Vec2, slack: f32| match on_zigzag(at, slack) != NOTHING || at.x.abs() + slack < 0.75 {
            true => LinearRgba::rgb(0.5, 0.5, 0.0),
            false => LinearRgba::GREEN,
        };
    canvas.expect_crossing(on_ground);
    canvas.set_camera((Hdr, Msaa::Off, DepthPrepass, NormalPrepass));
    canvas.expect_crossing(on_ground);
    canvas.set_camera((Canvas::orthographic(), Msaa::Sample4));
    canvas.expect_crossing(on_ground);
    spawn_plane(&mut canvas, LinearRgba::BLUE.with_alpha(0.5), 1.0);
    canvas.expect_crossing(|at, slack| (on_ground(at, slack) + LinearRgba::BLUE) * 0.5);
}

#[test]
fn gizmos_show_with_and_without_a_path_in_view() {
    let mut canvas = Canvas::with(RenderCreation::default(), |app| {
        app.add_systems(Update, |mut gizmos: Gizmos| {
            gizmos.line(vec3(-9.0, 1.0, 0.0), vec3(9.0, 1.0, 0.0), LinearRgba::GREEN);
        });
    });
    for has_path in [false, true] {
        has_path.then(|| canvas.spawn(zigzag()));
        let pixels = canvas.picture().data.unwrap();
        assert!(pixels.chunks(4).filter(|pixel| pixel[1] > 150).count() > 150);
    }
}

#[test]
fn a_gap_between_dashes_hides_nothing() {
    let mut canvas = Canvas::new();
    spawn_plane(&mut canvas, LinearRgba::BLUE.with_alpha(0.5), -1.0);
    canvas.spawn((WidePath::new(LINE).with_width(2.0).with_color(ONE_COAT), PathDashes::dots(4.0)));
    let dots = [-8.0, -4.0, 0.0, 4.0, 8.0].map(|x| vec2(x, 0.0));
    canvas.expect(|at| {
        if dots.iter().any(|dot| dot.distance(at) < 1.0) {
            ONE_COAT
        } else {
            LinearRgba::BLUE * 0.5
        }
    });
}

#[test]
fn each_camera_draws_its_own_layers_in_its_own_viewport() {
    let mut canvas = Canvas::new();
    canvas.spawn(zigzag());
    canvas.spawn((
        WidePath::new(CORNER).with_width(2.0).with_color(HALF_RED),
        RenderLayers::layer(1),
    ));
    let main = (canvas.camera, canvas.target.clone());
    let viewport =
        Viewport { physical_position: uvec2(90, 30), physical_size: uvec2(140, 110), ..default() };
    canvas.target = offscreen::target(&mut canvas.app, SIZE);
    canvas.camera = canvas.spawn(offscreen::camera(&canvas.target));
    let above = Transform::from_xyz(0.0, 18.0, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z);
    canvas.set_camera((
        Camera { viewport: Some(viewport), ..default() },
        above,
        RenderLayers::layer(1),
    ));
    canvas.expect(|at| one_coat_if(distance_to(&CORNER, at) < 1.0));
    (canvas.camera, canvas.target) = main;
    let overlay = Camera { order: 1, clear_color: ClearColorConfig::None, ..default() };
    canvas.spawn((Camera2d, overlay, RenderTarget::from(canvas.target.clone())));
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.expect_crossing(on_zigzag);
}

#[test]
fn a_path_follows_its_transform_and_its_height_frame_by_frame() {
    let mut canvas = Canvas::new();
    let raised = CORNER.map(|point| vec3(point.x, 0.5, point.y));
    let path = canvas.spawn(WidePath::new(raised).with_color(HALF_RED).with_height(0.5));
    let offsets = [vec3(500.0, 0.0, 0.0), vec3(2.0, 1.0, 0.0), vec3(-1.0, -2.0, 1.0)];
    for (frame, offset) in offsets.repeat(2).into_iter().enumerate() {
        (frame == 3).then(|| _ = canvas.entity(path).insert(PathTrim::default()));
        canvas.entity(path).insert(Transform::from_translation(offset));
        canvas.expect_rays(|ray| {
            let at = ground_point(ray, 1.0 + offset.y).unwrap() - offset.xz();
            one_coat_if(distance_to(&CORNER, at) < 0.5)
        });
    }
}

#[test]
fn a_path_that_starts_empty_and_grows_into_view_is_not_culled() {
    let mut canvas = Canvas::new();
    let path = canvas.spawn(WidePath::default().with_color(HALF_RED));
    for x in (0..=200).rev() {
        canvas.path(path).push(vec2(x as f32, 0.0));
        (x % 50 == 0).then(|| canvas.step());
    }
    canvas.expect(|at| one_coat_if(distance_to(&[Vec2::ZERO, Vec2::X * 200.0], at) < 0.5));
}

#[test]
fn a_split_screen_shows_each_side_its_own_view() {
    let mut canvas = Canvas::new();
    canvas.spawn(zigzag());
    let cameras = [canvas.camera, canvas.spawn(offscreen::camera(&canvas.target))];
    for (side, camera) in (0..).zip(cameras) {
        let viewport = Viewport {
            physical_position: uvec2(120 * side, 0),
            physical_size: uvec2(120, SIZE.y),
            ..default()
        };
        let eye = Transform::from_xyz(9.0 * side as f32, 18.0, 6.0).looking_at(Vec3::ZERO, Vec3::Y);
        let clear_color = if side == 0 { default() } else { ClearColorConfig::None };
        canvas.entity(camera).insert((
            Camera { viewport: Some(viewport), order: side as isize, clear_color, ..default() },
            eye,
        ));
    }
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.is_split = true;
    for camera in cameras {
        canvas.camera = camera;
        canvas.expect_crossing(on_zigzag);
    }
}
