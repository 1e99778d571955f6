//! Editing in the scene: selecting a path, moving its points, and drawing a new one.

use bevy::{camera::visibility::RenderLayers, prelude::*};
use bevy_egui::egui;

use super::{
    handles::{self, PointHandle},
    history::History,
    lens::Lens,
    points::PointEdit,
};
use crate::{
    PathMeasure,
    ground::Ground,
    picking::{beam::Beam, cast::PathCaster},
    prelude::*,
};

/// What a press at the pointer would do.
#[derive(Clone, Copy)]
enum Target {
    Handle(PointHandle, egui::Pos2),
    Select(Entity),
    NewPoint,
}

/// A point that is being dragged.
struct Drag {
    index: usize,
    /// Where its handle is from the pointer.
    grip: egui::Vec2,
    has_moved: bool,
}

#[derive(Default)]
pub(super) struct SceneEditor {
    /// Whether each press adds a point to the selected path.
    pub is_drawing: bool,
    /// Whether the game was told in the last frame that the pointer is egui's.
    has_claimed_pointer: bool,
    /// Whether the button that is down was pressed for the editor.
    owns_press: bool,
    drag: Option<Drag>,
}

pub(super) struct Workspace<'a> {
    pub world: &'a mut World,
    pub context: &'a egui::Context,
    /// The entity that egui draws on.
    pub screen: Entity,
    pub history: &'a mut History,
    /// Those that can be selected.
    pub paths: &'a [Entity],
    pub selected: &'a mut Option<Entity>,
}

impl SceneEditor {
    /// Lets go of the pointer, for a frame in which the scene cannot be edited.
    pub fn rest(&mut self) {
        *self = Self { is_drawing: self.is_drawing, ..default() };
    }

    pub fn show(&mut self, mut scene: Workspace) {
        let context = scene.context;
        let Some(lens) = Lens::find(scene.world, context, scene.screen) else { return self.rest() };
        let pointer = context.input(|input| input.pointer.clone());
        let is_over_a_window = |&at: &egui::Pos2| {
            let layer = context.layer_id_at(at);
            layer
                .is_some_and(|layer| layer.order != egui::Order::Background && layer.id != sensor())
        };
        let at = pointer.latest_pos().filter(|at| !is_over_a_window(at));
        let measure = scene.selected.and_then(|path| scene.measure(path));
        let hovered = measure.and_then(|measure| handles::paint(context, measure, &lens, at));

        let is_mid_press = pointer.any_down() && !pointer.any_pressed();
        let target = at.filter(|_| !is_mid_press).and_then(|at| match hovered {
            _ if self.is_drawing => Some(Target::NewPoint),
            Some((handle, centre)) => Some(Target::Handle(handle, centre)),
            None => scene.path_under(lens.ray(at)?, lens.entity).map(Target::Select),
        });
        self.heed_keys(&mut scene, target);
        if !is_mid_press {
            self.drag = None;
            // The game has had any press that it was not warned of. Only a finger cannot hover first.
            let is_ours = self.has_claimed_pointer || context.input(egui::InputState::any_touches);
            self.owns_press = pointer.any_pressed() && is_ours && target.is_some();
            if let Some((target, at)) = target.zip(at).filter(|_| self.owns_press) {
                self.press(&mut scene, &lens, target, at, &pointer);
            }
        } else if let Some(at) =
            pointer.latest_pos().filter(|_| pointer.delta() != egui::Vec2::ZERO)
        {
            self.drag_to(&mut scene, &lens, at);
        }

        self.has_claimed_pointer = self.owns_press || (target.is_some() && !pointer.any_down());
        let claimed_place = pointer.latest_pos().filter(|_| self.has_claimed_pointer);
        claim_pointer(context, claimed_place, self.owns_press && pointer.any_down());
        if self.has_claimed_pointer {
            context.set_cursor_icon(match target {
                _ if self.is_drawing => egui::CursorIcon::Crosshair,
                Some(Target::Select(_)) => egui::CursorIcon::PointingHand,
                _ => egui::CursorIcon::Grab,
            });
        }
    }

    fn heed_keys(&mut self, scene: &mut Workspace, target: Option<Target>) {
        let context = scene.context;
        let pressed =
            |key| !context.text_edit_focused() && context.input(|input| input.key_pressed(key));
        if self.is_drawing {
            self.is_drawing = !pressed(egui::Key::Escape) && !pressed(egui::Key::Enter);
        } else if pressed(egui::Key::Escape) {
            *scene.selected = None;
        } else if let Some(Target::Handle(PointHandle::Point(index), _)) = target
            && pressed(egui::Key::Delete)
        {
            scene.edit(PointEdit::Remove(index));
        }
    }

