//! A bounding volume hierarchy (BVH) over the segments of a line, so that a search need not visit every segment.

use core::ops::Range;

use glam::{Affine3A, Vec3, Vec3A};

use super::centre_line::CentreLine;

const SEGMENTS_IN_A_LEAF: usize = 8;

/// An axis-aligned box.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Bounds {
    pub min: Vec3A,
    pub max: Vec3A,
}

impl Default for Bounds {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl Bounds {
    pub const EMPTY: Self = Self { min: Vec3A::INFINITY, max: Vec3A::NEG_INFINITY };

    pub fn round(points: impl IntoIterator<Item: Into<Vec3A>>) -> Self {
        let points = points.into_iter().map(Into::into);
        points.fold(Self::EMPTY, |bounds, point| bounds.union(Self { min: point, max: point }))
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn grown(self, by: Vec3A) -> Self {
        Self { min: self.min - by, max: self.max + by }
    }

    #[inline]
    pub fn transformed(self, by: &Affine3A) -> Self {
        let centre = by.transform_point3a(self.min.midpoint(self.max));
        let half_size = by.matrix3.abs() * (self.max - self.min) / 2.0;
        Self { min: centre - half_size, max: centre + half_size }
    }

    /// Orders boxes by size, and those of one size along a Z-curve over the ground.
    pub fn morton_code(self) -> u64 {
        // The size of a cell is a power of 16, which is a float with the low bits of its exponent clear.
        let cell_bits = (self.max - self.min).max_element().max(1e-12).to_bits() >> 25 << 25;
        let cell = (self.min.midpoint(self.max) / f32::from_bits(cell_bits)).floor();
        let [x, z] = [cell.x, cell.z].map(|cell| {
            let bits = u64::from(cell as i32 as u32 ^ 1 << 27) & 0xfff_ffff;
            // Each step moves the upper half of every group of bits apart from the lower.
            let spread = |bits: u64, by: u32| (bits | bits << by) & (u64::MAX / ((1 << by) + 1));
            [16, 8, 4, 2, 1].into_iter().fold(bits, spread)
        });
        u64::from(cell_bits) << 32 | x << 1 | z
    }

    pub fn distance_to(self, point: Vec3A) -> f32 {
        (self.min - point).max(point - self.max).max(Vec3A::ZERO).length()
    }

    /// How far along a ray it enters and leaves, if it does.
    #[cfg(feature = "picking")]
    pub fn crossed_by(self, origin: Vec3A, direction: Vec3A) -> Option<Range<f32>> {
        let per_unit = direction.recip().clamp(Vec3A::splat(-1e20), Vec3A::splat(1e20));
        let [a, b] = [self.min, self.max].map(|corner| (corner - origin) * per_unit);
        let (enter, leave) = (a.min(b).max_element().max(0.0), a.max(b).min_element());
        (enter <= leave).then_some(enter..leave)
    }
}

/// The leaves come first, and each level has a box for every two of the one before.
#[derive(Clone, Debug)]
pub(crate) struct Bvh(Box<[Box<[Bounds]>]>);

impl Bvh {
    /// It holds the segment back to the first point too, so it serves open and closed.
    pub fn new(points: &[Vec3]) -> Self {
        let leaves =
            (0..points.len().div_ceil(SEGMENTS_IN_A_LEAF)).map(|index| leaf(points, index));
        let levels = core::iter::successors(Some(leaves.collect::<Box<[Bounds]>>()), |level| {
            (level.len() > 1).then(|| level.chunks(2).map(merged).collect())
        });
        Self(levels.collect())
    }

    /// Catches up with a move of the point at `moved`, in logarithmic time.
    pub fn refit(&mut self, points: &[Vec3], moved: usize) {
        for segment in [moved.checked_sub(1).unwrap_or(points.len() - 1), moved] {
            let mut index = segment / SEGMENTS_IN_A_LEAF;
            let mut bounds = leaf(points, index);
            for level in &mut self.0 {
                level[index] = bounds;
                index /= 2;
                bounds = merged(&level[2 * index..level.len().min(2 * index + 2)]);
            }
        }
    }

    /// The segments, in order, of each leaf whose box and all boxes round it pass `test`. The last
    /// leaf's may run past the line's end.
    #[cfg(feature = "egui")]
    pub fn segments_where(&self, test: impl Fn(Bounds) -> bool) -> impl Iterator<Item = usize> {
        let mut to_visit = vec![(self.0.len() - 1, 0)];
        let leaves = core::iter::from_fn(move || {
            loop {
                let (level, index) = to_visit.pop()?;
                if self.0[level].get(index).is_some_and(|&bounds| test(bounds)) {
                    let Some(below) = level.checked_sub(1) else { return Some(index) };
                    to_visit.extend([(below, 2 * index + 1), (below, 2 * index)]);
                }
            }
        });
        leaves.flat_map(|leaf| leaf * SEGMENTS_IN_A_LEAF..(leaf + 1) * SEGMENTS_IN_A_LEAF)
    }

    #[cfg(feature = "picking")]
    pub fn bounds(&self) -> Option<Bounds> {
        self.0.last()?.first().copied()
    }

    /// The least of `measure` over `segments`, with what else it returned. `at_least` must never
    /// exceed the measure of a segment in the box. An infinite measure counts as none.
    pub fn least<T>(
        &self,
        segments: Range<usize>,
        at_least: impl Fn(Bounds) -> f32,
        mut measure: impl FnMut(usize) -> Option<(f32, T)>,
    ) -> Option<(f32, T)> {
        let (mut least, mut found) = (f32::INFINITY, None);
        let mut to_visit = smallvec::SmallVec::<[(f32, usize, usize); 32]>::new();
        to_visit.push((0.0, self.0.len(), 0));
        while let Some((bound, level, index)) = to_visit.pop() {
            let span = SEGMENTS_IN_A_LEAF << level;
            let own = segments.start.max(index * span)..segments.end.min((index + 1) * span);
            if bound >= least || own.is_empty() {
                continue;
            }
            let Some(below) = level.checked_sub(1) else {
                for (value, result) in own.filter_map(&mut measure) {
                    if value < least {
                        (least, found) = (value, Some(result));
                    }
                }
                continue;
            };
            let mut halves = [2 * index, 2 * index + 1].map(|half| {
                (
                    self.0[below].get(half).map_or(f32::INFINITY, |&bounds| at_least(bounds)),
                    below,
                    half,
                )
            });
            // The more promising half goes on top.
            if halves[0].0 <= halves[1].0 {
                halves.reverse();
            }
            to_visit.extend(halves);
        }
        found.map(|result| (least, result))
    }
}

fn leaf(points: &[Vec3], index: usize) -> Bounds {
    let (line, first) = (CentreLine::new(points, true), index * SEGMENTS_IN_A_LEAF);
    let last = line.segment_count().min(first + SEGMENTS_IN_A_LEAF);
    Bounds::round((first..=last).map(|segment| points[line.point_index(segment)]))
}

fn merged(halves: &[Bounds]) -> Bounds {
    Bounds::round(halves.iter().flat_map(|half| [half.min, half.max]))
}
