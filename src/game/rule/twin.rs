//! A rule that is really a subtraction set or a code has a *twin*: that game, whose engines are far
//! faster and whose theorems then apply. `docs/proofs.md` proves that the two have the same moves.
//!
//! ```text
//! run the loops and conditions that do not depend on the heap n
//! at most one loop over some k may be left, with parts and bounds that are linear in n and k
//! write each bound in n and the first part p, and see that a set or a digit can state it
//! ```
//!
//! Whatever does not fit has no twin. Nor has a rule that could fail, so that its error is found as
//! usual.

use std::collections::BTreeMap;

use super::limits::MOST_TURNS;
use super::syntax::{Binary, Clause, Expr, HEAP, KindOfMove, LoopSource, NameSlot, Rule, Unary};
use crate::base::number::MAX_HEAP;
use crate::game::{AllBut, Code, Digit, Game, MoveSet, Named, Rules, Run, Subtraction};

/// The turns that are run, times the [`work`](super::work) of each. It bounds the time to some
/// milliseconds.
const MOST_UNROLLING_WORK: u64 = 1 << 20;
const MOST_DIGITS: u64 = 1000;
/// Within these, no expression overflows at a heap that could ever be computed.
const LARGEST_FACTOR: i64 = 16;
const LARGEST_CONSTANT: i64 = 1 << 56;

impl Rule {
    /// The set or the code that has the same moves, if the rule is plainly one.
    pub fn twin(&self) -> Option<Game> {
        if self.dimensions > 1 {
            return None;
        }
        let work = self.kinds.iter().map(KindOfMove::work).sum::<u64>();
        let turns_left = MOST_UNROLLING_WORK.checked_sub(work)? / work;
        let mut twin = Twin { slots: vec![0; self.names.len()], turns_left, ..Twin::default() };
        self.kinds.iter().try_for_each(|kind| twin.add(kind, &kind.clauses))?;
        twin.into_game()
    }
}

/// `n` times the heap, plus `k` times the variable, plus a constant.
#[derive(Clone, Copy, PartialEq)]
struct LinearForm {
    n: i64,
    k: i64,
    constant: i64,
}

impl LinearForm {
    const ONE: Self = Self { n: 0, k: 0, constant: 1 };
    const VARIABLE: Self = Self { n: 0, k: 1, constant: 0 };
    const ZERO: Self = Self { n: 0, k: 0, constant: 0 };

    /// This plus `factor` times `other`.
    fn plus(self, factor: i64, other: Self) -> Option<Self> {
        let term = |own: i64, other: i64, largest: i64| {
            own.checked_add(other.checked_mul(factor)?)
                .filter(|sum| (-largest..=largest).contains(sum))
        };
        Some(Self {
            n: term(self.n, other.n, LARGEST_FACTOR)?,
            k: term(self.k, other.k, LARGEST_FACTOR)?,
            constant: term(self.constant, other.constant, LARGEST_CONSTANT)?,
        })
    }

    fn as_constant(self) -> Option<i64> {
        (self.n == 0 && self.k == 0).then_some(self.constant)
    }

    /// The same number, with `part` for the variable.
    fn in_terms_of(self, part: Self) -> Option<Self> {
        let factor = (part.k.abs() == 1).then_some(self.k * part.k)?;
        self.plus(-factor, part)?.plus(factor, Self::VARIABLE)
    }
}

/// The moves found so far.
#[derive(Default)]
struct Twin {
    /// The values of the names whose loops are being run.
    slots: Vec<i64>,
    turns_left: u64,
    takes: Vec<Run>,
    sets: Vec<Named>,
    /// By the tokens taken.
    splits: BTreeMap<u64, Digit>,
}

impl Twin {
    /// Adds the moves of `kind` under those of its `clauses` that are still to be run.
    fn add(&mut self, kind: &KindOfMove, clauses: &[Clause]) -> Option<()> {
        match clauses {
            [Clause::If(condition), inner @ ..] if !condition.mentions(HEAP) => {
                match condition.value(&self.slots).ok()? {
                    0 => Some(()),
                    _ => self.add(kind, inner),
                }
            }
            [Clause::For(slot, source), inner @ ..] => {
                self.add_at_once(kind, clauses).or_else(|| {
                    self.constant_turns(source)?.into_iter().try_for_each(|turn| {
                        self.slots[*slot] = turn;
                        self.add(kind, inner)
                    })
                })
            }
            _ => self.add_at_once(kind, clauses),
        }
    }

    fn constant_turns(&mut self, source: &LoopSource) -> Option<Vec<i64>> {
        let turns = source.fixed_turns(&self.slots, self.turns_left)?;
        self.turns_left = self.turns_left.checked_sub(turns.len() as u64)?;
        Some(turns)
    }