    fn press(
        &mut self,
        scene: &mut Workspace,
        lens: &Lens,
        target: Target,
        at: egui::Pos2,
        pointer: &egui::PointerState,
    ) {
        let drag =
            |index, centre: egui::Pos2| Some(Drag { index, grip: centre - at, has_moved: false });
        match target {
            Target::Handle(PointHandle::Point(index), _) if pointer.secondary_pressed() => {
                scene.edit(PointEdit::Remove(index));
            }
            _ if !pointer.primary_pressed() => {}
            Target::Select(path) => *scene.selected = Some(path),
            Target::NewPoint => _ = lens.ray(at).and_then(|ray| scene.add_point(ray)),
            Target::Handle(PointHandle::Point(index), centre) => self.drag = drag(index, centre),
            Target::Handle(PointHandle::Middle(segment), centre) => {
                let line =
                    scene.path().map(WidePath::line).filter(|line| segment < line.segment_count());
                if let Some([start, end]) = line.map(|line| line.ends(segment)) {
                    scene.edit(PointEdit::Insert(segment + 1, start.midpoint(end), default()));
                    self.drag = drag(segment + 1, centre);
                }
            }
        }
    }

    fn drag_to(&mut self, scene: &mut Workspace, lens: &Lens, at: egui::Pos2) -> Option<()> {
        let (Drag { index, grip, has_moved }, path) = (self.drag.as_mut()?, (*scene.selected)?);
        let y = scene.path()?.points().get(*index)?.y;
        let edit = PointEdit::Move(*index, scene.point_under(path, lens.ray(at + *grip)?, y)?);
        // Undoing the first move undoes them all.
        if core::mem::replace(has_moved, true) {
            edit.apply(scene.world, path);
        } else {
            scene.edit(edit);
        }
        Some(())
    }
}

fn sensor() -> egui::Id {
    egui::Id::new("wide path sensor")
}

/// Keeps a tiny egui area, the sensor, under the pointer, which is what tells the game and picking to keep still.
fn claim_pointer(context: &egui::Context, at: Option<egui::Pos2>, is_down: bool) {
    // egui ignores an area in its first frame, so the sensor waits off screen when it is not needed.
    let at = at.unwrap_or(egui::pos2(-1e5, -1e5));
    let size = egui::Vec2::splat(2.0);
    let area = egui::Area::new(sensor()).order(egui::Order::Foreground).default_size(size);
    let sensor_area = (area.fixed_pos(at - size / 2.0).constrain(false))
        .show(context, |ui| ui.allocate_response(size, egui::Sense::click_and_drag()));
    if is_down {
        context.set_dragged_id(sensor_area.inner.id);
    }
}

impl Workspace<'_> {
    fn path(&self) -> Option<&WidePath> {
        self.world.get((*self.selected)?)
    }

    fn path_under(&mut self, ray: Ray3d, camera: Entity) -> Option<Entity> {
        self.world.run_system_cached_with(topmost_path, ((ray, camera), self.paths)).ok()?
    }

    fn measure(&self, path: Entity) -> Option<PathMeasure<'_>> {
        let ground =
            self.world.get::<DrapeOn>(path).and_then(|drape| self.world.get::<Ground>(drape.0));
        Some(PathMeasure::new(
            self.world.get(path)?,
            self.world.get::<GlobalTransform>(path)?.affine(),
            ground,
        ))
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

    fn add_point(&mut self, ray: Ray3d) -> Option<()> {
        let points = self.path()?.points();
        let point =
            self.point_under((*self.selected)?, ray, points.last().map_or(0.0, |last| last.y))?;
        self.edit(PointEdit::Insert(points.len(), point, default()));
        Some(())
    }

    /// Edits the selected path, as a part of the undo step that this press began.
    fn edit(&mut self, edit: PointEdit) {
        let Some(path) = *self.selected else { return };
        if let Some(mut inverse) = edit.apply(self.world, path) {
            let step = self.history.begin_or_continue(sensor(), self.world, &[path]);
            step.push(move |world| inverse = inverse.apply(world, path).unwrap_or(inverse));
        }
    }
}

fn topmost_path(
    (In((ray, camera)), InRef(paths)): (In<(Ray3d, Entity)>, InRef<[Entity]>),
    cameras: Query<(&Camera, Option<&RenderLayers>)>,
    caster: PathCaster,
) -> Option<Entity> {
    let (camera, layers) = cameras.get(camera).ok()?;
    Some(caster.cast(Beam::new(ray, camera)?, layers, paths.iter().copied()).first()?.entity)
}
