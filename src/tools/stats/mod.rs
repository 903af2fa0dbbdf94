//! Statistics of a game's values, without storing them.

mod count;

mod single_range;
mod tally;

use std::ops::{Range, RangeBounds};

pub use count::{Count, Counting};

pub use tally::{LARGEST_COUNTED, Tally};

use crate::base::budget::Budget;
use crate::base::error::{Error, Result, Setting, invalid};
use crate::base::number::MAX_HEAP;
use crate::base::setters::setters;
use crate::game::{Game, Position};
use crate::generator::engine::Mask;
use crate::generator::period::Period;
use crate::generator::sequence::{Job, Selection, Sequence, Source, Task, Wanted};
use crate::generator::store::checkpoint::Purpose;

/// What a tally takes for each value up to the largest.
const BYTES_PER_VALUE: u64 = 36;
/// An engine that takes longer steps than this does not work ahead.
const MOST_HEAPS_COUNTED_BESIDE: usize = 1 << 20;

/// A way to summarise values, without storing them.
///
/// ```
/// use grundy::{Sequence, Tallying};
///
/// let stats = Tallying::new().run(&mut Sequence::new(&"officers".parse()?), ..=30_000)?;
/// assert_eq!((stats.zeros, stats.last_zero.heap()), (14, Some(408)));
/// assert_eq!(stats.rare.unwrap().count, 1584);
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tallying {
    /// Its time limit, and for a game on heaps its checkpoint.
    pub job: Job,
}

/// A summary of the values from the first heap on. Tuples are in lexicographic order.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// `None` for a file of values.
    pub game: Option<Game>,
    /// The first heap counted: 0, unless a file of values starts later.
    #[serde(skip)]
    pub from: u64,
    /// The last heap counted, or the largest coordinate.
    pub last_heap: u64,
    /// Its value.
    pub last_value: u64,
    /// The largest value.
    pub max_value: u64,
    /// The first position that has it.
    pub max_heap: Position,
    /// The number of losing heaps.
    pub zeros: u64,
    /// The last of them, or 0 if there is none.
    pub last_zero: Position,
    /// How many heaps have each value. `None` if a value exceeds 2^20.
    pub histogram: Option<Vec<u64>>,
    /// The heap and value of the first heap and of each new maximum. `None` without a histogram, or
    /// with coordinates.
    pub records: Option<Vec<[u64; 2]>>,
    /// `None` unless the most heaps that a move leaves is two.
    pub rare: Option<RareHeaps>,
}

/// The sparse space with the fewest rare heaps, heap 0 included.
#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct RareHeaps {
    /// A value is rare if it has an even number of these bits.
    pub mask: u64,
    /// Whether the heap's parity is counted with those bits.
    pub uses_parity: bool,
    /// The number of rare heaps.
    pub count: u64,
    /// The last of them.
    pub last: Option<u64>,
}

impl Tallying {
    /// With no time limit and no checkpoint.
    pub fn new() -> Self {
        Self::default()
    }

    setters!(job: Job);

    /// Counts `heaps`, which start at the first, or as many as there is time for. With a time, a
    /// game on heaps needs no last heap. Through a proved period, any number of heaps is counted at
    /// once.
    pub fn run(&self, source: &mut dyn Source, heaps: impl RangeBounds<u64>) -> Result<Stats> {
        let Job { time, checkpoint } = &self.job;
        let wanted = Wanted::new(heaps)?.check_from_first(source, "a summary")?;
        let is_endless = time.is_some()
            && source.sequence().is_some()
            && wanted.offered_by(source).end == u64::MAX;
        let heaps = if is_endless { 0..MAX_HEAP + 1 } else { wanted.of(source)? };
        if checkpoint.is_some() && source.sequence().is_none() {
            invalid!("a checkpoint is for all the heaps of a game on heaps; leave it out");
        }
        let selection = match *time {
            Some(time) => source.select_in_time(heaps, time),
            None => source.select(heaps),
        }?;
        if selection.places.is_empty() {
            invalid!("no position meets the condition");
        }
        let mut counted = Tally::new(0, LARGEST_COUNTED);
        match source.sequence_mut() {
            Some(sequence) => self.job.run(sequence, &mut counted, selection.places.end)?,
            None => counted = tally(source, selection.places.clone(), LARGEST_COUNTED)?,
        }
        let stats = Stats::from_tally(source.known_game(), &selection, &counted);
        Ok(Stats { rare: stats.rare.filter(|_| !source.is_misere()), ..stats })
    }
}

impl Stats {
    fn from_tally(game: Option<&Game>, selection: &Selection, tally: &Tally) -> Self {
        let (bounds, has_heaps) = (selection.bounds(), selection.axes.len() == 1);
        let has_all_heaps = has_heaps && !selection.has_condition();
        let at_heap =
            |&[place, value]: &[u64; 2]| [selection.position(place).coordinates()[0], value];
        Self {
            game: game.cloned(),
            from: bounds.start,
            last_heap: if has_all_heaps { tally.end - 1 } else { bounds.end - 1 },
            last_value: tally.last_value,
            max_value: tally.largest().value,
            max_heap: selection.position(tally.largest().heap),
            zeros: tally.zeros(),
            last_zero: selection.position(tally.last_zero()),
            histogram: tally.histogram(),
            records: tally
                .records()
                .filter(|_| has_heaps)
                .map(|all| all.iter().map(at_heap).collect()),
            rare: game.filter(|_| has_all_heaps).and_then(|game| rare_heaps(game, tally)),
        }
    }
}

