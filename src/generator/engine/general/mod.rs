//! Any take-and-break code: three-way splits, repeating digits, huge values.
//!
//! ```text
//! for each block, of one or more batches of 64 heaps:
//!     for each total s of the block:                                      in parallel
//!         pairs[s] = { G(a) ^ G(b) : a + b = s, both before the block }
//!     for each band of eight values:                                      in parallel
//!         options[n] = what the digits leave of n in parts before the block, for all its heaps n
//!     for each heap n of the block:                                       in order
//!         G(n) = mex of options[n]
//!         give the later heaps of the block their options that have n as a part
//! ```
//!
//! - **Bands.** Sets are stored by band, with a byte for each heap, so one vector serves a whole
//!   batch.
//! - **Three-way splits** are a part with a pair. A band stops as soon as every heap has all its
//!   values, which takes a few dozen parts. Only the bands of the heaps' own values try every part:
//!   see [`chain`].
//! - **Work that is unlikely to matter is put off** until a mex reaches it: the bands well above
//!   the largest value, and a heap's bands above its first few [`gaps`].
//! - **Repeating digits** give heap n the options of heap n - L and one more round, if L digits
//!   repeat. A band that they have filled for L heaps in a row is *closed*, and costs nothing from
//!   then on.
//! - **The sequential part** is short: see [`near`]. Meanwhile other threads start on the
//!   [`new_pairs`] of the next block.
//!
//! Time is quadratic, and is shared by a store for each pair and by the parts' loads, which miss
//! the cache.

mod ceiling;
mod chain;
mod digits;
mod gaps;
mod gather;
mod kernel;
mod near;
mod new_pairs;
mod options;
mod splits;
mod tuning;

use std::ops::Range;

use super::{Engine, History, Setup, Step};
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::{Code, Digit};
use ceiling::Ceiling;
use digits::Digits;
use kernel::{BAND_VALUES, BATCH_HEAPS, WORD_VALUES};
use near::Near;
use options::BandOptions;
use splits::Splits;

pub struct General {
    code: Code,
    prefix: Digits,
    repeating: Digits,
    near_prefix: Near,
    near_repeating: Near,
    ceiling: Ceiling,
    splits: Splits,
    /// The latest block. It trails the history after values were adopted.
    block: Range<usize>,
    /// Its values, which may run ahead of the history.
    values: Vec<u64>,
    /// Its options, by band. Any in higher bands are three-way splits by the prefix.
    options: Vec<BandOptions>,
    /// The number of lowest bands that are closed.
    closed: usize,
    /// For each heap of the block, a band below which it has no gap.
    lowest_gaps: Vec<usize>,
    /// The bands that have options with a part whose value is only guessed.
    guessed_bands: Vec<usize>,
    /// The values have only just come to the bands from this one on.
    recent_band: usize,
}

impl Engine for General {
    fn step(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step> {
        let mut work = 0;
        while history.len() < until {
            if let Some(&value) = self.values.get(history.len() as usize - self.block.start) {
                history.push(value)?;
            } else if work < tuning::WORK_PER_STEP {
                setup.budget.check_stop()?;
                self.next_block(history.tail(), setup)?;
                work += self.block.len() * self.work_per_heap();
            } else {
                break;
            }
        }
        Ok(Step::Appended)
    }
}

impl General {
    pub fn new(code: &Code) -> Self {
        let prefix = Digits::prefix(code);
        let repeating = Digits::repeating(code);
        Self {
            code: code.clone(),
            splits: Splits::new([&prefix, &repeating]),
            prefix,
            repeating,
            near_prefix: Near::default(),
            near_repeating: Near::default(),
            ceiling: Ceiling::default(),
            block: 0..0,
            values: Vec::new(),
            options: Vec::new(),
            closed: 0,
            lowest_gaps: Vec::new(),
            guessed_bands: Vec::new(),
            recent_band: 0,
        }
    }

    fn period(&self) -> usize {
        self.code.block().len()
    }

    fn work_per_band(&self) -> usize {
        if self.splits.keeps_everything() {
            tuning::WORK_PER_THREE_WAY_BAND
        } else {
            tuning::WORK_PER_BAND
        }
    }

    fn work_per_heap(&self) -> usize {
        let splits = if self.code.most_parts() > 1 { self.block.end / 2 } else { 0 };
        let is_sifted = self.closed > 0 || self.options.len() * BAND_VALUES <= WORD_VALUES;
        let pairs = if is_sifted { splits / tuning::SIFTED_SPLITS_PER_WORK } else { splits };
        let bands = (self.options.len() - self.closed) * self.work_per_band() / BATCH_HEAPS;
        BATCH_HEAPS + pairs + bands
    }

    fn batches(&self) -> usize {
        self.block.len().div_ceil(BATCH_HEAPS)
    }

