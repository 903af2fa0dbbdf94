//! The heaps that one sieve covers, and the memory that they take.

use super::super::kernel::{BitPlane, SIEVE_BATCH_HEAPS, ShortMoves};
use super::super::tuning;

use crate::game::Run;

/// What a class of one value's heaps takes beside its numbers, with the allocator's share.
const BYTES_PER_CLASS: u64 = 2 * size_of::<(Vec<u32>, Option<BitPlane>)>() as u64;

#[derive(Clone, Copy, Debug)]
pub struct SieveExtent {
    /// The earlier heaps that a move reaches.
    pub past: usize,
    /// The heaps to compute.
    pub new: usize,
}

impl SieveExtent {
    /// The bytes that a sieve needs. It also uses what is left over, for the planes of values.
    pub fn least_bytes(self, modulus: usize, moves: u64, values: u64, threads: usize) -> u64 {
        let rounding = 2 * SIEVE_BATCH_HEAPS * modulus;
        let heaps = (self.past + self.new + rounding) as u64;
        let in_hand = (self.new + rounding)
            .min(tuning::SIEVE_BLOCKS_PER_THREAD * threads * tuning::MOST_SIEVE_BLOCK_HEAPS)
            as u64;
        // Lists grow by doubling, so a number may take 8 bytes. A move is in two lists, and
        // for a while in a third that has no slack.
        let lists = 8 * heaps + 20 * moves;
        let classes =
            modulus as u64 * (2 * ShortMoves::BYTES as u64 + 2 * BYTES_PER_CLASS * values);
        lists + heaps / 8 + 5 * in_hand + classes
    }

    /// The moves of `runs` that join two of the heaps, ascending. Longer ones might not fit 32
    /// bits.
    pub fn moves(self, runs: &[Run]) -> impl DoubleEndedIterator<Item = u32> {
        debug_assert!(self.is_addressable());
        let clipped = move |taken: u64| taken.min((self.past + self.new) as u64) as u32;
        runs.iter().flat_map(move |run| clipped(run.first)..clipped(run.last + 1))
    }

    /// Whether the heaps can be numbered in 32 bits, with room to round up to batches.
    pub fn is_addressable(self) -> bool {
        self.past.saturating_add(self.new) <= (u32::MAX - u32::MAX / 8) as usize
    }
}

/// The batches of each class in a block of full length.
pub fn block_batches(modulus: usize) -> usize {
    (tuning::MOST_SIEVE_BLOCK_HEAPS / (SIEVE_BATCH_HEAPS * modulus))
        .clamp(1, tuning::MOST_SIEVE_BATCHES_PER_BLOCK)
}
