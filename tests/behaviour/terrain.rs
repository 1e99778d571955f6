//! Draped paths lie where ray casts against the terrain say.

use bevy::{
    asset::{RenderAssetUsages, io::embedded::EmbeddedAssetRegistry},
    camera::{primitives::Aabb, visibility::VisibilityClass},
    ecs::entity_disabling::Disabled,
    gltf::GltfSceneName,
    image::{CompressedImageFormats, ImageSampler, ImageType},
    mesh::MeshCompressionArgs,
    prelude::*,
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, faults::take_warnings, hills::*, offscreen, shapes::*};

/// On a slope that faces away, a pixel is up to twice as long as the `slack` allows for.
fn on_route(at: Option<Vec3>, slack: f32) -> LinearRgba {
    one_coat_if(at.is_some_and(|at| distance_to(&ZIGZAG, at.xz()) + 2.0 * slack < 0.75))
}

/// Black terrain, so that it and the background are one colour.
fn spawn_hills(canvas: &mut Canvas, hills: &Hills) -> Entity {
    canvas.spawn_mesh(hills.mesh(), unlit(NOTHING), Transform::IDENTITY)
}

#[track_caller]
fn expect_on(canvas: &mut Canvas, hills: &Hills, colour_at: impl Fn(Vec2) -> LinearRgba) {
    canvas.expect_rays(|ray| hills.cast(ray).map_or(NOTHING, |at| colour_at(at.xz())));
}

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
fn it_follows_chunks_that_come_late_move_change_and_go() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(30));
    let terrain = canvas.spawn((Transform::default(), Visibility::default()));
    canvas.spawn((zigzag(), DrapeOn(terrain)));
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.expect_crossing(|at, slack| one_coat_if(distance_to(&ZIGZAG, at) + slack < 0.75));

    let halves = [UVec2::ZERO..uvec2(13, 30), uvec2(13, 0)..uvec2(30, 30)];
    let chunks = halves
        .clone()
        .map(|cells| canvas.spawn_mesh(hills.chunk(cells), unlit(NOTHING), ChildOf(terrain)));
    canvas.check(|ray, slack| on_route(hills.cast(ray), slack));

    let placing = Transform::from_xyz(1.0, 0.5, 0.0).with_rotation(Quat::from_rotation_y(2.0));
    canvas.entity(terrain).insert(placing);
    let into_own = placing.compute_affine().inverse();
    canvas.check(|ray, slack| {
        let own = Ray3d::new(
            into_own.transform_point3(ray.origin),
            placing.rotation.inverse() * ray.direction,
        );
        on_route(hills.cast(own).map(|at| placing * at), slack)
    });

    canvas.entity(terrain).insert(Transform::IDENTITY);
    canvas.step();
    let dug = Hills::new(hills.cells, hills.area().size(), |_, at| -0.2 * at.length());
    for (chunk, cells) in chunks.into_iter().zip(halves) {
        let mesh = canvas.entity(chunk).get::<Mesh3d>().unwrap().id();
        canvas
            .app
            .world_mut()
            .resource_mut::<Assets<Mesh>>()
            .insert(mesh, dug.chunk(cells))
            .unwrap();
    }
    canvas.check(|ray, slack| on_route(dug.cast(ray), slack));

    canvas.entity(terrain).despawn();
    canvas.expect_crossing(|at, slack| one_coat_if(distance_to(&ZIGZAG, at) + slack < 0.75));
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
fn a_heightmap_stands_in_for_a_mesh() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(60));
    let terrain = spawn_hills(&mut canvas, &hills);
    let height =
        |at: Vec2| hills.surface_at(at.clamp(hills.area().min, hills.area().max)).unwrap().0;
    let heightmap = canvas.spawn(PathHeightmap::from_fn(hills.area(), hills.cells + 1, height));
    let path = canvas.spawn((zigzag(), DrapeOn(heightmap)));
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.check(|ray, slack| on_route(hills.cast(ray), slack));

    take_warnings("draped");
    canvas.entity(heightmap).get_mut::<PathHeightmap>().unwrap().heights.pop();
    canvas.step();
    let mut gpu_only = hills.mesh();
    gpu_only.asset_usage = RenderAssetUsages::RENDER_WORLD;
    let gpu_only = canvas.spawn_mesh(gpu_only, unlit(NOTHING), ChildOf(terrain));
    canvas.entity(path).insert(DrapeOn(gpu_only));
    offscreen::settle(&mut canvas.app).unwrap();
    let warnings = take_warnings("draped");
    assert!(
        matches!(&warnings[..], [first, second] if first.contains("3720 heights") && second.contains("MAIN_WORLD")),
        "{warnings:?}"
    );
}

