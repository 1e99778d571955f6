//! Measurements, held against brute force, and the paths that are made from shapes and curves.

use core::f32::consts::{PI, TAU};

use bevy::{ecs::system::RunSystemOnce, prelude::*};
use bevy_wide_path::prelude::*;
use proptest::{collection::vec, prelude::*};

use crate::{seeded, shapes::*};

fn point() -> impl Strategy<Value = Vec3> {
    // Whole numbers make repeated points and exact reversals.
    prop_oneof![
        [-9.0_f32..9.0, -2.0..2.0, -9.0..9.0].prop_map(Vec3::from),
        [-1..2, 0..1, -1..2].prop_map(|at| IVec3::from(at).as_vec3())
    ]
}

/// Every hundredth of each segment, with its distance along.
fn walk(points: &[Vec3], closed: bool) -> Vec<(f32, Vec3)> {
    let line: Vec<Vec3> = points.iter().chain(points.first().filter(|_| closed)).copied().collect();
    let (mut steps, mut travelled) = (vec![(0.0, line[0])], 0.0);
    for &[start, end] in line.array_windows() {
        let shares = (1..=100).map(|step| step as f32 / 100.0);
        steps.extend(shares.map(|share| {
            ((travelled + f64::from(start.distance(end) * share)) as f32, start.lerp(end, share))
        }));
        travelled += f64::from(start.distance(end));
    }
    steps
}

proptest! {
    #![proptest_config(seeded(64))]

    #[test]
    fn positions_and_the_nearest_spot_agree_with_a_walk(points in vec(point(), 1..90), closed: bool, probe in point(), share in -0.2_f32..1.2, reach in 0.5_f32..40.0) {
        let (path, steps) = (WidePath::new(&points).with_closed(closed).with_height(0.5), walk(&points, closed));
        let (measure, length) = (path.measure(), steps[steps.len() - 1].0);
        prop_assert!((path.length() - length).abs() < 1e-3);
        for &(distance, position) in steps.iter().step_by(37) {
            prop_assert!(measure.at(distance).unwrap().position.distance(position + Vec3::Y * 0.5) < 1e-3);
            prop_assert!(path.sample_clamped(distance).distance(position + Vec3::Y * 0.5) < 1e-3);
        }

        let last = if closed { (share * length).rem_euclid(length.max(1e-9)) } else { (share * length).clamp(0.0, length) };
        let gap = |distance: f32| if closed { (distance - last).abs().min(length - (distance - last).abs()) } else { (distance - last).abs() };
        for reach in [f32::INFINITY, reach] {
            let spot = measure.nearest_around(probe + Vec3::Y * 0.5, share * length, reach).unwrap();
            let within = steps.iter().filter(|&&(distance, _)| gap(distance) <= reach);
            let least = within.map(|(_, position)| position.distance(probe)).fold(f32::INFINITY, f32::min);
            let position = spot.position - Vec3::Y * 0.5;
            prop_assert!((least - 0.27..least + 1e-3).contains(&position.distance(probe)), "{spot:?} against {least}");
            prop_assert!(gap(spot.distance) <= reach + 1e-3);
            prop_assert!(measure.at(spot.distance).unwrap().position.distance(spot.position) < 1e-3);
            prop_assert!((spot.offset.abs() - position.xz().distance(probe.xz())).abs() < 1e-3);
            let (start, end) = (points[spot.segment], points[(spot.segment + 1) % points.len()]);
            prop_assert!(start.distance(position) + position.distance(end) < start.distance(end) + 1e-3);
            prop_assert!(start == end || spot.direction.dot((end - start).normalize()) > 0.9999);
        }
    }

    #[test]
    fn they_hold_under_any_transform(points in vec(point(), 1..40), probe in point(), turn in point(), scale in [0.3_f32..2.0, 0.3..2.0, -2.0..-0.3]) {
        let mut world = World::new();
        let placing = Transform { translation: turn, rotation: Quat::from_scaled_axis(turn), scale: scale.into() };
        let path = world.spawn((WidePath::new(&points), GlobalTransform::from(placing))).id();
        let spot = world.run_system_once(move |paths: PathMeasures| paths.get(path)?.nearest(probe)).unwrap().unwrap();
        let least = walk(&points, false).iter().map(|&(_, at)| (placing * at).distance(probe)).fold(f32::INFINITY, f32::min);
        prop_assert!((least - 0.27..least + 1e-3).contains(&spot.position.distance(probe)));
        prop_assert!((placing * WidePath::new(&points).sample_clamped(spot.distance)).distance(spot.position) < 1e-3);
    }

    #[test]
    fn reshaping_stays_near_the_points(points in vec(point(), 1..30), closed: bool, size in 0.01_f32..2.0) {
        let path = WidePath::new(&points).with_closed(closed);
        let farthest = |from: &WidePath, to: &WidePath| from.points().iter().map(|&at| to.measure().nearest(at).unwrap().position.distance(at)).fold(0.0, f32::max);
        prop_assert!(farthest(&path, &path.clone().simplified(size)) <= size + 1e-4);
        prop_assert!(farthest(&path, &path.clone().smoothed(size)) < 1e-4);
        let rounded = path.clone().rounded(size);
        prop_assert!(farthest(&rounded, &path) <= size + 1e-3 && rounded.length() <= path.length() + 1e-3);
    }
}