    /// Adds the moves of at most one loop, without running it. It adds none if it fails.
    fn add_at_once(&mut self, kind: &KindOfMove, clauses: &[Clause]) -> Option<()> {
        let mut reader =
            BoundReader { slots: &self.slots, variable: None, set: None, bounds: Vec::new() };
        clauses.iter().try_for_each(|clause| reader.read(clause))?;
        let parts = kind
            .parts
            .iter()
            .map(|part| reader.linear(&part.coordinates[0]).filter(|_| part.clauses.is_empty()));
        let parts = parts.collect::<Option<Vec<_>>>()?;
        let BoundReader { variable, set, bounds, .. } = reader;
        let in_terms_of =
            |part| bounds.iter().map(|bound| bound.in_terms_of(part)).collect::<Option<Vec<_>>>();
        match (&parts[..], set) {
            (&[LinearForm { n: 1, k: 0, constant: change @ ..0 }], None) if variable.is_none() => {
                let holds_anyway = |bound: &LinearForm| {
                    matches!(bound.n, 0 | 1) && bound.constant >= bound.n * change
                };
                bounds
                    .iter()
                    .all(holds_anyway)
                    .then(|| self.takes.push(Run::single(change.unsigned_abs())))
            }
            (&[part @ LinearForm { n: 1, k: -1, constant: 0 }], Some(set)) => {
                let (least, most) = takes_within(&in_terms_of(part)?)?;
                (least <= 1 && most == i64::MAX).then(|| self.sets.push(set))
            }
            (&[part], None) => {
                let (least, most) = takes_within(&in_terms_of(part)?)?;
                let run = (least <= most).then_some(Run { first: least as u64, last: most as u64 });
                (least >= 1).then(|| self.takes.extend(run))
            }
            (&[first, second], None) if variable.is_some() => {
                let LinearForm { n: 1, k: 0, constant: change @ ..=0 } = first.plus(1, second)?
                else {
                    return None;
                };
                let digit = digit_within(&in_terms_of(first)?, -change)?;
                self.add_digit(change.unsigned_abs(), digit);
                Some(())
            }
            _ => None,
        }
    }

    fn add_digit(&mut self, taken: u64, digit: Digit) {
        let old = self.splits.entry(taken).or_default();
        let is_unequal = [*old, digit].iter().all(|digit| digit.unequal() || !digit.leaves(2));
        *old = Digit::new(old.bits() | digit.bits(), is_unequal);
    }

    fn into_game(mut self) -> Option<Game> {
        let takes = Run::merged(std::mem::take(&mut self.takes));
        if self.splits.is_empty() {
            let has_moves = !takes.is_empty() || !self.sets.is_empty();
            return has_moves.then(|| subtraction_game(MoveSet::new(takes, self.sets))).flatten();
        }
        let ends = takes.iter().map(|run| if is_endless(run) { run.first } else { run.last });
        let len =
            ends.chain(self.splits.keys().copied()).max().filter(|&len| len <= MOST_DIGITS)?;
        let take = Digit::new(3, false);
        takes
            .iter()
            .flat_map(|run| run.first..=run.last.min(len))
            .for_each(|taken| self.add_digit(taken, take));
        let prefix =
            (0..=len).map(|taken| self.splits.get(&taken).copied().unwrap_or_default()).collect();
        let block = takes.iter().filter(|run| is_endless(run)).map(|_| take).collect();
        self.sets.is_empty().then(|| Game::new(Rules::Code(Code::new(prefix, block))))
    }
}

/// No bound of a rule is so large, so this stands for none.
fn is_endless(run: &Run) -> bool {
    run.last == MAX_HEAP
}

/// A set with a range that has no end is an all-but game, or Nim. It must not pass for a finite
/// one, which would have a period.
fn subtraction_game(set: MoveSet) -> Option<Game> {
    if !set.numbers().last().is_some_and(is_endless) {
        return Some(Game::new(Rules::Subtraction(Subtraction(set))));
    }
    let forbidden = set.names().is_empty().then(|| set.gaps(MAX_HEAP))?;
    Some(Game::new(match forbidden[..] {
        [] => Rules::Code(Code::new(vec![Digit::default()], vec![Digit::new(3, false)])),
        _ => Rules::AllBut(AllBut(MoveSet::new(forbidden, Vec::new()))),
    }))
}

/// The least and the most tokens taken, under `bounds` on the heap and on the one that is left.
fn takes_within(bounds: &[LinearForm]) -> Option<(i64, i64)> {
    bounds.iter().try_fold((i64::MIN, i64::MAX), |(least, most), bound| {
        match (bound.n, bound.k, bound.constant) {
            (1, -1, constant) => Some((least.max(-constant), most)),
            (-1, 1, constant) => Some((least, most.min(constant))),
            // What is left is never negative.
            (0, 0 | 1, 0..) => Some((least, most)),
            _ => None,
        }
    })
}

