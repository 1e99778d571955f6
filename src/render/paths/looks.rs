//! Makes a path's row of the looks table, and works out what its looks mean for culling and order.

use core::f32::consts::SQRT_2;

use bevy::prelude::*;

use super::strip::Strip;
use crate::{
    fault::Fault,
    looks::{
        encoder::{Look, LookEncoder, LookTraits},
        list::with_looks,
        marks::PathMark,
    },
    path::{PathCap, PathJoin},
    query::{AlphaRange, PathQueryItem},
    render::{
        layout::*,
        variant::{Features, LookMasks, Variant},
    },
};

/// Past this a miter is a hair, and its bounds would defeat culling.
const LONGEST_MITER: f32 = 1000.0;

/// How far each part of a path reaches from its centre line, in its own units. It is 0 for none.
#[derive(Clone, Copy)]
pub(crate) struct Reach {
    /// The line's edge, outline included.
    pub line: f32,
    pub quad: f32,
    pub join: f32,
    pub waypoint: f32,
    pub mark: f32,
}

pub(crate) struct Looks {
    /// In the looks table and in the trim table.
    pub row: u32,
    /// It never says draped, which depends on the terrain too.
    pub variant: Variant,
    pub flags: u32,
    pub traits: LookTraits,
    pub alphas: AlphaRange,
    pub reach: Reach,
    /// How many pixels past its reach it may grow, to keep its least width.
    pub margin_pixels: f32,
    /// Whether a gentle turn may need a disc too.
    pub needs_every_join: bool,
    /// At its start and at its end.
    pub has_marks: [bool; 2],
    pub is_lone_point: bool,
}

/// Writes all of the row with this `number` but its marks and its phases.
pub(crate) fn encode(
    (source, strip): (&PathQueryItem, &Strip),
    (number, row): (u32, &mut [Texel]),
    masks: &mut LookMasks,
) -> Result<Looks, Fault> {
    let (path, values) = (source.path, strip.values.as_deref());
    let point_alphas = values.and_then(|values| values.colors.alphas);
    let alphas =
        source.alphas(point_alphas, values.and_then(|values| values.waypoint_colors.alphas));
    let miter_limit =
        if path.miter_limit > LONGEST_MITER { LONGEST_MITER } else { path.miter_limit };
    let up = source.transform.affine().y_axis;

    let mut encoder =
        LookEncoder { path, length: strip.length, values: default(), traits: default() };
    let mut words = LOOKS_LAYOUT.words.iter();
    let mut store_values = |encoder: &mut LookEncoder| {
        for (value, &word) in encoder.values.drain(..).zip(words.next().into_iter().flatten()) {
            row.as_flattened_mut()[word as usize] = value.to_bits();
        }
    };
    encoder.sizes("its miter limit", [miter_limit])?;
    let point_alpha = point_alphas.map_or(1.0, |(_, most)| most);
    encoder.values.extend([strip.length as f32, alphas.1, point_alpha, path.lift(up)]);
    store_values(&mut encoder);

    let (mut flags, mut flag) = (own_flags(source, strip), FIRST_LISTED_LOOK / 2);
    macro_rules! encode_each {
        ($([$($name:ident: $module:ident::$look:ident,)*])*) => {$($(
            flag <<= 1;
            if source.$name.map_or(Ok(false), |look| look.encode(&mut encoder))? {
                flags |= flag;
            }
            store_values(&mut encoder);
        )*)*};
    }
    with_looks!(encode_each);

    let mut traits = encoder.traits;
    traits.fades |= source.material.is_some();
    traits.is_varied |= source.material.is_some();
    row[LOOKS_Y_AXIS as usize] = [up.x.to_bits(), up.y.to_bits(), up.z.to_bits(), flags];
    row[LOOKS_PERIODS as usize] = float_texel(traits.cycles.map(|cycle| cycle.period as f32));
    row[LOOKS_RATES as usize] = traits.cycles.map(|cycle| {
        (cycle.per_second / TICKS_PER_SECOND * (1_u64 << 32) as f64).round() as i64 as u32
    });

    let width = path.width * values.map_or(1.0, |values| values.widest);
    let marks = source.marks().into_iter().flatten().map(|mark| mark.sizes().length());
    let mark_widths = marks.fold(0.0, f32::max);
    let with_margin =
        |is_there: bool, reach: f32| if is_there { reach + traits.margin } else { 0.0 };
    let line = with_margin(path.width > 0.0, width / 2.0);
    let corner = if path.join == PathJoin::Miter { miter_limit.max(1.0) } else { 1.0 };
    let reach = Reach {
        line,
        quad: line * if path.cap == PathCap::Round { 1.0 } else { SQRT_2 },
        join: line * corner,
        waypoint: with_margin(traits.waypoint_radius > 0.0, traits.waypoint_radius),
        mark: with_margin(path.width * mark_widths > 0.0, width * mark_widths),
    };
    let (looks, is_lit) = (masks.mask_for(flags), source.lit.is_some());
    Ok(Looks {
        row: number,
        variant: Variant {
            features: Features { looks, is_lit, is_draped: false },
            shows_occluded: source.see_through.is_some(),
            material: source.material.map(|material| material.0.id()),
            image: source.image.map(|image| image.image.id()),
        },
        flags,
        alphas,
        reach,
        margin_pixels: traits.min_pixels * (corner.max(SQRT_2) / 2.0 + mark_widths),
        needs_every_join: flags & (LOOK_BEVEL_JOIN | LOOK_SLOPED) != 0
            || (path.join == PathJoin::Miter && miter_limit < GENTLE_MITER_LIMIT)
            || source.widths.is_some(),
        has_marks: source.marks().map(|mark| mark.is_some() && reach.mark > 0.0),
        is_lone_point: path.points().len() == 1,
        traits,
    })
}

/// The flags that come from no look in the list.
fn own_flags(source: &PathQueryItem, strip: &Strip) -> u32 {
    let path = source.path;
    let marks = (0..).zip(source.marks()).map(|(end, mark)| match mark {
        Some(PathMark::Ring { .. }) => LOOK_START_RING << end,
        Some(PathMark::Arrow { length, .. }) if length > 0.0 => {
            LOOK_START_ARROW << end | LOOK_TRIMMED
        }
        _ => 0,
    });
    let flags = [
        (LOOK_MITER_JOIN, path.join == PathJoin::Miter),
        (LOOK_BEVEL_JOIN, path.join == PathJoin::Bevel),
        (LOOK_BUTT_CAP, path.cap == PathCap::Butt),
        (LOOK_SQUARE_CAP, path.cap == PathCap::Square),
        (LOOK_CLOSED, strip.is_closed),
        (LOOK_SLOPED, !strip.is_flat()),
        (LOOK_TRIMMED, source.trim.is_some()),
    ];
    let flags = flags.into_iter().filter_map(|(flag, is_set)| is_set.then_some(flag));
    let flags = flags.chain(marks).fold(LOOK_ANY, |all, flag| all | flag);
    // Waypoints that stand alone have no line to be trimmed with.
    if path.width > 0.0 { flags } else { flags & !LOOK_TRIMMED }
}
