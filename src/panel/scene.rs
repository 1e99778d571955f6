//! Editing in the scene: selecting a path, moving its points, and drawing a new one.

use bevy::{camera::visibility::RenderLayers, prelude::*};
use bevy_egui::egui;

use super::{
    history::History,
    lens::Lens,
    points::{self, PointEdit},
};
use crate::{
    PathMeasure,
    ground::Ground,
    picking::{beam::Beam, cast::PathCaster},
    prelude::*,
};

const HANDLE_RADIUS: f32 = 5.0;
/// How near the pointer must be to a handle, in egui's points.
const GRAB_RADIUS: f32 = 9.0;
/// Past this, handles would hide the path. The one under the pointer still shows.
const MOST_HANDLES: usize = 400;
const ACCENT: egui::Color32 = egui::Color32::from_rgb(255, 170, 40);

#[derive(Clone, Copy, PartialEq)]
enum Handle {
    Point(usize),
    /// The middle of a segment, where a drag adds a point.
    Middle(usize),
}

#[derive(Default)]
pub(super) struct SceneEditor {
    /// Whether each click adds a point, to the selected path or else to a new one.
    pub is_drawing: bool,
    /// The handle being dragged, and where it is from the pointer.
    held: Option<(Handle, egui::Vec2)>,
}

pub(super) struct Scene<'a> {
    pub world: &'a mut World,
    pub context: &'a egui::Context,
    /// The entity that egui draws on.
    pub screen: Entity,
    pub history: &'a mut History,
    pub selected: &'a mut Option<Entity>,
}

impl SceneEditor {
    pub fn show(&mut self, mut scene: Scene) {
        let context = scene.context;
        let Some(lens) = Lens::find(scene.world, context, scene.screen) else { return };
        let pointer = context.pointer_latest_pos();
        let sensor = egui::Id::new("wide path handle");
        let is_over_a_window = pointer
            .and_then(|at| context.layer_id_at(at))
            .is_some_and(|layer| layer.order != egui::Order::Background);
        let pointer_in_scene = pointer.filter(|_| !is_over_a_window);

        let hovered =
            scene.selected.and_then(|path| scene.paint_handles(path, &lens, pointer_in_scene));
        if self.is_drawing {
            self.is_drawing = !context.input(|input| {
                input.key_pressed(egui::Key::Escape) || input.key_pressed(egui::Key::Enter)
            });
        } else if let Some(at) = pointer.filter(|_| hovered.is_some() || self.held.is_some()) {
            // A widget under the pointer is what tells the game's camera and picking to keep still.
            let area = egui::Area::new(sensor)
                .order(egui::Order::Background)
                .fixed_pos(at - egui::Vec2::splat(GRAB_RADIUS));
            area.constrain(false).show(context, |ui| {
                ui.allocate_response(egui::Vec2::splat(2.0 * GRAB_RADIUS), egui::Sense::drag())
            });
            context.set_cursor_icon(egui::CursorIcon::Grab);
            return self.use_handle(&mut scene, &lens, hovered, at);
        }

        let is_click = context.input(|input| input.pointer.primary_clicked());
        if let Some(ray) = pointer_in_scene.filter(|_| is_click).and_then(|at| lens.ray(at)) {
            if self.is_drawing {
                scene.add_point(ray);
            } else {
                *scene.selected = scene
                    .world
                    .run_system_cached_with(topmost_path, (ray, lens.entity))
                    .unwrap_or_default();
            }
        }
    }

    fn use_handle(
        &mut self,
        scene: &mut Scene,
        lens: &Lens,
        hovered: Option<(Handle, egui::Pos2)>,
        at: egui::Pos2,
    ) {
        let (pointer, wants_deletion) = scene.context.input(|input| {
            (
                input.pointer.clone(),
                input.pointer.secondary_clicked() || input.key_pressed(egui::Key::Delete),
            )
        });
        if pointer.primary_pressed() {
            self.held = hovered.map(|(handle, centre)| (handle, centre - at));
        }
        self.held.take_if(|_| !pointer.primary_down() || scene.selected.is_none());
        let Some(path) = *scene.selected else { return };

        match (&mut self.held, hovered) {
            (Some((held @ Handle::Middle(_), _)), _) => {
                let Handle::Middle(segment) = *held else { return };
                scene.edit(path, PointEdit::Split(segment));
                *held = Handle::Point(segment + 1);
            }
            (&mut Some((Handle::Point(index), grip)), _)
                if pointer.delta() != egui::Vec2::ZERO && !pointer.primary_pressed() =>
            {
                let old = scene
                    .world
                    .get::<WidePath>(path)
                    .and_then(|path| path.points().get(index).copied());
                if let Some(point) = lens
                    .ray(at + grip)
                    .zip(old)
                    .and_then(|(ray, old)| scene.point_under(path, ray, old.y))
                {
                    scene.edit(path, PointEdit::Move(index, point));
                }
            }
            (None, Some((Handle::Point(index), _)))
                if wants_deletion && !scene.context.text_edit_focused() =>
            {
                scene.edit(path, PointEdit::Delete(index));
            }
            _ => {}
        }
    }
}

