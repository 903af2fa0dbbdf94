//! The table of a rule with coordinates.
//!
//! No move makes a coordinate grow, and each makes one shrink. So the positions whose coordinates
//! have one sum, a *wave*, depend only on earlier waves. Threads evaluate them side by side, and
//! then their values are stored.
//!
//! After the first waves, the rows are mostly cut into gangs. A gang belongs to the wave of its
//! first position, which is later than that of any gang below it. So after a wave all its positions
//! have their values, as have some later ones.

use std::sync::Arc;

use super::gang::{Gang, Latest};
use super::lines::Lines;
use super::table::{Strides, Table};
use super::team::Team;
use crate::base::error::{Error, Result};
use crate::base::values::{Slice, Values, width_of};
use crate::game::{Position, Rule};
use crate::generator::engine::Setup;

const MOST_POSITIONS: u64 = 1 << 48;
/// Positions that are evaluated before any of them is stored.
const BATCH: usize = 1 << 12;
/// Likewise, the gangs for each thread.
const GANGS_A_THREAD: usize = 32;
/// The waves that show whether a rule moves along lines from many of its positions.
const WAVES_BEFORE_GANGS: u64 = 20;
/// A shorter row is not worth a gang.
const LEAST_ROW: usize = 8;
/// Along lines up to this long, a gang's loop is faster than a look at their sets.
const LONGEST_LINE_IN_GANGS: u64 = 256;

/// Where a table's values lie: in memory, or in a mapped file.
pub trait Room {
    /// Keeps the bytes that there are, and adds zeros up to `len`. The bytes are aligned for any
    /// value.
    fn grow(&mut self, len: usize) -> Result<()>;

    fn bytes(&mut self) -> &mut [u8];
}

pub struct Wavefront<'a> {
    corner: Position,
    strides: Strides,
    len: usize,
    room: &'a mut dyn Room,
    setup: &'a Setup,
    /// The bytes of a value.
    width: usize,
    largest: u64,
    team: Team,
    lines: Lines,
    /// Positions of the current wave, each with its value.
    batch: Vec<(Position, u64)>,
    gangs: Option<Gangs>,
    waves_done: u64,
    positions_done: u64,
}

/// The state of a table that is being filled in gangs.
struct Gangs {
    /// Of each but the last in a row.
    len: usize,
    waves_done: u64,
    /// Only the first `count` are of the current wave. The others keep their memory.
    jobs: Vec<GangJob>,
    count: usize,
    has_doubt: bool,
}

struct GangJob {
    gang: Gang,
    values: Latest,
    is_done: bool,
}

impl<'a> Wavefront<'a> {
    /// The number of positions up to `corner`, if a table may have so many.
    pub fn len_up_to(corner: Position) -> Result<usize> {
        let len = corner
            .coordinates()
            .iter()
            .try_fold(1u64, |len, &last| len.checked_mul(last.checked_add(1)?));
        len.filter(|&len| len <= MOST_POSITIONS).and_then(|len| len.try_into().ok()).ok_or_else(
            || {
                Error::Limit(format!(
                    "a table up to {corner} is too large: the limit is 2^48 positions; ask for \
                     less"
                ))
            },
        )
    }

    /// Starts on the positions up to `corner`, in an empty `room`.
    pub fn new(
        rule: &Arc<Rule>,
        corner: Position,
        room: &'a mut dyn Room,
        setup: &'a Setup,
    ) -> Result<Self> {
        let len = Self::len_up_to(corner)?;
        room.grow(len)?;
        setup.budget.announce(len as u64);
        Ok(Self {
            corner,
            strides: Strides::up_to(corner),
            len,
            room,
            setup,
            width: 1,
            largest: 0,
            team: Team::new(rule, setup.tuning.platform),
            lines: Lines::new(corner),
            batch: Vec::new(),
            gangs: None,
            waves_done: 0,
            positions_done: 0,
        })
    }

    pub fn width(&self) -> usize {
        self.width
    }

    /// Each position whose coordinates add up to less than this has its value.
    pub fn waves_done(&self) -> u64 {
        self.waves_done
    }

    pub fn is_done(&self) -> bool {
        self.waves_done > self.corner.coordinates().iter().sum()
    }

    /// Evaluates every position, and returns the bytes of a value.
    pub fn finish(mut self) -> Result<usize> {
        while !self.is_done() {
            self.next_wave()?;
        }
        Ok(self.width)
    }

