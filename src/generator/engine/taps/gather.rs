//! What a list of taps gives 64 heaps at once, as one-hot byte planes.
//!
//! Bound by vector operations: about eight for each tap, and three more for each 16 values tracked.
//! A value's low nibble is looked up as a bit in two planes, and its high nibble chooses the pair.

use fearless_simd::{prelude::*, u8x16};
use fearless_simd_macros::simd;

use super::tuning;
use crate::generator::vector::{Platform, kernel, load};

/// The heaps of a batch, where values are bytes.
pub const BYTE_BATCH_HEAPS: usize = 64;
/// Up to this many pairs of planes, a heap's options fit one word.
pub const NARROW_PAIRS: usize = 2;
/// Stands for a heap that gives no option.
pub const ABSENT: u8 = u8::MAX;

/// Heap n has an option worth `value(n - offset) ^ xor`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Tap<V = u8> {
    pub offset: usize,
    pub xor: V,
}

/// In plane `j` of a batch, bit `k` of a heap's byte says that it has an option worth `8 * j + k`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(align(64))]
pub struct Plane(pub [u8; BYTE_BATCH_HEAPS]);

impl Plane {
    pub const EMPTY: Self = Self([0; BYTE_BATCH_HEAPS]);
}

impl Default for Plane {
    fn default() -> Self {
        Self::EMPTY
    }
}

/// Taps by ascending offset, and how many values to track.
pub struct Taps {
    list: Vec<Tap>,
    pairs: usize,
    plain: bool,
}

impl Taps {
    /// Tracks the values below `16 * pairs`, with at most 15 pairs.
    pub fn new(list: Vec<Tap>, pairs: usize) -> Self {
        Self { plain: list.iter().all(|tap| tap.xor == 0), list, pairs }
    }

    pub fn list(&self) -> &[Tap] {
        &self.list
    }

    pub fn reach(&self) -> usize {
        self.list.last().map_or(0, |tap| tap.offset)
    }

    /// Planes for each batch.
    pub fn planes(&self) -> usize {
        2 * self.pairs
    }
}

/// Adds to `planes` for consecutive batches, the first of which would stand at `source[at]`. Taps
/// that reach before the start of `source` give nothing. The highest tracked value may be marked
/// though no tap gives it, which only sends a heap the way of the untracked ones.
pub fn gather(platform: Platform, taps: &Taps, source: &[u8], at: usize, planes: &mut [Plane]) {
    kernel!(platform, simd => gather_tiles(simd, taps, source, at, planes));
}

#[simd]
fn gather_tiles<S: Simd>(simd: S, taps: &Taps, source: &[u8], at: usize, planes: &mut [Plane]) {
    let is_simple = taps.plain && taps.pairs == 1 && Platform(simd.level()).has_shuffles();
    for tile in taps.list.chunks(tuning::TAPS_PER_TILE) {
        let mut done = 0;
        if is_simple && tile[tile.len() - 1].offset <= at {
            for planes in planes.as_chunks_mut().0 {
                gather_low_values(simd, tile, source, at + done * BYTE_BATCH_HEAPS, planes);
                done += planes.len() / 2;
            }
        }
        for (at, planes) in
            (at..).step_by(BYTE_BATCH_HEAPS).zip(planes.chunks_exact_mut(taps.planes())).skip(done)
        {
            let whole = if tile[tile.len() - 1].offset <= at {
                tile.len()
            } else {
                tile.partition_point(|tap| tap.offset <= at)
            };
            gather_batch(simd, &tile[..whole], taps.plain, source, at, planes);
            for tap in tile[whole..].iter().take_while(|tap| tap.offset < at + BYTE_BATCH_HEAPS) {
                for (lane, &value) in (tap.offset - at..BYTE_BATCH_HEAPS)
                    .zip(source)
                    .filter(|&(_, &value)| value != ABSENT)
                {
                    if let Some(plane) = planes.get_mut(usize::from((value ^ tap.xor) / 8)) {
                        plane.0[lane] |= 1 << ((value ^ tap.xor) % 8);
                    }
                }
            }
        }
    }
}

impl Taps {
    /// Adds the taps to one batch's planes. None may reach before the start of `source`.
    #[inline(always)]
    pub(super) fn add_to<S: Simd>(&self, simd: S, source: &[u8], at: usize, planes: &mut [Plane]) {
        gather_batch(simd, &self.list, self.plain, source, at, planes);
    }
}

/// Makes as few passes over the taps as the registers allow.
#[inline(always)]
fn gather_batch<S: Simd>(
    simd: S,
    taps: &[Tap],
    plain: bool,
    source: &[u8],
    at: usize,
    planes: &mut [Plane],
) {
    let most_pairs = if S::u8s::LEN == 64 { 8 } else { 4 };
    let pairs = planes.len() / 2;
    let pairs_per_pass = pairs.div_ceil(pairs.div_ceil(most_pairs));
    for (first_pair, planes) in
        (0..).step_by(pairs_per_pass).zip(planes.chunks_mut(2 * pairs_per_pass))
    {
        macro_rules! pass {
            ($($pairs:literal)*) => {
                match planes.len() / 2 {
                    $($pairs if $pairs <= most_pairs => simd.vectorize(
                        #[inline(always)]
                        || match plain {
                            true => gather_pairs::<S, $pairs, true>(
                                simd, taps, source, at, first_pair, planes,
                            ),
                            false => gather_pairs::<S, $pairs, false>(
                                simd, taps, source, at, first_pair, planes,
                            ),
                        },
                    ),)*
                    _ => unreachable!("a pass has at most {most_pairs} pairs"),
                }
            };
        }
        pass!(1 2 3 4 5 6 7 8);
    }
}

