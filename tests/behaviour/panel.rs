//! The panel, driven through egui's input.

mod controls;
mod copying;
mod editing;
mod saving;

use bevy::{prelude::*, window::PrimaryWindow};
use bevy_egui::{
    EguiContext, EguiFullOutput, EguiInput, EguiPlugin, EguiPostUpdateSet, EguiPreUpdateSet,
    egui::{self, PointerButton::Primary},
    input::EguiWantsInput,
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, offscreen, shapes::*};

/// A place on the panel where no control is, and one in the scene where no path is.
const BACKGROUND: egui::Pos2 = egui::pos2(250.0, 215.0);
const EMPTY_SCENE: egui::Pos2 = egui::pos2(1200.0, 80.0);

#[derive(Resource, Default)]
struct Pointer(Vec<egui::Event>);

fn feed_pointer(mut pointer: ResMut<Pointer>, mut input: Single<&mut EguiInput>) {
    input.events.append(&mut pointer.0);
}

/// What egui last showed, and last put on the clipboard.
#[derive(Resource, Default)]
struct Output {
    texts: Vec<(String, egui::Rect)>,
    copied: String,
}

fn read_output(mut full: Single<&mut EguiFullOutput>, mut output: ResMut<Output>) {
    let Some(full) = &mut full.0 else { return };
    let texts = full.shapes.iter().filter_map(|clipped| match &clipped.shape {
        egui::Shape::Text(text) => Some((text.galley.text().into(), text.visual_bounding_rect())),
        _ => None,
    });
    output.texts = texts.collect();
    for command in full.platform_output.commands.drain(..) {
        if let egui::OutputCommand::CopyText(text) = command {
            output.copied = text;
        }
    }
}

fn with_panel(has_own_egui: bool) -> (Canvas, Entity) {
    with_panel_and(has_own_egui, AssetPlugin::default())
}

fn with_panel_and(has_own_egui: bool, assets: AssetPlugin) -> (Canvas, Entity) {
    let plugins = offscreen::plugins(offscreen::no_op_device()).set(assets);
    let mut canvas = Canvas::with_plugins(plugins, |app| {
        if has_own_egui {
            app.add_plugins(EguiPlugin::default());
        }
        let feed =
            feed_pointer.after(EguiPreUpdateSet::ProcessInput).before(EguiPreUpdateSet::BeginPass);
        let read =
            read_output.after(EguiPostUpdateSet::EndPass).before(EguiPostUpdateSet::ProcessOutput);
        app.add_plugins((WidePathPanelPlugin, WidePathPickingPlugin))
            .init_resource::<Pointer>()
            .init_resource::<Output>()
            .add_systems(PostUpdate, read)
            .add_systems(PreUpdate, feed);
    });
    canvas.target = offscreen::target(&mut canvas.app, uvec2(1400, 900));
    canvas.set_camera(offscreen::camera(&canvas.target));
    let egui = canvas.entity(canvas.camera).get_mut::<EguiContext>().unwrap().get_mut().clone();
    egui.all_styles_mut(|style| style.animation_time = 0.0);
    // The first, small target has pushed the panel into the corner.
    egui.memory_mut(egui::Memory::reset_areas);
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

/// Returns whether the game was told to keep still throughout, from before the press.
fn drag(canvas: &mut Canvas, from: egui::Pos2, to: egui::Pos2) -> bool {
    let steps = [
        egui::Event::PointerMoved(from),
        button(from, Primary, true),
        egui::Event::PointerMoved(from.lerp(to, 0.5)),
        egui::Event::PointerMoved(to),
    ];
    let is_held = steps.map(|step| {
        feed(canvas, [step]);
        canvas.app.world().resource::<EguiWantsInput>().wants_pointer_input()
    });
    feed(canvas, [button(to, Primary, false)]);
    is_held == [true; 4]
}

fn key(key: egui::Key, modifiers: egui::Modifiers, pressed: bool) -> egui::Event {
    egui::Event::Key { key, physical_key: None, pressed, repeat: false, modifiers }
}

fn ctrl(canvas: &mut Canvas, letter: egui::Key) {
    feed(canvas, [true, false].map(|pressed| key(letter, egui::Modifiers::COMMAND, pressed)));
}

/// Every text that egui shows, with its place.
fn texts(canvas: &mut Canvas) -> Vec<(String, egui::Rect)> {
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.app.world().resource::<Output>().texts.clone()
}

/// Every text that egui shows, a line each.
fn page(canvas: &mut Canvas) -> String {
    texts(canvas).into_iter().map(|(text, _)| text + "\n").collect()
}

/// The middle of the topmost text that reads `label`.
#[track_caller]
fn find(canvas: &mut Canvas, label: &str) -> egui::Pos2 {
    let texts = texts(canvas);
    let found = texts.iter().rfind(|(text, _)| text == label);
    found.unwrap_or_else(|| panic!("no {label} in {texts:?}")).1.center()
}

#[track_caller]
fn press(canvas: &mut Canvas, label: &str) {
    let at = find(canvas, label);
    click(canvas, at);
}

/// Drags the slider beside `label` to this `x` on screen.
#[track_caller]
fn slide(canvas: &mut Canvas, label: &str, x: f32) {
    let y = find(canvas, label).y;
    drag(canvas, egui::pos2(180.0, y), egui::pos2(x, y));
}

/// Replaces the text of the field at `at`.
fn retype(canvas: &mut Canvas, at: egui::Pos2, text: &str) {
    click(canvas, at);
    ctrl(canvas, egui::Key::A);
    feed(canvas, text.chars().map(|letter| egui::Event::Text(letter.into())));
}

fn settings(canvas: &mut Canvas) -> Mut<'_, WidePathPanel> {
    canvas.app.world_mut().resource_mut()
}

/// Swaps the camera for one that draws to a window, and returns the window.
fn move_to_a_window(canvas: &mut Canvas) -> Entity {
    let window = canvas.spawn((Window::default(), PrimaryWindow));
    let eye = canvas.entity(canvas.camera).take::<Transform>().unwrap();
    canvas.entity(canvas.camera).despawn();
    canvas.camera = canvas.spawn((Camera3d::default(), eye));
    offscreen::settle(&mut canvas.app).unwrap();
    window
}

fn on_screen(canvas: &mut Canvas, point: Vec2) -> egui::Pos2 {
    let camera = canvas.entity(canvas.camera);
    let at = camera
        .get::<Camera>()
        .unwrap()
        .world_to_viewport(camera.get().unwrap(), point.extend(0.0).xzy());
    at.unwrap().to_array().into()
}
