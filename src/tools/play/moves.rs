//! Finding the moves from a heap to a given value, in order, even where the heap is huge.
//!
//! Beyond the preperiod, whether a part gives the value depends only on its place in the period. So
//! a scan that has gone a whole period without a match can stop. With a saltus the same holds for
//! the low bits of the values, and a single heap of a given value can be solved for directly.

use std::collections::HashSet;
use std::ops::{ControlFlow, RangeInclusive};
use std::time::{Duration, Instant};

use super::far_moves::FarMove;

use super::{Move, Solution};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::game::{Code, Digit, Evaluator, Game, Position, Rules};
use crate::generator::period::{Period, SingleRange};
use crate::generator::sequence::{Oracle, Valuer};

/// The time after which scans of splits are given up, and that after which everything is.
const SPLIT_TIME: Duration = Duration::from_secs(2);
const TOTAL_TIME: Duration = Duration::from_secs(4);
/// The time for finding one move out of order, after that.
const FAR_TIME: Duration = Duration::from_secs(2);
/// Moves of an infinite set that are listed at first, which nearly always suffice, and at most.
const LISTED_RUNS: [u64; 2] = [1 << 10, 1 << 23];
/// With a saltus, the low bits repeat after this many periods.
const LAPS: u64 = 64;

/// The winning moves found so far.
pub struct Found {
    moves: Vec<Move<Position>>,
    most: usize,
    is_cut_short: bool,
    start: Option<Instant>,
}

/// Why looking ends early.
enum Stop {
    Enough,
    OutOfTime,
    Failed(Error),
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(error)
    }
}

impl Found {
    pub fn new(most: usize) -> Self {
        Self { moves: Vec::new(), most, is_cut_short: false, start: None }
    }

    pub fn is_full(&self) -> bool {
        self.most == 0 || self.moves.len() > self.most
    }

    pub fn push(&mut self, index: usize, from: u64, to: &[u64]) {
        self.push_position(
            index,
            from.into(),
            to.iter().filter(|&&part| part > 0).map(|&part| part.into()).collect(),
        );
    }

    pub fn push_position(&mut self, index: usize, from: Position, mut to: Vec<Position>) {
        if from.heap().is_some() {
            to.sort_unstable();
        }
        self.moves.push(Move { index, from, to });
    }

    /// Ends a search that failed. If only the time ran out, the moves found so far still stand.
    pub fn break_off(&mut self, error: Error) -> Result<()> {
        self.is_cut_short = true;
        if matches!(error, Error::OutOfTime) { Ok(()) } else { Err(error) }
    }

    /// The solution with these moves, without values.
    pub fn finish(mut self, first_player_wins: bool) -> Solution<Position> {
        let has_more = self.moves.len() > self.most;
        let is_unknown = self.is_cut_short || self.most == 0 && first_player_wins;
        self.moves.truncate(self.most);
        let more_moves = (!is_unknown).then_some(has_more);
        Solution {
            first_player_wins,
            values: None,
            proved: true,
            period_from: Vec::new(),
            moves: self.moves,
            more_moves,
            game: None,
        }
    }

    /// Adds the moves from a position, at place `index` of the sum, to the value `wanted`.
    pub fn look_in(
        &mut self,
        valuer: &mut Valuer,
        budget: &Budget,
        index: usize,
        from: Position,
        wanted: u64,
    ) -> Result<()> {
        if self.is_full() {
            return Ok(());
        }
        if let Err(error) = budget.check_stop() {
            return self.break_off(error);
        }
        if let Some(evaluator) = valuer.tables.game().for_listing(from).rule().map(Evaluator::new) {
            let looked = self.look_by_rule(evaluator, valuer, budget, index, from, wanted);
            return looked.or_else(|error| self.break_off(error));
        }
        let oracle = valuer.tables.oracle_mut().expect("only rules have coordinates");
        let heap = from.coordinates()[0];
        let start = *self.start.get_or_insert_with(Instant::now);
        let pattern = oracle.pattern_for(heap);
        let mut finder =
            Finder { budget, oracle, found: self, index, heap, wanted, pattern, start, lookups: 0 };
        match finder.run() {
            Err(Stop::Failed(error)) => self.break_off(error)?,
            Err(Stop::OutOfTime) => self.is_cut_short = true,
            Ok(()) | Err(Stop::Enough) => {}
        }
        Ok(())
    }

    /// A rule may list one result many times, and with its parts in any order. The first counts.
    fn look_by_rule(
        &mut self,
        mut evaluator: Evaluator,
        valuer: &mut Valuer,
        budget: &Budget,
        index: usize,
        from: Position,
        wanted: u64,
    ) -> Result<()> {
        let mut results = HashSet::new();
        let mut bytes = 0;
        evaluator.each_move(from, budget, |parts| {
            let value = parts
                .iter()
                .try_fold(0, |sum, part| valuer.value(part).map(|value| sum ^ value))?;
            if value == wanted && results.insert(sorted(parts)) {
                bytes += 2 * size_of_val(parts) as u64;
                budget.check_scratch(bytes, "listing the winning moves")?;
                self.push_position(index, from, parts.to_vec());
            }
            Ok(if self.is_full() { ControlFlow::Break(()) } else { ControlFlow::Continue(()) })
        })
    }

