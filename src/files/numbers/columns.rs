//! A table under a header: which column holds the items, and which their indices.

use super::collector::{Collector, Meaning};
use super::tokens::{counts_up, is_number};
use crate::base::error::{Error, Result, Setting, invalid};
use crate::base::number::parse_heap;
use crate::base::show::excerpt;
use crate::files::text::{Header, Input, Line, OPENING, Reading, is_rule};

/// The likelier names come first.
pub const INDEX_NAMES: [&str; 9] =
    ["heap", "heaps", "heap size", "heap_size", "n", "size", "pile", "position", "index"];
const MOVE_NAMES: [&str; 7] = ["move", "moves", "take", "amount", "value", "a(n)", "s"];
#[rustfmt::skip]
const VALUE_NAMES: [&str; 16] = [
    "value", "values", "g", "g(n)", "g(x)", "a(n)", "sg", "sg(n)", "sg(x)", "nimber", "nim value",
    "nim-value", "grundy", "grundy value", "grundy_value", "grundy number",
];

fn item_names(meaning: Meaning) -> &'static [&'static str] {
    match meaning {
        Meaning::Values => &VALUE_NAMES,
        Meaning::Moves => &MOVE_NAMES,
    }
}

/// The header among the titles, which end at `body`.
pub fn find_header(
    lines: &[Line],
    body: usize,
    meaning: Meaning,
    reading: &Reading,
) -> Option<Header> {
    let chosen = reading.column.as_deref().map(Header::name);
    let has_number = |names: &[String]| names.iter().any(|name| is_number(name));
    // Between spaces, "Grundy numbers" and "Allowed moves" are titles.
    let has_cells = |header: &Header| {
        let is_quoted = lines[header.place].text.starts_with('"');
        header.width() > 1 && (header.separator != b' ' || is_quoted || header.has_row_numbers())
    };
    let is_known = |header: &Header| {
        let has_items = !header.named(item_names(meaning)).is_empty();
        // `heap` alone is a table that has lost its values.
        let is_sure = chosen.as_ref().is_some_and(|name| header.names.contains(name))
            || has_items && !header.named(&INDEX_NAMES).is_empty()
            || header.names == ["heap"];
        match (has_cells(header), header.fits()) {
            (true, true) => is_sure || has_items,
            (false, false) => false,
            _ => is_sure,
        }
    };
    // Other names count right above the numbers.
    let is_above_numbers = |header: &Header| {
        let mut between = lines.iter().take(body).skip(header.place + 1);
        // A line of a wrapped list ends with a comma.
        let is_filled =
            |row: &Vec<String>| row.get(header.width() - 1).is_some_and(|cell| !cell.is_empty());
        let is_list = lines.get(body).is_some_and(|line| line.text.starts_with(OPENING));
        has_cells(header)
            && header.fits()
            && is_filled(&header.sample[0])
            && !is_list
            && between.all(|line| is_rule(line.text))
    };
    let are_names = |names: &[String]| Header::are_places(names) || !has_number(names);
    let mut headers: Vec<Header> = Header::candidates(lines, body + 1, are_names).collect();
    headers.retain(|header| {
        if has_number(&header.names) { header.has_row_numbers() } else { header.place < body }
    });
    let found = headers.iter().position(is_known).or(headers.iter().position(is_above_numbers));
    found.map(|place| headers.swap_remove(place))
}

/// Reads the rows under `header`, which stands on `line`.
pub fn read(
    input: Input,
    header: &Header,
    line: Line,
    reading: &Reading,
    items: &mut Collector,
) -> Result<()> {
    let named_index = INDEX_NAMES.iter().find_map(|name| header.named(&[name]).first().copied());
    let column =
        item_column(header, named_index, items.meaning, reading).map_err(|e| line.locate(e))?;
    let index = match (items.meaning, named_index) {
        (Meaning::Moves, _) => None,
        (_, Some(index)) if index != column => Some(index),
        _ => unnamed_index(header, column).map_err(|error| line.locate(error))?,
    };
    let mut rows = header.rows(input)?;
    let mut are_quoted = false;
    while let Some(row) = rows.next_row()? {
        if row.follows_empty_row && index.is_none() {
            items.note_empty_row();
        }
        are_quoted = row.line.raw.starts_with('"');
        let expected = index.map_or(Ok(()), |index| items.expect(parse_heap(row.cell(index))?));
        expected.and_then(|()| items.push(row.cell(column))).map_err(|e| row.line.locate(e))?;
    }
    if index != Some(0) || !header.has_row_numbers() {
        return Ok(());
    }
    // R numbers rows from 1, in quotes. An index of pandas starts at 0, unless it was made to hold
    // the heaps. Heap 0 has the value 0.
    let starts_with_zero = header.numbers(column).is_some_and(|values| values.first() == Some(&0));
    match (items.first_index, are_quoted) {
        _ if reading.offset.is_some() => items.first_index = None,
        (None | Some(0), _) | (Some(1), true) => items.first_index = None,
        (Some(index), false) if index > 1 || !starts_with_zero => {}
        _ => {
            return Err(
                line.needs(Setting::Offset, "the first column may be heaps, or row numbers")
            );
        }
    }
    Ok(())
}

fn counts(header: &Header, column: usize) -> bool {
    header.numbers(column).is_some_and(|numbers| counts_up(&numbers))
}

fn item_column(
    header: &Header,
    index: Option<usize>,
    meaning: Meaning,
    reading: &Reading,
) -> Result<usize> {
    if let Some(column) = &reading.column {
        let &[place] = &header.named(&[&Header::name(column)])[..] else {
            let (column, listed) = (excerpt(column), header.listed());
            invalid!("there should be one column named '{column}', and the columns are: {listed}")
        };
        return Ok(place);
    }
    let mut others = header.columns();
    others.retain(|&place| {
        Some(place) != index || meaning == Meaning::Moves && !counts(header, place)
    });
    match (&others[..], &header.named(item_names(meaning))[..], meaning) {
        (_, &[only], _) | (&[only], ..) => Ok(only),
        ([], ..) => invalid!("the table has no column of values or moves"),
        (&[first, second], [], _)
            if index.is_none() && header.sample.len() > 1 && counts(header, first) =>
        {
            Ok(second)
        }
        (.., Meaning::Moves) => {
            invalid!("any of the columns {} may hold the moves; name it `move`", header.listed())
        }
        _ => {
            let problem = format!("any of these may be the values: {}", header.listed());
            Err(Error::needs(Setting::Column, problem))
        }
    }
}

/// The column of the heaps or of row numbers, where no name says which it is.
fn unnamed_index(header: &Header, values: usize) -> Result<Option<usize>> {
    let mut others = header.columns();
    others.retain(|&place| place != values);
    let counting: Vec<usize> = others.iter().copied().filter(|&at| counts(header, at)).collect();
    let has_number = |&place: &usize| {
        header.sample.iter().any(|row| row.get(place).is_some_and(|c| is_number(c)))
    };
    match counting[..] {
        [only] => Ok(Some(only)),
        [] if !others.iter().any(has_number) => Ok(header.has_row_numbers().then_some(0)),
        _ => invalid!("it is not plain which column holds the heaps; name it `heap`"),
    }
}
