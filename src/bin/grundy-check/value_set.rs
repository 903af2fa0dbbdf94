//! A set of values, as a bit for each.

use std::ops::Range;

#[derive(Clone, Default)]
pub struct ValueSet(Vec<u64>);

impl ValueSet {
    pub fn insert(&mut self, value: usize) {
        self.grow(value / 64 + 1);
        self.0[value / 64] |= 1 << (value % 64);
    }

    pub fn contains(&self, value: usize) -> bool {
        self.0.get(value / 64).is_some_and(|word| word >> (value % 64) & 1 == 1)
    }

    pub fn holds_all(&self, mut values: Range<usize>) -> bool {
        values.all(|value| self.contains(value))
    }

    pub fn add(&mut self, other: &Self) {
        self.grow(other.0.len());
        self.0.iter_mut().zip(&other.0).for_each(|(ours, theirs)| *ours |= theirs);
    }

    /// Inserts each value of `other`, xored with `offset`.
    pub fn add_xored(&mut self, other: &Self, offset: usize) {
        self.grow(other.0.len().max(offset / 64 + 1));
        for (index, &word) in other.0.iter().enumerate().filter(|(_, word)| **word != 0) {
            // Flipping one bit of every value swaps neighbouring runs of bits, of that length.
            let swapped = [1, 2, 4, 8, 16, 32].into_iter().fold(word, |word, run: usize| {
                let lower_runs = u64::MAX / ((1 << run) + 1);
                if offset & run == 0 {
                    word
                } else {
                    (word & lower_runs) << run | (word >> run) & lower_runs
                }
            });
            self.0[index ^ (offset / 64)] |= swapped;
        }
    }

    /// To a power of two, so that the xor of two indexes is an index.
    fn grow(&mut self, words: usize) {
        if words > self.0.len() {
            self.0.resize(words.next_power_of_two(), 0);
        }
    }

    pub fn mex(&self) -> usize {
        let full = self.0.iter().take_while(|&&word| word == u64::MAX).count();
        64 * full + self.0.get(full).map_or(0, |word| word.trailing_ones() as usize)
    }
}

impl FromIterator<usize> for ValueSet {
    fn from_iter<T: IntoIterator<Item = usize>>(values: T) -> Self {
        let mut set = Self::default();
        values.into_iter().for_each(|value| set.insert(value));
        set
    }
}
