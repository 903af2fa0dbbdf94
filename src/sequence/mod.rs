//! The one driver. Every command gets a game's values here, from a table, a proved period or an
//! engine, and so has resuming, periods, progress and cancelling without code of its own.

#[cfg(feature = "cli")]
pub mod checkpoint;
#[cfg(feature = "cli")]
pub mod compare;
mod options;
mod oracle;
mod periods;
mod store;

use std::ops::{Range, RangeInclusive};
use std::path::Path;
use std::sync::Arc;

pub use options::Options;
pub use oracle::Oracle;
pub use periods::Limits;

use crate::engine::{Computation, Config, Cursor, Quantity};
use crate::error::{Error, Result};
use crate::number::MAX_HEAP;
use crate::period::{Period, Search, single_range};
use crate::rules::{Game, Run};
use crate::table::Table;
use crate::values::{Slice, Value, Values, each_width, width_of};

/// Values in one read, at most, where they have to be made up.
const COPY_LEN: u64 = 1 << 16;
/// A period up to this long is always kept in memory.
const SHORT_PERIOD: u64 = 1 << 22;

/// Is told how many heaps are done.
pub type Progress = Arc<dyn Fn(u64) + Send + Sync>;

/// Values by heap.
pub trait Source {
    /// The first values of `heaps`, at least one. Reading in ascending order is cheapest.
    fn read(&mut self, heaps: Range<u64>) -> Result<Slice<'_>>;

    /// A proved period that the values from its preperiod on are read through, once one is known.
    fn settled(&self) -> Option<Period> {
        None
    }

    /// Calls `visit` with all the values of `heaps`, in order, and the heap that each batch starts at.
    fn each(&mut self, mut heaps: Range<u64>, visit: &mut dyn FnMut(u64, Slice) -> Result<()>) -> Result<()> {
        while !heaps.is_empty() {
            let start = heaps.start;
            heaps.start += self.visit_next(heaps.clone(), &mut |values| visit(start, values))?;
        }
        Ok(())
    }

    /// Like `read`, but the source may work ahead during `visit`. Returns how many values there were.
    fn visit_next(&mut self, heaps: Range<u64>, visit: &mut dyn FnMut(Slice) -> Result<()>) -> Result<u64> {
        let values = self.read(heaps)?;
        visit(values).map(|()| values.len() as u64)
    }
}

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
    game: Game,
    quantity: Quantity,
    computation: Computation,
    cursor: Cursor,
    search: Search,
    /// Always a proved one.
    period: Option<Period>,
    /// A whole number of periods, from the preperiod on.
    cycle: Option<Values>,
    table: Option<Table>,
    buffer: Values,
    progress: Option<Progress>,
}

impl Sequence {
    /// The values of `game`, with the default [`Options`].
    pub fn new(game: &Game) -> Self {
        Self::with_options(game, &Options::default())
    }

    /// The values of `game`.
    pub fn with_options(game: &Game, options: &Options) -> Self {
        Self::configured(game, Quantity::Values, &options.config())
    }

    /// The game in a native table. Its stored values are used, and later heaps are computed on from them.
    pub fn open(path: impl AsRef<Path>, options: &Options) -> Result<Self> {
        Ok(Self::from_table(Table::open(path.as_ref())?, &options.config()))
    }

    pub(crate) fn configured(game: &Game, quantity: Quantity, config: &Config) -> Self {
        Self {
            game: game.clone(),
            quantity,
            computation: Computation::new(game, quantity, config),
            cursor: Cursor::default(),
            search: Search::new(game),
            period: game.single_range().filter(|_| !config.by_definition).map(single_range::period),
            cycle: None,
            table: None,
            buffer: Values::default(),
            progress: None,
        }
    }

    pub(crate) fn from_table(table: Table, config: &Config) -> Self {
        let mut sequence = Self::configured(table.game(), Quantity::Values, config);
        sequence.attach(table);
        sequence
    }

    /// The game whose values these are.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The value of one heap. Without a proved period, this computes every heap up to it.
    pub fn value(&mut self, heap: u64) -> Result<u64> {
        Ok(self.read(heap..heap_after(heap)?)?.get(0))
    }

    /// The values of consecutive heaps.
    pub fn values(&mut self, heaps: RangeInclusive<u64>) -> Result<Vec<u64>> {
        let heaps = *heaps.start()..heap_after(*heaps.end())?;
        self.config().check_scratch(heaps.end.saturating_sub(heaps.start).saturating_mul(8), "listing the values")?;
        let mut all = Vec::new();
        self.each(heaps, &mut |_, values| {
            all.extend(values.iter());
            Ok(())
        })?;
        Ok(all)
    }

    pub(crate) fn config(&self) -> &Config {
        &self.computation.config
    }

    pub(crate) fn computation(&self) -> &Computation {
        &self.computation
    }

    pub(crate) fn proved(&self) -> Option<Period> {
        self.period
    }

    pub(crate) fn report_to(&mut self, progress: Progress) {
        self.progress = Some(progress);
    }

    /// The number of heaps in the table that this was opened from.
    pub(crate) fn stored(&self) -> u64 {
        self.table.as_ref().map_or(0, Table::len)
    }

    /// The number of heaps that are stored or computed.
    pub(crate) fn known(&self) -> u64 {
        self.stored().max(self.computation.len())
    }

    fn attach(&mut self, table: Table) {
        if table.len() > self.stored() {
            self.period = self.period.or(table.period());
            self.table = Some(table);
        }
    }

    /// Reports progress, and stops work that was cancelled.
    pub(crate) fn monitor(&self) -> impl Fn(u64) -> Result<()> + use<> {
        let (progress, config) = (self.progress.clone(), self.config().clone());
        move |done| {
            progress.iter().for_each(|progress| progress(done));
            config.check_cancelled()
        }
    }

