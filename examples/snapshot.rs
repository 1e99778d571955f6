//! Draws a path file to a PNG, with no window, tonemapping or dither, so colours come out as given.

#[path = "shared/bounds.rs"]
mod bounds;
#[path = "shared/files.rs"]
mod files;
#[expect(dead_code, reason = "the tests and the benchmark use the rest")]
#[path = "shared/offscreen.rs"]
mod offscreen;

use std::{path::PathBuf, process::ExitCode};

use bevy::{
    asset::{AssetPath, RecursiveDependencyLoadState},
    log::{Level, LogPlugin},
    prelude::*,
    render::settings::RenderCreation,
    shape::{Aabb3d, BoundingVolume},
    time::TimeUpdateStrategy,
};
use bevy_wide_path::{PathFile, prelude::*};
use clap::Parser;

/// Draws a path file to a PNG.
#[derive(Parser)]
struct Options {
    /// A *.paths.json file
    file: PathBuf,
    /// The PNG to write
    out: PathBuf,
    /// The picture's size, as WxH
    #[arg(long, default_value = "1280x720", value_parser = parse_size)]
    size: UVec2,
    /// Where the camera is, as X,Y,Z [default: it frames the whole file]
    #[arg(long, value_parser = parse_vector, allow_hyphen_values = true)]
    eye: Option<Vec3>,
    /// What it looks at, as X,Y,Z [default: the middle of the paths]
    #[arg(long, value_parser = parse_vector, allow_hyphen_values = true)]
    target: Option<Vec3>,
    /// Which way is up, as X,Y,Z
    #[arg(long, default_value = "0,1,0", value_parser = parse_vector, allow_hyphen_values = true)]
    up: Vec3,
    /// The vertical field of view, in degrees
    #[arg(long, default_value = "45", value_parser = parse_fov)]
    fov: f32,
    /// Samples in a pixel: 1 or 4
    #[arg(long, default_value = "4", value_parser = parse_msaa)]
    msaa: Msaa,
    /// The colour behind everything, in hex
    #[arg(long, default_value = "#1b2230", value_parser = parse_color)]
    background: Color,
    /// Adds an unlit plane of this colour at y = 0
    #[arg(long, value_parser = parse_color)]
    ground: Option<Color>,
    /// The moment at which to show animations, in seconds
    #[arg(long, default_value = "0", value_parser = parse_time)]
    time: core::time::Duration,
}

fn parse_size(text: &str) -> Result<UVec2, &'static str> {
    let side = |side: &str| side.parse().ok().filter(|pixels| (1..=8192).contains(pixels));
    let size =
        text.split_once('x').and_then(|(width, height)| Some(uvec2(side(width)?, side(height)?)));
    size.ok_or("expected WxH, each from 1 to 8192")
}

fn parse_vector(text: &str) -> Result<Vec3, &'static str> {
    let numbers: Option<Vec<f32>> =
        text.split(',').map(|number| number.trim().parse().ok()).collect();
    let vector = numbers.and_then(|numbers| <[f32; 3]>::try_from(numbers).ok()).map(Vec3::from);
    vector.filter(|vector| vector.is_finite()).ok_or("expected three numbers, X,Y,Z")
}

fn parse_fov(text: &str) -> Result<f32, &'static str> {
    let degrees = text.parse().ok().filter(|&degrees| degrees > 0.0 && degrees < 180.0);
    degrees.map(f32::to_radians).ok_or("expected degrees between 0 and 180")
}

fn parse_msaa(text: &str) -> Result<Msaa, &'static str> {
    match text {
        "1" => Ok(Msaa::Off),
        "4" => Ok(Msaa::Sample4),
        _ => Err("expected 1 or 4"),
    }
}

fn parse_color(text: &str) -> Result<Color, &'static str> {
    Srgba::hex(text).map(Color::from).map_err(|_| "expected a colour such as #283850")
}

fn parse_time(text: &str) -> Result<core::time::Duration, &'static str> {
    let time =
        text.parse().ok().and_then(|seconds| core::time::Duration::try_from_secs_f64(seconds).ok());
    time.ok_or("expected seconds, from 0 up")
}

