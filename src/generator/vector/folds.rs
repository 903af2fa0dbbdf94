//! Plain loops that fold values into one number, which the compiler turns into vector code.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use super::platform::{Platform, kernel};
use crate::base::values::{Slice, each_width};

pub fn largest(platform: Platform, values: Slice) -> u64 {
    kernel!(platform, simd => fold_largest(simd, values))
}

#[simd]
fn fold_largest<S: Simd>(_: S, values: Slice) -> u64 {
    match values {
        Slice::U8(values) => values.iter().fold(0, |max, &value| value.max(max)).into(),
        Slice::U16(values) => values.iter().fold(0, |max, &value| value.max(max)).into(),
        wider => wider.max(),
    }
}

/// One more than the largest of some values of one or two bytes. The largest number of the width
/// does not count.
pub fn present_values(platform: Platform, values: Slice) -> usize {
    kernel!(platform, simd => fold_present(simd, values))
}

#[simd]
fn fold_present<S: Simd>(_: S, values: Slice) -> usize {
    match values {
        Slice::U8(values) => {
            values.iter().fold(0, |max, &value| value.wrapping_add(1).max(max)).into()
        }
        Slice::U16(values) => {
            values.iter().fold(0, |max, &value| value.wrapping_add(1).max(max)).into()
        }
        wider => wider.max() as usize + 1,
    }
}

/// The sum of each value times its weight, modulo 2^32, as far as both go.
pub fn weighted_sum(platform: Platform, values: Slice, weights: &[u32]) -> u32 {
    kernel!(platform, simd => fold_weighted(simd, values, weights))
}

#[simd]
fn fold_weighted<S: Simd>(_: S, values: Slice, weights: &[u32]) -> u32 {
    let mut sum = 0u32;
    each_width!(Slice, values, values => {
        for (&value, weight) in values.iter().zip(weights) {
            sum = sum.wrapping_add(weight.wrapping_mul(Into::<u64>::into(value) as u32));
        }
    });
    sum
}
