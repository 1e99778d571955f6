//! Lets pointers hit paths.

pub(crate) mod beam;
pub(crate) mod cast;
mod stroke;

use bevy::{
    camera::visibility::RenderLayers,
    picking::backend::{HitData, PointerHits, prelude::*},
    prelude::*,
};

use crate::{PathMeasure, prelude::*, query::PathQuery};
use beam::{Beam, Sphere};
use cast::PathCaster;

/// Makes pointer events, such as [`PointerOver`], [`PointerClick`] and [`PointerDrag`], work on paths.
///
/// A path is hit within its width and outline and inside its trim, or within four pixels of its
/// centre line. The gaps between dashes count, and marks do not. Of paths at one height, the one
/// painted on top is hit first. Meshes hide paths if the game has `MeshPickingPlugin` too.
///
/// ```
/// # use bevy::prelude::*;
/// # use bevy_wide_path::prelude::*;
/// fn spawn_road(mut commands: Commands) {
///     commands.spawn(WidePath::circle(8.0)).observe(|click: On<PointerClick>| {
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

fn has_pointer(rays: Option<Res<RayMap>>) -> bool {
    rays.is_some_and(|rays| !rays.map.is_empty())
}

type ExtentChanged = Or<(
    Changed<WidePath>,
    Changed<GlobalTransform>,
    Changed<PathWidths>,
    Changed<PathOutline>,
    Changed<PathMinPixels>,
    Changed<DrapeOn>,
)>;

fn fit_spheres(mut paths: Query<(&mut Sphere, PathQuery), ExtentChanged>) {
    paths.iter_mut().for_each(|(mut sphere, source)| {
        let placing = PathMeasure::new(source.path, source.transform.affine(), None).placing;
        let bounds = source.path.points.bounds();
        *sphere = Sphere {
            min_pixels: stroke::edge_widths(&source)[1],
            is_draped: source.drape.is_some(),
            ..Sphere::round(bounds, stroke::reach(&source), &placing)
        };
    });
}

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
            if beam.may_touch(sphere) {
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
