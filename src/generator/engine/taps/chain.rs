//! The sequential step: add each heap's near taps to what was gathered, and take the mex.
//!
//! Bound by latency, since a value is needed for the very next heap. There are two ways to apply
//! the near taps. *Pushing* strikes each new value's options from the heaps after it, and serves
//! only the lowest values: see [`super::rows`]. *Pulling* goes through the taps of one heap.
//!
//! | Values tracked | Loop | A heap |
//! |---|---|---|
//! | 16 or 32 | [`Block::narrow`] | is pushed to. If that leaves nothing free, the rest of its group is pulled. |
//! | more | [`Block::wide`] | is pushed to for 64 values, if there are enough near taps, and else pulls |

use fearless_simd::{prelude::*, u8x64, u16x32, u32x16, u64x4, u64x8};
use fearless_simd_macros::simd;

use super::gather::gather_pairs;
use super::rows::{
    AHEAD, HalfRows, Halves, LongRows, Longs, Pusher, UNTRACKED, WordRows, Words, all_but,
};
use super::{GROUP, Plane, Tap, Taps};
use crate::generator::vector::{Platform, kernel};

/// Up to this many pairs of planes, a heap's options fit one word.
pub const NARROW_PAIRS: usize = 2;
/// With more pairs, pulling this many taps costs more than pushing a row.
const PUSHED_FROM: usize = 12;
/// Pushing gained nothing in games where two heaps in five had to pull as well.
const MOST_HIGH_SHARE: f64 = 0.25;

/// Gives the exact value of `values[at]` from the values before it.
type Exact<'a> = &'a (dyn Fn(&[u8], usize) -> u8 + Sync);

/// Taps with offsets below [`GROUP`].
pub struct NearTaps {
    taps: Vec<Tap>,
    pairs: usize,
    rows: Rows,
}

enum Rows {
    Halves(Box<HalfRows>),
    Words(Box<WordRows>),
    Longs(LongRows),
    None,
}

