//! Expressions that are linear in the variable of a loop over a range.

use std::ops::Range;

use crate::game::rule::syntax::{Binary, Expr, Slot, Unary};

/// Within these, no turn of a loop overflows.
const LARGEST_START: u64 = 1 << 61;
const LARGEST_STEP: u64 = 1 << 32;

pub enum Linear {
    /// The same in every turn.
    Fixed(Expr),
    Variable,
    /// A sum, a difference, or a product with a fixed factor.
    Operation(Binary, Box<[Linear; 2]>),
}

/// A number that changes by `step` with each turn. Turns are counted from 0.
#[derive(Clone, Copy, Debug, Default)]
pub struct Ramp {
    pub start: i64,
    pub step: i64,
}

impl Linear {
    pub fn new(expr: &Expr, variable: Slot) -> Option<Self> {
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
    pub fn of_condition(condition: &Expr, variable: Slot) -> Option<Self> {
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

impl Ramp {
    /// `None` if a turn might overflow.
    #[inline(always)]
    pub fn if_safe(self) -> Option<Self> {
        (self.start.unsigned_abs() <= LARGEST_START && self.step.unsigned_abs() <= LARGEST_STEP)
            .then_some(self)
    }

    /// The result of an operation in each turn, if that is a safe ramp.
    #[inline(always)]
    pub fn combined(self, operator: Binary, other: Self) -> Option<Self> {
        let scaled = |ramp: Self, factor: i64| {
            Some((ramp.start.checked_mul(factor)?, ramp.step.checked_mul(factor)?))
        };
        let (start, step) = match operator {
            Binary::Add => (self.start.checked_add(other.start)?, self.step + other.step),
            Binary::Subtract => (self.start.checked_sub(other.start)?, self.step - other.step),
            Binary::Multiply if other.step == 0 => scaled(self, other.start)?,
            Binary::Multiply if self.step == 0 => scaled(other, self.start)?,
            _ => return None,
        };
        Self { start, step }.if_safe()
    }

    #[inline]
    pub fn at(self, turn: i64) -> i64 {
        self.start + self.step * turn
    }

    /// Those of `turns` in which it is not negative.
    #[inline]
    pub fn keep_natural(self, turns: Range<i64>) -> Range<i64> {
        if turns.is_empty() {
            return turns;
        }
        match (self.at(turns.start) >= 0, self.at(turns.end - 1) >= 0) {
            (true, true) => turns,
            (true, false) => turns.start..self.start / -self.step + 1,
            (false, true) => (-self.start + self.step - 1) / self.step..turns.end,
            (false, false) => turns.start..turns.start,
        }
    }
}
