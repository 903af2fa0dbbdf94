//! The sequential step for the lowest 16, 32 or 64 values, so that those free for a heap fit one
//! word.
//!
//! ```text
//! free[0..64] = the values that earlier heaps have left free for this heap and the next 63
//! for each heap:
//!     value = the lowest bit of free[0] that the longer taps leave free too
//!     for each offset d from 1 to 63:  free[d - 1] = free[d] & row[value][d]
//! ```
//!
//! A value's *row* is worked out beforehand: at each offset it has every bit but those of the
//! options that the taps give there. The three types below are this one loop, for words of 16, 32
//! and 64 bits. They add two things.
//!
//! - **Close and beyond.** The first few words of `free` are in scalar registers, and the others in
//!   vectors. A round trip through a vector takes longer than a heap may, and this keeps it off the
//!   path from one heap to the next.
//! - **Phases.** The vectors are shifted only once in four heaps, by four words. In between they
//!   stand still, and each phase has its own copy of the rows, one word further on. For words of 64
//!   bits the copies would leave L1, and unaligned loads cost more than a shift for each heap.
//!
//! Bound by the latency of looking up a row, and nearly as much by the instructions issued.

use fearless_simd::{prelude::*, u16x32, u32x16, u64x8};

use super::gather::{BYTE_BATCH_HEAPS, Tap};
use crate::generator::vector::load;

/// Heaps between two shifts of the vectors.
const PHASES: usize = 4;
/// What a heap with no free value comes out as.
pub const UNTRACKED: usize = 32;
/// A row for each tracked value, and one for whatever lies above them.
const ROWS: usize = UNTRACKED + 1;
/// The most heaps that a [`Pusher`] holds.
pub const AHEAD: usize = BYTE_BATCH_HEAPS + 2 * PHASES;

pub fn all_but(value: u8) -> u32 {
    !1u32.checked_shl(value.into()).unwrap_or(0)
}

/// Each value with each tap: the value, the tap's offset, and what stays free there.
fn entries(taps: &[Tap]) -> impl Iterator<Item = (usize, usize, u32)> {
    (0..ROWS).flat_map(move |value| {
        taps.iter().map(move |tap| (value, tap.offset, all_but(value as u8 ^ tap.xor)))
    })
}

/// Holds the values that earlier heaps have left free for the heaps ahead.
pub trait Pusher<S: Simd> {
    type Rows;
    type Word;

    fn new(simd: S, free: &[u32; AHEAD]) -> Self;

    /// Fills a batch, given what the longer taps leave free, and returns the bitwise or of its
    /// values. Those after an [`UNTRACKED`] one mean nothing.
    ///
    /// With `DIRECT`, a tap of offset 1 has xor 0, and `takes_one` is all ones if there is one.
    /// That keeps the look-up out of the path from one heap to the next.
    fn push_batch<const DIRECT: bool>(
        &mut self,
        simd: S,
        rows: &Self::Rows,
        takes_one: u32,
        gathered: &[Self::Word; BYTE_BATCH_HEAPS],
        values: &mut [u8],
    ) -> usize;
}

/// Offsets that [`Words`] serves from scalar registers.
const CLOSE: usize = 5;

#[repr(align(64))]
pub struct WordRows {
    /// In phase `j`, offset `d > CLOSE` is at `j + d - CLOSE`.
    beyond: [[[u32; BYTE_BATCH_HEAPS]; PHASES]; ROWS],
    close: [[u32; ROWS]; CLOSE],
}

impl WordRows {
    pub fn new(taps: &[Tap]) -> Box<Self> {
        let mut rows = Box::new(Self {
            beyond: [[[u32::MAX; BYTE_BATCH_HEAPS]; PHASES]; ROWS],
            close: [[u32::MAX; ROWS]; CLOSE],
        });
        for (value, offset, free) in entries(taps) {
            match offset {
                ..=CLOSE => rows.close[offset - 1][value] &= free,
                _ => (0..PHASES)
                    .for_each(|phase| rows.beyond[value][phase][phase + offset - CLOSE] &= free),
            }
        }
        rows
    }
}

/// 32 values.
pub struct Words<S: Simd> {
    close: [u32; CLOSE],
    beyond: [u32x16<S>; 4],
}

