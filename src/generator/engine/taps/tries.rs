//! The sequential step where the far taps leave few values free. The least of those is nearly
//! always the candidate, so only the heaps that are in doubt go one by one.
//!
//! ```text
//! for all heaps of a batch at once:
//!     guess the least value that the far taps leave free
//!     a heap is in doubt if a near tap gives its guess, supposing that the other guesses are right
//! for each heap in doubt, ascending:
//!     try its free values in turn against the near taps
//!     the later heaps whose guess the new value gives are in doubt too
//! ```
//!
//! So every source of a heap that is never in doubt has been compared with its guess. Bound by the
//! latency of the heaps in doubt: one in 25 for 0.6, and one in 6 for 4.3244.

use fearless_simd::{prelude::*, u8x64, u16x32};
use fearless_simd_macros::simd;

use super::pages::PAGE_BATCH_HEAPS;
use super::tuning;
use crate::generator::vector::{Platform, kernel, load};

/// Offsets in one vector of near taps.
const TAPS_PER_VECTOR: usize = 32;
/// The xor of an offset that has no tap. It takes any value out of the range of candidates.
const NO_TAP: u16 = 1 << 15;

/// Near taps, laid out like the values that they read.
#[derive(Default)]
pub struct TapVectors {
    list: Vec<(usize, u16)>,
    vectors: Vec<TapVector>,
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct TapVector {
    xors: [u16; TAPS_PER_VECTOR],
    /// The same by ascending offset: like the heaps that read one value.
    mirrored: [u16; TAPS_PER_VECTOR],
    /// The offset of lane 0 of `xors`. Those of the other lanes count down from it.
    farthest: usize,
}

impl TapVectors {
    /// Takes pairs of an offset and an xor.
    pub fn new(taps: impl IntoIterator<Item = (usize, u16)>) -> Self {
        let mut taps: Vec<_> = taps.into_iter().collect();
        taps.sort_unstable();
        taps.dedup();
        let mut vectors: Vec<TapVector> = Vec::new();
        for &(offset, xor) in &taps {
            let farthest = offset.next_multiple_of(TAPS_PER_VECTOR);
            let lane = farthest - offset;
            // Taps that share an offset go to vectors that lie on top of each other.
            let mut stacked =
                vectors.iter_mut().rev().take_while(|vector| vector.farthest == farthest);
            match stacked.find(|vector| vector.xors[lane] == NO_TAP) {
                Some(vector) => vector.xors[lane] = xor,
                None => vectors.push(TapVector {
                    farthest,
                    xors: std::array::from_fn(|at| if at == lane { xor } else { NO_TAP }),
                    mirrored: [NO_TAP; TAPS_PER_VECTOR],
                }),
            }
        }
        for vector in &mut vectors {
            vector.mirrored = vector.xors;
            vector.mirrored.reverse();
        }
        Self { list: taps, vectors }
    }

    /// How far back the vectors read.
    pub fn reach(&self) -> usize {
        self.vectors.last().map_or(0, |vector| vector.farthest)
    }

    #[inline(always)]
    fn give<S: Simd>(&self, simd: S, before: &[u16], value: u16) -> bool {
        let mut least = u16x32::splat(simd, u16::MAX);
        for vector in &self.vectors {
            let sources: u16x32<S> = load(simd, before, before.len() - vector.farthest);
            least = least.min(sources ^ (u16x32::from_slice(simd, &vector.xors) ^ value));
        }
        least.simd_eq(0).any_true()
    }

    /// The heaps of the batch that ends `values` whose value a tap gives them.
    #[inline(always)]
    fn contradicted<S: Simd>(&self, simd: S, values: &[u16]) -> u128 {
        const VECTORS: usize = PAGE_BATCH_HEAPS / TAPS_PER_VECTOR;
        let start = values.len() - PAGE_BATCH_HEAPS;
        let mut least = [u16x32::splat(simd, u16::MAX); VECTORS];
        let mut own = least;
        for (vector, own) in own.iter_mut().enumerate() {
            *own = load(simd, values, start + vector * TAPS_PER_VECTOR);
        }
        for &(offset, xor) in &self.list {
            let sources = &values[start - offset..][..PAGE_BATCH_HEAPS];
            for (vector, least) in least.iter_mut().enumerate() {
                let sources: u16x32<S> = load(simd, sources, vector * TAPS_PER_VECTOR);
                *least = least.min(sources ^ xor ^ own[vector]);
            }
        }
        let mut heaps = 0;
        for (vector, least) in least.into_iter().enumerate() {
            heaps |= u128::from(least.simd_eq(0).to_bitmask()) << (vector * TAPS_PER_VECTOR);
        }
        heaps
    }

