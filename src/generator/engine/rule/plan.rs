//! How the innermost loop of a kind of move can be run, worked out once.

use super::linear::Linear;
use crate::game::rule::syntax::{Clause, Expr, MoveKind, Part, Slot, Source};

pub struct KindPlan {
    pub parts: Vec<PartPlan>,
    pub loops: Loops,
    /// Whether a part stands in brackets, with loops of its own.
    pub has_lists: bool,
    pub stretch: Option<Stretch>,
}

/// A list that is all that a move leaves, and of which the innermost loop only moves the ends.
pub struct Stretch {
    /// The first and the last of the list's range, which are linear in the variable of that loop.
    pub ends: [Linear; 2],
    /// They are linear in the list's own variable.
    pub coordinates: Vec<Linear>,
}

pub struct PartPlan {
    pub coordinates: Vec<Expr>,
    pub loops: Loops,
}

/// Clauses, cut before their last `for`.
pub struct Loops {
    pub outer: Vec<Clause>,
    pub innermost: Option<Innermost>,
}

pub struct Innermost {
    pub variable: Slot,
    pub source: Source,
    /// To be tested in turn.
    pub conditions: Vec<Expr>,
    /// One for each of the first conditions, for as long as they are linear. It is negative where
    /// that fails.
    pub margins: Vec<Linear>,
    /// The coordinates of each part in turn, if they and all the conditions are linear.
    pub coordinates: Option<Vec<Linear>>,
}

impl KindPlan {
    pub fn new(kind: &MoveKind) -> Self {
        let plan_part = |part: &Part| PartPlan {
            coordinates: part.coordinates.clone(),
            loops: Loops::new(&part.clauses, std::slice::from_ref(part)),
        };
        let loops = Loops::new(&kind.clauses, &kind.parts);
        Self {
            stretch: loops
                .innermost
                .as_ref()
                .and_then(|innermost| Stretch::new(&kind.parts, innermost)),
            parts: kind.parts.iter().map(plan_part).collect(),
            loops,
            has_lists: kind.parts.iter().any(|part| !part.clauses.is_empty()),
        }
    }
}

impl Stretch {
    fn new(parts: &[Part], innermost: &Innermost) -> Option<Self> {
        let [Part { coordinates, clauses }] = parts else { return None };
        let [Clause::For(own_variable, Source::Range(first, last))] = &clauses[..] else {
            return None;
        };
        let linear = |expr: &Expr| {
            Linear::new(expr, *own_variable).filter(|_| !expr.mentions(innermost.variable))
        };
        (innermost.margins.len() == innermost.conditions.len()).then_some(())?;
        Some(Self {
            ends: [Linear::new(first, innermost.variable)?, Linear::new(last, innermost.variable)?],
            coordinates: coordinates.iter().map(linear).collect::<Option<_>>()?,
        })
    }
}

impl Loops {
    /// Of `clauses` whose turns leave these `parts`.
    fn new(clauses: &[Clause], parts: &[Part]) -> Self {
        let place =
            clauses.iter().rposition(|clause| clause.name().is_some()).unwrap_or(clauses.len());
        let (outer, inner) = clauses.split_at(place);
        let innermost = match inner {
            [Clause::For(variable, source), tests @ ..] => {
                Some(Innermost::new(*variable, source, tests, parts))
            }
            _ => None,
        };
        Self { outer: outer.into(), innermost }
    }

    pub fn is_empty(&self) -> bool {
        self.outer.is_empty() && self.innermost.is_none()
    }
}

impl Innermost {
    fn new(variable: Slot, source: &Source, tests: &[Clause], parts: &[Part]) -> Self {
        let conjuncts = |test: &Clause| {
            if let Clause::If(condition) = test { condition.conjuncts() } else { Vec::new() }
        };
        let conditions: Vec<Expr> = tests.iter().flat_map(conjuncts).collect();
        // A later condition must not spare an earlier one a turn in which that is a fault.
        let margins: Vec<_> =
            conditions.iter().map_while(|test| Linear::of_condition(test, variable)).collect();
        let coordinates =
            parts.iter().flat_map(|part| &part.coordinates).map(|expr| Linear::new(expr, variable));
        let coordinates =
            coordinates.collect::<Option<_>>().filter(|_| margins.len() == conditions.len());
        Self { variable, source: source.clone(), conditions, margins, coordinates }
    }
}
