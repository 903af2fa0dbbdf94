//! The values of a gang, found one after another: each may be an option of the next.

use std::ops::Range;

use crate::generator::engine::rule::kernel::{GANG, SetWords};

/// Gangs that are gathered side by side, and so share their latest values.
pub const MOST_GANGS: usize = 7;
/// A power of two, so that an index needs no check.
const ROOM: usize = (MOST_GANGS + 1) * GANG;

/// The usual waiting move, such as `n-3`, in short. From some lane on, it leaves the position so
/// many places back.
pub struct Shift {
    pub first_lane: u16,
    pub distance: u16,
    /// Of its other parts, which are the same in every lane.
    pub sum: u32,
}

/// Any other waiting move.
pub struct LateMove {
    /// For each lane, the xor of the parts that the table holds, or
    /// [`NO_OPTION`](crate::generator::engine::rule::kernel::NO_OPTION).
    pub sums: [u32; GANG],
    /// The number of its parts that the table lacks in some lane.
    pub parts: usize,
}

/// The moves that wait in some lanes.
#[derive(Clone, Copy)]
pub struct Waiting<'a> {
    pub shifts: &'a [Shift],
    pub moves: &'a [LateMove],
    /// Those of each move in turn. Each lane has an index into the latest values.
    pub parts: &'a [[u16; GANG]],
}

/// The values that follow those of the table.
pub struct Latest {
    /// A 0, which stands for a part that the table holds, and then the values.
    values: Box<[u32; ROOM]>,
    end: usize,
    /// No value, here or in the table, has a bit that this lacks.
    bits: u32,
    /// For each value, the `end` at which a waiting option last had it.
    stamps: Vec<u16>,
}

impl Default for Latest {
    fn default() -> Self {
        Self { values: Box::new([0; ROOM]), end: 1, bits: 0, stamps: Vec::new() }
    }
}

impl Latest {
    /// Starts afresh, after a table with this `largest` value.
    pub fn start(&mut self, largest: u64) {
        self.end = 1;
        self.bits = (largest + 1).next_power_of_two() as u32 - 1;
        self.stamps.clear();
    }

    pub fn values(&self) -> &[u32] {
        &self.values[1..self.end]
    }

    /// Appends the values of these `lanes`. The `sets` have their options that did not wait.
    pub(super) fn add_lanes(
        &mut self,
        mut lanes: Range<usize>,
        sets: &[SetWords],
        waiting: Waiting,
    ) {
        // The compiler makes a tighter loop where it sees that there are only shifts.
        lanes.start = match waiting.moves {
            [] => self.add_small_values(lanes.clone(), &sets[0], Waiting { moves: &[], ..waiting }),
            _ => self.add_small_values(lanes.clone(), &sets[0], waiting),
        };
        for lane in lanes {
            let value = self.mex(lane, sets, waiting);
            self.values[self.end] = value;
            self.end += 1;
            self.bits |= value;
        }
    }

    /// Takes each mex in one word, for as long as the values allow. Returns the first lane that is
    /// left.
    #[inline(always)]
    fn add_small_values(
        &mut self,
        lanes: Range<usize>,
        sets: &SetWords,
        waiting: Waiting,
    ) -> usize {
        let values = &mut *self.values;
        let mut end = self.end;
        let mut bits = self.bits;
        let mut lane = lanes.start;
        while lane < lanes.end && bits < 64 {
            let mut set = sets.0[lane % GANG];
            waiting.each_shift(values, end, |option| set |= 1 << (option % 64));
            waiting
                .each_move(values, lane, |option| set |= u64::from(option < 64) << (option % 64));
            values[end % ROOM] = set.trailing_ones();
            bits |= set.trailing_ones();
            end += 1;
            lane += 1;
        }
        self.end = end;
        self.bits = bits;
        lane
    }

    fn mex(&mut self, lane: usize, sets: &[SetWords], waiting: Waiting) -> u32 {
        let stamp = self.end as u16;
        self.stamps.resize((self.bits as usize + 1).next_power_of_two(), 0);
        let stamps = &mut self.stamps[..];
        let mut mark = |option: u32| {
            if let Some(slot) = stamps.get_mut(option as usize) {
                *slot = stamp;
            }
        };
        waiting.each_shift(&self.values, self.end, &mut mark);
        waiting.each_move(&self.values, lane, &mut mark);
        let mut first_of_word = 0;
        loop {
            let mut missing = !sets.get(first_of_word / 64).map_or(0, |words| words.0[lane]);
            while missing != 0 {
                let value = first_of_word + missing.trailing_zeros() as usize;
                if stamps.get(value) != Some(&stamp) {
                    return value as u32;
                }
                missing &= missing - 1;
            }
            first_of_word += 64;
        }
    }
}

impl Waiting<'_> {
    /// Visits the option of each shift, from the position whose value is to go at `end`.
    #[inline(always)]
    fn each_shift(self, values: &[u32; ROOM], end: usize, mut visit: impl FnMut(u32)) {
        self.shifts.iter().for_each(|shift| {
            visit(shift.sum ^ values[(end - usize::from(shift.distance)) % ROOM])
        });
    }

    /// Visits the option of each other move. In a lane that lacks the move it is past every value.
    #[inline(always)]
    fn each_move(self, values: &[u32; ROOM], lane: usize, mut visit: impl FnMut(u32)) {
        let lane = lane % GANG;
        let value_of = |part: &[u16; GANG]| values[usize::from(part[lane]) % ROOM];
        if self.parts.len() == self.moves.len() {
            return self
                .moves
                .iter()
                .zip(self.parts)
                .for_each(|(late, part)| visit(late.sums[lane] ^ value_of(part)));
        }
        let mut parts = self.parts.iter();
        for late in self.moves {
            visit(
                parts
                    .by_ref()
                    .take(late.parts)
                    .fold(late.sums[lane], |sum, part| sum ^ value_of(part)),
            );
        }
    }
}
