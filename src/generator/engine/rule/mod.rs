//! Rules of one's own, on heaps and on coordinates.
//!
//! ```text
//! heaps, wavefront   take the positions in order, and count turns to choose a method: `counts`
//!   pool, worker     share them out to threads
//!     batch          hundreds of neighbouring positions at once, a lane each
//!     single         one position, and a long linear loop of it at once
//! ```
//!
//! Neither method reports a fault of the rule. At the least *doubt* a batch leaves its positions to
//! be done singly, and a single position is done again by the plain evaluator.
//!
//! For playing, `reachable` evaluates only the positions that play can reach.

mod batch;
mod cells;
mod counts;
mod heaps;
mod kernel;
mod lines;
mod lookup;
mod plan;
mod pool;
mod ramp;
mod reachable;
mod single;
mod strides;
mod tuning;
mod tuple_table;
mod wavefront;
mod waves;
mod worker;

pub use cells::Room;
pub use heaps::RuleEngine;
pub use reachable::{Exploring, Known, Reachable};
pub use tuple_table::TupleTable;
pub use wavefront::Wavefront;

#[cfg(test)]
mod tests;
