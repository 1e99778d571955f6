//! Writes a path's row of the looks table.

use core::f32::consts::SQRT_2;

use bevy::prelude::*;

use super::{lists::Lists, marks, pieces::Pieces, stretch::Stretch};
use crate::{
    prelude::*,
    render::layout::*,
    source::{
        AlphaRange, Fault, MAX_DASH_LENGTHS, SourceItem, check_color, check_finite, check_sizes,
    },
};

pub(super) type LooksRow = [Texel; LOOKS_TEXELS as usize];

/// What a view must know of a path's looks in order to plan its drawing.
#[derive(Clone, Default)]
pub(in crate::render) struct Looks {
    /// How far the stroke reaches from the centre line, and how far marks do.
    pub stroke_reach: f32,
    pub mark_reach: f32,
    /// The same for each kind of part.
    pub quad_reach: f32,
    pub joint_reach: f32,
    pub waypoint_reach: f32,
    pub min_pixels: f32,
    /// `None` if no line shows.
    pub stretch: Option<Stretch>,
    pub has_waypoints: bool,
    pub is_lone_point: bool,
    /// Whether it has a mark at its start and at its end.
    pub marks: [bool; 2],
    pub alphas: AlphaRange,
    /// Whether parts of it must cover its fill, or lie beneath it.
    pub is_layered: bool,
    /// Whether it paints more than one colour and an outline.
    pub is_varied: bool,
    /// The period of its dashes, chevrons and image, and how far into it the path starts.
    pub cycles: [(f64, f64); 3],
    /// A fault that still lets it be drawn.
    pub fault: Option<Fault>,
}

impl Looks {
    /// How far through each period the path is at `distance`, from 0 to 1.
    pub fn phases_at(&self, distance: f64) -> [f32; 3] {
        self.cycles.map(|(period, offset)| {
            let cycles = (distance + offset) / period;
            if period > 0.0 { (cycles - cycles.floor()) as f32 } else { 0.0 }
        })
    }
}

const DASHES: usize = 0;
const CHEVRONS: usize = 1;
const IMAGE: usize = 2;
const BREATH: usize = 3;

pub(super) fn encode(source: &SourceItem, pieces: &Pieces) -> Result<(LooksRow, Looks), Fault> {
    let Lists { colors, waypoint_colors, .. } = pieces.lists();
    let alphas = source.alphas(colors.alphas, waypoint_colors.alphas);
    let mut encoder = Encoder {
        source,
        pieces,
        row: [Texel::default(); _],
        looks: Looks { alphas, ..default() },
    };
    encoder.edges()?;
    encoder.colors()?;
    encoder.stretch()?;
    encoder.dashes()?;
    encoder.patterns()?;
    encoder.waypoints()?;
    encoder.world()?;

    encoder.flag(LOOK_CLOSED, source.path.line().closed);
    encoder.flag(LOOK_SLOPED, pieces.level.is_none());
    encoder.flag(LOOK_WIDTHS, source.widths.is_some());
    encoder.set(LOOKS_ALPHA, 0, [alphas.1, colors.alphas.map_or(1.0, |(_, most)| most)]);
    encoder.set(LOOKS_Y_AXIS, 0, source.transform.affine().y_axis.to_array());
    Ok((encoder.row, encoder.looks))
}

/// Makes each pattern that both rows have go on from where it is at `ticks`, whatever its new rate.
pub(super) fn keep_phases(old: &[Texel], new: &mut LooksRow, ticks: u32) {
    let [periods, rates, phases] = [LOOKS_PERIODS, LOOKS_RATES, LOOKS_PHASES].map(|at| at as usize);
    let had_waypoints = old[LOOKS_DASHES as usize][3] != 0;
    for pattern in [DASHES, CHEVRONS, IMAGE, BREATH] {
        let was_there = if pattern == BREATH { had_waypoints } else { old[periods][pattern] != 0 };
        if was_there {
            let slowing = old[rates][pattern].wrapping_sub(new[rates][pattern]);
            new[phases][pattern] = old[phases][pattern].wrapping_add(slowing.wrapping_mul(ticks));
        }
    }
}

struct Encoder<'a, 'w, 's> {
    source: &'a SourceItem<'w, 's>,
    pieces: &'a Pieces,
    row: LooksRow,
    looks: Looks,
}

