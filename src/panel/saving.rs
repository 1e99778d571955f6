//! Saving. A loaded file's paths go back to that file, and chosen other paths to a new one.

mod review;
mod roots;
#[cfg_attr(not(target_family = "wasm"), path = "saving/disk.rs")]
#[cfg_attr(target_family = "wasm", path = "saving/download.rs")]
mod writer;

use std::path::PathBuf;

use bevy::{
    asset::{AssetPath, LoadState},
    ecs::entity::EntityHashSet,
    prelude::*,
};
use bevy_egui::egui;

use super::history::History;
use crate::{
    NotInPathPanel, PathFile, PathFileRoot,
    file::root::{LoadedFromFile, SavedAs, Showing},
};
use review::{Answer, Destination, Review};
use roots::{file_root, has_unsaved, own_name, paths_of};

const ENDING: &str = ".paths.json";

type Failure = Box<dyn core::error::Error>;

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
    review: Option<Review>,
    from_code: Option<SavedFromCode>,
    /// The files that the last save wrote.
    written: Vec<Written>,
}

/// The last save of paths that were spawned in code.
struct SavedFromCode {
    name: AssetPath<'static>,
    paths: EntityHashSet,
    file: PathFile,
}

struct Written {
    name: AssetPath<'static>,
    path_count: usize,
    /// Whether the game already loads it.
    is_loaded: bool,
}

impl Saver {
    /// `paths` are all that the panel lists.
    pub fn open_review(
        &mut self,
        world: &mut World,
        paths: &[Entity],
        selected: Option<Entity>,
        history: &History,
    ) {
        let from_code = match &self.from_code {
            Some(saved) => (saved.name.to_string(), saved.paths.clone()),
            None => (unused_name(world), default()),
        };
        self.review = Some(Review::new(world, (paths, selected), history, from_code));
        self.written.clear();
    }

    /// Shows the review, if one is open, and returns whether it was. It stays open after a failure.
    pub fn show_review(
        &mut self,
        context: &egui::Context,
        world: &mut World,
        paths: &[Entity],
        history: &mut History,
    ) -> bool {
        let Some(mut review) = self.review.take() else { return false };
        let is_over = match review.show(context, world, paths, history) {
            Some(Answer::Write) => self.write_chosen(&mut review, world, paths, history),
            Some(Answer::Cancel) => true,
            None => false,
        };
        self.review = (!is_over).then_some(review);
        true
    }

    pub fn show_outcome(&self, ui: &mut egui::Ui) {
        for Written { name, path_count, is_loaded } in &self.written {
            ui.label(format!("Saved {} in {name}", counted(*path_count)));
            if !is_loaded {
                let code =
                    format!("commands.spawn(PathFileRoot(assets.load({:?})));", name.to_string());
                ui.horizontal(|ui| {
                    ui.label("To load it:");
                    ui.small_button("Copy").clicked().then(|| ui.ctx().copy_text(code.clone()));
                });
                ui.add(egui::Label::new(egui::RichText::new(code).monospace().small()).wrap());
            }
        }
    }

    /// Returns whether every chosen file was written.
    fn write_chosen(
        &mut self,
        review: &mut Review,
        world: &mut World,
        paths: &[Entity],
        history: &mut History,
    ) -> bool {
        for destination in
            review.destinations.iter_mut().filter(|destination| destination.is_chosen)
        {
            let mut own = paths_of(world, destination.root, paths);
            own.retain(|path| destination.root.is_some() || review.from_code.contains(path));
            let written = match self.write(destination, &own, world, history) {
                Ok(written) => written,
                Err(cause) => {
                    destination.failure =
                        Some(format!("{} is not saved: {cause}", destination.name.trim()));
                    continue;
                }
            };
            match destination.root {
                // Its children include the paths that were deleted.
                Some(root) if written.is_loaded => {
                    history.mark_saved(world.get::<Children>(root).map_or(&[], |all| all))
                }
                Some(_) => {}
                None => history.mark_saved(&own),
            }
            (destination.is_chosen, destination.failure) = (false, None);
            self.written.push(written);
        }
        !review.destinations.iter().any(|destination| destination.is_chosen)
    }

