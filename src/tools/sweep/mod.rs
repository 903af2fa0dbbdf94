//! The period of every game of a family, across threads, as rows in the family's order.

mod cousins;
mod families;
mod file;
mod finding;
mod info;
mod merge;
mod reader;
#[cfg(feature = "plot")]
mod results;
mod row;
mod schedule;
mod settings;
mod summary;
mod template;
#[cfg(test)]
mod tests;
mod worker;

use std::path::{Path, PathBuf};
use std::time::Duration;

pub(crate) use families::Families;
pub use families::FamilyOptions;
pub use info::SweepInfo;
#[cfg(feature = "internals")]
pub(crate) use reader::RowFile;
#[cfg(feature = "plot")]
pub use results::Results;
pub use row::SweepRow;
pub use settings::Shard;
pub use summary::SweepSummary;

use crate::base::error::{At, Error, Result, Visit, with_visitor};
use crate::generator::options::Options;
use crate::generator::store::{check_not_replaced, disk};
use settings::Settings;
use worker::Workers;

/// A search for the period of every game of some families.
///
/// ```
/// let mut sweep = grundy::Sweep::new(&["0.?"], None)?;
/// sweep.last_heap = 1000;
/// let mut open = Vec::new();
/// let summary = sweep.run(&grundy::Options::default(), |rows| {
///     open.extend(rows.iter().filter(|row| row.period.is_none()).map(|row| row.game.to_string()));
///     Ok::<(), grundy::Error>(())
/// })?;
/// assert_eq!((summary.proved, open), (7, vec!["0.6".to_string()]));
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Sweep {
    families: Families,
    /// Give a game up after this heap. The default is 10,000.
    pub last_heap: u64,
    /// Give a game up after this long. Its table then ends early too.
    pub time: Option<Duration>,
    /// The periods of wins and losses, and not of the values.
    pub outcomes: bool,
    /// Also write each game's native table, to the last heap, in this folder.
    pub tables: Option<PathBuf>,
    /// The part of the games to do.
    pub shard: Shard,
}

impl Sweep {
    /// A family is a game, a native table, a code with `?` for any octal digit and `x` for any
    /// hexadecimal one, `subsets:1..15`, or `@FILE`. That has a game on each line or is a sweep's
    /// output, and `@-` is standard input. `size` keeps the subsets of that many moves.
    pub fn new(families: &[impl AsRef<str>], size: Option<u64>) -> Result<Self> {
        Self::with_options(families, &FamilyOptions { size, ..FamilyOptions::default() })
    }

    /// Like [`Self::new`], also for templates and for the games that an earlier sweep left open.
    pub fn with_options(families: &[impl AsRef<str>], options: &FamilyOptions) -> Result<Self> {
        let families =
            Families::new(&families.iter().map(AsRef::as_ref).collect::<Vec<_>>(), options)?;
        Ok(Self {
            families,
            last_heap: 10_000,
            time: None,
            outcomes: false,
            tables: None,
            shard: Shard::default(),
        })
    }

    /// Gives `visit` the rows in the families' order, some at a time. Each game takes one thread
    /// and its share of the memory. A game that outgrows that ends the sweep with an error, and so
    /// does an error of `visit`.
    pub fn run<E: From<Error> + Send>(
        &self,
        options: &Options,
        visit: impl FnMut(&[SweepRow]) -> Result<(), E> + Send,
    ) -> Result<SweepSummary, E> {
        with_visitor(visit, |visit| self.go_on(SweepSummary::default(), options, visit))
    }

    /// Like [`Self::run`], and writes the rows to `path` as CSV. It goes on from the rows that the
    /// file has, and `visit` is given only the new ones. A file of another sweep is an error.
    pub fn save<E: From<Error> + Send>(
        &self,
        path: &Path,
        options: &Options,
        visit: impl FnMut(&[SweepRow]) -> Result<(), E> + Send,
    ) -> Result<SweepSummary, E> {
        with_visitor(visit, |visit| {
            let mut summary = SweepSummary::default();
            let (file, _lock) =
                file::resume(path, &self.settings(), self.families.variables(), &mut summary)?;
            let swept = self.go_on(summary, options, &mut |rows| {
                check_not_replaced(&file, path)?;
                SweepRow::write_csv(rows, false, &file).at(path).and_then(|()| visit(rows))
            });
            let synced = if path.is_file() { disk::sync(&file).at(path) } else { Ok(()) };
            swept.and_then(|summary| synced.map(|()| summary))
        })
    }

    /// Does the games after those that `summary` has.
    fn go_on(
        &self,
        mut summary: SweepSummary,
        options: &Options,
        visit: Visit<SweepRow>,
    ) -> Result<SweepSummary> {
        let setup = options.setup();
        setup.budget.announce(self.settings().rows());
        setup.budget.describe(|details| details.counts_games = true);
        setup.budget.report(summary.games())?;
        Workers::new(self, &setup).run(summary.games(), &mut |rows| {
            visit(rows)?;
            summary.add(rows);
            setup.budget.progress.iter().for_each(|progress| progress.set_done(summary.games()));
            Ok(())
        })?;
        Ok(summary)
    }

    fn settings(&self) -> Settings {
        Settings {
            family_size: self.families.len(),
            shard: self.shard,
            family_id: self.families.id(),
            heap_limit: self.last_heap,
            time_limit: self.time.map(|time| time.as_secs_f64()),
            outcomes: self.outcomes,
        }
    }
}
