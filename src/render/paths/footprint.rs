//! The triangles of terrain beneath the quads and discs of a draped chunk.

use bevy::{math::Affine3A, prelude::*};

use crate::{
    fault::Fault,
    geometry::{
        bvh::Bounds,
        surface::{self, Crossing},
    },
    ground::Ground,
    render::{layout::*, tables::Tables},
};

/// What a draped path has beside the footprints in its chunks.
pub(crate) struct Drape {
    /// Round all its footprints.
    pub bounds: Bounds,
    /// All that those depend on beside its points.
    pub inputs: DrapeInputs,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) struct DrapeInputs {
    pub ground_revision: u64,
    pub terrain_generation: u32,
    pub world_from_points: Affine3A,
    /// Its height above the ground.
    pub lift: f32,
    /// How far its quads, joins, waypoints and end marks reach, in the world's units.
    pub reaches: [f32; 4],
}

/// An instance, without its chunk's address, that lies within `reach` of a segment in the world.
pub(crate) struct Capsule {
    pub primitive: Primitive,
    pub instance: u32,
    pub ends: [Vec3; 2],
    pub reach: f32,
}

#[derive(Default)]
pub(crate) struct Footprint {
    /// By `Primitive`: each instance, once with each triangle beneath it.
    pub instances: [Vec<[u32; 2]>; 3],
    /// The two edges of each part that is off the terrain.
    pub gaps: Vec<Texel>,
    /// In the world's space.
    pub bounds: Bounds,
    /// How many marks and gaps it had before the path's end marks were added, if they were.
    pub before_end_marks: Option<[usize; 2]>,
}

impl Footprint {
    pub fn len(&self) -> usize {
        self.instances.iter().map(Vec::len).sum()
    }

    /// Adds what is new of a chunk's line, and replaces its path's end marks. They lie `lift` above
    /// the ground. It fails once it is longer than `room`.
    pub fn update(
        &mut self,
        [line, end_marks]: [&[Capsule]; 2],
        ground: (&Ground, f32),
        tables: &mut Tables,
        room: usize,
    ) -> Result<(), Fault> {
        self.cover(line, ground, tables, room)?;
        let marks = &mut self.instances[Primitive::Mark as usize];
        let lens = self.before_end_marks.unwrap_or([marks.len(), self.gaps.len()]);
        marks.truncate(lens[0]);
        self.gaps.truncate(lens[1]);
        self.before_end_marks = (!end_marks.is_empty()).then_some(lens);
        self.cover(end_marks, ground, tables, room)
    }

    fn cover(
        &mut self,
        capsules: &[Capsule],
        (ground, lift): (&Ground, f32),
        tables: &mut Tables,
        room: usize,
    ) -> Result<(), Fault> {
        let round = |own: &Capsule| Bounds::round(own.ends).grown(vec3a(own.reach, 0.0, own.reach));
        let mut bounds = capsules.iter().map(round).fold(Bounds::EMPTY, Bounds::union);
        let mut surfaces = Vec::new();
        for surface in ground.surfaces_within(bounds.min.xz(), bounds.max.xz()) {
            let address = tables.terrain.address_of(surface, &mut tables.staging);
            surfaces.push((surface, address.ok_or(Fault::NoRoom("terrain"))?));
            bounds.min.y = bounds.min.y.min(surface.min.y + lift);
            bounds.max.y = bounds.max.y.max(surface.max.y + lift);
        }
        self.bounds = self.bounds.union(bounds);

        let (mut triangles, mut covered) = (Vec::new(), Vec::new());
        for &Capsule { primitive, instance, ends, reach } in capsules {
            let (pairs, [from, to]) =
                (&mut self.instances[primitive as usize], ends.map(|end| end.xz()));
            let heading = (to - from).normalize_or(Vec2::X);
            let distances = -reach..from.distance(to) + reach;
            covered.clear();
            for &(surface, address) in &surfaces {
                surface.triangles_near([from, to], reach, &mut triangles);
                pairs.extend(triangles.drain(..).map(|triangle| [instance, address + triangle]));
                surface.ranges_under(from, heading, distances.clone(), &mut covered);
            }
            // Between two triangles, rounding leaves a hair.
            let hair = 1e-5 * (from.abs().max_element() + distances.end);
            for edges in surface::gaps(&mut covered, distances, hair.min(reach)) {
                pairs.push([instance, TRIANGLE_IS_GAP | (CHUNK_GAPS + self.gaps.len() as u32)]);
                for (Crossing { distance, onward }, sign) in edges.into_iter().zip([1.0, -1.0]) {
                    let (point, inward) = (from + heading * distance, onward.normalize_or_zero());
                    self.gaps.push(float_texel((point, inward * sign)));
                }
            }
            (self.len() <= room).ok_or(Fault::TooManyTriangles)?;
        }
        Ok(())
    }
}
