//! What was measured, as JSON and as text.

use std::collections::BTreeMap;
use std::time::SystemTime;

use serde::Serialize;

use super::arithmetic::{median, serial_share, spread};
use super::machine::{Load, cpu_name};
use super::measure::{AtSize, Measured};
use super::suite::{Workload, checksum};
use crate::output::{rounded, short};

/// On two threads, times that are this far out move the serial share by about as much.
const WIDEST_SPREAD: f64 = 0.15;
/// Of a core, what the threads may lack before the machine counts as busy.
const SLACK: f64 = 0.3;

#[derive(Serialize)]
pub struct Report {
    version: &'static str,
    cpu: String,
    cores: usize,
    kernel: &'static str,
    date: String,
    /// The cores' worth of other work at the start.
    load: f64,
    /// Whether that left too few cores, or the spread was too wide, for some run.
    busy: bool,
    #[serde(skip)]
    free_cores: f64,
    /// Of each workload at its first size, which every machine runs.
    checksum: String,
    runs: Vec<Run>,
    regimes: Vec<Regime>,
    #[serde(skip)]
    first_checksums: Vec<u64>,
}

/// One workload on one thread count.
#[derive(Serialize)]
pub struct Run {
    regime: &'static str,
    game: String,
    size: u64,
    heaps: u64,
    threads: usize,
    seconds: f64,
    all_seconds: Vec<f64>,
    spread: f64,
    heaps_per_second: f64,
    speedup: f64,
    efficiency: f64,
    checksum: String,
    #[serde(skip)]
    undisturbed_speedup: f64,
}

/// One workload over all thread counts.
#[derive(Serialize)]
struct Regime {
    regime: &'static str,
    game: String,
    checksums: Vec<SizeChecksum>,
    serial_share: Option<f64>,
}

#[derive(Serialize)]
struct SizeChecksum {
    size: u64,
    checksum: String,
    seconds: Option<f64>,
}

impl Report {
    pub fn new(kernel: &'static str, load: Load) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            cpu: cpu_name(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            kernel,
            date: humantime::format_rfc3339_seconds(SystemTime::now()).to_string(),
            load: (100.0 * load.busy).round() / 100.0,
            busy: false,
            free_cores: load.free,
            checksum: String::new(),
            runs: Vec::new(),
            regimes: Vec::new(),
            first_checksums: Vec::new(),
        }
    }

    pub fn add_run(&mut self, workload: &Workload, measured: Measured) -> &Run {
        let Measured { threads, size, heaps, checksum, all_seconds, speedup, undisturbed_speedup } =
            measured;
        let first_threads = self.runs_of(workload).next().map_or(threads, |run| run.threads);
        let seconds = median(&all_seconds);
        self.runs.push(Run {
            regime: workload.regime,
            game: workload.game.clone(),
            size,
            heaps,
            threads,
            seconds,
            spread: spread(&all_seconds),
            all_seconds,
            heaps_per_second: heaps as f64 / seconds,
            speedup,
            efficiency: speedup * first_threads as f64 / threads as f64,
            checksum: hex(checksum),
            undisturbed_speedup,
        });
        &self.runs[self.runs.len() - 1]
    }

    /// Sums up a workload whose runs were added.
    pub fn add_regime(&mut self, workload: &Workload, sizes: &BTreeMap<u64, AtSize>) {
        let is_disturbed = |run: &Run| run.threads <= self.cores && self.is_disturbed(run);
        let is_busy = self.runs_of(workload).any(is_disturbed);
        self.busy |= is_busy;
        let at_size = |(&size, at): (&u64, &AtSize)| SizeChecksum {
            size,
            checksum: hex(at.checksum),
            seconds: at.seconds,
        };
        self.regimes.push(Regime {
            regime: workload.regime,
            game: workload.game.clone(),
            checksums: sizes.iter().map(at_size).collect(),
            serial_share: self.serial_share_of(workload),
        });
        self.first_checksums.extend(sizes.values().next().map(|at| u64::from(at.checksum)));
        self.checksum = hex(checksum(self.first_checksums.iter().copied()));
    }

    fn runs_of(&self, workload: &Workload) -> impl Iterator<Item = &Run> + Clone {
        self.runs.iter().filter(|run| run.game == workload.game)
    }

    fn is_disturbed(&self, run: &Run) -> bool {
        run.spread > WIDEST_SPREAD || run.threads as f64 > self.free_cores + SLACK
    }

    fn serial_share_of(&self, workload: &Workload) -> Option<f64> {
        // Threads that share a core say nothing about more cores.
        let runs = self.runs_of(workload).filter(|run| run.threads <= self.cores);
        let few = runs.clone().min_by_key(|run| run.threads)?;
        let many = runs.max_by_key(|run| run.threads).filter(|many| many.threads > few.threads)?;
        let speedup = many.undisturbed_speedup / few.undisturbed_speedup;
        let is_clear = !self.is_disturbed(few) && !self.is_disturbed(many);
        is_clear.then(|| serial_share(few.threads, many.threads, speedup))
    }

    /// The text before the runs.
    pub fn heading(&self) -> String {
        let Self { version, cpu, cores, kernel, .. } = self;
        format!(
            "Version: {version}\nCPU: {cpu}\nCores: {cores}\nKernel: {kernel}\n\n{:15} {:11} \
             {:>11} {:>7} {:>7} {:>6} {:>7} {:>8} {:>10} {:>8}",
            "regime",
            "game",
            "size",
            "threads",
            "seconds",
            "spread",
            "heaps/s",
            "speed-up",
            "efficiency",
            "checksum"
        )
    }

    /// The text after the runs.
    pub fn summary(&self) -> String {
        let mut lines = vec![format!("\nChecksum of the first sizes: {}", self.checksum)];
        let shares: Vec<_> = self.regimes.iter().filter_map(Regime::line).collect();
        if !shares.is_empty() {
            lines.push(format!("\n{:15} {:11} serial share", "regime", "game"));
        } else if !self.busy {
            lines.push("A serial share needs two thread counts, neither above the cores.".into());
        }
        lines.extend(shares);
        lines.extend(self.busy.then(|| {
            format!(
                "The machine was busy: other work took {:.1} cores at the start. No serial share \
                 is given\nwhere the threads lacked cores, or the times spread by over {:.0}%.",
                self.load,
                100.0 * WIDEST_SPREAD
            )
        }));
        lines.join("\n")
    }
}

