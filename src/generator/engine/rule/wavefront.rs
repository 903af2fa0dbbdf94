//! The table of a rule with coordinates.
//!
//! In most rules no move makes a coordinate grow, and each makes one shrink. Then the positions
//! whose coordinates have one sum, a *wave*, depend only on earlier waves. Threads evaluate them
//! side by side, and then their values are stored. At any other move this method gives up.
//!
//! ```text
//! single positions    0 1 2 3 4 5        batches of three    0 0 0 3 3 3
//! by their wave       1 2 3 4 5 6                            1 1 1 4 4 4
//!                     2 3 4 5 6 7                            2 2 2 5 5 5
//! ```
//!
//! A batch belongs to the wave of its first position, which is later than that of any batch below
//! it. So after a wave all its positions have their values, as have some later ones.

use std::sync::Arc;

use super::batch::{Batch, LatestValues};
use super::cells::{LatticeCells, Room};
use super::counts::TurnCounts;
use super::lines::Lines;
use super::lookup::Lookup;
use super::pool::RulePool;
use super::strides::Strides;
use super::tuning::{
    LEAST_ROW_POSITIONS, POSITIONS_PER_SAMPLE, WAVE_BATCHES_PER_WORKER, WAVE_POSITIONS_AT_ONCE,
    WAVES_BEFORE_BATCHES,
};
use super::waves::Wave;
use super::worker::Evaluated;
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::{Position, Rule};
use crate::generator::engine::Setup;

pub struct Wavefront<'a> {
    corner: Position,
    setup: &'a Setup,
    cells: LatticeCells<'a>,
    pool: RulePool,
    lines: Lines,
    /// The positions in each batch but the last of a row, while the table is filled in batches.
    batch_len: Option<usize>,
    batch_values: Vec<LatestValues>,
    waves_done: u64,
    positions_done: u64,
    has_given_up: bool,
}

impl<'a> Wavefront<'a> {
    /// Starts on the positions up to `corner`, in an empty `room`.
    pub fn new(
        rule: &Arc<Rule>,
        corner: Position,
        room: &'a mut dyn Room,
        setup: &'a Setup,
    ) -> Result<Self> {
        let cells = LatticeCells::new(room, corner)?;
        setup.budget.announce(cells.len as u64);
        Ok(Self {
            corner,
            setup,
            cells,
            pool: RulePool::new(rule, &setup.tuning),
            lines: Lines::new(corner),
            batch_len: None,
            batch_values: Vec::new(),
            waves_done: 0,
            positions_done: 0,
            has_given_up: false,
        })
    }

    /// The bytes of a value. `None` if the method has given up.
    pub fn width(&self) -> Option<usize> {
        (!self.has_given_up).then_some(self.cells.width)
    }

    /// Each position whose coordinates add up to less than this has its value.
    pub fn waves_done(&self) -> u64 {
        self.waves_done
    }

    pub fn is_done(&self) -> bool {
        self.has_given_up || self.waves_done > self.corner.coordinates().iter().sum()
    }

    /// Evaluates every position, and returns the [`Self::width`].
    pub fn finish(mut self) -> Result<Option<usize>> {
        while !self.is_done() {
            self.next_wave()?;
        }
        Ok(self.width())
    }

    pub fn next_wave(&mut self) -> Result<()> {
        if self.waves_done == self.setup.tuning.threshold(WAVES_BEFORE_BATCHES, 5) {
            self.consider_batches()?;
        }
        self.add_batches(self.waves_done)?;
        if self.batch_len.is_none() {
            self.add_singles(self.waves_done)?;
        }
        self.waves_done += 1;
        Ok(())
    }

    /// Changes to batches if they suit the rule. They start again from the first wave.
    fn consider_batches(&mut self) -> Result<()> {
        let Setup { budget, tuning } = self.setup;
        let plan = &self.pool.plan;
        let row = self.row_len();
        let suits = plan.batches.is_some()
            && row >= tuning.threshold(LEAST_ROW_POSITIONS, 2)
            && TurnCounts::sample(plan, spread_over(self.corner), budget).favour_batches(tuning);
        if !suits {
            return Ok(());
        }
        let batches_per_row = row.div_ceil(plan.batch_len);
        self.batch_len = Some(row.div_ceil(batches_per_row));
        self.lines = Lines::new(self.corner);
        self.positions_done = 0;
        (0..self.waves_done).try_for_each(|sum| self.add_batches(sum))
    }

    fn row_len(&self) -> usize {
        last_coordinate(&self.corner) + 1
    }

