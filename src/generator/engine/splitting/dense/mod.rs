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
//! **Depth.** The `window` theorem, which is unrelated to the window below, needs to know how far
//! back a value's witnesses lie. Unusual parts are taken from the front, and so are the parts that
//! closing tries, since the front is at least a block long. Outliers are rare heaps, which the
//! certificate counts by itself. So a depth is the front, or the end of the last deep round that
//! struck anything out. A heap that turns out rare rests on every split.
//!
//! **Batches.** Consecutive heaps go through the rounds as a [`batch`]. They share each stretch of
//! values while it is in the cache, and they share the [`totals`] that they split under different
//! digits.
//!
//! **Opening and closing.** A batch is *opened* on the moves that leave only heaps which are
//! *known* by then. Later each of its heaps is *closed* in order: the few other moves, the *recent*
//! ones, are tried against its least missing value. Workers open the batches of a [`window`] side
//! by side, while the earliest is closed. The window slides over a *block*, for which the plan and
//! the history stay as they are.

mod batch;
mod block;
mod breadth;
mod missing;
mod plan;
mod rounds;
mod spares;
mod totals;
pub mod tuning;
mod unusual;
mod window;

use std::ops::ControlFlow;

use super::held::HeldValues;
use super::kernel::NarrowValue;
use super::space::Space;
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::generator::engine::{History, Setup, Stretch};
use batch::DenseBatch;
use block::{BlockContext, DenseBlock};
use plan::Planner;
use spares::Spares;
use unusual::Unusual;

#[derive(Default)]
pub struct Dense {
    planner: Planner,
    unusual: Unusual,
    slots: Vec<Slot>,
    spares: Spares,
    /// The latest values, up to the last heap that was closed.
    closed: Stretch,
}

/// A place in the window.
#[derive(Default)]
struct Slot {
    /// `None` if the work was stopped before it could be opened.
    batch: Option<Box<DenseBatch>>,
    /// A copy of [`Dense::closed`] from when the slot became free. It is empty in the first window.
    closed: Stretch,
}

/// What a call of [`Dense::compute_block`] did.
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
    /// Computes a block of heaps. It ends by `until`, and within a window of `calm_heap`, where
    /// the sparse method may take over.
    pub fn compute_block(
        &mut self,
        space: &mut Space,
        history: &mut History,
        setup: &Setup,
        calm_heap: u64,
        until: u64,
    ) -> Result<Scanned> {
        let block = self.planner.plan(space, history, setup, calm_heap, until)?;
        let scanned = match history.width() {
            1 => self.scan::<u8>(space, history, setup, &block),
            _ => self.scan::<u16>(space, history, setup, &block),
        };
        if let Some(values) = self.closed.from(block.start) {
            history.extend(values)?;
            space.register_all(setup.tuning.platform, block.start, values);
        }
        Ok(scanned)
    }

    /// Forgets what was planned under another mask.
    pub fn change_mask(&mut self) {
        self.planner = Planner::default();
    }

    /// Closes the block's heaps, or as many of the first as its plan holds for.
    fn scan<T: NarrowValue>(
        &mut self,
        space: &Space,
        history: &History,
        setup: &Setup,
        block: &DenseBlock,
    ) -> Scanned {
        let Self { planner, unusual, slots, spares, closed } = self;
        let spares = &*spares;
        let held = HeldValues::<T>::new(history);
        let platform = setup.tuning.platform;
        let first = BlockContext { platform, space, block, held, known: block.start, latest: held };
        unusual.review(&first, &setup.budget);
        restart(closed, block.start, history.latest(block.overlap));
        if block.window < slots.len() {
            // A smaller window may be for want of memory.
            slots.clear();
            spares.clear();
        }
        slots.resize_with(block.window, Slot::default);
        slots
            .iter_mut()
            .for_each(|slot| restart(&mut slot.closed, closed.start, history.latest(0)));

        let open = |index: usize, slot: &mut Slot| {
            // The first batch makes sure of some progress.
            if index == 0 || setup.budget.check_stop().is_ok() {
                let context = first.of_batch(index, &slot.closed);
                let heaps = block.batch(index);
                let batch = slot.batch.insert(spares.take());
                batch.open(&context, heaps.clone(), unusual.parts(&context, heaps.end));
            }
        };
        let mut scanned = Scanned::default();
        let mut second_visits = 0;
        let close = |index: usize, slot: &mut Slot| {
            let Some(batch) = &mut slot.batch else { return ControlFlow::Break(()) };
            for (lane, heap) in block.batch(index).enumerate() {
                let Some(value) = batch.close(&first.of_batch(index, closed), lane, heap) else {
                    // A later heap may reach deep enough once it is the first of a block.
                    scanned.starved = heap == block.start;
                    return ControlFlow::Break(());
                };
                scanned.depth = scanned.depth.max(batch.depth());
                scanned.work += plan::work_of_heap(space, batch.depth(), block.struck);
                closed.values.push(value);
                if value == block.ceiling as u64 {
                    return ControlFlow::Break(());
                }
            }
            second_visits += batch.second_visits;
            spares.extend(slot.batch.take());
            if index + block.window < block.batches() {
                let copy = &mut slot.closed.values;
                copy.extend(closed.values.as_slice().skip(copy.len()));
            }
            ControlFlow::Continue(())
        };
        window::slide(slots, block.batches(), open, close);
        spares.extend(slots.iter_mut().filter_map(|slot| slot.batch.take()));
        if block.is_screened {
            planner.breadth.adjust((closed.end() - block.start) as usize, second_visits);
        }
        scanned
    }
}

/// Makes `stretch` the `values` of the heaps before `end`, at their width, and keeps its room.
fn restart(stretch: &mut Stretch, end: u64, values: Slice) {
    if stretch.values.width() == values.width() {
        stretch.start = end - values.len() as u64;
        stretch.values.truncate(0);
        stretch.values.extend(values);
    } else {
        *stretch = Stretch::ending_at(end, values);
    }
}

#[cfg(test)]
mod tests;
