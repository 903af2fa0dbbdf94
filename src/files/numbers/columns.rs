//! A table under a header: which column holds the items, and which their indices.

use super::collector::{Collector, Meaning};
use super::tokens::{counts_up, is_number, words};
use crate::base::error::{Error, Result, Setting, invalid};
use crate::base::number::parse_heap;
use crate::files::text::{
    Input, OPENING, Reading, TableHeader, TextLine, is_rule, without_close_comment,
};

/// The likelier names come first.
pub const INDEX_NAMES: [&str; 9] =
    ["heap", "heaps", "heap size", "heap_size", "n", "size", "pile", "position", "index"];
const MOVE_NAMES: [&str; 7] = ["move", "moves", "take", "amount", "value", "a(n)", "s"];
#[rustfmt::skip]
const VALUE_NAMES: [&str; 16] = [
    "value", "values", "g", "g(n)", "g(x)", "a(n)", "sg", "sg(n)", "sg(x)", "nimber", "nim value",
    "nim-value", "grundy", "grundy value", "grundy_value", "grundy number",
];

fn named_items(header: &TableHeader, meaning: Meaning) -> Vec<usize> {
    header.named(if meaning == Meaning::Values { &VALUE_NAMES } else { &MOVE_NAMES })
}

/// The header among the titles, which end at `body`. It has names that are known, or else stands
/// right above numbers that fit it.
pub fn find_header(
    lines: &[TextLine],
    body: usize,
    meaning: Meaning,
    reading: &Reading,
) -> Option<TableHeader> {
    TableHeader::candidates(lines, body + 1).find(|header| {
        let names = &header.names;
        // Beside its row numbers, pandas calls the columns `0` and `1`.
        let are_places = names.iter().skip(1).zip(0..).all(|(name, at)| name.parse() == Ok(at));
        let has_number = names.iter().any(|name| words(name).next().is_some_and(is_number));
        if (has_number || header.place == body) && !(are_places && header.has_row_numbers()) {
            return false;
        }
        let has_items = !named_items(header, meaning).is_empty();
        let is_chosen = reading.column.as_ref().is_some_and(|name| header.column(name).is_ok());
        let is_sure = is_chosen || has_items && !header.named(&INDEX_NAMES).is_empty();
        // A line of a list may start with a bracket, and end with a comma.
        let is_full = header.cells(names.len().saturating_sub(1)).next() != Some("");
        let is_above_numbers = lines[..body].iter().skip(header.place + 1).all(|l| is_rule(l.text))
            && lines.get(body).is_some_and(|line| !line.text.starts_with(OPENING) && is_full);
        match (header.has_cells && names.len() > 1, header.fits()) {
            (true, true) => is_sure || has_items || is_above_numbers,
            (false, false) => false,
            // `heap` alone is a table that has lost its values.
            _ => is_sure || names == &["heap"],
        }
    })
}

/// The place of a title like `move weight` or `Move list`. As a header it would put the items in
/// the first of two columns, where the indices otherwise are.
pub fn find_doubtful_header(lines: &[TextLine], body: usize, meaning: Meaning) -> Option<usize> {
    let is_doubtful = |header: &TableHeader| {
        // "Grundy numbers" is one name.
        matches!(&header.names[..], [first, _] if first != "grundy" && first != "sg")
            && named_items(header, meaning) == [0]
            && header.fits()
            && header.cells(0).next().is_some_and(is_number)
    };
    TableHeader::candidates(lines, body).find(is_doubtful).map(|header| header.place)
}

/// Reads the rows under `header`, which stands on `line`.
pub fn read(
    input: Input,
    header: &TableHeader,
    line: TextLine,
    reading: &Reading,
    items: &mut Collector,
) -> Result<()> {
    let column = match &reading.column {
        Some(name) => header.column(name)?,
        None => item_column(header, items.meaning).map_err(|error| line.locate(error))?,
    };
    let index = match items.meaning {
        Meaning::Values => heap_column(header, column).map_err(|error| line.locate(error))?,
        Meaning::Moves => None,
    };
    let mut rows = header.rows(input)?;
    let mut are_quoted = false;
    while let Some(row) = rows.next_row()? {
        if row.follows_empty_row && index.is_none() {
            items.note_empty_row();
        }
        are_quoted = row.line.raw.starts_with('"');
        let cell = |place| without_close_comment(row.uncommented(place));
        let expected = index.map_or(Ok(()), |at| items.expect(parse_heap(cell(at))?));
        let pushed = expected.and_then(|()| items.push(cell(column)));
        pushed.map_err(|error| row.line.locate(error))?;
    }
    // pandas numbers its rows from 0, and R from 1 in quotes. Other numbers may be heaps.
    if index == Some(0) && header.has_row_numbers() {
        let first = items.first_index.take().unwrap_or(0);
        if first != 0 && (first, are_quoted) != (1, true) && reading.offset.is_none() {
            let problem = "the first column may be heaps, or row numbers";
            return Err(line.needs(Setting::Offset, problem));
        }
    }
    Ok(())
}

fn counts(header: &TableHeader, column: usize) -> bool {
    header.numbers(column).is_some_and(|numbers| counts_up(&numbers))
}

/// The one with a known name, or the only one beside the indices.
fn item_column(header: &TableHeader, meaning: Meaning) -> Result<usize> {
    let mut others = header.columns();
    let index = header.named(&INDEX_NAMES).first().copied().or_else(|| {
        let is_index = others.len() == 2 && header.sample.len() > 1 && counts(header, others[0]);
        is_index.then(|| others[0])
    });
    others.retain(|&at| Some(at) != index || meaning == Meaning::Moves && !counts(header, at));
    match (&named_items(header, meaning)[..], &others[..]) {
        (&[only], _) | (_, &[only]) => Ok(only),
        (_, []) => invalid!("the table has no column of values or moves"),
        _ if meaning == Meaning::Moves => {
            invalid!("any of the columns {} may hold the moves; name it `move`", header.listed())
        }
        _ => {
            let problem = format!("any of these may be the values: {}", header.listed());
            Err(Error::needs(Setting::Column, problem))
        }
    }
}

/// The one with a known name, or the only one that counts up, or the row numbers.
fn heap_column(header: &TableHeader, values: usize) -> Result<Option<usize>> {
    let named = header.named(&INDEX_NAMES).into_iter().find(|&place| place != values);
    let mut others = header.columns();
    others.retain(|&place| place != values && header.cells(place).any(is_number));
    let counting: Vec<usize> = others.iter().copied().filter(|&at| counts(header, at)).collect();
    // pandas may have added `index` beside the heaps.
    let named = named.filter(|&place| header.names[place] != "index" || counting.len() < 2);
    match (named, &counting[..]) {
        (Some(place), _) | (None, &[place]) => Ok(Some(place)),
        _ if others.is_empty() => Ok(header.has_row_numbers().then_some(0)),
        _ => invalid!("it is not plain which column holds the heaps; name it `heap`"),
    }
}
