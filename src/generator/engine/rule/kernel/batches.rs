//! The options of one move in each lane of a batch of positions. These are plain loops, which the
//! compiler turns into vector code.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::base::values::{Slice, Value, each_width};
use crate::generator::engine::rule::tuning::{BATCH_LANES, MOST_WORDS_BY_PASSES};
use crate::generator::vector::{Platform, kernel};

/// Set in the sum of a lane that lacks the move.
pub const NO_OPTION: u32 = 1 << 31;

/// One word of each lane's set of values. The padding keeps the words of one lane from crowding a
/// set of the cache.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct SetWords(pub [u64; BATCH_LANES + 8]);

impl SetWords {
    pub const EMPTY: Self = Self([0; BATCH_LANES + 8]);
}

/// Sets each of `sums` to `sum`, or to [`NO_OPTION`] where `busy` is 0.
pub fn start_sums(platform: Platform, sums: &mut [u32], sum: u32, busy: Option<&[i64]>) {
    #[simd]
    fn start<S: Simd>(_: S, sums: &mut [u32], sum: u32, busy: Option<&[i64]>) {
        match busy {
            None => sums.fill(sum),
            Some(busy) => sums
                .iter_mut()
                .zip(busy)
                .for_each(|(to, &busy)| *to = if busy != 0 { sum } else { NO_OPTION }),
        }
    }
    kernel!(platform, simd => start(simd, sums, sum, busy))
}

/// Xors the values from place `first` on into `sums`.
pub fn xor_run(platform: Platform, values: Slice, first: usize, sums: &mut [u32]) {
    #[simd]
    fn xor_values<S: Simd, T: Value>(_: S, values: &[T], sums: &mut [u32]) {
        sums.iter_mut().zip(values).for_each(|(sum, &value)| *sum ^= value.into() as u32);
    }
    each_width!(Slice, values, values => {
        kernel!(platform, simd => xor_values(simd, &values[first..], sums))
    })
}

/// Xors the value at each of `places` into `sums`, where there is one. `late` gets the others: 1
/// for the first place after the values, and so on.
pub fn look_up_places(
    platform: Platform,
    values: Slice,
    places: &[i64],
    sums: &mut [u32],
    late: Option<&mut [u16]>,
) {
    #[simd]
    fn look_up<S: Simd, T: Value>(
        _: S,
        values: &[T],
        places: &[i64],
        sums: &mut [u32],
        late: Option<&mut [u16]>,
    ) {
        for (sum, &place) in sums.iter_mut().zip(places) {
            if let Some(&value) = values.get(place as usize) {
                *sum ^= value.into() as u32;
            }
        }
        let last = values.len() as i64 - 1;
        for (late, &place) in late.unwrap_or_default().iter_mut().zip(places) {
            *late = (place.max(last).wrapping_sub(last)) as u16;
        }
    }
    each_width!(Slice, values, values => {
        kernel!(platform, simd => look_up(simd, values, places, sums, late))
    })
}

/// Adds each of `sums` to the set of its lane, from `first_lane` on. One that is past the `sets` is
/// left out.
pub fn mark_lanes(platform: Platform, sums: &[u32], first_lane: usize, sets: &mut [SetWords]) {
    #[simd]
    fn mark<S: Simd>(_: S, sums: &[u32], first_lane: usize, sets: &mut [SetWords]) {
        if sets.len() <= MOST_WORDS_BY_PASSES {
            for (words, first_value) in sets.iter_mut().zip((0..).step_by(64)) {
                for (word, &sum) in words.0[first_lane..].iter_mut().zip(sums) {
                    let bit = u64::from(sum).wrapping_sub(first_value);
                    *word |= if bit < 64 { 1 << bit } else { 0 };
                }
            }
        } else {
            for (lane, &sum) in (first_lane..).zip(sums) {
                if let Some(words) = sets.get_mut(sum as usize / 64) {
                    words.0[lane % BATCH_LANES] |= 1 << (sum % 64);
                }
            }
        }
    }
    kernel!(platform, simd => mark(simd, sums, first_lane, sets))
}