    /// Adds any one move from `heap` to the smaller value `wanted`, if the time ran out before a
    /// move was found.
    pub fn look_far_in(
        &mut self,
        oracle: &mut Oracle,
        budget: &Budget,
        index: usize,
        heap: u64,
        wanted: u64,
    ) -> Result<()> {
        if !self.is_cut_short || !self.moves.is_empty() {
            return Ok(());
        }
        let game = oracle.game().clone();
        let Some((code, pattern)) = game.code().zip(oracle.pattern_for(heap)) else {
            return Ok(());
        };
        let deadline = Instant::now() + FAR_TIME;
        match (FarMove { budget, oracle, code, pattern, heap, wanted, deadline }).find() {
            Ok(Some(parts)) => self.push(index, heap, &parts),
            Ok(None) => {}
            Err(error) => self.break_off(error)?,
        }
        Ok(())
    }
}

/// How many tokens the moves from `heap` may take, for their list to have about `most_runs`.
pub fn listable_takes(game: &Game, heap: u64, most_runs: u64) -> u64 {
    let mut limits = (0..64).map(|shift| heap >> shift);
    limits.find(|&limit| game.estimate_takes(limit) <= most_runs).unwrap_or(0)
}

/// The parts that a move leaves, in an order that makes equal results equal.
pub fn sorted<T: Ord + Clone>(parts: &[T]) -> Vec<T> {
    let mut parts = parts.to_vec();
    parts.sort_unstable();
    parts
}

/// Looks for the moves from one heap to one value.
struct Finder<'a> {
    budget: &'a Budget,
    oracle: &'a mut Oracle,
    found: &'a mut Found,
    index: usize,
    heap: u64,
    wanted: u64,
    pattern: Option<Period>,
    start: Instant,
    lookups: u64,
}

/// Counts the parts in a row, beyond the preperiod, that came to nothing.
struct Drought {
    preperiod: u64,
    fatal: u64,
    len: u64,
}

impl Drought {
    /// Whether no later part can match either.
    fn is_fatal_after(&mut self, part: u64, came_close: bool) -> bool {
        self.len = if came_close || part < self.preperiod { 0 } else { self.len + 1 };
        self.len >= self.fatal
    }
}

