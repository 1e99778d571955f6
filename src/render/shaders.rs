//! Embeds the shaders, so that a game copies no assets.

use bevy::{prelude::*, shader::ShaderImport};

use super::layout;
use crate::material::{FRAGMENT_SHADER, VERTEX_SHADER};

/// Keeps the importable modules alive.
#[derive(Resource)]
struct ShaderModules(#[expect(dead_code, reason = "only held")] Vec<Handle<Shader>>);

/// The module `bevy_wide_path::NAME`. Bevy's own macros would put this crate's folders in its name.
macro_rules! module {
    ($name:literal) => {
        module!($name, include_str!(concat!("shaders/", $name, ".wesl")))
    };
    ($name:literal, $source:expr) => {
        Shader::from_wesl($source, concat!("embedded://bevy_wide_path/", $name, ".wesl"))
    };
}

pub(super) fn plugin(app: &mut App) {
    let modules = [
        module!("layout", layout::constants_wesl()),
        module!("fields", layout::fields_wesl()),
        module!("tables"),
        module!("projection"),
        module!("range"),
        module!("joint"),
        module!("quads"),
        module!("discs"),
        module!("drape"),
        module!("sdf"),
        module!("looks"),
        module!("light"),
        module!("paint"),
    ];
    let modules = modules.map(|module| app.world_mut().add_asset(module));
    app.insert_resource(ShaderModules(modules.into()))
        .add_systems(Update, add_entry_points.run_if(is_time_for_entry_points));
}

/// Bevy's modules load in the background, and compiling a shader before them logs a warning.
fn is_time_for_entry_points(shaders: Res<Assets<Shader>>, server: Res<AssetServer>) -> bool {
    let is_loading = |import: &ShaderImport| {
        let ShaderImport::Custom(module) = import else { return false };
        let file = server.get_path_id(format!("embedded://{}.wesl", module.replace("::", "/")));
        file.is_some_and(|file| server.load_state(file).is_loading())
    };
    !shaders.contains(&VERTEX_SHADER)
        && !shaders.iter().flat_map(|(_, shader)| &shader.imports).any(is_loading)
}

fn add_entry_points(mut shaders: ResMut<Assets<Shader>>) -> Result {
    shaders.insert(&VERTEX_SHADER, module!("vertex"))?;
    Ok(shaders.insert(&FRAGMENT_SHADER, module!("fragment"))?)
}
