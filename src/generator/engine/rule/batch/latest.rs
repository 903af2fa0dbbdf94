//! The values of batches, found one after another: each may be an option of the next.

use super::options::BatchOptions;
use crate::generator::engine::rule::tuning::BATCH_LANES;

/// Batches that are gathered side by side, and so share their latest values.
pub const MOST_BATCHES_AT_ONCE: usize = 7;
/// A power of two, so that an index needs no check.
const CAPACITY: usize = (MOST_BATCHES_AT_ONCE + 1) * BATCH_LANES;

/// The values that follow those of the table.
pub struct LatestValues {
    /// A 0, which stands for a part that the table holds, and then the values.
    values: Box<[u32; CAPACITY]>,
    end: usize,
    /// No value, here or in the table, has a bit that this lacks.
    bits: u32,
    /// For each value, the `end` at which a waiting move last had it. So they need no clearing.
    stamps: Vec<u16>,
}

impl Default for LatestValues {
    fn default() -> Self {
        Self { values: Box::new([0; CAPACITY]), end: 1, bits: 0, stamps: Vec::new() }
    }
}

impl LatestValues {
    /// Starts afresh, after a table with this `largest` value.
    pub fn start(&mut self, largest: u64) {
        self.end = 1;
        self.bits = (largest + 1).next_power_of_two() as u32 - 1;
        self.stamps.clear();
    }

    pub fn values(&self) -> &[u32] {
        &self.values[1..self.end]
    }

    /// Appends the values of the batch that comes next.
    pub fn append(&mut self, batch: &BatchOptions) {
        debug_assert_eq!(self.values().len(), batch.lead);
        let small = self.append_small(batch);
        for lane in small..batch.len {
            let value = self.mex(batch, lane);
            self.values[self.end] = value;
            self.end += 1;
            self.bits |= value;
        }
    }

    /// Takes each mex in one word, for as long as the values allow. Returns the lanes done.
    fn append_small(&mut self, batch: &BatchOptions) -> usize {
        let values = &mut *self.values;
        let sets = &batch.sets[0].0;
        let mut bits = self.bits;
        let mut lane = 0;
        while lane < batch.len && bits < u64::BITS {
            let mut set = sets[lane % BATCH_LANES];
            each_waiting_option(batch, values, lane, |option| {
                set |= u64::from(option < u64::BITS) << (option % u64::BITS);
            });
            let mex = set.trailing_ones();
            values[(self.end + lane) % CAPACITY] = mex;
            bits |= mex;
            lane += 1;
        }
        self.end += lane;
        self.bits = bits;
        lane
    }

    fn mex(&mut self, batch: &BatchOptions, lane: usize) -> u32 {
        let stamp = self.end as u16;
        self.stamps.resize((self.bits as usize + 1).next_power_of_two(), 0);
        let stamps = &mut self.stamps[..];
        each_waiting_option(batch, &self.values, lane, |option| {
            if let Some(slot) = stamps.get_mut(option as usize) {
                *slot = stamp;
            }
        });
        let mut word = 0;
        loop {
            let mut missing = !batch.sets.get(word).map_or(0, |words| words.0[lane]);
            while missing != 0 {
                let value = 64 * word + missing.trailing_zeros() as usize;
                if stamps.get(value) != Some(&stamp) {
                    return value as u32;
                }
                missing &= missing - 1;
            }
            word += 1;
        }
    }
}

/// Visits the option of each waiting move. In a lane that lacks the move, it is past every value.
#[inline(always)]
fn each_waiting_option(
    batch: &BatchOptions,
    values: &[u32; CAPACITY],
    lane: usize,
    mut visit: impl FnMut(u32),
) {
    let lane = lane % BATCH_LANES;
    let value_of = |part: &[u16; BATCH_LANES]| values[usize::from(part[lane]) % CAPACITY];
    let each_waits_for_one = batch.waiting_parts.len() == batch.waiting.len();
    if each_waits_for_one {
        for (waiting, part) in batch.waiting.iter().zip(&batch.waiting_parts) {
            visit(waiting.sums[lane] ^ value_of(part));
        }
        return;
    }
    let mut parts = batch.waiting_parts.iter();
    for waiting in &batch.waiting {
        let own_parts = parts.by_ref().take(waiting.parts);
        visit(own_parts.fold(waiting.sums[lane], |sum, part| sum ^ value_of(part)));
    }
}
