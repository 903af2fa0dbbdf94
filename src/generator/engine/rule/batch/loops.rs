//! Running clauses in all the lanes of a batch. A loop goes on for as long as any lane has a turn
//! left.

use super::lanes::Lanes;
use super::numbers::Numbers;
use super::plan::{BatchKind, BatchPlan};
use super::walk::{Batch, BatchWalk};
use crate::game::rule::syntax::{Binary, Clause, Expr, LoopSource, NameSlot, Unary};
use crate::game::rule::{WalkStop, Walked};
use crate::generator::engine::rule::tuning::{
    LANES_PER_TURN, WORK_PER_EARLIER_POSITION, WORK_PER_LANE,
};

/// What a `for` does in each turn.
#[derive(Clone, Copy)]
struct LoopBody<'a> {
    variable: NameSlot,
    kind: &'a BatchKind,
    inner: &'a [Clause],
}

impl BatchWalk<'_> {
    /// Gathers the options of every lane.
    pub fn run(mut self, plan: &BatchPlan) -> Walked {
        let Batch { first, len } = self.batch;
        let lead = self.first_place - self.table.values.len();
        self.options.start(len, lead, self.table, self.budget).ok_or(WalkStop::DOUBT)?;

        let axis = first.coordinates().len() - 1;
        for (name, &coordinate) in self.columns.names.iter_mut().zip(first.coordinates()) {
            *name = Numbers::fixed(coordinate as i64);
        }
        let last_coordinates = Numbers::counting(first.coordinates()[axis] as i64);
        self.columns.names[axis] = last_coordinates.ok_or(WalkStop::DOUBT)?;
        self.columns.height = 0;

        // Each loop counts with the turns of its longest lane, so no lane passes the limit on turns
        // unnoticed. The named sets are listed as far as the last position needs them.
        let mut last = first;
        last.coordinates_mut()[axis] += len as u64 - 1;
        let most_work = WORK_PER_LANE + WORK_PER_EARLIER_POSITION * self.first_place as u64;
        self.walker.start_within(last.coordinates(), most_work / self.walker.work_per_turn());
        plan.0.iter().try_for_each(|kind| self.take_turn(kind, &kind.clauses, Lanes::first(len)))
    }

    /// Adds the moves of `kind` under the `clauses` that are still to be run.
    fn take_turn(&mut self, kind: &BatchKind, clauses: &[Clause], lanes: Lanes) -> Walked {
        self.walker.take_turns(1 + lanes.range().len() as u64 / LANES_PER_TURN, self.budget)?;
        let height = self.columns.height;
        self.run_clauses(kind, clauses, lanes)?;
        self.columns.height = height;
        Ok(())
    }

    fn run_clauses(
        &mut self,
        kind: &BatchKind,
        mut clauses: &[Clause],
        mut lanes: Lanes,
    ) -> Walked {
        while !lanes.is_empty() {
            match clauses {
                [] => return self.add_move(kind, lanes).ok_or(WalkStop::DOUBT),
                [Clause::If(condition), inner @ ..] => {
                    lanes = self.columns.keep_if(condition, lanes).ok_or(WalkStop::DOUBT)?;
                    clauses = inner;
                }
                [Clause::For(variable, source), inner @ ..] => {
                    let body = LoopBody { variable: *variable, kind, inner };
                    return self.run_loop(source, body, lanes);
                }
            }
        }
        Ok(())
    }

    fn run_loop(&mut self, source: &LoopSource, body: LoopBody, lanes: Lanes) -> Walked {
        match source {
            LoopSource::Range(first, last) => self.run_range(first, last, body, lanes),
            LoopSource::List(items) => {
                self.walker.count_towards_limit(items.len() as u64)?;
                let height = self.columns.height;
                items.iter().try_for_each(|item| {
                    let value = self.evaluate(item, lanes)?;
                    self.run_body(body, value, lanes, height)
                })
            }
            LoopSource::Digits(number) => self.run_digits(number, body, lanes),
            LoopSource::Set(_) => self.run_set(source, body, lanes),
            LoopSource::Divisors(_) => Err(WalkStop::DOUBT),
        }
    }

    /// Takes a turn, and then cuts the stack of columns back to `height`.
    #[inline]
    fn run_body(&mut self, body: LoopBody, value: Numbers, lanes: Lanes, height: usize) -> Walked {
        self.columns.names[body.variable] = value;
        self.take_turn(body.kind, body.inner, lanes)?;
        self.columns.height = height;
        Ok(())
    }

    fn run_range(&mut self, first: &Expr, last: &Expr, body: LoopBody, lanes: Lanes) -> Walked {
        let first = self.evaluate(first, lanes)?;
        let last = self.evaluate(last, lanes)?;
        let last_turn = self.combine(Binary::Subtract, last, first, lanes)?;
        let [mut common_last, final_turn] = self.columns.extremes(last_turn, lanes);
        self.walker.count_towards_limit(final_turn.saturating_add(1).max(0) as u64)?;
        let height = self.columns.height;
        let mut going = lanes;
        for turn in 0..=final_turn {
            // A bound such as n/2 rises with the lanes, so they drop out at one end and leave no
            // gaps.
            if turn > common_last {
                going =
                    self.columns.trimmed(going, |lane| self.columns.at(last_turn, lane) >= turn);
                common_last = self.columns.least(last_turn, going);
            }
            let mut busy = going;
            if turn > common_last {
                let has_turn =
                    self.combine(Binary::AtLeast, last_turn, Numbers::fixed(turn), going)?;
                busy = self.columns.keep_nonzero(has_turn, going).ok_or(WalkStop::DOUBT)?;
            }
            let value = self.combine(Binary::Add, first, Numbers::fixed(turn), busy)?;
            self.run_body(body, value, busy, height)?;
        }
        Ok(())
    }

    /// The last digit comes first, since the order of the options does not matter.
    fn run_digits(&mut self, number: &Expr, body: LoopBody, mut lanes: Lanes) -> Walked {
        let ten = Numbers::fixed(10);
        let number = self.evaluate(number, lanes)?;
        let mut rest = self.columns.apply(Unary::Abs, number, lanes).ok_or(WalkStop::DOUBT)?;
        while !lanes.is_empty() {
            self.walker.count_towards_limit(1)?;
            let height = self.columns.height;
            let digit = self.combine(Binary::Remainder, rest, ten, lanes)?;
            self.run_body(body, digit, lanes, height)?;
            rest = self.combine(Binary::Divide, rest, ten, lanes)?;
            lanes = self.columns.keep_nonzero(rest, lanes).ok_or(WalkStop::DOUBT)?;
        }
        Ok(())
    }

    fn run_set(&mut self, set: &LoopSource, body: LoopBody, lanes: Lanes) -> Walked {
        let members = self.walker.enter(set, self.budget)?;
        let first = self.batch.first;
        // Every lane has the members up to the first position's largest coordinate.
        let common_last = first.coordinates().iter().copied().max().unwrap_or(0) as i64;
        let last_coordinate = self.columns.names[first.coordinates().len() - 1];
        let height = self.columns.height;
        let mut busy = lanes;
        for member in (0..members.len()).map(|turn| members.get(turn)) {
            if member > common_last {
                let has_member = |lane| self.columns.at(last_coordinate, lane) >= member;
                busy = self.columns.trimmed(busy, has_member);
            }
            self.run_body(body, Numbers::fixed(member), busy, height)?;
        }
        Ok(())
    }

    fn evaluate(&mut self, expr: &Expr, lanes: Lanes) -> Walked<Numbers> {
        self.columns.evaluate(expr, lanes).ok_or(WalkStop::DOUBT)
    }

    #[inline(always)]
    fn combine(
        &mut self,
        operator: Binary,
        left: Numbers,
        right: Numbers,
        lanes: Lanes,
    ) -> Walked<Numbers> {
        self.columns.combine(operator, left, right, lanes).ok_or(WalkStop::DOUBT)
    }
}
