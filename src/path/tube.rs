//! Sweeps a round tube along a path.

use core::f32::consts::{FRAC_PI_2, TAU};

use bevy::{
    asset::RenderAssetUsages,
    mesh::{Indices, PrimitiveTopology},
    prelude::*,
};

use super::{PathCap, WidePath};

/// A sharper turn, of over 30°, takes several rings, so that the tube keeps its thickness.
const WIDEST_TURN_IN_A_RING: f32 = TAU / 11.9;

/// Builds a round tube along a path, as thick as the path is wide. See [`WidePath::tube`].
///
/// Its normals are smooth and it does not twist. `u` is the distance along the path, and `v` runs
/// from 0 to 1 round it. An open tube ends in the path's cap. Looks are left out, and a path that
/// would not be drawn gives a mesh with no triangles.
#[derive(Clone, Copy, Debug)]
pub struct PathTube<'a> {
    path: &'a WidePath,
    sides: u32,
}

impl WidePath {
    /// A round tube along the path, for an ordinary [`Mesh3d`].
    ///
    /// ```
    /// # use bevy::prelude::*;
    /// # use bevy_wide_path::prelude::*;
    /// let pipe = WidePath::new([vec3(0.0, 0.0, 0.0), vec3(0.0, 3.0, 0.0), vec3(4.0, 3.0, 0.0)]);
    /// let mesh: Mesh = pipe.tube().sides(12).build();
    /// ```
    pub fn tube(&self) -> PathTube<'_> {
        PathTube { path: self, sides: 24 }
    }
}

/// A circle of vertices.
#[derive(Clone, Copy)]
struct Ring {
    centre: Vec3,
    /// Turns Z along the tube.
    frame: Quat,
    distance: f32,
    /// As a share of the tube's.
    radius: f32,
    /// How far its normals lean forward, in radians.
    lean: f32,
}

impl PathTube<'_> {
    /// Sets how many faces go round the tube, from 3 to 1,024. Default: 24.
    #[must_use]
    pub fn sides(self, sides: u32) -> Self {
        Self { sides: sides.clamp(3, 1024), ..self }
    }

    fn rings(&self) -> Vec<Ring> {
        let line = self.path.line();
        let steps = (0..line.segment_count()).filter_map(|segment| {
            let [start, end] = line.ends(segment);
            Some((start, end, (end - start).try_normalize()?))
        });
        let mut steps: Vec<(Vec3, Vec3, Vec3)> = steps.collect();
        let is_loop = line.closed && !steps.is_empty();
        if steps.is_empty() {
            steps.push((line.points[0], line.points[0], Vec3::X));
        }

        let (_, last_point, last_direction) = steps[steps.len() - 1];
        let mut direction = if is_loop { last_direction } else { steps[0].2 };
        // `v` starts at the top of a level tube.
        let mut frame = Transform::IDENTITY.looking_to(-direction, Vec3::Y).rotation;
        let (mut rings, mut distance) = (Vec::new(), 0.0);
        let mut turn_at = |centre: Vec3, onward: Vec3, distance: f32, rings: &mut Vec<Ring>| {
            // The least turn that takes one direction to the next adds no twist.
            let axis = direction.cross(onward).try_normalize().unwrap_or(frame * Vec3::Y);
            let angle = direction.cross(onward).length().atan2(direction.dot(onward));
            let turned = |share: f32| Quat::from_axis_angle(axis, angle * share) * frame;
            let steps = (angle / WIDEST_TURN_IN_A_RING).ceil() as u32;
            let shares = (0..=steps).map(|step| step as f32 / steps as f32).filter(|_| steps > 1);
            rings.extend(shares.chain((steps <= 1).then_some(0.5)).map(|share| Ring {
                centre,
                frame: turned(share),
                distance,
                radius: 1.0,
                lean: 0.0,
            }));
            (frame, direction) = (turned(1.0).normalize(), onward);
        };
        for &(start, end, onward) in &steps {
            turn_at(start, onward, distance, &mut rings);
            distance += start.distance(end);
        }

        if is_loop {
            let mut seam = Vec::new();
            turn_at(last_point, steps[0].2, distance, &mut seam);
            rings.push(seam[0]);
            close_seam(&mut rings);
            return rings;
        }
        turn_at(last_point, last_direction, distance, &mut rings);
        let (first, last) = (self.cap(rings[0], -1.0), self.cap(rings[rings.len() - 1], 1.0));
        first.into_iter().rev().chain(rings).chain(last).collect()
    }

    /// The rings past an `end`. `onward` is 1 at the end of the path and -1 at its start.
    fn cap(&self, end: Ring, onward: f32) -> Vec<Ring> {
        let ring = |past: f32, radius: f32, lean: f32| {
            let past = past * onward * self.path.width / 2.0;
            let centre = end.centre + end.frame * Vec3::Z * past;
            Ring { centre, distance: end.distance + past, radius, lean: lean * onward, ..end }
        };
        let lid = |past: f32| [ring(past, 1.0, FRAC_PI_2), ring(past, 0.0, FRAC_PI_2)];
        let steps = self.sides.div_ceil(4);
        match self.path.cap {
            PathCap::Butt => lid(0.0).into(),
            PathCap::Square => [ring(1.0, 1.0, 0.0)].into_iter().chain(lid(1.0)).collect(),
            PathCap::Round => (1..=steps)
                .map(|step| FRAC_PI_2 * step as f32 / steps as f32)
                .map(|lean| ring(lean.sin(), (FRAC_PI_2 - lean).sin(), lean))
                .collect(),
        }
    }
}

/// A loop that is not flat comes back turned about its own axis. This spreads the difference evenly.
fn close_seam(rings: &mut [Ring]) {
    let (first, last) = (rings[0], rings[rings.len() - 1]);
    let twist = (last.frame.inverse() * first.frame * Vec3::X).xy().to_angle();
    for ring in rings.iter_mut() {
        ring.frame *= Quat::from_rotation_z(twist * ring.distance / last.distance);
    }
    rings[rings.len() - 1].frame = first.frame;
}

impl MeshBuilder for PathTube<'_> {
    fn build(&self) -> Mesh {
        let rings = if self.path.has_shape() { self.rings() } else { Vec::new() };
        let (mut positions, mut normals, mut uvs) = (Vec::new(), Vec::new(), Vec::new());
        for ring in &rings {
            for side in 0..=self.sides {
                let angle = TAU * (side % self.sides) as f32 / self.sides as f32;
                let outward = ring.frame * Vec2::from_angle(angle).perp().extend(0.0);
                let offset = outward * ring.radius * self.path.width / 2.0;
                positions.push(ring.centre + offset + Vec3::Y * self.path.height);
                normals.push(outward * ring.lean.cos() + ring.frame * Vec3::Z * ring.lean.sin());
                uvs.push(vec2(ring.distance, side as f32 / self.sides as f32));
            }
        }
        let stride = self.sides + 1;
        let bands = 0..rings.len().saturating_sub(1) as u32;
        let corners = bands.flat_map(|band| band * stride..band * stride + self.sides);
        let indices =
            corners.flat_map(|at| [0, 1, stride, stride, 1, stride + 1].map(|step| at + step));
        Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
            .with_inserted_attribute(Mesh::ATTRIBUTE_UV_0, uvs)
            .with_inserted_indices(Indices::U32(indices.collect()))
    }
}
