//! The panel, driven through egui's input.

use bevy::{
    camera::RenderTarget,
    ecs::entity_disabling::Disabled,
    picking::{
        hover::HoverMap,
        pointer::{Location, PointerId, PointerLocation},
    },
    prelude::*,
    window::PrimaryWindow,
};
use bevy_egui::{
    EguiContext, EguiFullOutput, EguiInput, EguiPlugin, EguiPostUpdateSet, EguiPreUpdateSet,
    PrimaryEguiContext,
    egui::{self, PointerButton::Primary},
};
use bevy_wide_path::{PathFile, WidePathPanel, prelude::*};

use crate::{canvas::*, offscreen, shapes::*};

#[derive(Resource, Default)]
struct Pointer(Vec<egui::Event>);

fn feed_pointer(mut pointer: ResMut<Pointer>, mut input: Single<&mut EguiInput>) {
    input.events.append(&mut pointer.0);
}

#[derive(Resource, Default)]
struct Texts(Vec<(String, egui::Pos2)>);

fn read_texts(output: Single<&EguiFullOutput>, mut texts: ResMut<Texts>) {
    let shapes = output.0.iter().flat_map(|output| &output.shapes);
    texts.0 = shapes
        .filter_map(|clipped| match &clipped.shape {
            egui::Shape::Text(text) => {
                Some((text.galley.text().into(), text.visual_bounding_rect().center()))
            }
            _ => None,
        })
        .collect();
}

fn with_panel(has_own_egui: bool) -> (Canvas, Entity) {
    let mut canvas = Canvas::with(offscreen::no_op_device(), |app| {
        if has_own_egui {
            app.add_plugins(EguiPlugin::default());
        }
        let feed =
            feed_pointer.after(EguiPreUpdateSet::ProcessInput).before(EguiPreUpdateSet::BeginPass);
        app.add_plugins((WidePathPanelPlugin, WidePathPickingPlugin))
            .init_resource::<Pointer>()
            .init_resource::<Texts>()
            .add_systems(
                PostUpdate,
                read_texts
                    .after(EguiPostUpdateSet::EndPass)
                    .before(EguiPostUpdateSet::ProcessOutput),
            )
            .add_systems(PreUpdate, feed);
    });
    canvas.target = offscreen::target(&mut canvas.app, uvec2(1400, 900));
    canvas.set_camera(offscreen::camera(&canvas.target));
    canvas
        .entity(canvas.camera)
        .get_mut::<EguiContext>()
        .unwrap()
        .get_mut()
        .all_styles_mut(|style| style.animation_time = 0.0);
    let path = canvas.spawn(WidePath::new(ZIGZAG).with_color(Color::oklch(0.7, 0.1, 20.0)));
    offscreen::settle(&mut canvas.app).unwrap();
    (canvas, path)
}

fn feed(canvas: &mut Canvas, events: impl IntoIterator<Item = egui::Event>) {
    for event in events {
        canvas.app.world_mut().resource_mut::<Pointer>().0.push(event);
        canvas.step();
        canvas.step();
    }
}

fn button(pos: egui::Pos2, button: egui::PointerButton, pressed: bool) -> egui::Event {
    egui::Event::PointerButton { pos, button, pressed, modifiers: default() }
}

fn click_with(canvas: &mut Canvas, pos: egui::Pos2, which: egui::PointerButton) {
    feed(
        canvas,
        [egui::Event::PointerMoved(pos), button(pos, which, true), button(pos, which, false)],
    );
}

fn click(canvas: &mut Canvas, pos: egui::Pos2) {
    click_with(canvas, pos, Primary);
}

/// Returns whether egui told the game's camera and picking to keep still throughout.
fn drag(canvas: &mut Canvas, from: egui::Pos2, to: egui::Pos2) -> bool {
    feed(canvas, [egui::Event::PointerMoved(from)]);
    let steps = [
        button(from, Primary, true),
        egui::Event::PointerMoved(from.lerp(to, 0.5)),
        egui::Event::PointerMoved(to),
    ];
    let is_held = steps.map(|step| {
        feed(canvas, [step]);
        canvas
            .entity(canvas.camera)
            .get_mut::<EguiContext>()
            .unwrap()
            .get_mut()
            .egui_wants_pointer_input()
    });
    feed(canvas, [button(to, Primary, false)]);
    is_held == [true; 3]
}

/// Every text in the panel, with its middle.
fn texts(canvas: &mut Canvas) -> Vec<(String, egui::Pos2)> {
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.app.world().resource::<Texts>().0.clone()
}

fn press(canvas: &mut Canvas, label: &str) {
    let (_, at) = texts(canvas)
        .into_iter()
        .find(|(text, _)| text == label)
        .unwrap_or_else(|| panic!("no {label}"));
    click(canvas, at);
}

fn on_screen(canvas: &mut Canvas, point: Vec2) -> egui::Pos2 {
    let camera = canvas.entity(canvas.camera);
    let at = camera
        .get::<Camera>()
        .unwrap()
        .world_to_viewport(camera.get().unwrap(), point.extend(0.0).xzy());
    at.unwrap().to_array().into()
}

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
    let mut states = vec![state(&mut canvas)];
    click(&mut canvas, corner);
    assert_eq!(canvas.app.world().resource::<WidePathPanel>().selected, Some(path));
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
    assert!(drag(&mut canvas, egui::pos2(200.0, 170.0), egui::pos2(600.0, 400.0)));
}

