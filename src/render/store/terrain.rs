//! Finds room in one texture for the surfaces that paths are draped on.

use std::sync::{Arc, Weak};

use bevy::{platform::collections::HashMap, prelude::*};

use crate::{
    geometry::{strip::pack_units, surface::Surface},
    render::layout::{NO_NORMAL, ROW_TEXELS, Texel},
};

/// Surfaces are only ever added. Once most are gone it starts afresh, and all are added again.
#[derive(Default)]
pub(in crate::render) struct Terrain {
    /// The address of each surface's first facet, by where the surface is in memory.
    placed: HashMap<usize, (Weak<Surface>, u32)>,
    len: u32,
    /// The texels from the start of the first line that is not yet uploaded whole.
    tail: Vec<Texel>,
    has_grown: bool,
    /// Counts fresh starts.
    pub era: u32,
    /// The quads and discs of all draped paths.
    pub part_count: usize,
}

impl Terrain {
    /// The address of the surface's first facet, unless the texture would pass `max_lines`.
    pub(super) fn address_of(&mut self, surface: &Arc<Surface>, max_lines: u32) -> Option<u32> {
        let key = Arc::as_ptr(surface).addr();
        if let Some(&(_, address)) = self.placed.get(&key) {
            return Some(address);
        }
        if self.len as usize + texel_count(surface) > (max_lines * ROW_TEXELS) as usize {
            return None;
        }
        let (first_vertex, first_facet) = (self.len, self.len + surface.positions.len() as u32);
        self.tail.extend(surface.positions.iter().enumerate().map(|(index, position)| {
            let normal =
                surface.normals.get(index).map_or(NO_NORMAL, |normal| pack_units(normal.xz()));
            [position.x.to_bits(), position.y.to_bits(), position.z.to_bits(), normal]
        }));
        self.tail.extend(
            surface.facets.iter().map(|&[a, b, c]| [a, b, c, 0].map(|index| first_vertex + index)),
        );
        self.len += texel_count(surface) as u32;
        self.has_grown = true;
        self.placed.insert(key, (Arc::downgrade(surface), first_facet));
        Some(first_facet)
    }

    /// Starts afresh if most surfaces are gone, and returns whether it did.
    pub(super) fn sweep(&mut self) -> bool {
        let alive = self.placed.values().filter_map(|(surface, _)| surface.upgrade());
        let is_wasteful =
            3 * alive.map(|surface| texel_count(&surface)).sum::<usize>() < 2 * self.len as usize;
        if is_wasteful {
            *self =
                Self { era: self.era.wrapping_add(1), part_count: self.part_count, ..default() };
        }
        is_wasteful
    }

    pub fn lines(&self) -> u32 {
        self.len.div_ceil(ROW_TEXELS)
    }

    /// Hands over the lines that have changed, with the index of the first.
    pub fn take_changes(&mut self, upload: impl FnOnce(u32, &[Texel])) {
        if core::mem::take(&mut self.has_grown) {
            let mut texels = core::mem::take(&mut self.tail);
            let first_line = (self.len - texels.len() as u32) / ROW_TEXELS;
            self.tail = texels[texels.len() - (self.len % ROW_TEXELS) as usize..].into();
            texels.resize(texels.len().next_multiple_of(ROW_TEXELS as usize), Texel::default());
            upload(first_line, &texels);
        }
    }
}

fn texel_count(surface: &Surface) -> usize {
    surface.positions.len() + surface.facets.len()
}
