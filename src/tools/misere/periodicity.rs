//! The periodicity theorem of Plambeck and Siegel, for finite rules without `!` whose moves take at
//! most t tokens and leave at most k heaps, k = 1 or 2. `docs/misere.md` has the proof.
//!
//! Let n0 >= 1, and take the verified quotient of the heaps below k (n0 + p) + t. If heap n + p has
//! the element of heap n from n0 on, as far as those go, then that holds for ever, and this is the
//! quotient of the whole game.

use crate::base::values::Slice;
use crate::game::Game;
use crate::generator::period::{Period, repeating_end};

/// The least period of `elements`, which are those of the first heaps, if the theorem proves it.
///
/// With k = 1 it holds of the misère values too, since t of those in a row decide the next.
pub fn prove(game: &Game, elements: Slice) -> Option<Period> {
    let shape = game.shape();
    let longest_move =
        shape.longest_move.filter(|_| shape.most_parts <= 2 && !shape.has_unequal_parts)?;
    let (parts, len) = (u64::from(shape.most_parts.max(1)), elements.len());
    // With splits, what the theorem asks for covers half of the heaps at least.
    let found = match parts {
        1 => repeating_end(elements, usize::try_from(longest_move).ok()?, len),
        _ => repeating_end(elements, len / 2, len / 2),
    }?;
    let needed = parts * (found.preperiod.max(1) + found.period) + longest_move;
    (needed <= len as u64).then_some(found)
}
