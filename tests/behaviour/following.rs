//! Followers move along paths, erase them and arrive.

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

use crate::{canvas::*, hills::Hills, offscreen, shapes::*};

#[derive(Component)]
struct Arrivals(u32);

fn count_arrival(arrival: On<PathArrival>, mut arrivals: Query<&mut Arrivals>) {
    arrivals.get_mut(arrival.entity).unwrap().0 += 1;
}

#[test]
fn a_follower_heeds_each_change_in_the_middle_of_a_segment() {
    let mut app = server(AssetPlugin::default());
    let [path, other] =
        [&CORNER[..], &LINE].map(|line| app.world_mut().spawn(WidePath::new(line)).id());
    let unit = app.world_mut().spawn(FollowPath::new(path, 1.0)).id();
    let expect = |app: &mut App, at: Vec3, forward: Vec3| {
        pass_time(app, 1.0);
        let pose = app.world().get::<Transform>(unit).unwrap();
        assert!(
            pose.translation.distance(at) < 1e-4 && pose.forward().distance(forward) < 1e-4,
            "{pose:?}"
        );
    };
    expect(&mut app, vec3(-5.0, 0.0, -3.0), Vec3::X);
    expect(&mut app, vec3(-4.0, 0.0, -3.0), Vec3::X);
    app.world_mut().get_mut::<WidePath>(path).unwrap().set_point(1, vec2(-6.0, 5.0));
    expect(&mut app, vec3(-6.0, 0.0, 0.0), Vec3::Z);
    app.world_mut().get_mut::<WidePath>(path).unwrap().height = 1.0;
    expect(&mut app, vec3(-6.0, 1.0, 1.0), Vec3::Z);
    app.world_mut().entity_mut(path).insert(Transform::from_scale(Vec3::splat(2.0)));
    expect(&mut app, vec3(-12.0, 2.0, 4.0), Vec3::Z);
    app.world_mut().get_mut::<FollowPath>(unit).unwrap().speed = -1.0;
    expect(&mut app, vec3(-12.0, 2.0, 2.0), Vec3::NEG_Z);
    app.world_mut().get_mut::<FollowPath>(unit).unwrap().distance = 11.0;
    expect(&mut app, vec3(-8.0, 2.0, 10.0), Vec3::NEG_X);
    app.world_mut().get_mut::<FollowPath>(unit).unwrap().path = other;
    expect(&mut app, vec3(1.0, 0.0, 0.0), Vec3::NEG_X);
}

#[test]
fn a_follower_erases_either_way_and_on_a_loop_and_a_new_speed_is_no_new_arrival() {
    let mut app = server(AssetPlugin::default());
    app.add_observer(count_arrival);
    for (closed, speed, seconds, trim, arrivals) in [
        (true, 2.0, 1.0, (6.0, 32.0), 0),
        (false, -2.0, 1.0, (0.0, 2.0), 0),
        (false, -2.0, 9.0, (0.0, 0.0), 1),
    ] {
        let path = app.world_mut().spawn(WidePath::new(SQUARE).with_closed(closed)).id();
        let unit = app
            .world_mut()
            .spawn((
                FollowPath::new(path, speed).with_distance(4.0).with_erasing(true),
                Arrivals(0),
            ))
            .id();
        pass_time(&mut app, seconds);
        app.world_mut().get_mut::<FollowPath>(unit).unwrap().speed *= 2.0;
        app.update();
        assert_eq!(app.world().get(path), Some(&PathTrim::new(trim.0, trim.1)));
        assert_eq!(app.world().get::<Arrivals>(unit).unwrap().0, arrivals);
    }
}

#[test]
fn a_follower_rides_a_draped_path_erases_it_and_arrives_once() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(30));
    canvas.app.add_observer(count_arrival);
    let terrain = canvas.spawn_mesh(hills.mesh(), unlit(NOTHING), Transform::IDENTITY);
    let shift = vec3(1.0, 0.0, -1.0);
    let path = WidePath::new(CORNER).with_color(HALF_RED);
    let path = canvas.spawn((
        path,
        PathMarks::end(PathMark::DOT),
        DrapeOn(terrain),
        Transform::from_translation(shift),
    ));
    let squad =
        canvas.spawn(Transform::from_xyz(3.0, 2.0, 1.0).with_rotation(Quat::from_rotation_y(1.0)));
    let unit =
        canvas.spawn((FollowPath::new(path, 2.0).with_erasing(true), ChildOf(squad), Arrivals(0)));
    offscreen::settle(&mut canvas.app).unwrap();

    for (seconds, distance, heading) in [(1.1, 2.2, Vec2::X), (4.0, 10.2, Vec2::Y)] {
        canvas.pass_time(seconds);
        let rest: Vec<Vec2> =
            stretch(&CORNER, distance, 16.0).iter().map(|point| point + shift.xz()).collect();
        let (height, slope) = hills.surface_at(rest[0]).unwrap();
        let placing = *canvas.entity(unit).get::<GlobalTransform>().unwrap();
        assert!(placing.translation().distance(vec3(rest[0].x, height, rest[0].y)) < 1e-3);
        assert!(
            placing.forward().distance(vec3(heading.x, slope.dot(heading), heading.y).normalize())
                < 1e-3
        );
        let is_painted = |at: Vec3| {
            distance_to(&rest, at.xz()) < 0.5 || at.xz().distance(rest[rest.len() - 1]) < 1.0
        };
        canvas.expect_rays(|ray| one_coat_if(hills.cast(ray).is_some_and(is_painted)));
    }
    canvas.pass_time(9.0);
    canvas.pass_time(1.0);
    assert_eq!(canvas.entity(unit).get::<Arrivals>().unwrap().0, 1);
    canvas.expect(|_| NOTHING);
}

#[test]
fn a_follower_keeps_its_speed_however_far_along_it_is() {
    let mut app = server(AssetPlugin::default());
    let path = app
        .world_mut()
        .spawn(WidePath::new([vec2(-300_000.0, 0.0), vec2(-280_000.0, 0.0), vec2(100.0, 0.0)]))
        .id();
    for (speed, start) in [(0.05, 20_000.0), (1.0, 300_000.0), (-1.0, 300_000.0)] {
        let unit = app.world_mut().spawn(FollowPath::new(path, speed).with_distance(start)).id();
        (0..600).for_each(|_| pass_time(&mut app, 1.0 / 60.0));
        let moved = app.world().get::<FollowPath>(unit).unwrap().distance - start;
        let x = app.world().get::<Transform>(unit).unwrap().translation.x;
        assert!((moved / (10.0 * speed) - 1.0).abs() < 0.005, "{moved} at {speed}");
        assert!((x - (start + moved - 300_000.0)).abs() < 0.05, "{x}");
    }
}

#[test]
fn a_follower_waits_while_its_parent_has_no_size() {
    let mut app = server(AssetPlugin::default());
    let path = app.world_mut().spawn(WidePath::new(LINE)).id();
    let squad = app.world_mut().spawn(Transform::from_scale(Vec3::ZERO)).id();
    let unit = app.world_mut().spawn((FollowPath::new(path, 1.0), ChildOf(squad))).id();
    pass_time(&mut app, 3.0);
    assert_eq!(app.world().get(unit), Some(&Transform::IDENTITY));
    app.world_mut().entity_mut(squad).insert(Transform::IDENTITY);
    pass_time(&mut app, 1.0);
    assert_eq!(app.world().get::<Transform>(unit).unwrap().translation, vec3(-7.0, 0.0, 0.0));
}
