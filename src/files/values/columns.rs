//! Tables with a row for each heap: which column holds what.

use super::Found;
use crate::base::error::{Error, Result, Setting, invalid};
use crate::base::number::parse_heap;
use crate::base::show::excerpt;
use crate::files::text::{Header, Input, Line, Reading, Splitter};

/// Columns that a message names.
const MOST_LISTED: usize = 20;
/// The likelier names come first.
const HEAP_NAMES: [&str; 9] =
    ["heap", "heaps", "heap size", "heap_size", "n", "size", "pile", "position", "index"];
const VALUE_NAMES: [&str; 14] = [
    "value",
    "values",
    "g(n)",
    "a(n)",
    "sg(n)",
    "g",
    "sg",
    "nimber",
    "grundy",
    "grundy value",
    "grundy_value",
    "grundy number",
    "nim value",
    "nim-value",
];

pub enum Columns {
    /// A heap and its value, and no more.
    Plain,
    Named {
        header: Header,
        index: Index,
        value: usize,
        /// Whether the caller named the column of the values.
        is_chosen: bool,
    },
}

#[derive(Clone, Copy)]
pub enum Index {
    None,
    /// The first column, which must count up, but says nothing of the first heap.
    RowNumbers,
    Heaps(usize),
}

/// Whether these are beyond doubt the names of columns.
pub fn are_known(names: &[String], reading: &Reading) -> bool {
    let has = |known: &[&str]| names.iter().any(|name| known.contains(&name.as_str()));
    let is_chosen = reading.column.as_deref().is_some_and(|column| has(&[&Header::name(column)]));
    is_chosen || has(&HEAP_NAMES) && has(&VALUE_NAMES)
}

impl Columns {
    /// The columns under `header`, whose `first_row` errors name. `None` if it says no more than a
    /// title does.
    pub fn named_by(header: Header, first_row: Line, reading: &Reading) -> Result<Option<Self>> {
        let heap = HEAP_NAMES.iter().find_map(|name| header.named(&[name]).first().copied());
        if header.names.len() == 1 && heap.is_none() && !are_known(&header.names, reading) {
            return Ok(None);
        }
        let value =
            value_column(&header, heap, reading).map_err(|error| first_row.locate(error))?;
        let index = match heap.filter(|&heap| heap != value) {
            Some(heap) => Index::Heaps(heap),
            None => unnamed_index(&header, value, first_row, reading)
                .map_err(|error| first_row.locate(error))?,
        };
        Ok(Some(Self::Named { header, index, value, is_chosen: reading.column.is_some() }))
    }

    pub(super) fn read(
        &self,
        mut input: Input,
        first_line: usize,
        found: &mut Found,
    ) -> Result<()> {
        let mut splitter = Splitter::default();
        let mut has_gap = false;
        input.each_line(first_line, |line| {
            if line.is_blank() {
                has_gap |=
                    !line.text.is_empty() && matches!(self, Self::Named { index: Index::None, .. });
                return Ok(());
            }
            if has_gap {
                invalid!("an empty row stands above this one, so a value may be missing");
            }
            let (heap, value) = self.cells(&mut splitter, line)?;
            heap.map(|heap| found.expect(parse_heap(heap)?)).transpose()?;
            found.push_word(value)
        })?;
        if let Self::Named { index, is_chosen, .. } = *self {
            found.first_heap.take_if(|_| matches!(index, Index::RowNumbers));
            found.takes_column = is_chosen;
        }
        Ok(())
    }

