//! The game's side of a scene: its lines, and what happens to them each frame.

use std::sync::LazyLock;

use bevy::{
    image::ImageAddressMode,
    prelude::*,
    render::render_resource::{Extent3d, TextureDimension, TextureFormat},
};
use bevy_wide_path::PathHeightmap;
use fastrand::Rng;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Change {
    #[default]
    Still,
    /// Every width and colour.
    Restyle,
    /// Every transform.
    Shift,
    EveryPoint,
    OnePoint,
    /// A hundredth of the lines get new points, and as many are despawned and spawned.
    Churn,
    /// Each line gains a point and drops its oldest.
    Trail,
    /// Each line draws on, over and over.
    DrawOn,
    /// Each line is one point, drawn as a dot that breathes.
    Breathe,
    /// A unit walks each line, which ends in an arrowhead and shortens behind it.
    Orders,
    /// A pointer wanders over still lines.
    Pointing,
}

/// How a line is drawn. Its sizes go by the line's width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Look {
    #[default]
    Plain,
    ButtCaps,
    SquareCaps,
    Arrowhead,
    Trim,
    Dashes,
    Chevrons,
    Image,
    Fade,
    Widths,
    Colors,
    Outline,
    Draped,
}

/// In widths of the line.
pub const DASH: [f32; 2] = [2.0, 2.0];
pub const CHEVRON_SPACING: f32 = 3.0;
pub const IMAGE_LENGTH: f32 = 4.0;
pub const OUTLINE: f32 = 0.3;
/// The shares of its length between which a trimmed line shows.
pub const TRIM: [f32; 2] = [0.05, 0.95];

/// The factor on width, and on brightness, at a share of a line's length.
pub fn swell(share: f32) -> f32 {
    0.75 + 0.25 * (9.0 * share).sin()
}

/// Stripes across a line, for [`Look::Image`].
pub fn stripes() -> Image {
    let texels = [[255; 4], [160, 160, 160, 255]].concat();
    let size = Extent3d { width: 2, ..default() };
    let mut image =
        Image::new(size, TextureDimension::D2, texels, TextureFormat::Rgba8UnormSrgb, default());
    image.sampler.get_or_init_descriptor().set_address_mode(ImageAddressMode::Repeat);
    image
}

/// How much of its order a unit walks in a frame: all of it in five seconds.
pub const ORDER_STEP: f32 = 1.0 / 300.0;

/// 512 × 512 heights, and 200 × 200 cells.
pub static FINE_HILLS: LazyLock<PathHeightmap> = LazyLock::new(|| hills(512));
pub static COARSE_HILLS: LazyLock<PathHeightmap> = LazyLock::new(|| hills(201));

fn hills(side: u32) -> PathHeightmap {
    let area = Rect::from_center_size(Vec2::ZERO, Vec2::splat(300.0));
    PathHeightmap::from_fn(area, UVec2::splat(side), |at| {
        3.0 * (at.x / 9.0).sin() * (at.y / 7.0).cos()
    })
}

pub fn cell_size(hills: &PathHeightmap) -> f32 {
    hills.area.width() / (hills.columns - 1) as f32
}

#[inline]
pub fn on_hills(hills: &PathHeightmap, point: Vec2) -> Vec3 {
    let PathHeightmap { area, columns, heights } = hills;
    let place = ((point - area.min) / cell_size(hills))
        .clamp(Vec2::ZERO, Vec2::splat(*columns as f32 - 1.001));
    let (first, within) = (place.y as usize * columns + place.x as usize, place.fract());
    let [near, far] =
        [first, first + columns].map(|first| heights[first].lerp(heights[first + 1], within.x));
    vec3(point.x, near.lerp(far, within.y), point.y)
}

#[derive(Clone)]
pub struct Line {
    buffer: Vec<Vec2>,
    first: usize,
    pub width: f32,
    pub color: LinearRgba,
    pub offset: Vec3,
    pub look: Look,
    /// How far through its animation it is, from 0 to 1.
    pub phase: f32,
}

impl Line {
    pub fn new(buffer: Vec<Vec2>, width: f32, color: LinearRgba, phase: f32) -> Self {
        Self { buffer, first: 0, width, color, offset: Vec3::ZERO, look: Look::Plain, phase }
    }

    pub fn points(&self) -> &[Vec2] {
        &self.buffer[self.first..]
    }

