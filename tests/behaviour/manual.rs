//! The manual's Rust is compiled: each snippet stands here too, and a test holds the two together.

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

#[rustfmt::skip]
#[allow(unused, reason = "it is only compiled")]
fn guide(stroke: &mut WidePath, route: &[Vec2]) {
    stroke.width = 2.0; // also height, color, layer, closed, join, miter_limit, cap
    stroke.set_points(route); // any iterator of Vec2 or Vec3, by value or by reference
    stroke.push(vec2(8.0, 0.0)); // these three rebuild only the chunk that they touch
    stroke.set_point(1, vec2(4.0, 1.0));
    stroke.pop_front();
}

#[rustfmt::skip]
#[allow(unused, reason = "it is only compiled")]
fn looks(mut path: EntityCommands, assets: &AssetServer) {
    path.insert(PathTrim::new(1.5, 9.0));
    path.insert(PathFade { start: 8.0, end: 0.0 });
    path.insert((PathMotion::comet(6.0, 6.0).with_looping(true), PathFade { start: 6.0, end: 0.0 }));
    path.insert(PathDashes::new([1.0, 0.5]).with_speed(1.0));
    path.insert(PathDashes::dots(1.2).with_speed(1.0));
    path.insert(PathChevrons { spacing: 1.0, speed: 1.0, color: Color::WHITE });
    path.insert(PathImage::new(assets.load("stripes.png"), 0.8));
    path.insert(PathWidths(vec![0.2, 1.8, 1.0, 2.0, 0.3]));
    path.insert(PathColors([0.0, 45.0, 140.0, 210.0, 270.0].map(|hue| Color::hsl(hue, 1.0, 0.6)).into()));
    path.insert(PathColorChange { at: 7.5, color: Color::srgb(1.0, 0.3, 0.2) });
    path.insert(PathOutline::new(0.18, Color::WHITE));
    path.insert(PathFeather(0.7));
    path.insert(PathMinPixels(3.0));
    path.insert(PathMarks { start: Some(PathMark::RING), end: Some(PathMark::ARROW) });
    path.insert(PathWaypoints { radius: 0.5, phases: vec![0.0, 0.2, 0.4, 0.6, 0.8], ..default() });
}

#[rustfmt::skip]
#[allow(unused, reason = "it is only compiled")]
fn terrain(mut commands: Commands, mut path: EntityCommands, meshes: &mut Assets<Mesh>, terrain: Entity) {
    commands.spawn((WidePath::new([vec2(-40.0, 20.0), vec2(30.0, -10.0)]), DrapeOn(terrain)));
    let area = Rect::new(-50.0, -50.0, 50.0, 50.0);
    commands.entity(terrain).insert(PathHeightmap::from_fn(area, uvec2(101, 101), |at| (at.x / 9.0).sin()));
    path.insert((PathLit { perceptual_roughness: 0.9, ..default() }, PathSeeThrough(0.5)));
    let torus = meshes.add(WidePath::circle(2.0).with_width(1.4).tube().sides(48));
}

#[rustfmt::skip]
#[allow(unused, reason = "it is only compiled")]
#[cfg(feature = "picking")]
fn playing((mut commands, world, measures): (Commands, &World, PathMeasures), entity: Entity, (route, car, progress): ([Vec2; 4], Vec3, f32)) -> Result {
    let spline = CubicCardinalSpline::new_catmull_rom(route).to_curve()?;
    WidePath::from_curve(spline, 0.01); // any Bevy curve, to within a tolerance
    WidePath::new(route).smoothed(0.01); // a curve through the points
    WidePath::new(route).rounded(0.5); // corners rounded to a radius
    WidePath::new(route).simplified(0.1); // fewer points
    WidePath::circle(4.0);
    WidePath::arc(4.0, 0.0, 1.5);
    WidePath::rectangle(vec2(8.0, 4.0));
    let route = measures.get(entity).ok_or("it has no path")?;
    let ahead = route.at(progress + 5.0);
    let nearest = route.nearest(car);
    let on_this_leg = route.nearest_around(car, progress, 10.0);
    let posts: Vec<Vec3> = WidePath::circle(4.0).samples(20)?.collect();
    commands
        .spawn(FollowPath::new(entity, 2.0).with_erasing(true))
        .observe(|arrival: On<PathArrival>, mut commands: Commands| commands.entity(arrival.path).despawn());
    commands.entity(entity).observe(|click: On<PointerClick>| {
        if let Some(spot) = click.hit.extra_as::<PathSpot>() {
            info!("{} along", spot.distance);
        }
    });
    bevy_wide_path::PathFile::from_world(world, [entity])?.save("assets/roads.paths.json")?;
    Ok(())
}

#[rustfmt::skip]
#[allow(unused, reason = "it is only compiled")]
#[cfg(feature = "egui")]
fn panel(app: &mut App) {
    app.insert_resource(WidePathPanel { edit_in_scene: true, ..default() });
}

#[test]
fn every_snippet_of_the_manual_is_compiled_here() {
    let bare = |code: &str| code.split_whitespace().collect::<String>();
    let (compiled, mut count) = (bare(include_str!("manual.rs")), 0);
    for page in std::fs::read_dir("docs")
        .unwrap()
        .map(|entry| entry.unwrap().path())
        .filter(|page| page.is_file())
    {
        for after_fence in std::fs::read_to_string(&page).unwrap().split("```rust").skip(1) {
            let snippet = after_fence.split("```").next().unwrap();
            assert!(compiled.contains(&bare(snippet)), "{} has {snippet}", page.display());
            count += 1;
        }
    }
    assert!(count > 20, "only {count} snippets were found");
}
