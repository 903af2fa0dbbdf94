//! Which of some heaps have a split of one value, among a *window* of consecutive small parts.
//!
//! The window stays in registers, and no branch depends on a match, since those come unpredictably.
//! Bound by one load for each vector.

use fearless_simd::{prelude::*, u8x64, u16x32};
use fearless_simd_macros::simd;

use crate::base::values::Value;
use crate::generator::vector::{Platform, kernel, load};

const VECTORS: usize = 4;

/// A type of packed values.
pub trait Packed: Value + SimdIntElement {
    type Vector<S: Simd>: SimdInt<S, Element = Self>;
    const ABSENT: Self;
    const WINDOW_PARTS: usize = VECTORS * 64 / size_of::<Self>();
}

impl Packed for u8 {
    type Vector<S: Simd> = u8x64<S>;
    const ABSENT: Self = Self::MAX;
}

impl Packed for u16 {
    type Vector<S: Simd> = u16x32<S>;
    const ABSENT: Self = Self::MAX;
}

/// Keeps each index for which no `window[at] ^ large[index + at]` is `value`. Absent values match
/// nothing.
pub fn keep_unmatched<P: Packed>(
    platform: Platform,
    window: &[P],
    large: &[P],
    value: P,
    indices: &mut Vec<u32>,
) {
    let kept = kernel!(platform, simd => sift(simd, window, large, value, indices));
    indices.truncate(kept);
}

#[simd]
fn sift<S: Simd, P: Packed>(
    simd: S,
    window: &[P],
    large: &[P],
    value: P,
    indices: &mut [u32],
) -> usize {
    let lanes = P::WINDOW_PARTS / VECTORS;
    let absent = P::Vector::<S>::splat(simd, P::ABSENT);
    let zero = !absent;
    let (mut partners, mut void) = ([zero; VECTORS], [zero; VECTORS]);
    for vector in 0..VECTORS {
        let parts: P::Vector<S> = load(simd, window, vector * lanes);
        partners[vector] = parts ^ P::Vector::<S>::splat(simd, value);
        void[vector] = parts.max(partners[vector]).simd_eq(absent).select(absent, zero);
    }
    let mut kept = 0;
    for at in 0..indices.len() {
        let index = indices[at];
        let large = &large[index as usize..][..P::WINDOW_PARTS];
        let mut least = absent;
        for vector in 0..VECTORS {
            let large: P::Vector<S> = load(simd, large, vector * lanes);
            least = least.min(large ^ partners[vector] | void[vector]);
        }
        indices[kept] = index;
        kept += usize::from(!least.simd_eq(zero).any_true());
    }
    kept
}
