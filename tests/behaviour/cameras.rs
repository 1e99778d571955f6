//! Flat and draped paths under every kind of camera, and among other translucent things.

use bevy::{
    anti_alias::taa::TemporalAntiAliasing,
    camera::{Hdr, Viewport},
    core_pipeline::{oit::OrderIndependentTransparencySettings, prepass::*},
    pbr::{DefaultOpaqueRendererMethod, ScreenSpaceAmbientOcclusion, ScreenSpaceTransmission},
    post_process::bloom::Bloom,
    prelude::*,
    render::settings::RenderCreation,
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, hills::*, offscreen, shapes::*};

const GROUND: LinearRgba = LinearRgba::GREEN;
const PAINTED_GROUND: LinearRgba = LinearRgba::rgb(0.5, 0.5, 0.0);
const ON_THE_PLAIN: [Vec2; 3] = [vec2(-9.0, 3.0), vec2(-4.0, 3.0), vec2(-7.0, -4.0)];
const OVER_THE_HILLS: [Vec2; 3] = [vec2(-3.0, -4.0), vec2(8.0, -2.0), vec2(2.0, 4.0)];

/// A plain in the west with a flat path on it, and hills in the east with a draped one.
fn landscape(configure: impl FnOnce(&mut App)) -> (Canvas, Hills) {
    let mut canvas = Canvas::with(RenderCreation::default(), configure);
    let hills = Hills::new(UVec2::splat(80), Vec2::splat(80.0), |_, at| {
        at.x.clamp(0.0, 1.0) * (0.6 * at.x).sin() * (0.5 * at.y).cos()
    });
    let terrain = canvas.spawn_mesh(hills.mesh(), unlit(GROUND), Transform::IDENTITY);
    canvas.spawn(WidePath::new(ON_THE_PLAIN).with_width(2.0).with_color(HALF_RED));
    canvas.spawn((
        WidePath::new(OVER_THE_HILLS).with_width(2.0).with_color(HALF_RED),
        DrapeOn(terrain),
    ));
    offscreen::settle(&mut canvas.app).unwrap();
    (canvas, hills)
}

fn colour_of(hills: &Hills, ray: Ray3d) -> LinearRgba {
    let at = hills.cast(ray).unwrap().xz();
    if distance_to(&ON_THE_PLAIN, at).min(distance_to(&OVER_THE_HILLS, at)) < 1.0 {
        PAINTED_GROUND
    } else {
        GROUND
    }
}

#[test]
fn settings_can_be_switched_while_running() {
    let (mut canvas, hills) = landscape(|_| {});
    let switches: [(&str, Edit); 11] = [
        ("4× MSAA", |_| {}),
        ("depth prepass", |camera| _ = camera.insert(DepthPrepass)),
        ("no MSAA", |camera| _ = camera.insert(Msaa::Off)),
        ("normal prepass", |camera| _ = camera.insert(NormalPrepass)),
        ("motion prepass", |camera| _ = camera.insert(MotionVectorPrepass)),
        ("SSAO", |camera| _ = camera.insert(ScreenSpaceAmbientOcclusion::default())),
        ("HDR and bloom", |camera| {
            _ = camera.insert((Hdr, Bloom { intensity: 0.01, ..Bloom::NATURAL }))
        }),
        ("OIT", |camera| {
            _ = camera
                .remove::<(Hdr, Bloom)>()
                .insert(OrderIndependentTransparencySettings::default())
        }),
        ("orthographic", |camera| _ = camera.insert(Canvas::orthographic())),
        ("4× MSAA again", |camera| {
            camera
                .remove::<(
                    OrderIndependentTransparencySettings,
                    ScreenSpaceAmbientOcclusion,
                    MotionVectorPrepass,
                    NormalPrepass,
                    DepthPrepass,
                )>()
                .insert(Msaa::Sample4);
        }),
        ("a viewport", |camera| {
            let viewport = Viewport {
                physical_position: uvec2(30, 20),
                physical_size: uvec2(200, 120),
                ..default()
            };
            camera
                .insert((Camera { viewport: Some(viewport), ..default() }, Projection::default()));
        }),
    ];
    for (name, switch) in switches {
        println!("{name}");
        switch(&mut canvas.entity(canvas.camera));
        offscreen::settle(&mut canvas.app).unwrap();
        canvas.expect_rays(|ray| colour_of(&hills, ray));
    }
}

