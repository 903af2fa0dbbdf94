//! The options of one position, as they are gathered.

use crate::game::Position;
use crate::generator::engine::rule::lines::Directions;
use crate::generator::engine::rule::lookup::Lookup;
use crate::generator::engine::rule::tuning::MARKS_PER_LISTED_OPTION;

#[derive(Default)]
pub struct OptionMarks {
    /// 1 for each value that an option has.
    marks: Vec<u8>,
    /// Those values, while they are few. A position with few moves and large values is then spared
    /// the clearing of all marks.
    listed: Vec<usize>,
    has_unlisted: bool,
    /// The lines whose every earlier position is an option.
    pub lines: Directions,
}

impl OptionMarks {
    #[inline]
    pub fn clear(&mut self) {
        if std::mem::take(&mut self.has_unlisted) {
            self.marks.fill(0);
        }
        self.listed.drain(..).for_each(|value| self.marks[value] = 0);
        self.lines = 0;
    }

    /// A mark for each option that `table` can give. Their number is a power of two.
    #[inline]
    pub fn marks(&mut self, table: &Lookup) -> &mut [u8] {
        self.has_unlisted = true;
        self.marks.resize(table.bound(), 0);
        &mut self.marks
    }

    /// Whether so many more options are few enough to list.
    #[inline]
    pub fn lists(&self, count: usize, table: &Lookup) -> bool {
        !self.has_unlisted && (self.listed.len() + count) * MARKS_PER_LISTED_OPTION <= table.bound()
    }

    #[inline]
    pub fn insert(&mut self, value: u64, table: &Lookup) {
        if self.lists(1, table) {
            self.listed.push(value as usize);
        } else {
            self.has_unlisted = true;
        }
        self.marks.resize(table.bound(), 0);
        self.marks[value as usize] = 1;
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
