//! The sequential step: add each heap's near taps to what was gathered, and take the mex.
//!
//! Bound by latency, since a value is needed for the very next heap. There are two ways to apply
//! the near taps. *Pushing* strikes each new value's options from the heaps after it, and serves
//! only the lowest values: see [`super::rows`]. *Pulling* goes through the taps of one heap.
//!
//! - With 16 or 32 values tracked, [`ByteChain::narrow`] pushes. If that leaves a heap nothing
//!   free, the rest of its batch is pulled.
//! - With more, [`ByteChain::wide`] pushes the lowest 64 values if there are enough near taps, and
//!   else pulls.

use std::cell::RefCell;

use fearless_simd::{prelude::*, u8x64, u16x32, u32x16, u64x4, u64x8};
use fearless_simd_macros::simd;

use super::echo::{EchoedTaps, Echoes, MOST_ECHOED_PAIRS};
use super::gather::{BYTE_BATCH_HEAPS, NARROW_PAIRS, Plane, Tap, Taps, gather_pairs};
use super::rows::{
    AHEAD, HalfRows, Halves, LongRows, Longs, Pusher, UNTRACKED, WordRows, Words, all_but,
};
use super::tuning;
use crate::generator::vector::{Platform, kernel};

/// Gives the exact value of `values[at]` from the values before it.
type Exact<'a> = &'a (dyn Fn(&[u8], usize) -> u8 + Sync);

/// Taps with offsets below [`BYTE_BATCH_HEAPS`].
pub struct NearTaps {
    taps: Vec<Tap>,
    pairs: usize,
    rows: NearRows,
    /// Longer taps that the chain gathers itself, beside the middle ones.
    echoed: EchoedTaps,
}

enum NearRows {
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
            1 => NearRows::Halves(HalfRows::new(&taps)),
            NARROW_PAIRS => NearRows::Words(WordRows::new(&taps)),
            _ if taps.len() >= tuning::LEAST_PUSHED_TAPS
                && high_share < tuning::MOST_HIGH_SHARE =>
            {
                NearRows::Longs(LongRows::new(&taps))
            }
            _ => NearRows::None,
        };
        Self { taps, pairs, rows, echoed: EchoedTaps::default() }
    }

    /// Takes over those of the ascending `middle` taps that come in twos.
    pub fn take_echoes(&mut self, middle: &mut Vec<Tap>) {
        if self.pairs <= MOST_ECHOED_PAIRS {
            self.echoed = EchoedTaps::take_from(middle);
        }
    }
}

/// Fills `values[start..]`, a whole number of batches. `far` holds their planes, or nothing.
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
    let NearTaps { taps, pairs, rows, echoed } = near;
    let echoes = RefCell::new(Echoes::NONE);
    let chain = ByteChain { near: taps, pairs: *pairs, middle, echoed, echoes, far, start, exact };
    match rows {
        NearRows::Halves(rows) => {
            kernel!(platform, simd => chain.narrow::<_, Halves<_>>(simd, rows, values))
        }
        NearRows::Words(rows) => {
            kernel!(platform, simd => chain.narrow::<_, Words<_>>(simd, rows, values))
        }
        NearRows::Longs(rows) => kernel!(platform, simd => chain.wide(simd, Some(rows), values)),
        NearRows::None => kernel!(platform, simd => chain.wide(simd, None, values)),
    }
}

struct ByteChain<'a> {
    near: &'a [Tap],
    pairs: usize,
    middle: &'a Taps,
    echoed: &'a EchoedTaps,
    echoes: RefCell<Echoes>,
    far: &'a [Plane],
    start: usize,
    exact: Exact<'a>,
}

