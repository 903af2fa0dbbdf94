//! Moves, with the values that they read turned into bit slices.

use super::super::kernel::{self, BatchBits, PRODUCT_BATCH_HEAPS, ROW_VALUES, SLICES, Sliced};
use super::super::tuning;
use super::reach_of;
use crate::base::values::Slice;
use crate::generator::engine::Setup;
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

    pub fn new(setup: &Setup, moves: &[u32], rows: usize, values: &[u16]) -> Self {
        let (platform, reach) = (setup.tuning.platform, reach_of(moves));
        let slices = ((rows * ROW_VALUES).ilog2() as usize + 1).max(SLICES.start);
        // An odd number of cache lines keeps the slices out of each other's sets.
        let stride = ((Self::room(reach) / PRODUCT_BATCH_HEAPS + 1) | 1) * PRODUCT_BATCH_HEAPS / 64;
        let mut words = vec![0; slices * stride];

        // A piece is the same heaps in every slice.
        let values = values[values.len() - reach..].chunks(tuning::PRODUCT_PIECE_HEAPS);
        let mut pieces: Vec<_> = values.map(|values| (values, Vec::new())).collect();
        for slice in words.chunks_exact_mut(stride) {
            let parts = slice.chunks_mut(tuning::PRODUCT_PIECE_HEAPS / 64);
            pieces.iter_mut().zip(parts).for_each(|((_, piece), part)| piece.push(part));
        }
        setup.budget.each_piece(&mut pieces, 1, |_, piece| {
            write_slices(platform, piece[0].0, &mut piece[0].1);
        });
        Self { platform, moves: moves.to_vec(), rows, words, slices, len: reach, reach }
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
        let ends = self.words.chunks_exact_mut(stride).map(|slice| &mut slice[self.len / 64..]);
        write_slices(self.platform, values, &mut ends.collect::<Vec<_>>());
        self.len += values.len();
    }

    fn mark(&self, heap: u64, ahead: usize, batches: &mut [Vec<BatchBits>]) {
        let end = heap + (batches.len() * PRODUCT_BATCH_HEAPS) as u64;
        let legal = self.moves.partition_point(|&taken| u64::from(taken) < end);
        self.add(&self.moves[..legal], ahead, batches);
    }
}

/// Writes whole batches of `values` to the start of each of their `slices`.
fn write_slices(platform: Platform, values: &[u16], slices: &mut [&mut [u64]]) {
    const WORDS: usize = PRODUCT_BATCH_HEAPS / 64;
    // An absent or untracked value must not pass for the one that has its lower bits.
    let beyond = (1 << slices.len()) - 1;
    let words = &mut [0; SLICES.end * WORDS][..slices.len() * WORDS];
    for (at, batch) in (0..).step_by(WORDS).zip(values.as_chunks::<PRODUCT_BATCH_HEAPS>().0) {
        let clipped = batch.map(|value| value.min(beyond));
        vector::write_slices(platform, Slice::U16(&clipped), words, WORDS);
        for (slice, words) in slices.iter_mut().zip(words.chunks_exact(WORDS)) {
            slice[at..at + WORDS].copy_from_slice(words);
        }
    }
}
