//! The options that have a part within the block being computed.
//!
//! Such a part is larger than all else that the move leaves. So what can lie beside it depends only
//! on how many tokens it falls short of the heap, and is worked out once.

use super::kernel::{BAND_VALUES, BATCH_HEAPS};
use crate::base::values::Slice;
use crate::game::Digit;

/// For each shortfall, the values of what a move can leave beside its largest part.
#[derive(Default)]
pub struct Near {
    /// One for each band.
    rows: Vec<Shortfalls>,
    /// The shortfalls below this are covered.
    pub len: usize,
}

#[derive(Clone)]
struct Shortfalls {
    /// The least that gives a value of the band.
    least: usize,
    /// Shortfall d is at `BATCH_HEAPS + d`, after the heaps that the part does not reach.
    bytes: Vec<u8>,
}

impl Near {
    /// Covers the shortfalls below `known.len()`. `digit` gives the digit for a number of tokens.
    pub fn new(known: Slice, digit: impl Fn(u64) -> Digit) -> Self {
        let len = known.len();
        let mut near = Self { rows: Vec::new(), len };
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
            let bytes = vec![0; BATCH_HEAPS + self.len.next_multiple_of(BATCH_HEAPS)];
            self.rows.resize(band + 1, Shortfalls { least: self.len, bytes });
        }
        let row = &mut self.rows[band];
        row.least = row.least.min(shortfall);
        row.bytes[BATCH_HEAPS + shortfall] |= 1 << (value as usize % BAND_VALUES);
    }

    /// A power of two of bands that holds all its values.
    pub fn band_limit(&self) -> usize {
        self.rows.len().next_power_of_two()
    }

    /// What lies beside the heap at `place` in the options of a block of `len` heaps: each band,
    /// the first batch that has any of it, and a byte for each heap from there on.
    pub fn beside(&self, place: usize, len: usize) -> impl Iterator<Item = (usize, usize, &[u8])> {
        let rows = self.rows.iter().enumerate().filter(move |(_, row)| place + row.least < len);
        rows.map(move |(band, row)| {
            let batch = (place + row.least) / BATCH_HEAPS;
            (band, batch, &row.bytes[(1 + batch) * BATCH_HEAPS - place..])
        })
    }
}
