//! Moves, with the values that they read turned into bit slices.

use super::super::kernel::{self, BatchBits, PRODUCT_BATCH_HEAPS, ROW_VALUES, SLICES, Sliced};
use super::super::tuning;
use crate::base::values::Slice;
use crate::generator::engine::pipeline::Tier;
use crate::generator::vector::{self, Platform};

/// Some moves, with the bit slices of the values as far back as they reach.
pub struct SlicedMoves {
    platform: Platform,
    moves: Vec<u32>,
    rows: usize,
    /// The slices, one after the other, each with room for more heaps.
    words: Vec<u64>,
    slices: usize,
    /// The heaps in each slice.
    len: usize,
    reach: usize,
}

impl SlicedMoves {
    /// The heaps to make room for, so that moving the latest ones back is lost in computing them.
    pub fn room(reach: usize) -> usize {
        reach + (reach / 4).max(tuning::PRODUCT_RANGE_HEAPS).next_multiple_of(PRODUCT_BATCH_HEAPS)
    }

    pub fn new(platform: Platform, moves: &[u32], rows: usize, values: &[u16]) -> Self {
        let reach = moves
            .last()
            .map_or(0, |&longest| longest as usize)
            .next_multiple_of(PRODUCT_BATCH_HEAPS);
        let slices = ((rows * ROW_VALUES).ilog2() as usize + 1).max(SLICES.start);
        // An odd number of cache lines keeps the slices out of each other's sets.
        let batches = (Self::room(reach) / PRODUCT_BATCH_HEAPS + 1) | 1;
        let mut sliced = Self {
            platform,
            moves: moves.to_vec(),
            rows,
            words: vec![0; slices * batches * PRODUCT_BATCH_HEAPS / 64],
            slices,
            len: 0,
            reach,
        };
        sliced.push(&values[values.len() - reach..]);
        sliced
    }

    /// Adds the options that `moves` give the batches from `ahead` past the latest value on.
    fn add(&self, moves: &[u32], ahead: usize, options: &mut [impl AsMut<[BatchBits]>]) {
        let source = Sliced { words: &self.words, slices: self.slices };
        kernel::add_options(self.platform, source, self.len + ahead, moves, self.rows, options);
    }

    /// Adds the options of the batch of heaps after the latest value.
    pub fn add_to_batch(&self, options: &mut [BatchBits]) {
        self.add(&self.moves, 0, &mut [options]);
    }
}

impl Tier<u16, BatchBits> for SlicedMoves {
    /// Appends whole batches of values. When the room runs out, those within reach move to the
    /// front.
    fn push(&mut self, values: &[u16]) {
        let stride = self.words.len() / self.slices;
        if (self.len + values.len()) / 64 >= stride {
            let kept = (self.len - self.reach) / 64..self.len / 64;
            self.words
                .chunks_exact_mut(stride)
                .for_each(|slice| slice.copy_within(kept.clone(), 0));
            self.len = self.reach;
        }
        // An absent or untracked value must not pass for the one that has its lower bits.
        let beyond = (1 << self.slices) - 1;
        for batch in values.as_chunks::<PRODUCT_BATCH_HEAPS>().0 {
            let clipped = batch.map(|value| value.min(beyond));
            vector::write_slices(
                self.platform,
                Slice::U16(&clipped),
                &mut self.words[self.len / 64..],
                stride,
            );
            self.len += PRODUCT_BATCH_HEAPS;
        }
    }

    fn mark(&self, heap: u64, ahead: usize, batches: &mut [Vec<BatchBits>]) {
        let end = heap + (batches.len() * PRODUCT_BATCH_HEAPS) as u64;
        let legal = self.moves.partition_point(|&taken| u64::from(taken) < end);
        self.add(&self.moves[..legal], ahead, batches);
    }
}
