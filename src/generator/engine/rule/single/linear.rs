//! Expressions that are linear in the variable of a loop over a range.

use crate::game::rule::syntax::{Binary, Expr, NameSlot, Unary};
use crate::generator::engine::rule::ramp::Ramp;

pub enum Linear {
    /// The same in every turn.
    Fixed(Expr),
    Variable,
    /// A sum, a difference, or a product with a fixed factor.
    Operation(Binary, Box<[Linear; 2]>),
}

impl Linear {
    pub fn new(expr: &Expr, variable: NameSlot) -> Option<Self> {
        let operation = |operator, left: &Expr, right: &Expr| {
            Some(Self::Operation(
                operator,
                Box::new([Self::new(left, variable)?, Self::new(right, variable)?]),
            ))
        };
        match expr {
            _ if !expr.mentions(variable) => Some(Self::Fixed(expr.clone())),
            Expr::Name(_) => Some(Self::Variable),
            Expr::Unary(Unary::Negate, operand) => {
                operation(Binary::Subtract, &Expr::Number(0), operand)
            }
            Expr::Binary(Binary::Multiply, left, right)
                if left.mentions(variable) && right.mentions(variable) =>
            {
                None
            }
            Expr::Binary(
                operator @ (Binary::Add | Binary::Subtract | Binary::Multiply),
                left,
                right,
            ) => operation(*operator, left, right),
            _ => None,
        }
    }

    /// A number that is negative in the turns in which `condition` fails.
    pub fn of_condition(condition: &Expr, variable: NameSlot) -> Option<Self> {
        let minus = |left, right| Expr::binary(Binary::Subtract, left, right);
        let margin = match condition.as_inequality() {
            Some((small, large, gap)) => {
                minus(minus(large.clone(), small.clone()), Expr::Number(gap))
            }
            None => minus(Expr::Number(0), Expr::Unary(Unary::Not, condition.clone().into())),
        };
        Self::new(&margin, variable)
    }

    /// The values in a loop whose variable starts at `first`. `None` if any might be a fault.
    #[inline(always)]
    pub fn ramp(&self, slots: &[i64], first: i64) -> Option<Ramp> {
        match self {
            Self::Fixed(expr) => Ramp { start: expr.value(slots).ok()?, step: 0 }.if_safe(),
            Self::Variable => Ramp { start: first, step: 1 }.if_safe(),
            Self::Operation(operator, operands) => combined(*operator, operands, slots, first),
        }
    }
}

/// Only this recurses, which spares the leaves a call.
#[inline(never)]
fn combined(
    operator: Binary,
    [left, right]: &[Linear; 2],
    slots: &[i64],
    first: i64,
) -> Option<Ramp> {
    left.ramp(slots, first)?.combined(operator, right.ramp(slots, first)?)
}

/// Replaces `ramps` by those of the `numbers`. `None` if any might be a fault.
#[inline]
pub fn find_ramps(
    numbers: &[Linear],
    slots: &[i64],
    first: i64,
    ramps: &mut Vec<Ramp>,
) -> Option<()> {
    ramps.clear();
    for number in numbers {
        ramps.push(number.ramp(slots, first)?);
    }
    Some(())
}
