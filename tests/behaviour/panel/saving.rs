//! The panel writes only what it has shown, and replaces no one's work unasked.

use std::fs;

use bevy::ecs::entity_disabling::Disabled;
use bevy_wide_path::PathFile;
use serde_json::Value;
use tempfile::TempDir;

use super::*;

const ROADS: &str = "roads.paths.json";
const NEW_FILE: &str = "saved.paths.json";

/// A game whose asset folder is `assets` within the returned one.
struct Game {
    canvas: Canvas,
    path: Entity,
    folder: TempDir,
}

impl Game {
    fn new() -> Self {
        let folder = tempfile::tempdir().unwrap();
        let file_path = folder.path().join("assets").to_str().unwrap().to_owned();
        fs::create_dir(&file_path).unwrap();
        let assets =
            AssetPlugin { file_path, watch_for_changes_override: Some(false), ..default() };
        let (canvas, path) = with_panel_and(false, assets);
        Self { canvas, path, folder }
    }

    fn file(&self, name: &str) -> std::path::PathBuf {
        self.folder.path().join("assets").join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.file(name)).unwrap()
    }

    /// Spawns the root of a file with this text, and waits until that loads or fails.
    fn load(&mut self, text: &str) -> (Entity, Handle<PathFile>) {
        fs::write(self.file(ROADS), text).unwrap();
        let server = self.canvas.app.world().resource::<AssetServer>().clone();
        let handle = server.load(ROADS);
        let root = self.canvas.spawn(PathFileRoot(handle.clone()));
        (0..5000)
            .find(|_| (self.canvas.step(), !server.load_state(&handle).is_loading()).1)
            .unwrap();
        (root, handle)
    }

    /// Presses a button, and returns all that then shows.
    #[track_caller]
    fn press(&mut self, label: &str) -> String {
        press(&mut self.canvas, label);
        page(&mut self.canvas)
    }

    fn rename(&mut self, old: &str, new: &str) {
        let field = find(&mut self.canvas, old);
        retype(&mut self.canvas, field, new);
    }
}

#[test]
fn a_drawn_path_is_saved_and_no_other_work_is_lost() {
    let mut game = Game::new();
    let file = game.file("mine.paths.json");
    game.canvas.entity(game.path).despawn();
    game.press("Edit in scene");
    game.press("Draw");
    for point in CORNER.map(|point| on_screen(&mut game.canvas, point)) {
        click(&mut game.canvas, point);
    }
    game.press("Save…");
    game.rename(NEW_FILE, "mine");

    fs::create_dir(&file).unwrap();
    assert!(game.press("Write").contains("is not saved"));
    fs::remove_dir(&file).unwrap();
    fs::write(&file, "notes").unwrap();
    assert!(game.press("Write").contains("Write again to replace it"));
    assert_eq!(fs::read_to_string(&file).unwrap(), "notes");
    fs::write(&file, "later notes").unwrap();
    game.press("Cancel");
    ctrl(&mut game.canvas, egui::Key::S);
    game.rename(NEW_FILE, "mine");
    game.press("Write");
    assert_eq!(fs::read_to_string(&file).unwrap(), "later notes");
    assert!(game.press("Write").contains("Saved 1 path"));
    let saved: Value = serde_json::from_slice(&fs::read(&file).unwrap()).unwrap();
    let points: Vec<[f32; 2]> =
        serde_json::from_value(saved["paths"][0]["points"].clone()).unwrap();
    assert_eq!(
        points.into_iter().map(|point| Vec2::from(point).round()).collect::<Vec<_>>(),
        CORNER
    );
}

#[test]
fn held_keys_replace_no_ones_file() {
    let mut game = Game::new();
    fs::write(game.file(NEW_FILE), "notes").unwrap();
    feed(&mut game.canvas, [egui::Event::PointerMoved(BACKGROUND)]);
    feed(&mut game.canvas, vec![key(egui::Key::S, egui::Modifiers::COMMAND, true); 4]);
    feed(&mut game.canvas, vec![key(egui::Key::Enter, default(), true); 4]);
    assert!(page(&mut game.canvas).contains("Write again to replace it"));
    assert_eq!(game.read(NEW_FILE), "notes");
}

