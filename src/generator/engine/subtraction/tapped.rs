//! Subtraction games through the byte kernels of [`Candidates`]. Every move is a tap with xor 0.

use super::tuning;
use crate::base::error::Result;
use crate::base::values::{Slice, Values};
use crate::game::Run;
use crate::generator::engine::taps::{ABSENT, Candidates, Tap};
use crate::generator::engine::{History, Setup};

/// A tap is listed, sorted, and split off into a second list.
const BYTES_PER_TAP: u64 = 24;

pub struct Tapped {
    candidates: Candidates,
}

impl Tapped {
    /// `None` unless the values are bytes, and a heap takes fewer cycles than `rival`.
    pub fn if_cheaper(rival: f64, runs: &[Run], history: &History, setup: &Setup) -> Option<Self> {
        let Slice::U8(past) = history.tail() else { return None };
        let moves: u64 = runs.iter().map(|run| run.len()).sum();
        let slowness =
            tuning::TAPS_PRICED_VECTOR_BYTES / setup.tuning.platform.vector_bytes() as f64;
        if moves as f64 * tuning::LEAST_CYCLES_PER_TAP * slowness > rival
            || !setup.budget.has_scratch(BYTES_PER_TAP * moves)
        {
            return None;
        }
        let offsets = runs.iter().flat_map(|run| run.first as usize..=run.last as usize);
        let candidates =
            Candidates::new(offsets.map(|offset| Tap { offset, xor: 0 }).collect(), past, setup);
        let cycles = candidates.cycles_per_heap() * slowness
            + outgrowing_share(past) * tuning::CYCLES_PER_WALKED_TAP * moves as f64;
        (cycles < rival).then_some(Self { candidates: candidates.leaving_large_values() })
    }

    /// Appends some values, up to `until` in all. Returns false if it stopped at one too large for
    /// the kernels.
    pub fn extend(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<bool> {
        let start = history.len();
        let affordable = tuning::TAPS_CYCLES_PER_STEP * setup.budget.threads as f64
            / self.candidates.cycles_per_heap();
        let step_len = (affordable as u64)
            .next_power_of_two()
            .min(setup.tuning.least_held)
            .max(tuning::LEAST_TAPS_STEP_HEAPS);
        let count = step_len.min(until - start) as usize;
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
    let earlier = past[..past.len() / 5 * 4].iter().rev().take(tuning::TAPS_SAMPLE_HEAPS);
    let planned =
        earlier.max().map_or(0, |largest| largest.saturating_add(tuning::PLANNED_MARGIN_VALUES));
    let outgrown =
        past.iter().rev().take(tuning::TAPS_SAMPLE_HEAPS).filter(|&&value| value > planned).count();
    // The share rises from nothing in the course of a plan.
    outgrown as f64 / tuning::TAPS_SAMPLE_HEAPS as f64 / 2.0
}
