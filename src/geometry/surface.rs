//! A terrain's upward triangles, indexed by where they lie seen from above.

use core::ops::{Range, RangeInclusive};

use glam::{UVec2, Vec2, Vec3, Vec3Swizzles};

/// A triangle that reaches less far than this into a cell, as a share of it, is not listed there.
/// Rounding would otherwise list each triangle of a regular grid in nine cells.
const CELL_SLACK: f32 = 0.01;
/// The grid is made coarser until a triangle is listed in no more cells than this, on average.
const MOST_CELLS_EACH: usize = 8;
/// The least `y` of a unit normal that faces up. Walls and skirts take no paint.
const LEAST_UPWARD: f32 = 1e-3;

#[derive(Debug)]
pub(crate) struct Surface {
    pub positions: Vec<Vec3>,
    /// One for each position, or none for flat shading.
    pub normals: Vec<Vec3>,
    /// The triangles that face up.
    pub triangles: Vec<[u32; 3]>,
    pub min: Vec3,
    pub max: Vec3,
    grid: Grid,
    /// Where each cell's triangles start in `listed`, row by row.
    starts: Vec<u32>,
    listed: Vec<u32>,
    /// Whether it fills its bounds with no hole, as a heightmap does.
    is_solid: bool,
}

/// Where a line crosses an edge of a surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Crossing {
    pub distance: f32,
    /// Square to the edge, toward where the line is heading. Zero where the line merely stops.
    pub onward: Vec2,
}

impl Surface {
    /// `None` if no triangle faces up. Triangles with a bad index or a NaN are left out.
    pub fn new(
        positions: Vec<Vec3>,
        normals: Vec<Vec3>,
        triangles: impl Iterator<Item = [u32; 3]>,
    ) -> Option<Self> {
        let (mut min, mut max) = (Vec3::INFINITY, Vec3::NEG_INFINITY);
        let (mut area, mut extents) = (0.0, glam::DVec2::ZERO);
        let triangles = triangles.filter(|triangle| {
            let [Some(&a), Some(&b), Some(&c)] = triangle.map(|at| positions.get(at as usize))
            else {
                return false;
            };
            let normal = (b - a).cross(c - a);
            let faces_up = normal.y > LEAST_UPWARD * normal.length();
            if faces_up {
                let (low, high) = (a.min(b).min(c), a.max(b).max(c));
                (min, max) = (min.min(low), max.max(high));
                area += f64::from(normal.y) / 2.0;
                extents += (high - low).xz().as_dvec2();
            }
            faces_up
        });
        let triangles: Vec<[u32; 3]> = triangles.collect();
        let size = (max - min).xz();
        if triangles.is_empty() || !size.is_finite() {
            return None;
        }

        // A cell the size of the mean triangle falls exactly on the cells of a heightmap.
        let cells = (size / (extents / triangles.len() as f64).as_vec2()).round().as_uvec2();
        let mut surface = Self {
            is_solid: (area / size.as_dvec2().element_product() - 1.0).abs() < 1e-6,
            grid: Grid::new(min.xz(), size, cells),
            starts: Vec::new(),
            listed: Vec::new(),
            positions,
            normals,
            triangles,
            min,
            max,
        };
        while !surface.list_triangles() {
            surface.grid = Grid::new(min.xz(), size, surface.grid.cells / 2);
        }
        Some(surface)
    }