impl Task for Tally {
    fn purpose(&self) -> Purpose {
        Purpose::Stats
    }

    fn counts(&self) -> Vec<u64> {
        self.to_words()
    }

    fn resume(&mut self, counts: &[u64]) -> Option<()> {
        Self::from_words(counts).map(|saved| *self = saved)
    }

    fn is_done(&self, _: &Sequence, end: u64) -> bool {
        self.end >= end
    }

    fn step(&mut self, sequence: &mut Sequence, end: u64) -> Result<()> {
        count_more(sequence, self, end)
    }

    fn break_off(&mut self, _: &mut Sequence) -> Result<()> {
        if self.end > self.first {
            Ok(())
        } else {
            Err(Error::needs(Setting::Time, "the time ran out before the first heap"))
        }
    }
}

/// The tally of `heaps`, with a histogram unless a value exceeds `largest_counted`.
pub fn tally(source: &mut dyn Source, heaps: Range<u64>, largest_counted: u64) -> Result<Tally> {
    let mut tally = Tally::new(heaps.start, largest_counted);
    while tally.end < heaps.end {
        count_more(source, &mut tally, heaps.end)?;
    }
    Ok(tally)
}

/// Counts the next heaps before `end`, at least one.
fn count_more(source: &mut dyn Source, tally: &mut Tally, end: u64) -> Result<()> {
    if let Some(closed_form) =
        source.sequence().and_then(|sequence| sequence.closed_form_from(tally.first))
    {
        *tally = single_range::tally(closed_form, tally.first..end, tally.largest_counted);
    }
    if let Some(period) = source.settled().filter(|period| tally.end >= period.end()) {
        skip_periods(source, tally, period, end)?;
    }
    let (platform, mut budget) = (source.platform(), source.budget().clone());
    let before = tally.end;
    if let Some(sequence) = source.sequence().filter(|_| tally.end < end) {
        let alone = Budget { threads: 1, ..budget.clone() };
        let start = |first| Tally::new(first, tally.largest_counted);
        let bytes_each = 2 * BYTES_PER_VALUE * tally.counts().map_or(0, <[_]>::len).max(256) as u64;
        for part in sequence.fold_replayed(before..end, bytes_each, start, |part, all| {
            part.add(all, platform, &alone)
        })? {
            tally.add_repeated(&part, 1);
        }
    }
    if tally.end == before && before < end {
        let is_new = source.sequence().is_some_and(|sequence| sequence.computes(tally.end));
        let values = source.read(tally.end..end)?;
        // The other threads are busy with the engine's next step.
        if is_new && values.len() <= MOST_HEAPS_COUNTED_BESIDE {
            budget.threads = 1;
        }
        tally.add(values, platform, &budget);
    }
    let bytes = BYTES_PER_VALUE * tally.counts().map_or(0, <[_]>::len) as u64;
    // Other sources leave the eighth of the memory that a sequence has for its landmarks.
    budget.check_scratch(
        if source.sequence().is_some() { bytes } else { bytes / 3 * 2 },
        "the histogram",
    )
}

/// Counts most of what is left without reading it.
fn skip_periods(
    source: &mut dyn Source,
    tally: &mut Tally,
    period: Period,
    end: u64,
) -> Result<()> {
    // Heaps are counted by parity, which an odd period would swap.
    let stride = period.period.saturating_mul(1 + period.period % 2);
    let strides = (end - tally.end) / stride;
    if strides < 2 {
        return Ok(());
    }
    if period.saltus == 0 {
        let (platform, budget) = (source.platform(), source.budget().clone());
        let mut one = Tally::new(tally.end, tally.largest_counted);
        source.each(tally.end..tally.end + stride, &mut |_, values| {
            one.add(values, platform, &budget);
            Ok(())
        })?;
        tally.add_repeated(&one, strides);
    } else if source.read_one(end - 1)? > tally.largest_counted {
        // No zero is left, there will be no histogram, and the largest value is in the last period.
        tally.skip_to(end - period.period);
    }
    Ok(())
}

pub fn has_masks(game: &Game) -> bool {
    game.code().is_some_and(|code| code.most_parts() == 2)
}

/// The mask with the fewest rare heaps among `counts`, and their number, for a game that has masks.
pub fn best_mask(game: &Game, counts: &[[u64; 2]]) -> Option<(Mask, u64)> {
    let code = game.code().filter(|_| has_masks(game))?;
    Some(Mask::best(counts, Mask::parity_of(code)))
}

fn rare_heaps(game: &Game, tally: &Tally) -> Option<RareHeaps> {
    let (mask, count) = best_mask(game, tally.counts()?)?;
    Some(RareHeaps {
        mask: mask.bits,
        uses_parity: mask.parity.is_some(),
        count,
        last: tally.last_rare(mask),
    })
}
