//! What many taps give a batch of heaps, for values of any size.
//!
//! A *page* is 32 values that differ only in their lowest five bits, and has two *halves* of 16.
//! Each page has an array with a byte for each heap. A shuffle looks up a byte's lowest four bits,
//! or gives 0 if its highest bit is set. So with the right tags, one load serves both halves:
//!
//! | The heap's value lies | Its byte | Plus `0x40` |
//! |---|---|---|
//! | in the lower half | `0x4_`: looked up | `0x8_` |
//! | in the upper half | `0xc_` | `0x0_`: looked up |
//! | elsewhere | `0x80` | `0xc0` |
//!
//! The higher bits of a tap's xor then only choose the array to read, and its lower bits the
//! shuffles' tables. Bound by an unaligned load and four shuffles for each tap and page.

use fearless_simd::{prelude::*, u8x16, u8x64, u16x32};
use fearless_simd_macros::simd;

use super::tuning;
use crate::generator::vector::{Platform, kernel, load};

/// The values in a page.
pub const PAGE_VALUES: usize = 32;
pub const HALF_PAGE_VALUES: usize = PAGE_VALUES / 2;
/// The heaps of a batch. They stay in registers while a list of taps is applied.
pub const PAGE_BATCH_HEAPS: usize = 128;
const UPPER_TAG: u8 = 0xc0;
const ELSEWHERE: u8 = 0x80;
const TO_UPPER_HALF: u8 = 0x40;
/// Taps that share their tables, which would otherwise be a third of the loads.
const TAPS_PER_BUNDLE: usize = 4;

/// What some taps give one page: first those whose xor keeps a value in its half, then the others.
pub struct PageTaps([Bundles; 2]);

#[derive(Default)]
struct Bundles {
    full: Vec<Bundle<TAPS_PER_BUNDLE>>,
    singles: Vec<Bundle<1>>,
}

/// Taps whose xors have the same lowest four bits.
struct Bundle<const TAPS: usize> {
    /// For each, where the first heap's source stands in the arrays.
    sources: [u32; TAPS],
    xor: u8,
}

impl PageTaps {
    /// Takes pairs of a source and the lowest five bits of an xor. Taps with close offsets should
    /// come together.
    pub fn new(taps: impl Iterator<Item = (u32, u8)>) -> Self {
        let mut lists: [Bundles; 2] = Default::default();
        let mut waiting: [Vec<u32>; PAGE_VALUES] = Default::default();
        for (source, xor) in taps {
            let alike = &mut waiting[usize::from(xor)];
            alike.push(source);
            if let Ok(sources) = alike[..].try_into() {
                lists[usize::from(xor / 16)].full.push(Bundle { sources, xor: xor % 16 });
                alike.clear();
            }
        }
        for (xor, alike) in (0u8..).zip(waiting) {
            let single = |source| Bundle { sources: [source], xor: xor % 16 };
            lists[usize::from(xor / 16)].singles.extend(alike.into_iter().map(single));
        }
        Self(lists)
    }
}

/// For each xor, the bit that each nibble sets in the two planes of its half.
static TABLES: [[[u8; 16]; 2]; 16] = {
    let mut tables = [[[0; 16]; 2]; 16];
    let mut entry = 0;
    while entry < 16 * 16 {
        let option = (entry / 16) ^ (entry % 16);
        tables[entry / 16][option / 8][entry % 16] = 1 << (option % 8);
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
        let low = first.to_bytes().unzip_low(second.to_bytes());
        let tagged = (low & 16).simd_eq(0).select(low & 15 | lower_tag(simd), low & 15 | UPPER_TAG);
        let pages = (first >> 5).min(255).to_bytes().unzip_low((second >> 5).min(255).to_bytes());
        for (page, array) in arrays.chunks_mut(stride).enumerate() {
            let bytes = pages.simd_eq(page as u8).select(tagged, u8x64::splat(simd, ELSEWHERE));
            bytes.store_slice(&mut array[at..at + 64]);
        }
    }
}

