//! The limits and the start-up of each kind of device.

use std::sync::{Arc, RwLock};

use bevy::{
    log::LogPlugin,
    prelude::*,
    render::renderer::RenderDevice,
    tasks::{IoTaskPool, TaskPool},
};
use bevy_wide_path::prelude::*;

use crate::{canvas::*, faults::take_warnings, offscreen};

#[test]
fn the_usual_test_device_has_the_limits_of_webgl2() {
    let limits = Canvas::new().app.world().resource::<RenderDevice>().limits();
    assert!(bevy::render::storage_buffers_are_unsupported(&limits));
    assert!(limits.check_limits(&wgpu::Limits::downlevel_webgl2_defaults()));
}

#[test]
fn the_first_frames_log_no_warning_though_bevys_shaders_load_late() {
    let _turn = take_turn();
    take_warnings("");
    // Assets load on these threads, so none can until the gate opens.
    let (pool, gate) = (IoTaskPool::get_or_init(TaskPool::new), Arc::new(RwLock::new(())));
    let closed = gate.write().unwrap();
    for gate in vec![gate.clone(); pool.thread_num()] {
        pool.spawn(async move { drop(gate.read()) }).detach();
    }

    let mut app = App::new();
    let plugins = offscreen::plugins(offscreen::no_op_device()).disable::<LogPlugin>();
    offscreen::start(app.add_plugins((plugins, WidePathPlugin)));
    let target = offscreen::target(&mut app, SIZE);
    app.world_mut().spawn(offscreen::camera(&target));
    app.world_mut().spawn(zigzag());
    (0..8).for_each(|_| offscreen::step(&mut app).unwrap());
    drop(closed);
    offscreen::settle(&mut app).unwrap();
    assert_eq!(take_warnings("bevy_wide_path"), [""; 0]);
}
