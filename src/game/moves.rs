//! Listing a game's moves one by one, for the reference engine and for play.

use std::ops::ControlFlow;

use super::{Code, Evaluator, Game, Position, Rules, Run};
use crate::base::budget::Budget;
use crate::base::error::Result;

/// A game's moves, ready to be listed.
pub enum Moves<'a> {
    Code(&'a Code),
    Takes(Vec<Run>),
    Rule(Box<Evaluator>),
}

impl Game {
    /// The game whose moves are listed for `position`. That is a rule's twin where the rule's own
    /// loops would have too many turns.
    pub(crate) fn for_listing(&self, position: Position) -> &Self {
        const LARGEST_LOOPED_HEAP: u64 = 10_000_000;
        let is_short = self.shape().longest_move.is_some_and(|take| take <= LARGEST_LOOPED_HEAP);
        let has_few_moves = is_short && self.shape().most_parts <= 1;
        let is_far = position.heap() > Some(LARGEST_LOOPED_HEAP) && !has_few_moves;
        self.twin().filter(|_| is_far).unwrap_or(self)
    }

    /// The moves of heaps up to `largest_heap`. A slice has none.
    pub(crate) fn moves(&self, largest_heap: u64) -> Moves<'_> {
        match self.rules() {
            Rules::Code(code) => Moves::Code(code),
            Rules::Subtraction(_) | Rules::AllBut(_) | Rules::Slice(_) => {
                Moves::Takes(self.takes(largest_heap))
            }
            Rules::Own(rule) => Moves::Rule(Box::new(Evaluator::new(rule))),
        }
    }
}

impl Moves<'_> {
    /// Calls `visit` with the non-empty heaps, ascending, that each move from `heap` leaves. Moves
    /// come by tokens taken, then by those heaps. A rule keeps its own order of both, and only a
    /// rule can fail.
    pub fn each<B>(
        &mut self,
        heap: u64,
        budget: &Budget,
        mut visit: impl FnMut(&[u64]) -> ControlFlow<B>,
    ) -> Result<ControlFlow<B>> {
        Ok(match self {
            Self::Code(code) => {
                // Digits that leave nothing apply only to a heap that they take whole.
                let repeats = code.block().iter().any(|digit| digit.bits() > 1);
                let most = if repeats { heap } else { code.prefix_len().min(heap) };
                (0..=most)
                    .chain((heap > most).then_some(heap))
                    .try_for_each(|taken| code.digit(taken).each_way(heap - taken, &mut visit))
            }
            Self::Takes(runs) => {
                let mut amounts = runs
                    .iter()
                    .flat_map(|run| run.first..=run.last)
                    .take_while(|&taken| taken <= heap);
                amounts.try_for_each(|taken| {
                    if taken == heap { visit(&[]) } else { visit(&[heap - taken]) }
                })
            }
            Self::Rule(evaluator) => {
                let mut flow = ControlFlow::Continue(());
                let mut heaps = Vec::new();
                evaluator.each_move(heap.into(), budget, |parts| {
                    heaps.clear();
                    heaps.extend(parts.iter().map(|part| part.coordinates()[0]));
                    flow = visit(&heaps);
                    Ok(if flow.is_break() {
                        ControlFlow::Break(())
                    } else {
                        ControlFlow::Continue(())
                    })
                })?;
                flow
            }
        })
    }
}

#[cfg(test)]
impl Game {
    /// What each move from `heap` leaves.
    pub(crate) fn options(&self, heap: u64) -> Vec<Vec<u64>> {
        let mut options = Vec::new();
        let listed = self.moves(heap).each(heap, &Budget::new(1, 1 << 30), |parts| {
            options.push(parts.to_vec());
            ControlFlow::<()>::Continue(())
        });
        listed.map(|_| options).unwrap()
    }
}
