//! Looks at each heap's own splits: for dense games, the start of any game, rare heaps and large
//! values.
//!
//! ```text
//! for each heap:
//!     missing = every value
//!     strike out the taking moves, and the first few thousand splits
//!     for each round of further splits, until all were searched for the least missing value:
//!         look only for the lowest few missing values, and strike out those that turn up
//!     the heap's value is the least missing one
//! ```
//!
//! Striking out a split costs a store, and passing over it in the kernel's screen a twentieth of
//! that. So the aim is to have few values missing early, and to screen for no more of them than may
//! matter.
//!
//! **Unusual parts first.** The values that are hard to find come from heaps that differ from their
//! neighbours. The splits with those [`unusual`] parts are the ones struck out.
//!
//! **Only the lowest values.** Values above the heap's own never matter. Each heap guesses how many
//! [`missing`] ones lie below it, and goes through a round again if the guess was short. The
//! [`rounds`] are scattered over the splits, and double in length.
//!
//! **The sparse space.** A common value needs a rare part. So only the splits up to a *front*, and
//! those with the rare heaps beyond it, the *outliers*, are always visited. Deeper rounds are for
//! rare values that are still missing. In a dense game the front is half the heap.
//!
//! **Depth.** The window certificate needs to know how far back a value's witnesses lie. Unusual
//! parts are taken from the front, and so are the parts that closing tries, since the front is at
//! least a block long. Outliers are rare heaps, which the certificate counts by itself. So a depth
//! is the front, or the end of the last deep round that struck anything out. A heap that turns out
//! rare rests on every split.
//!
//! **Batches.** Consecutive heaps go through the rounds as a [`batch`]. They share each stretch of
//! values while it is in the cache, and they share the [`totals`] that they split under different
//! digits.
//!
//! **Blocks.** The batches of a block are *opened* in parallel, on the moves that leave only heaps
//! from before the block. Then each heap is *closed* in order: the few other moves are tried
//! against its least missing value.

mod batch;
mod block;
mod missing;
mod plan;
mod rounds;
mod totals;
pub mod tuning;
mod unusual;

use super::kernel::NarrowValue;
use super::space::Space;
use crate::base::error::Result;
use crate::generator::engine::{History, Setup};
use batch::DenseBatch;
use block::{BlockContext, DenseBlock};
use plan::Planner;
use unusual::Unusual;

#[derive(Default)]
pub struct Dense {
    planner: Planner,
    unusual: Unusual,
    batches: Vec<DenseBatch>,
}

/// What a call of [`Dense::block`] did.
#[derive(Default)]
pub struct Scanned {
    /// Apart from the splits with a rare part, no value rests on one whose smaller part is larger
    /// than this.
    pub depth: u64,
    /// Roughly, cycles.
    pub work: u64,
    /// The next heap needs values that the history has dropped.
    pub starved: bool,
}

impl Dense {
    /// Computes a block of heaps, up to `until`.
    pub fn block(
        &mut self,
        space: &mut Space,
        history: &mut History,
        setup: &Setup,
        until: u64,
    ) -> Result<Scanned> {
        match history.width() {
            1 => self.typed_block::<u8>(space, history, setup, until),
            _ => self.typed_block::<u16>(space, history, setup, until),
        }
    }

    fn typed_block<T: NarrowValue>(
        &mut self,
        space: &mut Space,
        history: &mut History,
        setup: &Setup,
        until: u64,
    ) -> Result<Scanned> {
        let block = self.planner.plan::<T>(space, history, setup, until)?;
        self.open(&BlockContext::<T>::new(space, history, setup, &block), setup);
        self.close::<T>(space, history, setup, &block)
    }

    fn open<T: NarrowValue>(&mut self, context: &BlockContext<T>, setup: &Setup) {
        let block = context.block;
        let unusual = self.unusual.parts(context, &setup.budget);
        self.batches.resize_with(block.batches(), DenseBatch::default);
        setup.budget.each_piece(&mut self.batches, 1, |index, piece| {
            piece[0].open(context, block.batch(index), unusual)
        });
    }

    /// Appends the block's values, or as many of the first as its plan holds for.
    fn close<T: NarrowValue>(
        &mut self,
        space: &mut Space,
        history: &mut History,
        setup: &Setup,
        block: &DenseBlock,
    ) -> Result<Scanned> {
        let mut scanned = Scanned::default();
        for (index, batch) in self.batches.iter_mut().enumerate() {
            for (lane, heap) in block.batch(index).enumerate() {
                let Some(value) =
                    batch.close(&BlockContext::<T>::new(space, history, setup, block), lane)
                else {
                    // A later heap may reach deep enough once it is the first of a block.
                    return Ok(Scanned { starved: heap == block.start, ..scanned });
                };
                scanned.depth = scanned.depth.max(batch.depth());
                scanned.work += block.work_of_heap(space, batch.depth());
                history.push(value)?;
                space.register(heap, value);
                if value == block.ceiling as u64 {
                    return Ok(scanned);
                }
            }
        }
        Ok(scanned)
    }
}

#[cfg(test)]
mod tests;