    /// Adds each triangle within `reach` of a segment to `found`, once, and perhaps some beyond.
    pub fn triangles_near(&self, [from, to]: [Vec2; 2], reach: f32, found: &mut Vec<u32>) {
        let (low, high) = (from.min(to) - reach, from.max(to) + reach);
        if !(low.cmple(self.max.xz()).all() && high.cmpge(self.min.xz()).all()) {
            return;
        }
        let first = found.len();
        let [from, to] = [from, to].map(|point| self.grid.place(point));
        let reach = reach * self.grid.cells_per_unit + 2.0 * CELL_SLACK;
        let [_, rows] = self.grid.span(from.min(to) - reach, from.max(to) + reach);
        let per_row = (to.y - from.y).recip().clamp(-1e20, 1e20);
        for row in rows {
            let [a, b] = [row as f32 - reach.y, row as f32 + 1.0 + reach.y]
                .map(|edge| from.lerp(to, ((edge - from.y) * per_row).clamp(0.0, 1.0)));
            let [columns, _] = self.grid.span(a.min(b) - reach, a.max(b) + reach);
            let cells =
                self.grid.cell(*columns.start(), row)..self.grid.cell(*columns.end(), row) + 1;
            found.extend(
                &self.listed[self.starts[cells.start] as usize..self.starts[cells.end] as usize],
            );
        }
        if self.listed.len() > self.triangles.len() {
            let mut near = found.split_off(first);
            near.sort_unstable();
            near.dedup();
            found.append(&mut near);
        }
    }

    /// The height of the highest triangle at `point`, and that triangle's normal.
    pub fn top_at(&self, point: Vec2) -> Option<(f32, Vec3)> {
        let mut near = Vec::new();
        self.triangles_near([point; 2], 0.0, &mut near);
        let tops = near.into_iter().filter_map(|triangle| {
            let corners @ [a, b, c] = self.corners(triangle);
            let normal = (b - a).cross(c - a);
            holds(corners, point)
                .then(|| (a.y - normal.xz().dot(point - a.xz()) / normal.y, normal.normalize()))
        });
        tops.max_by(|a, b| a.0.total_cmp(&b.0))
    }

    /// How far along a ray it first meets a triangle from above.
    #[cfg(feature = "picking")]
    pub fn cast(&self, origin: Vec3, direction: Vec3) -> Option<f32> {
        let slack = glam::Vec3A::splat(1e-4 * (self.max - self.min).max_element());
        let bounds = super::bvh::Bounds {
            min: self.min.to_vec3a() - slack,
            max: self.max.to_vec3a() + slack,
        };
        let within = bounds.crossed_by(origin.into(), direction.into())?;
        let mut near = Vec::new();
        self.triangles_near(
            [within.start, within.end].map(|depth| (origin + direction * depth).xz()),
            0.0,
            &mut near,
        );
        let depths = near.into_iter().filter_map(|triangle| {
            let corners @ [a, b, c] = self.corners(triangle);
            let normal = (b - a).cross(c - a);
            let depth = normal.dot(a - origin) / normal.dot(direction);
            (depth > 0.0
                && normal.dot(direction) < 0.0
                && holds(corners, (origin + direction * depth).xz()))
            .then_some(depth)
        });
        depths.min_by(f32::total_cmp)
    }

    /// Adds the stretches of a line that lie over the surface to `stretches`, in no order.
    pub fn ranges_under(
        &self,
        origin: Vec2,
        heading: Vec2,
        distances: Range<f32>,
        stretches: &mut Vec<[Crossing; 2]>,
    ) {
        let within = |polygon: &[Vec2]| stretch_within(polygon, origin, heading, &distances);
        if self.is_solid {
            let (low, high) = (self.min.xz(), self.max.xz());
            stretches.extend(within(&[low, low.with_y(high.y), high, high.with_y(low.y)]));
        } else {
            let mut near = Vec::new();
            self.triangles_near(
                [distances.start, distances.end].map(|at| origin + heading * at),
                0.0,
                &mut near,
            );
            stretches.extend(
                near.into_iter()
                    .filter_map(|triangle| within(&self.corners(triangle).map(Vec3::xz))),
            );
        }
    }

    pub fn corners(&self, triangle: u32) -> [Vec3; 3] {
        self.triangles[triangle as usize].map(|index| self.positions[index as usize])
    }

