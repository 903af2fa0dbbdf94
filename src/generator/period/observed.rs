//! Patterns that cover much of what was computed. They prove nothing.

use super::Period;
use super::recurrence::{repeating_end, rising_end};
use crate::base::values::Slice;
use crate::game::Shape;

/// Whether a pattern covers half of `len` values and three periods.
pub fn is_convincing(pattern: Period, len: u64) -> bool {
    let covered = len - pattern.preperiod;
    covered >= len.div_ceil(2) && covered / 3 >= pattern.period
}

/// Whether the last of `len` heaps is at least twice the longest move of finite rules. A pattern
/// before that says little, since some move has hardly been possible yet.
pub fn has_seen_every_move(shape: &Shape, len: u64) -> bool {
    shape.longest_move.is_none_or(|longest| len.saturating_sub(1) / 2 >= longest)
}

/// Whether the last third holds a new maximum, as it does exactly when a convincing pattern has a
/// saltus.
pub fn still_rises(values: Slice) -> bool {
    let earlier = values.len() - values.len() / 3;
    values.skip(earlier).max() > values.take(earlier as u64).max()
}

/// The working space that [`observe`] takes for values that still rise.
pub fn bytes_for_rising(values: Slice) -> u64 {
    values.bytes().len() as u64 / 3 * 2
}

/// The convincing pattern, if there is one. By Fine and Wilf's theorem there is no second.
pub fn observe(values: Slice) -> Option<Period> {
    let third = values.len() / 3;
    let found = if still_rises(values) {
        rising_end(values, third + 1, third)
    } else {
        repeating_end(values, third, third)
    };
    found.filter(|&found| is_convincing(found, values.len() as u64))
}
