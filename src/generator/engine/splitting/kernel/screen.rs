//! Passes over the splits that are worth none of a few target values, a vector at a time.
//!
//! ```text
//! for each split:  if its value is a target, strike it out
//! ```
//!
//! **Columns and rows.** A value's lowest bits are its *column*, and the next 8 its *row*. A
//! [`Layer`] holds the row of one target for each column. So one shuffle and one comparison test a
//! vector of splits against a target in each column: 64 with AVX-512, and otherwise 16. Targets
//! that share a column take further layers.
//!
//! **False hits are harmless.** A hit strikes out what the split is really worth, which is always
//! right. So the test ignores a value's top bits, and costs the same however large values grow.
//!
//! This file has the test, and the loop for one total. Most totals share a [`tile`](super::tile).

use std::ops::{BitAnd, BitXor};

use fearless_simd::{mask8x64, prelude::*, u8x16, u8x64};
use fearless_simd_macros::simd;

use super::strike::{Marks, NarrowValue};
use crate::generator::vector::{Platform, kernel, load};

/// A *span* is this many consecutive splits, which a tile takes together.
pub const SPAN_SPLITS: usize = 256;
pub const MOST_COLUMNS: usize = 64;

/// Splits whose hits are one word of bits.
pub(super) const WORD_SPLITS: usize = 64;

/// How values fall into columns, of which there are as many as one shuffle chooses from.
#[derive(Clone, Copy)]
pub struct ScreenColumns {
    /// The bits of a byte that are the column.
    pub(super) bits: u8,
}

impl ScreenColumns {
    pub fn on(platform: Platform) -> Self {
        Self::in_vectors_of(platform.vector_bytes())
    }

    #[inline(always)]
    pub(super) fn of<S: Simd>() -> Self {
        Self::in_vectors_of(S::u8s::LEN)
    }

    /// Only AVX-512 shuffles bytes between blocks of 16.
    #[inline(always)]
    fn in_vectors_of(bytes: usize) -> Self {
        Self { bits: if bytes == MOST_COLUMNS { 63 } else { 15 } }
    }

    #[inline(always)]
    pub fn count(self) -> usize {
        usize::from(self.bits) + 1
    }

    #[inline]
    pub fn column_of(self, value: u16) -> usize {
        usize::from(value as u8 & self.bits) % MOST_COLUMNS
    }

    #[inline]
    pub fn row_of(self, value: u16) -> u8 {
        self.swap(value as u8, (value >> 8) as u8).0
    }

    /// Turns a value's low and high byte into its row, and its column under its top bits. It also
    /// turns them back.
    #[inline(always)]
    pub(super) fn swap<B: Copy + BitXor<Output = B> + BitAnd<u8, Output = B>>(
        self,
        a: B,
        b: B,
    ) -> (B, B) {
        let difference = (a ^ b) & self.bits;
        (a ^ difference, b ^ difference)
    }
}

/// For each column, the row of one target.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Layer(pub(super) [u8; MOST_COLUMNS]);

impl Layer {
    /// No value below 4080 has this row.
    pub const EMPTY: Self = Self([u8::MAX; MOST_COLUMNS]);

    /// The lanes that have a target. `columns` must have no other bits.
    #[inline(always)]
    fn hits<S: Simd>(&self, simd: S, rows: u8x64<S>, columns: u8x64<S>) -> mask8x64<S> {
        let wanted_rows = if ScreenColumns::of::<S>().count() == MOST_COLUMNS {
            u8x64::from_slice(simd, &self.0).swizzle_dyn(columns)
        } else {
            u8x64::block_splat(load::<S, u8x16<S>>(simd, &self.0, 0))
                .swizzle_dyn_within_blocks(columns)
        };
        wanted_rows.simd_eq(rows)
    }
}

/// Strikes out every target that a pair is worth, straight from the values, and returns whether it
/// struck anything. This is for a total that has no neighbours to share a tile with. The pairs are
/// whole spans.
pub fn screen_pairs<T: NarrowValue>(
    platform: Platform,
    small: &[T],
    large: &[T],
    layers: &[Layer],
    marks: &mut Marks,
) -> bool {
    kernel!(platform, simd => screen_alone(simd, small, large, layers, marks))
}

#[simd]
fn screen_alone<S: Simd, T: NarrowValue>(
    simd: S,
    small: &[T],
    large: &[T],
    layers: &[Layer],
    marks: &mut Marks,
) -> bool {
    debug_assert!(small.len() == large.len() && small.len().is_multiple_of(SPAN_SPLITS));
    let lanes = S::u8s::LEN;
    let mut struck = false;
    for (small, large) in small
        .as_chunks::<WORD_SPLITS>()
        .0
        .iter()
        .zip(large.as_chunks::<WORD_SPLITS>().0.iter().rev())
    {
        let mut rows = [0; WORD_SPLITS];
        let mut columns = [0; WORD_SPLITS];
        for at in (0..WORD_SPLITS / lanes).map(|vector| vector * lanes) {
            let (low, high) = T::xors(simd, &small[at..], &large[WORD_SPLITS - lanes - at..]);
            let (row, column) = ScreenColumns::of::<S>().swap(low, high);
            row.store_slice(&mut rows[at..at + lanes]);
            (column & ScreenColumns::of::<S>().bits).store_slice(&mut columns[at..at + lanes]);
        }
        let [mut hits] = find_hits(simd, [(load(simd, &rows, 0), load(simd, &columns, 0))], layers);
        while hits != 0 {
            let at = hits.trailing_zeros() as usize;
            marks[(small[at] ^ large[WORD_SPLITS - 1 - at]).into() as u16 as usize] = 0;
            struck = true;
            hits &= hits - 1;
        }
    }
    struck
}

/// For each word of rows and columns, a bit for each split that is a target.
#[inline(always)]
pub(super) fn find_hits<'a, S: Simd, const N: usize>(
    simd: S,
    words: [(u8x64<S>, u8x64<S>); N],
    layers: impl IntoIterator<Item = &'a Layer>,
) -> [u64; N] {
    let mut hits = [mask8x64::splat(simd, false); N];
    for layer in layers {
        for (hits, &(rows, columns)) in hits.iter_mut().zip(&words) {
            *hits |= layer.hits(simd, rows, columns);
        }
    }
    let mut bits = [0; N];
    for (bits, hits) in bits.iter_mut().zip(hits) {
        *bits = hits.to_bitmask();
    }
    bits
}