    pub fn next_wave(&mut self) -> Result<()> {
        if self.waves_done == self.setup.tuning.threshold(WAVES_BEFORE_GANGS, 5) {
            self.start_gangs();
        }
        if let Some(mut gangs) = self.gangs.take() {
            while gangs.waves_done <= self.waves_done && !gangs.has_doubt {
                self.next_wave_of_gangs(&mut gangs)?;
            }
            // After a doubt the positions go on singly, so that the first fault is the one that is
            // reported.
            self.gangs = Some(gangs).filter(|gangs| !gangs.has_doubt);
        }
        if self.gangs.is_none() {
            self.next_wave_of_positions()?;
        }
        self.waves_done += 1;
        Ok(())
    }

    fn start_gangs(&mut self) {
        let tuning = &self.setup.tuning;
        let sides = self.corner.coordinates();
        let row = sides[sides.len() - 1] as usize + 1;
        let has_lines = 3 * self.team.positions_on_lines() > self.positions_done;
        let has_long_lines = has_lines
            && sides.iter().any(|&side| side > tuning.threshold(LONGEST_LINE_IN_GANGS, 9));
        let suits_gangs =
            !tuning.by_definition && !has_long_lines && row >= tuning.threshold(LEAST_ROW, 2);
        if let Some(longest) = self.team.gang_len().filter(|_| suits_gangs) {
            let len = row.div_ceil(row.div_ceil(tuning.threshold(longest, longest.min(7))));
            self.gangs =
                Some(Gangs { len, waves_done: 0, jobs: Vec::new(), count: 0, has_doubt: false });
            self.lines = Lines::new(self.corner);
            self.positions_done = 0;
        }
    }

    fn next_wave_of_gangs(&mut self, gangs: &mut Gangs) -> Result<()> {
        let axis = self.corner.coordinates().len() - 1;
        let row = self.corner.coordinates()[axis] as usize + 1;
        let most = self.setup.tuning.threshold(GANGS_A_THREAD * self.setup.budget.threads, 3);
        each_in_wave(self.corner, gangs.waves_done, gangs.len as u64, &mut |first| {
            let gang = Gang { first, len: gangs.len.min(row - first.coordinates()[axis] as usize) };
            match gangs.jobs.get_mut(gangs.count) {
                Some(job) => job.gang = gang,
                None => {
                    gangs.jobs.push(GangJob { gang, values: Latest::default(), is_done: false })
                }
            }
            gangs.count += 1;
            if gangs.count < most { Ok(()) } else { self.evaluate_gangs(gangs) }
        })?;
        self.evaluate_gangs(gangs)?;
        gangs.waves_done += 1;
        Ok(())
    }

    fn evaluate_gangs(&mut self, gangs: &mut Gangs) -> Result<()> {
        let setup = self.setup;
        let jobs = &mut gangs.jobs[..std::mem::take(&mut gangs.count)];
        if gangs.has_doubt || jobs.is_empty() {
            return Ok(());
        }
        let values = Slice::from_bytes(self.room.bytes(), self.width);
        let table =
            Table { values, strides: self.strides, largest: self.largest, lines: &self.lines };
        let place_of = |gang: Gang| self.strides.index(gang.first.coordinates());
        self.team.run(jobs, setup, |worker, job| {
            let before = Table { values: values.take(place_of(job.gang) as u64), ..table };
            job.is_done = worker.gang_values(job.gang, &before, setup, &mut job.values)?;
            Ok(())
        })?;
        gangs.has_doubt = !jobs.iter().all(|job| job.is_done);
        for job in jobs.iter().filter(|job| job.is_done) {
            let values = Slice::U32(job.values.values());
            self.make_room_for(values.max())?;
            let start = self.strides.index(job.gang.first.coordinates()) * self.width;
            values.store(&mut self.room.bytes()[start..][..values.len() * self.width], self.width);
            self.positions_done += values.len() as u64;
        }
        setup.budget.report(self.positions_done)
    }

    fn next_wave_of_positions(&mut self) -> Result<()> {
        if self.team.open_wanted_lines(&mut self.lines, &self.setup.budget) {
            self.refill_lines()?;
        }
        let batch_len = self.setup.tuning.threshold(BATCH, 5);
        each_in_wave(self.corner, self.waves_done, 1, &mut |position| {
            self.batch.push((position, 0));
            if self.batch.len() < batch_len { Ok(()) } else { self.evaluate_batch() }
        })?;
        self.evaluate_batch()
    }

