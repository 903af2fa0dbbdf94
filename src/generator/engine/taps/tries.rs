//! The sequential step where the far taps leave few values free: try each in turn against the near
//! taps.
//!
//! ```text
//! for each heap of a batch:
//!     for each value that the far taps leave free, ascending:
//!         compare it with what the latest values give under the near taps, a vector at a time
//!         if none gives it, it is the heap's candidate
//! ```
//!
//! Bound by the wait for the latest value to reach the cache, and by the branch after each try.

use fearless_simd::{prelude::*, u8x64, u16x32};
use fearless_simd_macros::simd;

use super::pages::PAGE_BATCH_HEAPS;
use crate::generator::vector::{Platform, kernel, load};

/// Offsets in one vector of near taps.
const TAPS_PER_VECTOR: usize = 32;
/// The xor of an offset that has no tap. It takes any value out of the range of candidates.
const NO_TAP: u16 = 1 << 15;

/// Near taps, laid out like the values that they read.
#[derive(Default)]
pub struct TapVectors(Vec<TapVector>);

#[derive(Clone, Copy)]
struct TapVector {
    /// The offset of lane 0. Those of the other lanes count down from it.
    farthest: usize,
    xors: [u16; TAPS_PER_VECTOR],
}

impl TapVectors {
    /// Takes pairs of an offset and an xor.
    pub fn new(taps: impl IntoIterator<Item = (usize, u16)>) -> Self {
        let mut taps: Vec<_> = taps.into_iter().collect();
        taps.sort_unstable();
        taps.dedup();
        let mut vectors: Vec<TapVector> = Vec::new();
        for (offset, xor) in taps {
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
                }),
            }
        }
        // The nearest come last, so that the others need not wait for the latest value.
        vectors.reverse();
        Self(vectors)
    }

    /// How far back the vectors read.
    pub fn reach(&self) -> usize {
        self.0.first().map_or(0, |vector| vector.farthest)
    }

    #[inline(always)]
    fn give<S: Simd>(&self, simd: S, before: &[u16], value: u16) -> bool {
        let mut least = u16x32::splat(simd, u16::MAX);
        for vector in &self.0 {
            let sources: u16x32<S> = load(simd, before, before.len() - vector.farthest);
            least = least.min(sources ^ (u16x32::from_slice(simd, &vector.xors) ^ value));
        }
        least.simd_eq(0).any_true()
    }
}

/// The values that the far taps leave free for each heap of a batch.
#[derive(Default)]
pub struct FreeValues {
    /// Bit `k` of a heap's byte in plane `j` says that `8 * j + k` is free.
    planes: Vec<[u8; PAGE_BATCH_HEAPS]>,
    /// For each plane and one more, each heap's first plane from there on that has a free value.
    next_open: Vec<[u8; PAGE_BATCH_HEAPS]>,
}

impl FreeValues {
    /// `marks` has planes of options, `stride` bytes apart, each of which ends with the batch. An
    /// option of one heap is also an option of each heap that lies one of the `echoes` after it.
    pub fn fill(&mut self, platform: Platform, marks: &[u8], stride: usize, echoes: &[usize]) {
        let planes = marks.len() / stride;
        debug_assert!(planes < 256);
        self.planes.resize(planes, [0; PAGE_BATCH_HEAPS]);
        self.next_open.resize(planes + 1, [planes as u8; PAGE_BATCH_HEAPS]);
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
    for lane in (0..PAGE_BATCH_HEAPS).step_by(64) {
        let mut next_open = u8x64::splat(simd, free.planes.len() as u8);
        for (plane, marks) in marks.chunks_exact(stride).enumerate().rev() {
            let mut options = u8x64::splat(simd, 0);
            for echo in echoes {
                options |=
                    load::<S, u8x64<S>>(simd, marks, stride - PAGE_BATCH_HEAPS + lane - echo);
            }
            next_open = options.simd_eq(u8::MAX).select(next_open, u8x64::splat(simd, plane as u8));
            (!options).store_slice(&mut free.planes[plane][lane..lane + 64]);
            next_open.store_slice(&mut free.next_open[plane][lane..lane + 64]);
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
    for lane in 0..PAGE_BATCH_HEAPS {
        let before = &values[..start + lane];
        values[start + lane] = match first_survivor(simd, near, free, before, lane) {
            Some(value) => value,
            None => exact(before),
        };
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
