//! The values that a rule's moves look up.

use std::ops::Range;

use super::kernel::Progression;
use super::lines::Lines;
use super::ramp::Ramp;
use super::strides::Strides;
use crate::base::values::Slice;
use crate::game::Position;

/// The table so far. Threads that work ahead on heaps see one that lacks the latest.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub values: Slice<'a>,
    pub strides: Strides,
    pub largest: u64,
    pub lines: &'a Lines,
}

impl Lookup<'_> {
    /// A power of two above every value, and so above every xor of values.
    #[inline]
    pub fn bound(&self) -> usize {
        (self.largest as usize + 1).next_power_of_two()
    }

    /// The value of a move that leaves these `parts`.
    #[inline]
    pub fn sum(&self, parts: &[Position]) -> u64 {
        let value = |part: &Position| self.values.get(self.strides.index(part.coordinates()));
        parts.iter().fold(0, |sum, part| sum ^ value(part))
    }

    /// Where a part with these `coordinates` lies in some `turns`, of which there is one at least.
    /// `None` unless it is a position below `from` in all of them.
    #[inline]
    pub fn places(
        &self,
        coordinates: &[Ramp],
        turns: &Range<i64>,
        from: &Position,
    ) -> Option<Progression> {
        let place_at = |turn: i64| {
            let mut place = 0;
            let mut shrinks = false;
            for (axis, &most) in from.coordinates().iter().enumerate() {
                // A negative number becomes too large.
                let coordinate = coordinates[axis].at(turn) as u64;
                if coordinate > most {
                    return None;
                }
                shrinks |= coordinate < most;
                place += self.strides.0[axis] * coordinate as usize;
            }
            shrinks.then_some(place)
        };
        // What holds at both ends of a ramp holds between them.
        let last_turn = turns.end - 1;
        let start = place_at(turns.start)?;
        place_at(last_turn)?;
        let second = place_at(last_turn.min(turns.start + 1))?;
        Some(Progression { start, step: second as isize - start as isize })
    }
}
