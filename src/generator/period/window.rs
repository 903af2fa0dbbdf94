//! The window certificate: a proof from about n0 + p heaps, with no table.
//!
//! Let n0 > D >= 1, and let r be the last rare heap below n0 + D + p. Then p is a period from n0 on
//! if
//! 1. r + t <= D,
//! 2. G(n + p) = G(n) for n0 <= n < n0 + D, and
//! 3. for n0 + D <= n < n0 + D + p, every rare value below G(n) has a witness within D of n.
//!
//! Here n0 + D + p is the number of heaps computed. The computation vouches for 1 and 3 through
//! `deciding_depth`, and 2 is checked on the values. Without splits there are no rare heaps and no
//! witnesses, and D = t. In a code that ends in `[1]`, t is the length of the prefix, and taking a
//! whole heap is a witness at any depth.

use std::ops::Range;

use super::Period;
use super::divisors::least_divisor;
use crate::base::error::Result;
use crate::game::{Code, Game};
use crate::generator::engine::{Computation, Cursor};

/// The rules are finite or end in `[1]`, and no move leaves more than two heaps. They may have `!`.
pub fn applies(game: &Game) -> bool {
    let shape = game.shape();
    shape.most_parts <= 2
        && (shape.longest_move.is_some()
            || game.code().is_some_and(Code::takes_any_large_heap_whole))
}

/// Whether `shift` is a period of the rest of the sequence.
pub fn certifies(computation: &Computation, shift: u64) -> Result<bool> {
    debug_assert!((1..=computation.len()).contains(&shift));
    let Some(retention) = computation.retention() else { return Ok(false) };
    let Some(depth) = computation.deciding_depth(computation.len() - shift) else {
        return Ok(false);
    };
    // Any larger D will do, and `least_pattern` needs this one.
    holds_at_depth(computation, shift, depth.max(retention.reach))
}

/// Checks n0 > D and condition 2, for a D under which conditions 1 and 3 hold.
pub(super) fn holds_at_depth(computation: &Computation, shift: u64, depth: u64) -> Result<bool> {
    let preperiod = (computation.len() - shift).saturating_sub(depth);
    let splits = computation.game().shape().most_parts > 1;
    let starts_late_enough = preperiod > if splits { depth } else { 0 };
    Ok(starts_late_enough && end_recurs(computation, shift, depth)?)
}

/// Whether the last `count` values equal those `shift` before them.
pub fn end_recurs(computation: &Computation, shift: u64, count: u64) -> Result<bool> {
    let end = computation.len() - shift;
    let Some(mut heap) = end.checked_sub(count) else { return Ok(false) };
    let mut pair = ShiftedCursors::new(computation, shift);
    while heap < end {
        let compared = pair.compare(heap..end)?;
        if compared.last_difference.is_some() {
            return Ok(false);
        }
        heap = compared.end;
    }
    Ok(true)
}

/// The least period and preperiod, given that the last `reach` values recur at `shift`.
///
/// Any `reach` values in a row decide all that were computed after them. So a divisor is a period
/// if the end recurs at it, and a comparison can stop after `reach` matches.
pub fn least_pattern(computation: &Computation, shift: u64, reach: u64) -> Result<Period> {
    debug_assert!(
        end_recurs(computation, shift, reach).unwrap_or(true),
        "the end does not recur at {shift}"
    );
    let period = least_divisor(shift, |divisor| end_recurs(computation, divisor, reach))?;
    let pattern = |preperiod| Period { preperiod, period, saltus: 0, proof: None };
    // Replay is cheap from the end of a landmark, so the stretches between them are tried, latest
    // first.
    let mut matches_from = computation.len() - shift - reach;
    for start in computation.history.landmarks().iter().rev().map(|mark| mark.end()).chain([0]) {
        if let Some(heap) =
            ShiftedCursors::new(computation, period).last_difference(start..matches_from, reach)?
        {
            return Ok(pattern(heap + 1));
        }
        matches_from = matches_from.min(start);
    }
    Ok(pattern(0))
}

/// Two cursors, a shift apart.
struct ShiftedCursors<'a> {
    computation: &'a Computation,
    shift: u64,
    earlier: Cursor,
    later: Cursor,
}

struct Compared {
    /// Where the comparison stopped.
    end: u64,
    last_difference: Option<u64>,
}

impl<'a> ShiftedCursors<'a> {
    fn new(computation: &'a Computation, shift: u64) -> Self {
        Self { computation, shift, earlier: Cursor::default(), later: Cursor::default() }
    }

    /// The last of `heaps` that differs from the heap a shift later. None follows `reach` matches
    /// in a row.
    fn last_difference(&mut self, mut heaps: Range<u64>, reach: u64) -> Result<Option<u64>> {
        let first = heaps.start;
        let mut last = None;
        while !heaps.is_empty() && heaps.start - last.map_or(first, |heap| heap + 1) < reach {
            let compared = self.compare(heaps.clone())?;
            heaps.start = compared.end;
            last = compared.last_difference.or(last);
        }
        Ok(last)
    }

    /// Compares the first of `heaps`, at least one, with those a shift later.
    fn compare(&mut self, heaps: Range<u64>) -> Result<Compared> {
        let Self { computation, shift, ref mut earlier, ref mut later } = *self;
        let Range { start, end } = heaps;
        let (earlier, later) = computation.setup.budget.join(
            move || earlier.read(computation, start..end),
            move || later.read(computation, start + shift..end + shift),
        );
        let (earlier, later) = (earlier?, later?);
        Ok(Compared {
            end: start + earlier.len().min(later.len()) as u64,
            last_difference: earlier
                .differences(later)
                .next_back()
                .map(|index| start + index as u64),
        })
    }
}
