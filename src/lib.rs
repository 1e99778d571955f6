//! Wide paths on the ground of a 3D Bevy game: move orders, routes, racing lines, roads, trails
//! and borders.
//!
//! # Draw a path
//!
//! Add [`WidePathPlugin`], then spawn a [`WidePath`]. A [`Vec2`] point is `(x, z)` on the ground.
//!
//! ```no_run
//! use bevy::prelude::*;
//! use bevy_wide_path::prelude::*;
//!
//! fn main() {
//!     App::new().add_plugins((DefaultPlugins, WidePathPlugin)).add_systems(Startup, setup).run();
//! }
//!
//! fn setup(mut commands: Commands) {
//!     commands.spawn(WidePath::new([vec2(-8.0, 0.0), vec2(-4.0, 0.0), vec2(0.0, -4.0)]));
//!     let eye = Transform::from_xyz(0.0, 9.0, 13.0).looking_at(Vec3::ZERO, Vec3::Y);
//!     commands.spawn((Camera3d::default(), eye));
//! }
//! ```
//!
//! # Change it
//!
//! An edit shows in the same frame. This trail gains a point and drops its oldest, which rebuilds
//! only its two ends.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_wide_path::prelude::*;
//! fn lay_trail(mut trail: Single<&mut WidePath>, walker: Single<&Transform, With<Mesh3d>>) {
//!     trail.push(walker.translation.xz());
//!     if trail.points().len() > 200 {
//!         trail.pop_front();
//!     }
//! }
//! # bevy::ecs::system::assert_is_system(lay_trail);
//! ```
//!
//! # Give it looks
//!
//! Each look is a further component, and they combine freely. Here an outlined arrow draws itself
//! on over a terrain, and shows through the hills that hide it.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_wide_path::prelude::*;
//! fn show_order(commands: &mut Commands, route: &[Vec2], terrain: Entity) {
//!     commands.spawn((
//!         WidePath::new(route).rounded(2.0).with_color(Color::srgba(0.2, 0.6, 1.0, 0.7)),
//!         PathOutline::new(0.1, Color::WHITE),
//!         PathMarks::end(PathMark::ARROW),
//!         PathMotion::draw_on(10.0),
//!         PathSeeThrough::default(),
//!         DrapeOn(terrain),
//!     ));
//! }
//! ```
//!
//! | For | Use |
//! |---|---|
//! | A part of the path | [`PathTrim`], [`PathFade`], [`PathMotion`] |
//! | Patterns | [`PathDashes`], [`PathChevrons`], [`PathImage`], [`PathMaterial`] |
//! | Changes along it | [`PathWidths`], [`PathColors`], [`PathColorChange`] |
//! | Its edges | [`PathOutline`], [`PathFeather`], [`PathMinPixels`] |
//! | Its ends and points | [`PathMarks`], [`PathWaypoints`] |
//! | The world round it | [`DrapeOn`], [`PathLit`], [`PathSeeThrough`] |
//!
//! # Play with it
//!
//! [`PathMeasure`] finds places on a path, and [`FollowPath`] moves an entity along one. Neither
//! needs a renderer.
//!
//! ```
//! # use bevy::prelude::*;
//! # use bevy_wide_path::prelude::*;
//! let track = WidePath::rectangle(vec2(40.0, 20.0)).with_width(6.0);
//! let car = track.measure().nearest(vec3(0.0, 0.0, -14.0)).unwrap();
//! assert_eq!(car.distance, 20.0);
//! assert!(car.offset.abs() > track.width / 2.0, "the car is off the track");
//! ```
//!
//! # Edit and keep it
//!
//! [`PathFileRoot`] spawns the paths of a `*.paths.json` file, and [`PathFile`] saves one.
//!
//! | Cargo feature, on by default | Adds |
//! |---|---|
//! | `egui` | `WidePathPanelPlugin`, a panel that edits and saves paths while the game runs |
//! | `picking` | `WidePathPickingPlugin`, for pointer events on paths |

mod fault;
mod file;
mod geometry;
mod ground;
mod looks;
mod material;
mod measure;
#[cfg(feature = "egui")]
mod panel;
mod path;
#[cfg(feature = "picking")]
mod picking;
mod query;
mod render;

use bevy::{asset::AssetEventSystems, camera::visibility::VisibilitySystems, prelude::*};

use path::order::SpawnOrder;

pub use file::{PathFile, PathFileError, root::PathFileRoot};
pub use ground::{DrapeOn, DrapedPaths, heightmap::PathHeightmap};
pub use looks::{
    along::PathTrim,
    list::components::*,
    marks::PathMark,
    motion::{PathMotion, PathMotionEnded, PathMotionKind},
};
pub use material::{PathMaterial, WidePathMaterial};
pub use measure::{
    PathMeasure, PathMeasures, PathSpot,
    follow::{FollowPath, PathArrival},
};
#[cfg(feature = "egui")]
pub use panel::{WidePathPanel, WidePathPanelPlugin};
pub use path::{NotInPathPanel, PathCap, PathJoin, WidePath, points::PathPoint, tube::PathTube};
#[cfg(feature = "picking")]
pub use picking::WidePathPickingPlugin;
pub use render::stats::WidePathStats;

/// All that most games need.
pub mod prelude {
    #[cfg(feature = "picking")]
    pub use crate::WidePathPickingPlugin;
    pub use crate::{
        DrapeOn, FollowPath, NotInPathPanel, PathArrival, PathCap, PathFileRoot, PathHeightmap,
        PathJoin, PathMark, PathMaterial, PathMeasures, PathMotion, PathMotionEnded,
        PathMotionKind, PathSpot, PathTrim, WidePath, WidePathMaterial, WidePathPlugin,
        looks::list::components::*,
    };
    #[cfg(feature = "egui")]
    pub use crate::{WidePathPanel, WidePathPanelPlugin};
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
    /// Moves the trim of each path that has a [`PathMotion`], and each entity that has a [`FollowPath`].
    Animate,
    /// Reads each terrain that a path is draped on, if it has loaded, moved or changed.
    ReadTerrain,
}

impl Plugin for WidePathPlugin {
    fn build(&self, app: &mut App) {
        app.register_type::<(WidePath, SpawnOrder, NotInPathPanel, PathMaterial, WidePathStats)>()
            .register_type::<(PathTrim, PathMotion, DrapeOn, DrapedPaths, PathHeightmap, FollowPath)>()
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
            // Even a system with nothing to do costs a hand-over between threads, hence the conditions.
            .add_systems(
                PostUpdate,
                (
                    looks::motion::advance_motions.run_if(any_with_component::<PathMotion>),
                    measure::follow::advance_followers.run_if(any_with_component::<FollowPath>),
                )
                    .chain_ignore_deferred()
                    .run_if(resource_exists::<Time>)
                    .in_set(WidePathSystems::Animate),
            )
            .add_systems(
                PostUpdate,
                ground::tiles::follow_terrains
                    .run_if(any_with_component::<ground::Ground>)
                    .in_set(WidePathSystems::ReadTerrain),
            )
            .add_systems(Last, path::renumber_restored_paths)
            .add_observer(query::notice_removal)
            .add_plugins((looks::list::register_types, file::plugin, render::plugin));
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
