//! What the products will cost, and how many rows to track. No value depends on any of this.

use super::{Products, each_move};
use crate::game::Run;
use crate::generator::engine::subtraction::kernel::{COLUMNS, LINE, SLICES};
use crate::generator::engine::{History, Setup};

/// No value exceeds the number of moves, and [`crate::generator::engine::taps::TapStretches`] keeps
/// the highest bit for itself.
pub const MOST_MOVES: u64 = (1 << 15) - 2;
/// The slices need a number beyond the tracked values.
const MOST_ROWS: usize = (1 << (SLICES.end - 1)) / COLUMNS - 1;
/// Latest values from which the frequency of each row is judged.
const SAMPLE: u64 = 1 << 14;

// Cycles for a heap, as timed beside the other methods. Those of a move are for vectors of 64
// bytes.
const CHAIN_CYCLES: f64 = 50.0;
const NEAR_MOVE_CYCLES: f64 = 2.0;
const UNPACKING_CYCLES: f64 = 0.09;
const ROW_CYCLES: f64 = 0.018;
const WALK_CYCLES: f64 = 12.0;

/// The rows to track, and what that will cost.
#[derive(Clone, Copy, Debug)]
pub struct Choice {
    pub rows: usize,
    pub cycles_a_heap: f64,
}

/// The cheapest choice for the moves `runs`. `None` if they are too many, or need too much memory.
pub fn choose(runs: &[Run], history: &History, setup: &Setup) -> Option<Choice> {
    let moves: u64 = runs.iter().map(|run| run.len()).sum();
    let reach = runs.last()?.last;
    if moves > MOST_MOVES || reach > u64::from(u32::MAX / 2) {
        return None;
    }
    let sample = history.latest(SAMPLE);
    let mut in_row = [0usize; MOST_ROWS + 1];
    // Values grow a little in the course of a plan.
    let grown = sample.iter().map(|value| value as usize * 17 / 16);
    grown.for_each(|value| in_row[(value / COLUMNS).min(MOST_ROWS)] += 1);
    let near_moves = each_move(runs).take_while(|&taken| (taken as usize) < LINE).count() as f64;
    let slowness = match setup.tuning.platform.vector_bytes() {
        64 => 1.0,
        bytes => 72.0 / bytes as f64,
    };
    let priced = |rows: usize| {
        let walking_share = in_row[rows..].iter().sum::<usize>() as f64 / sample.len() as f64;
        let a_move =
            slowness * (UNPACKING_CYCLES + ROW_CYCLES * rows as f64) + WALK_CYCLES * walking_share;
        Choice {
            rows,
            cycles_a_heap: CHAIN_CYCLES + NEAR_MOVE_CYCLES * near_moves + a_move * moves as f64,
        }
    };
    let cheapest =
        (1..=MOST_ROWS).map(priced).min_by(|a, b| a.cycles_a_heap.total_cmp(&b.cycles_a_heap))?;
    setup.budget.has_scratch(Products::bytes(reach, cheapest.rows, setup)).then_some(cheapest)
}
