//! Wide paths on the ground of a 3D Bevy game: move orders, routes, racing lines, roads, trails
//! and borders.
//!
//! Add [`WidePathPlugin`], then spawn a [`WidePath`]. Further components, such as [`PathOutline`],
//! [`PathDashes`] and [`PathMarks`], change how it looks, and combine freely.
//!
//! ```
//! use bevy::prelude::*;
//! use bevy_wide_path::prelude::*;
//!
//! fn give_order(mut commands: Commands) {
//!     commands.spawn((
//!         WidePath::new([vec2(-8.0, 0.0), vec2(-4.0, 0.0), vec2(0.0, -4.0)]).with_width(0.5),
//!         PathOutline::new(0.1, Color::BLACK),
//!         PathMarks::end(PathMark::ARROW),
//!         PathMotion::draw_on(10.0),
//!     ));
//! }
//! ```
//!
//! [`PathFileRoot`] spawns the paths of a `*.paths.json` file. With the `egui` feature,
//! `WidePathPanelPlugin` adds a panel that edits paths while the game runs.

mod file;
mod geometry;
mod ground;
mod looks;
mod material;
#[cfg(feature = "egui")]
mod panel;
mod path;
mod render;

use bevy::{asset::AssetEventSystems, camera::visibility::VisibilitySystems, prelude::*};

pub use file::{PathFile, PathFileError, PathFileRoot};
pub use ground::{DrapeOn, DrapedPaths, heightmap::PathHeightmap};
pub use looks::{
    across::{PathFeather, PathMinPixels, PathOutline},
    along::{PathColorChange, PathColors, PathFade, PathTrim, PathWidths},
    marks::{PathMark, PathMarks, PathWaypoints},
    motion::{PathMotion, PathMotionEnded, PathMotionKind},
    pattern::{PathChevrons, PathDashes, PathImage},
    world::{PathLit, PathSeeThrough},
};
pub use material::{PathMaterial, WidePathMaterial};
#[cfg(feature = "egui")]
pub use panel::{WidePathPanel, WidePathPanelPlugin};
pub use path::{PathCap, PathJoin, WidePath, points::PathPoint, tube::PathTube};
pub use render::stats::WidePathStats;

/// All that most games need.
pub mod prelude {
    #[cfg(feature = "egui")]
    pub use crate::WidePathPanelPlugin;
    pub use crate::{
        DrapeOn, PathCap, PathChevrons, PathColorChange, PathColors, PathDashes, PathFade,
        PathFeather, PathFileRoot, PathHeightmap, PathImage, PathJoin, PathLit, PathMark,
        PathMarks, PathMaterial, PathMinPixels, PathMotion, PathMotionEnded, PathMotionKind,
        PathOutline, PathSeeThrough, PathTrim, PathWaypoints, PathWidths, WidePath,
        WidePathMaterial, WidePathPlugin,
    };
}

/// Draws every [`WidePath`]. Add it after Bevy's own plugins.
///
/// With no renderer, as on a game server, paths still load, move and can be measured.
#[derive(Clone, Copy, Debug, Default)]
pub struct WidePathPlugin;

/// The plugin's systems. They run in [`PostUpdate`], in this order. Strips are rebuilt later still,
/// so an edit anywhere in the frame shows in that frame.
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum WidePathSystems {
    /// Spawns the paths of each [`PathFileRoot`] that has loaded or reloaded.
    SpawnFiles,
    /// Moves the trim of each path that has a [`PathMotion`].
    Animate,
    /// Reads each terrain that a path is draped on, if it has loaded, moved or changed.
    ReadTerrain,
}

impl Plugin for WidePathPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<(WidePath, PathFileRoot, PathMaterial, WidePathStats)>()
            .register_type::<(PathTrim, PathFade, PathMotion, PathWidths, PathColors, PathColorChange)>()
            .register_type::<(PathOutline, PathFeather, PathMinPixels, PathMarks, PathWaypoints)>()
            .register_type::<(PathDashes, PathChevrons, PathImage, PathLit, PathSeeThrough)>()
            .register_type::<(DrapeOn, DrapedPaths, PathHeightmap)>()
            .init_resource::<WidePathStats>()
            .configure_sets(
                PostUpdate,
                (
                    WidePathSystems::SpawnFiles.before(VisibilitySystems::VisibilityPropagate),
                    WidePathSystems::Animate.before(TransformSystems::Propagate),
                    WidePathSystems::ReadTerrain.after(TransformSystems::Propagate).after(AssetEventSystems),
                )
                    .chain(),
            )
            .add_systems(
                PostUpdate,
                (
                    looks::motion::advance_motions.run_if(resource_exists::<Time>).in_set(WidePathSystems::Animate),
                    ground::follow_terrains.in_set(WidePathSystems::ReadTerrain),
                ),
            )
            .add_plugins((file::plugin, render::plugin));
    }

    fn finish(&self, app: &mut App) {
        if render::is_available(app) && !app.is_plugin_added::<MaterialPlugin<WidePathMaterial>>() {
            error!("no path will be drawn: add WidePathPlugin after DefaultPlugins, not before");
        }
    }
}

#[cfg(all(doctest, feature = "egui"))]
#[doc = include_str!("../README.md")]
struct Readme;
