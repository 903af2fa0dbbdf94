//! The kinds of move of a rule, as batches run them.

use crate::game::Rule;
use crate::game::rule::syntax::{Clause, Expr, KindOfMove, LoopSource, MovePart};

/// Each part of a move takes a column for each coordinate.
const MOST_PARTS_PER_MOVE: usize = 64;
/// And so does each condition.
const MOST_CLAUSES_PER_KIND: usize = 256;

pub struct BatchPlan(pub(super) Vec<BatchKind>);

pub struct BatchKind {
    /// With one for each conjunct of a condition.
    pub clauses: Vec<Clause>,
    /// No two are written alike.
    pub parts: Vec<BatchPart>,
}

pub struct BatchPart {
    pub coordinates: Vec<Expr>,
    /// Whether the move leaves it an even number of times. It then adds nothing to the xor, but
    /// must still be legal.
    pub cancels: bool,
}

impl BatchPlan {
    /// `None` if the rule has a list of parts, or of divisors. Those differ too much from lane to
    /// lane.
    pub fn new(rule: &Rule) -> Option<Self> {
        rule.kinds.iter().map(BatchKind::new).collect::<Option<_>>().map(Self)
    }
}

impl BatchKind {
    fn new(kind: &KindOfMove) -> Option<Self> {
        let split = |clause: &Clause| match clause {
            Clause::If(condition) => condition.conjuncts().into_iter().map(Clause::If).collect(),
            Clause::For(..) => vec![clause.clone()],
        };
        let clauses: Vec<_> = kind.clauses.iter().flat_map(split).collect();
        let has_divisors =
            clauses.iter().any(|clause| matches!(clause, Clause::For(_, LoopSource::Divisors(_))));
        let has_lists = kind.parts.iter().any(|part| !part.clauses.is_empty());
        let is_too_large =
            kind.parts.len() > MOST_PARTS_PER_MOVE || clauses.len() > MOST_CLAUSES_PER_KIND;
        if has_divisors || has_lists || is_too_large {
            return None;
        }
        let mut parts: Vec<BatchPart> = Vec::new();
        for MovePart { coordinates, .. } in &kind.parts {
            match parts.iter_mut().find(|earlier| earlier.coordinates == *coordinates) {
                Some(earlier) => earlier.cancels = !earlier.cancels,
                None => parts.push(BatchPart { coordinates: coordinates.clone(), cancels: false }),
            }
        }
        Some(Self { clauses, parts })
    }
}
