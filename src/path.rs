//! The [`WidePath`] component.

mod mesh;
pub(crate) mod order;
pub(crate) mod points;
mod shapes;
pub(crate) mod tube;

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::geometry::centre_line::CentreLine;
use order::SpawnOrder;
use points::{PathPoint, PathPoints};

/// A wide line through points, lying on the ground.
///
/// Sizes are in the entity's own units, and its [`Transform`] applies to the finished stroke as it
/// would to a mesh. Editing a field rebuilds no geometry, except for `closed`.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wide_path::prelude::*;
/// let mut path = WidePath::new([vec2(-8.0, 0.0), vec2(-4.0, 0.0)]).with_width(0.5);
/// path.push(vec2(-4.0, 3.0));
/// assert_eq!(path.length(), 7.0);
/// ```
#[derive(Component, Clone, Debug, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform, Visibility, SpawnOrder)]
pub struct WidePath {
    pub(crate) points: PathPoints,
    /// The full width. Default: 1.
    pub width: f32,
    /// Added to the `y` of every point. Default: 0, which is drawn on a ground at 0 with no flicker.
    pub height: f32,
    /// The colour. It may be translucent, or brighter than 1 to glow. Default: white.
    pub color: Color,
    /// A layer is one coat of paint: where its paths overlap, only the most opaque shows, and among
    /// equals the later spawned. A higher layer is blended over a lower one. Default: 0.
    pub layer: i8,
    /// Whether the last point joins the first. Default: `false`.
    pub closed: bool,
    /// The shape of corners. Default: round.
    pub join: PathJoin,
    /// The longest miter, in widths, before it becomes a bevel. Default: 4.
    pub miter_limit: f32,
    /// The shape of ends, those of dashes too. Default: round.
    pub cap: PathCap,
}

/// Keeps a path out of the panel, which then neither lists, selects, edits nor offers to save it. It
/// suits a game's selection rings and passing orders. On a parent it covers the children.
///
/// It is there without the `egui` feature too, so a game that ships with no panel needs no `cfg`.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Eq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
pub struct NotInPathPanel;

/// The shape of a path's corners, as in SVG.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum PathJoin {
    /// An arc round the point.
    #[default]
    Round,
    /// A sharp tip, up to [`WidePath::miter_limit`].
    Miter,
    /// A straight cut across the corner.
    Bevel,
}

/// The shape of a path's ends, as in SVG.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Reflect, Serialize, Deserialize)]
#[reflect(Clone, Debug, Default, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum PathCap {
    /// Half a disc past the point.
    #[default]
    Round,
    /// A straight cut at the point.
    Butt,
    /// A straight cut half the width past the point.
    Square,
}

impl Default for WidePath {
    fn default() -> Self {
        Self {
            points: PathPoints::default(),
            width: 1.0,
            height: 0.0,
            color: Color::WHITE,
            layer: 0,
            closed: false,
            join: PathJoin::default(),
            miter_limit: 4.0,
            cap: PathCap::default(),
        }
    }
}

impl WidePath {
    /// A path through `points`: any iterator of [`Vec2`] or [`Vec3`], or of references to them.
    pub fn new(points: impl IntoIterator<Item: PathPoint>) -> Self {
        let mut path = Self::default();
        path.set_points(points);
        path
    }

    /// Sets [`width`](Self::width).
    #[must_use]
    pub fn with_width(self, width: f32) -> Self {
        Self { width, ..self }
    }

    /// Sets [`height`](Self::height).
    #[must_use]
    pub fn with_height(self, height: f32) -> Self {
        Self { height, ..self }
    }

    /// Sets [`color`](Self::color).
    #[must_use]
    pub fn with_color(self, color: impl Into<Color>) -> Self {
        Self { color: color.into(), ..self }
    }

    /// Sets [`layer`](Self::layer).
    #[must_use]
    pub fn with_layer(self, layer: i8) -> Self {
        Self { layer, ..self }
    }

    /// Sets [`closed`](Self::closed).
    #[must_use]
    pub fn with_closed(self, closed: bool) -> Self {
        Self { closed, ..self }
    }

    /// Sets [`join`](Self::join).
    #[must_use]
    pub fn with_join(self, join: PathJoin) -> Self {
        Self { join, ..self }
    }

    /// Sets [`miter_limit`](Self::miter_limit).
    #[must_use]
    pub fn with_miter_limit(self, miter_limit: f32) -> Self {
        Self { miter_limit, ..self }
    }

    /// Sets [`cap`](Self::cap).
    #[must_use]
    pub fn with_cap(self, cap: PathCap) -> Self {
        Self { cap, ..self }
    }

    /// The points, without [`height`](Self::height).
    #[inline]
    pub fn points(&self) -> &[Vec3] {
        self.points.as_slice()
    }

    /// The points, to move many in place. The whole path is rebuilt.
    pub fn points_mut(&mut self) -> &mut [Vec3] {
        self.points.as_mut_slice()
    }

    /// Replaces all points.
    pub fn set_points(&mut self, points: impl IntoIterator<Item: PathPoint>) {
        self.points.replace(points.into_iter().map(|point| point.to_vec3()));
    }

    /// Moves one point, and rebuilds only the chunk round it. With no point at `index`, it logs an
    /// error and changes nothing.
    pub fn set_point(&mut self, index: usize, point: impl PathPoint) {
        if !self.points.set(index, point.to_vec3()) {
            error!("cannot set point {index} of a path that has {}", self.points().len());
        }
    }

    /// Adds a point at the end, and rebuilds only the last chunk.
    pub fn push(&mut self, point: impl PathPoint) {
        self.points.push(point.to_vec3());
    }

    /// Removes the first point, and rebuilds only the first chunk.
    pub fn pop_front(&mut self) -> Option<Vec3> {
        self.points.pop_front()
    }

    /// Removes all points.
    pub fn clear(&mut self) {
        self.points.replace(core::iter::empty());
    }

    /// The length of the centre line, in the entity's own units. The first measurement after an
    /// edit reads every point; later ones are free.
    #[inline]
    pub fn length(&self) -> f32 {
        self.points.arc_lengths().length(self.line())
    }

    /// How far above a terrain it lies, where the world's image of its Y axis is `up`.
    #[inline]
    pub(crate) fn lift(&self, up: Vec3A) -> f32 {
        self.height * up.length()
    }

    /// Whether its points, width and height make a stroke at all.
    pub(crate) fn has_shape(&self) -> bool {
        self.width > 0.0
            && !self.points().is_empty()
            && (self.width + self.height + self.length()).is_finite()
    }

    #[inline]
    pub(crate) fn line(&self) -> CentreLine<'_> {
        CentreLine::new(self.points(), self.closed)
    }

    /// Its line, and the segments of that which make up a chunk.
    #[inline]
    pub(crate) fn chunk(&self, index: usize) -> (CentreLine<'_>, core::ops::Range<usize>) {
        (self.line(), self.points.chunk_segments(index, self.line().segment_count()))
    }
}

/// Puts the paths of a loaded scene above all older ones, in the order in which they were saved.
pub(crate) fn renumber_restored_paths(
    mut new: Query<(&mut SpawnOrder, &mut WidePath), Changed<SpawnOrder>>,
) {
    if new.iter().any(|(order, _)| order.is_restored()) {
        for (mut order, mut path) in
            new.iter_mut().sort_by_key::<&SpawnOrder, _>(|order| order.number)
        {
            *order = default();
            path.set_changed();
        }
    }
}
