//! What one line of a graph says, taken by itself.

use crate::base::error::{Result, invalid};
use crate::files::text::lists::{CLOSING, OPENING};
use crate::files::text::{Line, Splitter, is_separator, separator_of, unquoted_matches};

pub const ARROW: &str = " -> ";

pub enum Entry<'a> {
    /// `a -> b + c`: the text on each side of the arrow.
    Arrow(&'a str, &'a str),
    /// `a b`: the fields, and what separates them.
    Fields(Vec<&'a str>, u8),
}

impl<'a> Entry<'a> {
    /// `usual` is the separator of most lines in the file.
    pub fn of(line: Line<'a>, usual: u8, splitter: &'a mut Splitter) -> Result<Self> {
        if let Some((from, sum)) = plain_arrow(line.text) {
            return Ok(Self::Arrow(from, sum));
        }
        let content = line.content();
        // A spreadsheet quotes a whole line that holds commas.
        let whole = Some(unquoted(content)).filter(|text| text.contains("->")).unwrap_or(content);
        if let Some((from, sum)) = split_at_arrow(whole.trim_end_matches(is_separator))? {
            return Ok(Self::Arrow(from, sum));
        }
        let content = without_edge_data(content);
        if has_tuple(content) {
            let fields = split_outside_brackets(content, is_separator).map(unquoted).collect();
            return Ok(Self::Fields(fields, 0));
        }
        // In a table, `mid game,` is one name and an empty cell.
        let is_usual = usual != b' ' && separator_of(line.text) == usual;
        let separator = if is_usual { usual } else { separator_of(content) };
        let mut fields = splitter.cells(Line { text: content, tabs: 0, ..line }, separator)?;
        let lacks_first = fields.first().is_some_and(|first| first.is_empty());
        fields.retain(|field| !field.is_empty());
        if lacks_first && fields.len() < 2 {
            invalid!("the position that the move is from is missing");
        }
        Ok(Self::Fields(fields, separator))
    }

    /// The names on the line.
    pub fn names(self) -> Vec<&'a str> {
        match self {
            Self::Arrow(from, sum) => {
                std::iter::once(from).chain(parts(sum)).map(unquoted).collect()
            }
            Self::Fields(fields, _) => fields,
        }
    }
}

/// The names on a line like `a b` or `a -> b`, where they need no care, and what stands between
/// them.
#[inline]
pub fn plain_move(text: &str) -> Option<(&str, &str, &str)> {
    let is_other = |byte: &u8| !IS_IN_PLAIN_NAME[usize::from(*byte)];
    let (from, rest) = text.split_at(text.as_bytes().iter().position(is_other)?);
    let (between, to) =
        rest.split_at_checked(if rest.starts_with(ARROW) { ARROW.len() } else { 1 })?;
    (!from.is_empty() && !to.is_empty() && !to.as_bytes().iter().any(is_other))
        .then_some((from, between, to))
}

static IS_IN_PLAIN_NAME: [bool; 256] = {
    let mut is_plain = [false; 256];
    let mut byte = b'0';
    while byte <= b'z' {
        is_plain[byte as usize] = byte.is_ascii_alphanumeric() || byte == b'_';
        byte += 1;
    }
    is_plain
};

/// The sides of a line like `(2, 1) -> (1, 1) + (0, 1)`, in which nothing else can be taken for an
/// arrow or a quote.
#[inline]
fn plain_arrow(text: &str) -> Option<(&str, &str)> {
    let is_other = |byte: u8| matches!(byte, b'<' | b',' | b';') || !byte.is_ascii();
    let head = memchr::memchr(b'>', text.as_bytes())?;
    let from = text[..head].strip_suffix(" -")?;
    let sum = text[head + 1..].strip_prefix(' ')?;
    let is_plain = memchr::memchr(b'"', text.as_bytes()).is_none()
        && memchr::memchr(b'>', sum.as_bytes()).is_none()
        && ![from, sum].iter().any(|side| side.bytes().next_back().is_none_or(is_other));
    is_plain.then(|| (from.trim(), sum.trim()))
}

/// Whether two fields are like `12 moves`, which sums a graph up above or below it.
#[inline]
pub fn is_total(number: &str, word: &str) -> bool {
    matches!(word, "moves" | "edges" | "positions" | "nodes" | "vertices" | "states" | "heaps")
        && number.parse::<u64>().is_ok()
}

pub fn unquoted(name: &str) -> &str {
    let name = name.trim();
    let inner = name.strip_prefix('"').and_then(|name| name.strip_suffix('"'));
    inner.filter(|name| !name.contains('"')).map_or(name, str::trim)
}

