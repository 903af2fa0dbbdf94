//! Moves that leave a run of one long list, as in Ruler: `[n-i for i in 1..k] for k in 0..n-1`.
//!
//! The parts do not depend on `k`, and only the ends of their run do. Given the xor of the values
//! before each part, a move is worth the xor of two of those, however many parts it has:
//!
//! ```text
//! values          a     b     c       d
//! running xors  0    a    a^b   a^b^c   a^b^c^d        b^c = a ^ (a^b^c)
//! ```

use super::linear::find_ramps;
use super::plan::{LinearTurns, SlidingList};
use crate::base::values::{Slice, Value, each_width};
use crate::game::Position;
use crate::game::rule::MOST_PARTS;
use crate::game::rule::syntax::Binary;
use crate::generator::engine::rule::kernel::{Progression, mark_progressions};
use crate::generator::engine::rule::lookup::Lookup;
use crate::generator::engine::rule::ramp::Ramp;
use crate::generator::vector::Platform;

/// The moves of one loop that leave some part, of which there is one at least.
pub struct ListMoves {
    pub count: usize,
    /// The parts of all the moves together.
    pub all_parts: u64,
    /// The number of parts in the long list, and where they lie in the table.
    pub len: usize,
    places: Progression,
    /// Among the running xors, those before each move's first part and after its last.
    ends: [Progression; 2],
    /// Whether the loop has other moves, which leave nothing.
    has_empty_move: bool,
}

impl ListMoves {
    /// `None` unless every part of the long list has its value before `from`, and it is worth
    /// making.
    pub fn new(
        list: &SlidingList,
        turns: &LinearTurns,
        slots: &[i64],
        from: &Position,
        table: &Lookup,
        ramps: &mut Vec<Ramp>,
    ) -> Option<Self> {
        let first = list.ends[0].ramp(slots, turns.first)?;
        let last = list.ends[1].ramp(slots, turns.first)?;
        let span = last.combined(Binary::Subtract, first)?;
        let moves = span.keep_natural(turns.passing.clone());
        if moves.is_empty() || table.largest > u32::MAX.into() {
            return None;
        }
        let lowest = first.ends(&moves).into_iter().min()?;
        let highest = last.ends(&moves).into_iter().max()?;
        let len = highest - lowest + 1;
        if len > MOST_PARTS as i64 {
            return None;
        }
        let count = moves.end - moves.start;
        let [first_parts, last_parts] = span.ends(&moves).map(|span| span + 1);
        let all_parts = count * (first_parts + last_parts) / 2;
        if all_parts < len {
            return None;
        }
        find_ramps(&list.coordinates, slots, lowest, ramps)?;
        let among_xors = |end: Ramp| Progression {
            start: (end.at(moves.start) - lowest) as usize,
            step: end.step as isize,
        };
        let after_last = Ramp { start: last.start + 1, ..last };
        Some(Self {
            count: count as usize,
            all_parts: all_parts as u64,
            len: len as usize,
            places: table.places(ramps, &(0..len), from)?,
            ends: [among_xors(first), among_xors(after_last)],
            has_empty_move: moves != turns.passing,
        })
    }

    /// Marks the option of each move. `xors` is working space.
    pub fn mark(&self, platform: Platform, values: Slice, xors: &mut Vec<u32>, marks: &mut [u8]) {
        xors.resize(self.len + 1, 0);
        each_width!(Slice, values, values => xor_up_to_each(values, self.places, &mut xors[1..]));
        mark_progressions(platform, Slice::U32(xors), &self.ends, 0..self.count, marks);
        if self.has_empty_move {
            marks[0] = 1;
        }
    }
}

fn xor_up_to_each<T: Value>(values: &[T], places: Progression, xors: &mut [u32]) {
    let mut sum = 0;
    let add = |(xor, &value): (&mut u32, &T)| {
        sum ^= value.into() as u32;
        *xor = sum;
    };
    match places.step {
        1 => xors.iter_mut().zip(&values[places.start..]).for_each(add),
        -1 => xors.iter_mut().zip(values[..=places.start].iter().rev()).for_each(add),
        _ => xors.iter_mut().zip((0..).map(|turn| &values[places.skip(turn).start])).for_each(add),
    }
}
