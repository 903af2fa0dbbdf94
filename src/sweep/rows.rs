//! A sweep's rows, and files of them.

use std::fmt;
use std::fs::File;
use std::io::{BufRead, BufReader, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::str::FromStr;

use csv::StringRecord;
use serde_json::Value;

use super::Summary;
use crate::error::{At, Error, Result, invalid};
use crate::period::Period;
use crate::sequence::Sequence;

const COLUMNS: [&str; 17] = [
    "game",
    "status",
    "preperiod",
    "period",
    "saltus",
    "proof",
    "last_heap",
    "max_value",
    "rare_heaps",
    "last_rare",
    "index",
    "family_size",
    "shard",
    "family_id",
    "heap_limit",
    "time_limit",
    "sequence",
];
/// The column of the row's index. Those after it are the same in every row of a run.
const INDEX: usize = 10;

/// The games whose index is `number` modulo `count`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shard {
    pub number: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { number: 0, count: 1 };

    pub fn index_of(self, row: u64) -> u64 {
        row.saturating_mul(self.count).saturating_add(self.number)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text.split_once('/').map(|(number, count)| (number.trim().parse(), count.trim().parse())) {
            Some((Ok(number), Ok(count))) if number < count => Ok(Self { number, count }),
            _ => invalid!("a shard is I/K with I from 0 to K-1, as in 0/4"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}/{}", self.number, self.count)
    }
}

/// What identifies a run.
#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub family_size: u64,
    pub shard: Shard,
    /// The cells of the last columns.
    pub rest: [String; 4],
}

impl Settings {
    /// The number of rows in the shard.
    pub fn rows(&self) -> u64 {
        self.family_size.saturating_sub(self.shard.number).div_ceil(self.shard.count)
    }

    fn of(row: &StringRecord) -> Option<Self> {
        let rest = std::array::from_fn(|place| row[INDEX + 3 + place].to_lowercase());
        Some(Self { family_size: row[INDEX + 1].parse().ok()?, shard: row[INDEX + 2].parse().ok()?, rest })
    }

    fn cells(&self) -> impl Iterator<Item = String> {
        [self.family_size.to_string(), self.shard.to_string()].into_iter().chain(self.rest.clone())
    }

    /// Says how `other` differs, if it does.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let mut cells = COLUMNS[INDEX + 1..].iter().zip(self.cells().zip(other.cells()));
        cells
            .find(|(_, (own, other))| own != other)
            .map(|(column, (own, other))| format!("{column} is '{own}', not '{other}'"))
    }

    /// `row` as a run with these settings would have written it.
    pub fn stamp(&self, mut row: StringRecord) -> StringRecord {
        row.truncate(INDEX + 1);
        row.push_field(itoa::Buffer::new().format(self.family_size));
        row.push_field(&self.shard.to_string());
        row.extend(&self.rest);
        row
    }
}

pub fn header() -> StringRecord {
    COLUMNS.into_iter().collect()
}

pub fn row(sequence: &Sequence, found: Option<Period>, index: u64, settings: &Settings) -> StringRecord {
    let mut row = StringRecord::with_capacity(160, COLUMNS.len());
    let push = |row: &mut StringRecord, number: Option<u64>| match number {
        Some(number) => row.push_field(itoa::Buffer::new().format(number)),
        None => row.push_field(""),
    };
    row.extend([sequence.game().to_string().as_str(), Period::status(found)]);
    let numbers = found.map_or([None; 3], |found| [found.preperiod, found.period, found.saltus].map(Some));
    numbers.into_iter().for_each(|number| push(&mut row, number));
    row.push_field(found.and_then(|found| found.proof()).unwrap_or(""));
    let engine = &sequence.computation().engine;
    let rare = engine.rare_heaps().map(|(_, rare)| rare);
    let last_rare = rare.map(|rare| rare.last().map_or(0, |last| last.heap));
    let max_value = rare.and(engine.snapshot()).map(|snapshot| snapshot.max_value);
    for number in [Some(sequence.searched() - 1), max_value, rare.map(|rare| rare.len() as u64), last_rare, Some(index)]
    {
        push(&mut row, number);
    }
    settings.stamp(row)
}

