//! Any take-and-break code: three-way splits, repeating digits, huge values.
//!
//! ```text
//! for each block of 64 heaps:
//!     for each total s of the block:                                      in parallel
//!         pairs[s] = { G(a) ^ G(b) : a + b = s, both before the block }
//!     for each band of eight values:                                      in parallel
//!         options[n] = what the digits leave of n in parts before the block, for all 64 heaps n
//!     for each heap n of the block:                                       in order
//!         G(n) = mex of options[n]
//!         give the later heaps of the block their options that have n as a part
//! ```
//!
//! - **Bands.** Sets are stored by band, with a byte for each heap, so one vector serves a whole
//!   block.
//! - **Three-way splits** are a part with a pair. A band stops as soon as every heap has all its
//!   values, which takes a few dozen parts. Only the bands with a real gap, mostly the highest, try
//!   every part.
//! - **Work that is unlikely to matter is put off** until a mex reaches it: the bands well above
//!   the largest value, and a heap's bands above its first few [`gaps`].
//! - **Repeating digits** give heap n the options of heap n - L and one more round, if L digits
//!   repeat. A band that they have filled for L heaps in a row is *closed*, and costs nothing from
//!   then on.
//! - **The sequential part** is short: see [`near`].
//!
//! Time is quadratic, and is shared by a store for each pair and by the parts' loads, which miss
//! the cache.

mod ceiling;
mod digits;
mod gaps;
mod kernel;
mod near;
mod options;
mod queue;
mod splits;
mod tuning;

use std::ops::Range;

