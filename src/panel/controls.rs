//! The controls of a path's own fields, and the means to edit many paths at once.

use core::ops::RangeInclusive;

use bevy::{
    ecs::component::Mutable,
    prelude::*,
    shape::{Aabb3d, BoundingVolume},
};
use bevy_egui::egui;

use super::history::History;
use crate::prelude::*;

/// The paths being edited: at least one.
pub(super) struct Selection<'a> {
    pub world: &'a mut World,
    pub entities: &'a [Entity],
    pub history: &'a mut History,
}

impl Selection<'_> {
    pub fn first<C: Component>(&self) -> Option<&C> {
        self.world.get(self.entities[0])
    }

    /// Shows `widget` on a copy of the first path's field. Only if the user changes it is that one
    /// field written to every path, so that nothing else is touched or marked as changed.
    pub fn edit<C: Component<Mutability = Mutable>, T: Value>(
        &mut self,
        field: fn(&mut C) -> &mut T,
        widget: impl FnOnce(&mut T) -> egui::Response,
    ) {
        self.edit_if_there(move |component| Some(field(component)), widget);
    }

    /// The same for a field that may be missing, such as an entry of a list.
    pub fn edit_if_there<C: Component<Mutability = Mutable>, T: Value>(
        &mut self,
        field: impl Fn(&mut C) -> Option<&mut T> + Copy + Send + Sync + 'static,
        widget: impl FnOnce(&mut T) -> egui::Response,
    ) {
        let Some(mut first) = self.world.get_mut::<C>(self.entities[0]) else { return };
        let Some(mut value) = field(first.bypass_change_detection()).cloned() else { return };
        let response = widget(&mut value);
        if !response.changed() {
            return;
        }
        if let Some(mut step) = self.history.step(response.id) {
            step.keep_field(self.world, self.entities, field);
        }
        for &entity in self.entities {
            if let Some(mut old) = self
                .world
                .get_mut::<C>(entity)
                .and_then(|component| component.filter_map_unchanged(field))
            {
                old.set_if_neq(value.clone());
            }
        }
    }
}

/// What a control can edit.
pub(super) trait Value: Clone + PartialEq + Send + Sync + 'static {}

impl<T: Clone + PartialEq + Send + Sync + 'static> Value for T {}

/// The sizes that suit the selected paths, for the ranges of sliders.
#[derive(Default)]
pub(super) struct Scale {
    pub extent: f32,
    pub width: f32,
    pub length: f32,
    measured: Option<(Entity, usize)>,
    age: u32,
}

impl Scale {
    /// Measures again when the selection changes and now and then, but never during a drag.
    pub fn follow(&mut self, selection: &Selection, ui: &egui::Ui) {
        const FRAMES_BETWEEN: u32 = 120;
        const MOST_SAMPLES: usize = 64;
        self.age += 1;
        let selected = Some((selection.entities[0], selection.entities.len()));
        if self.measured == selected
            && (self.age < FRAMES_BETWEEN || ui.input(|input| input.pointer.any_down()))
        {
            return;
        }
        let stride = |len: usize| len.div_ceil(MOST_SAMPLES).max(1);
        let sampled = selection.entities.iter().step_by(stride(selection.entities.len()));
        let paths = sampled.filter_map(|&entity| selection.world.get::<WidePath>(entity));
        let points =
            paths.flat_map(|path| path.points().iter().step_by(stride(path.points().len())));
        let bounds = points
            .filter(|point| point.is_finite())
            .map(|&point| Aabb3d::new(point, Vec3::ZERO))
            .reduce(|a, b| a.merge(&b));
        let usable = |size: f32| (size.is_finite() && size > 0.0).then_some(size);
        let first = selection.first::<WidePath>();

        self.width = first.and_then(|path| usable(path.width)).unwrap_or(1.0);
        self.extent = bounds
            .and_then(|bounds| usable(2.0 * bounds.half_size().max_element()))
            .unwrap_or(10.0 * self.width);
        self.length = first.and_then(|path| usable(path.length())).unwrap_or(self.extent);
        (self.measured, self.age) = (selected, 0);
    }
}

/// A slider that leaves a value outside its range alone, and takes any that is typed.
pub(super) fn slider<'a>(
    value: &'a mut f32,
    range: RangeInclusive<f32>,
    label: &str,
) -> egui::Slider<'a> {
    egui::Slider::new(value, range).clamping(egui::SliderClamping::Never).text(label)
}

pub(super) fn color_button(ui: &mut egui::Ui, color: &mut Color, label: &str) -> egui::Response {
    let mut channels = color.to_linear().to_f32_array();
    let response = ui.horizontal(|ui| {
        let response = ui.color_edit_button_rgba_unmultiplied(&mut channels);
        ui.label(label);
        response
    });
    *color = LinearRgba::from_f32_array(channels).into();
    response.inner
}

/// A row of buttons. A click on the one that is lit counts too, since other paths may differ.
pub(super) fn choice<T: Copy + PartialEq>(
    ui: &mut egui::Ui,
    value: &mut T,
    options: &[(T, &str)],
    label: &str,
) -> egui::Response {
    let mut row = ui.horizontal(|ui| {
        let clicks = options
            .iter()
            .filter(|&&(option, name)| ui.selectable_value(value, option, name).clicked())
            .count();
        ui.label(label);
        clicks > 0
    });
    if row.inner {
        row.response.mark_changed();
    }
    row.response
}

pub(super) fn size(ui: &mut egui::Ui, selection: &mut Selection, scale: &Scale) {
    let widths = scale.extent / 2000.0..=scale.extent / 4.0;
    let heights = -scale.extent / 40.0..=scale.extent / 8.0;
    selection.edit(
        |path: &mut WidePath| &mut path.width,
        |width| ui.add(slider(width, widths, "Width").logarithmic(true)),
    );
    selection.edit(
        |path: &mut WidePath| &mut path.height,
        |height| ui.add(slider(height, heights, "Height")),
    );
}

pub(super) fn stroke(ui: &mut egui::Ui, selection: &mut Selection) {
    const JOINS: [(PathJoin, &str); 3] =
        [(PathJoin::Round, "Round"), (PathJoin::Miter, "Miter"), (PathJoin::Bevel, "Bevel")];
    const CAPS: [(PathCap, &str); 3] =
        [(PathCap::Round, "Round"), (PathCap::Butt, "Butt"), (PathCap::Square, "Square")];
    ui.horizontal(|ui| {
        selection
            .edit(|path: &mut WidePath| &mut path.color, |color| color_button(ui, color, "Colour"));
        selection.edit(
            |path: &mut WidePath| &mut path.layer,
            |layer| ui.add(egui::DragValue::new(layer).speed(0.05).prefix("Layer ")),
        );
        selection
            .edit(|path: &mut WidePath| &mut path.closed, |closed| ui.checkbox(closed, "Closed"));
    });
    selection.edit(|path: &mut WidePath| &mut path.join, |join| choice(ui, join, &JOINS, "join"));
    if selection.first::<WidePath>().is_some_and(|path| path.join == PathJoin::Miter) {
        selection.edit(
            |path: &mut WidePath| &mut path.miter_limit,
            |limit| ui.add(slider(limit, 1.0..=10.0, "Miter limit")),
        );
    }
    selection.edit(|path: &mut WidePath| &mut path.cap, |cap| choice(ui, cap, &CAPS, "cap"));
}
