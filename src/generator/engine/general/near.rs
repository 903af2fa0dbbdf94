//! The options that have a part within the block being computed.
//!
//! Such a part is larger than all else that the move leaves. So what can lie beside it depends only
//! on how many tokens it falls short of the heap, and is worked out once.

use super::kernel::{BAND_VALUES, BATCH_HEAPS, BandBatch};
use crate::base::values::Slice;
use crate::game::Digit;

/// For each shortfall below [`BATCH_HEAPS`], the values of what a move can leave beside its largest
/// part.
#[derive(Default)]
pub struct Near {
    /// One for each band. Shortfall d is at `BATCH_HEAPS + d`, after the heaps that the part does
    /// not reach.
    rows: Vec<[u8; 2 * BATCH_HEAPS]>,
}

impl Near {
    /// Covers the shortfalls below `known.len()`. `digit` gives the digit for a number of tokens.
    pub fn new(known: Slice, digit: impl Fn(u64) -> Digit) -> Self {
        let len = known.len().min(BATCH_HEAPS);
        let mut near = Self::default();
        for taken in 0..len {
            let digit = digit(taken as u64);
            if digit.leaves(1) {
                near.insert(taken, 0);
            }
            for rest in 1..len - taken {
                if digit.leaves(2) {
                    near.insert(taken + rest, known.get(rest));
                }
                if digit.leaves(3) {
                    for least in 1..=digit.largest_smaller_part(rest as u64) as usize {
                        near.insert(taken + rest, known.get(least) ^ known.get(rest - least));
                    }
                }
            }
        }
        near
    }

    fn insert(&mut self, shortfall: usize, value: u64) {
        let band = value as usize / BAND_VALUES;
        if band >= self.rows.len() {
            self.rows.resize(band + 1, [0; 2 * BATCH_HEAPS]);
        }
        self.rows[band][BATCH_HEAPS + shortfall] |= 1 << (value as usize % BAND_VALUES);
    }

    /// A power of two of bands that holds all its values.
    pub fn band_limit(&self) -> usize {
        self.rows.len().next_power_of_two()
    }

    /// For each band, what lies beside the block's heap `lane` in the options of each of its heaps.
    pub fn beside(&self, lane: usize) -> impl Iterator<Item = &BandBatch> {
        self.rows.iter().map(move |row| {
            row[BATCH_HEAPS - lane..].first_chunk().expect("a row is two batches long")
        })
    }
}
