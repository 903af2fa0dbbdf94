//! The set of values of one total's two-way splits, and of those that more than one split has.
//!
//! ```text
//! for each i:  marks[small[i] ^ large[len - 1 - i]] += 1
//! pack the marks into bits
//! ```
//!
//! - **Marking** is bound by one store for each split. The xors are worked out a vector at a time.
//! - **Sifting.** If low values are not wanted, splits whose xors are all low are passed over
//!   together.
//! - **Few values** need no store: a shuffle turns each xor into its bit, and the bits gather in a
//!   register.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x64};
use fearless_simd_macros::simd;

use crate::base::values::{Slice, Value, each_width};
use crate::generator::vector::{Platform, kernel, load};

/// The values of a word of a set.
pub const WORD_VALUES: usize = 64;

/// Splits whose xors are worked out before they are marked.
const SPLITS_PER_MARKING: usize = 256;
/// Splits that are passed over together: two to four vectors.
const SPLITS_PER_SIFTING: usize = 32;

/// The values that some splits have, one bit for each.
#[derive(Clone, Debug, Default)]
pub struct PairValues {
    pub once: Vec<u64>,
    /// Empty unless it was asked for.
    pub twice: Vec<u64>,
}

impl PairValues {
    pub fn clear(&mut self) {
        self.once.clear();
        self.twice.clear();
    }

    /// Adds what [`PairMarker::find`] would find. For few splits that beats a pass over the marks.
    pub fn add_singly(
        &mut self,
        small: Slice,
        large: Slice,
        values: Range<usize>,
        counts_twice: bool,
    ) {
        let words = values.len().div_ceil(WORD_VALUES);
        self.once.resize(words, 0);
        self.twice.resize(if counts_twice { words } else { 0 }, 0);
        each_width!(Slice, small, small => {
            self.add_each(small, bytemuck::cast_slice(large.bytes()), values.start)
        });
    }

    fn add_each<T: Value>(&mut self, small: &[T], large: &[T], least: usize) {
        let (once, twice) = (&mut self.once[..], &mut self.twice[..]);
        for (&small, &large) in small.iter().zip(large.iter().rev()) {
            let Some(value) = ((small ^ large).into() as usize).checked_sub(least) else {
                continue;
            };
            let (word, bit) = (value / WORD_VALUES, 1 << (value % WORD_VALUES));
            if let Some(twice) = twice.get_mut(word) {
                *twice |= once[word] & bit;
            }
            once[word] |= bit;
        }
    }
}

/// Finds the values of splits, within a range.
#[derive(Default)]
pub struct PairMarker {
    /// The wanted values. No split has a higher one.
    values: Range<usize>,
    counts_twice: bool,
    /// A power of two of bytes. Bit 0 is set by a value's first split, and bit 1 by its second.
    marks: Vec<u8>,
}

impl PairMarker {
    /// `values` starts at a multiple of [`WORD_VALUES`], and the sets start there too.
    pub fn prepare(&mut self, values: Range<usize>, counts_twice: bool) {
        debug_assert!(values.start.is_multiple_of(WORD_VALUES) && !values.is_empty());
        // Only the marks of wanted values are cleared after use.
        if values.start < self.values.start {
            self.marks.clear();
        }
        self.marks.resize(values.end.next_power_of_two().max(WORD_VALUES), 0);
        (self.values, self.counts_twice) = (values, counts_twice);
    }

    /// The values of `small[i]` with `large[len - 1 - i]`.
    pub fn find(&mut self, platform: Platform, small: Slice, large: Slice, found: &mut PairValues) {
        debug_assert_eq!(small.len(), large.len());
        match (small, large) {
            (Slice::U8(small), Slice::U8(large))
                if self.values.end <= WORD_VALUES && platform.has_shuffles() =>
            {
                let whole = small.len() - small.len() % 64;
                let (large_rest, large) = large.split_at(small.len() - whole);
                let marks = &mut self.marks[..self.values.end.next_multiple_of(8)];
                kernel!(platform, simd => mark_few(simd, &small[..whole], large, marks));
                self.mark(platform, &small[whole..], large_rest);
            }
            (Slice::U8(small), Slice::U8(large)) => self.mark(platform, small, large),
            (Slice::U16(small), Slice::U16(large)) => self.mark(platform, small, large),
            (Slice::U32(small), Slice::U32(large)) => self.mark(platform, small, large),
            (Slice::U64(small), Slice::U64(large)) => self.mark(platform, small, large),
            _ => unreachable!("the parts come from one table"),
        }
        let marks =
            &mut self.marks[self.values.start..self.values.end.next_multiple_of(WORD_VALUES)];
        kernel!(platform, simd => pack_marks(simd, marks, self.counts_twice, found));
    }

