//! The controls of each look.

use bevy::{prelude::*, reflect::enums::Enum};
use bevy_egui::egui;

use super::{
    controls::{Scale, Selection, choice, color_button, slider},
    form::Form,
};
use crate::{looks::motion::named_eases, prelude::*};

pub(super) fn show(ui: &mut egui::Ui, selection: &mut Selection, scale: &Scale) {
    let mut form = Form { ui, selection };
    along(&mut form, scale);
    per_point(&mut form);
    patterns(&mut form, scale);
    across(&mut form, scale);
    marks(&mut form, scale);
    world(&mut form);
}

fn along(form: &mut Form, scale: &Scale) {
    let whole = 0.0..=scale.length;
    form.look(
        "Trim",
        |path| PathTrim::new(0.0, path.length()),
        |form| {
            form.number("From", whole.clone(), |trim: &mut PathTrim| &mut trim.from);
            form.number("To", whole.clone(), |trim: &mut PathTrim| &mut trim.to);
        },
    );
    form.look(
        "Fade",
        |path| PathFade { start: path.length() / 2.0, end: 0.0 },
        |form| {
            form.number("Start", whole.clone(), |fade: &mut PathFade| &mut fade.start);
            form.number("End", whole.clone(), |fade: &mut PathFade| &mut fade.end);
        },
    );
    form.look(
        "Motion",
        |path| PathMotion::draw_on(path.length() / 3.0).with_looping(true),
        |form| motion(form, scale),
    );
    form.look(
        "Colour change",
        |path| PathColorChange { at: path.length() / 2.0, color: Color::srgb(0.9, 0.2, 0.2) },
        |form| {
            form.number("At", whole.clone(), |change: &mut PathColorChange| &mut change.at);
            form.color(|change: &mut PathColorChange| &mut change.color);
        },
    );
}

fn motion(form: &mut Form, scale: &Scale) {
    form.selection.edit(
        |motion: &mut PathMotion| &mut motion.kind,
        |kind| {
            let comet = if let PathMotionKind::Comet { .. } = kind {
                *kind
            } else {
                PathMotionKind::Comet { length: scale.length / 4.0 }
            };
            let kinds = [
                (PathMotionKind::DrawOn, "Draw on"),
                (PathMotionKind::Erase, "Erase"),
                (comet, "Comet"),
            ];
            let mut response = choice(form.ui, kind, &kinds, "");
            if let PathMotionKind::Comet { length } = kind {
                response |= form.ui.add(slider(length, 0.0..=scale.length, "Length"));
            }
            response
        },
    );
    form.number("Speed", 0.0..=scale.length, |motion: &mut PathMotion| &mut motion.speed);
    form.selection.edit(
        |motion: &mut PathMotion| &mut motion.ease,
        |ease| {
            let old = *ease;
            let menu = egui::ComboBox::from_label("Ease").selected_text(old.variant_name());
            let mut menu = menu.show_ui(form.ui, |ui| {
                named_eases()
                    .for_each(|option| _ = ui.selectable_value(ease, option, option.variant_name()))
            });
            if *ease != old {
                menu.response.mark_changed();
            }
            menu.response
        },
    );
    form.switch("Looping", |motion: &mut PathMotion| &mut motion.looping);
}

fn per_point(form: &mut Form) {
    form.look(
        "Width per point",
        |path| PathWidths(vec![1.0; path.points().len()]),
        |form| {
            form.list(
                |widths: &mut PathWidths| &mut widths.0,
                |ui, factor| ui.add(slider(factor, 0.0..=4.0, "")),
            );
        },
    );
    form.look(
        "Colour per point",
        |path| PathColors(vec![Color::WHITE; path.points().len()]),
        |form| {
            form.list(
                |colors: &mut PathColors| &mut colors.0,
                |ui, color| color_button(ui, color, ""),
            );
        },
    );
}

fn patterns(form: &mut Form, scale: &Scale) {
    let (sizes, speeds) = (0.0..=10.0 * scale.width, -10.0 * scale.width..=10.0 * scale.width);
    form.look(
        "Dashes",
        |path| PathDashes::new([path.width, 2.0 * path.width]),
        |form| {
            form.selection.edit(
                |dashes: &mut PathDashes| &mut dashes.pattern,
                |pattern| {
                    let sliders = pattern.iter_mut().zip(["Dash", "Gap"].into_iter().cycle());
                    let responses = sliders
                        .map(|(length, label)| form.ui.add(slider(length, sizes.clone(), label)));
                    responses
                        .reduce(|a, b| a | b)
                        .unwrap_or_else(|| form.ui.weak("The pattern is empty."))
                },
            );
            form.number("Offset", sizes.clone(), |dashes: &mut PathDashes| &mut dashes.offset);
            form.number("Speed", speeds.clone(), |dashes: &mut PathDashes| &mut dashes.speed);
            form.switch("Fit the path", |dashes: &mut PathDashes| &mut dashes.fit);
        },
    );
    form.look(
        "Chevrons",
        |path| PathChevrons { spacing: 1.5 * path.width, ..default() },
        |form| {
            form.number("Spacing", sizes.clone(), |chevrons: &mut PathChevrons| {
                &mut chevrons.spacing
            });
            form.number("Speed", speeds.clone(), |chevrons: &mut PathChevrons| &mut chevrons.speed);
            form.color(|chevrons: &mut PathChevrons| &mut chevrons.color);
        },
    );
    let assets = form.selection.world.get_resource::<AssetServer>().cloned();
    form.look(
        "Image",
        |path| PathImage::new(Handle::default(), path.width),
        |form| {
            if let Some(assets) = assets {
                form.selection.edit(
                    |image: &mut PathImage| &mut image.image,
                    |image| image_field(form.ui, image, &assets),
                );
            }
            form.number("Length", sizes.clone(), |image: &mut PathImage| &mut image.length);
            form.number("Speed", speeds.clone(), |image: &mut PathImage| &mut image.speed);
        },
    );
}

