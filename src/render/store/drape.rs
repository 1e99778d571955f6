//! Pairs each quad and disc of a draped path with the facets of the terrain beneath it.

use std::sync::Arc;

use bevy::{math::Affine3A, prelude::*};

use super::{Tables, looks::Looks, pieces::Pieces};
use crate::{
    geometry::{
        box_tree::Bounds,
        surface::{self, Crossing, Surface},
    },
    ground::Ground,
    render::layout::*,
    source::{Fault, SourceItem},
};

/// Keeps a view's lists within the least buffer size that a device may have.
const MOST_PARTS: usize = 32 << 20;
/// A little more is covered than is painted, for the smoothing of edges.
const MARGIN: f32 = 1.05;

/// Quads or discs, each with a facet.
#[derive(Default)]
pub(in crate::render) struct Pairs {
    /// An item less its run, and how many of the facets are its own.
    pub items: Vec<(u32, u32)>,
    pub facets: Vec<u32>,
}

/// What a piece of a path, or its marks, lie on.
#[derive(Default)]
pub(in crate::render) struct Cover {
    pub quads: Pairs,
    pub discs: Pairs,
    /// The two edges of each stretch that is off the terrain.
    pub gaps: Vec<Texel>,
    /// The sphere round it, in the world's space, and its lowest `y`.
    pub centre: Vec3,
    pub radius: f32,
    pub floor: f32,
}

#[derive(Default)]
pub(in crate::render) struct Drape {
    pub marks: Option<Arc<Cover>>,
    made_for: Option<Inputs>,
    part_count: usize,
    /// Whether any piece may have a cover.
    has_covers: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Inputs {
    ground: u64,
    era: u32,
    placing: Affine3A,
    lift: f32,
    /// Of quads, joints, waypoints and marks, in the world's units. Zero for none.
    reaches: [f32; 4],
}

/// A path's place in the world.
pub(super) struct Setting<'a> {
    pub ground: &'a Ground,
    pub world_from_points: Affine3A,
    pub scale: f32,
}

impl Drape {
    /// Covers the marks, and each piece that is new or has moved.
    pub(super) fn update(
        &mut self,
        source: &SourceItem,
        looks: &Looks,
        pieces: &mut Pieces,
        Setting { ground, world_from_points: placing, scale }: Setting,
        tables: &mut Tables,
    ) -> Result<(), Fault> {
        let has_line = f32::from(looks.stretch.is_some());
        let reaches = [
            has_line * looks.quad_reach,
            has_line * looks.joint_reach,
            looks.waypoint_reach,
            looks.mark_reach,
        ];
        let inputs = Inputs {
            ground: ground.revision,
            era: tables.terrain.era,
            placing,
            lift: source.path.lift(placing.y_axis),
            reaches: reaches.map(|reach| reach * scale * MARGIN),
        };
        let is_like_before = self.made_for == Some(inputs);
        tables.terrain.part_count -= core::mem::take(self).part_count;
        self.has_covers = true;

        let (line, mut part_count) = (source.path.line(), 0);
        let [quad_reach, joint_reach, waypoint_reach, mark_reach] = inputs.reaches;
        let piece_count = pieces.list.len();
        for (index, piece) in pieces.list.iter_mut().enumerate() {
            if !is_like_before || piece.cover.is_none() {
                let segments = source.path.points.piece_segments(index, line.segment_count());
                let points = (segments.start..=segments.end)
                    .map(|at| placing.transform_point3(line.points[line.point_index(at)]));
                let points: Vec<Vec3> = points.collect();
                let mut builder = Builder::new(
                    &points,
                    quad_reach.max(joint_reach).max(mark_reach),
                    ground,
                    inputs.lift,
                    tables,
                )?;
                builder.room = builder.room.saturating_sub(part_count);
                builder.reserve(points.len());
                for (place, (segment, &[start, end])) in
                    segments.zip(points.array_windows()).enumerate()
                {
                    builder.add(None, place, [start, end], quad_reach)?;
                    if line.before(segment).is_some() {
                        builder.add(Some(ITEM_JOINT), place, [start; 2], joint_reach)?;
                    }
                }
                let ends_path = index + 1 == piece_count && !line.closed && !looks.is_lone_point;
                for (place, &point) in
                    points[..points.len() - usize::from(!ends_path)].iter().enumerate()
                {
                    builder.add(Some(ITEM_WAYPOINT), place, [point; 2], waypoint_reach)?;
                }
                piece.cover = Some(Arc::new(builder.cover));
            }
            part_count += piece.cover.as_deref().map_or(0, Cover::part_count);
        }

        let centres = looks.stretch.unwrap_or_default().mark_centres;
        let marks = (0..2).filter_map(|end| Some((end, placing.transform_point3(centres[end]?))));
        let (ends, centres): (Vec<usize>, Vec<Vec3>) = marks.unzip();
        if !ends.is_empty() {
            let mut builder = Builder::new(&centres, mark_reach, ground, inputs.lift, tables)?;
            for (end, centre) in ends.into_iter().zip(centres) {
                builder.add(Some(ITEM_MARK), end, [centre; 2], mark_reach)?;
            }
            part_count += builder.cover.part_count();
            self.marks = Some(Arc::new(builder.cover));
        }
        (self.made_for, self.part_count) = (Some(inputs), part_count);
        tables.terrain.part_count += part_count;
        Ok(())
    }