const LOW_BITS: [[u8; 16]; 2] = [
    [1, 2, 4, 8, 16, 32, 64, 128, 0, 0, 0, 0, 0, 0, 0, 0],
    [0, 0, 0, 0, 0, 0, 0, 0, 1, 2, 4, 8, 16, 32, 64, 128],
];

/// With `PLAIN`, every xor is 0.
#[inline(always)]
pub(super) fn gather_pairs<S: Simd, const PAIRS: usize, const PLAIN: bool>(
    simd: S,
    taps: &[Tap],
    source: &[u8],
    at: usize,
    first_pair: usize,
    planes: &mut [Plane],
) {
    let shuffles = Platform(simd.level()).has_shuffles();
    let zero = S::u8s::splat(simd, 0);
    let low_bits = [table(simd, LOW_BITS[0]), table(simd, LOW_BITS[1])];
    let mut is_pair = [zero; PAIRS];
    for (pair, is_pair) in is_pair.iter_mut().enumerate() {
        *is_pair = table(simd, (0xff_u128 << (8 * (first_pair + pair))).to_le_bytes());
    }
    for lane in (0..BYTE_BATCH_HEAPS).step_by(S::u8s::LEN) {
        let mut sums = [[zero; 2]; PAIRS];

        for tap in taps {
            let values: S::u8s = load(simd, source, at + lane - tap.offset);
            // An absent value has the high nibble 15, which is never tracked.
            let options = if PLAIN {
                values
            } else {
                values.simd_eq(ABSENT).select(values, values ^ tap.xor)
            };
            let (low, high) = (options & 15, options >> 4);
            let bits = if shuffles {
                [
                    low_bits[0].swizzle_dyn_within_blocks(low),
                    low_bits[1].swizzle_dyn_within_blocks(low),
                ]
            } else {
                low_bits_by_comparing(simd, low)
            };
            for (pair, sums) in sums.iter_mut().enumerate() {
                let chosen = if shuffles {
                    is_pair[pair].swizzle_dyn_within_blocks(high)
                } else {
                    high.simd_eq((first_pair + pair) as u8).select(!zero, zero)
                };
                sums[0] |= bits[0] & chosen;
                sums[1] |= bits[1] & chosen;
            }
        }
        add_sums::<S>(simd, sums.as_flattened(), planes, lane);
    }
}

/// Four batches at once, for xors of 0 and one pair of planes. Larger values count as 15.
#[inline(always)]
fn gather_low_values<S: Simd>(
    simd: S,
    taps: &[Tap],
    source: &[u8],
    at: usize,
    planes: &mut [Plane; 8],
) {
    let low_bits = [table(simd, LOW_BITS[0]), table(simd, LOW_BITS[1])];
    for lane in (0..BYTE_BATCH_HEAPS).step_by(S::u8s::LEN) {
        let mut sums = [[S::u8s::splat(simd, 0); 2]; 4];
        // Two taps at a time share a three-way or. An odd one is applied twice.
        for two in taps.chunks(2) {
            let reached =
                |tap: &Tap| &source[at + lane - tap.offset..][..3 * BYTE_BATCH_HEAPS + S::u8s::LEN];
            let (first, second) = (reached(&two[0]), reached(&two[two.len() - 1]));
            for (batch, sums) in sums.iter_mut().enumerate() {
                let first = load::<S, S::u8s>(simd, first, batch * BYTE_BATCH_HEAPS).min(15);
                let second = load::<S, S::u8s>(simd, second, batch * BYTE_BATCH_HEAPS).min(15);
                for (sum, bits) in sums.iter_mut().zip(low_bits) {
                    *sum |= bits.swizzle_dyn_within_blocks(first)
                        | bits.swizzle_dyn_within_blocks(second);
                }
            }
        }
        add_sums::<S>(simd, sums.as_flattened(), planes, lane);
    }
}

#[inline(always)]
fn add_sums<S: Simd>(simd: S, sums: &[S::u8s], planes: &mut [Plane], lane: usize) {
    for (plane, &sum) in planes[..sums.len()].iter_mut().zip(sums) {
        (sum | load::<S, S::u8s>(simd, &plane.0, lane))
            .store_slice(&mut plane.0[lane..lane + S::u8s::LEN]);
    }
}

#[inline(always)]
fn table<S: Simd>(simd: S, entries: [u8; 16]) -> S::u8s {
    S::u8s::block_splat(u8x16::simd_from(simd, entries))
}

#[inline(always)]
fn low_bits_by_comparing<S: Simd>(simd: S, nibble: S::u8s) -> [S::u8s; 2] {
    let bit = (nibble & 1) + 1;
    let bit = (nibble & 2).simd_eq(0).select(bit, bit << 2);
    let bit = (nibble & 4).simd_eq(0).select(bit, bit << 4);
    let lower = (nibble & 8).simd_eq(0).select(bit, S::u8s::splat(simd, 0));
    [lower, bit ^ lower]
}
