//! A path with all its looks, as drawing and picking read it, and what can be wrong with it.

use bevy::{
    camera::visibility::RenderLayers,
    ecs::{entity_disabling::Disabled, query::QueryData, world::DeferredWorld},
    prelude::*,
};
use thiserror::Error;

use crate::{path::order::SpawnOrder, prelude::*};

/// The most lengths in a dash pattern.
pub(crate) const MAX_DASH_LENGTHS: usize = 32;

#[derive(QueryData)]
pub(crate) struct Source {
    pub entity: Entity,
    pub path: &'static WidePath,
    pub order: &'static SpawnOrder,
    pub transform: &'static GlobalTransform,
    pub visibility: &'static InheritedVisibility,
    pub disabled: Has<Disabled>,
    pub render_layers: Option<&'static RenderLayers>,
    pub material: Option<&'static PathMaterial>,
    pub trim: Option<&'static PathTrim>,
    pub fade: Option<&'static PathFade>,
    pub widths: Option<Ref<'static, PathWidths>>,
    pub colors: Option<Ref<'static, PathColors>>,
    pub color_change: Option<&'static PathColorChange>,
    pub outline: Option<&'static PathOutline>,
    pub feather: Option<&'static PathFeather>,
    pub min_pixels: Option<&'static PathMinPixels>,
    pub dashes: Option<&'static PathDashes>,
    pub chevrons: Option<&'static PathChevrons>,
    pub image: Option<&'static PathImage>,
    pub lit: Option<&'static PathLit>,
    pub see_through: Option<&'static PathSeeThrough>,
    pub drape: Option<&'static DrapeOn>,
    pub marks: Option<&'static PathMarks>,
    pub waypoints: Option<Ref<'static, PathWaypoints>>,
}

macro_rules! optional_components {
    ($([$($component:ty),*]),*) => {
        /// The components that a path may have or lose.
        pub(crate) type Optional = (PathTrim, $(($($component,)*),)*);

        /// Any change but those of a transform and a trim, which have quicker ways.
        pub(crate) type SourceChanged = Or<(
            Changed<WidePath>,
            Changed<InheritedVisibility>,
            $(Or<($(Changed<$component>,)*)>,)*
        )>;
    };
}

optional_components!(
    [Disabled, RenderLayers, PathMaterial, PathFade, PathWidths, PathColors, PathColorChange],
    [
        PathOutline,
        PathFeather,
        PathMinPixels,
        PathDashes,
        PathChevrons,
        PathImage,
        PathMarks,
        PathWaypoints
    ],
    [PathLit, PathSeeThrough, DrapeOn]
);

/// Change detection sees a look come, but not go.
pub(crate) fn notice_removal(removal: On<Remove<Optional>>, mut world: DeferredWorld) {
    if let Some(mut path) = world.get_mut::<WidePath>(removal.entity) {
        path.set_changed();
    }
}

/// Why a path is not drawn as it was asked to be.
#[derive(Clone, Copy, Debug, Error, PartialEq, Eq)]
pub(crate) enum Fault {
    #[error("is not drawn: {0} is NaN, infinite or too large")]
    NotFinite(&'static str),
    #[error("is not drawn: {0} is negative")]
    Negative(&'static str),
    #[error("is not drawn: {list} has {entries} entries for {points} points")]
    WrongLength { list: &'static str, entries: usize, points: usize },
    #[error(
        "is not drawn: its dash pattern has more than {MAX_DASH_LENGTHS} lengths, where a list of odd length counts twice"
    )]
    TooManyDashes,
    #[error("is not drawn: all paths together have more {0} than this GPU's textures can hold")]
    NoRoom(&'static str),
    #[error(
        "is not drawn: all draped paths together cover more than 32 million triangles of terrain"
    )]
    TooManyFacets,
    #[error("is drawn solid: its dash pattern has a negative length")]
    NegativeDash,
}

impl SourceItem<'_, '_> {
    pub fn is_visible(&self) -> bool {
        self.visibility.get() && !self.disabled
    }

    pub fn outline_width(&self) -> f32 {
        self.outline.map_or(0.0, |outline| outline.width)
    }

    pub fn least_pixels(&self) -> f32 {
        self.min_pixels.map_or(0.0, |pixels| pixels.0)
    }

    /// At its start and at its end.
    pub fn marks(&self) -> [Option<PathMark>; 2] {
        self.marks.map_or([None; 2], |marks| [marks.start, marks.end])
    }

    /// The greatest factor on width. It reads them all.
    pub fn widest(&self) -> f32 {
        self.widths.as_ref().map_or(1.0, |widths| widths.iter().copied().fold(0.0, f32::max))
    }