use super::{Engine, History, Method, Setup, Step};
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::{Code, Digit};
use ceiling::Ceiling;
use digits::Digits;
use gaps::Gaps;
use kernel::{BAND_VALUES, BATCH_HEAPS, add_xored, is_full};
use near::Near;
use options::BandOptions;
use queue::Queue;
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
    lowest_gaps: [usize; BATCH_HEAPS],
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
                work += self.work_per_block();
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
            lowest_gaps: [0; BATCH_HEAPS],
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

    fn work_per_block(&self) -> usize {
        let pairs = if self.code.most_parts() > 1 { self.block.end / 2 } else { 0 };
        BATCH_HEAPS * (BATCH_HEAPS + pairs)
            + (self.options.len() - self.closed) * self.work_per_band()
    }

    /// Computes the block after the latest, all of whose values `known` has. An error changes
    /// nothing that matters.
    fn next_block(&mut self, known: Slice, setup: &Setup) -> Result<()> {
        debug_assert!(known.len() >= self.block.end, "the latest block is not in the history");
        let start = self.block.end;
        // The first blocks are shorter, so that a part within a block is the largest of its split.
        let block = start..start + start.clamp(1, BATCH_HEAPS);
        let is_adopted = block.end <= known.len();
        let pair_values = self.pair_values_needed(&block, known.len());
        let bands = self.bands_needed(&block, pair_values.as_ref());
        self.check_memory(bands, setup)?;

        let finished = std::mem::replace(&mut self.block, block);
        self.splits.add_parts(known, finished.clone());
        if start <= BATCH_HEAPS {
            self.find_near_options(known.take(start as u64));
        }
        if let Some(values) = pair_values {
            self.splits.add_totals(known, start, values, setup);
        }
        self.widen(bands);
        if !is_adopted || self.period() > 0 {
            self.gather_options(finished, is_adopted, setup);
        }
        self.finish_in_order(known, setup);
        Ok(())
    }

    /// The values of the block's two-way splits that can matter to a heap from `known_len` on.
    fn pair_values_needed(
        &mut self,
        block: &Range<usize>,
        known_len: usize,
    ) -> Option<Range<usize>> {
        let is_within_reach =
            self.prefix.two_way.last().is_some_and(|take| block.end + take.taken > known_len);
        let keeps_everything = self.splits.keeps_everything();
        if !(keeps_everything || is_within_reach || self.repeating.splits()) {
            return None;
        }
        let least = if keeps_everything { 0 } else { BAND_VALUES * self.closed };
        Some(least..self.ceiling.of_pairs(block.start + BATCH_HEAPS - 1) + 1)
    }

    /// The number of bands that holds every option with parts before `block`, but for the prefix's
    /// three-way splits.
    fn bands_needed(&self, block: &Range<usize>, pair_values: Option<&Range<usize>>) -> usize {
        let pairs = pair_values.map_or(0, |values| values.end);
        let repeats_three_way = !self.repeating.three_way.is_empty();
        let triples = if repeats_three_way {
            self.ceiling.of_triples(block.start + BATCH_HEAPS - 1)
        } else {
            0
        };
        self.options.len().max(self.ceiling.likely().max(pairs).max(triples) / BAND_VALUES + 1)
    }

    fn check_memory(&self, bands: usize, setup: &Setup) -> Result<()> {
        let options = bands * (size_of::<BandOptions>() + self.period());
        let bytes = options + self.splits.bytes_needed(bands, setup.budget.threads);
        setup.budget.check_scratch(bytes as u64, "keeping the values of splits")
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
            self.options.resize(bands, BandOptions::new(self.period()));
            self.splits.widen(bands);
        }
    }

    /// Finds the block's options whose parts lie before it. Of adopted heaps, only the repeated
    /// ones matter.
    fn gather_options(&mut self, finished: Range<usize>, is_adopted: bool, setup: &Setup) {
        let mut options = std::mem::take(&mut self.options);
        let pieces =
            (options.len() - self.closed).div_ceil(tuning::piece_len(self.work_per_band(), setup));
        let workers = pieces.clamp(1, setup.budget.threads);
        let methods = setup.tuning.methods;
        let enough = methods
            .allows(Method::FirstGaps)
            .then(|| setup.tuning.threshold(tuning::GAPS_PER_HEAP, 1));
        let mut gaps: Vec<_> = (0..workers).map(|_| Gaps::new(options.len(), enough)).collect();

        let queue = Queue::new(self.closed, &mut options, workers);
        setup.budget.each_piece(&mut gaps, 1, |_, gaps| {
            for (band, options) in queue.share() {
                self.gather_repeated(band, options, finished.clone(), setup);
                if !is_adopted {
                    self.gather_prefix(band, options, &mut gaps[0], setup);
                }
            }
        });

        self.lowest_gaps = std::array::from_fn(|lane| {
            gaps.iter().map(|gaps| gaps.lowest[lane]).min().unwrap_or(0)
        });
        if methods.allows(Method::ClosedBands) {
            let open = options[self.closed..].iter();
            self.closed += open.take_while(|options| options.is_closed()).count();
        }
        self.options = options;
    }

    fn gather_repeated(
        &self,
        band: usize,
        options: &mut BandOptions,
        finished: Range<usize>,
        setup: &Setup,
    ) {
        if self.period() == 0 {
            return;
        }
        options.inherit(finished);
        self.splits.add_singles_and_pairs(
            &self.repeating,
            self.block.start,
            band,
            &mut options.repeated,
        );
        options.repeat();
        // Later blocks inherit these options, so no heap and no band can be left out.
        if !self.repeating.three_way.is_empty() && !is_full(&options.repeated, &[0; BATCH_HEAPS]) {
            let triples = self.splits.triples(&self.repeating, self.block.start, setup);
            triples.add_to(setup.tuning.platform, band, &mut options.repeated, &[0; BATCH_HEAPS]);
            options.repeat();
        }
    }

    fn gather_prefix(
        &self,
        band: usize,
        options: &mut BandOptions,
        gaps: &mut Gaps,
        setup: &Setup,
    ) {
        options.prefix = options.repeated;
        options.has_all_triples = false;
        self.splits.add_singles_and_pairs(
            &self.prefix,
            self.block.start,
            band,
            &mut options.prefix,
        );
        if band <= self.ceiling.likely() / BAND_VALUES && !is_full(&options.prefix, &gaps.ignored) {
            let triples = self.splits.triples(&self.prefix, self.block.start, setup);
            options.has_all_triples =
                triples.add_to(setup.tuning.platform, band, &mut options.prefix, &gaps.ignored);
        }
        gaps.note(band, &options.prefix);
    }

    fn finish_in_order(&mut self, known: Slice, setup: &Setup) {
        self.values.clear();
        for (lane, heap) in self.block.clone().enumerate() {
            let value =
                if heap < known.len() { known.get(heap) as usize } else { self.mex(lane, setup) };
            self.values.push(value as u64);
            self.ceiling.add(heap, value);
            self.add_near_options(lane, value, setup);
        }
    }

    fn mex(&mut self, lane: usize, setup: &Setup) -> usize {
        let mut band = self.lowest_gaps[lane];
        loop {
            self.widen(band + 1);
            let options = &mut self.options[band];
            if options.gaps(lane) != 0 && !options.has_all_triples {
                let others = std::array::from_fn(|other| if other == lane { 0 } else { u8::MAX });
                let triples = self.splits.triples(&self.prefix, self.block.start, setup);
                options.has_all_triples =
                    triples.add_to(setup.tuning.platform, band, &mut options.prefix, &others);
            }
            match options.gaps(lane) {
                0 => band += 1,
                gaps => return BAND_VALUES * band + gaps.trailing_zeros() as usize,
            }
        }
    }

    /// Gives the block's later heaps the options that have the heap at `lane` as a part.
    fn add_near_options(&mut self, lane: usize, value: usize, setup: &Setup) {
        let own_band = value / BAND_VALUES;
        let band_limit = self.near_prefix.band_limit().max(self.near_repeating.band_limit());
        self.widen((own_band + 1).next_multiple_of(band_limit));
        for (band, beside) in self.near_prefix.beside(lane).enumerate() {
            add_xored(
                setup.tuning.platform,
                beside,
                value % BAND_VALUES,
                &mut self.options[band ^ own_band].prefix,
            );
        }
        for (band, beside) in self.near_repeating.beside(lane).enumerate() {
            add_xored(
                setup.tuning.platform,
                beside,
                value % BAND_VALUES,
                &mut self.options[band ^ own_band].repeated,
            );
        }
    }
}

#[cfg(test)]
mod tests;
