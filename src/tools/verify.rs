//! Checking a native table or a checkpoint: every checksum and replay, a sample of heaps against
//! the definition, and its period.

use std::ops::ControlFlow;
use std::path::Path;
use std::time::{Duration, Instant};

use crate::base::budget::Budget;
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result};
use crate::game::{Game, Moves};
use crate::generator::engine::{Setup, value_by_definition};
use crate::generator::options::Options;
use crate::generator::period::{Period, Reproof, first_exception, prove_again};
use crate::generator::sequence::{Read, Sequence, collect};
use crate::generator::store::checkpoint::Checkpoint;
use crate::generator::store::table::Table;
use crate::tools::stats;

/// One heap of a huge table has more options than can be listed, so the sample is cut off.
const TIME_LIMIT: Duration = Duration::from_secs(10);
/// Proving a period again may take as long as finding it did, so that is cut off too.
const PROOF_TIME_LIMIT: Duration = Duration::from_secs(60);
/// So many values are held however short the period, so that they are compared in long runs.
const LEAST_HELD: u64 = 1 << 18;
/// The definition keeps a bit for each value, so larger ones are not followed.
const LARGEST_OPTION: u64 = 1 << 28;
/// Values looked up between two looks at the clock.
const LOOKUPS_PER_CHECK: u64 = 1 << 16;

/// Whether a native table or a checkpoint is whole.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Verification {
    /// Whether nothing was found wrong.
    pub ok: bool,
    /// `None` if no heap can be read.
    pub game: Option<Game>,
    /// `None` if no heap can be read.
    pub last_heap: Option<u64>,
    /// The first and last heap of each range that fails its checksum or the definition.
    pub damaged: Vec<[u64; 2]>,
    /// How many heaps were recomputed.
    pub recomputed: u64,
    /// The period that the table claims, whether or not it holds.
    #[serde(skip)]
    pub stored_period: Option<Period>,
    /// Whether the table has a period, which was proved again and is the least.
    pub period_confirmed: bool,
    /// Whether a limit of time or memory ended that proof. The period is then neither confirmed nor
    /// found wrong.
    pub period_cut_off: bool,
    /// What is wrong with the table as a whole, or which limit was reached, in words.
    #[serde(skip)]
    pub problem: Option<String>,
}

impl Verification {
    /// Checks every checksum. Then it recomputes `sample` heaps from the definition and the stored
    /// values, the last heap first, for 10 seconds at most. If all is well so far, it proves the
    /// stored period again, for a minute at most.
    ///
    /// Of a checkpoint, every replay must arrive too. The sample is of the first heaps, as far as
    /// it holds them all.
    pub fn of(path: impl AsRef<Path>, sample: u64, options: &Options) -> Result<Self> {
        let path = path.as_ref();
        let checked = Sequence::open(path, options)
            .and_then(|mut sequence| Self::of_sequence(&mut sequence, path, sample));
        match checked {
            Err(error @ Error::Damaged { .. }) => {
                Ok(Self { problem: Some(error.to_string()), ..Self::default() })
            }
            checked => checked,
        }
    }

    fn of_sequence(sequence: &mut Sequence, path: &Path, sample: u64) -> Result<Self> {
        let setup = &sequence.setup().clone();
        let mut verdict = match sequence.table() {
            Some(table) => Self::of_table(&mut table.try_clone()?, sample, &setup.budget)?,
            None => Self::of_checkpoint(sequence, path, sample)?,
        };
        let Some(claim) = verdict.stored_period.filter(|_| verdict.ok) else { return Ok(verdict) };
        // How many heaps the proof takes is not known beforehand.
        setup.budget.announce(0);
        match test_period(sequence, claim, setup)? {
            Reproof::Confirmed => verdict.period_confirmed = true,
            Reproof::Rejected(reason) => {
                verdict.ok = false;
                verdict.problem = Some(format!("the stored {claim} is rejected: {reason}"));
            }
            Reproof::CutOff(limit) => {
                verdict.period_cut_off = true;
                verdict.problem =
                    Some(format!("the proof of the stored period was cut off: {limit}"));
            }
        }
        Ok(verdict)
    }

    fn of_table(table: &mut Table, sample: u64, budget: &Budget) -> Result<Self> {
        budget.announce(table.len());
        let damaged: Vec<_> =
            table.damage(budget)?.iter().map(|heaps| [heaps.start, heaps.end - 1]).collect();
        let good = damaged.first().map_or(table.len(), |&[first, _]| first);
        // Values that do not all fit in memory are read a block at a time.
        table.cache_within(budget);
        match table.first(good, budget) {
            Ok(_) | Err(Error::Memory { .. }) => {}
            Err(error) => return Err(error),
        }
        let game = table.game().clone();
        let last_heap = Some(table.len() - 1);
        let verdict = Self { last_heap, damaged, stored_period: table.period(), ..Self::default() };
        verdict.with_sample(&game, good, sample, budget, &mut |heap| table.value(heap))
    }

