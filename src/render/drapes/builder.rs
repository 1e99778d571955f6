//! Finds the triangles beneath the quads and discs of one chunk.

use bevy::prelude::*;

use super::terrain::TerrainTable;
use crate::{
    fault::Fault,
    geometry::{
        bvh::Bounds,
        surface::{self, Crossing, Surface},
    },
    ground::Ground,
    render::{
        footprint::{DrapedInstances, Footprint},
        layout::*,
        memory::staging::Staging,
    },
};

pub(super) struct FootprintBuilder<'a> {
    pub footprint: Footprint,
    /// The surfaces nearby, each with the address of its first triangle.
    surfaces: Vec<(&'a Surface, u32)>,
    covered: Vec<[Crossing; 2]>,
    /// How many instances it may make.
    room: usize,
}

impl<'a> FootprintBuilder<'a> {
    /// For instances within `reach` of `points` that lie `lift` above the ground.
    pub fn new(
        (points, reach): (&[Vec3], f32),
        (ground, lift): (&'a Ground, f32),
        (terrain, staging): (&mut TerrainTable, &mut Staging),
        room: usize,
    ) -> Result<Self, Fault> {
        let mut bounds = Bounds::round(points.iter().copied()).grown(vec3a(reach, 0.0, reach));
        let mut surfaces = Vec::new();
        for surface in ground.surfaces_within(bounds.min.xz(), bounds.max.xz()) {
            surfaces.push((
                &**surface,
                terrain.address_of(surface, staging).ok_or(Fault::NoRoom("terrain"))?,
            ));
            bounds.min.y = bounds.min.y.min(surface.min.y + lift);
            bounds.max.y = bounds.max.y.max(surface.max.y + lift);
        }
        // Growing a list step by step would copy it several times.
        let primitives = [48, 24, 0].map(|usual_triangles| DrapedInstances {
            instances: Vec::with_capacity(points.len()),
            triangles: Vec::with_capacity((points.len() - 1) * usual_triangles),
        });
        let footprint = Footprint { primitives, gaps: Vec::new(), bounds };
        Ok(Self { footprint, surfaces, covered: Vec::new(), room })
    }

    /// Adds an instance that lies within `reach` of a segment, unless that is 0.
    pub fn add(
        &mut self,
        primitive: Primitive,
        instance: u32,
        ends: [Vec3; 2],
        reach: f32,
    ) -> Result<(), Fault> {
        if reach == 0.0 {
            return Ok(());
        }
        let Footprint { primitives, gaps, .. } = &mut self.footprint;
        let DrapedInstances { instances, triangles } = &mut primitives[primitive as usize];
        let (first, [from, to]) = (triangles.len(), ends.map(Vec3Swizzles::xz));
        let (heading, distances) =
            ((to - from).normalize_or(Vec2::X), -reach..from.distance(to) + reach);
        self.covered.clear();
        for &(surface, address) in &self.surfaces {
            let first = triangles.len();
            surface.triangles_near([from, to], reach, triangles);
            triangles[first..].iter_mut().for_each(|triangle| *triangle += address);
            surface.ranges_under(from, heading, distances.clone(), &mut self.covered);
        }

        // Between two triangles, rounding leaves a hair.
        let hair = 1e-5 * (from.abs().max_element() + distances.end);
        for [start, end] in surface::gaps(&mut self.covered, distances, hair.min(reach)) {
            triangles.push(TRIANGLE_IS_GAP | (CHUNK_GAPS + gaps.len() as u32));
            gaps.extend([(start, 1.0), (end, -1.0)].map(
                |(Crossing { distance, onward }, sign)| {
                    let (point, inward) =
                        (from + heading * distance, onward.normalize_or_zero() * sign);
                    float_texel([point.x, point.y, inward.x, inward.y])
                },
            ));
        }
        instances.push((instance, (triangles.len() - first) as u32));
        (self.footprint.instance_count() <= self.room).ok_or(Fault::TooManyTriangles)
    }
}
