//! Evenly spaced numbers: one for each turn of a loop, or for each lane of a batch.

use std::ops::Range;

use crate::game::rule::syntax::Binary;

/// Within these, no turn of a loop overflows.
const LARGEST_START: u64 = 1 << 61;
const LARGEST_STEP: u64 = 1 << 32;

/// A number that changes by `step` with each turn. Turns are counted from 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ramp {
    pub start: i64,
    pub step: i64,
}

impl Ramp {
    /// `None` if a turn might overflow.
    #[inline(always)]
    pub fn if_safe(self) -> Option<Self> {
        (self.start.unsigned_abs() <= LARGEST_START && self.step.unsigned_abs() <= LARGEST_STEP)
            .then_some(self)
    }

    /// The result of an operation in each turn, if that is a safe ramp.
    #[inline(always)]
    pub fn combined(self, operator: Binary, other: Self) -> Option<Self> {
        let scaled = |ramp: Self, factor: i64| {
            Some((ramp.start.checked_mul(factor)?, ramp.step.checked_mul(factor)?))
        };
        let (start, step) = match operator {
            Binary::Add => (self.start.checked_add(other.start)?, self.step + other.step),
            Binary::Subtract => (self.start.checked_sub(other.start)?, self.step - other.step),
            Binary::Multiply if other.step == 0 => scaled(self, other.start)?,
            Binary::Multiply if self.step == 0 => scaled(other, self.start)?,
            _ => return None,
        };
        Self { start, step }.if_safe()
    }

    #[inline]
    pub fn at(self, turn: i64) -> i64 {
        self.start + self.step * turn
    }

    /// The numbers in the first and in the last of some `turns`.
    #[inline]
    pub fn ends(self, turns: &Range<i64>) -> [i64; 2] {
        [self.at(turns.start), self.at(turns.end - 1)]
    }

    /// Those of `turns` in which it is not negative.
    #[inline]
    pub fn keep_natural(self, turns: Range<i64>) -> Range<i64> {
        if turns.is_empty() {
            return turns;
        }
        match (self.at(turns.start) >= 0, self.at(turns.end - 1) >= 0) {
            (true, true) => turns,
            (true, false) => turns.start..self.start / -self.step + 1,
            (false, true) => (-self.start + self.step - 1) / self.step..turns.end,
            (false, false) => turns.start..turns.start,
        }
    }
}
