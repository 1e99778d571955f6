//! What a draw must be compiled and bound with.

use bevy::{asset::UntypedAssetId, prelude::*};

use super::layout::ALL_LOOKS;

/// Each set of looks that shaders are specialised for costs a compile and can cost draws.
const MOST_MASKS: usize = 32;

/// What shaders are compiled with.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Features {
    /// The `LOOK_*` flags that they have code for. It is 0 for plain paths.
    pub looks: u32,
    pub is_draped: bool,
    pub is_lit: bool,
}

impl Features {
    /// The features that draw any looks. They stand in while a specialised pipeline compiles.
    pub fn general(self) -> Self {
        Self { looks: if self.looks == 0 { 0 } else { ALL_LOOKS }, ..self }
    }
}

/// The pipelines and bindings that a path needs. The default is that of a plain path.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Variant {
    pub features: Features,
    pub shows_occluded: bool,
    pub material: Option<UntypedAssetId>,
    pub image: Option<AssetId<Image>>,
}

/// The sets of looks that shaders have been specialised for.
#[derive(Default)]
pub(super) struct LookMasks(Vec<u32>);

impl LookMasks {
    /// `flags` themselves or, once there are too many sets, the smallest that holds them.
    pub fn mask_for(&mut self, flags: u32) -> u32 {
        if self.0.contains(&flags) {
            return flags;
        } else if self.0.len() < MOST_MASKS {
            self.0.push(flags);
        }
        let holding = self.0.iter().copied().filter(|mask| flags & !mask == 0);
        holding.min_by_key(|mask| mask.count_ones()).unwrap_or(ALL_LOOKS)
    }
}
