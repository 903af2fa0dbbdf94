//! What every engine does.

use crate::failure::Result;

/// Where an engine has no batches of its own, it gives this many values at a time.
pub const SHORT_BATCH: u64 = 256;

pub trait Engine {
    /// The values of the next heaps: one at least, and `most` at most. Each is its guess, but for
    /// the last if that heap is rare.
    fn next_values(&mut self, most: u64) -> Result<Vec<u64>>;

    /// Likewise, what the values are likely to be. This proves nothing, and serves to fill the gaps
    /// in a checkpoint.
    fn next_guesses(&mut self, most: u64) -> Result<Vec<u64>> {
        self.next_values(most)
    }

    /// A depth within which all the heaps so far have their witnesses. Only a sparse space has
    /// witnesses.
    fn depth(&self) -> u64 {
        0
    }
}
