//! Long runs of random edits, and a lost device.

use bevy::{
    prelude::*,
    render::{
        error_handler::{RenderErrorHandler, RenderErrorPolicy},
        render_resource::PollType,
        renderer::RenderDevice,
    },
};
use bevy_wide_path::{PathFile, prelude::*};
use fastrand::Rng;

use crate::{canvas::*, hills::*, offscreen, shapes::*};

const PATHS: usize = 60;
const EDITS_IN_A_FRAME: usize = 12;

/// Spawns, edits, reparents, hides and despawns paths at random.
struct Monkey {
    random: Rng,
    /// The oldest first.
    paths: Vec<Entity>,
    groups: [Entity; 3],
    terrain: Entity,
    point_counts: [usize; 6],
}

fn spawn_terrain(canvas: &mut Canvas, placing: Transform) -> Entity {
    let hills = PathHeightmap::from_fn(Rect::new(-6.0, -6.0, 6.0, 6.0), UVec2::splat(9), |at| {
        1.0 + (at.x * at.y).sin() / 2.0
    });
    canvas.spawn((hills, placing))
}

impl Monkey {
    fn new(canvas: &mut Canvas) -> Self {
        let groups = [-2.0, 0.0, 3.0]
            .map(|x| canvas.spawn((Transform::from_xyz(x, 0.0, 0.0), Visibility::default())));
        let paths = (0..PATHS).map(|_| canvas.spawn(WidePath::default())).collect();
        Self {
            random: Rng::with_seed(7),
            paths,
            groups,
            terrain: spawn_terrain(canvas, Transform::IDENTITY),
            point_counts: [0, 1, 3, 9, 70, 200],
        }
    }

    fn point(&mut self) -> Vec3 {
        vec3(self.random.f32() - 0.5, 0.0, self.random.f32() - 0.5) * 16.0
    }

    fn any_path(&mut self) -> WidePath {
        let (start, step) = (self.point(), self.point() / 200.0);
        let count = self.point_counts[self.random.usize(..6)];
        let climb = if self.random.u8(..5) == 0 { 0.01 } else { 0.0 };
        let points = (0..count)
            .map(|index| index as f32)
            .map(|index| start + step * index + vec3((index / 9.0).sin(), climb * index, 0.0));
        let color = Color::linear_rgba(
            self.random.f32(),
            self.random.f32(),
            0.5,
            [0.5, 1.0][self.random.usize(..2)],
        );
        WidePath::new(points)
            .with_width(0.1 + self.random.f32())
            .with_color(color)
            .with_layer(self.random.i8(-1..2))
    }

    fn edit(&mut self, canvas: &mut Canvas) {
        let (index, point, share) = (self.random.usize(..PATHS), self.point(), self.random.f32());
        let (entity, group) = (self.paths[index], self.groups[self.random.usize(..3)]);
        let visibility = if share < 0.3 { Visibility::Hidden } else { Visibility::Inherited };
        match self.random.u8(..16) {
            0 => {
                canvas.entity(self.paths.remove(index)).despawn();
                let path = self.any_path();
                self.paths.push(canvas.spawn(path));
            }
            1 => *canvas.path(entity) = self.any_path(),
            2 => canvas.path(entity).push(point),
            3 => _ = canvas.path(entity).pop_front(),
            4 => canvas.path(entity).closed ^= true,
            5 => canvas.path(entity).width = 0.1 + share,
            6 => _ = canvas.entity(entity).insert(Transform::from_translation(point.round() / 4.0)),
            7 => _ = canvas.entity(entity).insert(ChildOf(group)),
            8 => _ = canvas.entity([entity, group][self.random.usize(..2)]).insert(visibility),
            9 => _ = canvas.entity(entity).insert(PathTrim::new(4.0 * share, 9.0)),
            10 => {
                _ = canvas
                    .entity(entity)
                    .insert((PathMarks::end(PathMark::ARROW), PathOutline::default()))
            }
            11 => _ = canvas.entity(entity).insert(PathDashes::default()),
            12 => _ = canvas.entity(entity).insert(DrapeOn(self.terrain)),
            13 => _ = canvas.entity(self.terrain).insert(Transform::from_translation(point / 4.0)),
            14 => _ = canvas.entity(entity).remove::<(ChildOf, DrapeOn, PathDashes)>(),
            _ => _ = canvas.entity(entity).remove::<(PathTrim, PathMarks, PathOutline, DrapeOn)>(),
        }
    }