/// The digit for leaving two parts after `taken` tokens, under `bounds` on the heap and on the
/// first part.
fn digit_within(bounds: &[LinearForm], taken: i64) -> Option<Digit> {
    let mut least_first = 0;
    let mut least_second = 0;
    // By how much the second part must exceed the first, if it must be no smaller.
    let mut least_gap = None;
    for bound in bounds {
        // With the heap written as the two parts and the tokens taken.
        let least = -bound.constant.checked_add(bound.n.checked_mul(taken)?)?;
        match (bound.n, bound.k) {
            (0, 1) => least_first = least.max(least_first),
            (1, -1) => least_second = least.max(least_second),
            (1, -2) => least_gap = Some(least).max(least_gap),
            _ => return None,
        }
    }
    let leaves_none = least_first == 0 && least_second == 0 && least_gap != Some(1);
    let leaves_one = least_first == 0 || least_second == 0 && least_gap.is_none();
    let fits_digit =
        least_first <= 1 && least_second <= 1 && matches!(least_gap, None | Some(0 | 1));
    let keeps_heap = taken == 0 && leaves_one;
    let bits = 4 + 2 * u8::from(leaves_one) + u8::from(leaves_none);
    (fits_digit && !keeps_heap).then(|| Digit::new(bits, least_gap == Some(1)))
}

/// Turns clauses with at most one loop into bounds.
struct BoundReader<'a> {
    slots: &'a [i64],
    variable: Option<NameSlot>,
    /// If the loop runs over one.
    set: Option<Named>,
    /// A turn passes if none of them is negative.
    bounds: Vec<LinearForm>,
}

impl BoundReader<'_> {
    fn read(&mut self, clause: &Clause) -> Option<()> {
        match (clause, self.variable) {
            (Clause::If(condition), _) => condition.conjuncts().iter().try_for_each(|conjunct| {
                let (small, large, gap) = conjunct.as_inequality()?;
                self.bound(self.linear(small)?.plus(gap, LinearForm::ONE)?, large)
            }),
            (Clause::For(slot, LoopSource::Set(set)), None) => {
                self.variable = Some(*slot);
                self.set = Some(*set);
                Some(())
            }
            (Clause::For(slot, LoopSource::Range(first, last)), None) => {
                self.bounds.push(LinearForm::VARIABLE.plus(-1, self.linear(first)?)?);
                self.bound(LinearForm::VARIABLE, last)?;
                self.variable = Some(*slot);
                let turns_at_first =
                    last.value(self.slots).ok()?.checked_sub(first.value(self.slots).ok()?)?;
                (turns_at_first < MOST_TURNS as i64).then_some(())
            }
            (Clause::For(..), _) => None,
        }
    }

    /// Notes that `small` is at most `large`.
    fn bound(&mut self, small: LinearForm, large: &Expr) -> Option<()> {
        match large {
            Expr::Binary(Binary::Min, one, other) => {
                self.bound(small, one).and_then(|()| self.bound(small, other))
            }
            Expr::Binary(Binary::Divide, dividend, divisor) if self.linear(large).is_none() => {
                let divisor = self.linear(divisor)?.as_constant().filter(|&divisor| divisor > 0)?;
                self.bound(LinearForm::ZERO.plus(divisor, small)?, dividend)
            }
            _ => self.linear(large)?.plus(-1, small).map(|bound| self.bounds.push(bound)),
        }
    }

    fn linear(&self, expr: &Expr) -> Option<LinearForm> {
        if !expr.mentions(HEAP) && !self.variable.is_some_and(|slot| expr.mentions(slot)) {
            return LinearForm::ZERO.plus(expr.value(self.slots).ok()?, LinearForm::ONE);
        }
        match expr {
            Expr::Name(HEAP) => Some(LinearForm { n: 1, ..LinearForm::ZERO }),
            Expr::Name(_) => Some(LinearForm::VARIABLE),
            Expr::Unary(Unary::Negate, operand) => LinearForm::ZERO.plus(-1, self.linear(operand)?),
            Expr::Binary(Binary::Add, left, right) => {
                self.linear(left)?.plus(1, self.linear(right)?)
            }
            Expr::Binary(Binary::Subtract, left, right) => {
                self.linear(left)?.plus(-1, self.linear(right)?)
            }
            Expr::Binary(Binary::Multiply, left, right) => {
                match (self.linear(left)?, self.linear(right)?) {
                    (factor, other) | (other, factor) if factor.as_constant().is_some() => {
                        LinearForm::ZERO.plus(factor.constant, other)
                    }
                    _ => None,
                }
            }
            _ => None,
        }
    }
}
