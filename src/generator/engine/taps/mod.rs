//! A *tap* is a move that reads the value a fixed distance back. These loops apply many taps to a
//! run of heaps, for the subtraction engine and for the sparse method alike.

mod candidates;
mod chain;
mod gather;
mod pages;
mod rows;
mod tries;

pub use candidates::Candidates;
pub use chain::{NARROW_PAIRS, NearTaps, chain};
pub use gather::{ABSENT, GROUP, Plane, Tap, Taps, gather};
pub use pages::{PAGE, PageTaps, RUN, mark_page, spread_pages};
pub use tries::{FreeValues, TapStretches, try_free_values};

#[cfg(test)]
mod tests;