impl<S: Simd> Pusher<S> for Words<S> {
    type Rows = WordRows;
    type Word = u32;

    #[inline(always)]
    fn new(simd: S, free: &[u32; AHEAD]) -> Self {
        let mut beyond = [u32x16::splat(simd, 0); 4];
        for (vector, words) in beyond.iter_mut().enumerate() {
            *words = load(simd, free, CLOSE + 16 * vector);
        }
        Self { close: std::array::from_fn(|heap| free[heap]), beyond }
    }

    #[inline(always)]
    fn push_batch<const DIRECT: bool>(
        &mut self,
        simd: S,
        rows: &WordRows,
        takes_one: u32,
        gathered: &[u32; BYTE_BATCH_HEAPS],
        values: &mut [u8],
    ) -> usize {
        let Self { close, beyond } = self;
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
                    & if DIRECT {
                        !(free & free.wrapping_neg() & takes_one)
                    } else {
                        rows.close[0][value]
                    };
                for offset in 1..CLOSE - 1 {
                    close[offset] = close[offset + 1] & rows.close[offset][value];
                }
                close[CLOSE - 1] = beyond[0][phase] & rows.close[CLOSE - 1][value];
                for (vector, free) in beyond.iter_mut().enumerate() {
                    *free &= load::<S, u32x16<S>>(simd, &rows.beyond[value][phase], 16 * vector);
                }
            }
            let ([a, b, c, d], all_free) = (*beyond, u32x16::splat(simd, u32::MAX));
            *beyond = [
                a.slide::<PHASES>(b),
                b.slide::<PHASES>(c),
                c.slide::<PHASES>(d),
                d.slide::<PHASES>(all_free),
            ];
        }
        any_value
    }
}

/// In phase `j`, offset `d` is lane `j + d`: the first eight lanes in `close`, the others in
/// `beyond`.
#[repr(align(64))]
pub struct HalfRows {
    beyond: [[[u16; BYTE_BATCH_HEAPS]; ROWS]; PHASES],
    close: [[[u64; ROWS]; 2]; PHASES],
}

impl HalfRows {
    pub fn new(taps: &[Tap]) -> Box<Self> {
        let mut rows = Box::new(Self {
            beyond: [[[u16::MAX; BYTE_BATCH_HEAPS]; ROWS]; PHASES],
            close: [[[u64::MAX; ROWS]; 2]; PHASES],
        });
        for (value, offset, free) in entries(taps) {
            for (phase, lane) in (0..PHASES).zip(offset..) {
                match lane.checked_sub(2 * PHASES) {
                    Some(lane) => rows.beyond[phase][value][lane] &= free as u16,
                    None => {
                        rows.close[phase][lane / PHASES][value] &=
                            !(u64::from(!free as u16) << (16 * (lane % PHASES)));
                    }
                }
            }
        }
        rows
    }
}

/// 16 values, so that four heaps share a scalar register, and half the vectors do.
pub struct Halves<S: Simd> {
    /// The next heap's own word.
    next: u32,
    close: [u64; 2],
    beyond: [u16x32<S>; 2],
}

impl<S: Simd> Pusher<S> for Halves<S> {
    type Rows = HalfRows;
    type Word = u16;

    #[inline(always)]
    fn new(simd: S, free: &[u32; AHEAD]) -> Self {
        let halves = free.map(|free| free as u16);
        Self {
            next: free[0],
            close: [0, PHASES].map(|lane| {
                bytemuck::pod_read_unaligned(bytemuck::cast_slice(&halves[lane..][..PHASES]))
            }),
            beyond: [load(simd, &halves, 2 * PHASES), load(simd, &halves, 2 * PHASES + 32)],
        }
    }

