//! What is known of a path's paint, and its place in the order.

use core::{cmp::Reverse, hash::BuildHasher};

use bevy::{platform::hash::FixedHasher, prelude::*};

use super::bands::Band;
use crate::{
    path::order::sort_key,
    render::{
        layout::OPACITY_STEPS,
        paths::{RenderPath, Slot},
    },
};

/// Where a path's draws come among all others. Views sort by `tier` first, and then as the fields come.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct DrawOrder {
    pub band: u8,
    pub blend_group: u16,
    pub turn: Reverse<Option<u16>>,
    /// How many levels of water lie beneath the path.
    pub tier: u8,
}

/// All that a path's rank depends on.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Paint {
    pub sort_key: u64,
    /// Equal for paths that cannot be told apart where they overlap.
    pub color_hash: u64,
    pub heights: Band,
    pub layer: i8,
    /// The step of opacity of its most opaque part, and whether other parts are less opaque.
    pub step: u8,
    pub is_uneven: bool,
    /// Whether it has an outline or something painted on it, which need keys of their own.
    pub is_layered: bool,
}

impl Paint {
    #[inline]
    pub fn of(path @ RenderPath { style, strip, looks, drape, .. }: &RenderPath) -> Self {
        let (traits, to) = (looks.as_ref().map(|looks| &looks.traits), &style.world_from_points);
        let heights =
            if strip.is_flat() && drape.is_none() && [to.x_axis.y, to.z_axis.y] == [0.0; 2] {
                let y = to.translation.y + to.y_axis.y * strip.flat_y();
                Band { floor: y, ceiling: y, is_one_plane: true }
            } else {
                let own = || path.world_bounds(strip.bounds(), 0.0);
                let bounds = drape.as_ref().map_or_else(own, |drape| drape.bounds);
                Band { floor: bounds.min.y, ceiling: bounds.max.y, is_one_plane: false }
            };
        Self {
            sort_key: sort_key(style.layer, path.alpha(), style.spawn_order),
            color_hash: match traits {
                Some(traits) if traits.is_varied => FixedHasher.hash_one(style.spawn_order),
                _ => style.color_hash ^ traits.map_or(0, |traits| traits.identity),
            },
            heights,
            layer: style.layer,
            step: (path.alpha() * (OPACITY_STEPS - 1) as f32) as u8,
            is_uneven: path.is_uneven(),
            is_layered: traits.is_some_and(|traits| traits.is_layered),
        }
    }
}

pub(super) struct Entry {
    pub paint: Paint,
    pub slot: u32,
    pub band: u8,
    pub tier: u8,
    /// Paths with the same rank share keys.
    pub rank: u32,
    /// How many keys its rank takes.
    pub keys: u8,
    pub turn: Option<u16>,
    /// What the draw list was last told.
    pub order: DrawOrder,
}

impl Entry {
    pub fn new(slot: Slot, paint: Paint, turn: Option<u16>) -> Self {
        Self {
            paint,
            slot: slot as u32,
            band: 0,
            tier: 0,
            rank: 0,
            keys: 1,
            turn,
            order: default(),
        }
    }

    pub fn is_like(&self, other: &Self) -> bool {
        self.paint.color_hash == other.paint.color_hash && self.shares_layer(other)
    }

    pub fn shares_layer(&self, other: &Self) -> bool {
        (self.paint.layer, self.band) == (other.paint.layer, other.band)
    }
}