    fn of_checkpoint(sequence: &mut Sequence, path: &Path, sample: u64) -> Result<Self> {
        let len = sequence.known();
        sequence.budget().announce(len);
        stats::tally(sequence, 0..len, 0)?;
        let stored_period =
            Checkpoint::peek(path, sequence.budget().memory)?.and_then(|saved| saved.period);
        let last_heap = Some(len.saturating_sub(1));
        let head = sequence.computation().history.head();
        let verdict = Self { last_heap, stored_period, ..Self::default() };
        let stored = &mut |heap| Ok(head.get(heap as usize));
        verdict.with_sample(sequence.game(), head.len() as u64, sample, sequence.budget(), stored)
    }

    /// Recomputes some of the first `good` heaps, whose values are `stored`.
    fn with_sample(
        mut self,
        game: &Game,
        good: u64,
        sample: u64,
        budget: &Budget,
        stored: &mut dyn FnMut(u64) -> Result<u64>,
    ) -> Result<Self> {
        let mut definition = Definition::new(game.moves(good), stored, budget);
        for heap in evenly_down_from(good, if game.has_moves() { sample } else { 0 }) {
            if definition.budget.check_stop().is_err() {
                break;
            }
            let Some(expected) = definition.value(heap, good)? else { continue };
            if (definition.stored)(heap)? != expected {
                self.damaged.push([heap, heap]);
            }
            self.recomputed += 1;
        }
        budget.check_stop()?;
        self.damaged.sort_unstable();
        Ok(Self { ok: self.damaged.is_empty(), game: Some(game.clone()), ..self })
    }
}

/// Proves the `claim` from the file's first values, and holds the rest of them to it.
fn test_period(sequence: &mut Sequence, claim: Period, setup: &Setup) -> Result<Reproof> {
    let len = sequence.known();
    if claim.end() > len {
        return Ok(Reproof::CutOff("the file does not hold the values of one period".into()));
    }
    let held_count = len.min(claim.end().saturating_mul(2).max(LEAST_HELD));
    let held = match collect(sequence, 0..held_count, "holding the first values") {
        Err(limit @ Error::Memory { .. }) => return Ok(Reproof::CutOff(limit.to_string())),
        held => held?,
    };
    let mut heap = held_count;
    while heap < len {
        let values = sequence.read(heap..len)?;
        if let Some(exception) = first_exception(held.as_slice(), claim, heap, values) {
            return Ok(Reproof::broken_at(exception));
        }
        heap += values.len() as u64;
    }
    prove_again(sequence.game(), held.as_slice(), claim, setup, PROOF_TIME_LIMIT)
}

/// `count` of the heaps before `end`: the last first, and then evenly down to heap 0.
fn evenly_down_from(end: u64, count: u64) -> impl Iterator<Item = u64> {
    let count = count.min(end);
    let gaps = u128::from(count.saturating_sub(1).max(1));
    (0..count).map(move |index| end - 1 - (u128::from(end - 1) * u128::from(index) / gaps) as u64)
}

/// The definition, applied to stored values until the time is up.
struct Definition<'a> {
    moves: Moves<'a>,
    stored: &'a mut dyn FnMut(u64) -> Result<u64>,
    /// It ends at the time limit.
    budget: Budget,
    lookups: u64,
}

impl<'a> Definition<'a> {
    fn new(
        moves: Moves<'a>,
        stored: &'a mut dyn FnMut(u64) -> Result<u64>,
        budget: &Budget,
    ) -> Self {
        let end = Instant::now() + TIME_LIMIT;
        let budget =
            Budget { deadline: Some(Deadline { due: end, cut_off: end }), ..budget.clone() };
        Self { moves, stored, budget, lookups: 0 }
    }

    /// `None` if there is no time left, an option is too large to follow, or a rule has too many to
    /// list or leaves a heap that is not among the `good` ones.
    fn value(&mut self, heap: u64, good: u64) -> Result<Option<u64>> {
        let is_late = || self.budget.check_stop().is_err();
        let mut failure = None;
        let value = value_by_definition(&mut self.moves, heap, &self.budget, |part| {
            self.lookups += 1;
            if part >= good {
                return ControlFlow::Break(());
            }
            let Ok(value) = (self.stored)(part).map_err(|error| failure = Some(error)) else {
                return ControlFlow::Break(());
            };
            let gives_up = value > LARGEST_OPTION
                || self.lookups.is_multiple_of(LOOKUPS_PER_CHECK) && is_late();
            if gives_up { ControlFlow::Break(()) } else { ControlFlow::Continue(value) }
        });
        match value {
            Ok(value) => failure.map_or(Ok(value.continue_value()), Err),
            Err(Error::Interrupted | Error::OutOfTime | Error::Limit(_)) => Ok(None),
            Err(error) => Err(error),
        }
    }
}
