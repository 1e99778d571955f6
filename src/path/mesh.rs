//! Turns a path into an ordinary flat [`Mesh`].

use core::f32::consts::{PI, TAU};

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

use super::{PathCap, PathJoin, WidePath};
use crate::geometry::{
    fan,
    strip::{self, CHUNK_SEGMENTS, StripVertex},
};

/// Sectors in a whole turn, as in Bevy's own circle.
const DISC_SECTORS: f32 = 32.0;

/// The stroke as triangles, for colliders, export or any other material: a quad for each segment
/// and a fan at each joint and end, facing up. They overlap on the inside of turns.
///
/// `u` is the distance along the path and `v` runs from 0 to 1 across it. Looks are left out. A
/// path that would not be drawn gives a mesh with no triangles.
impl From<&WidePath> for Mesh {
    fn from(path: &WidePath) -> Self {
        let mut builder =
            StrokeMesh { path, positions: vec![], normals: vec![], uvs: vec![], indices: vec![] };
        if path.has_shape() {
            builder.add_path();
        }
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, builder.positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, builder.normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, builder.uvs)
            .with_inserted_indices(Indices::U32(builder.indices))
    }
}

impl From<WidePath> for Mesh {
    fn from(path: WidePath) -> Self {
        Self::from(&path)
    }
}

struct StrokeMesh<'a> {
    path: &'a WidePath,
    positions: Vec<Vec3>,
    normals: Vec<Vec3>,
    uvs: Vec<Vec2>,
    indices: Vec<u32>,
}

/// A point of the centre line, and its distance along.
#[derive(Clone, Copy)]
struct Station(Vec3, f32);

impl StrokeMesh<'_> {
    fn add_path(&mut self) {
        let line = self.path.line();
        let mut vertices = [StripVertex::default(); strip::vertex_count(CHUNK_SEGMENTS)];
        let mut travelled = 0.0;
        for first in (0..line.segment_count()).step_by(CHUNK_SEGMENTS) {
            let segments = first..line.segment_count().min(first + CHUNK_SEGMENTS);
            let vertices = &mut vertices[..strip::vertex_count(segments.len())];
            let shape = strip::build_chunk(line, segments.clone(), vertices);
            for (segment, &[before, start, end]) in segments.zip(vertices.array_windows()) {
                let Some(heading) = start.heading() else { continue };
                let [from, to] = line.ends(segment);
                let from = Station(from, travelled + start.distance);
                let to = Station(to, travelled + end.distance);
                self.add_quad(from, to, heading);
                match before.heading() {
                    Some(incoming) => self.add_join(from, incoming, heading),
                    None => self.add_cap(from, heading, -1.0),
                }
                if end.heading().is_none() {
                    self.add_cap(to, heading, 1.0);
                }
            }
            travelled += shape.length;
        }
    }

    fn add_quad(&mut self, from: Station, to: Station, heading: Vec2) {
        let across = heading.perp();
        let Some(normal) = on_ground(across).cross(to.0 - from.0).try_normalize() else {
            return;
        };
        let first = self.positions.len() as u32;
        for (station, side) in [(from, -1.0), (from, 1.0), (to, -1.0), (to, 1.0)] {
            self.add_vertex(station, across * side, normal, vec2(0.0, side));
        }
        self.indices.extend([0, 1, 2, 2, 1, 3].map(|corner| first + corner));
    }

    fn add_join(&mut self, at: Station, incoming: Vec2, outgoing: Vec2) {
        let turn = incoming.perp_dot(outgoing).atan2(incoming.dot(outgoing));
        if turn == 0.0 {
            return;
        }
        let outward = -turn.signum();
        // The rim runs anticlockwise whichever way the path turns, so that the fan faces up.
        let from = if turn > 0.0 { incoming } else { outgoing }.perp() * outward;
        let miter_length = 1.0 / (turn / 2.0).cos().abs();
        let mut rim: Vec<Vec2> = match self.path.join {
            PathJoin::Round => arc(from, turn.abs()),
            PathJoin::Miter if miter_length <= self.path.miter_limit => {
                fan::rim(from, turn.abs(), 2).collect()
            }
            PathJoin::Miter | PathJoin::Bevel => fan::rim(from, turn.abs(), 1).collect(),
        };
        if let (PathJoin::Miter, [_, tip, _]) = (self.path.join, &mut rim[..]) {
            *tip *= miter_length;
        }
        self.add_fan(at, &rim, |_| vec2(0.0, outward));
    }

    /// `onward` is 1 at the end of the path and -1 at its start.
    fn add_cap(&mut self, at: Station, heading: Vec2, onward: f32) {
        let (ahead, side) = (heading * onward, heading.perp() * onward);
        let rim = match self.path.cap {
            PathCap::Round => arc(-side, PI),
            PathCap::Square => vec![-side, ahead - side, ahead + side, side],
            PathCap::Butt => return,
        };
        self.add_fan(at, &rim, |offset| vec2(offset.dot(heading), heading.perp_dot(offset)));
    }

    fn add_fan(&mut self, hub: Station, rim: &[Vec2], along_and_across: impl Fn(Vec2) -> Vec2) {
        let first = self.positions.len() as u32;
        self.add_vertex(hub, Vec2::ZERO, Vec3::Y, Vec2::ZERO);
        for &offset in rim {
            self.add_vertex(hub, offset, Vec3::Y, along_and_across(offset));
        }
        let corners = fan::triangles(rim.len() as u32 - 1).flatten();
        self.indices.extend(corners.map(|corner| first + corner));
    }

    /// `offset` and `along_and_across` are in half widths.
    fn add_vertex(
        &mut self,
        Station(centre, distance): Station,
        offset: Vec2,
        normal: Vec3,
        along_and_across: Vec2,
    ) {
        let half_width = self.path.width / 2.0;
        self.positions.push(centre + on_ground(offset * half_width) + Vec3::Y * self.path.height);
        self.normals.push(normal);
        self.uvs.push(vec2(distance, 0.5) + along_and_across * vec2(half_width, 0.5));
    }
}

fn arc(from: Vec2, angle: f32) -> Vec<Vec2> {
    fan::rim(from, angle, (angle / TAU * DISC_SECTORS).ceil() as u32).collect()
}

fn on_ground(offset: Vec2) -> Vec3 {
    vec3(offset.x, 0.0, offset.y)
}