impl Finder<'_> {
    fn run(&mut self) -> Result<(), Stop> {
        let game = self.oracle.game().clone();
        match game.plainest_rules() {
            Rules::Code(code) => self.code(code),
            Rules::Subtraction(_) | Rules::AllBut(_) => self.takes(&game),
            Rules::Own(_) | Rules::Slice(_) => unreachable!("a rule lists its own moves"),
        }
    }

    fn takes(&mut self, game: &Game) -> Result<(), Stop> {
        let heap = self.heap;
        let mut listed = 0;
        for most_runs in LISTED_RUNS {
            let limit = listable_takes(game, heap, most_runs);
            for run in game.takes(limit).into_iter().filter(|run| run.last > listed) {
                self.single_heaps(heap - run.last..=heap - run.first.max(listed + 1), 1, &|_| {
                    true
                })?;
            }
            listed = limit;
        }
        if listed < heap { Err(Stop::OutOfTime) } else { Ok(()) }
    }

    fn value(&mut self, heap: u64, time: Duration) -> Result<u64, Stop> {
        self.lookups += 1;
        if self.lookups.is_multiple_of(256) {
            self.budget.check_stop()?;
            if self.start.elapsed() > time {
                return Err(Stop::OutOfTime);
            }
        }
        Ok(self.oracle.value(heap)?)
    }

    fn record(&mut self, to: &[u64]) -> Result<(), Stop> {
        self.found.push(self.index, self.heap, to);
        if self.found.is_full() { Err(Stop::Enough) } else { Ok(()) }
    }

    fn drought(&self, times: u64) -> Drought {
        let fatal = |pattern: Period| {
            pattern.period.saturating_mul(times * if pattern.saltus > 0 { LAPS } else { 1 })
        };
        Drought {
            preperiod: self.pattern.map_or(0, |pattern| pattern.preperiod),
            fatal: self.pattern.map_or(u64::MAX, fatal),
            len: 0,
        }
    }

    fn code(&mut self, code: &Code) -> Result<(), Stop> {
        let heap = self.heap;
        let block_splits = code.block().iter().any(|digit| digit.bits() >= 4);
        let by_digit = if block_splits { heap } else { code.prefix_len().min(heap) };
        for taken in 0..=by_digit {
            let digit = code.digit(taken);
            let rest = heap - taken;
            // A move that takes more may still be found in time.
            match self.splits(digit, rest) {
                Err(Stop::OutOfTime) if self.start.elapsed() <= TOTAL_TIME => {
                    self.found.is_cut_short = true
                }
                done => done?,
            }
            if self.value(rest, TOTAL_TIME)? == self.wanted && digit.leaves(u32::from(rest > 0)) {
                self.record(&[rest])?;
            }
        }
        if by_digit < heap && !code.block().is_empty() {
            if code.block().iter().any(|digit| digit.leaves(1)) {
                self.single_heaps(1..=heap - by_digit - 1, code.block().len() as u64, &|rest| {
                    code.digit(heap - rest).leaves(1)
                })?;
            }
            if self.wanted == 0 && code.digit(heap).leaves(0) {
                self.record(&[])?;
            }
        }
        Ok(())
    }

    /// Records the heaps in `rests` that have the value, largest first. `is_allowed` repeats every
    /// `step`.
    fn single_heaps(
        &mut self,
        rests: RangeInclusive<u64>,
        step: u64,
        is_allowed: &dyn Fn(u64) -> bool,
    ) -> Result<(), Stop> {
        if let Some(closed_form) = SingleRange::of(self.oracle.game().shape()) {
            return self.in_closed_form(closed_form, rests);
        }
        let least = *rests.start();
        let mut rest = rests.end() + 1;
        let rising = self
            .pattern
            .filter(|pattern| pattern.saltus > 0 && rest.saturating_sub(least) > pattern.end());
        if let Some(pattern) = rising {
            let matches = self.solve_rising(pattern)?.into_iter().rev();
            matches
                .filter(|&rest| rests.contains(&rest) && is_allowed(rest))
                .try_for_each(|rest| self.record(&[rest]))?;
            rest = pattern.preperiod;
        }
        let mut drought = self.drought(step);
        while rest > least {
            rest -= 1;
            let is_match = self.value(rest, TOTAL_TIME)? == self.wanted && is_allowed(rest);
            if is_match {
                self.record(&[rest])?;
            }
            if drought.is_fatal_after(rest, is_match)
                && self.pattern.is_some_and(|pattern| pattern.saltus == 0)
            {
                rest = drought.preperiod;
            }
        }
        Ok(())
    }

    fn in_closed_form(
        &mut self,
        game: SingleRange,
        rests: RangeInclusive<u64>,
    ) -> Result<(), Stop> {
        let places = game.places_of(self.wanted);
        for lap in (rests.start() / game.period..=rests.end() / game.period).rev() {
            let heap_at = |place: u64| (lap * game.period).saturating_add(place);
            let matches =
                heap_at(places.start).max(*rests.start())..heap_at(places.end).min(rests.end() + 1);
            matches.rev().try_for_each(|rest| self.record(&[rest]))?;
        }
        Ok(())
    }

    /// The heaps from the preperiod on that have the value, ascending. With a saltus, each place of
    /// the period has it in one lap at most.
    fn solve_rising(&mut self, pattern: Period) -> Result<Vec<u64>, Stop> {
        let mut matches = Vec::new();
        for early in pattern.preperiod..pattern.end() {
            let gain = self.wanted.checked_sub(self.value(early, TOTAL_TIME)?);
            let laps = gain
                .filter(|gain| gain.is_multiple_of(pattern.saltus))
                .map(|gain| gain / pattern.saltus);
            matches
                .extend(laps.and_then(|laps| laps.checked_mul(pattern.period)?.checked_add(early)));
        }
        matches.sort_unstable();
        Ok(matches)
    }

    fn splits(&mut self, digit: Digit, total: u64) -> Result<(), Stop> {
        let mut drought = self.drought(1);
        for least in (1..=digit.largest_smaller_part(total)).take_while(|_| digit.bits() >= 4) {
            let value = self.value(least, SPLIT_TIME)?;
            let three_came_close =
                digit.leaves(3) && self.three_way_splits(digit, total, least, value)?;
            let two_came_close =
                digit.leaves(2) && self.complete(value, &[least, total - least])?;
            if drought.is_fatal_after(least, three_came_close || two_came_close) {
                break;
            }
        }
        Ok(())
    }

    /// The splits whose smallest part is `least`, of this `value`. Returns whether any came close.
    fn three_way_splits(
        &mut self,
        digit: Digit,
        total: u64,
        least: u64,
        value: u64,
    ) -> Result<bool, Stop> {
        let mut drought = self.drought(1);
        let mut any_came_close = false;
        for middle in least + u64::from(digit.unequal())..=digit.largest_smaller_part(total - least)
        {
            let both = value ^ self.value(middle, SPLIT_TIME)?;
            let came_close = self.complete(both, &[least, middle, total - least - middle])?;
            any_came_close |= came_close;
            if drought.is_fatal_after(middle, came_close) {
                break;
            }
        }
        Ok(any_came_close)
    }

    /// Records `parts` if the last, with `others` for the rest, makes the value. Returns whether
    /// it does so in the bits that repeat.
    fn complete(&mut self, others: u64, parts: &[u64]) -> Result<bool, Stop> {
        let difference = others ^ self.value(parts[parts.len() - 1], SPLIT_TIME)? ^ self.wanted;
        if difference == 0 {
            self.record(parts)?;
        }
        let repeating_bits =
            self.pattern.map_or(0, |pattern| pattern.saltus.wrapping_mul(LAPS)).trailing_zeros();
        Ok(difference.trailing_zeros() >= repeating_bits)
    }
}
