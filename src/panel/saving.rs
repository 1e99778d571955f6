//! The Save button. It writes a loaded file's paths back to that file, and other paths to a new one.

use std::path::{Path, PathBuf};

use bevy::{asset::AssetPath, prelude::*};
use bevy_egui::egui;

use crate::{
    PathFile, PathFileRoot, WidePath,
    file::root::{SavedAs, SpawnedFromFile},
};

const NEW_FILE: &str = "saved.paths.json";

#[derive(Resource)]
pub(super) struct AssetFolder(PathBuf);

impl AssetFolder {
    /// `file_path` is that of the game's `AssetPlugin`.
    pub fn of(file_path: Option<String>) -> Self {
        let folder = PathBuf::from(file_path.unwrap_or_default());
        #[cfg(not(target_family = "wasm"))]
        let folder = bevy::asset::io::file::FileAssetReader::get_base_path().join(folder);
        Self(folder)
    }
}

#[derive(Default)]
pub(super) struct Saver {
    /// Another name to save under, within the asset folder.
    typed_name: String,
    outcome: Option<Result<String, String>>,
    /// The file that this panel last wrote or warned of.
    #[cfg(not(target_family = "wasm"))]
    may_replace: Option<Sighting>,
}

/// A file, what it held, and the root whose paths were being saved to it.
#[cfg(not(target_family = "wasm"))]
#[derive(PartialEq)]
struct Sighting(PathBuf, Vec<u8>, Option<Entity>);

#[cfg(not(target_family = "wasm"))]
impl Sighting {
    /// Whether it had the same paths as `file`, however they were laid out.
    fn holds(&self, file: &PathFile) -> bool {
        let tidied = || str::from_utf8(&self.1).ok()?.parse::<PathFile>().ok()?.to_text().ok();
        file.to_text().is_ok_and(|text| tidied() == Some(text))
    }
}

type Failure = Box<dyn core::error::Error>;

/// The file that the selected path came from or, with none selected, the first that was loaded.
pub(super) fn root_of(world: &mut World, selected: Option<Entity>) -> Option<Entity> {
    match selected {
        Some(path) => file_root(world, path),
        None => world
            .query_filtered::<Entity, With<PathFileRoot>>()
            .iter(world)
            .min_by_key(|root| root.index_u32()),
    }
}

fn file_root(world: &World, path: Entity) -> Option<Entity> {
    world.get::<SpawnedFromFile>(path).and(world.get(path)).map(ChildOf::parent)
}

fn handle_of(world: &World, root: Option<Entity>) -> Option<Handle<PathFile>> {
    Some(world.get::<PathFileRoot>(root?)?.0.clone())
}

fn own_name(world: &World, root: Option<Entity>) -> AssetPath<'static> {
    handle_of(world, root).and_then(|handle| handle.path().cloned()).unwrap_or(NEW_FILE.into())
}

impl Saver {
    /// `paths` are all that the panel lists.
    pub fn save(&mut self, world: &mut World, paths: &[Entity], selected: Option<Entity>) {
        let root = root_of(world, selected);
        let name = match self.typed_name.trim() {
            "" => own_name(world, root),
            typed => AssetPath::from_path_buf(
                format!("{}.paths.json", typed.trim_end_matches(".paths.json")).into(),
            ),
        };
        self.outcome = Some(match self.save_as(&name, world, root, paths) {
            Ok(1) => Ok(format!("Saved 1 path in {name}")),
            Ok(count) => Ok(format!("Saved {count} paths in {name}")),
            Err(cause) => Err(format!("{name} is not saved: {cause}")),
        });
    }

    pub fn show_outcome(&self, ui: &mut egui::Ui) {
        let text = match &self.outcome {
            Some(Ok(report)) => egui::RichText::new(report).weak(),
            Some(Err(failure)) => egui::RichText::new(failure).color(ui.visuals().error_fg_color),
            None => return,
        };
        ui.scope(|ui| {
            ui.set_max_width(280.0);
            ui.label(text);
        });
    }

