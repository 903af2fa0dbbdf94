//! The values of one game's positions, for playing.
//!
//! A code or a set is left to its oracle, and so at first is a rule that is really one. For any
//! other rule:
//!
//! ```text
//! explore: look for the positions that play can reach, and evaluate only those
//! if they crowd the table that would hold them:     compute the table, which is far faster
//!     if that fails, perhaps where play never goes: explore all the same
//! if they are too many for the time or the memory:  ask for the table, or for heaps a period
//! ```
//!
//! Turns of loops are counted and not timed, so a run with the same limits takes the same path.

use std::ops::ControlFlow;

use super::Oracle;
use super::tables::Tables;
use crate::base::error::{Error, Result, Setting};
use crate::game::{Game, Position};
use crate::generator::engine::{Exploring, Known, Reachable, Setup, TABLE_ADVANTAGE, TupleTables};

// These are estimates, which no benchmark chose.

/// Roughly the most that a machine explores, so a search that could end in time is not given up.
const TURNS_PER_SECOND: f64 = 3e7;
/// Keeping a position takes about as long as this many turns.
const TURNS_PER_POSITION: u64 = 8;
/// About a second. Once a position of the rule has reached too many, later ones get less.
const PATIENT_TURNS: f64 = 1e7;
const LATER_PATIENT_TURNS: f64 = 3e5;
/// Later positions are smaller, and may be explored this many times as fast as the first.
const LATER_SPEED_UP: f64 = 16.0;

pub struct Valuer {
    pub tables: Tables,
    /// Of a rule.
    reachable: Option<Reachable>,
    /// How far positions are explored before the rest of the search is estimated.
    patient_turns: f64,
}

/// How exploring ended.
enum Explored {
    Solved,
    Crowded,
    TooSlow,
    /// With the error that says how much memory it needs.
    TooLarge(Error),
}

impl Valuer {
    pub fn of_heaps(oracle: Oracle) -> Self {
        Self::new(Tables::Heaps(Box::new(oracle)))
    }

    pub fn of_tuples(game: &Game, setup: &Setup) -> Self {
        Self::new(Tables::Tuples(TupleTables::new(game), Box::new(setup.clone())))
    }

    fn new(tables: Tables) -> Self {
        let reachable = tables.game().rule().map(Reachable::new);
        Self { tables, reachable, patient_turns: PATIENT_TURNS }
    }

    /// Computes until `positions` and their options can be answered.
    pub fn reach(&mut self, positions: impl Iterator<Item = Position>) -> Result<()> {
        match self.reachable {
            Some(_) => {
                // The table of a far position holds the near ones.
                let mut all: Vec<_> = positions.collect();
                all.sort_by_key(|position| std::cmp::Reverse(position.positions_up_to()));
                all.into_iter().try_for_each(|position| self.reach_by_rule(position))
            }
            None => positions.max().map_or(Ok(()), |largest| self.tables.extend_to(largest)),
        }
    }

    /// The value of a position that was reached, or of a part that one of its moves leaves.
    pub fn value(&mut self, position: &Position) -> Result<u64> {
        // A table of positions need not hold the larger ones that their moves leave.
        if self.reachable.is_some() && self.tables.game().twin().is_none() {
            self.reach_by_rule(*position)?;
        }
        self.solved(position).map_or_else(|| self.tables.value(position), Ok)
    }

    /// Whether the value of `position` rests on a pattern that is only observed.
    pub fn is_guessed(&self, position: &Position) -> bool {
        let heap = self.tables.oracle().zip(position.heap());
        let pattern = heap.and_then(|(oracle, heap)| oracle.pattern_for(heap));
        self.solved(position).is_none() && pattern.is_some_and(|pattern| pattern.proof.is_none())
    }

    fn solved(&self, position: &Position) -> Option<u64> {
        self.reachable.as_ref()?.value(position)
    }

