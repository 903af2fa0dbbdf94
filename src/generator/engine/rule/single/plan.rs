//! An innermost loop that is linear, as it is read off a kind of move.

use std::ops::Range;

use super::linear::Linear;
use crate::game::rule::MOST_TURNS;
use crate::game::rule::syntax::{Clause, Expr, KindOfMove, LoopSource, MovePart, NameSlot};
use crate::generator::engine::Method;

pub struct LinearLoop {
    /// The number of clauses before the loop.
    pub outer_clauses: usize,
    first: Expr,
    last: Expr,
    /// One for each condition after the loop, which is negative where that fails.
    margins: Vec<Linear>,
    pub(super) leaves: Leaves,
}

/// What each turn leaves.
pub enum Leaves {
    /// The coordinates of each part in turn.
    Parts(Vec<Linear>),
    List(SlidingList),
}

/// A list that is all that a move leaves, and of which the loop only moves the ends.
pub struct SlidingList {
    /// The first and the last of the list's range, which are linear in the loop's variable.
    pub ends: [Linear; 2],
    /// They are linear in the list's own variable.
    pub coordinates: Vec<Linear>,
}

/// The turns of a linear loop at one position. They are numbered from 0.
pub struct LinearTurns {
    /// The loop's variable in turn 0.
    pub first: i64,
    pub count: u64,
    /// Those that pass the conditions.
    pub passing: Range<i64>,
}

impl LinearLoop {
    pub fn new(kind: &KindOfMove) -> Option<Self> {
        let outer_clauses = kind.clauses.iter().rposition(|clause| clause.name().is_some())?;
        let Clause::For(variable, LoopSource::Range(first, last)) = &kind.clauses[outer_clauses]
        else {
            return None;
        };
        let mut margins = Vec::new();
        for clause in &kind.clauses[outer_clauses + 1..] {
            let Clause::If(condition) = clause else { return None };
            for conjunct in condition.conjuncts() {
                margins.push(Linear::of_condition(&conjunct, *variable)?);
            }
        }
        let leaves = Leaves::new(&kind.parts, *variable)?;
        Some(Self { outer_clauses, first: first.clone(), last: last.clone(), margins, leaves })
    }

    pub fn method(&self) -> Method {
        match self.leaves {
            Leaves::Parts(_) => Method::Progressions,
            Leaves::List(_) => Method::RunningXors,
        }
    }

    /// `None` if there are too many, or a bound or a condition might be a fault.
    #[inline]
    pub fn turns(&self, slots: &[i64]) -> Option<LinearTurns> {
        let first = self.first.value(slots).ok()?;
        let last = self.last.value(slots).ok()?;
        let count = last.checked_sub(first)?.checked_add(1)?.max(0);
        if count as u64 > MOST_TURNS {
            return None;
        }
        let mut passing = 0..count;
        for margin in &self.margins {
            if !passing.is_empty() {
                passing = margin.ramp(slots, first)?.keep_natural(passing);
            }
        }
        Some(LinearTurns { first, count: count as u64, passing })
    }
}

impl Leaves {
    fn new(parts: &[MovePart], variable: NameSlot) -> Option<Self> {
        if parts.iter().all(|part| part.clauses.is_empty()) {
            let coordinates = parts.iter().flat_map(|part| &part.coordinates);
            let coordinates = coordinates.map(|expr| Linear::new(expr, variable));
            return coordinates.collect::<Option<_>>().map(Self::Parts);
        }
        let [MovePart { coordinates, clauses }] = parts else { return None };
        let [Clause::For(own_variable, LoopSource::Range(first, last))] = &clauses[..] else {
            return None;
        };
        if coordinates.iter().any(|expr| expr.mentions(variable)) {
            return None;
        }
        let coordinates = coordinates.iter().map(|expr| Linear::new(expr, *own_variable));
        Some(Self::List(SlidingList {
            ends: [Linear::new(first, variable)?, Linear::new(last, variable)?],
            coordinates: coordinates.collect::<Option<_>>()?,
        }))
    }
}
