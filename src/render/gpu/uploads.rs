//! Keeps the GPU's copy of the tables, and of each view's plan.

use bevy::{
    core_pipeline::core_3d::Transparent3d,
    prelude::*,
    render::{
        render_phase::SortedRenderPhase,
        renderer::{RenderDevice, RenderQueue},
    },
};

use super::{
    bindings::BoundSkin,
    storage::{InstanceBuffer, TexelTexture},
};
use crate::render::{
    layout::{ROW_TEXELS, Texel},
    plan::Plan,
    store::Tables,
};

#[derive(Resource)]
pub(super) struct Textures {
    pub strips: TexelTexture,
    pub styles: TexelTexture,
    /// The table of looks, and from line `first_stretch_line` on that of stretches.
    pub looks: TexelTexture,
    pub first_stretch_line: u32,
    pub terrain: TexelTexture,
    /// In the last frame.
    pub strip_bytes_uploaded: usize,
}

impl FromWorld for Textures {
    fn from_world(world: &mut World) -> Self {
        let texture = |label| TexelTexture::new(label, 1, world.resource());
        Self {
            strips: texture("wide_path_strips"),
            styles: texture("wide_path_styles"),
            looks: texture("wide_path_looks"),
            first_stretch_line: 0,
            terrain: texture("wide_path_terrain"),
            strip_bytes_uploaded: 0,
        }
    }
}

impl Textures {
    pub fn follow(&mut self, tables: &mut Tables, device: &RenderDevice, queue: &RenderQueue) {
        self.strips.fit(tables.pool.lines(), device, queue);
        self.strip_bytes_uploaded = tables.pool.upload(&self.strips.texture, queue);
        self.styles.fit(tables.styles.lines(), device, queue);
        tables.styles.take_changes(|line, texels| self.styles.write(line, texels, queue));

        let first = tables.looks.lines();
        if core::mem::replace(&mut self.first_stretch_line, first) != first {
            tables.stretches.mark_all_changed();
        }
        self.looks.fit(first + tables.stretches.lines(), device, queue);
        tables.looks.take_changes(|line, texels| self.looks.write(line, texels, queue));
        tables.stretches.take_changes(|line, texels| self.looks.write(first + line, texels, queue));

        self.terrain.fit(tables.terrain.lines(), device, queue);
        tables.terrain.take_changes(|line, texels| self.terrain.write(line, texels, queue));
    }

    pub fn bytes(&self) -> usize {
        let Self { strips, styles, looks, terrain, .. } = self;
        [strips, styles, looks, terrain].map(TexelTexture::bytes).iter().sum()
    }
}

/// A view's plan, and the GPU's copy of it.
pub(super) struct View {
    pub plan: Plan,
    pub runs: TexelTexture,
    /// For quads and for discs.
    pub items: [InstanceBuffer; 2],
    pub facets: [InstanceBuffer; 2],
    /// For each of the plan's skins, once it is ready.
    pub skins: Vec<Option<BoundSkin>>,
    /// The items that are drawn before transmissive meshes, and not in the transparent pass.
    pub covered_tiers: SortedRenderPhase<Transparent3d>,
}

impl View {
    pub fn new(device: &RenderDevice) -> Self {
        Self {
            plan: Plan::default(),
            runs: TexelTexture::new("wide_path_runs", 1, device),
            items: [(); 2].map(|()| InstanceBuffer::new(1, device)),
            facets: [(); 2].map(|()| InstanceBuffer::new(1, device)),
            skins: Vec::new(),
            covered_tiers: default(),
        }
    }

    pub fn upload_plan(&mut self, device: &RenderDevice, queue: &RenderQueue) {
        let lines = (self.plan.runs.texels.len() as u32).div_ceil(ROW_TEXELS);
        self.plan.runs.texels.resize((lines * ROW_TEXELS) as usize, Texel::default());
        self.runs.fit(lines, device, queue);
        self.runs.write(0, &self.plan.runs.texels, queue);
        for (part, list) in self.plan.runs.items.take_changes().into_iter().flatten().enumerate() {
            self.items[part].write(&list.items, device, queue);
            self.facets[part].write(&list.facets, device, queue);
        }
    }

    pub fn bytes(&self) -> usize {
        let lists = self.items.iter().chain(&self.facets);
        self.runs.bytes() + lists.map(|list| list.0.size() as usize).sum::<usize>()
    }
}
