//! The lines as gizmos: immediate, and retained in one asset or many.

use bevy::prelude::*;

use super::Spawned;
use crate::game::{Change, Game, Line, on_ground};

fn gizmo_lines(game: &Game) -> GizmoLineConfig {
    GizmoLineConfig { width: game.width_in_pixels, joints: GizmoLineJoint::Round(4), ..default() }
}

fn add_gizmo<C: GizmoConfigGroup>(
    buffer: &mut bevy::gizmos::gizmos::GizmoBuffer<C, ()>,
    line: &Line,
    change: Change,
    offset: Vec3,
) {
    if change == Change::Breathe {
        let flat =
            Isometry3d::new(on_ground(line.points()[0]), Quat::from_rotation_arc(Vec3::Z, Vec3::Y));
        buffer.circle(flat, line.dot_radius() / 2.0, line.color).resolution(4);
    } else {
        buffer.linestrip(
            line.shown(change).iter().map(|&point| on_ground(point) + offset),
            line.color,
        );
    }
}

pub fn configure_gizmos(game: Res<Game>, mut store: ResMut<GizmoConfigStore>) {
    store.config_mut::<DefaultGizmoConfigGroup>().0.line = gizmo_lines(&game);
}

pub fn immediate_gizmos(game: Res<Game>, mut gizmos: Gizmos) {
    game.lines.iter().for_each(|line| add_gizmo(&mut gizmos, line, game.change, line.offset));
}

pub fn gizmos_in_one_asset(
    game: Res<Game>,
    gizmo: Query<&Gizmo>,
    mut spawned: ResMut<Spawned>,
    mut assets: ResMut<Assets<GizmoAsset>>,
    mut commands: Commands,
) {
    let fill = |asset: &mut GizmoAsset| {
        game.lines.iter().for_each(|line| add_gizmo(asset, line, game.change, line.offset))
    };
    if game.frame == 1 {
        let mut asset = GizmoAsset::new();
        fill(&mut asset);
        spawned.0.push(
            commands
                .spawn(Gizmo {
                    handle: assets.add(asset),
                    line_config: gizmo_lines(&game),
                    ..default()
                })
                .id(),
        );
    } else if !game.changed.is_empty()
        && let Some(mut asset) = gizmo.single().ok().and_then(|gizmo| assets.get_mut(&gizmo.handle))
    {
        asset.clear();
        fill(&mut asset);
    }
}

pub fn gizmos_in_many_assets(
    game: Res<Game>,
    mut gizmos: Query<(&Gizmo, &mut Transform)>,
    mut spawned: ResMut<Spawned>,
    mut assets: ResMut<Assets<GizmoAsset>>,
    mut commands: Commands,
) {
    spawned.respawn(&game, &mut commands, |line| {
        let mut asset = GizmoAsset::new();
        add_gizmo(&mut asset, line, game.change, Vec3::ZERO);
        Gizmo { handle: assets.add(asset), line_config: gizmo_lines(&game), ..default() }
    });
    for &index in &game.changed {
        let (line, Ok((gizmo, mut transform))) =
            (&game.lines[index], gizmos.get_mut(spawned.0[index]))
        else {
            continue;
        };
        if game.change == Change::Shift {
            transform.translation = line.offset;
        } else if let Some(mut asset) = assets.get_mut(&gizmo.handle) {
            asset.clear();
            add_gizmo(&mut asset, line, game.change, Vec3::ZERO);
        }
    }
}
