//! The terrain that draped paths lie on.

pub(crate) mod heightmap;
mod mesh;
pub(crate) mod tiles;

use std::sync::Arc;

use bevy::prelude::*;

use crate::geometry::surface::Surface;

/// Lays a path on a terrain: the [`Mesh3d`] of that entity and of its descendants, or their
/// [`PathHeightmap`](crate::PathHeightmap).
///
/// The stroke is cast straight down, or up, onto every face that looks upward, and lies `height`
/// above it. Past the terrain's edge it keeps its own height. It follows when the terrain loads,
/// moves or changes. Distances along it stay those between its own points.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wide_path::prelude::*;
/// fn spawn_route(mut commands: Commands, terrain: Single<Entity, With<Mesh3d>>) {
///     commands.spawn((WidePath::new([vec2(-80.0, 0.0), vec2(40.0, 30.0)]), DrapeOn(*terrain)));
/// }
/// ```
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq, Reflect, FromTemplate)]
#[reflect(Component, Clone, Debug, PartialEq)]
#[relationship(relationship_target = DrapedPaths)]
pub struct DrapeOn(#[entities] pub Entity);

/// The paths that are draped on this entity. Bevy keeps it in step with each [`DrapeOn`].
#[derive(Component, Debug, Default, Reflect)]
#[reflect(Component, Debug, Default)]
#[relationship_target(relationship = DrapeOn)]
#[require(Ground)]
pub struct DrapedPaths(Vec<Entity>);

/// A terrain's surfaces, in the world's space. It outlives its paths, so that new ones find it ready.
#[derive(Component, Default)]
pub(crate) struct Ground {
    tiles: Vec<tiles::Tile>,
    /// Each surface with its least and its negated greatest `(x, z)`, which one comparison tests.
    surfaces: Vec<(Vec4, Arc<Surface>)>,
    /// Names this state among those of all grounds.
    pub revision: u64,
}

impl Ground {
    /// The surfaces that may reach into a rectangle.
    pub fn surfaces_within(&self, min: Vec2, max: Vec2) -> impl Iterator<Item = &Arc<Surface>> {
        let limits = Vec4::from((max, -min));
        self.surfaces
            .iter()
            .filter(move |(bounds, _)| bounds.cmple(limits).all())
            .map(|(_, surface)| surface)
    }

    /// The height of the ground at `point`, and the normal there.
    pub fn top_at(&self, point: Vec2) -> Option<(f32, Vec3)> {
        self.surfaces_within(point, point)
            .filter_map(|surface| surface.top_at(point))
            .max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// The lowest and the highest `y` of the ground, if there is any.
    #[cfg(feature = "egui")]
    pub fn heights(&self) -> Option<[f32; 2]> {
        let ranges = self.surfaces.iter().map(|(_, surface)| [surface.min.y, surface.max.y]);
        ranges.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// How far along a ray it first meets the ground.
    #[cfg(feature = "picking")]
    pub fn cast(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        self.surfaces
            .iter()
            .filter_map(|(_, surface)| surface.cast(origin, direction))
            .min_by(f32::total_cmp)
    }
}