    fn mark<T: Value>(&mut self, platform: Platform, small: &[T], large: &[T]) {
        let marks = &mut self.marks[..];
        match (self.counts_twice, self.values.start) {
            (true, _) => {
                kernel!(platform, simd => mark_all::<_, T, true>(simd, small, large, marks))
            }
            (false, 0) => {
                kernel!(platform, simd => mark_all::<_, T, false>(simd, small, large, marks))
            }
            (false, least) => {
                kernel!(platform, simd => mark_high(simd, small, large, least, marks))
            }
        }
    }
}

#[simd]
fn mark_all<S: Simd, T: Value, const TWICE: bool>(
    _: S,
    small: &[T],
    large: &[T],
    marks: &mut [u8],
) {
    let mut xors = [T::truncated(0); SPLITS_PER_MARKING];
    for (small, large) in small.chunks(SPLITS_PER_MARKING).zip(large.rchunks(SPLITS_PER_MARKING)) {
        let xors = &mut xors[..small.len()];
        write_xors(small, large, xors);
        mark_each::<T, TWICE>(xors, marks);
    }
}

#[simd]
fn mark_high<S: Simd, T: Value>(_: S, small: &[T], large: &[T], least: usize, marks: &mut [u8]) {
    let (small_whole, small_rest) = small.as_chunks::<SPLITS_PER_SIFTING>();
    let (large_rest, large_whole) = large.as_rchunks::<SPLITS_PER_SIFTING>();
    // A bound that the type cannot hold is cut to a lower one, which only lets more through.
    let least = T::truncated(least as u64);
    let mut xors = [T::truncated(0); SPLITS_PER_SIFTING];
    for (small, large) in small_whole.iter().zip(large_whole.iter().rev()) {
        write_xors(small, large, &mut xors);
        if xors.iter().fold(false, |any, &xor| any | (xor >= least)) {
            // Hidden from the compiler, which would otherwise work out the xors one by one for this
            // rare case.
            mark_each::<T, false>(std::hint::black_box(&xors), marks);
        }
    }
    let xors = &mut xors[..small_rest.len()];
    write_xors(small_rest, large_rest, xors);
    mark_each::<T, false>(xors, marks);
}

#[inline(always)]
fn write_xors<T: Value>(small: &[T], large: &[T], xors: &mut [T]) {
    for (xor, (&a, &b)) in xors.iter_mut().zip(small.iter().zip(large.iter().rev())) {
        *xor = a ^ b;
    }
}

#[inline(always)]
fn mark_each<T: Value, const TWICE: bool>(xors: &[T], marks: &mut [u8]) {
    let last = marks.len() - 1;
    let marks = &mut marks[..=last];
    for &xor in xors {
        debug_assert!(xor.into() as usize <= last, "a split exceeds the bound on its values");
        let mark = &mut marks[xor.into() as usize & last];
        *mark = if TWICE { *mark << 1 | 1 } else { 1 };
    }
}

/// Marks whole vectors of splits, in one pass for each eight values. The marks start clear.
#[simd]
fn mark_few<S: Simd>(simd: S, small: &[u8], large: &[u8], marks: &mut [u8]) {
    let bits =
        u8x64::block_splat(u8x16::from_fn(simd, |place| if place < 8 { 1 << place } else { 0 }));
    for (first, marks) in (0u8..).step_by(8).zip(marks.chunks_exact_mut(8)) {
        let mut once = u8x64::splat(simd, 0);
        let mut twice = once;
        for (small, large) in small.chunks_exact(64).zip(large.rchunks_exact(64)) {
            let xors =
                load::<S, u8x64<S>>(simd, small, 0) ^ load::<S, u8x64<S>>(simd, large, 0).reverse();
            let found = bits.swizzle_dyn_within_blocks((xors ^ first).min(u8x64::splat(simd, 8)));
            twice |= once & found;
            once |= found;
        }
        for (place, mark) in marks.iter_mut().enumerate() {
            let lanes = (once & (1u8 << place)).simd_ne(0).to_bitmask().count_ones();
            let is_twice = lanes > 1 || (twice & (1u8 << place)).simd_ne(0).any_true();
            *mark = u8::from(lanes > 0) | u8::from(is_twice) << 1;
        }
    }
}

/// Turns the marks into bits, and clears them.
#[simd]
fn pack_marks<S: Simd>(simd: S, marks: &mut [u8], counts_twice: bool, found: &mut PairValues) {
    let (words, _) = marks.as_chunks::<WORD_VALUES>();
    found.once.resize(words.len(), 0);
    found.twice.resize(if counts_twice { words.len() } else { 0 }, 0);
    for (set, bit) in [(&mut found.once, 1u8), (&mut found.twice, 2)] {
        for (word, marks) in set.iter_mut().zip(words) {
            *word = (u8x64::load_array_ref(simd, marks) & bit).simd_eq(bit).to_bitmask();
        }
    }
    marks.fill(0);
}
