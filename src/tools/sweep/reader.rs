//! Reading the rows of a sweep's file.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use super::settings::Settings;
use super::{SweepRow, SweepSummary};
use crate::base::error::{At, Error, Result, invalid};
use crate::files::text::{Header, Input, Line, Splitter, separator_of};

/// The bytes in one read. A merge holds as many for each of its shards.
const BYTES_A_READ: usize = 1 << 13;
/// The header stands within this many lines of the top.
const MOST_TITLE_LINES: usize = 30;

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
        let read = file.take((self.len - self.offset).min(BYTES_A_READ as u64)).read(buffer)?;
        self.offset += read as u64;
        Ok(read)
    }
}

/// Where a file has its cells. A spreadsheet, R or pandas may have saved it again.
struct Layout {
    separator: u8,
    /// The place of each of a sweep's columns.
    places: Vec<usize>,
    /// The name and the place of each later column. Those that hold no number in the first row are
    /// someone's notes.
    variables: Vec<(String, usize)>,
    width: usize,
}

impl Layout {
    /// `None` unless `line` names every column once.
    fn named_by(line: Line) -> Option<Self> {
        let names = Header::names_on(line);
        let place = |column| {
            let first = names.iter().position(|name| name == column)?;
            (names.iter().rposition(|name| name == column) == Some(first)).then_some(first)
        };
        let places: Vec<usize> = SweepRow::columns().map(place).collect::<Option<_>>()?;
        let later = names.iter().cloned().zip(0..).skip(places[places.len() - 1] + 1);
        let variables =
            later.filter(|(name, place)| is_name(name) && !places.contains(place)).collect();
        Some(Self { separator: separator_of(line.text), places, variables, width: names.len() })
    }

    /// Whether the rows of a sweep with these `variables` would fit under the header.
    fn is_own(&self, variables: &[String]) -> bool {
        let places = self.places.iter().chain(self.variables.iter().map(|(_, place)| place));
        self.separator == b',' && places.copied().eq(0..self.width) && self.names().eq(variables)
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        self.variables.iter().map(|(name, _)| name)
    }

    fn row(&mut self, line: Line, splitter: &mut Splitter, is_first: bool) -> Option<SweepRow> {
        let cells =
            splitter.cells(line, self.separator).ok().filter(|cells| cells.len() <= self.width)?;
        let cell = |place: usize| cells.get(place).copied().unwrap_or("");
        let value = |place: usize| restored_number(cell(place)).parse::<i64>().ok();
        if is_first {
            self.variables.retain(|&(_, place)| value(place).is_some());
        }
        let variables =
            self.variables.iter().map(|(name, place)| Some((name.clone(), value(*place)?)));
        let restore = |(column, &place)| {
            if column == "game" { cell(place) } else { restored_number(cell(place)) }
        };
        let own: Vec<&str> = SweepRow::columns().zip(&self.places).map(restore).collect();
        Some(SweepRow {
            variables: variables.collect::<Option<_>>()?,
            ..SweepRow::from_cells(&own)?
        })
    }
}

/// Whether a loop could have this name.
fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| c.is_alphanumeric() || c == '_')
}

/// Undoes what loses nothing: R writes an empty cell as `NA`, and pandas writes 71 as `71.0` beside
/// empty cells.
pub fn restored_number(cell: &str) -> &str {
    // A float with more digits may have been rounded.
    const MOST_DIGITS: usize = 15;
    match cell.strip_suffix(".0") {
        _ if cell == "NA" => "",
        Some(whole) if whole.len() <= MOST_DIGITS => whole,
        _ => cell,
    }
}

/// A file of rows, read some at a time.
pub struct RowFile {
    input: Input,
    pub rows: u64,
    /// The rows need not be the first of their shard, nor ascend.
    pub in_any_order: bool,
    /// `None` until a row has been read.
    pub settings: Option<Settings>,
    layout: Option<Layout>,
}

impl RowFile {
    pub fn new(path: &Path) -> Self {
        Self::of_start(path, u64::MAX)
    }

