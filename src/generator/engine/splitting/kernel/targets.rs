//! The values that a heap still misses, and stacking the lowest of them up in the screen's layers.
//!
//! A set's bits lie in rows and columns as the screen has them. So a layer takes the first value of
//! every column in one pass over the rows, without a branch for each value.

use std::ops::Range;

use fearless_simd::{mask8x16, mask8x64, prelude::*, u8x16, u8x64};
use fearless_simd_macros::simd;

use super::screen::{Layer, MOST_COLUMNS, ScreenColumns};
use super::strike::{MISSING, Marks};
use crate::generator::vector::{Platform, kernel};

const WORD_VALUES: usize = u64::BITS as usize;

/// A bit for each value, and a word for the ceiling too.
#[derive(Default)]
pub struct MissingSet(Vec<u64>);

impl MissingSet {
    /// Makes it every value below `ceiling`.
    pub fn fill(&mut self, ceiling: usize) {
        self.0.clear();
        self.0.resize(ceiling / WORD_VALUES + 1, u64::MAX);
        self.0[ceiling / WORD_VALUES] = (1 << (ceiling % WORD_VALUES)) - 1;
    }

    #[inline]
    pub fn remove(&mut self, value: usize) {
        self.0[value / WORD_VALUES] &= !(1 << (value % WORD_VALUES));
    }

    /// Removes what `marks` has struck out, of `values` at least.
    pub fn remove_struck(&mut self, platform: Platform, marks: &Marks, values: Range<usize>) {
        #[simd]
        fn keep_missing<S: Simd>(simd: S, words: &mut [u64], marks: &[[u8; WORD_VALUES]]) {
            for (word, marks) in words.iter_mut().zip(marks) {
                *word &= u8x64::load_array_ref(simd, marks).simd_eq(MISSING).to_bitmask();
            }
        }
        let words = values.start / WORD_VALUES..values.end.div_ceil(WORD_VALUES);
        let marks = &marks.as_chunks().0[words.clone()];
        kernel!(platform, simd => keep_missing(simd, &mut self.0[words], marks));
    }

    /// The caller must know that it has no value below `least`.
    #[inline(always)]
    pub fn ascending(&self, least: usize) -> impl Iterator<Item = usize> {
        let (mut next, mut word) = (least / WORD_VALUES, 0);
        std::iter::from_fn(move || {
            while word == 0 {
                word = *self.0.get(next)?;
                next += 1;
            }
            let value = (next - 1) * WORD_VALUES + word.trailing_zeros() as usize;
            word &= word - 1;
            Some(value)
        })
    }
}

/// The values that a visit looks for: of those that are missing, all that it
/// [covers](Self::covers).
#[derive(Clone, Copy)]
pub struct Coverage {
    /// None from this one up.
    pub end: usize,
    columns: ScreenColumns,
    /// For each column, the last value that it has room for.
    last_values: [u16; MOST_COLUMNS],
}

impl Coverage {
    #[inline]
    pub fn covers(&self, value: usize) -> bool {
        value < self.end && value <= self.last_values[self.columns.column_of(value as u16)].into()
    }
}

/// What a visit may look for, at most.
#[derive(Clone, Copy)]
pub struct Quota {
    pub targets: usize,
    pub layers: usize,
}

#[derive(Default)]
pub struct Targets {
    pub layers: Vec<Layer>,
    /// Those that are in no layer yet, counted from the start of the least one's word.
    unplaced: MissingSet,
}

impl Targets {
    /// Takes the lowest `missing` ones of `values` that fit the quota. None below them may be
    /// missing.
    pub fn choose(
        &mut self,
        platform: Platform,
        missing: &MissingSet,
        values: Range<usize>,
        quota: Quota,
    ) -> Coverage {
        kernel!(platform, simd => stack_targets(simd, self, missing, values, quota))
    }
}

#[simd]
fn stack_targets<S: Simd>(
    simd: S,
    targets: &mut Targets,
    missing: &MissingSet,
    values: Range<usize>,
    quota: Quota,
) -> Coverage {
    debug_assert!(quota.layers > 0 && values.start <= values.end);
    debug_assert!(missing.ascending(0).all(|value| value >= values.start));
    let Targets { layers, unplaced } = targets;
    let columns = ScreenColumns::of::<S>();
    let first = values.start / WORD_VALUES * WORD_VALUES;
    let words = &missing.0[first / WORD_VALUES..];
    let end = values.end.min(first + len_with_ones(words, quota.targets));
    unplaced.0.clear();
    unplaced.0.extend_from_slice(&words[..=(end - first) / WORD_VALUES]);
    unplaced.0[(end - first) / WORD_VALUES] &= (1 << (end % WORD_VALUES)) - 1;

    layers.clear();
    while layers.len() < quota.layers
        && let Some(layer) = take_layer(simd, &mut unplaced.0, first)
    {
        layers.push(layer);
    }
    let mut last_values = [u16::MAX; MOST_COLUMNS];
    for value in unplaced.ascending(0).map(|above| (first + above) as u16) {
        let last = &mut last_values[columns.column_of(value)];
        *last = (value - 1).min(*last);
    }
    Coverage { end, columns, last_values }
}

/// The length of the longest start of `words` that has no more than `count` ones.
#[inline(always)]
fn len_with_ones(words: &[u64], mut count: usize) -> usize {
    for (index, &word) in words.iter().enumerate() {
        if word.count_ones() as usize > count {
            let beyond = (0..count).fold(word, |bits, _| bits & (bits - 1));
            return index * WORD_VALUES + beyond.trailing_zeros() as usize;
        }
        count -= word.count_ones() as usize;
    }
    words.len() * WORD_VALUES
}

/// Takes the least of each column out of the values from `first` on, unless there are none.
#[inline(always)]
fn take_layer<S: Simd>(simd: S, words: &mut [u64], first: usize) -> Option<Layer> {
    let columns = ScreenColumns::of::<S>();
    let mut wide = u8x64::load_array_ref(simd, &Layer::EMPTY.0);
    let mut narrow = u8x16::splat(simd, Layer::EMPTY.0[0]);
    let all_columns = u64::MAX >> (WORD_VALUES - columns.count());
    let mut free = all_columns;
    for (index, word) in words.iter_mut().enumerate() {
        for shift in (0..WORD_VALUES / columns.count()).map(|row| row * columns.count()) {
            let taken = *word >> shift & free;
            *word ^= taken << shift;
            free ^= taken;
            let row = columns.row_of((first + index * WORD_VALUES + shift) as u16);
            if columns.count() == MOST_COLUMNS {
                wide = mask8x64::from_bitmask(simd, taken).select(u8x64::splat(simd, row), wide);
            } else {
                narrow =
                    mask8x16::from_bitmask(simd, taken).select(u8x16::splat(simd, row), narrow);
            }
        }
    }
    let rows = if columns.count() == MOST_COLUMNS { wide } else { u8x64::block_splat(narrow) };
    (free != all_columns).then_some(Layer(rows.to_array()))
}
