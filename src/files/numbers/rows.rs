//! Lines that start with an index: `20 1`, `G(20) = 1` or `20 | 1 4 6`.

use std::borrow::Cow;

use super::collector::{Collector, Meaning};
use super::tokens::{ListToken, counts_up, has_thousands, numbers, tokens, words};
use crate::base::error::{Result, invalid};
use crate::base::number::{parse_heap, to_ascii};
use crate::files::text::{Input, Line, OPENING, is_rule, regex};

#[derive(Clone, Copy)]
pub enum RowStyle {
    /// An index and an item, as in a b-file.
    Plain,
    /// A mark follows the index. The first item's index is that plus `first_column`.
    Marked { first_column: u64 },
}

impl RowStyle {
    /// Whether such rows may be those of a table with this separator.
    pub fn may_have(self, separator: u8) -> bool {
        matches!(self, Self::Plain) || separator == b'|'
    }
}

/// The text of `line` in ASCII, without the commands of a LaTeX `tabular`.
#[inline]
fn bare(line: Line<'_>) -> Cow<'_, str> {
    if !line.text.contains('\\') {
        return to_ascii(line.text);
    }
    let commands = regex!(r"\\textbf\{(\d+)\}|\\\\|\\hline|\\end\{\w+\}");
    commands.replace_all(&to_ascii(line.text), "$1").trim().to_string().into()
}

/// The index and the item on a line like `20 1`.
#[inline]
fn plain_row(text: &str) -> Option<(&str, &str)> {
    let mut cells = tokens(text)
        .filter(|token| !matches!(token, ListToken::Separator(_) | ListToken::Word("")));
    match (cells.next()?, cells.next()?, cells.next()) {
        (ListToken::Word(index), ListToken::Word(item), None) => Some((index, item)),
        _ => None,
    }
}

/// The index, the mark after it, and the items.
fn marked_row(text: &str) -> Option<(u64, &str, &str)> {
    let of_many = regex!(r"^\|?\s*(\d+)(\+\s|\s*[|&:])");
    let of_one = regex!(r"^(?:[A-Za-z]*[(\[])?(\d+)([)\]]\s*[=:]?|\.\s|\s*(?:->|=>|=))");
    let (label, most_items) = (of_many.captures(text).map(|label| (label, usize::MAX)))
        .or_else(|| Some((of_one.captures(text)?, 1)))?;
    let mark = label.get(2)?;
    let items = &text[mark.end()..];
    ((1..=most_items).contains(&words(items).take(2).count()) && !items.contains(OPENING))
        .then_some((label[1].parse().ok()?, mark.as_str().trim(), items))
}

/// The first of the numbers that count the columns of a grid, as in `n | 0 1 2`.
fn ruler(text: &str, is_title: bool) -> Option<u64> {
    let columns = numbers(&text[text.find(|c: char| c.is_ascii_digit())?..])?;
    // A title may end with one number.
    let is_ruler = counts_up(&columns) && (columns.len() > 1 || !is_title);
    columns.first().copied().filter(|&first| first <= 1 && is_ruler)
}

/// The style of the rows, the number of titles above them, and the place of the first row. `body`
/// is the first of `lines` that is no title.
pub fn find(
    lines: &[Line],
    body: usize,
    meaning: Meaning,
) -> Result<Option<(RowStyle, usize, usize)>> {
    // A ruler and a rule may stand between the titles and the rows.
    let texts: Vec<Cow<str>> = lines.iter().take(body + 4).map(|&line| bare(line)).collect();
    let mark_at = |place: usize| Some(marked_row(texts.get(place)?)?.1);
    if let Some((start, mark)) = (0..body + 3).find_map(|place| Some((place, mark_at(place)?))) {
        let above = texts[..start].iter().rposition(|text| !text.is_empty() && !is_rule(text));
        let ruler = above.and_then(|place| Some((place, ruler(&texts[place], place < body)?)));
        let (titles, first_column) = ruler.unwrap_or((start, 0));
        // One line, such as `5: 1 2` or `[1] 5`, is likelier a list.
        let is_sure =
            ruler.is_some() || mark == "+" || start < body || mark_at(start + 1).is_some();
        // Among moves, `1:3` may be a range.
        let is_sure =
            is_sure && (meaning == Meaning::Values || mark != ":" || texts[start].contains(": "));
        if titles <= body && first_column > 0 && mark != "+" {
            let problem =
                "the columns count from 1, so this may be the first heap or the one before";
            return Err(lines[start].error(problem));
        } else if titles <= body && is_sure {
            return Ok(Some((RowStyle::Marked { first_column }, titles, start)));
        }
    }
    let index_of = |&line: &Line| parse_heap(plain_row(&bare(line))?.0).ok();
    let indices: Vec<u64> = lines[body..].iter().take(3).map_while(index_of).collect();
    let are_rows = match meaning {
        Meaning::Values => indices.len() >= 2,
        // Fewer lines, and lines that do not count, may be a list.
        Meaning::Moves => {
            indices.len() == 3
                && counts_up(&indices[..2])
                && !lines[body..].iter().all(|row| has_thousands(row.content()))
        }
    };
    Ok(are_rows.then_some((RowStyle::Plain, body, body)))
}

pub fn read(mut input: Input, style: RowStyle, items: &mut Collector) -> Result<()> {
    let mut is_in_tabular = false;
    input.each_line(|line| {
        is_in_tabular =
            line.text.ends_with(r"\\") || is_in_tabular && !line.text.contains(r"\end{");
        if line.is_blank() { Ok(()) } else { add_row(&bare(line), style, items) }
    })?;
    if is_in_tabular {
        return Err(input
            .last_line()
            .error("the tabular has no end, so the file may be cut short"));
    }
    Ok(())
}

#[inline]
fn add_row(text: &str, style: RowStyle, items: &mut Collector) -> Result<()> {
    match style {
        RowStyle::Plain => {
            let Some((index, item)) = plain_row(text) else {
                invalid!("two numbers should stand here, as on the other lines")
            };
            items.expect(parse_heap(index)?)?;
            items.push(item)
        }
        RowStyle::Marked { .. } if text.is_empty() || is_rule(text) => Ok(()),
        RowStyle::Marked { first_column } => {
            let Some((index, _, row)) = marked_row(text) else {
                invalid!("this row should have a label and numbers, as the others do")
            };
            items.expect(index.saturating_add(first_column))?;
            items.push_row(row)
        }
    }
}
