//! What was measured, as JSON and as text.

use std::collections::BTreeMap;

use serde::Serialize;

use super::arithmetic::{amdahl_speedup, median, serial_share, spread};
use super::measure::Measured;
use super::suite::{Workload, checksum};
use crate::output::rounded;

const PREDICTED_CORES: [usize; 2] = [16, 64];

#[derive(Serialize)]
pub struct Report {
    version: &'static str,
    cpu: String,
    cores: usize,
    kernel: &'static str,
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
    game: &'static str,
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
    game: &'static str,
    checksums: Vec<SizeChecksum>,
    serial_share: Option<f64>,
    predicted: Vec<Prediction>,
}

#[derive(Serialize)]
struct SizeChecksum {
    size: u64,
    checksum: String,
}

#[derive(Serialize)]
struct Prediction {
    cores: usize,
    speedup: f64,
}

impl Report {
    pub fn new(kernel: &'static str) -> Self {
        Self {
            version: env!("CARGO_PKG_VERSION"),
            cpu: cpu_name(),
            cores: std::thread::available_parallelism().map_or(1, usize::from),
            kernel,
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
            game: workload.game,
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

    /// Sums up a workload whose runs were added. `checksums` are by size.
    pub fn add_regime(&mut self, workload: &Workload, checksums: &BTreeMap<u64, u32>) {
        let serial_share = self.serial_share_of(workload);
        let predict =
            |cores| Some(Prediction { cores, speedup: amdahl_speedup(serial_share?, cores) });
        self.regimes.push(Regime {
            regime: workload.regime,
            game: workload.game,
            checksums: checksums
                .iter()
                .map(|(&size, &sum)| SizeChecksum { size, checksum: hex(sum) })
                .collect(),
            serial_share,
            predicted: PREDICTED_CORES.into_iter().filter_map(predict).collect(),
        });
        self.first_checksums.extend(checksums.values().next().map(|&sum| u64::from(sum)));
        self.checksum = hex(checksum(self.first_checksums.iter().copied()));
    }

    fn runs_of(&self, workload: &Workload) -> impl Iterator<Item = &Run> + Clone {
        self.runs.iter().filter(|run| run.game == workload.game)
    }

    fn serial_share_of(&self, workload: &Workload) -> Option<f64> {
        // Threads that share a core say nothing about more cores.
        let runs = self.runs_of(workload).filter(|run| run.threads <= self.cores);
        let few = runs.clone().min_by_key(|run| run.threads)?;
        let many = runs.max_by_key(|run| run.threads).filter(|many| many.threads > few.threads)?;
        Some(serial_share(
            few.threads,
            many.threads,
            many.undisturbed_speedup / few.undisturbed_speedup,
        ))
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
        let checksum = format!("\nChecksum of the first sizes: {}", self.checksum);
        let lines: Vec<_> = self.regimes.iter().filter_map(Regime::line).collect();
        if lines.is_empty() {
            return format!(
                "{checksum}\nA serial share needs two thread counts, neither above the cores."
            );
        }
        let cores = PREDICTED_CORES.map(|cores| format!("{cores:3} cores")).join(" ");
        format!(
            "{checksum}\n\nA prediction, not a measurement: the speed-up that Amdahl's law gives \
             for each serial share.\n{:15} {:11} {:>12} {cores}\n{}",
            "regime",
            "game",
            "serial share",
            lines.join("\n")
        )
    }
}

impl Run {
    pub fn line(&self) -> String {
        let Self { regime, game, size, threads, seconds, speedup, checksum, .. } = self;
        let spread = 100.0 * self.spread;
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
        let speedups: Vec<_> =
            self.predicted.iter().map(|predicted| format!("{:8.1}x", predicted.speedup)).collect();
        Some(format!("{:15} {:11} {percent:11.1}% {}", self.regime, self.game, speedups.join(" ")))
    }
}

fn hex(checksum: u32) -> String {
    format!("{checksum:08x}")
}

fn cpu_name() -> String {
    let mut system = sysinfo::System::new();
    system.refresh_cpu_list(sysinfo::CpuRefreshKind::nothing());
    let brand =
        system.cpus().first().map(|cpu| cpu.brand().trim()).filter(|brand| !brand.is_empty());
    brand.unwrap_or(std::env::consts::ARCH).into()
}
