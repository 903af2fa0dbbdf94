//! The one driver. Every question gets a game's values here, from a table, a proved period or an
//! engine, and so has resuming, periods, progress and cancelling without code of its own.

mod chunks;
mod conclusion;
mod exceptions;
mod job;
mod lattice;
mod oracle;
mod period_report;
mod periods;
mod reading;
mod selection;
mod source;
mod store;
mod tables;
mod valuer;

use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

pub use chunks::{Chunk, Chunks, Unsigned};
pub use exceptions::exceptions;
pub use job::{Job, SaveTimer, Task};
#[cfg(feature = "plot")]
pub use lattice::Cuboid;
pub use lattice::Lattice;
pub use oracle::Oracle;
pub use period_report::{PeriodReport, PeriodSearch};
pub use periods::FindPeriod;
pub use selection::Selection;
pub use source::{Read, Source, Wanted, collect};
pub use valuer::Valuer;

use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result, invalid};
use crate::base::number::MAX_HEAP;
use crate::base::values::Values;
use crate::game::Game;
use crate::generator::engine::{Computation, GapReader, Quantity, Setup};
use crate::generator::options::Options;
use crate::generator::period::{Period, Search, SingleRange};
use crate::generator::store::checkpoint::{Checkpoint, is_checkpoint};
use crate::generator::store::table::Table;
use crate::generator::vector;

/// The Grundy values of one game, computed as they are asked for.
///
/// A period is looked for along the way, and once one is proved any heap is a look-up.
///
/// ```
/// let mut kayles = grundy::Sequence::new(&"kayles".parse()?);
/// assert_eq!(kayles.values(0..=6)?, [0, 1, 2, 3, 1, 4, 3]);
/// assert_eq!(kayles.value(10u64.pow(18))?, 1);
/// # Ok::<(), grundy::Error>(())
/// ```
pub struct Sequence {
    computation: Computation,
    gap_reader: GapReader,
    /// The checkpoint that the computation came from.
    checkpoint: Option<PathBuf>,
    /// If this was opened from it, the heaps that it covered. Else 0.
    opened_heaps: u64,
    search: Search,
    /// It stands in for the engine, unless that is the reference.
    closed_form: Option<SingleRange>,
    /// Always a proved one.
    period: Option<Period>,
    /// The table or checkpoint that stated the period, if it was not proved here.
    period_file: Option<PathBuf>,
    /// A whole number of periods, from the preperiod on.
    cycle: Option<Values>,
    table: Option<Table>,
    /// If the last search ran out of time and found nothing, the number of heaps that it can vouch
    /// for.
    vouched: Option<u64>,
    /// The values of the latest read, where they had to be made up.
    buffer: Values,
}

impl Options {
    /// The values of a game on heaps, under these options.
    pub fn sequence(&self, game: &Game) -> Sequence {
        Sequence::with_setup(game, Quantity::Values, &self.setup())
    }
}

impl Sequence {
    /// The values of a game on heaps, with the default options. [`Options::sequence`] takes others.
    pub fn new(game: &Game) -> Self {
        Options::new().sequence(game)
    }

