//! How many heaps a block has, how they are grouped, and how deep they all look. No value depends
//! on any of it.

use std::ops::Range;

use super::group::Group;
use crate::base::error::Result;
use crate::generator::engine::splitting::held::Held;
use crate::generator::engine::splitting::kernel::{ACROSS, Lane};
use crate::generator::engine::splitting::space::{RareHeap, Space};
use crate::generator::engine::{History, Method, Setup};
use crate::generator::vector::Platform;

/// Heaps in a group, at most. Filling a tile then takes a tenth as long as screening it for them
/// all.
const LONGEST_GROUP: usize = 128;
/// Groups of a block for each thread, so that none waits long for the last.
const GROUPS_A_THREAD: usize = 4;
/// A block is opened without its smallest parts, which are mostly rare heaps. With this many rare
/// heaps for each of its own, they seldom give the value that was proved missing.
const RARE_HEAPS_A_HEAP: usize = 32;
/// The same when that would leave threads idle. Then further values are proved missing, in reserve.
const RARE_HEAPS_A_SHARED_HEAP: usize = 8;
/// On two threads a reserve costs what it saves if a block has a heap for this many rare heaps.
const RARE_HEAPS_A_RESERVE: usize = 16;
/// With fewer splits for each heap, a block is too little work to share.
const LEAST_SHARED_SPLITS: u64 = 1 << 11;
/// Splits that are struck out before any are screened, for each value. This and the next were timed
/// on dense games.
const STRUCK_A_VALUE: u64 = 4;
/// One more is struck out for this many in the front.
const FRONT_A_STRUCK: u64 = 128;
/// With fewer than this, values that are frequent can still be missing, and flood the screen with
/// hits.
const LEAST_STRUCK: u64 = 64;
/// Sieving pays for its set-up if the front has this many times the splits that are struck out
/// anyway, and the next number more.
const LEAST_SCREENED_SHARE: u64 = 2;
const LEAST_SCREENED: u64 = 1536;
/// Chunks that take about as long to screen as a round takes to set up.
const SHORTEST_ROUND: u64 = 8;
/// Vector bytes that it takes for the screen to pass one more split in the time that an outlier is
/// struck out.
const BYTES_A_SCREENED_SPLIT: u64 = 3;

/// What is fixed for a block of heaps.
pub struct Block {
    /// The first heap. Those before it are known.
    pub start: u64,
    len: usize,
    group_len: usize,
    /// The least power of two above every known value.
    pub ceiling: usize,
    /// The smaller parts up to this are held.
    pub deepest: u64,
    /// Every heap visits the smaller parts up to this.
    pub front: u64,
    /// The splits of each total that are worth striking out before any are screened.
    pub struck: u64,
    /// Whether the front is screened, after the splits with unusual parts. If not, it is all struck
    /// out.
    pub is_screened: bool,
    /// The fewest chunks in a round that screens the front.
    pub shortest_round: u64,
    /// The lowest missing values that each heap proves missing while it is opened.
    pub proved: usize,
}

impl Block {
    pub fn end(&self) -> u64 {
        self.start + self.len as u64
    }

    pub fn groups(&self) -> usize {
        self.len.div_ceil(self.group_len)
    }

    /// The heaps of a group.
    pub fn group(&self, index: usize) -> Range<u64> {
        let first = self.start + (index * self.group_len) as u64;
        first..self.end().min(first + self.group_len as u64)
    }

    /// Roughly, the cycles that a heap takes to reach `depth`.
    pub fn work_of_heap(&self, space: &Space, depth: u64) -> u64 {
        (depth / 8 + 2 * self.struck) * space.splits.len() as u64 + self.ceiling as u64
    }
}

#[derive(Default)]
pub struct Planner {
    cut: Cut,
}

