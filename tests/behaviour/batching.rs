//! What drawing costs: quads, discs, draws, uploads and memory.

use bevy::{mesh::Indices, prelude::*};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, shapes::*};

fn wave(points: usize) -> impl Iterator<Item = Vec2> {
    (0..points)
        .map(move |step| step as f32 / points as f32)
        .map(|share| vec2(16.0 * share - 8.0, 3.0 * (20.0 * share).sin()))
}

#[test]
fn a_quad_for_each_segment_and_one_fan_instanced_at_all_joints() {
    let mut canvas = Canvas::blind();
    let (meshes_before, entities_before) = (
        canvas.app.world().resource::<Assets<Mesh>>().len(),
        canvas.app.world().entities().count_spawned(),
    );
    canvas.spawn(WidePath::new(CORNER));
    canvas.spawn(WidePath::new(SQUARE).with_closed(true));
    let stats = canvas.step();
    assert_eq!((stats.quads, stats.discs, stats.draws), (2 + 4, 3 + 4, 2));
    assert_eq!(canvas.app.world().entities().count_spawned(), entities_before + 2);

    let meshes = canvas.app.world().resource::<Assets<Mesh>>();
    assert_eq!(meshes.len(), meshes_before);
    let is_fan = |mesh: &Mesh| matches!(mesh.indices(), Some(Indices::U16(all)) if all.len() > 6 && all.chunks(3).all(|triangle| triangle[0] == 0));
    assert_eq!(meshes.iter().filter(|(_, mesh)| is_fan(mesh)).count(), 1);
}

#[test]
fn ten_thousand_paths_take_few_draws_and_restyling_uploads_no_geometry() {
    let (mut canvas, mut random) = (Canvas::blind(), fastrand::Rng::with_seed(3));
    let paths: Vec<Entity> = (0..10_000).map(|_| canvas.spawn(WidePath::new(ZIGZAG))).collect();
    assert!(canvas.step().geometry_bytes_uploaded > 0);
    for alphas in [[1.0, 1.0], [0.5, 0.5], [0.5, 1.0]] {
        for &entity in &paths {
            let mut path = canvas.path(entity);
            path.color =
                Color::srgba(random.f32(), random.f32(), random.f32(), alphas[random.usize(..2)]);
            (path.width, path.height) = (0.5 + random.f32(), random.f32());
            canvas.entity(entity).insert(Transform::from_xyz(random.f32(), 0.0, 0.0));
        }
        let stats = canvas.step();
        assert!(stats.draws <= 16, "{stats:?}");
        assert_eq!((stats.quads, stats.geometry_bytes_uploaded), (50_000, 0));
    }
}

#[test]
fn small_edits_of_a_long_path_upload_little() {
    let mut canvas = Canvas::blind();
    let path = canvas.spawn(WidePath::new(wave(200_000)).with_cap(PathCap::Butt));
    let whole = canvas.step().geometry_bytes_uploaded;
    let edits: [fn(&mut WidePath); 3] = [
        |path| path.push(Vec2::ZERO),
        |path| _ = path.pop_front(),
        |path| path.set_point(70_000, Vec2::ONE),
    ];
    for edit in edits {
        edit(&mut canvas.path(path));
        assert!((1..whole / 50).contains(&canvas.step().geometry_bytes_uploaded));
    }
}

#[test]
fn a_long_path_is_culled_in_chunks_and_thinned_out_with_no_change_of_shape() {
    let mut canvas = Canvas::new();
    let far_away = (0..5000).map(|step| vec2(100.0 + step as f32, 0.0));
    canvas.spawn(WidePath::new(wave(3000).chain(far_away)).with_color(HALF_RED));
    assert!((3000..3200).contains(&canvas.step().quads));
    let settled = (0..10).map(|_| canvas.step().quads).last().unwrap();
    assert!(settled < 600, "{settled} quads");
    let line: Vec<Vec2> =
        wave(3000).step_by(20).chain([wave(3000).last().unwrap(), vec2(100.0, 0.0)]).collect();
    canvas.expect(|at| one_coat_if(distance_to(&line, at) < 0.5));
}

