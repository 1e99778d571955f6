//! The panel's rows and controls, which know nothing of paths.

use core::ops::RangeInclusive;

use bevy::prelude::*;
use bevy_egui::egui;

/// The share of a row's right side that its control takes. Labels end in line at any indent.
const CONTROL_SHARE: f32 = 0.66;
const VALUE_WIDTH: f32 = 64.0;

/// A row's name, and its tooltip.
pub(super) type Label<'a> = (&'a str, &'a str);

/// A slider's range, and the unit after its value.
pub(super) type SliderRange = (RangeInclusive<f32>, &'static str);

/// The entity's own units, which tooltips spell out.
pub(super) const UNITS: &str = " u";
pub(super) const UNITS_A_SECOND: &str = " u/s";

/// A label on the left and a control on the right. `is_mixed` says that the paths disagree.
pub(super) fn row(
    ui: &mut egui::Ui,
    (name, tooltip): Label,
    is_mixed: bool,
    control: impl FnOnce(&mut egui::Ui) -> egui::Response,
) -> egui::Response {
    let controls_width = ui.clip_rect().width() * CONTROL_SHARE;
    let row = ui.horizontal(|ui| {
        let gap = ui.spacing().item_spacing.x;
        let size = egui::vec2(
            (ui.available_width() - controls_width - gap).max(0.0),
            ui.spacing().interact_size.y,
        );
        ui.allocate_ui(size, |ui| {
            egui::Sides::new().shrink_left().truncate().spacing(2.0).show(
                ui,
                |ui| ui.label(name).on_hover_text(tooltip),
                |ui| {
                    let mixed =
                        egui::RichText::new("mixed").small().color(ui.visuals().warn_fg_color);
                    is_mixed.then(|| {
                        ui.label(mixed).on_hover_text("The selected paths differ in this.")
                    })
                },
            )
        });
        ui.spacing_mut().interact_size.x = VALUE_WIDTH;
        ui.spacing_mut().slider_width = (ui.available_width() - VALUE_WIDTH - gap).max(24.0);
        ui.horizontal_wrapped(control).inner
    });
    row.inner
}

/// A slider that leaves a value outside its range alone, and takes any that is typed.
pub(super) fn slider<'a>(value: &'a mut f32, (range, unit): &SliderRange) -> egui::Slider<'a> {
    let shown = f64::from(*value);
    // egui parses the text whenever it loses focus, which must not round a value that nobody edited.
    let parse = move |text: &str| match text.trim() {
        text if text == four_figures(shown) => Some(shown),
        text => text.parse().ok(),
    };
    let slider = egui::Slider::new(value, range.clone()).clamping(egui::SliderClamping::Never);
    let slider = slider.custom_formatter(|value, _| four_figures(value)).custom_parser(parse);
    // On the way to "0.5" the text is "0", which must not reach the paths.
    slider.suffix(*unit).update_while_editing(false)
}

fn four_figures(value: f64) -> String {
    let decimals = 3.0 - value.abs().max(0.01).log10().floor();
    let text = format!("{value:.*}", decimals as usize);
    text.parse::<f64>().map_or(text, |rounded| rounded.to_string())
}

pub(super) fn color_button(ui: &mut egui::Ui, color: &mut Color) -> egui::Response {
    let mut channels = color.to_linear().to_f32_array();
    let response = ui.color_edit_button_rgba_unmultiplied(&mut channels);
    *color = LinearRgba::from_f32_array(channels).into();
    response
}

/// A row of buttons. A click on the one that is lit counts too, since other paths may differ.
pub(super) fn choice<T: Copy + PartialEq>(
    ui: &mut egui::Ui,
    value: &mut T,
    options: &[(T, &str)],
) -> egui::Response {
    ui.spacing_mut().item_spacing.x = 2.0;
    let buttons = options.iter().map(|&(option, name)| ui.selectable_value(value, option, name));
    let mut response = buttons.reduce(|a, b| a | b).expect("a choice has options");
    if response.clicked() {
        response.mark_changed();
    }
    response
}
