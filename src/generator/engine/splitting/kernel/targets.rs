//! Stacks the lowest missing values up in the screen's layers, without a branch for each.
//!
//! Each value has a *key*: itself if it is missing, and [`NONE`] if not. The first layer takes the
//! least key of each column, and every later one the least above that.

use std::ops::Range;

use fearless_simd::{prelude::*, u8x64};
use fearless_simd_macros::simd;

use super::screen::{Layer, MOST_COLUMNS, ScreenColumns};
use super::strike::MISSING;
use crate::generator::vector::{Platform, kernel, load};

/// The key of a value that is not missing. It is also the largest value's own, and an empty place
/// in a layer looks for that value.
const NONE: u16 = u16::MAX;
/// Marks are read this many at a time.
pub const MARKS_PER_WORD: usize = 64;

/// The values that a visit looks for: of those that are missing, all that it
/// [covers](Self::covers).
#[derive(Clone, Copy)]
pub struct Coverage {
    /// None from this one up.
    pub end: usize,
    columns: ScreenColumns,
    /// For each column, the last layer's key.
    last_keys: [u16; MOST_COLUMNS],
}

impl Coverage {
    #[inline]
    pub fn covers(&self, value: usize) -> bool {
        value < self.end && value <= self.last_keys[self.columns.column_of(value as u16)].into()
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
    keys: Vec<u16>,
}

impl Targets {
    /// Takes the lowest missing `values` that fit the quota. None below them may be missing, and
    /// `marks` must be whole words.
    pub fn choose(
        &mut self,
        platform: Platform,
        marks: &[u8],
        values: Range<usize>,
        quota: Quota,
    ) -> Coverage {
        kernel!(platform, simd => stack_targets(simd, self, marks, values, quota))
    }

    /// Fills layers until they are `most`, or no key is left. Returns the last keys.
    #[inline(always)]
    fn stack<S: Simd>(&mut self, simd: S, most: usize) -> [u16; MOST_COLUMNS] {
        let columns = ScreenColumns::of::<S>();
        self.layers.clear();
        let mut least = [NONE; MOST_COLUMNS];
        let mut floors = [0; MOST_COLUMNS];
        for _ in 0..most {
            let mut has_key = false;
            for first in (0..columns.count()).step_by(S::u16s::LEN) {
                let lanes = first..first + S::u16s::LEN;
                let keys = least_from(simd, &self.keys, first, load(simd, &floors, first));
                has_key |= keys.simd_eq(NONE).any_false();
                keys.store_slice(&mut least[lanes.clone()]);
                (keys.min(NONE - 1) + 1).store_slice(&mut floors[lanes]);
            }
            if !has_key {
                break;
            }
            self.layers.push(Layer::of(columns, &least[..columns.count()]));
        }
        least
    }
}

#[simd]
fn stack_targets<S: Simd>(
    simd: S,
    targets: &mut Targets,
    marks: &[u8],
    values: Range<usize>,
    quota: Quota,
) -> Coverage {
    debug_assert!(quota.layers > 0 && !marks[..values.start].contains(&MISSING));
    let first = values.start / MARKS_PER_WORD * MARKS_PER_WORD;
    let words = &marks[first..values.end.next_multiple_of(MARKS_PER_WORD)];
    let end = values.end.min(first + len_with_missing(simd, words, quota.targets));

    let marks = &marks[first..end.next_multiple_of(MARKS_PER_WORD)];
    targets.keys.resize(marks.len(), NONE);
    let mut value = first as u16;
    for (key, &mark) in targets.keys.iter_mut().zip(marks) {
        *key = if mark == MISSING { value } else { NONE };
        value = value.wrapping_add(1);
    }
    targets.keys[end - first..].fill(NONE);

    let last_keys = targets.stack(simd, quota.layers);
    // The largest value has no key, so only an empty place looks for it. Full layers with none do
    // not cover it.
    let is_largest_missing = end > NONE.into() && marks.last() == Some(&MISSING);
    if is_largest_missing && targets.layers.len() < quota.layers {
        targets.layers.push(Layer::EMPTY);
    }
    Coverage { end, columns: ScreenColumns::of::<S>(), last_keys }
}

/// The length of the longest start of `marks` in which no more than `count` are missing.
#[inline(always)]
fn len_with_missing<S: Simd>(simd: S, marks: &[u8], mut count: usize) -> usize {
    for (index, word) in marks.as_chunks::<MARKS_PER_WORD>().0.iter().enumerate() {
        let missing = u8x64::from_slice(simd, word).simd_eq(MISSING).to_bitmask();
        if missing.count_ones() as usize > count {
            let beyond = (0..count).fold(missing, |bits, _| bits & (bits - 1));
            return index * MARKS_PER_WORD + beyond.trailing_zeros() as usize;
        }
        count -= missing.count_ones() as usize;
    }
    marks.len()
}

/// For a vector of columns from `first` on, the least key of each that is no less than its floor.
#[inline(always)]
fn least_from<S: Simd>(simd: S, keys: &[u16], first: usize, floors: S::u16s) -> S::u16s {
    // Less its floor, a smaller key wraps round to more than any other.
    let mut rises = S::u16s::splat(simd, NONE) - floors;
    for row in keys.chunks_exact(ScreenColumns::of::<S>().count()) {
        rises = rises.min(load::<S, S::u16s>(simd, row, first) - floors);
    }
    floors + rises
}

/// Strikes out of `marks` what `others` has struck out.
pub fn merge_marks(platform: Platform, marks: &mut [u8], others: &[u8]) {
    #[simd]
    fn and_marks<S: Simd>(_: S, marks: &mut [u8], others: &[u8]) {
        marks.iter_mut().zip(others).for_each(|(mark, other)| *mark &= other);
    }
    kernel!(platform, simd => and_marks(simd, marks, others));
}