#[test]
fn trails_and_churn_keep_memory_flat_and_despawning_gives_it_back() {
    let mut canvas = Canvas::blind();
    let empty = canvas.step().gpu_bytes;
    let mut paths: Vec<Entity> = (0..200).map(|_| canvas.spawn(WidePath::new(wave(500)))).collect();
    let mut most_in = |frames: usize| {
        let sizes = (0..frames).map(|frame| {
            for &path in &paths {
                let oldest = canvas.path(path).pop_front().unwrap();
                canvas.path(path).push(oldest);
            }
            canvas.entity(paths[frame % 200]).despawn();
            paths[frame % 200] = canvas.spawn(WidePath::new(wave(500)));
            canvas.step().gpu_bytes
        });
        sizes.max().unwrap()
    };
    let (early, late) = (most_in(300), most_in(900));
    assert!(late <= early * 5 / 4, "{early} bytes grew to {late}");
    paths.into_iter().for_each(|path| canvas.entity(path).despawn());
    assert_eq!(canvas.step().gpu_bytes, empty);
}

#[test]
fn breathing_dots_take_one_draw_a_pass_and_animation_uploads_no_geometry() {
    let mut canvas = Canvas::blind();
    for (dot, at) in wave(20_000).enumerate() {
        let color = Color::hsla(dot as f32 / 60.0, 1.0, 0.5, 0.5);
        canvas.spawn((
            WidePath::new([at]).with_width(0.0).with_color(color),
            PathWaypoints::default(),
        ));
    }
    let stats = canvas.step();
    assert_eq!((stats.quads, stats.discs, stats.draws), (0, 20_000, 2));

    canvas.spawn((
        WidePath::new(ZIGZAG),
        PathMotion::comet(3.0, 1.0),
        PathMarks::end(PathMark::ARROW),
        PathDashes::default().with_speed(1.0),
    ));
    let dots = canvas.spawn((WidePath::new(LINE), PathWaypoints::default()));
    canvas.step();
    canvas.pass_time(1.0);
    canvas.entity(dots).insert(PathWaypoints { radius: 2.0, ..default() });
    canvas.app.insert_resource(bevy::time::TimeUpdateStrategy::ManualDuration(
        core::time::Duration::from_millis(16),
    ));
    assert_eq!(canvas.step().geometry_bytes_uploaded, 0);
}

#[test]
fn a_path_with_looks_at_another_height_adds_only_its_own_draws() {
    let mut canvas = Canvas::blind();
    (0..100).for_each(|_| _ = canvas.spawn(WidePath::new(ZIGZAG)));
    assert_eq!(canvas.step().draws, 2);
    canvas.spawn((WidePath::new(LINE).with_height(1.0), PathDashes::default()));
    assert_eq!(canvas.step().draws, 3);
}

#[test]
fn spawns_in_many_frames_share_draws() {
    let mut canvas = Canvas::blind();
    let order = |kind: usize| WidePath::new(ZIGZAG).with_layer((kind % 2) as i8);
    (0..4000).for_each(|kind| _ = canvas.spawn(order(kind)));
    for frame in 1..60 {
        (0..17).for_each(|kind| _ = canvas.spawn(order(kind)));
        let stats = canvas.step();
        assert!(stats.draws <= 12 && stats.quads == 5 * (4000 + 17 * frame), "{stats:?}");
    }
}

#[test]
fn thin_paths_with_looks_are_thinned_out_with_no_change_of_ink() {
    let mut canvas = Canvas::new();
    canvas.set_camera((Canvas::from_above(), Msaa::Off));
    let (width, points): (f32, Vec<Vec2>) = (0.3, wave(3000).collect());
    let greys =
        (0..3000).map(|index| LinearRgba::gray(0.75 + 0.25 * (index as f32 / 200.0).sin()).into());
    let path = WidePath::new(&points).with_width(width).with_cap(PathCap::Butt);
    canvas.spawn((
        path,
        PathDashes::new([2.0, 1.0]),
        PathColors(greys.collect()),
        PathTrim::new(0.5, 35.0),
    ));
    let settled = (0..10).map(|_| canvas.step().quads).last().unwrap();
    assert!(settled < 600, "{settled} quads");

    let distances = points.array_windows().scan(0.0, |sum, [start, end]| {
        *sum += start.distance(*end);
        Some(*sum)
    });
    let samples: Vec<(usize, f32)> = (1..).zip(distances).collect();
    canvas.expect(|at| {
        let nearest =
            samples.iter().min_by_key(|&&(index, _)| points[index].distance_squared(at).to_bits());
        let &(index, along) = nearest.unwrap();
        let is_inked = points[index].distance(at) < width / 2.0
            && along % 3.0 < 2.0
            && (0.5..35.0).contains(&along);
        if is_inked {
            LinearRgba::gray(0.75 + 0.25 * (index as f32 / 200.0).sin())
        } else {
            NOTHING
        }
    });
}

