//! Running a sweep, with its rows to a visitor, a stream or a file.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use super::delivery::{Consignment, Delivery};
use super::families::Families;
use super::file::{Finished, SweepFile};
use super::pool::Pool;
use super::row::SweepRow;
use super::settings::Settings;
use super::summary::SweepSummary;
use super::worker::Workplace;
use crate::base::error::{At, Error, Result, Visit, with_visitor};
use crate::files::guard::{is_stream, open_stream};
use crate::generator::options::Options;

/// For a stream. If it leads to a file, such long writes are twice as fast as those of one worker's
/// rows. On many cores the writer bounds a sweep of tiny games.
const MOST_BYTES_PER_WRITE: usize = 1 << 19;

/// A search for the period of every game of some families.
///
/// ```
/// use grundy::{Options, Sweep};
///
/// let sweep = Sweep::builder(&["0.?"]).last_heap(1000).build(&Options::new())?;
/// let mut open = Vec::new();
/// let summary = sweep.run(&Options::new(), |rows| {
///     open.extend(rows.iter().filter(|row| row.period.is_none()).map(|row| row.game.to_string()));
///     Ok::<(), grundy::Error>(())
/// })?;
/// assert_eq!((summary.proved, open), (7, vec!["0.6".to_string()]));
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Sweep {
    pub(crate) families: Families,
    pub(super) settings: Settings,
    /// Those after the settings.
    pub(super) columns: Vec<String>,
    pub(super) is_timed: bool,
    pub(super) tables: Option<PathBuf>,
}

/// Where the rows go.
#[derive(Default)]
struct Outputs<'a> {
    file: Option<&'a SweepFile>,
    /// With its name for messages.
    stream: Option<(&'a mut (dyn Write + Send), &'a Path)>,
    visit: Option<Visit<'a, SweepRow>>,
}

impl Sweep {
    /// Gives `visit` the rows in the families' order, some at a time, on a thread of its own. A
    /// game that outgrows the memory ends the sweep with an error, and so does an error of `visit`.
    pub fn run<E: From<Error> + Send>(
        &self,
        options: &Options,
        visit: impl FnMut(&[SweepRow]) -> Result<(), E> + Send,
    ) -> Result<SweepSummary, E> {
        with_visitor(visit, |visit| {
            self.go_on(
                Finished::default(),
                options,
                Outputs { visit: Some(visit), ..Outputs::default() },
            )
        })
    }

    /// Writes the rows to a stream as CSV.
    pub fn write(&self, options: &Options, mut out: impl Write + Send) -> Result<SweepSummary> {
        let stream = Some((&mut out as _, "the output".as_ref()));
        self.go_on(Finished::default(), options, Outputs { stream, ..Outputs::default() })
    }

    /// Like [`Self::run`], and writes the rows to `path` as CSV. A file of another sweep is an
    /// error.
    ///
    /// A stop or a kill loses no finished game, and little of a long one: they wait in the folder
    /// `PATH.work`. The same call goes on from there, and gives `visit` the rows that it adds to
    /// the file.
    pub fn save<E: From<Error> + Send>(
        &self,
        path: &Path,
        options: &Options,
        visit: impl FnMut(&[SweepRow]) -> Result<(), E> + Send,
    ) -> Result<SweepSummary, E> {
        with_visitor(visit, |visit| {
            let outputs = Outputs { visit: Some(visit), ..Outputs::default() };
            if is_stream(path) {
                let stream = Some((&mut open_stream(path)? as _, path));
                return self.go_on(Finished::default(), options, Outputs { stream, ..outputs });
            }
            let (file, finished) =
                SweepFile::open(path, self.settings, &self.columns, &options.budget())?;
            let swept = self.go_on(finished, options, Outputs { file: Some(&file), ..outputs });
            let closed = file.close(swept.is_ok());
            swept.and_then(|summary| closed.map(|()| summary))
        })
    }

    /// Does the games that are not `finished`.
    fn go_on(
        &self,
        finished: Finished,
        options: &Options,
        mut outputs: Outputs,
    ) -> Result<SweepSummary> {
        let mut setup = options.setup();
        setup.budget.memory = setup.budget.memory.saturating_sub(self.families.bytes());
        let budget = setup.budget.clone();
        let (all, earlier) = (self.settings.rows(), finished.summary.games());
        budget.announce(all);
        budget.describe(|details| details.counts_games = true);
        budget.report(earlier)?;
        if let Some(folder) = &self.tables {
            std::fs::create_dir_all(folder).at(folder)?;
            budget.note_saved(format!("The tables in {} keep their heaps", folder.display()), true);
        }
        if let Some((out, name)) = &mut outputs.stream {
            let header = SweepRow::header(&self.columns);
            writeln!(out, "{header}").and_then(|()| out.flush()).at(name)?;
        }

        let chores = if self.tables.is_some() { all } else { all - earlier };
        let workers = chores.clamp(1, budget.threads as u64) as usize;
        let file = outputs.file;
        let csv = (file.is_some() || outputs.stream.is_some()).then_some(&self.settings);
        let delivery = Delivery::new(workers, budget.scratch(), csv, outputs.visit.is_some());
        let place = Workplace {
            families: &self.families,
            columns: &self.columns,
            is_timed: self.is_timed,
            settings: self.settings,
            file,
            delivery: &delivery,
            tables: self.tables.as_deref(),
            writing: Default::default(),
        };
        let pool = Pool::new(&place, setup, workers, finished.summary);
        let note_saved = |games: u64| {
            let words =
                |file: &SweepFile| format!("{games} of {all} games are saved in {}", file.places());
            file.iter().for_each(|file| budget.note_saved(words(file), true));
        };
        let mut saved = earlier;
        let mut output = |rows: Consignment| {
            file.iter().try_for_each(|file| file.write(&rows))?;
            if saved < earlier + rows.new_rows {
                saved = earlier + rows.new_rows;
                budget.progress.iter().for_each(|progress| progress.set_done(saved));
                note_saved(saved);
            }
            outputs.pass_on(&rows)
        };
        let ahead = finished.ahead.keys().copied().collect();
        let work = || pool.run(finished.in_order, &ahead);
        let swept =
            delivery.run(finished.in_order, finished.ahead, &mut output, &|| pool.stop(), work);
        note_saved(saved);
        swept.map(|()| pool.into_summary())
    }
}

impl Outputs<'_> {
    /// Gives the stream and the visitor the rows that are due.
    fn pass_on(&mut self, consignment: &Consignment) -> Result<()> {
        let due = consignment.due;
        if let Some((out, name)) = self.stream.as_mut().filter(|_| !due.is_empty()) {
            let bytes = due.iter().map(|rows| rows.csv.len()).sum::<usize>();
            let mut out = BufWriter::with_capacity(bytes.min(MOST_BYTES_PER_WRITE), out);
            let written = due.iter().try_for_each(|rows| out.write_all(&rows.csv));
            let flushed = written.and_then(|()| out.flush());
            // After a failure, dropping it would try once more.
            drop(out.into_parts());
            flushed.at(name)?;
        }
        self.visit
            .iter_mut()
            .try_for_each(|visit| due.iter().try_for_each(|rows| visit(&rows.rows)))
    }
}
