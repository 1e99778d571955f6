//! Times whole frames of this plugin and of its peers, side by side. See `docs/performance.md`.

mod game;
mod growth;

#[path = "../../examples/shared/offscreen.rs"]
mod offscreen;
mod rig;
mod scenes;
mod spans;
mod subjects;

use std::path::PathBuf;

use bevy::prelude::*;
use clap::{Parser, ValueEnum};

use rig::{Clock, Profile, Rig, Timing};
use scenes::{Scene, Target};
use subjects::Subject;

/// Less than this share of the empty frame is lost in the noise.
const NOISE: f64 = 0.1;
/// Enough to take in the work that comes only now and then.
const PROFILED_FRAMES: usize = 300;

#[derive(Parser)]
struct Options {
    /// Run only the tables and scenes whose names hold this text, or one of several with `|` between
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
    /// Also give the time of each of the plugin's systems
    #[arg(long)]
    systems: bool,
    /// Cargo passes this
    #[arg(long, hide = true)]
    bench: bool,
}

impl Options {
    fn wants(&self, name: &str) -> bool {
        self.filter.split('|').any(|part| name.contains(part))
    }

    fn rigs(&self, clock: Clock) -> Vec<Rig> {
        let subjects = Subject::value_variants()
            .iter()
            .filter(|subject| !subject.is_peer() || !self.without.contains(subject));
        subjects.map(|&subject| Rig::new(subject, clock)).collect()
    }
}

fn main() -> Result {
    let options = Options::parse();
    spans::start();
    let tables = [
        ("CPU", Clock::Cpu, &[Msaa::Sample4][..], scenes::cpu()),
        ("Drawn", Clock::Drawn, &[Msaa::Sample4, Msaa::Off], scenes::drawn()),
        ("Looks", Clock::Drawn, &[Msaa::Sample4], scenes::looks()),
    ];
    for (title, clock, samplings, scenes) in tables {
        let scenes: Vec<_> = scenes
            .iter()
            .filter(|scene| options.wants(&format!("{title} {}", scene.name)))
            .collect();
        if scenes.is_empty() {
            continue;
        }
        let mut rigs = options.rigs(clock);
        rigs.retain(|rig| scenes.iter().any(|scene| enters(rig.subject, scene)));
        let subjects: Vec<Subject> = rigs.iter().map(|rig| rig.subject).collect();
        let names: String = subjects.iter().map(|subject| format!(" {subject:?} |")).collect();
        println!("\n## {title}, on {}\n", rigs[0].adapter_name());
        println!(
            "| Scene | Verdict | Own systems, and at worst | Worst frame over the median, and the empty one's |{names}"
        );
        println!("|---|---|{}", "--:|".repeat(2 + subjects.len()));
        for scene in scenes {
            let rigs = &mut entrants(&mut rigs, scene)[..];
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
                    let mut profile = |subject| {
                        let rig = rigs
                            .iter_mut()
                            .find(|rig| rig.subject == subject)
                            .ok_or("it always runs")?;
                        rig.profile(
                            PROFILED_FRAMES,
                            if clock == Clock::Cpu {
                                options.seconds
                            } else {
                                options.seconds / 4.0
                            },
                        )
                    };
                    let profiles = [profile(Subject::WidePath)?, profile(Subject::Empty)?];
                    // A translucent path takes two passes, and so may take twice as long as a peer's one.
                    let allowance = if title == "Drawn" && alpha < 1.0 { 2.0 } else { 1.0 };
                    let sampling = if clock == Clock::Drawn {
                        format!(", {}× MSAA", msaa.samples())
                    } else {
                        String::new()
                    };
                    let (verdict, cells) = (
                        verdict(scene, &timings, allowance),
                        cells(&subjects, &timings, &profiles),
                    );
                    println!("| {}, {paint}{sampling} | {verdict} | {cells}", scene.name);
                    if options.systems {
                        println!("| | {:.3?} |", profiles[0].by_system);
                    }
                }
                if clock == Clock::Drawn {
                    rig::check_pictures(rigs)?;
                }
                rigs.iter_mut().try_for_each(|rig| rig.unload())?;
            }
        }
    }
    if options.wants("Growth") {
        growth::report()?;
    }
    if options.wants("Pictures") {
        check_cpu_scenes(&options)?;
    }
    Ok(())
}

