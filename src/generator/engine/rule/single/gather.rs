//! Walking the moves of one position, and marking their options.

use std::ops::Range;

use super::linear::{Linear, find_ramps};
use super::lists::ListMoves;
use super::marks::OptionMarks;
use super::plan::{Leaves, LinearLoop, LinearTurns, SlidingList};
use crate::game::Position;
use crate::game::rule::syntax::{Clause, KindOfMove};
use crate::game::rule::{WalkStop, Walked, Walker, list_parts};
use crate::generator::engine::Setup;
use crate::generator::engine::rule::kernel::{Progression, mark_progressions};
use crate::generator::engine::rule::lines::{LineStep, step_of_line};
use crate::generator::engine::rule::lookup::Lookup;
use crate::generator::engine::rule::ramp::Ramp;
use crate::generator::engine::rule::tuning::{
    LEAST_LINE_POSITIONS, LOOKUPS_PER_CHECK, LOOKUPS_PER_TURN,
};

/// Which of a position's moves are marked.
#[derive(Clone, Copy, PartialEq)]
pub enum GatherPass {
    Whole,
    /// The table lacks the latest heaps. Only those moves of linear loops are marked that leave
    /// none of them.
    Early,
    /// The moves that were left over by an early pass, whose table had so many heaps.
    Late {
        known: usize,
    },
}

/// Memory that is kept from one position to the next.
#[derive(Default)]
pub struct GatherScratch {
    /// A direction whose lines would have spared a loop.
    pub wanted_step: Option<LineStep>,
    /// What the move at hand leaves.
    parts: Vec<Position>,
    /// Of the loop at hand: each coordinate of each part, and where each part lies in the table.
    ramps: Vec<Ramp>,
    places: Vec<Progression>,
    running_xors: Vec<u32>,
}

pub struct Gatherer<'a> {
    pub from: Position,
    pub pass: GatherPass,
    pub table: &'a Lookup<'a>,
    pub setup: &'a Setup,
    pub marks: &'a mut OptionMarks,
    pub scratch: &'a mut GatherScratch,
}

