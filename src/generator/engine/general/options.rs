//! The options of a block's heaps, within one band of values.

use std::ops::Range;

use super::kernel::{BATCH_HEAPS, BandBatch};

#[derive(Clone)]
pub struct BandOptions {
    /// By the digits before the repeating block. It may also have those of `repeated`.
    pub prefix: BandBatch,
    /// By the repeating digits.
    pub repeated: BandBatch,
    /// Whether `prefix` is sure to have every three-way split with parts before the block.
    pub has_all_triples: bool,
    /// For each heap size modulo the repeating block's length, `repeated` of the latest such heap
    /// before the block.
    residues: Vec<u8>,
}

impl BandOptions {
    /// `period` is the length of the repeating block.
    pub fn new(period: usize) -> Self {
        Self {
            prefix: [0; BATCH_HEAPS],
            repeated: [0; BATCH_HEAPS],
            has_all_triples: false,
            residues: vec![0; period],
        }
    }

    /// The values that are no option of the block's heap `lane`.
    pub fn gaps(&self, lane: usize) -> u8 {
        !(self.prefix[lane] | self.repeated[lane])
    }

    /// Whether every heap from now on has all the band's values among its options.
    pub fn is_closed(&self) -> bool {
        !self.residues.is_empty() && self.residues.iter().all(|&values| values == u8::MAX)
    }

    /// Goes from the `finished` block to the next. Its first round of heaps inherits the options of
    /// the last round.
    pub fn inherit(&mut self, finished: Range<usize>) {
        let period = self.residues.len();
        for heap in finished.clone().rev().take(period) {
            self.residues[heap % period] = self.repeated[heap - finished.start];
        }
        self.repeated = [0; BATCH_HEAPS];
        for (values, heap) in self.repeated.iter_mut().zip(finished.end..).take(period) {
            *values = self.residues[heap % period];
        }
    }

    /// What a repeating digit leaves of a heap, its next repeat leaves of the heap one round later.
    pub fn repeat(&mut self) {
        // Each pass doubles the rounds that a heap has heard of.
        let mut distance = self.residues.len();
        while (1..BATCH_HEAPS).contains(&distance) {
            let mut earlier = [0; 2 * BATCH_HEAPS];
            earlier[distance..][..BATCH_HEAPS].copy_from_slice(&self.repeated);
            self.repeated.iter_mut().zip(earlier).for_each(|(values, earlier)| *values |= earlier);
            distance *= 2;
        }
    }
}
