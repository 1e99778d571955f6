//! Each way to draw a game's lines, doing as little as its interface allows.

mod gizmos;
mod lyon;
mod meshes;
mod plugin;

use bevy::prelude::*;
use bevy_vector_shapes::prelude::{
    Alignment, Cap, DiscPainter, LinePainter, ShapePainter, ShapePlugin,
};
use bevy_wide_path::prelude::*;

use crate::game::{self, Change, Game, Line, on_ground};
use gizmos::{configure_gizmos, gizmos_in_many_assets, gizmos_in_one_asset, immediate_gizmos};
use meshes::MeshScene;
use plugin::{add_looks, follow_orders, wide_paths};

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Subject {
    Empty,
    BareEntities,
    WidePath,
    /// This plugin, with the looks left off.
    Plain,
    Lyon,
    Gizmos,
    GizmosInOneAsset,
    GizmosInManyAssets,
    VectorShapes,
    EntityPerDisc,
}

impl Subject {
    pub fn is_peer(self) -> bool {
        !matches!(self, Self::Empty | Self::BareEntities | Self::WidePath | Self::Plain)
    }

    pub fn add_to(self, app: &mut App) {
        app.init_resource::<Game>().init_resource::<Spawned>().add_systems(PreUpdate, game::play);
        // Following an order counts for every subject, so the empty frame does none of it.
        if self.is_peer() {
            let follow = (game::shorten_orders, move_units).chain().after(game::play);
            app.add_systems(
                PreUpdate,
                follow.run_if(|game: Res<Game>| game.change == Change::Orders),
            );
        }
        match self {
            Self::Empty => app,
            Self::BareEntities => app.add_systems(Update, bare_entities),
            Self::WidePath => app
                .add_plugins((WidePathPlugin, WidePathPickingPlugin))
                .add_systems(Update, (wide_paths, add_looks, follow_orders).chain()),
            Self::Plain => app.add_plugins(WidePathPlugin).add_systems(Update, wide_paths),
            Self::Gizmos => app.add_systems(Update, (configure_gizmos, immediate_gizmos)),
            Self::GizmosInOneAsset => app.add_systems(Update, gizmos_in_one_asset),
            Self::GizmosInManyAssets => app.add_systems(Update, gizmos_in_many_assets),
            Self::VectorShapes => {
                app.add_plugins(ShapePlugin::default()).add_systems(Update, vector_shapes)
            }
            Self::Lyon => app.add_systems(Update, |scene: MeshScene| scene.update(false)),
            Self::EntityPerDisc => app.add_systems(Update, |scene: MeshScene| scene.update(true)),
        };
    }
}

/// The entity of each line.
#[derive(Resource, Default)]
pub struct Spawned(pub Vec<Entity>);

impl Spawned {
    fn respawn<B: Bundle>(
        &mut self,
        game: &Game,
        commands: &mut Commands,
        mut bundle: impl FnMut(&Line) -> B,
    ) {
        for &index in &game.spawned {
            let entity = commands.spawn(bundle(&game.lines[index])).id();
            match self.0.get_mut(index) {
                Some(old) => commands.entity(core::mem::replace(old, entity)).despawn(),
                None => self.0.push(entity),
            }
        }
    }
}

/// The index of a unit's line.
#[derive(Component)]
pub struct Unit(usize);

/// What a game without this plugin does to walk its units.
fn move_units(game: Res<Game>, mut units: Query<(&Unit, &mut Transform)>, mut commands: Commands) {
    commands.spawn_batch(
        game.spawned.iter().map(|&index| (Unit(index), Transform::default())).collect::<Vec<_>>(),
    );
    for (&Unit(index), mut transform) in &mut units {
        let [at, next] = [0, 1].map(|point| on_ground(game.lines[index].points()[point]));
        *transform = Transform::from_translation(at).looking_at(next, Vec3::Y);
    }
}

fn bare_entities(game: Res<Game>, mut spawned: ResMut<Spawned>, mut commands: Commands) {
    spawned.respawn(&game, &mut commands, |_| (Transform::default(), Visibility::default()));
}

fn vector_shapes(game: Res<Game>, mut painter: ShapePainter) {
    (painter.cap, painter.alignment) = (Cap::Round, Alignment::Flat);
    painter.transform.rotation = Quat::from_rotation_arc(Vec3::Y, Vec3::Z);
    for line in &game.lines {
        (painter.color, painter.thickness, painter.transform.translation) =
            (line.color.into(), line.width, line.offset);
        if game.change == Change::Breathe {
            painter.transform.translation = on_ground(line.points()[0]);
            painter.circle(line.dot_radius());
        }
        for [start, end] in line.shown(game.change).array_windows() {
            painter.line(start.extend(0.0), end.extend(0.0));
        }
    }
}
