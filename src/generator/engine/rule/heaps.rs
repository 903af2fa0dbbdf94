//! The engine for a rule on heaps.
//!
//! A heap may depend on the one before it, but most of its moves leave much smaller heaps. So
//! threads can work ahead, with either method:
//!
//! ```text
//!                  side by side                            then in order, on one thread
//! batches          gather the options of each batch        add the moves that had to wait
//! single heaps     early pass: moves to known heaps        late pass: all the other moves
//! ```

use std::sync::Arc;

use super::batch::{Batch, BatchOptions, LatestValues};
use super::counts::TurnCounts;
use super::lines::Lines;
use super::lookup::Lookup;
use super::pool::RulePool;
use super::reachable::Reachable;
use super::single::{GatherPass, OptionMarks};
use super::strides::Strides;
use super::tuning::{
    EARLY_HEAPS_PER_PASS, EARLY_TURNS_PER_WORKER, LEAST_HEAPS_PER_SAMPLE, POSITIONS_PER_SAMPLE,
    WORK_PER_BLOCK,
};
use super::worker::Evaluated;
use crate::base::error::{Error, Result};
use crate::base::number::MAX_HEAP;
use crate::base::values::Slice;
use crate::game::{Position, Rule};
use crate::generator::engine::{Engine, History, Setup, Step, Tuning};

pub struct RuleEngine {
    pool: RulePool,
    seen: SeenHeaps,
    counts: TurnCounts,
    /// The heap at which the turns are counted again.
    next_sample: u64,
    /// Heaps below this go singly: heap 0, and those of a batch that had a doubt.
    first_batched: u64,
    batch_options: Vec<BatchOptions>,
    latest: LatestValues,
    early_marks: Vec<OptionMarks>,
    /// For the moves that leave a larger heap.
    on_demand: Reachable,
}

/// What is kept of the first `len` heaps, besides their values.
struct SeenHeaps {
    len: u64,
    largest: u64,
    lines: Lines,
}

impl Engine for RuleEngine {
    fn step(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step> {
        debug_assert!(history.is_whole(), "a rule needs every value");
        // One heap may take minutes, so a step is broken off as soon as the time is due.
        let punctual = Setup { budget: setup.budget.without_grace(), tuning: setup.tuning };
        match self.add_block(history, &punctual, until) {
            Err(Error::OutOfTime) if setup.budget.check_stop().is_ok() => {}
            outcome => outcome?,
        }
        Ok(Step::Appended)
    }
}

impl RuleEngine {
    pub fn new(rule: &Arc<Rule>, tuning: &Tuning) -> Self {
        Self {
            pool: RulePool::new(rule, tuning),
            seen: SeenHeaps { len: 0, largest: 0, lines: Lines::new(MAX_HEAP.into()) },
            counts: TurnCounts::default(),
            next_sample: 0,
            first_batched: 1,
            batch_options: Vec::new(),
            latest: LatestValues::default(),
            early_marks: Vec::new(),
            on_demand: Reachable::new(rule),
        }
    }

    #[cfg(test)]
    pub fn has_lines(&self) -> bool {
        !self.seen.lines.is_empty()
    }

    #[cfg(test)]
    pub fn has_doubted_a_batch(&self) -> bool {
        self.first_batched > 1
    }

    fn add_block(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        let enough = self.pool.work_done() + setup.tuning.threshold(WORK_PER_BLOCK, 1000);
        let solved_before = self.on_demand.turns_taken();
        let work_done = |engine: &Self| {
            engine.pool.work_done() + engine.on_demand.turns_taken() - solved_before
        };
        while history.len() < until && work_done(self) < enough {
            if self.pool.open_wanted_lines(&mut self.seen.lines, setup) {
                self.seen.len = 0;
            }
            self.seen.catch_up(history, setup)?;
            let next = history.len();
            if next >= self.next_sample {
                self.sample(next, setup);
            }
            if self.takes_batches(next, setup) {
                self.add_batches(history, setup, until)?;
            } else if let Some(count) = self.early_heaps(setup) {
                self.add_in_two_passes(history, setup, count.min(until - next) as usize)?;
            } else {
                self.add_single(history, setup)?;
            }
        }
        Ok(())
    }

