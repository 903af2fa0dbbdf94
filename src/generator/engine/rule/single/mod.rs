//! The options of one position.
//!
//! The outer loops of each kind of move are walked as the plain evaluator walks them. So is the
//! innermost, unless it is *linear*: it runs over a range, and its conditions and what it leaves
//! are linear in its variable. The laws of the language then need checking only at its two ends.
//!
//! | A linear loop that | Is taken as | In |
//! |---|---|---|
//! | takes any amount along a line | one look at that line's set of values | `lines` |
//! | leaves any other heaps or tuples | a vector pass over evenly spaced values | `gather` |
//! | moves the ends of a list of parts | a vector pass over running xors | `lists` |

mod gather;
mod linear;
mod lists;
mod marks;
mod plan;

pub use gather::{GatherPass, GatherScratch, Gatherer};
pub use marks::OptionMarks;
pub use plan::LinearLoop;
