//! Values of single heaps in any order, for playing.

use std::path::Path;
use std::time::{Duration, Instant};

use super::{Sequence, heap_after};
use crate::base::deadline::Deadline;
use crate::base::error::{Error, Result, Setting};

use crate::game::Game;
use crate::generator::engine::{Quantity, Setup};
use crate::generator::period::{Period, guess};

/// How long a period is sought before a heap may be called out of reach.
const PATIENCE: Duration = Duration::from_secs(2);
/// A game gets this long even if the others of its sum have used up the time. Most periods take
/// less.
const LEAST_TIME: Duration = Duration::from_millis(100);
/// A game that needs every value gets this many heaps of patience at most.
const PATIENT_HEAPS: u64 = 1 << 25;
/// Values held at each end, so that most look-ups need no replay.
const MOST_HELD: u64 = 1 << 27;
/// Going this far beyond the heaps known spares many short steps when heaps come one by one.
const LEAST_STEP: u64 = 64;

pub struct Oracle {
    sequence: Sequence,
    /// What stands in for the heaps beyond those known: a proved period, or an observed one.
    pattern: Option<Period>,
    /// The first heap that was found to be out of reach.
    out_of_reach: u64,
    /// Whether an observed pattern may stand in.
    may_guess: bool,
}

/// How computing towards a heap ended.
enum Approach {
    /// The heap is known, or a period is proved.
    Arrived,
    /// The time and the memory go to about this heap at best.
    GaveUp { in_reach: u64 },
}

impl Oracle {
    /// The oracle of one of `games` that share the sequence's budget.
    pub fn new(mut sequence: Sequence, games: usize) -> Self {
        if sequence.computation.len() == 0 {
            let mut setup = sequence.setup().share(games);
            setup.tuning.least_held =
                (setup.budget.memory / 16).clamp(setup.tuning.least_held, MOST_HELD);
            sequence = match sequence.table.take() {
                Some(table) => Sequence::from_table(table, &setup),
                None => Sequence::with_setup(sequence.game(), Quantity::Values, &setup),
            };
        }
        Self { pattern: sequence.period, sequence, out_of_reach: u64::MAX, may_guess: false }
    }

    /// Allows an observed pattern to stand in, or forgets one that did.
    pub fn allow_guesses(&mut self, may_guess: bool) {
        self.may_guess = may_guess;
        self.pattern.take_if(|pattern| pattern.proof.is_none() && !may_guess);
    }

    /// Limits all that follows, until the next call.
    pub fn set_deadline(&mut self, deadline: Option<Deadline>) {
        self.sequence.set_deadline(deadline);
    }

    pub fn game(&self) -> &Game {
        self.sequence.game()
    }

    pub fn setup(&self) -> &Setup {
        self.sequence.setup()
    }

    /// The number of heaps that are stored or computed.
    pub fn known(&self) -> u64 {
        self.sequence.known()
    }

    /// The period that `heap` is answered from, if it is.
    pub fn pattern_for(&self, heap: u64) -> Option<Period> {
        self.pattern.filter(|pattern| pattern.proof.is_some() || heap >= self.sequence.known())
    }

    /// The table that states the period through which `heap` is answered, if one does.
    pub fn period_file_for(&self, heap: u64) -> Option<&Path> {
        self.sequence.period_file().filter(|_| heap >= self.sequence.stored())
    }

    /// Computes until `heap` can be answered: directly, through a period, or by a guess.
    pub fn reach(&mut self, heap: u64) -> Result<()> {
        let until = heap_after(heap)?;
        let has_pattern = self
            .pattern
            .is_some_and(|pattern| pattern.proof.is_some() || heap >= self.out_of_reach);
        if has_pattern || until <= self.sequence.known() {
            return Ok(());
        }
        let approach = self.approach(until);
        self.pattern = self.sequence.period;
        match approach? {
            Approach::Arrived => Ok(()),
            Approach::GaveUp { in_reach } => self.fall_back_on_pattern(heap, in_reach),
        }
    }