#[test]
fn deferred_rendering_and_a_second_camera() {
    let (mut canvas, hills) =
        landscape(|app| _ = app.insert_resource(DefaultOpaqueRendererMethod::deferred()));
    let deferred = || (Msaa::Off, DepthPrepass, DeferredPrepass);
    canvas.set_camera(deferred());
    let first = (canvas.camera, canvas.target.clone());
    canvas.target = offscreen::target(&mut canvas.app, SIZE);
    canvas.camera = canvas.spawn((offscreen::camera(&canvas.target), deferred()));
    canvas.set_camera(Transform::from_xyz(-9.0, 16.0, -6.0).looking_at(Vec3::ZERO, Vec3::Y));
    canvas.expect_rays(|ray| colour_of(&hills, ray));
    (canvas.camera, canvas.target) = first;
    canvas.expect_rays(|ray| colour_of(&hills, ray));
}

#[test]
fn fog_lies_on_a_path_as_on_the_ground() {
    let (mut canvas, hills) = landscape(|_| {});
    canvas.set_camera(DistanceFog {
        color: LinearRgba::BLUE.into(),
        falloff: FogFalloff::Linear { start: 10.0, end: 30.0 },
        ..default()
    });
    let eye = canvas.entity(canvas.camera).get::<Transform>().unwrap().translation;
    canvas.expect_rays(|ray| {
        let fog = (hills.cast(ray).unwrap().distance(eye) - 10.0) / 20.0;
        colour_of(&hills, ray).mix(&LinearRgba::BLUE, fog.clamp(0.0, 1.0))
    });
}

#[test]
fn taa_with_a_moving_camera_leaves_no_smear() {
    let (mut canvas, hills) = landscape(|_| {});
    canvas.set_camera((Msaa::Off, TemporalAntiAliasing::default()));
    let raised = |canvas: &mut Canvas, thing: Entity| {
        let frames =
            (0..=24).map(|frame| Transform::from_xyz(0.25 * (frame - 24) as f32, 15.0, 9.0));
        for eye in frames.map(|eye| eye.looking_to(vec3(0.0, -15.0, -9.0), Vec3::Y)) {
            canvas.entity(canvas.camera).insert(eye);
            canvas.step();
        }
        let picture = canvas.picture();
        let errors = grid(UVec2::ZERO..SIZE).map(|pixel| {
            let ray = canvas.ray(pixel.as_vec2() + 0.5);
            let is_covered = canvas.app.world().get::<Transform>(thing).is_some()
                && in_box(ground_point(ray, 4.0).unwrap(), [-1.0, -2.0], [1.0, 6.0]);
            let blue = colour_in(&picture, pixel).blue;
            (blue - if is_covered { 0.5 } else { 0.0 }).abs()
        });
        let error: f32 = errors.sum();
        canvas.entity(thing).despawn();
        (picture, error)
    };

    let nothing = canvas.spawn(());
    let (picture, _) = raised(&mut canvas, nothing);
    let mut judged = 0;
    for pixel in grid(UVec2::splat(3)..SIZE - 3) {
        let expected = |pixel: UVec2| colour_of(&hills, canvas.ray(pixel.as_vec2() + 0.5));
        let (want, got) = (expected(pixel), colour_in(&picture, pixel));
        let is_right = want.to_vec3().distance(got.to_vec3()) < 0.04;
        assert!(
            is_right || grid(pixel - 2..pixel + 3).any(|near| expected(near) != want),
            "{pixel} is {got:?}"
        );
        judged += usize::from(is_right && want == PAINTED_GROUND);
    }
    assert!(judged > 2000, "{judged}");

    let mesh = canvas.spawn_mesh(
        Plane3d::new(Vec3::Y, vec2(1.0, 4.0)),
        unlit(HALF_BLUE),
        Transform::from_xyz(0.0, 4.0, 2.0),
    );
    let (_, mesh_error) = raised(&mut canvas, mesh);
    let path =
        WidePath::new([vec2(0.0, -2.0), vec2(0.0, 6.0)]).with_width(2.0).with_cap(PathCap::Butt);
    let path = canvas.spawn(path.with_height(4.0).with_color(HALF_BLUE));
    let (_, path_error) = raised(&mut canvas, path);
    println!("a raised path is off by {path_error}, and a mesh by {mesh_error}");
    assert!(path_error < 1.25 * mesh_error, "{path_error} against {mesh_error}");
}