    #[inline(always)]
    fn push_batch<const DIRECT: bool>(
        &mut self,
        simd: S,
        rows: &HalfRows,
        takes_one: u32,
        gathered: &[u16; BYTE_BATCH_HEAPS],
        values: &mut [u8],
    ) -> usize {
        let Self { next, close, beyond } = self;
        let mut any_value = 0;
        for (values, gathered) in
            values.as_chunks_mut::<PHASES>().0.iter_mut().zip(gathered.as_chunks::<PHASES>().0)
        {
            for phase in 0..PHASES {
                let free = *next & u32::from(gathered[phase]);
                let value = free.trailing_zeros() as usize;
                values[phase] = value as u8;
                any_value |= value;
                let before = *close;
                close[0] &= rows.close[phase][0][value];
                close[1] &= rows.close[phase][1][value];
                let following = |close: [u64; 2]| {
                    (close[(phase + 1) / PHASES] >> (16 * ((phase + 1) % PHASES))) as u32
                };
                *next = match DIRECT {
                    true => following(before) & !(free & free.wrapping_neg() & takes_one),
                    false => following(*close),
                };
                for (vector, free) in beyond.iter_mut().enumerate() {
                    *free &= load::<S, u16x32<S>>(simd, &rows.beyond[phase][value], 32 * vector);
                }
            }
            let [a, b] = [beyond[0].bitcast::<u64x8<S>>(), beyond[1].bitcast()];
            *close = [close[1], a[0]];
            *beyond =
                [a.slide::<1>(b).bitcast(), b.slide::<1>(u64x8::splat(simd, u64::MAX)).bitcast()];
        }
        any_value
    }
}

/// Offset `d > CLOSE` is at `d - CLOSE`.
#[derive(Clone)]
#[repr(align(64))]
struct LongRow([u64; BYTE_BATCH_HEAPS]);

pub struct LongRows {
    /// The last row serves all larger values, which no xor brings below 64.
    beyond: Vec<LongRow>,
    /// For every byte, so that a value is an index as it stands.
    close: Box<[[u64; 256]; CLOSE]>,
}

impl LongRows {
    pub fn new(taps: &[Tap]) -> Self {
        let values = taps
            .iter()
            .fold(64, |values, tap| (usize::from(tap.xor) + 1).next_power_of_two().max(values));
        let mut beyond = vec![LongRow([u64::MAX; _]); values + 1];
        let mut close = Box::new([[u64::MAX; _]; _]);
        for (tap, option) in taps.iter().flat_map(|tap| (0..64).map(move |option| (tap, option))) {
            let value = usize::from(option ^ tap.xor);
            match tap.offset {
                ..=CLOSE => close[tap.offset - 1][value] &= !(1 << option),
                offset => beyond[value].0[offset - CLOSE] &= !(1 << option),
            }
        }
        Self { beyond, close }
    }
}

/// The lowest 64 of any number of values.
pub struct Longs<'a, S: Simd> {
    rows: &'a LongRows,
    close: [u64; CLOSE],
    beyond: [u64x8<S>; 8],
}

impl<'a, S: Simd> Longs<'a, S> {
    #[inline(always)]
    pub fn new(simd: S, rows: &'a LongRows) -> Self {
        Self { rows, close: [u64::MAX; CLOSE], beyond: [u64x8::splat(simd, u64::MAX); 8] }
    }

    /// Pushes the value that `choose` gives each heap of a batch, from its place and what is free
    /// for it.
    #[inline(always)]
    pub fn push_batch(&mut self, simd: S, mut choose: impl FnMut(usize, u64) -> u8) {
        let Self { rows, close, beyond } = self;
        for first in (0..BYTE_BATCH_HEAPS).step_by(4) {
            // Written out, since the compiler would not unroll a loop around `choose`.
            macro_rules! heaps {
                ($($lane:literal)*) => {$(
                    let value = usize::from(choose(first + $lane, close[0]));
                    for offset in 0..CLOSE - 1 {
                        close[offset] = close[offset + 1] & rows.close[offset][value];
                    }
                    close[CLOSE - 1] = beyond[0][0] & rows.close[CLOSE - 1][value];
                    let row = &rows.beyond[value.min(rows.beyond.len() - 1)];
                    for (vector, free) in beyond.iter_mut().enumerate() {
                        *free &= load::<S, u64x8<S>>(simd, &row.0, 8 * vector);
                    }
                    for vector in 0..7 {
                        beyond[vector] = beyond[vector].slide::<1>(beyond[vector + 1]);
                    }
                    beyond[7] = beyond[7].slide::<1>(u64x8::splat(simd, u64::MAX));
                )*};
            }
            heaps!(0 1 2 3);
        }
    }
}
