//! Finds room in one texture for the surfaces that paths are draped on.

use std::sync::{Arc, Weak};

use bevy::{platform::collections::HashMap, prelude::*};

use super::staging::{Staging, Target};
use crate::{
    geometry::{strip::pack_units, surface::Surface},
    render::layout::{DataTexture, LINE_TEXELS, NO_NORMAL, Texel},
};

/// Surfaces are only ever added. Once most are gone it starts afresh, and all are added again.
#[derive(Default)]
pub(crate) struct TerrainTable {
    /// The address of each surface's first triangle, by where the surface is in memory.
    addresses: HashMap<usize, (Weak<Surface>, u32)>,
    len: u32,
    /// Counts fresh starts.
    pub generation: u32,
}

impl TerrainTable {
    /// The address of the surface's first triangle, unless the texture cannot hold it.
    pub fn address_of(&mut self, surface: &Arc<Surface>, staging: &mut Staging) -> Option<u32> {
        let key = Arc::as_ptr(surface).addr();
        if let Some(&(_, address)) = self.addresses.get(&key) {
            return Some(address);
        }
        if self.len as usize + texel_count(surface) > (staging.max_lines * LINE_TEXELS) as usize {
            return None;
        }
        let (first_vertex, first_triangle) = (self.len, self.len + surface.positions.len() as u32);
        let vertices = surface.positions.iter().enumerate().map(|(index, position)| {
            let normal =
                surface.normals.get(index).map_or(NO_NORMAL, |normal| pack_units(normal.xz()));
            [position.x.to_bits(), position.y.to_bits(), position.z.to_bits(), normal]
        });
        let triangle = |&[a, b, c]: &[u32; 3]| [a, b, c, 0].map(|index| first_vertex + index);
        let texels: Vec<Texel> = vertices.chain(surface.triangles.iter().map(triangle)).collect();
        staging.write(Target::Texture(DataTexture::Terrain), first_vertex, &texels);
        self.len += texels.len() as u32;
        self.addresses.insert(key, (Arc::downgrade(surface), first_triangle));
        Some(first_triangle)
    }

    /// Starts afresh if most surfaces are gone, and returns whether it did.
    pub fn sweep(&mut self) -> bool {
        let alive = self.addresses.values().filter_map(|(surface, _)| surface.upgrade());
        let is_wasteful =
            3 * alive.map(|surface| texel_count(&surface)).sum::<usize>() < 2 * self.len as usize;
        if is_wasteful {
            *self = Self { generation: self.generation.wrapping_add(1), ..default() };
        }
        is_wasteful
    }

    pub fn lines(&self) -> u32 {
        self.len.div_ceil(LINE_TEXELS)
    }
}

fn texel_count(surface: &Surface) -> usize {
    surface.positions.len() + surface.triangles.len()
}
