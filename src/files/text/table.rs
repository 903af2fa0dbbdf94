//! The rows of a table, from one `csv::Reader`.

use std::io::{self, Read};

use super::input::Input;
use super::line::{Line, is_rule};
use crate::base::error::{Error, Result, invalid};

/// A quoted cell may run over this many lines. Beyond that, its closing quote was forgotten.
const MOST_LINES_PER_ROW: usize = 100;
/// What a row takes in memory for each of its bytes, if it is all separators.
const MEMORY_PER_BYTE: u64 = 32;

pub struct TableRows {
    reader: csv::Reader<Feed>,
    record: csv::StringRecord,
    separator: u8,
    /// That of the header, if there is one.
    width: Option<usize>,
}

pub struct TableRow<'a> {
    /// Its first line, with the whole row as the `raw` text.
    pub line: Line<'a>,
    /// What stood in quotes is as it was, and the rest has lost the spaces around it.
    pub cells: Vec<&'a str>,
    /// Whether a row of empty cells stands above it.
    pub follows_empty_row: bool,
}

impl<'a> TableRow<'a> {
    /// A row may leave out the empty cells that end it.
    #[inline]
    pub fn cell(&self, place: usize) -> &'a str {
        self.cells.get(place).copied().unwrap_or("")
    }
}

impl TableRows {
    /// Takes the rest of `input` as rows.
    pub(super) fn new(input: Input, separator: u8, width: Option<usize>) -> Self {
        let feed = Feed { input, row: RowText::default(), keeps_comments: false };
        let mut builder = csv::ReaderBuilder::new();
        let reader =
            builder.has_headers(false).flexible(true).delimiter(separator).from_reader(feed);
        Self { reader, record: csv::StringRecord::new(), separator, width }
    }

    /// Takes a `#` within a row as part of its cell.
    pub fn keeping_comments(mut self) -> Self {
        self.reader.get_mut().keeps_comments = true;
        self
    }

    pub fn input(&self) -> &Input {
        &self.reader.get_ref().input
    }

    /// The next row that is not blank.
    pub fn next_row(&mut self) -> Result<Option<TableRow<'_>>> {
        let row = &mut self.reader.get_mut().row;
        row.text.clear();
        (row.given, row.follows_empty_row) = (0, false);
        match self.reader.read_record(&mut self.record).map_err(csv::Error::into_kind) {
            Ok(true) => {}
            Ok(false) => return Ok(None),
            Err(csv::ErrorKind::Io(error)) => return Err(self.input().unwrap_error(error)),
            Err(_) => return Err(self.input().last_line().error("this row is not CSV")),
        }
        let Feed { input, row, .. } = self.reader.get_ref();
        let line = Line { raw: &row.text, ..input.line(row.first_line) };
        let cells =
            tidy_cells(&self.record, &row.text, self.separator).map_err(|e| line.locate(e))?;
        let (len, width) = (cells.len(), self.width.unwrap_or(cells.len()));
        // Between spaces an empty cell leaves no trace, and the others shift.
        if self.separator == b' ' && len < width || cells.iter().skip(width).any(|c| !c.is_empty())
        {
            return Err(line.error(format!("the header has {width} columns, and this row {len}")));
        }
        Ok(Some(TableRow { line, cells, follows_empty_row: row.follows_empty_row }))
    }
}

/// The cells of a `record` that was read from `text`. The reader does not say which were in quotes,
/// and passes over slips in quoting, so each is looked up in the text.
fn tidy_cells<'a>(
    record: &'a csv::StringRecord,
    text: &str,
    separator: u8,
) -> Result<Vec<&'a str>> {
    let mut cells = Vec::with_capacity(record.len());
    let mut rest = text;
    for cell in record {
        let mut len = cell.len();
        if rest.starts_with('"') {
            let quotes = cell.matches('"').count();
            len += 2 + quotes;
            let written = rest.get(..len).unwrap_or("").trim_end();
            if !written.ends_with('"') || written.matches('"').count() != 2 + 2 * quotes {
                invalid!("text follows a closing quote; inside quotes, write \"\"");
            }
            // The reader adds the spaces after a closing quote to the cell.
            cells.push(cell.get(..cell.len() + written.len() - len).unwrap_or(cell));
        } else {
            // After a space, as in `a, "b"`, the reader leaves the quotes on.
            match (cell.trim(), cell.trim().strip_prefix('"').map(|rest| rest.split_once('"'))) {
                ("", _) if separator == b' ' => {}
                (cell, None) | (_, Some(Some((cell, "")))) => cells.push(cell),
                _ => invalid!("a quote follows a space; delete the space"),
            }
        }
        rest = rest.get(len + 1..).unwrap_or("");
    }
    // A Markdown row starts with a bar.
    if separator == b'|' && text.trim_start().starts_with('|') {
        cells.remove(0);
    }
    Ok(cells)
}

/// Gives the reader a line at a time, so that it holds one row, and no comment or blank line.
struct Feed {
    input: Input,
    row: RowText,
    keeps_comments: bool,
}

#[derive(Default)]
struct RowText {
    /// The lines so far, of which the reader has been `given` this many bytes.
    text: String,
    given: usize,
    first_line: usize,
    follows_empty_row: bool,
}

impl Feed {
    fn add_line(&mut self) -> Result<()> {
        let row = &mut self.row;
        // The reader asks for more of a row only within quotes.
        let is_open = !row.text.is_empty();
        let has_room = !is_open || self.input.place().number < row.first_line + MOST_LINES_PER_ROW;
        while let Some(line) = self.input.next_line()?.filter(|_| has_room) {
            if is_open {
                row.text += line.raw;
            } else if line.is_blank() || line.text.starts_with('|') && is_rule(line.text) {
                row.follows_empty_row |= !line.text.is_empty();
                continue;
            } else {
                row.first_line = line.number;
                row.text += if self.keeps_comments { line.raw } else { line.uncommented() };
            }
            row.text.push('\n');
            return self
                .input
                .budget
                .check_scratch(row.text.len() as u64 * MEMORY_PER_BYTE, "a row");
        }
        let unclosed = || self.input.line(row.first_line).error("a quote is not closed");
        if is_open { Err(unclosed()) } else { Ok(()) }
    }
}

impl Read for Feed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.row.given == self.row.text.len() {
            self.add_line().map_err(io::Error::other::<Error>)?;
        }
        let len = (&self.row.text.as_bytes()[self.row.given..]).read(buffer)?;
        self.row.given += len;
        Ok(len)
    }
}
