//! A path's points, with a record of which chunks each edit touched.

use core::{
    cell::Cell,
    fmt,
    ops::Range,
    sync::atomic::{AtomicU64, Ordering},
};
use std::{collections::VecDeque, sync::OnceLock};

use bevy::prelude::*;
use serde::{Deserialize, Serialize};

use crate::geometry::{arc_length::ArcLengthTable, bvh::Bvh, strip::CHUNK_SEGMENTS};

/// A point of a path. A [`Vec2`] is `(x, z)` on the ground; a [`Vec3`] keeps its `y`.
pub trait PathPoint {
    /// The point in the path's own space.
    fn to_vec3(&self) -> Vec3;
}

impl PathPoint for Vec2 {
    #[inline]
    fn to_vec3(&self) -> Vec3 {
        Vec3::new(self.x, 0.0, self.y)
    }
}

impl PathPoint for Vec3 {
    #[inline]
    fn to_vec3(&self) -> Vec3 {
        *self
    }
}

impl<P: PathPoint> PathPoint for &P {
    #[inline]
    fn to_vec3(&self) -> Vec3 {
        (*self).to_vec3()
    }
}

/// Names one edit among those of all paths. Equal revisions mean equal points, so a path that is
/// cloned, replaced or set through reflection is rebuilt rightly, which a dirty flag cannot promise.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Revision(u64);

impl Revision {
    fn next() -> Self {
        const BLOCK: u64 = 1 << 20;
        static NEXT_BLOCK: AtomicU64 = AtomicU64::new(BLOCK);
        thread_local!(static NEXT: Cell<u64> = const { Cell::new(0) });

        // Each thread draws numbers in blocks, which keeps atomics out of per-point edits.
        let mut number = NEXT.get();
        if number.is_multiple_of(BLOCK) {
            number = NEXT_BLOCK.fetch_add(BLOCK, Ordering::Relaxed);
        }
        NEXT.set(number + 1);
        Self(number)
    }
}

/// Chunks are cut at fixed counts from the first point that the path ever had, so dropping points
/// from the front leaves later chunks as they are.
#[derive(Clone, Default, Reflect, Serialize, Deserialize)]
#[reflect(opaque, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(from = "Vec<[f32; 3]>", into = "Vec<[f32; 3]>")]
pub(crate) struct PathPoints {
    /// The points, after `head` dropped ones that are not yet cleared away.
    buffer: Vec<Vec3>,
    head: usize,
    dropped: u64,
    latest: Revision,
    /// The revision of each chunk from the first, and of all chunks past those.
    edited: VecDeque<Revision>,
    unedited: Revision,
    arc_lengths: OnceLock<ArcLengthTable>,
    bvh: OnceLock<Box<Bvh>>,
}

const CHUNK: u64 = CHUNK_SEGMENTS as u64;

impl PathPoints {
    #[inline]
    pub fn as_slice(&self) -> &[Vec3] {
        &self.buffer[self.head..]
    }

    pub fn as_mut_slice(&mut self) -> &mut [Vec3] {
        self.touch_all();
        &mut self.buffer[self.head..]
    }

    pub fn replace(&mut self, points: impl Iterator<Item = Vec3>) {
        self.buffer.clear();
        self.buffer.extend(points);
        self.buffer.shrink_to((4 * self.buffer.len()).max(CHUNK_SEGMENTS));
        self.head = 0;
        self.touch_all();
    }

    /// Returns whether there is a point at `index`.
    pub fn set(&mut self, index: usize, point: Vec3) -> bool {
        let Some(old) = self.buffer[self.head..].get_mut(index) else {
            return false;
        };
        *old = point;
        let bvh = self.bvh.take();
        self.touch(index);
        if let Some(mut bvh) = bvh {
            bvh.refit(self.as_slice(), index);
            self.bvh = bvh.into();
        }
        true
    }

    pub fn push(&mut self, point: Vec3) {
        self.buffer.push(point);
        self.touch(self.as_slice().len() - 1);
    }

    pub fn pop_front(&mut self) -> Option<Vec3> {
        let point = *self.as_slice().first()?;
        self.touch(0);
        self.head += 1;
        self.dropped += 1;
        if self.dropped.is_multiple_of(CHUNK) {
            self.edited.pop_front();
        }
        if self.head * 2 > self.buffer.len() {
            self.buffer.drain(..self.head);
            self.head = 0;
        }
        Some(point)
    }

    #[inline]
    pub fn arc_lengths(&self) -> &ArcLengthTable {
        self.arc_lengths.get_or_init(|| ArcLengthTable::new(self.as_slice()))
    }

    pub fn bvh(&self) -> &Bvh {
        self.bvh.get_or_init(|| Box::new(Bvh::new(self.as_slice())))
    }

    /// The box round all points. It reads them all unless their tree is already built.
    #[cfg(feature = "picking")]
    pub fn bounds(&self) -> crate::geometry::bvh::Bounds {
        let known = self.bvh.get().and_then(|bvh| bvh.bounds());
        known
            .unwrap_or_else(|| crate::geometry::bvh::Bounds::round(self.as_slice().iter().copied()))
    }

    pub fn revision(&self) -> Revision {
        self.latest
    }

    /// How many whole chunks have been dropped from the front. It wraps.
    pub fn chunks_dropped(&self) -> u32 {
        (self.dropped / CHUNK) as u32
    }

    pub fn chunk_count(&self, segments: usize) -> usize {
        if segments == 0 { 0 } else { (self.first_chunk_gap() + segments).div_ceil(CHUNK_SEGMENTS) }
    }

    /// Which of the path's `segments` make up `chunk`.
    pub fn chunk_segments(&self, chunk: usize, segments: usize) -> Range<usize> {
        let start = |chunk: usize| (chunk * CHUNK_SEGMENTS).saturating_sub(self.first_chunk_gap());
        start(chunk)..start(chunk + 1).min(segments)
    }

    pub fn chunk_revision(&self, chunk: usize) -> Revision {
        self.edited.get(chunk).copied().unwrap_or(self.unedited)
    }

    fn first_chunk_gap(&self) -> usize {
        (self.dropped % CHUNK) as usize
    }

    fn touch(&mut self, index: usize) {
        self.latest = Revision::next();
        self.arc_lengths.take();
        self.bvh.take();
        // A chunk reads one point before its own and one after the end of its last segment.
        let place = self.first_chunk_gap() + index;
        let (first, last) =
            (place.saturating_sub(2) / CHUNK_SEGMENTS, (place + 1) / CHUNK_SEGMENTS);
        if self.edited.len() <= last {
            self.edited.resize(last + 1, self.unedited);
        }
        self.edited[first] = self.latest;
        self.edited[last] = self.latest;
    }

    fn touch_all(&mut self) {
        self.latest = Revision::next();
        self.arc_lengths.take();
        self.bvh.take();
        self.dropped = 0;
        self.edited.clear();
        self.unedited = self.latest;
    }
}

impl PartialEq for PathPoints {
    fn eq(&self, other: &Self) -> bool {
        self.as_slice() == other.as_slice()
    }
}

impl fmt::Debug for PathPoints {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.as_slice().fmt(formatter)
    }
}

impl From<Vec<[f32; 3]>> for PathPoints {
    fn from(arrays: Vec<[f32; 3]>) -> Self {
        let mut points = Self::default();
        points.replace(arrays.into_iter().map(Vec3::from));
        points
    }
}

impl From<PathPoints> for Vec<[f32; 3]> {
    fn from(points: PathPoints) -> Self {
        points.as_slice().iter().map(Vec3::to_array).collect()
    }
}
