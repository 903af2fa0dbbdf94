//! Subtraction games with many moves, a value at a time.
//!
//! The heaps of value v are the losing heaps of the same game, played on the heaps that have no
//! smaller value. So a block of new heaps is sieved like this:
//!
//! ```text
//! for each value v, from 0:
//!     open = the heaps of the block that have no value yet
//!     for each batch of the block:
//!         clear from open every heap that is a move plus an earlier heap of value v
//!         for each heap of the batch that is still open, in ascending order:
//!             give it the value v, and clear the heaps of the batch that have a move to it
//! ```
//!
//! Nearly all the time goes into the first step, which adds two sets.
//!
//! 1. **Lists and planes.** Each set is a list, and a dense one is a bit plane too, or only that.
//!    Walking one set's list over the other's plane serves a whole batch with a few loads. The
//!    shorter list is walked. If neither set has a plane, each pair is added singly.
//! 2. **Stopping early.** A batch is left as soon as none of its heaps is open. But one heap that
//!    really has the value keeps its batch open to the last move.
//! 3. **Residue classes.** So heaps and moves are split by their residue modulo a small number. A
//!    value tends to keep to classes between which few moves lead. Its own classes then need only
//!    those few moves, and the others stop early. [`cost`] chooses the modulus, which may be 1.
//! 4. **Stacks.** What lies far enough back is applied to several batches at once, while it is in
//!    cache. See [`walk`].
//! 5. **A relay.** A value needs its own heaps in the blocks before, and the value before in
//!    its own block. So the blocks are sieved side by side, and each hands the heaps of a value
//!    on to the next. See [`relay`].
//!
//! Within its class, a heap or a move goes by its *quotient*: its number, divided by the modulus.
//! Heaps are counted from the first one held.

mod classes;
pub mod cost;
pub mod extent;
mod pass;
mod prices;
mod relay;
mod walk;

use classes::{Class, MoveClasses, ValueHeaps};
use extent::{SieveExtent, block_batches};
use pass::SieveBlock;
use prices::Prices;

use super::kernel::{BitPlane, MOST_CLASSES, SIEVE_BATCH_HEAPS};
use super::tuning;
use crate::base::error::Result;
use crate::base::values::{Slice, Value, each_width};
use crate::game::Run;
use crate::generator::engine::{History, Quantity, Setup};
use crate::generator::vector;

/// A batch of every class.
pub const MOST_ROUNDED_HEAPS: u64 = (MOST_CLASSES * SIEVE_BATCH_HEAPS) as u64;

pub struct Sieve {
    moves: MoveClasses,
    extent: SieveExtent,
    /// The heap after the last new one.
    horizon: u64,
    /// The heaps of each value.
    by_value: Vec<ValueHeaps>,
    /// Only the values below this are sieved. A heap that has none of them gets this one.
    most_values: usize,
    /// The first quotient that is not computed, and the quotient at which the moves run out. Both
    /// start a batch.
    next_quotient: usize,
    end_quotient: usize,
    /// With threads, it may compute so many heaps before they are wanted.
    most_ahead: u64,
    /// How many more planes of values there is memory for.
    spare_planes: u64,
    /// The latest blocks, in order. Some of their values may be yet to hand out.
    blocks: Vec<SieveBlock>,
    /// The next value to hand out: its block, and its place there.
    unread: (usize, usize),
}

