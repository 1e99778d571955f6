//! The controls of each look.

use bevy::{asset::AssetPath, prelude::*, reflect::enums::Enum};
use bevy_egui::egui;

use super::{
    form::{Form, finding},
    scale::Scale,
    widgets::{SliderRange, UNITS, UNITS_A_SECOND, choice, color_button, slider},
};
use crate::{looks::motion::unit_variants, prelude::*};

const SHARE: SliderRange = (0.0..=1.0, "");

pub(super) fn show(form: &mut Form, scale: &Scale) {
    along(form, scale);
    per_point(form);
    patterns(form, scale);
    across(form, scale);
    marks(form, scale);
    world(form);
}

fn along(form: &mut Form, scale: &Scale) {
    let whole = (0.0..=scale.length, UNITS);
    form.look(
        ("Trim", "Shows only the part between two distances."),
        |path| PathTrim::new(0.0, path.length()),
        |form| {
            form.number(
                ("From", "The distance at which it starts."),
                &whole,
                |trim: &mut PathTrim| &mut trim.from,
            );
            form.number(("To", "The distance at which it ends."), &whole, |trim: &mut PathTrim| {
                &mut trim.to
            });
        },
    );
    form.look(
        ("Fade", "Fades the path in and out at its ends."),
        |path| PathFade { start: path.length() / 2.0, end: 0.0 },
        |form| {
            form.number(
                ("Start", "The distance over which it fades in."),
                &whole,
                |fade: &mut PathFade| &mut fade.start,
            );
            form.number(
                ("End", "The distance over which it fades out."),
                &whole,
                |fade: &mut PathFade| &mut fade.end,
            );
        },
    );
    form.look(
        ("Motion", "Draws the path on, erases it, or runs a comet along it."),
        |path| PathMotion::draw_on(path.length() / 3.0).with_looping(true),
        |form| motion(form, scale),
    );
    form.look(
        ("Colour change", "Switches to another colour at a distance."),
        |path| PathColorChange { at: path.length() / 2.0, color: Color::srgb(0.9, 0.2, 0.2) },
        |form| {
            form.number(
                ("At", "The distance along the path."),
                &whole,
                |change: &mut PathColorChange| &mut change.at,
            );
            form.color("The colour from there on.", |change: &mut PathColorChange| {
                &mut change.color
            });
        },
    );
}

fn motion(form: &mut Form, scale: &Scale) {
    form.field(
        ("Kind", "What moves."),
        |motion: &mut PathMotion| &mut motion.kind,
        |ui, kind| {
            let comet = match *kind {
                comet @ PathMotionKind::Comet { .. } => comet,
                _ => PathMotionKind::Comet { length: scale.length / 4.0 },
            };
            let kinds = [
                (PathMotionKind::DrawOn, "Draw on"),
                (PathMotionKind::Erase, "Erase"),
                (comet, "Comet"),
            ];
            choice(ui, kind, &kinds)
        },
    );
    form.optional(
        ("Length", "The length of the comet."),
        finding(|motion: &mut PathMotion| match &mut motion.kind {
            PathMotionKind::Comet { length } => Some(length),
            _ => None,
        }),
        |ui, length| ui.add(slider(length, &(0.0..=scale.length, UNITS))),
    );
    form.number(
        ("Speed", "The mean speed, in units a second."),
        &(-scale.length..=scale.length, UNITS_A_SECOND),
        |motion: &mut PathMotion| &mut motion.speed,
    );
    form.field(
        ("Ease", "How the speed varies over one run."),
        |motion: &mut PathMotion| &mut motion.ease,
        ease_menu,
    );
    form.switch(("Looping", "Starts again at the end."), |motion: &mut PathMotion| {
        &mut motion.looping
    });
}

