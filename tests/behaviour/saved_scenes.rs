//! Paths in Bevy's own scenes: saved and loaded by reflection, and written in `bsn!`.

use bevy::{prelude::*, world_serialization::serde::WorldDeserializer};
use bevy_wide_path::{PathFile, prelude::*};
use serde::de::DeserializeSeed;

use crate::{canvas::*, offscreen, shapes::*};

/// Saves entities as text, despawns them, and loads the text.
fn save_and_load(canvas: &mut Canvas, entities: &[Entity]) {
    let world = canvas.app.world_mut();
    let registry = world.resource::<AppTypeRegistry>().clone();
    let type_registry = &registry.read();
    let scene = DynamicWorldBuilder::from_world(world, type_registry)
        .extract_entities(entities.iter().copied());
    let text = scene.build().serialize(type_registry).unwrap();
    entities.iter().for_each(|&entity| _ = world.try_despawn(entity));

    let load_from_path = &mut world.resource::<AssetServer>().clone();
    let mut text = ron::Deserializer::from_str(&text).unwrap();
    let scene = WorldDeserializer { type_registry, load_from_path }.deserialize(&mut text).unwrap();
    scene.write_to_world_with(world, &mut default(), type_registry).unwrap();
}

fn canvas() -> Canvas {
    Canvas::with(Canvas::webgl2(), |app| _ = app.register_type::<(Transform, ChildOf, Children)>())
}

#[test]
fn crossing_paths_keep_their_order_and_lie_above_older_ones_and_below_later_ones() {
    let mut canvas = canvas();
    let dot = |x: f32, color| WidePath::new([vec2(x, 0.0)]).with_width(5.0).with_color(color);
    // A scene is in the order of its entities, so it holds the later path first.
    let mut entities = [(); 2].map(|()| canvas.spawn(()));
    entities.sort();
    let [upper, lower] = entities;
    canvas.entity(lower).insert(dot(-1.0, LinearRgba::RED));
    canvas.entity(upper).insert(dot(1.0, LinearRgba::BLUE));
    canvas.spawn(dot(-3.0, LinearRgba::GREEN));
    canvas.step();
    save_and_load(&mut canvas, &[upper, lower]);
    canvas.step();
    canvas.spawn(dot(3.0, LinearRgba::WHITE));
    let topmost_first = [
        (3.0, LinearRgba::WHITE),
        (1.0, LinearRgba::BLUE),
        (-1.0, LinearRgba::RED),
        (-3.0, LinearRgba::GREEN),
    ];
    canvas.expect(|at| {
        let top = topmost_first.iter().find(|(x, _)| at.distance(vec2(*x, 0.0)) < 2.5);
        top.map_or(NOTHING, |&(_, color)| color)
    });
}

#[test]
fn a_files_paths_come_back_once_and_as_they_were() {
    let mut canvas = canvas();
    let file: Handle<PathFile> = canvas.app.world().load_asset("playground.paths.json");
    let root = canvas.spawn(PathFileRoot(file.clone()));
    (0..5000).find(|_| (canvas.step(), canvas.entity(root).contains::<Children>()).1).unwrap();
    let mut entities = canvas.entity(root).get::<Children>().unwrap().to_vec();
    canvas.path(entities[0]).width = 2.0;
    offscreen::settle(&mut canvas.app).unwrap();
    let (count, before) = (entities.len(), canvas.picture().data);

    entities.push(root);
    save_and_load(&mut canvas, &entities);
    offscreen::settle(&mut canvas.app).unwrap();
    let world = canvas.app.world_mut();
    assert_eq!(world.query::<&WidePath>().iter(world).count(), count);
    assert!(canvas.picture().data == before);
}

#[test]
fn every_component_can_be_written_in_bsn() {
    let mut canvas = Canvas::blind();
    let terrain = canvas.spawn(());
    let world = canvas.app.world_mut();
    let path = world.spawn_scene(bsn! {
        WidePath::new(LINE)
        WidePath { width: 2.0 }
        NotInPathPanel
        PathTrim { from: 1.0 }
        PathFade { start: 1.0 }
        PathMotion { speed: 2.0 }
        PathWidths(vec![1.0, 2.0])
        PathColors(vec![Color::WHITE; 2])
        PathColorChange { at: 1.0 }
        PathOutline { width: 0.2 }
        PathFeather(0.1)
        PathMinPixels(3.0)
        PathDashes { speed: 1.0 }
        PathChevrons { spacing: 1.0 }
        PathImage { image: "stripes.png" }
        PathMarks { end: {Some(PathMark::ARROW)} }
        PathWaypoints { radius: 0.5 }
        PathLit
        PathSeeThrough
        PathMaterial
        DrapeOn(terrain)
    });
    let path = path.unwrap().id();
    let stripes = world.load_asset("stripes.png");
    assert_eq!(world.get(path), Some(&PathImage::new(stripes, 1.0)));
    assert_eq!(world.get(path), Some(&WidePath::new(LINE).with_width(2.0)));

    let others = world.spawn_scene(bsn! {
        FollowPath { path: path, speed: 2.0 }
        PathFileRoot("playground.paths.json")
        PathHeightmap { columns: 2 }
    });
    assert_eq!(others.unwrap().get(), Some(&FollowPath::new(path, 2.0)));
}
