//! The tokens of Graphviz's language, read as they arrive.

use crate::base::error::{Result, invalid};
use crate::base::show::excerpt;
use crate::files::text::Input;

const KEYWORDS: [&str; 6] = ["strict", "graph", "digraph", "subgraph", "node", "edge"];
/// A token is sure to be whole if this many bytes follow it.
const LOOKAHEAD_BYTES: usize = 2;

#[derive(PartialEq)]
pub enum DotToken {
    Name { text: String, is_quoted: bool },
    Keyword(&'static str),
    Arrow,

    Mark(u8),
    End,
}

pub fn next_token(input: &mut Input) -> Result<DotToken> {
    let mut wanted = 1 + LOOKAHEAD_BYTES;
    loop {
        let text = input.peek(wanted)?;
        let has_ended = text.len() < wanted;
        match token_len(text) {
            Some(len) if has_ended || len + LOOKAHEAD_BYTES <= text.len() => {
                let token = token(&text[..len], &text[len..])?;
                input.consume(len);
                match token {
                    Some(token) => return Ok(token),
                    None => wanted = 1 + LOOKAHEAD_BYTES,
                }
            }
            _ if has_ended => invalid!("a quote, a `<` or a comment is not closed"),
            _ => wanted = 2 * text.len(),
        }
    }
}

/// The length of the token, the comment or the space that `text` starts with. `None` if it is open.
fn token_len(text: &str) -> Option<usize> {
    let until = |end: Option<usize>| end.unwrap_or(text.len());
    let is_in_name = |c: char| {
        c.is_ascii_alphanumeric() || "_.".contains(c) || !c.is_ascii() && !c.is_whitespace()
    };
    Some(match text.as_bytes() {
        [b'-', b'>' | b'-', ..] => 2,
        // Three backticks are the fence of a block of code.
        [b'/', b'/', ..] | [b'#' | b'`', ..] => until(text.find('\n')),
        [b'/', b'*', ..] => text[2..].find("*/")? + "/**/".len(),
        [b'"', rest @ ..] => {
            let mut is_escaped = false;
            rest.iter().position(|&byte| {
                let is_end = byte == b'"' && !is_escaped;
                is_escaped = byte == b'\\' && !is_escaped;
                is_end
            })? + 2
        }
        [b'<', ..] => {
            let mut depth = 0i64;
            text.bytes().position(|byte| {
                depth += i64::from(byte == b'<') - i64::from(byte == b'>');
                depth == 0
            })? + 1
        }
        [b'-', ..] => until(text[1..].find(|c| !is_in_name(c)).map(|end| end + 1)),
        _ if text.starts_with(is_in_name) => until(text.find(|c| !is_in_name(c))),
        _ => text.chars().next().map_or(0, char::len_utf8),
    })
}

/// `None` for a space or a comment. `rest` follows it.
fn token(text: &str, rest: &str) -> Result<Option<DotToken>> {
    Ok(Some(match *text.as_bytes() {
        [] => DotToken::End,
        [b'/', _, ..] | [b'#' | b'`', ..] => return Ok(None),
        _ if text.starts_with(char::is_whitespace) => return Ok(None),
        [b'-', b'>'] => DotToken::Arrow,
        [b'-', b'-'] => invalid!("a move has a direction; write `->`"),
        // A backslash stays in the name, unless it stands before a quote or a line break.
        [b'"', ..] => {
            let pieces = text[1..text.len() - 1].split(r"\\");
            let pieces = pieces.map(|piece| piece.replace("\\\n", "").replace("\\\"", "\""));
            DotToken::Name { text: pieces.collect::<Vec<_>>().join(r"\\"), is_quoted: true }
        }
        [b'<', ..] => DotToken::Name { text: text[1..text.len() - 1].into(), is_quoted: true },
        [mark] if !mark.is_ascii_alphanumeric() && mark != b'_' => DotToken::Mark(mark),
        _ => bare(text, rest)?,
    }))
}

/// Graphviz would cut `1a`, `a-1` and `a#1` in two.
fn bare(name: &str, rest: &str) -> Result<DotToken> {
    let digits = name.strip_prefix('-').unwrap_or(name);
    let is_numeral = digits.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        && digits.matches('.').count() < digits.len().min(2);
    let is_word =
        !name.starts_with(|c: char| c.is_ascii_digit() || c == '-') && !name.contains('.');
    let is_cut = rest.starts_with(['#', '-']) && !rest.starts_with("->") && !rest.starts_with("--");
    if is_cut || !(is_word || is_numeral) {
        invalid!("the name that starts with '{}' needs quotes", excerpt(name));
    }
    let keyword = KEYWORDS.into_iter().find(|keyword| name.eq_ignore_ascii_case(keyword));
    let as_name = || DotToken::Name { text: name.into(), is_quoted: false };
    Ok(keyword.map_or_else(as_name, DotToken::Keyword))
}
