//! Saving gives back every path and look, or fails and leaves the old file.

use std::fs;

use bevy::prelude::*;
use bevy_wide_path::{PathFile, prelude::*};
use fastrand::Rng;
use proptest::prelude::*;

use crate::{canvas::*, seeded, shapes::*};

fn number(random: &mut Rng) -> f32 {
    (random.f32() - 0.3) * 10_f32.powi(random.i32(-12..12))
}

fn color(random: &mut Rng) -> Color {
    if random.bool() {
        Color::srgba_u8(random.u8(..), 0, random.u8(..), random.u8(..))
    } else {
        Color::linear_rgba(number(random), 0.3, 7.0, random.f32())
    }
}

fn spawn_any_path(world: &mut World, random: &mut Rng) -> Entity {
    let count = random.usize(..5);
    let mut numbers = |count: usize| (0..count).map(|_| number(random)).collect::<Vec<f32>>();
    let (n, points, list) = (numbers(30), numbers(3 * count), numbers(count));
    let colors: Vec<Color> = (0..count).map(|_| color(random)).collect();
    let path = WidePath::new(points.chunks(3).map(Vec3::from_slice))
        .with_width(n[0])
        .with_height(n[1])
        .with_miter_limit(n[2])
        .with_color(color(random))
        .with_layer(random.i8(..))
        .with_closed(random.bool())
        .with_join([PathJoin::Round, PathJoin::Miter, PathJoin::Bevel][random.usize(..3)])
        .with_cap([PathCap::Round, PathCap::Butt, PathCap::Square][random.usize(..3)]);
    let name: String = ['"', '\\', '\n', random.char(..)].into_iter().collect();
    let mut entity = world.spawn(path);
    macro_rules! maybe {
        ($($look:expr),* $(,)?) => { $(if random.bool() { entity.insert($look); })* };
    }
    maybe![
        Name::new(name),
        Visibility::Hidden,
        Transform {
            translation: vec3(n[3], 1.0, n[4]),
            rotation: Quat::from_rotation_x(n[5]),
            scale: vec3(n[6], 2.0, 3.0)
        },
        PathFade { start: n[7], end: n[8] },
        PathWidths(list.clone()),
        PathColors(colors.clone()),
        PathColorChange { at: n[9], color: color(random) },
        PathOutline::new(n[10], color(random)),
        PathFeather(n[11]),
        PathMinPixels(n[12]),
        PathDashes { pattern: list.clone(), offset: n[13], speed: n[14], fit: random.bool() },
        PathChevrons { spacing: n[15], speed: n[16], color: color(random) },
        PathMarks {
            start: Some(PathMark::Ring { radius: n[17], thickness: n[18] }),
            end: random.bool().then_some(PathMark::ARROW)
        },
        PathWaypoints { radius: n[19], swell: n[20], period: n[21], colors, phases: list },
        PathLit { perceptual_roughness: n[22], reflectance: n[23] },
        PathSeeThrough(n[24]),
    ];
    match random.u8(..3) {
        0 => entity.insert(PathTrim::new(n[25], n[26])),
        1 => {
            let motion = PathMotion::comet(n[27], n[28])
                .with_ease(EaseFunction::BounceOut)
                .with_looping(random.bool());
            // A motion that runs back starts at its end.
            let progress = f64::from(motion.speed < 0.0 && !motion.looping);
            entity.insert(PathMotion { progress, ..motion })
        }
        _ => &mut entity,
    };
    entity.id()
}

/// The same function shows every float in full, so equal texts mean equal values.
fn describe(path: EntityRef) -> String {
    let stroke = (
        path.get::<WidePath>(),
        path.get::<Name>().map(Name::as_str),
        path.get::<Transform>(),
        path.get::<Visibility>(),
    );
    let along = (
        path.get::<PathTrim>(),
        path.get::<PathFade>(),
        path.get::<PathWidths>(),
        path.get::<PathColors>(),
        path.get::<PathColorChange>(),
    );
    let across = (
        path.get::<PathOutline>(),
        path.get::<PathFeather>(),
        path.get::<PathMinPixels>(),
        path.get::<PathLit>(),
        path.get::<PathSeeThrough>(),
    );
    let more = (
        path.get::<PathDashes>(),
        path.get::<PathChevrons>(),
        path.get::<PathMarks>(),
        path.get::<PathWaypoints>(),
        path.get::<PathMotion>(),
    );
    format!("{stroke:?} {along:?} {across:?} {more:?}")
}

proptest! {
    #![proptest_config(seeded(48))]

    #[test]
    fn loading_gives_back_what_was_saved(seed: u64) {
        let (mut world, mut random) = (World::new(), Rng::with_seed(seed));
        let paths: Vec<Entity> = (0..4).map(|_| spawn_any_path(&mut world, &mut random)).collect();
        let text = PathFile::from_world(&world, paths.clone()).unwrap().to_text().unwrap();

        let mut app = server(AssetPlugin::default());
        // With no clock, motions stay at their start.
        app.world_mut().remove_resource::<Time>();
        let file = app.world_mut().add_asset(text.parse::<PathFile>().unwrap());
        let root = app.world_mut().spawn(PathFileRoot(file)).id();
        app.world_mut().run_schedule(PostUpdate);
        let loaded = app.world().get::<Children>(root).unwrap().iter().map(|path| describe(app.world().entity(path)));
        prop_assert_eq!(loaded.collect::<Vec<_>>(), paths.iter().map(|&path| describe(world.entity(path))).collect::<Vec<_>>());
    }
}