fn ease_menu(ui: &mut egui::Ui, ease: &mut EaseFunction) -> egui::Response {
    let old = *ease;
    let menu = egui::ComboBox::from_id_salt("ease").selected_text(old.variant_name());
    let mut menu = menu.show_ui(ui, |ui| {
        for option in unit_variants::<EaseFunction>() {
            ui.selectable_value(ease, option, option.variant_name());
        }
    });
    if *ease != old {
        menu.response.mark_changed();
    }
    menu.response
}

fn per_point(form: &mut Form) {
    form.look(
        ("Width per point", "A factor on the width at each point."),
        |path| PathWidths(vec![1.0; path.points().len()]),
        |form| {
            form.list(
                |widths: &mut PathWidths| &mut widths.0,
                |ui, factor| ui.add(slider(factor, &(0.0..=4.0, "×"))),
            )
        },
    );
    form.look(
        ("Colour per point", "A colour at each point, multiplied by the path's own."),
        |path| PathColors(vec![Color::WHITE; path.points().len()]),
        |form| form.list(|colors: &mut PathColors| &mut colors.0, color_button),
    );
}

fn patterns(form: &mut Form, scale: &Scale) {
    let sizes = (0.0..=10.0 * scale.width, UNITS);
    let speeds = (-10.0 * scale.width..=10.0 * scale.width, UNITS_A_SECOND);
    let speed = ("Speed", "How fast it moves toward the end, in units a second.");
    form.look(
        ("Dashes", "Dashes as in SVG, each with the path's cap."),
        |path| PathDashes::new([path.width, 2.0 * path.width]),
        |form| {
            let patterns =
                form.selection.components().map(|dashes: &PathDashes| dashes.pattern.len());
            for (index, name) in
                (0..patterns.max().unwrap_or(0)).zip(["Dash", "Gap"].into_iter().cycle())
            {
                let length = finding(move |dashes: &mut PathDashes| dashes.pattern.get_mut(index));
                form.optional((name, "Its length."), length, |ui, length| {
                    ui.add(slider(length, &sizes))
                });
            }
            form.number(
                ("Offset", "How far into the pattern the path starts."),
                &sizes,
                |dashes: &mut PathDashes| &mut dashes.offset,
            );
            form.number(speed, &speeds, |dashes: &mut PathDashes| &mut dashes.speed);
            form.switch(
                ("Fit", "Stretches the pattern so that a whole number fits."),
                |dashes: &mut PathDashes| &mut dashes.fit,
            );
        },
    );
    form.look(
        ("Chevrons", "Chevrons that point along the path."),
        |path| PathChevrons { spacing: 1.5 * path.width, ..default() },
        |form| {
            form.number(
                ("Spacing", "The distance from one to the next."),
                &sizes,
                |chevrons: &mut PathChevrons| &mut chevrons.spacing,
            );
            form.number(speed, &speeds, |chevrons: &mut PathChevrons| &mut chevrons.speed);
            form.color("It replaces the path's.", |chevrons: &mut PathChevrons| {
                &mut chevrons.color
            });
        },
    );
    let assets = form.selection.world.get_resource::<AssetServer>().cloned();
    form.look(
        ("Image", "An image repeated along the path."),
        |path| PathImage::new(Handle::default(), path.width),
        |form| {
            if let Some(assets) = assets {
                form.field(
                    ("File", "A file in the asset folder. Enter loads it."),
                    |image: &mut PathImage| &mut image.image,
                    |ui, image| image_field(ui, image, &assets),
                );
            }
            form.number(
                ("Length", "The distance that one repeat covers."),
                &sizes,
                |image: &mut PathImage| &mut image.length,
            );
            form.number(speed, &speeds, |image: &mut PathImage| &mut image.speed);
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
    let field = ui.add(egui::TextEdit::singleline(&mut text).hint_text("stripes.png"));
    let mut response = ui.response();
    if field.lost_focus()
        && ui.input(|input| input.key_pressed(egui::Key::Enter))
        && let Ok(path) = AssetPath::try_parse(text.trim())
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
    let sizes = (0.0..=scale.width, UNITS);
    form.look(
        ("Outline", "A border outside the path and its marks."),
        |path| PathOutline::new(path.width / 8.0, Color::BLACK),
        |form| {
            form.number(
                ("Width", "How far it reaches past the edge."),
                &sizes,
                |outline: &mut PathOutline| &mut outline.width,
            );
            form.color("The border's colour.", |outline: &mut PathOutline| &mut outline.color);
        },
    );
    form.look(
        ("Feather", "Softens the edge."),
        |path| PathFeather(path.width / 4.0),
        |form| {
            form.number(
                ("Distance", "How far inward it fades."),
                &sizes,
                |feather: &mut PathFeather| &mut feather.0,
            )
        },
    );
    form.look(
        ("Least width on screen", "Keeps the path visible from far off."),
        |_| PathMinPixels::default(),
        |form| {
            form.number(
                ("Pixels", "In physical pixels."),
                &(0.0..=16.0, " px"),
                |pixels: &mut PathMinPixels| &mut pixels.0,
            )
        },
    );
}

fn world(form: &mut Form) {
    form.look(
        ("Lit", "Lets light and shadows fall on the path."),
        |_| PathLit::default(),
        |form| {
            form.number(("Roughness", "From glossy to matt."), &SHARE, |lit: &mut PathLit| {
                &mut lit.perceptual_roughness
            });
            form.number(
                ("Reflectance", "The strength of highlights."),
                &SHARE,
                |lit: &mut PathLit| &mut lit.reflectance,
            );
        },
    );
    form.look(
        ("Seen through things", "Shows the part that hills and buildings hide."),
        |_| PathSeeThrough::default(),
        |form| {
            form.number(
                ("Opacity", "That of the hidden part."),
                &SHARE,
                |opacity: &mut PathSeeThrough| &mut opacity.0,
            )
        },
    );
}

fn marks(form: &mut Form, scale: &Scale) {
    form.look(
        ("Marks", "A dot, a ring or an arrowhead at either end."),
        |_| PathMarks::end(PathMark::ARROW),
        |form| {
            mark(form, "Start", |marks| &mut marks.start);
            mark(form, "End", |marks| &mut marks.end);
        },
    );
    form.look(
        ("Waypoints", "A breathing dot on each point."),
        |path| PathWaypoints { radius: path.width, ..default() },
        |form| {
            form.number(
                ("Radius", "A dot's mean radius."),
                &(0.0..=4.0 * scale.width, UNITS),
                |dots: &mut PathWaypoints| &mut dots.radius,
            );
            form.number(
                ("Swell", "How far the radius swings, as a share of it."),
                &SHARE,
                |dots: &mut PathWaypoints| &mut dots.swell,
            );
            form.number(
                ("Period", "The seconds that one breath takes."),
                &(0.0..=8.0, " s"),
                |dots: &mut PathWaypoints| &mut dots.period,
            );
        },
    );
}

fn mark(form: &mut Form, name: &str, end: fn(&mut PathMarks) -> &mut Option<PathMark>) {
    form.field((name, "The mark at this end."), end, |ui, mark| {
        let as_now = |preset: PathMark| {
            mark.filter(|mark| mark.variant_index() == preset.variant_index()).or(Some(preset))
        };
        let shapes = [
            (None, "None"),
            (as_now(PathMark::DOT), "Dot"),
            (as_now(PathMark::RING), "Ring"),
            (as_now(PathMark::ARROW), "Arrow"),
        ];
        choice(ui, mark, &shapes)
    });
    for (name, field) in
        [("Radius", "radius"), ("Thickness", "thickness"), ("Length", "length"), ("Width", "width")]
    {
        let size = finding(move |marks: &mut PathMarks| {
            end(marks).as_mut()?.field_mut(field)?.try_downcast_mut::<f32>()
        });
        form.optional((name, "In widths of the path."), size, |ui, size| {
            ui.add(slider(size, &(0.0..=6.0, "×")))
        });
    }
}
