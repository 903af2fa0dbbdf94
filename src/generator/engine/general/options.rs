//! The options of a block's heaps, within one band of values.

use std::ops::Range;

use super::kernel::{BATCH_HEAPS, BandBatch, BatchSet, Triples};
use super::tuning;
use crate::generator::engine::Setup;

/// The rows of pairs that three-way splits are taken from.
#[derive(Clone, Copy, PartialEq)]
pub enum Rows {
    First,
    All,
}

/// The rows that [`Rows::First`] stands for.
pub fn first_rows(triples: &Triples, setup: &Setup) -> Range<usize> {
    0..setup.tuning.threshold(tuning::FIRST_ROWS, 3).min(triples.rows())
}

#[derive(Clone)]
pub struct BandOptions {
    /// By the digits before the repeating block. It may also have those of `repeated`.
    pub prefix: Vec<BandBatch>,
    /// By the repeating digits. With any, a block is one batch.
    pub repeated: BandBatch,
    /// Those with a part whose value is only guessed. Empty if there are none.
    pub guessed: Vec<BandBatch>,
    /// The batches of `prefix` that have every three-way split of the first rows, and of all.
    with_first_rows: BatchSet,
    with_all_rows: BatchSet,
    /// For each heap size modulo the repeating block's length, `repeated` of the latest such heap
    /// before the block.
    residues: Vec<u8>,
}

impl BandOptions {
    /// `period` is the length of the repeating block.
    pub fn new(batches: usize, period: usize) -> Self {
        Self {
            prefix: vec![[0; BATCH_HEAPS]; batches],
            repeated: [0; BATCH_HEAPS],
            guessed: Vec::new(),
            with_first_rows: 0,
            with_all_rows: 0,
            residues: vec![0; period],
        }
    }

    /// The values that are no option of the block's heap at `place`.
    pub fn gaps(&self, place: usize) -> u8 {
        let guessed = self.guessed.as_flattened().get(place).unwrap_or(&0);
        !(self.prefix.as_flattened()[place] | self.repeated[place % BATCH_HEAPS] | guessed)
    }

    /// Starts on a block, with only its repeated options.
    pub fn restart(&mut self, batches: usize) {
        self.prefix.clear();
        self.prefix.resize(batches, self.repeated);
        self.prefix.shrink_to(batches);
        (self.with_first_rows, self.with_all_rows) = (0, 0);
    }

    /// The batches that have every three-way split of these rows.
    pub fn batches_with(&self, rows: Rows) -> BatchSet {
        if rows == Rows::All { self.with_all_rows } else { self.with_first_rows }
    }

    /// Adds those of `rows` to the `wanted` batches, each until it is full but for `ignored`.
    /// `order` is empty, or from [`first_rows`].
    pub fn add_triples(
        &mut self,
        triples: &Triples,
        band: usize,
        (rows, order): (Rows, &mut [usize]),
        wanted: BatchSet,
        ignored: &[BandBatch],
        setup: &Setup,
    ) {
        let first_rows = first_rows(triples, setup);
        let unstarted = wanted & !self.with_first_rows;
        let later_rows = first_rows.end..triples.rows();
        self.with_first_rows |=
            triples.add_to(band, (first_rows, order), unstarted, &mut self.prefix, ignored);
        let open = wanted & self.with_first_rows & !self.with_all_rows;
        if later_rows.is_empty() {
            self.with_all_rows |= open;
        } else if rows == Rows::All {
            self.with_all_rows |=
                triples.add_to(band, (later_rows, &mut []), open, &mut self.prefix, ignored);
        }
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
