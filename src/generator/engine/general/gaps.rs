//! Where a block's heaps lack options, as one thread sees it on its way up the bands.
//!
//! A heap with a small value may have gaps in every band above it, and proving a gap takes every
//! split. So a heap with several gaps is left out from there on. Its mex is nearly always one of
//! them.

use super::kernel::{STRIP, Strip, is_full};

pub struct Gaps {
    /// For each heap, the lowest band in which it has a gap.
    pub lowest: [usize; STRIP],
    /// A full byte for each heap that is left out.
    pub ignored: Strip,
    /// For each heap, the number of bands in which it has a gap.
    counts: [u8; STRIP],
    /// A heap is left out after this many.
    enough: Option<u8>,
}

impl Gaps {
    /// `end` stands for no gap.
    pub fn new(end: usize, enough: Option<u8>) -> Self {
        Self { lowest: [end; STRIP], ignored: [0; STRIP], counts: [0; STRIP], enough }
    }

    /// Takes in the `options` of a band that is higher than those before.
    pub fn note(&mut self, band: usize, options: &Strip) {
        if is_full(options, &self.ignored) {
            return;
        }
        for lane in (0..STRIP).filter(|&lane| options[lane] != u8::MAX) {
            self.lowest[lane] = self.lowest[lane].min(band);
            self.counts[lane] = self.counts[lane].saturating_add(1);
            if Some(self.counts[lane]) == self.enough {
                self.ignored[lane] = u8::MAX;
            }
        }
    }
}
