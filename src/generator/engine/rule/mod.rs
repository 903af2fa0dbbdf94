//! Rules of one's own, on heaps and on coordinates.
//!
//! ```text
//! heaps, wavefront   take the positions in order, and count turns to choose a method: `counts`
//! rows               takes over from the wavefront where coordinates grow
//!   pool, worker     share them out to threads
//!     batch          hundreds of neighbouring positions at once, a lane each
//!     single         one position, and a long linear loop of it at once
//! ```
//!
//! Neither method reports a fault of the rule. At the least *doubt* a batch leaves its positions to
//! be done singly, and a single position is done again by the plain evaluator.
//!
//! `reachable` evaluates only the positions that play can reach. It serves playing, `slices`, and
//! the moves that lead out of any table.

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
mod region;
mod rows;
mod single;
mod slices;
mod strides;
mod tuning;
mod tuple_table;
mod tuple_tables;
mod wavefront;
mod waves;
mod worker;

pub use cells::Room;
pub use heaps::RuleEngine;
pub use lookup::Known;
pub use reachable::{Exploring, Reachable};
pub use slices::SliceEngine;
pub use tuning::TABLE_ADVANTAGE;
pub use tuple_table::TupleTable;
pub use tuple_tables::TupleTables;
pub use wavefront::Wavefront;

#[cfg(test)]
mod tests;