fn main() -> ExitCode {
    match draw(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(cause) => {
            // Bevy's error appends a backtrace, which says nothing of a bad file.
            eprintln!("error: {}", cause.to_string().lines().next().unwrap_or_default());
            ExitCode::FAILURE
        }
    }
}

fn draw(options: &Options) -> Result {
    let (assets, name) = files::assets_beside(&options.file)?;
    let assets = AssetPlugin { watch_for_changes_override: Some(false), ..assets };
    let log = LogPlugin {
        level: Level::ERROR,
        filter: "bevy_wide_path=warn,bevy_asset=off".into(),
        ..default()
    };
    let mut app = App::new();
    app.add_plugins((
        offscreen::plugins(RenderCreation::default()).set(assets).set(log),
        WidePathPlugin,
    ))
    .insert_resource(ClearColor(options.background))
    .insert_resource(TimeUpdateStrategy::ManualDuration(default()));
    offscreen::start(&mut app);
    spawn_file(&mut app, name)?;

    let bounds = bounds::round(app.world_mut().query::<&WidePath>().iter(app.world()));
    let target = offscreen::target(&mut app, options.size);
    spawn_view(app.world_mut(), options, bounds, &target)?;

    app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(core::time::Duration::MAX);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(options.time));
    offscreen::step(&mut app)?;
    app.insert_resource(TimeUpdateStrategy::ManualDuration(default()));
    offscreen::settle(&mut app)?;

    let picture = offscreen::capture(&mut app, &target)?.try_into_dynamic()?;
    picture
        .to_rgb8()
        .save(&options.out)
        .map_err(|cause| format!("{}: {cause}", options.out.display()))?;
    Ok(())
}

fn spawn_file(app: &mut App, name: PathBuf) -> Result {
    let assets = app.world().resource::<AssetServer>().clone();
    let file: Handle<PathFile> = assets.load(AssetPath::from_path_buf(name));
    app.world_mut().spawn(PathFileRoot(file.clone()));
    loop {
        let state = assets.recursive_dependency_load_state(&file);
        offscreen::step(app)?;
        match state {
            RecursiveDependencyLoadState::Loaded => return Ok(()),
            RecursiveDependencyLoadState::Failed(cause) => return Err(cause.to_string().into()),
            _ => {}
        }
    }
}

fn spawn_view(
    world: &mut World,
    options: &Options,
    bounds: Aabb3d,
    image: &Handle<Image>,
) -> Result {
    let target = options.target.unwrap_or(bounds.center().into());
    let round_target =
        Aabb3d::new(target, bounds.half_size() + (bounds.center() - Vec3A::from(target)).abs());
    let framing = bounds::distance_to_frame(
        round_target,
        options.fov,
        options.size.x as f32 / options.size.y as f32,
    );
    let eye =
        options.eye.unwrap_or(target + Quat::from_rotation_x(-bounds::PITCH) * Vec3::Z * framing);
    if (target - eye).cross(options.up).try_normalize().is_none() {
        return Err(
            "--eye must differ from --target, and --up must not point along the view".into()
        );
    }
    let distance = eye.distance(target);
    let projection = PerspectiveProjection {
        fov: options.fov,
        near: distance / 1000.0,
        far: f32::MAX,
        ..default()
    };
    let transform = Transform::from_translation(eye).looking_at(target, options.up);
    world.spawn((offscreen::camera(image), Projection::from(projection), transform, options.msaa));

    if let Some(base_color) = options.ground {
        let mesh = world.add_asset(Plane3d::new(Vec3::Y, Vec2::splat(20.0 * distance)));
        let material: Handle<StandardMaterial> =
            world.add_asset(StandardMaterial { base_color, unlit: true, ..default() });
        world.spawn((
            Mesh3d(mesh),
            MeshMaterial3d(material),
            Transform::from_xyz(target.x, 0.0, target.z),
        ));
    }
    Ok(())
}
