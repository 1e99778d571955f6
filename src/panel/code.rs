//! "Copy as Rust": the code that spawns a path as it has been tuned.

use bevy::{
    prelude::*,
    reflect::{ReflectRef, enums::VariantType},
};

use crate::prelude::*;

/// The most components in one tuple that Bevy takes as a bundle.
const MOST_IN_A_TUPLE: usize = 15;

/// A statement for a system with `commands: Commands`, and `assets: Res<AssetServer>` for an image.
pub(super) fn spawning(world: &World, path: Entity) -> String {
    let entity = world.entity(path);
    let mut components: Vec<String> = entity.get().map(stroke).into_iter().collect();
    // Debug escapes a string just as a literal needs.
    components.extend(entity.get::<Name>().map(|name| format!("Name::new({:?})", name.as_str())));
    components.extend(
        entity.get().filter(|&&own: &&Transform| own != default()).map(|own| expression(own)),
    );
    components.extend(looks(world, entity));

    let lines = |indent: &str, components: &[String]| -> String {
        components.iter().map(|component| format!("{indent}{component},\n")).collect()
    };
    let (first, rest) = components.split_at(components.len().min(MOST_IN_A_TUPLE - 1));
    let rest = if rest.is_empty() {
        String::new()
    } else {
        format!("    (\n{}    ),\n", lines("        ", rest))
    };
    format!("commands.spawn((\n{}{rest}));\n", lines("    ", first))
}

fn stroke(path: &WidePath) -> String {
    let is_flat = path.points().iter().all(|point| point.y == 0.0);
    let points: Vec<String> = path
        .points()
        .iter()
        .map(|point| if is_flat { expression(&point.xz()) } else { expression(point) })
        .collect();
    let mut code = match &points[..] {
        [] => "WidePath::default()".into(),
        points => format!("WidePath::new([{}])", points.join(", ")),
    };
    for ((name, value), (_, default)) in path.iter_fields().zip(WidePath::default().iter_fields()) {
        if name != "points" && value.reflect_partial_eq(default) != Some(true) {
            code += &format!("\n        .with_{name}({})", expression(value));
        }
    }
    code
}

/// Every component of the entity that is one of the crate's looks, by name.
fn looks(world: &World, entity: EntityRef) -> Vec<String> {
    let registry = world.resource::<AppTypeRegistry>().read();
    let looks = registry.iter_with_data::<ReflectComponent>().filter(|(registration, _)| {
        registration.type_info().type_path().starts_with("bevy_wide_path::looks::")
    });
    let looks = looks.filter_map(|(_, component)| component.reflect(entity));
    // A motion is copied at its start, and brings its own trim.
    let mut looks: Vec<String> = (looks
        .filter(|look| !(look.is::<PathTrim>() && entity.contains::<PathMotion>())))
    .map(|look| match look.downcast_ref::<PathMotion>() {
        Some(&motion) => expression(&motion.rewound()),
        None => expression(look),
    })
    .collect();
    looks.sort();
    looks
}

/// The expression for a value whose types are in Bevy's prelude or this crate's.
fn expression(value: &dyn PartialReflect) -> String {
    if let Some(code) = special_expression(value) {
        return code;
    }
    let name = value.reflect_type_ident().unwrap_or_default();
    let listed = |values: Vec<&dyn PartialReflect>| {
        values.into_iter().map(expression).collect::<Vec<_>>().join(", ")
    };
    let keyed = |fields: Vec<(&str, &dyn PartialReflect)>| {
        let fields = fields.into_iter().map(|(key, value)| format!("{key}: {}", expression(value)));
        fields.collect::<Vec<_>>().join(", ")
    };
    match value.reflect_ref() {
        ReflectRef::Struct(fields) => {
            format!("{name} {{ {} }}", keyed(fields.iter_fields().collect()))
        }
        ReflectRef::TupleStruct(fields) => {
            format!("{name}({})", listed(fields.iter_fields().collect()))
        }
        ReflectRef::List(items) => format!("vec![{}]", listed(items.iter().collect())),
        ReflectRef::Enum(choice) => {
            let variant = format!("{name}::{}", choice.variant_name()).replace("Option::", "");
            let fields =
                choice.iter_fields().map(|field| (field.name().unwrap_or_default(), field.value()));
            match choice.variant_type() {
                VariantType::Unit => variant,
                VariantType::Tuple => {
                    format!("{variant}({})", listed(fields.map(|(_, value)| value).collect()))
                }
                VariantType::Struct => format!("{variant} {{ {} }}", keyed(fields.collect())),
            }
        }
        _ => format!("{value:?}"),
    }
}

/// The values that are not written out field by field.
fn special_expression(value: &dyn PartialReflect) -> Option<String> {
    let call = |function: &str, numbers: &[f32]| {
        format!(
            "{function}({})",
            numbers.iter().copied().map(number).collect::<Vec<_>>().join(", ")
        )
    };
    let value = value.try_as_reflect()?;
    let color = |color: &Color| match color {
        Color::Srgba(srgba) => call("Color::srgba", &srgba.to_f32_array()),
        _ => call("Color::linear_rgba", &color.to_linear().to_f32_array()),
    };
    let image = |image: &Handle<Image>| {
        image
            .path()
            .map_or("default()".into(), |file| format!("assets.load({:?})", file.to_string()))
    };
    (value.downcast_ref().copied().map(number))
        .or_else(|| value.downcast_ref().map(|point: &Vec2| call("vec2", &point.to_array())))
        .or_else(|| value.downcast_ref().map(|point: &Vec3| call("vec3", &point.to_array())))
        .or_else(|| {
            value.downcast_ref().map(|turn: &Quat| call("Quat::from_xyzw", &turn.to_array()))
        })
        .or_else(|| value.downcast_ref().map(color))
        .or_else(|| value.downcast_ref().map(image))
}

fn number(number: f32) -> String {
    match number {
        f32::MAX => "f32::MAX".into(),
        f32::INFINITY => "f32::INFINITY".into(),
        f32::NEG_INFINITY => "f32::NEG_INFINITY".into(),
        _ if number.is_nan() => "f32::NAN".into(),
        _ => format!("{number:?}"),
    }
}
