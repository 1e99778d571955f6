//! Finds the paths under a pointer.

use bevy::{
    camera::visibility::RenderLayers, ecs::system::SystemParam, platform::collections::HashMap,
    prelude::*,
};

use super::{
    beam::Beam,
    stroke::{SAME_DEPTH, Stroke, edge_widths, reach},
};
use crate::{
    PathMeasure,
    fault::{check_color, check_transform},
    geometry::arc_length::LinePosition,
    ground::Ground,
    path::order::sort_key,
    prelude::*,
    query::{PathQuery, alpha_range},
};

pub(crate) struct Hit {
    pub entity: Entity,
    pub depth: f32,
    pub position: Vec3,
    pub spot: PathSpot,
    /// Orders paths at one depth as they are painted.
    sort_key: u64,
}

/// Where the beam meets each terrain, by its revision and a height above it.
type TerrainDepths = HashMap<(u64, u32), Option<f32>>;

#[derive(SystemParam)]
pub(crate) struct PathCaster<'w, 's> {
    paths: Query<'w, 's, PathQuery>,
    grounds: Query<'w, 's, &'static Ground>,
}

impl PathCaster<'_, '_> {
    /// The hits on `candidates`, the topmost first. Their depths keep that order, and lie just
    /// before that of a ground beneath them.
    pub fn cast(
        &self,
        beam: Beam,
        layers: Option<&RenderLayers>,
        candidates: impl Iterator<Item = Entity>,
    ) -> Vec<Hit> {
        let mut terrain_depths = TerrainDepths::new();
        let hits = candidates.filter_map(|entity| {
            self.hit(entity, beam, layers.unwrap_or_default(), &mut terrain_depths)
        });
        let mut hits: Vec<Hit> = hits.collect();
        hits.sort_by(|a, b| a.depth.total_cmp(&b.depth));
        for alike in hits.chunk_by_mut(|a, b| b.depth <= a.depth * (1.0 + SAME_DEPTH)) {
            let mut depth = alike[0].depth * (1.0 - SAME_DEPTH);
            alike.sort_by_key(|hit| core::cmp::Reverse(hit.sort_key));
            for hit in alike {
                (hit.depth, depth) = (depth, depth.next_up());
            }
        }
        hits
    }

    fn hit(
        &self,
        entity: Entity,
        beam: Beam,
        camera_layers: &RenderLayers,
        terrain_depths: &mut TerrainDepths,
    ) -> Option<Hit> {
        let source = self.paths.get(entity).ok()?;
        let (path, layers) = (source.path, source.render_layers.unwrap_or_default());
        if !(source.is_visible() && layers.intersects(camera_layers) && path.has_shape()) {
            return None;
        }
        source.check_lists().and(check_transform(source.transform)).ok()?;
        check_color("its colour", &path.color).ok()?;
        let trim = Some(source.trim.copied().unwrap_or_default()).filter(|trim| !trim.has_nan())?;
        let [outline, min_pixels] = edge_widths(&source);
        let ground = source.drape.and_then(|drape| self.grounds.get(drape.0).ok());
        let measure = PathMeasure::new(path, source.transform.affine(), ground);
        let stroke = Stroke {
            shown: trim.fitted(path.length(), path.line().closed)?,
            widths: source.widths.map_or(&[], |widths| widths),
            outline,
            min_pixels,
            reach: reach(&source),
            measure,
        };

        let is_off_the_terrain = |&(depth, _): &(f32, LinePosition)| {
            measure
                .ground
                .is_none_or(|ground| ground.top_at(beam.ray.get_point(depth).xz()).is_none())
        };
        let terrain_depth = measure.ground.and_then(|ground| {
            let cast = || measure.terrain_depth(beam.ray);
            *terrain_depths.entry((ground.revision, measure.lift().to_bits())).or_insert_with(cast)
        });
        let found = [
            stroke.hit(beam).filter(is_off_the_terrain),
            terrain_depth.and_then(|depth| stroke.hit_on_terrain(beam, depth)),
        ];
        let (depth, place) = found.into_iter().flatten().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let position = beam.ray.get_point(depth);
        let (_, alpha) = source.alphas(
            source.colors.and_then(|colors| alpha_range(colors.iter().copied())),
            source.waypoints.and_then(|waypoints| alpha_range(waypoints.colors.iter().copied())),
        );
        let sort_key = sort_key(path.layer, alpha, source.order.number);
        Some(Hit { entity, depth, position, spot: measure.spot_beside(place, position)?, sort_key })
    }
}
