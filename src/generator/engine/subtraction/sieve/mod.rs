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
//! 1. **Lists and planes.** Each set is a list, and a dense one is a bit plane too. Walking one
//!    set's list over the other's plane serves a whole batch with a few loads. The shorter list is
//!    walked. If neither set has a plane, each pair is added singly.
//! 2. **Stopping early.** A batch is left as soon as none of its heaps is open. But one heap that
//!    really has the value keeps its batch open to the last move.
//! 3. **Residue classes.** So heaps and moves are split by their residue modulo a small number. A
//!    value tends to keep to classes between which few moves lead. Its own classes then need only
//!    those few moves, and the others stop early. [`cost`] chooses the modulus, which may be 1.
//! 4. **Stacks.** What lies far enough back is applied to several batches at once, while it is in
//!    cache. See [`walk`].
//! 5. **A relay.** A value needs its own heaps in the blocks before, and the value before in
//!    its own block. So each thread takes a block, and hands the heaps of each value on to the
//!    thread with the next one.
//!
//! Within its class, a heap or a move goes by its *quotient*: its number, divided by the modulus.
//! Heaps are counted from the first one held.

mod classes;
pub mod cost;
pub mod extent;
mod pass;
mod prices;
mod walk;

use std::sync::mpsc::{Receiver, Sender, channel};

use classes::{MoveClasses, ValueHeaps, WalkLayout};
use extent::{SieveExtent, block_batches};
use pass::{SieveBlock, ValuePass};
use prices::Prices;

use super::kernel::{BitPlane, SIEVE_BATCH_HEAPS};
use super::tuning;
use crate::base::error::Result;
use crate::base::values::{Slice, Value, each_width};
use crate::game::Run;
use crate::generator::engine::{History, Quantity, Setup};
use crate::generator::vector;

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
        let cost::SieveChoice { modulus, extent, spare_bytes, .. } = *choice;
        let spent = spent.filter(|spent| spent.leads_into(choice, history.len()));
        let (by_value, blocks) =
            spent.map(|spent| (spent.by_value, spent.blocks)).unwrap_or_default();
        let next_quotient = extent.past.div_ceil(modulus).next_multiple_of(SIEVE_BATCH_HEAPS);
        let end_quotient =
            next_quotient + extent.new.div_ceil(modulus).next_multiple_of(SIEVE_BATCH_HEAPS);
        let prices = Prices::on(setup.tuning.platform);
        let mut sieve = Self {
            moves: MoveClasses::new(extent.moves(runs), modulus, &prices, WalkLayout::new(setup)),
            extent,
            horizon: history.len() + extent.new as u64,
            by_value,
            most_values: if quantity == Quantity::Outcomes { 1 } else { u32::MAX as usize },
            next_quotient,
            end_quotient,
            spare_planes: spare_bytes / BitPlane::bytes(end_quotient) as u64,
            unread: (blocks.len(), 0),
            blocks,
        };
        if sieve.by_value.is_empty() {
            sieve.list_past_heaps(history.latest(extent.past as u64), setup)?;
        }
        sieve.lengthen_planes();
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
    fn lengthen_planes(&mut self) {
        let classes = self.by_value.iter_mut().flat_map(|heaps| &mut heaps.classes);
        let mut planes: Vec<_> =
            classes.map(|class| &mut class.plane).filter(|plane| plane.is_some()).collect();
        let kept = planes.len().min(self.spare_planes as usize);
        self.spare_planes -= kept as u64;
        planes.drain(kept..).for_each(|plane| *plane = None);
        planes.into_iter().flatten().for_each(|plane| plane.lengthen(self.end_quotient));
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
            self.cut_blocks(wanted as usize, setup);
            self.run_relay(setup)?;
        }
        let (block, place) = self.unread;
        let unread = &self.blocks[block].values[place..];
        let count = unread.len().min(wanted.min(setup.tuning.least_held) as usize);
        history.extend(Slice::U32(&unread[..count]))?;
        self.unread = if count == unread.len() { (block + 1, 0) } else { (block, place + count) };
        Ok(())
    }

    /// Gives planes to the classes that have become dense enough, while memory lasts.
    fn add_planes(&mut self, setup: &Setup) {
        let least_heaps =
            Prices::on(setup.tuning.platform).least_heap_density() * self.next_quotient as f64;
        let mut dense: Vec<_> = (self.by_value.iter_mut().flat_map(|heaps| &mut heaps.classes))
            .filter(|class| class.plane.is_none() && class.quotients.len() as f64 > least_heaps)
            .take(self.spare_planes as usize)
            .collect();
        self.spare_planes -= dense.len() as u64;
        setup.budget.each_piece(&mut dense, 1, |_, class| {
            class[0].plane = Some(BitPlane::new(&class[0].quotients, self.end_quotient));
        });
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

    /// Sieves every block. The heaps of each value pass through them in order, along a chain of
    /// channels.
    fn run_relay(&mut self, setup: &Setup) -> Result<()> {
        let workers = self.workers(setup);
        let (first_sender, mut last_receiver) = channel();
        self.by_value.drain(..).for_each(move |heaps| send(&first_sender, heaps));
        let mut stages = Vec::new();
        for block in &mut self.blocks {
            let (to_next, receiver) = channel();
            stages.push(Stage {
                block,
                from_previous: std::mem::replace(&mut last_receiver, receiver),
                to_next,
            });
        }
        // Stages start in order, so a thread only ever waits for one that is already running.
        let mut results: Vec<_> = stages.iter().take(workers).map(|_| Ok(())).collect();
        setup.budget.share_out(&mut results, stages.into_iter(), |result, stage| {
            *result = stage.run(&self.moves, self.most_values, setup);
            result.is_ok()
        });
        // After an error the last stage may never have started, and its channel would not close.
        results.into_iter().collect::<Result<()>>()?;
        self.by_value.extend(last_receiver);
        Ok(())
    }
}

/// A block's place in the relay.
struct Stage<'a> {
    block: &'a mut SieveBlock,
    from_previous: Receiver<ValueHeaps>,
    to_next: Sender<ValueHeaps>,
}

impl Stage<'_> {
    /// Gives every heap its value. After an error, the later stages' values are wrong too.
    fn run(self, moves: &MoveClasses, most_values: usize, setup: &Setup) -> Result<()> {
        self.block.clear(moves.modulus(), most_values as u32);
        for value in 0..most_values as u32 {
            setup.budget.check_stop()?;
            let wants_more = !self.block.is_full();
            // The channel closes after the largest value so far. Any further one has no heaps yet.
            let mut heaps = match self.from_previous.recv() {
                Ok(heaps) => heaps,
                Err(_) if wants_more => ValueHeaps::new(moves.modulus()),
                Err(_) => break,
            };
            if wants_more {
                ValuePass::new(setup.tuning.platform, moves, value, &mut heaps, self.block).run();
            }
            send(&self.to_next, heaps);
        }
        Ok(())
    }
}

/// A receiver is gone only if its stage has failed, and then nothing is kept of the relay.
fn send(sender: &Sender<ValueHeaps>, heaps: ValueHeaps) {
    drop(sender.send(heaps));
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
            heaps.classes[class].quotients.push(quotient as u32);
        }
        class += 1;
        if class == modulus {
            class = 0;
            quotient += 1;
        }
    }
}