#[test]
fn no_path_is_picked_under_the_panel_or_during_a_drag_from_its_background() {
    let (mut canvas, path) = with_panel(false);
    // egui holds back only the pointers of a window.
    let window = canvas.spawn((Window::default(), PrimaryWindow));
    let eye = canvas.entity(canvas.camera).take::<Transform>().unwrap();
    canvas.entity(canvas.camera).despawn();
    canvas.camera = canvas.spawn((Camera3d::default(), eye));
    canvas.path(path).width = 100.0;
    offscreen::settle(&mut canvas.app).unwrap();

    let finger = canvas.spawn(PointerId::Touch(0));
    let target = RenderTarget::default().normalize(Some(window)).unwrap();
    let mut is_picked_after = |at: egui::Pos2, pressed: Option<bool>| {
        let location = Location { target: target.clone(), position: vec2(at.x, at.y) };
        canvas.entity(finger).insert(PointerLocation::new(location));
        let press = pressed.map(|pressed| button(at, Primary, pressed));
        feed(&mut canvas, [egui::Event::PointerMoved(at)].into_iter().chain(press));
        // bevy_egui tells picking of a pointer up to two frames after it moves.
        canvas.step();
        canvas.app.world().resource::<HoverMap>()[&PointerId::Touch(0)].contains_key(&path)
    };
    let (background, scene) = (egui::pos2(200.0, 170.0), egui::pos2(700.0, 500.0));
    let steps = [(scene, None), (background, None), (background, Some(true)), (scene, None)];
    assert_eq!(
        steps.map(|(at, pressed)| is_picked_after(at, pressed)),
        [true, false, false, false]
    );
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
    let (_, label) = texts(&mut canvas).into_iter().find(|(text, _)| text == "Distance").unwrap();
    drag(&mut canvas, egui::pos2(100.0, label.y), egui::pos2(400.0, label.y));
    assert_eq!(canvas.entity(path).get(), Some(&PathFeather(1.0)));
}

#[test]
fn a_drawn_path_is_saved_and_no_other_work_is_lost() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("mine.paths.json");
    let (mut canvas, path) = with_panel(false);
    canvas.entity(path).despawn();
    press(&mut canvas, "Draw");
    for point in CORNER.map(|point| on_screen(&mut canvas, point)) {
        click(&mut canvas, point);
    }
    press(&mut canvas, "File");
    press(&mut canvas, "saved.paths.json");
    feed(&mut canvas, [egui::Event::Text(file.display().to_string())]);
    let save = |canvas: &mut Canvas| {
        press(canvas, "Save");
        texts(canvas).into_iter().map(|(text, _)| text).collect::<String>()
    };

    std::fs::create_dir(&file).unwrap();
    assert!(save(&mut canvas).contains("is not saved"));
    std::fs::remove_dir(&file).unwrap();
    std::fs::write(&file, "notes").unwrap();
    assert!(save(&mut canvas).contains("Save again to replace it"));
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "notes");
    std::fs::write(&file, "later notes").unwrap();
    let held = [false, true, true].map(|repeat| egui::Event::Key {
        key: egui::Key::S,
        physical_key: None,
        pressed: true,
        repeat,
        modifiers: egui::Modifiers::COMMAND,
    });
    feed(&mut canvas, held);
    assert_eq!(std::fs::read_to_string(&file).unwrap(), "later notes");
    assert!(save(&mut canvas).contains("Saved 1 path"));
    let saved: serde_json::Value = serde_json::from_slice(&std::fs::read(&file).unwrap()).unwrap();
    let points: Vec<[f32; 2]> =
        serde_json::from_value(saved["paths"][0]["points"].clone()).unwrap();
    assert_eq!(
        points.into_iter().map(|point| Vec2::from(point).round()).collect::<Vec<_>>(),
        CORNER
    );
}

#[test]
fn saving_a_loaded_file_keeps_its_disabled_paths_and_their_entities_and_updates_the_asset() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("roads.paths.json");
    std::fs::write(
        &file,
        r#"{"credit": "me", "paths": [{"points": [[1, 2]]}, {"points": [[3, 4]]}]}"#,
    )
    .unwrap();
    let (mut canvas, _) = with_panel(false);
    let handle: Handle<PathFile> = canvas
        .app
        .world()
        .resource::<AssetServer>()
        .load_builder()
        .override_unapproved()
        .load(file.clone());
    let root = canvas.spawn(PathFileRoot(handle.clone()));
    (0..2000)
        .find(|_| (canvas.step(), canvas.entity(root).contains::<Children>()).1)
        .expect("it never loaded");
    let paths = canvas.entity(root).get::<Children>().unwrap().to_vec();
    canvas.entity(paths[0]).insert(Disabled);
    canvas.path(paths[1]).width = 7.0;
    press(&mut canvas, "Save");

    let saved = std::fs::read_to_string(&file).unwrap();
    assert!(
        ["me", "[[1.0,2.0]]", r#""width":7.0"#].iter().all(|part| saved.contains(part)),
        "{saved}"
    );
    assert_eq!(
        canvas.app.world().resource::<Assets<PathFile>>().get(&handle).unwrap().to_text().unwrap(),
        saved
    );
    assert_eq!(canvas.entity(root).get::<Children>().unwrap().to_vec(), paths);
}

#[test]
fn it_changes_nothing_until_a_slider_moves_and_then_only_that_field() {
    for has_own_egui in [false, true] {
        let (mut canvas, path) = with_panel(has_own_egui);
        let other = canvas.spawn(WidePath::new(LINE).with_height(0.25));
        let (before, changed) = (canvas.path(path).clone(), canvas.path(path).last_changed());
        offscreen::settle(&mut canvas.app).unwrap();
        assert_eq!(canvas.path(path).last_changed(), changed);

        click(&mut canvas, egui::pos2(180.0, 60.0));
        let width = canvas.path(path).width;
        assert!(width > 1.5, "{width}");
        assert_eq!(*canvas.path(path), before.with_width(width));
        assert_eq!(*canvas.path(other), WidePath::new(LINE).with_height(0.25).with_width(width));
    }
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
