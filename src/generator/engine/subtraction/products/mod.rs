//! Subtraction games with some thousands of scattered moves and some hundreds of values, such as
//! the squares.
//!
//! ```text
//! for each block of heaps:
//!     far moves (they reach back over the block): the options of the whole block, a block ahead on other threads
//!     for each line of 512 heaps in the block:
//!         middle moves (512 and up): added for the whole line
//!         for each heap: try the values that are still free against the near moves
//! ```
//!
//! Only the rows of values that are often needed are tracked. A heap whose value lies above them
//! walks every move.

pub mod cost;
mod sliced;

use sliced::SlicedMoves;

use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::Run;
use crate::generator::engine::subtraction::kernel::{self, COLUMNS, LINE, Line};
use crate::generator::engine::taps::{self, FreeValues, RUN, TapStretches};
use crate::generator::engine::{History, Setup};
use crate::generator::vector::Platform;

/// Stands for a heap below 0.
const ABSENT: u16 = u16::MAX;
/// Lines in a block. Longer blocks read the slices from cache more often, and leave more moves to
/// one thread.
const BLOCK_LINES: usize = 16;
/// Cycles after which the driver gets control back.
const WORK_A_CALL: f64 = 5e7;

fn each_move(runs: &[Run]) -> impl Iterator<Item = u32> {
    runs.iter().flat_map(|run| run.first as u32..=run.last as u32)
}

pub struct Products {
    /// Those that the moves read, and then some that have not been handed out.
    values: Vec<u16>,
    /// How many of the last values have not been handed out. A block may run past the heaps whose
    /// moves are listed.
    ready: usize,
    /// The values to keep, and the heaps in a block. Both are whole lines.
    reach: usize,
    block: usize,
    /// The heap after the last of the values.
    end: u64,
    cycles_a_heap: f64,
    far: SlicedMoves,
    /// What the far moves give the next block.
    far_options: Vec<Line>,
    /// With threads, the far moves leave out the latest block, so that they can be applied beside
    /// it.
    looks_ahead: bool,
    chain: Chain,
}

impl Products {
    /// `runs` must hold every move of the heaps that will be asked for.
    pub fn new(runs: &[Run], choice: cost::Choice, history: &History, setup: &Setup) -> Self {
        let platform = setup.tuning.platform;
        let moves: Vec<u32> = each_move(runs).collect();
        let looks_ahead = setup.budget.threads > 1;
        let block = Self::block(setup);
        let far_from = if looks_ahead { 2 * block } else { block };
        let reach = moves
            .last()
            .map_or(0, |&longest| longest as usize)
            .max(far_from)
            .next_multiple_of(LINE);

        let past = history.latest(reach as u64);
        let mut values = Vec::with_capacity(SlicedMoves::room(reach, block));
        values.resize(reach - past.len(), ABSENT);
        values.extend(past.iter().map(|value| value as u16));

        let count_below = |end: usize| moves.partition_point(|&taken| (taken as usize) < end);
        let (near, middle) = moves[..count_below(far_from)].split_at(count_below(LINE));
        let far = SlicedMoves::new(
            platform,
            &moves[count_below(far_from)..],
            choice.rows,
            block,
            &values,
        );
        let chain = Chain {
            options: Vec::new(),
            middle: SlicedMoves::new(platform, middle, choice.rows, block, &values),
            planes: vec![[0; RUN]; choice.rows * COLUMNS / 8],
            free: FreeValues::default(),
            near: TapStretches::new(near.iter().map(|&taken| (taken as usize, 0))),
            every_move: moves.clone(),
        };
        let mut far_options = Vec::new();
        far.fill_block(setup, history.len(), 0, block, &mut far_options);
        let cycles_a_heap = choice.cycles_a_heap;
        Self {
            values,
            ready: 0,
            reach,
            block,
            end: history.len(),
            cycles_a_heap,
            far,
            far_options,
            looks_ahead,
            chain,
        }
    }

    fn block(setup: &Setup) -> usize {
        // Threads meet after each block, so theirs are longer.
        LINE * setup.tuning.threshold(BLOCK_LINES, 1) * setup.budget.threads.min(2)
    }

    /// The values and their slices, and the options of two blocks.
    fn bytes(reach: u64, rows: usize, setup: &Setup) -> u64 {
        let block = Self::block(setup);
        let heaps = SlicedMoves::room(reach as usize + 2 * block, block) as u64;
        4 * heaps + (2 * block * rows * COLUMNS / 8) as u64 + 8 * cost::MOST_MOVES
    }

    /// Appends some values, up to `until` in all.
    pub fn extend(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        let affordable = (WORK_A_CALL * setup.budget.threads as f64 / self.cycles_a_heap) as u64;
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

/// The part that one thread must do, line after line.
struct Chain {
    /// What the far moves give the block in hand.
    options: Vec<Line>,
    middle: SlicedMoves,
    /// The options of the run in hand.
    planes: Vec<[u8; RUN]>,
    free: FreeValues,
    near: TapStretches,
    every_move: Vec<u32>,
}

impl Chain {
    fn compute_block(&mut self, platform: Platform, values: &mut Vec<u16>) {
        let walk = |before: &[u16]| walk_every_move(&self.every_move, before);
        for options in self.options.chunks_exact_mut(8 * self.planes.len()) {
            self.middle.add_to_line(platform, options);
            for run in 0..LINE / RUN {
                kernel::options_as_bytes(platform, options, run, &mut self.planes);
                self.free.fill(platform, self.planes.as_flattened(), RUN, &[0]);
                values.resize(values.len() + RUN, ABSENT);
                taps::try_free_values(platform, &self.near, &self.free, values, &walk);
            }
            self.middle.push(platform, &values[values.len() - LINE..]);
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
