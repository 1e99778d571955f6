//! A terrain given as heights.

use bevy::{math::Affine3A, prelude::*};

use crate::geometry::surface::Surface;

/// A grid of heights that stands in for the meshes of this entity and its descendants when a path
/// is draped on it. Use it where a shader shapes the terrain, and give it the terrain's own grid.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wide_path::prelude::*;
/// fn spawn_hills(mut commands: Commands) {
///     let area = Rect::new(-50.0, -50.0, 50.0, 50.0);
///     let hills = PathHeightmap::from_fn(area, uvec2(101, 101), |at| (at.x / 9.0).sin());
///     let terrain = commands.spawn(hills).id();
///     commands.spawn((WidePath::new([area.min, area.max]), DrapeOn(terrain)));
/// }
/// ```
#[derive(Component, Clone, Debug, Default, PartialEq, Reflect)]
#[reflect(Component, Clone, Debug, Default, PartialEq)]
#[require(Transform)]
pub struct PathHeightmap {
    /// The `(x, z)` of the first and the last height, in the entity's own space.
    pub area: Rect,
    /// How many heights make a row, which runs along X. At least 2.
    pub columns: usize,
    /// The heights, row by row: at least two rows. A NaN makes a hole.
    pub heights: Vec<f32>,
}

impl PathHeightmap {
    /// Samples a height function of `(x, z)` on a grid of `samples.x` columns and `samples.y` rows.
    pub fn from_fn(area: Rect, samples: UVec2, height: impl FnMut(Vec2) -> f32) -> Self {
        Self {
            area,
            columns: samples.x as usize,
            heights: grid(area, samples).map(height).collect(),
        }
    }

    pub(super) fn surface(&self, placing: Affine3A) -> Result<Option<Surface>, String> {
        let (columns, count) = (self.columns, self.heights.len());
        if columns < 2 || count / columns < 2 || count % columns != 0 {
            return Err(format!(
                "its PathHeightmap has {count} heights, which make no grid of {columns} columns"
            ));
        }
        let samples = uvec2(columns as u32, (count / columns) as u32);
        let positions: Vec<Vec3> = grid(self.area, samples)
            .zip(&self.heights)
            .map(|(at, &y)| vec3(at.x, y, at.y))
            .collect();
        let places = |size: UVec2| {
            (0..size.y).flat_map(move |row| (0..size.x).map(move |column| uvec2(column, row)))
        };
        let index = |place: UVec2| place.y * samples.x + place.x;

        let normals = places(samples).map(|place| {
            let [along_x, along_z] = UVec2::AXES.map(|axis| {
                let [before, after] = [place.saturating_sub(axis), (place + axis).min(samples - 1)];
                positions[index(after) as usize] - positions[index(before) as usize]
            });
            along_z.cross(along_x)
        });
        let triangles = places(samples - 1).flat_map(|place| {
            let corners =
                [UVec2::ZERO, UVec2::Y, UVec2::ONE, UVec2::X].map(|step| index(place + step));
            let ([a, b, c, d], y) = (corners, corners.map(|corner| self.heights[corner as usize]));
            // The higher diagonal is never under the terrain, whichever way that splits its cells.
            if y[0] + y[2] > y[1] + y[3] { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] }
        });
        Ok(super::mesh::placed_surface(positions.iter().copied(), normals, triangles, placing))
    }
}

fn grid(area: Rect, samples: UVec2) -> impl Iterator<Item = Vec2> {
    let step = area.size() / (samples.as_vec2() - 1.0);
    (0..samples.y).flat_map(move |row| {
        (0..samples.x).map(move |column| area.min + step * uvec2(column, row).as_vec2())
    })
}
