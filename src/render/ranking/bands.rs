//! Splits the scene into bands of height, so that paths can be drawn from the bottom up.
//!
//! Paint that is drawn first writes depth, and so would hide what lies beneath it. From the bottom up
//! nothing does, and only a band with more than one plane needs a pass for its opaque paint first.

/// Each band can add draws. A scene with more is taken as one.
const MOST_BANDS: usize = 16;
/// Heights that differ by less than this share of themselves are the same but for rounding.
const TOLERANCE: f32 = 1e-5;

/// The heights that one path takes up, or several that overlap in height.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct Band {
    pub floor: f32,
    pub ceiling: f32,
    /// Whether all of it lies in one horizontal plane.
    pub is_one_plane: bool,
}

impl Band {
    fn merged(self, other: Self) -> Self {
        Self {
            floor: self.floor.min(other.floor),
            ceiling: self.ceiling.max(other.ceiling),
            is_one_plane: self.is_one_plane && self == other,
        }
    }

    /// Whether `height` is below all of it by more than rounding.
    pub(super) fn is_above(self, height: f32) -> bool {
        self.floor - height > TOLERANCE * self.floor.abs().max(1.0)
    }

    /// Whether `height` is above its floor by more than rounding.
    pub(super) fn dips_below(self, height: f32) -> bool {
        height - self.floor > TOLERANCE * self.floor.abs().max(1.0)
    }
}

/// The bands that hold those of `paths`, the lowest first.
pub(super) fn merge(paths: impl Iterator<Item = Band>) -> Vec<Band> {
    let (mut bands, mut is_crowded, mut last) = (Vec::<Band>::new(), false, None);
    for path in paths.filter(|&path| last.replace(path) != Some(path)) {
        let first = bands.partition_point(|band| !is_crowded && path.is_above(band.ceiling));
        let end = bands.partition_point(|band| is_crowded || !band.is_above(path.ceiling));
        let merged = bands.drain(first..end).fold(path, Band::merged);
        bands.insert(first, merged);
        if bands.len() > MOST_BANDS {
            (bands, is_crowded) = (vec![bands.into_iter().fold(path, Band::merged)], true);
        }
    }
    bands
}
