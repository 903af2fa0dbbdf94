//! The workloads, and one timed run of one of them.

use std::ops::RangeInclusive;
use std::time::Instant;

use grundy::{Game, Options, Sweep, Tallying};

use crate::failure::{Failure, Result};

/// The first sizes are past each game's opening phase where that is quick, and take milliseconds.
pub fn suite() -> Vec<Workload> {
    vec![
        Workload::stats("few rare heaps", "0.167", 1 << 20),
        Workload::stats("few rare heaps", "0.106", 1 << 20),
        Workload::stats("some rare heaps", "0.161", 1 << 18),
        Workload::stats("many rare heaps", "0.6", 1 << 17),
        Workload::stats("large values", "4.3244", 1 << 15),
        Workload::stats("dense", "0.007", 1 << 14),
        Workload::stats("subtraction", "sub:squares", 1 << 17),
        Workload::stats("subtraction", "sub:primes", 1 << 16),
        Workload::stats("hexadecimal", "0.F6", 1 << 11),
        Workload {
            regime: "sweep",
            game: "octal codes".into(),
            kind: Kind::Sweep,
            first_size: 1 << 5,
        },
    ]
}

/// No game of the suite has a period that would shorten the work on this many heaps.
const MOST_HEAPS: u64 = 1 << 36;
/// The definition is cubic for three-way splits, and takes milliseconds on this many heaps.
const FIRST_HEAPS_BY_DEFINITION: u64 = 1 << 8;
const FIRST_GAMES_BY_DEFINITION: u64 = 1;
const MOST_GAMES: u64 = 1 << 24;
const SWEEP_LAST_HEAP: u64 = 2000;

pub struct Workload {
    pub regime: &'static str,
    pub game: String,
    kind: Kind,
    /// In the suite, a power of two.
    first_size: u64,
}

enum Kind {
    /// The size is the number of heaps.
    Stats,
    /// Likewise, and it stays as the user gave it.
    Own(Game),
    /// The size is the number of games.
    Sweep,
}

/// One run.
#[derive(Clone, Copy)]
pub struct Timing {
    pub seconds: f64,
    pub heaps: u64,
    pub checksum: u32,
}

impl Workload {
    fn stats(regime: &'static str, game: &str, first_size: u64) -> Self {
        Self { regime, game: game.into(), kind: Kind::Stats, first_size }
    }

    pub fn own(game: Game, heaps: u64) -> Self {
        Self {
            regime: "own game",
            game: game.to_string(),
            kind: Kind::Own(game),
            first_size: heaps,
        }
    }

    pub fn sizes(&self, by_definition: bool) -> RangeInclusive<u64> {
        match (&self.kind, by_definition) {
            (Kind::Stats, false) => self.first_size..=MOST_HEAPS,
            (Kind::Stats, true) => FIRST_HEAPS_BY_DEFINITION..=MOST_HEAPS,
            (Kind::Own(_), _) => self.first_size..=self.first_size,
            (Kind::Sweep, false) => self.first_size..=MOST_GAMES,
            (Kind::Sweep, true) => FIRST_GAMES_BY_DEFINITION..=MOST_GAMES,
        }
    }

    pub fn time(&self, size: u64, threads: usize, options: &Options) -> Result<Timing> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let pool = pool.map_err(|error| {
            Failure::Usage(format!("{threads} threads could not be started ({error})"))
        })?;
        let mut options = options.clone();
        options.threads = Some(threads);
        pool.install(|| match &self.kind {
            Kind::Stats => time_stats(&self.game.parse()?, size, &options),
            Kind::Own(game) => time_stats(game, size, &options),
            Kind::Sweep => time_sweep(size, &options),
        })
    }
}

fn time_stats(game: &Game, size: u64, options: &Options) -> Result<Timing> {
    let mut subject = options.subject(game);
    let start = Instant::now();
    let stats = Tallying::new().run(&mut subject, ..size)?;
    let seconds = start.elapsed().as_secs_f64();

    let [max_heap, last_zero] = [stats.max_heap, stats.last_zero].map(|heap| heap.coordinates()[0]);
    let ends = [stats.last_value, stats.max_value, max_heap, stats.zeros, last_zero];
    let histogram = stats.histogram.into_iter().flatten();
    let records = stats.records.into_iter().flatten().flatten();
    Ok(Timing {
        seconds,
        heaps: size.saturating_pow(game.dimensions() as u32),
        checksum: checksum(ends.into_iter().chain(histogram).chain(records)),
    })
}

fn time_sweep(games: u64, options: &Options) -> Result<Timing> {
    let sweep = Sweep::builder(&octal_families(games)).last_heap(SWEEP_LAST_HEAP).build(options)?;
    let mut heaps = 0;
    let mut periods = Vec::new();
    let start = Instant::now();
    sweep.run(options, |rows| {
        for row in rows {
            heaps += row.last_heap + 1;
            periods.extend(
                [row.preperiod, row.period, row.saltus].map(|number| number.unwrap_or(u64::MAX)),
            );
        }
        Ok::<(), grundy::Error>(())
    })?;
    Ok(Timing { seconds: start.elapsed().as_secs_f64(), heaps, checksum: checksum(periods) })
}

/// Families with `games` codes in all, which is a power of two. Each ends in a digit that splits.
fn octal_families(games: u64) -> Vec<String> {
    let free_digits = games.ilog(8);
    let last_digits = (4..=7).rev().take((games / 8u64.pow(free_digits)) as usize);
    last_digits.map(|last| format!("0.{}{last}", "?".repeat(free_digits as usize))).collect()
}

/// The CRC-32 of the numbers, as eight bytes each, lowest first.
pub fn checksum(numbers: impl IntoIterator<Item = u64>) -> u32 {
    let mut hasher = crc32fast::Hasher::new();
    numbers.into_iter().for_each(|number| hasher.update(&number.to_le_bytes()));
    hasher.finalize()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_has_as_many_games_as_its_size() {
        assert_eq!(octal_families(1), ["0.7"]);
        assert_eq!(octal_families(32), ["0.?7", "0.?6", "0.?5", "0.?4"]);
        assert_eq!(octal_families(128), ["0.??7", "0.??6"]);
        assert!(Sweep::new(&octal_families(MOST_GAMES), None).is_ok());
    }

    #[test]
    fn a_checksum_depends_on_the_size_and_not_on_the_threads() {
        for workload in suite() {
            let size = 4 * workload.sizes(true).start();
            let checksum =
                |size, threads| workload.time(size, threads, &Options::default()).unwrap().checksum;
            assert_eq!(checksum(size, 1), checksum(size, 3), "{}", workload.game);
            assert_ne!(checksum(size, 1), checksum(2 * size, 1), "{}", workload.game);
        }
    }
}
