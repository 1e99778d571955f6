//! Hands a finished frame from the game's world to the render world.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::{
    ecs::entity::EntityHashMap, log::trace_span, prelude::*, render::renderer::RenderDevice,
};

use super::{
    drapes::Drapes,
    draw_list::DrawList,
    layout::{DataTexture, LINE_TEXELS},
    looks::Looks,
    memory::{
        gpu_tables::GpuTables,
        staging::{OnGpuThread, Staging},
        table::Table,
    },
    ranking::Ranking,
    stats::WidePathStats,
    strips::Strips,
    styles::Styles,
    trims::Trims,
    views::ViewDraws,
};

pub(super) struct Frame {
    /// These must be submitted before it is drawn. There are several if the last frame was not drawn.
    pub copies: Vec<OnGpuThread<wgpu::CommandBuffer>>,
    pub gpu: GpuTables,
    /// The addresses, in their textures, of the trim table, the paths' keys and the chunk instances.
    pub table_starts: [u32; 3],
    pub ticks: u32,
    /// By camera.
    pub views: EntityHashMap<ViewDraws>,
}

/// What the two worlds leave for each other. The render world looks in during extraction.
#[derive(Resource, Default)]
pub(super) struct Mailbox(Mutex<Mail>);

#[derive(Default)]
pub(super) struct Mail {
    pub frame: Option<Frame>,
    pub water_levels: Vec<f32>,
}

impl Mailbox {
    pub fn open(&self) -> MutexGuard<'_, Mail> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The levels of translucent water, the lowest first, as the render world last found them.
pub(super) fn water_levels(mailbox: Res<Mailbox>) -> Vec<f32> {
    mailbox.open().water_levels.clone()
}

pub(super) fn send_frame(
    In((views, counts)): In<(EntityHashMap<ViewDraws>, WidePathStats)>,
    (mut strips, mut styles, mut looks, mut trims): (
        ResMut<Strips>,
        ResMut<Styles>,
        ResMut<Looks>,
        ResMut<Trims>,
    ),
    (drapes, ranking, mut list): (Res<Drapes>, ResMut<Ranking>, ResMut<DrawList>),
    (mut staging, mut gpu, device): (ResMut<Staging>, ResMut<GpuTables>, Res<RenderDevice>),
    (mailbox, mut stats): (Res<Mailbox>, ResMut<WidePathStats>),
) {
    let _span = trace_span!("upload").entered();
    let Ranking { step_keys, path_keys, .. } = ranking.into_inner();
    let [style_lines] = stage(DataTexture::Styles, [&mut styles.table], &mut staging);
    let [trims_start, looks_lines] =
        stage(DataTexture::Looks, [&mut looks.table, &mut trims.table], &mut staging);
    let [keys_start, rows_start, list_lines] =
        stage(DataTexture::DrawList, [step_keys, path_keys, &mut list.rows], &mut staging);
    let lines = [strips.pool.lines(), style_lines, looks_lines, list_lines, drapes.terrain.lines()];
    let commands =
        gpu.update(lines, list.arenas.each_ref().map(|arena| arena.len), &mut staging, &device);
    stats.set_if_neq(WidePathStats {
        geometry_bytes_uploaded: strips.pool.end_frame(),
        gpu_bytes: gpu.bytes(),
        ..counts
    });

    let frame = &mut mailbox.open().frame;
    let mut copies = frame.take().map_or_default(|undrawn| undrawn.copies);
    copies.extend(commands.map(OnGpuThread::new));
    let table_starts = [trims_start, keys_start, rows_start].map(|line| line * LINE_TEXELS);
    *frame = Some(Frame { copies, gpu: gpu.clone(), table_starts, ticks: looks.ticks, views });
}

/// Stages the changes of tables that follow one another in a texture. Returns the line at which each ends.
fn stage<const N: usize>(
    texture: DataTexture,
    tables: [&mut Table; N],
    staging: &mut Staging,
) -> [u32; N] {
    let mut line = 0;
    tables.map(|table| {
        table.take_changes(line, |address, texels| staging.write_texels(texture, address, texels));
        line += table.lines();
        line
    })
}
