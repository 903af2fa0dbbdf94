//! A *candidate*: a monoid, with an element for each of the first heaps. It claims that a sum of
//! those heaps is lost exactly when the product of their elements is a losing element.
//!
//! A *context* is the element of the rest of a sum. In some contexts a heap has a winning move. In
//! some others the sum is claimed to be won all the same, and so a move is *owed* by another heap.
//! The candidate is right if both tests of `docs/misere.md` pass:
//!
//! 1. No heap has a winning move in a context in which the sum is claimed to be lost.
//! 2. There is no sum in which every heap leaves the move owed. That is in `debts`.

use std::ops::ControlFlow;

use super::debts::Debts;
use super::monoid::{Element, Elements, HeapSum, Monoid, ONE, first_shared, unite};
use super::splits::Splits;
use crate::base::budget::Budget;
use crate::base::error::{Result, invalid};
use crate::game::{Code, Digit, Game};

pub struct Candidate {
    pub monoid: Monoid,
    /// Of each heap from 0.
    pub elements: Vec<Element>,
    debts: Debts,
    /// For the latest totals, and whether their parts differ: where a split of it wins.
    winning_splits: Vec<((usize, bool), Elements)>,
    splits: Splits,
}

impl Candidate {
    /// That of heap 0 alone.
    pub fn trivial() -> Self {
        Self::unverified(Monoid::trivial(), vec![ONE])
    }

    pub fn unverified(monoid: Monoid, elements: Vec<Element>) -> Self {
        Self {
            monoid,
            elements,
            debts: Debts::default(),
            winning_splits: Vec::new(),
            splits: Splits::default(),
        }
    }

    pub fn bytes(&self) -> u64 {
        self.monoid.bytes() + self.debts.bytes() + 4 * size_of_val(&self.elements[..]) as u64
    }

    /// The old candidate is kept beside the new one, and an expansion takes the other half.
    fn check_budget(&self, budget: &Budget) -> Result<()> {
        budget.check_stop().and(budget.check_scratch(self.bytes(), "the misère quotient"))
    }

    /// Gives the next heap an element, if one makes this verified candidate right for it too.
    pub fn try_next_heap(&mut self, game: &Game, budget: &Budget) -> Result<bool> {
        let heap = self.elements.len();
        self.check_budget(budget)?;
        let Some(winning) = self.winning_contexts(game, heap, budget)? else {
            self.elements.push(ONE);
            return Ok(true);
        };
        let passes_first_test =
            |element| first_shared(&self.monoid.row(element).losing, &winning).is_none();
        let adds_no_debt = |&element: &Element| {
            passes_first_test(element)
                && self.debts.cover(element, &self.settled(element, &winning))
        };
        let mut found = self.debts.elements().find(adds_no_debt);
        let mut refuted = self.monoid.no_elements();
        while let (None, Some(element)) = (found, refuted.first_zero()) {
            self.check_budget(budget)?;
            refuted.set(element, true);
            let element = element as Element;
            match first_shared(&self.monoid.row(element).losing, &winning) {
                // That context refutes every element that loses in it.
                Some(context) => unite(&mut refuted, &self.monoid.row(context).losing),
                None => {
                    let settled = self.settled(element, &winning);
                    let holds =
                        self.debts.try_adding(&self.monoid, heap, element, &settled, budget)?;
                    found = holds.then_some(element);
                }
            }
        }
        self.elements.extend(found);
        Ok(found.is_some())
    }

    /// The least sum whose claim is wrong, if any is.
    pub fn least_failure(&mut self, game: &Game, budget: &Budget) -> Result<Option<HeapSum>> {
        let mut least: Option<HeapSum> = None;
        for heap in 1..self.elements.len() {
            self.check_budget(budget)?;
            let Some(winning) = self.winning_contexts(game, heap, budget)? else { continue };
            let element = self.elements[heap];
            if let Some(context) = first_shared(&self.monoid.row(element).losing, &winning) {
                let mut sum: HeapSum = self.monoid.least_sum(context).chain([heap]).collect();
                sum.sort_unstable_by(|a, b| b.cmp(a));
                least = least.into_iter().chain([sum]).min();
            }
            self.debts.add(heap, element, &self.settled(element, &winning));
        }
        // An expansion should keep the claims of sums without the last heap, but that is not relied
        // on.
        match self.debts.least_failure(&self.monoid, self.elements.len() - 1, least, budget)? {
            None => self.debts.any_failure(&self.monoid, budget),
            failure => Ok(failure),
        }
    }

