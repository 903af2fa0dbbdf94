//! A bound on what one turn of a rule may cost. It spaces the chances to stop, so that a heavy
//! rule stops in time, and tells the engine how much work there is to share.
//!
//! The unit is one plain operation, which is some nanoseconds.

use super::syntax::{Binary, Clause, Expr, KindOfMove, LoopSource, Unary};

impl Expr {
    fn work(&self) -> u64 {
        // For the largest numbers.
        let own = match self {
            Self::Unary(Unary::IsPrime, _) => 512,
            Self::Binary(Binary::Gcd, ..) => 16,
            _ => 1,
        };
        own + self.operands().map(Self::work).sum::<u64>()
    }
}

impl Clause {
    pub(super) fn work(&self) -> u64 {
        match self {
            Self::If(expr)
            | Self::For(_, LoopSource::Divisors(expr) | LoopSource::Digits(expr)) => expr.work(),
            Self::For(_, LoopSource::Range(first, last)) => first.work() + last.work(),
            Self::For(_, LoopSource::List(items)) => items.iter().map(Expr::work).sum(),
            Self::For(_, LoopSource::Set(_)) => 1,
        }
    }
}

impl KindOfMove {
    /// Of each of its expressions, once.
    pub(super) fn work(&self) -> u64 {
        let coordinates = self.parts.iter().flat_map(|part| &part.coordinates);
        let clauses = self.parts.iter().flat_map(|part| &part.clauses).chain(&self.clauses);
        1 + coordinates.map(Expr::work).chain(clauses.map(Clause::work)).sum::<u64>()
    }
}
