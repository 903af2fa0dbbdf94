//! Reading a sequence: from its closed form, its table, its computation, or through its period.

use std::ops::Range;
use std::path::Path;

use super::{Read, Sequence, Source};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::base::values::{Slice, Values};
use crate::game::Game;
use crate::generator::period::Period;

/// Values in one read, at most, where they have to be made up.
const COPY_LEN: u64 = 1 << 16;
/// A period up to this long is always kept in memory.
const SHORT_PERIOD: u64 = 1 << 22;

impl Source for Sequence {}

impl Read for Sequence {
    fn read(&mut self, heaps: Range<u64>) -> Result<Slice<'_>> {
        while self.computes(heaps.start) {
            self.step(heaps.end)?;
        }
        self.budget().report(heaps.start)?;
        if let Some(closed_form) = self.closed_form_from(heaps.start) {
            self.buffer = closed_form.values(first_of(heaps, COPY_LEN));
            return Ok(self.buffer.as_slice());
        }
        match self.period {
            Some(period) if heaps.start >= self.known() => self.read_periodic(period, heaps),
            _ => self.read_known(heaps),
        }
    }

    fn budget(&self) -> &Budget {
        &self.setup().budget
    }

    fn stored_heaps(&self) -> Option<Range<u64>> {
        Some(0..self.stored().max(self.opened_heaps)).filter(|heaps| !heaps.is_empty())
    }

    fn sequence(&self) -> Option<&Sequence> {
        Some(self)
    }

    fn known_game(&self) -> Option<&Game> {
        Some(self.game())
    }

    fn sequence_mut(&mut self) -> Option<&mut Sequence> {
        Some(self)
    }
}

/// A replay finds fault only with values that came from a file.
fn blame(checkpoint: Option<&Path>, error: Error) -> Error {
    match (checkpoint, error) {
        (Some(path), Error::Invalid(problem)) => Error::damaged(path, problem),
        (_, error) => error,
    }
}

fn first_of(heaps: Range<u64>, count: u64) -> Range<u64> {
    heaps.start..heaps.end.min(heaps.start + count)
}

impl Sequence {
    fn read_known(&mut self, heaps: Range<u64>) -> Result<Slice<'_>> {
        match &mut self.table {
            Some(table) if heaps.start < table.len() => table.read(heaps),
            _ => {
                let values = self.gap_reader.read(&self.computation, heaps);
                values.map_err(|error| blame(self.checkpoint.as_deref(), error))
            }
        }
    }

    /// Folds the values of the first of `heaps` on all threads, if they have to be replayed. Each
    /// result is `start`ed at a heap and `add`ed to. They are of consecutive heaps, and take
    /// `bytes_each`. There is none if reading the heaps costs no more.
    pub(crate) fn fold_replayed<T: Send>(
        &self,
        heaps: Range<u64>,
        bytes_each: u64,
        start: impl Fn(u64) -> T + Sync,
        add: impl Fn(&mut T, Slice) + Sync,
    ) -> Result<Vec<T>> {
        self.budget().report(heaps.start)?;
        let mut gaps = self.computation.gaps(heaps.clone());
        // The gaps at the two ends may be wanted again.
        if gaps.len() <= 2 || heaps.start < self.stored() {
            return Ok(Vec::new());
        }
        gaps.truncate((self.budget().scratch() / 2 / bytes_each).max(1) as usize);
        let folded = self.computation.fold_gaps(&gaps, |gap| start(gap.wanted.start), add);
        folded.map_err(|error| blame(self.checkpoint.as_deref(), error))
    }

    fn read_periodic(&mut self, period: Period, heaps: Range<u64>) -> Result<Slice<'_>> {
        debug_assert!(period.end() <= self.known(), "the first period is not known");
        let count = heaps.end - heaps.start;
        self.hold_cycle(period, count)?;
        if period.saltus > 0 {
            return self.read_raised(period, first_of(heaps, COPY_LEN));
        }
        self.lengthen_cycle(count.min(COPY_LEN));
        self.read_repeated(period, first_of(heaps, 16 * COPY_LEN))
    }

    /// Copies the period into memory, if it fits and a read of `count` heaps makes that worthwhile.
    fn hold_cycle(&mut self, period: Period, count: u64) -> Result<()> {
        let fits = period.period.saturating_mul(8) <= self.budget().memory / 2;
        let is_worthwhile = period.period <= SHORT_PERIOD || count > period.period;
        if self.cycle.is_none() && fits && is_worthwhile {
            match self.collect(period.preperiod..period.end(), "the period") {
                Err(Error::Memory { .. }) => {}
                cycle => self.cycle = Some(cycle?),
            }
        }
        Ok(())
    }

    /// Repeats a short cycle, which makes for long reads.
    fn lengthen_cycle(&mut self, least_len: u64) {
        while let Some(cycle) = self.cycle.as_mut().filter(|cycle| (cycle.len() as u64) < least_len)
        {
            cycle.extend(cycle.clone().as_slice());
        }
    }

    /// The values in the first period that the first of `heaps` repeat, without any saltus.
    fn read_repeated(&mut self, period: Period, heaps: Range<u64>) -> Result<Slice<'_>> {
        let count = heaps.end - heaps.start;
        let (earlier, _) = period.reduce(heaps.start);
        match self.cycle {
            Some(ref cycle) => {
                Ok(cycle.as_slice().skip((earlier - period.preperiod) as usize).take(count))
            }
            None => self.read_known(first_of(earlier..period.end(), count)),
        }
    }

    fn read_raised(&mut self, period: Period, mut heaps: Range<u64>) -> Result<Slice<'_>> {
        let mut raised = Vec::new();
        while !heaps.is_empty() {
            let (_, laps) = period.reduce(heaps.start);
            let values = self.read_repeated(period, heaps.clone())?;
            for value in values.iter() {
                raised.push(period.raise(value, laps)?);
            }
            heaps.start += values.len() as u64;
        }
        self.buffer = Values::U64(raised);
        Ok(self.buffer.as_slice())
    }

    /// Values in memory, if they fit.
    pub(super) fn collect(&mut self, heaps: Range<u64>, purpose: &str) -> Result<Values> {
        super::collect(self, heaps, purpose)
    }
}
