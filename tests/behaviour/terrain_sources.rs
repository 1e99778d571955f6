//! A draped path finds its terrain in any mesh, heightmap or scene, and follows it as it changes.

use bevy::{
    asset::{RenderAssetUsages, io::embedded::EmbeddedAssetRegistry},
    camera::{primitives::Aabb, visibility::VisibilityClass},
    ecs::entity_disabling::Disabled,
    gltf::GltfSceneName,
    mesh::MeshCompressionArgs,
    prelude::*,
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, faults::take_warnings, hills::*, offscreen, shapes::*};

#[test]
fn it_follows_chunks_that_come_late_move_change_and_go() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(30));
    let terrain = canvas.spawn((Transform::default(), Visibility::default()));
    canvas.spawn((zigzag(), DrapeOn(terrain)));
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.expect_crossing(|at, slack| one_coat_if(distance_to(&ZIGZAG, at) + slack < 0.75));

    let halves = [UVec2::ZERO..uvec2(13, 30), uvec2(13, 0)..uvec2(30, 30)];
    let chunks = halves
        .clone()
        .map(|cells| canvas.spawn_mesh(hills.chunk(cells), unlit(NOTHING), ChildOf(terrain)));
    canvas.check(|ray, slack| on_route(hills.cast(ray), slack));

    let placing = Transform::from_xyz(1.0, 0.5, 0.0).with_rotation(Quat::from_rotation_y(2.0));
    canvas.entity(terrain).insert(placing);
    let into_own = placing.compute_affine().inverse();
    canvas.check(|ray, slack| {
        let own = Ray3d::new(
            into_own.transform_point3(ray.origin),
            placing.rotation.inverse() * ray.direction,
        );
        on_route(hills.cast(own).map(|at| placing * at), slack)
    });

    canvas.entity(terrain).insert(Transform::IDENTITY);
    canvas.step();
    let dug = Hills::new(hills.cells, hills.area().size(), |_, at| -0.2 * at.length());
    for (chunk, cells) in chunks.into_iter().zip(halves) {
        let mesh = canvas.entity(chunk).get::<Mesh3d>().unwrap().id();
        canvas
            .app
            .world_mut()
            .resource_mut::<Assets<Mesh>>()
            .insert(mesh, dug.chunk(cells))
            .unwrap();
    }
    canvas.check(|ray, slack| on_route(dug.cast(ray), slack));

    canvas.entity(terrain).despawn();
    canvas.expect_crossing(|at, slack| one_coat_if(distance_to(&ZIGZAG, at) + slack < 0.75));
}

#[test]
fn a_heightmap_stands_in_for_a_mesh() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(60));
    let terrain = spawn_hills(&mut canvas, &hills);
    let height =
        |at: Vec2| hills.surface_at(at.clamp(hills.area().min, hills.area().max)).unwrap().0;
    let heightmap = canvas.spawn(PathHeightmap::from_fn(hills.area(), hills.cells + 1, height));
    let path = canvas.spawn((zigzag(), DrapeOn(heightmap)));
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.check(|ray, slack| on_route(hills.cast(ray), slack));

    take_warnings("draped");
    canvas.entity(heightmap).get_mut::<PathHeightmap>().unwrap().heights.pop();
    canvas.step();
    let mut gpu_only = hills.mesh();
    gpu_only.asset_usage = RenderAssetUsages::RENDER_WORLD;
    let gpu_only = canvas.spawn_mesh(gpu_only, unlit(NOTHING), ChildOf(terrain));
    canvas.entity(path).insert(DrapeOn(gpu_only));
    offscreen::settle(&mut canvas.app).unwrap();
    let warnings = take_warnings("draped");
    assert!(
        matches!(&warnings[..], [first, second] if first.contains("3720 heights") && second.contains("MAIN_WORLD")),
        "{warnings:?}"
    );
}

