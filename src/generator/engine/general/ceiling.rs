//! Bounds on the values of splits, so that no work goes to bands that are empty.
//!
//! An xor is at most the sum of its terms, and a total that has one large part has only small ones
//! beside it.

use super::kernel::BATCH_HEAPS;

/// Each entry covers the heaps or totals up to the end of one batch.
#[derive(Default)]
pub struct Ceiling {
    /// The largest value of a heap.
    singles: Vec<usize>,
    /// No two-way split is worth more.
    pairs: Vec<usize>,
}

impl Ceiling {
    /// Takes in the value of the next heap.
    pub fn add(&mut self, heap: usize, value: usize) {
        let largest = self.largest().max(value);
        self.singles.resize(heap / BATCH_HEAPS + 1, largest);
        self.singles[heap / BATCH_HEAPS] = largest;
    }

    /// The largest value so far.
    fn largest(&self) -> usize {
        self.singles.last().copied().unwrap_or(0)
    }

    /// A guess at the largest value after some more `batches`: it rises as it did over as many.
    pub fn likely(&self, batches: usize) -> usize {
        2 * self.largest() - self.earlier(batches)
    }

    /// The largest value before the latest `batches`.
    pub fn earlier(&self, batches: usize) -> usize {
        self.singles.iter().nth_back(batches).copied().unwrap_or(0)
    }

    /// The most that two known heaps are worth, if their total is at most `total`.
    pub fn of_pairs(&self, total: usize) -> usize {
        self.with_one_more_part(&self.singles, total)
    }

    /// The same, and notes it for [`Self::of_triples`]. Totals must not fall.
    pub fn note_pairs(&mut self, total: usize) -> usize {
        let most = self.of_pairs(total);
        self.pairs.resize(total / BATCH_HEAPS + 1, most);
        // The entry of the batch before was made when its own heaps were not known.
        self.pairs[(total / BATCH_HEAPS).saturating_sub(1)..].fill(most);
        most
    }

    /// The same for three heaps. In each batch it follows [`Self::note_pairs`] with the same
    /// total.
    pub fn of_triples(&self, total: usize) -> usize {
        self.with_one_more_part(&self.pairs, total)
    }

    fn with_one_more_part(&self, others: &[usize], total: usize) -> usize {
        let beside =
            |batch: usize| others.get(total / BATCH_HEAPS - batch).or(others.last()).unwrap_or(&0);
        let sums = self.singles.iter().enumerate().map(|(batch, largest)| largest + beside(batch));
        let all_bits = (self.largest() + 1).next_power_of_two() - 1;
        sums.max().unwrap_or(0).min(all_bits)
    }
}
