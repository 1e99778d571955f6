//! Opens a path file on a lit ground, with the panel. Drag to orbit, right-drag to pan, and scroll
//! to zoom. Click a path to edit its points. Saving the file reloads it.

#[path = "shared/files.rs"]
mod files;
#[path = "shared/stage.rs"]
mod stage;

use std::path::PathBuf;

use bevy::{asset::AssetPath, prelude::*};
use bevy_wide_path::prelude::*;
use clap::Parser;

/// Opens a path file, with a panel to edit its paths.
#[derive(Parser)]
struct Options {
    /// A *.paths.json file
    #[arg(default_value = concat!(env!("CARGO_MANIFEST_DIR"), "/assets/playground.paths.json"))]
    file: PathBuf,
}

fn main() -> AppExit {
    let (assets, name) = match files::assets_beside(&Options::parse().file) {
        Ok(found) => found,
        Err(cause) => {
            eprintln!("error: {cause}");
            return AppExit::error();
        }
    };
    App::new()
        .add_plugins((
            DefaultPlugins.set(assets),
            WidePathPlugin,
            WidePathPanelPlugin,
            stage::plugin,
        ))
        .insert_resource(WidePathPanel { edit_in_scene: true, ..default() })
        .add_systems(Startup, move |mut commands: Commands, assets: Res<AssetServer>| {
            commands.spawn(PathFileRoot(assets.load(AssetPath::from_path_buf(name.clone()))));
        })
        .run()
}
