//! Lists of values, and lists of pairs of a heap and its value.

use super::Found;
use crate::base::error::{Result, Setting, invalid};
use crate::base::number::{parse_heap, to_ascii};
use crate::files::text::lists::{
    self, ListChecks, Token, after_label, is_ellipsis, is_heading, tokens,
};
use crate::files::text::{Input, Line, Reading, is_separator};

/// NumPy prints `array([0, 1], dtype=uint8)`.
pub fn without_dtype(text: &str) -> &str {
    text.split("dtype=").next().unwrap_or(text)
}

/// The list on `line`, which has its label if it is the first.
fn unlabelled(text: &str, is_first: bool) -> &str {
    if is_first && is_heading(text) { after_label(text).unwrap_or(text) } else { text }
}

pub(super) fn read(
    mut input: Input,
    first_line: usize,
    mut checks: ListChecks,
    reading: &Reading,
    found: &mut Found,
) -> Result<()> {
    let mut has_ended = false;
    let mut has_gap = false;
    input.each_line(first_line, |line| {
        if line.is_blank() {
            // In a column, this is how a program writes an empty cell.
            has_gap |= !line.text.is_empty() && checks.is_column();
            return Ok(());
        }
        if has_gap {
            invalid!("an empty cell stands above this one, so a value is missing");
        }
        let text = unlabelled(without_r_label(line, found)?, line.number == first_line);
        checks.check(text)?;
        let text = to_ascii(without_dtype(text));
        if checks.is_column() && lists::words(&text).count() == 2 && !text.contains(':') {
            invalid!("two numbers stand here, in a column of single values");
        }
        add_values(unlabelled(&text, line.number == first_line), &mut has_ended, found)
    })?;
    let first = Line { number: first_line, ..input.place() };
    checks.finish().map_err(|error| first.locate(error))?;
    // Heap 0 has the value 0, so another number at the top is in doubt.
    if reading.offset.is_none()
        && found.len() > 3
        && found.values.as_slice().get(0) == found.len() - 1
    {
        return Err(first.needs(
            Setting::Offset,
            "the first number may be a value, or count the values after it",
        ));
    }
    Ok(())
}

/// R starts each line with the place of its first value, from 1.
fn without_r_label<'a>(line: Line<'a>, found: &Found) -> Result<&'a str> {
    match lists::r_label(line.text) {
        Some((place, rest)) if place == found.len() + 1 => Ok(rest),
        Some((place, _)) => {
            invalid!("the label [{place}] stands where [{}] should", found.len() + 1)
        }
        None => Ok(line.text),
    }
}

/// Adds the values in `text`. An ellipsis may end them.
pub(super) fn add_values(text: &str, has_ended: &mut bool, found: &mut Found) -> Result<()> {
    let inner = text.trim_matches(is_separator);
    if !inner.is_empty() && inner.split([',', ';']).any(|cell| cell.trim().is_empty()) {
        invalid!("a value is missing between two separators");
    }
    for token in tokens(inner) {
        match token {
            Token::Open | Token::Close => {}
            Token::Colon => {
                invalid!("a second label stands here, and the file should hold one list")
            }
            Token::Word(_) if *has_ended => {
                invalid!("values follow an ellipsis, so their heaps are unknown")
            }
            Token::Word(word) if is_ellipsis(word) => *has_ended = true,
            Token::Word(word) => found.push_word(word)?,
        }
    }
    Ok(())
}

/// How much of a pair has been read.
#[derive(Clone, Copy, PartialEq)]
enum Pair {
    Nothing,
    Heap,
    HeapAndColon,
    Both,
}

pub(super) fn read_pairs(mut input: Input, first_line: usize, found: &mut Found) -> Result<()> {
    let mut pair = Pair::Nothing;
    let mut depth = 0i64;
    input.each_line(first_line, |line| {
        let text = to_ascii(line.text);
        tokens(unlabelled(without_dtype(&text), line.number == first_line)).try_for_each(
            |token| {
                depth += i64::from(token == Token::Open) - i64::from(token == Token::Close);
                next_in_pair(pair, token, found).map(|next| pair = next)
            },
        )?;
        depth -= i64::from(text.contains("dtype="));
        Ok(())
    })?;
    if pair != Pair::Nothing || depth != 0 {
        let first = Line { number: first_line, ..input.place() };
        return Err(first.error("the list's brackets do not match, so the file may be cut short"));
    }
    Ok(())
}

fn next_in_pair(pair: Pair, token: Token, found: &mut Found) -> Result<Pair> {
    Ok(match (pair, token) {
        (Pair::Nothing, Token::Open | Token::Close) | (Pair::Both, Token::Close) => Pair::Nothing,
        (Pair::Nothing, Token::Word(heap)) => {
            found.expect(parse_heap(heap)?).map(|()| Pair::Heap)?
        }
        (Pair::Heap, Token::Colon) => Pair::HeapAndColon,
        (Pair::Heap, Token::Word(value)) => found.push_word(value).map(|()| Pair::Both)?,
        (Pair::HeapAndColon, Token::Word(value)) => {
            found.push_word(value).map(|()| Pair::Nothing)?
        }
        _ => invalid!("each pair should hold a heap and its value, as in (3, 1)"),
    })
}
