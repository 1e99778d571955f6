//! Draped paths lie where ray casts against the terrain say.

use bevy::{
    asset::RenderAssetUsages,
    image::{CompressedImageFormats, ImageSampler, ImageType},
    prelude::*,
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, hills::*, offscreen, shapes::*};

/// Draws a half-transparent path on green hills from each eye. Of the pixels whose neighbours all
/// see the path, and of those whose neighbours all miss it, 99.9% must have the one right colour.
fn hold_against_ray_casts(hills: &Hills, line: &[Vec2], width: f32, eyes: [Vec3; 3]) {
    const PICTURE: UVec2 = uvec2(640, 400);
    let mut canvas = Canvas::new();
    canvas.target = offscreen::target(&mut canvas.app, PICTURE);
    let terrain = canvas.spawn_mesh(hills.mesh(), unlit(LinearRgba::GREEN), Transform::IDENTITY);
    canvas.spawn((WidePath::new(line).with_width(width).with_color(HALF_RED), DrapeOn(terrain)));
    let centre = Vec3::Y * hills.surface_at(Vec2::ZERO).unwrap().0;
    for eye in eyes {
        let lens = Projection::from(PerspectiveProjection { far: 1e6, ..default() });
        let eye = Transform::from_translation(centre + eye).looking_at(centre, Vec3::NEG_Z);
        canvas.set_camera((offscreen::camera(&canvas.target), eye, lens));
        let sees_path: Vec<Option<bool>> = grid(UVec2::ZERO..PICTURE)
            .map(|pixel| {
                let at = hills.cast(canvas.ray(pixel.as_vec2() + 0.5))?.xz();
                // On a cliff the path narrows, so that it is at most twice as wide along the face.
                let narrowing = (hills.surface_at(at)?.1.extend(1.0).length() / 2.0).max(1.0);
                let share = distance_to(line, at) / (width / 2.0);
                (share > 1.0 || share * narrowing < 1.0).then_some(share < 1.0)
            })
            .collect();
        for msaa in [Msaa::Sample4, Msaa::Off] {
            canvas.set_camera(msaa);
            let picture = canvas.picture();
            for (is_inner, colour) in [(true, vec3(0.5, 0.5, 0.0)), (false, Vec3::Y)] {
                let judged = grid(UVec2::ONE..PICTURE - 1).filter(|&pixel| {
                    grid(pixel - 1..pixel + 2).all(|near| {
                        sees_path[(near.y * PICTURE.x + near.x) as usize] == Some(is_inner)
                    })
                });
                let errors = judged.map(|pixel| {
                    (colour_in(&picture, pixel).to_vec3() - colour).abs().max_element()
                });
                let (right, all) = errors.fold((0, 0), |(right, all), error| {
                    (right + usize::from(error < 0.01), all + 1)
                });
                let report = format!(
                    "{right} of {all} {} pixels from {} with {msaa:?}",
                    if is_inner { "inner" } else { "outer" },
                    eye.translation
                );
                println!("{report}");
                assert!(all > 2000 && right * 1000 >= all * 999, "only {report} are right");
            }
        }
    }
}

#[test]
fn it_hugs_fine_and_coarse_hills_and_is_blended_once() {
    for cells in [7, 150] {
        hold_against_ray_casts(
            &Hills::rolling(cells),
            &ZIGZAG,
            1.5,
            [vec3(0.0, 20.0, 0.0), vec3(3.0, 10.0, 14.0), vec3(-12.0, 4.0, 9.0)],
        );
    }
}

#[test]
#[ignore = "reads ../shared/data/yosemite.png"]
fn it_hugs_yosemite() {
    let bytes = std::fs::read("../shared/data/yosemite.png").unwrap();
    let (formats, usage) = (CompressedImageFormats::NONE, RenderAssetUsages::MAIN_WORLD);
    let image = Image::from_buffer(
        &bytes,
        ImageType::Extension("png"),
        formats,
        false,
        ImageSampler::Default,
        usage,
    )
    .unwrap();
    let height = |at: UVec2, _| 1206.0 + 1821.0 * colour_in(&image, at).red;
    let hills = Hills::new(UVec2::splat(511), vec2(24.48, 30.83) * 511.0, height);
    let eyes =
        [vec3(0.0, 9000.0, 0.0), vec3(1000.0, 4500.0, 6000.0), vec3(-5000.0, 2200.0, 2500.0)];
    hold_against_ray_casts(&hills, &ZIGZAG.map(|point| point * 450.0), 300.0, eyes);
}

