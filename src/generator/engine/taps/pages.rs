//! What many taps give a batch of heaps, for values of any size.
//!
//! A *page* is 16 values that differ only in their lowest four bits. Each page has an array with a
//! byte for each heap: those four bits if the heap's value lies in the page, and else a byte that a
//! shuffle turns into 0. The higher bits of a tap's xor then only choose the array to read, and its
//! lower bits the shuffles' tables. Bound by vector operations: a load, two shuffles and two ors
//! for each tap and page.

use fearless_simd::{prelude::*, u8x16, u8x64, u16x32};
use fearless_simd_macros::simd;

use super::tuning;
use crate::generator::vector::{Platform, kernel, load};

/// The values in a page.
pub const PAGE_VALUES: usize = 16;
/// The heaps of a batch. They stay in registers while a list of taps is applied.
pub const PAGE_BATCH_HEAPS: usize = 128;
/// Stands for a value outside the page.
const ELSEWHERE: u8 = 0x80;
/// Taps that share their tables, which would otherwise be a third of the loads.
const TAPS_PER_BUNDLE: usize = 4;

/// What some taps give one page.
#[derive(Default)]
pub struct PageTaps {
    bundles: Vec<Bundle<TAPS_PER_BUNDLE>>,
    singles: Vec<Bundle<1>>,
}

/// Taps whose xors have the same lowest four bits.
struct Bundle<const TAPS: usize> {
    /// For each, where the first heap's source stands in the arrays.
    sources: [u32; TAPS],
    xor: u8,
}

impl PageTaps {
    /// Takes pairs of a source and the lowest four bits of an xor. Taps with close offsets should
    /// come together.
    pub fn new(taps: impl Iterator<Item = (u32, u8)>) -> Self {
        let mut list = Self::default();
        let mut waiting: [Vec<u32>; PAGE_VALUES] = Default::default();
        for (source, xor) in taps {
            let alike = &mut waiting[usize::from(xor)];
            alike.push(source);
            if let Ok(sources) = alike[..].try_into() {
                list.bundles.push(Bundle { sources, xor });
                alike.clear();
            }
        }
        for (xor, alike) in (0..).zip(waiting) {
            list.singles.extend(alike.into_iter().map(|source| Bundle { sources: [source], xor }));
        }
        list
    }

    pub fn count(&self) -> usize {
        TAPS_PER_BUNDLE * self.bundles.len() + self.singles.len()
    }
}

/// For each xor, the bit that each nibble sets in the lower and in the upper plane of its page.
static TABLES: [[[u8; PAGE_VALUES]; 2]; PAGE_VALUES] = {
    let mut tables = [[[0; PAGE_VALUES]; 2]; PAGE_VALUES];
    let mut entry = 0;
    while entry < PAGE_VALUES * PAGE_VALUES {
        let option = (entry / PAGE_VALUES) ^ (entry % PAGE_VALUES);
        tables[entry / PAGE_VALUES][option / 8][entry % PAGE_VALUES] = 1 << (option % 8);
        entry += 1;
    }
    tables
};

/// Writes the array of each page, `stride` bytes apart, for `values`: a multiple of 64 of them.
pub fn spread_pages(platform: Platform, values: &[u16], arrays: &mut [u8], stride: usize) {
    kernel!(platform, simd => spread(simd, values, arrays, stride));
}

#[simd]
fn spread<S: Simd>(simd: S, values: &[u16], arrays: &mut [u8], stride: usize) {
    debug_assert!(arrays.len().div_ceil(stride) < 256, "page 255 is where absent values go");
    for at in (0..values.len()).step_by(64) {
        let [first, second] = [load::<S, u16x32<S>>(simd, values, at), load(simd, values, at + 32)];
        let nibbles = first.to_bytes().unzip_low(second.to_bytes()) & 15;
        let pages = (first >> 4).min(255).to_bytes().unzip_low((second >> 4).min(255).to_bytes());
        for (page, array) in arrays.chunks_mut(stride).enumerate() {
            let bytes = pages.simd_eq(page as u8).select(nibbles, u8x64::splat(simd, ELSEWHERE));
            bytes.store_slice(&mut array[at..at + 64]);
        }
    }
}

