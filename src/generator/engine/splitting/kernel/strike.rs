//! Strikes out the values of splits, with a store for each. That suits splits whose values are
//! mostly new.
//!
//! The stores are the bound. They go fastest if their addresses are shifted out of a word, four for
//! one load.
//!
//! Wherever there are `small` and `large` values, `small[i]` is paired with `large[len - 1 - i]`.

use std::cell::Cell;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::base::values::Value;
use crate::generator::vector::{Platform, kernel, load};

/// Marks a value that no split has yet. The others are 0.
pub const MISSING: u8 = u8::MAX;

/// A mark for each value. Only those that splits can be worth are touched, but with room for every
/// 16-bit value no index needs a check.
pub type Marks = [u8; 1 << 16];

/// Consecutive totals that [`strike_across`] serves. The addresses of their marks fit in registers.
pub const TOTALS_PER_STRIKE: usize = 8;

/// Pairs whose xors are worked out before any is struck out.
const PAIRS_PER_PASS: usize = 256;

/// A value type that the vector scans handle.
pub trait NarrowValue: Value {
    /// The first values, as many as fill a vector at 16 bits each.
    fn words<S: Simd>(simd: S, values: &[Self]) -> S::u16s;

    /// The first values, as many as a vector has bytes: their low bytes and their high bytes.
    fn bytes<S: Simd>(simd: S, values: &[Self]) -> (S::u8s, S::u8s);

    /// Like [`Self::bytes`], for the xors of that many pairs.
    fn xors<S: Simd>(simd: S, small: &[Self], large: &[Self]) -> (S::u8s, S::u8s);
}

impl NarrowValue for u8 {
    #[inline(always)]
    fn words<S: Simd>(simd: S, values: &[u8]) -> S::u16s {
        let values = &values[..S::u16s::LEN];
        S::u16s::from_fn(simd, |lane| values[lane].into())
    }

    #[inline(always)]
    fn bytes<S: Simd>(simd: S, values: &[u8]) -> (S::u8s, S::u8s) {
        (load(simd, values, 0), S::u8s::splat(simd, 0))
    }

    #[inline(always)]
    fn xors<S: Simd>(simd: S, small: &[u8], large: &[u8]) -> (S::u8s, S::u8s) {
        let xors = load::<S, S::u8s>(simd, small, 0) ^ load::<S, S::u8s>(simd, large, 0).reverse();
        (xors, S::u8s::splat(simd, 0))
    }
}

impl NarrowValue for u16 {
    #[inline(always)]
    fn words<S: Simd>(simd: S, values: &[u16]) -> S::u16s {
        load(simd, values, 0)
    }

    #[inline(always)]
    fn bytes<S: Simd>(simd: S, values: &[u16]) -> (S::u8s, S::u8s) {
        let first = Self::words(simd, values).to_bytes();
        let second = Self::words(simd, &values[S::u16s::LEN..]).to_bytes();
        (first.unzip_low(second), first.unzip_high(second))
    }

    #[inline(always)]
    fn xors<S: Simd>(simd: S, small: &[u16], large: &[u16]) -> (S::u8s, S::u8s) {
        let half = S::u16s::LEN;
        let first =
            (Self::words(simd, small) ^ Self::words(simd, &large[half..]).reverse()).to_bytes();
        let second =
            (Self::words(simd, &small[half..]) ^ Self::words(simd, large).reverse()).to_bytes();
        (first.unzip_low(second), first.unzip_high(second))
    }
}

/// Strikes out the value of every pair.
pub fn strike_each<T: NarrowValue>(
    platform: Platform,
    small: &[T],
    large: &[T],
    marks: &mut Marks,
) {
    kernel!(platform, simd => strike_pairs(simd, small, large, marks))
}

