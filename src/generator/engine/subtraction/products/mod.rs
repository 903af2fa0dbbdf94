//! Subtraction games with some thousands of scattered moves and some hundreds of values, such as
//! the squares.
//!
//! These are the stages of a [`Pipeline`], whose blocks are batches of 512 heaps. The tiers apply
//! the far moves, and the chain does the rest:
//!
//! ```text
//! for each batch:
//!     middle moves (512 and up): added for the whole batch
//!     for each heap: try the values that are still free against the near moves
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
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::Run;
use crate::generator::engine::pipeline::{Chain, Check, Demand, Pipeline, Plan, Schedule, Tier};
use crate::generator::engine::taps::{self, FreeValues, PAGE_BATCH_HEAPS, TapVectors};
use crate::generator::engine::{History, Setup};
use crate::generator::vector::Platform;

/// Stands for a heap below 0.
const ABSENT: u16 = u16::MAX;

pub struct Products {
    pipeline: Pipeline<ProductChain, Vec<u16>>,
    /// The values after the history's.
    ready: Vec<u16>,
    step_heaps: u64,
    horizon: u64,
}

impl Products {
    /// `runs` are the moves of the heaps below `horizon`.
    pub fn new(
        runs: &[Run],
        horizon: u64,
        choice: cost::ProductChoice,
        history: &History,
        setup: &Setup,
    ) -> Self {
        let platform = setup.tuning.platform;
        let moves: Vec<u32> = each_move(runs).collect();
        let distances: Vec<usize> = moves.iter().map(|&taken| taken as usize).collect();
        let plan = Plan::new(&distances, &cost::of_stages(runs, choice.rows, setup), setup);
        let affordable =
            tuning::PRODUCTS_CYCLES_PER_STEP * plan.workers as f64 / choice.cycles_per_heap;

        let past = latest_values(history, reach_of(&moves), &setup.budget);
        let sliced =
            |moves: &[u32], past: &[u16]| SlicedMoves::new(setup, moves, choice.rows, past);
        let (near, middle) = moves[..plan.chain_moves(moves.len())]
            .split_at(distances.partition_point(|&taken| taken < PRODUCT_BATCH_HEAPS));
        let chain = ProductChain {
            platform,
            middle: sliced(middle, &past),
            planes: vec![[0; PAGE_BATCH_HEAPS]; choice.rows * ROW_VALUES / 8],
            free: FreeValues::default(),
            near: TapVectors::new(near.iter().map(|&taken| (taken as usize, 0))),
            every_move: moves.clone(),
        };
        let tier_of = |places, past: &[u16]| sliced(&moves[places], past);
        let schedule = Schedule::new(plan, (history.len(), past), chain, tier_of, Check::none());
        Self {
            pipeline: Pipeline::new(schedule),
            ready: Vec::new(),
            step_heaps: (affordable as u64).clamp(1, setup.tuning.least_held),
            horizon,
        }
    }

    pub fn suits(&self, setup: &Setup) -> bool {
        self.pipeline.plan().suits(setup)
    }

    /// Appends some values, up to `until` in all.
    pub fn extend(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        let range = setup.tuning.threshold(tuning::PRODUCT_RANGE_HEAPS, 2 * PRODUCT_BATCH_HEAPS);
        let end = until.min(history.len() + self.step_heaps);
        while history.len() < end {
            if self.ready.is_empty() {
                self.ready = self.pipeline.next(Demand {
                    range,
                    wanted: until - history.len(),
                    ahead: self.step_heaps + self.pipeline.plan().lead_heaps() as u64,
                    limit: self.horizon - history.len(),
                });
            }
            let count = self.ready.len().min((end - history.len()) as usize);
            history.extend(Slice::U16(self.ready.drain(..count).as_slice()))?;
        }
        Ok(())
    }
}

/// How far back ascending `moves` reach, in whole batches.
fn reach_of(moves: &[u32]) -> usize {
    moves.last().map_or(0, |&longest| longest as usize).next_multiple_of(PRODUCT_BATCH_HEAPS)
}

/// The latest `count` values, with room for more.
fn latest_values(history: &History, count: usize, budget: &Budget) -> Vec<u16> {
    let past = history.latest(count as u64);
    let mut values = vec![0; SlicedMoves::room(count)];
    values.truncate(count);
    let (absent, known) = values.split_at_mut(count - past.len());
    budget.each_piece(absent, tuning::PRODUCT_PIECE_HEAPS, |_, piece| piece.fill(ABSENT));
    budget.each_piece(known, tuning::PRODUCT_PIECE_HEAPS, |first, piece| {
        past.skip(first).take(piece.len() as u64).store(bytemuck::cast_slice_mut(piece), 2);
    });
    values
}

struct ProductChain {
    platform: Platform,
    middle: SlicedMoves,
    /// The options of the quarter of a batch that is in hand.
    planes: Vec<[u8; PAGE_BATCH_HEAPS]>,
    free: FreeValues,
    near: TapVectors,
    every_move: Vec<u32>,
}

impl Chain for ProductChain {
    type Value = u16;
    type Mark = BatchBits;
    type Tier = SlicedMoves;

    fn reach(&self) -> usize {
        reach_of(&self.every_move)
    }

    fn marks_per_block(&self) -> usize {
        8 * self.planes.len()
    }

    fn append(&mut self, values: &mut Vec<u16>, heaps: usize, marks: &mut [BatchBits]) {
        if !marks.is_empty() {
            return self.append_batch(values, marks);
        }
        for _ in 0..heaps / PRODUCT_BATCH_HEAPS {
            self.append_batch(values, &mut vec![BatchBits::default(); self.marks_per_block()]);
        }
    }
}

impl ProductChain {
    fn append_batch(&mut self, values: &mut Vec<u16>, options: &mut [BatchBits]) {
        let platform = self.platform;
        let walk = |before: &[u16]| walk_every_move(&self.every_move, before);
        self.middle.add_to_batch(options);
        for quarter in 0..PRODUCT_BATCH_HEAPS / PAGE_BATCH_HEAPS {
            kernel::options_as_bytes(platform, options, quarter, &mut self.planes);
            self.free.fill(platform, self.planes.as_flattened(), PAGE_BATCH_HEAPS, &[0]);
            values.resize(values.len() + PAGE_BATCH_HEAPS, ABSENT);
            taps::try_free_values(platform, &self.near, &self.free, values, &walk);
        }
        self.middle.push(&values[values.len() - PRODUCT_BATCH_HEAPS..]);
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
