//! Some of a code's digits, sorted by what they leave.

use super::kernel::{BandRow, Take};
use crate::game::{Code, Digit};

pub struct Digits {
    /// Value 0 at each heap that may be taken whole.
    pub wholes: BandRow,
    /// A full byte at each number of tokens after which one heap may be left.
    pub singles: BandRow,
    pub two_way: Vec<Take>,
    pub three_way: Vec<Take>,
    /// The most tokens that any of them takes.
    pub longest: usize,
}

impl Digits {
    /// The digits before the repeating block.
    pub fn prefix(code: &Code) -> Self {
        Self::new(code.prefix().collect())
    }

    /// The first round of the repeating block.
    pub fn repeating(code: &Code) -> Self {
        Self::new((code.prefix_len() + 1..).zip(code.block().iter().copied()).collect())
    }

    fn new(digits: Vec<(u64, Digit)>) -> Self {
        let leaving = |parts| {
            let digits = digits.iter().filter(move |(_, digit)| digit.leaves(parts));
            digits.map(|&(taken, digit)| Take { taken: taken as usize, unequal: digit.unequal() })
        };
        Self {
            wholes: BandRow::of(leaving(0).map(|take| (take.taken, 1))),
            singles: BandRow::of(leaving(1).map(|take| (take.taken, u8::MAX))),
            two_way: leaving(2).collect(),
            three_way: leaving(3).collect(),
            longest: digits.last().map_or(0, |&(taken, _)| taken as usize),
        }
    }

    pub fn splits(&self) -> bool {
        !self.two_way.is_empty() || !self.three_way.is_empty()
    }
}
