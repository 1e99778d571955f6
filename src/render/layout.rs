//! The one home of the numbers that Rust and the shaders share.
//!
//! All data reaches the shaders in textures of four 32-bit words a texel, since WebGL2 has no
//! storage buffers. An address counts texels from the start of a table.

use core::fmt::Write;
use std::sync::LazyLock;

use glam::Vec4;

use crate::{
    geometry::strip::{GENTLE_TURN_COSINE, vertex_count},
    looks::{
        encoder::Look,
        list::{components::*, with_looks},
    },
};

pub(super) type Texel = [u32; 4];
pub(super) const TEXEL_BYTES: u64 = size_of::<Texel>() as u64;
/// The texels in one line of a texture.
pub(super) const LINE: usize = LINE_TEXELS as usize;

#[inline]
pub(super) fn float_texel(floats: impl Into<Vec4>) -> Texel {
    bytemuck::cast(floats.into())
}

/// The textures that hold the tables, in the order of their bindings.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DataTexture {
    Strips,
    Styles,
    /// The looks table, then the trim table.
    Looks,
    /// The keys of each blend group's steps, those of each path, then the chunk instances.
    DrawList,
    Terrain,
}

/// What an instance is. Joins and marks are both drawn on the one shared disc.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Primitive {
    Quad,
    /// The join at a point, or a plain path's round cap.
    Join,
    /// A mark at an end, or a waypoint.
    Mark,
}

pub(super) const PRIMITIVES: [Primitive; 3] = [Primitive::Quad, Primitive::Join, Primitive::Mark];

impl Primitive {
    /// How many of them the GPU takes as one instance.
    pub const fn per_gpu_instance(self) -> u32 {
        if matches!(self, Self::Quad) { QUADS_PER_INSTANCE } else { 1 }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub(super) enum Pass {
    /// Paints what the scene hides, before any path has written its own depth.
    Occluded = PASS_OCCLUDED,
    /// Lays fully opaque paint first, so that it shows under the edges and translucent paint above it.
    Opaque = PASS_OPAQUE,
    /// Paints nothing, and leaves the highest key of a blend group in each pixel's depth.
    DepthPrepass = PASS_DEPTH_PREPASS,
    /// Paints with each key raised by one, so that just one fragment passes the prepass's depth.
    Paint = PASS_PAINT,
}

macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub(super) const $name: u32 = $value;)*
        const CONSTANTS: &[(&str, u32)] = &[$((stringify!($name), $name)),*];
    };
}