    /// The alphas of all its parts, given those of its two lists of colours.
    pub fn alphas(&self, points: Option<AlphaRange>, waypoints: Option<AlphaRange>) -> AlphaRange {
        let (alpha, (least, most)) = (alpha_of(&self.path.color), points.unwrap_or((1.0, 1.0)));
        let further_colors = [
            self.outline.filter(|outline| outline.width > 0.0).map(|outline| &outline.color),
            self.chevrons.filter(|chevrons| chevrons.spacing > 0.0).map(|chevrons| &chevrons.color),
            self.color_change.map(|change| &change.color),
        ];
        let further = alpha_range(further_colors.into_iter().flatten());
        further.into_iter().chain(waypoints).fold((alpha * least, alpha * most), span)
    }

    /// The part of a path of `length` that its trim shows, if any.
    pub fn shown(&self, length: f32) -> Result<Option<PathTrim>, Fault> {
        let trim = self.trim.copied().unwrap_or_default();
        if trim.has_nan() {
            return Err(Fault::NotFinite("its trim"));
        }
        Ok(trim.fitted(length, self.path.line().closed).filter(|_| self.path.width > 0.0))
    }

    /// Whether it has a look with a value for each point.
    pub fn has_lists(&self) -> bool {
        self.widths.is_some() || self.colors.is_some() || self.waypoints.is_some()
    }

    /// Whether it needs more than the shader for flat, round strokes of one colour.
    pub fn has_looks(&self) -> bool {
        self.path.join != PathJoin::Round
            || self.path.cap != PathCap::Round
            || self.material.is_some()
            || self.trim.is_some()
            || self.fade.is_some()
            || self.has_lists()
            || self.color_change.is_some()
            || self.outline.is_some()
            || self.feather.is_some()
            || self.min_pixels.is_some()
            || self.dashes.is_some()
            || self.chevrons.is_some()
            || self.image.is_some()
            || self.lit.is_some()
            || self.see_through.is_some()
            || self.drape.is_some()
            || self.marks.is_some()
    }

    /// Returns its linear colour, with an alpha from 0 to 1.
    #[inline]
    pub fn check_stroke(&self) -> Result<[f32; 4], Fault> {
        check_sizes("its width", [self.path.width])?;
        check_finite("its height", [self.path.height])?;
        check_transform(self.transform)?;
        check_color("its colour", &self.path.color)
    }

    /// Checks the looks that have a value for each point. It reads all but colours.
    pub fn check_lists(&self) -> Result<(), Fault> {
        let points = self.path.points().len();
        let check_length = |list, entries| {
            if entries == points {
                Ok(())
            } else {
                Err(Fault::WrongLength { list, entries, points })
            }
        };
        if let Some(widths) = &self.widths {
            check_length("PathWidths", widths.len())?;
            check_sizes("one of its PathWidths", widths.iter().copied())?;
        }
        if let Some(colors) = &self.colors {
            check_length("PathColors", colors.len())?;
        }
        if let Some(waypoints) = &self.waypoints {
            if !waypoints.colors.is_empty() {
                check_length("PathWaypoints::colors", waypoints.colors.len())?;
            }
            if !waypoints.phases.is_empty() {
                check_length("PathWaypoints::phases", waypoints.phases.len())?;
                check_finite("a waypoint's phase", waypoints.phases.iter().copied())?;
            }
        }
        Ok(())
    }
}

/// The least alpha and the greatest.
pub(crate) type AlphaRange = (f32, f32);

pub(crate) fn alpha_range<'a>(colors: impl IntoIterator<Item = &'a Color>) -> Option<AlphaRange> {
    colors.into_iter().map(alpha_of).map(|alpha| (alpha, alpha)).reduce(span)
}

fn alpha_of(color: &Color) -> f32 {
    color.alpha().clamp(0.0, 1.0)
}

fn span(a: AlphaRange, b: AlphaRange) -> AlphaRange {
    (a.0.min(b.0), a.1.max(b.1))
}

#[inline]
pub(crate) fn check_transform(transform: &GlobalTransform) -> Result<(), Fault> {
    if transform.affine().is_finite() { Ok(()) } else { Err(Fault::NotFinite("its transform")) }
}

#[inline]
pub(crate) fn check_color(name: &'static str, color: &Color) -> Result<[f32; 4], Fault> {
    let all @ [red, green, blue, alpha] = channels(color);
    check_finite(name, all).map(|()| [red, green, blue, alpha.clamp(0.0, 1.0)])
}

#[inline]
pub(crate) fn channels(color: &Color) -> [f32; 4] {
    color.to_linear().to_f32_array()
}

#[inline]
pub(crate) fn check_finite(
    name: &'static str,
    values: impl IntoIterator<Item = f32>,
) -> Result<(), Fault> {
    if values.into_iter().all(f32::is_finite) { Ok(()) } else { Err(Fault::NotFinite(name)) }
}

#[inline]
pub(crate) fn check_sizes(
    name: &'static str,
    values: impl IntoIterator<Item = f32>,
) -> Result<(), Fault> {
    values.into_iter().try_for_each(|value| {
        check_finite(name, [value])?;
        if value < 0.0 { Err(Fault::Negative(name)) } else { Ok(()) }
    })
}
