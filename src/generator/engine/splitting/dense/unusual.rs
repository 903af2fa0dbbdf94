//! The heaps whose values are infrequent among their neighbours.
//!
//! In any stretch of a dense game a few values are frequent, and two such parts give a value that
//! many other splits give too. The splits with an unusual part leave less than half as many values
//! missing.

use super::super::kernel::NarrowValue;
use super::super::space::KnownHeap;
use super::block::{BlockContext, DenseBlock};
use super::tuning;
use crate::base::budget::Budget;

#[derive(Default)]
pub struct Unusual {
    /// Ascending.
    parts: Vec<KnownHeap>,
    /// The parts were chosen among the heaps below this.
    end: u64,
}

impl Unusual {
    /// Chooses again if a block's front has changed enough.
    pub fn review<T: NarrowValue>(&mut self, context: &BlockContext<T>, budget: &Budget) {
        let block = context.block;
        let end = end_of_parts(block);
        if block.is_screened && end.abs_diff(self.end) > self.end / tuning::UNUSUAL_GROWTH_DIVISOR {
            let values = context.held.first(0..end);
            self.parts = choose(values, block.struck as usize, block.ceiling, budget);
            self.end = end;
        }
    }

    /// Those for a batch that ends at `batch_end`, or none if its front is all struck out anyway.
    pub fn parts<T>(&self, context: &BlockContext<T>, batch_end: u64) -> &[KnownHeap] {
        if !context.block.is_screened {
            return &[];
        }
        // The smallest would have recent other parts.
        let first = self.parts.partition_point(|part| part.heap < batch_end - context.known);
        let last = self.parts.partition_point(|part| part.heap < end_of_parts(context.block));
        &self.parts[first..last.max(first)]
    }
}

/// A front of half the heap has every split, so either part may be the unusual one.
fn end_of_parts(block: &DenseBlock) -> u64 {
    block.start.min(block.front.saturating_add(1))
}

/// About `count` of the heaps with these values, equally many from each stretch.
fn choose<T: NarrowValue>(
    values: &[T],
    count: usize,
    ceiling: usize,
    budget: &Budget,
) -> Vec<KnownHeap> {
    let stretch_len = ceiling.max(tuning::LEAST_NEIGHBOUR_HEAPS);
    let quota_before = |heap: usize| (heap as u128 * count as u128 / values.len() as u128) as usize;
    let mut chosen = vec![Vec::new(); values.len().div_ceil(stretch_len)];
    budget.each_piece(&mut chosen, 1, |index, piece| {
        let first = index * stretch_len;
        let end = values.len().min(first + stretch_len);
        let places =
            least_frequent(&values[first..end], quota_before(end) - quota_before(first), ceiling);
        piece[0] = places
            .map(|place| KnownHeap {
                heap: (first + place) as u64,
                value: values[first + place].into(),
            })
            .collect();
    });
    chosen.concat()
}

/// The places of the `count` values that have the fewest alike, ascending.
fn least_frequent<T: NarrowValue>(
    values: &[T],
    count: usize,
    ceiling: usize,
) -> impl Iterator<Item = usize> {
    let kind = |value: T| (value.into() >> tuning::ALIKE_BITS) as usize;
    let mut alike = vec![0_u32; (ceiling >> tuning::ALIKE_BITS) + 1];
    values.iter().for_each(|&value| alike[kind(value)] += 1);
    // A stretch has at most 2^16 heaps, so a key is a count over a place.
    let key = |(place, &value): (u32, &T)| (alike[kind(value)] - 1) << 16 | place;
    let mut keys: Vec<u32> = (0..).zip(values).map(key).collect();
    if count < keys.len() {
        keys.select_nth_unstable(count);
        keys.truncate(count);
    }
    keys.sort_unstable_by_key(|&key| key as u16);
    keys.into_iter().map(|key| usize::from(key as u16))
}
