//! How many heaps a block has, how it is cut into batches, and how deep they all look. No value
//! depends on any of it.

use super::super::held::HeldValues;
use super::super::kernel::TOTALS_PER_STRIKE;
use super::super::space::{KnownHeap, Space};
use super::batch::DenseBatch;
use super::block::DenseBlock;
use super::breadth::Breadth;
use super::rounds::MOST_JOINED_SPLITS;
use super::tuning;
use crate::base::error::Result;
use crate::generator::engine::{History, Method, Setup};
use crate::generator::vector::Platform;

#[derive(Default)]
pub struct Planner {
    front: Front,
    pub breadth: Breadth,
}

impl Planner {
    /// The next block, which ends by `until`, and within a window of `calm_heap`.
    pub fn plan(
        &mut self,
        space: &Space,
        history: &History,
        setup: &Setup,
        calm_heap: u64,
        until: u64,
    ) -> Result<DenseBlock> {
        let platform = setup.tuning.platform;
        let start = history.len();
        let deepest = match history.width() {
            _ if history.is_whole() => u64::MAX,
            1 => HeldValues::<u8>::new(history).deepest(space, start),
            _ => HeldValues::<u16>::new(history).deepest(space, start),
        };
        self.front.review(&space.rare, platform);
        let has_sparse_space = self.front.cost < start / 2;
        let last_part = if has_sparse_space { self.front.last_part } else { u64::MAX };
        let splits = self.front.cost.min(start / 2);
        let window = Window::choose(space, setup, splits).fit_in_memory(space, setup)?;

        let wanted = longest_block(space, setup, window, splits);
        let wanted = wanted.min(last_part).min(calm_heap.saturating_sub(start));
        let len = wanted.max(window.heaps() as u64).min(until - start);
        let len = len.min(deepest.min(start).max(1)) as usize;
        let window = window.evened(len, setup.budget.threads);
        let overlap = if len > window.heaps() { overlap(space, window) } else { 0 };

        // A heap of the block may be rare, and then its splits must be in the front.
        let front = last_part.max(len as u64).min(deepest);
        let front_splits = front.min(start / 2);
        let struck = splits_to_strike(space, setup, front_splits);
        let least_screened = tuning::LEAST_FRONT_PER_STRUCK_SPLIT * struck
            + setup.tuning.threshold(tuning::LEAST_SCREENED_SPLITS, 0);
        let is_screened = platform.has_shuffles()
            && setup.tuning.methods.takes(Method::Screen, front_splits > least_screened);
        let shortest_round = setup.tuning.threshold(tuning::LEAST_ROUND_SPANS, 1);
        Ok(DenseBlock {
            start,
            len,
            batch_len: window.batch_heaps,
            window: window.batches,
            overlap,
            ceiling: space.ceiling() as usize,
            deepest,
            front,
            struck,
            is_screened,
            shortest_round,
            breadth: self.breadth,
            values_to_prove: values_to_prove(space, window),
        })
    }
}

/// The batches that are open at once.
///
/// Each keeps a worker busy. But a batch is opened without the splits whose smaller part is shorter
/// than the window, and the more of the rare heaps lie there, the more often closing must go back
/// to the rounds, while the other batches wait. So the number of rare heaps bounds a window. More
/// threads get shorter batches, and those for which even that leaves none sleep:
///
/// | Rare heaps | Threads | Batches | Heaps in each |
/// |---|---|---|---|
/// | 2000 | 1 | 1 | 56 |
/// | 2000 | 64 | 15 | 16 |
/// | 100,000 | 16 | 20 | 128 |
/// | 100,000 | 64 | 80 | 48 |
#[derive(Clone, Copy, Debug, PartialEq)]
struct Window {
    batches: usize,
    batch_heaps: usize,
}

impl Window {
    /// For heaps that have about `splits` to visit for each digit.
    fn choose(space: &Space, setup: &Setup, splits: u64) -> Self {
        let is_worth_sharing = splits >= setup.tuning.threshold(tuning::LEAST_SHARED_SPLITS, 16);
        let threads = if is_worth_sharing { setup.budget.threads } else { 1 };
        Self::of(space.rare.len() * setup.tuning.threshold(1, 8), threads)
    }