#[test]
fn a_new_file_holds_the_chosen_paths_and_the_panel_says_how_to_load_it() {
    let mut game = Game::new();
    game.canvas.entity(game.path).insert(Name::new("Road"));
    game.canvas.spawn((WidePath::new(LINE), Name::new("Order")));
    game.canvas.spawn((WidePath::new(SQUARE), Name::new("Ring"), NotInPathPanel));
    settings(&mut game.canvas).selected = Some(game.path);
    slide(&mut game.canvas, "Width", 270.0);
    let names = |game: &Game| {
        let saved: Value = serde_json::from_str(&game.read(NEW_FILE)).unwrap();
        saved["paths"]
            .as_array()
            .unwrap()
            .iter()
            .map(|path| path["name"].clone())
            .collect::<Vec<_>>()
    };

    let review = game.press("Save…");
    let shown = ["1 path to", NEW_FILE, "Road *", "Order", "(unsaved)"];
    assert!(shown.iter().all(|text| review.contains(text)) && !review.contains("Ring"), "{review}");
    assert!(!game.file(NEW_FILE).exists());
    let after = game.press("Write");
    assert!(after.contains(r#"commands.spawn(PathFileRoot(assets.load("saved.paths.json")));"#));
    assert!(!after.contains("unsaved") && !after.contains('*'), "{after}");
    assert_eq!(names(&game), ["Road"]);

    assert!(game.press("Undo").contains("Road *"));
    assert!(!game.press("Redo").contains("unsaved"));
    game.press("Select all");
    game.press("Save…");
    game.press("Order");
    game.press("Write");
    assert_eq!(names(&game), ["Road", "Order"]);
}

#[test]
fn saving_a_loaded_file_keeps_its_unlisted_paths_and_their_entities_and_updates_the_asset() {
    let mut game = Game::new();
    let (root, handle) = game.load(
        r#"{"credit": "me", "paths": [{"points": [[1, 2]]}, {"points": [[3, 4]]}, {"points": [[5, 6]]}]}"#,
    );
    let paths = game.canvas.entity(root).get::<Children>().unwrap().to_vec();
    game.canvas.entity(paths[0]).insert(Disabled);
    game.canvas.path(paths[1]).width = 7.0;
    game.canvas.entity(paths[2]).insert(NotInPathPanel);
    assert!(game.press("Save…").contains("3 paths to"));
    game.press("Write");

    let saved = game.read(ROADS);
    let parts = ["me", "[[1.0,2.0]]", r#""width":7.0"#, "[[5.0,6.0]]"];
    assert!(parts.iter().all(|part| saved.contains(part)), "{saved}");
    let assets = game.canvas.app.world().resource::<Assets<PathFile>>();
    assert_eq!(assets.get(&handle).unwrap().to_text().unwrap(), saved);
    assert_eq!(game.canvas.entity(root).get::<Children>().unwrap().to_vec(), paths);
    assert!(!game.file(NEW_FILE).exists());
}

#[test]
fn a_file_that_failed_to_load_is_never_replaced() {
    let (mut game, text) = (Game::new(), r#"{"paths": [{"points": [[1, 2]], "widht": 2}]}"#);
    game.load(text);
    game.press("Save…");
    for _ in 0..3 {
        let shown = game.press("Write");
        assert!(shown.contains("did not load") && shown.contains("widht"), "{shown}");
        assert_eq!(game.read(ROADS), text);
    }
}

#[test]
fn a_name_that_leaves_the_asset_folder_is_refused() {
    let mut game = Game::new();
    let outside = game.folder.path().join("x").to_str().unwrap().to_owned();
    for name in ["../x", "a/../../x", "..\\x", "C:x", &outside] {
        game.press("Save…");
        game.rename(NEW_FILE, name);
        assert!(game.press("Write").contains("must stay within the asset folder"), "{name}");
        game.press("Cancel");
    }
    assert_eq!(
        [game.folder.path(), &game.file("")].map(|folder| fs::read_dir(folder).unwrap().count()),
        [1, 0]
    );
    game.press("Save…");
    game.rename(NEW_FILE, "levels/one.json");
    game.press("Write");
    assert!(game.file("levels/one.paths.json").exists());
}

#[test]
fn comments_take_a_second_write_and_a_cancelled_warning_is_given_again() {
    let (mut game, text) = (Game::new(), "// Keep left\n[{\"points\": [[1, 2]]}]");
    game.load(text);
    for answer in ["Cancel", "Write"] {
        game.press("Save…");
        assert!(game.press("Write").contains("it has comments"));
        assert_eq!(game.read(ROADS), text);
        game.press(answer);
    }
    assert!(!game.read(ROADS).contains("Keep left"));
}

#[test]
fn no_paths_are_written_over_those_of_another_root() {
    let (mut game, text) = (Game::new(), r#"[{"points": [[1, 2]]}]"#);
    let (_, handle) = game.load(text);
    settings(&mut game.canvas).selected = Some(game.path);
    game.press("Save…");
    game.rename(NEW_FILE, "roads");
    (0..2).for_each(|_| assert!(game.press("Write").contains("belong to that file")));
    game.press("Cancel");

    game.canvas.entity(game.path).despawn();
    game.canvas.spawn(PathFileRoot(handle));
    slide(&mut game.canvas, "Width", 270.0);
    game.press("Save…");
    assert_eq!(game.press("Write").matches("belong to that file").count(), 2);
    assert_eq!(game.read(ROADS), text);
}