#[test]
fn water_shows_through_a_route_and_covers_a_sunken_one_and_smoke_covers_both() {
    let mut canvas = Canvas::new();
    let half_green = LinearRgba::GREEN.with_alpha(0.5);
    canvas.spawn_mesh(
        Plane3d::new(Vec3::Y, Vec2::splat(60.0)),
        unlit(HALF_BLUE),
        Transform::from_xyz(0.0, 0.0, 5.0),
    );
    // The smoke's middle is farther off than the water's, so Bevy alone would draw it first.
    canvas.spawn_mesh(
        Cuboid::new(2.0, 1.0, 60.0),
        unlit(half_green),
        Transform::from_xyz(0.0, 2.0, -5.0),
    );
    let sunken = LINE.map(|point| point + Vec2::Y * 3.0);
    canvas.spawn(WidePath::new(LINE).with_width(2.0).with_color(HALF_RED));
    canvas.spawn(WidePath::new(sunken).with_width(2.0).with_height(-1.0).with_color(HALF_RED));
    offscreen::settle(&mut canvas.app).unwrap();
    canvas.expect_rays(|ray| {
        let at = |height| ground_point(ray, height).unwrap();
        let paints = [
            (distance_to(&sunken, at(-1.0)) < 1.0, HALF_RED),
            (true, HALF_BLUE),
            (distance_to(&LINE, at(0.0)) < 1.0, HALF_RED),
            (at(2.5).x.abs() < 1.0, half_green),
        ];
        paints
            .into_iter()
            .filter(|&(covers, _)| covers)
            .fold(NOTHING, |under, (_, paint)| (under + paint) * 0.5)
    });
}

#[test]
fn blended_water_and_glass_that_refract_cover_the_paths_beneath_them() {
    let mut canvas = Canvas::with(RenderCreation::default(), |_| {});
    canvas.set_camera(ScreenSpaceTransmission::default());
    let sunken = LINE.map(|point| point + Vec2::Y * 3.0);
    canvas.spawn(red(&LINE, 2.0));
    canvas.spawn(red(&sunken, 2.0).with_height(-1.0));
    // Unlit, it is drawn in the transmissive pass and yet has a colour that the test knows.
    let refracting = || StandardMaterial { specular_transmission: 0.5, ..unlit(HALF_BLUE) };
    let blend = |paints: [(bool, LinearRgba); 3]| {
        let covering = paints.into_iter().filter(|&(covers, _)| covers);
        covering.fold(NOTHING, |under, (_, paint)| (under + paint) * 0.5)
    };
    let paths = |ray| {
        let at = |height| ground_point(ray, height).unwrap();
        [distance_to(&sunken, at(-1.0)), distance_to(&LINE, at(0.0))].map(|to| (to < 1.0, HALF_RED))
    };

    let water = canvas.spawn_mesh(Plane3d::new(Vec3::Y, Vec2::splat(60.0)), refracting(), ());
    canvas.expect_rays(|ray| blend([paths(ray)[0], (true, HALF_BLUE), paths(ray)[1]]));
    canvas.entity(water).despawn();
    canvas.spawn_mesh(
        Cuboid::new(2.0, 1.0, 60.0),
        refracting(),
        Transform::from_xyz(0.0, 2.0, 0.0),
    );
    canvas.expect_rays(|ray| {
        let is_under_glass = ground_point(ray, 2.5).unwrap().x.abs() < 1.0;
        blend([paths(ray)[0], paths(ray)[1], (is_under_glass, HALF_BLUE)])
    });
}