    fn write(
        &mut self,
        destination: &mut Destination,
        paths: &[Entity],
        world: &mut World,
        history: &History,
    ) -> Result<Written, Failure> {
        let own_name = destination.root.and_then(|root| own_name(world, root));
        let name = match own_name.clone().filter(|own| own.to_string() == destination.name) {
            Some(own) if own.source().as_str().is_none() => own,
            _ => typed_name(&destination.name)?,
        };
        let is_own_file = own_name.as_ref() == Some(&name);
        // Every root of a file reloads when it is written.
        let would_lose = |root| !is_own_file || has_unsaved(world, root, history);
        let is_taken = roots_of(world, &name)
            .into_iter()
            .any(|root| Some(root) != destination.root && would_lose(root));
        if is_taken || self.written.iter().any(|written| written.name == name) {
            return Err("other paths in the game belong to that file. Type another name".into());
        }
        let handle = destination
            .root
            .and_then(|root| world.get::<PathFileRoot>(root))
            .map(|root| root.0.clone());
        let loaded =
            handle.as_ref().map(|handle| loaded_file(world, handle, is_own_file)).transpose()?;
        if loaded.is_none() && paths.is_empty() {
            return Err("no path is chosen".into());
        }

        let mut file = PathFile::from_world(world, paths.iter().copied())?;
        file.credit = loaded.and_then(|loaded| loaded.credit.clone());
        let expected = match destination.root {
            Some(root) => {
                loaded.filter(|_| is_own_file && world.get::<LoadedFromFile>(root).is_some())
            }
            None => {
                self.from_code.as_ref().filter(|saved| saved.name == name).map(|saved| &saved.file)
            }
        };
        let (text, place) = (file.to_text()?, world.resource::<AssetFolder>().0.join(name.path()));
        destination.writer.write(&text, &place, expected)?;
        match destination.root.zip(handle) {
            // With no file watcher, the next root to use the asset would bring the old paths back.
            Some((root, handle)) if is_own_file => {
                world.entity_mut(root).insert(SavedAs(text));
                world.resource_mut::<Assets<PathFile>>().insert(&handle, file)?;
            }
            Some(_) => {}
            None => {
                let paths = paths.iter().copied().collect();
                self.from_code = Some(SavedFromCode { name: name.clone(), paths, file });
            }
        }
        Ok(Written { name, path_count: paths.len(), is_loaded: is_own_file })
    }
}

fn roots_of(world: &World, name: &AssetPath) -> Vec<Entity> {
    let Some(mut roots) = world.try_query::<(Entity, &PathFileRoot)>() else { return Vec::new() };
    roots
        .iter(world)
        .filter(|(_, root)| root.0.path() == Some(name))
        .map(|(root, _)| root)
        .collect()
}

/// A name for a new file, which no root has.
fn unused_name(world: &World) -> String {
    let numbers = [String::new()].into_iter().chain((2..).map(|number: u32| number.to_string()));
    let mut names = numbers.map(|number| format!("saved{number}{ENDING}"));
    names.find(|name| roots_of(world, &AssetPath::parse(name)).is_empty()).unwrap_or_default()
}

/// The asset behind a root. A file that failed to load, or to reload, holds work that is not on screen.
fn loaded_file<'a>(
    world: &'a World,
    handle: &Handle<PathFile>,
    is_to_be_replaced: bool,
) -> Result<&'a PathFile, Failure> {
    let file = world.resource::<Assets<PathFile>>().get(handle);
    match world.resource::<AssetServer>().load_state(handle) {
        LoadState::Failed(cause) if is_to_be_replaced || file.is_none() => {
            Err(format!("it did not load. {cause}").into())
        }
        _ => file.ok_or("it has not loaded yet".into()),
    }
}

/// A typed name as a path file within the asset folder.
fn typed_name(typed: &str) -> Result<AssetPath<'static>, Failure> {
    let typed = typed.trim().replace('\\', "/");
    let stem = typed.strip_suffix(ENDING).or(typed.strip_suffix(".json")).unwrap_or(&typed);
    // A colon starts a drive or an asset source, and a hash a label.
    if stem.split('/').any(|part| matches!(part, "" | "." | "..")) || stem.contains([':', '#']) {
        return Err(
            "the name must stay within the asset folder, as levels/roads.paths.json does".into()
        );
    }
    Ok(AssetPath::from_path_buf(format!("{stem}{ENDING}").into()))
}

fn counted(paths: usize) -> String {
    if paths == 1 { "1 path".into() } else { format!("{paths} paths") }
}

/// The file that a new path joins: that of the path that it is modelled on, or with no paths at all
/// the first that has loaded.
pub(super) fn root_to_draw_in(world: &mut World, model: Option<Entity>) -> Option<Entity> {
    let mut roots = world.query_filtered::<Entity, (With<Showing>, Without<NotInPathPanel>)>();
    model.map_or_else(
        || roots.iter(world).min_by_key(|root| root.index_u32()),
        |path| file_root(world, path),
    )
}
