//! A headless app whose pictures are held against geometry.

use core::time::Duration;
use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::{
    app::PluginGroupBuilder,
    camera::ScalingMode,
    log::LogPlugin,
    prelude::*,
    render::settings::{RenderCreation, WgpuSettings, WgpuSettingsPriority},
    time::TimeUpdateStrategy,
};
use bevy_wide_path::{WidePathStats, prelude::*};

use crate::{offscreen, shapes::ZIGZAG};

pub type Edit = fn(&mut EntityWorldMut);

pub const SIZE: UVec2 = uvec2(240, 160);
pub const NOTHING: LinearRgba = LinearRgba::BLACK;
pub const HALF_RED: LinearRgba = LinearRgba::new(1.0, 0.0, 0.0, 0.5);
/// [`HALF_RED`], laid once on the background.
pub const ONE_COAT: LinearRgba = LinearRgba::rgb(0.5, 0.0, 0.0);

pub const HALF_BLUE: LinearRgba = LinearRgba::new(0.0, 0.0, 1.0, 0.5);
pub const BLUE_COAT: LinearRgba = LinearRgba::rgb(0.0, 0.0, 0.5);

pub fn unlit(color: LinearRgba) -> StandardMaterial {
    StandardMaterial { unlit: true, ..Color::from(color).into() }
}

pub fn one_coat_if(is_inside: bool) -> LinearRgba {
    if is_inside { ONE_COAT } else { NOTHING }
}

pub fn red(points: &[Vec2], width: f32) -> WidePath {
    WidePath::new(points).with_width(width).with_color(HALF_RED)
}

/// A red fill with a blue outline, by the distance outside the fill.
pub fn outlined(outside: f32, outline: f32) -> LinearRgba {
    if outside < 0.0 {
        ONE_COAT
    } else if outside < outline {
        BLUE_COAT
    } else {
        NOTHING
    }
}

pub fn zigzag() -> WidePath {
    red(&ZIGZAG, 1.5)
}

pub fn colour_in(picture: &Image, pixel: UVec2) -> LinearRgba {
    picture.get_color_at(pixel.x, pixel.y).unwrap().to_linear()
}

/// Gives a test the GPU and the log to itself. Some drivers fail when several devices start at once.
pub fn take_turn() -> MutexGuard<'static, ()> {
    static TURN: Mutex<()> = Mutex::new(());
    crate::faults::capture_log();
    TURN.lock().unwrap_or_else(PoisonError::into_inner)
}

pub struct Canvas {
    pub app: App,
    pub camera: Entity,
    pub target: Handle<Image>,
    /// Whether another camera draws outside this one's viewport, which is otherwise empty.
    pub is_split: bool,
    last_picture: Option<Image>,
    _turn: MutexGuard<'static, ()>,
}

impl Canvas {
    /// Looks down at a slant, within WebGL2's limits.
    pub fn new() -> Self {
        Self::with(Self::webgl2(), |_| {})
    }

    /// Checks every GPU call and draws nothing.
    pub fn blind() -> Self {
        Self::with(offscreen::no_op_device(), |_| {})
    }

    pub fn webgl2() -> RenderCreation {
        WgpuSettings {
            priority: WgpuSettingsPriority::WebGL2,
            limits: wgpu::Limits::downlevel_webgl2_defaults(),
            ..default()
        }
        .into()
    }

    pub fn with(device: RenderCreation, configure: impl FnOnce(&mut App)) -> Self {
        Self::with_plugins(offscreen::plugins(device), configure)
    }

    pub fn with_plugins(plugins: PluginGroupBuilder, configure: impl FnOnce(&mut App)) -> Self {
        let _turn = take_turn();
        let mut app = App::new();
        app.add_plugins((plugins.disable::<LogPlugin>(), WidePathPlugin))
            .insert_resource(ClearColor(NOTHING.into()))
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
        configure(&mut app);
        offscreen::start(&mut app);
        let target = offscreen::target(&mut app, SIZE);
        let eye = Transform::from_xyz(0.0, 15.0, 9.0).looking_at(Vec3::ZERO, Vec3::Y);
        let camera = app.world_mut().spawn((offscreen::camera(&target), eye)).id();
        offscreen::settle(&mut app).unwrap();
        Self { app, camera, target, is_split: false, last_picture: None, _turn }
    }

