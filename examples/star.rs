//! A glowing comet with a ring at its head runs round a five-pointed star, fading behind it.

#[path = "shared/stage.rs"]
mod stage;

use core::f32::consts::TAU;

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, WidePathPlugin, stage::plugin))
        .add_systems(Startup, spawn_star)
        .run()
}

fn spawn_star(mut commands: Commands) {
    let tips = (0..5).map(|tip| Vec2::from_angle(TAU * (0.4 * tip as f32 - 0.25)) * 10.0);
    let star = WidePath::new(tips).with_closed(true).with_width(0.4);
    let tail = star.length() * 0.6;

    commands.spawn(star.clone().with_color(Color::WHITE.with_alpha(0.03)));
    commands.spawn((
        star.with_color(LinearRgba::rgb(8.0, 3.0, 0.4)).with_layer(1),
        PathMotion::comet(tail, 20.0).with_looping(true),
        PathFade { start: tail, end: 0.0 },
        PathMarks::end(PathMark::RING),
    ));
}
