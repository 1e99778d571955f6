//! An app for each subject, and the race between them.

use std::time::{Duration, Instant};

use bevy::{
    camera::NormalizedRenderTarget,
    log::LogPlugin,
    picking::{
        hover::HoverMap,
        pointer::{Location, PointerId, PointerLocation},
    },
    prelude::*,
    render::{renderer::RenderAdapterInfo, settings::RenderCreation},
    time::TimeUpdateStrategy,
    window::PrimaryWindow,
};

use crate::{
    game::{Change, Game, on_ground},
    offscreen, spans,
    subjects::{Spawned, Subject, Unit},
};

const SIZE: UVec2 = uvec2(1280, 720);

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    Cpu,
    Drawn,
}

pub struct Rig {
    pub subject: Subject,
    pub app: App,
    clock: Clock,
    pub camera: Entity,
    target: Handle<Image>,
    has_hit: bool,
    /// Where the camera circles round, and how far from there.
    orbit: (Vec3, f32),
}

/// In milliseconds. The spread is half the range between the quartiles.
pub struct Timing {
    pub median: f64,
    pub spread: f64,
    pub worst: f64,
}

/// Frames in a row: whole, the part in the plugin's own systems, and the median of each of those.
pub struct Profile {
    pub whole: Timing,
    pub own: Timing,
    pub by_system: spans::SpanTimes,
}

impl Timing {
    pub fn of(samples: &[f64]) -> Self {
        let mut sorted = samples.to_vec();
        sorted.sort_by(f64::total_cmp);
        let quartile = |which: usize| sorted[(sorted.len() - 1) * which / 4];
        Self { median: quartile(2), spread: (quartile(3) - quartile(1)) / 2.0, worst: quartile(4) }
    }
}

impl Rig {
    pub fn new(subject: Subject, clock: Clock) -> Self {
        let device =
            if clock == Clock::Cpu { offscreen::no_op_device() } else { RenderCreation::default() };
        let mut app = App::new();
        app.add_plugins(offscreen::plugins(device).disable::<LogPlugin>())
            .insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs(1) / 60))
            .insert_resource(ClearColor(Color::BLACK));
        subject.add_to(&mut app);
        offscreen::start(&mut app);
        let target = offscreen::target(&mut app, SIZE);
        let camera = app.world_mut().spawn(offscreen::camera(&target)).id();
        Self { subject, app, clock, camera, target, has_hit: false, orbit: default() }
    }

    pub fn adapter_name(&self) -> String {
        self.app.world().resource::<RenderAdapterInfo>().name.clone()
    }

    /// Starts the game, with `view` filling the picture from above.
    pub fn load(&mut self, game: &Game, view: Rect) -> Result {
        let lens = PerspectiveProjection::default();
        let pixels_per_unit = (SIZE.as_vec2() / view.size()).min_element() * 0.95;
        let height = SIZE.y as f32 / pixels_per_unit / 2.0 / (lens.fov / 2.0).tan();
        let centre = on_ground(view.center());
        let eye =
            Transform::from_translation(centre + Vec3::Y * height).looking_at(centre, Vec3::NEG_Z);
        self.app
            .world_mut()
            .entity_mut(self.camera)
            .insert((eye, Projection::from(PerspectiveProjection { far: 4.0 * height, ..lens })));
        self.orbit = (
            eye.translation,
            if game.is_camera_still { 0.0 } else { view.size().max_element() / 100.0 },
        );
        if game.change == Change::Pointing {
            // Bevy casts no rays in an app without a window.
            self.app.world_mut().spawn((PointerId::Touch(0), Window::default(), PrimaryWindow));
        }
        self.app.insert_resource(Game {
            width_in_pixels: game.lines[0].width * pixels_per_unit,
            ..game.clone()
        });
        self.frame().map(drop)
    }

    pub fn unload(&mut self) -> Result {
        let world = self.app.world_mut();
        for entity in core::mem::take(&mut world.resource_mut::<Spawned>().0) {
            world.despawn(entity);
        }
        let extras = world
            .query_filtered::<Entity, Or<(With<Unit>, With<Window>)>>()
            .iter(world)
            .collect::<Vec<_>>();
        extras.into_iter().for_each(|entity| _ = world.despawn(entity));
        self.has_hit = false;
        world.insert_resource(Game { frame: 1, ..default() });
        (0..3).try_for_each(|_| self.frame().map(drop))
    }

    /// Draws one frame, and returns its milliseconds.
    pub fn frame(&mut self) -> Result<f64> {
        let world = self.app.world_mut();
        self.has_hit |= world.resource::<HoverMap>().values().any(|hovered| !hovered.is_empty());
        let turn = world.resource::<Game>().frame as f32;
        for mut pointer in
            world.query_filtered::<&mut PointerLocation, With<Window>>().iter_mut(world)
        {
            let position = SIZE.as_vec2() / 2.0 + Vec2::from_angle(turn) * 200.0;
            pointer.location = Some(Location {
                target: NormalizedRenderTarget::Image(self.target.clone().into()),
                position,
            });
        }
        let (centre, radius) = self.orbit;
        let eye = world.get_mut::<Transform>(self.camera).ok_or("no camera")?;
        eye.map_unchanged(|eye| &mut eye.translation)
            .set_if_neq(centre + on_ground(Vec2::from_angle(turn / 10.0)) * radius);
        let start = Instant::now();
        offscreen::step(&mut self.app).map_err(|cause| format!("{:?}: {cause}", self.subject))?;
        Ok(start.elapsed().as_secs_f64() * 1e3)
    }

    /// Runs alone, as a game would, for `frames` or for `seconds`.
    pub fn profile(&mut self, frames: usize, seconds: f64) -> Result<Profile> {
        let (mut whole, mut systems, start) = (Vec::new(), Vec::new(), Instant::now());
        self.frame()?;
        spans::take();
        while whole.len() < frames && (whole.len() < 3 || start.elapsed().as_secs_f64() < seconds) {
            whole.push(self.frame()?);
            systems.push(spans::take());
        }
        let own: Vec<f64> = systems.iter().map(|frame| frame.values().sum()).collect();
        let median_of = |name| {
            Timing::of(&Vec::from_iter(
                systems.iter().map(|frame| frame.get(name).copied().unwrap_or(0.0)),
            ))
            .median
        };
        let by_system = systems[0].keys().map(|&name| (name, median_of(name))).collect();
        Ok(Profile { whole: Timing::of(&whole), own: Timing::of(&own), by_system })
    }

    /// Lets shaders compile and caches fill, for some frames or until `milliseconds` are spent.
    fn warm_up(&mut self, msaa: Msaa) -> Result {
        let (frames, milliseconds) =
            if self.subject.is_peer() { (30, 100.0) } else { (90, 1500.0) };
        self.app.world_mut().entity_mut(self.camera).insert(msaa);
        self.frame()?;
        let mut spent = 0.0;
        for _ in 0..frames / if self.clock == Clock::Drawn { 4 } else { 1 } {
            spent += self.frame()?;
            if spent > milliseconds {
                break;
            }
        }
        Ok(())
    }
}

