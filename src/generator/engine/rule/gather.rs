//! Gathering the options of one position. The table in the module's header says which way suits
//! which loop.

use std::ops::Range;

use super::batch::Batch;
use super::kernel::{GANG, Progression, add_coordinates, mark_progressions, xor_progression};
use super::linear::{Linear, Ramp};
use super::lines::Step;
use super::options::Options;
use super::plan::{Innermost, KindPlan, PartPlan};
use super::table::Table;
use crate::base::values::{Value, each_width};
use crate::game::Position;
use crate::game::rule::syntax::Expr;
use crate::game::rule::{MOST_PARTS, Stop, Turns, Walker};
use crate::generator::engine::Setup;
use crate::generator::vector::Platform;

/// Shorter loops are run a turn at a time.
const LEAST_LINEAR_TURNS: u64 = 3;
const LEAST_BATCHED_TURNS: u64 = 12;
/// A shorter line is not worth a set.
const LEAST_LINE: i64 = 8;
/// Values that are looked up between two looks at the clock.
const LOOKUPS_A_CHECK: usize = 1 << 20;
/// Set in the sum of a move that the columns cannot settle.
const UNSETTLED: u64 = 1 << 63;

type Walked<T = ()> = Result<T, Stop>;

/// Memory that is kept from one position to the next.
pub struct Scratch {
    pub wanted_step: Option<Step>,
    /// Of each coordinate of each part.
    pub ramps: Vec<Ramp>,
    /// The xor of the values before each part of a stretch.
    pub running_xors: Vec<u32>,
    progressions: Vec<Progression>,
    /// The parts of one move that the table still lacks.
    unknown: Vec<usize>,
    batch: Batch,
    /// For each turn of the batch: the xor of its parts' values, the place of one part, and a
    /// number that is negative if any coordinate is.
    sums: Vec<u64>,
    places: Vec<i64>,
    signs: Vec<i64>,
}

impl Scratch {
    pub fn new(names: usize, platform: Platform) -> Self {
        Self {
            wanted_step: None,
            ramps: Vec::new(),
            running_xors: Vec::new(),
            progressions: Vec::new(),
            unknown: Vec::new(),
            batch: Batch::new(names, platform),
            sums: Vec::new(),
            places: Vec::new(),
            signs: Vec::new(),
        }
    }
}

pub struct Gatherer<'a> {
    pub from: Position,
    /// Of `from` in the table.
    pub place: usize,
    pub table: &'a Table<'a>,
    pub setup: &'a Setup,
    pub options: &'a mut Options,
    pub scratch: &'a mut Scratch,
}

/// What one move leaves, so far.
#[derive(Default)]
struct Left {
    /// Of the parts that the table holds.
    sum: u64,
    parts: usize,
    is_negative: bool,
    is_too_large: bool,
}