    /// Evaluates the batches of a wave, if the table is filled in batches. After a doubt it no
    /// longer is, so that the first fault is the one that is reported.
    fn add_batches(&mut self, sum: u64) -> Result<()> {
        let Some(batch_len) = self.batch_len else { return Ok(()) };
        let Setup { budget, tuning } = self.setup;
        let wave = Wave { corner: self.corner, sum, spacing: batch_len as u64 };
        let at_once = tuning.threshold(WAVE_BATCHES_PER_WORKER * budget.threads, 3);
        wave.each_chunk(at_once, |firsts| {
            if self.batch_len.is_some() && !self.evaluate_batches(firsts, batch_len)? {
                self.batch_len = None;
            }
            Ok(())
        })
    }

    /// Evaluates the batches that start at `firsts`. False at any doubt.
    fn evaluate_batches(&mut self, firsts: &[Position], batch_len: usize) -> Result<bool> {
        let (setup, row) = (self.setup, self.row_len());
        if self.batch_values.len() < firsts.len() {
            self.batch_values.resize_with(firsts.len(), LatestValues::default);
        }
        let jobs = &mut self.batch_values[..firsts.len()];
        let table = self.cells.table(&self.lines);
        let done = self.pool.run(jobs, setup, |worker, index, values| {
            let first = firsts[index];
            let batch = Batch { first, len: batch_len.min(row - last_coordinate(&first)) };
            let earlier = table.values.range(0..table.strides.index(first.coordinates()));
            worker.batch_values(batch, &Lookup { values: earlier, ..table }, setup, values)
        })?;
        for (first, latest) in firsts.iter().zip(&jobs[..done]) {
            self.cells.store_row(first, Slice::U32(latest.values()), &setup.budget)?;
            self.positions_done += latest.values().len() as u64;
        }
        self.report()?;
        Ok(done == firsts.len())
    }

    fn add_singles(&mut self, sum: u64) -> Result<()> {
        if self.pool.open_wanted_lines(&mut self.lines, self.setup) {
            self.refill_lines()?;
        }
        let wave = Wave { corner: self.corner, sum, spacing: 1 };
        let at_once = self.setup.tuning.threshold(WAVE_POSITIONS_AT_ONCE, 5);
        wave.each_chunk(at_once, |positions| self.evaluate_singles(positions))
    }

    fn evaluate_singles(&mut self, positions: &[Position]) -> Result<()> {
        let setup = self.setup;
        if self.has_given_up {
            return Ok(());
        }
        let mut values = vec![0; positions.len()];
        let table = self.cells.table(&self.lines);
        let done = self.pool.run(&mut values, setup, |worker, index, slot| {
            let Evaluated::Value(value) = worker.value(positions[index], &table, setup)? else {
                return Ok(false);
            };
            *slot = value;
            Ok(true)
        })?;
        self.has_given_up = done < positions.len();
        self.cells.store_each(positions, &values, &setup.budget)?;
        for (position, &value) in positions.iter().zip(&values) {
            self.lines.add(position, value, &setup.budget);
        }
        self.positions_done += positions.len() as u64;
        self.report()
    }

    fn refill_lines(&mut self) -> Result<()> {
        let budget = &self.setup.budget;
        let strides = Strides::up_to(self.corner);
        let values = self.cells.values();
        for sum in 0..self.waves_done {
            budget.check_stop()?;
            Wave { corner: self.corner, sum, spacing: 1 }.each(&mut |position| {
                let value = values.get(strides.index(position.coordinates()));
                self.lines.add(&position, value, budget);
                Ok(())
            })?;
        }
        Ok(())
    }

    fn report(&self) -> Result<()> {
        // After a doubt, positions that a batch has done are counted again.
        self.setup.budget.report(self.positions_done.min(self.cells.len as u64))
    }
}

fn last_coordinate(position: &Position) -> usize {
    let coordinates = position.coordinates();
    coordinates[coordinates.len() - 1] as usize
}

/// A sample of the positions up to `corner`. With two coordinates, in fifths of the sides, they are
/// (1, 2), (2, 3), (3, 4) and (4, 1). None is on the diagonal, where many games are unusual.
fn spread_over(corner: Position) -> impl Iterator<Item = Position> {
    (0..POSITIONS_PER_SAMPLE).map(move |index| {
        let mut position = corner;
        for (coordinate, axis) in position.coordinates_mut().iter_mut().zip(0..) {
            let share = 1 + (index + axis) % POSITIONS_PER_SAMPLE;
            *coordinate = *coordinate * share / (POSITIONS_PER_SAMPLE + 1);
        }
        position
    })
}
