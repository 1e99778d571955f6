//! Bad values give one warning, spare other paths, and can be mended.

use std::{
    io,
    sync::{Mutex, Once},
};

use bevy::{
    log::tracing_subscriber,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, offscreen, shapes::*};

static LOG: Mutex<String> = Mutex::new(String::new());

struct LogWriter;

impl io::Write for LogWriter {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let text = String::from_utf8_lossy(bytes);
        eprint!("{text}");
        LOG.lock().unwrap().push_str(&text);
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

pub fn capture_log() {
    static ONCE: Once = Once::new();
    ONCE.call_once(|| {
        tracing_subscriber::fmt().with_env_filter("warn").with_writer(|| LogWriter).init()
    });
}

pub fn take_warnings(about: &str) -> Vec<String> {
    let log = core::mem::take(&mut *LOG.lock().unwrap());
    log.lines().filter(|line| line.contains(about)).map(str::to_owned).collect()
}

#[test]
fn each_fault_warns_once_and_the_path_returns_when_mended() {
    let mut canvas = Canvas::new();
    let sound = || WidePath::new(LINE).with_color(HALF_RED);
    canvas.spawn(WidePath::new(CORNER).with_color(HALF_RED));
    let path = canvas.spawn(sound());
    let faults: [(Edit, &str); 10] = [
        (|path| path.get_mut::<WidePath>().unwrap().push(Vec2::NAN), "one of its points is NaN"),
        (
            |path| path.get_mut::<WidePath>().unwrap().set_point(0, Vec3::Y * f32::MAX * 2.0),
            "one of its points is NaN",
        ),
        (|path| path.get_mut::<WidePath>().unwrap().width = f32::NAN, "its width is NaN"),
        (|path| path.get_mut::<WidePath>().unwrap().width = -1.0, "its width is negative"),
        (|path| path.get_mut::<WidePath>().unwrap().height = f32::INFINITY, "its height is NaN"),
        (|path| _ = path.insert(Transform::from_xyz(f32::NAN, 0.0, 0.0)), "its transform is NaN"),
        (|path| _ = path.insert(PathWidths(vec![1.0])), "PathWidths has 1 entries for 2 points"),
        (
            |path| _ = path.insert(PathColors(vec![Color::WHITE; 3])),
            "PathColors has 3 entries for 2 points",
        ),
        (
            |path| _ = path.insert(PathColors(vec![LinearRgba::NAN.into(); 2])),
            "one of its PathColors is NaN",
        ),
        (
            |path| path.get_mut::<WidePath>().unwrap().set_points(vec![Vec2::ZERO; 5_000_000]),
            "more points than",
        ),
    ];
    for (spoil, cause) in faults {
        take_warnings("WidePath");
        spoil(&mut canvas.entity(path));
        canvas.step();
        canvas.path(path).set_changed();
        canvas.expect(|at| one_coat_if(distance_to(&CORNER, at) < 0.5));
        let warnings = take_warnings("WidePath");
        assert!(
            matches!(&warnings[..], [only] if only.contains(cause) && only.contains(&path.to_string())),
            "{cause}: {warnings:?}"
        );

        canvas
            .entity(path)
            .remove::<(PathWidths, PathColors)>()
            .insert((sound(), Transform::IDENTITY));
        canvas.expect(|at| one_coat_if(distance_to(&CORNER, at).min(distance_to(&LINE, at)) < 0.5));
    }
}

#[test]
fn dashes_that_mean_nothing_give_a_solid_line() {
    let mut canvas = Canvas::new();
    let path = canvas.spawn(WidePath::new(LINE).with_color(HALF_RED));
    for (pattern, warnings) in [(vec![], 0), (vec![0.0, 0.0], 0), (vec![3.0, -1.0], 1)] {
        take_warnings("WidePath");
        canvas.entity(path).insert(PathDashes::new(pattern));
        canvas.expect(|at| one_coat_if(distance_to(&LINE, at) < 0.5));
        assert_eq!(take_warnings("WidePath").len(), warnings);
    }
}

#[test]
fn an_image_that_cannot_be_drawn_warns_once_and_spares_other_paths() {
    let mut canvas = Canvas::new();
    canvas.spawn(red(&CORNER, 1.0));
    let path = canvas.spawn(red(&LINE, 1.0));
    let image = |layers, dimension, format| {
        let size = Extent3d { width: 2, height: 2, depth_or_array_layers: layers };
        Image::new_fill(
            size,
            dimension,
            &[255; 4][..TextureFormat::block_copy_size(&format, None).unwrap() as usize],
            format,
            default(),
        )
    };
    let images = [
        // This is what Bevy makes of a 16-bit grey PNG.
        (image(1, TextureDimension::D2, TextureFormat::R16Uint), "R16Uint"),
        (image(1, TextureDimension::D2, TextureFormat::R32Float), "cannot be filtered"),
        (image(3, TextureDimension::D2, TextureFormat::Rgba8Unorm), "not a single 2D image"),
        (image(3, TextureDimension::D3, TextureFormat::Rgba8Unorm), "not a single 2D image"),
    ];
    for (image, cause) in images {
        take_warnings("WidePath");
        let image = canvas.app.world_mut().add_asset(image);
        canvas.entity(path).insert(PathImage::new(image, 1.0));
        offscreen::settle(&mut canvas.app).unwrap();
        canvas.expect(|at| one_coat_if(distance_to(&CORNER, at) < 0.5));
        let warnings = take_warnings("WidePath");
        let names_both =
            |warning: &String| warning.contains(cause) && warning.contains(&path.to_string());
        assert!(matches!(&warnings[..], [only] if names_both(only)), "{cause}: {warnings:?}");
    }
    canvas.entity(path).insert(PathImage::default());
    canvas.expect(|at| one_coat_if(distance_to(&CORNER, at).min(distance_to(&LINE, at)) < 0.5));
}