    /// Which of the heaps after one worth `value` it gives their `guesses`.
    #[inline(always)]
    fn contradicted_by<S: Simd>(&self, simd: S, value: u16, guesses: &[u16]) -> u128 {
        let mut heaps = 0;
        for vector in self.vectors.iter().take_while(|vector| vector.farthest <= PAGE_BATCH_HEAPS) {
            let first = vector.farthest - TAPS_PER_VECTOR;
            let options = u16x32::from_slice(simd, &vector.mirrored) ^ value;
            let equal = options.simd_eq(load::<S, u16x32<S>>(simd, guesses, first));
            heaps |= u128::from(equal.to_bitmask()) << first;
        }
        heaps
    }
}

/// The values that the far taps leave free for each heap of a batch.
#[derive(Default)]
pub struct FreeValues {
    /// Bit `k` of a heap's byte in plane `j` says that `8 * j + k` is free.
    planes: Vec<[u8; PAGE_BATCH_HEAPS]>,
    /// For each plane and one more, each heap's first plane from there on that has a free value.
    next_open: Vec<[u8; PAGE_BATCH_HEAPS]>,
    /// Each heap's least free value, and then as many of padding.
    guesses: Vec<u16>,
    /// The heaps that have none.
    unguessed: u128,
}

impl FreeValues {
    /// `marks` has planes of options, `stride` bytes apart, each of which ends with the batch. An
    /// option of one heap is also an option of each heap that lies one of the `echoes` after it.
    pub fn fill(&mut self, platform: Platform, marks: &[u8], stride: usize, echoes: &[usize]) {
        let planes = marks.len() / stride;
        debug_assert!(planes < 256);
        self.planes.resize(planes, [0; PAGE_BATCH_HEAPS]);
        self.next_open.resize(planes + 1, [planes as u8; PAGE_BATCH_HEAPS]);
        self.guesses.resize(2 * PAGE_BATCH_HEAPS, 0);
        kernel!(platform, simd => collect_free(simd, self, marks, stride, echoes));
    }
}

#[simd]
fn collect_free<S: Simd>(
    simd: S,
    free: &mut FreeValues,
    marks: &[u8],
    stride: usize,
    echoes: &[usize],
) {
    free.unguessed = 0;
    for lane in (0..PAGE_BATCH_HEAPS).step_by(64) {
        let mut first_options = u8x64::splat(simd, u8::MAX);
        let mut next_open = u8x64::splat(simd, free.planes.len() as u8);
        for (plane, marks) in marks.chunks_exact(stride).enumerate().rev() {
            let mut options = u8x64::splat(simd, 0);
            for echo in echoes {
                options |=
                    load::<S, u8x64<S>>(simd, marks, stride - PAGE_BATCH_HEAPS + lane - echo);
            }
            let is_full = options.simd_eq(u8::MAX);
            next_open = is_full.select(next_open, u8x64::splat(simd, plane as u8));
            first_options = is_full.select(first_options, options);
            (!options).store_slice(&mut free.planes[plane][lane..lane + 64]);
            next_open.store_slice(&mut free.next_open[plane][lane..lane + 64]);
        }
        free.unguessed |= u128::from(first_options.simd_eq(u8::MAX).to_bitmask()) << lane;
        // The lowest bit that is clear, and then its place.
        let bit = !first_options & (first_options + 1);
        let mut place = u8x64::splat(simd, 0);
        for (bits, weight) in [(0xaa, 1), (0xcc, 2), (0xf0, 4)] {
            place = (bit & bits).simd_eq(0).select(place, place + weight);
        }
        let guesses = &mut free.guesses[lane..lane + 64];
        for ((guess, plane), place) in guesses.iter_mut().zip(*next_open).zip(*place) {
            *guess = 8 * u16::from(plane) + u16::from(place);
        }
    }
}

/// Fills the last [`PAGE_BATCH_HEAPS`] of `values`. `exact` gives the value after a slice of them,
/// where no tracked value is free.
pub fn try_free_values(
    platform: Platform,
    near: &TapVectors,
    free: &FreeValues,
    values: &mut [u16],
    exact: &dyn Fn(&[u16]) -> u16,
) {
    kernel!(platform, simd => try_batch(simd, near, free, values, exact));
}

#[simd]
fn try_batch<S: Simd>(
    simd: S,
    near: &TapVectors,
    free: &FreeValues,
    values: &mut [u16],
    exact: &dyn Fn(&[u16]) -> u16,
) {
    let start = values.len() - PAGE_BATCH_HEAPS;
    values[start..].copy_from_slice(&free.guesses[..PAGE_BATCH_HEAPS]);
    let mut in_doubt = near.contradicted(simd, values) | free.unguessed;
    let tries_all = in_doubt.count_ones() > tuning::MOST_HEAPS_IN_DOUBT;
    if tries_all {
        in_doubt = u128::MAX;
    }
    while in_doubt != 0 {
        let lane = in_doubt.trailing_zeros() as usize;
        let before = &values[..start + lane];
        let value = match first_survivor(simd, near, free, before, lane) {
            Some(value) => value,
            None => exact(before),
        };
        values[start + lane] = value;
        in_doubt &= in_doubt - 1;
        if !tries_all {
            in_doubt |= near.contradicted_by(simd, value, &free.guesses[lane + 1..]) << lane << 1;
        }
    }
}

#[inline(always)]
fn first_survivor<S: Simd>(
    simd: S,
    near: &TapVectors,
    free: &FreeValues,
    before: &[u16],
    lane: usize,
) -> Option<u16> {
    let mut plane = usize::from(free.next_open[0][lane]);
    let mut bits = free.planes.get(plane)?[lane];
    loop {
        let value = 8 * plane as u16 + bits.trailing_zeros() as u16;
        if !near.give(simd, before, value) {
            return Some(value);
        }
        bits &= bits - 1;
        if bits == 0 {
            plane = usize::from(free.next_open[plane + 1][lane]);
            bits = free.planes.get(plane)?[lane];
        }
    }
}
