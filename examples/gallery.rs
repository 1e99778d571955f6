//! Every look side by side. Pick a path in the panel to see its settings.

#[path = "shared/stage.rs"]
mod stage;

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

fn main() -> AppExit {
    App::new()
        .add_plugins((DefaultPlugins, WidePathPlugin, WidePathPanelPlugin, stage::plugin))
        .add_systems(Startup, |mut commands: Commands, assets: Res<AssetServer>| {
            commands.spawn(PathFileRoot(assets.load("gallery.paths.json")));
        })
        .run()
}
