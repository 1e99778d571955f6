//! Builds the strip: one quad a segment, in chunks of bounded size.

use core::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec3A, Vec3Swizzles, Vec4};

use super::centre_line::{CentreLine, LEAST_STEP};

/// The most segments in a chunk: one bit of a `u64` for each.
pub(crate) const CHUNK_SEGMENTS: usize = 64;

/// A chunk has a vertex for each of its points, and one for the neighbour at either end.
pub(crate) const fn vertex_count(segments: usize) -> usize {
    segments + 3
}

/// The cosine of the widest turn, 30°, that two quads close between them with no disc.
pub(crate) const GENTLE_TURN_COSINE: f32 = 0.866;

/// Where two quads meet. Their four corners there share this vertex, and the shader moves each out
/// to its side by half the width.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct StripVertex {
    /// The point, as `(x, z)`.
    pub centre: [f32; 2],
    /// The distance along the path, from the start of the chunk.
    pub distance: f32,
    /// The unit direction of the segment that starts here, in 16 bits an axis. Zero if none does.
    heading: u32,
}

impl StripVertex {
    #[inline]
    fn new(point: Vec3, distance: f32, heading: Vec2) -> Self {
        Self { centre: point.xz().into(), distance, heading: pack_units(heading) }
    }

    pub fn heading(self) -> Option<Vec2> {
        let [x, z] = [self.heading, self.heading >> 16].map(|bits| f32::from(bits as i16));
        Vec2::new(x, z).try_normalize()
    }
}

/// Two numbers from -1 to 1, as WGSL's `unpack2x16snorm` reads them.
#[inline]
pub(crate) fn pack_units(units: Vec2) -> u32 {
    pack_four(Vec4::splat(units.x), Vec4::splat(units.y))[0]
}

#[inline]
fn pack_four(x: Vec4, z: Vec4) -> [u32; 4] {
    // Adding 1.5 × 2²³ leaves the rounded integer in a float's low bits, quicker than a cast.
    let [x, z]: [[u32; 4]; 2] =
        [x, z].map(|unit| bytemuck::cast(unit * f32::from(i16::MAX) + 12_582_912.0));
    core::array::from_fn(|lane| x[lane] & 0xffff | z[lane] << 16)
}

/// What is known of a chunk besides its vertices.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ChunkShape {
    pub min: Vec3,
    pub max: Vec3,
    /// Not finite if a point is not.
    pub length: f32,
    /// Bit `i` is set if segment `i` starts at a sharp turn or at the start of the path.
    pub sharp_starts: u64,
    /// Whether it read points other than its own and one neighbour at either end.
    pub reads_afar: bool,
}

