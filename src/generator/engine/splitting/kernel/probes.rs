//! Clearing the heaps that some probe hits. A probe is a plane of bits, shifted by an offset.
//!
//! Shifting by whole bytes is an unaligned load, and shifting by bits costs four times as much. So
//! a plane is first shifted by bits, into a few *views*. These stay in the first-level cache while
//! the probes of every rare value read them. Bound by those loads: one for each vector and probe.

use fearless_simd::{prelude::*, u64x8};
use fearless_simd_macros::simd;

use crate::generator::vector::{Platform, kernel, load};

/// The heaps of a batch. Every plane here is a multiple of this long.
pub const PROBE_BATCH_HEAPS: usize = 2048;
const BATCH_WORDS: usize = PROBE_BATCH_HEAPS / 64;

#[derive(Clone, Copy, Debug)]
pub struct Probe {
    /// The plane of open heaps that it clears.
    pub rare: u16,
    pub view: u16,
    /// The byte of that view which has the bit of the first heap.
    pub start: u16,
}

/// Sets bit `n` of `view` where `plane` has bit `n - s`, for some bit `s` of `shifts`. The plane
/// comes with one word before its bit 0.
pub fn make_view(platform: Platform, plane: &[u64], shifts: u64, view: &mut [u64]) {
    kernel!(platform, simd => shift_bits(simd, plane, shifts, view));
}

#[simd]
fn shift_bits<S: Simd>(simd: S, plane: &[u64], shifts: u64, view: &mut [u64]) {
    for (batch, view) in view.as_chunks_mut::<BATCH_WORDS>().0.iter_mut().enumerate() {
        let plane = &plane[batch * BATCH_WORDS..][..=BATCH_WORDS];
        let mut sums = [u64x8::splat(simd, 0); BATCH_WORDS / 8];
        let mut rest = shifts;
        while rest != 0 {
            let shift = u64::from(rest.trailing_zeros());
            let [up, down] = [u64x8::splat(simd, shift), u64x8::splat(simd, 63 - shift)];
            for (vector, sum) in sums.iter_mut().enumerate() {
                let before: u64x8<S> = load(simd, plane, 8 * vector);
                let words: u64x8<S> = load(simd, plane, 8 * vector + 1);
                *sum |= words << up | before >> 1 >> down;
            }
            rest &= rest - 1;
        }
        for (words, sum) in view.chunks_exact_mut(8).zip(sums) {
            sum.store_slice(words);
        }
    }
}

/// Planes of equal length, one after the other.
pub struct Stacked<'a> {
    pub words: &'a mut [u64],
    pub plane_words: usize,
}

impl Stacked<'_> {
    #[inline(always)]
    pub fn plane(&mut self, index: usize) -> &mut [u64] {
        &mut self.words[index * self.plane_words..][..self.plane_words]
    }
}

/// Clears the bits of `open` that `probes` hit. Those of one rare value should come together.
pub fn clear_hits(platform: Platform, probes: &[Probe], views: &Stacked, open: &mut Stacked) {
    kernel!(platform, simd => clear_planes(simd, probes, views, open));
}

#[simd]
fn clear_planes<S: Simd>(simd: S, probes: &[Probe], views: &Stacked, open: &mut Stacked) {
    for probes in probes.chunk_by(|a, b| a.rare == b.rare) {
        let open = open.plane(probes[0].rare.into());
        if S::u8s::LEN == 64 && open.len().is_multiple_of(4 * BATCH_WORDS) {
            clear_plane::<S, 16>(simd, probes, views, open);
        } else if S::u8s::LEN == 64 {
            clear_plane::<S, 4>(simd, probes, views, open);
        } else {
            clear_plane::<S, 8>(simd, probes, views, open);
        }
    }
}

/// `VECTORS` of the heaps stay in registers while every probe is applied.
#[inline(always)]
fn clear_plane<S: Simd, const VECTORS: usize>(
    simd: S,
    probes: &[Probe],
    views: &Stacked,
    open: &mut [u64],
) {
    let len = S::u8s::LEN;
    let bytes: &[u8] = bytemuck::cast_slice(views.words);
    let open: &mut [u8] = bytemuck::cast_slice_mut(open);
    for (pass, open) in open.chunks_exact_mut(VECTORS * len).enumerate() {
        let mut left = [S::u8s::splat(simd, 0); VECTORS];
        for (vector, left) in left.iter_mut().enumerate() {
            *left = load(simd, open, vector * len);
        }
        for probe in probes {
            let start = 8 * views.plane_words * usize::from(probe.view) + usize::from(probe.start);
            let hits = &bytes[start + pass * VECTORS * len..][..VECTORS * len];
            for (vector, left) in left.iter_mut().enumerate() {
                *left &= !load::<S, S::u8s>(simd, hits, vector * len);
            }
        }
        for (open, left) in open.chunks_exact_mut(len).zip(left) {
            left.store_slice(open);
        }
    }
}
