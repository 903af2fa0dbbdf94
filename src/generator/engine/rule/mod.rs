//! Rules of one's own, on heaps and on coordinates.
//!
//! A `worker` finds the values of a whole `gang` of neighbouring positions, or else the value of
//! one. To `gather` the options of one, it walks the outer loops of each kind of move as the plain
//! evaluator does, and takes the innermost loop in the fastest way that its `plan` allows:
//!
//! | The loop | Way |
//! |---|---|
//! | takes any amount along a line | one look at a running set of that line's values: `lines` |
//! | has parts and bounds that are linear in its variable | a pass over evenly spaced values: `linear` |
//! | moves the ends of a list of parts | a pass over running xors: `stretches` |
//! | is any other long one | each operation on a `batch` of hundreds of turns |
//! | is short | a turn at a time |
//!
//! Gangs and batches do their arithmetic in `columns`, on `numbers` in `lanes`. None of these ways
//! reports a fault of the rule. At the least doubt, the plain evaluator does the position again.
//!
//! On heaps, a `race` chooses between gangs and single `heaps`. With coordinates the `wavefront`
//! does. Each shares the work out to a `team`.

mod batch;
mod columns;
mod gang;
mod gather;
mod heaps;
mod kernel;
mod lanes;
mod lattice;
mod linear;
mod lines;
mod numbers;
mod options;
mod plan;
mod race;
mod reachable;
mod stretches;
mod table;
mod team;
mod wavefront;
mod worker;

pub use lattice::TupleTable;
pub use race::Race;
pub use reachable::{Exploring, Known, Reachable};
pub use table::Strides;
pub use wavefront::{Room, Wavefront};

#[cfg(test)]
mod tests;
