//! Edits one field of many paths at once.

use bevy::{ecs::component::Mutable, prelude::*};
use bevy_egui::egui;

use super::history::History;

/// What a control can edit.
pub(super) trait Value: Clone + PartialEq + Send + Sync + 'static {}

impl<T: Clone + PartialEq + Send + Sync + 'static> Value for T {}

/// Finds a value in a component. It gives `None` for one that is missing, such as a list's entry.
pub(super) trait Field<C, T>:
    Fn(&mut C) -> Option<&mut T> + Copy + Send + Sync + 'static
{
}

impl<C, T, F: Fn(&mut C) -> Option<&mut T> + Copy + Send + Sync + 'static> Field<C, T> for F {}

/// The paths being edited: at least one.
pub(super) struct Selection<'a> {
    pub world: &'a mut World,
    pub entities: &'a [Entity],
    pub history: &'a mut History,
}

impl Selection<'_> {
    pub fn components<C: Component>(&self) -> impl Iterator<Item = &C> {
        self.entities.iter().filter_map(|&entity| self.world.get(entity))
    }

    /// The value of a field in each path that has it. It marks nothing as changed.
    pub fn values<C: Component<Mutability = Mutable>, T: Value>(
        &mut self,
        field: impl Field<C, T>,
    ) -> Vec<T> {
        let value_of =
            |&entity| field(self.world.get_mut::<C>(entity)?.bypass_change_detection()).cloned();
        self.entities.iter().filter_map(value_of).collect()
    }

    /// Replaces each path's value of a field with what `change` makes of it, as an edit by `control`.
    pub fn write<C: Component<Mutability = Mutable>, T: Value>(
        &mut self,
        control: egui::Id,
        field: impl Field<C, T>,
        change: impl Fn(&T) -> T,
    ) {
        if self.values(field).iter().all(|value| change(value) == *value) {
            return;
        }
        if let Some(step) = self.history.begin(control, self.world, self.entities) {
            step.keep_field(self.world, self.entities, field);
        }
        for &entity in self.entities {
            let component = self.world.get_mut::<C>(entity);
            if let Some(mut value) =
                component.and_then(|component| component.filter_map_unchanged(field))
            {
                value.set_if_neq(change(&value));
            }
        }
    }
}
