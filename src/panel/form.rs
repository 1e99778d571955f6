//! Lays out a look's switch and its controls.

use core::{any::TypeId, ops::RangeInclusive};

use bevy::{ecs::component::Mutable, prelude::*};
use bevy_egui::egui;

use super::controls::{Selection, Value, color_button, slider};
use crate::{PathMotion, PathTrim, WidePath};

pub(super) struct Form<'a, 'w> {
    pub ui: &'a mut egui::Ui,
    pub selection: &'a mut Selection<'w>,
}

impl Form<'_, '_> {
    /// A switch that inserts or removes a look, with its controls below it while it is on.
    pub fn look<C: Component + Clone>(
        &mut self,
        name: &str,
        initial: impl Fn(&WidePath) -> C,
        controls: impl FnOnce(&mut Form),
    ) {
        let mut is_on = self.selection.first::<C>().is_some();
        let switch = self.ui.checkbox(&mut is_on, name);
        if switch.changed() {
            let Selection { world, entities, history } = self.selection;
            if let Some(mut step) = history.step(switch.id) {
                if is_motion::<C>() {
                    step.keep::<PathTrim>(world, entities);
                    step.keep::<PathMotion>(world, entities);
                } else {
                    step.keep::<C>(world, entities);
                }
            }
            for &entity in self.selection.entities {
                let Ok(mut entity) = self.selection.world.get_entity_mut(entity) else { continue };
                match entity.get::<WidePath>().filter(|_| is_on).map(&initial) {
                    Some(look) => entity.insert_if_new(look),
                    None if is_motion::<C>() && entity.contains::<PathMotion>() => {
                        entity.remove::<(PathMotion, PathTrim)>()
                    }
                    None => entity.remove::<C>(),
                };
            }
        }
        if is_on {
            self.ui.indent(name, |ui| controls(&mut Form { ui, selection: self.selection }));
        }
    }

    pub fn number<C: Component<Mutability = Mutable>>(
        &mut self,
        label: &str,
        range: RangeInclusive<f32>,
        field: fn(&mut C) -> &mut f32,
    ) {
        self.selection.edit(field, |value| self.ui.add(slider(value, range, label)));
    }

    pub fn color<C: Component<Mutability = Mutable>>(&mut self, field: fn(&mut C) -> &mut Color) {
        self.selection.edit(field, |color| color_button(self.ui, color, "Colour"));
    }

    pub fn switch<C: Component<Mutability = Mutable>>(
        &mut self,
        label: &str,
        field: fn(&mut C) -> &mut bool,
    ) {
        self.selection.edit(field, |is_on| self.ui.checkbox(is_on, label));
    }

    /// Edits the entries of a list that has one for each point, and so belongs to one path.
    pub fn list<C: Component<Mutability = Mutable>, T: Value>(
        &mut self,
        list: fn(&mut C) -> &mut Vec<T>,
        widget: impl Fn(&mut egui::Ui, &mut T) -> egui::Response,
    ) {
        let &[entity] = self.selection.entities else {
            self.ui.weak("Select one path to edit its points.");
            return;
        };
        let component = self.selection.world.get_mut::<C>(entity);
        let len =
            component.map_or(0, |mut component| list(component.bypass_change_detection()).len());
        let row_height = self.ui.spacing().interact_size.y;
        let area = egui::ScrollArea::vertical()
            .id_salt(core::any::type_name::<T>())
            .max_height(90.0)
            .auto_shrink([false, true]);
        area.show_rows(self.ui, row_height, len, |ui, rows| {
            for index in rows {
                ui.horizontal(|ui| {
                    ui.label(format!("Point {index}"));
                    self.selection.edit_if_there(
                        move |component: &mut C| list(component).get_mut(index),
                        |value| widget(ui, value),
                    );
                });
            }
        });
    }
}

/// A motion and its trim come and go together. Either one alone would leave the path frozen.
fn is_motion<C: Component>() -> bool {
    [TypeId::of::<PathMotion>(), TypeId::of::<PathTrim>()].contains(&TypeId::of::<C>())
}
