//! Codes with `!` or a repeating block, without a saltus: Guy and Smith's argument, with more room.
//!
//! Let n0 >= 1, and let the length of the block divide p. If G(n + p) = G(n) from n0 on among the
//! first k n0 + h p + t heaps, then for all n >= n0.

use num_integer::gcd;

use super::recurrence::repeating_end;
use super::{Period, Proof};
use crate::base::values::Slice;
use crate::game::{Code, Digit};

pub fn applies(code: &Code) -> bool {
    !code.block().is_empty() || code.all_digits().any(Digit::unequal)
}

pub fn prove(values: Slice, code: &Code) -> Option<Period> {
    // What the theorem asks for covers half of the values, or soon will if no move splits a heap.
    let half = values.len() / 2;
    let found = repeating_end(values, half, half)?;
    (values.len() as u64 >= heaps_needed(code, found)?).then(|| found.by(Proof::Pumping))
}

/// N = k n0 + h p + t, for the least multiple of the period that suits the block. `None` if it
/// overflows.
pub(super) fn heaps_needed(code: &Code, pattern: Period) -> Option<u64> {
    debug_assert!(applies(code) && pattern.saltus == 0);
    let block_len = code.block().len().max(1) as u64;
    let period = pattern.period.checked_mul(block_len / gcd(block_len, pattern.period))?;
    let parts = u64::from(code.most_parts().max(1));
    // Unequal heaps may stand a period apart, so that only the smallest can lose one.
    let periods_for_parts =
        if code.all_digits().any(Digit::unequal) { parts * (parts + 1) / 2 } else { parts };
    // A repeating digit may take a period more than the prefix does.
    let periods_for_block = u64::from(!code.block().is_empty());
    let preperiods = parts.checked_mul(pattern.preperiod.max(1))?;
    let periods = period.checked_mul(periods_for_parts + periods_for_block)?;
    preperiods.checked_add(periods)?.checked_add(code.prefix_len())
}
