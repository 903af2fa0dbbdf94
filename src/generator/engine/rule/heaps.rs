//! The heaps of a rule, one by one.
//!
//! A heap may depend on the one before it, but most of its moves leave much smaller heaps. So with
//! threads:
//!
//! ```text
//! for the heaps of a block, side by side:  gather the options, and let moves that leave a heap of the block wait
//! for each heap in turn:                   add the waiting moves, and take the mex
//! ```

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::lines::Lines;
use super::options::{MOST_WAITING, Options};
use super::table::{Strides, Table};
use super::team::Team;
use crate::base::error::Result;
use crate::base::number::MAX_HEAP;
use crate::game::Rule;
use crate::generator::engine::{History, Setup};
use crate::generator::vector::Platform;

pub const STEP_TIME: Duration = Duration::from_millis(10);
/// A longer block wakes the threads less often, and has more moves that wait.
const LONGEST_BLOCK: u64 = 128;
/// If most heaps of a block could not be gathered ahead, this many blocks are done on one thread.
const BLOCKS_ALONE: u32 = 32;

pub struct Heaps {
    team: Team,
    lines: Lines,
    /// The heaps that `largest` and `lines` cover.
    seen: u64,
    largest: u64,
    block: Vec<Ahead>,
    blocks_alone: u32,
}

/// A heap of a block.
#[derive(Default)]
struct Ahead {
    heap: u64,
    options: Options,
    is_gathered: bool,
}

impl Heaps {
    pub fn new(rule: &Arc<Rule>, platform: Platform) -> Self {
        let lines = Lines::new(MAX_HEAP.into());
        Self {
            team: Team::new(rule, platform),
            lines,
            seen: 0,
            largest: 0,
            block: Vec::new(),
            blocks_alone: 0,
        }
    }

    #[cfg(test)]
    pub fn has_lines(&self) -> bool {
        !self.lines.is_empty()
    }

    /// Takes in the heaps that have joined the history.
    pub fn catch_up(&mut self, history: &History, setup: &Setup) -> Result<()> {
        let values = history.tail().skip(self.seen as usize);
        let largest = values.max();
        if largest > self.largest {
            setup.budget.check_scratch(largest.saturating_mul(2), "marking the options")?;
            self.largest = largest;
        }
        if !self.lines.is_empty() {
            (self.seen..)
                .zip(values.iter())
                .for_each(|(heap, value)| self.lines.add(&heap.into(), value, &setup.budget));
        }
        self.seen = history.len();
        Ok(())
    }

    /// Appends some values, up to `until` in all.
    pub fn add_block(
        &mut self,
        may_share: bool,
        history: &mut History,
        setup: &Setup,
        until: u64,
    ) -> Result<()> {
        if self.team.open_wanted_lines(&mut self.lines, &setup.budget) {
            self.seen = 0;
        }
        self.catch_up(history, setup)?;
        let count = self.block_len(history.len(), setup).min(until - history.len());
        if may_share && self.blocks_alone == 0 && self.team.would_share(count as usize, setup) {
            self.add_together(count, history, setup)
        } else {
            self.blocks_alone = self.blocks_alone.saturating_sub(1);
            self.add_alone(count, history, setup)
        }
    }

    /// Of about a step's time, and within the memory.
    fn block_len(&self, next_heap: u64, setup: &Setup) -> u64 {
        // The first block is short, and tells what the later ones cost.
        let job_time =
            if self.team.job_time().is_zero() { STEP_TIME } else { self.team.job_time() };
        let in_time = STEP_TIME.as_nanos() * setup.budget.threads as u128 / job_time.as_nanos();
        let bytes_each = 2 * self.largest + 2 * (MOST_WAITING * size_of::<usize>()) as u64;
        let in_memory = setup.budget.scratch() / bytes_each;
        let longest = setup.tuning.threshold(LONGEST_BLOCK.max(4 * setup.budget.threads as u64), 9);
        (in_time as u64).min(in_memory).min(longest).min(next_heap).max(1)
    }

    fn add_alone(&mut self, count: u64, history: &mut History, setup: &Setup) -> Result<()> {
        let started = Instant::now();
        for heap in history.len()..history.len() + count {
            let table = table(history, self.largest, &self.lines);
            history.push(self.team.leader().value(heap.into(), &table, setup)?)?;
            self.catch_up(history, setup)?;
        }
        self.team.note_time(started.elapsed(), count as usize);
        Ok(())
    }

    fn add_together(&mut self, count: u64, history: &mut History, setup: &Setup) -> Result<()> {
        self.block.resize_with(count as usize, Ahead::default);
        self.block.iter_mut().zip(history.len()..).for_each(|(ahead, heap)| ahead.heap = heap);
        let before = table(history, self.largest, &self.lines);
        self.team.run(&mut self.block, setup, |worker, ahead| {
            ahead.is_gathered =
                worker.gather_ahead(ahead.heap, &before, setup, &mut ahead.options)?;
            Ok(())
        })?;
        if 2 * self.block.iter().filter(|ahead| ahead.is_gathered).count() < self.block.len() {
            self.blocks_alone = setup.tuning.threshold(BLOCKS_ALONE, 1);
        }
        for place in 0..self.block.len() {
            let Ahead { heap, options, is_gathered } = &mut self.block[place];
            let table = table(history, self.largest, &self.lines);
            let has_lost_lines = options.lines != 0 && self.lines.is_empty();
            history.push(match *is_gathered && !has_lost_lines {
                true => options.mex(&(*heap).into(), &table),
                false => self.team.leader().value((*heap).into(), &table, setup)?,
            })?;
            self.catch_up(history, setup)?;
        }
        Ok(())
    }
}

fn table<'a>(history: &'a History, largest: u64, lines: &'a Lines) -> Table<'a> {
    Table { values: history.tail(), strides: Strides::OF_HEAPS, largest, lines }
}
