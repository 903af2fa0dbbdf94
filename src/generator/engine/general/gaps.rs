//! Where a block's heaps lack options, as one thread sees it on its way up the bands.
//!
//! A heap with a small value may have gaps in every band above it, and proving a gap takes every
//! split. So a heap with several gaps is left out from there on. Its mex is nearly always one of
//! them.

use super::kernel::{BATCH_HEAPS, BandBatch, is_full};

pub struct Gaps {
    /// For each heap, the lowest band in which it has a gap.
    pub lowest: [usize; BATCH_HEAPS],
    /// A full byte for each heap that is left out.
    pub ignored: BandBatch,
    /// For each heap, the number of bands in which it has a gap.
    counts: [u8; BATCH_HEAPS],
    /// A heap is left out after this many.
    enough: Option<u8>,
}

impl Gaps {
    /// `end` stands for no gap.
    pub fn new(end: usize, enough: Option<u8>) -> Self {
        Self {
            lowest: [end; BATCH_HEAPS],
            ignored: [0; BATCH_HEAPS],
            counts: [0; BATCH_HEAPS],
            enough,
        }
    }

    /// Takes in the `options` of a band that is higher than those before.
    pub fn note(&mut self, band: usize, options: &BandBatch) {
        if is_full(options, &self.ignored) {
            return;
        }
        for lane in (0..BATCH_HEAPS).filter(|&lane| options[lane] != u8::MAX) {
            self.lowest[lane] = self.lowest[lane].min(band);
            self.counts[lane] = self.counts[lane].saturating_add(1);
            if Some(self.counts[lane]) == self.enough {
                self.ignored[lane] = u8::MAX;
            }
        }
    }
}
