//! Finding a period and proving it. Each theorem has a file here and a proof in `docs/proofs.md`.

mod all_but;
mod divisors;
mod effort;
mod fingerprints;
pub mod guess;
mod guy_smith;
mod observed;
pub mod outcomes;
mod pattern;
mod pumping;
mod recurrence;
mod reproof;
mod residues;
mod saltus;
mod search;
mod single_range;
mod subtraction;
mod window;

pub use guy_smith::heaps_needed as heaps_for_guy_smith;
pub use observed::observe;
pub(crate) use pattern::theorem_named;
pub use pattern::{Period, Proof, Status};
pub use recurrence::{end_occurs_before, repeating_end};
pub use reproof::{Reproof, first_exception, prove_again};
pub use search::{Search, conclude_from_values};
pub use single_range::SingleRange;

#[cfg(test)]
mod tests;
