//! The values that a rule's moves look up.

use std::ops::Range;

use super::kernel::Progression;
use super::lines::Lines;
use super::ramp::Ramp;
use super::region::Region;
use super::strides::Strides;
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::Position;

/// Values that are known by some means, such as a table.
pub trait Known {
    fn has(&self, position: &Position) -> bool;

    /// Of a position that it has.
    fn value(&mut self, position: &Position) -> Result<u64>;
}

/// The values of the first heaps.
impl Known for Slice<'_> {
    fn has(&self, heap: &Position) -> bool {
        heap.coordinates()[0] < self.len() as u64
    }

    fn value(&mut self, heap: &Position) -> Result<u64> {
        Ok(self.get(heap.coordinates()[0] as usize))
    }
}

/// The table so far. Threads that work ahead on heaps see one that lacks the latest.
#[derive(Clone, Copy)]
pub struct Lookup<'a> {
    pub values: Slice<'a>,
    pub strides: Strides,
    pub largest: u64,
    pub lines: &'a Lines,
    /// With this, the table has the earlier positions of the region, in lexicographic order.
    /// Without, it has those in which no coordinate is larger.
    pub region: Option<&'a Region>,
}

/// What a table holds when a position is evaluated.
struct Before<'a>(&'a Lookup<'a>, Position);

impl Known for Before<'_> {
    fn has(&self, position: &Position) -> bool {
        self.0.holds(position, &self.1)
    }

    fn value(&mut self, position: &Position) -> Result<u64> {
        Ok(self.0.values.get(self.0.strides.index(position.coordinates())))
    }
}

impl Lookup<'_> {
    /// A power of two above every value, and so above every xor of values.
    #[inline]
    pub fn bound(&self) -> usize {
        (self.largest as usize + 1).next_power_of_two()
    }

    /// Whether `part` has its value by the time that `from` is evaluated.
    #[inline]
    fn holds(&self, part: &Position, from: &Position) -> bool {
        match self.region {
            None => part != from && part.is_within(from),
            Some(region) => part < from && region.contains(part),
        }
    }

    pub fn before(&self, from: Position) -> impl Known {
        Before(self, from)
    }

    /// The value of a move from `from` that leaves these `parts`, or else one that has none yet.
    #[inline]
    pub fn sum(&self, parts: &[Position], from: &Position) -> Result<u64, Position> {
        parts.iter().try_fold(0, |sum, part| match self.holds(part, from) {
            true => Ok(sum ^ self.values.get(self.strides.index(part.coordinates()))),
            false => Err(*part),
        })
    }

    /// Where a part with these `coordinates` lies in some `turns`, of which there is one at least.
    /// `None` unless it has its value before `from` in all of them.
    #[inline]
    pub fn places(
        &self,
        coordinates: &[Ramp],
        turns: &Range<i64>,
        from: &Position,
    ) -> Option<Progression> {
        let place_at = |turn: i64| {
            let mut part = *from;
            for (coordinate, ramp) in part.coordinates_mut().iter_mut().zip(coordinates) {
                // A negative number becomes too large.
                *coordinate = ramp.at(turn) as u64;
            }
            self.holds(&part, from).then(|| self.strides.index(part.coordinates()))
        };
        // What holds at both ends of a ramp holds between them.
        let last_turn = turns.end - 1;
        let start = place_at(turns.start)?;
        place_at(last_turn)?;
        let second = place_at(last_turn.min(turns.start + 1))?;
        Some(Progression { start, step: second as isize - start as isize })
    }
}
