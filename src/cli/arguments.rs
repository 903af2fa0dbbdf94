//! Arguments that several commands share: games, sizes and times.

use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::engine::Config;
use crate::error::{At, Error, Result, invalid};
use crate::input::Input;
use crate::number::{parse_count, parse_heap};
use crate::rules::Game;
use crate::sequence::Sequence;
use crate::table::import::SequenceFile;
use crate::table::{Table, is_table};

#[derive(clap::Args)]
pub struct GameArgument {
    /// A notation (0.137, sub:1,3,4), a name (kayles) or a .grundy file
    // Several words are taken, so that a set which the shell has split gets a helpful error.
    #[arg(value_name = "GAME", required = true)]
    words: Vec<String>,
}

impl GameArgument {
    pub fn text(&self) -> String {
        self.words.join(" ")
    }

    pub fn sequence(&self, config: &Config) -> Result<Sequence> {
        Subject::of(&self.text())?.into_sequence(config)
    }
}

/// What a GAME argument stands for.
pub enum Subject {
    Game(Game),
    Table(Box<Table>),
    OtherFile(PathBuf),
}

impl Subject {
    /// A notation wins over a file of the same name.
    pub fn of(text: &str) -> Result<Self> {
        let path = Path::new(text);
        let extension = path.extension().and_then(|extension| extension.to_str()).unwrap_or("").to_lowercase();
        let looks_like_path = ["grundy", "txt", "csv", "tsv"].contains(&extension.as_str()) || text.contains('/');
        match text.parse() {
            Ok(game) => Ok(Self::Game(game)),
            Err(_) if path.exists() && (extension == "grundy" || is_table(path)) => {
                Ok(Self::Table(Box::new(Table::open(path)?)))
            }
            Err(_) if text == "-" || path.exists() && (looks_like_path || !path.is_dir()) => {
                Ok(Self::OtherFile(path.into()))
            }
            Err(error) if looks_like_path && !text.contains('@') => path.metadata().at(path).and(Err(error)),
            Err(error) => Err(error),
        }
    }

    pub fn into_sequence(self, config: &Config) -> Result<Sequence> {
        match self {
            Self::Game(game) => Ok(Sequence::configured(&game, crate::engine::Quantity::Values, config)),
            Self::Table(table) => Ok(Sequence::from_table(*table, config)),
            Self::OtherFile(path) => invalid!(
                "{} is neither a game nor a grundy table; `compare` and `period` read sequence files",
                path.display()
            ),
        }
    }
}

pub fn read_sequence_file(path: &Path, offset: u64) -> Result<SequenceFile> {
    SequenceFile::parse(&Input::read(path)?, offset)
}

/// The heap that `-n` gave, or else the last one of the table that was opened.
pub fn last_heap(given: Option<u64>, sequence: &Sequence) -> Result<u64> {
    given
        .or(sequence.stored().checked_sub(1))
        .ok_or_else(|| Error::Invalid("give the last heap with -n, as in -n 1000".into()))
}

#[derive(clap::Args)]
pub struct HeapRange {
    /// The last heap, like 1000, 1e7 or 2^20
    #[arg(short = 'n', long, value_name = "N", value_parser = parse_heap)]
    max_heap: Option<u64>,
    /// The first heap
    #[arg(long, value_name = "A", default_value = "0", value_parser = parse_heap)]
    pub from: u64,
}

impl HeapRange {
    pub fn last(&self, sequence: &Sequence) -> Result<u64> {
        let (first, last) = (self.from, last_heap(self.max_heap, sequence)?);
        if first > last {
            invalid!("--from {first} is past the last heap, {last}; lower --from, or raise -n");
        }
        Ok(last)
    }
}

/// A number with a unit, exact or with a fraction.
fn scaled(text: &str, units: &[(&str, f64)]) -> Option<f64> {
    let text = text.trim().to_lowercase();
    units.iter().find_map(|(unit, scale)| {
        let number = text.strip_suffix(unit)?.trim();
        let number = parse_count(number).map(|number| number as f64).ok().or_else(|| number.parse().ok())?;
        (number.is_finite() && number >= 0.0).then_some(number * scale)
    })
}

pub fn parse_memory(text: &str) -> Result<u64> {
    const LEAST: u64 = 4 << 20;
    let lower = text.to_lowercase();
    let units =
        [("k", 10), ("m", 20), ("g", 30), ("t", 40), ("", 0)].map(|(unit, shift)| (unit, (1u64 << shift) as f64));
    match scaled(lower.trim_end_matches("ib").trim_end_matches('b'), &units).map(|bytes| bytes as u64) {
        Some(bytes @ LEAST..) => Ok(bytes),
        Some(_) => invalid!("at least 4M is needed; write a size like 256M or 4G"),
        None => invalid!("write a size like 256M or 4G"),
    }
}

pub fn parse_time(text: &str) -> Result<Duration> {
    let seconds =
        scaled(text, &[("ms", 1e-3), ("s", 1.0), ("m", 60.0), ("min", 60.0), ("h", 3600.0), ("d", 86400.0), ("", 1.0)]);
    seconds
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or_else(|| Error::Invalid("write a time like 10s, 5m or 2h".into()))
}

pub fn parse_threads(text: &str) -> Result<usize> {
    match parse_count(text)? {
        threads @ 1..=1024 => Ok(threads as usize),
        _ => invalid!("the number of threads must be from 1 to 1024"),
    }
}