    pub(super) fn release(&mut self, pieces: &mut Pieces, tables: &mut Tables) {
        if self.has_covers {
            pieces.list.iter_mut().for_each(|piece| piece.cover = None);
        }
        tables.terrain.part_count -= core::mem::take(self).part_count;
    }
}

impl Cover {
    fn part_count(&self) -> usize {
        self.quads.facets.len() + self.discs.facets.len()
    }
}

struct Builder<'a> {
    /// The surfaces nearby, each with the address of its first facet.
    surfaces: Vec<(&'a Surface, u32)>,
    cover: Cover,
    covered: Vec<[Crossing; 2]>,
    /// How many parts it may make.
    room: usize,
}

impl<'a> Builder<'a> {
    /// For parts within `reach` of `points`.
    fn new(
        points: &[Vec3],
        reach: f32,
        ground: &'a Ground,
        lift: f32,
        tables: &mut Tables,
    ) -> Result<Self, Fault> {
        let (bounds, sideways) = (Bounds::round(points.iter().copied()), vec3(reach, 0.0, reach));
        let (mut min, mut max) =
            (Vec3::from(bounds.min) - sideways, Vec3::from(bounds.max) + sideways);
        let mut surfaces = Vec::new();
        for surface in ground.surfaces_within(min.xz(), max.xz()) {
            let address = tables.terrain.address_of(surface, tables.pool.max_lines);
            surfaces.push((&**surface, address.ok_or(Fault::NoRoom("terrain"))?));
            (min.y, max.y) = (min.y.min(surface.min.y + lift), max.y.max(surface.max.y + lift));
        }
        let cover = Cover {
            centre: min.midpoint(max),
            radius: min.distance(max) / 2.0,
            floor: min.y,
            ..default()
        };
        Ok(Self {
            surfaces,
            cover,
            covered: Vec::new(),
            room: MOST_PARTS.saturating_sub(tables.terrain.part_count),
        })
    }

    /// Growing a list step by step would copy it several times.
    fn reserve(&mut self, points: usize) {
        const USUAL_FACETS: [usize; 2] = [48, 24];
        for (pairs, facets) in
            [&mut self.cover.quads, &mut self.cover.discs].into_iter().zip(USUAL_FACETS)
        {
            pairs.items.reserve(points);
            pairs.facets.reserve(points * facets);
        }
    }

    /// Adds a quad, or else a `disc` of some kind, that lies within `reach` of a segment.
    fn add(
        &mut self,
        disc: Option<u32>,
        index: usize,
        ends: [Vec3; 2],
        reach: f32,
    ) -> Result<(), Fault> {
        if reach == 0.0 {
            return Ok(());
        }
        let Cover { quads, discs, gaps, .. } = &mut self.cover;
        let Pairs { items, facets } = if disc.is_some() { discs } else { quads };
        let (first, [from, to]) = (facets.len(), ends.map(Vec3Swizzles::xz));
        let (heading, distances) =
            ((to - from).normalize_or(Vec2::X), -reach..from.distance(to) + reach);
        self.covered.clear();
        for &(surface, address) in &self.surfaces {
            let first = facets.len();
            surface.facets_near([from, to], reach, facets);
            facets[first..].iter_mut().for_each(|facet| *facet += address);
            surface.stretches_under(from, heading, distances.clone(), &mut self.covered);
        }

        // Between two facets, rounding leaves a hair.
        let hair = 1e-5 * (from.abs().max_element() + distances.end);
        for [start, end] in surface::gaps(&mut self.covered, distances, hair.min(reach)) {
            facets.push(FACET_IS_GAP | (RUN_GAPS + gaps.len() as u32));
            gaps.extend([(start, 1.0), (end, -1.0)].map(
                |(Crossing { distance, onward }, sign)| {
                    let (point, inward) =
                        (from + heading * distance, onward.normalize_or_zero() * sign);
                    float_texel([point.x, point.y, inward.x, inward.y])
                },
            ));
        }
        items.push((
            disc.unwrap_or(ITEM_SLOPE) << ITEM_KIND_SHIFT | index as u32,
            (facets.len() - first) as u32,
        ));
        if self.cover.part_count() > self.room { Err(Fault::TooManyFacets) } else { Ok(()) }
    }
}