    /// Takes the computation a little further, to `until` heaps at most, and looks for a period.
    pub(crate) fn step(&mut self, until: u64) -> Result<()> {
        Computation::beside_scout(self, |this| &mut this.computation, until, |this| this.advance_and_search(until))
    }

    fn advance_and_search(&mut self, until: u64) -> Result<()> {
        let len = self.computation.len();
        self.monitor()(len)?;
        let until = until.min(self.search.next_stop(len));
        match &mut self.table {
            Some(table) if len < table.len() => self.computation.adopt(table.read(len..until)?)?,
            _ => self.computation.advance(until)?,
        }
        // A replay that is under way may rest on what these heaps have just changed.
        self.cursor = Cursor::default();
        self.period = self.search.follow(&self.computation)?;
        Ok(())
    }

    /// Values in memory, if they fit.
    pub(crate) fn collect(&mut self, heaps: Range<u64>, purpose: &str) -> Result<Values> {
        let (config, count) = (self.config().clone(), heaps.end - heaps.start);
        let mut all = Values::default();
        self.each(heaps, &mut |_, values| {
            let width =
                if values.width() > all.width() { width_of(values.max()).max(all.width()) } else { all.width() };
            config.check_scratch(count.saturating_mul(width as u64), purpose)?;
            all.widen(width);
            all.try_grow(count as usize);
            all.extend(values);
            Ok(())
        })?;
        Ok(all)
    }

    fn read_known(&mut self, heaps: Range<u64>) -> Result<Slice<'_>> {
        match &mut self.table {
            Some(table) if heaps.start < table.len() => table.read(heaps),
            _ => self.cursor.read(&self.computation, heaps),
        }
    }

    fn read_range(&mut self, moves: Run, heaps: Range<u64>) -> Slice<'_> {
        let end = heaps.end.min(heaps.start + COPY_LEN);
        self.buffer = Values::zeroed(0, width_of(moves.last / moves.first + 1));
        let mut heap = heaps.start;
        while heap < end {
            let (value, next) = (single_range::value(moves, heap), single_range::next_change(moves, heap).min(end));
            each_width!(Values, &mut self.buffer, buffer => buffer.resize((next - heaps.start) as usize, Value::truncated(value)));
            heap = next;
        }
        self.buffer.as_slice()
    }

    fn read_periodic(&mut self, period: Period, heaps: Range<u64>) -> Result<Slice<'_>> {
        let count = heaps.end - heaps.start;
        let fits = period.period.saturating_mul(8) <= self.config().memory / 2;
        if self.cycle.is_none() && fits && (period.period <= SHORT_PERIOD || count > period.period) {
            self.cycle =
                self.collect(period.preperiod..period.end(), "the period").map(Some).or_else(|error| match error {
                    Error::Memory { .. } => Ok(None),
                    other => Err(other),
                })?;
        }
        // Repeating a short period makes for long reads.
        while let Some(cycle) =
            self.cycle.as_mut().filter(|cycle| period.saltus == 0 && (cycle.len() as u64) < count.min(COPY_LEN))
        {
            cycle.extend(cycle.clone().as_slice());
        }
        let (heap, laps) = period.reduce(heaps.start);
        if period.saltus > 0 {
            let mut raised = Vec::new();
            let count = count.min(COPY_LEN) as usize;
            let values = match &self.cycle {
                Some(cycle) => cycle.as_slice().skip((heap - period.preperiod) as usize),
                None => self.read_known(heap..period.end())?,
            };
            for value in values.take(count as u64).iter() {
                raised.push(period.raise(value, laps)?);
            }
            while let Some(cycle) = self.cycle.as_ref().filter(|_| raised.len() < count) {
                let laps = period.reduce(heaps.start + raised.len() as u64).1;
                for value in cycle.as_slice().take((count - raised.len()) as u64).iter() {
                    raised.push(period.raise(value, laps)?);
                }
            }
            self.buffer = Values::U64(raised);
            return Ok(self.buffer.as_slice());
        }
        match self.cycle {
            Some(ref cycle) => {
                Ok(cycle.as_slice().skip((heap - period.preperiod) as usize).take(count.min(16 * COPY_LEN)))
            }
            None => self.read_known(heap..period.end().min(heap + count)),
        }
    }
}

impl Source for Sequence {
    fn settled(&self) -> Option<Period> {
        self.period.map(|period| Period { preperiod: period.preperiod.max(self.stored()), ..period })
    }

    fn visit_next(&mut self, heaps: Range<u64>, visit: &mut dyn FnMut(Slice) -> Result<()>) -> Result<u64> {
        let computes = self.period.is_none() && heaps.start == self.computation.len();
        Computation::beside_scout(
            self,
            |this| &mut this.computation,
            if computes { heaps.end } else { 0 },
            |this| {
                let values = this.read(heaps)?;
                visit(values).map(|()| values.len() as u64)
            },
        )
    }

    fn read(&mut self, heaps: Range<u64>) -> Result<Slice<'_>> {
        let closed_form =
            self.game.single_range().filter(|_| !self.config().by_definition && heaps.start >= self.stored());
        while self.period.is_none() && self.known() <= heaps.start {
            self.step(heaps.end)?;
        }
        self.monitor()(heaps.start)?;
        match (closed_form, self.period) {
            (Some(moves), _) => Ok(self.read_range(moves, heaps)),
            (_, Some(period)) if heaps.start >= self.known() => self.read_periodic(period, heaps),
            _ => self.read_known(heaps),
        }
    }
}

impl std::fmt::Debug for Sequence {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.debug_struct("Sequence").field("game", &self.game).field("known", &self.known()).finish_non_exhaustive()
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

#[cfg(all(test, feature = "cli"))]
mod tests;