shared_constants! {
    /// The width of every texture: the most that WebGL2 promises.
    LINE_TEXELS = 2048;

    // A chunk of a strip is one or more channels, each with a texel for every strip vertex.
    /// How many more strip vertices a chunk has than segments.
    EXTRA_VERTICES = vertex_count(0) as u32;
    CHANNEL_VERTICES = 0;
    /// `y`, the factor on width, and the waypoint's phase.
    CHANNEL_SHAPE = 1;
    CHANNEL_COLOR = 2;
    CHANNEL_WAYPOINT_COLOR = 3;

    // Every path has a row of the style table, at its slot.
    /// The path's X axis in world space, then half the width.
    STYLE_X_AXIS = 0;
    /// The path's Z axis in world space, then the path's row of the looks and trim tables.
    STYLE_Z_AXIS = 1;
    STYLE_ORIGIN = 2;
    STYLE_COLOR = 3;
    STYLE_TEXELS = 4;

    // A path that is more than a flat round stroke also has a row of the looks table.
    /// The path's Y axis in world space, then the `LOOK_*` flags.
    LOOKS_Y_AXIS = 0;
    /// For each `Pattern`: its period, its cycles in a tick, and its phase at tick 0. The last two
    /// are in 32-bit fixed point.
    LOOKS_PERIODS = 1;
    LOOKS_RATES = 2;
    LOOKS_PHASES = 3;
    /// For each mark: its position and first size, its direction and second size, its colour.
    LOOKS_MARKS = 4;
    MARK_TEXELS = 3;
    /// From here on are the [`FIELDS`].
    LOOKS_FIELDS = 10;

    // These flags come from the path itself. Each look in the list has a further one.
    /// Set on every path that has a row of looks.
    LOOK_ANY = 1 << 0;
    LOOK_MITER_JOIN = 1 << 1;
    LOOK_BEVEL_JOIN = 1 << 2;
    LOOK_BUTT_CAP = 1 << 3;
    LOOK_SQUARE_CAP = 1 << 4;
    LOOK_CLOSED = 1 << 5;
    LOOK_SLOPED = 1 << 6;
    /// The line may stop short of the path's ends, for a trim or an arrowhead.
    LOOK_TRIMMED = 1 << 7;
    /// A mark with neither of these is a dot. The end's bit is the next above the start's.
    LOOK_START_RING = 1 << 8;
    LOOK_START_ARROW = 1 << 10;
    LOOK_ANY_RING = LOOK_START_RING * 3;
    LOOK_ANY_ARROW = LOOK_START_ARROW * 3;
    FIRST_LISTED_LOOK = 1 << 12;

    // A chunk instance is a row that ties a chunk, at one LOD, to its path. Zero draws nothing.
    /// The strip's address and segment count; the path's slot and the channel count; the distance at
    /// which the chunk starts; its `y`, if it has no shape channel.
    CHUNK_HEAD = 0;
    /// The phases of dashes, chevrons and image at its start. Only paths with looks have this.
    CHUNK_PHASES = 1;
    /// For each gap in the terrain under a draped chunk, two edges: a point and a normal, as `(x, z)`.
    CHUNK_GAPS = 2;
    CHUNK_COUNT_BITS = 7;
    CHUNK_CHANNELS_SHIFT = 28;

    /// A blend group has a texel for each step of opacity, with the depth key of its soft edges.
    OPACITY_STEPS = 64;
    /// The depth keys between those of outlines and fills, for the edge where the two meet.
    BLEND_KEYS = 8;

    // An instance is one word: the address of its chunk instance, its kind, and its index in the chunk.
    INSTANCE_KIND_SHIFT = 7;
    INSTANCE_CHUNK_SHIFT = 9;
    /// Kinds of quad beside the usual 0. Only a sloped path has landings.
    KIND_FIRST_LANDING = 1;
    KIND_LAST_LANDING = 2;
    /// The kind of mark that is not a waypoint. Its index is 0 for the start and 1 for the end.
    KIND_END_MARK = 1;
    NO_INSTANCE = u32::MAX;
    /// Quads are instanced eight at a time, since a GPU shades a batch of vertices an instance.
    QUADS_PER_INSTANCE = 8;
    DISC_SECTORS = 6;
    /// Where a line reaches less than this many pixels from its centre, quads paint its round joins.
    THIN_PIXELS = 4;

    // A draped instance has a second word, its triangle: an address in the terrain, where a texel has
    // those of three vertices. A vertex is a position, and the `x` and `z` of a normal in 16 bits each.
    NO_NORMAL = 0x8000_8000;
    /// Marks a triangle that is instead the offset of a gap within the chunk instance.
    TRIANGLE_IS_GAP = 1 << 31;

    PASS_OPAQUE = 0;
    PASS_DEPTH_PREPASS = 1;
    PASS_PAINT = 2;
    PASS_OCCLUDED = 3;
}

/// A miter limit that every gentle turn is within.
pub(super) const GENTLE_MITER_LIMIT: f32 = 1.04;
/// The shaders' clock is an integer, so that it is as fine after days as at the start.
pub(super) const TICKS_PER_SECOND: f64 = 4096.0;

