//! Edits of a path's points, which keep its per-point lists in step.

use bevy::prelude::*;

use super::history::Step;
use crate::{geometry::lerp, prelude::*};

#[derive(Clone, Copy)]
pub(super) enum PointEdit {
    Move(usize, Vec3),
    /// Adds a point in the middle of this segment.
    Split(usize),
    Delete(usize),
    Append(Vec3),
}

/// Keeps all that [`apply`] may change.
pub(super) fn keep(mut step: Step, world: &mut World, path: Entity) {
    step.keep_field(world, &[path], |path: &mut WidePath| Some(&mut path.points));
    step.keep_field(world, &[path], |widths: &mut PathWidths| Some(&mut widths.0));
    step.keep_field(world, &[path], |colors: &mut PathColors| Some(&mut colors.0));
    step.keep_field(world, &[path], |waypoints: &mut PathWaypoints| Some(&mut waypoints.colors));
    step.keep_field(world, &[path], |waypoints: &mut PathWaypoints| Some(&mut waypoints.phases));
}

pub(super) fn apply(edit: PointEdit, world: &mut World, entity: Entity) {
    let Some(mut path) = world.get_mut::<WidePath>(entity) else { return };
    match edit {
        PointEdit::Move(index, point) => return path.set_point(index, point),
        PointEdit::Append(point) => path.push(point),
        PointEdit::Split(_) | PointEdit::Delete(_) => {
            let mut points = path.points().to_vec();
            edit.follow(&mut points, None, lerp);
            path.set_points(points);
        }
    }
    let mix = |a: Color, b: Color, share| a.to_linear().mix(&b.to_linear(), share).into();
    if let Some(mut widths) = world.get_mut::<PathWidths>(entity) {
        edit.follow(&mut widths, Some(1.0), lerp);
    }
    if let Some(mut colors) = world.get_mut::<PathColors>(entity) {
        edit.follow(&mut colors, Some(Color::WHITE), mix);
    }
    if let Some(mut waypoints) = world.get_mut::<PathWaypoints>(entity) {
        edit.follow(&mut waypoints.colors, None, mix);
        edit.follow(&mut waypoints.phases, None, lerp);
    }
}

impl PointEdit {
    /// Does the same to a list with an entry for each point. `first` is the entry of a first point.
    fn follow<T: Copy>(self, list: &mut Vec<T>, first: Option<T>, mix: impl Fn(T, T, f32) -> T) {
        match self {
            Self::Split(segment) if segment < list.len() => {
                list.insert(segment + 1, mix(list[segment], list[(segment + 1) % list.len()], 0.5));
            }
            Self::Delete(index) if index < list.len() => _ = list.remove(index),
            Self::Append(_) => list.extend(list.last().copied().or(first)),
            _ => {}
        }
    }
}
