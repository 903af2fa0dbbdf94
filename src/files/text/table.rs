//! The rows of a table, from one `csv::Reader`.

use std::io::{self, Read};

use super::input::Input;
use super::line::{CLOSING, OPENING, TextLine, without_comment};
use crate::base::error::{Error, Result, invalid};

/// A quoted cell may run over this many lines. Beyond that, its closing quote was forgotten.
const MOST_LINES_PER_ROW: usize = 100;
/// What a row takes in memory for each of its bytes, if it is all separators.
const MEMORY_PER_BYTE: u64 = 32;

pub struct TableRows {
    reader: csv::Reader<Feed>,
    record: csv::StringRecord,
}

pub struct TableRow<'a> {
    /// Its first line, with the whole row as the `raw` text.
    pub line: TextLine<'a>,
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

    /// The same without a comment, which may follow the last cell unless that is in quotes.
    #[inline]
    pub fn uncommented(&self, place: usize) -> &'a str {
        let is_bare_end = place + 1 == self.cells.len() && !self.line.raw.ends_with("\"\n");
        if is_bare_end { without_comment(self.cell(place)) } else { self.cell(place) }
    }
}

impl TableRows {
    /// Takes the rest of `input` as rows.
    pub(super) fn new(input: Input, separator: u8, width: Option<usize>) -> Self {
        let row = String::new();
        let feed =
            Feed { input, separator, width, row, given: 0, first_line: 0, is_after_gap: false };
        let mut builder = csv::ReaderBuilder::new();
        builder.has_headers(false).flexible(true).delimiter(separator);
        Self { reader: builder.from_reader(feed), record: Default::default() }
    }

    pub fn input(&self) -> &Input {
        &self.reader.get_ref().input
    }

    /// The next row that is not blank.
    pub fn next_row(&mut self) -> Result<Option<TableRow<'_>>> {
        let feed = self.reader.get_mut();
        feed.row.clear();
        (feed.given, feed.is_after_gap) = (0, false);
        match self.reader.read_record(&mut self.record).map_err(csv::Error::into_kind) {
            Ok(true) => {}
            Ok(false) => return Ok(None),
            Err(csv::ErrorKind::Io(error)) => return Err(self.input().unwrap_error(error)),
            Err(_) => return Err(self.input().last_line().error("this row is not CSV")),
        }
        let feed = self.reader.get_ref();
        let line = TextLine { raw: &feed.row, ..feed.input.line(feed.first_line) };
        let cells =
            self.tidy_cells(&feed.row, feed.separator).map_err(|error| line.locate(error))?;
        let (len, width) = (cells.len(), feed.width.unwrap_or(cells.len()));
        // Between spaces an empty cell leaves no trace, and the others shift.
        let is_first_alone = len == 1 && !feed.row.starts_with(' ');
        let is_short = feed.separator == b' ' && len < width && !is_first_alone;
        if is_short || cells.iter().skip(width).any(|cell| !cell.is_empty()) {
            return Err(line.error(format!("the header has {width} columns, and this row {len}")));
        }
        Ok(Some(TableRow { line, cells, follows_empty_row: feed.is_after_gap }))
    }

    /// The reader does not say which cells were in quotes, and passes over slips in quoting, so
    /// each cell is looked up in the `row` that it was read from.
    fn tidy_cells<'a>(&'a self, row: &'a str, separator: u8) -> Result<Vec<&'a str>> {
        let (mut cells, mut rest) = (Vec::with_capacity(self.record.len()), row);
        // Where a name like `(0, 1)` has begun, among the cells and in the row, and its depth.
        let mut group: Option<(usize, &str, usize)> = None;
        for cell in &self.record {
            let quoted =
                rest.starts_with('"').then(|| format!("\"{}\"", cell.replace('"', "\"\"")));
            let Some(after) = rest.strip_prefix(quoted.as_deref().unwrap_or(cell)) else {
                invalid!("text follows a closing quote; inside quotes, write \"\"")
            };
            // Brackets alone, as in `((`, are a board.
            let is_text = |c: char| !OPENING.contains(&c) && !CLOSING.contains(&c);
            if cell.trim().starts_with(OPENING) && cell.trim().contains(is_text) {
                group.get_or_insert((cells.len(), rest, 0));
            }
            rest = after.get(1..).unwrap_or("");
            // After a space, as in `a, "b"`, the reader leaves the quotes on.
            match (cell.trim(), cell.trim().strip_prefix('"').map(|rest| rest.split_once('"'))) {
                _ if quoted.is_some() => cells.push(cell),
                ("", _) if separator == b' ' => {}
                (cell, None) | (_, Some(Some((cell, "")))) => cells.push(cell),
                _ => invalid!("a quote follows a space; delete the space"),
            }
            if let Some((place, start, depth)) =
                group.take().filter(|_| !cell.contains('"') && quoted.is_none())
            {
                let opened = depth + cell.matches(OPENING).count();
                match opened.saturating_sub(cell.matches(CLOSING).count()) {
                    0 => _ = cells.splice(place.., [start[..start.len() - after.len()].trim()]),
                    depth => group = Some((place, start, depth)),
                }
            }
        }
        // A Markdown row starts with a bar.
        if separator == b'|' && row.trim_start().starts_with('|') {
            cells.remove(0);
        }
        Ok(cells)
    }
}

