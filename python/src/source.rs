//! The questions about one game, table or file of values.

use std::ops::{Bound as End, RangeBounds};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use grundy::{
    Array, Comparing, Counting, Export, Format, Game, Job, Listing, Options, PeriodSearch, Reading,
    Select, Sequence, Setting, Subject, Tallying,
};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::arrays::{self, Mapping};
use crate::errors::{Error, Outcome, exception};
use crate::play::Memo;
use crate::work::{Limits, lock, run, to_json};

/// The first and the last heap. An open end stands for that of the table or the file.
#[derive(Clone, Copy, FromPyObject)]
pub struct Heaps(Option<u64>, Option<u64>);

impl RangeBounds<u64> for Heaps {
    fn start_bound(&self) -> End<&u64> {
        self.0.as_ref().map_or(End::Unbounded, End::Included)
    }

    fn end_bound(&self) -> End<&u64> {
        self.1.as_ref().map_or(End::Unbounded, End::Included)
    }
}

/// The time and the checkpoint of a [`Job`].
#[derive(FromPyObject)]
struct JobSettings(Option<Duration>, Option<PathBuf>);

impl From<JobSettings> for Job {
    fn from(JobSettings(time, checkpoint): JobSettings) -> Self {
        Self::new().time(time).checkpoint(checkpoint)
    }
}

/// Every call works on a fresh subject, so no answer depends on an earlier call, and calls may run
/// side by side.
#[pyclass(frozen, module = "grundy._native")]
pub struct Source {
    /// It computes nothing. It is locked only under the GIL, so never during a fork.
    original: Mutex<Subject>,
    memo: Memo,
}

impl Source {
    fn new(subject: Subject) -> Self {
        Self { original: Mutex::new(subject), memo: Memo::default() }
    }

    pub fn subject(&self, options: &Options) -> PyResult<Subject> {
        lock(&self.original).afresh(options).map_err(exception)
    }

    fn ask<T: Send + 'static>(
        &self,
        py: Python,
        limits: Limits,
        question: impl FnOnce(&mut Subject) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let options = limits.options();
        let mut subject = self.subject(&options)?;
        run(py, options, limits.progress, move |_| question(&mut subject))
    }
}

#[pymethods]
impl Source {
    #[staticmethod]
    fn parse(py: Python, notation: String, limits: Limits) -> PyResult<Self> {
        limits.run(py, move |options| Ok(Self::new(options.subject(&notation.parse()?))))
    }

    /// `path` must be absolute, so that it is no game's notation.
    #[staticmethod]
    fn open(
        py: Python,
        path: PathBuf,
        offset: Option<u64>,
        column: Option<String>,
        limits: Limits,
    ) -> PyResult<Self> {
        let reading = Reading::default().offset(offset).column(column);
        let given = [
            ("offset", Setting::Offset, reading.offset.is_some()),
            ("column", Setting::Column, reading.column.is_some()),
        ];
        let subject = limits.run(py, move |options| match path.to_str() {
            Some(text) => Subject::open(text, &reading, options),
            None => Sequence::open(&path, options).map(Subject::from),
        })?;
        match given.into_iter().find(|&(_, setting, is_given)| is_given && !subject.heeds(setting))
        {
            Some((keyword, ..)) => {
                Err(Error::new_err(format!("{keyword}= has no effect on this file; leave it out")))
            }
            None => Ok(Self::new(subject)),
        }
    }

    fn game(&self) -> Option<String> {
        lock(&self.original).game().map(Game::to_string)
    }

    fn coordinates(&self) -> Vec<String> {
        lock(&self.original).game().map_or_else(Vec::new, |game| game.coordinates().to_vec())
    }

    fn heaps(&self) -> Option<(u64, u64)> {
        lock(&self.original).heaps().map(|heaps| heaps.into_inner())
    }