    fn sample(&mut self, next: u64, setup: &Setup) {
        let heaps = (next..next + POSITIONS_PER_SAMPLE).map(Position::from);
        self.counts = TurnCounts::sample(&self.pool.plan, heaps, &setup.budget);
        self.next_sample = next + next / 4 + setup.tuning.threshold(LEAST_HEAPS_PER_SAMPLE, 3);
    }

    fn takes_batches(&self, next: u64, setup: &Setup) -> bool {
        self.pool.plan.batches.is_some()
            && next >= self.first_batched
            && self.counts.favour_batches(&setup.tuning)
    }

    /// How many heaps are to have an early pass together, if any are.
    fn early_heaps(&self, setup: &Setup) -> Option<u64> {
        let Setup { budget, tuning } = setup;
        let marks = (self.seen.largest + 1).next_power_of_two();
        // Lines may be given up between two passes, and they leave threads little to do anyway.
        let can_share = budget.threads > 1 && self.seen.lines.is_empty();
        if !can_share || !self.counts.favour_early_pass(marks, tuning) {
            return None;
        }
        let turns_per_heap = self.counts.linear_turns_per_position().max(1);
        let in_time = budget.threads as u64 * (EARLY_TURNS_PER_WORKER / turns_per_heap).max(1);
        let in_memory = budget.scratch() / (2 * marks + size_of::<OptionMarks>() as u64);
        let count = tuning.threshold(EARLY_HEAPS_PER_PASS, 9).min(in_time).min(in_memory);
        (count > 1).then_some(count)
    }

    fn add_single(&mut self, history: &mut History, setup: &Setup) -> Result<()> {
        let table = self.seen.table(history);
        let heap = history.len().into();
        let value = match self.pool.first_worker().value(heap, &table, setup)? {
            Evaluated::Value(value) => value,
            Evaluated::Needs(_) => {
                self.on_demand.value_beside(heap, &mut history.tail(), &setup.budget)?
            }
        };
        history.push(value)
    }

    fn add_in_two_passes(
        &mut self,
        history: &mut History,
        setup: &Setup,
        count: usize,
    ) -> Result<()> {
        let first = history.len();
        self.early_marks.resize_with(count, OptionMarks::default);
        let table = self.seen.table(history);
        let gathered = self.pool.run(&mut self.early_marks, setup, |worker, index, marks| {
            worker.gather_into(marks, first + index as u64, GatherPass::Early, &table, setup)
        })?;
        let late = GatherPass::Late { known: first as usize };
        for (index, heap) in (first..first + count as u64).enumerate() {
            let table = self.seen.table(history);
            let marks = &mut self.early_marks[index];
            let worker = self.pool.first_worker();
            if index == gathered || !worker.gather_into(marks, heap, late, &table, setup)? {
                return self.add_single(history, setup);
            }
            history.push(marks.mex(&heap.into(), &table))?;
            self.seen.catch_up(history, setup)?;
        }
        Ok(())
    }

    /// Appends the values of one batch or a few. After a doubt it may append none.
    fn add_batches(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        let first = history.len();
        let run = Batch { first: first.into(), len: (until - first).min(1 << 30) as usize };
        let table = self.seen.table(history);
        self.pool.run_batches(run, &table, setup, &mut self.batch_options, &mut self.latest)?;
        if self.latest.values().is_empty() {
            self.first_batched = first + self.pool.plan.batch_len as u64;
        }
        history.extend(Slice::U32(self.latest.values()))
    }
}

impl SeenHeaps {
    /// Takes in the heaps that have joined the history.
    fn catch_up(&mut self, history: &History, setup: &Setup) -> Result<()> {
        let values = history.tail().skip(self.len as usize);
        let largest = values.max();
        if largest > self.largest {
            setup.budget.check_scratch(largest.saturating_mul(2), "marking the options")?;
            self.largest = largest;
        }
        if !self.lines.is_empty() {
            for (heap, value) in (self.len..).zip(values.iter()) {
                self.lines.add(&heap.into(), value, &setup.budget);
            }
        }
        self.len = history.len();
        Ok(())
    }

    fn table<'a>(&'a self, history: &'a History) -> Lookup<'a> {
        debug_assert_eq!(self.len, history.len());
        let (largest, lines) = (self.largest, &self.lines);
        Lookup { values: history.tail(), strides: Strides::OF_HEAPS, largest, lines, region: None }
    }
}
