//! Edits of a path's points, which keep its per-point lists in step. Each gives back the edit that
//! undoes it, so the history of a long path holds only the points that changed.

use bevy::{ecs::component::Mutable, prelude::*};

use crate::{geometry::lerp, prelude::*};

#[derive(Clone, Copy)]
pub(super) enum PointEdit {
    Move(usize, Vec3),
    Insert(usize, Vec3, Entries),
    Remove(usize),
}

/// A point's entry in each list. Where one is `None`, a new point takes a blend of its neighbours'.
#[derive(Clone, Copy, Default)]
pub(super) struct Entries {
    width: Option<f32>,
    color: Option<Color>,
    dot_color: Option<Color>,
    phase: Option<f32>,
}

impl PointEdit {
    /// Returns the edit that undoes it, or `None` if the path has no such point.
    pub fn apply(self, world: &mut World, entity: Entity) -> Option<Self> {
        let mut entity = world.get_entity_mut(entity).ok()?;
        let mut path = entity.get_mut::<WidePath>()?;
        let (count, is_closed) = (path.points().len(), path.closed);
        match self {
            Self::Move(index, point) => {
                let old = *path.points().get(index)?;
                path.set_point(index, point);
                Some(Self::Move(index, old))
            }
            Self::Insert(index, point, entries) => {
                match path.points().split_at_checked(index)? {
                    (_, []) => path.push(point),
                    (before, after) => {
                        let points = [before, &[point], after].concat();
                        path.set_points(points);
                    }
                }
                let next = if is_closed && index == count { 0 } else { index };
                let gap = Gap { index, next, count };
                let mix =
                    |a: Color, b: Color, share| a.to_linear().mix(&b.to_linear(), share).into();
                edit(&mut entity, |widths: &mut PathWidths| {
                    gap.fill(widths, entries.width, Some(1.0), lerp)
                });
                edit(&mut entity, |colors: &mut PathColors| {
                    gap.fill(colors, entries.color, Some(Color::WHITE), mix)
                });
                edit(&mut entity, |dots: &mut PathWaypoints| {
                    gap.fill(&mut dots.colors, entries.dot_color, None, mix);
                    gap.fill(&mut dots.phases, entries.phase, None, lerp);
                });
                Some(Self::Remove(index))
            }
            Self::Remove(index) => {
                let mut points = path.points().to_vec();
                let point = take(&mut points, index)?;
                path.set_points(points);
                let mut entries = Entries::default();
                edit(&mut entity, |widths: &mut PathWidths| entries.width = take(widths, index));
                edit(&mut entity, |colors: &mut PathColors| entries.color = take(colors, index));
                edit(&mut entity, |dots: &mut PathWaypoints| {
                    entries.dot_color = take(&mut dots.colors, index);
                    entries.phase = take(&mut dots.phases, index);
                });
                Some(Self::Insert(index, point, entries))
            }
        }
    }
}

fn edit<C: Component<Mutability = Mutable>>(
    entity: &mut EntityWorldMut,
    edit: impl FnOnce(&mut C),
) {
    entity.get_mut().map(Mut::into_inner).map(edit);
}

fn take<T>(list: &mut Vec<T>, index: usize) -> Option<T> {
    (index < list.len()).then(|| list.remove(index))
}

/// Where a point goes in among `count` others: at `index`, and before the one that was at `next`.
#[derive(Clone, Copy)]
struct Gap {
    index: usize,
    next: usize,
    count: usize,
}

impl Gap {
    /// Inserts `entry`, or else a blend of its neighbours, or else the entry of a `first` point.
    fn fill<T: Copy>(
        self,
        list: &mut Vec<T>,
        entry: Option<T>,
        first: Option<T>,
        mix: impl Fn(T, T, f32) -> T,
    ) {
        let neighbours = [self.index.wrapping_sub(1), self.next].map(|at| list.get(at).copied());
        let blend = neighbours.into_iter().flatten().reduce(|a, b| mix(a, b, 0.5));
        if let Some(entry) = entry.or(blend).or(first).filter(|_| list.len() == self.count) {
            list.insert(self.index, entry);
        }
    }
}