/// Gives the reader a line at a time, so that it holds one row, and no comment or blank line.
struct Feed {
    input: Input,
    separator: u8,
    /// That of the header, if there is one.
    width: Option<usize>,
    /// The lines so far, of which the reader has been `given` this many bytes.
    row: String,
    given: usize,
    first_line: usize,
    is_after_gap: bool,
}

impl Feed {
    fn add_line(&mut self) -> Result<()> {
        // The reader asks for more of a row only within quotes.
        let is_open = !self.row.is_empty();
        let has_room = !is_open || self.input.number < self.first_line + MOST_LINES_PER_ROW;
        while let Some(line) = self.input.next_line()?.filter(|_| has_room) {
            if !is_open && line.is_blank() {
                if self.width.is_some_and(|width| may_be_row(line.raw, self.separator, width)) {
                    let problem =
                        "this # may start a comment, or a cell; add a space, or quote the cell";
                    return Err(line.error(problem));
                }
                self.is_after_gap |= !line.text.is_empty();
                continue;
            } else if !is_open {
                self.first_line = line.number;
            }
            let text = if is_open { line.raw } else { line.cells_text(self.separator) };
            self.row.extend([text.trim_end_matches(' '), "\n"]);
            let bytes = self.row.len() as u64 * MEMORY_PER_BYTE;
            return self.input.budget.check_scratch(bytes, "a row");
        }
        let unclosed = || self.input.line(self.first_line).error("a quote is not closed");
        if is_open { Err(unclosed()) } else { Ok(()) }
    }
}

/// Whether a comment like `#1,#2` has the cells of a row, which may leave out its last ones.
fn may_be_row(comment: &str, separator: u8, width: usize) -> bool {
    let (comment, separator) = (comment.trim_start(), char::from(separator));
    let unquoted: String = without_comment(comment).split('"').step_by(2).collect();
    let filled = unquoted.split(separator).filter(|cell| !cell.trim().is_empty()).count();
    let is_close = comment.starts_with('#') && !comment.starts_with("# ");
    // A separator in brackets may part no cells.
    is_close
        && unquoted.trim_end_matches(' ').contains(separator)
        && (filled <= width || comment.contains(OPENING))
}

impl Read for Feed {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.given == self.row.len() {
            self.add_line().map_err(io::Error::other::<Error>)?;
        }
        let len = (&self.row.as_bytes()[self.given..]).read(buffer)?;
        self.given += len;
        Ok(len)
    }
}
