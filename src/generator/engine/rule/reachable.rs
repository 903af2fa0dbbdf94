//! The values of a rule on demand, from only the positions that play can reach.
//!
//! Each part that a move leaves comes before its position in lexicographic order. So nothing need
//! recurse:
//!
//! ```text
//! until no position waits:
//!     take the last that does, and let the new parts of its moves wait
//! then evaluate the positions in the opposite order
//! ```

use std::collections::BinaryHeap;
use std::ops::ControlFlow;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::game::{Evaluator, Position, Rule};
use crate::generator::engine::Mex;

/// A position's room in a hash table and two lists, all of which double as they grow.
const BYTES_PER_POSITION: u64 = 256;

/// Values that are known by other means, such as a table.
pub trait Known {
    fn has(&self, position: &Position) -> bool;

    /// Of a position that it has.
    fn value(&mut self, position: &Position) -> Result<u64>;
}

/// How a search for the reachable positions stands.
pub struct Exploring {
    /// The positions found so far, those of earlier searches included.
    pub found: u64,
    /// Of this search, the positions whose moves were listed, and those that wait for that.
    pub explored: u64,
    pub waiting: u64,
    /// The turns of the loops that this search has run.
    pub turns: u64,
    /// The last that is still waiting.
    pub next: Position,
}

pub struct Reachable {
    evaluator: Evaluator,
    values: HashMap<Position, u64>,
}

impl Reachable {
    pub fn new(rule: &Arc<Rule>) -> Self {
        Self { evaluator: Evaluator::new(rule), values: HashMap::new() }
    }

    /// The value of a position that was solved, or that play can reach from one, unless it was
    /// [`Known`].
    pub fn value(&self, position: &Position) -> Option<u64> {
        self.values.get(position).copied()
    }

    /// Evaluates `from`, unless `go_on` breaks off the search.
    pub fn solve<B>(
        &mut self,
        from: Position,
        known: &mut impl Known,
        budget: &Budget,
        go_on: impl FnMut(Exploring) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>> {
        let descending = match self.explore(from, known, budget, go_on)? {
            ControlFlow::Continue(descending) => descending,
            ControlFlow::Break(reason) => return Ok(ControlFlow::Break(reason)),
        };
        let Self { evaluator, values } = self;
        let mut options = Mex::default();
        for position in descending.into_iter().rev() {
            evaluator.each_move(position, budget, |parts| {
                let mut sum = 0;
                for part in parts {
                    sum ^=
                        values.get(part).map_or_else(|| known.value(part), |&value| Ok(value))?;
                }
                options.insert(sum);
                Ok(ControlFlow::Continue(()))
            })?;
            values.insert(position, options.take());
        }
        Ok(ControlFlow::Continue(()))
    }

    /// `from`, and the positions without a value that play can reach from it, in descending order.
    fn explore<B>(
        &mut self,
        from: Position,
        known: &impl Known,
        budget: &Budget,
        mut go_on: impl FnMut(Exploring) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B, Vec<Position>>> {
        let Self { evaluator, values } = self;
        let mut found: HashSet<Position> = HashSet::from([from]);
        let mut waiting = BinaryHeap::from([from]);
        let mut descending = Vec::new();
        let turns_before = evaluator.turns_taken();
        while let Some(next) = waiting.pop() {
            let state = Exploring {
                found: (values.len() + found.len()) as u64,
                explored: descending.len() as u64,
                waiting: waiting.len() as u64,
                turns: evaluator.turns_taken() - turns_before,
                next,
            };
            if let ControlFlow::Break(reason) = go_on(state) {
                return Ok(ControlFlow::Break(reason));
            }
            descending.push(next);
            evaluator.each_move(next, budget, |parts| {
                let is_new = |part: &&Position| {
                    !known.has(part) && !values.contains_key(*part) && found.insert(**part)
                };
                waiting.extend(parts.iter().filter(is_new));
                let bytes = BYTES_PER_POSITION * (values.len() + found.len()) as u64;
                budget
                    .check_scratch(bytes, "holding the positions that play can reach")
                    .map(ControlFlow::Continue)
            })?;
        }
        Ok(ControlFlow::Continue(descending))
    }
}
