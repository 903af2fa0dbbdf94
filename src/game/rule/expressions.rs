//! Reading an expression, by climbing the levels of its operators.

use winnow::Parser;
use winnow::combinator::separated;

use super::limits::{MOST_NAMES, MOST_NESTING};
use super::problem::{Parsed, TextPlace};
use super::syntax::{BINARY, Binary, Expr, NameSlot, Precedence, UNARY};
use super::tokens::{RuleText, accept, expect, peek, place, sign, token, unexpected};
use crate::base::error::Error;
use crate::base::number::parse_heap;
use crate::base::show::excerpt;
use crate::game::Named;

const KEYWORDS: [&str; 7] = ["for", "in", "if", "else", "and", "or", "not"];

pub fn expression(input: &mut RuleText) -> Parsed<Expr> {
    at_level(input, Precedence::Or)
}

/// One or more expressions with commas between them, and then `close`.
pub fn expressions(input: &mut RuleText, close: &'static str) -> Parsed<Vec<Expr>> {
    let all = separated(1.., expression, sign(",")).parse_next(input)?;
    expect(input, close).map(|()| all)
}

/// Takes a word that can name a number.
pub fn name(input: &mut RuleText) -> Parsed<NameSlot> {
    let start = place(input);
    let word = peek(input);
    if !word.starts_with(|c: char| c.is_alphabetic() || c == '_') || KEYWORDS.contains(&word) {
        return unexpected(input, "a name");
    }
    if word == "powers" || Named::PLAIN.iter().any(|(set, _)| *set == word) {
        return start
            .fail(format!("{word} is a set, and stands after 'in', as in: for k in {word}"));
    }
    let word = token(input)?;
    match input.state.slot(word) {
        MOST_NAMES.. => start.fail(format!("there may be at most {MOST_NAMES} names")),
        slot => Ok(slot),
    }
}

pub fn too_deep<T>(place: TextPlace) -> Parsed<T> {
    place.fail(format!(
        "at most {MOST_NESTING} brackets, operations or clauses may lie one inside another"
    ))
}

/// Keeps trees low, since all that follows recurses on them.
fn checked(expr: Expr, place: TextPlace) -> Parsed<Expr> {
    if expr.height() > MOST_NESTING { too_deep(place) } else { Ok(expr) }
}

/// An expression whose operators bind at least as tightly as `loosest`.
fn at_level(input: &mut RuleText, loosest: Precedence) -> Parsed<Expr> {
    // Each operation takes one level here, and its parentheses another.
    if input.state.depth > 2 * MOST_NESTING {
        return too_deep(place(input));
    }
    input.state.depth += 1;
    let mut left = signed(input, loosest)?;
    while let Some((operator, level)) = next_operator(input).filter(|&(_, level)| level >= loosest)
    {
        let start = place(input);
        left = checked(operation(input, left, operator, level)?, start)?;
    }
    input.state.depth -= 1;
    Ok(left)
}

pub fn next_operator(input: &mut RuleText) -> Option<(Binary, Precedence)> {
    let next = peek(input);
    let found = BINARY.iter().find(|&&(text, _, level)| text == next && level != Precedence::Atom);
    found.map(|&(_, operator, level)| (operator, level))
}

/// Takes `operator` and what stands to its right, with any comparisons that chain on.
fn operation(
    input: &mut RuleText,
    left: Expr,
    operator: Binary,
    level: Precedence,
) -> Parsed<Expr> {
    let [_, right_level] = level.operands();
    token(input)?;
    let right = at_level(input, right_level)?;
    let next_link = |input: &mut RuleText| {
        next_operator(input).filter(|&(_, next)| next == Precedence::Comparison)
    };
    if level != Precedence::Comparison || next_link(input).is_none() {
        return Ok(Expr::binary(operator, left, right));
    }
    let mut links = vec![(operator, right)];
    while let Some((comparison, _)) = next_link(input) {
        token(input)?;
        links.push((comparison, at_level(input, right_level)?));
    }
    Ok(Expr::Chain(Box::new(left), links))
}

/// An atom, or a sign or a `not` with its operand.
fn signed(input: &mut RuleText, loosest: Precedence) -> Parsed<Expr> {
    let start = place(input);
    if accept(input, "+") {
        return at_level(input, Precedence::Sign);
    }
    let next = peek(input);
    match UNARY.iter().find(|&&(text, _, level)| text == next && level != Precedence::Atom) {
        None => atom(input),
        Some(&(_, _, level)) if level < loosest => {
            start.fail("this 'not' needs parentheses around it and its operand")
        }
        Some(&(_, operator, level)) => {
            token(input)?;
            checked(Expr::Unary(operator, Box::new(at_level(input, level)?)), start)
        }
    }
}