#[test]
fn looks_layers_and_marks_hold_on_hills_and_the_width_stays_live() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(40));
    let terrain = spawn_hills(&mut canvas, &hills);
    let road = WidePath::new(CORNER)
        .with_color(HALF_RED)
        .with_join(PathJoin::Miter)
        .with_cap(PathCap::Butt);
    let road = canvas.spawn((road, DrapeOn(terrain)));
    let arrow = WidePath::new(LINE).with_color(HALF_BLUE).with_layer(1);
    let arrow = canvas.spawn((arrow, PathMarks::end(PathMark::ARROW), DrapeOn(terrain)));
    offscreen::settle(&mut canvas.app).unwrap();
    for (half, tip) in [(0.5, 8.0), (2.0, 3.0), (1.0, -2.0)] {
        canvas.path(road).width = 2.0 * half;
        canvas.entity(arrow).insert(PathTrim::new(1.0, tip + 8.0));
        expect_on(&mut canvas, &hills, |at| {
            let on_road = in_box(at, [-6.0, -3.0 - half], [2.0 + half, -3.0 + half])
                || in_box(at, [2.0 - half, -3.0], [2.0 + half, 5.0]);
            let on_arrow = distance_to(&[vec2(-7.0, 0.0), vec2(tip - 2.5, 0.0)], at) < 0.5
                || in_triangle([vec2(tip, 0.0), vec2(tip - 2.5, 1.25), vec2(tip - 2.5, -1.25)], at);
            if on_arrow { BLUE_COAT + one_coat_if(on_road) * 0.5 } else { one_coat_if(on_road) }
        });
    }
}

#[test]
fn it_floats_by_its_height_and_paints_no_unit() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(40));
    let terrain = spawn_hills(&mut canvas, &hills);
    let path = canvas.spawn((zigzag().with_height(0.7), DrapeOn(terrain)));
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.check(|ray, slack| {
        on_route(hills.cast(Ray3d::new(ray.origin - Vec3::Y * 0.7, ray.direction)), slack)
    });

    canvas.path(path).height = 0.0;
    let unit = bevy::shape::Aabb3d::new(vec3(-5.0, 0.0, 3.0), vec3(0.5, 2.5, 0.4));
    canvas.spawn_mesh(
        Cuboid::new(1.0, 5.0, 0.8),
        unlit(LinearRgba::BLUE),
        Transform::from_xyz(-5.0, 0.0, 3.0),
    );
    canvas.check(|ray, slack| {
        let ground = hills.cast(ray);
        let reach = ground.map_or(f32::MAX, |at| at.distance(ray.origin));
        match bevy::shape::RayCast3d::from_ray(ray, reach).aabb_intersection_at(&unit) {
            Some(_) => LinearRgba::BLUE,
            None => on_route(ground, slack),
        }
    });
}

#[test]
fn past_the_edge_it_keeps_its_own_height() {
    let mut canvas = Canvas::new();
    let line = [vec2(-9.0, -3.0), vec2(8.0, 2.0), vec2(8.0, -4.0)];
    let square: (Mesh, fn(Vec2) -> bool) =
        (Rectangle::new(8.0, 8.0).into(), |at| at.abs().max_element() < 4.0);
    let ring: (Mesh, fn(Vec2) -> bool) =
        (Annulus::new(3.0, 5.0).mesh().resolution(90).build(), |at| {
            (3.0..5.0).contains(&at.length())
        });
    for (mesh, holds) in [square, ring] {
        let lying = Transform::from_xyz(0.0, 1.0, 0.0)
            .with_rotation(Quat::from_rotation_arc(Vec3::Z, Vec3::Y));
        let terrain = canvas.spawn_mesh(mesh, unlit(NOTHING), lying);
        let path = canvas.spawn((WidePath::new(line).with_color(HALF_RED), DrapeOn(terrain)));
        offscreen::settle(&mut canvas.app).unwrap();
        canvas.expect_rays(|ray| {
            let [low, high] = [0.0, 1.0].map(|height| ground_point(ray, height).unwrap());
            one_coat_if(if holds(high) {
                distance_to(&line, high) < 0.5
            } else {
                !holds(low) && distance_to(&line, low) < 0.5
            })
        });
        [terrain, path].into_iter().for_each(|entity| canvas.entity(entity).despawn());
    }
}

