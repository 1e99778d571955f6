//! Motions move the trim, and patterns move on from where they are.

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

use crate::{canvas::*, offscreen, shapes::*};

#[derive(Resource, Default)]
struct Endings(u32);

type SetSpeed<'a> = &'a dyn Fn(&mut EntityWorldMut, f32);

/// The trim after each of some seconds, and how often the motion ended.
fn run<const N: usize>(
    path: WidePath,
    motion: PathMotion,
    seconds: [f64; N],
) -> ([[f32; 2]; N], u32) {
    let mut app = server(default());
    app.init_resource::<Endings>();
    let path = app
        .world_mut()
        .spawn((path, motion))
        .observe(|_: On<PathMotionEnded>, mut endings: ResMut<Endings>| endings.0 += 1)
        .id();
    let trims = seconds.map(|seconds| {
        pass_time(&mut app, seconds);
        app.world().get::<PathTrim>(path).map(|trim| [trim.from, trim.to]).unwrap()
    });
    (trims, app.world().resource::<Endings>().0)
}

#[test]
fn drawing_on_and_erasing_follow_speed_and_ease_and_end_once() {
    let whole = [0.0, f32::MAX];
    assert_eq!(
        run(WidePath::new(LINE), PathMotion::draw_on(4.0), [1.0, 5.0, 1.0]),
        ([[0.0, 4.0], whole, whole], 1)
    );
    let eased = PathMotion::erase(4.0).with_ease(EaseFunction::QuadraticIn);
    assert_eq!(run(WidePath::new(LINE), eased, [2.0, 2.0]), ([[4.0, 16.0], [0.0, 0.0]], 1));
}

#[test]
fn a_comet_runs_off_an_open_path_and_circles_a_loop() {
    assert_eq!(
        run(WidePath::new(LINE), PathMotion::comet(16.0, 8.0), [1.0, 2.0, 1.0]),
        ([[0.0, 8.0], [8.0, 16.0], [0.0, 0.0]], 1)
    );
    let circling = PathMotion::comet(6.0, 4.0).with_looping(true);
    assert_eq!(
        run(WidePath::new(SQUARE).with_closed(true), circling, [86_400.0 + 1.0]),
        ([[-2.0, 4.0]], 0)
    );
}

#[test]
fn a_negative_speed_draws_a_finished_path_back_and_ends_once() {
    let finished = PathMotion { progress: 1.0, ..PathMotion::draw_on(-4.0) };
    assert_eq!(
        run(WidePath::new(LINE), finished, [1.0, 5.0, 1.0]),
        ([[0.0, 12.0], [0.0, 0.0], [0.0, 0.0]], 1)
    );
}

#[test]
fn a_pattern_goes_on_from_where_it_is_when_its_speed_changes() {
    let mut canvas = Canvas::new();
    let stripes: Handle<Image> = canvas.app.world().load_asset("stripes.png");
    (0..5000)
        .find(|_| {
            (canvas.step(), canvas.app.world().resource::<AssetServer>().is_loaded(&stripes)).1
        })
        .unwrap();
    // Each repeats every two seconds at a speed of 1.
    let looks: [SetSpeed; 4] = [
        &|path, speed| _ = path.insert(PathDashes::new([0.5, 1.5]).with_speed(speed)),
        &|path, speed| _ = path.insert(PathChevrons { speed, ..default() }),
        &|path, speed| _ = path.insert(PathImage { speed, ..PathImage::new(stripes.clone(), 2.0) }),
        &|path, speed| {
            _ = path.insert(PathWaypoints { period: 2.0 / speed, swell: 0.5, ..default() })
        },
    ];
    let picture = |canvas: &mut Canvas| canvas.picture().data.unwrap();
    let differing =
        |a: &[u8], b: &[u8]| a.iter().zip(b).filter(|&(&a, &b)| a.abs_diff(b) > 24).count();
    for (index, look) in looks.into_iter().enumerate() {
        let path = canvas.spawn(WidePath::new(LINE));
        look(&mut canvas.entity(path), 1.0);
        offscreen::settle(&mut canvas.app).unwrap();
        canvas.pass_time(600.25);
        let before = picture(&mut canvas);
        for speed in [1.002, 0.5] {
            look(&mut canvas.entity(path), speed);
            assert_eq!(differing(&before, &picture(&mut canvas)), 0, "look {index} at {speed}");
        }
        canvas.pass_time(1.0);
        assert!(differing(&before, &picture(&mut canvas)) > 50, "look {index} stands still");
        canvas.pass_time(3.0);
        assert_eq!(differing(&before, &picture(&mut canvas)), 0, "look {index} has another speed");
        canvas.entity(path).despawn();
    }
}

#[test]
fn on_a_loop_a_trim_runs_to_the_end_and_a_comet_as_long_as_the_loop_runs_round() {
    let mut canvas = Canvas::new();
    let ring: Vec<Vec2> = SQUARE.into_iter().cycle().take(5).collect();
    let path =
        canvas.spawn((red(&SQUARE, 1.0).with_closed(true), PathTrim { from: 5.0, ..default() }));
    canvas.expect(|at| one_coat_if(distance_to(&stretch(&ring, 5.0, 32.0), at) < 0.5));
    canvas.entity(path).insert((
        PathTrim::new(5.0, 100.0),
        red(&SQUARE, 1.0).with_closed(true).with_cap(PathCap::Butt),
    ));
    canvas.expect(|at| one_coat_if(distance_to(&ring, at) < 0.5));

    let comet = PathMotion::comet(32.0, 1.0).with_looping(true);
    canvas.entity(path).insert((comet, PathFade { start: 32.0, end: 0.0 }));
    for head in [12.0, 28.0] {
        canvas.pass_time(if head == 12.0 { 12.0 } else { 16.0 });
        let picture = canvas.picture();
        let camera = canvas.app.world().entity(canvas.camera);
        for distance in [2.0, 6.0, 10.0, 14.0, 18.0, 22.0, 26.0, 30.0_f32] {
            let at = stretch(&ring, distance, distance)[0].extend(0.0).xzy();
            let pixel =
                camera.get::<Camera>().unwrap().world_to_viewport(camera.get().unwrap(), at);
            let (got, want) = (
                colour_in(&picture, pixel.unwrap().as_uvec2()).red,
                (distance - head).rem_euclid(32.0) / 64.0,
            );
            assert!(
                (got - want).abs() < 0.01,
                "{got}, not {want}, at {distance} with the head at {head}"
            );
        }
    }
}
