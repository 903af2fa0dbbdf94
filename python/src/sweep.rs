//! A sweep that runs ahead of its reader, and the books of one that an executor runs.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use grundy::{SweepRow, frontend};
use pyo3::prelude::*;

use crate::errors::{Error, Outcome, exception};
use crate::work::{Limits, Work, lock, run, to_json};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    families: Vec<String>,
    size: Option<u64>,
    unproved: bool,
    loops: Vec<String>,
    conditions: Vec<String>,
    max_heap: Option<u64>,
    time: Option<Duration>,
    outcomes: bool,
    misere: bool,
    seconds: bool,
    shard: String,
}

impl Settings {
    /// Reads the families, so that a bad one is an error at once.
    fn sweep(self, py: Python, limits: &Limits) -> PyResult<grundy::Sweep> {
        let builder = grundy::Sweep::builder(&self.families)
            .size(self.size)
            .unproved(self.unproved)
            .loops(self.loops)
            .conditions(self.conditions)
            .last_heap(self.max_heap)
            .time(self.time)
            .outcomes(self.outcomes)
            .misere(self.misere)
            .seconds(self.seconds)
            .shard(self.shard.parse().map_err(exception)?);
        run(py, limits.options(), None, |options| builder.build(options))
    }
}

fn with_variables(rows: &[SweepRow]) -> String {
    to_json(&rows.iter().map(|row| (row, &row.variables)).collect::<Vec<_>>())
}

/// Gives rows as JSON, each with its variables, or else as CSV.
#[pyclass(frozen, module = "grundy._native")]
pub struct Sweep(Mutex<Work<String>>);

#[pymethods]
impl Sweep {
    /// Of a sweep with an `output`, it gives the rows that the file has first.
    #[staticmethod]
    fn start(
        py: Python,
        settings: Settings,
        output: Option<PathBuf>,
        limits: Limits,
    ) -> PyResult<Self> {
        let sweep = settings.sweep(py, &limits)?;
        let work = Work::start(py, limits.options(), limits.progress, move |options, results| {
            let give = |rows: &[SweepRow]| results.give(with_variables(rows));
            let Some(path) = output else { return sweep.run(options, give).map(drop) };
            let ledger = frontend::Ledger::open(sweep.clone(), Some(&path), options)?;
            frontend::Ledger::read(&path, give)?;
            drop(ledger);
            sweep.save(&path, options, give).map(drop)
        })?;
        Ok(Self(Mutex::new(work)))
    }

    /// The CSV of a batch, for a [`Ledger`].
    #[staticmethod]
    fn batch(py: Python, settings: Settings, limits: Limits) -> PyResult<Self> {
        let sweep = settings.sweep(py, &limits)?;
        let work = Work::start(py, limits.options(), None, move |options, results| {
            let mut needs_header = true;
            let swept = sweep.run(options, |rows| {
                let mut csv = Vec::new();
                // Writing to memory cannot fail.
                _ = SweepRow::write_csv(rows, std::mem::take(&mut needs_header), &mut csv);
                results.give(String::from_utf8_lossy(&csv).into())
            });
            swept.map(drop)
        })?;
        Ok(Self(Mutex::new(work)))
    }

    /// The rows in a file that a [`Ledger`] has accepted.
    #[staticmethod]
    fn read(py: Python, path: PathBuf, limits: Limits) -> PyResult<Self> {
        let work = Work::start(py, limits.options(), None, move |_, results| {
            frontend::Ledger::read(&path, |rows| results.give(with_variables(rows)))
        })?;
        Ok(Self(Mutex::new(work)))
    }

    /// `None` after the last.
    fn next_rows(&self, py: Python) -> PyResult<Option<String>> {
        self.0
            .try_lock()
            .map_err(|_| Error::new_err("another call is reading this sweep"))?
            .next(py)
    }

    /// Waits until the work has stopped and given up its file.
    fn stop(&self, py: Python) -> PyResult<()> {
        self.0.try_lock().map_or(Ok(()), |mut work| work.stop(py))
    }
}

/// It is locked only under the GIL.
#[pyclass(frozen, module = "grundy._native")]
pub struct Ledger(Mutex<frontend::Ledger>);

#[pymethods]
impl Ledger {
    #[staticmethod]
    fn open(
        py: Python,
        settings: Settings,
        output: Option<PathBuf>,
        limits: Limits,
    ) -> PyResult<Self> {
        let sweep = settings.sweep(py, &limits)?;
        limits.run(py, move |options| {
            Ok(Self(frontend::Ledger::open(sweep, output.as_deref(), options)?.into()))
        })
    }

    fn rows(&self) -> u64 {
        lock(&self.0).rows()
    }

    fn next_due(&self) -> u64 {
        lock(&self.0).next_due
    }

    /// The number and the game of each unfinished row from `first` to before `end`.
    fn open_games(&self, first: u64, end: u64) -> PyResult<Vec<(u64, String)>> {
        let ledger = lock(&self.0);
        let game = |number| Ok(ledger.open_game(number)?.map(|game| (number, game.to_string())));
        (first..end)
            .map(game)
            .filter_map(Outcome::transpose)
            .collect::<Outcome<_>>()
            .map_err(exception)
    }

    fn hand_in(&self, numbers: Vec<u64>, csv: String) -> PyResult<(usize, String)> {
        let (count, due) = lock(&self.0).hand_in(&numbers, csv.into()).map_err(exception)?;
        Ok((count, with_variables(&due)))
    }

    fn close(&self) -> PyResult<()> {
        lock(&self.0).close().map_err(exception)
    }
}
