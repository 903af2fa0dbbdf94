//! Clearing the heaps that some probe hits. A probe is a plane of bits, shifted by an offset.
//!
//! Shifting by whole bytes is an unaligned load, and shifting by bits costs four times as much. So
//! probes that need the same bit shifts are first joined as they lie in memory, and then shifted
//! together. Bound by those loads: one for each vector and probe.

use fearless_simd::{prelude::*, u8x64, u64x8};
use fearless_simd_macros::simd;

use crate::generator::vector::{Platform, kernel, load};

/// The heaps of a batch. They stay in registers while every probe is applied.
pub const PROBE_BATCH_HEAPS: usize = 2048;
const VECTORS: usize = PROBE_BATCH_HEAPS / 512;

/// Probes that are applied with the same bit shifts.
#[derive(Clone, Debug)]
pub struct ProbeBundle {
    /// Bit `s` says that heap `n` is hit where a probe has bit `n - s`.
    pub shifts: u64,
    /// For each probe, the byte of the planes that has its bit 0. A word before it is read too.
    pub starts: Vec<u32>,
}

/// Clears the bits of `open`, a multiple of [`PROBE_BATCH_HEAPS`] long, that the bundle hits.
/// `hits` is working space.
pub fn clear_hits(
    platform: Platform,
    open: &mut [u64],
    planes: &[u8],
    bundle: &ProbeBundle,
    hits: &mut Vec<u64>,
) {
    debug_assert!((64 * open.len()).is_multiple_of(PROBE_BATCH_HEAPS));
    hits.resize(open.len() + 1, 0);
    kernel!(platform, simd => join_probes(simd, planes, &bundle.starts, hits));
    kernel!(platform, simd => clear_shifted(simd, open, hits, bundle.shifts));
}

/// Writes the or of the probes, from a word before their start.
#[simd]
fn join_probes<S: Simd>(simd: S, planes: &[u8], starts: &[u32], hits: &mut [u64]) {
    let word_before = |&start: &u32| {
        bytemuck::pod_read_unaligned::<u64>(&planes[start as usize - 8..start as usize])
    };
    hits[0] = starts.iter().map(word_before).fold(0, |joined, word| joined | word);
    for (batch, words) in hits[1..].chunks_exact_mut(PROBE_BATCH_HEAPS / 64).enumerate() {
        let planes = &planes[batch * PROBE_BATCH_HEAPS / 8..];
        let mut joined = [u8x64::splat(simd, 0); VECTORS];
        for &start in starts {
            let bytes = &planes[start as usize..start as usize + PROBE_BATCH_HEAPS / 8];
            for (vector, joined) in joined.iter_mut().enumerate() {
                *joined |= load::<S, u8x64<S>>(simd, bytes, 64 * vector);
            }
        }
        for (words, joined) in words.chunks_exact_mut(8).zip(joined) {
            joined.bitcast::<u64x8<S>>().store_slice(words);
        }
    }
}

#[simd]
fn clear_shifted<S: Simd>(simd: S, open: &mut [u64], hits: &[u64], shifts: u64) {
    for (batch, open) in open.as_chunks_mut::<{ PROBE_BATCH_HEAPS / 64 }>().0.iter_mut().enumerate()
    {
        let hits = &hits[batch * PROBE_BATCH_HEAPS / 64..][..=PROBE_BATCH_HEAPS / 64];
        let mut hit = [u64x8::splat(simd, 0); VECTORS];
        let mut rest = shifts;
        while rest != 0 {
            let shift = u64::from(rest.trailing_zeros());
            let [up, down] = [u64x8::splat(simd, shift), u64x8::splat(simd, 63 - shift)];
            for (vector, hit) in hit.iter_mut().enumerate() {
                let [before, words] =
                    [load::<S, u64x8<S>>(simd, hits, 8 * vector), load(simd, hits, 8 * vector + 1)];
                *hit |= words << up | before >> 1 >> down;
            }
            rest &= rest - 1;
        }
        for (open, hit) in open.chunks_exact_mut(8).zip(hit) {
            (u64x8::from_slice(simd, open) & !hit).store_slice(open);
        }
    }
}
