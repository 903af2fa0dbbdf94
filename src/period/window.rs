//! The window certificate: a proof from about n0 + p heaps, with no table.
//!
//! Let r be the last rare heap, D >= max(r + t, 1) and n0 > D. Then p is a period from n0 on if
//! 1. no heap n with r < n < n0 + D + p is rare,
//! 2. G(n + p) = G(n) for n0 <= n < n0 + D, and
//! 3. for n0 + D <= n < n0 + D + p, every rare value below G(n) has a witness within D of n.
//!
//! Here n0 + D + p is the number of heaps computed. The engine vouches for 1 and 3 through
//! `deciding_depth`, and 2 is checked on the values. Without splits there are no rare heaps and
//! no witnesses, and D = t.

use super::{Period, least_divisor};
use crate::engine::{Computation, Cursor};
use crate::error::Result;

/// Whether `shift` is a period of the rest of the sequence.
pub fn certifies(computation: &Computation, shift: u64, splits: bool) -> Result<bool> {
    let stretch_start = computation.len() - shift;
    let (Some(depth), Some(window)) = (computation.engine.deciding_depth(stretch_start), computation.engine.window())
    else {
        return Ok(false);
    };
    // Any larger D will do, and `least_pattern` needs this one.
    let depth = depth.max(window.reach);
    let starts_late_enough = stretch_start.saturating_sub(depth) > if splits { depth } else { 0 };
    Ok(starts_late_enough && end_recurs(computation, shift, depth)?)
}

/// Whether the last `count` values equal those `shift` before them.
pub fn end_recurs(computation: &Computation, shift: u64, count: u64) -> Result<bool> {
    let Some(start) = (computation.len() - shift).checked_sub(count) else { return Ok(false) };
    let (mut pair, mut heap) = (Pair::new(computation, shift), start);
    while heap < start + count {
        match pair.compare(heap, start + count)? {
            (_, Some(_)) => return Ok(false),
            (next, None) => heap = next,
        }
    }
    Ok(true)
}

/// The least period and preperiod, given that the last `reach` values recur at `shift`.
///
/// Any `reach` values in a row decide all that were computed after them. So a divisor is a period
/// if the end recurs at it, and a comparison can stop after `reach` matches.
pub fn least_pattern(computation: &Computation, shift: u64, reach: u64) -> Result<Period> {
    let period = least_divisor(shift, |divisor| end_recurs(computation, divisor, reach))?;
    let pattern = |preperiod| Period { preperiod, period, saltus: 0, proof: None };
    let mut matches_from = computation.len() - shift - reach;
    for start in computation.history.landmarks().iter().rev().map(|mark| mark.end()).chain([0]) {
        let (mut pair, mut heap, mut run_start) = (Pair::new(computation, period), start, start);
        while heap < matches_from && heap - run_start < reach {
            let (next, last_difference) = pair.compare(heap, matches_from)?;
            (heap, run_start) = (next, last_difference.map_or(run_start, |heap| heap + 1));
        }
        if run_start > start {
            return Ok(pattern(run_start));
        }
        matches_from = matches_from.min(start);
    }
    Ok(pattern(0))
}

/// Two cursors, a shift apart.
struct Pair<'a> {
    computation: &'a Computation,
    shift: u64,
    cursors: [Cursor; 2],
}

impl<'a> Pair<'a> {
    fn new(computation: &'a Computation, shift: u64) -> Self {
        Self { computation, shift, cursors: Default::default() }
    }

    /// Compares some heaps from `heap` on. Returns where it stopped, and the last that differed.
    fn compare(&mut self, heap: u64, until: u64) -> Result<(u64, Option<u64>)> {
        let (computation, shift, [earlier, later]) = (self.computation, self.shift, &mut self.cursors);
        let (earlier, later) = computation.config.join(
            move || earlier.read(computation, heap..until),
            move || later.read(computation, heap + shift..until + shift),
        );
        let (earlier, later) = (earlier?, later?);
        let last_difference = earlier.differences(later).next_back().map(|index| heap + index as u64);
        Ok((heap + earlier.len().min(later.len()) as u64, last_difference))
    }
}