/// Thousands of paths are too many to list afresh at each edit, so these leave holes and append.
#[test]
fn edits_among_many_paths_show_in_their_frame() {
    let (mut canvas, mut random) = (Canvas::new(), fastrand::Rng::with_seed(5));
    for index in 0..3000 {
        canvas.spawn(red(&ZIGZAG.map(|point| point + vec2(900.0 + index as f32, 0.0)), 1.0));
    }
    let dense: Vec<Vec2> = wave(150).map(|point| vec2(point.y / 10.0, point.x / 3.0)).collect();
    let shapes = [&LINE[..], &CORNER, &ZIGZAG, &SQUARE[..3], &dense, &dense[..70], &LINE[..1]];
    let mut paths = [0, 1].map(|shape| {
        (canvas.spawn(red(shapes[shape], 1.0)), shapes[shape].to_vec(), Vec2::ZERO, true)
    });
    for _ in 0..40 {
        let (entity, points, offset, shows) = &mut paths[random.usize(..2)];
        match random.u8(..7) {
            0 | 1 => {
                *points = shapes[random.usize(..shapes.len())].to_vec();
                canvas.path(*entity).set_points(&*points);
            }
            2 => {
                points.push(vec2(random.f32(), random.f32()) * 8.0 - 4.0);
                canvas.path(*entity).push(points[points.len() - 1]);
            }
            3 => {
                *offset = vec2(random.f32(), random.f32()) * 4.0 - 2.0;
                canvas.entity(*entity).insert(Transform::from_xyz(offset.x, 0.0, offset.y));
            }
            4 => {
                canvas.entity(*entity).despawn();
                (*entity, *offset, *shows) = (canvas.spawn(red(points, 1.0)), Vec2::ZERO, true);
            }
            5 => {
                *shows = !*shows;
                canvas.entity(*entity).insert(if *shows {
                    Visibility::Inherited
                } else {
                    Visibility::Hidden
                });
            }
            _ => _ = canvas.entity(*entity).insert(PathTrim::default()),
        }
        let lines = paths.each_ref().map(|(_, points, offset, shows)| {
            Vec::from_iter(points.iter().map(|&point| point + *offset).filter(|_| *shows))
        });
        canvas.expect_crossing(|at, slack| {
            one_coat_if(
                lines.iter().any(|line| !line.is_empty() && distance_to(line, at) + slack < 0.5),
            )
        });
        (0..random.usize(..4)).for_each(|_| _ = canvas.step());
    }
}

#[test]
fn a_height_can_lose_its_last_path_among_many() {
    let mut canvas = Canvas::blind();
    (0..3000).for_each(|_| _ = canvas.spawn(WidePath::new(ZIGZAG)));
    let raised = canvas.spawn(WidePath::new(LINE).with_height(1.0));
    assert_eq!(canvas.step().quads, 15_001);
    canvas.entity(raised).despawn();
    assert_eq!(canvas.step().quads, 15_000);
}

#[test]
fn a_path_that_shrinks_and_grows_back_among_many_regains_its_detail() {
    let mut canvas = Canvas::blind();
    (0..3000).for_each(|_| _ = canvas.spawn(WidePath::new(LINE.map(|point| point + 9000.0))));
    let path = canvas.spawn(WidePath::new(wave(3000)));
    let mut settled_at = |scale: f32| {
        canvas.entity(path).insert(Transform::from_scale(Vec3::splat(scale)));
        (0..10).map(|_| canvas.step().quads).last().unwrap()
    };
    let [first, _, again] = [1.0, 0.05, 1.0].map(&mut settled_at);
    assert!(first < 600 && again >= first * 9 / 10, "{first} quads, and then {again}");
}
