//! All-but games and Nim: with a the largest forbidden move, 2a + 1 values in a row decide the
//! next, and adding a saltus to them adds it to the next.

use super::recurrence::rising_end;
use super::{Period, Proof};
use crate::base::values::Slice;

pub fn prove(values: Slice, largest_forbidden: u64) -> Option<Period> {
    let deciding = usize::try_from(largest_forbidden).ok()?.checked_mul(2)?.checked_add(1)?;
    if deciding >= values.len() {
        return None;
    }
    let found = rising_end(values, deciding, values.len())?;
    (found.end() + deciding as u64 <= values.len() as u64).then(|| found.by(Proof::AllBut))
}
