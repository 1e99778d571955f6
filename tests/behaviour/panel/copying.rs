//! "Copy as Rust".

use bevy::ecs::system::RunSystemOnce;

use super::*;

/// The fixture is compiled here, so copying gives code that compiles and spawns the same path.
#[test]
fn the_copied_code_is_the_code_that_spawned_the_path() {
    let (mut canvas, first) = with_panel(false);
    canvas.entity(first).despawn();
    let spawn = |mut commands: Commands, assets: Res<AssetServer>| _ = include!("copied.rs.txt");
    canvas.app.world_mut().run_system_once(spawn).unwrap();
    canvas.pass_time(0.3);
    press(&mut canvas, "Copy as Rust");
    let expected = format!("{};\n", include_str!("copied.rs.txt").trim_end());
    assert_eq!(canvas.app.world().resource::<Output>().copied, expected);
}