impl Run {
    pub fn line(&self) -> String {
        let Self { regime, game, size, threads, seconds, speedup, checksum, .. } = self;
        let (game, spread) = (short(game), 100.0 * self.spread);
        let rate = rounded(self.heaps_per_second);
        let efficiency = 100.0 * self.efficiency;
        format!(
            "{regime:15} {game:11} {size:11} {threads:7} {seconds:7.3} {spread:5.0}% {rate:>7} \
             {speedup:7.2}x {efficiency:9.0}% {checksum}"
        )
    }
}

impl Regime {
    fn line(&self) -> Option<String> {
        let percent = 100.0 * self.serial_share?;
        Some(format!("{:15} {:11} {percent:11.1}%", self.regime, short(&self.game)))
    }
}

fn hex(checksum: u32) -> String {
    format!("{checksum:08x}")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::bench::suite::suite;

    #[test]
    fn other_work_or_a_wide_spread_hides_the_serial_share() {
        for (free, slowest, expected) in
            [(2.0, 1.1, Some(0.25)), (1.0, 1.1, None), (2.0, 1.4, None)]
        {
            let mut report =
                Report { cores: 2, ..Report::new("", Load { busy: 2.0 - free, free }) };
            let workload = &suite()[0];
            for (threads, speedup) in [(1, 1.0), (2, 1.6)] {
                let all_seconds = vec![1.0, 1.0, slowest];
                let measured = Measured {
                    threads,
                    size: 1,
                    heaps: 1,
                    checksum: 0,
                    all_seconds,
                    speedup,
                    undisturbed_speedup: speedup,
                };
                report.add_run(workload, measured);
            }
            report.add_regime(workload, &BTreeMap::new());
            assert_eq!(
                report.regimes[0].serial_share.map(|share| (100.0 * share).round() / 100.0),
                expected
            );
            assert_eq!(report.summary().contains("busy"), expected.is_none());
        }
    }
}