    /// Returns the most that paths held on the GPU. A validation error fails the frame.
    fn play(&mut self, canvas: &mut Canvas, frames: usize) -> usize {
        let sizes = (0..frames).map(|_| {
            (0..EDITS_IN_A_FRAME).for_each(|_| self.edit(canvas));
            canvas.step().gpu_bytes
        });
        sizes.max().unwrap()
    }
}

#[test]
fn random_edits_leave_gpu_memory_flat() {
    let mut canvas = Canvas::blind();
    let mut monkey = Monkey::new(&mut canvas);
    let (early, late) = (monkey.play(&mut canvas, 500), monkey.play(&mut canvas, 1500));
    assert!(late <= early * 5 / 4, "{early} bytes grew to {late}");
}

#[test]
fn respawning_every_path_in_every_frame_leaves_memory_and_work_flat() {
    let mut canvas = Canvas::blind();
    let mut paths = Vec::new();
    let costs: Vec<_> = (0..400)
        .map(|frame| {
            paths.drain(..).for_each(|path| canvas.entity(path).despawn());
            paths.extend(
                (0..200).map(|_| canvas.spawn((WidePath::new(ZIGZAG), PathOutline::default()))),
            );
            paths.iter().for_each(|&path| canvas.path(path).width = 1.0 + frame as f32 / 400.0);
            (canvas.step(), canvas.app.world().entities().count_spawned())
        })
        .collect();
    assert_eq!(costs[20], costs[399]);
}

#[cfg(target_os = "linux")]
pub fn resident_kilobytes() -> usize {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    status.split_whitespace().skip_while(|&word| word != "VmRSS:").nth(1).unwrap().parse().unwrap()
}

#[test]
#[ignore = "takes minutes, and measures the whole process"]
#[cfg(target_os = "linux")]
fn a_hundred_thousand_frames_leave_all_memory_flat() {
    use bevy::light::cluster::GlobalClusterSettings;

    let mut canvas = Canvas::blind();
    // Clustering lights on the GPU, Bevy 0.20.1 adds to `metadata_staging_pending_buffers` in every
    // frame and never takes from it, with or without paths.
    canvas.app.world_mut().resource_mut::<GlobalClusterSettings>().gpu_clustering = None;
    let mut monkey = Monkey::new(&mut canvas);
    let tenths = [(); 10].map(|()| {
        let start = std::time::Instant::now();
        let sizes = (monkey.play(&mut canvas, 10_000), resident_kilobytes());
        println!(
            "{} bytes on the GPU, {} kB resident, {:.2?} a frame",
            sizes.0,
            sizes.1,
            start.elapsed() / 10_000
        );
        sizes
    });
    let (early, late) = (tenths[1], tenths[9]);
    assert!(late.0 <= early.0 * 5 / 4 && late.1 <= early.1 + 2000, "{early:?} grew to {late:?}");
}

fn settled_picture(canvas: &mut Canvas) -> Vec<u8> {
    offscreen::settle(&mut canvas.app).unwrap();
    // LODs of dense chunks take a few frames.
    (0..8).for_each(|_| _ = canvas.step());
    canvas.picture().data.unwrap()
}