    pub fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.app.world_mut().spawn(bundle).id()
    }

    /// Spawns a mesh, and waits until it shows.
    pub fn spawn_mesh(
        &mut self,
        mesh: impl Into<Mesh>,
        material: StandardMaterial,
        more: impl Bundle,
    ) -> Entity {
        let mesh = Mesh3d(self.app.world_mut().add_asset(mesh));
        let material = MeshMaterial3d::<StandardMaterial>(self.app.world_mut().add_asset(material));
        let entity = self.spawn((mesh, material, more));
        offscreen::settle(&mut self.app).unwrap();
        entity
    }

    pub fn ray(&self, pixel: Vec2) -> Ray3d {
        let camera = self.app.world().entity(self.camera);
        camera.get::<Camera>().unwrap().viewport_to_world(camera.get().unwrap(), pixel).unwrap()
    }

    pub fn entity(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.app.world_mut().entity_mut(entity)
    }

    pub fn path(&mut self, entity: Entity) -> Mut<'_, WidePath> {
        self.app.world_mut().get_mut(entity).unwrap()
    }

    pub fn set_camera(&mut self, bundle: impl Bundle) {
        self.app.world_mut().entity_mut(self.camera).insert(bundle);
        offscreen::settle(&mut self.app).unwrap();
    }

    pub fn orthographic() -> Projection {
        let scaling_mode = ScalingMode::FixedVertical { viewport_height: 14.0 };
        OrthographicProjection { scaling_mode, ..OrthographicProjection::default_3d() }.into()
    }

    pub fn from_above() -> impl Bundle {
        (
            Self::orthographic(),
            Transform::from_xyz(0.0, 30.0, 0.0).looking_at(Vec3::ZERO, Vec3::NEG_Z),
        )
    }

    pub fn pass_time(&mut self, seconds: f64) {
        pass_time(&mut self.app, seconds);
    }

    /// Draws a frame, and returns what it took.
    pub fn step(&mut self) -> WidePathStats {
        offscreen::step(&mut self.app).unwrap();
        *self.app.world().resource()
    }

    pub fn picture(&mut self) -> Image {
        self.last_picture.insert(offscreen::capture(&mut self.app, &self.target).unwrap()).clone()
    }

    #[track_caller]
    pub fn expect(&mut self, colour_at: impl Fn(Vec2) -> LinearRgba) {
        self.expect_rays(|ray| ground_point(ray, 0.0).map_or(NOTHING, &colour_at));
    }

    /// For strokes that cross at a shallow angle. A pixel there can be near the edges of both and
    /// yet inside their union, so `colour_at` also gets a slack to add to its distances.
    #[track_caller]
    pub fn expect_crossing(&mut self, colour_at: impl Fn(Vec2, f32) -> LinearRgba) {
        self.check(|ray, slack| ground_point(ray, 0.0).map_or(NOTHING, |at| colour_at(at, slack)));
    }

    #[track_caller]
    pub fn expect_rays(&mut self, colour_of: impl Fn(Ray3d) -> LinearRgba) {
        self.check(|ray, _| colour_of(ray));
    }

    /// Checks the very next frame at every pixel that is clear of an edge.
    #[track_caller]
    pub fn check(&mut self, colour_of: impl Fn(Ray3d, f32) -> LinearRgba) {
        let picture = self.picture();
        let camera = self.app.world().entity(self.camera);
        let (lens, eye) =
            (camera.get::<Camera>().unwrap(), camera.get::<GlobalTransform>().unwrap());
        let ray = |pixel: Vec2| lens.viewport_to_world(eye, pixel).unwrap();
        let half_pixel = |pixel: Vec2| {
            let [here, next] = [pixel, pixel - Vec2::Y].map(|pixel| ground_point(ray(pixel), 0.0));
            here.zip(next).map_or(0.0, |(here, next)| here.distance(next) / 2.0)
        };
        let expected =
            |pixel: Vec2, slack: f32| match lens.logical_viewport_rect().unwrap().contains(pixel) {
                true => colour_of(ray(pixel), slack).to_vec3(),
                false => Vec3::ZERO,
            };
        let differ = |a: Vec3, b: Vec3, limit: f32| (a - b).abs().max_element() > limit;
        let (mut wrong, mut painted, mut judged_painted) = (Vec::new(), 0, 0);
        for (x, y) in (0..SIZE.y).flat_map(|y| (0..SIZE.x).map(move |x| (x, y))) {
            let centre = uvec2(x, y).as_vec2() + 0.5;
            if self.is_split && !lens.logical_viewport_rect().unwrap().contains(centre) {
                continue;
            }
            let (want, got) = (expected(centre, 0.0), colour_in(&picture, uvec2(x, y)).to_vec3());
            let is_right = !differ(want, got, 0.02);
            let mut around = (0..25)
                .map(|step| centre + vec2((step % 5 - 2) as f32, (step / 5 - 2) as f32) * 0.55);
            if !is_right
                && !differ(expected(centre, half_pixel(centre)), want, 0.02)
                && around.all(|pixel| !differ(expected(pixel, 0.0), want, 0.02))
            {
                wrong.push(format!("({x}, {y}) is {got}, not {want}"));
            }
            painted += usize::from(want != Vec3::ZERO);
            judged_painted += usize::from(want != Vec3::ZERO && is_right);
        }
        assert!(
            wrong.is_empty(),
            "{} wrong pixels, such as {:#?}",
            wrong.len(),
            &wrong[..wrong.len().min(4)]
        );
        assert!(
            judged_painted * 4 >= painted,
            "only {judged_painted} of {painted} painted pixels are right"
        );
    }
}

impl Drop for Canvas {
    fn drop(&mut self) {
        if let Some(picture) = self.last_picture.take().filter(|_| std::thread::panicking()) {
            let test = std::thread::current().name().unwrap_or_default().replace("::", "-");
            let file = format!("{}/{test}.png", env!("CARGO_TARGET_TMPDIR"));
            if picture.try_into_dynamic().is_ok_and(|picture| picture.to_rgb8().save(&file).is_ok())
            {
                println!("The last picture is in {file}");
            }
        }
    }
}

pub fn pass_time(app: &mut App, seconds: f64) {
    app.world_mut().resource_mut::<Time<Virtual>>().set_max_delta(Duration::MAX);
    app.world_mut().resource_mut::<Time<Fixed>>().set_timestep_seconds(1e6);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(seconds)))
        .update();
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
}

pub fn ground_point(ray: Ray3d, height: f32) -> Option<Vec2> {
    ray.plane_intersection_point(Vec3::Y * height, InfinitePlane3d::new(Vec3::Y))
        .map(Vec3Swizzles::xz)
}

/// An app with no renderer, as on a game server.
pub fn server(assets: AssetPlugin) -> App {
    let mut app = App::new();
    app.add_plugins((MinimalPlugins, assets, WidePathPlugin))
        .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::ZERO));
    app.update();
    app
}