impl Sieve {
    /// `runs` must hold every move of the heaps in `extent`. The lists of a `spent` sieve of this
    /// game are taken over if they fit.
    pub fn new(
        runs: &[Run],
        quantity: Quantity,
        choice: &cost::SieveChoice,
        spent: Option<Self>,
        history: &History,
        setup: &Setup,
    ) -> Result<Self> {
        let cost::SieveChoice { modulus, extent, spare_bytes, cycles_per_heap } = *choice;
        let spent = spent.filter(|spent| spent.leads_into(choice, history.len()));
        let (by_value, blocks) =
            spent.map(|spent| (spent.by_value, spent.blocks)).unwrap_or_default();
        let next_quotient = extent.past.div_ceil(modulus).next_multiple_of(SIEVE_BATCH_HEAPS);
        let end_quotient =
            next_quotient + extent.new.div_ceil(modulus).next_multiple_of(SIEVE_BATCH_HEAPS);
        let mut sieve = Self {
            moves: MoveClasses::new(runs, extent, modulus, setup),
            extent,
            horizon: history.len() + extent.new as u64,
            by_value,
            most_values: if quantity == Quantity::Outcomes { 1 } else { u32::MAX as usize },
            next_quotient,
            end_quotient,
            most_ahead: (tuning::SIEVE_CYCLES_AHEAD / cycles_per_heap) as u64,
            spare_planes: spare_bytes / BitPlane::bytes(end_quotient) as u64,
            unread: (blocks.len(), 0),
            blocks,
        };
        let too_few = sieve.least_unlisted() / 2;
        let mut classes = sieve.by_value.iter().flat_map(|heaps| &heaps.classes);
        if classes.any(|class| !class.is_listed() && class.count < too_few) {
            sieve.by_value.clear();
        }
        if sieve.by_value.is_empty() {
            sieve.list_past_heaps(history.latest(extent.past as u64), setup)?;
        }
        sieve.lengthen_planes(setup);
        Ok(sieve)
    }

    /// The working space that it leaves unused.
    pub fn spare_bytes(&self) -> u64 {
        self.spare_planes * BitPlane::bytes(self.end_quotient) as u64
    }

    /// Whether its lists are just those with which `next` starts at the heap `start`.
    fn leads_into(&self, next: &cost::SieveChoice, start: u64) -> bool {
        // Heaps that only round up a batch lack some moves, and may be in the wrong list.
        self.extent.new.is_multiple_of(self.modulus() * SIEVE_BATCH_HEAPS)
            && self.next_quotient == self.end_quotient
            && self.horizon == start
            && self.extent.past + self.extent.new == next.extent.past
            && self.modulus() == next.modulus
    }

    /// Makes room in the planes that were taken over, and drops those for which there is none.
    fn lengthen_planes(&mut self, setup: &Setup) {
        let mut planes = Vec::new();
        for class in self.by_value.iter_mut().flat_map(|heaps| &mut heaps.classes) {
            // A class without a list has the room that the list would take.
            if class.is_listed() && class.plane.is_some() {
                class.plane.take_if(|_| self.spare_planes == 0);
                self.spare_planes = self.spare_planes.saturating_sub(1);
            }
            planes.extend(&mut class.plane);
        }
        setup.budget.each_piece(&mut planes, 1, |_, plane| plane[0].lengthen(self.end_quotient));
    }

    /// With so many heaps in a class, walking the moves is cheaper than walking its list, and its
    /// plane is far smaller.
    fn least_unlisted(&self) -> usize {
        (self.moves.most_in_a_class() / 2).max(self.end_quotient / 16)
    }

    /// A value is in the hands of one worker at a time, and one more can clear its block meanwhile.
    fn workers(&self, setup: &Setup) -> usize {
        setup.budget.threads.min(self.by_value.len() + 1)
    }

    fn modulus(&self) -> usize {
        self.moves.modulus()
    }

    /// Puts the heaps before `next_quotient` into the lists of their values. Each thread has a
    /// share of values.
    fn list_past_heaps(&mut self, past: Slice, setup: &Setup) -> Result<()> {
        let modulus = self.modulus();
        let values = vector::largest(setup.tuning.platform, past) as usize + 1;
        self.by_value.resize_with(values.min(self.most_values), || ValueHeaps::new(modulus));
        let first_heap = self.next_quotient * modulus - past.len();
        let share_len = self.by_value.len().div_ceil(setup.budget.threads);
        let at_once = setup.tuning.threshold(tuning::HEAPS_LISTED_AT_ONCE, 5000);
        for done in (0..past.len()).step_by(at_once) {
            setup.budget.check_stop()?;
            let values = past.skip(done).take(at_once as u64);
            setup.budget.each_piece(&mut self.by_value, share_len, |first_value, share| {
                let heap = first_heap + done;
                each_width!(Slice, values, values => list_heaps(share, first_value, values, heap));
            });
        }
        Ok(())
    }

