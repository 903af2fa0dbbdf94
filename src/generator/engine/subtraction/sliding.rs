//! Subtraction games with wide ranges of moves. It also serves when no other method fits the
//! memory.
//!
//! ```text
//! for each batch of 64 heaps:
//!     for each single move: mark the value that it gives each heap of the batch
//!     for each heap:
//!         for each range of moves: count the value that enters it, and uncount the one that leaves
//!         take the least value that is neither counted nor marked
//! ```
//!
//! A range costs the same however wide it is. A single move is a range too, unless there are many:
//! marking reads the history in order.

use super::present::Present;
use super::tuning;
use crate::base::error::Result;
use crate::base::values::{Slice, Value, each_width};
use crate::game::Run;
use crate::generator::engine::{History, Method, Setup};

/// Heaps marked together: one for each bit of a word.
const BATCH_HEAPS: usize = 64;

pub struct Sliding {
    ranges: Vec<Run>,
    singles: Vec<usize>,
    counts: Counts,
    /// For each value, the heaps of the batch to which a single move gives it.
    marks: Vec<u64>,
    max_value: usize,
}

/// Whether a run is cheaper to mark than to slide, and reaches no heap of the batch in hand.
fn is_markable(run: &Run) -> bool {
    run.first >= BATCH_HEAPS as u64
        && run.len() * tuning::CYCLES_PER_MARKED_MOVE <= tuning::CYCLES_PER_RANGE
}

/// The moves to mark: all that can be, or none.
fn count_singles(runs: &[Run], setup: &Setup) -> u64 {
    let singles: u64 = runs.iter().filter(|run| is_markable(run)).map(|run| run.len()).sum();
    // Clearing a batch's marks costs a word for each value, and a value is at most the number of
    // moves.
    let moves: u64 = runs.iter().map(|run| run.len()).sum();
    let pays = singles >= tuning::LEAST_MARKED_MOVES && singles * BATCH_HEAPS as u64 >= moves;
    if setup.tuning.methods.takes(Method::MarkedMoves, pays) { singles } else { 0 }
}

fn cycles(ranges: usize, singles: u64) -> u64 {
    tuning::SLIDING_HEAP_CYCLES
        + tuning::CYCLES_PER_RANGE * ranges as u64
        + tuning::CYCLES_PER_MARKED_MOVE * singles
}

impl Sliding {
    pub fn cycles_per_heap(runs: &[Run], setup: &Setup) -> f64 {
        let sample = &runs[runs.len().saturating_sub(tuning::SLIDING_SAMPLE_RUNS)..];
        let singles = count_singles(sample, setup);
        let ranges = sample.iter().filter(|run| singles == 0 || !is_markable(run)).count();
        cycles(ranges, singles) as f64 * (runs.len() as f64 / sample.len() as f64).max(1.0)
    }

    pub fn new(mut ranges: Vec<Run>, history: &History, setup: &Setup) -> Result<Self> {
        let recent = history.latest(ranges.last().map_or(0, |run| run.last + 1));
        let mut singles = Vec::new();
        if count_singles(&ranges, setup) > 0 {
            let marked = ranges.extract_if(.., |run| is_markable(run));
            singles.extend(marked.flat_map(|run| run.first as usize..=run.last as usize));
        }
        let mut sliding = Self {
            ranges,
            singles,
            counts: Counts::default(),
            marks: Vec::new(),
            max_value: recent.max() as usize,
        };
        sliding.make_room(setup)?;
        sliding.count_options_of_last(recent);
        Ok(sliding)
    }

    /// Sets the counts as they stood for the last heap of `recent`.
    fn count_options_of_last(&mut self, recent: Slice) {
        let last = recent.len().saturating_sub(1);
        for range in &self.ranges {
            for taken in range.first as usize..=last.min(range.last as usize) {
                self.counts.add(recent.get(last - taken) as usize);
            }
        }
    }

    /// More than any value of the next batch, since each exceeds the largest before it by one at
    /// most.
    fn value_bound(&self) -> usize {
        self.max_value + BATCH_HEAPS + 2
    }

    fn make_room(&mut self, setup: &Setup) -> Result<()> {
        let arrays = if self.singles.is_empty() { 2 } else { 3 };
        setup.budget.check_scratch(
            (self.value_bound() as u64).saturating_mul(8 * arrays),
            "counting the values",
        )?;
        self.counts.grow(self.value_bound());
        Ok(())
    }

    pub fn extend(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        let affordable =
            tuning::SLIDING_CYCLES_PER_STEP / cycles(self.ranges.len(), self.singles.len() as u64);
        let until = until
            .min(history.len() + affordable.clamp(BATCH_HEAPS as u64, setup.tuning.least_held));
        while history.len() < until {
            self.make_room(setup)?;
            if !self.singles.is_empty() {
                each_width!(Slice, history.tail(), tail => self.mark_singles(tail));
            }
            for lane in 0..BATCH_HEAPS.min((until - history.len()) as usize) {
                each_width!(Slice, history.tail(), tail => self.slide_ranges(tail));
                let value = self.mex(lane);
                history.push(value as u64)?;
                self.max_value = self.max_value.max(value);
            }
        }
        Ok(())
    }

    /// Marks what the single moves give the batch after `tail`. A tail shorter than a move starts
    /// at heap 0.
    fn mark_singles<T: Value>(&mut self, tail: &[T]) {
        self.marks.clear();
        self.marks.resize(self.value_bound(), 0);
        let marks = &mut self.marks[..];
        let len = tail.len();
        for &taken in self.singles.iter().take_while(|&&taken| taken < len + BATCH_HEAPS) {
            let mut heap = 1u64 << taken.saturating_sub(len);
            for &value in &tail[len.saturating_sub(taken)..len + BATCH_HEAPS - taken] {
                marks[value.into() as usize] |= heap;
                heap <<= 1;
            }
        }
    }

    /// Brings the counts from the last heap of `tail` to the next one.
    fn slide_ranges<T: Value>(&mut self, tail: &[T]) {
        let len = tail.len() as u64;
        let reached_by = |taken: u64| tail[(len - taken) as usize].into() as usize;
        for range in self.ranges.iter().take_while(|range| range.first <= len) {
            self.counts.add(reached_by(range.first));
            if range.last < len {
                self.counts.remove(reached_by(range.last + 1));
            }
        }
    }

    fn mex(&self, lane: usize) -> usize {
        let marks = &self.marks;
        let is_marked = |heaps: &u64| heaps >> lane & 1 == 1;
        let mut value = self.counts.present.next_absent(0);
        while marks.get(value).is_some_and(is_marked) {
            let unmarked =
                value + marks[value..].iter().take_while(|heaps| is_marked(heaps)).count();
            value = self.counts.present.next_absent(unmarked);
        }
        value
    }
}

/// How many moves of the ranges give each value.
#[derive(Default)]
struct Counts {
    counts: Vec<u64>,
    present: Present,
}

impl Counts {
    fn grow(&mut self, values: usize) {
        if values > self.counts.len() {
            self.counts.resize(values + values / 2, 0);
            self.present.grow(self.counts.len());
        }
    }

    #[inline]
    fn add(&mut self, value: usize) {
        self.counts[value] += 1;
        self.present.insert(value);
    }

    #[inline]
    fn remove(&mut self, value: usize) {
        self.counts[value] -= 1;
        self.present.remove_if(self.counts[value] == 0, value);
    }
}
