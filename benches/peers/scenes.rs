//! The scenes, and the target of each.

use core::f32::consts::TAU;
use std::path::Path;

use bevy::prelude::*;
use fastrand::Rng;
use serde::Deserialize;

use crate::game::{COARSE_HILLS, Change, FINE_HILLS, Game, Line, Look};

/// Made scenes fill a square of about this size.
const FIELD: f32 = 200.0;

#[derive(Clone, Copy)]
pub enum Target {
    /// This many times as fast as the fastest peer.
    Ahead(f64),
    /// The same, where lyon is the only peer that can draw the scene.
    AheadOfLyon(f64),
    /// At most this many times as dear as the same lines drawn plain, and twice as fast as lyon.
    TimesPlain(f64),
    /// No slower than as many entities that draw nothing.
    BareEntities,
}

#[derive(Clone, Copy)]
enum Layout {
    Jagged(usize, usize),
    Smooth(usize, usize),
    /// Points some five cells of the hills apart, as from a path finder.
    Routes(usize, usize),
    /// One line that sweeps the field row by row, or the same cut into this many.
    Sweep(usize, usize),
    File(&'static str),
}

/// Which lines have which looks.
#[derive(Clone, Copy)]
enum Looks {
    All(Look),
    /// One dashed line lies above the rest.
    OneOdd,
    /// Orders, routes, borders and roads, as a strategy game has them.
    Mixed,
}

#[derive(Clone)]
pub struct Scene {
    pub name: String,
    pub target: Target,
    /// The share of the field's side that is in view.
    pub zoom: f32,
    layout: Layout,
    change: Change,
    looks: Looks,
    is_camera_still: bool,
}

fn scene(name: &str, layout: Layout, change: Change, target: Target) -> Scene {
    let looks = Looks::All(Look::Plain);
    Scene { name: name.into(), target, zoom: 1.0, layout, change, looks, is_camera_still: false }
}

const LEVEL: Target = Target::Ahead(1.0);
const TWICE: Target = Target::Ahead(2.0);
const MANY: Layout = Layout::Jagged(10_000, 16);
const LONG: Layout = Layout::Sweep(1, 1_000_000);

pub fn cpu() -> Vec<Scene> {
    let still = |name, layout| scene(name, layout, Change::Still, Target::BareEntities);
    vec![
        still("10 × 16, still", Layout::Jagged(10, 16)),
        still("10,000 × 16, still", MANY),
        Scene { is_camera_still: true, ..still("10,000 × 16, still, and so is the camera", MANY) },
        scene("10,000 × 16, still, under a pointer", MANY, Change::Pointing, Target::BareEntities),
        still("1 × 1,000,000, still", LONG),
        scene("10,000 × 16, widths and colours change", MANY, Change::Restyle, TWICE),
        scene("10,000 × 16, transforms change", MANY, Change::Shift, TWICE),
        scene("10,000 × 16, churn", MANY, Change::Churn, TWICE),
        scene("10,000 × 16, animated", MANY, Change::DrawOn, TWICE),
        scene("1 × 1,000,000, every point moves", LONG, Change::EveryPoint, TWICE),
        scene(
            "1,000 × 1,000, trails",
            Layout::Smooth(1000, 1000),
            Change::Trail,
            Target::Ahead(10.0),
        ),
        scene("1 × 1,000,000, one point moves", LONG, Change::OnePoint, Target::Ahead(10.0)),
        scene("5,000 × 16, every point moves", Layout::Jagged(5000, 16), Change::EveryPoint, LEVEL),
        scene("5,000 units follow their orders", Layout::Routes(5000, 3), Change::Orders, LEVEL),
        scene("20,000 breathing dots", Layout::Jagged(20_000, 1), Change::Breathe, TWICE),
        Scene {
            looks: Looks::All(Look::Draped),
            ..scene(
                "500 × 16, rerouted over 512 × 512 heights",
                Layout::Routes(500, 16),
                Change::EveryPoint,
                Target::AheadOfLyon(2.0),
            )
        },
    ]
}

pub fn drawn() -> Vec<Scene> {
    let still = |name, layout, target| scene(name, layout, Change::Still, target);
    let close_up = |name, layout| Scene { zoom: 0.075, ..still(name, layout, TWICE) };
    vec![
        still("Helsinki roads", Layout::File("roads_helsinki.paths.json"), LEVEL),
        still("Bike track", Layout::File("gps_bike.paths.json"), TWICE),
        still("1,000 × 200, smooth", Layout::Smooth(1000, 200), TWICE),
        still("10,000 × 16, jagged", MANY, LEVEL),
        close_up("1 × 1,000,000, a hundredth in view", LONG),
        close_up("10,000 × 100, a hundredth in view", Layout::Sweep(10_000, 100)),
    ]
}

/// Each look on jagged lines and on smooth ones, all about 3 pixels wide.
pub fn looks() -> Vec<Scene> {
    let cheap =
        [Look::ButtCaps, Look::SquareCaps, Look::Arrowhead, Look::Trim].map(|look| (look, 1.5));
    let varied =
        [Look::Dashes, Look::Chevrons, Look::Image, Look::Fade, Look::Widths, Look::Colors]
            .map(|look| (look, 2.5));
    let alike = cheap.into_iter().chain(varied).chain([(Look::Outline, 3.0), (Look::Draped, 10.0)]);
    let alike = alike.map(|(look, most)| (format!("{look:?}"), Looks::All(look), most));
    let others =
        [("One odd path".into(), Looks::OneOdd, 1.15), ("Strategy game".into(), Looks::Mixed, 2.5)];
    let scenes = alike.chain(others).flat_map(|(name, looks, most)| {
        [
            ("750 × 12, jagged", Layout::Jagged(750, 12)),
            ("75 × 300, smooth", Layout::Smooth(75, 300)),
        ]
        .map(|(lines, layout)| Scene {
            looks,
            ..scene(&format!("{name}, {lines}"), layout, Change::Still, Target::TimesPlain(most))
        })
    });
    scenes.collect()
}

#[derive(Deserialize)]
struct File {
    paths: Vec<FilePath>,
}

#[derive(Deserialize)]
struct FilePath {
    points: Vec<[f32; 2]>,
    width: f32,
    #[serde(default)]
    closed: bool,
}

impl Scene {
    /// The game, and the part of the ground to look at.
    pub fn build(&self, scale: f32, seed: u64, alpha: f32, data: &Path) -> Result<(Game, Rect)> {
        let mut random = Rng::with_seed(seed);
        let scaled = |count: usize| ((count as f32 * scale) as usize).max(2);
        let (shapes, width): (Vec<Vec<Vec2>>, f32) = match self.layout {
            Layout::Jagged(count, points) => {
                ((0..scaled(count)).map(|_| walk(points, 2.0, TAU, &mut random)).collect(), 0.4)
            }
            Layout::Smooth(count, points) => (
                (0..scaled(count))
                    .map(|_| walk(points, 40.0 / points as f32, 0.1, &mut random))
                    .collect(),
                0.4,
            ),
            Layout::Routes(count, points) => {
                ((0..scaled(count)).map(|_| walk(points, 3.0, 1.5, &mut random)).collect(), 0.8)
            }
            Layout::Sweep(count, points) => {
                let all = sweep(scaled(count * points), &mut random);
                (
                    all.chunks(if count == 1 { all.len() } else { points })
                        .map(<[Vec2]>::to_vec)
                        .collect(),
                    0.1,
                )
            }
            Layout::File(name) => {
                let text = std::fs::read_to_string(data.join(name))
                    .map_err(|cause| format!("{name}: {cause}"))?;
                let paths = serde_json::from_str::<File>(&text)?.paths;
                let points = |path: &FilePath| {
                    path.points
                        .iter()
                        .chain(path.points.first().filter(|_| path.closed))
                        .copied()
                        .map(Vec2::from)
                        .collect()
                };
                (paths.iter().map(points).collect(), paths[0].width)
            }
        };
        let bounds =
            shapes.iter().flatten().fold(Rect::EMPTY, |bounds, &point| bounds.union_point(point));
        // A file's own width may be far too thin to see whole.
        let pixels = if matches!(self.target, Target::TimesPlain(_)) { 3.0 } else { 1.0 };
        let width = width.max(pixels * bounds.size().max_element() * self.zoom / 720.0);
        let is_one_colour = matches!(self.layout, Layout::File(_));
        let lines = shapes.into_iter().enumerate().map(|(index, points)| {
            // A few colours, so that peers with a material for each can batch them.
            let hue = if is_one_colour { 200.0 } else { f32::from(random.u8(..8)) * 45.0 };
            let mut line =
                Line::new(points, width, Color::hsla(hue, 0.8, 0.6, alpha).into(), random.f32());
            (line.look, line.offset.y) = match self.looks {
                Looks::All(look) => (look, 0.0),
                Looks::OneOdd if index == 0 => (Look::Dashes, 1.0),
                Looks::OneOdd => (Look::Plain, 0.0),
                Looks::Mixed => {
                    let order = (Look::Arrowhead, 0.2);
                    [
                        order,
                        order,
                        (Look::Chevrons, 0.2),
                        (Look::Dashes, 0.1),
                        (Look::Outline, 0.0),
                        (Look::Plain, 0.0),
                    ][index % 6]
                }
            };
            line
        });
        let hills = matches!(self.looks, Looks::All(Look::Draped))
            .then(|| if self.change == Change::Still { &*COARSE_HILLS } else { &*FINE_HILLS });
        let Self { change, is_camera_still, .. } = *self;
        let game =
            Game { lines: lines.collect(), change, is_camera_still, hills, random, ..default() };
        Ok((game, Rect::from_center_size(bounds.center(), bounds.size() * self.zoom)))
    }
}

/// A line whose heading changes by up to half of `turning` at each step.
fn walk(points: usize, stride: f32, turning: f32, random: &mut Rng) -> Vec<Vec2> {
    let (mut at, mut heading) =
        ((vec2(random.f32(), random.f32()) - 0.5) * FIELD, random.f32() * TAU);
    let mut step = |_| {
        heading += (random.f32() - 0.5) * turning;
        at += Vec2::from_angle(heading) * stride;
        at
    };
    (0..points).map(&mut step).collect()
}

fn sweep(points: usize, random: &mut Rng) -> Vec<Vec2> {
    const ROWS: f32 = 300.0;
    let ripple = 2.0 + random.f32();
    let place = |step: usize| {
        let row = step as f32 / points as f32 * ROWS;
        let x = ((row % 2.0 - 1.0).abs() - 0.5) * FIELD;
        vec2(x, (row / ROWS - 0.5) * FIELD + 0.2 * (x * ripple + row).sin())
    };
    (0..points).map(place).collect()
}
