//! Cutting one line of a graph into *fields*, which are names as they are written.

use std::borrow::Cow;

use crate::base::error::{Result, invalid};
use crate::files::text::{CLOSING, OPENING, regex};

pub const WAY_IN: &str = "write each move as `a -> b`, or give the edges to Python's grundy.Graph";

/// What stands in quotes is kept as it is, with `""` for a quote. Any other name must not belong to
/// another notation.
#[inline]
pub fn name_of(field: &str) -> Result<Cow<'_, str>> {
    if let Some(rest) = field.strip_prefix('"') {
        match rest.strip_suffix('"').filter(|inner| !inner.replace("\"\"", "").contains('"')) {
            Some(inner) => return Ok(inner.replace("\"\"", "\"").into()),
            None => invalid!("a quote should end its name; inside quotes, write \"\""),
        }
    } else if field.is_empty() || field.ends_with([',', ';']) {
        invalid!("a name is missing, or ends with a separator and needs quotes");
    } else if !field.bytes().any(|byte| b".{}=/#".contains(&byte)) {
        return Ok(field.into());
    } else if regex!(r"^([A-Za-z_]\w*\.\w+\(.*\)$|\{.*:|[{}=]$)").is_match(field) {
        invalid!("JSON, a dictionary or a program's source is not read; {WAY_IN}");
    } else if regex!(r"=.*\]$|(^| )//").is_match(field) {
        invalid!("attributes and // are read only inside `digraph {{ }}`; start a comment with #");
    } else if field.starts_with('#') || field.contains(" #") {
        invalid!("this # may start a comment, or a name; add a space, or quote the name");
    }
    Ok(field.into())
}

/// The characters of `text` that are `wanted`, outside quotes and brackets, with their places.
/// Brackets that do not match, as in the board `((`, hold nothing.
pub fn find_outside(
    text: &str,
    wanted: impl Fn(char) -> bool,
) -> impl Iterator<Item = (usize, char)> {
    let has_groups = text.matches(OPENING).count() == text.matches(CLOSING).count();
    let (mut depth, mut is_quoted) = (0usize, false);
    text.char_indices().filter(move |&(_, c)| {
        match c {
            '"' => is_quoted = !is_quoted,
            '[' | '{' | '(' if has_groups && !is_quoted => depth += 1,
            ']' | '}' | ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && !is_quoted && wanted(c)
    })
}

/// The pieces of `text` between the characters that [`find_outside`] finds, without their spaces.
pub fn split_outside(text: &str, is_break: impl Fn(char) -> bool) -> impl Iterator<Item = &str> {
    let mut start = 0;
    find_outside(text, is_break).chain([(text.len(), ' ')]).map(move |(end, mark)| {
        let piece = text[start..end].trim();
        start = end + mark.len_utf8();
        piece
    })
}

/// The fields of `text`, and what separates them: a tab, a semicolon, a comma or spaces, whichever
/// comes first here.
pub fn fields(text: &str) -> Result<(Vec<&str>, char)> {
    let has = |text, mark: char| find_outside(text, move |c| c == mark).next().is_some();
    let tab = Some('\t').filter(|_| !text.contains(",\t") && !text.contains(";\t"));
    let separator = tab.into_iter().chain([';', ',']).find(|&mark| has(text, mark)).unwrap_or(' ');
    let is_break = |c: char| c == separator || separator == ' ' && c.is_whitespace();
    let fields: Vec<&str> = split_outside(text, is_break).filter(|f| !f.is_empty()).collect();
    // In `a b, c` the space may separate too, since a spreadsheet puts none after its commas.
    let is_loose = separator != '\t' && (text.contains(", ") || text.contains("; "));
    if is_loose && fields.len() > 1 && fields.iter().any(|field| has(field, ' ')) {
        invalid!("a space here may part two names, or be in one; use quotes, or `->`");
    }
    Ok((fields, separator))
}

/// The names on a line like `a b` that needs no care, and their separator.
#[inline]
pub fn plain_move(text: &str) -> Option<([&str; 2], char)> {
    let is_other = |byte: u8| !byte.is_ascii_alphanumeric() && byte != b'_';
    let (from, rest) = text.split_at(text.bytes().position(is_other)?);
    let to = rest.strip_prefix([' ', '\t', ',', ';'])?;
    let is_plain = !from.is_empty() && !to.is_empty() && !to.bytes().any(is_other);
    is_plain.then(|| ([from, to], rest.as_bytes()[0].into()))
}

/// The text on each side of the arrow, if the line has one.
pub fn split_at_arrow(text: &str) -> Result<Option<(&str, &str)>> {
    // A spreadsheet quotes a whole line that holds commas.
    let inner = text.strip_prefix('"').and_then(|rest| rest.strip_suffix('"'));
    let text = inner.filter(|inner| !inner.contains('"')).unwrap_or(text);
    let mut is_quoted = false;
    let mut arrows = memchr::memchr2_iter(b'"', b'-', text.as_bytes()).filter(|&at| {
        is_quoted ^= text[at..].starts_with('"');
        !is_quoted && text[at..].starts_with("->")
    });
    let Some(at) = arrows.next() else {
        // Without spaces around them, these may be part of a name.
        let sides = [" => ", " → "].into_iter().find_map(|arrow| text.split_once(arrow));
        let sides = sides.filter(|(from, _)| from.matches('"').count().is_multiple_of(2));
        return Ok(sides.map(|(from, sum)| (from.trim(), sum.trim())));
    };
    let (before, sum) = (&text[..at], text[at + "->".len()..].trim());
    let from = before.strip_suffix('-').unwrap_or(before);
    let is_hyphen_in_doubt = from.len() < before.len()
        && !from.ends_with(char::is_whitespace)
        && (from.contains('-') || sum.contains('-'));
    if arrows.next().is_some() || from.ends_with(" <") {
        invalid!("a line holds one move, which goes one way");
    } else if is_hyphen_in_doubt || from.ends_with(" -") {
        invalid!("a hyphen may belong to the name or to the arrow; put spaces around `->`");
    }
    Ok(Some((from.trim(), sum)))
}