fn atom(input: &mut RuleText) -> Parsed<Expr> {
    let start = place(input);
    if accept(input, "(") {
        let inner = expression(input)?;
        return expect(input, ")").map(|()| inner);
    }
    let word = peek(input);
    if word.starts_with(|c: char| c.is_ascii_digit()) {
        return number(input).map(Expr::Number);
    }
    if !word.starts_with(|c: char| c.is_alphabetic() || c == '_') || KEYWORDS.contains(&word) {
        return unexpected(input, "a number or a name");
    }
    if (token, sign("(")).parse_next(&mut ahead(input)).is_ok() {
        return call(input);
    }
    if is_broken_call(input) {
        return start.fail(format!(
            "the '(' on the next line could belong to this {word}; join the lines, or end this \
             one with ';'"
        ));
    }
    let slot = name(input)?;
    input.state.note_use(slot, start);
    Ok(Expr::Name(slot))
}

/// Whether a function's name comes next and ends its line, and a `(` starts the next. The name may
/// also be a number's.
fn is_broken_call(input: &RuleText) -> bool {
    let input = &mut ahead(input);
    let word = token(input).unwrap_or_default();
    let is_function =
        UNARY.iter().any(|entry| entry.0 == word) || BINARY.iter().any(|entry| entry.0 == word);
    while is_function && accept(input, "\n") {}
    is_function && peek(input) == "("
}

/// A copy of the input to look ahead in.
pub fn ahead<'a>(input: &RuleText<'a>) -> RuleText<'a> {
    RuleText { input: input.input, state: Default::default() }
}

pub fn number(input: &mut RuleText) -> Parsed<i64> {
    let start = place(input);
    let word = token(input)?;
    match parse_heap(word) {
        // Else `n-1,000` would leave the two heaps n-1 and 0.
        Ok(_)
            if word.len() == 3
                && word.starts_with('0')
                && word.bytes().all(|byte| byte.is_ascii_digit()) =>
        {
            start.fail(format!(
                "'{word}' looks like the end of a larger number; write 1000 or 1_000, with no \
                 comma"
            ))
        }
        Ok(number) => Ok(number as i64),
        Err(Error::Limit(_)) => {
            start.fail(format!("{} is too large: the limit is 2^63-1", excerpt(word)))
        }
        Err(_) => start
            .fail(format!("'{}' is not a number; a product is written like 2*k", excerpt(word))),
    }
}

fn call(input: &mut RuleText) -> Parsed<Expr> {
    let start = place(input);
    let function = token(input)?;
    let unary = UNARY.iter().find(|(text, ..)| *text == function);
    let binary = BINARY.iter().find(|(text, ..)| *text == function);
    if unary.is_none() && binary.is_none() {
        return start.fail(no_function(function));
    }
    expect(input, "(")?;
    let mut arguments = expressions(input, ")")?;
    let first = arguments.remove(0);
    match (unary, binary) {
        (Some(&(_, function, _)), _) if arguments.is_empty() => {
            checked(Expr::Unary(function, Box::new(first)), start)
        }
        (_, Some(&(_, function, _))) if !arguments.is_empty() => arguments
            .into_iter()
            .try_fold(first, |left, right| checked(Expr::binary(function, left, right), start)),
        (Some(_), _) => start.fail(format!("{function} takes one number")),
        (None, _) => start.fail(format!("{function} takes two numbers or more")),
    }
}

fn no_function(name: &str) -> String {
    match name {
        "range" => "a range is written like 1..n, and has both its ends".into(),
        "divisors" | "digits" | "powers" => format!("{name}(...) is a list, and stands after 'in'"),
        _ => {
            let unary = UNARY.iter().map(|&(text, _, level)| (text, level));
            let binary = BINARY.iter().map(|&(text, _, level)| (text, level));
            let known: Vec<_> = binary
                .chain(unary)
                .filter(|entry| entry.1 == Precedence::Atom)
                .map(|entry| entry.0)
                .collect();
            format!("no function is called '{}'; there are {}", excerpt(name), known.join(", "))
        }
    }
}