macro_rules! list_fields {
    ($([$($name:ident: $module:ident::$look:ident,)*])*) => {
        /// The fields that every path with looks has, and then those of each look. `alpha` is the
        /// highest of any part, `point_alpha` that of any point, and `lift` the height above a terrain.
        const FIELDS: &[(&str, &[(&str, u32)])] = &[
            ("path", &[("miter_limit", 1), ("length", 1), ("alpha", 1), ("point_alpha", 1), ("lift", 1)]),
            $($((stringify!($name), $look::FIELDS),)*)*
        ];
    };
}

with_looks!(list_fields);

/// Every `LOOK_*` flag.
pub(super) const ALL_LOOKS: u32 = (FIRST_LISTED_LOOK << (FIELDS.len() - 1)) - 1;

/// Where the [`FIELDS`] lie in a row of looks.
pub(super) struct LooksLayout {
    /// For the path and then each look, the word that each of its values goes to.
    pub words: Vec<Vec<u32>>,
    pub row_texels: u32,
}

/// Each field takes the first room in which it straddles no two texels.
pub(super) static LOOKS_LAYOUT: LazyLock<LooksLayout> = LazyLock::new(|| {
    let mut used = vec![4; LOOKS_FIELDS as usize];
    let mut allocate = |&(_, size): &(&str, u32)| {
        let texel = used.iter().position(|used| used + size <= 4).unwrap_or(used.len());
        let first = 4 * texel as u32 + used.get(texel).unwrap_or(&0);
        used.resize(used.len().max(texel + size.div_ceil(4) as usize), 0);
        (first..first + size).for_each(|word| used[word as usize / 4] += 1);
        first..first + size
    };
    let words = FIELDS.iter().map(|(_, fields)| fields.iter().flat_map(&mut allocate).collect());
    LooksLayout { words: words.collect(), row_texels: used.len() as u32 }
});

/// The address in the looks table of the mark at a path's start, for 0, or at its end.
pub(super) fn mark_address(row: u32, end: usize) -> u32 {
    row * LOOKS_LAYOUT.row_texels + LOOKS_MARKS + end as u32 * MARK_TEXELS
}

/// The shader module `layout`: the constants above, and a flag such as `LOOK_OUTLINE` for each look.
pub(super) fn constants_wesl() -> String {
    let flags = (0..).zip(&FIELDS[1..]).map(|(index, (look, _))| {
        (format!("LOOK_{}", look.to_uppercase()), FIRST_LISTED_LOOK << index)
    });
    let constants = CONSTANTS.iter().copied().chain([("LOOKS_TEXELS", LOOKS_LAYOUT.row_texels)]);
    let constants = constants.map(|(name, value)| (name.to_owned(), value)).chain(flags);
    let constants: String =
        constants.map(|(name, value)| format!("const {name}: u32 = {value}u;\n")).collect();
    format!(
        "{constants}const GENTLE_TURN_COSINE: f32 = {GENTLE_TURN_COSINE:?};
        const GENTLE_MITER_LIMIT: f32 = {GENTLE_MITER_LIMIT:?};"
    )
}

/// The shader module `fields`: a function such as `outline_color(row)` for each field. One of more
/// than four floats takes the index of a texel too.
pub(super) fn fields_wesl() -> String {
    let mut text = String::from("import package::tables::look;\n");
    for ((look, fields), words) in FIELDS.iter().zip(&LOOKS_LAYOUT.words) {
        let mut words = &words[..];
        for &(field, size) in *fields {
            let (texel, first, width) = (words[0] / 4, words[0] as usize % 4, size.min(4) as usize);
            let kind = ["f32", "vec2<f32>", "vec3<f32>", "vec4<f32>"][width - 1];
            let (parameter, index) = if size > 4 { (", index: u32", " + index") } else { ("", "") };
            _ = writeln!(
                text,
                "fn {look}_{field}(row: u32{parameter}) -> {kind} {{ return look(row, {texel}u{index}).{}; }}",
                &"xyzw"[first..first + width]
            );
            words = &words[size as usize..];
        }
    }
    text
}