    /// The heaps of the next block. No more than lie before it, so that a part within a block is
    /// the largest of its split.
    fn next_block_len(&self, setup: &Setup) -> usize {
        let (start, work) = (self.block.end, self.work_per_heap());
        let threads = setup.budget.threads.min(tuning::MOST_HASTENING_THREADS);
        let worth =
            (work * threads / tuning::HEAP_WORK_PER_BATCH).min(tuning::MOST_BATCHES_PER_BLOCK).min(
                tuning::MOST_WORK_PER_BLOCK
                    / self.prefix.three_way.len().max(1)
                    / (BATCH_HEAPS * work),
            );
        let batches = setup.tuning.threshold(worth, 1 + start.count_ones() as usize % 3);
        let fits =
            setup.budget.has_scratch(2 * self.bytes_needed(self.options.len(), batches, setup));
        if self.period() == 0 && fits && start >= BATCH_HEAPS {
            batches.clamp(1, start / BATCH_HEAPS) * BATCH_HEAPS
        } else {
            start.clamp(1, BATCH_HEAPS)
        }
    }

    /// Computes the block after the latest, all of whose values `known` has. An error changes
    /// nothing that matters.
    fn next_block(&mut self, known: Slice, setup: &Setup) -> Result<()> {
        debug_assert!(known.len() >= self.block.end, "the latest block is not in the history");
        let block = self.block.end..self.block.end + self.next_block_len(setup);
        let batches = block.len().div_ceil(BATCH_HEAPS);
        let is_adopted = block.end <= known.len();
        let last_total = block.start + batches * BATCH_HEAPS - 1;
        let pair_values = self.pair_values_needed(block.end, last_total, known.len());
        let bands = self.bands_needed(batches, last_total, pair_values.as_ref());
        let bytes = self.bytes_needed(bands, batches, setup);
        setup.budget.check_scratch(bytes, "keeping the values of splits")?;

        let finished = std::mem::replace(&mut self.block, block.clone());
        self.splits.add_parts(known, finished.clone());
        if block.len() > self.near_prefix.len {
            self.find_near_options(known.take(block.len().next_power_of_two() as u64));
        }
        if let Some(values) = pair_values {
            self.splits.add_totals(known, block, values, setup);
        }
        self.widen(bands);
        if is_adopted && self.period() == 0 {
            self.values = known.range(self.block.clone()).iter().collect();
        } else {
            self.gather_options(finished, is_adopted, setup);
            self.find_values_and_look_ahead(known, setup);
        }
        for (heap, &value) in self.block.clone().zip(&self.values) {
            self.ceiling.add(heap, value as usize);
        }
        Ok(())
    }

    /// The mexes take one thread for most of their time, so the others start on the next block.
    fn find_values_and_look_ahead(&mut self, known: Slice, setup: &Setup) {
        let pays = setup.budget.threads > 1
            && self.batches() > 1
            && (self.block.end as u64) < setup.budget.goal;
        if !(pays && self.splits.keeps_everything()) {
            return self.find_values(known, setup);
        }
        let mut pairs = std::mem::take(&mut self.splits.new_pairs);
        let end_value = self.ceiling.of_pairs(pairs.next_totals().end - 1) + 1;
        setup
            .budget
            .join(|| self.find_values(known, setup), || pairs.look_ahead(known, end_value, setup));
        self.splits.new_pairs = pairs;
    }

    /// The values of the block's two-way splits that can matter to a heap from `known_len` on.
    fn pair_values_needed(
        &mut self,
        block_end: usize,
        last_total: usize,
        known_len: usize,
    ) -> Option<Range<usize>> {
        let is_within_reach =
            self.prefix.two_way.last().is_some_and(|take| block_end + take.taken > known_len);
        let keeps_everything = self.splits.keeps_everything();
        if !(keeps_everything || is_within_reach || self.repeating.splits()) {
            return None;
        }
        let least = if keeps_everything { 0 } else { BAND_VALUES * self.closed };
        Some(least..self.ceiling.note_pairs(last_total) + 1)
    }

    /// The number of bands that holds every option with parts before the block, but for the
    /// prefix's three-way splits.
    fn bands_needed(
        &self,
        batches: usize,
        last_total: usize,
        pair_values: Option<&Range<usize>>,
    ) -> usize {
        let pairs = pair_values.map_or(0, |values| values.end);
        let repeats_three_way = !self.repeating.three_way.is_empty();
        let triples = if repeats_three_way { self.ceiling.of_triples(last_total) } else { 0 };
        self.options
            .len()
            .max(self.ceiling.likely(batches).max(pairs).max(triples) / BAND_VALUES + 1)
    }

    fn bytes_needed(&self, bands: usize, batches: usize, setup: &Setup) -> u64 {
        let options =
            bands * (size_of::<BandOptions>() + 2 * batches * BATCH_HEAPS + self.period());
        (options + self.splits.bytes_needed(bands, batches, setup.budget.threads)) as u64
    }

    fn find_near_options(&mut self, known: Slice) {
        let digit_if = |is_wanted: bool, taken: u64| {
            if is_wanted { self.code.digit(taken) } else { Digit::default() }
        };
        let prefix_len = self.code.prefix_len();
        self.near_prefix = Near::new(known, |taken| digit_if(taken <= prefix_len, taken));
        self.near_repeating = Near::new(known, |taken| digit_if(taken > prefix_len, taken));
    }

    fn widen(&mut self, bands: usize) {
        if bands > self.options.len() {
            let empty = BandOptions::new(self.batches(), self.period());
            self.options.resize(bands, empty);
            self.splits.widen(bands);
        }
    }
}

#[cfg(test)]
mod tests;
