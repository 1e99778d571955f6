//! Lets pointers hit paths.

pub(crate) mod cast;

use bevy::{
    camera::visibility::RenderLayers,
    picking::backend::{HitData, PointerHits, prelude::*},
    prelude::*,
};

use crate::{geometry::box_tree::Bounds, prelude::*};
use cast::{Beam, PathCaster};

/// Makes [`Pointer`] events, such as [`Over`], [`Click`] and [`Drag`], work on paths.
///
/// A path is hit within its width and outline and inside its trim, or within four pixels of its
/// centre line. The gaps between dashes count, and marks do not. Of paths at one height, the one
/// painted on top is hit first. Meshes hide paths if the game has `MeshPickingPlugin` too.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wide_path::prelude::*;
/// fn spawn_road(mut commands: Commands) {
///     commands.spawn(WidePath::circle(8.0)).observe(|click: On<Pointer<Click>>| {
///         if let Some(spot) = click.hit.extra_as::<PathSpot>() {
///             info!("clicked {} along the road", spot.distance);
///         }
///     });
/// }
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct WidePathPickingPlugin;

impl Plugin for WidePathPickingPlugin {
    fn build(&self, app: &mut App) {
        app.register_required_components::<WidePath, Sphere>().add_systems(
            PreUpdate,
            fit_spheres.pipe(send_hits).run_if(has_pointer).in_set(PickingSystems::Backend),
        );
    }
}

/// Holds a path, in the world's space, so that most paths are passed over unread.
#[derive(Component, Clone, Default)]
struct Sphere {
    centre: Vec3,
    radius: f32,
    min_pixels: f32,
    /// A draped path may lie anywhere above or below it.
    is_draped: bool,
}

fn has_pointer(rays: Option<Res<RayMap>>) -> bool {
    rays.is_some_and(|rays| !rays.map.is_empty())
}

type Extent = (
    &'static WidePath,
    &'static GlobalTransform,
    (
        Option<&'static PathWidths>,
        Option<&'static PathOutline>,
        Option<&'static PathMinPixels>,
        Has<DrapeOn>,
    ),
);

fn fit_spheres(mut paths: Query<(&mut Sphere, Extent), ExtentChanged>) {
    for (mut sphere, (path, transform, (widths, outline, min_pixels, is_draped))) in &mut paths {
        let reach = cast::reach(
            path,
            widths.map_or(&[], |widths| widths),
            outline.map_or(0.0, |outline| outline.width),
        );
        let Bounds { min, max } = Bounds::round(path.points().iter().copied());
        let lift = Vec3A::Y * path.height;
        let Bounds { min, max } = Bounds { min: min + lift - reach, max: max + lift + reach }
            .transformed(&transform.affine());
        let min_pixels = min_pixels.map_or(0.0, |pixels| pixels.0);
        *sphere = Sphere {
            centre: min.midpoint(max).into(),
            radius: min.distance(max) / 2.0,
            min_pixels,
            is_draped,
        };
    }
}

type ExtentChanged = Or<(
    Changed<WidePath>,
    Changed<GlobalTransform>,
    Changed<PathWidths>,
    Changed<PathOutline>,
    Changed<PathMinPixels>,
    Changed<DrapeOn>,
)>;

fn send_hits(
    rays: Res<RayMap>,
    cameras: Query<(&Camera, Option<&RenderLayers>), With<Camera3d>>,
    spheres: Query<(Entity, &Sphere)>,
    caster: PathCaster,
    mut hits: MessageWriter<PointerHits>,
) {
    for (id, &ray) in rays.iter() {
        let Ok((camera, layers)) = cameras.get(id.camera) else { continue };
        let Some(beam) = Beam::new(ray, camera) else { continue };
        let mut near = Vec::new();
        spheres.iter().for_each(|(entity, sphere)| {
            if beam.may_touch(sphere.centre, sphere.radius, sphere.min_pixels, sphere.is_draped) {
                near.push(entity);
            }
        });
        let picks = caster.cast(beam, layers, near.into_iter()).into_iter().map(|hit| {
            let normal =
                hit.spot.direction.cross(Vec3::Y).cross(*hit.spot.direction).try_normalize();
            (
                hit.entity,
                HitData::new_with_extra(id.camera, hit.depth, Some(hit.position), normal, hit.spot),
            )
        });
        let picks: Vec<(Entity, HitData)> = picks.collect();
        if !picks.is_empty() {
            hits.write(PointerHits::new(id.pointer, picks, camera.order as f32));
        }
    }
}
