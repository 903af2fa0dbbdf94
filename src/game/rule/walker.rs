//! Running `for` and `if` clauses, within the limit on their turns.

use std::sync::Arc;

use super::arithmetic::Fault;
use super::limits::MOST_TURNS;
use super::lists::{digits, divisors};
use super::sets::Sets;
use super::syntax::{Clause, Expr, HEAP, LoopSource, NameSlot};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::game::Named;

/// The [`work`](super::work) between two chances to stop. It is about a thousand turns of a usual
/// rule.
const WORK_PER_CHECK: u64 = 1 << 14;
/// A named set is listed only while [`Named::estimate`] is within this.
const MOST_MEMBERS: u64 = 10_000_000;

pub type Walked<T = ()> = Result<T, WalkStop>;

/// Why a walk ended early.
pub enum WalkStop {
    Fault(Fault),
    /// The text completes a sentence about a move.
    Limit(String),
    Failed(Box<Error>),
    /// The visitor has seen enough.
    Enough,
}

impl WalkStop {
    /// A fast method gives up, and leaves the position to a plainer one.
    pub const DOUBT: Self = Self::Enough;
}

impl From<Fault> for WalkStop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Error> for WalkStop {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

/// What a `for` runs over.
pub enum LoopTurns {
    Range {
        first: i64,
        count: u64,
    },
    List(Vec<i64>),
    /// The first `count` members.
    Set {
        members: Arc<[i64]>,
        count: usize,
    },
}

impl LoopTurns {
    pub fn len(&self) -> u64 {
        match self {
            Self::Range { count, .. } => *count,
            Self::List(list) => list.len() as u64,
            Self::Set { count, .. } => *count as u64,
        }
    }

    #[inline]
    pub fn get(&self, turn: u64) -> i64 {
        match self {
            Self::Range { first, .. } => first + turn as i64,
            Self::List(list) => list[turn as usize],
            Self::Set { members, .. } => members[turn as usize],
        }
    }
}

impl LoopSource {
    /// The turns of a range or a list that is the same for every heap, unless they are more than
    /// `most`.
    pub fn fixed_turns(&self, slots: &[i64], most: u64) -> Option<Vec<i64>> {
        let fixed = |expr: &Expr| if expr.mentions(HEAP) { None } else { expr.value(slots).ok() };
        let turns: Vec<i64> = match self {
            Self::List(items) => items.iter().map(fixed).collect::<Option<_>>()?,
            Self::Range(first, last) => {
                (fixed(first)?..=fixed(last)?).take(most as usize + 1).collect()
            }
            Self::Divisors(_) | Self::Digits(_) | Self::Set(_) => return None,
        };
        (turns.len() as u64 <= most).then_some(turns)
    }
}

/// The values of the names, as clauses run.
pub struct Walker {
    pub slots: Vec<i64>,
    /// The names of the loops under way, outermost first. After a stop, those that were.
    running: Vec<NameSlot>,
    turns_entered: u64,
    /// The limit on those.
    most_turns: u64,
    turns_taken: u64,
    turns_at_check: u64,
    work_per_turn: u64,
    /// Where the named sets end.
    largest: u64,
    sets: Sets,
    spare_lists: Vec<Vec<i64>>,
}

impl Walker {
    pub fn new(names: usize, work_per_turn: u64) -> Self {
        Self {
            slots: vec![0; names],
            running: Vec::new(),
            turns_entered: 0,
            most_turns: MOST_TURNS,
            turns_taken: 0,
            turns_at_check: 0,
            work_per_turn,
            largest: 0,
            sets: Sets::default(),
            spare_lists: Vec::new(),
        }
    }

    /// The same, but it shares the lists of these `sets`.
    pub fn sharing(self, sets: &Sets) -> Self {
        Self { sets: sets.clone(), ..self }
    }

    /// Starts afresh, with these values for the first names.
    #[inline]
    pub fn start(&mut self, coordinates: &[u64]) {
        for (slot, &coordinate) in self.slots.iter_mut().zip(coordinates) {
            *slot = coordinate as i64;
        }
        self.largest = coordinates.iter().copied().max().unwrap_or(0);
        self.running.clear();
        self.turns_entered = 0;
        self.most_turns = MOST_TURNS;
    }

    /// Likewise, for a walk that is to be given up before the language's limit on turns.
    pub fn start_within(&mut self, coordinates: &[u64], most_turns: u64) {
        self.start(coordinates);
        self.most_turns = most_turns.min(MOST_TURNS);
    }

    /// Calls `visit` for each turn of the clauses that passes their conditions.
    #[inline(always)]
    pub fn each_turn(
        &mut self,
        clauses: &[Clause],
        budget: &Budget,
        visit: &mut impl FnMut(&mut Self) -> Walked,
    ) -> Walked {
        // Most parts have no clauses, and this spares them a call.
        if clauses.is_empty() { visit(self) } else { self.run_clauses(clauses, budget, visit) }
    }

