//! Guy and Smith's theorem, for finite codes whose moves leave at most k heaps, k >= 2.
//!
//! If G(n + p) = G(n) for n0 <= n < k n0 + (k - 1) p + t, with n0 >= 1, then for all n >= n0.

use super::recurrence::repeating_end;
use super::{Period, Proof};
use crate::base::values::Slice;

pub fn prove(values: Slice, most_parts: u64, longest_move: u64) -> Option<Period> {
    // What the theorem asks for covers half of the values at least.
    let half = values.len() / 2;
    let found = repeating_end(values, half, half)?;
    (values.len() as u64 >= heaps_needed(found, most_parts, longest_move))
        .then(|| found.by(Proof::GuySmith))
}

/// The number of heaps from which the theorem proves `pattern`.
pub fn heaps_needed(pattern: Period, most_parts: u64, longest_move: u64) -> u64 {
    most_parts * (pattern.preperiod.max(1) + pattern.period) + longest_move
}
