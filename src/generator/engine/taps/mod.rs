//! A *tap* is a move that reads the value a fixed distance back. These loops apply many taps to a
//! batch of heaps, for the subtraction engine and for the sparse method alike.

mod candidates;
mod chain;
mod distant;
mod echo;
mod gather;
mod pages;
mod rows;
mod tries;
mod tuning;

pub use candidates::{Candidates, TapChain};
pub use distant::DistantValues;
pub use gather::{ABSENT, BYTE_BATCH_HEAPS, Tap};
pub use pages::{
    HALF_PAGE_VALUES, PAGE_BATCH_HEAPS, PAGE_VALUES, PageTaps, mark_page, spread_pages,
};
pub use tries::{FreeValues, TapVectors, try_free_values};
pub use tuning::MOST_BLOCK_HEAPS;

// For the tests and the benchmarks of the kernels.
#[cfg(any(test, feature = "internals"))]
pub use {
    chain::{NearTaps, chain},
    gather::{Plane, Taps, gather},
};

#[cfg(test)]
mod tests;
