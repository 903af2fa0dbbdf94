//! How many heaps a block has, how it is cut into batches, and how deep they all look. No value
//! depends on any of it.

use super::super::held::HeldValues;
use super::super::kernel::{NarrowValue, TOTALS_PER_STRIKE};
use super::super::space::{KnownHeap, Space};
use super::batch::DenseBatch;
use super::block::DenseBlock;
use super::tuning;
use crate::base::error::Result;
use crate::generator::engine::{History, Method, Setup};
use crate::generator::vector::Platform;

#[derive(Default)]
pub struct Planner {
    front: Front,
}

impl Planner {
    /// The next block, which ends by `until`.
    pub fn plan<T: NarrowValue>(
        &mut self,
        space: &Space,
        history: &History,
        setup: &Setup,
        until: u64,
    ) -> Result<DenseBlock> {
        let platform = setup.tuning.platform;
        let start = history.len();
        let deepest = if history.is_whole() {
            u64::MAX
        } else {
            HeldValues::<T>::new(history).deepest(space, start)
        };
        self.front.review(&space.rare, platform);

        let mut lengths = Lengths::choose(space, setup, self.front.cost.min(start / 2));
        lengths.block = (lengths.block as u64).min(until - start).min(deepest.max(1)) as usize;
        let Lengths { block: len, batch: batch_len } = lengths.fit_in_memory(space, setup)?;

        // Closing tries the parts up to the block's length, so they count towards the depth anyway.
        let has_sparse_space = self.front.cost < start / 2;
        let front = if has_sparse_space { self.front.last_part.max(len as u64) } else { u64::MAX };
        let front = front.min(deepest);
        let front_splits = front.min(start / 2);
        let struck = splits_to_strike(space, setup, front_splits);
        let least_screened = tuning::LEAST_FRONT_PER_STRUCK_SPLIT * struck
            + setup.tuning.threshold(tuning::LEAST_SCREENED_SPLITS, 0);
        let is_screened = platform.has_shuffles()
            && setup.tuning.methods.takes(Method::Screen, front_splits > least_screened);
        let shortest_round = setup.tuning.threshold(tuning::LEAST_ROUND_SPANS, 1);
        let proved = values_to_prove(space, setup, len);
        Ok(DenseBlock {
            start,
            len,
            batch_len,
            ceiling: space.ceiling() as usize,
            deepest,
            front,
            struck,
            is_screened,
            shortest_round,
            proved,
        })
    }
}

/// The heaps in a block, and in each of its batches.
///
/// Threads take a batch each, so a longer block keeps more of them busy. But a block is opened
/// without the splits whose smaller part is shorter than the block, and the more of the rare heaps
/// lie there, the more often closing must go back to the rounds, on one thread. So the number of
/// rare heaps bounds a block, and more threads get shorter batches:
///
/// | Rare heaps | Threads | Block | Batch |
/// |---|---|---|---|
/// | 2000 | 1 | 56 | 56 |
/// | 2000 | 2 | 240 | 120 |
/// | 20,000 | 1 | 128 | 128 |
/// | 20,000 | 2 | 624 | 104 |
/// | 20,000 | 16 | 2048 | 128 |
/// | 20,000 | 64 | 2048 | 32 |
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lengths {
    pub block: usize,
    pub batch: usize,
}

impl Lengths {
    /// For heaps that have about `splits` to visit for each digit.
    fn choose(space: &Space, setup: &Setup, splits: u64) -> Self {
        let is_worth_sharing = splits >= setup.tuning.threshold(tuning::LEAST_SHARED_SPLITS, 16);
        let threads = if is_worth_sharing { setup.budget.threads } else { 1 };
        Self::of(space.rare.len() * setup.tuning.threshold(1, 8), threads)
    }

