//! The second test of a candidate: is there a sum that is claimed to be won, though each of its
//! heaps leaves the winning move owed to the others?
//!
//! Such a sum is built up from its smallest heap. A *state* is the element of the heaps so far, and
//! the element that is assumed for those to come. Their product is the sum's own element, the
//! *total*, so each total has a search of its own:
//!
//! ```text
//! start with no heaps, and the total to come
//! add a heap that divides what is to come, if it owes a move beside all the rest
//! the sum fails the test once nothing is to come
//! ```

use std::sync::{Mutex, PoisonError};

use hashbrown::HashSet;

use super::monoid::{Element, Elements, HeapSum, Monoid, ONE};
use crate::base::budget::Budget;
use crate::base::error::Result;

/// In place of a heap.
const NONE: u32 = u32::MAX;
/// A smaller monoid is searched sooner than threads are woken.
const LEAST_SHARED_ORDER: usize = 1500;
/// A state in the list and in the set, both of which double as they grow.
const BYTES_PER_STATE: u64 = 64;
const STATES_PER_CHECK: usize = 1 << 14;

/// For each element of a heap that has moves, the contexts in which such heaps owe one.
#[derive(Default)]
pub struct Debts(Vec<Debtor>);

#[derive(Clone)]
struct Debtor {
    element: Element,
    /// For each context, the least heap of this element that owes a move there, or `NONE`.
    first_heap: Vec<u32>,
    /// The contexts in which none does.
    settled: Elements,
}

impl Debts {
    pub fn elements(&self) -> impl Iterator<Item = Element> {
        self.0.iter().map(|debtor| debtor.element)
    }

    pub fn bytes(&self) -> u64 {
        self.0.first().map_or(0, |debtor| 5 * debtor.first_heap.len() * self.0.len()) as u64
    }

    fn place_of(&self, element: Element) -> Option<usize> {
        self.elements().position(|other| other == element)
    }

    /// Whether earlier heaps of `element` owe a move wherever one does that has these `settled`
    /// contexts.
    pub fn cover(&self, element: Element, settled: &Elements) -> bool {
        self.place_of(element).is_some_and(|place| {
            let mut words = self.0[place].settled.as_raw_slice().iter().zip(settled.as_raw_slice());
            words.all(|(earlier, own)| earlier & !own == 0)
        })
    }

    pub fn add(&mut self, heap: usize, element: Element, settled: &Elements) {
        let Some(place) = self.place_of(element) else {
            let first_heap = settled.iter().by_vals().map(|is| if is { NONE } else { heap as u32 });
            return self.0.push(Debtor {
                element,
                first_heap: first_heap.collect(),
                settled: settled.clone(),
            });
        };
        let Debtor { first_heap, settled: by_all, .. } = &mut self.0[place];
        let words = by_all.as_raw_mut_slice().iter_mut().zip(settled.as_raw_slice());
        for ((by_all, own), heaps) in words.zip(first_heap.chunks_mut(usize::BITS as usize)) {
            while let new @ 1.. = *by_all & !own {
                heaps[new.trailing_zeros() as usize] = heap as u32;
                *by_all ^= 1 << new.trailing_zeros();
            }
        }
    }

    /// Adds a heap above all others, unless some sum with it then fails.
    pub fn try_adding(
        &mut self,
        monoid: &Monoid,
        heap: usize,
        element: Element,
        settled: &Elements,
        budget: &Budget,
    ) -> Result<bool> {
        let before = self.place_of(element).map(|place| (place, self.0[place].clone()));
        self.add(heap, element, settled);
        let holds =
            self.search(monoid, Some(heap), None, false, budget).map(|failure| failure.is_none());
        match before {
            _ if matches!(holds, Ok(true)) => {}
            Some((place, debtor)) => self.0[place] = debtor,
            None => drop(self.0.pop()),
        }
        holds
    }

    /// The lesser of `known` and the least failing sum that has `last_heap`.
    pub fn least_failure(
        &self,
        monoid: &Monoid,
        last_heap: usize,
        known: Option<HeapSum>,
        budget: &Budget,
    ) -> Result<Option<HeapSum>> {
        self.search(monoid, Some(last_heap), known, true, budget)
    }

    /// The whole test, which takes nothing for granted about earlier heaps.
    pub fn any_failure(&self, monoid: &Monoid, budget: &Budget) -> Result<Option<HeapSum>> {
        self.search(monoid, None, None, false, budget)
    }

