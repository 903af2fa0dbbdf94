//! Finite rules whose moves leave at most one heap: t values in a row decide all that follow.

use super::recurrence::repeating_end;
use super::{Period, Proof};
use crate::base::values::Slice;

/// The t values may begin at heap 0 only if taking a whole heap is like any other move.
pub fn prove(values: Slice, longest_move: u64, is_subtraction: bool) -> Option<Period> {
    let found = repeating_end(values, usize::try_from(longest_move).ok()?, values.len())?;
    let first = found.preperiod.max(u64::from(!is_subtraction));
    (first + longest_move + found.period <= values.len() as u64)
        .then(|| found.by(Proof::Subtraction))
}