/// Adds what `taps` give to the two planes of one page, which are a multiple of
/// [`PAGE_BATCH_HEAPS`] long. Bit `k` of a heap's byte in plane `j` stands for the option
/// `8 * j + k` of the page.
pub fn mark_page(platform: Platform, taps: &PageTaps, arrays: &[u8], planes: [&mut [u8]; 2]) {
    let [lower, upper] = planes;
    for tile in taps.bundles.chunks(tuning::BUNDLES_PER_TILE) {
        kernel!(platform, simd => mark_batches(simd, tile, arrays, [lower, upper]));
    }
    kernel!(platform, simd => mark_batches(simd, &taps.singles, arrays, [lower, upper]));
}

#[simd]
fn mark_batches<S: Simd, const TAPS: usize>(
    simd: S,
    tile: &[Bundle<TAPS>],
    arrays: &[u8],
    planes: [&mut [u8]; 2],
) {
    let [lower, upper] = planes;
    // Four vectors of each plane stay in registers, where a batch has as many.
    let lanes = PAGE_BATCH_HEAPS.min(4 * S::u8s::LEN);
    for at in (0..lower.len()).step_by(lanes) {
        let planes = [&mut lower[at..at + lanes], &mut upper[at..at + lanes]];
        match lanes / S::u8s::LEN {
            4 => mark_vectors::<S, TAPS, 4>(simd, tile, &arrays[at..], planes),
            _ => mark_vectors::<S, TAPS, 2>(simd, tile, &arrays[at..], planes),
        }
    }
}

#[inline(always)]
fn mark_vectors<S: Simd, const TAPS: usize, const VECTORS: usize>(
    simd: S,
    tile: &[Bundle<TAPS>],
    arrays: &[u8],
    planes: [&mut [u8]; 2],
) {
    let len = S::u8s::LEN;
    let shuffles = shuffles_skip_elsewhere(simd);
    let mut lower_sums = [S::u8s::splat(simd, 0); VECTORS];
    let mut upper_sums = lower_sums;
    for bundle in tile {
        let [lower, upper] = &TABLES[usize::from(bundle.xor) % PAGE_VALUES];
        let [lower, upper] = [table(simd, lower), table(simd, upper)];
        for source in bundle.sources {
            let sources = &arrays[source as usize..source as usize + VECTORS * len];
            for ((sources, lower_sum), upper_sum) in
                sources.chunks_exact(len).zip(&mut lower_sums).zip(&mut upper_sums)
            {
                let nibbles = S::u8s::from_slice(simd, sources);
                let bits = match shuffles {
                    true => [
                        lower.swizzle_dyn_within_blocks(nibbles),
                        upper.swizzle_dyn_within_blocks(nibbles),
                    ],
                    false => bits_by_comparing(simd, nibbles ^ bundle.xor),
                };
                *lower_sum |= bits[0];
                *upper_sum |= bits[1];
            }
        }
    }
    for (plane, sums) in planes.into_iter().zip([lower_sums, upper_sums]) {
        for (bytes, sum) in plane.chunks_exact_mut(len).zip(sums) {
            (sum | S::u8s::from_slice(simd, bytes)).store_slice(bytes);
        }
    }
}

#[inline(always)]
fn table<S: Simd>(simd: S, entries: &[u8; PAGE_VALUES]) -> S::u8s {
    S::u8s::block_splat(u8x16::from_slice(simd, entries))
}

/// Whether a shuffle is one instruction and gives 0 for [`ELSEWHERE`]. `fearless_simd` leaves the
/// latter to the CPU, so it is tried, which the compiler does once and for all.
#[inline(always)]
fn shuffles_skip_elsewhere<S: Simd>(simd: S) -> bool {
    let shuffled = S::u8s::splat(simd, 1).swizzle_dyn_within_blocks(S::u8s::splat(simd, ELSEWHERE));
    Platform(simd.level()).has_shuffles() && shuffled.simd_eq(0).all_true()
}

#[inline(always)]
fn bits_by_comparing<S: Simd>(simd: S, nibbles: S::u8s) -> [S::u8s; 2] {
    let none = S::u8s::splat(simd, 0);
    let bit = (nibbles & 1) + 1;
    let bit = (nibbles & 2).simd_eq(0).select(bit, bit << 2);
    let bit = (nibbles & 4).simd_eq(0).select(bit, bit << 4);
    let plane = nibbles & !7;
    [plane.simd_eq(0).select(bit, none), plane.simd_eq(8).select(bit, none)]
}