#[test]
fn a_cliff_is_crossed_and_skirted_with_no_smear() {
    let mut canvas = Canvas::new();
    // It drops by 4 between z = 0 and z = 0.25, and faces the camera.
    let hills =
        Hills::new(
            UVec2::splat(96),
            Vec2::splat(24.0),
            |_, at| if at.y < 0.1 { 2.0 } else { -2.0 },
        );
    let terrain = spawn_hills(&mut canvas, &hills);
    let across = [vec2(5.0, -4.0), vec2(5.0, 4.0)];
    let along = [vec2(-8.0, -2.0), vec2(-4.0, -0.88), vec2(0.0, -0.88)];
    for line in [&across[..], &along] {
        canvas.spawn((WidePath::new(line).with_width(2.0).with_color(HALF_RED), DrapeOn(terrain)));
    }
    offscreen::settle(&mut canvas.app).unwrap();
    expect_on(&mut canvas, &hills, |at| {
        one_coat_if(distance_to(&across, at) < 1.0 || (distance_to(&along, at) < 1.0 && at.y < 0.0))
    });
}

#[test]
fn the_hidden_part_shows_dimmed_and_once() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(40));
    let terrain = spawn_hills(&mut canvas, &hills);
    canvas.spawn((zigzag(), DrapeOn(terrain), PathSeeThrough(0.5)));
    canvas.spawn_mesh(
        Plane3d::new(Vec3::Y, vec2(20.0, 20.0)),
        unlit(NOTHING),
        Transform::from_xyz(20.0, 5.0, 0.0),
    );
    let is_under_the_roof = |ray| ground_point(ray, 5.0).unwrap().x > 0.0;
    let on_path = |ray| on_route(hills.cast(ray), 0.0) == ONE_COAT;
    canvas.check(|ray, slack| {
        on_route(hills.cast(ray), slack) * if is_under_the_roof(ray) { 0.5 } else { 1.0 }
    });

    // With one sample a pixel, a quarter of the hidden pixels are painted.
    canvas.set_camera(Msaa::Off);
    let picture = canvas.picture();
    let hidden = grid(UVec2::ZERO..SIZE).filter(|pixel| {
        is_under_the_roof(canvas.ray(pixel.as_vec2() + 0.5))
            && on_path(canvas.ray(pixel.as_vec2() + 0.5))
    });
    let reds: Vec<f32> = hidden.map(|pixel| colour_in(&picture, pixel).red).collect();
    let mean = reds.iter().sum::<f32>() / reds.len() as f32;
    assert!((mean - 0.25).abs() < 0.02, "{mean}");
}

#[test]
fn a_mark_that_is_added_later_is_not_culled_with_its_path() {
    let mut canvas = Canvas::new();
    let level = PathHeightmap::from_fn(Rect::new(-99.0, -99.0, 99.0, 99.0), uvec2(3, 3), |_| 0.0);
    let (terrain, end) = (canvas.spawn(level), vec2(60.0, 0.0));
    let path =
        canvas.spawn((WidePath::new([end + 1.0, end]).with_color(HALF_RED), DrapeOn(terrain)));
    assert_eq!(canvas.step().quads, 0);
    canvas.entity(path).insert(PathMarks::end(PathMark::Dot { radius: 60.0 }));
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.expect(|at| one_coat_if(at.distance(end) < 60.0));
}
