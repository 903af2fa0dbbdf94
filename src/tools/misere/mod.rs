//! Misère play, in which the last move loses. `docs/misere.md` explains it, with the proofs.
//!
//! ```text
//! quotient       the question, its answer and its certificate;  `words` writes its elements
//!   search       takes heap after heap, until `periodicity` proves the rest
//!     candidate  a `monoid` with an element for each heap, and its tests;  `debts` is the second
//!       splits   the products of a heap's splits, which both tests need
//!     expansion  makes a better candidate out of one that fails
//!
//! values         the source of misère values, outcomes and the genus
//! judge          who wins a sum: by a quotient, or else by the tree
//!   genus, tree  walk the game tree, over the moves that `pieces` lists
//! ```

mod candidate;
mod debts;
mod expansion;
mod genus;
mod judge;
mod monoid;
mod periodicity;
mod pieces;
mod quotient;
mod search;
mod splits;
mod tree;
mod values;
mod words;

pub use genus::Genus;
pub use judge::Judge;
pub use quotient::{Presentation, Quotient, QuotientSearch, QuotientStatus};
pub use values::Misere;

#[cfg(test)]
mod tests;