impl Gatherer<'_> {
    pub fn add_kind(&mut self, kind: &KindPlan, walker: &mut Walker) -> Walked {
        let budget = &self.setup.budget;
        walker.pass(1, budget)?;
        walker.each_turn(&kind.loops.outer, budget, &mut |walker| match &kind.loops.innermost {
            None => self.add_move(kind, walker),
            Some(innermost) => {
                let turns = walker.enter(&innermost.source, budget)?;
                self.add_loop(kind, innermost, &turns, walker)?;
                walker.leave(turns);
                Ok(())
            }
        })
    }

    fn add_loop(
        &mut self,
        kind: &KindPlan,
        innermost: &Innermost,
        turns: &Turns,
        walker: &mut Walker,
    ) -> Walked {
        let mut places = 0..turns.len();
        let mut conditions = &innermost.conditions[..];
        if let Some((first, passing)) = self.passing_turns(innermost, turns, walker) {
            if let Some(coordinates) = innermost.coordinates.as_ref().filter(|_| !kind.has_lists)
                && self.find_ramps(coordinates, first, walker)
            {
                return self.add_linear(kind, passing, walker);
            }
            if let Some(stretch) = &kind.stretch
                && self.add_stretches(stretch, first, passing.clone(), walker)?
            {
                return Ok(());
            }
            places = passing.start as u64..passing.end as u64;
            conditions = &conditions[innermost.margins.len()..];
        }
        let is_short =
            places.end - places.start < self.setup.tuning.threshold(LEAST_BATCHED_TURNS, 2);
        if is_short || kind.has_lists {
            return self.each_turn(innermost, turns, places, conditions, walker, |this, walker| {
                this.add_move(kind, walker)
            });
        }
        let batch_len = self.setup.tuning.threshold(GANG, 7).min(walker.turns_at_once());
        let end = places.end as usize;
        for start in (places.start as usize..end).step_by(batch_len) {
            walker.pass(batch_len as u64, &self.setup.budget)?;
            let places = start..end.min(start + batch_len);
            self.scratch
                .batch
                .start(innermost.variable, turns, places, &walker.slots)
                .ok_or(Stop::DOUBT)?;
            self.add_batch(kind, innermost, conditions, walker)?;
        }
        Ok(())
    }

    // A turn at a time

    fn each_turn(
        &mut self,
        innermost: &Innermost,
        turns: &Turns,
        places: Range<u64>,
        conditions: &[Expr],
        walker: &mut Walker,
        mut visit: impl FnMut(&mut Self, &mut Walker) -> Walked,
    ) -> Walked {
        'turns: for place in places {
            walker.pass(1, &self.setup.budget)?;
            walker.slots[innermost.variable] = turns.get(place);
            for condition in conditions {
                if condition.value(&walker.slots)? == 0 {
                    continue 'turns;
                }
            }
            visit(self, walker)?;
        }
        Ok(())
    }

    /// Adds the move of the turn that the `walker` is at.
    fn add_move(&mut self, kind: &KindPlan, walker: &mut Walker) -> Walked {
        let mut left = Left::default();
        self.scratch.unknown.clear();
        for part in &kind.parts {
            match part.loops.is_empty() {
                true => self.add_part(part, walker, &mut left)?,
                false => self.add_list(part, walker, &mut left)?,
            }
        }
        match left {
            Left { is_negative: true, .. } => {}
            Left { is_too_large: true, .. } => return Err(Stop::DOUBT),
            _ if self.scratch.unknown.is_empty() => self.options.marks()[left.sum as usize] = 1,
            _ => self
                .options
                .wait_for(&self.scratch.unknown, left.sum)
                .then_some(())
                .ok_or(Stop::DOUBT)?,
        }
        Ok(())
    }

    #[inline]
    fn add_part(&mut self, part: &PartPlan, walker: &Walker, left: &mut Left) -> Walked {
        let mut place = 0usize;
        let mut is_within = true;
        for ((expr, &most), stride) in
            part.coordinates.iter().zip(self.from.coordinates()).zip(self.table.strides.0)
        {
            let coordinate = expr.value(&walker.slots)?;
            left.is_negative |= coordinate < 0;
            is_within &= coordinate as u64 <= most;
            place = place.wrapping_add(stride.wrapping_mul(coordinate as usize));
        }
        if !is_within || place == self.place {
            left.is_too_large = true;
        } else if place < self.table.values.len() {
            left.sum ^= self.table.values.get(place);
        } else {
            self.scratch.unknown.push(place);
        }
        left.count(1)
    }

    /// Adds the parts that stand in brackets.
    fn add_list(&mut self, part: &PartPlan, walker: &mut Walker, left: &mut Left) -> Walked {
        let budget = &self.setup.budget;
        walker.each_turn(&part.loops.outer, budget, &mut |walker| {
            let Some(innermost) = &part.loops.innermost else {
                return self.add_part(part, walker, left);
            };
            let turns = walker.enter(&innermost.source, budget)?;
            match self.linear_list(innermost, &turns, walker) {
                Some((places, count)) => {
                    walker.pass(count as u64 / 16, budget)?;
                    left.count(count)?;
                    left.sum ^= xor_progression(
                        self.setup.tuning.platform,
                        self.table.values,
                        places,
                        count,
                    );
                }
                None => self.each_turn(
                    innermost,
                    &turns,
                    0..turns.len(),
                    &innermost.conditions,
                    walker,
                    |this, walker| this.add_part(part, walker, left),
                )?,
            }
            walker.leave(turns);
            Ok(())
        })
    }

    /// The places and the number of a list's parts, if they lie evenly spaced in the table.
    fn linear_list(
        &mut self,
        innermost: &Innermost,
        turns: &Turns,
        walker: &Walker,
    ) -> Option<(Progression, usize)> {
        let (first, passing) = self.passing_turns(innermost, turns, walker)?;
        if passing.is_empty() || !self.find_ramps(innermost.coordinates.as_ref()?, first, walker) {
            return None;
        }
        let places = self.places_of(&self.scratch.ramps, &passing)?;
        let count = passing.end - passing.start;
        (self.known_turns(places, 0..count) == (0..count)).then_some((places, count as usize))
    }

    // Linear loops

    /// The first value of a range, and its turns that pass the linear conditions. `None` if those
    /// cannot be told.
    #[inline]
    fn passing_turns(
        &self,
        innermost: &Innermost,
        turns: &Turns,
        walker: &Walker,
    ) -> Option<(i64, Range<i64>)> {
        let least = self.setup.tuning.threshold(LEAST_LINEAR_TURNS, 1);
        let &Turns::Range { first, count } = turns else { return None };
        let keep =
            |turns, margin: &Linear| Some(margin.ramp(&walker.slots, first)?.keep_natural(turns));
        (count >= least).then_some(())?;
        Some((first, innermost.margins.iter().try_fold(0..count as i64, keep)?))
    }

    /// False if a coordinate might be a fault.
    #[inline]
    pub fn find_ramps(&mut self, coordinates: &[Linear], first: i64, walker: &Walker) -> bool {
        let ramps = &mut self.scratch.ramps;
        ramps.clear();
        coordinates
            .iter()
            .all(|linear| linear.ramp(&walker.slots, first).map(|ramp| ramps.push(ramp)).is_some())
    }

    /// Adds the moves of the `passing` turns, whose ramps were found.
    fn add_linear(&mut self, kind: &KindPlan, passing: Range<i64>, walker: &mut Walker) -> Walked {
        let turns = self.scratch.ramps.iter().fold(passing, |turns, ramp| ramp.keep_natural(turns));
        if turns.is_empty() || kind.parts.len() == 1 && self.add_line(&turns) {
            return Ok(());
        }
        let count = turns.end - turns.start;
        let mut known = 0..count;
        self.scratch.progressions.clear();
        for ramps in self.scratch.ramps.chunks(self.from.coordinates().len()) {
            let places = self.places_of(ramps, &turns).ok_or(Stop::DOUBT)?;
            known = self.known_turns(places, known);
            self.scratch.progressions.push(places);
        }
        (0..known.start)
            .chain(known.end..count)
            .try_for_each(|turn| self.let_wait(turn as usize))?;
        self.mark_progressions(known.start as usize..known.end as usize, walker)
    }

    /// Notes a move of the progressions that leaves a heap which the table still lacks.
    fn let_wait(&mut self, turn: usize) -> Walked {
        let Scratch { progressions, unknown, .. } = &mut *self.scratch;
        let mut sum = 0;
        unknown.clear();
        for place in progressions.iter().map(|part| part.skip(turn).start) {
            if place < self.table.values.len() {
                sum ^= self.table.values.get(place)
            } else {
                unknown.push(place)
            }
        }
        self.options.wait_for(unknown, sum).then_some(()).ok_or(Stop::DOUBT)
    }

    fn mark_progressions(&mut self, mut turns: Range<usize>, walker: &mut Walker) -> Walked {
        let parts = &mut self.scratch.progressions;
        let most = LOOKUPS_A_CHECK / (parts.len() + 1);
        let mut skipped = turns.start;
        while !turns.is_empty() {
            let count = turns.len().min(most);
            parts.iter_mut().for_each(|part| *part = part.skip(skipped));
            mark_progressions(
                self.setup.tuning.platform,
                self.table.values,
                parts,
                count,
                self.options.marks(),
            );
            walker.pass(1 + count as u64 / 16, &self.setup.budget)?;
            skipped = count;
            turns.start += count;
        }
        Ok(())
    }

    /// The places of a part in these `turns`, if it is a position below `from` in all of them.
    #[inline]
    pub fn places_of(&self, ramps: &[Ramp], turns: &Range<i64>) -> Option<Progression> {
        // What holds at both ends of a ramp holds between them.
        let place_at = |turn: i64| {
            let mut place = 0;
            for ((ramp, &most), stride) in
                ramps.iter().zip(self.from.coordinates()).zip(self.table.strides.0)
            {
                place += stride
                    * Some(ramp.at(turn) as u64).filter(|&coordinate| coordinate <= most)? as usize;
            }
            (place < self.place).then_some(place)
        };
        let start = place_at(turns.start)?;
        place_at(turns.end - 1)?;
        Some(Progression {
            start,
            step: place_at((turns.start + 1).min(turns.end - 1))? as isize - start as isize,
        })
    }

    /// Those of `turns` in which the table has the value at these `places`.
    #[inline]
    pub fn known_turns(&self, places: Progression, turns: Range<i64>) -> Range<i64> {
        let room = self.table.values.len() as i64 - 1 - places.start as i64;
        Ramp { start: room, step: -places.step as i64 }.keep_natural(turns)
    }

    /// Adds the moves of one part as a line, if they go to every earlier position of one that has a
    /// set.
    #[inline]
    fn add_line(&mut self, turns: &Range<i64>) -> bool {
        let ramps = &self.scratch.ramps;
        let count = turns.end - turns.start;
        let nearest =
            if ramps.iter().all(|ramp| ramp.step <= 0) { turns.start } else { turns.end - 1 };
        let farthest = turns.start + turns.end - 1 - nearest;
        let mut step = Step::default();
        let mut reaches_edge = false;
        for ((ramp, &from), step) in ramps.iter().zip(self.from.coordinates()).zip(&mut step) {
            let size = ramp.step.abs();
            if ramp.at(nearest) != from as i64 - size
                || ramp.at(farthest) != from as i64 - count * size
            {
                return false;
            }
            reaches_edge |= ramp.at(farthest) < size;
            *step = size as u64;
        }
        let direction = self.table.lines.find(&step).filter(|_| reaches_edge);
        if reaches_edge
            && direction.is_none()
            && count >= self.setup.tuning.threshold(LEAST_LINE, 2)
        {
            self.scratch.wanted_step = Some(step);
        }
        self.options.lines |= direction.unwrap_or(0);
        direction.is_some()
    }

    // Columns

    fn add_batch(
        &mut self,
        kind: &KindPlan,
        innermost: &Innermost,
        conditions: &[Expr],
        walker: &mut Walker,
    ) -> Walked {
        for condition in conditions {
            self.scratch.batch.keep_if(condition).ok_or(Stop::DOUBT)?;
            if self.scratch.batch.len() == 0 {
                return Ok(());
            }
        }
        let len = self.scratch.batch.len();
        refill(&mut self.scratch.sums, len);
        refill(&mut self.scratch.signs, len);
        kind.parts.iter().try_for_each(|part| self.add_column_of_parts(part))?;

        let Scratch { sums, signs, .. } = &*self.scratch;
        let marks = self.options.marks();
        let mut has_unsettled = false;
        for (&sum, &sign) in sums.iter().zip(signs) {
            match marks.get_mut(sum as usize) {
                Some(mark) => *mark = 1,
                None => has_unsettled |= sign >= 0,
            }
        }
        for turn in 0..if has_unsettled { len } else { 0 } {
            if self.scratch.sums[turn] >= UNSETTLED && self.scratch.signs[turn] >= 0 {
                walker.slots[innermost.variable] = self.scratch.batch.turn(turn);
                self.add_move(kind, walker)?;
            }
        }
        Ok(())
    }

    /// Xors a part's value into each sum. The sum is unsettled if the part is not a known position
    /// below `from`.
    fn add_column_of_parts(&mut self, part: &PartPlan) -> Walked {
        let Scratch { batch, sums, places, signs, .. } = &mut *self.scratch;
        refill(places, sums.len());
        for ((expr, &most), stride) in
            part.coordinates.iter().zip(self.from.coordinates()).zip(self.table.strides.0)
        {
            let column = batch.evaluate(expr).ok_or(Stop::DOUBT)?;
            add_coordinates(
                self.setup.tuning.platform,
                column,
                [most, stride as u64],
                places,
                signs,
            );
        }
        let below = self.table.values.take(self.place as u64);
        each_width!(Slice, below, values => look_up(values, places, sums));
        Ok(())
    }
}

impl Left {
    #[inline]
    fn count(&mut self, parts: usize) -> Walked {
        self.parts += parts;
        if self.parts > MOST_PARTS { Err(Stop::DOUBT) } else { Ok(()) }
    }
}

fn refill<T: Default + Clone>(column: &mut Vec<T>, len: usize) {
    column.clear();
    column.resize(len, T::default());
}

fn look_up<T: Value>(values: &[T], places: &[i64], sums: &mut [u64]) {
    for (sum, &place) in sums.iter_mut().zip(places) {
        *sum = values.get(place as usize).map_or(UNSETTLED, |&value| *sum ^ value.into());
    }
}
