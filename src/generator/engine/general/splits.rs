//! What the heaps before a block offer as parts: their values, and the values of their pairs, by
//! band.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::digits::Digits;
use super::kernel::{
    BAND_VALUES, BATCH_HEAPS, Band, BandBatch, BandPart, BandRow, PairMarker, PairValues,
    ROW_GROWTH, Triples, WORD_VALUES, transposed,
};
use super::tuning;
use crate::base::values::Slice;
use crate::generator::engine::Setup;
use crate::generator::vector::Platform;

const BANDS_PER_WORD: usize = WORD_VALUES / BAND_VALUES;

pub struct Splits {
    bands: Vec<Band>,
    /// Value 0 at each total that splits into equal halves.
    halves: BandRow,
    /// How far back a move can read. `None` with three-way splits, which read everything.
    reach: Option<usize>,
    /// Whether some three-way split needs unequal parts.
    counts_twice: bool,
    /// The pairs of each total of the block, on their way into the rows.
    by_total: Vec<PairValues>,
    /// The bands whose rows have the latest block's totals.
    marked: Range<usize>,
    row_bytes: usize,
    part_count: usize,
}

impl Splits {
    pub fn new(digits: [&Digits; 2]) -> Self {
        let three_way = digits.iter().flat_map(|digits| &digits.three_way);
        let longest = digits[0].longest.max(digits[1].longest);
        Self {
            bands: Vec::new(),
            halves: BandRow::default(),
            reach: (three_way.clone().count() == 0).then_some(longest),
            counts_twice: three_way.clone().any(|take| take.unequal),
            by_total: vec![PairValues::default(); BATCH_HEAPS],
            marked: 0..0,
            row_bytes: 0,
            part_count: 0,
        }
    }

    pub fn keeps_everything(&self) -> bool {
        self.reach.is_none()
    }

    /// The most bytes held during the next block, if it has this many bands.
    pub fn bytes_needed(&self, bands: usize, threads: usize) -> usize {
        let rows = self.row_bytes + self.row_bytes / ROW_GROWTH;
        // A new row has two batches, and a third is on its way in.
        let for_each_band =
            size_of::<Band>() + 3 * BATCH_HEAPS * (1 + usize::from(self.counts_twice));
        let marks = threads.min(BATCH_HEAPS) * (BAND_VALUES * bands).next_power_of_two();
        rows + bands * for_each_band + marks + 2 * size_of::<BandPart>() * self.part_count
    }

    pub fn widen(&mut self, bands: usize) {
        if bands > self.bands.len() {
            self.bands.resize_with(bands, Band::default);
        }
    }

    /// Lists a finished block's heaps as parts, and completes its totals with the pairs that have
    /// one of them.
    pub fn add_parts(&mut self, known: Slice, block: Range<usize>) {
        for heap in block.start.max(1)..block.end {
            self.add_part(heap, known.get(heap) as usize);
        }
        if self.marked.is_empty() {
            return;
        }
        for large in block.clone() {
            let large_value = known.get(large);
            for small in 1..block.end - large {
                debug_assert!(small < large, "a block is no longer than the heaps before it");
                self.add_pair(
                    block.start,
                    small + large - block.start,
                    (known.get(small) ^ large_value) as usize,
                );
            }
        }
        self.marked = 0..0;
    }

    fn add_part(&mut self, heap: usize, value: usize) {
        self.widen(value / BAND_VALUES + 1);
        let parts = &mut self.bands[value / BAND_VALUES].parts;
        let is_stale = |part: &BandPart| self.reach.is_some_and(|reach| part.heap() + reach < heap);
        if parts.get(parts.len() / 2).is_some_and(is_stale) {
            self.part_count -= parts.drain(..=parts.len() / 2).len();
        }
        parts.push(BandPart::new(heap, value));
        self.part_count += 1;
    }

    fn add_pair(&mut self, start: usize, lane: usize, value: usize) {
        if value / BAND_VALUES < self.marked.start {
            return;
        }
        self.widen(value / BAND_VALUES + 1);
        let band = &mut self.bands[value / BAND_VALUES];
        let bit = 1 << (value % BAND_VALUES);
        let once = &mut band.pairs.batch_mut(start)[lane];
        if self.counts_twice && *once & bit != 0 {
            band.pairs_twice.batch_mut(start)[lane] |= bit;
        }
        *once |= bit;
    }

    /// Gives the rows a batch of totals from `start` on, with the pairs of heaps before `start`.
    /// Only `values` are wanted, and no such pair is worth more.
    pub fn add_totals(&mut self, known: Slice, start: usize, values: Range<usize>, setup: &Setup) {
        let values = values.start / WORD_VALUES * WORD_VALUES..values.end.max(values.start + 1);
        self.find_pairs(known, start, values.clone(), setup);
        self.widen(values.end.div_ceil(BAND_VALUES));
        self.marked = values.start / BAND_VALUES..self.bands.len();
        self.extend_rows(start, setup);

        let has_halves = |total: usize| total >= 2 && total.is_multiple_of(2);
        let halves = std::array::from_fn(|lane| u8::from(has_halves(start + lane)));
        extend_row(&mut self.halves, start, &halves, self.reach);
    }

