//! Bit planes: one bit for each heap, so that one instruction serves hundreds of heaps.
//!
//! Bound by unaligned loads: one for each vector when the shift is whole bytes, else two.

use fearless_simd::{prelude::*, u8x64, u64x8};
use fearless_simd_macros::simd;

use crate::generator::vector::{Platform, kernel, load};

/// The `512 * N` bits of `plane` from bit `at`. It reads one byte more.
#[inline(always)]
fn shifted<S: Simd, const N: usize>(simd: S, plane: &[u8], at: usize) -> [u64x8<S>; N] {
    let (bytes, shift) = (&plane[at / 8..at / 8 + 64 * N + 1], u64x8::splat(simd, at as u64 % 8));
    let mut next = u64x8::splat(simd, bytes[64 * N].into());
    let mut vectors = [next; N];
    for (index, vector) in vectors.iter_mut().enumerate().rev() {
        let words: u64x8<S> = load::<S, u8x64<S>>(simd, bytes, 64 * index).bitcast();
        *vector = words >> shift | (words.slide::<1>(next) << 1) << (shift ^ 63);
        next = words;
    }
    vectors
}

/// Ors into `target` the bits of `plane` from `at - offset` on, for each offset.
pub fn or_shifted(
    platform: Platform,
    target: &mut [u64; 64],
    plane: &[u8],
    at: usize,
    offsets: &[usize],
) {
    #[simd]
    fn or_all<S: Simd>(
        simd: S,
        target: &mut [u64; 64],
        plane: &[u8],
        at: usize,
        offsets: &[usize],
    ) {
        let mut sums = [u64x8::splat(simd, 0); 8];
        for offset in offsets {
            for (sum, bits) in sums.iter_mut().zip(shifted::<S, 8>(simd, plane, at - offset)) {
                *sum |= bits;
            }
        }
        for (words, sum) in target.chunks_exact_mut(8).zip(sums) {
            (sum | u64x8::from_slice(simd, words)).store_slice(words);
        }
    }
    kernel!(platform, simd => or_all(simd, target, plane, at, offsets));
}
