//! Rows that each edit one field of the selected paths.

use core::any::TypeId;

use bevy::{ecs::component::Mutable, prelude::*};
use bevy_egui::egui;

use super::{
    selection::{Field, Selection, Value},
    widgets::{Label, SliderRange, color_button, row, slider},
};
use crate::{PathMotion, PathTrim, WidePath};

pub(super) struct Form<'a, 'w> {
    pub ui: &'a mut egui::Ui,
    pub selection: &'a mut Selection<'w>,
}

impl Form<'_, '_> {
    /// A switch that inserts or removes a look, with its controls below it while any path has it.
    pub fn look<C: Component + Clone>(
        &mut self,
        (name, tooltip): Label,
        initial: impl Fn(&WidePath) -> C,
        controls: impl FnOnce(&mut Form),
    ) {
        let count = self.selection.components::<C>().count();
        let mut is_on = count == self.selection.entities.len();
        let is_mixed = count > 0 && !is_on;
        let name = if is_mixed { format!("{name} (on {count})") } else { name.into() };
        let switch = egui::Checkbox::new(&mut is_on, name).indeterminate(is_mixed);
        let switch = self.ui.add(switch).on_hover_text(tooltip);
        if switch.changed() {
            self.set_look(switch.id, is_on.then_some(initial));
        }
        if self.selection.components::<C>().next().is_some() {
            self.ui.indent(tooltip, |ui| controls(&mut Form { ui, selection: self.selection }));
        }
    }

    fn set_look<C: Component + Clone>(
        &mut self,
        switch: egui::Id,
        initial: Option<impl Fn(&WidePath) -> C>,
    ) {
        let Selection { world, entities, history } = self.selection;
        if let Some(step) = history.begin(switch, world, entities) {
            if is_motion::<C>() {
                step.keep::<PathTrim>(world, entities);
                step.keep::<PathMotion>(world, entities);
            } else {
                step.keep::<C>(world, entities);
            }
        }
        for &entity in *entities {
            let Ok(mut entity) = world.get_entity_mut(entity) else { continue };
            match entity
                .get::<WidePath>()
                .zip(initial.as_ref())
                .map(|(path, initial)| initial(path))
            {
                Some(look) => entity.insert_if_new(look),
                None if is_motion::<C>() && entity.contains::<PathMotion>() => {
                    entity.remove::<(PathMotion, PathTrim)>()
                }
                None => entity.remove::<C>(),
            };
        }
    }

    /// Shows `control` on a copy of the first path's value, if any path has that field. Only when
    /// the user changes it is that one field written to every path.
    pub fn optional<C: Component<Mutability = Mutable>, T: Value>(
        &mut self,
        label: Label,
        field: impl Field<C, T>,
        control: impl FnOnce(&mut egui::Ui, &mut T) -> egui::Response,
    ) {
        let values = self.selection.values(field);
        let Some(mut value) = values.first().cloned() else { return };
        let is_mixed = values.iter().any(|other| *other != value);
        let response = row(self.ui, label, is_mixed, |ui| control(ui, &mut value));
        if response.changed() {
            self.selection.write(response.id, field, |_| value.clone());
        }
    }

    /// As [`Self::optional`], for a field that the component always has.
    pub fn field<C: Component<Mutability = Mutable>, T: Value>(
        &mut self,
        label: Label,
        field: fn(&mut C) -> &mut T,
        control: impl FnOnce(&mut egui::Ui, &mut T) -> egui::Response,
    ) {
        self.optional(label, finding(move |component| Some(field(component))), control);
    }

    pub fn number<C: Component<Mutability = Mutable>>(
        &mut self,
        label: Label,
        range: &SliderRange,
        field: fn(&mut C) -> &mut f32,
    ) {
        self.field(label, field, |ui, value| ui.add(slider(value, range)));
    }

    pub fn color<C: Component<Mutability = Mutable>>(
        &mut self,
        tooltip: &str,
        field: fn(&mut C) -> &mut Color,
    ) {
        self.field(("Colour", tooltip), field, color_button);
    }

    pub fn switch<C: Component<Mutability = Mutable>>(
        &mut self,
        label: Label,
        field: fn(&mut C) -> &mut bool,
    ) {
        self.field(label, field, |ui, is_on| ui.checkbox(is_on, ""));
    }

    /// Edits the entries of a list that has one for each point, and so belongs to one path.
    pub fn list<C: Component<Mutability = Mutable>, T: Value>(
        &mut self,
        list: fn(&mut C) -> &mut Vec<T>,
        control: impl Fn(&mut egui::Ui, &mut T) -> egui::Response,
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
            let mut form = Form { ui, selection: self.selection };
            for index in rows {
                let entry = finding(move |component: &mut C| list(component).get_mut(index));
                form.optional(
                    (&format!("Point {index}"), "Counted from the path's start."),
                    entry,
                    &control,
                );
            }
        });
    }
}

/// Makes the compiler give a closure's result the lifetime of its argument.
pub(super) fn finding<C, T, F: Fn(&mut C) -> Option<&mut T>>(field: F) -> F {
    field
}

/// A motion and its trim come and go together. Either one alone would leave the path frozen.
fn is_motion<C: Component>() -> bool {
    [TypeId::of::<PathMotion>(), TypeId::of::<PathTrim>()].contains(&TypeId::of::<C>())
}