    /// Fills the cells, unless the grid is too fine for these triangles.
    fn list_triangles(&mut self) -> bool {
        let most = MOST_CELLS_EACH * self.triangles.len();
        let cell_count = self.grid.cells.as_u64vec2().element_product() as usize;
        if cell_count > most {
            return false;
        }
        let mut entries: Vec<(u32, u32)> = Vec::with_capacity(self.triangles.len());
        for triangle in 0..self.triangles.len() as u32 {
            let [a, b, c] = self.corners(triangle).map(|corner| self.grid.place(corner.xz()));
            let low = a.min(b).min(c) + CELL_SLACK;
            let [columns, rows] = self.grid.span(low, low.max(a.max(b).max(c) - CELL_SLACK));
            for row in rows {
                entries.extend(
                    columns.clone().map(|column| (self.grid.cell(column, row) as u32, triangle)),
                );
            }
            if entries.len() > most {
                return false;
            }
        }
        entries.sort_by_key(|&(cell, _)| cell);
        self.starts = Vec::with_capacity(cell_count + 1);
        for (index, &(cell, _)) in entries.iter().enumerate() {
            self.starts.resize(cell as usize + 1, index as u32);
        }
        self.starts.resize(cell_count + 1, entries.len() as u32);
        self.listed = entries.into_iter().map(|(_, triangle)| triangle).collect();
        true
    }
}

#[derive(Debug)]
struct Grid {
    origin: Vec2,
    cells: UVec2,
    cells_per_unit: Vec2,
}

impl Grid {
    fn new(origin: Vec2, size: Vec2, cells: UVec2) -> Self {
        let cells = cells.max(UVec2::ONE);
        Self { origin, cells, cells_per_unit: cells.as_vec2() / size }
    }

    fn place(&self, point: Vec2) -> Vec2 {
        (point - self.origin) * self.cells_per_unit
    }

    /// The columns and rows between two places.
    #[inline]
    fn span(&self, low: Vec2, high: Vec2) -> [RangeInclusive<u32>; 2] {
        let [low, high] = [low, high].map(|place| place.as_uvec2().min(self.cells - 1));
        [low.x..=high.x, low.y..=high.y]
    }

    fn cell(&self, column: u32, row: u32) -> usize {
        row as usize * self.cells.x as usize + column as usize
    }
}

/// Whether a triangle is over `point`, give or take rounding.
fn holds(corners: [Vec3; 3], point: Vec2) -> bool {
    let [a, b, c] = corners.map(|corner| corner.xz() - point);
    let areas = Vec3::new(b.perp_dot(a), c.perp_dot(b), a.perp_dot(c));
    areas.min_element() >= -1e-4 * areas.element_sum()
}

/// Where a line enters and leaves a convex polygon that faces up.
fn stretch_within(
    polygon: &[Vec2],
    origin: Vec2,
    heading: Vec2,
    distances: &Range<f32>,
) -> Option<[Crossing; 2]> {
    let [mut enter, mut leave] =
        [distances.start, distances.end].map(|distance| Crossing { distance, onward: Vec2::ZERO });
    for (index, &corner) in polygon.iter().enumerate() {
        let outward = (polygon[(index + 1) % polygon.len()] - corner).perp();
        let (room, approach) = (outward.dot(corner - origin), outward.dot(heading));
        let distance = room / approach;
        if approach == 0.0 && room < 0.0 {
            return None;
        } else if approach > 0.0 && distance < leave.distance {
            leave = Crossing { distance, onward: outward };
        } else if approach < 0.0 && distance > enter.distance {
            enter = Crossing { distance, onward: -outward };
        }
    }
    (enter.distance <= leave.distance).then_some([enter, leave])
}

/// The stretches of `distances` that none of `covered` holds, and that are longer than `least`.
pub(crate) fn gaps(
    covered: &mut [[Crossing; 2]],
    distances: Range<f32>,
    least: f32,
) -> impl Iterator<Item = [Crossing; 2]> {
    covered.sort_unstable_by(|a, b| a[0].distance.total_cmp(&b[0].distance));
    let [mut reached, end] =
        [distances.start, distances.end].map(|distance| Crossing { distance, onward: Vec2::ZERO });
    covered.iter().copied().chain([[end; 2]]).filter_map(move |[enter, leave]| {
        let gap = (enter.distance - reached.distance > least).then_some([reached, enter]);
        if leave.distance > reached.distance {
            reached = leave;
        }
        gap
    })
}