impl NearTaps {
    /// `high_share` is the expected share of values from 64 up. It only chooses the method.
    pub fn new(mut taps: Vec<Tap>, pairs: usize, high_share: f64) -> Self {
        // The nearest tap comes last, so that the others need not wait for it.
        taps.reverse();
        let rows = match pairs {
            1 => Rows::Halves(HalfRows::new(&taps)),
            NARROW_PAIRS => Rows::Words(WordRows::new(&taps)),
            _ if taps.len() >= PUSHED_FROM && high_share < MOST_HIGH_SHARE => {
                Rows::Longs(LongRows::new(&taps))
            }
            _ => Rows::None,
        };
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
        Rows::Halves(rows) => {
            kernel!(platform, simd => block.narrow::<_, Halves<_>>(simd, rows, values))
        }
        Rows::Words(rows) => {
            kernel!(platform, simd => block.narrow::<_, Words<_>>(simd, rows, values))
        }
        Rows::Longs(rows) => kernel!(platform, simd => block.wide(simd, Some(rows), values)),
        Rows::None => kernel!(platform, simd => block.wide(simd, None, values)),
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

    /// What the far and middle taps give a group. `PLANES` is twice `PAIRS`.
    #[inline(always)]
    fn gather<S: Simd, const PAIRS: usize, const PLANES: usize>(
        &self,
        simd: S,
        values: &[u8],
        group: usize,
    ) -> [Plane; PLANES] {
        let mut planes = self.far_planes(group).try_into().unwrap_or([Plane::EMPTY; PLANES]);
        gather_pairs::<S, PAIRS, false>(simd, self.middle.list(), values, group, 0, &mut planes);
        planes
    }

    #[simd]
    fn narrow<S: Simd, P: Pusher<S, Word: Word>>(
        &self,
        simd: S,
        rows: &P::Rows,
        values: &mut [u8],
    ) {
        let is_direct = self.near.iter().all(|tap| tap.offset > 1 || tap.xor == 0);
        let mut group = self.start;
        while group < values.len() {
            let mut pushed = [u32::MAX; AHEAD];
            for tap in self.near {
                for (free, &value) in pushed.iter_mut().zip(&values[group - tap.offset..group]) {
                    *free &= all_but(value ^ tap.xor);
                }
            }
            group = match is_direct {
                true => simd.vectorize(
                    #[inline(always)]
                    || self.push_rows::<S, P, true>(simd, rows, values, group, &pushed),
                ),
                false => simd.vectorize(
                    #[inline(always)]
                    || self.push_rows::<S, P, false>(simd, rows, values, group, &pushed),
                ),
            };
            if group < values.len() {
                let gathered = P::Word::gathered(simd, self, values, group);
                self.pull_group(values, group, &gathered.map(Into::into));
                group += GROUP;
            }
        }
    }

    /// Goes on from `first` until a group holds an untracked value, and returns where that group
    /// starts.
    #[inline(always)]
    fn push_rows<S: Simd, P: Pusher<S, Word: Word>, const DIRECT: bool>(
        &self,
        simd: S,
        rows: &P::Rows,
        values: &mut [u8],
        first: usize,
        pushed: &[u32; AHEAD],
    ) -> usize {
        let mut pusher = P::new(simd, pushed);
        let takes_one = std::hint::black_box(if self.near.iter().any(|tap| tap.offset == 1) {
            u32::MAX
        } else {
            0
        });
        for group in (first..values.len()).step_by(GROUP) {
            let gathered = P::Word::gathered(simd, self, values, group);
            if pusher.push_group::<DIRECT>(
                simd,
                rows,
                takes_one,
                &gathered,
                &mut values[group..group + GROUP],
            ) >= UNTRACKED
            {
                return group;
            }
        }
        values.len()
    }

    /// Does a group again from its first untracked value, one tap at a time.
    #[cold]
    #[inline(never)]
    fn pull_group(&self, values: &mut [u8], group: usize, gathered: &[u32; GROUP]) {
        let tracked = values[group..group + GROUP]
            .iter()
            .take_while(|&&value| usize::from(value) < UNTRACKED)
            .count();
        for (at, &gathered) in (group..).zip(gathered).skip(tracked) {
            let free = self
                .near
                .iter()
                .fold(gathered, |free, tap| free & all_but(values[at - tap.offset] ^ tap.xor));
            values[at] =
                if free == 0 { (self.exact)(values, at) } else { free.trailing_zeros() as u8 };
        }
    }

    #[simd]
    fn wide<S: Simd>(&self, simd: S, rows: Option<&LongRows>, values: &mut [u8]) {
        let mut planes = [Plane::EMPTY; 32];
        let mut gathered = [[0u64; GROUP]; 4];
        let near: Vec<[u8; 2]> =
            self.near.iter().map(|tap| [(GROUP - tap.offset) as u8, tap.xor]).collect();
        let mut pusher = None;
        if let Some(rows) = rows {
            pusher.insert(Longs::new(simd, rows)).push_group(
                simd,
                #[inline(always)]
                |lane, _| values[self.start - GROUP + lane],
            );
        }
        for group in (self.start..values.len()).step_by(GROUP) {
            match self.far_planes(group) {
                [] => planes[..2 * self.pairs].fill(Plane::EMPTY),
                far => planes[..far.len()].copy_from_slice(far),
            }
            self.middle.add_to(simd, values, group, &mut planes[..2 * self.pairs]);
            for (words, planes) in
                gathered.iter_mut().zip(planes.chunks_exact(8)).take(self.pairs.div_ceil(4))
            {
                let halves = words_by_heap(simd, &planes[..4])
                    .into_iter()
                    .zip(words_by_heap(simd, &planes[4..]));
                for (words, (low, high)) in words.chunks_exact_mut(16).zip(halves) {
                    let (first, second) = low.interleave(high);
                    first.bitcast::<u64x8<S>>().store_slice(&mut words[..8]);
                    second.bitcast::<u64x8<S>>().store_slice(&mut words[8..]);
                }
            }
            let Some(pusher) = &mut pusher else {
                for lane in 0..GROUP {
                    values[group + lane] = self.pull(simd, &near, &gathered, values, group + lane);
                }
                continue;
            };
            pusher.push_group(
                simd,
                #[inline(always)]
                |lane, free| {
                    let mex = (free & !gathered[0][lane]).trailing_zeros() as usize;
                    let value = if mex < 64.min(16 * self.pairs) {
                        mex as u8
                    } else {
                        self.pull(simd, &near, &gathered, values, group + lane)
                    };
                    values[group + lane] = value;
                    value
                },
            );
        }
    }

    /// The value of `values[at]`. `near` has each tap's place among the values before it, and its
    /// xor.
    #[inline(always)]
    fn pull<S: Simd>(
        &self,
        simd: S,
        near: &[[u8; 2]],
        gathered: &[[u64; GROUP]; 4],
        values: &[u8],
        at: usize,
    ) -> u8 {
        let latest = &values[at - GROUP..at];
        let lane = (at - self.start) % GROUP;
        let mut options = u64x4::splat(simd, 0);
        for &[place, xor] in near {
            options |= u64x4::simd_from(
                simd,
                ONE_HOT.0[usize::from(latest[usize::from(place) % GROUP] ^ xor)],
            );
        }
        let mut mex = 0;
        for word in (0..4).rev() {
            let ones = (options[word] | gathered[word][lane]).trailing_ones() as usize;
            mex = ones + std::hint::select_unpredictable(ones == 64, mex, 0);
        }
        if mex < 16 * self.pairs { mex as u8 } else { (self.exact)(values, at) }
    }
}

/// A set of tracked values.
trait Word: Copy + Into<u32> {
    /// The free values of each heap of a group, as far as the far and middle taps go.
    fn gathered<S: Simd>(simd: S, block: &Block, values: &[u8], group: usize) -> [Self; GROUP];
}

impl Word for u16 {
    #[inline(always)]
    fn gathered<S: Simd>(simd: S, block: &Block, values: &[u8], group: usize) -> [u16; GROUP] {
        let [low, high] = block.gather::<S, 1, 2>(simd, values, group);
        let (first, second) = u8x64::simd_from(simd, low.0).interleave(high.0);
        let mut free = [0; GROUP];
        (!first.bitcast::<u16x32<S>>()).store_slice(&mut free[..32]);
        (!second.bitcast::<u16x32<S>>()).store_slice(&mut free[32..]);
        free
    }
}

impl Word for u32 {
    #[inline(always)]
    fn gathered<S: Simd>(simd: S, block: &Block, values: &[u8], group: usize) -> [u32; GROUP] {
        let planes = block.gather::<S, 2, 4>(simd, values, group);
        let mut free = [0; GROUP];
        for (words, options) in free.chunks_exact_mut(16).zip(words_by_heap(simd, &planes)) {
            (!options).store_slice(words);
        }
        free
    }
}

#[repr(align(32))]
struct OneHot([[u64; 4]; 256]);

static ONE_HOT: OneHot = {
    let mut sets = [[0; 4]; 256];
    let mut value = 0;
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