#[test]
fn what_a_file_cannot_give_back_is_refused_by_name() {
    let faults: [(Edit, &str); 4] = [
        (|path| _ = path.insert(PathFeather(f32::NAN)), "\"feather\" has a NaN"),
        (|path| _ = path.insert(PathWidths(vec![1.0])), "1 entries for 2 points"),
        (|path| _ = path.insert(PathImage::default()), "not loaded from a file"),
        (
            |path| _ = path.insert(PathMotion::default().with_ease(EaseFunction::Elastic(2.0))),
            "Elastic",
        ),
    ];
    for (spoil, cause) in faults {
        let mut world = World::new();
        let paths = [(); 2].map(|()| world.spawn(WidePath::new(LINE)).id());
        spoil(&mut world.entity_mut(paths[1]));
        let error = PathFile::from_world(&world, paths).unwrap_err().to_string();
        assert!(error.contains("paths[1]") && error.contains(cause), "{error}");
    }
}

#[test]
#[cfg(unix)]
fn a_save_keeps_links_and_permissions_and_a_failed_one_keeps_the_file() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let (folder, mut world) = (tempfile::tempdir().unwrap(), World::new());
    let path = world.spawn(WidePath::new(LINE)).id();
    let file = PathFile::from_world(&world, [path]).unwrap();
    let [real, link] = ["real", "link"].map(|name| folder.path().join(name));
    fs::write(&real, "old").unwrap();
    symlink(&real, &link).unwrap();

    fs::set_permissions(&real, PermissionsExt::from_mode(0o444)).unwrap();
    assert!(file.save(&link).unwrap_err().to_string().contains("read-only"));
    assert!(file.save(real.join("new")).is_err() && file.save(folder.path()).is_err());
    assert_eq!(fs::read_to_string(&real).unwrap(), "old");

    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    file.save(&link).unwrap();
    assert_eq!(fs::read_to_string(&real).unwrap(), file.to_text().unwrap());
    assert!(link.is_symlink() && real.metadata().unwrap().permissions().mode() & 0o777 == 0o640);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}

#[test]
fn a_drifted_rotation_and_a_sheared_child_are_saved_and_load_in_the_same_place() {
    let mut canvas = Canvas::new();
    let mut drifted = Transform::from_xyz(-5.0, 0.0, 0.0);
    (0..3600).for_each(|_| drifted.rotate_y(0.0173));
    // The drift of a minute depends on the step. This much is past what Bevy calls normalised.
    drifted.rotation *= 1.0002 / drifted.rotation.length();
    let stretched = canvas.spawn((
        Transform::from_xyz(3.0, 0.0, 0.0).with_scale(vec3(3.0, 1.0, 1.0)),
        Visibility::default(),
    ));
    let path = || red(&CORNER.map(|point| point / 4.0), 0.6).with_height(0.5);
    let (turned, tilted) =
        (Quat::from_rotation_y(0.6), Quat::from_euler(EulerRot::YXZ, 0.6, 0.3, 0.4));
    for (turn, scale) in [
        (turned, vec3(3.0, 1.0, 1.0)),
        (tilted, vec3(3.0, 1.0, 1.0)),
        (turned, vec3(-3.0, 1.0, 1.0)),
        (Quat::IDENTITY, vec3(-2.0, 1.0, 2.0)),
        (Quat::IDENTITY, vec3(2.0, 1.0, -2.0)),
        (turned, vec3(2.0, 0.0, 2.0)),
    ] {
        canvas.entity(stretched).insert(Transform::from_xyz(3.0, 0.0, 0.0).with_scale(scale));
        let child = (path(), Transform::from_rotation(turn), ChildOf(stretched));
        let paths = [canvas.spawn((path(), drifted)), canvas.spawn(child)];
        let before = canvas.picture().data.unwrap();
        let text = PathFile::from_world(canvas.app.world(), paths).unwrap().to_text().unwrap();
        paths.into_iter().for_each(|path| canvas.entity(path).despawn());

        let file = canvas.app.world_mut().add_asset(text.parse::<PathFile>().unwrap());
        let root = canvas.spawn(PathFileRoot(file));
        let after = canvas.picture().data.unwrap();
        assert!(before.chunks(4).filter(|pixel| pixel[0] > 150).count() > 400);
        let moved = before.iter().zip(&after).filter(|&(&a, &b)| a.abs_diff(b) > 40).count();
        assert_eq!(moved, 0, "{text}");
        canvas.entity(root).despawn();
    }
}