#[test]
fn the_picture_after_random_edits_is_that_of_a_fresh_app() {
    let mut canvas = Canvas::new();
    let mut monkey = Monkey::new(&mut canvas);
    monkey.play(&mut canvas, 150);
    monkey.groups.iter().for_each(|&group| _ = canvas.entity(group).insert(Visibility::Inherited));
    let worn = settled_picture(&mut canvas);
    let world = canvas.app.world();
    let file = PathFile::from_world(world, monkey.paths.clone()).unwrap();
    // A file drops both the drape and the bounds of chunks, which decide how they are simplified.
    let rest = monkey.paths.iter().map(|&path| {
        (world.get::<WidePath>(path).unwrap().clone(), world.get::<DrapeOn>(path).is_some())
    });
    let rest: Vec<(WidePath, bool)> = rest.collect();
    let placing = *world.get::<Transform>(monkey.terrain).unwrap();
    drop(canvas);

    let mut canvas = Canvas::new();
    let (terrain, file) =
        (spawn_terrain(&mut canvas, placing), canvas.app.world_mut().add_asset(file));
    let root = canvas.spawn(PathFileRoot(file));
    canvas.step();
    let paths = canvas.entity(root).get::<Children>().unwrap().to_vec();
    for (entity, (path, is_draped)) in paths.into_iter().zip(rest) {
        let mut entity = canvas.entity(entity);
        entity.insert(path);
        is_draped.then(|| entity.insert(DrapeOn(terrain)));
    }
    let fresh = settled_picture(&mut canvas);
    assert!(worn.chunks(4).filter(|pixel| pixel[2] > 100).count() > 3000);
    let differing =
        worn.chunks(4).zip(fresh.chunks(4)).enumerate().filter(|(_, (worn, fresh))| worn != fresh);
    assert_eq!(differing.collect::<Vec<_>>(), []);
}

#[test]
fn each_single_edit_gives_the_picture_that_a_new_ranking_does() {
    let mut canvas = Canvas::new();
    // Paths this short have no LODs, which come frames later.
    let mut monkey = Monkey { point_counts: [1, 2, 3, 3, 4, 5], ..Monkey::new(&mut canvas) };
    monkey.play(&mut canvas, 30);
    offscreen::settle(&mut canvas.app).unwrap();
    for edit in 0..120 {
        let passer_by = canvas.spawn(WidePath::default());
        canvas.step();
        monkey.edit(&mut canvas);
        let mended = canvas.picture().data;
        // Any despawn has all paths ranked again.
        canvas.entity(passer_by).despawn();
        assert!(mended == canvas.picture().data, "edit {edit}");
    }
}

#[test]
fn paths_return_after_the_device_is_lost() {
    let (mut canvas, hills) = (Canvas::new(), Hills::rolling(20));
    canvas.app.insert_resource(RenderErrorHandler(|_, _, _| {
        RenderErrorPolicy::Recover(Canvas::webgl2())
    }));
    let terrain = canvas.spawn_mesh(hills.mesh(), unlit(NOTHING), Transform::IDENTITY);
    canvas.spawn((
        WidePath::new(CORNER).with_color(HALF_RED),
        PathTrim::new(2.0, 14.0),
        DrapeOn(terrain),
    ));
    canvas.spawn(
        WidePath::new([vec2(-4.0, 4.0)]).with_width(2.0).with_height(3.0).with_color(HALF_RED),
    );
    offscreen::settle(&mut canvas.app).unwrap();

    let device_of =
        |canvas: &Canvas| canvas.app.world().resource::<RenderDevice>().wgpu_device().clone();
    let lost = device_of(&canvas);
    lost.destroy();
    lost.poll(PollType::wait_indefinitely()).unwrap();
    (0..10).for_each(|_| canvas.app.update());
    offscreen::settle(&mut canvas.app).unwrap();
    let shown = stretch(&CORNER, 2.0, 14.0);
    canvas.expect_rays(|ray| {
        let on_dot = ground_point(ray, 3.0).unwrap().distance(vec2(-4.0, 4.0)) < 1.0;
        one_coat_if(on_dot || hills.cast(ray).is_some_and(|at| distance_to(&shown, at.xz()) < 0.5))
    });
}
