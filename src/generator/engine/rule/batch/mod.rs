//! A *batch* is a run of consecutive heaps, or of positions in a row, which go through the rule
//! together, each in a *lane*.
//!
//! What a move leaves depends on the position and on no value. So:
//!
//! ```text
//! for each turn of the loops, in all lanes at once:            `loops`, `conditions`
//!     work out the parts, and where they lie in the table      `moves`, `columns`
//!     mark the option, or let it wait for a part in the batch  `options`
//! for each position in turn:                                   `latest`
//!     add the options that waited, and take the mex
//! ```
//!
//! The rule is then interpreted once for hundreds of positions, however short its loops are. And in
//! most turns the parts of neighbouring positions are neighbours, as those of `n-k*k` are, so their
//! values are read a vector at a time.

mod columns;
mod conditions;
mod lanes;
mod latest;
mod loops;
mod moves;
mod numbers;
mod options;
mod plan;
mod walk;

pub use latest::{LatestValues, MOST_BATCHES_AT_ONCE};
pub use options::BatchOptions;
pub use plan::BatchPlan;
pub use walk::{Batch, BatchScratch, BatchWalk};

#[cfg(test)]
pub use {columns::ColumnStack, lanes::Lanes, numbers::Numbers};
