//! Times one workload on one thread count after another.
//!
//! ```text
//! for each thread count:
//!     double the size until each of several runs is long enough to time
//!     if the size grew, time the thread count before at the new size too
//!     speed-up = that one's speed-up * its seconds / these seconds
//! ```
//!
//! So no run is much longer than another, where one thread on the work for 64 would take 64 times
//! as long.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use super::arithmetic::{fastest, median};
use super::suite::Timing;
use crate::failure::{Failure, Result};

#[derive(Clone, Copy)]
pub struct Effort {
    /// A shorter run does not count.
    pub least_seconds: f64,
    pub repeats: usize,
}

/// The runs of one thread count.
#[derive(Clone)]
pub struct Measured {
    pub threads: usize,
    pub size: u64,
    pub heaps: u64,
    pub checksum: u32,
    pub all_seconds: Vec<f64>,
    /// Against the first thread count, by the medians.
    pub speedup: f64,
    /// The same by the fastest runs, which other work on the machine disturbed least.
    pub undisturbed_speedup: f64,
}

/// What the runs of one size gave.
pub struct AtSize {
    pub checksum: u32,
    /// The fastest on the first thread count.
    pub seconds: Option<f64>,
}

pub struct Series<F> {
    /// Makes one run of a size on some threads.
    time: F,
    effort: Effort,
    size: u64,
    largest_size: u64,
    /// Of every size that has run.
    sizes: BTreeMap<u64, AtSize>,
    latest: Option<Measured>,
}

impl<F: FnMut(u64, usize) -> Result<Timing>> Series<F> {
    pub fn new(time: F, sizes: RangeInclusive<u64>, effort: Effort) -> Self {
        let (size, largest_size) = sizes.into_inner();
        Self { time, effort, size, largest_size, sizes: BTreeMap::new(), latest: None }
    }

    pub fn sizes(&self) -> &BTreeMap<u64, AtSize> {
        &self.sizes
    }

    pub fn measure(&mut self, threads: usize) -> Result<Measured> {
        let timings = self.long_enough_runs(threads)?;
        let all_seconds: Vec<_> = timings.iter().map(|timing| timing.seconds).collect();
        let Timing { heaps, checksum, .. } = timings[0];
        let mut measured = Measured {
            threads,
            size: self.size,
            heaps,
            checksum,
            all_seconds,
            speedup: 1.0,
            undisturbed_speedup: 1.0,
        };
        if let Some(before) = self.latest.clone() {
            let earlier_seconds = self.seconds_at_this_size(&before)?;
            let gain = |typical: fn(&[f64]) -> f64| {
                typical(&earlier_seconds) / typical(&measured.all_seconds)
            };
            measured.speedup = before.speedup * gain(median);
            measured.undisturbed_speedup = before.undisturbed_speedup * gain(fastest);
        }
        Ok(self.latest.insert(measured).clone())
    }

    fn long_enough_runs(&mut self, threads: usize) -> Result<Vec<Timing>> {
        let mut timings = Vec::new();
        while timings.len() < self.effort.repeats {
            match self.run(threads) {
                Ok(timing)
                    if timing.seconds >= self.effort.least_seconds
                        || self.size == self.largest_size =>
                {
                    timings.push(timing);
                }
                Ok(_) => {
                    self.size *= 2;
                    timings.clear();
                }
                Err(failure)
                    if is_out_of_memory(&failure) && self.sizes.contains_key(&(self.size / 2)) =>
                {
                    self.size /= 2;
                    self.largest_size = self.size;
                    timings.clear();
                }
                Err(failure) => return Err(failure),
            }
        }
        Ok(timings)
    }

    fn seconds_at_this_size(&mut self, before: &Measured) -> Result<Vec<f64>> {
        if before.size == self.size {
            return Ok(before.all_seconds.clone());
        }
        (0..self.effort.repeats).map(|_| Ok(self.run(before.threads)?.seconds)).collect()
    }

    /// One run, whose values must be those of every other run of its size.
    fn run(&mut self, threads: usize) -> Result<Timing> {
        let timing = (self.time)(self.size, threads)?;
        let first = AtSize { checksum: timing.checksum, seconds: None };
        let AtSize { checksum, seconds } = self.sizes.entry(self.size).or_insert(first);
        if self.latest.is_none() {
            *seconds = Some(seconds.unwrap_or(f64::MAX).min(timing.seconds));
        }
        if timing.checksum != *checksum {
            let size = self.size;
            return Err(Failure::Usage(format!(
                "a run of size {size} on {threads} threads gave other values than the one before \
                 it; this is a fault of the program or of the machine, so please report it"
            )));
        }
        Ok(timing)
    }
}

fn is_out_of_memory(failure: &Failure) -> bool {
    matches!(failure, Failure::Library { error: grundy::Error::Memory { .. }, .. })
}

#[cfg(test)]
mod tests {
    use super::*;

    const EFFORT: Effort = Effort { least_seconds: 100.0, repeats: 3 };

    /// Quadratic work, of which a tenth is serial.
    fn model(size: u64, threads: usize) -> Result<Timing> {
        let seconds = (size * size) as f64 * (0.1 + 0.9 / threads as f64);
        Ok(Timing { seconds, heaps: size, checksum: size as u32 })
    }

    #[test]
    fn the_size_grows_and_speedups_compare_equal_sizes() {
        let mut series = Series::new(model, 1..=1 << 20, EFFORT);
        for (threads, size) in [(1, 16), (2, 16), (8, 32), (64, 32)] {
            let measured = series.measure(threads).unwrap();
            assert_eq!((measured.size, measured.all_seconds.len()), (size, 3));
            assert!((measured.speedup * (0.1 + 0.9 / threads as f64) - 1.0).abs() < 1e-9);
        }
        assert!(series.sizes().keys().eq(&[1, 2, 4, 8, 16, 32]));
    }

    #[test]
    fn slowed_runs_leave_the_undisturbed_speedup_alone() {
        let mut slowdowns = [1.0, 1.0, 1.0, 2.0, 1.0, 2.0].into_iter();
        let disturbed = |size, threads| {
            let timing = model(size, threads)?;
            Ok(Timing { seconds: timing.seconds * slowdowns.next().unwrap(), ..timing })
        };
        let mut series = Series::new(disturbed, 16..=16, EFFORT);
        series.measure(1).unwrap();
        let measured = series.measure(2).unwrap();
        assert!((measured.speedup - 1.0 / 1.1).abs() < 1e-9);
        assert!((measured.undisturbed_speedup - 1.0 / 0.55).abs() < 1e-9);
    }

    #[test]
    fn the_size_stops_at_its_largest_and_at_the_memory() {
        assert_eq!(Series::new(model, 1..=4, EFFORT).measure(1).unwrap().size, 4);
        let cramped = |size, threads| match size {
            ..=2 => model(size, threads),
            _ => {
                let mut options = grundy::Options::default();
                options.memory = Some(1 << 10);
                let values = options.sequence(&"0.F6".parse()?).value(1000);
                Err(values.unwrap_err().into())
            }
        };
        assert_eq!(Series::new(cramped, 1..=64, EFFORT).measure(1).unwrap().size, 2);
        assert!(Series::new(cramped, 4..=64, EFFORT).measure(1).is_err());
    }

    #[test]
    fn values_that_depend_on_the_threads_are_an_error() {
        let faulty =
            |size, threads| Ok(Timing { checksum: threads as u32, ..model(size, threads)? });
        let mut series = Series::new(faulty, 1..=64, EFFORT);
        assert!(series.measure(1).is_ok());
        assert!(series.measure(2).is_err());
    }
}