    pub fn of_start(path: &Path, len: u64) -> Self {
        Self::of(Input::new(
            path.display().to_string(),
            Box::new(Unheld { path: path.into(), offset: 0, len }),
        ))
    }

    pub fn of(input: Input) -> Self {
        Self { input, rows: 0, in_any_order: false, settings: None, layout: None }
    }

    /// Reads the whole file, and adds its rows to `summary`.
    pub fn scan(path: &Path, summary: &mut SweepSummary) -> Result<Self> {
        Self::new(path).read_all(summary)
    }

    /// Like [`Self::scan`], for a file that a sweep may be writing, or was stopped in the middle of
    /// a row of.
    pub fn scan_in_use(path: &Path) -> Result<(Self, SweepSummary)> {
        let scan = |len| {
            let mut summary = SweepSummary::default();
            Self::of_start(path, len).read_all(&mut summary).map(|file| (file, summary))
        };
        scan(path.metadata().at(path)?.len()).or_else(|_| scan(whole_lines_len(path).at(path)?))
    }

    /// The names of the template's loops.
    pub fn variables(&self) -> Vec<String> {
        self.layout.iter().flat_map(Layout::names).cloned().collect()
    }

    pub fn has_header(&self) -> bool {
        self.layout.is_some()
    }

    pub fn read_all(mut self, summary: &mut SweepSummary) -> Result<Self> {
        loop {
            let rows = self.read(1 << 12)?;
            summary.add(&rows);
            if rows.is_empty() {
                return Ok(self);
            }
        }
    }

    /// The next rows, `most` at most.
    pub fn read(&mut self, most: usize) -> Result<Vec<SweepRow>> {
        if self.layout.is_none() {
            self.read_header()?;
        }
        let mut rows = Vec::new();
        let mut splitter = Splitter::default();
        while let Some(layout) = self.layout.as_mut().filter(|_| rows.len() < most) {
            let Some(line) = self.input.next_verbatim_line()? else { break };
            if line.is_blank() || line.text.trim_start().starts_with(['#', '`']) {
                continue;
            }
            let row = layout.row(line, &mut splitter, self.rows == 0);
            let Some(row) = row.filter(|row| {
                is_next(row, (!self.in_any_order).then_some(self.rows), self.settings)
            }) else {
                return Err(line.error(
                    "this is not the sweep's next row: it is cut short, or a spreadsheet has \
                     changed it; delete the lines from here on, and run it again",
                ));
            };
            self.settings = Some(row.settings);
            self.rows += 1;
            rows.push(row);
        }
        Ok(rows)
    }

    /// Finds the header, unless the file is empty.
    fn read_header(&mut self) -> Result<()> {
        let mut titles = 0;
        while self.layout.is_none() && titles < MOST_TITLE_LINES {
            match self.input.next_line() {
                Ok(Some(line)) if line.is_blank() => {}
                Ok(Some(line)) => {
                    self.layout = Layout::named_by(line);
                    titles += usize::from(self.layout.is_none());
                }
                Ok(None) if titles == 0 => return Ok(()),
                Err(Error::Io { source, path }) if source.kind() != io::ErrorKind::InvalidData => {
                    return Err(Error::Io { source, path });
                }
                Ok(None) | Err(_) => break,
            }
        }
        if self.layout.is_some() { Ok(()) } else { Err(self.not_a_sweep()) }
    }

    pub fn not_a_sweep(&self) -> Error {
        Error::Refused(format!(
            "{} is not the output of a sweep; choose another file",
            self.input.name
        ))
    }

    /// Refuses a file to which a sweep's own rows cannot be added.
    pub fn check_own_layout(&self, variables: &[String]) -> Result<()> {
        if self.layout.as_ref().is_some_and(|layout| !layout.is_own(variables))
            || !self.input.is_ascii_compatible()
        {
            invalid!(
                "{} was saved again in another layout, so no rows can be added to it",
                self.input.name
            );
        }
        Ok(())
    }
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
        let start = end.saturating_sub(BYTES_A_READ as u64);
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
