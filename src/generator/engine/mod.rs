//! Rules in, certain values out. Nothing here knows a file.
//!
//! An [`Engine`] appends values to a [`History`]. A [`Computation`] owns both, and keeps the
//! history as short as the game allows. A [`Cursor`] reads any computed heap, replaying the
//! ones that were dropped.
//!
//! To add an engine, write a file that implements [`Engine`], and give it a line in
//! [`choice::choose`].

mod choice;
mod computation;
mod gaps;
mod general;
mod history;
mod method;
mod milestones;
mod pipeline;
mod quantity;
mod reference;
mod replay;
mod rule;
mod setup;
pub mod splitting;
mod step;
mod stretch;
mod subtraction;
pub mod taps;

pub use computation::{Computation, REACH_MARGIN, Saved};
pub use gaps::GapReader;
pub use history::{History, Retention};
pub use method::Method;
pub use quantity::Quantity;
pub use reference::{Mex, value_by_definition};
pub use replay::Cursor;
pub use rule::{
    Exploring, Known, Reachable, Room, TABLE_ADVANTAGE, TupleTable, TupleTables, Wavefront,
};
pub use setup::{Setup, Tuning};
pub use splitting::{Mask, Snapshot, walsh_hadamard};
pub use step::{Engine, Step};
pub use stretch::Stretch;

#[cfg(test)]
pub mod tests;
