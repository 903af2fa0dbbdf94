//! Bit planes: one bit for each heap, so that one instruction serves hundreds of heaps.
//!
//! Bound by unaligned loads: one for each vector when the shift is whole bytes, else two.

use fearless_simd::{dispatch, prelude::*, u8x64, u64x8};

use super::{Platform, load};

/// The heaps that are cleared together. More would share each probe's overhead, but wait longer
/// for the last lane.
pub const LANES: usize = 1024;
const VECTORS: usize = LANES / 512;

/// A bit for each of [`LANES`] heaps.
pub type Lanes = [u64; LANES / 64];

/// Bytes turned on their side: for each [`LANES`] of them, the eight planes of their bits.
#[derive(Default)]
pub struct BitSlices(Vec<[Lanes; 8]>);

impl BitSlices {
    /// `bytes` must be a whole number of blocks.
    pub fn fill(&mut self, platform: Platform, bytes: &[u8]) {
        self.0.resize(bytes.len() / LANES, Default::default());
        dispatch!(platform.0, simd => slice_bits(simd, bytes, &mut self.0));
    }

    pub fn blocks(&self) -> &[[Lanes; 8]] {
        &self.0
    }
}

#[inline(always)]
fn slice_bits<S: Simd>(simd: S, bytes: &[u8], blocks: &mut [[Lanes; 8]]) {
    for (bytes, block) in bytes.chunks_exact(LANES).zip(blocks) {
        for word in 0..LANES / 64 {
            let bytes: u8x64<S> = load(simd, bytes, 64 * word);
            for (bit, plane) in block.iter_mut().enumerate() {
                plane[word] = (bytes & (1 << bit)).simd_eq(1 << bit).to_bitmask();
            }
        }
    }
}

/// Writes, `stride` bytes apart, the planes of the bytes that equal `first`, `first + 1`, ...
pub fn value_planes(platform: Platform, slices: &BitSlices, first: usize, planes: &mut [u8], stride: usize) {
    #[inline(always)]
    fn fill<S: Simd>(simd: S, slices: &BitSlices, value: usize, plane: &mut [u8]) {
        let flips: [u64; 8] = std::array::from_fn(|bit| (value as u64 >> bit & 1).wrapping_sub(1));
        for (block, plane) in slices.0.iter().zip(plane.chunks_exact_mut(LANES / 8)) {
            for vector in 0..VECTORS {
                let mut equal = u64x8::splat(simd, u64::MAX);
                for (bits, &flip) in block.iter().zip(&flips) {
                    equal &= load::<S, u64x8<S>>(simd, bits, 8 * vector) ^ flip;
                }
                equal.to_bytes().store_slice(&mut plane[64 * vector..64 * (vector + 1)]);
            }
        }
    }
    for (value, plane) in (first..).zip(planes.chunks_exact_mut(stride)) {
        dispatch!(platform.0, simd => fill(simd, slices, value, plane));
    }
}

#[inline(always)]
fn above<S: Simd>(simd: S, block: &[Lanes; 8], bound: usize) -> [u64x8<S>; VECTORS] {
    let mut above = [u64x8::splat(simd, 0); VECTORS];
    for (bit, bits) in block.iter().enumerate() {
        let clear_in_bound = (bound as u64 >> bit & 1).wrapping_sub(1);
        for (vector, above) in above.iter_mut().enumerate() {
            let bits: u64x8<S> = load(simd, bits, 8 * vector);
            *above = (*above & bits) | ((*above | bits) & clear_in_bound);
        }
    }
    above
}

/// The 512 bits of `plane` from bit `at`. It reads one byte more.
#[inline(always)]
fn shifted<S: Simd>(simd: S, plane: &[u8], at: usize) -> u64x8<S> {
    let (bytes, shift) = (&plane[at / 8..at / 8 + 65], at as u32 % 8);
    let low: u64x8<S> = load::<S, u8x64<S>>(simd, bytes, 0).bitcast();
    let high: u64x8<S> = load::<S, u8x64<S>>(simd, bytes, 1).bitcast();
    low >> shift | high << (8 - shift)
}

