//! Statistics of a game's values, without storing them.

mod count;
mod lattice;
mod single_range;
mod tally;

use std::ops::Range;

pub use count::{Count, Counting};
pub use lattice::LatticeStats;
pub use tally::{LARGEST_COUNTED, Tally};

use crate::base::error::{Error, Result, Setting, invalid};
use crate::base::number::MAX_HEAP;
use crate::game::Game;
use crate::generator::engine::Mask;
use crate::generator::period::Period;
use crate::generator::sequence::{Cube, Job, Sequence, Source, Task, Wanted};
use crate::generator::store::checkpoint::Purpose;

/// What a tally takes for each value up to the largest.
const BYTES_A_VALUE: u64 = 36;

/// A summary of the values from the first heap on.
///
/// ```
/// use grundy::{Job, Sequence, Stats};
///
/// let stats = Stats::of(&mut Sequence::new(&"officers".parse()?), &Job::up_to(30_000))?;
/// assert_eq!((stats.zeros, stats.last_zero), (14, 408));
/// assert_eq!(stats.rare.unwrap().count, 1584);
/// # Ok::<(), grundy::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// `None` for a file of values.
    pub game: Option<Game>,
    /// The first heap counted: 0, unless a file of values starts later.
    #[serde(skip)]
    pub from: u64,
    /// The last heap counted.
    pub last_heap: u64,
    /// Its value.
    pub last_value: u64,
    /// The largest value.
    pub max_value: u64,
    /// The first heap that has it.
    pub max_heap: u64,
    /// The number of losing heaps.
    pub zeros: u64,
    /// The last of them, or 0 if there is none.
    pub last_zero: u64,
    /// How many heaps have each value. `None` if a value exceeds 2^20.
    pub histogram: Option<Vec<u64>>,
    /// The heap and value of the first heap and of each new maximum. `None` without a histogram.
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

impl Stats {
    /// Counts up to the job's last heap, which defaults to that of a table or a file, or until its
    /// time is up. With a time, a game needs no last heap. Through a proved period, any number of
    /// heaps is counted at once.
    pub fn of(source: &mut dyn Source, job: &Job) -> Result<Self> {
        let wanted =
            job.last_heap.map_or(Wanted::new(..), |last_heap| Wanted::new(..=last_heap))?;
        let is_endless = job.time.is_some() && wanted.offered_by(source).end == u64::MAX;
        let heaps = if is_endless { 0..MAX_HEAP + 1 } else { wanted.of(source)? };
        let mut tally = Tally::new(heaps.start, LARGEST_COUNTED);
        match source.sequence_mut() {
            Some(sequence) => {
                Job { last_heap: Some(heaps.end - 1), ..job.clone() }.run(sequence, &mut tally)?
            }
            None if job.checkpoint.is_some() => {
                invalid!("a file of values needs no checkpoint; leave it out")
            }
            None => tally = self::tally(source, heaps, LARGEST_COUNTED)?,
        }
        Ok(Self::from_tally(source.known_game(), &tally))
    }

    fn from_tally(game: Option<Game>, tally: &Tally) -> Self {
        Self {
            from: tally.first,
            last_heap: tally.end - 1,
            last_value: tally.last_value,
            max_value: tally.largest().value,
            max_heap: tally.largest().heap,
            zeros: tally.zeros(),
            last_zero: tally.last_zero(),
            histogram: tally.histogram(),
            records: tally.records().map(<[_]>::to_vec),
            rare: game.as_ref().and_then(|game| rare_heaps(game, tally)),
            game,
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

/// Likewise, with the rank of each position for a heap.
fn tally_cube(cube: &mut Cube, largest_counted: u64) -> Result<Tally> {
    let ranks = cube.ranks();
    tally(cube, ranks, largest_counted)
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
    let budget = source.budget().clone();
    if tally.end < end {
        tally.add(source.read(tally.end..end)?, &budget);
    }
    budget
        .check_scratch(BYTES_A_VALUE * tally.counts().map_or(0, <[_]>::len) as u64, "the histogram")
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
        let budget = source.budget().clone();
        let mut one = Tally::new(tally.end, tally.largest_counted);
        source.each(tally.end..tally.end + stride, &mut |_, values| {
            one.add(values, &budget);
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
