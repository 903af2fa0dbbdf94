//! The last word on the heaps computed, which does not depend on the memory allowed.
//!
//! A search notices a period when a landmark comes round again, and with less memory it keeps fewer
//! landmarks. So before a cramped search says that it has no proof, it reads every heap once more:
//!
//! ```text
//! look for the latest values among all the earlier ones
//! if they occur nowhere:                        no theorem can apply
//! else if that shift has a certificate:         the period is proved
//! else if every value fits in memory:           the theorems on stored values decide
//! else:                                         stop, and ask for more memory
//! ```

use memchr::memmem::FinderRev;

use super::{Read, Sequence};
use crate::base::error::{Error, Result};
use crate::base::values::{Slice, Values};
use crate::generator::period::Period;

const PURPOSE: &str = "making sure that no period was missed";
/// Values searched at a time, at least.
const LEAST_SEARCHED: usize = 1 << 14;

impl Sequence {
    /// The proved period, or else a convincing pattern.
    pub(super) fn conclude(&mut self) -> Result<Option<Period>> {
        if self.period.is_some() {
            return Ok(self.period);
        }
        self.budget().check_stop()?;
        if self.computation.is_cramped() {
            self.computation.free_working_space();
        }
        let (mut found, saw_every_value) = self.conclude_from_held()?;
        let lacked_memory = self.computation.is_cramped() || self.is_in_table();
        if !is_proved(found) && !saw_every_value && lacked_memory {
            found = self.conclude_from_every_heap()?;
        }
        self.period = found.filter(|found| found.proof.is_some());
        Ok(found)
    }

    /// The number of heaps that a search which ran out of time can vouch for, if it found nothing.
    pub(super) fn watched(&self) -> u64 {
        let history = &self.computation.history;
        let unwatched =
            if history.is_whole() { history.len() / 4 } else { history.longest_unwatched() };
        history.len().saturating_sub(unwatched).max(1)
    }

    fn is_in_table(&self) -> bool {
        self.computation.len() <= self.stored()
    }

    /// Concludes from what is at hand. Also returns whether that was every value.
    fn conclude_from_held(&mut self) -> Result<(Option<Period>, bool)> {
        let is_in_table = self.is_in_table();
        let history = &self.computation.history;
        let stored = match &mut self.table {
            _ if history.is_whole() => Some(history.tail()),
            Some(table) if is_in_table => {
                match table.first(history.len(), &self.computation.setup.budget) {
                    Err(Error::Memory { .. }) => None,
                    values => Some(values?),
                }
            }
            _ => None,
        };
        Ok((self.search.conclude(&self.computation, stored)?, stored.is_some()))
    }

    fn conclude_from_every_heap(&mut self) -> Result<Option<Period>> {
        let Some(shift) = self.least_shift_of_end()? else { return Ok(None) };
        self.search.suggest(shift);
        let found = self.search.conclude(&self.computation, None)?;
        if is_proved(found) {
            return Ok(found);
        }
        let all = self.collect(0..self.computation.len(), PURPOSE)?;
        self.search.conclude(&self.computation, Some(all.as_slice()))
    }

    /// The fewest latest values that must have occurred before, for any theorem to apply.
    fn telling_len(&self) -> u64 {
        let shape = self.game().shape();
        let reach = self.computation.retention().map_or(u64::MAX, |retention| retention.reach);
        shape.longest_move.filter(|_| shape.most_parts <= 1).unwrap_or(reach).max(1)
    }

    /// The least shift at which the latest values occurred before, among all the heaps.
    fn least_shift_of_end(&mut self) -> Result<Option<u64>> {
        let len = self.computation.len();
        let latest = self.computation.history.latest(self.telling_len());
        self.budget().check_scratch(3 * latest.bytes().len() as u64, PURPOSE)?;
        let latest = Values::from(latest);
        let mut scan = Scan::new(latest.as_slice());
        self.each(0..len - 1, &mut |_, values| {
            scan.feed(values);
            Ok(())
        })?;
        Ok(scan.finish().map(|end| len - end))
    }
}

fn is_proved(found: Option<Period>) -> bool {
    found.is_some_and(|found| found.proof.is_some())
}

/// Finds the last place at which some values occur in a stream that starts at heap 0.
struct Scan<'a> {
    wanted: Slice<'a>,
    finder: FinderRev<'a>,
    /// The values in which an occurrence may still start, from heap `start` on.
    pending: Values,
    start: u64,
    /// The heap after the last occurrence so far.
    last_end: Option<u64>,
}

impl<'a> Scan<'a> {
    fn new(wanted: Slice<'a>) -> Self {
        let pending = Values::zeroed(0, wanted.width());
        Self { wanted, finder: FinderRev::new(wanted.bytes()), pending, start: 0, last_end: None }
    }

    fn feed(&mut self, mut values: Slice) {
        let full = self.wanted.len() + (self.wanted.len() / 2).max(LEAST_SEARCHED);
        self.pending.try_grow(full);
        while !values.is_empty() {
            let piece = values.take((full - self.pending.len()) as u64);
            self.pending.extend(piece);
            values = values.skip(piece.len());
            if self.pending.len() == full {
                self.search();
                let spent = full + 1 - self.wanted.len();
                self.pending.drop_first(spent);
                self.start += spent as u64;
            }
        }
    }

    fn search(&mut self) {
        let width = self.wanted.width();
        debug_assert_eq!(self.pending.width(), width, "a history is as wide as its largest value");
        let mut bytes = self.pending.as_slice().bytes();
        while let Some(at) = self.finder.rfind(bytes) {
            if at.is_multiple_of(width) {
                self.last_end = Some(self.start + (at / width + self.wanted.len()) as u64);
                return;
            }
            // That match began inside a value.
            bytes = &bytes[..at + self.wanted.bytes().len() - 1];
        }
    }

    fn finish(mut self) -> Option<u64> {
        self.search();
        self.last_end
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scan_finds_the_last_occurrence() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..60 {
            // These values share bytes, so that matches can begin inside one.
            let stream: Vec<u16> =
                (0..rng.usize(40..50_000)).map(|_| [1, 256, 257][rng.usize(..3)]).collect();
            let near_a_seam = (LEAST_SEARCHED + rng.usize(..30)).min(stream.len() - 20);
            let wanted = &stream[near_a_seam..][..rng.usize(1..20)];
            let mut scan = Scan::new(Slice::U16(wanted));
            stream.chunks(rng.usize(1..40_000)).for_each(|piece| scan.feed(Slice::U16(piece)));
            let expected = stream.windows(wanted.len()).rposition(|window| window == wanted);
            assert_eq!(scan.finish(), expected.map(|at| (at + wanted.len()) as u64));
        }
    }
}
