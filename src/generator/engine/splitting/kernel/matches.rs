//! Where two lists of values have a given xor. Bound by two loads for each vector.

use fearless_simd::{prelude::*, u8x64, u16x32};
use fearless_simd_macros::simd;

use crate::base::values::Value;
use crate::generator::vector::{Platform, kernel, load};

/// Places compared between two branches, since matches are scarce and come unpredictably.
const PLACES_PER_BRANCH: usize = 256;

/// A type of packed values. Its largest number stands for an absent one.
pub trait Packed: Value {
    /// A bit for each of 64 places from `at` on at which `a ^ b` is `value`.
    fn matches<S: Simd>(simd: S, a: &[Self], b: &[Self], at: usize, value: Self) -> u64;
}

impl Packed for u8 {
    #[inline(always)]
    fn matches<S: Simd>(simd: S, a: &[u8], b: &[u8], at: usize, value: u8) -> u64 {
        (load::<S, u8x64<S>>(simd, a, at) ^ value)
            .simd_eq(load::<S, u8x64<S>>(simd, b, at))
            .to_bitmask()
    }
}

impl Packed for u16 {
    #[inline(always)]
    fn matches<S: Simd>(simd: S, a: &[u16], b: &[u16], at: usize, value: u16) -> u64 {
        let lower =
            (load::<S, u16x32<S>>(simd, a, at) ^ value).simd_eq(load::<S, u16x32<S>>(simd, b, at));
        let upper = (load::<S, u16x32<S>>(simd, a, at + 32) ^ value).simd_eq(load::<S, u16x32<S>>(
            simd,
            b,
            at + 32,
        ));
        lower.to_bitmask() | upper.to_bitmask() << 32
    }
}

/// The last place at which `a ^ b` is `value`, of two slices that are equally long.
pub fn last_match<P: Packed>(platform: Platform, a: &[P], b: &[P], value: P) -> Option<usize> {
    kernel!(platform, simd => find_last(simd, a, b, value))
}

#[simd]
fn find_last<S: Simd, P: Packed>(simd: S, a: &[P], b: &[P], value: P) -> Option<usize> {
    debug_assert_eq!(a.len(), b.len());
    if a.len() < PLACES_PER_BRANCH {
        return a.iter().zip(b).rposition(|(&a, &b)| a ^ b == value);
    }
    // The first stride overlaps the one after it.
    for start in (0..a.len())
        .rev()
        .step_by(PLACES_PER_BRANCH)
        .map(|last| last.saturating_sub(PLACES_PER_BRANCH - 1))
    {
        let [a, b] = [&a[start..start + PLACES_PER_BRANCH], &b[start..start + PLACES_PER_BRANCH]];
        let mut hits = [0; PLACES_PER_BRANCH / 64];
        for (word, hits) in hits.iter_mut().enumerate() {
            *hits = P::matches(simd, a, b, 64 * word, value);
        }
        if hits.iter().fold(0, |any, hits| any | hits) != 0 {
            let mut last = 0;
            for (word, hits) in hits.into_iter().enumerate() {
                last = std::hint::select_unpredictable(
                    hits == 0,
                    last,
                    64 * word + (hits | 1).ilog2() as usize,
                );
            }
            return Some(start + last);
        }
    }
    None
}
