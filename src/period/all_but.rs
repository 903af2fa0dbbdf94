//! All-but games and Nim: with a the largest forbidden move, 2a + 1 values in a row decide the
//! next, and adding a saltus to them adds it to the next.

use super::recurrence::rising_end;
use super::{Period, Proof};
use crate::values::Slice;

pub fn prove(values: Slice, largest_forbidden: u64) -> Option<Period> {
    let window = usize::try_from(largest_forbidden)
        .ok()?
        .checked_mul(2)?
        .checked_add(1)
        .filter(|&window| window < values.len())?;
    let found = rising_end(values, window, values.len())?;
    (found.end() + window as u64 <= values.len() as u64).then(|| found.by(Proof::AllBut))
}
