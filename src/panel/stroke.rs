//! The controls of a path's own fields.

use bevy_egui::egui;

use super::{
    form::{Form, finding},
    scale::{Scale, greatest},
    widgets::{Label, UNITS, choice, row, slider},
};
use crate::prelude::*;

/// Width scales all selected paths and height shifts them, so that they stay in proportion.
pub(super) fn size(form: &mut Form, scale: &Scale) {
    let is_one_path = form.selection.entities.len() == 1;
    let tooltip = "The full width, in the path's own units. For several paths it shows the widest, and scales them all.";
    relative(
        form,
        ("Width", tooltip),
        |path| &mut path.width,
        |ui, width| ui.add(slider(width, &(scale.widths(), UNITS)).logarithmic(true)),
        // A factor of 0 would lose their proportions for good.
        |width, old, new| match new / old {
            _ if is_one_path || old <= 0.0 => new,
            factor if factor > 0.0 => {
                if width == old {
                    new
                } else {
                    width * factor
                }
            }
            _ => width,
        },
    );
    let tooltip = "Added to every point's y, in the path's own units. For several paths it shows the highest, and shifts them all.";
    relative(
        form,
        ("Height", tooltip),
        |path| &mut path.height,
        |ui, height| ui.add(slider(height, &(scale.heights(), UNITS))),
        |height, old, new| if is_one_path { new } else { new + (height - old) },
    );
}

/// Shows the greatest value of a field. `follow` takes a path's value, and the old and new greatest.
fn relative(
    form: &mut Form,
    label: Label,
    field: fn(&mut WidePath) -> &mut f32,
    control: impl FnOnce(&mut egui::Ui, &mut f32) -> egui::Response,
    follow: impl Fn(f32, f32, f32) -> f32,
) {
    let field = finding(move |path: &mut WidePath| Some(field(path)));
    let values = form.selection.values(field);
    let is_mixed = values.array_windows().any(|[a, b]| a != b);
    let old = greatest(values).unwrap_or(0.0);
    let mut new = old;
    let response = row(form.ui, label, is_mixed, |ui| control(ui, &mut new));
    if response.changed() && new.is_finite() {
        form.selection.write(response.id, field, |&value| follow(value, old, new));
    }
}

pub(super) fn style(form: &mut Form, _: &Scale) {
    const JOINS: [(PathJoin, &str); 3] =
        [(PathJoin::Round, "Round"), (PathJoin::Miter, "Miter"), (PathJoin::Bevel, "Bevel")];
    const CAPS: [(PathCap, &str); 3] =
        [(PathCap::Round, "Round"), (PathCap::Butt, "Butt"), (PathCap::Square, "Square")];
    form.color("It may be translucent.", |path: &mut WidePath| &mut path.color);
    form.field(
        ("Layer", "A higher layer is blended over a lower one."),
        |path: &mut WidePath| &mut path.layer,
        |ui, layer| ui.add(egui::DragValue::new(layer).speed(0.05)),
    );
    form.switch(("Closed", "Joins the last point to the first."), |path: &mut WidePath| {
        &mut path.closed
    });
    form.field(
        ("Join", "The shape of corners."),
        |path: &mut WidePath| &mut path.join,
        |ui, join| choice(ui, join, &JOINS),
    );
    if form.selection.components().any(|path: &WidePath| path.join == PathJoin::Miter) {
        form.number(
            ("Miter limit", "The longest miter, in widths, before it becomes a bevel."),
            &(1.0..=10.0, "×"),
            |path: &mut WidePath| &mut path.miter_limit,
        );
    }
    form.field(
        ("Cap", "The shape of ends, those of dashes too."),
        |path: &mut WidePath| &mut path.cap,
        |ui, cap| choice(ui, cap, &CAPS),
    );
}
