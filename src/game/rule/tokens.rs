//! The words and signs of a rule.

use winnow::combinator::{alt, eof, opt, preceded};
use winnow::error::ParserError;
use winnow::stream::Stream;
use winnow::token::{any, take_till, take_while};
use winnow::{Parser, Stateful};

use super::problem::{Parsed, Problem, TextPlace};
use super::scope::Scope;
use crate::base::show::excerpt;

pub type RuleText<'a> = Stateful<&'a str, Scope>;

/// The token after the last.
pub const END: &str = "";

/// Other spellings of tokens.
const ALIASES: [(&str, &str); 11] = [
    ("**", "^"),
    ("//", "/"),
    ("&&", "and"),
    ("||", "or"),
    ("!", "not"),
    ("..=", ".."),
    ("×", "*"),
    ("≤", "<="),
    ("≥", ">="),
    ("≠", "!="),
    ("∈", "in"),
];

impl<'a> ParserError<RuleText<'a>> for Problem {
    type Inner = Self;

    fn from_input(input: &RuleText<'a>) -> Self {
        Self { place: TextPlace(input.input.len()), cause: None }
    }

    fn is_backtrack(&self) -> bool {
        self.cause.is_none()
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

/// Spaces and a comment. A line break is a token, since it ends a kind of move.
fn blank(input: &mut RuleText) -> Parsed<()> {
    let spaces = take_while(0.., |c: char| c.is_whitespace() && c != '\n');
    (spaces, opt(('#', take_till(0.., '\n')))).void().parse_next(input)
}

/// Takes the next token, in its usual spelling.
pub fn token<'a>(input: &mut RuleText<'a>) -> Parsed<&'a str> {
    let word = take_while(1.., |c: char| c.is_alphanumeric() || c == '_');
    let doubled = alt(("**", "//", "&&", "||", "<<", ">>", ".."));
    let comparison = alt(("==", "!=", "<=", ">="));
    let text = preceded(blank, alt((eof, word, "..=", doubled, comparison, any.take())))
        .parse_next(input)?;
    Ok(ALIASES.iter().find(|(alias, _)| *alias == text).map_or(text, |(_, usual)| usual))
}

/// The next token, which is left in place.
pub fn peek<'a>(input: &mut RuleText<'a>) -> &'a str {
    let start = input.checkpoint();
    let next = token(input).unwrap_or(END);
    input.reset(&start);
    next
}

/// Where the next token starts.
pub fn place(input: &mut RuleText) -> TextPlace {
    // Blanks are optional, so this cannot fail.
    let _ = blank(input);
    TextPlace(input.input.len())
}

/// Parses this token.
pub fn sign<'a>(wanted: &'static str) -> impl Parser<RuleText<'a>, &'a str, Problem> {
    token.verify(move |found: &str| found == wanted)
}

/// Takes the next token if it is `wanted`.
pub fn accept(input: &mut RuleText, wanted: &'static str) -> bool {
    peek(input) == wanted && token(input).is_ok()
}

pub fn expect(input: &mut RuleText, wanted: &'static str) -> Parsed<()> {
    if accept(input, wanted) { Ok(()) } else { unexpected(input, &format!("'{wanted}'")) }
}

/// Whether any token but a line break is left.
fn has_more_lines(input: &mut RuleText) -> bool {
    let start = input.checkpoint();
    while accept(input, "\n") {}
    let has_more = peek(input) != END;
    input.reset(&start);
    has_more
}

/// Fails at the next token, where `wanted` should stand.
pub fn unexpected<T>(input: &mut RuleText, wanted: &str) -> Parsed<T> {
    let cause = match peek(input) {
        "\n" if has_more_lines(input) => {
            format!("{wanted} is missing, and the next line cannot continue this one")
        }
        END | "\n" => format!("{wanted} is missing"),
        "\\" => "'\\' is no operator, and cannot join two lines".into(),
        "=" => "'=' is no operator; compare with '=='".into(),
        "." => "there are no fractions; a range is written like 1..n".into(),
        "else" => "there is no 'else'; write two kinds of move, with a ';' between them".into(),
        found => format!("{wanted} was expected, and not '{}'", excerpt(found)),
    };
    place(input).fail(cause)
}
