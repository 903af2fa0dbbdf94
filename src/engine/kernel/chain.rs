//! The sequential step: add each heap's near taps to what was gathered, and take the mex.
//!
//! Bound by latency, since a value is needed for the very next heap. With at most 32 values
//! tracked, a heap's options are one word, and each new value pushes a precomputed row of words
//! onto the 63 heaps after it: the closest few in scalar registers, the rest in vectors. With more
//! values, each heap pulls its near taps through a table of one-hot sets.

use fearless_simd::{dispatch, prelude::*, u8x64, u16x32, u32x16, u64x4, u64x8};

use super::gather::gather_pairs;
use super::{GROUP, Plane, Platform, Tap, Taps, load};

/// Up to this many pairs of planes, a heap's options fit one word.
pub const NARROW_PAIRS: usize = 2;
/// Offsets served from scalar registers, enough to hide the round trip through a vector.
const CLOSE: usize = 6;
/// Words in a row: 16 of lead-in for the 16 places of a heap in a vector, and five vectors.
const ROW: usize = 96;
/// The row that is rebuilt for each untracked value.
const SPARE: usize = 32;

/// Gives the exact value of `values[at]` from the values before it.
type Exact<'a> = &'a (dyn Fn(&[u8], usize) -> u8 + Sync);

/// Taps with offsets below [`GROUP`].
pub struct NearTaps {
    taps: Vec<Tap>,
    pairs: usize,
    rows: Option<Box<Rows>>,
}

/// For each value, the values that it leaves free at each offset.
#[repr(align(64))]
struct Rows {
    /// Offset `d > CLOSE` is at `16 + d - CLOSE`.
    beyond: [[u32; ROW]; SPARE + 1],
    close: [[u32; SPARE + 1]; CLOSE],
}

impl Rows {
    fn fill(&mut self, row: usize, value: u8, taps: &[Tap]) {
        self.beyond[row].fill(u32::MAX);
        self.close.iter_mut().for_each(|by_value| by_value[row] = u32::MAX);
        for tap in taps {
            let free = match tap.offset {
                ..=CLOSE => &mut self.close[tap.offset - 1][row],
                offset => &mut self.beyond[row][16 + offset - CLOSE],
            };
            *free &= all_but(value ^ tap.xor);
        }
    }
}

fn all_but(value: u8) -> u32 {
    !1u32.checked_shl(value.into()).unwrap_or(0)
}

impl NearTaps {
    pub fn new(mut taps: Vec<Tap>, pairs: usize) -> Self {
        // The nearest tap comes last, so that the others need not wait for it.
        taps.reverse();
        let rows = (pairs <= NARROW_PAIRS).then(|| {
            let mut rows = Box::new(Rows { beyond: [[0; ROW]; SPARE + 1], close: [[0; SPARE + 1]; CLOSE] });
            (0..SPARE).for_each(|value| rows.fill(value, value as u8, &taps));
            rows
        });
        Self { taps, pairs, rows }
    }

    pub fn taps(&self) -> &[Tap] {
        &self.taps
    }
}

/// Fills `values[start..]`, a whole number of groups. `far` holds their planes, or nothing.
/// The taps must not reach before `values[0]`, and near taps must meet no absent value.
pub fn chain(
    platform: Platform,
    near: &mut NearTaps,
    middle: &Taps,
    far: &[Plane],
    values: &mut [u8],
    start: usize,
    exact: Exact,
) {
    let NearTaps { taps, pairs, rows } = near;
    let block = Block { near: taps, pairs: *pairs, middle, far, start, exact };
    match rows {
        None => dispatch!(platform.0, simd => block.wide(simd, values)),
        Some(rows) if taps.iter().all(|tap| tap.offset > 1 || tap.xor == 0) => {
            dispatch!(platform.0, simd => block.narrow::<_, true>(simd, rows, values));
        }
        Some(rows) => dispatch!(platform.0, simd => block.narrow::<_, false>(simd, rows, values)),
    }
}

struct Block<'a> {
    near: &'a [Tap],
    pairs: usize,
    middle: &'a Taps,
    far: &'a [Plane],
    start: usize,
    exact: Exact<'a>,
}

