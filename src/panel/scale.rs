//! The sizes that suit the selected paths, for the ranges of sliders.

use core::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_egui::egui;

use super::selection::Selection;
use crate::{WidePath, geometry::bvh::Bounds};

const SECONDS_BETWEEN_MEASURES: f64 = 2.0;
/// The most paths that are measured, and the most points of each.
const MOST_SAMPLES: usize = 64;

#[derive(Default)]
pub(super) struct Scale {
    /// The widest path's width, and the length of the longest that was sampled.
    pub width: f32,
    pub length: f32,
    /// The longest side of the box round all their points.
    extent: f32,
    /// The highest path's height.
    height: f32,
    measured: Option<(Entity, usize)>,
    measured_at: f64,
}

impl Scale {
    /// Measures again when the selection changes and now and then, but never during a drag.
    pub fn follow(&mut self, selection: &Selection, ui: &egui::Ui) {
        let selected = Some((selection.entities[0], selection.entities.len()));
        let (now, is_dragging) = ui.input(|input| (input.time, input.pointer.any_down()));
        if self.measured == selected
            && (is_dragging || now < self.measured_at + SECONDS_BETWEEN_MEASURES)
        {
            return;
        }
        let stride = |len: usize| len.div_ceil(MOST_SAMPLES).max(1);
        let all = || selection.components::<WidePath>();
        let sampled = || all().step_by(stride(selection.entities.len()));
        let points =
            sampled().flat_map(|path| path.points().iter().step_by(stride(path.points().len())));
        let Bounds { min, max } = Bounds::round(points.copied().filter(|point| point.is_finite()));
        let positive = |size: &f32| *size > 0.0;

        self.width = greatest(all().map(|path| path.width)).filter(positive).unwrap_or(1.0);
        self.height = greatest(all().map(|path| path.height)).unwrap_or(0.0);
        self.extent =
            greatest((max - min).to_array()).filter(positive).unwrap_or(10.0 * self.width);
        self.length =
            greatest(sampled().map(WidePath::length)).filter(positive).unwrap_or(self.extent);
        (self.measured, self.measured_at) = (selected, now);
    }

    pub fn widths(&self) -> RangeInclusive<f32> {
        self.width.min(self.extent / 2000.0)..=self.width.max(self.extent / 2.0)
    }

    pub fn heights(&self) -> RangeInclusive<f32> {
        self.height.min(-self.extent / 40.0)..=self.height.max(self.extent / 8.0)
    }
}

/// The greatest of the values that are finite.
pub(super) fn greatest(values: impl IntoIterator<Item = f32>) -> Option<f32> {
    values.into_iter().filter(|value| value.is_finite()).reduce(f32::max)
}
