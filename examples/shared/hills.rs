//! Generated hills, with a valley that runs from north to south.

use bevy::{mesh::VertexAttributeValues, prelude::*};

pub const SKY: Color = Color::srgb(0.66, 0.78, 0.9);

pub fn height(at: Vec2) -> f32 {
    let wave = |frequency: f32, angle: f32| {
        let turned = Vec2::from_angle(angle).rotate(at) * frequency;
        turned.x.sin() * turned.y.cos()
    };
    let from_the_river = (at.x - 6.0 * (at.y / 17.0).sin()) / 9.0;
    let hills = 6.5 + 4.5 * wave(0.07, 0.4) + 1.5 * wave(0.19, 2.0) + 0.35 * wave(0.5, 1.0);
    hills.lerp(-2.0, (-from_the_river * from_the_river).exp())
}

/// Spawns the hills, their river and the sun. Returns the hills.
pub fn spawn(
    commands: &mut Commands,
    meshes: &mut Assets<Mesh>,
    materials: &mut Assets<StandardMaterial>,
) -> Entity {
    let mut mesh = Plane3d::new(Vec3::Y, Vec2::splat(120.0)).mesh().subdivisions(255).build();
    let mut colors = Vec::new();
    if let Some(VertexAttributeValues::Float32x3(positions)) =
        mesh.attribute_mut(Mesh::ATTRIBUTE_POSITION)
    {
        for [x, y, z] in positions {
            *y = height(vec2(*x, *z));
            let grass = Srgba::rgb(0.25, 0.42, 0.2).mix(&Srgba::rgb(0.55, 0.58, 0.33), *y / 12.0);
            colors.push(
                LinearRgba::from(Srgba::rgb(0.7, 0.64, 0.46).mix(&grass, y.clamp(0.0, 1.0)))
                    .to_f32_array(),
            );
        }
    }
    let mesh =
        mesh.with_inserted_attribute(Mesh::ATTRIBUTE_COLOR, colors).with_computed_smooth_normals();

    commands.insert_resource(ClearColor(SKY));
    commands.insert_resource(GlobalAmbientLight { brightness: 700.0, ..default() });
    commands.spawn((
        DirectionalLight { illuminance: 5000.0, shadow_maps_enabled: true, ..default() },
        Transform::from_xyz(-5.0, 3.0, -2.0).looking_at(Vec3::ZERO, Vec3::Y),
    ));
    commands.spawn((
        Mesh3d(meshes.add(Plane3d::new(Vec3::Y, vec2(24.0, 120.0)))),
        MeshMaterial3d(materials.add(Color::srgba(0.1, 0.35, 0.6, 0.7))),
        bevy::light::NotShadowCaster,
    ));
    let earth = StandardMaterial { perceptual_roughness: 1.0, reflectance: 0.1, ..default() };
    commands.spawn((Mesh3d(meshes.add(mesh)), MeshMaterial3d(materials.add(earth)))).id()
}

pub fn haze() -> DistanceFog {
    DistanceFog { color: SKY, falloff: FogFalloff::Linear { start: 90.0, end: 200.0 }, ..default() }
}
