//! Values of single heaps in any order, for playing.

use std::time::{Duration, Instant};

use super::{Sequence, heap_after};
use crate::engine::Config;
use crate::error::{Error, Result};
use crate::number::excerpt;
use crate::period::{Period, single_range};
use crate::rules::Game;

/// How long a period is sought before a heap may be called out of reach.
const PATIENCE: Duration = Duration::from_secs(2);
/// A game that needs every value gets this many heaps of patience at most.
const PATIENT_HEAPS: u64 = 1 << 25;
/// Values held at each end, so that most look-ups need no replay.
const WINDOW: u64 = 1 << 27;

pub struct Oracle {
    sequence: Sequence,
    /// What stands in for the heaps beyond those known: a proved period, or an observed one.
    pattern: Option<Period>,
    /// The first heap that was found to be out of reach.
    out_of_reach: u64,
    time: Duration,
}

impl Oracle {
    /// How long computing up to a heap may take, unless the user says otherwise.
    pub const USUAL_TIME: Duration = Duration::from_secs(60);

    /// The configuration for sequences that `games` oracles will use side by side.
    pub fn config(config: &Config, games: usize) -> Config {
        let share = config.share(games.max(1));
        Config { least_window: (share.memory / 16).clamp(share.least_window, WINDOW), ..share }
    }

    pub fn new(sequence: Sequence, time: Duration) -> Self {
        Self { pattern: sequence.period, sequence, out_of_reach: u64::MAX, time }
    }

    pub fn game(&self) -> &Game {
        &self.sequence.game
    }

    pub fn sequence_config(&self) -> &Config {
        self.sequence.config()
    }

    /// The period that `heap` is answered from, if it is.
    pub fn pattern_for(&self, heap: u64) -> Option<Period> {
        self.pattern.filter(|pattern| pattern.proof.is_some() || heap >= self.sequence.known())
    }

    /// Computes until `heap` can be answered: directly, through a period, or from an observed pattern.
    pub fn reach(&mut self, heap: u64) -> Result<()> {
        let (until, start) = (heap_after(heap)?, Instant::now());
        if self.pattern.is_some_and(|pattern| pattern.proof.is_some() || heap >= self.out_of_reach)
            || until <= self.sequence.known()
        {
            return Ok(());
        }
        let sequence = &mut self.sequence;
        // The rate is taken over the later half of the time, since most games slow down.
        let mut marks = [(Duration::ZERO, sequence.computation.len()); 2];
        let in_reach = loop {
            // Going a little beyond spares many short steps when heaps come one by one.
            let stepped = sequence.step(until.max(sequence.known().saturating_add(64)));
            let (len, elapsed) = (sequence.computation.len(), start.elapsed());
            self.pattern = sequence.period;
            match stepped {
                // A pattern may stand in only once it has been held against every stored value.
                Err(Error::Memory { .. }) if len >= sequence.stored() => break len,
                Ok(()) if sequence.period.is_none() && len < sequence.stored() => continue,
                Ok(()) if sequence.period.is_none() && len < until => {}
                done => return done,
            }
            if elapsed > 2 * marks[1].0 {
                marks = [marks[1], (elapsed, len)];
            }
            let rate = (len - marks[0].1) as f64 / (elapsed - marks[0].0).as_secs_f64().max(1e-9);
            let in_reach = len.saturating_add((rate * self.time.saturating_sub(elapsed).as_secs_f64()) as u64);
            let holds_all = sequence.computation.engine.window().is_none();
            if in_reach < until && (elapsed >= PATIENCE.min(self.time) || holds_all && len >= PATIENT_HEAPS) {
                break in_reach;
            }
        };
        (self.pattern, self.out_of_reach) = (self.sequence.conclude()?, in_reach.min(heap));
        if self.pattern.is_some() {
            return Ok(());
        }
        let (game, known) = (excerpt(&self.game().to_string()), self.sequence.known().saturating_sub(1));
        Err(Error::Limit(format!(
            "heap {heap} of {game} is out of reach: there is no period up to heap {known}, and the time and memory allowed \
             go to about heap {in_reach} at best; raise --time or --memory, or give a table made with `grundy table`"
        )))
    }

    /// The value of a heap up to one that was reached.
    #[inline]
    pub fn value(&mut self, heap: u64) -> Result<u64> {
        if let Some(held) = self.sequence.computation.history.from(heap) {
            return Ok(held.get(0));
        }
        if let Some(moves) = self.game().single_range().filter(|_| heap >= self.sequence.stored()) {
            return Ok(single_range::value(moves, heap));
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