/// Times the subjects in turn, round after round. A peer that is far behind sits out later rounds.
pub fn race(rigs: &mut [&mut Rig], msaa: Msaa, seconds: f64) -> Result<Vec<(Subject, Timing)>> {
    const LEAST_ROUNDS: usize = 5;
    const ROUNDS_FOR_ALL: usize = 2;
    const FAR_BEHIND: f64 = 3.0;
    rigs.iter_mut().try_for_each(|rig| rig.warm_up(msaa))?;
    let (mut samples, mut start) = (vec![Vec::new(); rigs.len()], Instant::now());
    for round in 0.. {
        // The slowest peers would use up the time, so it counts from when they have sat down.
        if round == ROUNDS_FOR_ALL {
            start = Instant::now();
        }
        if round >= LEAST_ROUNDS && start.elapsed().as_secs_f64() > seconds {
            break;
        }
        let best = |samples: &[f64]| samples.iter().copied().fold(f64::INFINITY, f64::min);
        let leader = rigs
            .iter()
            .zip(&samples)
            .filter(|(rig, _)| rig.subject.is_peer())
            .map(|(_, samples)| best(samples))
            .fold(f64::INFINITY, f64::min);
        for (rig, samples) in rigs.iter_mut().zip(&mut samples) {
            if round < ROUNDS_FOR_ALL
                || !rig.subject.is_peer()
                || best(samples) < FAR_BEHIND * leader
            {
                // Another app has just had the CPU's caches, which no game would suffer.
                if rig.clock == Clock::Cpu && best(samples) < 20.0 {
                    rig.frame()?;
                }
                samples.push(rig.frame()?);
            }
        }
    }
    let is_pointing = |rig: &&&mut Rig| {
        rig.subject == Subject::WidePath
            && rig.app.world().resource::<Game>().change == Change::Pointing
    };
    if rigs.iter().filter(is_pointing).any(|rig| !rig.has_hit) {
        return Err("the pointer never hit a path".into());
    }
    Ok(rigs.iter().zip(&samples).map(|(rig, samples)| (rig.subject, Timing::of(samples))).collect())
}

/// Fails unless each peer paints about as much as this plugin does.
pub fn check_pictures(rigs: &mut [&mut Rig]) -> Result {
    let mut ours = 0.0;
    for rig in
        rigs.iter_mut().filter(|rig| rig.subject.is_peer() || rig.subject == Subject::WidePath)
    {
        let bytes = offscreen::capture(&mut rig.app, &rig.target)?.data.unwrap_or_default();
        let painted =
            bytes.chunks(4).filter(|pixel| pixel[..3].iter().any(|&channel| channel > 80)).count()
                as f64;
        if rig.subject == Subject::WidePath {
            ours = painted;
        }
        if !(0.3..3.0).contains(&(painted / ours)) {
            return Err(format!(
                "{:?} painted {painted} pixels, and this plugin {ours}",
                rig.subject
            )
            .into());
        }
    }
    Ok(())
}
