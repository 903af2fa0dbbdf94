//! The words and signs of a rule, and errors that point at them.

use winnow::combinator::{alt, eof, opt, preceded};
use winnow::error::ParserError;
use winnow::stream::Stream;
use winnow::token::{any, take_till, take_while};
use winnow::{Parser, Stateful};

use super::scope::Scope;
use crate::base::error::Error;
use crate::base::show::excerpt;

pub type Input<'a> = Stateful<&'a str, Scope>;
pub type Parsed<T> = Result<T, Problem>;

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

/// A place in the text, as the number of bytes after it.
#[derive(Clone, Copy, Debug)]
pub struct Place(usize);

#[derive(Debug)]
pub struct Problem {
    place: Place,
    /// `None` if the text is only something else than was tried.
    cause: Option<String>,
}

impl<'a> ParserError<Input<'a>> for Problem {
    type Inner = Self;

    fn from_input(input: &Input<'a>) -> Self {
        Self { place: Place(input.input.len()), cause: None }
    }

    fn is_backtrack(&self) -> bool {
        self.cause.is_none()
    }

    fn into_inner(self) -> Result<Self, Self> {
        Ok(self)
    }
}

impl Place {
    pub fn fail<T>(self, cause: impl Into<String>) -> Parsed<T> {
        Err(Problem { place: self, cause: Some(cause.into()) })
    }
}

impl Problem {
    /// The error, with a mark under its place in `text`, which messages call `name`.
    pub fn in_text(self, name: &str, text: &str) -> Error {
        const SHOWN_EACH_SIDE: usize = 50;
        let (before, after) = text.split_at(text.len() - self.place.0);
        let line_start = before.rsplit('\n').next().unwrap_or("");
        let line_end = after.split('\n').next().unwrap_or("");
        let column = line_start.chars().count();
        let hidden = column.saturating_sub(SHOWN_EACH_SIDE);
        let shown = line_start.chars().skip(hidden).chain(line_end.chars().take(SHOWN_EACH_SIDE));
        let shown: String = shown.map(|c| if c.is_control() { ' ' } else { c }).collect();
        let line = match text.contains('\n') {
            true => format!("line {}, ", before.matches('\n').count() + 1),
            false => String::new(),
        };
        let cause = self.cause.as_deref().unwrap_or("this cannot be read");
        let indent = " ".repeat(column - hidden);
        Error::Invalid(format!(
            "{name}, {line}column {}: {cause}\n  {}\n  {indent}^",
            column + 1,
            shown.trim_end()
        ))
    }
}

/// Spaces and a comment. A line break is a token, since it ends a kind of move.
fn blank(input: &mut Input) -> Parsed<()> {
    let spaces = take_while(0.., |c: char| c.is_whitespace() && c != '\n');
    (spaces, opt(('#', take_till(0.., '\n')))).void().parse_next(input)
}

/// Takes the next token, in its usual spelling.
pub fn token<'a>(input: &mut Input<'a>) -> Parsed<&'a str> {
    let word = take_while(1.., |c: char| c.is_alphanumeric() || c == '_');
    let doubled = alt(("**", "//", "&&", "||", "<<", ">>", ".."));
    let comparison = alt(("==", "!=", "<=", ">="));
    let text = preceded(blank, alt((eof, word, "..=", doubled, comparison, any.take())))
        .parse_next(input)?;
    Ok(ALIASES.iter().find(|(alias, _)| *alias == text).map_or(text, |(_, usual)| usual))
}

/// The next token, which is left in place.
pub fn peek<'a>(input: &mut Input<'a>) -> &'a str {
    let start = input.checkpoint();
    let next = token(input).unwrap_or(END);
    input.reset(&start);
    next
}

/// Where the next token starts.
pub fn place(input: &mut Input) -> Place {
    // Blanks are optional, so this cannot fail.
    let _ = blank(input);
    Place(input.input.len())
}

/// Parses this token.
pub fn sign<'a>(wanted: &'static str) -> impl Parser<Input<'a>, &'a str, Problem> {
    token.verify(move |found: &str| found == wanted)
}

/// Takes the next token if it is `wanted`.
pub fn accept(input: &mut Input, wanted: &'static str) -> bool {
    peek(input) == wanted && token(input).is_ok()
}

pub fn expect(input: &mut Input, wanted: &'static str) -> Parsed<()> {
    if accept(input, wanted) { Ok(()) } else { unexpected(input, &format!("'{wanted}'")) }
}

/// Whether any token but a line break is left.
fn has_more_lines(input: &mut Input) -> bool {
    let start = input.checkpoint();
    while accept(input, "\n") {}
    let has_more = peek(input) != END;
    input.reset(&start);
    has_more
}

/// Fails at the next token, where `wanted` should stand.
pub fn unexpected<T>(input: &mut Input, wanted: &str) -> Parsed<T> {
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