    fn reach_by_rule(&mut self, position: Position) -> Result<()> {
        if self.solved(&position).is_some() || self.tables.has(&position) {
            return Ok(());
        }
        let crowd = self.tables.len_with(position) / TABLE_ADVANTAGE;
        let is_table_cheap = self.tables.game().twin().is_some() || self.tables.is_near(position);
        match if is_table_cheap { Explored::Crowded } else { self.explore(position, crowd)? } {
            Explored::Solved => Ok(()),
            Explored::Crowded => {
                let extended = self.tables.extend_to(position);
                extended.or_else(|error| self.do_without_table(position, error))
            }
            Explored::TooLarge(endless) if Reachable::met_endless_play(&endless) => {
                self.tables.extend_to(position).map_err(|error| match error {
                    Error::Limit(_) => endless,
                    other => other,
                })
            }
            Explored::TooSlow | Explored::TooLarge(_) => {
                self.patient_turns = LATER_PATIENT_TURNS;
                self.tables.extend_to(position)
            }
        }
    }

    /// Explores after all, since the table may have failed at a position that play cannot reach.
    fn do_without_table(&mut self, position: Position, table_error: Error) -> Result<()> {
        let is_past_limit = match table_error {
            Error::Limit(_) | Error::Needs { setting: Setting::Guess, .. } => true,
            Error::Invalid(_) | Error::Memory { .. } => false,
            _ => return Err(table_error),
        };
        let explored = match self.explore(position, u64::MAX) {
            Err(Error::Limit(_)) if is_past_limit => return Err(table_error),
            explored => explored?,
        };
        match explored {
            Explored::Solved => Ok(()),
            Explored::TooLarge(shortage)
                if !is_past_limit || Reachable::met_endless_play(&shortage) =>
            {
                Err(shortage)
            }
            Explored::Crowded | Explored::TooSlow | Explored::TooLarge(_) => Err(table_error),
        }
    }

    /// Solves `from`, unless it reaches more than a `crowd` of positions or the limits allow.
    fn explore(&mut self, from: Position, crowd: u64) -> Result<Explored> {
        let Some(reachable) = &mut self.reachable else { return Ok(Explored::Solved) };
        // The grace after the time is for the moves of a position that was solved.
        let budget = self.tables.setup().budget.without_grace();
        let allowed_turns = budget.time_left().as_secs_f64() * TURNS_PER_SECOND;
        let patient_turns = self.patient_turns.min(allowed_turns / 16.0);
        let go_on = |state: Exploring| {
            let turns = (state.turns + TURNS_PER_POSITION * state.explored) as f64;
            if state.found > crowd {
                ControlFlow::Break(Explored::Crowded)
            } else if turns > patient_turns && turns * growth(from, &state) > allowed_turns {
                ControlFlow::Break(Explored::TooSlow)
            } else {
                ControlFlow::Continue(())
            }
        };
        match reachable.solve(from, &mut self.tables, &budget, go_on) {
            Ok(ControlFlow::Continue(())) => Ok(Explored::Solved),
            Ok(ControlFlow::Break(explored)) => Ok(explored),
            Err(shortage @ Error::Memory { .. }) => Ok(Explored::TooLarge(shortage)),
            Err(error) => Err(error),
        }
    }
}

/// How many times its work so far a search is likely to take in all. It must explore the positions
/// that wait, and bring the heaps down to 0. It has explored `from` at least.
fn growth(from: Position, state: &Exploring) -> f64 {
    let by_waiting = 1.0 + state.waiting as f64 / LATER_SPEED_UP / state.explored as f64;
    match from.heap().zip(state.next.heap()) {
        Some((from, next)) if next < from => by_waiting.max(from as f64 / (from - next) as f64),
        _ => by_waiting,
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::base::deadline::Deadline;
    use crate::generator::sequence::Sequence;

    #[test]
    fn only_a_search_that_would_outlast_the_time_is_given_up() {
        for (rule, heap, is_too_slow) in [
            ("rule: n-1; n-2 if n != 7", 10u64.pow(18), true),
            ("rule: n-1; n-2 if n != 7", 5000, false),
            ("rule: n/k for k in 2..6", 10u64.pow(18), false),
        ] {
            let mut valuer =
                Valuer::of_heaps(Oracle::new(Sequence::new(&rule.parse().unwrap()), 1));
            valuer.tables.set_deadline(Deadline::after(Duration::from_secs(3600)));
            valuer.patient_turns = 100.0;
            match valuer.explore(heap.into(), 100_000).unwrap() {
                Explored::TooSlow => assert!(is_too_slow, "{rule} at {heap}"),
                Explored::Solved => assert!(!is_too_slow, "{rule} at {heap}"),
                Explored::Crowded | Explored::TooLarge(_) => panic!("{rule} at {heap} went on"),
            }
        }
    }
}
