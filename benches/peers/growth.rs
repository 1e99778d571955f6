//! How time and memory grow with the scene.

use core::sync::atomic::{AtomicIsize, Ordering::Relaxed};
use std::alloc::{GlobalAlloc, Layout, System};

use bevy::prelude::*;
use bevy_wide_path::{WidePathStats, prelude::*};

use crate::{
    rig::{Clock, Rig, Timing},
    subjects::Subject,
};

static HEAP_BYTES: AtomicIsize = AtomicIsize::new(0);
/// Smaller blocks go uncounted, since an atomic in each would slow every subject.
const LEAST_COUNTED: usize = 128;

struct Counting;

fn count(size: usize, sign: isize) {
    if size >= LEAST_COUNTED {
        HEAP_BYTES.fetch_add(sign * size as isize, Relaxed);
    }
}

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(layout.size(), 1);
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(layout.size(), -1);
        count(size, 1);
        unsafe { System.realloc(block, layout, size) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), -1);
        unsafe { System.dealloc(block, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

pub fn report() -> Result {
    println!("\n## Growth\n");
    println!(
        "| Paths × points | Frame in which all points move, ms | Bytes a point | After despawn | Of those, Bevy's |"
    );
    println!("|---|--:|--:|--:|--:|");
    for (paths, points) in
        [(1, 1_000_000), (1, 10_000_000), (10_000, 16), (100_000, 16), (10_000, 100)]
    {
        let [time, full, after] = measure(Subject::WidePath, paths, points)?;
        // The same entities with no plugin show what the ECS's tables keep.
        let [.., bevys] = measure(Subject::Empty, paths, points)?;
        println!("| {paths} × {points} | {time:.1} | {full:.1} | {after:.1} | {bevys:.1} |");
    }
    Ok(())
}

/// The time of a frame, the bytes a point, and those left after despawning.
fn measure(subject: Subject, paths: usize, points: usize) -> Result<[f64; 3]> {
    let mut rig = Rig::new(subject, Clock::Cpu);
    let bytes_after_some_frames = |rig: &mut Rig| -> Result<f64> {
        (0..80).try_for_each(|_| rig.frame().map(drop))?;
        let on_gpu =
            rig.app.world().get_resource::<WidePathStats>().map_or(0, |stats| stats.gpu_bytes);
        Ok(HEAP_BYTES.load(Relaxed) as f64 + on_gpu as f64)
    };
    let empty = bytes_after_some_frames(&mut rig)?;
    let path = WidePath::new(
        (0..points).map(|step| Vec2::from_angle(step as f32) * step as f32 / points as f32),
    );
    let in_view = Transform::from_xyz(0.0, -2.0, -10.0);
    let entities: Vec<Entity> =
        rig.app.world_mut().spawn_batch(vec![(path, in_view); paths]).collect();
    let full = bytes_after_some_frames(&mut rig)?;

    let mut samples = Vec::new();
    for _ in 0..15 {
        let world = rig.app.world_mut();
        world
            .query::<&mut WidePath>()
            .iter_mut(world)
            .for_each(|mut path| path.points_mut().reverse());
        samples.push(rig.frame()?);
    }
    entities.into_iter().for_each(|entity| _ = rig.app.world_mut().despawn(entity));
    let [full, after] = [full, bytes_after_some_frames(&mut rig)?]
        .map(|bytes| (bytes - empty) / (paths * points) as f64);
    Ok([Timing::of(&samples).median, full, after])
}
