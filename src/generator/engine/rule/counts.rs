//! Choosing a method by the turns that a rule's loops take at a few positions.
//!
//! A batch pays a little for every turn. A single position pays far more for each turn that it
//! interprets, but a linear loop costs it about the same however long it is:
//!
//! | At heap 10,000 | Plain turns | Linear loops | Their turns | Method |
//! |---|---|---|---|---|
//! | `n-2*b, n-b for b in 1..n/2` | 1 | 1 | 5000 | Single |
//! | `n-k for k in 1..n%9` | 1 | 1 | 1 | Batches |
//! | `n-k for k in 1..n%9; n/k for k in 2..n` | 10,001 | 1 | 1 | Batches |
//!
//! Loops depend on no value, so they can be counted beforehand. And they are counted and not timed,
//! so every run takes the same path.

use super::plan::RulePlan;
use super::single::LinearLoop;
use super::tuning::{
    EARLY_TURNS_PER_LOOP, EARLY_TURNS_PER_MARK, LINEAR_LOOP_COST, PLAIN_TURN_COST,
    WORK_PER_SAMPLED_POSITION,
};
use crate::base::budget::Budget;
use crate::game::Position;
use crate::game::rule::syntax::KindOfMove;
use crate::game::rule::{MOST_TURNS, Walker};
use crate::generator::engine::{Method, Tuning};

/// Each is a sum over the positions of a sample.
#[derive(Default)]
pub struct TurnCounts {
    positions: u64,
    plain_turns: u64,
    linear_loops: u64,
    linear_turns: u64,
}

impl TurnCounts {
    pub fn sample(
        plan: &RulePlan,
        positions: impl Iterator<Item = Position>,
        budget: &Budget,
    ) -> Self {
        let mut counts = Self::default();
        // Without a linear loop, the rule's form has settled every choice.
        let is_progression = |linear: &&LinearLoop| linear.method() == Method::Progressions;
        if !plan.loops.iter().flatten().any(|linear| is_progression(&linear)) {
            return counts;
        }
        let most_turns = WORK_PER_SAMPLED_POSITION / plan.rule.work / plan.loops.len() as u64;
        let mut walker = plan.walker();
        for position in positions {
            counts.positions += 1;
            for (kind, linear) in plan.rule.kinds.iter().zip(&plan.loops) {
                walker.start_within(position.coordinates(), most_turns);
                counts.add_kind(kind, linear.as_ref().filter(is_progression), &mut walker, budget);
            }
        }
        counts
    }

    fn add_kind(
        &mut self,
        kind: &KindOfMove,
        linear: Option<&LinearLoop>,
        walker: &mut Walker,
        budget: &Budget,
    ) {
        let plain_clauses = linear.map_or(kind.clauses.len(), |linear| linear.outer_clauses);
        // Whatever stops this walk is met again, and reported, when values are computed.
        let _ = walker.each_turn(&kind.clauses[..plain_clauses], budget, &mut |walker| {
            if let Some(turns) = linear.and_then(|linear| linear.turns(&walker.slots)) {
                self.linear_loops += 1;
                self.linear_turns += (turns.passing.end - turns.passing.start) as u64;
            }
            Ok(())
        });
        self.plain_turns += 1 + walker.turns_entered().min(MOST_TURNS);
    }

    /// Whether to take batches, if they can run the rule.
    pub fn favour_batches(&self, tuning: &Tuning) -> bool {
        let in_batches = self.plain_turns + self.linear_turns;
        let singly = tuning.threshold(PLAIN_TURN_COST, 2) * self.plain_turns
            + tuning.threshold(LINEAR_LOOP_COST, 4) * self.linear_loops;
        tuning.methods.takes(Method::Batches, in_batches <= singly)
    }

    /// Whether single heaps that have so many `marks` are to have an early pass on threads.
    pub fn favour_early_pass(&self, marks: u64, tuning: &Tuning) -> bool {
        let left_to_one_thread =
            EARLY_TURNS_PER_LOOP * self.plain_turns + EARLY_TURNS_PER_MARK * marks * self.positions;
        tuning.methods.takes(Method::EarlyPass, self.linear_turns > left_to_one_thread)
    }

    pub fn linear_turns_per_position(&self) -> u64 {
        self.linear_turns / self.positions.max(1)
    }
}