    /// Only among the sums that have `last_heap`, if that is given.
    fn search(
        &self,
        monoid: &Monoid,
        last_heap: Option<usize>,
        known: Option<HeapSum>,
        needs_least: bool,
        budget: &Budget,
    ) -> Result<Option<HeapSum>> {
        let mut totals = monoid.no_elements();
        for debtor in &self.0 {
            let products = monoid.row(debtor.element).times.iter().zip(&debtor.first_heap);
            let is_wanted = |heap| last_heap.map_or(heap != NONE, |last| heap as usize == last);
            for (&total, _) in products.filter(|&(_, &heap)| is_wanted(heap)) {
                totals.set(total as usize, true);
            }
        }
        let threads = if monoid.order() < LEAST_SHARED_ORDER { 1 } else { budget.threads };
        let search = |_| Search { needs_last_heap: last_heap.is_some(), ..Search::default() };
        let mut workers: Vec<_> = (0..threads).map(search).collect();
        let (share, outcome) = (budget.share(threads), Mutex::new(Ok(known)));
        let lock = || outcome.lock().unwrap_or_else(PoisonError::into_inner);
        budget.share_out(&mut workers, totals.iter_ones(), |search, total| {
            // No sum is less than the least sum of its total, and those ascend.
            let is_open = |failure: &HeapSum| {
                needs_least && monoid.least_sum(total as Element).lt(failure.iter().copied())
            };
            if !lock().as_ref().is_ok_and(|least| least.as_ref().is_none_or(is_open)) {
                return false;
            }
            let found = search.run(self, monoid, total as Element, &share);
            let outcome = &mut *lock();
            match (found, &mut *outcome) {
                (Ok(found), Ok(least)) => *least = least.take().into_iter().chain(found).min(),
                (Err(error), _) => *outcome = Err(error),
                (Ok(_), Err(_)) => {}
            }
            true
        });
        outcome.into_inner().unwrap_or_else(PoisonError::into_inner)
    }
}

/// The working space for one total after another.
#[derive(Default)]
#[repr(align(128))]
struct Search {
    needs_last_heap: bool,
    /// The heaps that owe a move in some sum of this total, ascending, each with its debtor.
    heaps: Vec<(u32, usize)>,
    /// The elements that may be to come: those of sums, with the last heap if that is needed.
    to_come: Vec<Element>,
    /// For each of them, the largest that the smallest heap of such a sum can be. Else 0.
    floor: Vec<u32>,
    /// In the order of their least sums.
    states: Vec<State>,
    seen: HashSet<(Element, Element)>,
}

#[derive(Clone, Copy)]
struct State {
    so_far: Element,
    to_come: Element,
    /// The largest heap so far, and the place of the state before it.
    heap: u32,
    before: u32,
}

impl Search {
    /// The least failing sum of this `total`.
    fn run(
        &mut self,
        debts: &Debts,
        monoid: &Monoid,
        total: Element,
        budget: &Budget,
    ) -> Result<Option<HeapSum>> {
        self.heaps.clear();
        for (place, debtor) in debts.0.iter().enumerate() {
            let contexts = monoid.cofactors(debtor.element, total).iter();
            let heaps = contexts.map(|&context| debtor.first_heap[context as usize]);
            self.heaps.extend(heaps.filter(|&heap| heap != NONE).map(|heap| (heap, place)));
        }
        self.heaps.sort_unstable();
        self.heaps.dedup();
        self.find_what_may_come(debts, monoid);
        budget.check_stop()?;
        if self.floor[total as usize] == 0 {
            return Ok(None);
        }
        self.seen.clear();
        self.states.clear();
        self.states.push(State { so_far: ONE, to_come: total, heap: 0, before: 0 });
        let last_heap = self.heaps[self.heaps.len() - 1].0;
        for &(heap, place) in &self.heaps {
            let Debtor { element, first_heap, .. } = &debts.0[place];
            let mut next = 0;
            while let Some(&State { so_far, to_come, .. }) = self.states.get(next) {
                for &after in monoid.cofactors(*element, to_come) {
                    let is_end = after == ONE && (heap == last_heap || !self.needs_last_heap);
                    let may_come = is_end || self.floor[after as usize] >= heap;
                    if !may_come || first_heap[monoid.times(after, so_far) as usize] != heap {
                        continue;
                    }
                    let so_far = monoid.row(*element).times[so_far as usize];
                    let state = State { so_far, to_come: after, heap, before: next as u32 };
                    if is_end {
                        return Ok(Some(self.sum_of(state)));
                    }
                    self.states.extend(self.seen.insert((so_far, after)).then_some(state));
                }
                next += 1;
                if next.is_multiple_of(STATES_PER_CHECK) {
                    budget.check_stop()?;
                    budget.check_scratch(
                        BYTES_PER_STATE * self.states.len() as u64,
                        "verifying the quotient",
                    )?;
                }
            }
        }
        Ok(None)
    }

    fn find_what_may_come(&mut self, debts: &Debts, monoid: &Monoid) {
        self.floor.resize(monoid.order(), 0);
        self.to_come.drain(..).for_each(|element| self.floor[element as usize] = 0);
        let mut is_done = vec![false; debts.0.len()];
        for &(heap, place) in self.heaps.iter().rev() {
            let element = debts.0[place].element;
            if self.to_come.is_empty() {
                let first = if self.needs_last_heap { element } else { ONE };
                self.to_come.push(first);
                self.floor[first as usize] = heap;
            }
            let times = &monoid.row(element).times;
            let mut next =
                if std::mem::replace(&mut is_done[place], true) { usize::MAX } else { 0 };
            while let Some(&other) = self.to_come.get(next) {
                let product = times[other as usize];
                if self.floor[product as usize] == 0 {
                    self.floor[product as usize] = heap;
                    self.to_come.push(product);
                }
                next += 1;
            }
        }
    }

    fn sum_of(&self, last: State) -> HeapSum {
        let states =
            std::iter::successors(Some(last), |state| Some(self.states[state.before as usize]));
        states.map(|state| state.heap as usize).take_while(|&heap| heap > 0).collect()
    }
}
