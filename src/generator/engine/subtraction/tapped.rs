//! Subtraction games through the byte kernels of [`Candidates`]. Every move is a tap with xor 0.

use super::tuning;
use crate::base::error::Result;
use crate::base::values::{Slice, Values};
use crate::game::Run;
use crate::generator::engine::pipeline::{Check, Demand, Pipeline};
use crate::generator::engine::taps::{self, ABSENT, Candidates, DistantValues, Tap, TapChain};
use crate::generator::engine::{History, Setup};

/// A tap is listed, and then goes to its tier and to the chain.
const BYTES_PER_TAP: u64 = 56;

pub struct Tapped {
    pipeline: Pipeline<TapChain, Vec<u8>>,
    distant: DistantValues,
    /// Whether some move reads the distant values, so that nothing can be done between steps.
    reads_distant: bool,
    /// The values after the history's.
    ready: Vec<u8>,
    step_heaps: u64,
    horizon: u64,
}

fn slowness(setup: &Setup) -> f64 {
    tuning::TAPS_PRICED_VECTOR_BYTES / setup.tuning.platform.vector_bytes() as f64
}

impl Tapped {
    /// `None` unless the values are bytes, and a heap takes fewer cycles than `rival`. `runs`
    /// are the moves of the heaps below `horizon`.
    pub fn if_cheaper(
        rival: f64,
        runs: &[Run],
        horizon: u64,
        history: &History,
        setup: &Setup,
    ) -> Option<Self> {
        let Slice::U8(past) = history.tail() else { return None };
        let moves: u64 = runs.iter().map(|run| run.len()).sum();
        let slowness = slowness(setup);
        if Self::least_cycles(moves, setup) > rival || !setup.budget.has_scratch(Self::bytes(runs))
        {
            return None;
        }
        let offsets = runs.iter().flat_map(|run| run.first as usize..=run.last as usize);
        let candidates =
            Candidates::new(offsets.map(|offset| Tap { offset, xor: 0 }).collect(), past);
        let cycles = candidates.cycles_per_heap() * slowness
            + outgrowing_share(past) * tuning::CYCLES_PER_WALKED_TAP * moves as f64;
        if cycles >= rival {
            return None;
        }
        let affordable = tuning::TAPS_CYCLES_PER_STEP * setup.budget.threads as f64
            / candidates.cycles_per_heap();
        let step_heaps = (affordable as u64)
            .next_power_of_two()
            .min(setup.tuning.least_held)
            .max(tuning::LEAST_TAPS_STEP_HEAPS);
        // A step's last block may go beyond it.
        let distant = DistantValues::new(step_heaps as usize + taps::MOST_BLOCK_HEAPS);
        let latest = |count: usize| {
            // With room to spare, the chain seldom moves its values back.
            let mut values = Vec::with_capacity(3 * count);
            values.resize(count.saturating_sub(past.len()), ABSENT);
            values.extend_from_slice(&past[past.len().saturating_sub(count)..]);
            values
        };
        Some(Self {
            pipeline: candidates.start(
                setup,
                (history.len(), latest),
                Some(&distant),
                Check::none(),
            ),
            reads_distant: runs.iter().any(|run| run.last >= distant.least_offset() as u64),
            distant,
            ready: Vec::new(),
            step_heaps,
            horizon,
        })
    }

    /// No heap takes fewer, with so many moves.
    pub fn least_cycles(moves: u64, setup: &Setup) -> f64 {
        moves as f64 * tuning::LEAST_CYCLES_PER_TAP * slowness(setup)
    }

    /// The working space for these moves.
    pub fn bytes(runs: &[Run]) -> u64 {
        BYTES_PER_TAP.saturating_mul(runs.iter().map(|run| run.len()).sum())
    }

    pub fn suits(&self, setup: &Setup) -> bool {
        self.pipeline.plan().suits(setup)
    }

    /// Appends some values, up to `until` in all. Returns false if it stopped at one too large for
    /// the kernels.
    pub fn extend(&mut self, history: &mut History, until: u64) -> Result<bool> {
        let (start, tail_start) = (history.len(), history.tail_start());
        let end = until.min(start + self.step_heaps);
        let count = (end - start) as usize;
        let Values::U8(tail) = history.reserve(count, 0)? else { return Ok(false) };
        let known = tail.len();
        self.distant.swap(tail_start, tail);
        let mut heap = start;
        while heap < end {
            if self.ready.is_empty() {
                self.ready = self.pipeline.next(Demand {
                    range: self.step_heaps as usize / tuning::TAPS_RANGES_PER_STEP,
                    wanted: end - heap,
                    ahead: self.step_heaps,
                    limit: if self.reads_distant { end } else { self.horizon } - heap,
                });
            }
            let taken = self.ready.len().min((end - heap) as usize);
            self.distant.extend(self.ready.drain(..taken).as_slice());
            heap += taken as u64;
        }
        self.distant.swap(tail_start, tail);
        let fitting = memchr::memchr(ABSENT, &tail[known..]).unwrap_or(count);
        tail.truncate(known + fitting);
        Ok(fitting == count)
    }
}

/// The share of heaps that will outgrow a plan made now, if values grow as in the last fifth of
/// `past`.
fn outgrowing_share(past: &[u8]) -> f64 {
    let earlier = past[..past.len() / 5 * 4].iter().rev().take(tuning::TAPS_SAMPLE_HEAPS);
    let planned =
        earlier.max().map_or(0, |largest| largest.saturating_add(tuning::PLANNED_MARGIN_VALUES));
    let outgrown =
        past.iter().rev().take(tuning::TAPS_SAMPLE_HEAPS).filter(|&&value| value > planned).count();
    // The share rises from nothing in the course of a plan.
    outgrown as f64 / tuning::TAPS_SAMPLE_HEAPS as f64 / 2.0
}