#[simd]
fn strike_pairs<S: Simd, T: NarrowValue>(simd: S, small: &[T], large: &[T], marks: &mut Marks) {
    debug_assert_eq!(small.len(), large.len());
    let lanes = S::u16s::LEN;
    let mut xors = [0; PAIRS_PER_PASS];
    for (small, large) in small.chunks(PAIRS_PER_PASS).zip(large.rchunks(PAIRS_PER_PASS)) {
        let vectors = small.chunks_exact(lanes).zip(large.rchunks_exact(lanes));
        for ((small, large), xors) in vectors.zip(xors.chunks_exact_mut(lanes)) {
            (T::words(simd, small) ^ T::words(simd, large).reverse()).store_slice(xors);
        }
        let whole = small.len() - small.len() % lanes;
        for eight in xors[..whole].as_chunks::<8>().0 {
            for four in bytemuck::cast::<_, [u64; 2]>(*eight) {
                (0..4).for_each(|index| marks[quarter(four, index)] = 0);
            }
        }
        for (&small, &large) in small[whole..].iter().zip(large[..large.len() - whole].iter().rev())
        {
            marks[quarter((small ^ large).into(), 0)] = 0;
        }
    }
}

/// Strikes out one split in each of [`TOTALS_PER_STRIKE`] totals, for each of `parts`: the value of
/// a part that they all have, and the values of their other parts. The totals' [`Marks`] start
/// `stride` apart, and may overlap.
#[inline(never)]
pub fn strike_across<'a, T: NarrowValue>(
    parts: impl Iterator<Item = (u16, &'a [T; TOTALS_PER_STRIKE])>,
    marks: &mut [u8],
    stride: usize,
) {
    let marks = Cell::from_mut(marks).as_slice_of_cells();
    let marks: [&[Cell<u8>; size_of::<Marks>()]; TOTALS_PER_STRIKE] =
        std::array::from_fn(|total| {
            marks[total * stride..].first_chunk().expect("marks for every total")
        });
    for (value, others) in parts {
        let repeated = u64::from(value) * 0x0001_0001_0001_0001;
        let words: [u64; TOTALS_PER_STRIKE / 4] =
            bytemuck::cast(others.map(|other| other.into() as u16));
        for (word, marks) in words.into_iter().zip(marks.as_chunks::<4>().0) {
            let four = word ^ repeated;
            (0..4).for_each(|index| marks[index][quarter(four, index)].set(0));
        }
    }
}

#[inline(always)]
fn quarter(word: u64, index: usize) -> usize {
    usize::from((word >> (16 * index)) as u16)
}

/// The first of a vector of pairs that is worth `value`.
#[inline(always)]
fn first_lane<S: Simd, T: NarrowValue>(
    simd: S,
    small: &[T],
    large: &[T],
    value: u16,
) -> Option<usize> {
    let (low, high) = T::xors(simd, small, large);
    let hits = (low.simd_eq(value as u8) & high.simd_eq((value >> 8) as u8)).to_bitmask();
    (hits != 0).then_some(hits.trailing_zeros() as usize)
}

/// The first `i` whose pair is worth `value`.
pub fn find_split<T: NarrowValue>(
    platform: Platform,
    small: &[T],
    large: &[T],
    value: u16,
) -> Option<usize> {
    #[simd]
    fn find<S: Simd, T: NarrowValue>(
        simd: S,
        small: &[T],
        large: &[T],
        value: u16,
    ) -> Option<usize> {
        let (lanes, len) = (S::u8s::LEN, small.len());
        if len < lanes {
            return (0..len).find(|&i| (small[i] ^ large[len - 1 - i]).into() == u64::from(value));
        }
        let vectors = small.chunks_exact(lanes).zip(large.rchunks_exact(lanes));
        for (index, (small, large)) in vectors.enumerate() {
            if let Some(lane) = first_lane(simd, small, large, value) {
                return Some(index * lanes + lane);
            }
        }
        // The last vector overlaps the one before it.
        first_lane(simd, &small[len - lanes..], &large[..lanes], value)
            .map(|lane| len - lanes + lane)
    }
    kernel!(platform, simd => find(simd, small, large, value))
}
