//! Hands a finished frame from the game's world to the render world.

use std::sync::{Mutex, MutexGuard, PoisonError};

use bevy::{ecs::entity::EntityHashMap, log::trace_span, prelude::*};

use super::{
    stats::WidePathStats,
    tables::{Tables, gpu::GpuTables, staging::OnGpuThread},
    views::ViewDraws,
};

pub(super) struct Frame {
    /// These must be submitted before it is drawn. There are several if the last frame was not drawn.
    pub copies: Vec<wgpu::CommandBuffer>,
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
    pub frame: Option<OnGpuThread<Frame>>,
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
    (mut tables, mailbox, mut stats): (ResMut<Tables>, Res<Mailbox>, ResMut<WidePathStats>),
) {
    let _span = trace_span!("upload").entered();
    let (commands, table_starts) = tables.upload();
    let (gpu, ticks) = (tables.gpu.clone(), tables.ticks);
    let geometry_bytes_uploaded = tables.strips.end_frame();
    stats.set_if_neq(WidePathStats { geometry_bytes_uploaded, gpu_bytes: gpu.bytes(), ..counts });

    let frame = &mut mailbox.open().frame;
    let mut copies = frame.take().map_or_default(|mut old| core::mem::take(&mut old.copies));
    copies.extend(commands);
    *frame = Some(OnGpuThread::new(Frame { copies, gpu, table_starts, ticks, views }));
}