impl Gatherer<'_> {
    /// `loops` has the linear loop, if any, of each of the `kinds` of move.
    pub fn run(
        mut self,
        kinds: &[KindOfMove],
        loops: &[Option<LinearLoop>],
        walker: &mut Walker,
    ) -> Walked {
        if !matches!(self.pass, GatherPass::Late { .. }) {
            self.marks.clear();
        }
        if self.from.heap() == Some(0) {
            return Ok(());
        }
        let budget = &self.setup.budget;
        walker.start(self.from.coordinates());
        for (kind, linear) in kinds.iter().zip(loops) {
            walker.take_turns(1, budget)?;
            let Some(linear) = linear else {
                self.add_plainly(kind, &kind.clauses, walker)?;
                continue;
            };
            let (outer, inner) = kind.clauses.split_at(linear.outer_clauses);
            walker.each_turn(outer, budget, &mut |walker| {
                let is_added = self.add_loop(linear, walker)?;
                if is_added { Ok(()) } else { self.add_plainly(kind, inner, walker) }
            })?;
        }
        Ok(())
    }

    /// Adds the moves of `kind` under these `clauses`, a turn at a time.
    fn add_plainly(
        &mut self,
        kind: &KindOfMove,
        clauses: &[Clause],
        walker: &mut Walker,
    ) -> Walked {
        if self.pass == GatherPass::Early {
            return Ok(());
        }
        let budget = &self.setup.budget;
        let parts = &mut self.scratch.parts;
        walker.each_turn(clauses, budget, &mut |walker| {
            if list_parts(kind, walker, budget, parts)? {
                let option = self.table.sum(parts, &self.from).map_err(|_| WalkStop::DOUBT)?;
                self.marks.insert(option, self.table);
            }
            Ok(())
        })
    }

    /// Adds the moves of a linear loop. False if they must be added plainly.
    fn add_loop(&mut self, linear: &LinearLoop, walker: &mut Walker) -> Walked<bool> {
        let Some(turns) = linear.turns(&walker.slots) else { return Ok(false) };
        walker.count_towards_limit(turns.count)?;
        walker.take_turns(1, &self.setup.budget)?;
        match &linear.leaves {
            _ if turns.passing.is_empty() => Ok(true),
            Leaves::Parts(coordinates) => self.add_parts(coordinates, turns, walker),
            Leaves::List(_) if self.pass == GatherPass::Early => Ok(true),
            Leaves::List(list) => self.add_lists(list, &turns, walker),
        }
    }

    fn add_lists(
        &mut self,
        list: &SlidingList,
        turns: &LinearTurns,
        walker: &mut Walker,
    ) -> Walked<bool> {
        let GatherScratch { ramps, running_xors, .. } = &mut *self.scratch;
        let moves = ListMoves::new(list, turns, &walker.slots, &self.from, self.table, ramps);
        let Some(moves) = moves else { return Ok(false) };
        walker.count_towards_limit(moves.all_parts)?;
        walker
            .take_turns((moves.len + moves.count) as u64 / LOOKUPS_PER_TURN, &self.setup.budget)?;
        let marks = self.marks.marks(self.table);
        moves.mark(self.setup.tuning.platform, self.table.values, running_xors, marks);
        Ok(true)
    }

    fn add_parts(
        &mut self,
        coordinates: &[Linear],
        turns: LinearTurns,
        walker: &mut Walker,
    ) -> Walked<bool> {
        if find_ramps(coordinates, &walker.slots, turns.first, &mut self.scratch.ramps).is_none() {
            return Ok(false);
        }
        // A move that would leave a negative number does not exist.
        let moves =
            self.scratch.ramps.iter().fold(turns.passing, |moves, ramp| ramp.keep_natural(moves));
        if moves.is_empty() || self.add_line(&moves) {
            return Ok(true);
        }
        self.scratch.places.clear();
        for part in self.scratch.ramps.chunks(self.from.coordinates().len()) {
            let places = self.table.places(part, &moves, &self.from).ok_or(WalkStop::DOUBT)?;
            self.scratch.places.push(places);
        }
        let count = (moves.end - moves.start) as usize;
        match self.pass {
            GatherPass::Whole => self.mark(0..count, walker)?,
            GatherPass::Early => {
                self.mark(self.moves_within(self.table.values.len(), count), walker)?
            }
            GatherPass::Late { known } => {
                let early = self.moves_within(known, count);
                self.mark(0..early.start, walker)?;
                self.mark(early.end..count, walker)?;
            }
        }
        Ok(true)
    }

    /// Adds these `moves` of the ramps as a line, if they go to every earlier position of one that
    /// has a set.
    #[inline]
    fn add_line(&mut self, moves: &Range<i64>) -> bool {
        let Some(step) = step_of_line(&self.scratch.ramps, moves, &self.from) else { return false };
        if let Some(direction) = self.table.lines.find(&step) {
            self.marks.lines |= direction;
            return true;
        }
        if moves.end - moves.start >= self.setup.tuning.threshold(LEAST_LINE_POSITIONS, 2) {
            self.scratch.wanted_step = Some(step);
        }
        false
    }

    /// Of the loop's `count` moves, those whose parts all lie in the first `known` places.
    fn moves_within(&self, known: usize, count: usize) -> Range<usize> {
        let mut moves = 0..count as i64;
        for part in &self.scratch.places {
            let room =
                Ramp { start: known as i64 - 1 - part.start as i64, step: -part.step as i64 };
            moves = room.keep_natural(moves);
        }
        moves.start as usize..moves.end as usize
    }

    /// Marks the options of some of the loop's `moves`.
    fn mark(&mut self, moves: Range<usize>, walker: &mut Walker) -> Walked {
        let Setup { budget, tuning } = self.setup;
        let places = &self.scratch.places;
        if self.marks.lists(moves.len(), self.table) {
            for turn in moves.clone() {
                let value = |part: &Progression| self.table.values.get(part.skip(turn).start);
                self.marks.insert(places.iter().fold(0, |sum, part| sum ^ value(part)), self.table);
            }
            return walker.take_turns(1 + (moves.len() * places.len()) as u64 / 8, budget);
        }
        let marks = self.marks.marks(self.table);
        let moves_per_check = LOOKUPS_PER_CHECK / places.len().max(1);
        let mut start = moves.start;
        while start < moves.end {
            let end = moves.end.min(start + moves_per_check);
            mark_progressions(tuning.platform, self.table.values, places, start..end, marks);
            walker.take_turns(1 + (end - start) as u64 / LOOKUPS_PER_TURN, budget)?;
            start = end;
        }
        Ok(())
    }
}
