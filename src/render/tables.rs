//! All that the shaders read, and the way from here to the GPU.

pub(super) mod gpu;
pub(super) mod pool;
pub(super) mod staging;
pub(super) mod table;
pub(super) mod terrain;

use bevy::prelude::*;

use super::layout::{DataTexture, LINE_TEXELS};
use gpu::GpuTables;
use pool::Pool;
use staging::{Staging, Target};
use table::{RowAllocator, Table};
use terrain::TerrainTable;

#[derive(Resource, FromWorld)]
pub(super) struct Tables {
    /// Counts frames, and wraps.
    pub frame: u32,
    /// The shaders' clock in this frame.
    pub ticks: u32,
    pub strips: Pool,
    /// By slot.
    pub styles: Table,
    /// These two share their rows.
    pub looks: Table,
    pub trims: Table,
    pub look_rows: RowAllocator,
    /// The keys of each blend group's steps of opacity.
    pub step_keys: Table,
    /// By slot: the keys of a path's fill, outline and the edge between, and its group's first step.
    pub path_keys: Table,
    /// The rows that tie a chunk's vertices to its path.
    pub chunks: Table,
    /// The batch and cluster of each chunk that has left the draw list in this frame.
    pub holes: Vec<[u32; 2]>,
    /// The words in use in each primitive's instance buffer.
    pub instance_words: [u32; 3],
    pub terrain: TerrainTable,
    /// How many instances the footprints of all draped chunks have.
    pub draped_instances: usize,
    pub staging: Staging,
    pub gpu: GpuTables,
}

impl Tables {
    /// The commands that copy all changes to the GPU, and the addresses at which the trims, the
    /// paths' keys and the chunks start in the textures that they share.
    pub fn upload(&mut self) -> (Option<wgpu::CommandBuffer>, [u32; 3]) {
        let Self { styles, looks, trims, step_keys, path_keys, chunks, staging, .. } = self;
        let [style_lines] = stage(DataTexture::Styles, [styles], staging);
        let [trims, look_lines] = stage(DataTexture::Looks, [looks, trims], staging);
        let [path_keys, chunks, list_lines] =
            stage(DataTexture::DrawList, [step_keys, path_keys, chunks], staging);
        let lines =
            [self.strips.lines(), style_lines, look_lines, list_lines, self.terrain.lines()];
        let commands = self.gpu.update(lines, self.instance_words, staging);
        (commands, [trims, path_keys, chunks].map(|line| line * LINE_TEXELS))
    }
}

/// Stages the changes of tables that follow one another in a texture. Returns the line at which each ends.
fn stage<const N: usize>(to: DataTexture, tables: [&mut Table; N], via: &mut Staging) -> [u32; N] {
    let mut line = 0;
    tables.map(|table| {
        table.take_changes(line, |address, texels| via.write(Target::Texture(to), address, texels));
        line += table.lines();
        line
    })
}
