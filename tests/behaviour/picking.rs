//! Pointers hit paths where they are painted.

use bevy::{
    camera::{NormalizedRenderTarget, visibility::RenderLayers},
    picking::{backend::HitData, hover::HoverMap, pointer::*},
    prelude::*,
    window::PrimaryWindow,
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, hills::*, offscreen, shapes::*};

const FINGER: PointerId = PointerId::Touch(0);

fn pickable_canvas() -> Canvas {
    let mut canvas = Canvas::with(offscreen::no_op_device(), |app| {
        _ = app.add_plugins((WidePathPickingPlugin, MeshPickingPlugin))
    });
    // Bevy casts no rays in an app without a window.
    canvas.spawn((Window::default(), PrimaryWindow));
    canvas.spawn(FINGER);
    canvas
}

fn send(canvas: &mut Canvas, position: Vec2, action: PointerAction) {
    let target = NormalizedRenderTarget::Image(canvas.target.clone().into());
    canvas.app.world_mut().write_message(PointerInput::new(
        FINGER,
        Location { target, position },
        action,
    ));
    offscreen::step(&mut canvas.app).unwrap();
}

fn hover(canvas: &mut Canvas, pixel: Vec2) -> Option<(Entity, HitData)> {
    send(canvas, pixel, PointerAction::Move { delta: Vec2::ONE });
    canvas.app.world().resource::<HoverMap>()[&FINGER].clone().into_iter().next()
}

fn pixel_of(canvas: &mut Canvas, point: Vec3) -> Vec2 {
    canvas.step();
    let camera = canvas.entity(canvas.camera);
    camera.get::<Camera>().unwrap().world_to_viewport(camera.get().unwrap(), point).unwrap()
}

fn hovered_at(canvas: &mut Canvas, x: f32, z: f32) -> Option<Entity> {
    let pixel = pixel_of(canvas, vec3(x, 0.0, z));
    hover(canvas, pixel).map(|(entity, _)| entity)
}

#[test]
fn a_hit_respects_width_and_trim_and_tells_the_distance_on_the_flat_and_on_hills() {
    let (mut canvas, hills) = (pickable_canvas(), Hills::rolling(30));
    let placing = Transform::from_xyz(1.0, 0.0, -1.0).with_scale(Vec3::splat(1.2));
    let path =
        canvas.spawn((WidePath::new(CORNER).with_width(3.0), PathTrim::new(3.0, 13.0), placing));
    let shown = stretch(&CORNER, 3.0, 13.0);
    for is_draped in [false, true] {
        if is_draped {
            let terrain = canvas.spawn_mesh(hills.mesh(), unlit(NOTHING), Transform::IDENTITY);
            canvas.entity(path).insert(DrapeOn(terrain));
        }
        canvas.step();
        let mut hits = 0;
        for pixel in grid(uvec2(4, 1)..uvec2(18, 13)).map(|cell| cell.as_vec2() * 11.0) {
            let ray = canvas.ray(pixel);
            let at = if is_draped {
                hills.cast(ray).unwrap().xz()
            } else {
                ground_point(ray, 0.0).unwrap()
            };
            let own = (at - placing.translation.xz()) / 1.2;
            let hit = hover(&mut canvas, pixel).filter(|&(entity, _)| entity == path);
            assert!(
                hit.is_some() == (distance_to(&shown, own) < 1.5)
                    || (distance_to(&shown, own) - 1.5).abs() < 0.01,
                "at {own}"
            );
            if let Some((_, hit)) = hit {
                let spot: &PathSpot = hit.extra_as().unwrap();
                assert!(hit.position.unwrap().xz().distance(at) < 0.01);
                assert!(
                    (stretch(&CORNER, spot.distance, spot.distance)[0].distance(own)
                        - distance_to(&shown, own))
                    .abs()
                        < 0.01,
                    "{spot:?} at {own}"
                );
                hits += 1;
            }
        }
        assert!(hits > 30, "{hits}");
    }
}

#[test]
fn the_path_on_top_is_hit_unless_something_rules_it_out() {
    let mut canvas = pickable_canvas();
    let ground = canvas.spawn_mesh(
        Plane3d::new(Vec3::Y, Vec2::splat(50.0)),
        unlit(NOTHING),
        Transform::IDENTITY,
    );
    let first = canvas.spawn(WidePath::new(LINE).with_width(3.0));
    let second = canvas.spawn(WidePath::new(LINE).with_width(2.0));
    assert_eq!(
        [0.0, 1.3, 2.0].map(|z| hovered_at(&mut canvas, 0.0, z)),
        [second, first, ground].map(Some)
    );
    let rules: [Edit; 7] = [
        |path| _ = path.insert(PathTrim::new(f32::NAN, 99.0)),
        |path| path.get_mut::<WidePath>().unwrap().layer = -1,
        |path| path.get_mut::<WidePath>().unwrap().height = -0.2,
        |path| _ = path.insert(Visibility::Hidden),
        |path| _ = path.insert(RenderLayers::layer(3)),
        |path| _ = path.insert(Pickable::IGNORE),
        |path| _ = path.insert(Transform::from_xyz(40.0, 0.0, 0.0)),
    ];
    canvas.entity(second).despawn();
    for rule_out in rules {
        let top = canvas.spawn(WidePath::new(LINE));
        assert_eq!(hovered_at(&mut canvas, 0.0, 0.0), Some(top));
        rule_out(&mut canvas.entity(top));
        assert_eq!(hovered_at(&mut canvas, 0.0, 0.0), Some(first));
        canvas.entity(top).despawn();
    }
    // A path is as strong as its most opaque part.
    let outlined = canvas.spawn((WidePath::new(LINE).with_color(HALF_RED), PathOutline::default()));
    assert_eq!(hovered_at(&mut canvas, 0.0, 0.0), Some(outlined));
    let unit = canvas.spawn_mesh(Cuboid::from_length(1.0), unlit(NOTHING), Transform::IDENTITY);
    assert_eq!(hovered_at(&mut canvas, 0.0, 0.0), Some(unit));
}

#[test]
fn a_thin_path_has_slack_and_gets_over_click_and_drag() {
    #[derive(Resource, Default)]
    struct Heard(Vec<&'static str>);

    let mut canvas = pickable_canvas();
    let path = canvas.spawn(WidePath::new(LINE).with_width(0.01));
    canvas.app.init_resource::<Heard>();
    canvas
        .entity(path)
        .observe(|_: On<PointerOver>, mut heard: ResMut<Heard>| heard.0.push("over"))
        .observe(|_: On<PointerClick>, mut heard: ResMut<Heard>| heard.0.push("click"))
        .observe(|_: On<PointerDrag>, mut heard: ResMut<Heard>| heard.0.push("drag"));
    let centre = pixel_of(&mut canvas, Vec3::ZERO);
    assert!(hover(&mut canvas, centre + Vec2::Y * 5.0).is_none());
    let near = centre + Vec2::Y * 3.0;
    assert!(hover(&mut canvas, near).is_some());
    let [press, release] =
        [PointerAction::Press, PointerAction::Release].map(|action| action(PointerButton::Primary));
    [press, release, press].into_iter().for_each(|action| send(&mut canvas, near, action));
    hover(&mut canvas, near + 20.0);
    assert_eq!(canvas.app.world().resource::<Heard>().0, ["over", "click", "drag"]);
}
