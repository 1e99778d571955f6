//! The one home of the numbers that Rust and the shaders share.
//!
//! All data reaches the shaders in textures of four 32-bit words a texel, since WebGL2 has no
//! storage buffers. An address counts texels from the start of a texture.

use crate::geometry::strip::GENTLE_TURN_COSINE;

pub(super) type Texel = [u32; 4];

pub(super) fn float_texel(floats: impl Into<[f32; 4]>) -> Texel {
    floats.into().map(f32::to_bits)
}

macro_rules! shared_constants {
    ($($(#[$doc:meta])* $name:ident = $value:expr;)*) => {
        $($(#[$doc])* pub(super) const $name: u32 = $value;)*

        /// These constants as the shader module `bevy_wide_path::layout`.
        pub(super) fn wesl() -> String {
            let constants = [$(format!("const {}: u32 = {}u;\n", stringify!($name), $name)),*].concat();
            format!("{constants}const GENTLE_TURN_COSINE: f32 = {GENTLE_TURN_COSINE:?};\n")
        }
    };
}

shared_constants! {
    /// The width of every texture: the most that WebGL2 promises.
    ROW_TEXELS = 2048;

    // A piece in the pool is one or more planes, each with a texel for every strip vertex.
    PLANE_VERTICES = 0;
    /// `y`, the factor on width, and the waypoint's phase.
    PLANE_SHAPE = 1;
    PLANE_COLOR = 2;
    PLANE_WAYPOINT_COLOR = 3;

    // Every path has a row of the style table.
    /// The world's image of the X axis, then half the width.
    STYLE_X_AXIS = 0;
    /// The world's image of the Z axis, then the address of the path's looks, as an integer.
    STYLE_Z_AXIS = 1;
    STYLE_ORIGIN = 2;
    STYLE_COLOR = 3;
    STYLE_TEXELS = 4;

    // A path that is more than a flat round stroke also has a row of the looks table.
    /// The world's image of the Y axis, then the `LOOK_*` bits.
    LOOKS_Y_AXIS = 0;
    /// Miter limit, outline width, feather, least pixels.
    LOOKS_EDGE = 1;
    LOOKS_OUTLINE_COLOR = 2;
    /// Fade at the start and at the end, the path's length, the distance of the colour change.
    LOOKS_ALONG = 3;
    LOOKS_CHANGED_COLOR = 4;
    /// The highest alpha of any part, and of any point; the share of a period that dashes cover.
    LOOKS_ALPHA = 5;
    /// The periods of dashes, chevrons and image, then a waypoint's swell.
    LOOKS_PERIODS = 6;
    /// For dashes, chevrons, image and breath: the cycles in a tick, in 32-bit fixed point.
    LOOKS_RATES = 7;
    /// The dashes' phase at the path's start and at its end, their count, a waypoint's radius.
    LOOKS_DASHES = 8;
    LOOKS_CHEVRON_COLOR = 9;
    /// For each mark: its place and first size, its direction and second size, its colour.
    LOOKS_MARKS = 10;
    MARK_TEXELS = 3;
    /// Where each dash starts and ends, two dashes a texel.
    LOOKS_DASH_BOUNDS = 16;
    /// The height above a terrain, roughness, reflectance, and the opacity of what is hidden.
    LOOKS_WORLD = 24;
    /// For each of `LOOKS_RATES`, its phase at tick 0, in the same fixed point.
    LOOKS_PHASES = 25;
    LOOKS_TEXELS = 26;

    LOOK_MITER_JOIN = 1 << 0;
    LOOK_BEVEL_JOIN = 1 << 1;
    LOOK_BUTT_CAP = 1 << 2;
    LOOK_SQUARE_CAP = 1 << 3;
    LOOK_CLOSED = 1 << 4;
    LOOK_SLOPED = 1 << 5;
    LOOK_TRIMMED = 1 << 6;
    LOOK_DASHES = 1 << 7;
    LOOK_CHEVRONS = 1 << 8;
    LOOK_IMAGE = 1 << 9;
    LOOK_OUTLINE = 1 << 10;
    LOOK_COLOR_CHANGE = 1 << 11;
    LOOK_WIDTHS = 1 << 12;
    /// A mark with neither of these is a dot. The end's bit is the next above the start's.
    LOOK_START_RING = 1 << 13;
    LOOK_START_ARROW = 1 << 15;

    // Each view has a run for every piece that it sees. A plain run has only the first texel.
    /// Piece address and segment count; style row, planes and `RUN_THIN`; the depth keys of fill and
    /// outline; the key between those, the index of the coat, and the keys' shift.
    RUN_HEAD = 0;
    /// The distance at which the piece starts, then the phases there of dashes, chevrons and image.
    RUN_ALONG = 1;
    /// The `y` of a piece that has no shape plane.
    RUN_LEVEL = 2;
    /// For each gap in the terrain under a draped piece, two edges: a point and a normal, as `(x, z)`.
    RUN_GAPS = 3;
    RUN_COUNT_BITS = 7;
    RUN_PLANES_SHIFT = 28;
    RUN_KEY_SHIFT = 27;
    RUN_THIN = 1 << 31;
    /// Before its runs, a view has a texel for each step of opacity in each coat: its depth key,
    /// and the keys' shift.
    OPACITY_STEPS = 64;

    // An item is one quad or disc: its run's address, its kind, and its index in the piece.
    ITEM_KIND_SHIFT = 7;
    ITEM_RUN_SHIFT = 9;
    /// The kinds of quad. Only a sloped path has landings.
    ITEM_SLOPE = 0;
    ITEM_FIRST_LANDING = 1;
    ITEM_LAST_LANDING = 2;
    /// The kinds of disc.
    ITEM_JOINT = 0;
    ITEM_WAYPOINT = 1;
    /// Its index is 0 for the start and 1 for the end.
    ITEM_MARK = 2;
    NO_ITEM = u32::MAX;
    /// Quads are instanced eight at a time, since a GPU shades a batch of vertices an instance.
    QUADS_PER_INSTANCE = 8;
    DISC_SECTORS = 6;

    // A draped item also has a facet: an address in the terrain, where a texel has those of its
    // three vertices. A vertex is a position, and the `x` and `z` of a normal in 16 bits each.
    NO_NORMAL = 0x8000_8000;
    /// Marks a facet that is instead the place of a gap within the item's run.
    FACET_IS_GAP = 1 << 31;

    // See `plan::Pass`.
    PASS_CORES = 0;
    PASS_CLAIM = 1;
    PASS_PAINT = 2;
    PASS_HIDDEN = 3;
}

/// The shaders' clock is an integer, so that it is as fine after days as at the start.
pub(super) const TICKS_PER_SECOND: f64 = 4096.0;
