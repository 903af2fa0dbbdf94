//! The values of a slice of a rule with coordinates, from a table or from the positions that play
//! reaches, whichever is less work.
//!
//! A table cannot be extended, so each serves about twice the indices of the one before.

use std::ops::{ControlFlow, Range};

use super::lookup::Known;
use super::reachable::Reachable;
use super::tuning::TABLE_ADVANTAGE;
use super::tuple_table::TupleTable;
use super::tuple_tables::TupleTables;
use crate::base::error::{Error, Result};
use crate::game::{Game, Position, Rules, Slice};
use crate::generator::engine::{Engine, History, Setup, Step};

const MOST_VALUES_PER_STEP: u64 = 1 << 16;
const LEAST_INDICES_PER_TABLE: u64 = 16;

pub struct SliceEngine {
    game: Game,
    tables: TupleTables,
    reachable: Reachable,
    /// The latest indices that were thought of, and the corner of a table for them if that has not
    /// been tried.
    planned: Range<u64>,
    corner: Option<Position>,
    /// The positions that had been solved without a table by then.
    solved_before: u64,
}

impl Engine for SliceEngine {
    fn step(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step> {
        // A table may take minutes, so it is broken off as soon as the time is due.
        let punctual = Setup { budget: setup.budget.without_grace(), tuning: setup.tuning };
        match self.append(history, &punctual, until.min(history.len() + MOST_VALUES_PER_STEP)) {
            Err(Error::OutOfTime) if setup.budget.check_stop().is_ok() => Ok(Step::Appended),
            outcome => outcome.map(|()| Step::Appended),
        }
    }
}

impl SliceEngine {
    pub fn new(game: &Game, slice: &Slice) -> Self {
        let rule =
            TupleTable::rule_of(&slice.whole).expect("a slice is of a rule with coordinates");
        Self {
            game: game.clone(),
            tables: TupleTables::new(&slice.whole),
            reachable: Reachable::new(rule),
            planned: 0..0,
            solved_before: 0,
            corner: None,
        }
    }

    fn position(&self, index: u64) -> Result<Position> {
        let Rules::Slice(slice) = self.game.rules() else {
            unreachable!("this engine is for slices")
        };
        slice.position(index)
    }

    fn append(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        for index in history.len()..until {
            let position = self.position(index)?;
            if !self.tables.has(&position) && self.reachable.value(&position).is_none() {
                if index >= self.planned.end {
                    self.plan(index..end_of_plan(index, setup.budget.goal), setup)?;
                }
                self.reach(index, position, setup)?;
            }
            let solved = self.reachable.value(&position);
            history.push(solved.map_or_else(|| self.tables.value(&position), Ok)?)?;
        }
        Ok(())
    }

    /// A fault in an expression is reported only once its index is needed.
    fn plan(&mut self, indices: Range<u64>, setup: &Setup) -> Result<()> {
        let mut corner = self.position(indices.start)?;
        for index in indices.clone() {
            let Ok(position) = self.position(index) else { break };
            corner = corner.joined(&position);
            if index.is_multiple_of(MOST_VALUES_PER_STEP) {
                setup.budget.check_stop()?;
            }
        }
        (self.planned, self.corner) = (indices, Some(corner));
        self.solved_before = self.reachable.count();
        Ok(())
    }

    fn reach(&mut self, index: u64, position: Position, setup: &Setup) -> Result<()> {
        let Some(corner) = self.corner else {
            return self
                .reachable
                .value_beside(position, &mut self.tables, &setup.budget)
                .map(drop);
        };
        let crowd = corner.positions_up_to() / TABLE_ADVANTAGE;
        // The rest of the plan is likely to reach as many for each index.
        let (Range { start, end }, before) = (self.planned.clone(), self.solved_before);
        let expected = |found: u64| {
            (found - before).saturating_mul(end - start) / (index + 1 - start) + before
        };
        let explored = self.reachable.solve(position, &mut self.tables, &setup.budget, |state| {
            if expected(state.found) > crowd {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        });
        if !matches!(explored, Ok(ControlFlow::Break(())) | Err(Error::Memory { .. })) {
            return explored.map(drop);
        }
        match self.tables.add(corner, setup) {
            // The table may have failed where play never goes.
            Err(failure @ (Error::Invalid(_) | Error::Limit(_) | Error::Memory { .. })) => {
                self.corner = None;
                self.reach(index, position, setup).map_err(|error| match error {
                    Error::Memory { .. } if matches!(failure, Error::Memory { .. }) => failure,
                    error => error,
                })
            }
            outcome => outcome,
        }
    }
}

/// Halvings of the `goal`, so that the last table is just large enough.
fn end_of_plan(index: u64, goal: u64) -> u64 {
    let least = (index + index / 3 + 1).max(LEAST_INDICES_PER_TABLE.min(goal));
    let halvings = (0..64).map(|shift| goal >> shift);
    halvings.take_while(|&end| end >= least).last().unwrap_or(least)
}
