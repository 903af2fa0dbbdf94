//! Where the end of a stored sequence has occurred before, in linear time.

use memchr::memmem;

use super::Period;
use crate::base::values::{Slice, Value, Values, each_width};

const SNIPPET_HEAPS: usize = 64;

/// The least shift, up to `longest`, at which the last `count` values occurred before.
pub fn least_shift(values: Slice, count: usize, longest: usize) -> Option<usize> {
    let len = values.len();
    let width = values.width();
    let bytes = values.bytes();
    let count = count.max(1);
    let longest = longest_possible(values, count, longest.min(len.checked_sub(count)?));
    // Preparing a needle costs its length, and a short one nearly always settles the matter.
    let mut needle = count.min(64);
    let mut shift = 1;
    while shift <= longest {
        let first = len - longest - needle;
        let found = first * width
            + memmem::rfind(
                &bytes[first * width..(len - shift) * width],
                &bytes[(len - needle) * width..],
            )?;
        shift = len - needle - found / width;
        let matched = matching_length(values.skip((len - shift).saturating_sub(count)), shift);
        if matched >= count {
            return Some(shift);
        }
        // A match may also have begun inside a value, so the needle grows either way.
        needle = count.min(4 * needle.max(matched));
        shift += 1;
    }
    None
}

/// A shift, `longest` at most, beyond which the last `count` values did not occur. Most ends never
/// have, and for a long end this finds that out in about the square root of the time.
///
/// It notes the snippets that end at each of the last `stride` heaps, and probes every `stride`-th
/// heap from the earliest on. An earlier copy of the end has one of them at some probe.
fn longest_possible(values: Slice, count: usize, longest: usize) -> usize {
    let (len, width) = (values.len(), values.width());
    let stride = longest.isqrt().min((count + 1).saturating_sub(SNIPPET_HEAPS));
    if stride < SNIPPET_HEAPS {
        return longest;
    }
    let snippet = |back: usize| {
        &values.bytes()[(len - back - SNIPPET_HEAPS) * width..][..SNIPPET_HEAPS * width]
    };
    let last: hashbrown::HashSet<&[u8]> = (0..stride).map(snippet).collect();
    // A copy at the shift s has those snippets from s back to s + stride - 1, so a probe that far
    // back leaves s possible.
    let mut probes = (1..=longest).rev().step_by(stride);
    probes.find(|&back| last.contains(snippet(back))).unwrap_or(0)
}

/// Whether the last `count` values occurred anywhere before.
pub fn end_occurs_before(values: Slice, count: u64) -> bool {
    least_shift(values, count as usize, values.len()).is_some()
}

/// How many of the last values equal those `shift` before them.
fn matching_length(values: Slice, shift: usize) -> usize {
    let compared = values.len() - shift;
    values.differences(values.skip(shift)).next_back().map_or(compared, |last| compared - 1 - last)
}

/// The pattern, not yet proved, in which the last `count` values recur at the least shift.
pub fn repeating_end(values: Slice, count: usize, longest: usize) -> Option<Period> {
    let shift = least_shift(values, count, longest)?;
    let preperiod = (values.len() - shift - matching_length(values, shift)) as u64;
    Some(Period { preperiod, period: shift as u64, saltus: 0, proof: None })
}

/// Like [`repeating_end`], with the values raised by a saltus.
pub fn rising_end(values: Slice, count: usize, longest: usize) -> Option<Period> {
    fn steps<T: Value>(values: &[T]) -> Values {
        let mut steps = Values::zeroed(values.len() - 1, size_of::<T>());
        for (step, pair) in
            bytemuck::cast_slice_mut(steps.bytes_mut()).iter_mut().zip(values.windows(2))
        {
            *step = T::truncated(pair[1].into().wrapping_sub(pair[0].into()));
        }
        steps
    }
    let last = values.len().checked_sub(1)?;
    let searched = values.skip(last.saturating_sub(count.saturating_add(longest)));
    let steps = each_width!(Slice, searched, searched => steps(searched));
    let shift = least_shift(steps.as_slice(), count.saturating_sub(1).max(1), longest)?;
    let saltus = values.get(last).checked_sub(values.get(last - shift))?;
    let differs =
        |&heap: &usize| values.get(heap).checked_add(saltus) != Some(values.get(heap + shift));
    let preperiod = (0..=last - shift).rfind(differs).map_or(0, |heap| heap as u64 + 1);
    Some(Period { preperiod, period: shift as u64, saltus, proof: None })
}