impl Planner {
    /// The next block, which ends by `until`.
    pub fn plan<T: Lane>(
        &mut self,
        space: &Space,
        history: &History,
        setup: &Setup,
        until: u64,
    ) -> Result<Block> {
        let platform = setup.tuning.platform;
        let start = history.len();
        let deepest = if history.is_whole() {
            u64::MAX
        } else {
            Held::<T>::new(history).deepest(space, start)
        };
        self.cut.review(&space.rare, platform);

        let (len, group_len) = choose_lengths(space, setup, self.cut.cost.min(start / 2));
        let len = (len as u64).min(until - start).min(deepest.max(1)) as usize;
        let (len, group_len) = fit_in_memory(space, setup, len, group_len)?;

        // Closing tries the parts up to the block's length, so they count towards the depth anyway.
        let front =
            if self.cut.cost < start / 2 { self.cut.front.max(len as u64) } else { u64::MAX }
                .min(deepest);
        let front_splits = front.min(start / 2);
        let struck = splits_to_strike(space, setup, front_splits);
        let least_screened =
            LEAST_SCREENED_SHARE * struck + setup.tuning.threshold(LEAST_SCREENED, 0);
        let is_screened = platform.has_shuffles()
            && setup.tuning.methods.takes(Method::Screen, front_splits > least_screened);
        let shortest_round = setup.tuning.threshold(SHORTEST_ROUND, 1);
        let proved = values_to_prove(space, setup, len);
        Ok(Block {
            start,
            len,
            group_len,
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

/// The heaps in a block and in a group, if each has about `splits` to visit for each digit.
fn choose_lengths(space: &Space, setup: &Setup, splits: u64) -> (usize, usize) {
    let threads = setup.budget.threads;
    let rare_heaps = space.rare.len() * setup.tuning.threshold(1, 8);
    let whole_runs = |heaps: usize| (heaps / ACROSS * ACROSS).max(ACROSS);
    let alone = whole_runs(rare_heaps / RARE_HEAPS_A_HEAP).min(LONGEST_GROUP);
    if threads == 1 || splits < setup.tuning.threshold(LEAST_SHARED_SPLITS, 16) {
        return (alone, alone);
    }
    let wanted = (rare_heaps / RARE_HEAPS_A_HEAP)
        .clamp(threads * LONGEST_GROUP, GROUPS_A_THREAD * threads * LONGEST_GROUP);
    let len = wanted.min(rare_heaps / RARE_HEAPS_A_SHARED_HEAP).max(alone);
    let groups = len.div_ceil(threads * LONGEST_GROUP) * threads;
    let group_len = whole_runs(len / groups);
    (group_len * groups.min(len / group_len), group_len)
}

/// Fewer groups, and then a shorter one, until they fit in the budget.
fn fit_in_memory(
    space: &Space,
    setup: &Setup,
    mut len: usize,
    mut group_len: usize,
) -> Result<(usize, usize)> {
    while len > 1
        && !setup
            .budget
            .has_scratch(len.div_ceil(group_len) as u64 * Group::bytes(space, group_len))
    {
        len /= 2;
        group_len = group_len.min(len);
    }
    if len == 1 {
        setup.budget.check_scratch(Group::bytes(space, 1), "marking the options of a heap")?;
    }
    Ok((len, group_len))
}

fn splits_to_strike(space: &Space, setup: &Setup, front_splits: u64) -> u64 {
    let digits = space.splits.len().max(1) as u64;
    let usual = STRUCK_A_VALUE * space.max_value / digits + front_splits / FRONT_A_STRUCK;
    setup.tuning.threshold(usual.max(LEAST_STRUCK), 8)
}

/// The longer a block, the likelier that closing takes away a heap's least missing value, and
/// proving the next one then holds up every other thread. Each value in reserve makes that about
/// eight times rarer.
fn values_to_prove(space: &Space, setup: &Setup, len: usize) -> usize {
    let hold_up = (setup.budget.threads - 1) * len * RARE_HEAPS_A_RESERVE / space.rare.len().max(1);
    let reserve = hold_up.checked_ilog(8).map_or(0, |log| log + 1);
    1 + reserve as usize
}

/// The cheapest way to visit every split with a rare part: all smaller parts up to a front, and the
/// outliers singly.
#[derive(Default)]
struct Cut {
    front: u64,
    /// In splits of the front.
    cost: u64,
    /// How many rare heaps there were when it was chosen.
    rare_heaps: usize,
}

impl Cut {
    /// Chooses again if the rare heaps have changed enough to pay for a pass over them.
    fn review(&mut self, rare: &[RareHeap], platform: Platform) {
        if self.rare_heaps.abs_diff(rare.len()) <= rare.len() / 64 {
            return;
        }
        let outlier_cost = if platform.has_shuffles() {
            platform.vector_bytes() as u64 / BYTES_A_SCREENED_SPLIT
        } else {
            1
        };
        let cuts = (0..)
            .zip(rare.iter().rev())
            .map(|(outliers, last)| (last.heap + outliers * outlier_cost, last.heap));
        let (cost, front) = cuts.min().unwrap_or_default();
        *self = Self { front, cost, rare_heaps: rare.len() };
    }
}
