//! Path files load, reload and fail clearly, with no renderer.

use std::{fs, thread, time::Duration};

use bevy::{asset::AssetLoadFailedEvent, prelude::*};
use bevy_wide_path::{PathFile, prelude::*};
use tempfile::TempDir;

use crate::canvas::server;

const NAME: &str = "roads.paths.json";

fn open(text: &str) -> (App, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(NAME), text).unwrap();
    let mut app =
        server(AssetPlugin { file_path: folder.path().to_str().unwrap().into(), ..default() });
    let file = app.world().resource::<AssetServer>().load(NAME);
    app.world_mut().spawn(PathFileRoot(file));
    (app, folder)
}

fn wait_for<T>(app: &mut App, found: impl Fn(&mut World) -> Option<T>) -> T {
    let mut tries = (0..6000).map(|_| {
        app.update();
        thread::sleep(Duration::from_millis(5));
        found(app.world_mut())
    });
    tries.find_map(core::convert::identity).expect("it never happened")
}

fn paths(world: &mut World) -> Vec<WidePath> {
    world.query::<&WidePath>().iter(world).cloned().collect()
}

fn failure(world: &mut World) -> Option<String> {
    world
        .resource_mut::<Messages<AssetLoadFailedEvent<PathFile>>>()
        .drain()
        .next()
        .map(|failed| failed.error.to_string())
}

