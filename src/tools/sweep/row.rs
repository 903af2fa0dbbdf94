//! What a sweep found for one game, and its line of CSV.

use std::borrow::Cow;
use std::fmt::Write as _;
use std::io::{self, Write};

use super::finding::Finding;
use super::settings::Settings;
use crate::game::Game;
use crate::game::notation::parse_stored;
use crate::generator::period::{Status, theorem_named};
use crate::tools::misere::Quotient;

/// The columns before those of the [`Settings`].
const OWN_COLUMNS: [&str; 11] = [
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
];

/// What a [`Sweep`](super::Sweep) found for one game.
#[derive(Clone, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct SweepRow {
    /// The game.
    pub game: Game,
    /// Whether the period is proved.
    pub status: Status,
    /// The first heap of the periodic part.
    pub preperiod: Option<u64>,
    /// The length of the period.
    pub period: Option<u64>,
    /// What each period adds to the values.
    pub saltus: Option<u64>,
    /// The theorem, as [`Period::proof`](crate::Period::proof) names it.
    pub proof: Option<Cow<'static, str>>,
    /// The last heap that the search covered.
    pub last_heap: u64,
    /// The largest value, of a game that splits a heap in two.
    pub max_value: Option<u64>,
    /// The number of its rare heaps under the mask that has the fewest, without heap 0.
    pub rare_heaps: Option<u64>,
    /// The last of them, or 0 if there is none.
    pub last_rare: Option<u64>,
    /// The game's place in the family, from 0.
    pub index: u64,
    #[serde(flatten)]
    pub(super) settings: Settings,
    /// The name and the value of each of a template's loops, and then those of a misère quotient's
    /// `order` and `losing`. In JSON each name is a key.
    #[serde(flatten, serialize_with = "serialize_variables")]
    pub variables: Vec<(String, i64)>,
    /// The name and the cell of each further column: the seconds, and any that somebody has added
    /// to a file. A merge keeps them.
    #[serde(flatten, serialize_with = "serialize_notes")]
    pub(super) notes: Vec<(String, String)>,
}

fn serialize_variables<S: serde::Serializer>(
    variables: &[(String, i64)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.collect_map(variables.iter().map(|(name, value)| (name, value)))
}

fn serialize_notes<S: serde::Serializer>(
    notes: &[(String, String)],
    serializer: S,
) -> Result<S::Ok, S::Error> {
    let value = |note: &(String, String)| match seconds_in(note) {
        Some(seconds) => serde_json::Value::from(seconds),
        None => note.1.as_str().into(),
    };
    serializer.collect_map(notes.iter().map(|note| (&note.0, value(note))))
}

fn seconds_in((label, cell): &(String, String)) -> Option<f64> {
    cell.parse().ok().filter(|seconds: &f64| label == SweepRow::SECONDS && seconds.is_finite())
}

/// Adds a cell of any text to a line of CSV.
fn append_note(note: &str, line: &mut Vec<u8>) {
    let is_plain = note.chars().all(|c| c.is_alphanumeric() || "_-.".contains(c));
    let cell = if is_plain { note.into() } else { format!("\"{}\"", note.replace('"', "\"\"")) };
    line.push(b',');
    line.extend(cell.as_bytes());
}

impl SweepRow {
    pub(super) const QUOTIENT_COLUMNS: [&str; 2] = ["order", "losing"];
    pub(super) const SECONDS: &str = "seconds";
    const QUOTIENT_PROOF: &str = "quotient";

    /// The time that the row took, if the sweep [was timed](super::SweepBuilder::seconds).
    pub fn seconds(&self) -> Option<f64> {
        self.notes.iter().find_map(seconds_in)
    }

    pub(super) fn of_quotient(quotient: &Quotient, index: u64, settings: Settings) -> Self {
        let finding = Finding { found: None, len: quotient.last_heap + 1, census: None };
        Self {
            status: quotient.period.map_or(Status::None, |_| Status::Proved),
            preperiod: quotient.preperiod,
            period: quotient.period,
            saltus: quotient.period.map(|_| 0),
            proof: quotient.period.map(|_| Self::QUOTIENT_PROOF.into()),
            ..Self::new(quotient.game.clone(), finding, index, settings)
        }
    }

    pub(super) fn new(game: Game, finding: Finding, index: u64, settings: Settings) -> Self {
        let Finding { found, len, census } = finding;
        Self {
            game,
            status: Status::of(found),
            preperiod: found.map(|found| found.preperiod),
            period: found.map(|found| found.period),
            saltus: found.map(|found| found.saltus),
            proof: found.and_then(|found| found.proof()).map(Cow::Borrowed),
            last_heap: len - 1,
            max_value: census.map(|census| census.max_value),
            rare_heaps: census.map(|census| census.rare_heaps),
            last_rare: census.map(|census| census.last_rare),
            index,
            settings,
            variables: Vec::new(),
            notes: Vec::new(),
        }
    }

    pub(super) fn columns() -> impl Iterator<Item = &'static str> {
        OWN_COLUMNS.into_iter().chain(Settings::COLUMNS)
    }

    /// The header of a sweep whose template has these names, without its line break. No name needs
    /// quotes.
    pub(super) fn header<'a>(variables: impl IntoIterator<Item = &'a String>) -> String {
        let mut names: Vec<&str> = Self::columns().collect();
        names.extend(variables.into_iter().map(String::as_str));
        names.join(",")
    }

    /// Writes rows as a sweep's file has them, after its header line if `with_header`.
    #[doc(hidden)]
    pub fn write_csv(rows: &[Self], with_header: bool, mut out: impl Write) -> io::Result<()> {
        let mut text = Vec::new();
        if with_header {
            let variables = rows.iter().take(1).flat_map(|row| &row.variables);
            write!(text, "{}", Self::header(variables.map(|(name, _)| name)))?;
            let notes = rows.iter().take(1).flat_map(|row| &row.notes);
            notes.for_each(|(label, _)| append_note(label, &mut text));
            text.push(b'\n');
        }
        for run in rows.chunk_by(|a, b| a.settings == b.settings) {
            let csv = CsvRows::new(&run[0].settings);
            run.iter().for_each(|row| csv.append(row, &mut text));
        }
        out.write_all(&text)
    }

    /// Whether the cells that go with the status are filled, and no others.
    pub(super) fn is_consistent(&self) -> bool {
        let numbers = [self.preperiod, self.period, self.saltus];
        numbers.iter().all(|number| number.is_some() == (self.status != Status::None))
            && self.proof.is_some() == (self.status == Status::Proved)
    }

    /// `None` unless the cells are as a sweep writes them.
    pub(super) fn from_cells(cells: &[&str]) -> Option<Self> {
        let (own, settings) = cells.split_first_chunk()?;
        let &[
            game,
            status,
            preperiod,
            period,
            saltus,
            proof,
            last_heap,
            max_value,
            rare_heaps,
            last_rare,
            index,
        ] = own;
        let optional =
            |cell: &str| if cell.is_empty() { Some(None) } else { cell.parse().ok().map(Some) };
        Some(Self {
            game: parse_stored(game.as_bytes())?,
            status: Status::from_cell(status).ok()?,
            preperiod: optional(preperiod)?,
            period: optional(period)?,
            saltus: optional(saltus)?,
            proof: match proof {
                "" => None,
                Self::QUOTIENT_PROOF => Some(Self::QUOTIENT_PROOF.into()),
                _ => Some(theorem_named(proof)?.into()),
            },
            last_heap: last_heap.parse().ok()?,
            max_value: optional(max_value)?,
            rare_heaps: optional(rare_heaps)?,
            last_rare: optional(last_rare)?,
            index: index.parse().ok()?,
            settings: Settings::from_cells(settings.try_into().ok()?)?,
            variables: Vec::new(),
            notes: Vec::new(),
        })
    }
}

