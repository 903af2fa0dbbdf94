//! Subtraction games through the byte kernels of [`Candidates`]. Every move is a tap with xor 0.

use crate::base::error::Result;
use crate::base::values::{Slice, Values};
use crate::game::Run;
use crate::generator::engine::taps::Candidates;
use crate::generator::engine::taps::{ABSENT, Tap};
use crate::generator::engine::{History, Setup};

/// Cycles after which the driver gets control back.
const WORK_A_CALL: f64 = 2e7;
/// The fewest heaps in a call, so that starting it is lost in them.
const LEAST_BATCH: u64 = 1 << 10;
/// What a tap costs for a heap at the very least, from the estimate in [`Candidates`].
const LEAST_CYCLES_A_TAP: f64 = 0.06;
/// That estimate holds for vectors of this many bytes, as timed beside the sieve, and scales with
/// them.
const ESTIMATED_VECTOR_BYTES: f64 = 80.0;
/// What a tap costs a heap whose value the kernels were not planned for.
const WALK_CYCLES: f64 = 16.0;
/// The kernels are planned for values in steps of 16, so on average for this many above the
/// largest.
const PLANNED_MARGIN: u8 = 8;
/// Heaps from which the growth of the values is judged.
const SAMPLE: usize = 1 << 13;
/// A tap is listed, sorted, and split off into a second list.
const BYTES_A_TAP: u64 = 24;

pub struct Tapped {
    candidates: Candidates,
}

impl Tapped {
    /// `None` unless the values are bytes, and a heap takes fewer cycles than `rival`.
    pub fn if_cheaper(rival: f64, runs: &[Run], history: &History, setup: &Setup) -> Option<Self> {
        let Slice::U8(past) = history.tail() else { return None };
        let moves: u64 = runs.iter().map(|run| run.len()).sum();
        let slowness = ESTIMATED_VECTOR_BYTES / setup.tuning.platform.vector_bytes() as f64;
        if moves as f64 * LEAST_CYCLES_A_TAP * slowness > rival
            || !setup.budget.has_scratch(BYTES_A_TAP * moves)
        {
            return None;
        }
        let offsets = runs.iter().flat_map(|run| run.first as usize..=run.last as usize);
        let candidates =
            Candidates::new(offsets.map(|offset| Tap { offset, xor: 0 }).collect(), past, setup);
        let cycles = candidates.cycles_a_heap() * slowness
            + outgrowing_share(past) * WALK_CYCLES * moves as f64;
        (cycles < rival).then_some(Self { candidates: candidates.leaving_large_values() })
    }

    /// Appends some values, up to `until` in all. Returns false if it stopped at one too large for
    /// the kernels.
    pub fn extend(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<bool> {
        let start = history.len();
        let affordable =
            WORK_A_CALL * setup.budget.threads as f64 / self.candidates.cycles_a_heap();
        let batch =
            (affordable as u64).next_power_of_two().min(setup.tuning.least_held).max(LEAST_BATCH);
        let count = batch.min(until - start) as usize;
        let Values::U8(tail) = history.reserve(count, 0)? else { return Ok(false) };
        let known = tail.len();
        self.candidates.append(setup, tail, start, count);
        let fitting = memchr::memchr(ABSENT, &tail[known..]).unwrap_or(count);
        tail.truncate(known + fitting);
        Ok(fitting == count)
    }
}

/// The share of heaps that will outgrow a plan made now, if values grow as in the last fifth of
/// `past`.
fn outgrowing_share(past: &[u8]) -> f64 {
    let earlier = past[..past.len() / 5 * 4].iter().rev().take(SAMPLE);
    let planned = earlier.max().map_or(0, |largest| largest.saturating_add(PLANNED_MARGIN));
    let outgrown = past.iter().rev().take(SAMPLE).filter(|&&value| value > planned).count();
    // The share rises from nothing in the course of a plan.
    outgrown as f64 / SAMPLE as f64 / 2.0
}
