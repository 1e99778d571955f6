//! The panel's window and its controls.

use bevy::camera::{RenderTarget, Viewport};
use bevy_egui::PrimaryEguiContext;

use super::*;

#[test]
fn it_changes_nothing_until_a_slider_moves_and_then_only_that_field() {
    for has_own_egui in [false, true] {
        let (mut canvas, path) = with_panel(has_own_egui);
        let other = canvas.spawn(WidePath::new(LINE).with_height(0.25));
        let (before, changed) = (canvas.path(path).clone(), canvas.path(path).last_changed());
        offscreen::settle(&mut canvas.app).unwrap();
        assert_eq!(canvas.path(path).last_changed(), changed);

        slide(&mut canvas, "Width", 270.0);
        let width = canvas.path(path).width;
        assert!(width > 1.5, "{width}");
        assert_eq!(*canvas.path(path), before.with_width(width));
        assert_eq!(*canvas.path(other), WidePath::new(LINE).with_height(0.25).with_width(width));
    }
}

#[test]
fn width_scales_and_height_shifts_all_paths_and_their_differences_stay() {
    let (mut canvas, road) = with_panel(false);
    let marking = canvas.spawn(WidePath::new(LINE).with_width(0.125).with_height(0.5));
    let sizes = |canvas: &mut Canvas| {
        [road, marking].map(|path| vec2(canvas.path(path).width, canvas.path(path).height))
    };
    let first = sizes(&mut canvas);
    for x in [0.0, 400.0, 220.0] {
        let before = sizes(&mut canvas);
        slide(&mut canvas, "Width", x);
        slide(&mut canvas, "Height", x);
        let [road, marking] = sizes(&mut canvas);
        assert!(road.cmpne(before[0]).all(), "{road}");
        assert!((road.x / marking.x - 8.0).abs() < 1e-4 && (marking.y - road.y - 0.5).abs() < 1e-5);
    }
    let (before, value) = (sizes(&mut canvas), egui::pos2(320.0, find(&mut canvas, "Width").y));
    retype(&mut canvas, value, "0");
    feed(&mut canvas, [true, false].map(|pressed| key(egui::Key::Enter, default(), pressed)));
    assert_eq!(sizes(&mut canvas), before, "a width of 0 has no proportions");
    (0..6).for_each(|_| press(&mut canvas, "Undo"));
    assert_eq!(sizes(&mut canvas), first);
}

#[test]
fn the_heading_names_what_is_edited_and_a_control_says_when_paths_disagree() {
    let (mut canvas, _) = with_panel(false);
    let lane =
        canvas.spawn((WidePath::new(LINE).with_width(0.5), Name::new("Lane"), PathFeather(0.1)));
    press(&mut canvas, "Looks");
    let row_of = |canvas: &mut Canvas, label| find(canvas, label).y;
    assert!((row_of(&mut canvas, "mixed") - row_of(&mut canvas, "Width")).abs() < 3.0);
    let all = page(&mut canvas);
    assert!(all.contains("All 2 paths") && all.contains("Feather (on 1)"), "{all}");
    assert_eq!(all.matches("mixed").count(), 1);

    settings(&mut canvas).selected = Some(lane);
    let one = page(&mut canvas);
    assert!(one.contains("Lane") && !one.contains("mixed"), "{one}");
    press(&mut canvas, "Select all");
    assert_eq!(settings(&mut canvas).selected, None);
}

#[test]
fn a_marked_path_is_neither_listed_nor_edited_nor_selected() {
    let (mut canvas, _) = with_panel(false);
    let ring = WidePath::new([vec2(5.0, 5.0)]);
    let unit = canvas.spawn((NotInPathPanel, Transform::IDENTITY, Visibility::default()));
    let rings =
        [canvas.spawn((ring.clone(), NotInPathPanel)), canvas.spawn((ring.clone(), ChildOf(unit)))];
    canvas.spawn(WidePath::new(LINE));
    assert!(page(&mut canvas).contains("All 2 paths"));
    slide(&mut canvas, "Width", 150.0);
    settings(&mut canvas).edit_in_scene = true;
    let at = on_screen(&mut canvas, vec2(5.0, 5.0));
    click(&mut canvas, at);
    assert_eq!(settings(&mut canvas).selected, None);
    assert!(rings.iter().all(|&path| *canvas.path(path) == ring));
}