    fn run_clauses(
        &mut self,
        clauses: &[Clause],
        budget: &Budget,
        visit: &mut impl FnMut(&mut Self) -> Walked,
    ) -> Walked {
        match clauses {
            [] => visit(self),
            [Clause::If(condition), inner @ ..] => match condition.value(&self.slots)? {
                0 => Ok(()),
                _ => self.each_turn(inner, budget, visit),
            },
            [Clause::For(slot, source), inner @ ..] => {
                let turns = self.enter(source, budget)?;
                self.running.push(*slot);
                for turn in 0..turns.len() {
                    self.take_turns(1, budget)?;
                    self.slots[*slot] = turns.get(turn);
                    self.each_turn(inner, budget, visit)?;
                }
                self.running.pop();
                self.leave(turns);
                Ok(())
            }
        }
    }

    /// The turns of a loop, which are counted against the limit before it starts.
    #[inline(always)]
    pub fn enter(&mut self, source: &LoopSource, budget: &Budget) -> Walked<LoopTurns> {
        let turns = match source {
            LoopSource::Range(first, last) => {
                let first = first.value(&self.slots)?;
                let last = last.value(&self.slots)?;
                let count = if last < first { 0 } else { last.abs_diff(first).saturating_add(1) };
                LoopTurns::Range { first, count }
            }
            LoopSource::List(items) => {
                let mut list = self.empty_list();
                for item in items {
                    list.push(item.value(&self.slots)?);
                }
                LoopTurns::List(list)
            }
            LoopSource::Divisors(number) => {
                let mut list = self.empty_list();
                let number = number.value(&self.slots)?;
                // Factoring costs about as much as this many turns.
                self.take_turns(number.unsigned_abs().isqrt().isqrt(), budget)?;
                divisors(number, &mut list);
                LoopTurns::List(list)
            }
            LoopSource::Digits(number) => {
                let mut list = self.empty_list();
                digits(number.value(&self.slots)?, &mut list);
                LoopTurns::List(list)
            }
            LoopSource::Set(set) => self.members(*set, budget)?,
        };
        self.count_towards_limit(turns.len())?;
        Ok(turns)
    }

    /// Takes back the memory of a loop that has ended.
    #[inline]
    fn leave(&mut self, turns: LoopTurns) {
        if let LoopTurns::List(mut list) = turns {
            list.clear();
            self.spare_lists.push(list);
        }
    }

    /// Counts the turns of a loop that is about to start.
    #[inline]
    pub fn count_towards_limit(&mut self, turns: u64) -> Walked {
        let turns = self.turns_entered.saturating_add(turns);
        self.turns_entered = turns;
        if turns <= self.most_turns {
            return Ok(());
        }
        Err(WalkStop::Limit(format!(
            "would bring its loops to {turns} turns, and the limit is 10^8"
        )))
    }

    /// Notes work that was done, and now and then looks whether to go on.
    #[inline]
    pub fn take_turns(&mut self, turns: u64, budget: &Budget) -> Walked {
        self.turns_taken += turns;
        if (self.turns_taken - self.turns_at_check) * self.work_per_turn >= WORK_PER_CHECK {
            self.turns_at_check = self.turns_taken;
            budget.check_stop()?;
        }
        Ok(())
    }

    /// The turns of all loops that were entered or refused since the start.
    pub fn turns_entered(&self) -> u64 {
        self.turns_entered
    }

    /// All that were ever noted by [`Self::take_turns`].
    pub fn turns_taken(&self) -> u64 {
        self.turns_taken
    }

    /// The most that one turn may cost.
    pub fn work_per_turn(&self) -> u64 {
        self.work_per_turn
    }

    fn empty_list(&mut self) -> Vec<i64> {
        self.spare_lists.pop().unwrap_or_default()
    }

    fn members(&mut self, set: Named, budget: &Budget) -> Walked<LoopTurns> {
        let largest = self.largest;
        if set.estimate(largest) > MOST_MEMBERS {
            return Err(WalkStop::Limit(
                "runs over a set that has too many members up to there".into(),
            ));
        }
        let members = self.sets.members(set, largest, budget)?;
        Ok(LoopTurns::Set {
            count: members.partition_point(|&member| member as u64 <= largest),
            members,
        })
    }

    /// The outcome of a walk that has stopped. `subject` starts the sentence of an error.
    pub fn explain(&self, stop: WalkStop, subject: &str, names: &[String]) -> Result<()> {
        let values: Vec<_> = self
            .running
            .iter()
            .map(|&slot| format!("{} = {}", names[slot], self.slots[slot]))
            .collect();
        let with =
            if values.is_empty() { String::new() } else { format!(" with {}", values.join(", ")) };
        match stop {
            WalkStop::Fault(fault) => Err(Error::Invalid(format!("{subject}{with} {fault}"))),

            WalkStop::Limit(limit) => Err(Error::Limit(format!("{subject}{with} {limit}"))),
            WalkStop::Failed(error) => Err(*error),
            WalkStop::Enough => Ok(()),
        }
    }
}
