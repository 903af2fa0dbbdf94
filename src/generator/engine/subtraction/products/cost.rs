//! What the products will cost, and how many rows to track. No value depends on any of this.

use super::super::kernel::{PRODUCT_BATCH_HEAPS, ROW_VALUES, SLICES};
use super::super::tuning;
use super::sliced::SlicedMoves;
use crate::game::Run;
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
    let moves: u64 = runs.iter().map(|run| run.len()).sum();
    let reach = runs.last()?.last;
    if moves > MOST_MOVES || reach > u64::from(u32::MAX / 2) {
        return None;
    }
    let sample = history.latest(tuning::PRODUCT_SAMPLE_HEAPS);
    let mut in_row = [0usize; MOST_ROWS + 1];
    // Values grow a little in the course of a plan.
    let grown = sample.iter().map(|value| value as usize * 17 / 16);
    grown.for_each(|value| in_row[(value / ROW_VALUES).min(MOST_ROWS)] += 1);
    let near_moves =
        each_move(runs).take_while(|&taken| (taken as usize) < PRODUCT_BATCH_HEAPS).count() as f64;
    let slowness = match setup.tuning.platform.vector_bytes() {
        64 => 1.0,
        bytes => tuning::PRODUCTS_PRICED_VECTOR_BYTES / bytes as f64,
    };
    let priced = |rows: usize| {
        let walking_share = in_row[rows..].iter().sum::<usize>() as f64 / sample.len() as f64;
        let per_move = slowness
            * (tuning::CYCLES_PER_UNPACKED_MOVE + tuning::CYCLES_PER_ROW * rows as f64)
            + tuning::CYCLES_PER_WALKED_MOVE * walking_share;
        ProductChoice {
            rows,
            cycles_per_heap: tuning::PRODUCT_CHAIN_CYCLES
                + tuning::CYCLES_PER_NEAR_MOVE * near_moves
                + per_move * moves as f64,
        }
    };
    let cheapest = (1..=MOST_ROWS)
        .map(priced)
        .min_by(|a, b| a.cycles_per_heap.total_cmp(&b.cycles_per_heap))?;
    setup.budget.has_scratch(bytes(reach, cheapest.rows, setup)).then_some(cheapest)
}

pub fn each_move(runs: &[Run]) -> impl Iterator<Item = u32> {
    runs.iter().flat_map(|run| run.first as u32..=run.last as u32)
}

pub fn block_heaps(setup: &Setup) -> usize {
    // Threads meet after each block, so theirs are longer.
    PRODUCT_BATCH_HEAPS
        * setup.tuning.threshold(tuning::PRODUCT_BATCHES_PER_BLOCK, 1)
        * setup.budget.threads.min(2)
}

/// The values and their slices, and the options of two blocks.
fn bytes(reach: u64, rows: usize, setup: &Setup) -> u64 {
    let block = block_heaps(setup);
    let heaps = SlicedMoves::room(reach as usize + 2 * block, block) as u64;
    4 * heaps + (2 * block * rows * ROW_VALUES / 8) as u64 + 8 * MOST_MOVES
}
