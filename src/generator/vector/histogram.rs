//! How often each byte occurs. Few values are counted one at a time, by comparing vectors. That is
//! faster than a counter in memory for each byte, until the values are half as many as the lanes.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::folds::largest;
use super::platform::{Platform, kernel, load};
use crate::base::values::Slice;

/// For each byte, how often it stands at even and at odd places.
pub type ByteCounts = [[u32; 2]; 256];

/// The bytes must be fewer than 2^32.
pub fn count_bytes(platform: Platform, bytes: &[u8]) -> ByteCounts {
    let lanes = platform.vector_bytes();
    let values = largest(platform, Slice::U8(bytes)) as usize + 1;
    let compared = if values <= lanes / 2 { bytes.len() / lanes * lanes } else { 0 };
    let mut counts = count_singly(&bytes[compared..]);
    kernel!(platform, simd => count_few(simd, &bytes[..compared], &mut counts[..values]));
    counts
}

fn count_singly(bytes: &[u8]) -> ByteCounts {
    // Separate counters keep a run of equal values from waiting on one of them.
    let mut counters = [[0u32; 8]; 256];
    let (groups, rest) = bytes.as_chunks::<8>();
    for group in groups {
        group.iter().enumerate().for_each(|(place, &byte)| counters[usize::from(byte)][place] += 1);
    }
    rest.iter().enumerate().for_each(|(place, &byte)| counters[usize::from(byte)][place] += 1);
    counters.map(|counts| [0, 1].map(|parity| counts.iter().skip(parity).step_by(2).sum()))
}

/// Adds to the `counts` of the lowest values. The `bytes` are whole vectors.
#[simd]
fn count_few<S: Simd>(simd: S, bytes: &[u8], counts: &mut [[u32; 2]]) {
    const VALUES_PER_PASS: usize = 4;
    // A lane counts in a byte.
    for tile in bytes.chunks(usize::from(u8::MAX) * S::u8s::LEN) {
        let passes = counts.chunks_mut(VALUES_PER_PASS).zip((0u8..).step_by(VALUES_PER_PASS));
        for (counts, first) in passes {
            let mut sums = [S::u8s::splat(simd, 0); VALUES_PER_PASS];
            for vector in tile.chunks_exact(S::u8s::LEN) {
                let vector: S::u8s = load(simd, vector, 0);
                for (above, sum) in sums.iter_mut().enumerate() {
                    *sum = vector.simd_eq(first + above as u8).select(*sum + 1, *sum);
                }
            }
            for ([even, odd], sums) in counts.iter_mut().zip(sums) {
                for two in sums.as_slice().as_chunks::<2>().0 {
                    *even += u32::from(two[0]);
                    *odd += u32::from(two[1]);
                }
            }
        }
    }
}
