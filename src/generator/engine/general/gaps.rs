//! Where a block's heaps lack options, as one thread sees it on its way up the bands.
//!
//! A heap with a small value may have gaps in every band above it, and a gap takes many splits.
//! So a heap with several gaps is left out from there on. Its mex is nearly always one of
//! them.

use super::kernel::{BATCH_HEAPS, BandBatch, is_full};

pub struct Gaps {
    /// For each heap, the lowest band in which it has a gap.
    pub lowest: Vec<usize>,
    /// A full byte for each heap that is left out.
    pub ignored: Vec<BandBatch>,
    /// For each heap, the number of bands in which it has a gap.
    counts: Vec<u8>,
    /// A heap is left out after this many.
    enough: Option<u8>,
    /// Gaps from this band on do not count, since parts within the block fill many of them.
    recent: usize,
}

impl Gaps {
    /// `end` stands for no gap.
    pub fn new(batches: usize, end: usize, enough: Option<u8>, recent: usize) -> Self {
        Self {
            lowest: vec![end; batches * BATCH_HEAPS],
            ignored: vec![[0; BATCH_HEAPS]; batches],
            counts: vec![0; batches * BATCH_HEAPS],
            enough,
            recent,
        }
    }

    /// Takes in the `options` of a band that is higher than those before.
    pub fn note(&mut self, band: usize, options: &[BandBatch]) {
        let batches = options.iter().zip(&mut self.ignored).zip((0..).step_by(BATCH_HEAPS));
        for ((options, ignored), first) in batches {
            if is_full(options, ignored) {
                continue;
            }
            for lane in (0..BATCH_HEAPS).filter(|&lane| options[lane] != u8::MAX) {
                let place = first + lane;
                self.lowest[place] = self.lowest[place].min(band);
                self.counts[place] =
                    self.counts[place].saturating_add(u8::from(band < self.recent));
                if Some(self.counts[place]) == self.enough {
                    ignored[lane] = u8::MAX;
                }
            }
        }
    }
}
