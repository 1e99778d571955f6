//! The lines as this plugin's paths.

use bevy::prelude::*;
use bevy_wide_path::prelude::*;

use super::{Spawned, Unit};
use crate::game::{self, Change, Game, Look};

pub fn wide_paths(
    game: Res<Game>,
    mut spawned: ResMut<Spawned>,
    mut paths: Query<(&mut WidePath, &mut Transform)>,
    mut commands: Commands,
) {
    spawned.respawn(&game, &mut commands, |line| {
        WidePath::new(line.points()).with_width(line.width).with_color(line.color)
    });
    if matches!(game.change, Change::DrawOn | Change::Breathe) {
        for &index in &game.spawned {
            let (line, mut entity) = (&game.lines[index], commands.entity(spawned.0[index]));
            if game.change == Change::DrawOn {
                entity.insert(PathMotion {
                    progress: line.phase.into(),
                    ..PathMotion::draw_on(5.0).with_looping(true)
                });
            } else {
                let dot = WidePath::new(line.points()).with_width(0.0).with_color(line.color);
                entity.insert((
                    dot,
                    PathWaypoints { radius: line.width, phases: vec![line.phase], ..default() },
                ));
            }
        }
        return;
    }
    for &index in if game.change == Change::Orders { &[][..] } else { &game.changed } {
        let (line, Ok((mut path, mut transform))) =
            (&game.lines[index], paths.get_mut(spawned.0[index]))
        else {
            continue;
        };
        match game.change {
            Change::Restyle => (path.width, path.color) = (line.width, line.color.into()),
            Change::Shift => transform.translation = line.offset,
            Change::OnePoint => path.set_point(game.moved_point, line.points()[game.moved_point]),
            Change::Trail => {
                path.push(line.points()[line.points().len() - 1]);
                path.pop_front();
            }
            _ => path.set_points(line.points()),
        }
    }
}

pub fn add_looks(
    game: Res<Game>,
    mut spawned: ResMut<Spawned>,
    mut paths: Query<&mut WidePath>,
    mut images: ResMut<Assets<Image>>,
    mut commands: Commands,
) -> Result {
    if game.frame != 1 {
        return Ok(());
    }
    let (terrain, image) =
        (game.hills.map(|hills| commands.spawn(hills.clone()).id()), images.add(game::stripes()));
    for (line, &entity) in game.lines.iter().zip(&spawned.0) {
        let (mut path, mut entity) = (paths.get_mut(entity)?, commands.entity(entity));
        let (width, length, count) = (line.width, line.length(), line.points().len());
        let swells = (0..count).map(|index| game::swell(index as f32 / count as f32));
        path.height = line.offset.y;
        match line.look {
            Look::Plain => {}
            Look::ButtCaps => path.cap = PathCap::Butt,
            Look::SquareCaps => path.cap = PathCap::Square,
            Look::Arrowhead => _ = entity.insert(PathMarks::end(PathMark::ARROW)),
            Look::Trim => {
                _ = entity.insert(PathTrim::new(game::TRIM[0] * length, game::TRIM[1] * length))
            }
            Look::Dashes => _ = entity.insert(PathDashes::new(game::DASH.map(|size| size * width))),
            Look::Chevrons => {
                _ = entity
                    .insert(PathChevrons { spacing: game::CHEVRON_SPACING * width, ..default() })
            }
            Look::Image => {
                _ = entity.insert(PathImage::new(image.clone(), game::IMAGE_LENGTH * width))
            }
            Look::Fade => _ = entity.insert(PathFade { start: length / 2.0, end: 0.0 }),
            Look::Widths => _ = entity.insert(PathWidths(swells.collect())),
            Look::Colors => {
                _ = entity
                    .insert(PathColors(swells.map(|grey| LinearRgba::gray(grey).into()).collect()))
            }
            Look::Outline => {
                entity.insert(PathOutline::new(
                    game::OUTLINE * width,
                    Color::WHITE.with_alpha(line.color.alpha),
                ));
            }
            Look::Draped => _ = entity.insert(DrapeOn(terrain.ok_or("a draped line needs hills")?)),
        }
    }
    spawned.0.extend(terrain);
    Ok(())
}

pub fn follow_orders(
    game: Res<Game>,
    spawned: Res<Spawned>,
    mut units: Local<Vec<Entity>>,
    mut followers: Query<&mut FollowPath>,
    mut paths: Query<&mut WidePath>,
    mut commands: Commands,
) -> Result {
    if game.change == Change::Orders && game.frame == 1 {
        units.clear();
        for (index, (&path, line)) in spawned.0.iter().zip(&game.lines).enumerate() {
            let length = paths.get(path)?.length();
            let follower = FollowPath::new(path, length * game::ORDER_STEP * 60.0)
                .with_distance(length * line.phase);
            commands
                .entity(path)
                .insert(PathMarks::end(PathMark::Arrow { length: 1.0, width: 2.0 }));
            units.push(commands.spawn((Unit(index), follower.with_erasing(true))).id());
        }
    }
    for &index in &game.reordered {
        paths.get_mut(spawned.0[index])?.set_points(game.orders[index]);
        followers.get_mut(units[index])?.distance = 0.0;
    }
    Ok(())
}
