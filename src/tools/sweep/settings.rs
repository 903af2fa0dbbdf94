//! What identifies a run of a sweep. Every row repeats it, so that a file can be resumed or merged.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::ser::{Serialize, SerializeMap, Serializer};

use crate::base::error::{Error, Result, invalid};
use crate::base::number::MAX_HEAP;

/// The games of a sweep whose index is I modulo K. It is written and parsed as `I/K`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    pub(super) number: u64,
    pub(super) count: u64,
}

/// The whole sweep, `0/1`.
impl Default for Shard {
    fn default() -> Self {
        Self { number: 0, count: 1 }
    }
}

impl Shard {
    /// The number in the shard of its game that has this index in the family.
    pub(super) fn number_of(self, index: u64) -> u64 {
        index / self.count
    }

    /// The index in the family of the shard's row of this number.
    pub(super) fn index_of(self, row: u64) -> u64 {
        row.saturating_mul(self.count).saturating_add(self.number)
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        match text
            .split_once('/')
            .map(|(number, count)| (number.trim().parse(), count.trim().parse()))
        {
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

impl Serialize for Shard {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub family_size: u64,
    pub shard: Shard,
    /// The checksum of the families' identities.
    pub family_id: u32,
    /// `None` if only the time is limited.
    pub heap_limit: Option<u64>,
    /// In seconds.
    pub time_limit: Option<f64>,
    pub outcomes: bool,
    /// Whether the rows are of misère quotients.
    pub misere: bool,
}

impl Settings {
    pub const COLUMNS: [&str; 6] =
        ["family_size", "shard", "family_id", "heap_limit", "time_limit", "sequence"];

    /// The number of rows in the shard.
    pub fn rows(&self) -> u64 {
        self.family_size.saturating_sub(self.shard.number).div_ceil(self.shard.count)
    }

    pub fn last_heap(&self) -> u64 {
        self.heap_limit.unwrap_or(MAX_HEAP)
    }

    pub fn time(&self) -> Option<Duration> {
        self.time_limit.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
    }

    pub fn to_cells(self) -> [String; 6] {
        [
            self.family_size.to_string(),
            self.shard.to_string(),
            // The letter keeps a spreadsheet from taking it for a number.
            format!("f{:08x}", self.family_id),
            self.heap_limit.map_or_else(String::new, |heap| heap.to_string()),
            self.time_limit.map_or_else(String::new, |seconds| seconds.to_string()),
            match (self.misere, self.outcomes) {
                (true, _) => "misere",
                (_, true) => "outcomes",
                _ => "values",
            }
            .into(),
        ]
    }

    pub fn from_cells(
        [family_size, shard, family_id, heap_limit, time_limit, sequence]: [&str; 6],
    ) -> Option<Self> {
        Some(Self {
            family_size: family_size.parse().ok()?,
            shard: shard.parse().ok()?,
            family_id: u32::from_str_radix(family_id.strip_prefix(['f', 'F'])?, 16).ok()?,
            heap_limit: if heap_limit.is_empty() { None } else { Some(heap_limit.parse().ok()?) },
            time_limit: if time_limit.is_empty() { None } else { Some(time_limit.parse().ok()?) },
            misere: sequence.eq_ignore_ascii_case("misere"),
            outcomes: ["values", "outcomes", "misere"]
                .iter()
                .position(|word| sequence.eq_ignore_ascii_case(word))?
                == 1,
        })
    }

    /// Says how `other` differs, if it does.
    pub fn difference(&self, other: &Self) -> Option<String> {
        let mut cells = Self::COLUMNS.iter().zip(self.to_cells().into_iter().zip(other.to_cells()));
        let (column, (own, other)) = cells.find(|(_, (own, other))| own != other)?;
        Some(format!("{column} is '{own}', not '{other}'"))
    }
}

impl Serialize for Settings {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let [_, shard, family_id, _, _, sequence] = self.to_cells();
        let mut map = serializer.serialize_map(None)?;
        map.serialize_entry("family_size", &self.family_size)?;
        map.serialize_entry("shard", &shard)?;
        map.serialize_entry("family_id", &family_id)?;
        map.serialize_entry("heap_limit", &self.heap_limit)?;
        match self.time_limit {
            Some(seconds) if seconds.fract() == 0.0 => {
                map.serialize_entry("time_limit", &(seconds as u64))?
            }
            other => map.serialize_entry("time_limit", &other)?,
        }
        map.serialize_entry("sequence", &sequence)?;
        map.end()
    }
}