    fn values<'py>(
        &self,
        py: Python<'py>,
        heaps: Heaps,
        limits: Limits,
    ) -> PyResult<Bound<'py, PyAny>> {
        let is_table = self.game().is_some() && self.heaps().is_some();
        match self.ask(py, limits, move |subject| Ok(Array::of(subject, heaps)))? {
            Ok(array) => Ok(arrays::owning(py, array)),
            Err(error @ grundy::Error::Memory { .. }) if is_table => Err(Error::new_err(format!(
                "{error}; raise memory=, or map the stored values with copy=False"
            ))),
            Err(error) => Err(exception(error)),
        }
    }

    /// The whole table, once `heaps` have been checked. `None` unless a native table holds them
    /// all.
    fn map(&self, py: Python, heaps: Heaps, limits: Limits) -> PyResult<Option<Mapping>> {
        let checked = self.ask(py, limits, move |subject| subject.checked_file(heaps))?;
        let Some((table, (_, last_heap))) = checked.zip(self.heaps()) else { return Ok(None) };
        Ok(Some(Mapping::new(&table, last_heap + 1)?))
    }

    fn value(
        &self,
        py: Python,
        position: Vec<u64>,
        time: Option<Duration>,
        limits: Limits,
    ) -> PyResult<u64> {
        self.memo.value(py, self, &position, time, limits)
    }

    fn period(
        &self,
        py: Python,
        heaps: Heaps,
        job: JobSettings,
        outcomes: bool,
        exceptions: bool,
        limits: Limits,
    ) -> PyResult<String> {
        let search = PeriodSearch::new().job(job.into()).outcomes(outcomes).exceptions(exceptions);
        self.ask(py, limits, move |subject| Ok(to_json(&search.run(subject, heaps)?)))
    }

    fn stats(
        &self,
        py: Python,
        heaps: Heaps,
        job: JobSettings,
        limits: Limits,
    ) -> PyResult<String> {
        let tallying = Tallying::new().job(job.into());
        self.ask(py, limits, move |subject| Ok(to_json(&tallying.run(subject, heaps)?)))
    }

    /// The coordinates of each position in turn. Without a `value` they are the `rare` ones, or
    /// else the records.
    fn list<'py>(
        &self,
        py: Python<'py>,
        heaps: Heaps,
        value: Option<u64>,
        rare: bool,
        most: Option<u64>,
        limits: Limits,
    ) -> PyResult<Bound<'py, PyArray1<u64>>> {
        let select = value.map_or(if rare { Select::Rare } else { Select::Records }, Select::Value);
        let listing = Listing::new(select).most(most);
        let numbers =
            self.ask(py, limits, move |subject| Ok(listing.run(subject, heaps)?.heaps))?;
        Ok(numbers.into_pyarray(py))
    }

    fn count(
        &self,
        py: Python,
        sizes: Heaps,
        heaps: u64,
        ordered: bool,
        modulus: Option<u64>,
        limits: Limits,
    ) -> PyResult<String> {
        let counting = Counting::new(heaps).ordered(ordered).modulus(modulus);
        self.ask(py, limits, move |subject| Ok(to_json(&counting.run(subject, sizes)?)))
    }

    fn compare(
        &self,
        py: Python,
        other: &Self,
        heaps: Heaps,
        shift: u64,
        limits: Limits,
    ) -> PyResult<String> {
        let options = limits.options();
        let halved = options.clone().memory(options.memory_limit() / 2);
        let mut own = self.subject(&halved)?;
        let mut other = other.subject(&halved)?;
        run(py, options, limits.progress, move |_| {
            Ok(to_json(&Comparing::new().shift(shift).run(&mut own, &mut other, heaps)?))
        })
    }

    fn save(
        &self,
        py: Python,
        path: PathBuf,
        heaps: Heaps,
        format: &str,
        force: bool,
        limits: Limits,
    ) -> PyResult<()> {
        let export = Export::new(format_named(format)?).force(force);
        self.ask(py, limits, move |subject| export.save(subject, heaps, &path).map(drop))
    }
}

fn format_named(name: &str) -> PyResult<Format> {
    match name {
        "grundy" => Ok(Format::Grundy),
        "text" => Ok(Format::Text),
        "csv" => Ok(Format::Csv),
        "json" => Ok(Format::Json),
        "npy" => Ok(Format::Npy),
        "grid" => Ok(Format::Grid),
        "outcomes" => Ok(Format::Outcomes),
        "latex" => Ok(Format::Latex),
        _ => Err(Error::new_err(
            "format must be grundy, text, csv, json, npy, grid, outcomes or latex",
        )),
    }
}
