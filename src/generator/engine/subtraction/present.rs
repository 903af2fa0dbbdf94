//! A set of values that finds the next absent one in a few steps, however many are present.

/// A tree of bits, with 64 branches at each node.
#[derive(Default)]
pub struct Present {
    /// Level 0 has a bit for each value that is present, and each level above for each full word
    /// below.
    full: Vec<Vec<u64>>,
}

impl Present {
    /// Makes room for the values below `end`, and for one more that is never inserted.
    pub fn grow(&mut self, end: usize) {
        if self.full.first().is_some_and(|words| end < 64 * words.len()) {
            return;
        }
        self.full.truncate(1);
        let mut words = self.full.pop().unwrap_or_default();
        let len = (end + end / 2) / 64 + 1;
        words.reserve_exact(len - words.len());
        words.resize(len, 0);
        while words.len() > 1 {
            let above = summary(&words);
            self.full.push(std::mem::replace(&mut words, above));
        }
        self.full.push(words);
    }

    #[inline]
    pub fn insert(&mut self, value: usize) {
        let mut index = value;
        for level in &mut self.full {
            level[index / 64] |= 1 << (index % 64);
            index /= 64;
            if level[index] != u64::MAX {
                break;
            }
        }
    }

    /// Has no branch, since a caller's `condition` is hard to predict.
    #[inline]
    pub fn remove_if(&mut self, condition: bool, value: usize) {
        let mut index = value;
        for level in &mut self.full {
            level[index / 64] &= !(u64::from(condition) << (index % 64));
            index /= 64;
        }
    }

    /// The least absent value from `value` on.
    #[inline]
    pub fn next_absent(&self, value: usize) -> usize {
        let mut index = value;
        let mut height = 0;
        // Climb until a word has a gap at or after the index, then follow the first gaps down.
        let gap = loop {
            let gaps = !self.full[height][index / 64] >> (index % 64);
            if gaps != 0 {
                break index + gaps.trailing_zeros() as usize;
            }
            height += 1;
            index = index / 64 + 1;
        };
        self.full[..height]
            .iter()
            .rev()
            .fold(gap, |word, level| 64 * word + level[word].trailing_ones() as usize)
    }
}

/// A bit for each of `words`, set if it is full.
fn summary(words: &[u64]) -> Vec<u64> {
    let pack = |words: &[u64]| {
        words.iter().rev().fold(0, |bits, &word| bits << 1 | u64::from(word == u64::MAX))
    };
    words.chunks(64).map(pack).collect()
}
