//! Finds the paths under a pointer.

use bevy::{
    camera::visibility::RenderLayers, ecs::system::SystemParam, platform::collections::HashMap,
    prelude::*,
};

use crate::{
    PathMeasure,
    geometry::{box_tree::Bounds, ruler::Place, simplify::nearest_fraction},
    path::SpawnOrder,
    prelude::*,
};

/// How far from its centre line a thin path can be hit, in logical pixels.
const SLACK_PIXELS: f32 = 4.0;
/// Depths that differ by less than this share are those of one surface.
const SAME_DEPTH: f32 = 2e-4;

/// A pointer's ray, and how a pixel widens along it.
#[derive(Clone, Copy)]
pub(crate) struct Beam {
    pub ray: Ray3d,
    pixel_at_origin: f32,
    pixel_growth: f32,
    /// Physical pixels in a logical one.
    scale_factor: f32,
}

impl Beam {
    pub fn new(ray: Ray3d, camera: &Camera) -> Option<Self> {
        let lens = camera.clip_from_view();
        let pixel = 2.0 / (lens.y_axis.y.abs() * camera.logical_viewport_size()?.y);
        let is_orthographic = lens.w_axis.w == 1.0;
        // A ray starts on the near plane.
        let (pixel_at_origin, pixel_growth) =
            if is_orthographic { (pixel, 0.0) } else { (pixel * lens.w_axis.z, pixel) };
        Some(Self {
            ray,
            pixel_at_origin,
            pixel_growth,
            scale_factor: camera.target_scaling_factor()?,
        })
    }

    /// Whether a path within this sphere can be hit or, if it `is_draped`, one above or below it.
    #[inline]
    pub fn may_touch(&self, centre: Vec3, radius: f32, min_pixels: f32, is_draped: bool) -> bool {
        let to_centre = centre - self.ray.origin;
        let depth = to_centre.dot(*self.ray.direction).max(0.0);
        if is_draped {
            let reach = radius + self.slack(2.0 * (to_centre.length() + radius), min_pixels);
            return self.ray.direction.xz().perp_dot(to_centre.xz()).abs()
                <= reach * self.ray.direction.xz().length();
        }
        let reach = radius + self.slack(depth + radius, min_pixels);
        to_centre.distance_squared(self.ray.direction * depth) <= reach * reach
    }

    #[inline]
    fn slack(&self, depth: f32, min_pixels: f32) -> f32 {
        (self.pixel_at_origin + self.pixel_growth * depth)
            * SLACK_PIXELS.max(min_pixels / 2.0 / self.scale_factor)
    }
}

pub(crate) struct Hit {
    pub entity: Entity,
    pub depth: f32,
    pub position: Vec3,
    pub spot: PathSpot,
    /// Orders paths at one depth as they are painted.
    strength: (i8, u32, u64),
}

/// Where the beam meets each terrain, by its revision and a height above it.
type TerrainDepths = HashMap<(u64, u32), Option<f32>>;

type Outward = (
    &'static InheritedVisibility,
    &'static SpawnOrder,
    Option<&'static RenderLayers>,
    (
        Option<&'static PathTrim>,
        Option<&'static PathWidths>,
        Option<&'static PathColors>,
        Option<&'static PathOutline>,
        Option<&'static PathMinPixels>,
    ),
);

#[derive(SystemParam)]
pub(crate) struct PathCaster<'w, 's> {
    measures: PathMeasures<'w, 's>,
    paths: Query<'w, 's, Outward>,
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
            alike.sort_by_key(|hit| core::cmp::Reverse(hit.strength));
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
        let (visibility, order, layers, (trim, widths, colors, outline, min_pixels)) =
            self.paths.get(entity).ok()?;
        let measure = self.measures.get(entity)?;
        let path = measure.path;
        let count = path.points().len();
        let has_fault = widths.is_some_and(|widths| {
            widths.len() != count || !widths.iter().all(|&width| width >= 0.0)
        }) || colors.is_some_and(|colors| colors.len() != count)
            || !path.color.to_linear().to_vec4().is_finite();
        let is_shown = visibility.get()
            && path.has_shape()
            && layers.unwrap_or_default().intersects(camera_layers);
        let stroke = Stroke {
            shown: trim
                .copied()
                .unwrap_or_default()
                .fitted(path.length(), path.line().closed)
                .filter(|_| is_shown && !has_fault)?,
            widths: widths.map_or(&[], |widths| widths),
            outline: outline.map_or(0.0, |outline| outline.width),
            min_pixels: min_pixels.map_or(0.0, |pixels| pixels.0),
            measure,
        };

        let is_off_the_terrain = |&(depth, _): &(f32, Place)| {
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
        let strength = (path.layer, path.color.alpha().clamp(0.0, 1.0).to_bits(), order.0);
        Some(Hit { entity, depth, position, spot: measure.spot_beside(place, position)?, strength })
    }
}

struct Stroke<'a> {
    measure: PathMeasure<'a>,
    shown: PathTrim,
    widths: &'a [f32],
    outline: f32,
    min_pixels: f32,
}

/// How far a stroke reaches from its centre line, at the corner of a square cap.
pub(crate) fn reach(path: &WidePath, widths: &[f32], outline: f32) -> f32 {
    let widest = widths.iter().copied().reduce(f32::max).unwrap_or(1.0);
    (path.width / 2.0 * widest + outline) * core::f32::consts::SQRT_2
}

