//! The one list of looks. Their exports, reflection, queries, shader flags, shader fields and file
//! keys are all made from it.

/// Calls a macro with every look, as `name: module::Component`. The name is also the look's key in a
/// path file, and the start of its names in shaders.
macro_rules! with_looks {
    ($callback:ident) => {
        $callback! {
            // A path file holds these as they are, after the others. A new look goes here.
            [
                lit: world::PathLit,
                see_through: world::PathSeeThrough,
            ]
            // These too, but each in its own place among the keys, so that a file saves as it was.
            [
                color_change: along::PathColorChange,
                fade: along::PathFade,
                chevrons: pattern::PathChevrons,
                outline: across::PathOutline,
                feather: across::PathFeather,
                min_pixels: across::PathMinPixels,
                waypoints: marks::PathWaypoints,
            ]
            // These have forms of their own there.
            [
                widths: along::PathWidths,
                colors: along::PathColors,
                dashes: pattern::PathDashes,
                image: pattern::PathImage,
                marks: marks::PathMarks,
            ]
        }
    };
}

pub(crate) use with_looks;

macro_rules! export {
    ($([$($name:ident: $module:ident::$look:ident,)*])*) => {
        pub(crate) mod components {
            $($(pub use crate::looks::$module::$look;)*)*
        }

        pub(crate) fn register_types(app: &mut bevy::app::App) {
            $($(app.register_type::<components::$look>();)*)*
        }
    };
}

with_looks!(export);