    /// The contexts in which a heap of this `element` leaves no move owed.
    fn settled(&self, element: Element, winning: &Elements) -> Elements {
        let mut settled = winning.clone();
        unite(&mut settled, &self.monoid.row(element).losing);
        settled
    }

    /// The contexts in which `heap` has a move to a losing element. `None` if it has no move.
    fn winning_contexts(
        &mut self,
        game: &Game,
        heap: usize,
        budget: &Budget,
    ) -> Result<Option<Elements>> {
        if let Some(code) =
            game.code().filter(|code| code.block().is_empty() && code.most_parts() <= 2)
        {
            return self.contexts_by_digits(code, heap, budget);
        }
        let mut options = self.monoid.no_elements();
        each_option(game, heap, budget, |parts| {
            let product =
                |product, &part: &u64| self.monoid.times(product, self.elements[part as usize]);
            options.set(parts.iter().fold(ONE, product) as usize, true);
        })?;
        options.any().then(|| self.where_any_loses(options.iter_ones(), budget)).transpose()
    }

    fn where_any_loses(
        &self,
        options: impl Iterator<Item = usize>,
        budget: &Budget,
    ) -> Result<Elements> {
        let mut contexts = self.monoid.no_elements();
        for option in options {
            budget.check_scratch(self.monoid.bytes(), "the misère quotient")?;
            unite(&mut contexts, &self.monoid.row(option as Element).losing);
        }
        Ok(contexts)
    }

    /// The splits of one total serve every digit, so the latest are kept.
    fn contexts_by_digits(
        &mut self,
        code: &Code,
        heap: usize,
        budget: &Budget,
    ) -> Result<Option<Elements>> {
        self.winning_splits.retain(|&((total, _), _)| total + code.prefix_len() as usize >= heap);
        let (mut contexts, mut has_move) = (self.monoid.no_elements(), false);
        for (taken, digit) in code.prefix().take(heap + 1) {
            let total = heap - taken as usize;
            if digit.leaves(u32::from(total > 0)) {
                unite(&mut contexts, &self.monoid.row(self.elements[total]).losing);
                has_move = true;
            }
            if digit.leaves(2) && digit.largest_smaller_part(total as u64) > 0 {
                let key = (total, digit.unequal());
                let place = self
                    .winning_splits
                    .iter()
                    .position(|split| split.0 == key)
                    .unwrap_or(self.winning_splits.len());
                if place == self.winning_splits.len() {
                    let contexts = self.contexts_of_splits(total, digit, budget)?;
                    self.winning_splits.push((key, contexts));
                }
                unite(&mut contexts, &self.winning_splits[place].1);
                has_move = true;
            }
        }
        Ok(has_move.then_some(contexts))
    }

    fn contexts_of_splits(
        &mut self,
        total: usize,
        digit: Digit,
        budget: &Budget,
    ) -> Result<Elements> {
        let largest_smaller = digit.largest_smaller_part(total as u64) as usize;
        let options = self.splits.products(&self.monoid, &self.elements, total, largest_smaller);
        self.where_any_loses(options.iter_ones(), budget)
    }
}

/// Calls `visit` with the heaps that each move from `heap` leaves.
pub fn each_option(
    game: &Game,
    heap: usize,
    budget: &Budget,
    mut visit: impl FnMut(&[u64]),
) -> Result<()> {
    let heap = heap as u64;
    let listed = game.moves(heap).each(heap, budget, |parts| {
        match parts.iter().find(|&&part| part >= heap) {
            Some(&large) => ControlFlow::Break(large),
            None => {
                visit(parts);
                ControlFlow::Continue(())
            }
        }
    })?;
    if let ControlFlow::Break(large) = listed {
        invalid!(
            "a quotient needs moves that leave smaller heaps, and heap {heap} has one to {large}"
        );
    }
    Ok(())
}