impl Scene<'_> {
    fn measure(&self, path: Entity) -> Option<PathMeasure<'_>> {
        let ground =
            self.world.get::<DrapeOn>(path).and_then(|drape| self.world.get::<Ground>(drape.0));
        Some(PathMeasure::new(
            self.world.get(path)?,
            self.world.get::<GlobalTransform>(path)?.affine(),
            ground,
        ))
    }

    /// Returns the handle under the pointer, and its centre.
    fn paint_handles(
        &self,
        path: Entity,
        lens: &Lens,
        pointer: Option<egui::Pos2>,
    ) -> Option<(Handle, egui::Pos2)> {
        let measure = self.measure(path)?;
        let line = measure.path.line();
        let on_screen = |point: Vec3| {
            lens.project(measure.drawn(point).0)
                .filter(|&at| self.context.content_rect().contains(at))
        };
        let points = line.points.iter().enumerate();
        let mut handles: Vec<(Handle, egui::Pos2)> = points
            .filter_map(|(index, &point)| Some((Handle::Point(index), on_screen(point)?)))
            .collect();
        let is_crowded = handles.len() > MOST_HANDLES;
        for segment in (0..line.segment_count()).filter(|_| !is_crowded) {
            let [start, end] = line.ends(segment);
            let has_room = |&at: &egui::Pos2| {
                [start, end]
                    .into_iter()
                    .filter_map(on_screen)
                    .all(|end| end.distance(at) > 2.0 * GRAB_RADIUS)
            };
            handles.extend(
                on_screen(start.midpoint(end))
                    .filter(has_room)
                    .map(|at| (Handle::Middle(segment), at)),
            );
        }

        let distances =
            handles.iter().filter_map(|&(handle, at)| Some((at.distance(pointer?), (handle, at))));
        let hovered = distances
            .filter(|(distance, _)| *distance < GRAB_RADIUS)
            .min_by(|a, b| a.0.total_cmp(&b.0))
            .map(|(_, handle)| handle);
        let painter = self.context.layer_painter(egui::LayerId::background());
        for &(handle, at) in
            handles.iter().filter(|&&handle| !is_crowded || Some(handle) == hovered)
        {
            let radius =
                if let Handle::Point(_) = handle { HANDLE_RADIUS } else { HANDLE_RADIUS / 2.0 };
            let fill = if Some((handle, at)) == hovered { ACCENT } else { egui::Color32::WHITE };
            painter.circle(at, radius, fill, (1.5, egui::Color32::BLACK));
        }
        hovered
    }

    /// Where a ray meets the path's terrain or else its own plane at `y`, in the space of its points.
    fn point_under(&self, path: Entity, ray: Ray3d, y: f32) -> Option<Vec3> {
        let measure = self.measure(path)?;
        let on_terrain = measure.terrain_depth(ray);
        let (origin, direction) = on_terrain
            .map_or((ray.origin, *ray.direction), |depth| (ray.get_point(depth), Vec3::NEG_Y));
        let into_own = measure.placing.inverse();
        let (origin, direction) =
            (into_own.transform_point3(origin), into_own.transform_vector3(direction));
        let depth = (y - origin.y) / direction.y;
        Some((origin + direction * depth).with_y(y))
            .filter(|point| point.is_finite() && (depth > 0.0 || on_terrain.is_some()))
    }

    fn add_point(&mut self, ray: Ray3d) {
        let Some(path) = *self.selected else { return };
        let y = self
            .world
            .get::<WidePath>(path)
            .and_then(|path| path.points().last())
            .map_or(0.0, |last| last.y);
        if let Some(point) = self.point_under(path, ray, y) {
            self.edit(path, PointEdit::Append(point));
        }
    }

    fn edit(&mut self, path: Entity, edit: PointEdit) {
        if let Some(step) = self.history.step(egui::Id::new("wide path points")) {
            points::keep(step, self.world, path);
        }
        points::apply(edit, self.world, path);
    }
}

fn topmost_path(
    In((ray, camera)): In<(Ray3d, Entity)>,
    cameras: Query<(&Camera, Option<&RenderLayers>)>,
    paths: Query<Entity, With<WidePath>>,
    caster: PathCaster,
) -> Option<Entity> {
    let (camera, layers) = cameras.get(camera).ok()?;
    Some(caster.cast(Beam::new(ray, camera)?, layers, paths.iter()).first()?.entity)
}
