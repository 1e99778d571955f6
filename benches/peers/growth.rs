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
    println!(
        "\n## Growth\n\n| Paths × points | Frame in which all points move, ms | Bytes a point | Bytes a point after despawn |\n|---|--:|--:|--:|"
    );
    for (paths, points) in [(1, 1_000_000), (1, 10_000_000), (10_000, 16), (100_000, 16)] {
        let mut rig = Rig::new(Subject::WidePath, Clock::Cpu);
        let bytes_after_some_frames = |rig: &mut Rig| -> Result<f64> {
            (0..80).try_for_each(|_| rig.frame().map(drop))?;
            Ok(HEAP_BYTES.load(Relaxed) as f64
                + rig.app.world().resource::<WidePathStats>().gpu_bytes as f64)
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
        for _ in 0..9 {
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
        println!(
            "| {paths} × {points} | {:.1} | {full:.1} | {after:.1} |",
            Timing::of(&samples).median
        );
    }
    Ok(())
}
