//! The handles on a selected path. The work follows what is in view, however long the path is.

use bevy::prelude::*;
use bevy_egui::egui;

use super::lens::Lens;
use crate::{PathMeasure, geometry::bvh::Bounds};

const HANDLE_RADIUS: f32 = 5.0;
/// How near the pointer must be to a handle, in egui's points.
const GRAB_RADIUS: f32 = 9.0;
/// Past this, handles would hide the path. The one under the pointer still shows.
const MOST_HANDLES: usize = 400;
const ACCENT: egui::Color32 = egui::Color32::from_rgb(255, 170, 40);

#[derive(Clone, Copy, PartialEq)]
pub(super) enum PointHandle {
    Point(usize),
    /// The middle of a segment, where a drag adds a point.
    Middle(usize),
}

/// Paints a path's handles. Returns the one under the `pointer`, and its centre.
pub(super) fn paint(
    context: &egui::Context,
    measure: PathMeasure,
    lens: &Lens,
    pointer: Option<egui::Pos2>,
) -> Option<(PointHandle, egui::Pos2)> {
    let in_view = OnScreen { measure, lens, area: context.content_rect() };
    let mut handles: Vec<_> = in_view.points().take(MOST_HANDLES + 1).collect();
    let is_crowded = handles.len() > MOST_HANDLES;
    if is_crowded {
        let area = egui::Rect::from_center_size(pointer?, egui::Vec2::splat(2.0 * GRAB_RADIUS));
        handles = OnScreen { area, ..in_view }.points().take(MOST_HANDLES).collect();
    } else {
        handles.extend(in_view.middles().take(MOST_HANDLES));
    }

    let distances =
        handles.iter().filter_map(|&(handle, at)| Some((at.distance(pointer?), (handle, at))));
    let hovered = distances
        .filter(|(distance, _)| *distance < GRAB_RADIUS)
        .min_by(|a, b| a.0.total_cmp(&b.0))
        .map(|(_, handle)| handle);
    let painter = context.layer_painter(egui::LayerId::background());
    for &(handle, at) in handles.iter().filter(|&&handle| !is_crowded || Some(handle) == hovered) {
        let radius =
            if let PointHandle::Point(_) = handle { HANDLE_RADIUS } else { HANDLE_RADIUS / 2.0 };
        let fill = if Some((handle, at)) == hovered { ACCENT } else { egui::Color32::WHITE };
        painter.circle(at, radius, fill, (1.5, egui::Color32::BLACK));
    }
    hovered
}

/// The part of a path that shows within an area of the screen.
#[derive(Clone, Copy)]
struct OnScreen<'a> {
    measure: PathMeasure<'a>,
    lens: &'a Lens,
    area: egui::Rect,
}

impl OnScreen<'_> {
    fn points(self) -> impl Iterator<Item = (PointHandle, egui::Pos2)> {
        self.segments().filter_map(move |index| {
            Some((
                PointHandle::Point(index),
                self.project(*self.measure.path.points().get(index)?)?,
            ))
        })
    }

    /// The middles of the segments that are long enough on screen to have room for one.
    fn middles(self) -> impl Iterator<Item = (PointHandle, egui::Pos2)> {
        let line = self.measure.path.line();
        self.segments().filter(move |&segment| segment < line.segment_count()).filter_map(
            move |segment| {
                let ends @ [start, end] = line.ends(segment);
                let at = self.project(start.midpoint(end))?;
                let mut ends = ends.into_iter().filter_map(|end| self.project(end));
                ends.all(|end| end.distance(at) > 2.0 * GRAB_RADIUS)
                    .then_some((PointHandle::Middle(segment), at))
            },
        )
    }

    /// The segments that may show, and some that do not or are past the path's end.
    fn segments(self) -> impl Iterator<Item = usize> {
        let PathMeasure { path, placing, ground } = self.measure;
        let heights = ground.and_then(|ground| ground.heights());
        path.points.bvh().segments_where(move |bounds| {
            let Bounds { mut min, mut max } = bounds.transformed(&placing);
            if let Some([low, high]) =
                heights.map(|heights| heights.map(|y| y + self.measure.lift()))
            {
                (min.y, max.y) = (min.y.min(low), max.y.max(high));
            }
            self.lens.may_show(Bounds { min, max }, self.area)
        })
    }

    fn project(self, point: Vec3) -> Option<egui::Pos2> {
        self.lens.project(self.measure.drawn(point).0).filter(|&at| self.area.contains(at))
    }
}