    /// Peers draw on by whole points, which spares them any measuring.
    pub fn shown(&self, change: Change) -> &[Vec2] {
        let points = self.points();
        let count = if change == Change::DrawOn {
            2 + ((points.len() - 1) as f32 * self.phase) as usize
        } else {
            points.len()
        };
        &points[..count.min(points.len())]
    }

    pub fn length(&self) -> f32 {
        self.points().array_windows().map(|[start, end]| start.distance(*end)).sum()
    }

    pub fn dot_radius(&self) -> f32 {
        self.width * (1.0 + 0.2 * (self.phase * core::f32::consts::TAU).sin())
    }
}

pub fn on_ground(point: Vec2) -> Vec3 {
    vec3(point.x, 0.0, point.y)
}

#[derive(Resource, Clone, Default)]
pub struct Game {
    pub lines: Vec<Line>,
    pub change: Change,
    pub is_camera_still: bool,
    /// What draped lines lie on.
    pub hills: Option<&'static PathHeightmap>,
    /// The width of a typical line on screen, for peers that have only that.
    pub width_in_pixels: f32,
    pub random: Rng,
    /// The lines that changed in this frame, and those that are new in it.
    pub changed: Vec<usize>,
    pub spawned: Vec<usize>,
    /// The whole of each order, and those that are new in this frame.
    pub orders: Vec<[Vec2; 3]>,
    pub reordered: Vec<usize>,
    pub moved_point: usize,
    pub frame: u32,
}

pub fn play(game: ResMut<Game>) {
    let Game {
        lines, change, random, changed, spawned, orders, reordered, moved_point, frame, ..
    } = game.into_inner();
    changed.clear();
    spawned.clear();
    reordered.clear();
    *frame += 1;
    if *frame == 1 {
        spawned.extend(0..lines.len());
        orders.extend(lines.iter().filter_map(|line| line.buffer.as_array().copied()));
        return;
    }
    let sway = if *frame % 2 == 0 { 0.05 } else { -0.05 };
    match change {
        Change::Still | Change::Pointing => {}
        Change::Churn => {
            let (start, count) = (random.usize(..lines.len().max(1)), lines.len().div_ceil(100));
            changed.extend((0..count).map(|step| (start + 100 * step) % lines.len()));
            spawned.extend((0..count).map(|step| (start + 100 * step + 1) % lines.len()));
        }
        _ => changed.extend(0..lines.len()),
    }
    for &index in changed.iter() {
        let line = &mut lines[index];
        match change {
            Change::Still | Change::Pointing => {}
            Change::Restyle => {
                line.width *= 1.0 + sway;
                line.width /= if sway < 0.0 { 1.0 - sway * sway } else { 1.0 };
                line.color.green = random.f32();
            }
            Change::Shift => line.offset.x += sway,
            Change::EveryPoint | Change::Churn => {
                line.buffer.iter_mut().for_each(|point| *point += sway)
            }
            Change::OnePoint => {
                *moved_point = random.usize(..line.buffer.len());
                line.buffer[*moved_point] += sway;
            }
            Change::Trail => {
                let [before, last] = *line.buffer.last_chunk().expect("a trail has points");
                line.buffer.push(
                    last + Vec2::from_angle((random.f32() - 0.5) * 0.4).rotate(last - before),
                );
                line.first += 1;
            }
            Change::Orders => {
                line.phase += ORDER_STEP;
                if line.phase >= 1.0 {
                    line.phase = 0.0;
                    orders[index].reverse();
                    reordered.push(index);
                }
            }
            Change::DrawOn | Change::Breathe => line.phase = (line.phase + 0.01).fract(),
        }
    }
}

/// What a game without this plugin does to shorten each order behind its unit.
pub fn shorten_orders(game: ResMut<Game>) {
    let Game { lines, orders, .. } = game.into_inner();
    for (line, &[start, bend, tip]) in lines.iter_mut().zip(&*orders) {
        // Both legs are as long, which spares the peers any measuring.
        let unit = match 2.0 * line.phase {
            share @ ..1.0 => start.lerp(bend, share),
            share => bend.lerp(tip, share - 1.0),
        };
        let back = (bend - tip) / 8.0;
        line.buffer.clear();
        line.buffer.extend([unit, bend].iter().take(if line.phase < 0.5 { 2 } else { 1 }));
        line.buffer.extend([tip, tip + back + back.perp(), tip + back - back.perp(), tip]);
    }
}
