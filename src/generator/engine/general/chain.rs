//! A block's values, heap by heap.
//!
//! A gap is believed only once every row of pairs was tried, which takes far longer than the mex.
//! But a gap that outlasts the first rows is nearly always real. So with threads:
//!
//! ```text
//! a few times:
//!     guess the block's values, from the first rows
//!     try every row, for just the bands and batches of those values          in parallel
//!     if each value is still a gap, they are right
//! otherwise go through the block once more, and try every row wherever a mex needs it
//! ```

use super::kernel::{BAND_VALUES, BATCH_HEAPS, BatchSet, add_xored};
use super::options::{BandOptions, Rows};
use super::{General, tuning};
use crate::base::values::Slice;
use crate::generator::engine::Setup;

impl General {
    pub(super) fn find_values(&mut self, known: Slice, setup: &Setup) {
        // Only a block of several batches has enough bands to prove side by side.
        let has_tasks = self.batches() > 1 && !self.prefix.three_way.is_empty();
        if has_tasks && setup.budget.threads > 1 {
            for _ in 0..setup.tuning.threshold(tuning::MOST_GUESSES, 1) {
                self.take_mexes(known, Rows::First, setup);
                let is_right = self.prove_gaps(known, setup);
                for band in self.guessed_bands.drain(..) {
                    self.options[band].guessed = Vec::new();
                }
                if is_right {
                    return;
                }
            }
        }
        self.take_mexes(known, Rows::All, setup);
    }

    /// The values are certain with all `rows`, and otherwise a guess.
    fn take_mexes(&mut self, known: Slice, rows: Rows, setup: &Setup) {
        self.values.clear();
        for (place, heap) in self.block.clone().enumerate() {
            let value = match heap < known.len() {
                true => known.get(heap) as usize,
                false => self.mex(place, rows, setup),
            };
            self.values.push(value as u64);
            self.add_near_options(place, value, rows, setup);
        }
    }

    fn mex(&mut self, place: usize, rows: Rows, setup: &Setup) -> usize {
        let (mut band, batch) = (self.lowest_gaps[place], 1 << (place / BATCH_HEAPS));
        loop {
            self.widen(band + 1);
            let rows = if rows == Rows::All { rows } else { self.rows_for_guess(band) };
            let options = &mut self.options[band];
            if options.gaps(place) != 0 && options.batches_with(rows) & batch == 0 {
                let mut others = vec![[u8::MAX; BATCH_HEAPS]; options.prefix.len()];
                others.as_flattened_mut()[place] = !options.gaps(place);
                let triples = self.splits.triples(&self.prefix, self.block.start, setup);
                options.add_triples(&triples, band, (rows, &mut []), batch, &others, setup);
            }
            match options.gaps(place) {
                0 => band += 1,
                gaps => return BAND_VALUES * band + gaps.trailing_zeros() as usize,
            }
        }
    }

    /// Gives the block's later heaps the options that have the heap at `place` as a part.
    fn add_near_options(&mut self, place: usize, value: usize, rows: Rows, setup: &Setup) {
        let (platform, len) = (setup.tuning.platform, self.block.len());
        let (own_band, xor) = (value / BAND_VALUES, value % BAND_VALUES);
        let band_limit = self.near_prefix.band_limit().max(self.near_repeating.band_limit());
        self.widen((own_band + 1).next_multiple_of(band_limit));
        for (band, batch, beside) in self.near_prefix.beside(place, len) {
            let BandOptions { prefix, guessed, .. } = &mut self.options[band ^ own_band];
            if rows == Rows::First && guessed.is_empty() {
                guessed.resize(prefix.len(), [0; BATCH_HEAPS]);
                self.guessed_bands.push(band ^ own_band);
            }
            let batches = if rows == Rows::First { guessed } else { prefix };
            add_xored(platform, beside, xor, &mut batches[batch..]);
        }
        for (band, _, beside) in self.near_repeating.beside(place, len) {
            let repeated = &mut self.options[band ^ own_band].repeated;
            add_xored(platform, beside, xor, std::slice::from_mut(repeated));
        }
    }

    /// Whether no three-way split has the guessed value of its heap. Every lower value is an option
    /// if the heaps before are right, so then all are.
    fn prove_gaps(&mut self, known: Slice, setup: &Setup) -> bool {
        let adopted = known.len() - self.block.start;
        let guesses = self.values.iter().map(|&value| value as usize).enumerate().skip(adopted);
        let mut wanted: Vec<BatchSet> = vec![0; self.options.len()];
        for (place, value) in guesses.clone() {
            wanted[value / BAND_VALUES] |= 1 << (place / BATCH_HEAPS);
        }
        let triples = self.splits.triples(&self.prefix, self.block.start, setup);
        let nobody = vec![[0; BATCH_HEAPS]; self.batches()];
        let bands = self.options.iter_mut().zip(wanted).enumerate();
        let mut tasks: Vec<_> = bands.filter(|(_, (_, wanted))| *wanted != 0).collect();
        setup.budget.each_piece(&mut tasks, 1, |_, task| {
            let (band, (options, wanted)) = &mut task[0];
            options.add_triples(&triples, *band, (Rows::All, &mut []), *wanted, &nobody, setup);
        });
        let is_gap = |(place, value): (usize, usize)| {
            self.options[value / BAND_VALUES].gaps(place) >> (value % BAND_VALUES) & 1 == 1
        };
        guesses.clone().all(is_gap)
    }
}
