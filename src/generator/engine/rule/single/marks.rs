//! The options of one position, as they are gathered.

use crate::game::Position;
use crate::generator::engine::rule::lines::Directions;
use crate::generator::engine::rule::lookup::Lookup;

#[derive(Default)]
pub struct OptionMarks {
    /// 1 for each value that an option has.
    marks: Vec<u8>,
    /// A position whose options all lie along lines is spared the clearing.
    has_marks: bool,
    /// The lines whose every earlier position is an option.
    pub lines: Directions,
}

impl OptionMarks {
    #[inline]
    pub fn clear(&mut self) {
        if self.has_marks {
            self.marks.fill(0);
        }
        self.has_marks = false;
        self.lines = 0;
    }

    /// A mark for each option that `table` can give. Their number is a power of two.
    #[inline]
    pub fn marks(&mut self, table: &Lookup) -> &mut [u8] {
        self.has_marks = true;
        self.marks.resize(table.bound(), 0);
        &mut self.marks
    }

    /// The value of `position`, once all its options are gathered.
    #[inline]
    pub fn mex(&self, position: &Position, table: &Lookup) -> u64 {
        let is_marked = |value: usize| self.marks.get(value) == Some(&1);
        let mex = match self.lines {
            0 => memchr::memchr(0, &self.marks).unwrap_or(self.marks.len()),
            lines => table.lines.least_missing(position, lines, is_marked),
        };
        mex as u64
    }
}
