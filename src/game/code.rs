//! Take-and-break codes: octal and hexadecimal, finite and repeating.

use std::fmt;
use std::ops::ControlFlow;

use super::{Kind, Run, Shape};

/// What may be left after taking some number of tokens. Bit `h` allows exactly `h` heaps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digit {
    bits: u8,
    unequal: bool,
}

impl Digit {
    pub fn new(bits: u8, unequal: bool) -> Self {
        // One heap has nothing to be unequal to.
        Self { bits, unequal: unequal && bits >= 4 }
    }

    pub fn bits(self) -> u8 {
        self.bits
    }

    pub fn leaves(self, heaps: u32) -> bool {
        self.bits >> heaps & 1 == 1
    }

    /// Whether the heaps left must be pairwise unequal.
    pub fn unequal(self) -> bool {
        self.unequal
    }

    /// The largest that the smaller of two parts of `total` may be.
    pub fn largest_smaller_part(self, total: u64) -> u64 {
        total.saturating_sub(u64::from(self.unequal)) / 2
    }

    /// Visits the ways to leave `rest` tokens, in lexicographic order.
    pub fn each_way<B>(
        self,
        rest: u64,
        visit: &mut impl FnMut(&[u64]) -> ControlFlow<B>,
    ) -> ControlFlow<B> {
        if rest == 0 && self.leaves(0) {
            visit(&[])?;
        }
        let least_parts = if self.bits >= 4 { self.largest_smaller_part(rest) } else { 0 };
        for least in 1..=least_parts {
            if self.leaves(3) {
                for middle in
                    least + u64::from(self.unequal)..=self.largest_smaller_part(rest - least)
                {
                    visit(&[least, middle, rest - least - middle])?;
                }
            }
            if self.leaves(2) {
                visit(&[least, rest - least])?;
            }
        }
        if rest > 0 && self.leaves(1) {
            visit(&[rest])?;
        }
        ControlFlow::Continue(())
    }
}

/// A code in canonical form: the shortest repeating block, then the shortest prefix.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Code {
    /// The digits for taking 0, 1, 2, ... tokens. Never empty.
    prefix: Vec<Digit>,
    /// The digits that repeat after those. Empty for a finite code.
    block: Vec<Digit>,
}

impl Code {
    pub fn new(mut prefix: Vec<Digit>, mut block: Vec<Digit>) -> Self {
        if block.is_empty() {
            block.push(Digit::default());
        }
        let len = block.len();
        let repeats =
            |&step: &usize| len.is_multiple_of(step) && block[step..] == block[..len - step];
        block.truncate((1..len).find(repeats).unwrap_or(len));
        let absorbed = prefix[1..]
            .iter()
            .rev()
            .zip(block.iter().rev().cycle())
            .take_while(|(a, b)| a == b)
            .count();
        prefix.truncate(prefix.len() - absorbed);
        let turn = absorbed % block.len();
        block.rotate_right(turn);
        if block == [Digit::default()] {
            block.clear();
        }
        Self { prefix, block }
    }

    pub fn digit(&self, taken: u64) -> Digit {
        match taken.checked_sub(self.prefix.len() as u64) {
            None => self.prefix[taken as usize],
            Some(_) if self.block.is_empty() => Digit::default(),
            Some(beyond) => self.block[(beyond % self.block.len() as u64) as usize],
        }
    }

    /// The digits before the repeating block, each with the tokens that it takes.
    pub fn prefix(&self) -> impl Iterator<Item = (u64, Digit)> + Clone + '_ {
        (0..).zip(self.prefix.iter().copied())
    }

    /// The number of digits between the dot and the repeating block.
    pub fn prefix_len(&self) -> u64 {
        self.prefix.len() as u64 - 1
    }

    pub fn block(&self) -> &[Digit] {
        &self.block
    }

    pub fn all_digits(&self) -> impl Iterator<Item = Digit> + '_ {
        self.prefix.iter().chain(&self.block).copied()
    }

    pub fn longest_move(&self) -> Option<u64> {
        self.block.is_empty().then(|| self.prefix_len())
    }

    pub fn most_parts(&self) -> u32 {
        self.all_digits().filter_map(|digit| digit.bits.checked_ilog2()).max().unwrap_or(0)
    }

    /// Whether the code ends in `[3]`.
    pub fn takes_any_large_amount(&self) -> bool {
        self.block == [Digit::new(3, false)]
    }

    /// Whether the code ends in `[1]`.
    pub fn takes_any_large_heap_whole(&self) -> bool {
        self.block == [Digit::new(1, false)]
    }
}

impl Kind for Code {
    fn shape(&self) -> Shape {
        let is_subtraction = self.all_digits().all(|digit| matches!(digit.bits, 0 | 3));
        Shape {
            longest_move: self.longest_move(),
            most_parts: self.most_parts(),
            is_subtraction,
            has_unequal_parts: self.all_digits().any(Digit::unequal),
            largest_forbidden: (is_subtraction && self.takes_any_large_amount())
                .then(|| self.prefix_len()),
            closed_form: None,
        }
    }

    fn estimate_takes(&self, limit: u64) -> u64 {
        if self.block.len() > 1 { limit } else { self.prefix_len() + 1 }
    }

    fn takes(&self, limit: u64) -> Vec<Run> {
        let endless = self.block.iter().all(|digit| digit.leaves(1)) && !self.block.is_empty();
        let mixed = !endless && self.block.iter().any(|digit| digit.leaves(1));
        let listed = if mixed { limit } else { limit.min(self.prefix_len()) };
        let singles = (1..=listed).filter(|&taken| self.digit(taken).leaves(1)).map(Run::single);
        let rest = (endless && listed < limit).then_some(Run { first: listed + 1, last: limit });
        Run::merged(singles.chain(rest).collect())
    }
}

impl fmt::Display for Digit {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:X}{}", self.bits, if self.unequal { "!" } else { "" })
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let text = |digits: &[Digit]| digits.iter().map(Digit::to_string).collect::<String>();
        write!(f, "{}.{}", self.prefix[0], text(&self.prefix[1..]))?;
        match (self.prefix.len(), self.block.len()) {
            (1, 0) => write!(f, "0"),
            (_, 0) => Ok(()),
            _ => write!(f, "[{}]", text(&self.block)),
        }
    }
}
