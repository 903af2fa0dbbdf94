//! Running a sequence until its period is proved, and what follows from a period.

use std::time::{Duration, Instant};

use super::{Sequence, Source, heap_after};
use crate::engine::{Config, Mask, Quantity};
use crate::error::Result;
use crate::number::MAX_HEAP;
use crate::period::{self, Period};
use crate::rules::{Game, Rules};

/// Where a search gives up.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    pub last_heap: Option<u64>,
    pub time: Option<Duration>,
}

impl Sequence {
    /// Computes until a period is proved, or up to `last_heap`. Without a proof, it returns a pattern
    /// that covers half of the heaps and three periods, if there is one: see [`Period::proof`].
    ///
    /// ```
    /// let mut dawson = grundy::Sequence::new(&"0.137".parse()?);
    /// let found = dawson.period(1000)?.unwrap();
    /// assert_eq!((found.preperiod, found.period, found.proof()), (52, 34, Some("guy-smith")));
    /// # Ok::<(), grundy::Error>(())
    /// ```
    pub fn period(&mut self, last_heap: u64) -> Result<Option<Period>> {
        self.search_until(Limits { last_heap: Some(last_heap), time: None }, &mut |_| Ok(()))?;
        self.conclude()
    }

    /// The cheapest sequence from which a period of the values, or of the outcomes, follows.
    pub(crate) fn for_period(game: &Game, outcomes: bool, config: &Config) -> Self {
        let has_own_engine = outcomes && matches!(game.rules(), Rules::Subtraction(_)) && game.single_range().is_none();
        Self::configured(game, if has_own_engine { Quantity::Outcomes } else { Quantity::Values }, config)
    }

    /// Computes until a proof or a limit, and calls `pause` between steps.
    pub(crate) fn search_until(&mut self, limits: Limits, pause: &mut dyn FnMut(&Self) -> Result<()>) -> Result<()> {
        let (until, start) = (heap_after(limits.last_heap.unwrap_or(MAX_HEAP))?, Instant::now());
        while self.period.is_none() && self.computation.len() < until {
            self.step(until)?;
            pause(self)?;
            if limits.time.is_some_and(|time| start.elapsed() >= time) {
                break;
            }
        }
        Ok(())
    }

    /// The number of heaps that the search has seen.
    pub(crate) fn searched(&self) -> u64 {
        match self.computation.len() {
            0 => self.stored().max(1),
            len => len,
        }
    }

    /// The proved period, or else a convincing pattern.
    pub(crate) fn conclude(&mut self) -> Result<Option<Period>> {
        if self.period.is_some() {
            return Ok(self.period);
        }
        let (history, len) = (&self.computation.history, self.computation.len());
        let stored = match &mut self.table {
            _ if history.is_whole() => Some(history.tail()),
            Some(table) if len <= table.len() => Some(table.first(len)?),
            _ => None,
        };
        let found = self.search.conclude(&self.computation, stored)?;
        self.period = found.filter(|found| found.proof.is_some());
        Ok(found)
    }

    /// Like [`Self::conclude`], for wins and losses.
    pub(crate) fn conclude_outcomes(&mut self) -> Result<Option<Period>> {
        let found = self.conclude()?;
        if self.quantity == Quantity::Outcomes || self.game.single_range().is_some() && self.period.is_some() {
            return Ok(found);
        }
        if let Some(proved) = self.period {
            return Ok(Some(period::outcomes::from_values(proved, &self.losing_heaps(proved.end())?)));
        }
        let len = self.computation.len();
        if self.game.longest_move().is_some_and(|longest| (len - 1) / 2 < longest) {
            return Ok(None);
        }
        let losing = self.losing_heaps(len)?;
        if let Some(pattern) = period::outcomes::always_winning(losing.last().copied().unwrap_or(0), len) {
            return Ok(Some(pattern));
        }
        self.config().check_scratch(len, "listing the outcomes")?;
        let mut outcomes = vec![1; len as usize];
        losing.iter().for_each(|&heap| outcomes[heap as usize] = 0);
        Ok(period::observe(crate::values::Slice::U8(&outcomes)).filter(|pattern| pattern.saltus == 0))
    }

    fn losing_heaps(&mut self, until: u64) -> Result<Vec<u64>> {
        if let Some((Mask { parity: None, .. }, rare)) = self.computation.engine.rare_heaps()
            && until <= self.computation.len()
        {
            let zeros = rare.iter().filter(|rare| rare.value == 0 && rare.heap < until).map(|rare| rare.heap);
            return Ok([0].into_iter().chain(zeros).collect());
        }
        let (config, mut losing) = (self.config().clone(), Vec::new());
        self.each(0..until, &mut |start, values| {
            losing.extend((start..).zip(values.iter()).filter(|&(_, value)| value == 0).map(|(heap, _)| heap));
            config.check_scratch(16 * losing.len() as u64, "listing the losing heaps")
        })?;
        Ok(losing)
    }
}
