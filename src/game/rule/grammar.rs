//! Reading a rule.
//!
//! ```text
//! rule    = [header] kind { (";" | line break) kind }
//! header  = "rule" [ "(" name { "," name } ")" ] ":"
//! kind    = item { "," item } { clause }
//! item    = part | "[" [ part { "," part } ] "]" | "[" part clause { clause } "]"
//! part    = expression | "(" expression { "," expression } ")"
//! clause  = "for" name "in" source | "if" expression
//! source  = expression ".." expression | "[" expression { "," expression } "]"
//!         | ("divisors" | "digits") "(" expression ")" | "powers" "(" number ")" | set
//! ```

use winnow::Parser;
use winnow::combinator::separated;

use super::expressions::{ahead, expression, expressions, name, next_operator, number, too_deep};
use super::limits::{MOST_COORDINATES, MOST_NESTING};
use super::problem::Parsed;
use super::scope::Scope;
use super::syntax::{Clause, Expr, HEAP_NAME, KindOfMove, LoopSource, MovePart, NameSlot, Rule};
use super::tokens::{END, RuleText, accept, expect, peek, place, sign, token, unexpected};
use crate::game::Named;

/// A whole rule. `coordinates` are those that were named before its text, if any.
pub fn rule(input: &mut RuleText, coordinates: Option<Vec<String>>) -> Parsed<Rule> {
    skip_separators(input);
    let start = place(input);
    let named = if starts_header(input) { header(input)? } else { None };
    if named.is_some() && coordinates.is_some() && named != coordinates {
        return start.fail("these coordinates are not those that were named before the file");
    }
    input.state = Scope::of(named.or(coordinates).unwrap_or_else(|| vec![HEAP_NAME.into()]));
    skip_separators(input);
    if peek(input) == END {
        return place(input).fail("the rule lists no move; write one, as in rule: n-1; n/2");
    }
    let mut kinds = Vec::new();
    while peek(input) != END {
        kinds.push(kind(input)?);
        if ![";", "\n", END].contains(&peek(input)) {
            return unexpected(input, "an operator, 'for', 'if' or ';'");
        }
        // This comes first, since a `for` on the next line is the likelier cause of a name without
        // a value.
        refuse_continuation(input)?;
        input.state.check_explained()?;
        skip_separators(input);
    }
    let work = kinds.iter().map(KindOfMove::work).max().unwrap_or(1);
    Ok(Rule {
        names: std::mem::take(&mut input.state.names),
        dimensions: input.state.known,
        kinds,
        work,
    })
}

/// Refuses a next line that reads as more of the kind of move just taken. One such as `-2` is also
/// a kind of its own.
fn refuse_continuation(input: &mut RuleText) -> Parsed<()> {
    while accept(input, "\n") {}
    let start = place(input);
    match peek(input) {
        sign @ ("+" | "-") => start.fail(format!(
            "a line that starts with '{sign}' could continue the line before, or be a kind of \
             move of its own; join the two lines, or else end the first with ';'"
        )),
        next if ["for", "if", ",", ".."].contains(&next) || next_operator(input).is_some() => {
            start.fail("a kind of move must stand on one line; join this line to the one before")
        }
        _ => Ok(()),
    }
}

fn skip_separators(input: &mut RuleText) {
    while accept(input, ";") || accept(input, "\n") {}
}

pub fn starts_header(input: &RuleText) -> bool {
    let input = &mut ahead(input);
    accept(input, "rule") && [":", "("].contains(&peek(input))
}

/// The coordinates, if the header names them.
pub fn header(input: &mut RuleText) -> Parsed<Option<Vec<String>>> {
    expect(input, "rule")?;
    let is_named = accept(input, "(");
    if is_named {
        let () = separated(1.., coordinate, sign(",")).parse_next(input)?;
        expect(input, ")")?;
    }
    expect(input, ":")?;
    Ok(is_named.then(|| input.state.names.clone()))
}

fn coordinate(input: &mut RuleText) -> Parsed<()> {
    if input.state.known == MOST_COORDINATES {
        return place(input).fail(format!("a position has at most {MOST_COORDINATES} coordinates"));
    }
    let start = place(input);
    let slot = new_name(input, &[])?;
    let is_alone = slot == 0 && peek(input) != ",";
    if input.state.names[slot] == Rule::VALUE_COLUMN && !is_alone {
        return start.fail(
            "a table has a column of this name beside those of the coordinates; choose another \
             name",
        );
    }
    input.state.known += 1;
    Ok(())
}

/// A name that is neither known everywhere nor `taken`.
fn new_name(input: &mut RuleText, taken: &[NameSlot]) -> Parsed<NameSlot> {
    let start = place(input);
    let slot = name(input)?;
    if slot < input.state.known || taken.contains(&slot) {
        return start
            .fail("this name is in use already; choose another (letter case makes no difference)");
    }
    Ok(slot)
}

fn kind(input: &mut RuleText) -> Parsed<KindOfMove> {
    let mark = input.state.mark();
    let items: Vec<Vec<MovePart>> = separated(1.., item, sign(",")).parse_next(input)?;
    let parts = items.concat();
    let inner_names =
        parts.iter().flat_map(|part| &part.clauses).filter_map(Clause::name).collect();
    Ok(KindOfMove { parts, clauses: clauses(input, mark, inner_names)? })
}