#[test]
fn it_lies_on_a_gltf_that_loads_later() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(12));
    // The file has Z up and its node turns it, as many exporters do.
    let mesh = hills
        .mesh()
        .rotated_by(Quat::from_rotation_arc(Vec3::Y, Vec3::Z))
        .with_duplicated_vertices();
    let positions = mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap();
    let (bytes, count) = (positions.get_bytes().to_vec(), positions.len());
    let gltf = serde_json::json!({
        "asset": { "version": "2.0" },
        "scenes": [{ "nodes": [0] }],
        "nodes": [{ "mesh": 0, "rotation": Quat::from_rotation_arc(Vec3::Z, Vec3::Y).to_array() }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "material": 0 }] }],
        "materials": [{ "pbrMetallicRoughness": { "baseColorFactor": [0, 0, 0, 1] } }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "count": count, "type": "VEC3", "min": [-12, -12, -2], "max": [12, 12, 2] }],
        "bufferViews": [{ "buffer": 0, "byteLength": bytes.len() }],
        "buffers": [{ "uri": "hills.bin", "byteLength": bytes.len() }],
    });
    // A game would have these from Bevy's `reflect_auto_register` feature.
    canvas.app.register_type::<(
        Transform,
        GlobalTransform,
        TransformTreeChanged,
        Visibility,
        InheritedVisibility,
        ViewVisibility,
    )>();
    canvas
        .app
        .register_type::<(Name, ChildOf, Children, Mesh3d, MeshMaterial3d<StandardMaterial>)>();
    canvas.app.register_type::<(Aabb, VisibilityClass, GltfSceneName)>();
    let files = canvas.app.world().resource::<EmbeddedAssetRegistry>();
    files.insert_asset("hills.bin".into(), "hills.bin".as_ref(), bytes);
    files.insert_asset("hills.gltf".into(), "hills.gltf".as_ref(), gltf.to_string().into_bytes());
    let scene = canvas.app.world().load_asset("embedded://hills.gltf#Scene0");
    let terrain = canvas.spawn(WorldAssetRoot(scene));
    canvas.spawn((zigzag(), DrapeOn(terrain)));
    for _ in (0..2000).take_while(|_| {
        canvas.step();
        !canvas.entity(terrain).contains::<Children>()
    }) {}
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.check(|ray, slack| on_route(hills.cast(ray), slack));
}

#[test]
fn a_compressed_mesh_is_draped_on_as_any_other() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(30));
    let mesh = hills.mesh().compressed_mesh(&MeshCompressionArgs::regular()).unwrap();
    assert!(mesh.attribute(Mesh::ATTRIBUTE_POSITION).unwrap().as_float3().is_none());
    let terrain = canvas.spawn_mesh(mesh, unlit(NOTHING), Transform::IDENTITY);
    canvas.spawn((red(&CORNER, 2.0), DrapeOn(terrain)));
    offscreen::settle(&mut canvas.app).unwrap();
    expect_on(&mut canvas, &hills, |at| one_coat_if(distance_to(&CORNER, at) < 1.0));
}

#[test]
fn a_path_stays_on_a_disabled_terrain_while_others_come_and_go() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(20));
    let spawn_draped = |canvas: &mut Canvas, hills: &Hills, x: f32| {
        let placing = Transform::from_xyz(x, 0.0, 0.0);
        let terrain = canvas.spawn_mesh(hills.mesh(), unlit(NOTHING), placing);
        canvas.spawn((zigzag(), placing, DrapeOn(terrain)));
        offscreen::settle(&mut canvas.app).unwrap();
        terrain
    };
    let own = spawn_draped(&mut canvas, &hills, 0.0);
    let larger = spawn_draped(&mut canvas, &Hills::rolling(60), 900.0);
    canvas.entity(own).insert(Disabled);
    canvas.entity(larger).despawn();
    spawn_draped(&mut canvas, &Hills::rolling(30), 900.0);
    canvas.entity(own).remove::<Disabled>();
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.check(|ray, slack| on_route(hills.cast(ray), slack));
}
