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
const CLOSE: usize = 5;
/// Heaps between two shifts of the vectors. Each has its own copy of the rows, so loads stay aligned.
const PHASES: usize = 4;
/// A row for each tracked value, and one for whatever lies above them.
const ROWS: usize = 33;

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
    /// In phase `j`, offset `d > CLOSE` is at `j + d - CLOSE`.
    beyond: [[[u32; GROUP]; PHASES]; ROWS],
    close: [[u32; ROWS]; CLOSE],
}

impl Rows {
    fn new(taps: &[Tap]) -> Box<Self> {
        let mut rows = Box::new(Self { beyond: [[[u32::MAX; GROUP]; PHASES]; ROWS], close: [[u32::MAX; ROWS]; CLOSE] });
        for (value, tap) in (0..ROWS).flat_map(|value| taps.iter().map(move |tap| (value, tap))) {
            let free = all_but(value as u8 ^ tap.xor);
            match tap.offset {
                ..=CLOSE => rows.close[tap.offset - 1][value] &= free,
                offset => (0..PHASES).for_each(|phase| rows.beyond[value][phase][phase + offset - CLOSE] &= free),
            }
        }
        rows
    }
}

fn all_but(value: u8) -> u32 {
    !1u32.checked_shl(value.into()).unwrap_or(0)
}

impl NearTaps {
    pub fn new(mut taps: Vec<Tap>, pairs: usize) -> Self {
        // The nearest tap comes last, so that the others need not wait for it.
        taps.reverse();
        let rows = (pairs <= NARROW_PAIRS).then(|| Rows::new(&taps));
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
    near: &NearTaps,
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

    /// The free values of each heap of a group, as far as the far and middle taps go.
    #[inline(always)]
    fn gather_words<S: Simd>(&self, simd: S, values: &[u8], group: usize) -> [u32; GROUP] {
        let mut planes = [Plane::EMPTY; 4];
        match self.far_planes(group) {
            [a, b, c, d] => planes = [*a, *b, *c, *d],
            [a, b] => planes[..2].copy_from_slice(&[*a, *b]),
            _ => {}
        }
        match self.pairs {
            1 => gather_pairs::<S, 1, false>(simd, self.middle.list(), values, group, 0, &mut planes),
            _ => gather_pairs::<S, NARROW_PAIRS, false>(simd, self.middle.list(), values, group, 0, &mut planes),
        }
        let mut free = [0; GROUP];
        for (words, options) in free.chunks_exact_mut(16).zip(words_by_heap(simd, &planes)) {
            (!options & (u32::MAX >> (32 - 16 * self.pairs))).store_slice(words);
        }
        free
    }

    /// With `DIRECT`, a tap of offset 1 has xor 0, which keeps a load out of the critical path.
    #[inline(always)]
    fn narrow<S: Simd, const DIRECT: bool>(&self, simd: S, rows: &Rows, values: &mut [u8]) {
        let mut group = self.start;
        while group < values.len() {
            let mut pushed = [u32::MAX; CLOSE + GROUP];
            for tap in self.near {
                for (free, &value) in pushed.iter_mut().zip(&values[group - tap.offset..group]) {
                    *free &= all_but(value ^ tap.xor);
                }
            }
            group = simd.vectorize(
                #[inline(always)]
                || self.push_rows::<S, DIRECT>(simd, rows, values, group, &pushed),
            );
            if group < values.len() {
                let gathered = self.gather_words(simd, values, group);
                self.pull_group(values, group, &gathered);
                group += GROUP;
            }
        }
    }

    /// Goes on from `first` until a group holds an untracked value, and returns where that group starts.
    #[inline(always)]
    fn push_rows<S: Simd, const DIRECT: bool>(
        &self,
        simd: S,
        rows: &Rows,
        values: &mut [u8],
        first: usize,
        pushed: &[u32; CLOSE + GROUP],
    ) -> usize {
        let mut close: [u32; CLOSE] = std::array::from_fn(|heap| pushed[heap]);
        let all_free = u32x16::splat(simd, u32::MAX);
        let mut beyond = [all_free; 4];
        for (vector, free) in beyond.iter_mut().enumerate() {
            *free = load(simd, pushed, CLOSE + 16 * vector);
        }
        let takes_one = std::hint::black_box(if self.near.iter().any(|tap| tap.offset == 1) { u32::MAX } else { 0 });

        for group in (first..values.len()).step_by(GROUP) {
            let gathered = self.gather_words(simd, values, group);
            let values = &mut values[group..group + GROUP];
            let mut any_value = 0;
            for (values, gathered) in
                values.as_chunks_mut::<PHASES>().0.iter_mut().zip(gathered.as_chunks::<PHASES>().0)
            {
                for phase in 0..PHASES {
                    let free = close[0] & gathered[phase];
                    let value = free.trailing_zeros() as usize;
                    values[phase] = value as u8;
                    any_value |= value;
                    close[0] = close[1]
                        & if DIRECT { !(free & free.wrapping_neg() & takes_one) } else { rows.close[0][value] };
                    for offset in 1..CLOSE - 1 {
                        close[offset] = close[offset + 1] & rows.close[offset][value];
                    }
                    close[CLOSE - 1] = beyond[0][phase] & rows.close[CLOSE - 1][value];
                    for (vector, free) in beyond.iter_mut().enumerate() {
                        *free &= load::<S, u32x16<S>>(simd, &rows.beyond[value][phase], 16 * vector);
                    }
                }
                let [a, b, c, d] = beyond;
                beyond =
                    [a.slide::<PHASES>(b), b.slide::<PHASES>(c), c.slide::<PHASES>(d), d.slide::<PHASES>(all_free)];
            }
            if any_value >= ROWS - 1 {
                return group;
            }
        }
        values.len()
    }

    /// Does a group again from its first untracked value, one tap at a time.
    #[cold]
    #[inline(never)]
    fn pull_group(&self, values: &mut [u8], group: usize, gathered: &[u32; GROUP]) {
        let tracked = values[group..group + GROUP].iter().take_while(|&&value| usize::from(value) < ROWS - 1).count();
        for (at, &gathered) in (group..).zip(gathered).skip(tracked) {
            let free = self.near.iter().fold(gathered, |free, tap| free & all_but(values[at - tap.offset] ^ tap.xor));
            values[at] = if free == 0 { (self.exact)(values, at) } else { free.trailing_zeros() as u8 };
        }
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
            for (lane, at) in (group..group + GROUP).enumerate() {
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