    /// The heap and the value on `line`.
    fn cells<'a>(
        &self,
        splitter: &'a mut Splitter,
        line: Line<'a>,
    ) -> Result<(Option<&'a str>, &'a str)> {
        let Self::Named { header, index, value, .. } = self else {
            let &[heap, value] = &splitter.filled_cells(line)?[..] else {
                invalid!("a heap and its value should stand here, as on the other lines")
            };
            // A numbered list has `3)` or `[3]`.
            return Ok((Some(heap.trim_matches(['[', ']', '(', ')'])), value));
        };
        // Two columns cannot be mixed up, whatever separates them.
        if let (Index::Heaps(heap), 2) = (*index, header.names.len()) {
            let (first, second) = Self::Plain.cells(splitter, line)?;
            let cells = [first.unwrap_or(""), second];
            return Ok((Some(cells[heap]), cells[*value]));
        }
        let cells = header.cells(splitter, line)?;
        let heap = match *index {
            Index::None => None,
            Index::RowNumbers => Some(cells[0]),
            Index::Heaps(place) => Some(cells[place]),
        };
        Ok((heap, cells[*value]))
    }
}

fn value_column(header: &Header, heap: Option<usize>, reading: &Reading) -> Result<usize> {
    let columns = header.columns();
    let listed = || {
        let names = columns.iter().take(MOST_LISTED).map(|&place| excerpt(&header.names[place]));
        names
            .chain((columns.len() > MOST_LISTED).then(|| "...".into()))
            .collect::<Vec<_>>()
            .join(", ")
    };
    if let Some(column) = &reading.column {
        let &[place] = &header.named(&[&Header::name(column)])[..] else {
            invalid!(
                "there should be one column named '{}', and the columns are: {}",
                excerpt(column),
                listed()
            )
        };
        return Ok(place);
    }
    let others: Vec<usize> = columns.iter().copied().filter(|&place| Some(place) != heap).collect();
    match (&others[..], &header.named(&VALUE_NAMES)[..]) {
        ([], _) => invalid!("the table has heaps, and no column of values"),
        (&[only], _) => Ok(only),
        // Two words above a b-file may be a title, such as "Grundy numbers".
        (&[first, second], named)
            if heap.is_none() && (named.len() != 1 || header.separator == b' ') =>
        {
            Ok(if named == [first] && header.first_count(first).is_none() { first } else { second })
        }
        (_, &[named]) => Ok(named),
        _ => Err(Error::needs(
            Setting::Column,
            format!("any of these may be the values: {}", listed()),
        )),
    }
}

/// The index of a table in which no name says which column holds the heaps.
fn unnamed_index(
    header: &Header,
    value: usize,
    first_row: Line,
    reading: &Reading,
) -> Result<Index> {
    let is_numeric = |&place: &usize| place != value && header.numbers(place).is_some();
    let others: Vec<usize> = header.columns().into_iter().filter(|&place| place != value).collect();
    let counting: Vec<usize> =
        others.iter().copied().filter(|&place| header.first_count(place).is_some()).collect();
    match (&counting[..], others.first()) {
        (&[only], _) => Ok(Index::Heaps(only)),
        ([_, ..], _) => invalid!("several columns count up; name the one with the heaps `heap`"),
        // It does not count up, and reading it will name the line where it fails to.
        (_, Some(&first)) if first < value && (others.len() == 1 || is_numeric(&first)) => {
            Ok(Index::Heaps(first))
        }
        _ if header.has_row_numbers() => row_numbers(header, value, first_row, reading),
        _ if others.iter().any(is_numeric) => {
            invalid!("no column counts up; name the one with the heaps `heap`")
        }
        _ => Ok(Index::None),
    }
}

/// R numbers rows from 1, in quotes. An index of pandas starts at 0, unless it was made to hold the
/// heaps.
fn row_numbers(header: &Header, value: usize, first_row: Line, reading: &Reading) -> Result<Index> {
    let first = |place| header.numbers(place).and_then(|numbers| numbers.first().copied());
    let is_quoted = first_row.text.starts_with('"');
    match first(0) {
        _ if reading.offset.is_some() => Ok(Index::RowNumbers),
        Some(0) => Ok(Index::RowNumbers),
        Some(1) if is_quoted => Ok(Index::RowNumbers),
        // Heap 0 has the value 0.
        Some(index) if !is_quoted && (index > 1 || first(value) != Some(0)) => Ok(Index::Heaps(0)),
        _ => {
            Err(Error::needs(Setting::Offset, "the first column may be the heaps, or row numbers"))
        }
    }
}
