//! 20,000 dots, each with its own colour and phase, in one draw and with no CPU work.

#[path = "shared/stage.rs"]
mod stage;

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, WidePathPlugin, stage::plugin))
        .add_systems(Startup, spawn_dots)
        .run()
}

fn spawn_dots(mut commands: Commands) {
    const GOLDEN_ANGLE: f32 = 2.399_963;
    let seeds: Vec<Vec2> = (0..20_000)
        .map(|seed| Vec2::from_angle(seed as f32 * GOLDEN_ANGLE) * (seed as f32).sqrt())
        .collect();
    commands.spawn((
        // With no width there is no line, and the dots stand alone.
        WidePath::new(&seeds).with_width(0.0),
        PathWaypoints {
            radius: 0.5,
            swell: 0.6,
            colors: seeds
                .iter()
                .map(|seed| Color::oklch(0.8, 0.15, seed.to_angle().to_degrees()))
                .collect(),
            phases: seeds.iter().map(|seed| -seed.length() / 40.0).collect(),
            ..default()
        },
    ));
}
