//! Editing in the scene, and who gets a press or a key.

use bevy::{
    camera::RenderTarget,
    picking::{
        hover::HoverMap,
        pointer::{Location, PointerId, PointerLocation},
    },
};

use super::*;

#[test]
fn points_are_dragged_added_and_deleted_with_their_lists_and_all_is_undone_and_redone() {
    let (mut canvas, path) = with_panel(false);
    canvas.entity(path).insert((WidePath::new(CORNER), PathWidths(vec![1.0, 2.0, 3.0])));
    let state = |canvas: &mut Canvas| {
        let points =
            canvas.path(path).points().iter().map(|point| point.xz().round()).collect::<Vec<_>>();
        (points, canvas.entity(path).get::<PathWidths>().unwrap().0.clone())
    };
    let [start, corner, middle, moved, pulled] =
        [CORNER[0], CORNER[1], vec2(2.0, 1.0), vec2(2.0, -5.0), vec2(6.0, 1.0)]
            .map(|point| on_screen(&mut canvas, point));
    settings(&mut canvas).edit_in_scene = true;
    let mut states = vec![state(&mut canvas)];
    click(&mut canvas, corner);
    assert_eq!(settings(&mut canvas).selected, Some(path));
    assert!(drag(&mut canvas, middle, pulled));
    states.push(state(&mut canvas));
    assert!(drag(&mut canvas, corner, moved));
    states.push(state(&mut canvas));
    click_with(&mut canvas, start, egui::PointerButton::Secondary);
    states.push(state(&mut canvas));
    assert_eq!(states[3], (vec![vec2(2.0, -5.0), vec2(6.0, 1.0), CORNER[2]], vec![2.0, 2.5, 3.0]));

    // What the game changes meanwhile is not the editor's to undo.
    canvas.path(path).height = 0.5;
    for (label, index) in
        [("Undo", 2), ("Undo", 1), ("Undo", 0), ("Redo", 1), ("Redo", 2), ("Redo", 3)]
    {
        press(&mut canvas, label);
        assert_eq!((state(&mut canvas), canvas.path(path).height), (states[index].clone(), 0.5));
    }
}

#[test]
fn a_drag_from_its_background_is_the_panels_and_one_in_the_scene_is_the_games() {
    let (mut canvas, _) = with_panel(false);
    assert!(!drag(&mut canvas, egui::pos2(600.0, 100.0), egui::pos2(700.0, 500.0)));
    assert!(drag(&mut canvas, BACKGROUND, egui::pos2(600.0, 400.0)));
}

/// Whether picking has the pointer over `path` after each step: a move, and perhaps a press or release.
fn picked_after<const N: usize>(
    canvas: &mut Canvas,
    window: Entity,
    path: Entity,
    steps: [(egui::Pos2, Option<bool>); N],
) -> [bool; N] {
    let finger = canvas.spawn(PointerId::Touch(0));
    let target = RenderTarget::default().normalize(Some(window)).unwrap();
    let picked = steps.map(|(at, pressed)| {
        let location = Location { target: target.clone(), position: vec2(at.x, at.y) };
        canvas.entity(finger).insert(PointerLocation::new(location));
        let press = pressed.map(|pressed| button(at, Primary, pressed));
        feed(canvas, [egui::Event::PointerMoved(at)].into_iter().chain(press));
        canvas.app.world().resource::<HoverMap>()[&PointerId::Touch(0)].contains_key(&path)
    });
    canvas.entity(finger).despawn();
    picked
}

#[test]
fn no_path_is_picked_under_the_panel_or_during_a_drag_from_its_background() {
    let (mut canvas, path) = with_panel(false);
    // egui holds back only the pointers of a window.
    let window = move_to_a_window(&mut canvas);
    canvas.path(path).width = 100.0;
    let scene = egui::pos2(700.0, 500.0);
    let steps = [(scene, None), (BACKGROUND, None), (BACKGROUND, Some(true)), (scene, None)];
    assert_eq!(picked_after(&mut canvas, window, path, steps), [true, false, false, false]);
}

#[test]
fn a_press_that_the_editor_takes_does_not_reach_the_game() {
    let (mut canvas, path) = with_panel(false);
    let window = move_to_a_window(&mut canvas);
    let ground = canvas
        .spawn((WidePath::new([Vec2::ZERO]).with_width(100.0).with_layer(-1), NotInPathPanel));
    settings(&mut canvas).edit_in_scene = true;
    let [on_path, on_handle] = [vec2(-7.0, 3.0), ZIGZAG[1]].map(|at| on_screen(&mut canvas, at));
    let is_kept_from_game = |canvas: &mut Canvas, at: egui::Pos2| {
        let steps = [(at, None), (at, Some(true)), (at, Some(false))];
        let picked = [path, ground].map(|entity| picked_after(canvas, window, entity, steps));
        let is_told = drag(canvas, at, at);
        assert_eq!(is_told, picked == [[false; 3]; 2], "{picked:?}");
        is_told
    };
    assert!(!is_kept_from_game(&mut canvas, EMPTY_SCENE));
    assert!(is_kept_from_game(&mut canvas, on_path));
    assert_eq!(settings(&mut canvas).selected, Some(path));
    assert!(is_kept_from_game(&mut canvas, on_handle));
    press(&mut canvas, "Draw");
    assert!(is_kept_from_game(&mut canvas, EMPTY_SCENE));
    let drawn = settings(&mut canvas).selected.unwrap();
    assert_eq!(canvas.path(drawn).points().len(), 3);
}

