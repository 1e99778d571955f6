//! What a path is painted with, as far as batching and ordering go.

use bevy::{asset::UntypedAssetId, prelude::*};

/// What decides which path shows where two overlap.
#[derive(Clone, Copy, Default, PartialEq)]
pub(in crate::render) struct Paint {
    pub layer: i8,
    /// The alpha of its most opaque part.
    pub alpha: f32,
    /// Whether other parts are less opaque than that.
    pub is_uneven: bool,
    /// See [`Looks::is_layered`](super::looks::Looks::is_layered).
    pub is_layered: bool,
    /// Equal for paths that cannot be told apart where they overlap.
    pub colors: u64,
    /// The world's `y` of a path that lies level.
    pub level: Option<f32>,
}

/// The pipeline and bindings that a path needs. Paths with the same skin share draws.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::render) struct Skin {
    pub features: Features,
    pub shows_hidden_part: bool,
    pub material: Option<UntypedAssetId>,
    pub image: Option<AssetId<Image>>,
}

/// What a skin's shaders are compiled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(in crate::render) struct Features {
    pub has_looks: bool,
    pub is_draped: bool,
    pub is_lit: bool,
}

impl Skin {
    pub const PLAIN: Self = Self::built_in(false);
    pub const STYLED: Self = Self::built_in(true);

    const fn built_in(has_looks: bool) -> Self {
        let features = Features { has_looks, is_draped: false, is_lit: false };
        Self { features, shows_hidden_part: false, material: None, image: None }
    }
}
