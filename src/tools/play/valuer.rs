//! The values of one game's positions, for playing.
//!
//! A code or a set is left to its oracle. A rule has two ways:
//!
//! ```text
//! look for the positions that play can reach, and evaluate only those
//! if they crowd a table that would hold them all:   compute that table, which is far faster for each position
//!     if the rule fails somewhere in it:            go back to the positions that play can reach
//! if they are too many for the time or the memory:  try the table all the same, or for heaps a pattern
//! ```

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crate::base::error::{Error, Result};

use crate::game::Position;
use crate::generator::engine::{Exploring, Known, Reachable, TupleTable};

use crate::generator::sequence::{Oracle, PATIENCE};

/// A table is about this many times as fast for each position.
const TABLE_ADVANTAGE: u64 = 64;
/// Later positions are smaller, and may be explored this many times as fast as the first.
const LATER_SPEED_UP: f64 = 16.0;
/// The patience that is left for a rule once one of its positions was found to reach too many.
const LATER_PATIENCE: Duration = Duration::from_millis(50);

pub struct Valuer {
    tables: Tables,
    /// Of a rule.
    reachable: Option<Reachable>,
    /// How long positions are explored before their pace is judged.
    patience: Duration,
}

/// The values of every position up to some size.
struct Tables {
    oracle: Oracle,
    /// Of a rule with coordinates.
    lattice: Option<TupleTable>,
}

/// Why exploring is broken off.
enum Verdict {
    Crowded,
    TooSlow,
}

impl Valuer {
    pub fn new(oracle: Oracle) -> Self {
        let reachable = oracle.game().rule().map(Reachable::new);
        Self { tables: Tables { oracle, lattice: None }, reachable, patience: PATIENCE }
    }

    pub fn oracle(&self) -> &Oracle {
        &self.tables.oracle
    }

    pub fn oracle_mut(&mut self) -> &mut Oracle {
        &mut self.tables.oracle
    }

    /// Computes until `positions` and their options can be answered.
    pub fn reach(&mut self, mut positions: impl Iterator<Item = Position>) -> Result<()> {
        match self.reachable {
            Some(_) => positions.try_for_each(|position| self.reach_by_rule(position)),
            None => positions.max().map_or(Ok(()), |largest| self.tables.extend_to(largest)),
        }
    }

    /// The value of a position that was reached, or of a part that one of its moves leaves.
    pub fn value(&mut self, position: &Position) -> Result<u64> {
        self.solved(position).map_or_else(|| self.tables.value(position), Ok)
    }

    /// Whether the value of `position` rests on a pattern that is only observed.
    pub fn is_guessed(&self, position: &Position) -> bool {
        let pattern = position.heap().and_then(|heap| self.oracle().pattern_for(heap));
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
        match self.explore(position, crowd, self.patience) {
            Ok(ControlFlow::Continue(())) => Ok(()),
            Ok(ControlFlow::Break(Verdict::Crowded)) => match self.tables.extend_to(position) {
                Err(Error::Invalid(_) | Error::Memory { .. }) => {
                    self.explore(position, u64::MAX, Duration::MAX).map(drop)
                }
                // The position that passes a limit may be one that play cannot reach.
                Err(limit @ Error::Limit(_)) => {
                    match self.explore(position, u64::MAX, self.patience) {
                        Ok(ControlFlow::Break(_)) | Err(Error::Memory { .. }) => Err(limit),
                        explored => explored.map(drop),
                    }
                }
                extended => extended,
            },
            Ok(ControlFlow::Break(Verdict::TooSlow)) | Err(Error::Memory { .. }) => {
                self.patience = LATER_PATIENCE;
                self.tables.extend_to(position)
            }
            Err(error) => Err(error),
        }
    }

    /// Solves `from`, unless it reaches a `crowd` of positions, or after some `patience` is too
    /// slow for the time.
    fn explore(
        &mut self,
        from: Position,
        crowd: u64,
        patience: Duration,
    ) -> Result<ControlFlow<Verdict>> {
        let Some(reachable) = &mut self.reachable else { return Ok(ControlFlow::Continue(())) };
        // The grace after the time is for the moves of a position that was solved.
        let budget = self.tables.oracle.setup().budget.without_grace();
        let started = Instant::now();
        let patience =
            if patience == Duration::MAX { patience } else { patience.min(budget.time_left() / 4) };
        reachable.solve(from, &mut self.tables, &budget, |state| match started.elapsed() {
            _ if state.found > crowd => ControlFlow::Break(Verdict::Crowded),
            elapsed
                if elapsed > patience && is_too_slow(from, &state, elapsed, budget.time_left()) =>
            {
                ControlFlow::Break(Verdict::TooSlow)
            }
            _ => ControlFlow::Continue(()),
        })
    }
}

/// Whether the time that is `left` will not do for the positions that wait, or to bring the heaps
/// down to 0.
fn is_too_slow(from: Position, state: &Exploring, elapsed: Duration, left: Duration) -> bool {
    let times_as_long = left.as_secs_f64() / elapsed.as_secs_f64();
    let outlasts = |done: u64, to_do: f64| done > 0 && done as f64 * times_as_long < to_do;
    let heaps = from.heap().zip(state.next.heap());
    outlasts(state.explored, state.waiting as f64 / LATER_SPEED_UP)
        || heaps.is_some_and(|(from, next)| outlasts(from - next, next as f64))
}

impl Tables {
    /// The far corner of a table that holds what this does, and `position`.
    fn corner_with(&self, mut position: Position) -> Position {
        let held = self.lattice.iter().flat_map(TupleTable::shape);
        position
            .coordinates_mut()
            .iter_mut()
            .zip(held)
            .for_each(|(last, &len)| *last = (len as u64 - 1).max(*last));
        position
    }

    /// The number of positions in that table.
    fn len_with(&self, position: Position) -> u64 {
        self.corner_with(position)
            .coordinates()
            .iter()
            .fold(1, |len, &last| len.saturating_mul(last.saturating_add(1)))
    }

    fn extend_to(&mut self, position: Position) -> Result<()> {
        if let Some(heap) = position.heap() {
            return self.oracle.reach(heap);
        }
        // The old table holds options of solved positions, so it stays until the new one is whole.
        let mut setup = self.oracle.setup().clone();
        setup.budget = setup.budget.without_grace();
        setup.budget.memory -= self.lattice.as_ref().map_or(0, |old| old.bytes().len() as u64);
        self.lattice =
            Some(TupleTable::up_to(self.oracle.game(), self.corner_with(position), &setup)?);
        Ok(())
    }
}

impl Known for Tables {
    fn has(&self, position: &Position) -> bool {
        match position.heap() {
            Some(heap) => heap < self.oracle.known(),
            None => self
                .lattice
                .as_ref()
                .is_some_and(|lattice| lattice.value(position.coordinates()).is_some()),
        }
    }

    fn value(&mut self, position: &Position) -> Result<u64> {
        match position.heap() {
            Some(heap) => self.oracle.value(heap),
            None => {
                let value =
                    self.lattice.as_ref().and_then(|lattice| lattice.value(position.coordinates()));
                Ok(value.expect(
                    "a position that was reached is in the table, if it was not solved by itself",
                ))
            }
        }
    }
}
