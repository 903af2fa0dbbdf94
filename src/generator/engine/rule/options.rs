//! The options of one position, as they are gathered.

use super::lines::Directions;
use super::table::Table;
use crate::game::Position;

/// The numbers that one position's waiting moves may take up. A heap with more is done by itself.
pub const MOST_WAITING: usize = 1 << 11;

#[derive(Default)]
pub struct Options {
    /// 1 for each value that an option has.
    marks: Vec<u8>,
    has_marks: bool,
    /// The lines whose every earlier position is an option.
    pub lines: Directions,
    /// Moves that leave heaps which the table still lacks. Each is the xor of its other parts, the
    /// number of those heaps, and the heaps.
    waiting: Vec<usize>,
}

impl Options {
    /// Starts afresh, with room for the options that `table` can give.
    #[inline]
    pub fn clear(&mut self, table: &Table) {
        if std::mem::take(&mut self.has_marks) {
            self.marks.fill(0);
        }
        self.marks.resize(table.bound(), 0);
        self.lines = 0;
        self.waiting.clear();
    }

    /// Their number is a power of two above every value.
    #[inline]
    pub fn marks(&mut self) -> &mut [u8] {
        self.has_marks = true;
        &mut self.marks
    }

    /// Notes a move that leaves the `unknown` heaps, and others that are worth `sum`. False if
    /// there are too many.
    pub fn wait_for(&mut self, unknown: &[usize], sum: u64) -> bool {
        let has_room = self.waiting.len() + 2 + unknown.len() <= MOST_WAITING;
        if has_room {
            self.waiting.extend([sum as usize, unknown.len()]);
            self.waiting.extend(unknown);
        }
        has_room
    }

    /// The value of `position`, once `table` holds every position below it.
    #[inline]
    pub fn mex(&mut self, position: &Position, table: &Table) -> u64 {
        self.marks.resize(table.bound(), 0);
        let mut waiting = &self.waiting[..];
        while let [sum, count, rest @ ..] = waiting {
            let (heaps, later) = rest.split_at(*count);
            self.marks
                [heaps.iter().fold(*sum, |sum, &heap| sum ^ table.values.get(heap) as usize)] = 1;
            self.has_marks = true;
            waiting = later;
        }
        let is_marked = |value: usize| self.marks.get(value) == Some(&1);
        let mex = match self.lines {
            0 => memchr::memchr(0, &self.marks).unwrap_or(self.marks.len()),
            lines => table.lines.least_missing(position, lines, is_marked),
        };
        mex as u64
    }
}
