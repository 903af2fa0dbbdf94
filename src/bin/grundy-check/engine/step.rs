//! What every engine does.

use crate::failure::Result;

pub trait Engine {
    fn next_value(&mut self) -> Result<u64>;

    /// What the next value is likely to be. This proves nothing, and serves to fill the gaps in a
    /// checkpoint.
    fn next_guess(&mut self) -> Result<u64> {
        self.next_value()
    }

    /// A depth within which all the heaps so far have their witnesses. Only a sparse space has
    /// witnesses.
    fn depth(&self) -> u64 {
        0
    }
}