pub fn to_csv(rows: &[StringRecord]) -> Vec<u8> {
    let mut writer = csv::Writer::from_writer(Vec::new());
    // Writing rows of equal length to memory cannot fail.
    let _ = rows.iter().try_for_each(|row| writer.write_byte_record(row.as_byte_record()));
    writer.into_inner().unwrap_or_default()
}

pub fn to_json(row: &StringRecord) -> Value {
    let cell = |(column, text): (&str, &str)| match (column, text) {
        (_, "") => Value::Null,
        ("game", _) => text.into(),
        _ => serde_json::from_str(text).unwrap_or_else(|_| text.into()),
    };
    Value::Object(COLUMNS.into_iter().zip(row).map(|pair| (pair.0.to_string(), cell(pair))).collect())
}

/// A file of rows, read a line at a time. A last line without its line break is not yet a row.
pub struct RowFile {
    pub path: PathBuf,
    /// The bytes up to the end of the last whole line read.
    pub offset: u64,
    pub rows: u64,
    /// `None` until a row has been read.
    pub settings: Option<Settings>,
    lines: u64,
    has_header: bool,
}

impl RowFile {
    pub fn new(path: &Path) -> Self {
        Self { path: path.into(), offset: 0, rows: 0, settings: None, lines: 0, has_header: false }
    }

    /// Reads the whole file, and adds its rows to `summary`.
    pub fn scan(path: &Path, summary: &mut Summary) -> Result<Self> {
        let mut file = Self::new(path);
        loop {
            let rows = file.read(1 << 12)?;
            rows.iter().for_each(|row| summary.add(row));
            if rows.is_empty() {
                return Ok(file);
            }
        }
    }

    pub fn has_header(&self) -> bool {
        self.has_header
    }

    /// The next rows, `most` at most. The file is not kept open, since a merge may read thousands.
    pub fn read(&mut self, most: usize) -> Result<Vec<StringRecord>> {
        let mut reader = BufReader::new(File::open(&self.path).at(&self.path)?);
        reader.seek(SeekFrom::Start(self.offset)).at(&self.path)?;
        let (mut rows, mut bytes) = (Vec::new(), Vec::new());
        while rows.len() < most {
            bytes.clear();
            reader.read_until(b'\n', &mut bytes).at(&self.path)?;
            let line = String::from_utf8_lossy(&bytes);
            let text = line.trim_start_matches('\u{feff}').trim();
            if !line.ends_with('\n') {
                let is_own = self.has_header || COLUMNS.join(",").starts_with(text);
                return if is_own { Ok(rows) } else { Err(self.not_a_sweep()) };
            }
            self.lines += 1;
            self.offset += bytes.len() as u64;
            if !text.is_empty() && !text.starts_with('#') {
                rows.extend(self.check(cells(text))?);
            }
        }
        Ok(rows)
    }

    fn not_a_sweep(&self) -> Error {
        Error::Refused(format!("{} is not the output of a sweep; choose another file", self.path.display()))
    }

    /// `None` for the header.
    fn check(&mut self, row: StringRecord) -> Result<Option<StringRecord>> {
        if !self.has_header {
            self.has_header = row.iter().map(str::to_lowercase).eq(COLUMNS);
            return if self.has_header { Ok(None) } else { Err(self.not_a_sweep()) };
        }
        let is_next = (row.len() == COLUMNS.len()).then(|| Settings::of(&row)).flatten().is_some_and(|settings| {
            let fits = self.rows < settings.rows() && row[INDEX].parse() == Ok(settings.shard.index_of(self.rows));
            fits && *self.settings.get_or_insert_with(|| settings.clone()) == settings
        });
        if !is_next {
            invalid!(
                "{}, line {}: this is not the sweep's next row; delete the lines from here on, and run the sweep again",
                self.path.display(),
                self.lines
            );
        }
        self.rows += 1;
        Ok(Some(row))
    }
}

/// No cell holds a quote, so the parts of a line between quotes alternate.
fn cells(line: &str) -> StringRecord {
    let mut quoted = false;
    let is_break = |c| {
        quoted ^= c == '"';
        c == ',' && !quoted
    };
    line.split(is_break).map(|cell| cell.trim().trim_matches('"')).collect()
}