/// Finds the first block, from `first` on, in which some byte above `bound` is hit by no probe, and
/// returns it with those lanes. A probe is the bit of `planes` that lines up with the first lane of
/// block 0. Those in `aligned` are multiples of 8.
pub fn lanes_above(
    platform: Platform,
    (slices, bound): (&BitSlices, usize),
    first: usize,
    planes: &[u8],
    (aligned, unaligned): (&[u32], &[u32]),
) -> Option<(usize, Lanes)> {
    dispatch!(platform.0, simd => first_open_block(simd, slices, bound, first, planes, aligned, unaligned))
}

#[inline(always)]
fn first_open_block<S: Simd>(
    simd: S,
    slices: &BitSlices,
    bound: usize,
    first: usize,
    planes: &[u8],
    aligned: &[u32],
    unaligned: &[u32],
) -> Option<(usize, Lanes)> {
    /// Probes between two tests for the end, whose branch is hard to predict.
    const BURST: usize = 16;
    'blocks: for (index, block) in slices.0.iter().enumerate().skip(first) {
        let planes = &planes[index * LANES / 8..];
        let mut open = above(simd, block, bound);
        for burst in aligned.chunks(BURST) {
            if is_empty(open) {
                continue 'blocks;
            }
            for &probe in burst {
                let bytes = &planes[probe as usize / 8..probe as usize / 8 + LANES / 8];
                for (vector, open) in open.iter_mut().enumerate() {
                    *open &= !load::<S, u8x64<S>>(simd, bytes, 64 * vector).bitcast::<u64x8<S>>();
                }
            }
        }
        for burst in unaligned.chunks(BURST / 2) {
            if is_empty(open) {
                continue 'blocks;
            }
            for &probe in burst {
                for (vector, open) in open.iter_mut().enumerate() {
                    *open &= !shifted(simd, planes, probe as usize + 512 * vector);
                }
            }
        }
        if !is_empty(open) {
            let mut lanes = Lanes::default();
            for (words, open) in lanes.chunks_exact_mut(8).zip(open) {
                open.store_slice(words);
            }
            return Some((index, lanes));
        }
    }
    None
}

#[inline(always)]
fn is_empty<S: Simd>(lanes: [u64x8<S>; VECTORS]) -> bool {
    let mut any = lanes[0];
    for &more in &lanes[1..] {
        any |= more;
    }
    any.simd_eq(0).all_true()
}

/// Clears the lanes that are set in `planes` from bit `at` on, and counts those that remain.
pub fn clear_lanes(platform: Platform, lanes: &mut Lanes, planes: &[u8], at: usize) -> u32 {
    #[inline(always)]
    fn clear<S: Simd>(simd: S, lanes: &mut Lanes, planes: &[u8], at: usize) -> u32 {
        for (vector, words) in lanes.chunks_exact_mut(8).enumerate() {
            (u64x8::from_slice(simd, words) & !shifted(simd, planes, at + 512 * vector)).store_slice(words);
        }
        lanes.iter().map(|word| word.count_ones()).sum()
    }
    dispatch!(platform.0, simd => clear(simd, lanes, planes, at))
}

/// Ors into `target` the bits of `plane` from `at - offset` on, for each offset.
pub fn or_shifted(platform: Platform, target: &mut [u64; 64], plane: &[u8], at: usize, offsets: &[usize]) {
    #[inline(always)]
    fn or_all<S: Simd>(simd: S, target: &mut [u64; 64], plane: &[u8], at: usize, offsets: &[usize]) {
        let mut sums = [u64x8::splat(simd, 0); 8];
        for offset in offsets {
            let (first, bit) = ((at - offset) / 8, (at - offset) % 8);
            let plane = &plane[first..first + 513];
            for (vector, sum) in sums.iter_mut().enumerate() {
                *sum |= shifted(simd, plane, bit + 512 * vector);
            }
        }
        for (words, sum) in target.chunks_exact_mut(8).zip(sums) {
            (sum | u64x8::from_slice(simd, words)).store_slice(words);
        }
    }
    dispatch!(platform.0, simd => or_all(simd, target, plane, at, offsets));
}
