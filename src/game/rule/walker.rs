//! Running `for` and `if` clauses, within the limit on their turns.

use std::sync::Arc;

use super::MOST_TURNS;
use super::arithmetic::Fault;
use super::lists::{digits, divisors};
use super::sets::Sets;
use super::syntax::{Clause, Expr, HEAP, Slot, Source};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::game::Named;

/// The [`work`](super::work) between two looks at the clock. It is about a thousand turns of a
/// usual rule.
const WORK_A_CHECK: u64 = 1 << 14;
/// The work of the turns that are taken together, with no look at the clock between them.
const WORK_AT_ONCE: u64 = 1 << 19;
/// A named set is listed only while [`Named::estimate`] is within this.
const MOST_MEMBERS: u64 = 10_000_000;

/// Why a walk ended early.
pub enum Stop {
    Fault(Fault),
    /// The rule breaks another law of the language. The text completes a sentence about a move.
    Broken(String),
    /// Likewise, for a limit.
    Limit(String),
    Failed(Box<Error>),
    /// The visitor has seen enough.
    Enough,
}

impl Stop {
    /// A fast way gives up, and leaves the position to a plainer one.
    pub const DOUBT: Self = Self::Enough;
}

impl From<Fault> for Stop {
    fn from(fault: Fault) -> Self {
        Self::Fault(fault)
    }
}

impl From<Error> for Stop {
    fn from(error: Error) -> Self {
        Self::Failed(Box::new(error))
    }
}

/// What a `for` runs over.
pub enum Turns {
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

impl Turns {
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

impl Source {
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
    running: Vec<Slot>,
    /// The turns of all loops that were entered since the start.
    turns: u64,
    unchecked_turns: u64,
    /// The most that one turn may cost.
    work: u64,
    /// Where the named sets end.
    largest: u64,
    sets: Sets,
    spare_lists: Vec<Vec<i64>>,
}

impl Walker {
    pub fn new(names: usize, work: u64) -> Self {
        Self {
            slots: vec![0; names],
            running: Vec::new(),
            turns: 0,
            unchecked_turns: 0,
            work,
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
        self.slots
            .iter_mut()
            .zip(coordinates)
            .for_each(|(slot, &coordinate)| *slot = coordinate as i64);
        self.largest = coordinates.iter().copied().max().unwrap_or(0);
        self.running.clear();
        self.turns = 0;
    }

    /// Calls `visit` for each turn of the clauses that passes their conditions.
    pub fn each_turn(
        &mut self,
        clauses: &[Clause],
        budget: &Budget,
        visit: &mut impl FnMut(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), Stop> {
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
                    self.pass(1, budget)?;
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
    pub fn enter(&mut self, source: &Source, budget: &Budget) -> Result<Turns, Stop> {
        let turns = match source {
            Source::Range(first, last) => {
                let first = first.value(&self.slots)?;
                let last = last.value(&self.slots)?;
                Turns::Range {
                    first,
                    count: if last < first { 0 } else { last.abs_diff(first).saturating_add(1) },
                }
            }
            Source::List(items) => {
                let mut list = self.empty_list();
                items
                    .iter()
                    .try_for_each(|item| item.value(&self.slots).map(|value| list.push(value)))?;
                Turns::List(list)
            }
            Source::Divisors(number) => {
                let mut list = self.empty_list();
                let number = number.value(&self.slots)?;
                // Factoring costs about as much as this many turns.
                self.pass(number.unsigned_abs().isqrt().isqrt(), budget)?;
                divisors(number, &mut list);
                Turns::List(list)
            }
            Source::Digits(number) => {
                let mut list = self.empty_list();
                digits(number.value(&self.slots)?, &mut list);
                Turns::List(list)
            }
            Source::Set(set) => self.members(*set, budget)?,
        };
        self.count(turns.len())?;
        Ok(turns)
    }

    /// Takes back the memory of a loop that has ended.
    #[inline]
    pub fn leave(&mut self, turns: Turns) {
        if let Turns::List(mut list) = turns {
            list.clear();
            self.spare_lists.push(list);
        }
    }

    /// Counts turns against the limit.
    #[inline]
    pub fn count(&mut self, turns: u64) -> Result<(), Stop> {
        self.turns = self.turns.saturating_add(turns);
        match self.turns {
            ..=MOST_TURNS => Ok(()),
            turns => Err(Stop::Limit(format!(
                "would bring its loops to {turns} turns, and the limit is 10^8"
            ))),
        }
    }

    /// Notes work that was done, and now and then looks whether to go on.
    #[inline]
    pub fn pass(&mut self, turns: u64, budget: &Budget) -> Result<(), Stop> {
        self.unchecked_turns += turns;
        if self.unchecked_turns * self.work >= WORK_A_CHECK {
            self.unchecked_turns = 0;
            budget.check_stop()?;
        }
        Ok(())
    }

    /// The most that one turn may cost.
    pub fn work(&self) -> u64 {
        self.work
    }

    /// How many turns may be taken between two calls of [`Self::pass`].
    pub fn turns_at_once(&self) -> usize {
        (WORK_AT_ONCE / self.work.max(1)).max(1) as usize
    }

    fn empty_list(&mut self) -> Vec<i64> {
        self.spare_lists.pop().unwrap_or_default()
    }

    fn members(&mut self, set: Named, budget: &Budget) -> Result<Turns, Stop> {
        let largest = self.largest;
        if set.estimate(largest) > MOST_MEMBERS {
            return Err(Stop::Limit(
                "runs over a set that has too many members up to there".into(),
            ));
        }
        let members = self.sets.members(set, largest, budget)?;
        Ok(Turns::Set {
            count: members.partition_point(|&member| member as u64 <= largest),
            members,
        })
    }

    /// The outcome of a walk that has stopped. `subject` starts the sentence of an error.
    pub fn explain(&self, stop: Stop, subject: &str, names: &[String]) -> Result<()> {
        let values: Vec<_> = self
            .running
            .iter()
            .map(|&slot| format!("{} = {}", names[slot], self.slots[slot]))
            .collect();
        let with =
            if values.is_empty() { String::new() } else { format!(" with {}", values.join(", ")) };
        match stop {
            Stop::Fault(fault) => Err(Error::Invalid(format!("{subject}{with} {fault}"))),
            Stop::Broken(law) => Err(Error::Invalid(format!("{subject}{with} {law}"))),
            Stop::Limit(limit) => Err(Error::Limit(format!("{subject}{with} {limit}"))),
            Stop::Failed(error) => Err(*error),
            Stop::Enough => Ok(()),
        }
    }
}