impl Encoder<'_, '_, '_> {
    fn edges(&mut self) -> Result<(), Fault> {
        let SourceItem { path, outline, feather, .. } = self.source;
        let outline_width = self.source.outline_width();
        let feather = feather.map_or(0.0, |feather| feather.0);
        let min_pixels = self.source.least_pixels();
        check_sizes("its outline's width", [outline_width])?;
        check_sizes("its feather", [feather])?;
        check_sizes("its least width in pixels", [min_pixels])?;
        // Past this a miter is a hair, and its bounds would defeat culling.
        let miter_limit = if path.miter_limit > 1000.0 { 1000.0 } else { path.miter_limit };
        check_sizes("its miter limit", [miter_limit])?;

        self.set(LOOKS_EDGE, 0, [miter_limit, outline_width, feather, min_pixels]);
        self.flag(LOOK_MITER_JOIN, path.join == PathJoin::Miter);
        self.flag(LOOK_BEVEL_JOIN, path.join == PathJoin::Bevel);
        self.flag(LOOK_BUTT_CAP, path.cap == PathCap::Butt);
        self.flag(LOOK_SQUARE_CAP, path.cap == PathCap::Square);
        if let Some(outline) = outline.filter(|outline| outline.width > 0.0) {
            self.flag(LOOK_OUTLINE, true);
            self.looks.is_layered = true;
            self.color(LOOKS_OUTLINE_COLOR, "its outline's colour", outline.color)?;
        }
        if feather > 0.0 {
            self.looks.alphas.0 = 0.0;
        }

        let corner = if path.join == PathJoin::Miter { miter_limit.max(SQRT_2) } else { SQRT_2 };
        let half_width = path.width / 2.0 * self.pieces.lists().widest + outline_width;
        self.looks.stroke_reach = half_width * corner;
        self.looks.quad_reach = half_width * if path.cap == PathCap::Round { 1.0 } else { SQRT_2 };
        self.looks.joint_reach =
            half_width * if path.join == PathJoin::Miter { corner } else { 1.0 };
        self.looks.mark_reach = outline_width;
        self.looks.min_pixels = min_pixels * corner;
        Ok(())
    }

    fn colors(&mut self) -> Result<(), Fault> {
        let source = self.source;
        if let Some(change) = source.color_change {
            self.flag(LOOK_COLOR_CHANGE, true);
            let at = change.at.clamp(f32::MIN, f32::MAX);
            check_finite("the distance of its colour change", [at])?;
            self.set(LOOKS_ALONG, 3, [at]);
            self.color(LOOKS_CHANGED_COLOR, "its changed colour", change.color)?;
        }
        if source.material.is_some() || source.image.is_some() {
            self.looks.alphas.0 = 0.0;
        }
        self.looks.is_varied = source.color_change.is_some()
            || source.colors.is_some()
            || source.material.is_some()
            || source.image.is_some();
        Ok(())
    }

    fn stretch(&mut self) -> Result<(), Fault> {
        let source = self.source;
        let length = self.pieces.length as f32;
        let fade = source.fade.copied().unwrap_or_default();
        check_sizes("its fade", [fade.start, fade.end])?;
        self.set(LOOKS_ALONG, 0, [fade.start, fade.end, length]);
        if fade != PathFade::default() {
            self.looks.alphas.0 = 0.0;
        }

        self.looks.stretch = Stretch::encode(source, self.pieces, &mut self.row)?;
        for (end, mark) in source.marks().into_iter().enumerate() {
            let Some(mark) = mark.filter(|_| self.looks.stretch.is_some()) else { continue };
            let in_widths = marks::sizes_of(mark)?.max_element() * self.pieces.lists().widest;
            self.looks.marks[end] = true;
            self.looks.mark_reach += in_widths * source.path.width;
            self.looks.min_pixels += 2.0 * in_widths * source.least_pixels();
        }
        Ok(())
    }

    fn dashes(&mut self) -> Result<(), Fault> {
        let Some(dashes) = self.source.dashes else { return Ok(()) };
        let count = dashes.pattern.len() << (dashes.pattern.len() % 2);
        if count > MAX_DASH_LENGTHS {
            return Err(Fault::TooManyDashes);
        }
        let lengths = || dashes.pattern.iter().copied().cycle().take(count);
        let period: f32 = lengths().sum();
        check_finite("a value of its dashes", [period, dashes.offset, dashes.speed])?;
        if lengths().any(|length| length < 0.0) {
            self.looks.fault = Some(Fault::NegativeDash);
        }
        if period <= 0.0 || self.looks.fault.is_some() {
            return Ok(());
        }

        self.flag(LOOK_DASHES, true);
        let stretch = self.cycle(DASHES, period, dashes.speed, dashes.fit) / period;
        self.looks.cycles[DASHES].1 = f64::from(dashes.offset * stretch);
        let mut bound = 0.0;
        for (index, length) in lengths().enumerate() {
            self.set(LOOKS_DASH_BOUNDS + index as u32 / 4, index % 4, [bound * stretch]);
            bound += length;
        }
        let [start, end] =
            [0.0, self.pieces.length].map(|distance| self.looks.phases_at(distance)[DASHES]);
        self.set(LOOKS_DASHES, 0, [start, end, count as f32 / 2.0]);
        let caps = if self.source.path.cap == PathCap::Butt {
            0.0
        } else {
            self.source.path.width * count as f32 / 2.0
        };
        self.set(LOOKS_ALPHA, 2, [((lengths().step_by(2).sum::<f32>() + caps) / period).min(1.0)]);
        Ok(())
    }

    fn patterns(&mut self) -> Result<(), Fault> {
        let closed = self.source.path.line().closed;
        if let Some(chevrons) = self.source.chevrons {
            check_sizes("its chevrons' spacing", [chevrons.spacing])?;
            check_finite("its chevrons' speed", [chevrons.speed])?;
            if chevrons.spacing > 0.0 {
                self.flag(LOOK_CHEVRONS, true);
                let spacing = self.cycle(CHEVRONS, chevrons.spacing, chevrons.speed, closed);
                self.looks.cycles[CHEVRONS].1 = f64::from(spacing / 2.0);
                self.color(LOOKS_CHEVRON_COLOR, "its chevrons' colour", chevrons.color)?;
                (self.looks.is_layered, self.looks.is_varied) = (true, true);
            }
        }
        if let Some(image) = self.source.image {
            check_sizes("its image's length", [image.length])?;
            check_finite("its image's speed", [image.speed])?;
            if image.length > 0.0 {
                self.flag(LOOK_IMAGE, true);
                self.cycle(IMAGE, image.length, image.speed, closed);
            }
        }
        Ok(())
    }

    fn waypoints(&mut self) -> Result<(), Fault> {
        let Some(waypoints) = &self.source.waypoints else { return Ok(()) };
        check_sizes(
            "a value of its waypoints",
            [waypoints.radius, waypoints.swell, waypoints.period],
        )?;
        self.set(LOOKS_DASHES, 3, [waypoints.radius]);
        self.set(LOOKS_PERIODS, BREATH, [waypoints.swell]);
        if waypoints.period > 0.0 {
            self.rate(BREATH, 1.0 / f64::from(waypoints.period));
        }
        let is_trimmed_away = self.looks.stretch.is_none() && self.source.path.width > 0.0;
        self.looks.has_waypoints = waypoints.radius > 0.0 && !is_trimmed_away;
        self.looks.is_lone_point = self.source.path.points().len() == 1;
        let outline = self.source.outline_width();
        self.looks.waypoint_reach = waypoints.radius * (1.0 + waypoints.swell) + outline;
        self.looks.mark_reach += self.looks.waypoint_reach;
        (self.looks.is_layered, self.looks.is_varied) = (true, true);
        Ok(())
    }

    fn world(&mut self) -> Result<(), Fault> {
        let source = self.source;
        let PathLit { perceptual_roughness, reflectance } = source.lit.copied().unwrap_or_default();
        let hidden = source.see_through.map_or(0.0, |opacity| opacity.0);
        check_sizes("a value of its PathLit", [perceptual_roughness, reflectance])?;
        check_sizes("its PathSeeThrough", [hidden])?;
        let lift = source.path.lift(source.transform.affine().y_axis);
        self.set(LOOKS_WORLD, 0, [lift, perceptual_roughness, reflectance, hidden.min(1.0)]);
        Ok(())
    }

    /// Sets up something that repeats, and returns its period once fitted to the path.
    fn cycle(&mut self, which: usize, period: f32, speed: f32, fit: bool) -> f32 {
        let (mut period, length) = (f64::from(period), self.pieces.length);
        if fit && length > 0.0 {
            period = length / (length / period).round().max(1.0);
        }
        self.looks.cycles[which].0 = period;
        self.set(LOOKS_PERIODS, which, [period as f32]);
        self.rate(which, f64::from(speed) / period);
        period as f32
    }

    fn rate(&mut self, which: usize, cycles_per_second: f64) {
        let fixed_point = (cycles_per_second / TICKS_PER_SECOND * (1_u64 << 32) as f64).round();
        self.row[LOOKS_RATES as usize][which] = fixed_point as i64 as u32;
    }

    fn color(&mut self, texel: u32, name: &'static str, color: Color) -> Result<(), Fault> {
        self.set(texel, 0, check_color(name, &color)?);
        Ok(())
    }

    fn flag(&mut self, flag: u32, is_set: bool) {
        self.row[LOOKS_Y_AXIS as usize][3] |= if is_set { flag } else { 0 };
    }

    fn set<const N: usize>(&mut self, texel: u32, first_word: usize, floats: [f32; N]) {
        self.row[texel as usize][first_word..first_word + N]
            .copy_from_slice(&floats.map(f32::to_bits));
    }
}