/// The parts of a sum, with their quotes.
pub fn parts(sum: &str) -> impl Iterator<Item = &str> {
    let mut start = 0;
    let ends = unquoted_matches(sum, "+").chain([sum.len()]).filter(|_| !sum.is_empty());
    ends.map(move |end| sum[std::mem::replace(&mut start, end + 1)..end].trim())
}

fn split_at_arrow(text: &str) -> Result<Option<(&str, &str)>> {
    let mut arrows = unquoted_matches(text, "->");
    let Some(at) = arrows.next() else {
        // Without spaces around them, these may be part of a name.
        let other = [" => ", " → "]
            .iter()
            .find_map(|arrow| Some((unquoted_matches(text, arrow).next()?, arrow.len())));
        return Ok(other.map(|(at, len)| (text[..at].trim(), text[at + len..].trim())));
    };
    if arrows.next().is_some() {
        invalid!("a line holds one move, so it has one `->`");
    }
    let (before, sum) = (&text[..at], text[at + 2..].trim());
    let from = before.trim_end_matches('-');
    if from.ends_with('<') && from[..from.len() - 1].ends_with(' ') {
        invalid!("a move goes one way");
    }
    let has_other_hyphen =
        from.is_empty() || from.contains('-') || sum.contains('-') || before.len() > from.len() + 1;
    if from.len() < before.len() && !from.ends_with(char::is_whitespace) && has_other_hyphen {
        invalid!("a hyphen may belong to the name or to the arrow; put spaces around `->`");
    }
    let is_mermaid = |name: &str| {
        name.starts_with('|')
            || name.starts_with(char::is_alphanumeric) && name.ends_with([']', '}'])
    };
    if from.len() < before.len()
        && (is_mermaid(from.trim()) || is_mermaid(sum) || from.contains(" -- "))
    {
        invalid!("this looks like Mermaid, whose labels are not read; write each move as `a -> b`");
    }
    Ok(Some((from.trim(), sum)))
}

/// networkx ends each line with the edge's data, as in `0 1 {}` or `0 1 {'weight': 2}`.
fn without_edge_data(text: &str) -> &str {
    if !text.ends_with('}') {
        return text;
    }
    let Some(at) = text.find("{'").or_else(|| text.strip_suffix("{}").map(str::len)) else {
        return text;
    };
    let edge = text[..at].trim_end_matches(is_separator);
    if edge.len() < at && split_outside_brackets(edge, is_separator).count() == 2 {
        edge
    } else {
        text
    }
}

/// Whether a comma stands in brackets, as in `(0, 1)`, and no quote says where the fields end.
fn has_tuple(text: &str) -> bool {
    text.contains(OPENING)
        && !text.contains('"')
        && text.matches(OPENING).count() == text.matches(CLOSING).count()
        && split_outside_brackets(text, is_separator).any(|field| field.contains(','))
}

/// The pieces of `text` that are not empty, between the `is_break` characters that no bracket
/// holds.
pub fn split_outside_brackets(
    text: &str,
    is_break: impl Fn(char) -> bool,
) -> impl Iterator<Item = &str> {
    let mut depth = 0usize;
    let breaks = move |c: char| {
        depth = (depth + usize::from(OPENING.contains(&c)))
            .saturating_sub(usize::from(CLOSING.contains(&c)));
        depth == 0 && is_break(c)
    };
    text.split(breaks).filter(|piece| !piece.is_empty())
}

/// Refuses a `#` that was taken for a comment, and may be part of a name.
pub fn check_comment(line: Line) -> Result<()> {
    let Some(rest) = line.comment.strip_prefix('#') else { return Ok(()) };
    let has_arrow = |text: &str| text.contains("->");
    let is_doubtful = if line.is_blank() {
        // `#1 -> #2` is likelier a move than a comment.
        let mut words = line.comment.split(is_separator).filter(|word| !word.is_empty());
        let is_move = has_arrow(rest) || words.clone().count() == 2;
        is_move
            && words.next().is_some_and(|first| first.contains(|c| c != '#'))
            && words.any(|word| word.contains('#'))
    } else {
        let is_cut_short = line.text.ends_with(['>', '+', ','])
            || !line.text.contains(|c| is_separator(c) || c == '>');
        let is_word = rest.starts_with(char::is_alphabetic)
            && !is_cut_short
            && (has_arrow(line.text) || !has_arrow(rest));
        !(is_word
            || rest.trim_start_matches('#').starts_with(char::is_whitespace)
            || rest.is_empty())
    };
    if is_doubtful {
        invalid!(
            "this # may start a comment, or be part of a name; put a space after it, or the name \
             in quotes"
        );
    }
    Ok(())
}
