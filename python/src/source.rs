//! The questions about one game, table or file of values.

use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use grundy::{
    Array, Comparing, Counting, Export, Format, Game, Job, Listing, Misere, Options, PeriodSearch,
    Plot, Reading, Select, Sequence, Setting, Subject, Tallying,
};
use numpy::{IntoPyArray, PyArray1};
use pyo3::prelude::*;

use crate::arrays::{self, Mapping};
use crate::errors::{Error, Outcome, exception};
use crate::play::{self, Memo};
use crate::quotient::Quotient;
use crate::scope::{Heaps, Scope};
use crate::work::{Limits, lock, run, to_json};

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

    fn ask_within<T: Send + 'static>(
        &self,
        py: Python,
        scope: Scope,
        limits: Limits,
        question: impl FnOnce(&mut dyn grundy::Source, Heaps) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let options = limits.options();
        let subject = self.subject(&options)?;
        run(py, options, limits.progress, move |_| {
            question(&mut *scope.source(subject)?, scope.heaps)
        })
    }

    fn rules(&self) -> PyResult<Game> {
        let game = lock(&self.original).game().cloned();
        game.ok_or_else(|| Error::new_err("this needs the rules of a game, and not only values"))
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

    #[staticmethod]
    fn of_array(py: Python, npy: &[u8], offset: Option<u64>, limits: Limits) -> PyResult<Self> {
        let (npy, reading) = (npy.to_vec(), Reading::default().offset(offset));
        limits.run(py, move |options| Subject::of_array(npy, &reading, options).map(Self::new))
    }

    /// The sequence `along` a position, or else that of the antidiagonals.
    fn slice(&self, along: Option<&str>) -> PyResult<Self> {
        let whole = self.rules()?;
        let slice = along.map_or_else(|| whole.antidiagonals(), |position| whole.along(position));
        Ok(Self::new(Options::new().subject(&slice.map_err(exception)?)))
    }

    /// What the command calls the game.
    fn name(&self) -> Option<String> {
        lock(&self.original).game().map(Game::excerpt)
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
        scope: Scope,
        limits: Limits,
    ) -> PyResult<Bound<'py, PyAny>> {
        let is_normal = !scope.misere;
        let can_be_mapped = || matches!(lock(&self.original).checked_file(..=0), Ok(Some(_)));
        match self.ask_within(py, scope, limits, |source, heaps| Ok(Array::of(source, heaps)))? {
            Ok(array) => Ok(arrays::owning(py, array)),
            Err(error @ grundy::Error::Memory { .. }) if is_normal && can_be_mapped() => {
                Err(Error::new_err(format!(
                    "{error}; raise memory=, or map the stored values with copy=False"
                )))
            }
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

    fn has_moves(&self) -> bool {
        self.rules().is_ok_and(|game| game.has_moves())
    }

    fn options(
        &self,
        py: Python,
        position: Vec<u64>,
        most: usize,
        time: Option<Duration>,
        limits: Limits,
    ) -> PyResult<String> {
        play::options(py, self, &position, most, time, limits)
    }

    fn genus(&self, py: Python, last_heap: u64, limits: Limits) -> PyResult<String> {
        let game = self.rules()?;
        if game.dimensions() > 1 {
            let name = game.excerpt();
            return Err(Error::new_err(format!(
                "the genus is of heaps, and {name} has coordinates"
            )));
        }
        limits.run(py, move |options| {
            let mut misere = Misere::new(options.sequence(&game))?;
            let genera = (0..=last_heap).map(|heap| misere.genus(heap));
            Ok(to_json(&genera.collect::<Outcome<Vec<_>>>()?))
        })
    }

    fn quotient(
        &self,
        py: Python,
        heaps: Heaps,
        time: Option<Duration>,
        limits: Limits,
    ) -> PyResult<Quotient> {
        Quotient::search(py, self.rules()?, heaps, time, limits)
    }

    fn plot(
        &self,
        py: Python,
        path: PathBuf,
        scope: Scope,
        title: Option<String>,
        limits: Limits,
    ) -> PyResult<()> {
        let plot = Plot::new().title(title);
        self.ask_within(py, scope, limits, move |source, heaps| {
            plot.values(source, heaps, &path).map(drop)
        })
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
        scope: Scope,
        job: JobSettings,
        limits: Limits,
    ) -> PyResult<String> {
        let tallying = Tallying::new().job(job.into());
        self.ask_within(py, scope, limits, move |source, heaps| {
            Ok(to_json(&tallying.run(source, heaps)?))
        })
    }

    /// The coordinates of each position in turn. Without a `value` they are the `rare` ones, or
    /// else the records.
    fn list<'py>(
        &self,
        py: Python<'py>,
        scope: Scope,
        value: Option<u64>,
        rare: bool,
        most: Option<u64>,
        limits: Limits,
    ) -> PyResult<Bound<'py, PyArray1<u64>>> {
        let select = value.map_or(if rare { Select::Rare } else { Select::Records }, Select::Value);
        let listing = Listing::new(select).most(most);
        let numbers = self.ask_within(py, scope, limits, move |source, heaps| {
            Ok(listing.run(source, heaps)?.heaps)
        })?;
        Ok(numbers.into_pyarray(py))
    }

    fn count(
        &self,
        py: Python,
        scope: Scope,
        heaps: u64,
        ordered: bool,
        modulus: Option<u64>,
        limits: Limits,
    ) -> PyResult<String> {
        let counting = Counting::new(heaps).ordered(ordered).modulus(modulus);
        self.ask_within(py, scope, limits, move |source, sizes| {
            Ok(to_json(&counting.run(source, sizes)?))
        })
    }

    fn compare(
        &self,
        py: Python,
        other: &Self,
        scope: Scope,
        shift: u64,
        limits: Limits,
    ) -> PyResult<String> {
        let options = limits.options();
        let halved = options.clone().memory(options.memory_limit() / 2);
        let own = self.subject(&halved)?;
        let other = other.subject(&halved)?;
        run(py, options, limits.progress, move |_| {
            // As in the command, a file of values is taken as it is.
            let [own, other] = [own, other].map(|subject| {
                let misere = scope.misere && subject.game().is_some();
                Scope { misere, ..scope.clone() }.source(subject)
            });
            let comparing = Comparing::new().shift(shift);
            Ok(to_json(&comparing.run(&mut *own?, &mut *other?, scope.heaps)?))
        })
    }

    fn save(
        &self,
        py: Python,
        path: PathBuf,
        scope: Scope,
        format: &str,
        force: bool,
        limits: Limits,
    ) -> PyResult<()> {
        let export = Export::new(format_named(format)?).force(force);
        self.ask_within(py, scope, limits, move |source, heaps| {
            export.save(source, heaps, &path).map(drop)
        })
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
