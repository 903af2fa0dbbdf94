//! Values turned on their side: one bit for each heap, so that one instruction serves hundreds of
//! heaps.

use fearless_simd::{prelude::*, u8x64, u64x8};
use fearless_simd_macros::simd;

use super::platform::{Platform, kernel, load};
use crate::base::values::Slice;

/// Words in the widest vector.
const VECTOR_WORDS: usize = 8;

/// For each bit of some values, the plane of that bit.
#[derive(Default)]
pub struct BitSlices {
    words: Vec<u64>,
    /// Words in each plane.
    stride: usize,
}

impl BitSlices {
    /// Takes the lowest `bits` of `values`, which are one or two bytes wide and a multiple of 512
    /// long.
    pub fn fill(&mut self, platform: Platform, values: Slice, bits: u32) {
        debug_assert!(
            values.len().is_multiple_of(64 * VECTOR_WORDS) && bits as usize <= 8 * values.width()
        );
        self.stride = values.len() / 64;
        self.words.resize(bits as usize * self.stride, 0);
        write_slices(platform, values, &mut self.words, self.stride);
    }

    fn planes(&self) -> impl Iterator<Item = &[u64]> {
        self.words.chunks_exact(self.stride)
    }

    /// Writes, `stride` words apart, the planes of the values `first`, `first + 1`, ... `first` is
    /// a multiple of 8.
    pub fn equal_to(&self, platform: Platform, first: usize, planes: &mut [u64], stride: usize) {
        for (first, planes) in (first..).step_by(8).zip(planes.chunks_mut(8 * stride)) {
            kernel!(platform, simd => eight_value_planes(simd, self, first, planes, stride));
        }
    }

    /// Writes the plane of the values above `bound`.
    pub fn above(&self, platform: Platform, bound: usize, plane: &mut [u64]) {
        kernel!(platform, simd => plane_above(simd, self, bound, plane));
    }
}

/// Writes, `stride` words apart, the plane of each bit of `values`. They are one or two bytes wide,
/// and fill whole words.
pub fn write_slices(platform: Platform, values: Slice, words: &mut [u64], stride: usize) {
    kernel!(platform, simd => slice_bits(simd, values, words, stride));
}

#[simd]
fn slice_bits<S: Simd>(simd: S, values: Slice, words: &mut [u64], stride: usize) {
    for (bit, plane) in words.chunks_mut(stride).enumerate() {
        let chosen = 1u8 << (bit % 8);
        match values {
            Slice::U8(values) => {
                for (word, values) in plane.iter_mut().zip(values.as_chunks::<64>().0) {
                    *word = (u8x64::from_slice(simd, values) & chosen).simd_eq(chosen).to_bitmask();
                }
            }
            wider => {
                for (word, values) in plane.iter_mut().zip(wider.bytes().as_chunks::<128>().0) {
                    let [first, second] =
                        [load::<S, u8x64<S>>(simd, values, 0), load(simd, values, 64)];
                    let bytes =
                        if bit < 8 { first.unzip_low(second) } else { first.unzip_high(second) };
                    *word = (bytes & chosen).simd_eq(chosen).to_bitmask();
                }
            }
        }
    }
}

/// The eight share their higher bits, which are compared once.
#[simd]
fn eight_value_planes<S: Simd>(
    simd: S,
    slices: &BitSlices,
    first: usize,
    planes: &mut [u64],
    stride: usize,
) {
    debug_assert!(slices.planes().count() >= 3 && planes.len() == 8 * stride);
    for at in (0..slices.stride).step_by(VECTOR_WORDS) {
        let bit = |bit: usize| load::<S, u64x8<S>>(simd, &slices.words, bit * slices.stride + at);
        let mut higher_match = u64x8::splat(simd, u64::MAX);
        for (index, plane) in slices.planes().enumerate().skip(3) {
            higher_match &=
                load::<S, u64x8<S>>(simd, plane, at) ^ all_ones_unless(first >> index & 1 == 1);
        }
        let [ones, twos, fours] = [bit(0), bit(1), bit(2)];
        for low in 0..8 {
            let low_match = (ones ^ all_ones_unless(low & 1 != 0))
                & (twos ^ all_ones_unless(low & 2 != 0))
                & (fours ^ all_ones_unless(low & 4 != 0));
            (low_match & higher_match)
                .store_slice(&mut planes[low * stride + at..][..VECTOR_WORDS]);
        }
    }
}

#[inline(always)]
fn all_ones_unless(condition: bool) -> u64 {
    u64::from(condition).wrapping_sub(1)
}

/// From the lowest bit up: a higher bit that differs from the bound's overrules what the lower ones
/// said.
#[simd]
fn plane_above<S: Simd>(_: S, slices: &BitSlices, bound: usize, above: &mut [u64]) {
    above.fill(0);
    for (bit, plane) in slices.planes().enumerate() {
        let pairs = above.iter_mut().zip(plane);
        match bound >> bit & 1 {
            0 => pairs.for_each(|(above, bits)| *above |= bits),
            _ => pairs.for_each(|(above, bits)| *above &= bits),
        }
    }
}

/// Appends the places of the bits that are set in `plane`, which is a multiple of 512 bits long.
pub fn list_ones(platform: Platform, plane: &[u64], places: &mut Vec<u32>) {
    kernel!(platform, simd => ones_of_sparse_plane(simd, plane, places));
}

#[simd]
fn ones_of_sparse_plane<S: Simd>(simd: S, plane: &[u64], places: &mut Vec<u32>) {
    for (first, words) in (0..).step_by(4096).zip(plane.chunks(64)) {
        // One test for 64 words, so that an empty stretch costs no branch of its own.
        let mut nonzero = 0u64;
        for (index, vector) in words.as_chunks::<VECTOR_WORDS>().0.iter().enumerate() {
            nonzero |= (!u64x8::from_slice(simd, vector).simd_eq(0)).to_bitmask()
                << (VECTOR_WORDS * index);
        }
        while nonzero != 0 {
            let index = nonzero.trailing_zeros();
            let mut word = words[index as usize];
            while word != 0 {
                places.push(first + 64 * index + word.trailing_zeros());
                word &= word - 1;
            }
            nonzero &= nonzero - 1;
        }
    }
}