#[test]
fn a_search_near_the_last_progress_keeps_to_its_leg() {
    let path = WidePath::new([vec2(0.0, 0.0), vec2(50.0, 0.0), vec2(50.0, 1.0), vec2(0.0, 1.0)]);
    let car = vec3(10.0, 0.0, 0.75);
    assert_eq!(
        path.measure().nearest(car).map(|spot| (spot.distance, spot.offset)),
        Some((91.0, 0.25))
    );
    assert_eq!(
        path.measure().nearest_around(car, 9.0, 5.0).map(|spot| (spot.distance, spot.offset)),
        Some((10.0, 0.75))
    );
    // Past the tip of a hairpin to the right is to the left.
    let hairpin = WidePath::new([vec2(0.0, 0.0), vec2(9.0, 0.0), vec2(0.0, 1.0)]);
    assert!(
        [-0.5, 0.5]
            .iter()
            .all(|&z| hairpin.measure().nearest(vec3(10.0, 0.0, z)).unwrap().offset < -1.0)
    );
}

#[test]
fn nothing_is_measured_on_no_points_or_a_nan() {
    let line = WidePath::new(LINE);
    for (path, distance) in [
        (WidePath::default(), 0.0),
        (WidePath::new([Vec2::ZERO, Vec2::NAN, Vec2::X]), 0.0),
        (line.clone(), f32::NAN),
    ] {
        assert_eq!(
            (path.measure().at(distance), path.measure().nearest_around(Vec3::ZERO, distance, 1.0)),
            (None, None)
        );
    }
    assert_eq!(line.measure().nearest(Vec3::NAN), None);
}

#[test]
fn shapes_and_curves_keep_to_their_formulas() {
    assert!((WidePath::circle(2.0).length() - 2.0 * TAU).abs() < 0.002);
    assert!(WidePath::arc(2.0, 0.0, -PI).sample_clamped(PI).distance(Vec3::NEG_Z * 2.0) < 0.002);
    assert!(
        (WidePath::rectangle(vec2(8.0, 4.0)).rounded(1.0).length() - (16.0 + TAU)).abs() < 0.002
    );
    assert!(
        (WidePath::rectangle(Vec2::splat(4.0)).rounded(9.0).length() - 2.0 * TAU).abs() < 0.002
    );

    let helix = FunctionCurve::new(interval(0.0, 60.0).unwrap(), |angle| {
        Vec2::from_angle(angle).extend(angle / 9.0) * 3.0
    });
    for (tolerance, most_points) in [(0.1, 350), (0.001, 3500)] {
        let path = WidePath::from_curve(&helix, tolerance);
        let strays = helix
            .samples(5000)
            .unwrap()
            .map(|at| path.measure().nearest(at).unwrap().position.distance(at));
        assert!(
            strays.fold(0.0, f32::max) <= tolerance && path.points().len() < most_points,
            "{} points",
            path.points().len()
        );
    }
    let smooth = WidePath::new(SQUARE).with_closed(true).smoothed(0.001);
    assert!(smooth.points().array_windows().all(|&[a, b, c]| (b - a).angle_between(c - b) < 0.1));
    assert!(
        WidePath::from_curve(FunctionCurve::new(Interval::EVERYWHERE, Vec2::splat), 0.1)
            .points()
            .is_empty()
    );
}

#[test]
fn a_value_that_two_points_share_holds_exactly_between_them() {
    let level = WidePath::new([vec3(0.0, 0.1, 7.3), vec3(10.0, 0.1, 7.3)]);
    for step in 0..=1000 {
        let position = level.measure().at(step as f32 / 100.0).unwrap().position;
        assert_eq!(position.yz(), vec2(0.1, 7.3), "at step {step}");
    }
}
