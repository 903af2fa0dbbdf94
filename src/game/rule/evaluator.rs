//! The moves of a rule, one by one: the definition of the language. Every faster method is tested
//! against it.

use std::ops::ControlFlow;
use std::sync::Arc;

use super::canonical::Shown;
use super::limits::MOST_PARTS;
use super::position::Position;
use super::syntax::{KindOfMove, Rule};
use super::walker::{WalkStop, Walked, Walker};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::show::excerpt_of;

/// The characters of a kind of move that an error quotes.
const MOST_QUOTED_CHARACTERS: usize = 100;

pub struct Evaluator {
    rule: Arc<Rule>,
    walker: Walker,
    /// What the latest move leaves.
    parts: Vec<Position>,
}

impl Evaluator {
    pub fn new(rule: &Arc<Rule>) -> Self {
        Self {
            rule: Arc::clone(rule),
            walker: Walker::new(rule.names.len(), rule.work),
            parts: Vec::new(),
        }
    }

    /// The turns of all the loops that it has run.
    pub fn turns_taken(&self) -> u64 {
        self.walker.turns_taken()
    }

    /// Calls `visit` with what each move from `from` leaves, in the rule's order, until it breaks
    /// off. Empty heaps are left out.
    pub fn each_move(
        &mut self,
        from: Position,
        budget: &Budget,
        mut visit: impl FnMut(&[Position]) -> Result<ControlFlow<()>>,
    ) -> Result<()> {
        let Self { rule, walker, parts } = self;
        debug_assert_eq!(from.coordinates().len(), rule.dimensions);
        if from.heap() == Some(0) {
            return Ok(());
        }
        walker.start(from.coordinates());
        for kind in &rule.kinds {
            let walked = walker.take_turns(1, budget).and_then(|()| {
                walker.each_turn(&kind.clauses, budget, &mut |walker| {
                    let exists = list_parts(kind, walker, budget, parts)?;
                    if exists && visit(parts)?.is_break() { Err(WalkStop::Enough) } else { Ok(()) }
                })
            });
            if let Err(stop) = walked {
                let subject =
                    format!("at {}, the move '{}'", from.in_words(), quoted(kind, &rule.names));
                return walker.explain(stop, &subject, &rule.names);
            }
        }
        Ok(())
    }
}

/// Works out what the move of this turn leaves. False if a number is negative, and so there is no
/// such move.
#[inline]
pub fn list_parts(
    kind: &KindOfMove,
    walker: &mut Walker,
    budget: &Budget,
    parts: &mut Vec<Position>,
) -> Walked<bool> {
    let mut exists = true;
    parts.clear();
    for part in &kind.parts {
        walker.each_turn(&part.clauses, budget, &mut |walker| {
            if parts.len() == MOST_PARTS {
                return Err(WalkStop::Limit(format!(
                    "leaves more than {MOST_PARTS} parts, which is the limit"
                )));
            }
            let mut position = Position::origin(part.coordinates.len());
            for (coordinate, expr) in position.coordinates_mut().iter_mut().zip(&part.coordinates) {
                let number = expr.value(&walker.slots)?;
                exists &= number >= 0;
                *coordinate = number as u64;
            }
            parts.push(position);
            Ok(())
        })?;
    }
    parts.retain(|part| part.heap() != Some(0));
    Ok(exists)
}

fn quoted(kind: &KindOfMove, names: &[String]) -> String {
    excerpt_of(&Shown(kind, names).to_string(), MOST_QUOTED_CHARACTERS)
}
