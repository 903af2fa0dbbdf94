//! What the products will cost, and how many rows to track. No value depends on any of this.

use super::super::kernel::{PRODUCT_BATCH_HEAPS, ROW_VALUES, SLICES};
use super::super::tuning;
use super::sliced::SlicedMoves;
use crate::game::Run;
use crate::generator::engine::pipeline::Costs;
use crate::generator::engine::{History, Setup};

/// No value exceeds the number of moves, and `TapVectors` keeps
/// the highest bit for itself.
pub const MOST_MOVES: u64 = (1 << 15) - 2;
/// The slices need a number beyond the tracked values.
const MOST_ROWS: usize = (1 << (SLICES.end - 1)) / ROW_VALUES - 1;

/// The rows to track, and what that will cost.
#[derive(Clone, Copy, Debug)]
pub struct ProductChoice {
    pub rows: usize,
    pub cycles_per_heap: f64,
}

/// The cheapest choice for the moves `runs`. `None` if they are too many, or need too much memory.
pub fn choose(runs: &[Run], history: &History, setup: &Setup) -> Option<ProductChoice> {
    let moves: u64 = runs.iter().take(MOST_MOVES as usize + 1).map(|run| run.len()).sum();
    let reach = runs.last()?.last;
    if moves > MOST_MOVES || reach > u64::from(u32::MAX / 2) {
        return None;
    }
    let sample = history.latest(tuning::PRODUCT_SAMPLE_HEAPS);
    let mut in_row = [0usize; MOST_ROWS + 1];
    // Values grow a little in the course of a plan.
    let grown = sample.iter().map(|value| value as usize * 17 / 16);
    grown.for_each(|value| in_row[(value / ROW_VALUES).min(MOST_ROWS)] += 1);
    let chain_cycles = chain_cycles(runs);
    let priced = |rows: usize| {
        let walking_share = in_row[rows..].iter().sum::<usize>() as f64 / sample.len() as f64;
        let per_move =
            cycles_per_move(rows, setup) + tuning::CYCLES_PER_WALKED_MOVE * walking_share;
        ProductChoice { rows, cycles_per_heap: chain_cycles + per_move * moves as f64 }
    };
    let cheapest = (1..=MOST_ROWS)
        .map(priced)
        .min_by(|a, b| a.cycles_per_heap.total_cmp(&b.cycles_per_heap))?;
    setup.budget.has_scratch(of_stages(runs, cheapest.rows, setup).least_bytes).then_some(cheapest)
}

pub fn each_move(runs: &[Run]) -> impl Iterator<Item = u32> {
    runs.iter().flat_map(|run| run.first as u32..=run.last as u32)
}

/// A heap's near moves and its mex.
fn chain_cycles(runs: &[Run]) -> f64 {
    let near = each_move(runs).take_while(|&taken| (taken as usize) < PRODUCT_BATCH_HEAPS);
    tuning::PRODUCT_CHAIN_CYCLES + tuning::CYCLES_PER_NEAR_MOVE * near.count() as f64
}

fn cycles_per_move(rows: usize, setup: &Setup) -> f64 {
    let slowness = match setup.tuning.platform.vector_bytes() {
        64 => 1.0,
        bytes => tuning::PRODUCTS_PRICED_VECTOR_BYTES / bytes as f64,
    };
    slowness * (tuning::CYCLES_PER_UNPACKED_MOVE + tuning::CYCLES_PER_ROW * rows as f64)
}

pub fn of_stages(runs: &[Run], rows: usize, setup: &Setup) -> Costs {
    let blocks_per_pass = setup.tuning.threshold(tuning::PRODUCT_BATCHES_PER_PASS, 1);
    let pass_heaps = blocks_per_pass * PRODUCT_BATCH_HEAPS;
    let reach = runs.last().map_or(0, |run| run.last as usize);
    // A value and its slices take 4 bytes.
    let value_bytes = 4 * SlicedMoves::room(reach + pass_heaps) as u64;
    let option_bytes_per_heap = (rows * ROW_VALUES / 8) as u64;
    Costs {
        batch_heaps: PRODUCT_BATCH_HEAPS,
        block_heaps: PRODUCT_BATCH_HEAPS,
        blocks_per_pass,
        chain_cycles: chain_cycles(runs),
        move_cycles: cycles_per_move(rows, setup),
        check_cycles: 0.0,
        least_bytes: value_bytes + option_bytes_per_heap * pass_heaps as u64 + 16 * MOST_MOVES,
        bytes_per_worker: 0,
        // The values are in the inboxes, the nearer tiers and the ranges too.
        bytes_per_lead_heap: option_bytes_per_heap + 12,
    }
}
