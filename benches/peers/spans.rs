//! Adds up the time spent in the plugin's own systems, each of which is a `tracing` span.

use std::{collections::BTreeMap, sync::Mutex, time::Instant};

use bevy::log::{
    Level,
    tracing::{Subscriber, span::Id},
    tracing_subscriber::{
        Layer, filter::Targets, layer::Context, prelude::*, registry, registry::LookupSpan,
    },
};

/// Milliseconds, by the span's name.
pub type SpanTimes = BTreeMap<&'static str, f64>;

static TIMES: Mutex<SpanTimes> = Mutex::new(BTreeMap::new());

struct Stopwatch;

impl<S: Subscriber + for<'a> LookupSpan<'a>> Layer<S> for Stopwatch {
    fn on_enter(&self, id: &Id, context: Context<S>) {
        context.span(id).inspect(|span| _ = span.extensions_mut().replace(Instant::now()));
    }

    fn on_exit(&self, id: &Id, context: Context<S>) {
        let Some(span) = context.span(id) else { return };
        let spent = span.extensions().get::<Instant>().map_or_default(Instant::elapsed);
        *TIMES.lock().unwrap().entry(span.name()).or_default() += spent.as_secs_f64() * 1e3;
    }
}

pub fn start() {
    registry()
        .with(Targets::new().with_target("bevy_wide_path", Level::TRACE))
        .with(Stopwatch)
        .init();
}

/// The times since the last call.
pub fn take() -> SpanTimes {
    core::mem::take(&mut TIMES.lock().unwrap())
}
