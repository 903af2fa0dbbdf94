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

use super::batch::{Batch, BatchOptions, LatestValues, MOST_BATCHES_AT_ONCE};
use super::counts::TurnCounts;
use super::lines::Lines;
use super::lookup::Lookup;
use super::pool::RulePool;
use super::single::{GatherPass, OptionMarks};
use super::strides::Strides;
use super::tuning::{
    EARLY_HEAPS_PER_PASS, EARLY_TURNS_PER_WORKER, LEAST_HEAPS_PER_SAMPLE, POSITIONS_PER_SAMPLE,
    WORK_PER_BATCH_AHEAD, WORK_PER_BLOCK,
};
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
        while history.len() < until && self.pool.work_done() < enough {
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
        let value = self.pool.first_worker().value(history.len().into(), &table, setup)?;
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
        let batch_len = self.pool.plan.batch_len as u64;
        let worth = self.pool.work_per_job / setup.tuning.threshold(WORK_PER_BATCH_AHEAD, 1);
        let most = setup.budget.threads.min(MOST_BATCHES_AT_ONCE) as u64;
        let count = worth.clamp(1, most).min((until - first).div_ceil(batch_len));
        self.batch_options.resize_with(count as usize, BatchOptions::default);

        let table = self.seen.table(history);
        let gathered =
            self.pool.run(&mut self.batch_options, setup, |worker, index, options| {
                let start = first + index as u64 * batch_len;
                let batch =
                    Batch { first: start.into(), len: batch_len.min(until - start) as usize };
                worker.gather_batch(batch, &table, setup, options)
            })?;
        if gathered == 0 {
            self.first_batched = first + batch_len;
            return Ok(());
        }
        self.latest.start(self.seen.largest);
        for options in &self.batch_options[..gathered] {
            self.latest.append(options);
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
        Lookup { values: history.tail(), strides: Strides::OF_HEAPS, largest, lines }
    }
}