    /// Appends some values, up to `until` in all. After an error the sieve is of no more use.
    pub fn extend(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        let wanted = until - history.len();
        if self.unread.0 == self.blocks.len() {
            self.add_planes(setup);
            // Threads idle while the relay fills and drains, so it runs ahead of the caller.
            let ahead = setup.budget.goal.saturating_sub(history.len()).min(history.len());
            let heaps = if setup.budget.threads > 1 {
                wanted.max(ahead.min(self.most_ahead))
            } else {
                wanted
            };
            self.cut_blocks(heaps as usize, setup);
            let by_value = std::mem::take(&mut self.by_value);
            self.by_value =
                relay::run(by_value, &mut self.blocks, &self.moves, self.most_values, setup)?;
        }
        let (block, place) = self.unread;
        let unread = self.blocks[block].values.as_slice().skip(place);
        let count = unread.len().min(wanted.min(setup.tuning.least_held) as usize);
        history.extend(unread.take(count as u64))?;
        self.unread = if count == unread.len() { (block + 1, 0) } else { (block, place + count) };
        Ok(())
    }

    /// Gives planes to the classes that have become dense enough, while memory lasts. The densest
    /// then give up their lists.
    fn add_planes(&mut self, setup: &Setup) {
        let least_heaps =
            Prices::on(setup.tuning.platform).least_heap_density() * self.next_quotient as f64;
        let mut dense: Vec<_> = (self.by_value.iter_mut().flat_map(|heaps| &mut heaps.classes))
            .filter(|class| class.plane.is_none() && class.count as f64 > least_heaps)
            .take(self.spare_planes as usize)
            .collect();
        self.spare_planes -= dense.len() as u64;
        setup.budget.each_piece(&mut dense, 1, |_, class| {
            class[0].plane = Some(BitPlane::new(&class[0].quotients, self.end_quotient));
        });
        let least = self.least_unlisted();
        (self.by_value.iter_mut().flat_map(|heaps| &mut heaps.classes))
            .filter(|class| class.plane.is_some() && class.count >= least)
            .for_each(Class::give_up_list);
    }

    /// Lays out the next blocks, which cover `wanted` heaps unless that is too many.
    fn cut_blocks(&mut self, wanted: usize, setup: &Setup) {
        let modulus = self.modulus();
        let threads = self.workers(setup);
        let most_blocks = if threads == 1 { 1 } else { tuning::SIEVE_BLOCKS_PER_THREAD * threads };
        let longest = setup.tuning.threshold(block_batches(modulus), 3);
        let quotients =
            wanted.div_ceil(modulus).max(self.next_quotient / tuning::HELD_HEAPS_PER_BLOCK_HEAP);
        let batches = quotients
            .min(self.end_quotient - self.next_quotient)
            .div_ceil(SIEVE_BATCH_HEAPS)
            .min(most_blocks * longest);
        debug_assert!(batches > 0, "the sieve was asked for heaps beyond its moves");

        let count = batches.div_ceil(longest).next_multiple_of(threads).min(batches);
        self.blocks.resize_with(count, SieveBlock::default);
        for (index, block) in self.blocks.iter_mut().enumerate() {
            let share = (batches + index) / count;
            block.place(self.next_quotient, share);
            self.next_quotient += share * SIEVE_BATCH_HEAPS;
        }
        self.unread = (0, 0);
    }
}

/// Adds to the values of `share`, which starts at `first_value`, their heaps among `values`.
fn list_heaps<T: Value>(
    share: &mut [ValueHeaps],
    first_value: usize,
    values: &[T],
    first_heap: usize,
) {
    let modulus = share[0].classes.len();
    let mut quotient = first_heap / modulus;
    let mut class = first_heap % modulus;
    for &value in values {
        if let Some(heaps) = share.get_mut((value.into() as usize).wrapping_sub(first_value)) {
            heaps.classes[class].extend(&[quotient as u32]);
        }
        class += 1;
        if class == modulus {
            class = 0;
            quotient += 1;
        }
    }
}
