//! What a view needs of most paths, in one line of the CPU's cache. Planning is bound by memory, and
//! a record takes five.

use bevy::prelude::*;

use super::{
    pieces::Quads,
    record::{Paint, Record},
};

#[derive(Clone, Copy, Default)]
#[repr(align(64))]
pub(in crate::render) struct Glance {
    pub paint: Paint,
    /// The rest is there only for a path that is shown, plain, open, in one piece and on the default
    /// render layer. For any other, these are no quads.
    pub quads: Quads,
    /// The sphere round its stroke, then two more lengths in the world's units.
    pub centre: Vec3,
    pub radius: f32,
    pub half_width: f32,
    pub mean_segment: f32,
}

const _: () = assert!(size_of::<Glance>() == 64);

impl Glance {
    #[inline]
    pub(super) fn at(record: &Record) -> Self {
        let is_simple = record.is_shown
            && record.styled.is_none()
            && record.render_layers.is_none()
            && !record.is_closed;
        match &record.pieces.list[..] {
            [piece] if is_simple => Self {
                paint: record.paint,
                quads: piece.quads,
                centre: record.world_from_points.transform_point3(piece.centre),
                radius: (piece.radius + record.half_width) * record.scale,
                half_width: record.half_width * record.scale,
                mean_segment: piece.length * record.scale / f32::from(piece.quads.count),
            },
            _ => Self { paint: record.paint, ..default() },
        }
    }
}
