//! Games whose moves leave at most one heap: sets, and codes such as 0.12.

use std::collections::BTreeSet;
use std::ops::Range;

use super::past::{Past, Recent};
use super::step::{Engine, SHORT_BATCH};
use crate::failure::{Result, fit_in_memory};
use crate::game::{Code, Game, Takes};

/// A range of more takes than this is followed by counts, and not take by take. That needs moves to
/// heap 0.
const SHORT_RANGE: u64 = 32;

pub struct Taking<'a> {
    /// A code says apart whether a heap may be taken whole. In a set, that is a move to heap 0.
    code: Option<&'a Code>,
    outcomes: bool,
    recent: Recent<u32>,
    single_takes: Vec<usize>,
    /// For each value, one more than the latest heap from which a single take led to it.
    reached_from: Vec<u64>,
    long_ranges: Vec<Takes>,
    /// For each value, how many takes in the long ranges lead to it.
    counts: Vec<u32>,
    /// The values whose count is 0.
    uncounted: BTreeSet<usize>,
}

impl Engine for Taking<'_> {
    fn next_values(&mut self, most: u64) -> Result<Vec<u64>> {
        self.recent.forget_oldest();
        Ok((0..most.min(SHORT_BATCH)).map(|_| self.next_value()).collect())
    }
}

impl<'a> Taking<'a> {
    pub fn new(
        game: &'a Game,
        outcomes: bool,
        past: &mut dyn Past,
        heaps: Range<u64>,
        reach: u64,
    ) -> Result<Self> {
        fit_in_memory(reach.min(heaps.end))?;
        let recent = Recent::<u32>::read(past, heaps.start, reach)?;
        let code = game.code.as_ref().filter(|_| !game.only_subtracts);
        let ranges = game.takes_below(heaps.end);
        // A mex is at most the number of options, so larger values need no place.
        let places =
            ranges.iter().map(|(least, most)| (most - least + 1) as usize).sum::<usize>() + 2;
        let is_short = |(least, most): &Takes| most - least < SHORT_RANGE || code.is_some();
        let (short_ranges, long_ranges): (Vec<_>, Vec<_>) = ranges.into_iter().partition(is_short);
        let mut counts = vec![0; places];
        for &(least, most) in &long_ranges {
            // The least take of each range is counted as the next heap is computed.
            for &value in recent.values.iter().rev().take(most as usize).skip(least as usize) {
                counts.get_mut(value as usize).into_iter().for_each(|count| *count += 1);
            }
        }
        Ok(Self {
            code,
            outcomes,
            recent,
            single_takes: short_ranges
                .iter()
                .flat_map(|&(least, most)| least as usize..=most as usize)
                .collect(),
            reached_from: vec![0; places],
            long_ranges,
            uncounted: (0..places).filter(|&value| counts[value] == 0).collect(),
            counts,
        })
    }

    fn next_value(&mut self) -> u64 {
        let heap = self.recent.next_heap();
        self.mark_single_takes(heap);
        (0..self.long_ranges.len()).for_each(|range| self.recount(self.long_ranges[range].0, 1));
        let mex = *self
            .uncounted
            .iter()
            .find(|&&value| self.reached_from[value] <= heap)
            .expect("a place is spare");
        (0..self.long_ranges.len()).for_each(|range| self.recount(self.long_ranges[range].1, -1));
        // A heap loses exactly when no option loses, which is when the mex of the outcomes is 0.
        let value = if self.outcomes { mex.min(1) } else { mex };
        self.recent.values.push(value as u32);
        value as u64
    }

    fn mark_single_takes(&mut self, heap: u64) {
        let before = &self.recent.values[..];
        let reached_from = &mut self.reached_from[..];
        let most = heap.saturating_sub(self.code.is_some().into());
        for &take in self.single_takes.iter().take_while(|&&take| take as u64 <= most) {
            if let Some(mark) = reached_from.get_mut(before[before.len() - take] as usize) {
                *mark = heap + 1;
            }
        }
        if self.code.is_some_and(|code| code.digit(heap).may_leave(0)) {
            reached_from[0] = heap + 1;
        }
    }

    /// Counts in, or counts out, the value that a take from the next heap leads to.
    fn recount(&mut self, take: u64, change: i32) {
        let Some(&value) = self.recent.values.iter().nth_back(take as usize - 1) else { return };
        let Some(count) = self.counts.get_mut(value as usize) else { return };
        if *count == 0 {
            self.uncounted.remove(&(value as usize));
        }
        *count = count.wrapping_add_signed(change);
        if *count == 0 {
            self.uncounted.insert(value as usize);
        }
    }
}
