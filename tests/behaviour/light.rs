//! A lit path looks like a `StandardMaterial` in its place.

use bevy::{
    core_pipeline::tonemapping::{DebandDither, Tonemapping},
    mesh::MeshCompressionArgs,
    prelude::*,
    render::{settings::RenderCreation, view::ColorGrading},
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, hills::*, offscreen};

const PAINT: Color = Color::srgb(0.8, 0.5, 0.3);
const SURFACE: PathLit = PathLit { perceptual_roughness: 0.6, reflectance: 0.4 };

fn lit_canvas(device: RenderCreation) -> Canvas {
    let mut canvas = Canvas::with(device, |_| {});
    canvas.app.insert_resource(GlobalAmbientLight { brightness: 300.0, ..default() });
    let sun = DirectionalLight { illuminance: 2000.0, shadow_maps_enabled: true, ..default() };
    canvas.spawn((sun, Transform::from_xyz(4.0, 5.0, 1.0).looking_at(Vec3::ZERO, Vec3::Y)));
    canvas.spawn((
        PointLight { intensity: 300_000.0, color: Color::srgb(0.3, 0.5, 1.0), ..default() },
        Transform::from_xyz(5.0, 5.0, 0.0),
    ));
    canvas.spawn_mesh(
        Cuboid::new(4.0, 0.2, 4.0),
        StandardMaterial::default(),
        Transform::from_xyz(6.0, 12.0, 2.0),
    );
    canvas
}

/// Compares the picture of `mesh` with that of a path which covers it, in light and in shadow.
fn compare(canvas: &mut Canvas, mesh: Mesh, path: impl FnOnce(&mut EntityWorldMut, Entity)) {
    let material = StandardMaterial {
        perceptual_roughness: SURFACE.perceptual_roughness,
        reflectance: SURFACE.reflectance,
        ..PAINT.into()
    };
    let ground = canvas.spawn_mesh(mesh, material, Transform::IDENTITY);
    let wanted = canvas.picture();
    let green = canvas.app.world_mut().add_asset(unlit(LinearRgba::GREEN));
    canvas.entity(ground).insert(MeshMaterial3d::<StandardMaterial>(green));
    let entity = canvas.spawn(SURFACE);
    path(&mut canvas.entity(entity), ground);
    offscreen::settle(&mut canvas.app).unwrap();
    let got = canvas.picture();

    let colour = |picture: &Image, at: UVec2| colour_in(picture, at).to_vec3();
    let (mut judged, mut worst) = ([0; 2], 0.0_f32);
    for pixel in grid(uvec2(40, 40)..SIZE - uvec2(40, 30)) {
        let want = colour(&wanted, pixel);
        // A shadow's edge may fall a little to one side.
        if grid(pixel - 2..pixel + 3)
            .all(|near| colour(&wanted, near).distance(want) < 0.2 * want.length())
        {
            judged[usize::from(want.x < 0.2)] += 1;
            // In shadow, one step of eight bits is over 2%, so a few pixels are summed.
            let [got, want]: [Vec3; 2] = [&got, &wanted]
                .map(|picture| grid(pixel - 1..pixel + 2).map(|near| colour(picture, near)).sum());
            worst = worst.max(got.distance(want) / want.length());
        }
    }
    println!("{judged:?} pixels in light and in shadow differ by {:.2}% at most", worst * 100.0);
    assert!(
        judged[0] > 3000 && judged[1] > 300 && worst < 0.02,
        "{judged:?} pixels, off by up to {worst}"
    );
    [ground, entity].into_iter().for_each(|entity| canvas.entity(entity).despawn());
}

#[test]
fn flat_sloped_and_draped_paths_take_light_and_shadow() {
    for device in [RenderCreation::default(), Canvas::webgl2()] {
        let mut canvas = lit_canvas(device);
        let wide = |grade: f32| {
            WidePath::new([-20.0, 0.0, 20.0].map(|x| vec3(x, grade * x, 0.0)))
                .with_width(30.0)
                .with_color(PAINT)
        };
        for grade in [0.0, -0.2] {
            let plane = Plane3d::new(vec3(-grade, 1.0, 0.0), Vec2::splat(15.0));
            compare(&mut canvas, plane.into(), |path, _| _ = path.insert(wide(grade)));
        }
        let hills = Hills::new(UVec2::splat(40), Vec2::splat(30.0), |_, at| {
            0.5 * (0.5 * at.x).sin() * (0.4 * at.y).cos()
        });
        for compression in [MeshCompressionArgs::none(), MeshCompressionArgs::regular()] {
            let mesh = hills.mesh().compressed_mesh(&compression).unwrap();
            compare(&mut canvas, mesh, |path, ground| {
                _ = path.insert((wide(0.0), DrapeOn(ground)))
            });
        }
    }
}

#[test]
fn a_path_is_unlit_unless_it_asks() {
    let mut canvas = lit_canvas(Canvas::webgl2());
    canvas.spawn(WidePath::new([Vec2::ZERO]).with_width(10.0).with_color(HALF_RED));
    canvas.expect(|at| one_coat_if(at.length() < 5.0));
}

#[test]
fn tonemapping_grading_and_dither_treat_a_path_as_they_do_a_mesh() {
    let (mut canvas, glow) = (Canvas::new(), LinearRgba::rgb(1.6, 0.4, 0.1));
    let west = Transform::from_xyz(-5.0, 0.0, 0.0);
    canvas.spawn_mesh(Plane3d::new(Vec3::Y, Vec2::splat(5.0)), unlit(glow), west);
    canvas.spawn(WidePath::new([vec2(5.0, 0.0)]).with_width(10.0).with_color(glow));
    let mut grading = ColorGrading::default();
    (grading.global.exposure, grading.global.post_saturation) = (-0.7, 0.8);

    let mut means = Vec::new();
    for tonemapping in
        [Tonemapping::None, Tonemapping::Linear, Tonemapping::Reinhard, Tonemapping::TonyMcMapface]
    {
        canvas.set_camera((tonemapping, grading.clone(), DebandDither::Enabled));
        let picture = canvas.picture();
        let [mesh, path] = [60, 160].map(|left| {
            let pixels = grid(uvec2(left, 70)..uvec2(left + 20, 90));
            pixels.map(|pixel| colour_in(&picture, pixel).to_vec3()).collect::<Vec<_>>()
        });
        let is_dithered = |pixels: &[Vec3]| pixels.iter().any(|&pixel| pixel != pixels[0]);
        assert_eq!([&mesh[..], &path].map(is_dithered), [tonemapping != Tonemapping::None; 2]);
        let [mesh, path] = [mesh, path].map(|pixels| pixels.iter().sum::<Vec3>() / 400.0);
        assert!(mesh.distance(path) < 0.002, "{tonemapping:?}: {path}, not {mesh}");
        assert!(means.iter().all(|&other| path.distance(other) > 0.01), "{tonemapping:?}");
        means.push(path);
    }
}