    fn of(rare_heaps: usize, threads: usize) -> Self {
        let fitted = |heaps: usize| in_whole_strikes(heaps).min(tuning::MOST_BATCH_HEAPS);
        let most_heaps = rare_heaps / tuning::RARE_HEAPS_PER_WINDOW_HEAP;
        let wanted = threads + threads.div_ceil(tuning::THREADS_PER_SPARE_BATCH);
        let batch_heaps = fitted(rare_heaps / tuning::RARE_HEAPS_PER_SHARED_HEAP / wanted)
            .max(tuning::LEAST_SHARED_BATCH_HEAPS);
        let batches = wanted.min(most_heaps / batch_heaps);
        if threads > 1 && batches > 1 {
            Self { batches, batch_heaps }
        } else {
            Self { batches: 1, batch_heaps: fitted(rare_heaps / tuning::RARE_HEAPS_PER_LONE_HEAP) }
        }
    }

    /// With batches so much shorter that a block of `len` heaps has equally many for each worker.
    fn evened(self, len: usize, threads: usize) -> Self {
        if len <= self.heaps() {
            return self;
        }
        let workers = self.batches.min(threads);
        let batches = len.div_ceil(self.batch_heaps).next_multiple_of(workers);
        let batch_heaps = len.div_ceil(batches).next_multiple_of(TOTALS_PER_STRIKE);
        Self { batch_heaps: batch_heaps.min(self.batch_heaps), ..self }
    }

    fn heaps(self) -> usize {
        self.batches * self.batch_heaps
    }

    /// Fewer batches, and then a shorter one, until they fit in the budget.
    fn fit_in_memory(mut self, space: &Space, setup: &Setup) -> Result<Self> {
        while self.heaps() > 1 && !setup.budget.has_scratch(self.bytes(space)) {
            *if self.batches > 1 { &mut self.batches } else { &mut self.batch_heaps } /= 2;
        }
        setup.budget.check_scratch(self.bytes(space), "marking the options of a heap")?;
        Ok(self)
    }

    fn bytes(self, space: &Space) -> u64 {
        self.batches as u64 * DenseBatch::bytes(space, self.batch_heaps)
    }
}

/// Workers idle while the window fills and drains, so a block is long, as far as memory allows for
/// the copies of its values. A lone batch gains nothing by that.
fn longest_block(space: &Space, setup: &Setup, window: Window, splits: u64) -> u64 {
    if window.batches == 1 {
        return 0;
    }
    let workers = window.batches.min(setup.budget.threads) as u64;
    let work = work_of_heap(space, splits, splits_to_strike(space, setup, splits));
    // Each batch has a copy, and so has closing. They grow by doubling.
    let bytes_per_heap = (window.batches as u64 + 1) * 2 * size_of::<u16>() as u64;
    let room = (setup.budget.scratch() - window.bytes(space)) / bytes_per_heap;
    (workers * tuning::CYCLES_PER_WORKER_IN_BLOCK / work)
        .min(room.saturating_sub(overlap(space, window)))
}

/// The most larger parts that one read takes: those of some spans or a fringe, in every total.
fn overlap(space: &Space, window: Window) -> u64 {
    MOST_JOINED_SPLITS + window.batch_heaps as u64 + space.code.prefix_len()
}

/// Roughly, the cycles that a heap takes to reach `depth`.
pub fn work_of_heap(space: &Space, depth: u64, struck: u64) -> u64 {
    (depth / 8 + 2 * struck) * space.splits.len() as u64 + space.ceiling()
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

/// The longer a window, the likelier that closing takes away a heap's least missing value, and
/// proving the next one then holds up every other worker. Each value in reserve makes that about
/// eight times rarer.
fn values_to_prove(space: &Space, window: Window) -> usize {
    let hold_up = (window.batches - 1) * window.heaps() * tuning::RARE_HEAPS_PER_RESERVE
        / space.rare.len().max(1);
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

#[cfg(test)]
mod tests {
    use super::Window;

    #[test]
    fn the_windows_are_as_their_table_shows() {
        for (rare_heaps, threads, batches, batch_heaps) in
            [(2000, 1, 1, 56), (2000, 64, 15, 16), (100_000, 16, 20, 128), (100_000, 64, 80, 48)]
        {
            assert_eq!(Window::of(rare_heaps, threads), Window { batches, batch_heaps });
        }
    }
}
