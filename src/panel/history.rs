//! Undo and redo. An edit keeps the values that it replaced, and swapping those with the present
//! ones both undoes and redoes it. So undoing leaves alone all else that the game has changed since.

use std::collections::VecDeque;

use bevy::{ecs::component::Mutable, prelude::*};
use bevy_egui::egui;

const MOST_STEPS: usize = 256;

type Swap = Box<dyn FnMut(&mut World) + Send + Sync>;

#[derive(Default)]
pub(super) struct History {
    done: VecDeque<Vec<Swap>>,
    undone: Vec<Vec<Swap>>,
    /// The control whose edit is under way. A whole drag is one step.
    editing: Option<egui::Id>,
}

impl History {
    /// Call before `control` changes anything. `Some` if that starts a step, which must be filled.
    pub fn step(&mut self, control: egui::Id) -> Option<Step<'_>> {
        if self.editing.replace(control) == Some(control) {
            return None;
        }
        self.undone.clear();
        if self.done.len() == MOST_STEPS {
            self.done.pop_front();
        }
        self.done.push_back(Vec::new());
        self.done.back_mut().map(Step)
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
            step.iter_mut().rev().for_each(|swap| swap(world));
            self.undone.push(step);
        }
        self.end_step();
    }

    pub fn redo(&mut self, world: &mut World) {
        if let Some(mut step) = self.undone.pop() {
            step.iter_mut().for_each(|swap| swap(world));
            self.done.push_back(step);
        }
        self.end_step();
    }
}

pub(super) struct Step<'a>(&'a mut Vec<Swap>);

impl Step<'_> {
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
        self.0.push(Box::new(move |world| {
            for (entity, value) in &mut kept {
                if let Some(present) =
                    world.get_mut::<C>(*entity).map(Mut::into_inner).and_then(&field)
                {
                    core::mem::swap(present, value);
                }
            }
        }));
    }

    /// Keeps a whole component, or the lack of it.
    pub fn keep<C: Component + Clone>(&mut self, world: &World, entities: &[Entity]) {
        let mut kept: Vec<(Entity, Option<C>)> =
            entities.iter().map(|&entity| (entity, world.get(entity).cloned())).collect();
        self.0.push(Box::new(move |world| {
            for (entity, component) in &mut kept {
                let Ok(mut entity) = world.get_entity_mut(*entity) else { continue };
                if let Some(kept) = core::mem::replace(component, entity.take::<C>()) {
                    entity.insert(kept);
                }
            }
        }));
    }
}