    pub fn of(rare_heaps: usize, threads: usize) -> Self {
        let usual_block = rare_heaps / tuning::RARE_HEAPS_PER_BLOCK_HEAP;
        let one_batch = in_whole_strikes(usual_block).min(tuning::MOST_BATCH_HEAPS);
        if threads == 1 {
            return Self { block: one_batch, batch: one_batch };
        }
        // Each thread should have a full batch or a few, as far as the rare heaps allow.
        let one_batch_each = threads * tuning::MOST_BATCH_HEAPS;
        let wanted =
            usual_block.clamp(one_batch_each, tuning::MOST_BATCHES_PER_THREAD * one_batch_each);
        let allowed = rare_heaps / tuning::LEAST_RARE_HEAPS_PER_BLOCK_HEAP;
        let block = wanted.min(allowed).max(one_batch);
        // Every thread gets as many batches as the others, and all are equally long.
        let batches = block.div_ceil(one_batch_each) * threads;
        let batch = in_whole_strikes(block / batches);
        Self { block: batch * batches.min(block / batch), batch }
    }

    /// Fewer batches, and then a shorter one, until they fit in the budget.
    fn fit_in_memory(self, space: &Space, setup: &Setup) -> Result<Self> {
        let Self { mut block, mut batch } = self;
        while block > 1 {
            let bytes = block.div_ceil(batch) as u64 * DenseBatch::bytes(space, batch);
            if setup.budget.has_scratch(bytes) {
                return Ok(Self { block, batch });
            }
            block /= 2;
            batch = batch.min(block);
        }
        setup.budget.check_scratch(DenseBatch::bytes(space, 1), "marking the options of a heap")?;
        Ok(Self { block, batch })
    }
}

/// Rounds down to what the kernel strikes out at once, but not to nothing.
fn in_whole_strikes(heaps: usize) -> usize {
    (heaps / TOTALS_PER_STRIKE).max(1) * TOTALS_PER_STRIKE
}

fn splits_to_strike(space: &Space, setup: &Setup, front_splits: u64) -> u64 {
    let digits = space.splits.len().max(1) as u64;
    let usual = tuning::STRUCK_SPLITS_PER_VALUE * space.max_value / digits
        + front_splits / tuning::FRONT_SPLITS_PER_STRUCK_SPLIT;
    setup.tuning.threshold(usual.max(tuning::LEAST_STRUCK_SPLITS), 8)
}

/// The longer a block, the likelier that closing takes away a heap's least missing value, and
/// proving the next one then holds up every other thread. Each value in reserve makes that about
/// eight times rarer.
fn values_to_prove(space: &Space, setup: &Setup, len: usize) -> usize {
    let hold_up =
        (setup.budget.threads - 1) * len * tuning::RARE_HEAPS_PER_RESERVE / space.rare.len().max(1);
    let reserve = hold_up.checked_ilog(8).map_or(0, |log| log + 1);
    1 + reserve as usize
}

/// The cheapest way to visit every split with a rare part: all smaller parts up to a front, and the
/// outliers singly.
#[derive(Default)]
struct Front {
    last_part: u64,
    /// In splits of the front.
    cost: u64,
    /// How many rare heaps there were when it was chosen.
    rare_heaps: usize,
}

impl Front {
    /// Chooses again if the rare heaps have changed enough to pay for a pass over them.
    fn review(&mut self, rare: &[KnownHeap], platform: Platform) {
        if self.rare_heaps.abs_diff(rare.len()) <= rare.len() / 64 {
            return;
        }
        let outlier_cost = if platform.has_shuffles() {
            platform.vector_bytes() as u64 / tuning::VECTOR_BYTES_PER_SCREENED_SPLIT
        } else {
            1
        };
        let fronts = (0..)
            .zip(rare.iter().rev())
            .map(|(outliers, last)| (last.heap + outliers * outlier_cost, last.heap));
        let (cost, last_part) = fronts.min().unwrap_or_default();
        *self = Self { last_part, cost, rare_heaps: rare.len() };
    }
}
