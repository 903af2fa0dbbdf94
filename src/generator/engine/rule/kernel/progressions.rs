//! The options of moves whose parts lie evenly spaced in a table. These are plain loops, which the
//! compiler turns into vector code where the parts lie one or two apart.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd_macros::simd;

use crate::base::values::{Slice, Value, each_width};
use crate::generator::engine::rule::tuning::MOVES_PER_MARKING;
use crate::generator::vector::{Platform, kernel};

/// Places in a table.
#[derive(Clone, Copy, Debug)]
pub struct Progression {
    pub start: usize,
    pub step: isize,
}

impl Progression {
    #[inline(always)]
    pub fn skip(self, count: usize) -> Self {
        Self { start: self.start.wrapping_add_signed(self.step * count as isize), ..self }
    }

    /// The first `count` places, the last first.
    #[inline(always)]
    fn reversed(self, count: usize) -> Self {
        Self { step: -self.step, ..self.skip(count - 1) }
    }
}

/// Sets the mark of each of the `moves`. Its option is the xor of one value of each of the
/// `parts`. The number of `marks` is a power of two above every value.
pub fn mark_progressions(
    platform: Platform,
    values: Slice,
    parts: &[Progression],
    moves: Range<usize>,
    marks: &mut [u8],
) {
    each_width!(Slice, values, values => {
        kernel!(platform, simd => mark_all(simd, values, parts, moves, marks))
    })
}

#[simd]
fn mark_all<S: Simd, T: Value>(
    _: S,
    values: &[T],
    parts: &[Progression],
    moves: Range<usize>,
    marks: &mut [u8],
) {
    debug_assert!(marks.len().is_power_of_two());
    let count = moves.len();
    // The order of the options does not matter, and a step of 2 has vector code where one of -2 has
    // none.
    let goes_backwards =
        parts.iter().any(|part| part.step == -2) || parts.iter().all(|part| part.step <= 0);
    let mut small_options = 0;
    let mut sums = [T::truncated(0); MOVES_PER_MARKING];
    for done in (0..count).step_by(MOVES_PER_MARKING) {
        let sums = &mut sums[..MOVES_PER_MARKING.min(count - done)];
        sums.fill(T::truncated(0));
        for part in parts {
            let part = part.skip(moves.start);
            let part = if goes_backwards { part.reversed(count) } else { part };
            add_part(sums, values, part.skip(done));
        }
        // A shift and an or can be done a vector at a time, and a store cannot.
        match marks.len() {
            ..=32 => {
                small_options |= u64::from(
                    sums.iter().fold(0u32, |set, &sum| set | 1 << (sum.into() as u32 % 32)),
                )
            }
            33..=64 => {
                small_options |= sums.iter().fold(0, |set, &sum| set | 1 << (sum.into() % 64))
            }
            _ => mark_each(sums, marks),
        }
    }
    while small_options != 0 {
        marks[small_options.trailing_zeros() as usize] = 1;
        small_options &= small_options - 1;
    }
}

#[inline(always)]
fn mark_each<T: Value>(sums: &[T], marks: &mut [u8]) {
    // The mask spares each store a check, and eight stores to a turn keep the loop's own steps out
    // of their way.
    let Some(mask) = marks.len().checked_sub(1) else { return };
    let mut mark = |&sum: &T| marks[sum.into() as usize & mask] = 1;
    let (eights, rest) = sums.as_chunks::<8>();
    eights.iter().for_each(|eight| eight.iter().for_each(&mut mark));
    rest.iter().for_each(mark);
}

/// Xors a value into each of `sums`, of which there is at least one.
#[inline(always)]
fn add_part<T: Value>(sums: &mut [T], values: &[T], part: Progression) {
    #[inline(always)]
    #[allow(clippy::needless_range_loop)]
    fn add<T: Value>(sums: &mut [T], value_at: impl Fn(usize) -> T) {
        for place in 0..sums.len() {
            sums[place] = sums[place] ^ value_at(place);
        }
    }
    let len = sums.len();
    let span = &values[part.start.min(part.skip(len - 1).start)..];
    match part.step {
        0 => {
            let value = span[0];
            add(sums, |_| value);
        }
        1 => {
            let span = &span[..len];
            add(sums, |place| span[place]);
        }
        -1 => {
            sums.iter_mut()
                .zip(span[..len].iter().rev())
                .for_each(|(sum, &value)| *sum = *sum ^ value);
        }
        2 => {
            let pairs = &span[1..].as_chunks::<2>().0[..len - 1];
            sums[0] = sums[0] ^ span[0];
            add(&mut sums[1..], |place| pairs[place][1]);
        }
        _ => add(sums, |place| values[part.skip(place).start]),
    }
}