fn enters(subject: Subject, scene: &Scene) -> bool {
    match (subject, scene.target) {
        (Subject::Empty | Subject::WidePath | Subject::Lyon, _) => true,
        (Subject::BareEntities, target) => matches!(target, Target::BareEntities),
        (Subject::Plain, target) => matches!(target, Target::TimesPlain(_)),
        (_, target) => matches!(target, Target::Ahead(_) | Target::BareEntities),
    }
}

fn entrants<'a>(rigs: &'a mut [Rig], scene: &Scene) -> Vec<&'a mut Rig> {
    rigs.iter_mut().filter(|rig| enters(rig.subject, scene)).collect()
}

/// The no-op device draws nothing, so a small form of each CPU scene is checked on a real one.
fn check_cpu_scenes(options: &Options) -> Result {
    let mut rigs = options.rigs(Clock::Drawn);
    for scene in scenes::cpu() {
        let (game, view) = scene.build(0.01, options.seed, 1.0, &options.data)?;
        let rigs = &mut entrants(&mut rigs, &scene)[..];
        for rig in rigs.iter_mut() {
            rig.app.world_mut().entity_mut(rig.camera).insert(Msaa::Off);
            rig.load(&game, view)?;
            offscreen::settle(&mut rig.app)?;
        }
        rig::check_pictures(rigs).map_err(|cause| format!("{}: {cause}", scene.name))?;
        rigs.iter_mut().try_for_each(|rig| rig.unload())?;
    }
    println!("\nEvery subject draws every CPU scene.");
    Ok(())
}

fn timing_of(subject: Subject, timings: &[(Subject, Timing)]) -> Option<&Timing> {
    timings.iter().find(|(own, _)| *own == subject).map(|(_, timing)| timing)
}

fn verdict(scene: &Scene, timings: &[(Subject, Timing)], allowance: f64) -> String {
    let median = |subject| timing_of(subject, timings).map_or(f64::NAN, |timing| timing.median);
    let (noise, cost) =
        (NOISE * median(Subject::Empty), |subject| median(subject) - median(Subject::Empty));
    let peers = timings.iter().filter(|(subject, _)| subject.is_peer());
    let (ours, fastest_peer) =
        (cost(Subject::WidePath), peers.map(|&(peer, _)| cost(peer)).fold(f64::NAN, f64::min));
    let (holds, figure) = match scene.target {
        Target::BareEntities => {
            let excess = ours - cost(Subject::BareEntities);
            (excess < noise, format!("{excess:+.2} ms on bare entities"))
        }
        Target::Ahead(_) if ours < noise => (true, "within noise of empty".into()),
        Target::Ahead(times) | Target::AheadOfLyon(times) => (
            fastest_peer / ours >= times / allowance,
            format!("{:.1}× of {}×", fastest_peer / ours, times / allowance),
        ),
        Target::TimesPlain(most) => {
            let (of_plain, ahead) = (ours / cost(Subject::Plain), fastest_peer / ours);
            (
                of_plain <= most && ahead >= 2.0,
                format!("{of_plain:.2} of {most} times plain, {ahead:.1}× of 2× lyon"),
            )
        }
    };
    format!("{} {figure}", if holds { "holds:" } else { "MISSED:" })
}

/// The plugin's profile, then the empty frame whole, and each other subject less that.
fn cells(subjects: &[Subject], timings: &[(Subject, Timing)], profiles: &[Profile; 2]) -> String {
    let empty = timing_of(Subject::Empty, timings).map_or(0.0, |timing| timing.median);
    let times = subjects.iter().map(|&subject| match timing_of(subject, timings) {
        Some(Timing { median, spread, .. }) => {
            format!(
                " {:.2} ± {spread:.2} |",
                if subject == Subject::Empty { *median } else { median - empty }
            )
        }
        None => " |".into(),
    });
    let [ours, floor] = profiles.each_ref().map(|Profile { whole, .. }| whole.worst / whole.median);
    let Timing { median, worst, .. } = profiles[0].own;
    format!("{median:.2}, {worst:.2} | {ours:.1}, {floor:.1} |{}", String::from_iter(times))
}