/// Writes the [`vertex_count`] vertices of `segments`, of which there are 1 to [`CHUNK_SEGMENTS`].
pub(crate) fn build_chunk(
    line: CentreLine,
    segments: Range<usize>,
    vertices: &mut [StripVertex],
) -> ChunkShape {
    let before = line.before(segments.start);
    let after = line.after(segments.end - 1);
    let first = line.points[segments.start];
    let last = line.points[line.point_index(segments.end)];

    let own_heading = line.own_heading(before.unwrap_or(segments.start));
    let mut heading = own_heading.unwrap_or_else(|| borrowed_heading(line, &segments));
    let [lead, own @ .., end, tail] = vertices else {
        unreachable!("a chunk has at least four vertices");
    };
    *lead = before.map_or_else(StripVertex::default, |segment| {
        StripVertex::new(line.points[segment], -line.length_of(segment), heading)
    });

    let mut sharp_starts = u64::from(before.is_none());
    let (mut start, mut distance) = (first, 0.0);
    let ends = &line.points[segments.start + 1..];
    let mut done = 0;
    let [mut least, mut most] = [[Vec4::splat(first.x), Vec4::splat(first.z)]; 2];
    // Most segments move, and on the level, so they go four at a time until some do not.
    for (vertices, ends) in own.as_chunks_mut::<4>().0.iter_mut().zip(ends.as_chunks::<4>().0) {
        let Some(four) = FourSegments::new(start, ends, heading) else { break };
        let distances = Vec4::from(four.lengths.to_array().map(|length| {
            let before = distance;
            distance += length;
            before
        }));
        let headings = bytemuck::cast(pack_four(four.heading_x, four.heading_z));
        let fields = Mat4::from_cols(four.starts[0], four.starts[1], distances, headings);
        *vertices = bytemuck::cast(fields.transpose());
        (start, heading) = (ends[3], Vec2::new(four.heading_x.w, four.heading_z.w));
        (least, most) = (
            [0, 1].map(|axis| least[axis].min(four.ends[axis])),
            [0, 1].map(|axis| most[axis].max(four.ends[axis])),
        );
        sharp_starts |= u64::from(four.sharp_starts) << done;
        done += 4;
    }
    let mut min = Vec3A::new(least[0].min_element(), first.y, least[1].min_element());
    let mut max = Vec3A::new(most[0].max_element(), first.y, most[1].max_element());
    for (index, vertex) in own.iter_mut().enumerate().skip(done) {
        let end = ends.get(index).copied().unwrap_or(last);
        let step = end - start;
        let over_ground = step.xz().length();
        if over_ground > LEAST_STEP {
            let next = step.xz() * (1.0 / over_ground);
            sharp_starts |= u64::from(next.dot(heading) < GENTLE_TURN_COSINE) << index;
            heading = next;
        }
        *vertex = StripVertex::new(start, distance, heading);
        distance += if step.y == 0.0 { over_ground } else { step.length() };
        (min, max) = (min.min(end.into()), max.max(end.into()));
        start = end;
    }

    let onward = after.map(|segment| line.own_heading(segment).unwrap_or(heading));
    *end = StripVertex::new(last, distance, onward.unwrap_or_default());
    *tail = after.map_or_else(StripVertex::default, |segment| {
        StripVertex::new(line.ends(segment)[1], distance + line.length_of(segment), Vec2::ZERO)
    });

    let wraps = line.closed && (segments.start == 0 || segments.end + 1 >= line.segment_count());
    ChunkShape {
        min: min.into(),
        max: max.into(),
        length: distance,
        sharp_starts,
        reads_afar: wraps || own_heading.is_none(),
    }
}

/// Measures level segments in SIMD lanes, with the very results of doing so one by one.
struct FourSegments {
    /// The `x` and the `z` of their starts, and of their ends.
    starts: [Vec4; 2],
    ends: [Vec4; 2],
    heading_x: Vec4,
    heading_z: Vec4,
    lengths: Vec4,
    sharp_starts: u32,
}

impl FourSegments {
    #[inline]
    fn new(start: Vec3, ends: &[Vec3; 4], heading_before: Vec2) -> Option<Self> {
        let behind = |lanes: Vec4, first: f32| Vec4::new(first, lanes.x, lanes.y, lanes.z);
        let [a, b, c, d] = *ends;
        let [x, y, z] = [
            Vec4::new(a.x, b.x, c.x, d.x),
            Vec4::new(a.y, b.y, c.y, d.y),
            Vec4::new(a.z, b.z, c.z, d.z),
        ];
        let starts = [behind(x, start.x), behind(z, start.z)];
        let (step_x, step_z) = (x - starts[0], z - starts[1]);
        let lengths = (step_x * step_x + step_z * step_z).map(f32::sqrt);
        let (heading_x, heading_z) = (step_x * lengths.recip(), step_z * lengths.recip());
        let cosines = heading_x * behind(heading_x, heading_before.x)
            + heading_z * behind(heading_z, heading_before.y);
        let sharp_starts = cosines.cmplt(Vec4::splat(GENTLE_TURN_COSINE)).bitmask();
        let move_level =
            (lengths.cmpgt(Vec4::splat(LEAST_STEP)) & y.cmpeq(Vec4::splat(start.y))).all();
        move_level.then_some(Self {
            starts,
            ends: [x, z],
            heading_x,
            heading_z,
            lengths,
            sharp_starts,
        })
    }
}

/// The heading with which to enter a chunk that follows a standstill.
fn borrowed_heading(line: CentreLine, segments: &Range<usize>) -> Vec2 {
    let holds_an_end = segments.start == 0 || segments.end == line.segment_count();
    let onward = segments.start..line.segment_count().min(segments.end + 1);
    // Chunks in the midst of a standstill draw nothing, and a search from each would be quadratic.
    if holds_an_end || onward.into_iter().any(|segment| line.own_heading(segment).is_some()) {
        line.heading(line.before(segments.start).unwrap_or(0))
    } else {
        Vec2::ZERO
    }
}