    fn find_pairs(&mut self, known: Slice, start: usize, values: Range<usize>, setup: &Setup) {
        // Each piece has marks of its own, so there are no more pieces than threads need.
        let piece_len =
            tuning::piece_len(start / 2, setup).max(BATCH_HEAPS / (4 * setup.budget.threads));
        setup.budget.each_piece(&mut self.by_total, piece_len, |first_lane, piece| {
            let mut marker =
                PairMarker::new(setup.tuning.platform, values.clone(), self.counts_twice);
            for (total, found) in (start + first_lane..).zip(piece) {
                // The smaller part is below half of the total, and leaves a larger one before
                // `start`.
                let least = total + 1 - start;
                let count = total.div_ceil(2).saturating_sub(least);
                let small = known.skip(least.min(start)).take(count as u64);
                marker.find(small, known.range(start - count..start), found);
            }
        });
    }

    /// Turns the sets of each total into a batch for each band.
    fn extend_rows(&mut self, start: usize, setup: &Setup) {
        let row_bytes = AtomicUsize::new(0);
        let bands = &mut self.bands[self.marked.clone()];
        let piece_len = tuning::piece_len(tuning::WORK_PER_STORED_BATCH, setup)
            .next_multiple_of(BANDS_PER_WORD);
        setup.budget.each_piece(bands, piece_len, |first, piece| {
            let mut bytes = 0;
            for (word, bands) in (first / BANDS_PER_WORD..).zip(piece.chunks_mut(BANDS_PER_WORD)) {
                let once = batches_of(
                    setup.tuning.platform,
                    self.by_total.iter().map(|found| &found.once),
                    word,
                );
                for (band, batch) in bands.iter_mut().zip(&once) {
                    bytes += extend_row(&mut band.pairs, start, batch, self.reach);
                }
                if self.counts_twice {
                    let twice = batches_of(
                        setup.tuning.platform,
                        self.by_total.iter().map(|found| &found.twice),
                        word,
                    );
                    for (band, batch) in bands.iter_mut().zip(&twice) {
                        bytes += extend_row(&mut band.pairs_twice, start, batch, self.reach);
                    }
                }
            }
            row_bytes.fetch_add(bytes, Ordering::Relaxed);
        });
        self.row_bytes = row_bytes.into_inner();
    }

    /// Adds what `digits` leave of the heaps from `start` on, in at most two parts that lie before
    /// `start`.
    pub fn add_singles_and_pairs(
        &self,
        digits: &Digits,
        start: usize,
        band: usize,
        batch: &mut BandBatch,
    ) {
        let last_heap = start + BATCH_HEAPS - 1;
        let mut add = |values: Option<&BandBatch>, mask: u8| {
            if let Some(values) = values {
                batch.iter_mut().zip(values).for_each(|(byte, values)| *byte |= values & mask);
            }
        };
        if band == 0 {
            add(digits.wholes.batch_ending(last_heap), u8::MAX);
        }
        let Band { parts, pairs, .. } = &self.bands[band];
        for part in parts.iter().rev().take_while(|part| part.heap() + digits.longest >= start) {
            add(digits.singles.batch_ending(last_heap - part.heap()), 1 << part.place());
        }
        for take in digits.two_way.iter().take_while(|take| take.taken <= last_heap) {
            add(pairs.batch_ending(last_heap - take.taken), u8::MAX);
            if band == 0 && !take.unequal {
                add(self.halves.batch_ending(last_heap - take.taken), u8::MAX);
            }
        }
    }

    /// The three-way splits that `digits` leave of the heaps from `start` on, in parts that lie
    /// before `start`.
    pub fn triples<'a>(&'a self, digits: &'a Digits, start: usize, setup: &Setup) -> Triples<'a> {
        Triples {
            bands: &self.bands,
            halves: &self.halves,
            takes: &digits.three_way,
            last_heap: start + BATCH_HEAPS - 1,
            rich_rows: setup.tuning.threshold(tuning::RICH_ROWS, 0),
        }
    }
}

/// The batches of the bands in one word of the totals' sets.
fn batches_of<'a>(
    platform: Platform,
    sets: impl Iterator<Item = &'a Vec<u64>>,
    word: usize,
) -> [BandBatch; BANDS_PER_WORD] {
    let mut words = [0; BATCH_HEAPS];
    words.iter_mut().zip(sets).for_each(|(slot, set)| *slot = set.get(word).copied().unwrap_or(0));
    transposed(platform, &words)
}

/// Writes the row's batch at `start`, and returns the bytes that the row holds.
fn extend_row(row: &mut BandRow, start: usize, batch: &BandBatch, reach: Option<usize>) -> usize {
    if let Some(reach) = reach {
        row.forget_before(start.saturating_sub(reach));
    }
    if !row.is_empty() || batch.iter().fold(0, |any, byte| any | byte) != 0 {
        *row.batch_mut(start) = *batch;
    }
    row.bytes_held()
}