    pub fn show_name(&mut self, ui: &mut egui::Ui, world: &mut World, selected: Option<Entity>) {
        let root = root_of(world, selected);
        ui.add(
            egui::TextEdit::singleline(&mut self.typed_name)
                .hint_text(own_name(world, root).to_string()),
        );
        ui.weak("Type another name to save a copy.");
    }

    /// Returns how many paths it saved.
    fn save_as(
        &mut self,
        name: &AssetPath,
        world: &mut World,
        root: Option<Entity>,
        paths: &[Entity],
    ) -> Result<usize, Failure> {
        if name.source().as_str().is_some() {
            return Err("it is not in the asset folder. Type a name under File".into());
        }
        // A root's children include those that are disabled, which no list shows.
        let candidates =
            root.and_then(|root| world.get::<Children>(root)).map_or(paths, |children| children);
        let is_own = |&path: &Entity| {
            world.get::<WidePath>(path).is_some() && file_root(world, path) == root
        };
        let own: Vec<Entity> = candidates.iter().copied().filter(is_own).collect();
        let mut file = PathFile::from_world(world, own.iter().copied())?;
        let handle = handle_of(world, root);
        let loaded =
            handle.as_ref().and_then(|handle| world.resource::<Assets<PathFile>>().get(handle));
        file.credit = loaded.and_then(|loaded| loaded.credit.clone());

        let is_own_file = *name == own_name(world, root);
        let target = world.resource::<AssetFolder>().0.join(name.path());
        let text = file.to_text()?;
        self.write(&text, &target, root, loaded.filter(|_| is_own_file))?;
        if let Some((root, handle)) = root.zip(handle).filter(|_| is_own_file) {
            // With no file watcher, the next root to use the asset would bring the old paths back.
            world.entity_mut(root).insert(SavedAs(text));
            world.resource_mut::<Assets<PathFile>>().insert(&handle, file)?;
        }
        Ok(own.len())
    }

    /// A file that holds anything but what was `loaded` is someone's work, so that takes two clicks.
    #[cfg(not(target_family = "wasm"))]
    fn write(
        &mut self,
        text: &str,
        target: &Path,
        root: Option<Entity>,
        loaded: Option<&PathFile>,
    ) -> Result<(), Failure> {
        if let Ok(bytes) = std::fs::read(target) {
            let on_disk = Sighting(target.into(), bytes, root);
            if self.may_replace.as_ref() != Some(&on_disk)
                && loaded.is_none_or(|loaded| !on_disk.holds(loaded))
            {
                self.may_replace = Some(on_disk);
                return Err(
                    "it holds something other than what was loaded. Save again to replace it"
                        .into(),
                );
            }
        }
        crate::file::save::replace_file(target, text)?;
        self.may_replace = Some(Sighting(target.into(), text.into(), root));
        Ok(())
    }

    /// A page cannot write files, so it downloads one.
    #[cfg(target_family = "wasm")]
    fn write(
        &mut self,
        text: &str,
        target: &Path,
        _: Option<Entity>,
        _: Option<&PathFile>,
    ) -> Result<(), Failure> {
        use web_sys::{
            Blob, HtmlAnchorElement, Url,
            js_sys::Array,
            wasm_bindgen::{JsCast, JsValue},
        };
        let download = || {
            let document =
                web_sys::window().and_then(|window| window.document()).ok_or("there is no page")?;
            let link: HtmlAnchorElement = document.create_element("a")?.dyn_into()?;
            link.set_href(&Url::create_object_url_with_blob(&Blob::new_with_str_sequence(
                &Array::of1(&text.into()),
            )?)?);
            link.set_download(&target.file_name().unwrap_or_default().to_string_lossy());
            link.click();
            Url::revoke_object_url(&link.href())
        };
        download().map_err(|cause: JsValue| format!("{cause:?}").into())
    }
}