/// Adds what `taps` give to the four `planes` of one page, or to the two of its lower half. They
/// are `stride` bytes long, and end with the `heaps` to mark: a multiple of [`PAGE_BATCH_HEAPS`].
/// Bit `k` of a heap's byte in plane `j` stands for the option `8 * j + k` of the page.
pub fn mark_page(
    platform: Platform,
    taps: &PageTaps,
    arrays: &[u8],
    planes: &mut [u8],
    stride: usize,
    heaps: usize,
) {
    let mut planes = planes.chunks_exact_mut(stride).map(|plane| &mut plane[stride - heaps..]);
    let mut planes: HalfPlanes =
        [(); 2].map(|()| [(); 2].map(|()| planes.next().unwrap_or_default()));
    for bundles in &taps.0 {
        match planes.each_ref().map(|half| !half[0].is_empty()) {
            [true, true] => {
                kernel!(platform, simd => mark::<_, 0, 2>(simd, bundles, arrays, &mut planes))
            }
            [true, _] => {
                kernel!(platform, simd => mark::<_, 0, 1>(simd, bundles, arrays, &mut planes))
            }
            _ => kernel!(platform, simd => mark::<_, 1, 2>(simd, bundles, arrays, &mut planes)),
        }
        planes.reverse();
    }
}

/// For each half that a source may lie in, the two planes that its options go to.
type HalfPlanes<'a> = [[&'a mut [u8]; 2]; 2];

/// Looks up the halves `FIRST..END`.
#[simd]
fn mark<S: Simd, const FIRST: usize, const END: usize>(
    simd: S,
    bundles: &Bundles,
    arrays: &[u8],
    planes: &mut HalfPlanes,
) {
    for tile in bundles.full.chunks(tuning::BUNDLES_PER_TILE) {
        mark_tile::<S, TAPS_PER_BUNDLE, FIRST, END>(simd, tile, arrays, planes);
    }
    if !bundles.singles.is_empty() {
        mark_tile::<S, 1, FIRST, END>(simd, &bundles.singles, arrays, planes);
    }
}

#[inline(always)]
#[expect(clippy::needless_range_loop, reason = "adapters of iterators are not always unrolled")]
fn mark_tile<S: Simd, const TAPS: usize, const FIRST: usize, const END: usize>(
    simd: S,
    tile: &[Bundle<TAPS>],
    arrays: &[u8],
    planes: &mut HalfPlanes,
) {
    // Of each plane. With more, 16 registers would not hold them.
    const VECTORS: usize = 2;
    let len = S::u8s::LEN;
    for at in (0..planes[FIRST][0].len()).step_by(VECTORS * len) {
        let arrays = &arrays[at..];
        let mut sums = [[[S::u8s::splat(simd, 0); VECTORS]; 2]; 2];
        for bundle in tile {
            let [low, high] = &TABLES[usize::from(bundle.xor) % 16];
            let [low, high] = [table(simd, low), table(simd, high)];
            for source in bundle.sources {
                let sources = &arrays[source as usize..source as usize + VECTORS * len];
                for vector in 0..VECTORS {
                    let bytes: S::u8s = load(simd, sources, vector * len);
                    for half in FIRST..END {
                        let bytes = bytes + half as u8 * TO_UPPER_HALF;
                        let bits = match shuffle_gives_zero(simd, ELSEWHERE) {
                            true => [
                                low.swizzle_dyn_within_blocks(bytes),
                                high.swizzle_dyn_within_blocks(bytes),
                            ],
                            false => bits_by_comparing(simd, bytes ^ bundle.xor),
                        };
                        sums[half][0][vector] |= bits[0];
                        sums[half][1][vector] |= bits[1];
                    }
                }
            }
        }
        for half in FIRST..END {
            for (plane, sums) in planes[half].iter_mut().zip(sums[half]) {
                for (bytes, sum) in plane[at..at + VECTORS * len].chunks_exact_mut(len).zip(sums) {
                    (sum | S::u8s::from_slice(simd, bytes)).store_slice(bytes);
                }
            }
        }
    }
}

#[inline(always)]
fn table<S: Simd>(simd: S, entries: &[u8; 16]) -> S::u8s {
    S::u8s::block_splat(u8x16::from_slice(simd, entries))
}

/// Whether a shuffle is one instruction and gives 0 for `index`. `fearless_simd` leaves the latter
/// to the CPU, so it is tried, which the compiler does once and for all.
#[inline(always)]
fn shuffle_gives_zero<S: Simd>(simd: S, index: u8) -> bool {
    let shuffled = S::u8s::splat(simd, 1).swizzle_dyn_within_blocks(S::u8s::splat(simd, index));
    Platform(simd.level()).has_shuffles() && shuffled.simd_eq(0).all_true()
}

/// Where every index from 16 up gives 0, as on Arm and in comparing, the lower half needs no tag.
#[inline(always)]
fn lower_tag<S: Simd>(simd: S) -> u8 {
    let looks_up = shuffle_gives_zero(simd, ELSEWHERE) && !shuffle_gives_zero(simd, TO_UPPER_HALF);
    if looks_up { TO_UPPER_HALF } else { 0 }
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
