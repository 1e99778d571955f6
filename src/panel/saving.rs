//! The Save button. It writes a loaded file's paths back to that file, and other paths to a new one.

use std::path::{Path, PathBuf};

use bevy::prelude::*;
use bevy_egui::egui;

use crate::{
    PathFile, PathFileRoot,
    file::{SavedAs, SpawnedFromFile},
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
    /// The file that this panel last wrote or warned of, and what it then held.
    #[cfg(not(target_family = "wasm"))]
    may_replace: Option<(PathBuf, Vec<u8>)>,
}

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

fn own_name(world: &World, root: Option<Entity>) -> &Path {
    let handle = root.and_then(|root| world.get::<PathFileRoot>(root));
    handle.and_then(|root| root.0.path()).map_or(NEW_FILE.as_ref(), |name| name.path())
}

impl Saver {
    pub fn show_button(
        &mut self,
        ui: &mut egui::Ui,
        world: &mut World,
        paths: &[Entity],
        selected: Option<Entity>,
    ) {
        let key = ui.input_mut(|input| input.consume_key(egui::Modifiers::COMMAND, egui::Key::S));
        if ui.button("Save").on_hover_text("Ctrl+S").clicked() || key {
            let root = root_of(world, selected);
            let name = match self.typed_name.trim() {
                "" => own_name(world, root).to_owned(),
                typed if typed.ends_with(".paths.json") => typed.into(),
                typed => format!("{typed}.paths.json").into(),
            };
            let outcome = self.save(world, root, paths, &name);
            self.outcome = Some(
                outcome
                    .map(|count| format!("Saved {count} in {}", name.display()))
                    .map_err(|cause| format!("{} is not saved: {cause}", name.display())),
            );
        }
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
                .hint_text(own_name(world, root).to_string_lossy()),
        );
        ui.weak("Type another name to save a copy.");
    }

    /// Returns how many paths it saved, in words.
    fn save(
        &mut self,
        world: &mut World,
        root: Option<Entity>,
        paths: &[Entity],
        name: &Path,
    ) -> Result<String, Box<dyn core::error::Error>> {
        let own: Vec<Entity> =
            paths.iter().copied().filter(|&path| file_root(world, path) == root).collect();
        let mut file = PathFile::from_world(world, own.iter().copied())?;
        let loaded = root.and_then(|root| {
            world.resource::<Assets<PathFile>>().get(&world.get::<PathFileRoot>(root)?.0)
        });
        file.credit = loaded.and_then(|loaded| loaded.credit.clone());

        let target = world.resource::<AssetFolder>().0.join(name);
        let is_own_file = name == own_name(world, root);
        let saved = root.and_then(|root| world.get::<SavedAs>(root)).map(|saved| saved.0.clone());
        let known_texts = [loaded.map(PathFile::to_text).transpose()?, saved]
            .map(|text| text.filter(|_| is_own_file));
        self.write(&file, &target, &known_texts)?;
        if let Some(root) = root.filter(|_| is_own_file) {
            world.entity_mut(root).insert(SavedAs(file.to_text()?));
        }
        Ok(if own.len() == 1 { "1 path".into() } else { format!("{} paths", own.len()) })
    }

    /// A file that holds anything but one of `known_texts` is someone's work, so that takes two clicks.
    #[cfg(not(target_family = "wasm"))]
    fn write(
        &mut self,
        file: &PathFile,
        target: &Path,
        known_texts: &[Option<String>],
    ) -> Result<(), Box<dyn core::error::Error>> {
        if let Ok(bytes) = std::fs::read(target) {
            let as_text = str::from_utf8(&bytes)
                .ok()
                .and_then(|text| text.parse::<PathFile>().ok()?.to_text().ok());
            let on_disk = Some((target.into(), bytes));
            if self.may_replace != on_disk && (as_text.is_none() || !known_texts.contains(&as_text))
            {
                self.may_replace = on_disk;
                return Err(
                    "it holds something other than what was loaded. Save again to replace it"
                        .into(),
                );
            }
        }
        file.save(target)?;
        self.may_replace = Some((target.into(), file.to_text()?.into()));
        Ok(())
    }

    /// A page cannot write files, so it downloads one.
    #[cfg(target_family = "wasm")]
    fn write(
        &mut self,
        file: &PathFile,
        target: &Path,
        _: &[Option<String>],
    ) -> Result<(), Box<dyn core::error::Error>> {
        use web_sys::{
            Blob, HtmlAnchorElement, Url,
            js_sys::Array,
            wasm_bindgen::{JsCast, JsValue},
        };
        let text = file.to_text()?;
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
