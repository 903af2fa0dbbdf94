//! The limits of the language. `docs/rules.md` lists them.

pub const MOST_COORDINATES: usize = 4;
/// Of the text as it is given, and of its canonical form.
pub const MOST_CHARACTERS: usize = 100_000;
pub const MOST_NAMES: usize = 1000;
/// Operations one inside another, and clauses in a row. It bounds every recursion on a rule.
pub const MOST_NESTING: usize = 100;
/// The turns of all loops, for one position.
pub const MOST_TURNS: u64 = 100_000_000;
/// The heaps or tuples that one move leaves.
pub const MOST_PARTS: usize = 1 << 16;