const USUAL_GAME_BYTES: usize = 64;

/// Writes the rows of one sweep as CSV.
pub struct CsvRows {
    /// The cells that all the rows share.
    settings: String,
    quoting: csv_core::Writer,
}

impl CsvRows {
    pub fn new(settings: &Settings) -> Self {
        // A cell that holds the comment sign is quoted. Many readers would cut a rule at its
        // semicolons.
        let quoting = csv_core::WriterBuilder::new().comment(Some(b';')).build();
        Self { settings: settings.to_cells().join(","), quoting }
    }

    /// Of a sweep's own cells, only this can need quotes.
    fn append_game(&self, game: &Game, text: &mut Vec<u8>) {
        let mut notation = String::with_capacity(USUAL_GAME_BYTES);
        write!(notation, "{game}").expect("a string takes any text");
        let start = text.len();
        // Each byte may be doubled, and two quotes and a comma are added.
        text.resize(start + 2 * notation.len() + 3, 0);
        let mut writer = self.quoting.clone();
        let (_, _, cell_len) = writer.field(notation.as_bytes(), &mut text[start..]);
        let (_, end_len) = writer.delimiter(&mut text[start + cell_len..]);
        text.truncate(start + cell_len + end_len);
    }
    pub fn append(&self, row: &SweepRow, text: &mut Vec<u8>) {
        self.append_game(&row.game, text);
        let mut digits = itoa::Buffer::new();
        let mut cell = |content: &str| {
            text.extend_from_slice(content.as_bytes());
            text.push(b',');
        };
        cell(row.status.word());
        for number in [row.preperiod, row.period, row.saltus] {
            cell(number.map_or("", |number| digits.format(number)));
        }
        cell(row.proof.as_deref().unwrap_or(""));
        for number in
            [Some(row.last_heap), row.max_value, row.rare_heaps, row.last_rare, Some(row.index)]
        {
            cell(number.map_or("", |number| digits.format(number)));
        }
        cell(&self.settings);
        row.variables.iter().for_each(|&(_, value)| cell(digits.format(value)));
        text.pop();
        row.notes.iter().for_each(|(_, note)| append_note(note, text));
        text.push(b'\n');
    }
}