    /// Computes towards `until` heaps, for as long as there is hope of getting there or of a
    /// period.
    fn approach(&mut self, until: u64) -> Result<Approach> {
        let sequence = &mut self.sequence;
        let time = sequence.setup().budget.time_left().max(LEAST_TIME);
        let mut pace = Pace::new(sequence.computation.len());
        loop {
            let stepped = sequence.step(until.max(sequence.known().saturating_add(LEAST_STEP)));
            let len = sequence.computation.len();
            // A pattern may stand in only once it has been held against every stored value.
            let may_give_up = len >= sequence.stored();
            match stepped {
                Err(Error::Memory { .. }) if may_give_up => {
                    return Ok(Approach::GaveUp { in_reach: len });
                }
                stepped => stepped?,
            }
            if sequence.period.is_some() || len >= until {
                return Ok(Approach::Arrived);
            }
            let in_reach = pace.heaps_within(time, len);
            let is_filling_memory =
                sequence.computation.retention().is_none() && len >= PATIENT_HEAPS;
            let is_impatient = pace.start.elapsed() >= PATIENCE.min(time) || is_filling_memory;
            if may_give_up && in_reach < until && is_impatient {
                return Ok(Approach::GaveUp { in_reach });
            }
        }
    }

    /// Has the last word on the heaps computed. Only a proof, or a guess that is allowed, answers.
    fn fall_back_on_pattern(&mut self, heap: u64, in_reach: u64) -> Result<()> {
        let found = self.sequence.conclude()?;
        let game = self.game().excerpt();
        let last_known = self.known().saturating_sub(1);
        let problem = |finding: String| {
            format!(
                "heap {heap} of {game} is out of reach: {finding}, and the time and memory \
                 allowed go to about heap {in_reach} at best"
            )
        };
        let Some(pattern) = found else {
            return Err(Error::Limit(problem(format!(
                "there is no period up to heap {last_known}"
            ))));
        };
        if pattern.proof.is_none() {
            let observed = format!("the {pattern} is only observed, up to heap {last_known}");
            if let Some(objection) = self.objection_to(pattern)? {
                return Err(Error::Limit(problem(format!("{observed}, but {objection}"))));
            }
            if !self.may_guess {
                return Err(Error::needs(Setting::Guess, problem(observed)));
            }
        }
        self.pattern = found;
        self.out_of_reach = in_reach.min(heap);
        Ok(())
    }

    fn objection_to(&self, pattern: Period) -> Result<Option<&'static str>> {
        let history = &self.sequence.computation.history;
        guess::objection(self.game(), pattern, history.len(), history.tail(), &self.setup().budget)
    }

    /// The value of a heap up to one that was reached.
    #[inline]
    pub fn value(&mut self, heap: u64) -> Result<u64> {
        if let Some(held) = self.sequence.computation.history.at_an_end(heap) {
            return Ok(held.get(0));
        }
        if let Some(closed_form) = self.sequence.closed_form_from(heap) {
            return Ok(closed_form.value(heap));
        }
        if let Some(table) = self.sequence.table.as_mut().filter(|table| heap < table.len()) {
            return table.value(heap);
        }
        match self.pattern_for(heap).filter(|pattern| heap >= pattern.end()) {
            Some(pattern) => {
                let (earlier, laps) = pattern.reduce(heap);
                pattern.raise(self.value(earlier)?, laps)
            }
            None => self.sequence.value(heap),
        }
    }
}

/// The rate of a computation over the later half of its time, since most games slow down.
struct Pace {
    start: Instant,
    /// Two moments, with the heaps known then. The time has at least doubled since the earlier.
    earlier: (Duration, u64),
    later: (Duration, u64),
}

impl Pace {
    fn new(len: u64) -> Self {
        Self { start: Instant::now(), earlier: (Duration::ZERO, len), later: (Duration::ZERO, len) }
    }

    /// The heaps that will be known `time` after the start, given that `len` are known now.
    fn heaps_within(&mut self, time: Duration, len: u64) -> u64 {
        let elapsed = self.start.elapsed();
        if elapsed > 2 * self.later.0 {
            self.earlier = std::mem::replace(&mut self.later, (elapsed, len));
        }
        let (then, len_then) = self.earlier;
        let rate = (len - len_then) as f64 / (elapsed - then).as_secs_f64().max(1e-9);
        len.saturating_add((rate * time.saturating_sub(elapsed).as_secs_f64()) as u64)
    }
}
