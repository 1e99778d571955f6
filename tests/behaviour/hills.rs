//! A terrain whose shape the tests know, and what a ray should see on it.

use core::ops::Range;

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

use crate::{canvas::*, shapes::*};

/// A grid of heights round the origin, with each cell cut from its first corner to its last.
#[derive(Clone)]
pub struct Hills {
    pub cells: UVec2,
    pub cell_size: Vec2,
    heights: Vec<f32>,
    steepest: f32,
}

impl Hills {
    pub fn new(cells: UVec2, size: Vec2, height: impl Fn(UVec2, Vec2) -> f32) -> Self {
        let cell_size = size / cells.as_vec2();
        let heights = grid(UVec2::ZERO..cells + 1)
            .map(|at| height(at, at.as_vec2() * cell_size - size / 2.0));
        let mut hills = Self { cells, cell_size, heights: heights.collect(), steepest: 0.0 };
        let insides = grid(UVec2::ZERO..cells)
            .flat_map(|at| [vec2(0.3, 0.6), vec2(0.6, 0.3)].map(|within| at.as_vec2() + within));
        hills.steepest = insides
            .filter_map(|at| hills.surface_at(at * cell_size - size / 2.0))
            .map(|(_, slope)| slope.length())
            .fold(0.0, f32::max);
        hills
    }

    /// Slopes of up to 45°, over all that a test's camera sees of a path.
    pub fn rolling(cells: u32) -> Self {
        Self::new(UVec2::splat(cells), Vec2::splat(24.0), |_, at| {
            1.2 * (0.6 * at.x).sin() * (0.5 * at.y + 1.0).cos() + 0.1 * (2.0 * at.y).sin()
        })
    }

    pub fn area(&self) -> Rect {
        Rect::from_center_size(Vec2::ZERO, self.cells.as_vec2() * self.cell_size)
    }

    fn corner(&self, at: UVec2) -> Vec3 {
        let place = self.area().min + at.as_vec2() * self.cell_size;
        vec3(place.x, self.heights[(at.y * (self.cells.x + 1) + at.x) as usize], place.y)
    }

    pub fn mesh(&self) -> Mesh {
        self.chunk(UVec2::ZERO..self.cells)
    }

    pub fn chunk(&self, cells: Range<UVec2>) -> Mesh {
        let row = cells.end.x - cells.start.x + 1;
        let indices = grid(UVec2::ZERO..cells.end - cells.start)
            .flat_map(|at| [0, row, row + 1, 0, row + 1, 1].map(|step| at.y * row + at.x + step));
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(
                Mesh::ATTRIBUTE_POSITION,
                grid(cells.start..cells.end + 1).map(|at| self.corner(at)).collect::<Vec<_>>(),
            )
            .with_inserted_indices(Indices::U32(indices.collect()))
            .with_computed_smooth_normals()
    }

    /// The height and the slope.
    pub fn surface_at(&self, at: Vec2) -> Option<(f32, Vec2)> {
        self.area().contains(at).then(|| {
            let place = (at - self.area().min) / self.cell_size;
            let cell = place.as_uvec2().min(self.cells - 1);
            let within = place - cell.as_vec2();
            let [first, last, along_x, along_z] = [UVec2::ZERO, UVec2::ONE, UVec2::X, UVec2::Y]
                .map(|step| self.corner(cell + step).y);
            let rise = if within.x > within.y {
                vec2(along_x - first, last - along_x)
            } else {
                vec2(last - along_z, along_z - first)
            };
            (first + rise.dot(within), rise / self.cell_size)
        })
    }

    /// Where a ray first goes under the surface, found by walking along it.
    pub fn cast(&self, ray: Ray3d) -> Option<Vec3> {
        let gap = |depth: f32| {
            let at = ray.get_point(depth);
            at.y - self.surface_at(at.xz().clamp(self.area().min, self.area().max)).unwrap().0
        };
        let closing = ray.direction.y.abs() + self.steepest * ray.direction.xz().length();
        let (mut above, mut below) = (0.0, 0.0);
        while gap(below) > 0.0 {
            (above, below) = (below, below + (gap(below) / closing).max(self.cell_size.x / 16.0));
            if below > ray.origin.length() + self.area().size().length() {
                return None;
            }
        }
        for _ in 0..12 {
            let middle = f32::midpoint(above, below);
            *if gap(middle) > 0.0 { &mut above } else { &mut below } = middle;
        }
        Some(ray.get_point(below)).filter(|at| self.area().contains(at.xz()))
    }
}

pub fn grid(places: Range<UVec2>) -> impl Iterator<Item = UVec2> {
    (places.start.y..places.end.y)
        .flat_map(move |y| (places.start.x..places.end.x).map(move |x| uvec2(x, y)))
}

/// On a slope that faces away, a pixel is up to twice as long as the `slack` allows for.
pub fn on_route(at: Option<Vec3>, slack: f32) -> LinearRgba {
    one_coat_if(at.is_some_and(|at| distance_to(&ZIGZAG, at.xz()) + 2.0 * slack < 0.75))
}

/// Black terrain, so that it and the background are one colour.
pub fn spawn_hills(canvas: &mut Canvas, hills: &Hills) -> Entity {
    canvas.spawn_mesh(hills.mesh(), unlit(NOTHING), Transform::IDENTITY)
}

#[track_caller]
pub fn expect_on(canvas: &mut Canvas, hills: &Hills, colour_at: impl Fn(Vec2) -> LinearRgba) {
    canvas.expect_rays(|ray| hills.cast(ray).map_or(NOTHING, |at| colour_at(at.xz())));
}