#[test]
fn nothing_is_cut_off_in_a_small_window() {
    let (mut canvas, path) = with_panel(false);
    let looks =
        (PathMotion::comet(2.0, 1.0), PathDashes::default(), PathMarks::end(PathMark::ARROW));
    canvas.entity(path).insert((
        looks,
        PathWidths(vec![1.0; 6]),
        Name::new("A long name ".repeat(9)),
    ));
    press(&mut canvas, "Looks");
    press(&mut canvas, "Stroke");
    canvas.target = offscreen::target(&mut canvas.app, uvec2(320, 1400));
    canvas.set_camera(offscreen::camera(&canvas.target));
    let texts = texts(&mut canvas);
    let cut: Vec<_> = texts
        .iter()
        .filter(|(_, place)| place.is_positive() && !(0.0..=308.0).contains(&place.right()))
        .collect();
    assert!(texts.len() > 60 && cut.is_empty(), "{cut:?} of {}", texts.len());
}

#[test]
fn each_look_is_switched_on_and_off_and_undone() {
    let (mut canvas, path) = with_panel(false);
    press(&mut canvas, "Looks");
    let count = |canvas: &mut Canvas| canvas.entity(path).archetype().component_count();
    let bare = count(&mut canvas);
    for look in [
        "Trim",
        "Fade",
        "Motion",
        "Colour change",
        "Width per point",
        "Colour per point",
        "Dashes",
        "Chevrons",
        "Image",
        "Outline",
        "Feather",
        "Least width on screen",
        "Marks",
        "Waypoints",
        "Lit",
        "Seen through things",
    ] {
        for (label, is_on) in [(look, true), (look, false), ("Undo", true), ("Undo", false)] {
            press(&mut canvas, label);
            assert_eq!(count(&mut canvas) > bare, is_on, "{look} after {label}");
        }
    }
    press(&mut canvas, "Feather");
    slide(&mut canvas, "Distance", 400.0);
    assert_eq!(canvas.entity(path).get(), Some(&PathFeather(1.0)));
}

#[test]
fn it_outlives_the_first_camera() {
    let (mut canvas, _) = with_panel(false);
    canvas.spawn((Window::default(), PrimaryWindow));
    canvas.app.world_mut().despawn(canvas.camera);
    canvas.step();
    let camera = canvas.spawn(Camera3d::default());
    canvas.step();
    assert!(canvas.entity(camera).contains::<PrimaryEguiContext>());
}

#[test]
fn it_is_on_the_window_when_the_first_camera_is_inactive_a_minimap_or_draws_to_an_image() {
    let (mut canvas, _) = with_panel(false);
    canvas.spawn((Window::default(), PrimaryWindow));
    let corner = Viewport { physical_size: UVec2::splat(100), ..default() };
    let firsts = [
        (Camera::default(), RenderTarget::from(canvas.target.clone())),
        (Camera { is_active: false, ..default() }, default()),
        (Camera { viewport: Some(corner), order: 1, ..default() }, default()),
    ];
    for first in firsts {
        canvas.entity(canvas.camera).despawn();
        let first = canvas.spawn((Camera3d::default(), first));
        canvas.step();
        let second = canvas.spawn(Camera3d::default());
        assert!(page(&mut canvas).contains("Width"));
        assert!(canvas.entity(second).contains::<PrimaryEguiContext>());
        canvas.entity(first).despawn();
        canvas.camera = second;
    }
}

#[test]
fn a_typed_number_counts_once_it_is_entered_and_an_unedited_one_changes_nothing() {
    let (mut canvas, wide) = with_panel(false);
    canvas.entity(wide).insert((WidePath::new(LINE).with_width(2.0), PathFeather(0.123_456)));
    let thin = canvas.spawn((WidePath::new(LINE), PathFeather(0.5)));
    let enter = [true, false].map(|pressed| key(egui::Key::Enter, default(), pressed));
    let value_of = |canvas: &mut Canvas, label| egui::pos2(320.0, find(canvas, label).y);
    press(&mut canvas, "Looks");
    let feather = value_of(&mut canvas, "Distance");
    click(&mut canvas, feather);
    feed(&mut canvas, enter.clone());
    let feathers = [wide, thin].map(|path| canvas.entity(path).get::<PathFeather>().unwrap().0);
    assert_eq!(feathers, [0.123_456, 0.5]);

    let width = value_of(&mut canvas, "Width");
    retype(&mut canvas, width, "0.5");
    feed(&mut canvas, enter);
    assert_eq!([wide, thin].map(|path| canvas.path(path).width), [0.5, 0.25]);
}

#[test]
fn a_context_that_the_game_placed_stays_where_it_is() {
    let (mut canvas, _) = with_panel(false);
    canvas.spawn((Window::default(), PrimaryWindow));
    canvas.entity(canvas.camera).despawn();
    let own = canvas.spawn((offscreen::camera(&canvas.target), PrimaryEguiContext));
    canvas.spawn(Camera3d::default());
    offscreen::settle(&mut canvas.app).unwrap();
    assert!(canvas.entity(own).contains::<PrimaryEguiContext>());
}
