//! What the heaps before a block offer as parts: their values, and the values of their pairs, by
//! band.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use super::digits::Digits;
use super::kernel::{
    BAND_VALUES, BATCH_HEAPS, Band, BandBatch, BandPart, BandRow, PairValues, ROW_GROWTH, Triples,
    WORD_VALUES, transposed,
};
use super::new_pairs::NewPairs;
use super::tuning;
use crate::base::values::Slice;
use crate::generator::engine::Setup;
use crate::generator::vector::Platform;

const BANDS_PER_WORD: usize = WORD_VALUES / BAND_VALUES;
/// Those of a block and of the one before.
const MOST_NEW_BATCHES: usize = 2 * tuning::MOST_BATCHES_PER_BLOCK;
/// If memory allows, a row that grows gets room for as many more totals as there are so far, or for
/// up to this many times that on the way to the goal.
const MOST_ROW_GROWTH: u64 = 8;

pub struct Splits {
    bands: Vec<Band>,
    /// Value 0 at each total that splits into equal halves.
    halves: BandRow,
    /// How far back a move can read. `None` with three-way splits, which read everything.
    reach: Option<usize>,
    pub new_pairs: NewPairs,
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
            new_pairs: NewPairs::new(three_way.clone().any(|take| take.unequal)),
            row_bytes: 0,
            part_count: 0,
        }
    }

    pub fn keeps_everything(&self) -> bool {
        self.reach.is_none()
    }

    /// The bytes that the next block needs, if it has this many bands and batches.
    pub fn bytes_needed(&self, bands: usize, batches: usize, threads: usize) -> usize {
        let rows = self.row_bytes + self.row_bytes / ROW_GROWTH;
        // A new row has a batch and two blocks, and as many totals are on their way in.
        let totals = (1 + 2 * batches) * BATCH_HEAPS + 2 * self.new_pairs.block.len();
        let for_each_band =
            size_of::<Band>() + totals * (1 + usize::from(self.new_pairs.counts_twice));
        let marks = threads.min(totals) * (BAND_VALUES * bands).next_power_of_two();
        rows + bands * for_each_band + marks + 2 * size_of::<BandPart>() * self.part_count
    }

    pub fn widen(&mut self, bands: usize) {
        if bands > self.bands.len() {
            self.bands.resize_with(bands, Band::default);
        }
    }

    /// Lists a finished block's heaps as parts.
    pub fn add_parts(&mut self, known: Slice, block: Range<usize>) {
        for heap in block.start.max(1)..block.end {
            self.add_part(heap, known.get(heap) as usize);
        }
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

    /// Gives the rows the totals of `block`, with the pairs of heaps before it, and completes those
    /// of the block before. Only `values` are wanted, and no such pair is worth more.
    pub fn add_totals(
        &mut self,
        known: Slice,
        block: Range<usize>,
        values: Range<usize>,
        setup: &Setup,
    ) {
        let values = values.start / WORD_VALUES * WORD_VALUES..values.end.max(values.start + 1);
        let end = block.start + block.len().next_multiple_of(BATCH_HEAPS);
        let first = self.new_pairs.find(known, block, values.clone(), setup);
        let totals = first..end;
        self.widen(values.end.div_ceil(BAND_VALUES));
        self.extend_rows(values.start / BAND_VALUES, first, setup);

        self.halves.lengthen(first, totals.end, 0);
        for (byte, total) in self.halves.columns_mut(first).iter_mut().zip(totals) {
            *byte = u8::from(total >= 2 && total.is_multiple_of(2));
        }
        if let Some(reach) = self.reach {
            self.halves.forget_before(self.new_pairs.block.start.saturating_sub(reach));
        }
    }

    /// Turns the sets of each total from `first_total` on into batches for each band.
    fn extend_rows(&mut self, first_band: usize, first_total: usize, setup: &Setup) {
        let platform = setup.tuning.platform;
        let NewPairs { counts_twice, ref by_total, ref block, .. } = self.new_pairs;
        let stale = self.reach.map_or(0, |reach| block.start.saturating_sub(reach));
        // Growing seldom saves copies and calls on the system, while there is memory for it.
        let rows = self.bands.len() * (1 + usize::from(counts_twice));
        let to_goal = setup.budget.goal.saturating_sub(first_total as u64);
        let ample = to_goal.min(MOST_ROW_GROWTH * first_total as u64).max(first_total as u64);
        let is_affordable = |spare: &u64| {
            self.keeps_everything() && setup.budget.has_scratch(4 * rows as u64 * spare)
        };
        let spare = [ample, first_total as u64].into_iter().find(is_affordable).unwrap_or(0);
        let add = |row: &mut BandRow, new: &[u8]| {
            if !row.is_empty() || new.iter().fold(0, |any, byte| any | byte) != 0 {
                row.lengthen(first_total, first_total + new.len(), spare as usize);
                row.columns_mut(first_total).iter_mut().zip(new).for_each(|(old, new)| *old |= new);
            }
        };
        let row_bytes = AtomicUsize::new(0);
        let work = by_total.len() / tuning::STORED_BYTES_PER_WORK;
        let piece_len = tuning::piece_len(work, setup).next_multiple_of(BANDS_PER_WORD);
        let bands = &mut self.bands[first_band..];
        let mut workers = vec![(); bands.len().div_ceil(piece_len).min(setup.budget.threads)];
        // New rows take longest, so they go first.
        let pieces = bands.chunks_mut(piece_len).enumerate().rev();
        setup.budget.share_out(&mut workers, pieces, |(), (index, piece)| {
            let first = index * piece_len;
            let [mut once, mut twice] =
                [const { [[[0; BATCH_HEAPS]; MOST_NEW_BATCHES]; BANDS_PER_WORD] }; 2];
            let len = by_total.len();
            for (word, bands) in (first / BANDS_PER_WORD..).zip(piece.chunks_mut(BANDS_PER_WORD)) {
                transpose(by_total, platform, |found| &found.once, word, &mut once);
                if counts_twice {
                    transpose(by_total, platform, |found| &found.twice, word, &mut twice);
                }
                for (place, band) in bands.iter_mut().enumerate() {
                    let once = &once[place].as_flattened()[..len];
                    let twice = &mut twice[place].as_flattened_mut()[..len];
                    if counts_twice {
                        // A value that the row has already now occurs twice.
                        if !band.pairs.is_empty() {
                            let old = band.pairs.columns_mut(first_total).iter().zip(once);
                            twice
                                .iter_mut()
                                .zip(old)
                                .for_each(|(twice, (old, new))| *twice |= old & new);
                        }
                        add(&mut band.pairs_twice, twice);
                    }
                    add(&mut band.pairs, once);
                }
            }
            let mut bytes = 0;
            for band in piece {
                band.pairs.forget_before(stale);
                bytes += band.pairs.bytes_held() + band.pairs_twice.bytes_held();
            }
            row_bytes.fetch_add(bytes, Ordering::Relaxed);
            true
        });
        self.row_bytes = row_bytes.into_inner();
    }

    /// Adds what `digits` leave of the batch from `start` on, in at most two parts that lie before
    /// its block.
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

    /// The three-way splits that `digits` leave of the block from `start` on, in parts before it.
    pub fn triples<'a>(&'a self, digits: &'a Digits, start: usize, setup: &Setup) -> Triples<'a> {
        Triples {
            platform: setup.tuning.platform,
            bands: &self.bands,
            halves: &self.halves,
            takes: &digits.three_way,
            last_heap: start + BATCH_HEAPS - 1,
            rich_rows: setup.tuning.threshold(tuning::RICH_ROWS, 0),
        }
    }
}

/// From one word of each total's set, the batches of each of its bands.
fn transpose(
    by_total: &[PairValues],
    platform: Platform,
    set_of: impl Fn(&PairValues) -> &Vec<u64>,
    word: usize,
    bands: &mut [[BandBatch; MOST_NEW_BATCHES]; BANDS_PER_WORD],
) {
    for (batch, totals) in by_total.as_chunks::<BATCH_HEAPS>().0.iter().enumerate() {
        let words = totals.each_ref().map(|found| set_of(found).get(word).copied().unwrap_or(0));
        for (band, values) in bands.iter_mut().zip(transposed(platform, &words)) {
            band[batch] = values;
        }
    }
}
