//! The canonical text of a rule: the usual spellings, fixed spaces, and only the parentheses that
//! are needed.
//!
//! It is stored in tables, checkpoints and sweeps, so it must never change.

use std::fmt::{self, Display, Formatter};

use super::syntax::{
    Binary, Clause, Expr, HEAP_NAME, KindOfMove, LoopSource, MovePart, Precedence, Rule,
};
use crate::game::Named;

/// A piece of a rule, with the names of its slots.
pub struct Shown<'a, T>(pub &'a T, pub &'a [String]);

impl Display for Rule {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        match self.coordinates() {
            [only] if only == HEAP_NAME => write!(f, "rule: ")?,
            names => write!(f, "rule({}): ", names.join(", "))?,
        }
        write_list(f, &self.kinds, &self.names, "; ")
    }
}

fn write_list<'a, T>(
    f: &mut Formatter,
    items: &'a [T],
    names: &'a [String],
    separator: &str,
) -> fmt::Result
where
    Shown<'a, T>: Display,
{
    let lead = |index: usize| if index == 0 { "" } else { separator };
    items
        .iter()
        .enumerate()
        .try_for_each(|(index, item)| write!(f, "{}{}", lead(index), Shown(item, names)))
}

impl Display for Shown<'_, KindOfMove> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(kind, names) = *self;
        if kind.parts.is_empty() {
            write!(f, "[]")?;
        }
        write_list(f, &kind.parts, names, ", ")?;
        write_list(f, &kind.clauses, names, "")
    }
}

impl Display for Shown<'_, MovePart> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(part, names) = *self;
        let [open_list, close_list] = if part.clauses.is_empty() { ["", ""] } else { ["[", "]"] };
        let [open_tuple, close_tuple] =
            if part.coordinates.len() == 1 { ["", ""] } else { ["(", ")"] };
        write!(f, "{open_list}{open_tuple}")?;
        write_list(f, &part.coordinates, names, ", ")?;
        write!(f, "{close_tuple}")?;
        write_list(f, &part.clauses, names, "")?;
        write!(f, "{close_list}")
    }
}

/// A clause starts with a space.
impl Display for Shown<'_, Clause> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(clause, names) = *self;
        match clause {
            Clause::For(slot, source) => {
                write!(f, " for {} in {}", names[*slot], Shown(source, names))
            }
            Clause::If(condition) => write!(f, " if {}", Shown(condition, names)),
        }
    }
}

impl Display for Shown<'_, LoopSource> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(source, names) = *self;
        match source {
            LoopSource::Range(first, last) => {
                write!(f, "{}..{}", Shown(first, names), Shown(last, names))
            }
            LoopSource::List(items) => {
                write!(f, "[")?;
                write_list(f, items, names, ", ")?;
                write!(f, "]")
            }
            LoopSource::Divisors(number) => write!(f, "divisors({})", Shown(number, names)),
            LoopSource::Digits(number) => write!(f, "digits({})", Shown(number, names)),
            LoopSource::Set(Named::Powers(base)) => write!(f, "powers({base})"),
            LoopSource::Set(set) => Named::PLAIN
                .iter()
                .filter(|(_, plain)| plain == set)
                .try_for_each(|(name, _)| f.write_str(name)),
        }
    }
}

impl Display for Shown<'_, Expr> {
    fn fmt(&self, f: &mut Formatter) -> fmt::Result {
        let Self(expr, names) = *self;
        match expr {
            Expr::Number(number) => write!(f, "{number}"),
            Expr::Name(slot) => f.write_str(&names[*slot]),
            Expr::Unary(operator, operand) => match operator.spelling() {
                (function, Precedence::Atom) => {
                    write!(f, "{function}({})", Shown(&**operand, names))
                }
                (sign, level) => {
                    write!(f, "{sign}{}", if level == Precedence::Not { " " } else { "" })?;
                    write_operand(f, operand, names, level)
                }
            },
            Expr::Binary(operator, left, right) => match operator.spelling() {
                (function, Precedence::Atom) => {
                    write!(f, "{function}(")?;
                    write_arguments(f, expr, names, *operator)?;
                    write!(f, ")")
                }
                (_, level) => {
                    write_operand(f, left, names, level.operands()[0])?;
                    write_link(f, *operator, right, names)
                }
            },
            Expr::Chain(first, links) => {
                write_operand(f, first, names, Precedence::Comparison.operands()[0])?;
                links.iter().try_for_each(|(comparison, operand)| {
                    write_link(f, *comparison, operand, names)
                })
            }
        }
    }
}

/// An operator and its right operand.
fn write_link(f: &mut Formatter, operator: Binary, right: &Expr, names: &[String]) -> fmt::Result {
    let (sign, level) = operator.spelling();
    let space = if level >= Precedence::Sum { "" } else { " " };
    write!(f, "{space}{sign}{space}")?;
    write_operand(f, right, names, level.operands()[1])
}

/// The arguments of a function that was applied from the left.
fn write_arguments(
    f: &mut Formatter,
    expr: &Expr,
    names: &[String],
    function: Binary,
) -> fmt::Result {
    match expr {
        Expr::Binary(operator, left, right) if *operator == function => {
            write_arguments(f, left, names, function)?;
            write!(f, ", {}", Shown(&**right, names))
        }
        first => Shown(first, names).fmt(f),
    }
}

fn write_operand(
    f: &mut Formatter,
    expr: &Expr,
    names: &[String],
    loosest: Precedence,
) -> fmt::Result {
    let level = match expr {
        Expr::Number(_) | Expr::Name(_) => Precedence::Atom,
        Expr::Unary(operator, _) => operator.spelling().1,
        Expr::Binary(operator, ..) => operator.spelling().1,
        Expr::Chain(..) => Precedence::Comparison,
    };
    if level >= loosest { Shown(expr, names).fmt(f) } else { write!(f, "({})", Shown(expr, names)) }
}
