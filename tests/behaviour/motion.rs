//! Motions move the trim, with no renderer.

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

use crate::{canvas::*, shapes::*};

#[derive(Resource, Default)]
struct Endings(u32);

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
