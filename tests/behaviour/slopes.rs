//! Ramps and bridges, from points that have their own heights.

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

use crate::{canvas::*, hills::grid, shapes::*};

/// Whether a ray passes through a straight ramp that is level from side to side.
fn meets_ramp(ray: Ray3d, [start, end]: [Vec3; 2], half_width: f32) -> bool {
    let sideways = (end - start).cross(Vec3::Y).normalize();
    let hit =
        ray.plane_intersection_point(start, InfinitePlane3d::new(sideways.cross(end - start)));
    hit.is_some_and(|at| {
        let place = vec2((at - start).dot((end - start).normalize()), (at - start).dot(sideways));
        distance_to(&[Vec2::ZERO, Vec2::X * start.distance(end)], place) < half_width
    })
}

#[test]
fn a_ramp_is_level_from_side_to_side_and_keeps_its_layers() {
    let mut canvas = Canvas::new();
    let ramp = [vec3(-7.0, -3.0, 2.0), vec3(6.0, 3.0, -2.0)];
    let in_steps = (0..=7).map(|step| ramp[0].lerp(ramp[1], step as f32 / 7.0));
    canvas.spawn(WidePath::new(in_steps).with_color(HALF_BLUE).with_layer(1));
    canvas.spawn(WidePath::new(ramp).with_width(4.0).with_color(HALF_RED));
    canvas.expect_rays(|ray| {
        if meets_ramp(ray, ramp, 0.5) {
            BLUE_COAT + ONE_COAT * 0.5
        } else {
            one_coat_if(meets_ramp(ray, ramp, 2.0))
        }
    });
}

#[test]
fn joints_on_a_grade_have_no_crack_or_seam() {
    let mut canvas = Canvas::new();
    let path = canvas.spawn(PathOutline::new(0.3, HALF_BLUE));
    for (grade, onward_grade, turn) in [
        (1.0, 1.0, 90_f32),
        (0.5, -0.8, 45.0),
        (-0.3, 0.6, -120.0),
        (0.0, 1.0, 20.0),
        (0.7, 0.7, 8.0),
    ] {
        let heading = Vec2::from_angle(turn.to_radians());
        let (back, onward) = (vec3(-1.0, -grade, 0.0), vec3(heading.x, onward_grade, heading.y));
        canvas.entity(path).insert(
            WidePath::new([back * 9.0, Vec3::ZERO, onward * 9.0])
                .with_width(3.0)
                .with_color(HALF_RED),
        );

        // From straight above, the stroke is that of the flat path.
        canvas.set_camera(Canvas::from_above());
        let flat = [back.xz() * 9.0, Vec2::ZERO, heading * 9.0];
        let near_the_joint = grid(UVec2::ZERO..SIZE).filter_map(|pixel| {
            Some((pixel, ground_point(canvas.ray(pixel.as_vec2() + 0.5), 0.0)?))
        });
        let inner: Vec<UVec2> = near_the_joint
            .filter(|&(_, at)| at.length() < 6.0 && distance_to(&flat, at) < 1.35)
            .map(|(pixel, _)| pixel)
            .collect();
        expect_one_coat(&canvas.picture(), &inner, turn);

        // At a slant, all between the two edges is painted, whatever shape the joint takes there.
        let eye = Transform::from_translation(
            -vec3(onward.x - back.x, -0.1 * onward.y, onward.z).normalize() * 9.0 + Vec3::Y * 8.0,
        );
        canvas.set_camera((Projection::default(), eye.looking_at(Vec3::ZERO, Vec3::Y)));
        let round_the_joint = grid(UVec2::ZERO..SIZE).filter(|pixel| {
            ground_point(canvas.ray(pixel.as_vec2() + 0.5), 0.0).is_some_and(|at| at.length() < 1.2)
        });
        let inner: Vec<UVec2> = round_the_joint.collect();
        canvas.entity(path).remove::<PathOutline>();
        expect_one_coat(&canvas.picture(), &inner, turn);
        canvas.entity(path).insert(PathOutline::new(0.3, HALF_BLUE));
    }
}

#[track_caller]
fn expect_one_coat(picture: &Image, pixels: &[UVec2], turn: f32) {
    let is_wrong =
        |&&pixel: &&UVec2| colour_in(picture, pixel).to_vec3().distance(ONE_COAT.to_vec3()) > 0.02;
    let wrong: Vec<_> = pixels.iter().filter(is_wrong).collect();
    assert!(
        pixels.len() > 300 && wrong.is_empty(),
        "at a turn of {turn}°, of {} pixels: {wrong:?}",
        pixels.len()
    );
}

#[test]
fn a_path_that_passes_over_itself_hides_itself() {
    let mut canvas = Canvas::new();
    let under = [vec3(-30.0, 0.0, 0.0), vec3(30.0, 0.0, 0.0)];
    let over = [vec3(0.0, 3.0, -60.0), vec3(0.0, 1.0, 30.0)];
    let colors =
        [LinearRgba::RED, LinearRgba::RED, LinearRgba::RED, LinearRgba::BLUE, LinearRgba::BLUE]
            .map(Color::from);
    let points = [under[0], under[1], vec3(90.0, 2.0, -60.0), over[0], over[1]];
    let path = canvas.spawn(());
    for (alpha, is_reversed) in [(1.0, false), (0.5, false), (1.0, true)] {
        let (mut points, mut colors) = (points, colors);
        if is_reversed {
            points.reverse();
            colors.reverse();
        }
        canvas.entity(path).insert((
            WidePath::new(points).with_width(3.0).with_color(Color::WHITE.with_alpha(alpha)),
            PathColors(colors.into()),
        ));
        canvas.expect_rays(|ray| match (meets_ramp(ray, over, 1.5), meets_ramp(ray, under, 1.5)) {
            (true, _) => LinearRgba::BLUE * alpha,
            (_, true) => LinearRgba::RED * alpha,
            _ => NOTHING,
        });
    }
}
