//! Times whole frames of this plugin and of its peers, side by side. See `docs/performance.md`.

mod game;
mod growth;

#[path = "../../examples/shared/offscreen.rs"]
mod offscreen;
mod rig;
mod scenes;
mod subjects;

use std::path::PathBuf;

use bevy::prelude::*;
use clap::{Parser, ValueEnum};

use rig::{Clock, Rig, Timing};
use scenes::{Scene, Target};
use subjects::Subject;

/// Less than this share of the empty frame is lost in the noise.
const NOISE: f64 = 0.1;

#[derive(Parser)]
struct Options {
    /// Run only the tables and scenes whose names hold this text
    #[arg(default_value = "")]
    filter: String,
    /// Multiplies the size of every made scene
    #[arg(long, default_value = "1")]
    scale: f32,
    #[arg(long, default_value = "1")]
    seed: u64,
    /// How long to time each scene. A noisy machine needs longer
    #[arg(long, default_value = "2")]
    seconds: f64,
    /// Leave out these peers
    #[arg(long, value_delimiter = ',')]
    without: Vec<Subject>,
    /// The folder with the Helsinki roads and the bike track
    #[arg(long, default_value = "../shared/data")]
    data: PathBuf,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    fn rigs(&self, clock: Clock) -> Vec<Rig> {
        let subjects = Subject::value_variants()
            .iter()
            .filter(|subject| !subject.is_peer() || !self.without.contains(subject));
        subjects.map(|&subject| Rig::new(subject, clock)).collect()
    }
}

fn main() -> Result {
    let options = Options::parse();
    let tables = [
        ("CPU", Clock::Cpu, &[Msaa::Sample4][..], &scenes::CPU[..]),
        ("Drawn", Clock::Drawn, &[Msaa::Sample4, Msaa::Off], &scenes::DRAWN),
    ];
    for (title, clock, samplings, scenes) in tables {
        let scenes: Vec<_> = scenes
            .iter()
            .filter(|scene| format!("{title} {}", scene.name).contains(&options.filter))
            .collect();
        if scenes.is_empty() {
            continue;
        }
        let mut rigs = options.rigs(clock);
        println!("\n## {title}, on {}\n", rigs[0].adapter_name());
        println!(
            "| Scene | Verdict | {} |",
            rigs.iter().map(|rig| format!("{:?}", rig.subject)).collect::<Vec<_>>().join(" | ")
        );
        println!("|---|---|{}", "--:|".repeat(rigs.len()));
        for scene in scenes {
            let rigs = entrants(&mut rigs, scene);
            for (alpha, paint) in [(1.0, "opaque"), (0.5, "translucent")] {
                let (game, view) =
                    match scene.build(options.scale, options.seed, alpha, &options.data) {
                        Ok(built) => built,
                        Err(cause) => {
                            println!(
                                "| {}, {paint} | not run: {} |",
                                scene.name,
                                cause.to_string().lines().next().unwrap_or_default()
                            );
                            continue;
                        }
                    };
                rigs.iter_mut().try_for_each(|rig| rig.load(&game, view))?;
                for &msaa in samplings {
                    let timings = rig::race(rigs, msaa, options.seconds)?;
                    // Translucent paths may take twice as long to draw.
                    let allowance = if clock == Clock::Drawn && alpha < 1.0 { 2.0 } else { 1.0 };
                    let sampling = if clock == Clock::Drawn {
                        format!(", {}× MSAA", msaa.samples())
                    } else {
                        String::new()
                    };
                    report(
                        &format!("{}, {paint}{sampling}", scene.name),
                        scene,
                        &timings,
                        allowance,
                    );
                }
                if clock == Clock::Drawn {
                    rig::check_pictures(rigs)?;
                }
                rigs.iter_mut().try_for_each(Rig::unload)?;
            }
        }
    }
    if "Growth".contains(&options.filter) {
        growth::report()?;
    }
    if "Pictures".contains(&options.filter) {
        check_cpu_scenes(&options)?;
    }
    Ok(())
}

fn entrants<'a>(rigs: &'a mut [Rig], scene: &Scene) -> &'a mut [Rig] {
    let can_draw = |rig: &&Rig| {
        !matches!(scene.target, Target::AheadOfLyon(_))
            || !rig.subject.is_peer()
            || rig.subject == Subject::Lyon
    };
    let count = rigs.iter().take_while(can_draw).count();
    &mut rigs[..count]
}

/// The no-op device draws nothing, so a small form of each CPU scene is checked on a real one.
fn check_cpu_scenes(options: &Options) -> Result {
    let mut rigs = options.rigs(Clock::Drawn);
    for scene in scenes::CPU {
        let (game, view) = scene.build(0.01, options.seed, 1.0, &options.data)?;
        let rigs = entrants(&mut rigs, &scene);
        for rig in rigs.iter_mut() {
            rig.app.world_mut().entity_mut(rig.camera).insert(Msaa::Off);
            rig.load(&game, view)?;
            offscreen::settle(&mut rig.app)?;
        }
        rig::check_pictures(rigs).map_err(|cause| format!("{}: {cause}", scene.name))?;
        rigs.iter_mut().try_for_each(Rig::unload)?;
    }
    println!("\nEvery subject draws every CPU scene.");
    Ok(())
}

/// Prints the empty frame whole, and each other subject less that.
fn report(name: &str, scene: &Scene, timings: &[(Subject, Timing)], allowance: f64) {
    let [(_, empty), (_, bare), (_, ours), peers @ ..] = timings else {
        unreachable!("these three always run")
    };
    let (noise, cost) = (NOISE * empty.median, |timing: &Timing| timing.median - empty.median);
    let fastest_peer = peers.iter().map(|(_, timing)| cost(timing)).fold(f64::INFINITY, f64::min);
    let (holds, figure) = match scene.target {
        Target::BareEntities => (
            cost(ours) - cost(bare) < noise,
            format!("{:+.2} ms on bare entities", cost(ours) - cost(bare)),
        ),
        _ if peers.is_empty() => (false, "no peer ran".into()),
        Target::Ahead(_) if cost(ours) < noise => (true, "within noise of empty".into()),
        Target::Ahead(times) | Target::AheadOfLyon(times) => (
            fastest_peer / cost(ours) >= times / allowance,
            format!("{:.1}× of {}×", fastest_peer / cost(ours), times / allowance),
        ),
    };
    let cells = timings.iter().map(|(subject, timing)| {
        format!(
            "{:.2} ± {:.2}",
            if *subject == Subject::Empty { timing.median } else { cost(timing) },
            timing.spread
        )
    });
    println!(
        "| {name} | {} {figure} | {} |",
        if holds { "holds:" } else { "MISSED:" },
        cells.collect::<Vec<_>>().join(" | ")
    );
}
