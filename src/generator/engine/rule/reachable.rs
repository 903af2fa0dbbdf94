//! The values of a rule on demand, from only the positions that play can reach.
//!
//! ```text
//! until no position waits:
//!     take the last that does, and let the new parts of its moves wait
//! then evaluate the positions, the first in lexicographic order first
//! ```
//!
//! In most rules each option comes before its position in that order. If one does not, the position
//! is set aside on a stack until the option has its value. So nothing recurses.

use std::collections::{BTreeSet, BinaryHeap};
use std::ops::ControlFlow;
use std::sync::Arc;

use hashbrown::{HashMap, HashSet};

use super::lookup::Known;
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::game::{Evaluator, Position, Rule};
use crate::generator::engine::Mex;

/// A position's room in a hash table and two lists, all of which double as they grow.
const BYTES_PER_POSITION: u64 = 256;
const PURPOSE: &str = "holding the positions that play can reach";
const PURPOSE_IF_GROWING: &str =
    "play reaches ever larger positions, and may never end: holding those so far";
/// Play that grows may never be explored to its end, so this many first positions are searched for
/// a cycle on the way.
const EARLY_LOOKS: [usize; 2] = [64, 1024];
/// Of a cycle, in a message.
const MOST_SHOWN: usize = 12;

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
    /// When there are this many, those that have become known are dropped.
    next_pruning: usize,
}

impl Reachable {
    pub fn new(rule: &Arc<Rule>) -> Self {
        Self { evaluator: Evaluator::new(rule), values: HashMap::new(), next_pruning: 0 }
    }

    pub fn count(&self) -> u64 {
        self.values.len() as u64
    }

    pub fn turns_taken(&self) -> u64 {
        self.evaluator.turns_taken()
    }

    /// Whether a search failed because its positions kept growing.
    pub fn met_endless_play(error: &Error) -> bool {
        matches!(error, Error::Memory { purpose, .. } if purpose == PURPOSE_IF_GROWING)
    }

    /// The value of `from`, beside a table that grows.
    pub fn value_beside(
        &mut self,
        from: Position,
        known: &mut impl Known,
        budget: &Budget,
    ) -> Result<u64> {
        if self.values.len() > self.next_pruning {
            self.values.retain(|position, _| !known.has(position));
            self.next_pruning = 2 * self.values.len() + 1024;
        }
        if !self.values.contains_key(&from) {
            _ = self.solve(from, known, budget, |_| ControlFlow::<()>::Continue(()))?;
        }
        Ok(self.values[&from])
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
        let mut stack = match self.explore(from, known, budget, go_on)? {
            ControlFlow::Continue(found) => found,
            ControlFlow::Break(reason) => return Ok(ControlFlow::Break(reason)),
        };
        stack.sort_unstable_by(|a, b| b.cmp(a));
        let Self { evaluator, values, .. } = self;
        let (mut options, mut lacking) = (Mex::default(), Vec::new());
        // The positions that are set aside. Each has a move that leaves the next.
        let (mut path, mut on_path) = (Vec::new(), HashSet::new());
        while let Some(&position) = stack.last() {
            if values.contains_key(&position) {
                stack.pop();
                continue;
            }
            evaluator.each_move(position, budget, |parts| {
                let mut sum = 0;
                for part in parts {
                    match values.get(part) {
                        Some(value) => sum ^= value,
                        None if known.has(part) => sum ^= known.value(part)?,
                        None => {
                            budget.make_room(&mut lacking, 1, PURPOSE)?;
                            lacking.push(*part);
                        }
                    }
                }
                options.insert(sum);
                Ok(ControlFlow::Continue(()))
            })?;
            let value = options.take();
            if lacking.is_empty() {
                values.insert(position, value);
                if path.pop_if(|last| *last == position).is_some() {
                    on_path.remove(&position);
                }
                continue;
            }
            path.push(position);
            on_path.insert(position);
            if let Some(again) = lacking.iter().find(|part| on_path.contains(*part)) {
                return Err(cycle(&path, again));
            }
            lacking.sort_unstable_by(|a, b| b.cmp(a));
            lacking.dedup();
            budget.make_room(&mut stack, lacking.len(), PURPOSE)?;
            stack.append(&mut lacking);
        }
        Ok(ControlFlow::Continue(()))
    }

