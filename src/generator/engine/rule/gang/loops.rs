//! Running clauses in all the lanes of a gang. A loop goes on for as long as any lane has a turn
//! left.

use super::{GangKind, GangWalk};
use crate::game::rule::Stop;
use crate::game::rule::syntax::{Binary, Clause, Expr, Slot, Source, Unary};
use crate::generator::engine::rule::lanes::Lanes;
use crate::generator::engine::rule::numbers::Numbers;

/// A gang with more turns would hold up its values for too long. This is far within the limit for
/// one position.
const MOST_TURNS: u64 = 1 << 19;
/// Likewise for the turns times the [work](crate::game::Rule::work) of each, so a heavy rule has
/// fewer.
const MOST_WORK: u64 = 1 << 24;

type Walked<T = ()> = Result<T, Stop>;

/// What a `for` does in each turn.
#[derive(Clone, Copy)]
struct Body<'a> {
    variable: Slot,
    kind: &'a GangKind,
    inner: &'a [Clause],
}

impl GangWalk<'_> {
    /// Adds the moves of `kind` under the `clauses` that are still to be run.
    pub(super) fn take_turn(
        &mut self,
        kind: &GangKind,
        clauses: &[Clause],
        lanes: Lanes,
    ) -> Walked {
        self.walker.pass(1 + lanes.range().len() as u64 / 16, self.budget)?;
        let height = self.columns.height;
        self.run_clauses(kind, clauses, lanes)?;
        self.columns.height = height;
        Ok(())
    }

    fn run_clauses(&mut self, kind: &GangKind, mut clauses: &[Clause], mut lanes: Lanes) -> Walked {
        while !lanes.is_empty() {
            match clauses {
                [] => return self.add_move(kind, lanes).ok_or(Stop::DOUBT),
                [Clause::If(condition), inner @ ..] => {
                    lanes = self.columns.keep_if(condition, lanes).ok_or(Stop::DOUBT)?;
                    clauses = inner;
                }
                [Clause::For(variable, source), inner @ ..] => {
                    return self.run_loop(source, Body { variable: *variable, kind, inner }, lanes);
                }
            }
        }
        Ok(())
    }

    fn run_loop(&mut self, source: &Source, body: Body, lanes: Lanes) -> Walked {
        match source {
            Source::Range(first, last) => self.run_range(first, last, body, lanes),
            Source::List(items) => {
                self.count(items.len() as u64)?;
                let height = self.columns.height;
                items.iter().try_for_each(|item| {
                    let value = self.evaluate(item, lanes)?;
                    self.run_body(body, value, lanes, height)
                })
            }
            Source::Digits(number) => self.run_digits(number, body, lanes),
            Source::Set(_) => self.run_set(source, body, lanes),
            Source::Divisors(_) => Err(Stop::DOUBT),
        }
    }

    /// Takes a turn, and then cuts the stack of columns back to `height`.
    #[inline]
    fn run_body(&mut self, body: Body, value: Numbers, lanes: Lanes, height: usize) -> Walked {
        self.columns.names[body.variable] = value;
        self.take_turn(body.kind, body.inner, lanes)?;
        self.columns.height = height;
        Ok(())
    }

    fn run_range(&mut self, first: &Expr, last: &Expr, body: Body, lanes: Lanes) -> Walked {
        let first = self.evaluate(first, lanes)?;
        let last = self.evaluate(last, lanes)?;
        let last_turn = self.combine(Binary::Subtract, last, first, lanes)?;
        let [mut common_last, final_turn] = self.columns.extremes(last_turn, lanes);
        self.count(final_turn.saturating_add(1).max(0) as u64)?;
        let height = self.columns.height;
        let mut going = lanes;
        for turn in 0..=final_turn {
            // A bound such as n/2 rises with the lanes, so they drop out at one end and leave no
            // gaps.
            if turn > common_last {
                going =
                    self.columns.trimmed(going, |lane| self.columns.at(last_turn, lane) >= turn);
                common_last = self.columns.extremes(last_turn, going)[0];
            }
            let mut busy = going;
            if turn > common_last {
                let has_turn =
                    self.combine(Binary::AtLeast, last_turn, Numbers::fixed(turn), going)?;
                busy = self.columns.keep_nonzero(has_turn, going).ok_or(Stop::DOUBT)?;
            }
            let value = self.combine(Binary::Add, first, Numbers::fixed(turn), busy)?;
            self.run_body(body, value, busy, height)?;
        }
        Ok(())
    }

    /// The last digit comes first, since the order of the options does not matter.
    fn run_digits(&mut self, number: &Expr, body: Body, mut lanes: Lanes) -> Walked {
        let ten = Numbers::fixed(10);
        let number = self.evaluate(number, lanes)?;
        let mut rest = self.columns.apply(Unary::Abs, number, lanes).ok_or(Stop::DOUBT)?;
        while !lanes.is_empty() {
            self.count(1)?;
            let height = self.columns.height;
            let digit = self.combine(Binary::Remainder, rest, ten, lanes)?;
            self.run_body(body, digit, lanes, height)?;
            rest = self.combine(Binary::Divide, rest, ten, lanes)?;
            lanes = self.columns.keep_nonzero(rest, lanes).ok_or(Stop::DOUBT)?;
        }
        Ok(())
    }

    fn run_set(&mut self, set: &Source, body: Body, lanes: Lanes) -> Walked {
        let members = self.walker.enter(set, self.budget)?;
        self.count(members.len())?;
        let first = self.gang.first;
        let largest_in_all =
            first.coordinates().iter().fold(0, |largest, &coordinate| coordinate.max(largest))
                as i64;
        let last_coordinate = self.columns.names[first.coordinates().len() - 1];
        let height = self.columns.height;
        let mut busy = lanes;
        for member in (0..members.len()).map(|turn| members.get(turn)) {
            if member > largest_in_all {
                busy = self
                    .columns
                    .trimmed(busy, |lane| self.columns.at(last_coordinate, lane) >= member);
            }
            self.run_body(body, Numbers::fixed(member), busy, height)?;
        }
        Ok(())
    }

    fn count(&mut self, turns: u64) -> Walked {
        self.turns = self.turns.saturating_add(turns);
        let is_too_long = self.turns > MOST_TURNS || self.turns * self.walker.work() > MOST_WORK;
        if is_too_long { Err(Stop::DOUBT) } else { Ok(()) }
    }

    fn evaluate(&mut self, expr: &Expr, lanes: Lanes) -> Walked<Numbers> {
        self.columns.evaluate(expr, lanes).ok_or(Stop::DOUBT)
    }

    #[inline(always)]
    fn combine(
        &mut self,
        operator: Binary,
        left: Numbers,
        right: Numbers,
        lanes: Lanes,
    ) -> Walked<Numbers> {
        self.columns.combine(operator, left, right, lanes).ok_or(Stop::DOUBT)
    }
}