#[test]
fn a_file_spawns_its_paths_and_reloads_and_a_bad_save_keeps_them() {
    let (mut app, folder) = open(
        "\u{feff}{\"paths\": [{\r\n\"points\": [[1, 2], [3, 4, 5]], \"width\": 2, \"color\": \"#F00\", \"cap\": \"butt\"}]}",
    );
    let expected = WidePath::new([vec3(1.0, 0.0, 2.0), vec3(3.0, 4.0, 5.0)])
        .with_width(2.0)
        .with_color(Srgba::RED)
        .with_cap(PathCap::Butt);
    assert_eq!(
        wait_for(&mut app, |world| Some(paths(world)).filter(|paths| !paths.is_empty())),
        [expected]
    );

    fs::write(folder.path().join(NAME), r#"{"paths": [{"points": []}, {"points": []}]}"#).unwrap();
    wait_for(&mut app, |world| (paths(world) == vec![WidePath::default(); 2]).then_some(()));
    fs::write(folder.path().join(NAME), r#"{"paths": [{"poi"#).unwrap();
    wait_for(&mut app, failure);
    assert_eq!(paths(app.world_mut()).len(), 2);
}

#[test]
fn an_error_names_the_file_the_place_and_the_cause() {
    let cases = [
        (r#"{"points": [], "widht": 1}"#, ["line 2", r#"unknown key "widht""#]),
        (r#"{"points": [[NaN, 0]]}"#, ["line 2", "NaN"]),
        (r#"{"points": [[1]]}"#, ["line 2", "[x, z] or [x, y, z]"]),
        (r#"{"points": [], "color": "reddish"}"#, ["line 2", "expected a colour"]),
        (r#"{"points": [[0, 0]], "widths": [1, 2]}"#, ["paths[0]", "2 entries for 1 points"]),
        (
            r#"{"points": [], "image": {"file": "../a.png", "length": 1}}"#,
            ["image.file", "outside"],
        ),
    ];
    for (path, expected) in cases {
        let (mut app, _folder) = open(&format!("{{\"paths\": [\n{path}]}}"));
        let error = wait_for(&mut app, failure);
        assert!(
            error.contains(NAME) && expected.iter().all(|part| error.contains(part)),
            "{error}"
        );
    }
}

#[test]
fn a_file_loads_alike_however_it_was_saved() {
    let clean = r##"{"paths": [
{"points": [[1, 2]], "color": "#ffaa0088"}]}"##;
    let text_of = |text: &str| text.parse::<PathFile>().unwrap().to_text().unwrap();
    let colours = ["#FFAA0088", "#fA08", "ffaa0088", " #fa08 "]
        .map(|colour| clean.replace("#ffaa0088", colour));
    for variant in
        colours.into_iter().chain([format!("\u{feff}{clean}"), clean.replace('\n', "\r\n")])
    {
        assert_eq!(text_of(&variant), text_of(clean), "{variant}");
    }
}

/// That file must never be edited: a new format needs a migration, and a file of its own.
#[test]
fn a_file_that_a_release_saved_opens_whole() {
    let saved = include_str!("../saved/0.1.0.paths.json");
    assert_eq!(saved.parse::<PathFile>().unwrap().to_text().unwrap(), saved);
}

#[test]
fn a_truncated_deep_or_huge_file_is_refused() {
    assert!("".parse::<PathFile>().unwrap_err().to_string().contains("found nothing"));
    let whole = include_str!("../../assets/gallery.paths.json").trim_end();
    for length in (0..whole.len()).step_by(41) {
        let error = whole[..length].parse::<PathFile>().unwrap_err().to_string();
        assert!(error.contains("line"), "{error}");
    }
    let hostile = [
        (
            format!(r#"{{"paths": [{{"points": {}"#, "[".repeat(1_000_000)),
            "expected a list of points",
        ),
        (
            format!(r#"{{"paths": [{{"marks": {}"#, r#"{"end":"#.repeat(1_000_000)),
            r#"expected "dot", "ring" or "arrow""#,
        ),
        (
            format!(r#"{{"paths": [{}"#, r#"{"points":[]},"#.repeat(2_000_000)),
            "more than 250000 paths",
        ),
    ];
    for (text, cause) in hostile {
        let error = text.parse::<PathFile>().unwrap_err().to_string();
        assert!(error.contains(cause) && error.len() < 300, "{error}");
    }

    let (mut app, folder) = open(r#"{"paths": [{"points": []}]}"#);
    wait_for(&mut app, |world| paths(world).pop());
    fs::File::options()
        .write(true)
        .open(folder.path().join(NAME))
        .unwrap()
        .set_len(1 << 36)
        .unwrap();
    assert!(wait_for(&mut app, failure).contains("larger than 256 MiB"));
    assert_eq!(paths(app.world_mut()).len(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn those_files_are_refused_within_a_gibibyte_and_twenty_seconds_of_cpu() {
    // Limits hold for a whole process, so that test runs again in one of its own.
    let run = std::process::Command::new("prlimit")
        .args([format!("--data={}", 1 << 30), "--cpu=20".into()])
        .arg(std::env::current_exe().unwrap())
        .args(["--exact", "files::a_truncated_deep_or_huge_file_is_refused"])
        .output()
        .unwrap();
    assert!(String::from_utf8_lossy(&run.stdout).contains("ok. 1 passed"), "{run:?}");
}

#[test]
fn each_look_has_its_key() {
    let (mut app, _folder) = open(
        r##"{"paths": [{"points": [[0, 0]], "name": "a", "trim": [1, 2], "fade": {"end": 1}, "dash": [1], "dash_speed": 2, "widths": [3],
        "colors": [[2, 0, 0, 1]], "color_change": {"at": 1, "color": "#00f"}, "chevrons": {"spacing": 3}, "outline": {"width": 2},
        "feather": 1, "min_pixels": 4, "marks": {"end": {"dot": {"radius": 1}}}, "waypoints": {"radius": 2},
        "lit": {}, "see_through": 0.25, "hidden": true, "transform": {"translation": [1, 2, 3]}},
        {"points": [], "motion": {"kind": "erase", "speed": 2, "ease": "CubicIn"}}]}"##,
    );
    let entity = wait_for(&mut app, |world| {
        world.query_filtered::<Entity, With<PathOutline>>().iter(world).next()
    });
    let motion = *app.world_mut().query::<&PathMotion>().single(app.world()).unwrap();
    assert_eq!(motion, PathMotion::erase(2.0).with_ease(EaseFunction::CubicIn));
    fn assert_has<C: Component + PartialEq + core::fmt::Debug>(path: EntityRef, look: C) {
        assert_eq!(path.get(), Some(&look));
    }
    let path = app.world().entity(entity);
    assert_has(path, Name::new("a"));
    assert_has(path, PathTrim::new(1.0, 2.0));
    assert_has(path, PathFade { start: 0.0, end: 1.0 });
    assert_has(path, PathDashes::new([1.0]).with_speed(2.0));
    assert_has(path, PathWidths(vec![3.0]));
    assert_has(path, PathColors(vec![LinearRgba::rgb(2.0, 0.0, 0.0).into()]));
    assert_has(path, PathColorChange { at: 1.0, color: Srgba::BLUE.into() });
    assert_has(path, PathChevrons { spacing: 3.0, ..default() });
    assert_has(path, PathOutline::new(2.0, Color::BLACK));
    assert_has(path, PathFeather(1.0));
    assert_has(path, PathLit::default());
    assert_has(path, PathSeeThrough(0.25));
    assert_has(path, Visibility::Hidden);
    assert_has(path, Transform::from_xyz(1.0, 2.0, 3.0));
    assert_has(path, PathMinPixels(4.0));
    assert_has(path, PathMarks::end(PathMark::DOT));
    assert_has(path, PathWaypoints { radius: 2.0, ..default() });
}

#[test]
fn what_people_type_loads_as_they_mean_it() {
    let text_of = |text: &str| match text.parse::<PathFile>() {
        Ok(file) => file.to_text().unwrap(),
        Err(error) => panic!("{text}: {error}"),
    };
    let with = |keys: &str| text_of(&format!(r#"{{"paths": [{{"points": [[1, 2]], {keys}}}]}}"#));
    let pairs = [
        (r#""layer": 2.0"#, r#""layer": 2"#),
        (r#""color": [1, 0, 0]"#, r##""color": "#ff0000""##),
        (r#""color": "Red""#, r##""color": "#ff0000""##),
        (r#""color": "rgb(255, 128, 0)""#, r##""color": "#ff8000""##),
        (r#""join": "Round", "cap": "BUTT""#, r#""cap": "butt""#),
        (
            r#""marks": {"end": "arrow"}"#,
            r#""marks": {"end": {"arrow": {"length": 2.5, "width": 2.5}}}"#,
        ),
        (r#""lit": true, "outline": false"#, r#""lit": {}"#),
        (r#""see_through": true"#, r#""see_through": 0.5"#),
        (r#""image": "a.png""#, r#""image": {"file": "a.png", "length": 1}"#),
        (
            r#""motion": {"kind": "DrawOn", "speed": 1, "ease": "cubic_in"}"#,
            r#""motion": {"kind": "draw_on", "speed": 1, "ease": "CubicIn"}"#,
        ),
        ("// wide\n/* very */ \"width\": 2,", r#""width": 2"#),
        (r#"width: .5, 'dash': [1, 2,],"#, r#""width": 0.5, "dash": [1, 2]"#),
    ];
    for (typed, clean) in pairs {
        assert_eq!(with(typed), with(clean));
    }
    assert_eq!(text_of(r#"[{"points": [[1, 2]]}]"#), with(""));
    assert!(with(r#""name": "a // b, ]""#).contains("a // b, ]"));
    assert!(with(r#""color": [255.0, 128.0, 0.0, 1.0]"#).contains("[255.0,128.0,0.0,1.0]"));

    let (mut app, _folder) =
        open(r#"[{"points": [], "transform": {"rotation": [0, 0.707, 0, 0.707]}}]"#);
    let turn = wait_for(&mut app, |world| {
        Some(world.query_filtered::<&Transform, With<WidePath>>().single(world).ok()?.rotation)
    });
    assert!(turn.abs_diff_eq(Quat::from_rotation_y(90_f32.to_radians()), 1e-6), "{turn}");
}

#[test]
fn an_error_gives_the_line_the_key_what_was_found_and_the_form_in_the_files_own_words() {
    let cases = [
        (r#""color": [255, 128, 0, 1]"#, ["[0].color", "[255, 128, 0, 1]", r##"Write "#ff8000""##]),
        (r#""color": [255, 128, 0, 128]"#, ["[0].color", "[255, 128, 0, 128]", "#ff800080"]),
        (r#""color": [1, "a", 0]"#, ["[0].color", "found", "a colour"]),
        (r#""width": "wide""#, ["[0].width", r#"found "wide""#, "a number"]),
        (r#""layer": 2.5"#, ["[0].layer", "found 2.5", "a whole number"]),
        (r#""layer": 300"#, ["[0].layer", "found 300", "-128 to 127"]),
        (r#""closed": "yes""#, ["[0].closed", r#"found "yes""#, "true or false"]),
        (r#""join": "pointy""#, ["[0].join", r#"found "pointy""#, r#""miter""#]),
        (r#""trim": [1, 2, 3]"#, ["[0].trim", "found [1, 2, 3]", "[from, to]"]),
        (r#""outline": 0.2"#, ["[0].outline", "found 0.2", r#"{"width": 0.2"#]),
        (r#""fade": [1, 2, 3]"#, ["[0].fade", "found [1, 2, 3]", r#"{"start": 8"#]),
        (r#""image": 5"#, ["[0].image", "found 5", r#""a.png", or {"#]),
        (
            r#""image": {"length": 1}"#,
            ["[0].image", r#"missing key "file""#, r#"{"file": "a.png""#],
        ),
        (r#""marks": {"end": "star"}"#, ["[0].marks.end", r#"found "star""#, r#""arrow""#]),
        (r#""marks": {"end": {"ring": {"radius": 1}}}"#, ["end.ring", "missing key", "0.75"]),
        (
            r#""motion": {"kind": "comet", "speed": 1}"#,
            ["motion.kind", r#"found "comet""#, "length"],
        ),
        (
            r#""transform": {"rotation": [0, 90, 0]}"#,
            ["transform.rotation", "[0, 90, 0]", "quaternion"],
        ),
        (
            r#""transform": {"rotation": [0, 90, 0, 1]}"#,
            ["transform.rotation", "[0, 90, 0, 1]", "length 1"],
        ),
        (r#""lit": {"rough": 1}"#, ["[0].lit", r#"unknown key "rough""#, r#""reflectance""#]),
        (
            r#""marks": {"end": {"dot": {"radius": 1}, "start": "ring"}}"#,
            ["marks.end", r#""start""#, "expected"],
        ),
        (r#""dash": [1 2]"#, ["[0].dash", "expected comma", "2]"]),
    ];
    for (keys, parts) in cases {
        let text = format!("{{\"paths\": [\n{{\"points\": [[1, 2]],\n{keys}}}]}}");
        let error = text.parse::<PathFile>().unwrap_err().to_string();
        println!("{error}");
        assert!(
            error.starts_with("line 3") && parts.iter().all(|part| error.contains(part)),
            "{error}"
        );
        let rust_words =
            ["struct", "f32", "i8", "sequence", "variant", "field", "enum", "invalid type"];
        assert!(!rust_words.iter().any(|word| error.contains(word)), "{error}");
    }
}

#[test]
fn an_image_is_kept_by_a_server_that_loads_its_file_or_parses_it() {
    let text = r#"{"paths": [{"points": [], "image": {"file": "a.png", "length": 2}}]}"#;
    let (mut app, _folder) = open(text);
    let parsed = app.world_mut().add_asset(text.parse::<PathFile>().unwrap());
    app.world_mut().spawn(PathFileRoot(parsed));
    let both = wait_for(&mut app, |world| {
        let paths: Vec<Entity> =
            world.query_filtered::<Entity, With<PathImage>>().iter(world).collect();
        (paths.len() == 2).then_some(paths)
    });
    let saved = PathFile::from_world(app.world(), both).unwrap().to_text().unwrap();
    assert_eq!(saved.matches(r#""image":{"file":"a.png","length":2.0}"#).count(), 2, "{saved}");
}
