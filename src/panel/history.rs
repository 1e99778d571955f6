//! Undo and redo. An edit keeps the values that it replaced, and swapping those with the present
//! ones both undoes and redoes it. So undoing leaves alone all else that the game has changed since.

use std::collections::VecDeque;

use bevy::{
    ecs::{component::Mutable, entity::EntityHashMap},
    prelude::*,
};
use bevy_egui::egui;

use crate::{WidePath, file::root::SpawnedFromFile};

const MOST_STEPS: usize = 256;

type Swap = Box<dyn FnMut(&mut World) + Send + Sync>;

#[derive(Default)]
pub(super) struct History {
    done: VecDeque<Step>,
    undone: Vec<Step>,
    /// The control whose edit is under way. A whole drag is one step.
    editing: Option<egui::Id>,
    steps_begun: u64,
    versions: EntityHashMap<Versions>,
}

/// Two states of an edited path, each named by the step that made it, or 0 for no step.
#[derive(Default)]
struct Versions {
    present: u64,
    saved: u64,
}

/// One edit, such as a whole drag.
pub(super) struct Step {
    swaps: Vec<Swap>,
    /// The paths that it edits, each with its version on the other side of the step.
    versions: Vec<(Entity, u64)>,
}

impl History {
    /// Call before `control` changes `paths`. `Some` if that starts a step, which must be filled.
    pub fn begin(
        &mut self,
        control: egui::Id,
        world: &World,
        paths: &[Entity],
    ) -> Option<&mut Step> {
        if self.editing.replace(control) == Some(control) {
            return None;
        }
        self.undone.clear();
        if self.done.len() == MOST_STEPS {
            self.done.pop_front();
        }
        self.versions.retain(|&path, _| world.get_entity(path).is_ok());
        self.steps_begun += 1;
        let versions = paths.iter().map(|&path| (path, self.steps_begun)).collect();
        let mut step = Step { swaps: Vec::new(), versions };
        step.swap_versions(&mut self.versions);
        Some(self.done.push_back_mut(step))
    }

    /// As [`Self::begin`], but it gives the step that is under way too.
    pub fn begin_or_continue(
        &mut self,
        control: egui::Id,
        world: &World,
        paths: &[Entity],
    ) -> &mut Step {
        self.begin(control, world, paths);
        self.done.back_mut().expect("a control that is editing has a step")
    }

    /// Whether the panel has changed a path since it was last saved, or since it was spawned.
    pub fn is_unsaved(&self, path: Entity) -> bool {
        self.versions.get(&path).is_some_and(|versions| versions.present != versions.saved)
    }

    /// Whether any path is unsaved. A deleted one counts only if it came from a file.
    pub fn has_unsaved(&self, world: &World) -> bool {
        let paths = self.versions.keys().filter(|&&path| self.is_unsaved(path));
        (paths.filter_map(|&path| world.get_entity(path).ok()))
            .any(|path| path.contains::<WidePath>() || path.contains::<SpawnedFromFile>())
    }

    pub fn mark_saved(&mut self, paths: &[Entity]) {
        self.end_step();
        for path in paths {
            if let Some(versions) = self.versions.get_mut(path) {
                versions.saved = versions.present;
            }
        }
    }

    pub fn end_step(&mut self) {
        self.editing = None;
    }

    pub fn show(&mut self, ui: &mut egui::Ui, world: &mut World) {
        let mut is_clicked = |is_enabled, label, keys| {
            ui.add_enabled(is_enabled, egui::Button::new(label)).on_hover_text(keys).clicked()
        };
        if is_clicked(!self.done.is_empty(), "Undo", "Ctrl+Z") {
            self.undo(world);
        }
        if is_clicked(!self.undone.is_empty(), "Redo", "Ctrl+Shift+Z") {
            self.redo(world);
        }
    }

    pub fn undo(&mut self, world: &mut World) {
        if let Some(mut step) = self.done.pop_back() {
            step.swaps.iter_mut().rev().for_each(|swap| swap(world));
            step.swap_versions(&mut self.versions);
            self.undone.push(step);
        }
        self.end_step();
    }

    pub fn redo(&mut self, world: &mut World) {
        if let Some(mut step) = self.undone.pop() {
            step.swaps.iter_mut().for_each(|swap| swap(world));
            step.swap_versions(&mut self.versions);
            self.done.push_back(step);
        }
        self.end_step();
    }
}

impl Step {
    /// Adds a change that undoes and redoes itself in turn.
    pub fn push(&mut self, swap: impl FnMut(&mut World) + Send + Sync + 'static) {
        self.swaps.push(Box::new(swap));
    }

    fn swap_versions(&mut self, all: &mut EntityHashMap<Versions>) {
        for (path, version) in &mut self.versions {
            core::mem::swap(&mut all.entry(*path).or_default().present, version);
        }
    }

    /// Keeps one field of a component. `field` gives `None` once there is no such field.
    pub fn keep_field<C: Component<Mutability = Mutable>, T: Clone + Send + Sync + 'static>(
        &mut self,
        world: &mut World,
        entities: &[Entity],
        field: impl Fn(&mut C) -> Option<&mut T> + Send + Sync + 'static,
    ) {
        let value_of = |&entity| {
            Some((entity, field(world.get_mut::<C>(entity)?.bypass_change_detection())?.clone()))
        };
        let mut kept: Vec<(Entity, T)> = entities.iter().filter_map(value_of).collect();
        self.push(move |world| {
            for (entity, value) in &mut kept {
                if let Some(present) =
                    world.get_mut::<C>(*entity).map(Mut::into_inner).and_then(&field)
                {
                    core::mem::swap(present, value);
                }
            }
        });
    }

    /// Keeps a whole component, or the lack of it.
    pub fn keep<C: Component + Clone>(&mut self, world: &World, entities: &[Entity]) {
        let mut kept: Vec<(Entity, Option<C>)> =
            entities.iter().map(|&entity| (entity, world.get(entity).cloned())).collect();
        self.push(move |world| {
            for (entity, component) in &mut kept {
                let Ok(mut entity) = world.get_entity_mut(*entity) else { continue };
                if let Some(kept) = core::mem::replace(component, entity.take::<C>()) {
                    entity.insert(kept);
                }
            }
        });
    }
}