    fn refill_lines(&mut self) -> Result<()> {
        let budget = &self.setup.budget;
        let values = Slice::from_bytes(self.room.bytes(), self.width);
        (0..self.waves_done).try_for_each(|wave| {
            budget.check_stop()?;
            each_in_wave(self.corner, wave, 1, &mut |position| {
                self.lines.add(
                    &position,
                    values.get(self.strides.index(position.coordinates())),
                    budget,
                );
                Ok(())
            })
        })
    }

    fn evaluate_batch(&mut self) -> Result<()> {
        let setup = self.setup;
        let values = Slice::from_bytes(self.room.bytes(), self.width);
        let table =
            Table { values, strides: self.strides, largest: self.largest, lines: &self.lines };
        self.team.run(&mut self.batch, setup, |worker, (position, value)| {
            worker.value(*position, &table, setup).map(|found| *value = found)
        })?;
        self.make_room_for(self.batch.iter().map(|&(_, value)| value).max().unwrap_or(0))?;
        let bytes = self.room.bytes();
        for (position, value) in &self.batch {
            store(bytes, self.width, self.strides.index(position.coordinates()), *value);
            self.lines.add(position, *value, &setup.budget);
        }
        self.positions_done += self.batch.len() as u64;
        self.batch.clear();
        // After a doubt, positions that a gang has done are counted again.
        setup.budget.report(self.positions_done.min(self.len as u64))
    }

    /// Widens the values where they lie, the last first.
    fn make_room_for(&mut self, value: u64) -> Result<()> {
        const VALUES_A_CHECK: usize = 1 << 20;
        if value > self.largest {
            self.largest = value;
            self.setup.budget.describe(|details| details.max_value = Some(value));
        }
        let width = width_of(value);
        if width <= self.width {
            return Ok(());
        }
        self.room.grow(self.len * width)?;
        let bytes = self.room.bytes();
        for start in (0..self.len).step_by(VALUES_A_CHECK).rev() {
            // A table that is half widened is of no use, so only a signal stops this.
            self.setup.budget.cancel.check()?;
            let end = self.len.min(start + VALUES_A_CHECK);
            let narrow = Values::from(Slice::from_bytes(bytes, self.width).range(start..end));
            narrow.as_slice().store(&mut bytes[start * width..end * width], width);
        }
        self.width = width;
        Ok(())
    }
}

/// Visits the positions up to `corner` whose coordinates add up to `wave`, and whose last is a
/// multiple of `spacing`, in lexicographic order.
fn each_in_wave(
    corner: Position,
    wave: u64,
    spacing: u64,
    visit: &mut impl FnMut(Position) -> Result<()>,
) -> Result<()> {
    /// The coordinates before `axis` are settled, and the others are to add up to `sum`.
    fn from_axis(
        corner: &[u64],
        mut position: Position,
        axis: usize,
        [sum, spacing]: [u64; 2],
        visit: &mut impl FnMut(Position) -> Result<()>,
    ) -> Result<()> {
        let later = &corner[axis + 1..];
        let least = sum.saturating_sub(later.iter().sum());
        let most = sum.min(corner[axis]);
        if later.len() > 1 {
            return (least..=most).try_for_each(|coordinate| {
                position.coordinates_mut()[axis] = coordinate;
                from_axis(corner, position, axis + 1, [sum - coordinate, spacing], visit)
            });
        }
        (least + (sum - least) % spacing..=most).step_by(spacing as usize).try_for_each(
            |coordinate| {
                position.coordinates_mut()[axis] = coordinate;
                position.coordinates_mut()[axis + 1] = sum - coordinate;
                visit(position)
            },
        )
    }
    from_axis(corner.coordinates(), corner, 0, [wave, spacing], visit)
}

#[inline]
fn store(bytes: &mut [u8], width: usize, index: usize, value: u64) {
    match width {
        1 => bytes[index] = value as u8,
        2 => bytemuck::cast_slice_mut(bytes)[index] = value as u16,
        4 => bytemuck::cast_slice_mut(bytes)[index] = value as u32,
        _ => bytemuck::cast_slice_mut(bytes)[index] = value,
    }
}
