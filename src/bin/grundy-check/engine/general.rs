//! Any code, from heap 0 and with every value in memory. It serves hexadecimal and repeating
//! digits.

use std::collections::VecDeque;

use super::step::{Engine, SHORT_BATCH};
use crate::failure::Result;
use crate::game::{Code, Digit};
use crate::value_set::ValueSet;

pub struct General<'a> {
    code: &'a Code,
    values: Vec<usize>,
    /// The ways to cut each of the latest totals, the largest first, so that a take is an index.
    cuts: VecDeque<Cuts>,
    /// For each heap modulo the length of the repeating block, its options by repeating digits.
    /// Those of a heap are also those of the heap one block larger, which takes one block more.
    repeating_options: Vec<ValueSet>,
    /// For each sum, the values of the pairs that may stand beside a largest part in a three-way
    /// split.
    pairs: Vec<[ValueSet; 2]>,
    /// Whether any digit leaves two heaps and three heaps.
    needs_two: [bool; 2],
    needs_three: [bool; 2],
}

/// The values of one total as two heaps and as three. As in every array here, the second is for
/// unequal parts.
#[derive(Default)]
struct Cuts {
    two: [ValueSet; 2],
    three: [ValueSet; 2],
}

impl Engine for General<'_> {
    fn next_values(&mut self, most: u64) -> Result<Vec<u64>> {
        Ok((0..most.min(SHORT_BATCH)).map(|_| self.next_value()).collect())
    }
}

impl<'a> General<'a> {
    pub fn new(code: &'a Code, first_heap: u64) -> Self {
        let needs = |heaps| {
            [false, true]
                .map(|unequal| code.has_digit(|d| d.may_leave(heaps) && d.unequal == unequal))
        };
        let mut engine = Self {
            code,
            values: Vec::new(),
            cuts: VecDeque::new(),
            repeating_options: vec![ValueSet::default(); code.block.len().max(1)],
            pairs: Vec::new(),
            needs_two: needs(2),
            needs_three: needs(3),
        };
        (0..first_heap).for_each(|_| _ = engine.next_value());
        engine
    }

    fn next_value(&mut self) -> u64 {
        let heap = self.values.len();
        let cuts = self.cut(heap);
        self.cuts.push_front(cuts);
        self.cuts.truncate(self.code.digits.len() + self.code.block.len());

        let residue = heap % self.repeating_options.len();
        let mut options = std::mem::take(&mut self.repeating_options[residue]);
        self.add_options(&self.code.block, self.code.digits.len(), &mut options);
        self.repeating_options[residue] = options.clone();
        self.add_options(&self.code.digits, 0, &mut options);
        let value = options.mex();
        self.values.push(value);
        value as u64
    }

    fn add_options(&self, digits: &[Digit], first_take: usize, options: &mut ValueSet) {
        let heap = self.values.len();
        for (take, digit) in (first_take..=heap).zip(digits) {
            let total = heap - take;
            if digit.may_leave(0) && total == 0 {
                options.insert(0);
            }
            if digit.may_leave(1) && total > 0 {
                options.insert(self.values[total]);
            }
            for (heaps, sets) in [(2, &self.cuts[take].two), (3, &self.cuts[take].three)] {
                if digit.may_leave(heaps) {
                    options.add(&sets[usize::from(digit.unequal)]);
                }
            }
        }
    }

    /// `step` is the least difference between two parts: 0, or 1 where they must be unequal.
    fn cut(&mut self, total: usize) -> Cuts {
        let mut cuts = Cuts::default();
        self.pairs.push(Default::default());
        for step in 0..2 {
            if self.needs_two[step] {
                for smaller in 1..=total.saturating_sub(step) / 2 {
                    cuts.two[step].insert(self.values[smaller] ^ self.values[total - smaller]);
                }
            }
            if self.needs_three[step] {
                cuts.three[step] = self.cut_in_three(total, step);
            }
        }
        cuts
    }

    /// Beside each sum of two parts the largest part has grown by one since the last total, which
    /// admits one more pair.
    fn cut_in_three(&mut self, total: usize, step: usize) -> ValueSet {
        let mut options = ValueSet::default();
        for sum in 2..total {
            let largest = total - sum;
            let middle = largest - step;
            let pairs = &mut self.pairs[sum][step];
            if middle < sum && sum - middle + step <= middle {
                pairs.insert(self.values[middle] ^ self.values[sum - middle]);
            }
            options.add_xored(pairs, self.values[largest]);
        }
        options
    }
}
