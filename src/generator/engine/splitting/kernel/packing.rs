//! Common values without the lowest bit of their mask, and back. `engine::Mask` explains both.
//!
//! These are plain loops over 64 lanes, which the compiler turns into vector code.

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::base::values::Value;
use crate::generator::vector::{Platform, kernel};

/// A mask, as it applies to 64 heaps in a row.
pub struct BatchMask {
    pub bits: u16,
    /// 1 where the parity rule swaps the classes.
    pub swaps: [u16; 64],
}

impl BatchMask {
    #[inline(always)]
    fn dropped_bit(&self) -> u16 {
        self.bits & self.bits.wrapping_neg()
    }

    #[inline(always)]
    fn pack(&self, value: u16) -> u16 {
        let below = self.dropped_bit().wrapping_sub(1);
        value & below | (value >> 1) & !below
    }

    /// Whether any of these values is rare. They are below 2^16.
    pub fn any_rare<T: Value>(&self, platform: Platform, values: &[T]) -> bool {
        kernel!(platform, simd => find_rare(simd, self, values))
    }

    /// Writes the packed values, with the largest number of their type for the rare ones.
    pub fn pack_all<T: Value, P: Value>(&self, platform: Platform, values: &[T], packed: &mut [P]) {
        kernel!(platform, simd => pack_values(simd, self, values, packed));
    }

    /// Writes the common values that `packed` stands for, and for each the number of rare values
    /// below it. All three slices are a whole number of 64s long.
    pub fn unpack_all<P: Value, T: Value>(
        &self,
        platform: Platform,
        packed: &[P],
        values: &mut [T],
        ranks: &mut [P],
    ) {
        kernel!(platform, simd => unpack_values(simd, self, packed, values, ranks));
    }
}

#[inline(always)]
fn odd_bits(value: u16) -> u16 {
    value.count_ones() as u16 & 1
}

#[simd]
fn find_rare<S: Simd, T: Value>(_: S, mask: &BatchMask, values: &[T]) -> bool {
    let mut all_common = [1; 64];
    for values in values.chunks(64) {
        for ((all, &value), swap) in all_common.iter_mut().zip(values).zip(&mask.swaps) {
            *all &= odd_bits(value.into() as u16 & mask.bits) ^ swap;
        }
    }
    all_common.contains(&0)
}

#[simd]
fn pack_values<S: Simd, T: Value, P: Value>(
    _: S,
    mask: &BatchMask,
    values: &[T],
    packed: &mut [P],
) {
    for (values, packed) in values.chunks(64).zip(packed.chunks_mut(64)) {
        for ((packed, &value), swap) in packed.iter_mut().zip(values).zip(&mask.swaps) {
            let value = value.into() as u16;
            let is_common = odd_bits(value & mask.bits) ^ swap == 1;
            *packed = P::truncated(if is_common { mask.pack(value) } else { u16::MAX }.into());
        }
    }
}

#[simd]
fn unpack_values<S: Simd, P: Value, T: Value>(
    _: S,
    mask: &BatchMask,
    packed: &[P],
    values: &mut [T],
    ranks: &mut [P],
) {
    // Numbers of the candidates' own width let the compiler use the narrowest lanes.
    let narrow = |number: u16| P::truncated(number.into());
    let wide = |number: P| Into::<u64>::into(number);
    let other_bits = narrow(mask.pack(mask.bits));
    let dropped = narrow(mask.dropped_bit());
    let from_dropped = narrow(mask.dropped_bit().wrapping_neg());
    let swaps = mask.swaps.map(narrow);
    let outputs = values.as_chunks_mut::<64>().0.iter_mut().zip(ranks.as_chunks_mut::<64>().0);
    for (&packed, (values, ranks)) in packed.as_chunks::<64>().0.iter().zip(outputs) {
        let mut rank = packed;
        for lane in 0..64 {
            let odd =
                P::truncated(u64::from((wide(packed[lane]) & wide(other_bits)).count_ones() & 1));
            let for_class = if odd != swaps[lane] { 0 } else { wide(dropped) };
            rank[lane] = P::truncated((wide(packed[lane]) & wide(from_dropped)) + for_class);
        }
        *ranks = rank;
        for lane in 0..64 {
            values[lane] = T::truncated(wide(packed[lane]) + wide(rank[lane]));
        }
    }
}
