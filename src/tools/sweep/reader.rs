//! Reading the rows of a sweep's file.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::row::SweepRow;
use super::settings::Settings;
use super::summary::SweepSummary;
use crate::base::budget::Budget;
use crate::base::error::{At, Error, Result, invalid};
use crate::files::results::{find_header, restored_number};
use crate::files::text::{Input, TableHeader, TableRow, TableRows, column_name};

/// A merge holds this many bytes for each of its shards.
const BYTES_PER_READ: usize = 1 << 13;
/// The longest row that a sweep writes is read within this much memory.
const MEMORY_BYTES: u64 = 1 << 35;
const ROWS_PER_SCAN: usize = 1 << 12;

/// The first `len` bytes of a file that is not kept open, since a merge may read thousands.
struct Unheld {
    path: PathBuf,
    offset: u64,
    len: u64,
}

impl Read for Unheld {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let mut file = File::open(&self.path)?;
        file.seek(SeekFrom::Start(self.offset))?;
        let read = file.take(self.len - self.offset).read(buffer)?;
        self.offset += read as u64;
        Ok(read)
    }
}

/// A column beside a sweep's own: that of a template's loop, or one that somebody has added.
#[derive(Clone)]
pub struct ExtraColumn {
    /// As the header has it.
    pub label: String,
    /// Whether a loop could have this name, and every cell so far is a loop's value.
    pub may_be_loop: bool,
    /// `None` in a shard that lacks the column.
    place: Option<usize>,
}

impl ExtraColumn {
    pub fn is_same(&self, other: &Self) -> bool {
        column_name(&self.label) == column_name(&other.label)
    }
}

/// A file of rows, read some at a time. A spreadsheet, R or pandas may have saved it again.
pub struct RowFile {
    name: String,
    /// Until the header is looked for.
    unread: Option<Box<dyn Read>>,
    table: Option<(TableHeader, TableRows)>,
    /// The place of each of a sweep's own columns.
    places: Vec<usize>,
    pub extra: Vec<ExtraColumn>,
    pub rows: u64,
    /// The rows need not be the first of their shard, nor ascend.
    pub in_any_order: bool,
    /// `None` until a row has been read.
    pub settings: Option<Settings>,
}

impl RowFile {
    pub fn new(path: &Path) -> Self {
        Self::of_start(path, u64::MAX)
    }

    pub fn of_start(path: &Path, len: u64) -> Self {
        let bytes = Unheld { path: path.into(), offset: 0, len };
        Self::of(path.display().to_string(), Box::new(bytes))
    }

    pub fn of(name: String, bytes: Box<dyn Read>) -> Self {
        Self {
            name,
            unread: Some(bytes),
            table: None,
            places: Vec::new(),
            extra: Vec::new(),
            rows: 0,
            in_any_order: false,
            settings: None,
        }
    }

    /// Reads a whole file that a sweep may be writing, or was stopped in the middle of a row of.
    pub fn scan_in_use(path: &Path) -> Result<(Self, SweepSummary)> {
        let scan = |len| {
            let mut summary = SweepSummary::default();
            Self::of_start(path, len).read_all(&mut summary).map(|file| (file, summary))
        };
        scan(path.metadata().at(path)?.len()).or_else(|_| scan(whole_lines_len(path).at(path)?))
    }

    pub fn has_header(&self) -> bool {
        self.table.is_some()
    }

    /// Reads the other rows, and adds them to `summary`.
    pub fn read_all(mut self, summary: &mut SweepSummary) -> Result<Self> {
        loop {
            let rows = self.read(ROWS_PER_SCAN)?;
            summary.add(&rows);
            if rows.is_empty() {
                return Ok(self);
            }
        }
    }

    /// Gives each row these `columns`, whether or not this file has them.
    pub fn with_columns(mut self, columns: &[ExtraColumn]) -> Result<Self> {
        self.read_header()?;
        let own_place = |column| self.extra.iter().find(|own| own.is_same(column))?.place;
        let placed =
            |column| ExtraColumn { place: own_place(column), ..ExtraColumn::clone(column) };
        self.extra = columns.iter().map(placed).collect();
        Ok(self)
    }

    /// The next rows, `most` at most.
    pub fn read(&mut self, most: usize) -> Result<Vec<SweepRow>> {
        self.read_header()?;
        let mut rows = Vec::new();
        while let Some((_, table)) = self.table.as_mut().filter(|_| rows.len() < most) {
            let remedy = "delete the lines from here on, and run it again";
            let cells = table.next_row().map_err(|error| match error {
                Error::Invalid(problem) => Error::Invalid(format!("{problem}; {remedy}")),
                other => other,
            })?;
            let Some(cells) = cells else { break };
            let number = (!self.in_any_order).then_some(self.rows);
            let row = row_of(&cells, &self.places, &mut self.extra);
            let Some(row) = row.filter(|row| is_next(row, number, self.settings)) else {
                return Err(cells.line.error(format_args!(
                    "this is not the sweep's next row: it is cut short, or a spreadsheet has \
                     changed it; {remedy}"
                )));
            };
            self.settings = Some(row.settings);
            self.rows += 1;
            rows.push(row);
        }
        Ok(rows)
    }

