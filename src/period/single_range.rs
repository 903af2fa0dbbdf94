//! One range of moves, L..R: G(n) = (n mod (L + R)) div L.

use super::{Period, Proof};
use crate::rules::Run;

pub fn period(moves: Run) -> Period {
    Period { preperiod: 0, period: moves.first + moves.last, saltus: 0, proof: Some(Proof::SingleRange) }
}

pub fn value(moves: Run, heap: u64) -> u64 {
    heap % (moves.first + moves.last) / moves.first
}

/// The first heap after `heap` with another value.
pub fn next_change(moves: Run, heap: u64) -> u64 {
    let place = heap % (moves.first + moves.last);
    heap + (moves.first - place % moves.first).min(moves.first + moves.last - place)
}