#[test]
fn it_lies_on_a_gltf_that_loads_later() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(12));
    // The file has Z up and its node turns it, as many exporters do.
    let mesh = hills
        .mesh()
        .rotated_by(Quat::from_rotation_arc(Vec3::Y, Vec3::Z))
        .with_duplicated_vertices();
    let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap();
    let (bytes, count) = (positions.get_bytes().to_vec(), positions.len());
    let gltf = serde_json::json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "rotation": Quat::from_rotation_arc(Vec3::Z, Vec3::Y).to_array() }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1] } }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": count, "type": "VEC3", "min": [-12, -12, -2], "max": [12, 12, 2] }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": "hills.bin", "byteLength": bytes.len() }],
    });
    // A game would have these from Bevy's `reflect_auto_register` feature.
    canvas.app.register_type::<(
        Transform,
        GlobalTransform,
        TransformTreeChanged,
        Visibility,
        InheritedVisibility,
        ViewVisibility,
    )>();
    canvas
        .app
        .register_type::<(Name, ChildOf, Children, Mesh3d, MeshMaterial3d<StandardMaterial>)>();
    canvas.app.register_type::<(Aabb, VisibilityClass, GltfSceneName)>();
    let files = canvas.app.world().resource::<EmbeddedAssetRegistry>();
    files.insert_asset("hills.bin".into(), "hills.bin".as_ref(), bytes);
    files.insert_asset("hills.gltf".into(), "hills.gltf".as_ref(), gltf.to_string().into_bytes());
    let scene = canvas.app.world().load_asset("embedded://hills.gltf#Scene0");
    let terrain = canvas.spawn(WorldAssetRoot(scene));
    canvas.spawn((zigzag(), DrapeOn(terrain)));
    for _ in (0..2000).take_while(|_| {
        canvas.step();
        !canvas.entity(terrain).contains::<Children>()
    }) {}
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.check(|ray, slack| on_route(hills.cast(ray), slack));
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

#[test]
fn a_compressed_mesh_is_draped_on_as_any_other() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(30));
    let mesh = hills.mesh().compressed_mesh(&MeshCompressionArgs::regular()).unwrap();
    assert!(mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().is_none());
    let terrain = canvas.spawn_mesh(mesh, unlit(NOTHING), Transform::IDENTITY);
    canvas.spawn((red(&CORNER, 2.0), DrapeOn(terrain)));
    offscreen::settle(&mut canvas.app).unwrap();
    expect_on(&mut canvas, &hills, |at| one_coat_if(distance_to(&CORNER, at) < 1.0));
}

#[test]
fn a_path_stays_on_a_disabled_terrain_while_others_come_and_go() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(20));
    let spawn_draped = |canvas: &mut Canvas, hills: &Hills, x: f32| {
        let placing = Transform::from_xyz(x, 0.0, 0.0);
        let terrain = canvas.spawn_mesh(hills.mesh(), unlit(NOTHING), placing);
        canvas.spawn((zigzag(), placing, DrapeOn(terrain)));
        offscreen::settle(&mut canvas.app).unwrap();
        terrain
    };
    let own = spawn_draped(&mut canvas, &hills, 0.0);
    let larger = spawn_draped(&mut canvas, &Hills::rolling(60), 900.0);
    canvas.entity(own).insert(Disabled);
    canvas.entity(larger).despawn();
    spawn_draped(&mut canvas, &Hills::rolling(30), 900.0);
    canvas.entity(own).remove::<Disabled>();
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.check(|ray, slack| on_route(hills.cast(ray), slack));
}
