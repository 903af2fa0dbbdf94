//! Moves, with the values that they read turned into bit slices.

use super::super::kernel::{self, BatchBits, PRODUCT_BATCH_HEAPS, ROW_VALUES, SLICES, Sliced};
use super::super::tuning;
use crate::base::values::Slice;
use crate::generator::engine::Setup;
use crate::generator::vector::{self, Platform};

/// Some moves, with the bit slices of the values as far back as they reach.
pub struct SlicedMoves {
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
    pub fn room(reach: usize, block: usize) -> usize {
        reach + (reach / 4).max(4 * block).next_multiple_of(PRODUCT_BATCH_HEAPS)
    }

    pub fn new(
        platform: Platform,
        moves: &[u32],
        rows: usize,
        block: usize,
        values: &[u16],
    ) -> Self {
        let reach = moves
            .last()
            .map_or(0, |&longest| longest as usize)
            .next_multiple_of(PRODUCT_BATCH_HEAPS);
        let slices = ((rows * ROW_VALUES).ilog2() as usize + 1).max(SLICES.start);
        // An odd number of cache lines keeps the slices out of each other's sets.
        let batches = (Self::room(reach, block) / PRODUCT_BATCH_HEAPS + 1) | 1;
        let mut sliced = Self {
            moves: moves.to_vec(),
            rows,
            words: vec![0; slices * batches * PRODUCT_BATCH_HEAPS / 64],
            slices,
            len: 0,
            reach,
        };
        sliced.push(platform, &values[values.len() - reach..]);
        sliced
    }

    /// Appends whole batches of values. When the room runs out, those within reach move to the
    /// front.
    pub fn push(&mut self, platform: Platform, values: &[u16]) {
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
                platform,
                Slice::U16(&clipped),
                &mut self.words[self.len / 64..],
                stride,
            );
            self.len += PRODUCT_BATCH_HEAPS;
        }
    }

    /// Adds the options that `moves` give the heaps from `ahead` past the latest value on.
    fn add(&self, platform: Platform, moves: &[u32], ahead: usize, options: &mut [BatchBits]) {
        let source = Sliced { words: &self.words, slices: self.slices };
        kernel::add_options(platform, source, self.len + ahead, moves, self.rows, options);
    }

    /// Adds the options of the batch of heaps after the latest value.
    pub fn add_to_batch(&self, platform: Platform, options: &mut [BatchBits]) {
        self.add(platform, &self.moves, 0, options);
    }

    /// Writes the options of the `block` heaps from `first_heap`, which lies `ahead` past the
    /// latest value. On any threads.
    pub fn fill_block(
        &self,
        setup: &Setup,
        first_heap: u64,
        ahead: usize,
        block: usize,
        options: &mut Vec<BatchBits>,
    ) {
        let tracked = self.rows * ROW_VALUES;
        let legal = &self.moves
            [..self.moves.partition_point(|&taken| u64::from(taken) < first_heap + block as u64)];
        let pieces = if setup.budget.threads > 1 {
            tuning::PRODUCT_PIECES_PER_THREAD * setup.budget.threads
        } else {
            1
        };
        let piece_batches = (block / PRODUCT_BATCH_HEAPS).div_ceil(pieces);
        options.resize(block / PRODUCT_BATCH_HEAPS * tracked, BatchBits::default());
        setup.budget.each_piece(options, piece_batches * tracked, |first, piece| {
            piece.fill(BatchBits::default());
            self.add(
                setup.tuning.platform,
                legal,
                ahead + first / tracked * PRODUCT_BATCH_HEAPS,
                piece,
            );
        });
    }
}