    /// The game in a native table or a checkpoint. Its stored values are used, and later heaps are
    /// computed on from them. The file is not changed, and a run may be adding to it.
    ///
    /// The heaps that a checkpoint lacks are replayed from those that it holds. A replay that does
    /// not arrive at the next of them is [`Error::Damaged`].
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        let (path, setup) = (path.as_ref(), options.setup());
        if !is_checkpoint(path) {
            return Ok(Self::from_table(Table::open(path)?, &setup));
        }
        let saved = Checkpoint::read_values(path, &setup)?;
        let mut sequence = Self::with_setup(saved.computation.game(), Quantity::Values, &setup);
        sequence.go_on_from(saved.computation, saved.period, path);
        // Through a period, `stats` counts heaps that it does not compute.
        let counted = saved.counts.first().copied().filter(|_| sequence.period.is_some());
        sequence.opened_heaps = sequence.known().max(counted.unwrap_or(0).min(MAX_HEAP + 1));
        Ok(sequence)
    }

    /// The same game or file under another setup, with nothing more computed.
    pub(crate) fn afresh(&self, setup: &Setup) -> Result<Self> {
        let mut fresh = Self::with_setup(self.game(), Quantity::Values, setup);
        if let Some(table) = &self.table {
            fresh.attach(table.try_clone()?);
        }
        if let Some(path) = self.checkpoint.as_ref().filter(|_| self.opened_heaps > 0) {
            let Some(copy) = fresh.computation.restored(self.computation.saved()) else {
                invalid!("{} lacks values that this engine needs", path.display())
            };
            fresh.go_on_from(copy, self.period, path);
            fresh.opened_heaps = self.opened_heaps;
        }
        Ok(fresh)
    }

    pub(crate) fn with_setup(game: &Game, quantity: Quantity, setup: &Setup) -> Self {
        let closed_form = SingleRange::of(game.shape()).filter(|_| !setup.tuning.by_definition);
        Self {
            computation: Computation::new(game, quantity, setup),
            gap_reader: GapReader::default(),
            checkpoint: None,
            opened_heaps: 0,
            search: Search::new(),
            closed_form,
            period: closed_form.map(SingleRange::proved),
            period_file: None,
            cycle: None,
            table: None,
            vouched: None,
            buffer: Values::default(),
        }
    }

    pub(crate) fn from_table(table: Table, setup: &Setup) -> Self {
        let mut sequence = Self::with_setup(table.game(), Quantity::Values, setup);
        sequence.attach(table);
        sequence
    }

    /// A cheaper sequence that has only the wins and losses of this one, if there is such.
    pub(crate) fn of_outcomes(&self) -> Option<Self> {
        let quantity = Quantity::for_outcomes(self.game());
        let is_cheaper = quantity != self.computation.quantity() && self.stored_heaps().is_none();
        is_cheaper.then(|| Self::with_setup(self.game(), quantity, self.setup()))
    }

    /// The game whose values these are.
    pub fn game(&self) -> &Game {
        self.computation.game()
    }

    /// The value of one heap. Without a proved period, this computes every heap up to it.
    pub fn value(&mut self, heap: u64) -> Result<u64> {
        self.read_one(heap)
    }

    /// The values of consecutive heaps.
    pub fn values(&mut self, heaps: RangeInclusive<u64>) -> Result<Vec<u64>> {
        let heaps = *heaps.start()..heap_after(*heaps.end())?;
        self.budget().check_scratch(
            heaps.end.saturating_sub(heaps.start).saturating_mul(8),
            "listing the values",
        )?;
        let mut all = Vec::new();
        all.try_reserve_exact(heaps.end.saturating_sub(heaps.start) as usize)
            .map_err(|_| self.budget().refused_by_system("listing the values"))?;
        self.each(heaps, &mut |_, values| {
            all.extend(values.iter());
            Ok(())
        })?;
        Ok(all)
    }

    pub(crate) fn setup(&self) -> &Setup {
        &self.computation.setup
    }

    pub(crate) fn computation(&self) -> &Computation {
        &self.computation
    }

    pub(crate) fn proved(&self) -> Option<Period> {
        self.period
    }

    pub(crate) fn period_file(&self) -> Option<&Path> {
        self.period_file.as_deref()
    }

    /// The closed form, if it gives every heap from `first` on. A table has the last word on its
    /// own.
    pub(crate) fn closed_form_from(&self, first: u64) -> Option<SingleRange> {
        self.closed_form.filter(|_| first >= self.stored())
    }

    pub(crate) fn table(&self) -> Option<&Table> {
        self.table.as_ref()
    }

    /// The number of heaps in the table that this was opened from.
    pub(crate) fn stored(&self) -> u64 {
        self.table.as_ref().map_or(0, Table::len)
    }

    /// The number of heaps that are stored or computed.
    pub(crate) fn known(&self) -> u64 {
        self.stored().max(self.computation.len())
    }

    /// Whether reading `heap` sets the engine to work.
    pub(crate) fn computes(&self, heap: u64) -> bool {
        self.period.is_none() && self.known() <= heap
    }

    /// Does `work` under a deadline. `None` if it was broken off at the cut-off.
    fn within<T>(
        &mut self,
        deadline: Option<Deadline>,
        work: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<Option<T>> {
        let outer = self.budget().deadline;
        self.set_deadline(Deadline::earlier(outer, deadline));
        let outcome = match work(self) {
            Err(Error::OutOfTime) => Ok(None),
            outcome => outcome.map(Some),
        };
        self.set_deadline(outer);
        outcome
    }

    fn set_deadline(&mut self, deadline: Option<Deadline>) {
        self.computation.setup.budget.deadline = deadline;
    }

    fn attach(&mut self, mut table: Table) {
        if table.len() > self.stored() {
            table.cache_within(self.budget());
            self.believe(table.period(), table.path());
            self.table = Some(table);
        }
    }

    /// Takes the `period` that `file` states, unless one is known.
    fn believe(&mut self, period: Option<Period>, file: &Path) {
        if self.period.is_none() && period.is_some() {
            self.period = period;
            self.period_file = Some(file.into());
        }
    }

    /// Takes the computation that `file` held for its own, with the period that it states.
    fn go_on_from(&mut self, computation: Computation, period: Option<Period>, file: &Path) {
        if computation.len() >= self.computation.len() {
            self.computation = computation;
            self.gap_reader = GapReader::default();
            self.checkpoint = Some(file.into());
            self.search = Search::new();
        }
        self.believe(period.filter(|period| period.end() <= self.known()), file);
    }

    /// Takes the computation a little further, to `until` heaps at most, and looks for a period.
    fn step(&mut self, until: u64) -> Result<()> {
        debug_assert!(self.period.is_none(), "a proved period makes computing needless");
        let len = self.computation.len();
        self.budget().report(len)?;
        self.computation.setup.budget.take_up_slack();
        self.computation.setup.budget.goal = until;
        let until = until.min(self.search.next_stop(len));
        // A replay that is under way may rest on what the new heaps change.
        self.gap_reader = GapReader::default();
        match &mut self.table {
            Some(table) if len < table.len() => self.computation.adopt(table.read(len..until)?)?,
            _ => self.computation.advance(until)?,
        }
        self.describe_heaps_from(len);
        self.period = self.search.follow(&self.computation)?;
        Ok(())
    }

    /// Tells whoever is watching of the heaps that were just computed.
    fn describe_heaps_from(&self, first: u64) {
        let computation = &self.computation;
        let history = &computation.history;
        self.budget().describe(|details| {
            let space = computation.sparse_space();
            // Statistics count heap 0 too, which the engine has no need to list.
            details.rare_heaps =
                space.map(|space| space.rare.len() as u64 + u64::from(!space.mask.is_common(0, 0)));
            details.max_value = match (space, details.max_value) {
                _ if computation.quantity() == Quantity::Outcomes => None,
                (Some(space), _) => Some(space.max_value),
                (None, Some(largest)) => {
                    let new = history.latest(history.len() - first);
                    Some(largest.max(vector::largest(computation.setup.tuning.platform, new)))
                }
                (None, None) => Some(history.largest_held()),
            };
        });
    }
}

impl std::fmt::Debug for Sequence {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Sequence")
            .field("game", self.game())
            .field("known", &self.known())
            .finish_non_exhaustive()
    }
}

/// The number of heaps up to `heap`.
pub(crate) fn heap_after(heap: u64) -> Result<u64> {
    if heap > MAX_HEAP {
        Err(Error::Limit(format!("heap {heap} is too large: the limit is 2^63-1")))
    } else {
        Ok(heap + 1)
    }
}

#[cfg(test)]
mod tests;
