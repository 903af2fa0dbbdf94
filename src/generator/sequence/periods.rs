//! Running a sequence until its period is proved, and what follows from a period.

use std::time::Duration;

use super::{Job, Read, Sequence, Task, heap_after};
use crate::base::error::{Error, Result};
use crate::game::Rules;
use crate::generator::engine::Quantity;
use crate::generator::period::{self, Period};
use crate::generator::store::checkpoint::Purpose;

/// Computes until a period is proved, and then has the last word on the heaps computed.
pub struct FindPeriod {
    /// Of wins and losses, and not of the values.
    pub outcomes: bool,
    pub found: Option<Period>,
}

impl Task for FindPeriod {
    fn purpose(&self) -> Purpose {
        if self.outcomes { Purpose::OutcomePeriod } else { Purpose::Period }
    }

    fn is_done(&self, sequence: &Sequence, end: u64) -> bool {
        sequence.period.is_some() || sequence.computation.len() >= end
    }

    fn step(&mut self, sequence: &mut Sequence, end: u64) -> Result<()> {
        sequence.step(end)
    }

    fn finish(&mut self, sequence: &mut Sequence) -> Result<()> {
        self.found =
            if self.outcomes { sequence.conclude_outcomes() } else { sequence.conclude() }?;
        Ok(())
    }

    fn break_off(&mut self, sequence: &mut Sequence) -> Result<()> {
        self.found = sequence.period.filter(|_| !self.outcomes);
        sequence.vouched = self.found.is_none().then(|| sequence.watched());
        Ok(())
    }
}

impl Sequence {
    /// Computes until a period is proved, or up to `last_heap`. Without a proof, it returns a
    /// pattern that covers half of the heaps and three periods, if there is one: see
    /// [`Period::proof`].
    ///
    /// [`PeriodSearch`](crate::PeriodSearch) adds a time limit, checkpoints, outcomes and
    /// exceptions.
    ///
    /// ```
    /// let mut dawson = grundy::Sequence::new(&"0.137".parse()?);
    /// let found = dawson.period(1000)?.unwrap();
    /// assert_eq!((found.preperiod, found.period, found.proof()), (52, 34, Some("guy-smith")));
    /// # Ok::<(), grundy::Error>(())
    /// ```
    pub fn period(&mut self, last_heap: u64) -> Result<Option<Period>> {
        self.find_period(last_heap, &Job::new(), false)
    }

    /// The proved period, or else a convincing pattern, of the values or of the `outcomes`.
    pub(crate) fn find_period(
        &mut self,
        last_heap: u64,
        job: &Job,
        outcomes: bool,
    ) -> Result<Option<Period>> {
        self.vouched = None;
        let mut task = FindPeriod { outcomes, found: None };
        job.run(self, &mut task, heap_after(last_heap)?).map(|()| task.found)
    }

    /// The period, if one is proved within these limits. Running out of memory only ends the
    /// look.
    pub(crate) fn look_for_proof(
        &mut self,
        last_heap: u64,
        time: Duration,
    ) -> Result<Option<Period>> {
        // No theorem covers these, and they may also fail beyond the heaps that were asked for.
        if matches!(self.game().plainest_rules(), Rules::Own(_) | Rules::Slice(_)) {
            return Ok(None);
        }
        match self.find_period(last_heap, &Job::new().time(time), false) {
            Ok(_) | Err(Error::Memory { .. }) => Ok(self.period),
            Err(error) => Err(error),
        }
    }

    /// The number of heaps that the search has seen.
    pub(crate) fn searched(&self) -> u64 {
        match self.vouched.unwrap_or(self.computation.len()) {
            0 => self.stored().max(1),
            len => len,
        }
    }

    /// Like [`Self::conclude`], for wins and losses.
    fn conclude_outcomes(&mut self) -> Result<Option<Period>> {
        let found = self.conclude()?;
        // A single range loses in one block of each period, so its outcomes have the period of its
        // values.
        if self.computation.quantity() == Quantity::Outcomes || self.closed_form.is_some() {
            return Ok(found);
        }
        match self.period {
            Some(proved) => {
                Ok(Some(period::outcomes::from_values(proved, &self.losing_heaps(proved.end())?)))
            }
            None => self.observe_outcomes(),
        }
    }

    fn observe_outcomes(&mut self) -> Result<Option<Period>> {
        let len = self.computation.len();
        let losing = self.losing_heaps(len)?;
        period::outcomes::observe(self.game().shape(), &losing, len, self.budget())
    }

    pub(crate) fn losing_heaps(&mut self, until: u64) -> Result<Vec<u64>> {
        // Without a parity rule 0 is a rare value, so the losing heaps are listed already.
        if let Some(space) =
            self.computation.sparse_space().filter(|space| space.mask.parity.is_none())
            && until <= self.computation.len()
        {
            let zeros = space
                .rare
                .iter()
                .filter(|rare| rare.value == 0 && rare.heap < until)
                .map(|rare| rare.heap);
            return Ok([0].into_iter().chain(zeros).collect());
        }
        let budget = self.budget().clone();
        let mut losing = Vec::new();
        self.each(0..until, &mut |start, values| {
            let zeros = || (start..).zip(values.iter()).filter(|&(_, value)| value == 0);
            budget.make_room(&mut losing, zeros().count(), "listing the losing heaps")?;
            losing.extend(zeros().map(|(heap, _)| heap));
            Ok(())
        })?;
        Ok(losing)
    }
}
