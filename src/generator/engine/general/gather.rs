//! A block's options whose parts all lie before it. Threads share the bands.

use super::gaps::Gaps;
use super::kernel::{BAND_VALUES, BATCH_HEAPS, BatchSet, is_full};
use super::options::{BandOptions, Rows, first_rows};
use super::{General, tuning};
use crate::generator::engine::{Method, Setup};
use std::ops::Range;

impl General {
    /// Finds the block's options whose parts lie before it. Of adopted heaps, only the repeated
    /// ones matter.
    pub(super) fn gather_options(
        &mut self,
        finished: Range<usize>,
        is_adopted: bool,
        setup: &Setup,
    ) {
        self.recent_band = match self.batches() {
            1 => usize::MAX,
            _ => self.ceiling.earlier(1) / BAND_VALUES,
        };
        let mut options = std::mem::take(&mut self.options);
        let piece_len = tuning::piece_len(self.work_per_band() * self.batches().min(2), setup);
        let workers = (options.len() - self.closed).div_ceil(piece_len);
        let workers = workers.clamp(1, setup.budget.threads);
        let methods = setup.tuning.methods;
        let enough = methods
            .allows(Method::FirstGaps)
            .then(|| setup.tuning.threshold(tuning::GAPS_PER_HEAP, 1));
        let new_gaps = || Gaps::new(self.batches(), options.len(), enough, self.recent_band);
        let rows = first_rows(&self.splits.triples(&self.prefix, self.block.start, setup), setup);
        let mut workers: Vec<_> =
            (0..workers).map(|_| (new_gaps(), Vec::from_iter(rows.clone()))).collect();

        // Each worker meets its bands in rising order, as its gaps need.
        let pieces = options[self.closed..].chunks_mut(piece_len);
        let pieces = (self.closed..).step_by(piece_len).zip(pieces);
        setup.budget.share_out(&mut workers, pieces, |(gaps, order), (first, piece)| {
            // In a short loop of their own, the cache misses of these reads overlap.
            for (band, options) in (first..).zip(&mut *piece) {
                self.gather_repeated(band, options, finished.clone(), setup);
                self.gather_singles_and_pairs(band, options);
            }
            for (band, options) in (first..).zip(piece).filter(|_| !is_adopted) {
                self.gather_triples(band, options, gaps, order, setup);
            }
            true
        });

        self.lowest_gaps = vec![options.len(); self.block.len()];
        for (gaps, _) in workers {
            self.lowest_gaps
                .iter_mut()
                .zip(gaps.lowest)
                .for_each(|(all, own)| *all = own.min(*all));
        }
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
            let batch = std::slice::from_mut(&mut options.repeated);
            triples.add_to(band, (0..triples.rows(), &mut []), 1, batch, &[[0; BATCH_HEAPS]]);
            options.repeat();
        }
    }

    fn gather_singles_and_pairs(&self, band: usize, options: &mut BandOptions) {
        options.restart(self.batches());
        for (batch, start) in options.prefix.iter_mut().zip(self.block.clone().step_by(BATCH_HEAPS))
        {
            self.splits.add_singles_and_pairs(&self.prefix, start, band, batch);
        }
    }

    /// Parts within the block fill most gaps of the recent bands, so proving those would be wasted.
    pub(super) fn rows_for_guess(&self, band: usize) -> Rows {
        if band < self.recent_band { Rows::All } else { Rows::First }
    }

    /// For the batches that are likely to come as far as this band.
    fn gather_triples(
        &self,
        band: usize,
        options: &mut BandOptions,
        gaps: &mut Gaps,
        order: &mut [usize],
        setup: &Setup,
    ) {
        let is_wanted = |&batch: &usize| {
            band <= self.ceiling.likely(batch + 1) / BAND_VALUES
                && !is_full(&options.prefix[batch], &gaps.ignored[batch])
        };
        let wanted: BatchSet = (0..self.batches()).filter(is_wanted).map(|batch| 1 << batch).sum();
        let triples = self.splits.triples(&self.prefix, self.block.start, setup);
        options.add_triples(
            &triples,
            band,
            (self.rows_for_guess(band), order),
            wanted,
            &gaps.ignored,
            setup,
        );
        gaps.note(band, &options.prefix);
    }
}
