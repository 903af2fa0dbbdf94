//! `for` and `if` clauses that stand alone, with expressions in their names.

use super::canonical::Shown;
use super::expressions::expression;
use super::grammar::{for_clause, tuple};
use super::limits::MOST_NESTING;
use super::problem::Parsed;
use super::scope::Scope;
use super::syntax::{Clause, Expr, LoopSource};
use super::text::parse_with;
use super::tokens::{END, RuleText, accept, peek, place, unexpected};
use super::walker::{WalkStop, Walker};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::show::excerpt;

/// Clauses, outermost first. It displays as their canonical text.
#[derive(Clone, Debug, Default)]
pub struct Loops {
    names: Vec<String>,
    clauses: Vec<Clause>,
}

/// An expression in the names of some [`Loops`].
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Formula {
    expr: Expr,
    names: Vec<String>,
}

impl Loops {
    /// Adds a loop such as `b in a+1..9`, inside those before.
    pub fn add_for(&mut self, text: &str) -> Result<()> {
        let (clause, names) = self.parse("the loop", text, |input| {
            accept(input, "for");
            let start = place(input);
            match for_clause(input, &[])? {
                Clause::For(_, LoopSource::Set(_)) => {
                    start.fail("a named set has no end here; use a range and a condition")
                }
                clause => Ok(clause),
            }
        })?;
        self.add(clause)?;
        self.names = names;
        Ok(())
    }

    /// Adds a condition such as `gcd(a, b) == 1`, on the loops before.
    pub fn add_if(&mut self, text: &str) -> Result<()> {
        let (condition, _) = self.parse("the condition", text, |input| {
            accept(input, "if");
            expression(input)
        })?;
        self.add(Clause::If(condition))
    }

    /// Reads an expression such as `a+b`.
    pub fn formula(&self, text: &str) -> Result<Formula> {
        self.parse("the expression", text, expression).map(|(expr, names)| Formula { expr, names })
    }

    /// The name of each loop.
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// Calls `visit` with the value of each name, for each turn that passes the conditions.
    pub fn each(&self, budget: &Budget, mut visit: impl FnMut(&[i64]) -> Result<()>) -> Result<()> {
        let mut walker = Walker::new(self.names.len(), self.clauses.iter().map(Clause::work).sum());
        let walked = walker.each_turn(&self.clauses, budget, &mut |walker| {
            visit(&walker.slots).map_err(WalkStop::from)
        });
        walked.or_else(|stop| {
            walker.explain(stop, &format!("'{}'", excerpt(&self.to_string())), &self.names)
        })
    }

    fn add(&mut self, clause: Clause) -> Result<()> {
        if self.clauses.len() == MOST_NESTING {
            return Err(Error::Limit(format!(
                "there may be at most {MOST_NESTING} loops and conditions"
            )));
        }
        self.clauses.push(clause);
        Ok(())
    }

    /// What `parser` makes of all of `text`, and the names that there are then.
    fn parse<T>(
        &self,
        name: &str,
        text: &str,
        parser: fn(&mut RuleText) -> Parsed<T>,
    ) -> Result<(T, Vec<String>)> {
        parse_with(name, text, Scope::of(self.names.clone()), |input| {
            let parsed = parser(input)?;
            if peek(input) != END {
                return unexpected(input, "an operator");
            }
            input.state.check_explained()?;
            Ok((parsed, input.state.names.clone()))
        })
    }
}

impl std::fmt::Display for Loops {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let text: String =
            self.clauses.iter().map(|clause| Shown(clause, &self.names).to_string()).collect();
        f.write_str(text.trim_start())
    }
}

impl Formula {
    /// Reads a condition such as `a <= b`, in these `names`.
    pub fn condition(text: &str, names: Vec<String>) -> Result<Self> {
        let scope = Loops { names, clauses: Vec::new() };
        scope.parse("the condition", text, expression).map(|(expr, names)| Self { expr, names })
    }

    /// Reads expressions such as `3, n`.
    pub fn list(text: &str, names: Vec<String>) -> Result<Vec<Self>> {
        let (exprs, names) =
            Loops { names, clauses: Vec::new() }.parse("the slice", text, tuple)?;
        Ok(exprs.into_iter().map(|expr| Self { expr, names: names.clone() }).collect())
    }
    /// The value, given those that [`Loops::each`] gave.
    pub fn value(&self, values: &[i64]) -> Result<i64> {
        self.expr.value(values).map_err(|fault| {
            let values: Vec<_> = self
                .names
                .iter()
                .zip(values)
                .map(|(name, value)| format!("{name} = {value}"))
                .collect();
            let with = if values.is_empty() { "" } else { " with " };
            Error::Invalid(format!(
                "'{}'{with}{} {fault}",
                excerpt(&self.to_string()),
                values.join(", ")
            ))
        })
    }
}

impl std::fmt::Display for Formula {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        Shown(&self.expr, &self.names).fmt(f)
    }
}
