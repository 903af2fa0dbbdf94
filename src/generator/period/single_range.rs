//! One range of moves, L..R: G(n) = (n mod (L + R)) div L.

use std::ops::Range;

use super::{Period, Proof};
use crate::base::values::{Values, width_of};
use crate::game::{Run, Shape};

/// The values of such a game, in closed form. Its period may be far too long to compute.
#[derive(Clone, Copy, Debug)]
pub struct SingleRange {
    /// L: each value lasts for this many heaps, but the last of a period may be cut short.
    pub step: u64,
    /// L + R.
    pub period: u64,
}

impl SingleRange {
    pub fn of(shape: &Shape) -> Option<Self> {
        shape.closed_form.map(|Run { first, last }| Self { step: first, period: first + last })
    }

    pub fn proved(self) -> Period {
        Period { preperiod: 0, period: self.period, saltus: 0, proof: Some(Proof::SingleRange) }
    }

    pub fn value(self, heap: u64) -> u64 {
        heap % self.period / self.step
    }

    /// The first heap after `heap` with another value.
    pub fn next_change(self, heap: u64) -> u64 {
        let place = heap % self.period;
        heap + (self.step - place % self.step).min(self.period - place)
    }

    /// The places in a period that have `value`.
    pub fn places_of(self, value: u64) -> Range<u64> {
        let first = value.saturating_mul(self.step).min(self.period);
        first..first.saturating_add(self.step).min(self.period)
    }

    pub fn values(self, heaps: Range<u64>) -> Values {
        let mut values = Values::zeroed(0, width_of(self.value(self.period - 1)));
        let mut heap = heaps.start;
        while heap < heaps.end {
            let value = self.value(heap);
            heap = self.next_change(heap).min(heaps.end);
            values.resize((heap - heaps.start) as usize, value);
        }
        values
    }
}