impl Stroke<'_> {
    /// Looks straight down at where the beam meets the terrain.
    fn hit_on_terrain(&self, beam: Beam, depth: f32) -> Option<(f32, Place)> {
        let PathMeasure { path, placing, .. } = self.measure;
        let bounds = path.points.boxes().bounds()?.transformed(&placing);
        let above = beam
            .ray
            .get_point(depth)
            .with_y(bounds.max.y + (bounds.max - bounds.min).length() + path.width);
        let pixel_at_origin = beam.pixel_at_origin + beam.pixel_growth * depth;
        let down = Beam {
            ray: Ray3d::new(above, Dir3::NEG_Y),
            pixel_at_origin,
            pixel_growth: 0.0,
            ..beam
        };
        Some((depth, self.hit(down)?.1))
    }

    /// The depth of the hit, and the place on the centre line beside it.
    fn hit(&self, beam: Beam) -> Option<(f32, Place)> {
        let PathMeasure { path, placing, .. } = self.measure;
        let reach = Vec3A::splat(reach(path, self.widths, self.outline));
        let may_touch = |bounds: Bounds| {
            let Bounds { min, max } =
                Bounds { min: bounds.min - reach, max: bounds.max + reach }.transformed(&placing);
            beam.may_touch(
                min.midpoint(max).into(),
                min.distance(max) / 2.0,
                self.min_pixels,
                false,
            )
        };
        let into_own = placing.inverse();
        let own_ray = (
            into_own.transform_point3(beam.ray.origin),
            into_own.transform_vector3(*beam.ray.direction),
        );
        let laps = [0.0, path.length()].into_iter().take(if path.line().closed { 2 } else { 1 });
        let on_segment = |segment| {
            let hits =
                laps.clone().filter_map(|lap| self.hit_on_segment(segment, lap, beam, own_ray));
            hits.min_by(|a, b| a.0.total_cmp(&b.0))
        };
        let at_least = |bounds| if may_touch(bounds) { 0.0 } else { f32::INFINITY };
        Some(path.points.boxes().least(0..path.line().segment_count(), at_least, on_segment)?.1)
    }

    /// Gives first a figure by which to choose among hits: the nearer, and then the more central.
    fn hit_on_segment(
        &self,
        segment: usize,
        lap: f32,
        beam: Beam,
        (origin, direction): (Vec3, Vec3),
    ) -> Option<(f32, (f32, Place))> {
        let PathMeasure { path, placing, .. } = self.measure;
        let line = path.line();
        let ([start, end], length) = (line.ends(segment), line.length_of(segment));
        let before = path.points.ruler().distance_to(Place { segment, fraction: 0.0 }) as f32 + lap;
        let (from, to) = (self.shown.from - before, self.shown.to - before);
        if from > length || to < 0.0 {
            return None;
        }
        let heading = line.own_heading(segment).unwrap_or(Vec2::X);
        let sideways = heading.perp().extend(0.0).xzy();
        let forward = (end - start).try_normalize().unwrap_or(heading.extend(0.0).xzy());
        let place_at =
            |along: f32| Place { segment, fraction: along / length.max(f32::MIN_POSITIVE) };
        let shown = [from.max(0.0), to.min(length)];

        let normal = sideways.cross(forward);
        let depth = (start - origin).dot(normal) / direction.dot(normal);
        let meets_plane = depth > 0.0 && depth.is_finite();
        let from_start = origin + direction * depth - start;
        let along = from_start.dot(forward).clamp(shown[0], shown[1]);
        let away = vec2(from_start.dot(forward) - along, from_start.dot(sideways));
        let factors = self.widths.get(segment).zip(self.widths.get(line.point_index(segment + 1)));
        let radius =
            path.width / 2.0 * factors.map_or(1.0, |(&a, &b)| a.lerp(b, place_at(along).fraction));
        let is_at_a_cap =
            if away.x < 0.0 { from >= 0.0 } else { to <= length + 1e-6 * self.shown.to };
        let is_whole_loop = line.closed && self.shown.to - self.shown.from >= path.length();
        let is_inside = match if is_at_a_cap && !is_whole_loop { path.cap } else { PathCap::Round }
        {
            PathCap::Round => away.length() <= radius + self.outline,
            PathCap::Square => away.abs().max_element() <= radius + self.outline,
            PathCap::Butt => away.x.abs() <= self.outline && away.y.abs() <= radius + self.outline,
        };
        if meets_plane && is_inside {
            let rank = depth
                * (1.0
                    + SAME_DEPTH * away.length() / (radius + self.outline).max(f32::MIN_POSITIVE));
            return Some((rank, (depth, place_at(along))));
        }

        // Seen along the beam, the centre line is a segment and the beam is a point.
        let ends =
            shown.map(|along| placing.transform_point3(start + forward * along) - beam.ray.origin);
        let seen = ends.map(|end| end.reject_from_normalized(*beam.ray.direction));
        let share = nearest_fraction(seen, Vec3::ZERO);
        let (miss, near_depth) = (
            seen[0].lerp(seen[1], share).length(),
            ends[0].lerp(ends[1], share).dot(*beam.ray.direction),
        );
        let depth = if meets_plane && depth < 2.0 * near_depth { depth } else { near_depth };
        let slack = beam.slack(near_depth, self.min_pixels);
        (near_depth > 0.0 && miss <= slack).then(|| {
            (
                depth * (1.0 + SAME_DEPTH * (1.0 + miss / slack)),
                (depth, place_at(shown[0].lerp(shown[1], share))),
            )
        })
    }
}
