//! Subtraction games with some thousands of scattered moves and some hundreds of values, such as
//! the squares.
//!
//! ```text
//! for each block of heaps:
//!     far moves (they reach back over the block): applied a block ahead, on any thread
//!     for each batch of 512 heaps in the block:
//!         middle moves (512 and up): added for the whole batch
//!         for each heap: try the values that are still free against the near moves
//! ```
//!
//! Only the rows of values that are often needed are tracked. A heap whose value lies above them
//! walks every move.

pub mod cost;
mod sliced;

use cost::each_move;
use sliced::SlicedMoves;

use super::kernel::{self, BatchBits, PRODUCT_BATCH_HEAPS, ROW_VALUES};
use super::tuning;
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::Run;
use crate::generator::engine::taps::{self, FreeValues, PAGE_BATCH_HEAPS, TapVectors};
use crate::generator::engine::{History, Setup};
use crate::generator::vector::Platform;

/// Stands for a heap below 0.
const ABSENT: u16 = u16::MAX;

pub struct Products {
    /// Those that the moves read, and then some that have not been handed out.
    values: Vec<u16>,
    /// How many of the last values have not been handed out. A block may go past the heaps whose
    /// moves are listed.
    ready: usize,
    /// The values to keep, and the heaps in a block. Both are whole batches.
    reach: usize,
    block: usize,
    /// The heap after the last of the values.
    end: u64,
    cycles_per_heap: f64,
    far: SlicedMoves,
    /// What the far moves give the next block.
    far_options: Vec<BatchBits>,
    /// With threads, the far moves leave out the latest block, so that they can be applied beside
    /// it.
    looks_ahead: bool,
    chain: ProductChain,
}

impl Products {
    /// `runs` must hold every move of the heaps that will be asked for.
    pub fn new(
        runs: &[Run],
        choice: cost::ProductChoice,
        history: &History,
        setup: &Setup,
    ) -> Self {
        let platform = setup.tuning.platform;
        let moves: Vec<u32> = each_move(runs).collect();
        let looks_ahead = setup.budget.threads > 1;
        let block = cost::block_heaps(setup);
        let far_from = if looks_ahead { 2 * block } else { block };
        let reach = moves
            .last()
            .map_or(0, |&longest| longest as usize)
            .max(far_from)
            .next_multiple_of(PRODUCT_BATCH_HEAPS);

        let past = history.latest(reach as u64);
        let mut values = Vec::with_capacity(SlicedMoves::room(reach, block));
        values.resize(reach - past.len(), ABSENT);
        values.extend(past.iter().map(|value| value as u16));

        let count_below = |end: usize| moves.partition_point(|&taken| (taken as usize) < end);
        let (near, middle) =
            moves[..count_below(far_from)].split_at(count_below(PRODUCT_BATCH_HEAPS));
        let far = SlicedMoves::new(
            platform,
            &moves[count_below(far_from)..],
            choice.rows,
            block,
            &values,
        );
        let chain = ProductChain {
            options: Vec::new(),
            middle: SlicedMoves::new(platform, middle, choice.rows, block, &values),
            planes: vec![[0; PAGE_BATCH_HEAPS]; choice.rows * ROW_VALUES / 8],
            free: FreeValues::default(),
            near: TapVectors::new(near.iter().map(|&taken| (taken as usize, 0))),
            every_move: moves.clone(),
        };
        let mut far_options = Vec::new();
        far.fill_block(setup, history.len(), 0, block, &mut far_options);
        let cycles_per_heap = choice.cycles_per_heap;
        Self {
            values,
            ready: 0,
            reach,
            block,
            end: history.len(),
            cycles_per_heap,
            far,
            far_options,
            looks_ahead,
            chain,
        }
    }

    /// Appends some values, up to `until` in all.
    pub fn extend(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        let affordable = (tuning::PRODUCTS_CYCLES_PER_STEP * setup.budget.threads as f64
            / self.cycles_per_heap) as u64;
        let until = until.min(history.len() + affordable.clamp(1, setup.tuning.least_held));
        while history.len() < until {
            if self.ready == 0 {
                self.compute_block(setup);
            }
            let count = self.ready.min((until - history.len()) as usize);
            history.extend(Slice::U16(&self.values[self.values.len() - self.ready..][..count]))?;
            self.ready -= count;
        }
        Ok(())
    }

    fn compute_block(&mut self, setup: &Setup) {
        let platform = setup.tuning.platform;
        let Self { values, far, far_options, chain, block, end, .. } = self;
        if values.len() + *block > values.capacity() {
            values.drain(..values.len() - self.reach);
        }
        std::mem::swap(far_options, &mut chain.options);
        *end += *block as u64;
        if self.looks_ahead {
            let fill_next_block = || far.fill_block(setup, *end, *block, *block, far_options);
            setup.budget.join(|| chain.compute_block(platform, values), fill_next_block);
            far.push(platform, &values[values.len() - *block..]);
        } else {
            chain.compute_block(platform, values);
            far.push(platform, &values[values.len() - *block..]);
            far.fill_block(setup, *end, 0, *block, far_options);
        }
        self.ready = *block;
    }
}

/// The part that one thread must do, batch after batch.
struct ProductChain {
    /// What the far moves give the block in hand.
    options: Vec<BatchBits>,
    middle: SlicedMoves,
    /// The options of the quarter of a batch that is in hand.
    planes: Vec<[u8; PAGE_BATCH_HEAPS]>,
    free: FreeValues,
    near: TapVectors,
    every_move: Vec<u32>,
}

impl ProductChain {
    fn compute_block(&mut self, platform: Platform, values: &mut Vec<u16>) {
        let walk = |before: &[u16]| walk_every_move(&self.every_move, before);
        for options in self.options.chunks_exact_mut(8 * self.planes.len()) {
            self.middle.add_to_batch(platform, options);
            for quarter in 0..PRODUCT_BATCH_HEAPS / PAGE_BATCH_HEAPS {
                kernel::options_as_bytes(platform, options, quarter, &mut self.planes);
                self.free.fill(platform, self.planes.as_flattened(), PAGE_BATCH_HEAPS, &[0]);
                values.resize(values.len() + PAGE_BATCH_HEAPS, ABSENT);
                taps::try_free_values(platform, &self.near, &self.free, values, &walk);
            }
            self.middle.push(platform, &values[values.len() - PRODUCT_BATCH_HEAPS..]);
        }
    }
}

/// The value of the heap after `before`.
#[cold]
fn walk_every_move(moves: &[u32], before: &[u16]) -> u16 {
    // The mex is at most the number of moves, so the last place takes every larger or absent value.
    let mut is_option = vec![false; moves.len() + 1];
    for &taken in moves {
        is_option[usize::from(before[before.len() - taken as usize]).min(moves.len())] = true;
    }
    is_option.iter().position(|&is_option| !is_option).unwrap_or(moves.len()) as u16
}