    /// Finds the header, unless that is done or the file is empty.
    fn read_header(&mut self) -> Result<()> {
        let Some(bytes) = self.unread.take() else { return Ok(()) };
        let bytes = Box::new(BufReader::with_capacity(BYTES_PER_READ, bytes));
        let opened = Input::new(self.name.clone(), bytes, &Budget::new(1, MEMORY_BYTES))
            .and_then(|mut input| Ok((input.head()?, input)));
        let (head, input) = match opened {
            Err(Error::Invalid(_)) => return Err(self.not_a_sweep()),
            opened => opened?,
        };
        let own: Vec<&str> = SweepRow::columns().collect();
        let Some(header) = find_header(&head.lines(), &[&own]) else {
            return if head.lines().is_empty() { Ok(()) } else { Err(self.not_a_sweep()) };
        };
        self.places = own.iter().map(|name| header.column(name)).collect::<Result<_>>()?;
        for place in header.columns().into_iter().filter(|at| !self.places.contains(at)) {
            let name = &header.names[place];
            if name.is_empty() {
                invalid!(
                    "column {} of {} has no name; name it, or delete it",
                    place + 1,
                    self.name
                );
            }
            self.extra.push(ExtraColumn {
                label: header.labels[place].clone(),
                may_be_loop: name.chars().all(|c| c.is_alphanumeric() || c == '_'),
                place: Some(header.column(name)?),
            });
        }
        let rows = header.rows(input)?;
        self.table = Some((header, rows));
        Ok(())
    }

    pub fn not_a_sweep(&self) -> Error {
        Error::Refused(format!("{} is not the output of a sweep; choose another file", self.name))
    }

    /// Refuses a file to which the rows of a sweep with these `variables` cannot be added.
    pub fn check_own_layout(&self, variables: &[String]) -> Result<()> {
        let is_own = |(header, rows): &(TableHeader, TableRows)| {
            header.separator == b','
                && header.names.join(",") == SweepRow::header(variables)
                && rows.input().is_ascii_compatible()
        };
        let is_seconds = |name: &String| name == SweepRow::SECONDS;
        let has_seconds = self.extra.iter().any(|column| is_seconds(&column.label));
        if self.has_header() && has_seconds != variables.iter().any(is_seconds) {
            let word = if has_seconds { "with" } else { "without" };
            invalid!("{} was begun {word} the seconds of each game; go on {word} them", self.name);
        }
        if !self.table.iter().all(is_own) {
            invalid!(
                "{} was saved again in another layout, so no rows can be added to it",
                self.name
            );
        }
        Ok(())
    }
}

/// `None` unless the cells at a sweep's own `places` are as it writes them.
fn row_of(cells: &TableRow, places: &[usize], extra: &mut [ExtraColumn]) -> Option<SweepRow> {
    let restore = |(column, &place)| match column {
        "game" => cells.cell(place),
        _ => restored_number(cells.cell(place)),
    };
    let own: Vec<&str> = SweepRow::columns().zip(places).map(restore).collect();
    let mut row = SweepRow::from_cells(&own)?;
    // A kill may have cut the row among its loops.
    if extra.iter().any(|column| column.may_be_loop && column.place >= Some(cells.cells.len())) {
        return None;
    }
    for column in extra {
        let cell = column.place.map_or("", |place| cells.cell(place));
        let digits = restored_number(cell);
        let value = digits.parse::<i64>().ok().filter(|value| value.to_string() == digits);
        column.may_be_loop &= value.is_some();
        match value.filter(|_| column.may_be_loop) {
            Some(value) => row.variables.push((column_name(&column.label), value)),
            None => row.notes.push((column.label.clone(), cell.into())),
        }
    }
    Some(row)
}

/// Whether `row` may follow rows with these `settings`, and in their `number` if order counts.
fn is_next(row: &SweepRow, number: Option<u64>, settings: Option<Settings>) -> bool {
    let shard = row.settings.shard;
    let number = number.unwrap_or(row.index / shard.count);
    settings.is_none_or(|settings| settings == row.settings)
        && number < row.settings.rows()
        && row.index == shard.index_of(number)
        && row.is_consistent()
}

/// The bytes up to the file's last line break.
pub fn whole_lines_len(path: &Path) -> io::Result<u64> {
    let mut file = File::open(path)?;
    let mut end = file.metadata()?.len();
    while end > 0 {
        let start = end.saturating_sub(BYTES_PER_READ as u64);
        let mut bytes = vec![0; (end - start) as usize];
        file.seek(SeekFrom::Start(start))?;
        file.read_exact(&mut bytes)?;
        if let Some(last) = memchr::memrchr(b'\n', &bytes) {
            return Ok(start + last as u64 + 1);
        }
        end = start;
    }
    Ok(0)
}
