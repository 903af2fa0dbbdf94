//! `grundy bench`

use std::time::Instant;

use serde_json::json;

use super::Answer;
use super::context::{Context, print, rounded};
use crate::engine::{Config, Quantity};
use crate::error::{Error, Result};
use crate::sequence::Sequence;

/// A regime, a game with no period in that range, and the binary logarithm of its heaps.
const SUITE: [(&str, &str, u32); 7] = [
    ("few rare heaps", "0.454", 27),
    ("few rare heaps", "0.106", 27),
    ("some rare heaps", "0.161", 23),
    ("many rare heaps", "0.6", 22),
    ("dense", "0.007", 17),
    ("subtraction", "sub:squares", 22),
    ("subtraction", "sub:primes", 20),
];
/// `--quick` takes this power of two fewer heaps.
const QUICK_SHIFT: u32 = 3;

/// Time a fixed suite of games on this machine
#[derive(clap::Args)]
#[command(after_help = "\
Here --threads takes a list, and defaults to 1, 2, 4, ... up to all cores.

Examples:
  grundy bench --quick
  grundy bench --threads 1,2,4 --json")]
pub struct Bench {
    /// A shorter run, of a few seconds
    #[arg(long)]
    quick: bool,
}

impl Bench {
    pub fn run(self, context: &Context) -> Result<Answer> {
        let (cpu, kernel) =
            (cpu_name(), if context.config.by_definition { "reference" } else { context.config.platform.name() });
        let say = |line: String| if context.json { Ok(()) } else { print(line) };
        say(format!("CPU: {cpu}\nKernel: {kernel}\n"))?;
        say(format!(
            "{:16} {:12} {:>10} {:>7} {:>8} {:>8} {:>8} {:>10}",
            "regime", "game", "heaps", "threads", "seconds", "heaps/s", "speed-up", "efficiency"
        ))?;
        let mut runs = Vec::new();
        for (regime, game, power) in SUITE {
            let power = if context.config.by_definition { power.min(14) } else { power };
            let (heaps, mut baseline) = (1u64 << (power - if self.quick { QUICK_SHIFT } else { 0 }), None);
            for threads in self.thread_counts(context) {
                let seconds = time(game, heaps, &Config { threads, ..context.config.clone() })?;
                let (base_seconds, base_threads) = *baseline.get_or_insert((seconds, threads));
                let (rate, speedup) = (heaps as f64 / seconds, base_seconds / seconds);
                let efficiency = speedup * base_threads as f64 / threads as f64;
                say(format!(
                    "{regime:16} {game:12} {heaps:10} {threads:7} {seconds:8.3} {:>8} {speedup:7.2}x {:9.0}%",
                    rounded(rate),
                    100.0 * efficiency
                ))?;
                runs.push(json!({
                    "game": game,
                    "heaps": heaps,
                    "threads": threads,
                    "seconds": seconds,
                    "heaps_per_second": rate,
                    "speedup": speedup,
                    "efficiency": efficiency,
                }));
            }
        }
        if context.json {
            print(json!({"cpu": cpu, "kernel": kernel, "runs": runs}))?;
        }
        Ok(Answer::Yes)
    }

    fn thread_counts(&self, context: &Context) -> Vec<usize> {
        if !context.thread_counts.is_empty() {
            return context.thread_counts.clone();
        }
        let cores = context.config.threads;
        (0..usize::BITS).map(|power| 1 << power).take_while(|&threads| threads < cores).chain([cores]).collect()
    }
}

/// The seconds that `stats` takes.
fn time(game: &str, heaps: u64, config: &Config) -> Result<f64> {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(config.threads).build();
    let pool =
        pool.map_err(|error| Error::Limit(format!("{} threads could not be started ({error})", config.threads)))?;
    let (mut sequence, start) = (Sequence::configured(&game.parse()?, Quantity::Values, config), Instant::now());
    pool.install(|| crate::stats::of_game(&mut sequence, heaps - 1, None))?;
    Ok(start.elapsed().as_secs_f64())
}

fn cpu_name() -> String {
    let mut system = sysinfo::System::new();
    system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
    let brand = system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
    brand.unwrap_or(std::env::consts::ARCH).into()
}
