//! A path as an ordinary mesh.

use bevy::prelude::*;
use bevy_wide_path::prelude::*;
use proptest::{collection::vec, prelude::*};

use crate::shapes::*;

fn triangles(path: &WidePath) -> Vec<[Vec3; 3]> {
    Mesh::from(path).triangles().unwrap().map(|triangle| triangle.vertices).collect()
}

/// On a coarse grid, so that points repeat and lines reverse.
fn point() -> impl Strategy<Value = Vec2> {
    (-6..6, -6..6, prop_oneof![Just(1.0_f32), Just(0.01)])
        .prop_map(|(x, z, scale)| ivec2(x, z).as_vec2() * scale)
}

proptest! {
    #![proptest_config(crate::seeded(256))]

    #[test]
    fn it_covers_all_within_half_the_width_and_faces_up(points in vec(point(), 1..140), width in 0.1_f32..5.0, closed: bool, probes in vec((-9.0_f32..9.0, -9.0_f32..9.0), 40)) {
        let triangles = triangles(&WidePath::new(&points).with_width(width).with_closed(closed).with_height(2.0));
        for &[a, b, c] in &triangles {
            prop_assert!((b - a).cross(c - a).y > -1e-5 && a.y == 2.0);
        }
        let line: Vec<Vec2> = points.iter().chain(points.first().filter(|_| closed)).copied().collect();
        for probe in probes.into_iter().map(Vec2::from) {
            let share = distance_to(&line, probe) / (width / 2.0);
            let is_covered = triangles.iter().any(|corners| in_triangle(corners.map(Vec3Swizzles::xz), probe));
            prop_assert!(is_covered == (share < 1.0) || (share - 1.0).abs() < 0.01, "{probe} at {share} half widths");
        }
    }
}

#[test]
fn each_segment_is_one_quad_with_uvs_along_and_across() {
    let path =
        WidePath::new(CORNER).with_width(2.0).with_join(PathJoin::Miter).with_cap(PathCap::Butt);
    let triangles = triangles(&path);
    let area: f32 = triangles.iter().map(|&vertices| Triangle3d { vertices }.area()).sum();
    assert_eq!(triangles.len(), 2 * 2 + 2);
    assert!((area - (2.0 * 16.0 + 1.0)).abs() < 1e-3);

    let mesh = Mesh::from(path);
    let uvs: &[[f32; 2]] =
        bytemuck::cast_slice(mesh.attribute(Mesh::ATTRIBUTE_UV_0).unwrap().get_bytes());
    assert_eq!(uvs[..4], [[0.0, 0.0], [0.0, 1.0], [8.0, 0.0], [8.0, 1.0]]);
    assert!(
        mesh.attribute(Mesh::ATTRIBUTE_NORMAL)
            .unwrap()
            .as_float3()
            .unwrap()
            .iter()
            .all(|&normal| normal == [0.0, 1.0, 0.0])
    );
}

#[test]
fn a_path_that_is_not_drawn_has_no_triangles() {
    for path in [
        WidePath::default(),
        WidePath::new([Vec2::ZERO, Vec2::NAN]),
        WidePath::new(LINE).with_width(-1.0),
    ] {
        assert!(triangles(&path).is_empty());
    }
}