impl ByteChain<'_> {
    #[inline(always)]
    fn far_planes(&self, at: usize) -> &[Plane] {
        let first = (at - self.start) / BYTE_BATCH_HEAPS * 2 * self.pairs;
        self.far.get(first..first + 2 * self.pairs).unwrap_or(&[])
    }

    /// What the far and middle taps give a batch. `PLANES` is twice `PAIRS`.
    #[inline(always)]
    fn gather<S: Simd, const PAIRS: usize, const PLANES: usize>(
        &self,
        simd: S,
        values: &[u8],
        batch: usize,
    ) -> [Plane; PLANES] {
        let mut planes = self.far_planes(batch).try_into().unwrap_or([Plane::EMPTY; PLANES]);
        gather_pairs::<S, PAIRS, false>(simd, self.middle.list(), values, batch, 0, &mut planes);
        let echoes = &mut self.echoes.borrow_mut();
        self.echoed.add_to::<S, PAIRS, PLANES>(simd, echoes, (values, batch), &mut planes);
        planes
    }

    #[simd]
    fn narrow<S: Simd, P: Pusher<S, Word: FreeSet>>(
        &self,
        simd: S,
        rows: &P::Rows,
        values: &mut [u8],
    ) {
        let is_direct = self.near.iter().all(|tap| tap.offset > 1 || tap.xor == 0);
        let mut batch = self.start;
        while batch < values.len() {
            let mut pushed = [u32::MAX; AHEAD];
            for tap in self.near {
                for (free, &value) in pushed.iter_mut().zip(&values[batch - tap.offset..batch]) {
                    *free &= all_but(value ^ tap.xor);
                }
            }
            batch = match is_direct {
                true => simd.vectorize(
                    #[inline(always)]
                    || self.push_rows::<S, P, true>(simd, rows, values, batch, &pushed),
                ),
                false => simd.vectorize(
                    #[inline(always)]
                    || self.push_rows::<S, P, false>(simd, rows, values, batch, &pushed),
                ),
            };
            if batch < values.len() {
                let gathered = P::Word::gathered(simd, self, values, batch);
                self.pull_batch(values, batch, &gathered.map(Into::into));
                batch += BYTE_BATCH_HEAPS;
            }
        }
    }

    /// Goes on from `first` until a batch holds an untracked value, and returns where that batch
    /// starts.
    #[inline(always)]
    fn push_rows<S: Simd, P: Pusher<S, Word: FreeSet>, const DIRECT: bool>(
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
        for batch in (first..values.len()).step_by(BYTE_BATCH_HEAPS) {
            let gathered = P::Word::gathered(simd, self, values, batch);
            if pusher.push_batch::<DIRECT>(
                simd,
                rows,
                takes_one,
                &gathered,
                &mut values[batch..batch + BYTE_BATCH_HEAPS],
            ) >= UNTRACKED
            {
                return batch;
            }
        }
        values.len()
    }

    /// Does a batch again from its first untracked value, one tap at a time.
    #[cold]
    #[inline(never)]
    fn pull_batch(&self, values: &mut [u8], batch: usize, gathered: &[u32; BYTE_BATCH_HEAPS]) {
        let tracked = values[batch..batch + BYTE_BATCH_HEAPS]
            .iter()
            .take_while(|&&value| usize::from(value) < UNTRACKED)
            .count();
        for (at, &gathered) in (batch..).zip(gathered).skip(tracked) {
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
        let mut gathered = [[0u64; BYTE_BATCH_HEAPS]; 4];
        let near: Vec<[u8; 2]> =
            self.near.iter().map(|tap| [(BYTE_BATCH_HEAPS - tap.offset) as u8, tap.xor]).collect();
        let mut pusher = None;
        if let Some(rows) = rows {
            pusher.insert(Longs::new(simd, rows)).push_batch(
                simd,
                #[inline(always)]
                |lane, _| values[self.start - BYTE_BATCH_HEAPS + lane],
            );
        }
        for batch in (self.start..values.len()).step_by(BYTE_BATCH_HEAPS) {
            const { assert!(MOST_ECHOED_PAIRS == 4, "only `gather` applies the echoed taps") };
            match self.pairs {
                3 => planes[..6].copy_from_slice(&self.gather::<S, 3, 6>(simd, values, batch)),
                4 => planes[..8].copy_from_slice(&self.gather::<S, 4, 8>(simd, values, batch)),
                _ => {
                    match self.far_planes(batch) {
                        [] => planes[..2 * self.pairs].fill(Plane::EMPTY),
                        far => planes[..far.len()].copy_from_slice(far),
                    }
                    self.middle.add_to(simd, values, batch, &mut planes[..2 * self.pairs]);
                }
            }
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
                for lane in 0..BYTE_BATCH_HEAPS {
                    values[batch + lane] = self.pull(simd, &near, &gathered, values, batch + lane);
                }
                continue;
            };
            pusher.push_batch(
                simd,
                #[inline(always)]
                |lane, free| {
                    let mex = (free & !gathered[0][lane]).trailing_zeros() as usize;
                    let value = if mex < 64.min(16 * self.pairs) {
                        mex as u8
                    } else {
                        self.pull(simd, &near, &gathered, values, batch + lane)
                    };
                    values[batch + lane] = value;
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
        gathered: &[[u64; BYTE_BATCH_HEAPS]; 4],
        values: &[u8],
        at: usize,
    ) -> u8 {
        let latest = &values[at - BYTE_BATCH_HEAPS..at];
        let lane = (at - self.start) % BYTE_BATCH_HEAPS;
        let mut options = u64x4::splat(simd, 0);
        for &[place, xor] in near {
            options |= u64x4::simd_from(
                simd,
                ONE_HOT.0[usize::from(latest[usize::from(place) % BYTE_BATCH_HEAPS] ^ xor)],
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
trait FreeSet: Copy + Into<u32> {
    /// The free values of each heap of a batch, as far as the far and middle taps go.
    fn gathered<S: Simd>(
        simd: S,
        chain: &ByteChain,
        values: &[u8],
        batch: usize,
    ) -> [Self; BYTE_BATCH_HEAPS];
}

impl FreeSet for u16 {
    #[inline(always)]
    fn gathered<S: Simd>(
        simd: S,
        chain: &ByteChain,
        values: &[u8],
        batch: usize,
    ) -> [u16; BYTE_BATCH_HEAPS] {
        let [low, high] = chain.gather::<S, 1, 2>(simd, values, batch);
        let (first, second) = u8x64::simd_from(simd, low.0).interleave(high.0);
        let mut free = [0; BYTE_BATCH_HEAPS];
        (!first.bitcast::<u16x32<S>>()).store_slice(&mut free[..32]);
        (!second.bitcast::<u16x32<S>>()).store_slice(&mut free[32..]);
        free
    }
}

impl FreeSet for u32 {
    #[inline(always)]
    fn gathered<S: Simd>(
        simd: S,
        chain: &ByteChain,
        values: &[u8],
        batch: usize,
    ) -> [u32; BYTE_BATCH_HEAPS] {
        let planes = chain.gather::<S, 2, 4>(simd, values, batch);
        let mut free = [0; BYTE_BATCH_HEAPS];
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
