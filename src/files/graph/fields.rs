//! Cutting one line of a graph into names.

use std::borrow::Cow;

use crate::base::error::{Result, invalid};
use crate::files::text::{CLOSING, OPENING, is_separator, regex};

pub const WAY_IN: &str = "write each move as `a -> b`, or give the edges to Python's grundy.Graph";

/// A name as it is written.
#[derive(Clone, Copy)]
pub struct Field<'a>(pub &'a str);

impl<'a> Field<'a> {
    #[inline]
    pub fn is_quoted(self) -> bool {
        self.0.starts_with('"')
    }

    /// What stands in quotes is kept as it is, with `""` for a quote.
    #[inline]
    pub fn name(self) -> Result<Cow<'a, str>> {
        match self.0.strip_prefix('"').map(|rest| rest.strip_suffix('"')) {
            None => check_bare(self.0).map(|()| self.0.into()),
            Some(Some(inner)) if !inner.replace("\"\"", "").contains('"') => {
                Ok(inner.replace("\"\"", "\"").into())
            }
            Some(_) => invalid!("a quote should end its name; inside quotes, write \"\""),
        }
    }
}

/// Where `text` has a character that is `wanted`, outside quotes and brackets. Brackets that do not
/// match, as in the board `((`, hold nothing.
pub fn find_outside(text: &str, wanted: impl Fn(char) -> bool) -> impl Iterator<Item = usize> {
    let has_groups =
        text.contains(OPENING) && text.matches(OPENING).count() == text.matches(CLOSING).count();
    let (mut depth, mut is_quoted) = (0usize, false);
    let is_found = move |&(_, c): &(usize, char)| {
        match c {
            '"' => is_quoted = !is_quoted,
            '[' | '{' | '(' if has_groups && !is_quoted => depth += 1,
            ']' | '}' | ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && !is_quoted && wanted(c)
    };
    text.char_indices().filter(is_found).map(|(at, _)| at)
}

/// The pieces of `text` between the characters that [`find_outside`] finds, without their spaces.
pub fn split_outside(
    text: &str,
    is_break: impl Fn(char) -> bool,
) -> impl Iterator<Item = Field<'_>> {
    let mut start = 0;
    find_outside(text, is_break).chain([text.len()]).map(move |end| {
        let piece = text[start..end].trim();
        start = end + text[end..].chars().next().map_or(0, char::len_utf8);
        Field(piece)
    })
}

/// What separates the names in `text`: the file's `usual` separator if the line has it, and else a
/// tab, a semicolon, a comma or spaces, whichever comes first here.
pub fn separator_of(text: &str, usual: Option<char>) -> char {
    let has = |&separator: &char| {
        text.contains(separator) && find_outside(text, |c| c == separator).next().is_some()
    };
    let tab = Some('\t').filter(|_| !text.contains(",\t") && !text.contains(";\t"));
    [usual, tab, Some(';'), Some(',')].into_iter().flatten().find(has).unwrap_or(' ')
}

/// The names in `text`. In `a b, c` the space may separate as the comma does, since a spreadsheet
/// puts no space after its commas.
pub fn fields(text: &str, separator: char) -> Result<Vec<Field<'_>>> {
    let is_break = |c: char| c == separator || separator == ' ' && c.is_whitespace();
    let fields: Vec<Field> =
        split_outside(text, is_break).filter(|field| !field.0.is_empty()).collect();
    let has_space = |field: &Field| find_outside(field.0, |c| c == ' ').next().is_some();
    let is_loose =
        separator != '\t' && fields.len() > 1 && (text.contains(", ") || text.contains("; "));
    if is_loose && fields.iter().any(has_space) {
        invalid!("a space here may part two names, or be in one; use quotes, or `->`");
    }
    Ok(fields)
}

/// The names on a line like `a b` or `a -> b` that needs no care, and their separator or `>`.
#[inline]
pub fn plain_move(text: &str) -> Option<(&str, char, &str)> {
    let is_other = |byte: u8| !byte.is_ascii_alphanumeric() && byte != b'_';
    let (from, rest) = text.split_at(text.bytes().position(is_other)?);
    let (between, to) = match rest.as_bytes() {
        [b' ', b'-', b'>', b' ', ..] => ('>', &rest[" -> ".len()..]),
        &[separator @ (b' ' | b'\t' | b',' | b';'), ..] => (separator.into(), &rest[1..]),
        _ => return None,
    };
    (!from.is_empty() && !to.is_empty() && !to.bytes().any(is_other)).then_some((from, between, to))
}

/// The text on each side of the arrow, if the line has one.
pub fn split_at_arrow(text: &str) -> Result<Option<(Field<'_>, &str)>> {
    // A spreadsheet quotes a whole line that holds commas.
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let text = inner.filter(|inner| !inner.contains('"')).unwrap_or(text);
    let text = text.trim_end_matches(is_separator);
    let mut is_quoted = false;
    let mut arrows = memchr::memchr2_iter(b'"', b'-', text.as_bytes()).filter(|&at| {
        is_quoted ^= text[at..].starts_with('"');
        !is_quoted && text[at..].starts_with("->")
    });
    let Some(at) = arrows.next() else {
        // Without spaces around them, these may be part of a name.
        let sides = [" => ", " → "].into_iter().find_map(|arrow| text.split_once(arrow));
        let sides = sides.filter(|(from, _)| from.matches('"').count().is_multiple_of(2));
        return Ok(sides.map(|(from, sum)| (Field(from.trim()), sum.trim())));
    };
    if arrows.next().is_some() {
        invalid!("a line holds one move, so it has one `->`");
    }
    let (before, sum) = (&text[..at], text[at + 2..].trim());
    let from = before.trim_end_matches('-');
    if from.ends_with(" <") {
        invalid!("a move goes one way");
    }
    let has_other_hyphen =
        || from.contains('-') || sum.contains('-') || before.len() > from.len() + 1;
    if from.len() < before.len() && !from.ends_with(char::is_whitespace) && has_other_hyphen() {
        invalid!("a hyphen may belong to the name or to the arrow; put spaces around `->`");
    }
    Ok(Some((Field(from.trim()), sum)))
}

/// Refuses a name without quotes that belongs to another notation.
#[inline]
fn check_bare(name: &str) -> Result<()> {
    if name.is_empty() || name.ends_with([',', ';']) {
        invalid!("a name is missing, or ends with a separator and needs quotes");
    }
    if !name.bytes().any(|byte| matches!(byte, b'.' | b'{' | b'}' | b'=' | b'/' | b'#')) {
        return Ok(());
    }
    let is_call = name.ends_with(')') && regex!(r"^[A-Za-z_]\w*\.\w+\(").is_match(name);
    let is_dictionary = name.starts_with('{') && name.contains(':');
    if is_call || is_dictionary || matches!(name, "{" | "}" | "=") {
        invalid!("JSON, a dictionary or a program's source is not read; {WAY_IN}");
    }
    if name.ends_with(']') && name.contains('=') || name.starts_with("//") || name.contains(" //") {
        invalid!("attributes and // are read only inside `digraph {{ }}`; start a comment with #");
    }
    if name.starts_with('#') || name.contains(" #") {
        invalid!("this # may start a comment, or a name; add a space, or quote the name");
    }
    Ok(())
}
