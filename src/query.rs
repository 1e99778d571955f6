//! A path with all its looks, as drawing and picking read it.

pub(crate) mod marks;

use bevy::{
    camera::visibility::RenderLayers,
    ecs::{entity_disabling::Disabled, query::QueryData, world::DeferredWorld},
    prelude::*,
};

use crate::{
    fault::Fault,
    ground::DrapeOn,
    looks::{
        along::PathTrim,
        encoder::Look,
        list::{components::*, with_looks},
        marks::PathMark,
    },
    material::PathMaterial,
    path::{PathCap, PathJoin, WidePath, order::SpawnOrder},
};

/// Nests a list in pairs, since Bevy's tuples hold at most 15.
macro_rules! nested {
    ($wrap:ident; $last:ty) => { $last };
    ($wrap:ident; $first:ty, $($rest:ty),+) => { $wrap<($first, nested!($wrap; $($rest),+))> };
}

type Both<Pair> = Pair;

macro_rules! define_query {
    ($([$($name:ident: $module:ident::$look:ident,)*])*) => {
        #[derive(QueryData)]
        pub(crate) struct PathQuery {
            pub entity: Entity,
            pub path: &'static WidePath,
            pub order: &'static SpawnOrder,
            pub transform: &'static GlobalTransform,
            pub visibility: &'static InheritedVisibility,
            pub disabled: Has<Disabled>,
            pub render_layers: Option<&'static RenderLayers>,
            pub material: Option<&'static PathMaterial>,
            pub trim: Option<&'static PathTrim>,
            pub drape: Option<&'static DrapeOn>,
            $($(pub $name: Option<&'static $look>,)*)*
        }

        /// The components that a path may have or lose.
        type Optional =
            nested!(Both; Disabled, RenderLayers, PathMaterial, PathTrim, DrapeOn $($(, $look)*)*);

        /// A look has come or changed, or a path has come to its looks. A trim that only moves does not count.
        pub(crate) type LookChanged = nested!(
            Or; Changed<PathMaterial>, Added<PathTrim>, Changed<DrapeOn>, (Added<WidePath>, HasLook)
            $($(, Changed<$look>)*)*
        );

        type HasLook = nested!(Or; With<PathMaterial>, With<PathTrim>, With<DrapeOn> $($(, With<$look>)*)*);

        impl PathQueryItem<'_, '_> {
            /// Whether any component asks for more than a plain stroke.
            pub fn has_looks(&self) -> bool {
                self.material.is_some() || self.trim.is_some() || self.drape.is_some()
                    $($(|| self.$name.is_some())*)*
            }

            fn colors_of_looks(&self) -> impl Iterator<Item = Color> {
                [$($(self.$name.and_then(Look::color),)*)*].into_iter().flatten()
            }
        }
    };
}

with_looks!(define_query);

/// Marks a path as changed when it loses a component, which change detection does not see.
pub(crate) fn notice_removal(removal: On<Remove<Optional>>, mut world: DeferredWorld) {
    if let Some(mut path) = world.get_mut::<WidePath>(removal.entity) {
        path.set_changed();
    }
}

impl PathQueryItem<'_, '_> {
    pub fn is_visible(&self) -> bool {
        self.visibility.get() && !self.disabled
    }

    /// At its start and at its end.
    pub fn marks(&self) -> [Option<PathMark>; 2] {
        self.marks.map_or([None; 2], |marks| [marks.start, marks.end])
    }

    /// The alphas of all its parts, given those of its two lists of colours.
    pub fn alphas(&self, points: Option<AlphaRange>, waypoints: Option<AlphaRange>) -> AlphaRange {
        let (alpha, (least, most)) = (alpha_of(self.path.color), points.unwrap_or((1.0, 1.0)));
        let further = alpha_range(self.colors_of_looks());
        further.into_iter().chain(waypoints).fold((alpha * least, alpha * most), span)
    }

    /// Checks the looks that have a value for each point.
    #[cfg(feature = "picking")]
    pub fn check_lists(&self) -> Result<(), Fault> {
        check_lists(self.path, self.widths, self.colors, self.waypoints)
    }
}

/// Whether a path's own fields ask for no more than a round stroke.
#[inline]
pub(crate) fn is_round(path: &WidePath) -> bool {
    path.join == PathJoin::Round && path.cap == PathCap::Round
}

/// Checks the lengths of a path's lists, and all their values but colours.
pub(crate) fn check_lists(
    path: &WidePath,
    widths: Option<&PathWidths>,
    colors: Option<&PathColors>,
    waypoints: Option<&PathWaypoints>,
) -> Result<(), Fault> {
    use crate::fault::{check_finite, check_length, check_sizes};

    let points = path.points().len();
    if let Some(widths) = widths {
        check_length("PathWidths", widths.len(), points)?;
        check_sizes("one of its PathWidths", widths.iter().copied())?;
    }
    if let Some(colors) = colors {
        check_length("PathColors", colors.len(), points)?;
    }
    if let Some(waypoints) = waypoints {
        if !waypoints.colors.is_empty() {
            check_length("PathWaypoints::colors", waypoints.colors.len(), points)?;
        }
        if !waypoints.phases.is_empty() {
            check_length("PathWaypoints::phases", waypoints.phases.len(), points)?;
            check_finite("a waypoint's phase", waypoints.phases.iter().copied())?;
        }
    }
    Ok(())
}

/// The least alpha and the greatest.
pub(crate) type AlphaRange = (f32, f32);

pub(crate) fn alpha_range(colors: impl IntoIterator<Item = Color>) -> Option<AlphaRange> {
    colors.into_iter().map(alpha_of).map(|alpha| (alpha, alpha)).reduce(span)
}

fn alpha_of(color: Color) -> f32 {
    color.alpha().clamp(0.0, 1.0)
}

fn span(a: AlphaRange, b: AlphaRange) -> AlphaRange {
    (a.0.min(b.0), a.1.max(b.1))
}
