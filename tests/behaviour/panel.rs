//! The panel, driven through egui's input.

use bevy::{prelude::*, window::PrimaryWindow};
use bevy_egui::{EguiInput, EguiPlugin, EguiPreUpdateSet, PrimaryEguiContext, egui};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, offscreen, shapes::*};

#[derive(Resource, Default)]
struct Pointer(Vec<egui::Event>);

fn feed_pointer(mut pointer: ResMut<Pointer>, mut input: Single<&mut EguiInput>) {
    input.events.append(&mut pointer.0);
}

fn with_panel(has_own_egui: bool) -> (Canvas, Entity) {
    let mut canvas = Canvas::with(offscreen::no_op_device(), |app| {
        if has_own_egui {
            app.add_plugins(EguiPlugin::default());
        }
        let feed =
            feed_pointer.after(EguiPreUpdateSet::ProcessInput).before(EguiPreUpdateSet::BeginPass);
        app.add_plugins(WidePathPanelPlugin)
            .init_resource::<Pointer>()
            .add_systems(PreUpdate, feed);
    });
    canvas.target = offscreen::target(&mut canvas.app, uvec2(800, 600));
    canvas.set_camera(offscreen::camera(&canvas.target));
    let path = canvas.spawn(WidePath::new(ZIGZAG).with_color(Color::oklch(0.7, 0.1, 20.0)));
    offscreen::settle(&mut canvas.app).unwrap();
    (canvas, path)
}

fn click(canvas: &mut Canvas, pos: egui::Pos2) {
    let button = |pressed| egui::Event::PointerButton {
        pos,
        button: egui::PointerButton::Primary,
        pressed,
        modifiers: default(),
    };
    for event in [egui::Event::PointerMoved(pos), button(true), button(false)] {
        canvas.app.world_mut().resource_mut::<Pointer>().0.push(event);
        canvas.step();
    }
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