fn item(input: &mut RuleText) -> Parsed<Vec<MovePart>> {
    let mark = input.state.mark();
    let close = match peek(input) {
        // Only a comma can stand before this.
        "\n" => {
            return place(input).fail(
                "a line cannot end with ','; join the lines if they are parts of one move, and \
                 else drop the comma",
            );
        }
        "[" => "]",
        "(" if input.state.known == 1 && starts_tuple(input) => ")",
        _ => return Ok(vec![part(input)?]),
    };
    token(input)?;
    if accept(input, close) {
        return Ok(Vec::new());
    }
    let mut parts: Vec<MovePart> = separated(1.., part, sign(",")).parse_next(input)?;
    if let [only] = &mut parts[..] {
        only.clauses = clauses(input, mark, Vec::new())?;
    }
    expect(input, close).map(|()| parts)
}

/// Expressions with commas between them, in parentheses or not.
pub fn tuple(input: &mut RuleText) -> Parsed<Vec<Expr>> {
    if peek(input) == "(" && starts_tuple(input) {
        token(input).and_then(|_| expressions(input, ")"))
    } else {
        separated(1.., expression, sign(",")).parse_next(input)
    }
}

/// Whether the parentheses that come next hold a comma of their own, or nothing.
fn starts_tuple(input: &RuleText) -> bool {
    let input = &mut ahead(input);
    let mut depth = 0;
    loop {
        match token(input).unwrap_or(END) {
            "(" if depth == 0 && peek(input) == ")" => return true,
            "(" | "[" => depth += 1,
            "," if depth == 1 => return true,
            ")" | "]" if depth > 1 => depth -= 1,
            ")" | "]" | END => return false,
            _ => {}
        }
    }
}

fn part(input: &mut RuleText) -> Parsed<MovePart> {
    let dimensions = input.state.known;
    let start = place(input);
    let coordinates = match dimensions {
        1 => vec![expression(input)?],
        _ if accept(input, "(") => expressions(input, ")")?,
        _ => Vec::new(),
    };
    if coordinates.len() != dimensions {
        let example = input.state.names[..dimensions].join(", ");
        return start.fail(format!(
            "a position of this rule is {dimensions} numbers in parentheses, like ({example})"
        ));
    }
    Ok(MovePart { coordinates, clauses: Vec::new() })
}

/// Any number of clauses. They explain the names used since `mark`, and may not hide those that are
/// `taken`.
fn clauses(input: &mut RuleText, mark: usize, mut taken: Vec<NameSlot>) -> Parsed<Vec<Clause>> {
    let head_end = input.state.mark();
    let mut clauses = Vec::new();
    let mut bound = Vec::new();
    while ["for", "if"].contains(&peek(input)) {
        if clauses.len() == MOST_NESTING {
            return too_deep(place(input));
        }
        let clause_start = input.state.mark();
        let clause = if token(input)? == "for" {
            for_clause(input, &taken)?
        } else {
            Clause::If(expression(input)?)
        };
        input.state.explain(clause_start..input.state.mark(), &bound);
        bound.extend(clause.name());
        taken.extend(clause.name());
        clauses.push(clause);
    }
    input.state.explain(mark..head_end, &bound);
    Ok(clauses)
}

/// What follows a `for`.
pub fn for_clause(input: &mut RuleText, taken: &[NameSlot]) -> Parsed<Clause> {
    let slot = new_name(input, taken)?;
    expect(input, "in")?;
    Ok(Clause::For(slot, source(input)?))
}

fn source(input: &mut RuleText) -> Parsed<LoopSource> {
    let word = peek(input);
    if let Some(&(_, set)) = Named::PLAIN.iter().find(|(name, _)| *name == word) {
        return token(input).map(|_| LoopSource::Set(set));
    }
    let is_call = (token, sign("(")).parse_next(&mut ahead(input)).is_ok();
    match word {
        "[" => token(input).and_then(|_| expressions(input, "]")).map(LoopSource::List),
        "divisors" if is_call => argument(input).map(LoopSource::Divisors),
        "digits" if is_call => argument(input).map(LoopSource::Digits),
        "powers" => powers(input).map(LoopSource::Set),
        _ => {
            let first = expression(input)?;
            if !accept(input, "..") {
                return unexpected(input, "the '..' of a range such as 1..n");
            }
            Ok(LoopSource::Range(first, expression(input)?))
        }
    }
}

/// The one argument of the call that comes next.
fn argument(input: &mut RuleText) -> Parsed<Expr> {
    (token, token).parse_next(input)?;
    let argument = expression(input)?;
    expect(input, ")").map(|()| argument)
}

/// `powers(2)`, or `powers:2` as in a subtraction set.
fn powers(input: &mut RuleText) -> Parsed<Named> {
    let start = place(input);
    let (_, opening) = (token, token).parse_next(input)?;
    let base = if ["(", ":"].contains(&opening) { number(input).ok() } else { None };
    match base {
        Some(base @ 2..) if opening == ":" || accept(input, ")") => Ok(Named::Powers(base as u64)),
        _ => start.fail("powers need a number of 2 or more as their base, as in powers(2)"),
    }
}
