//! Tubes, held against formulas.

use core::f32::consts::TAU;

use bevy::{mesh::VertexAttributeValues, prelude::*};
use bevy_wide_path::prelude::*;

const SIDES: usize = 12;

struct Vertex {
    position: Vec3,
    normal: Vec3,
    uv: Vec2,
}

/// The vertices, and the volume that the triangles hold, which is right only if they all face out.
fn sweep(path: &WidePath) -> (Vec<Vertex>, f32) {
    let mesh = path.tube().sides(SIDES as u32).build();
    let [positions, normals] = [Mesh::ATTRIBUTE_POSITION, Mesh::ATTRIBUTE_NORMAL]
        .map(|name| mesh.attribute(name).unwrap().as_float3().unwrap());
    let Some(VertexAttributeValues::Float32x2(uvs)) = mesh.attribute(Mesh::ATTRIBUTE_UV_0) else {
        panic!("it has no UVs")
    };
    let vertices = (0..uvs.len()).map(|at| Vertex {
        position: positions[at].into(),
        normal: normals[at].into(),
        uv: uvs[at].into(),
    });
    let volumes =
        mesh.triangles().unwrap().map(|Triangle3d { vertices: [a, b, c] }| a.dot(b.cross(c)) / 6.0);
    (vertices.collect(), volumes.sum())
}

#[test]
fn a_tube_round_a_ring_is_a_torus() {
    let (major, minor) = (5.0, 1.0);
    let ring =
        WidePath::new((0..64).map(|step| Vec2::from_angle(TAU * step as f32 / 64.0) * major))
            .with_closed(true)
            .with_width(2.0 * minor);
    let (vertices, volume) = sweep(&ring);
    assert_eq!(vertices.len(), 65 * (SIDES + 1));
    for Vertex { position, normal, uv } in vertices {
        let (outward, round_the_tube) =
            (Vec2::from_angle(TAU * uv.x / ring.length()).extend(0.0).xzy(), TAU * uv.y);
        let wanted_normal = Vec3::Y * round_the_tube.cos() - outward * round_the_tube.sin();
        assert!(normal.distance(wanted_normal) < 1e-4, "{normal} at {uv}");
        assert!(
            position.distance(outward * major + wanted_normal * minor) < 1e-4,
            "{position} at {uv}"
        );
    }
    // A twelve-sided section has an area of three times its radius squared.
    assert!((volume / (3.0 * minor * minor * TAU * major) - 1.0).abs() < 0.01, "{volume}");
}

#[test]
fn an_open_tube_is_closed_by_its_cap() {
    let upright = WidePath::new([vec3(1.0, 2.0, 3.0), vec3(1.0, 2.0, 3.0), vec3(1.0, 8.0, 3.0)])
        .with_width(2.0);
    for (cap, length) in [(PathCap::Butt, 6.0), (PathCap::Square, 8.0), (PathCap::Round, 7.24)] {
        let (_, volume) = sweep(&upright.clone().with_cap(cap));
        assert!((volume - 3.0 * length).abs() < 0.05, "{cap:?}: {volume}");
    }
    for path in [WidePath::default(), WidePath::new([Vec2::NAN]), upright.with_width(-1.0)] {
        assert!(sweep(&path).0.is_empty());
    }
}

#[test]
fn a_knot_does_not_twist_and_meets_itself() {
    let point = |angle: f32| {
        (Vec2::from_angle(2.0 * angle) * (5.0 + 2.0 * (3.0 * angle).cos()))
            .extend(2.0 * (3.0 * angle).sin())
    };
    let knot =
        WidePath::new((0..300).map(|step| point(TAU * step as f32 / 300.0))).with_closed(true);
    let (vertices, _) = sweep(&knot);
    let rings: Vec<&[Vertex]> = vertices.chunks(SIDES + 1).collect();
    for [ring, next] in rings.array_windows() {
        let twist = next[0].normal.dot(ring[SIDES / 4].normal);
        assert!(twist.abs() < TAU / 2.0 / 300.0 + 0.002, "{twist}");
    }
    assert!(rings[0].iter().zip(rings[300]).all(|(first, last)| first.position == last.position));
}
