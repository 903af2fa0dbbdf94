//! What each operator and function means. A result is Python's, or else a fault.

use std::fmt;

use num_integer::Integer;

use super::syntax::{Binary, Expr, Unary};

/// Why an expression has no value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Fault {
    Overflow,
    DivisionByZero,
    NegativeExponent,
    NegativeShift,
    NegativeRoot,
}

/// It completes a sentence about a move.
impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Overflow => "overflows: a number must lie between -2^63 and 2^63-1",
            Self::DivisionByZero => "divides by zero",
            Self::NegativeExponent => "raises to a negative power",
            Self::NegativeShift => "shifts by a negative number",
            Self::NegativeRoot => "takes the root of a negative number",
        })
    }
}

impl Expr {
    /// The value, given that of each name. `and`, `or` and chains stop as soon as they know their
    /// result.
    #[inline]
    pub fn value(&self, slots: &[i64]) -> Result<i64, Fault> {
        // Most operands are leaves, which this spares a call.
        match self {
            Self::Number(number) => Ok(*number),
            Self::Name(slot) => Ok(slots[*slot]),
            Self::Unary(..) | Self::Binary(..) | Self::Chain(..) => self.value_of_operation(slots),
        }
    }

    fn value_of_operation(&self, slots: &[i64]) -> Result<i64, Fault> {
        match self {
            Self::Number(_) | Self::Name(_) => self.value(slots),
            Self::Unary(operator, operand) => operator.apply(operand.value(slots)?),
            Self::Binary(operator, left, right) => match (operator, left.value(slots)?) {
                (Binary::And, 0) => Ok(0),
                (Binary::Or, left) if left != 0 => Ok(left),
                (_, left) => operator.apply(left, right.value(slots)?),
            },
            Self::Chain(first, links) => {
                let mut left = first.value(slots)?;
                for (comparison, operand) in links {
                    let right = operand.value(slots)?;
                    if comparison.apply(left, right)? == 0 {
                        return Ok(0);
                    }
                    left = right;
                }
                Ok(1)
            }
        }
    }
}

impl Unary {
    #[inline(always)]
    pub fn apply(self, x: i64) -> Result<i64, Fault> {
        match self {
            Self::Negate => x.checked_neg().ok_or(Fault::Overflow),
            Self::Not => Ok((x == 0).into()),
            Self::Abs => x.checked_abs().ok_or(Fault::Overflow),
            Self::Isqrt => x.checked_isqrt().ok_or(Fault::NegativeRoot),
            Self::Popcount => Ok(x.unsigned_abs().count_ones().into()),
            Self::IsPrime => Ok(u64::try_from(x).is_ok_and(primal_check::miller_rabin).into()),
            Self::IsSquare => Ok(x.checked_isqrt().is_some_and(|root| root * root == x).into()),
        }
    }
}

impl Binary {
    #[inline(always)]
    pub fn apply(self, x: i64, y: i64) -> Result<i64, Fault> {
        let exact = match self {
            Self::Or => Some(if x != 0 { x } else { y }),
            Self::And => Some(if x == 0 { x } else { y }),
            Self::Equal => Some((x == y).into()),
            Self::Unequal => Some((x != y).into()),
            Self::Less => Some((x < y).into()),
            Self::AtMost => Some((x <= y).into()),
            Self::Greater => Some((x > y).into()),
            Self::AtLeast => Some((x >= y).into()),
            Self::BitOr => Some(x | y),
            Self::BitAnd => Some(x & y),
            Self::ShiftLeft | Self::ShiftRight if y < 0 => return Err(Fault::NegativeShift),
            Self::ShiftLeft => (i128::from(x) << y.min(64)).try_into().ok(),
            Self::ShiftRight => Some(x >> y.min(63)),
            Self::Add => x.checked_add(y),
            Self::Subtract => x.checked_sub(y),
            Self::Multiply => x.checked_mul(y),
            Self::Divide | Self::Remainder if y == 0 => return Err(Fault::DivisionByZero),
            Self::Divide if y > 0 => Some(x.div_euclid(y)),
            Self::Remainder if y > 0 => Some(x.rem_euclid(y)),
            Self::Divide if y == -1 => x.checked_neg(),
            Self::Divide => Some(Integer::div_floor(&x, &y)),
            Self::Remainder if y == -1 => Some(0),
            Self::Remainder => Some(x.mod_floor(&y)),
            Self::Power if y < 0 => return Err(Fault::NegativeExponent),
            // From 64 on, an exponent overflows or only its parity matters.
            Self::Power => x.checked_pow(y.min(64 + y % 2) as u32),
            Self::Gcd => x.unsigned_abs().gcd(&y.unsigned_abs()).try_into().ok(),
            Self::Min => Some(x.min(y)),
            Self::Max => Some(x.max(y)),
            Self::Xor => Some(x ^ y),
        };
        exact.ok_or(Fault::Overflow)
    }
}
