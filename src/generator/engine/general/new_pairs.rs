//! The values of the two-way splits of the latest totals, on their way into the rows.
//!
//! ```text
//! totals:          | the block before | this block |
//! larger parts:      in that block      before this block
//! ```
//!
//! Most of this block's pairs have both parts before the block before. So threads can look ahead,
//! and mark those while one of them takes that block's mexes.

use std::ops::Range;

use super::kernel::{BATCH_HEAPS, PairMarker, PairValues};
use super::tuning;
use crate::base::values::Slice;
use crate::generator::engine::Setup;

#[derive(Default)]
pub struct NewPairs {
    /// Whether some three-way split needs unequal parts.
    pub counts_twice: bool,
    /// Whole batches.
    pub by_total: Vec<PairValues>,
    /// The latest block. Its totals lack the pairs with a part among its heaps.
    pub block: Range<usize>,
    /// The totals from its end up to this one have the pairs before it, and stand in `by_total`
    /// where the next block needs them.
    ahead_until: usize,
    /// One for each worker.
    markers: Vec<PairMarker>,
}

impl NewPairs {
    pub fn new(counts_twice: bool) -> Self {
        Self { counts_twice, ..Self::default() }
    }

    /// Finds the pairs of heaps before `block` for its totals, and those that the block before
    /// lacked. Only `values` are wanted, and no such pair is worth more. Returns the first total.
    pub fn find(
        &mut self,
        known: Slice,
        block: Range<usize>,
        values: Range<usize>,
        setup: &Setup,
    ) -> usize {
        let follows = self.block.end == block.start;
        let first = if follows { self.block.start } else { block.start };
        let ahead_until = std::mem::take(&mut self.ahead_until);
        let ahead = block.start..if follows { ahead_until.min(block.end) } else { 0 };
        let totals = first..block.start + block.len().next_multiple_of(BATCH_HEAPS);
        self.block = block.clone();
        self.by_total.resize_with(totals.len().next_multiple_of(BATCH_HEAPS), Default::default);

        let splits = if ahead.end == block.end { block.start - first } else { block.start / 2 };
        let (platform, counts_twice) = (setup.tuning.platform, self.counts_twice);
        self.each_total(first, first, splits, setup, |marker, total, found| {
            if total >= block.end {
                *found = PairValues::default();
            } else if total >= block.start && !ahead.contains(&total) {
                let (small, large) = parts(known, total, 0..block.start);
                marker.prepare(values.clone(), counts_twice);
                marker.find(platform, small, large, found);
            } else {
                if total < block.start {
                    found.clear();
                }
                let (small, large) = parts(known, total, first..block.start);
                found.add_singly(small, large, values.clone(), counts_twice);
            }
        });
        first
    }

    /// The totals for which [`Self::look_ahead`] works.
    pub fn next_totals(&self) -> Range<usize> {
        self.block.end..self.block.end + self.block.len()
    }

    /// Starts on the next block, whose wanted values must start at 0. No pair of heaps before the
    /// latest block is worth `end_value` or more there.
    pub fn look_ahead(&mut self, known: Slice, end_value: usize, setup: &Setup) {
        let (block, totals) = (self.block.clone(), self.next_totals());
        let (platform, counts_twice) = (setup.tuning.platform, self.counts_twice);
        self.by_total.resize_with(totals.end - block.start, Default::default);
        self.each_total(
            block.start,
            totals.start,
            block.start / 2,
            setup,
            |marker, total, found| {
                let (small, large) = parts(known, total, 0..block.start);
                marker.prepare(0..end_value, counts_twice);
                marker.find(platform, small, large, found);
            },
        );
        self.ahead_until = totals.end;
    }

    /// Shares out the totals from `first` on, each of about so many `splits`. `by_total` starts at
    /// the total `origin`.
    fn each_total(
        &mut self,
        origin: usize,
        first: usize,
        splits: usize,
        setup: &Setup,
        work: impl Fn(&mut PairMarker, usize, &mut PairValues) + Sync,
    ) {
        let piece_len = tuning::piece_len(splits, setup);
        let workers = self.block.len().div_ceil(piece_len).min(setup.budget.threads);
        self.markers.resize_with(workers.max(self.markers.len()), Default::default);
        // The later totals take longest, so they go first.
        let pieces = self.by_total[first - origin..].chunks_mut(piece_len).enumerate().rev();
        setup.budget.share_out(&mut self.markers[..workers], pieces, |marker, (index, piece)| {
            let totals = (first + index * piece_len..).zip(piece);
            totals.for_each(|(total, found)| work(marker, total, found));
            true
        });
    }
}

/// The values of the splits of `total` into unequal parts, the larger of which is among `larger`.
fn parts(known: Slice, total: usize, larger: Range<usize>) -> (Slice, Slice) {
    let larger = larger.start.max(total / 2 + 1)..larger.end.min(total);
    if larger.is_empty() {
        return (known.take(0), known.take(0));
    }
    (known.range(total + 1 - larger.end..total + 1 - larger.start), known.range(larger))
}