/// Loads the typed asset path when the user presses Enter.
fn image_field(
    ui: &mut egui::Ui,
    image: &mut Handle<Image>,
    assets: &AssetServer,
) -> egui::Response {
    let draft = ui.id().with("image file");
    let current = || image.path().map(ToString::to_string).unwrap_or_default();
    let mut text = ui.data(|data| data.get_temp::<String>(draft)).unwrap_or_else(current);
    let field =
        ui.add(egui::TextEdit::singleline(&mut text).hint_text("A file in assets, then Enter"));
    let mut response = ui.response();
    if field.lost_focus()
        && ui.input(|input| input.key_pressed(egui::Key::Enter))
        && let Ok(path) = bevy::asset::AssetPath::try_parse(text.trim())
    {
        *image = assets.load(path.into_owned());
        response.mark_changed();
    }
    if field.has_focus() {
        ui.data_mut(|data| data.insert_temp(draft, text));
    } else {
        ui.data_mut(|data| data.remove::<String>(draft));
    }
    response
}

fn across(form: &mut Form, scale: &Scale) {
    form.look(
        "Outline",
        |path| PathOutline::new(path.width / 8.0, Color::BLACK),
        |form| {
            form.number("Width", 0.0..=scale.width, |outline: &mut PathOutline| &mut outline.width);
            form.color(|outline: &mut PathOutline| &mut outline.color);
        },
    );
    form.look(
        "Feather",
        |path| PathFeather(path.width / 4.0),
        |form| {
            form.number("Distance", 0.0..=scale.width, |feather: &mut PathFeather| &mut feather.0);
        },
    );
    form.look(
        "Least width on screen",
        |_| PathMinPixels::default(),
        |form| {
            form.number("Pixels", 0.0..=16.0, |pixels: &mut PathMinPixels| &mut pixels.0);
        },
    );
}

fn world(form: &mut Form) {
    form.look(
        "Lit",
        |_| PathLit::default(),
        |form| {
            form.number("Roughness", 0.0..=1.0, |lit: &mut PathLit| &mut lit.perceptual_roughness);
            form.number("Reflectance", 0.0..=1.0, |lit: &mut PathLit| &mut lit.reflectance);
        },
    );
    form.look(
        "Seen through things",
        |_| PathSeeThrough::default(),
        |form| {
            form.number("Opacity", 0.0..=1.0, |opacity: &mut PathSeeThrough| &mut opacity.0);
        },
    );
}

fn marks(form: &mut Form, scale: &Scale) {
    form.look(
        "Marks",
        |_| PathMarks::end(PathMark::ARROW),
        |form| {
            form.selection.edit(
                |marks: &mut PathMarks| &mut marks.start,
                |mark| mark_controls(form.ui, mark, "at the start"),
            );
            form.selection.edit(
                |marks: &mut PathMarks| &mut marks.end,
                |mark| mark_controls(form.ui, mark, "at the end"),
            );
        },
    );
    form.look(
        "Waypoints",
        |path| PathWaypoints { radius: path.width, ..default() },
        |form| {
            form.number("Radius", 0.0..=4.0 * scale.width, |waypoints: &mut PathWaypoints| {
                &mut waypoints.radius
            });
            form.number("Swell", 0.0..=1.0, |waypoints: &mut PathWaypoints| &mut waypoints.swell);
            form.number("Period", 0.0..=8.0, |waypoints: &mut PathWaypoints| &mut waypoints.period);
        },
    );
}

fn mark_controls(ui: &mut egui::Ui, mark: &mut Option<PathMark>, label: &str) -> egui::Response {
    let as_now = |preset: PathMark| {
        mark.filter(|mark| mark.variant_index() == preset.variant_index()).or(Some(preset))
    };
    let shapes = [
        (None, "None"),
        (as_now(PathMark::DOT), "Dot"),
        (as_now(PathMark::RING), "Ring"),
        (as_now(PathMark::ARROW), "Arrow"),
    ];
    let response = choice(ui, mark, &shapes, label);
    let sizes = match mark {
        None => vec![],
        Some(PathMark::Dot { radius }) => vec![(radius, "Radius")],
        Some(PathMark::Ring { radius, thickness }) => {
            vec![(radius, "Radius"), (thickness, "Thickness")]
        }
        Some(PathMark::Arrow { length, width }) => vec![(length, "Length"), (width, "Width")],
    };
    sizes
        .into_iter()
        .fold(response, |response, (size, name)| response | ui.add(slider(size, 0.0..=6.0, name)))
}