    /// `from`, and the positions without a value that play can reach from it.
    fn explore<B>(
        &mut self,
        from: Position,
        known: &impl Known,
        budget: &Budget,
        mut go_on: impl FnMut(Exploring) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B, Vec<Position>>> {
        let Self { evaluator, values, .. } = self;
        let mut found: HashSet<Position> = HashSet::from([from]);
        let mut waiting = BinaryHeap::from([from]);
        let mut explored = Vec::new();
        let turns_before = evaluator.turns_taken();
        while let Some(next) = waiting.pop() {
            let state = Exploring {
                found: (values.len() + found.len()) as u64,
                explored: explored.len() as u64,
                waiting: waiting.len() as u64,
                turns: evaluator.turns_taken() - turns_before,
                next,
            };
            if let ControlFlow::Break(reason) = go_on(state) {
                return Ok(ControlFlow::Break(reason));
            }
            explored.push(next);
            if EARLY_LOOKS.contains(&explored.len()) && !next.is_within(&from) {
                check_for_cycle(evaluator, &explored, budget)?;
            }
            evaluator.each_move(next, budget, |parts| {
                if parts.contains(&next) {
                    return Err(cycle(&[next], &next));
                }
                let is_new = |part: &&Position| {
                    !known.has(part) && !values.contains_key(*part) && found.insert(**part)
                };
                waiting.extend(parts.iter().filter(is_new));
                let bytes = BYTES_PER_POSITION * (values.len() + found.len()) as u64;
                // Positions that grow may all have to be set aside, which takes their room twice
                // more.
                match next.is_within(&from) {
                    true => budget.check_scratch(bytes, PURPOSE),
                    false => budget.check_scratch(
                        bytes + 2 * BYTES_PER_POSITION * found.len() as u64,
                        PURPOSE_IF_GROWING,
                    ),
                }
                .map(ControlFlow::Continue)
            })?;
        }
        Ok(ControlFlow::Continue(explored))
    }
}

/// Fails if the moves among `positions` have a cycle.
fn check_for_cycle(
    evaluator: &mut Evaluator,
    positions: &[Position],
    budget: &Budget,
) -> Result<()> {
    let mut untried: HashMap<_, _> =
        positions.iter().map(|&from| (from, BTreeSet::new())).collect();
    for &from in positions {
        let mut options = BTreeSet::new();
        evaluator.each_move(from, budget, |parts| {
            options.extend(parts.iter().copied().filter(|part| untried.contains_key(part)));
            Ok(ControlFlow::Continue(()))
        })?;
        untried.insert(from, options);
    }
    let mut path = positions[..1].to_vec();
    while let Some(options) = path.last().and_then(|last| untried.get_mut(last)) {
        match options.pop_first() {
            Some(again) if path.contains(&again) => return Err(cycle(&path, &again)),
            Some(option) => path.push(option),
            None => drop(path.pop()),
        }
    }
    Ok(())
}

/// The error for a `path` of moves whose last position has a move to one of them `again`.
fn cycle(path: &[Position], again: &Position) -> Error {
    let cycle = &path[path.iter().position(|position| position == again).unwrap_or(0)..];
    let mut shown: Vec<_> = cycle.iter().take(MOST_SHOWN).map(Position::to_string).collect();
    shown.extend((cycle.len() > MOST_SHOWN).then(|| "...".into()));
    Error::Invalid(match cycle {
        [only] => format!(
            "a move from {} leaves it as it is, which is a cycle; rule that move out with a \
             condition",
            only.in_words()
        ),
        _ => format!(
            "play need not end, since there is a cycle of moves: {} -> {again}",
            shown.join(" -> ")
        ),
    })
}