#[test]
fn a_press_that_the_game_has_had_is_not_the_editors_too() {
    let (mut canvas, _) = with_panel(false);
    settings(&mut canvas).edit_in_scene = true;
    feed(&mut canvas, [egui::Event::PointerMoved(EMPTY_SCENE)]);
    let at = on_screen(&mut canvas, ZIGZAG[1]);
    // The pointer lands and presses in one frame, so the game had no warning.
    feed(&mut canvas, [true, false].map(|pressed| button(at, Primary, pressed)));
    assert_eq!(settings(&mut canvas).selected, None);
}

#[test]
fn an_arrow_that_a_click_spawns_leaves_the_selection_alone() {
    let (mut canvas, path) = with_panel(false);
    settings(&mut canvas).selected = Some(path);
    for (edit_in_scene, target) in [(false, vec2(5.0, 5.0)), (true, vec2(8.0, -5.0))] {
        settings(&mut canvas).edit_in_scene = edit_in_scene;
        let at = on_screen(&mut canvas, target);
        feed(&mut canvas, [egui::Event::PointerMoved(at)]);
        assert!(!canvas.app.world().resource::<EguiWantsInput>().wants_any_pointer_input());
        canvas.spawn(WidePath::new([target]));
        feed(&mut canvas, [true, false].map(|pressed| button(at, Primary, pressed)));
        assert_eq!(settings(&mut canvas).selected, Some(path));
    }
}

#[test]
fn shortcuts_work_only_over_the_open_panel_or_while_editing_in_the_scene() {
    let (mut canvas, path) = with_panel(false);
    let shortcuts_work = |canvas: &mut Canvas, at| {
        let width = canvas.path(path).width;
        feed(canvas, [egui::Event::PointerMoved(at)]);
        ctrl(canvas, egui::Key::Z);
        let has_undone = canvas.path(path).width != width;
        ctrl(canvas, egui::Key::Y);
        ctrl(canvas, egui::Key::S);
        let has_asked = page(canvas).contains("Save paths");
        has_asked.then(|| press(canvas, "Cancel"));
        assert_eq!((has_undone, canvas.path(path).width), (has_asked, width));
        has_asked
    };
    slide(&mut canvas, "Width", 270.0);
    assert!(shortcuts_work(&mut canvas, BACKGROUND));
    assert!(!shortcuts_work(&mut canvas, EMPTY_SCENE));
    press(&mut canvas, "Edit in scene");
    assert!(shortcuts_work(&mut canvas, EMPTY_SCENE));
    press(&mut canvas, "Edit in scene");

    let arrow = egui::pos2(28.0, find(&mut canvas, "Wide paths (unsaved)").y);
    click(&mut canvas, arrow);
    assert_eq!(page(&mut canvas), "Wide paths (unsaved)\n");
    assert!(!shortcuts_work(&mut canvas, arrow));
}

#[test]
#[cfg(target_os = "linux")]
fn dragging_a_point_of_a_million_keeps_only_that_point_in_the_history() {
    let (mut canvas, path) = with_panel(false);
    let far_off = (0..1_000_000).map(|step| vec2(100.0 + step as f32, 0.0));
    let original = WidePath::new(CORNER.into_iter().chain(far_off));
    canvas.entity(path).insert(original.clone());
    *settings(&mut canvas) =
        WidePathPanel { selected: Some(path), edit_in_scene: true, ..default() };
    offscreen::settle(&mut canvas.app).unwrap();
    let places = [CORNER[1], vec2(4.0, -5.0)].map(|at| on_screen(&mut canvas, at));
    let mut resident = Vec::new();
    for turn in 0..50 {
        assert!(drag(&mut canvas, places[turn % 2], places[1 - turn % 2]));
        assert_eq!(canvas.path(path).points()[1].x.round(), [4.0, 2.0][turn % 2]);
        resident.push(crate::endurance::resident_kilobytes());
    }
    // Other tests share the process, so this allows for far more than a point, and less than a list.
    let mut growth: Vec<_> =
        resident.array_windows().map(|&[before, after]| after.saturating_sub(before)).collect();
    growth.sort_unstable();
    assert!(growth[25] < 1000, "{growth:?}");
    (0..50).for_each(|_| ctrl(&mut canvas, egui::Key::Z));
    assert!(*canvas.path(path) == original);
}
