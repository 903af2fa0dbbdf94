//! What one attempt at a proof may cost. Some theorems have conditions that take longer to test
//! than the heaps took to compute, and a game may fail them at every look.

use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::game::Game;

/// Steps that any look may take: some milliseconds, and enough for nearly every short code.
const STEPS_PER_LOOK: u64 = 1 << 22;
/// Steps added for the last look of a search: about a second.
const STEPS_AT_LAST: u64 = 1 << 29;

/// The steps that are left, each about one look-up of a value. They are counted and not timed, so
/// that what is proved does not depend on the machine.
pub struct Effort<'a> {
    budget: &'a Budget,
    steps: u64,
}

impl<'a> Effort<'a> {
    /// For a look at `len` heaps while more are to come. It grows as the cost of computing them
    /// does.
    pub fn in_passing(budget: &'a Budget, game: &Game, len: u64) -> Self {
        let steps_per_heap = steps_per_heap(game, len);
        Self { budget, steps: len.saturating_mul(steps_per_heap).saturating_add(STEPS_PER_LOOK) }
    }

    /// For the last look, at `len` heaps.
    pub fn at_last(budget: &'a Budget, game: &Game, len: u64) -> Self {
        Self {
            budget,
            steps: Self::in_passing(budget, game, len).steps.saturating_add(STEPS_AT_LAST),
        }
    }

    /// Fails with [`Error::Limit`] if fewer steps are left, and stops the work if it was cancelled.
    pub fn spend(&mut self, steps: u64) -> Result<()> {
        self.budget.check_stop()?;
        let too_long =
            || Error::Limit("testing the theorem's conditions would take too long".into());
        self.steps = self.steps.checked_sub(steps).ok_or_else(too_long)?;
        Ok(())
    }

    /// Fails with [`Error::Memory`] if there is no room for this much working space.
    pub fn check_room(&self, bytes: u64) -> Result<()> {
        self.budget.check_scratch(bytes, "proving the period")
    }
}

fn steps_per_heap(game: &Game, len: u64) -> u64 {
    match game.code() {
        // These codes often have long periods, and testing one by `saltus` takes only quadratic
        // time. So they get enough to finish: a pass over the splits for each
        // splitting digit, and two over the single heaps.
        Some(code) if code.takes_any_large_amount() && code.most_parts() <= 2 => {
            let splitting_digits = code.prefix().filter(|(_, digit)| digit.leaves(2)).count();
            len.saturating_mul(splitting_digits as u64 + 2)
        }
        _ if game.shape().most_parts > 1 => len / 8,
        _ => 1,
    }
}
