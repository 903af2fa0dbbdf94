//! Rows that start with the heap of their first value: `20 | 1 4 6`, `020+ 1 4 6`, `20: 1` or
//! `G(20) = 1`.

use super::Found;
use super::list::add_values;
use crate::base::error::{Result, invalid};
use crate::base::number::to_ascii;
use crate::files::text::lists::{self, counts_up, is_heading, is_numeric, words};
use crate::files::text::{Input, Line};

/// The heap, the mark after it, and the values.
fn label(text: &str) -> Option<(u64, &str, &str)> {
    // A Markdown table has bars at both ends.
    let text = text.trim_matches(['|', ' ']);
    let call = text
        .trim_start_matches(char::is_alphabetic)
        .strip_prefix(['(', '['])
        .filter(|_| !text.starts_with(['(', '[']));
    let text = call.unwrap_or(text);
    let (heap, rest) = text.split_at(text.find(|c: char| !c.is_ascii_digit())?);
    let rest = if call.is_some() { rest.strip_prefix([')', ']'])? } else { rest }.trim_start();
    let mark = ["|", "+", ":", "->", "=>", "="].into_iter().find(|mark| rest.starts_with(mark))?;
    let values = &rest[mark.len()..];
    // In `0 +1 +2` the plus is a sign, and `12:30` is a time.
    let is_joined = values.starts_with(|c: char| c.is_ascii_digit());
    // `G(20) =` has one value, and `Out[3]=` is a prompt before a list.
    if call.is_some() && words(values).nth(1).is_some() {
        return None;
    }
    let is_label = !(is_joined && (mark == "+" || values.contains(':')))
        && words(values).next().is_some_and(is_numeric);
    is_label.then_some((heap.parse().ok()?, mark, values))
}

/// The place of the first labelled row in `lines`, and the number of the first column. `None` for
/// another shape.
pub fn find(lines: &[Line]) -> Result<Option<(usize, u64)>> {
    let Some(start) = lines.iter().position(|line| label(&to_ascii(line.text)).is_some()) else {
        return Ok(None);
    };
    let mut first_column = 0;
    for line in &lines[..start] {
        let columns = lists::tail(&line.text.replace('|', " "));
        let is_ruler = columns.first().is_some_and(|&first| first <= 1) && counts_up(&columns);
        if is_ruler && (columns.len() > 1 || !is_heading(line.text)) {
            first_column = columns[0];
        } else if !is_heading(line.text) {
            return Ok(None);
        }
    }
    let text = to_ascii(lines[start].text);
    match label(&text) {
        Some((_, mark, _)) if first_column > 0 && mark != "+" => Err(lines[start].error(
            "the columns count from 1, so this label may be the first heap or the one before",
        )),
        Some((1.., ":", values)) if start + 1 == lines.len() && words(values).count() > 1 => {
            Err(lines[start].error("this label may be the first heap, or a name; delete it"))
        }
        _ => Ok(Some((start, first_column))),
    }
}

pub(super) fn read(
    mut input: Input,
    first_line: usize,
    first_column: u64,
    found: &mut Found,
) -> Result<()> {
    let mut has_ended = false;
    input.each_line(first_line, |line| {
        let text = to_ascii(line.text);
        // Rules may part the rows.
        if !text.contains(char::is_alphanumeric) {
            return Ok(());
        }
        let Some((heap, _, values)) = label(&text) else {
            invalid!("this row should start with its first heap, as the others do")
        };
        found.expect(heap.saturating_add(first_column))?;
        add_values(values, &mut has_ended, found)
    })
}