impl Block<'_> {
    #[inline(always)]
    fn far_planes(&self, at: usize) -> &[Plane] {
        let first = (at - self.start) / GROUP * 2 * self.pairs;
        self.far.get(first..first + 2 * self.pairs).unwrap_or(&[])
    }

    /// With `DIRECT`, a tap of offset 1 has xor 0, which keeps a load out of the critical path.
    #[inline(always)]
    fn narrow<S: Simd, const DIRECT: bool>(&self, simd: S, rows: &mut Rows, values: &mut [u8]) {
        let mut pushed = [u32::MAX; CLOSE + 80];
        for tap in self.near {
            for (free, &value) in pushed.iter_mut().zip(&values[self.start - tap.offset..self.start]) {
                *free &= all_but(value ^ tap.xor);
            }
        }
        let mut close: [u32; CLOSE] = std::array::from_fn(|heap| pushed[heap]);
        let all_free = u32x16::splat(simd, u32::MAX);
        let mut beyond = [all_free; 5];
        for (vector, free) in beyond.iter_mut().enumerate() {
            *free = load(simd, &pushed, CLOSE + 16 * vector);
        }
        let takes_one = if self.near.iter().any(|tap| tap.offset == 1) { u32::MAX } else { 0 };
        let tracked = u32::MAX >> (32 - 16 * self.pairs);

        for group in (self.start..values.len()).step_by(GROUP) {
            let mut planes = [Plane::EMPTY; 4];
            planes.iter_mut().zip(self.far_planes(group)).for_each(|(plane, far)| *plane = *far);
            gather_pairs::<S, NARROW_PAIRS, false>(simd, self.middle.list(), values, group, 0, &mut planes);
            let mut gathered = [[0; 16]; 4];
            for (words, options) in gathered.iter_mut().zip(words_by_heap(simd, &planes)) {
                (!options & tracked).store_slice(words);
            }
            for (at, gathered) in (group..).step_by(16).zip(&gathered) {
                let values = &mut values[..at + 16];
                macro_rules! heaps {
                    ($($lane:literal)*) => {$(
                        let free = close[0] & gathered[$lane];
                        let mut row = free.trailing_zeros() as usize;
                        let mut next = !(free & free.wrapping_neg() & takes_one);
                        values[at + $lane] = row as u8;
                        if free == 0 {
                            self.untracked(rows, values, at + $lane);
                            (row, next) = (SPARE, rows.close[0][SPARE]);
                        }
                        close[0] = close[1] & if DIRECT { next } else { rows.close[0][row] };
                        for offset in 1..CLOSE - 1 {
                            close[offset] = close[offset + 1] & rows.close[offset][row];
                        }
                        close[CLOSE - 1] = beyond[0][$lane] & rows.close[CLOSE - 1][row];
                        for vector in 0..5 {
                            // Skips the vectors that offsets from CLOSE + 1 to 63 do not touch.
                            if 16 * vector + 15 > $lane && 16 * vector + CLOSE < $lane + GROUP {
                                beyond[vector] &= load::<S, u32x16<S>>(simd, &rows.beyond[row], 16 + 16 * vector - $lane);
                            }
                        }
                    )*};
                }
                heaps!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);
                beyond = [beyond[1], beyond[2], beyond[3], beyond[4], all_free];
            }
        }
    }

    #[cold]
    #[inline(never)]
    fn untracked(&self, rows: &mut Rows, values: &mut [u8], at: usize) {
        values[at] = (self.exact)(values, at);
        rows.fill(SPARE, values[at], self.near);
    }

    #[inline(always)]
    fn wide<S: Simd>(&self, simd: S, values: &mut [u8]) {
        let mut planes = [Plane::EMPTY; 32];
        let mut gathered = [[0u64; GROUP]; 4];
        let near: Vec<[u8; 2]> = self.near.iter().map(|tap| [(GROUP - tap.offset) as u8, tap.xor]).collect();
        for group in (self.start..values.len()).step_by(GROUP) {
            match self.far_planes(group) {
                [] => planes[..2 * self.pairs].fill(Plane::EMPTY),
                far => planes[..far.len()].copy_from_slice(far),
            }
            self.middle.add_to(simd, values, group, &mut planes[..2 * self.pairs]);
            for (words, planes) in gathered.iter_mut().zip(planes.chunks_exact(8)).take(self.pairs.div_ceil(4)) {
                let halves = words_by_heap(simd, &planes[..4]).into_iter().zip(words_by_heap(simd, &planes[4..]));
                for (words, (low, high)) in words.chunks_exact_mut(16).zip(halves) {
                    let (first, second) = low.interleave(high);
                    first.bitcast::<u64x8<S>>().store_slice(&mut words[..8]);
                    second.bitcast::<u64x8<S>>().store_slice(&mut words[8..]);
                }
            }
            for lane in 0..GROUP {
                let at = group + lane;
                let window = &values[at - GROUP..at];
                let mut options = u64x4::splat(simd, 0);
                for &[place, xor] in &near {
                    options |= u64x4::simd_from(simd, ONE_HOT.0[usize::from(window[usize::from(place) % GROUP] ^ xor)]);
                }
                let mut mex = 0;
                for word in (0..4).rev() {
                    let ones = (options[word] | gathered[word][lane]).trailing_ones() as usize;
                    mex = ones + std::hint::select_unpredictable(ones == 64, mex, 0);
                }
                values[at] = if mex < 16 * self.pairs { mex as u8 } else { (self.exact)(values, at) };
            }
        }
    }
}

#[repr(align(32))]
struct OneHot([[u64; 4]; 256]);

static ONE_HOT: OneHot = {
    let (mut sets, mut value) = ([[0; 4]; 256], 0);
    while value < 256 {
        sets[value][value / 64] = 1 << (value % 64);
        value += 1;
    }
    OneHot(sets)
};

/// Transposes four planes into one word for each heap.
#[inline(always)]
fn words_by_heap<S: Simd>(simd: S, planes: &[Plane]) -> [u32x16<S>; 4] {
    let (low0, low1) = u8x64::simd_from(simd, planes[0].0).interleave(planes[1].0);
    let (high0, high1) = u8x64::simd_from(simd, planes[2].0).interleave(planes[3].0);
    let (a, b) = low0.bitcast::<u16x32<S>>().interleave(high0.bitcast::<u16x32<S>>());
    let (c, d) = low1.bitcast::<u16x32<S>>().interleave(high1.bitcast::<u16x32<S>>());
    [a.bitcast(), b.bitcast(), c.bitcast(), d.bitcast()]
}
