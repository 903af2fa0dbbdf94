//! Making a better candidate out of one that fails, after Plambeck and Siegel.
//!
//! ```text
//! free some heaps:  each gets a counter of its own, in place of its element
//! mark:             an element loses if no option of its least sum does
//! reduce:           elements that lose in the same contexts become one
//! ```
//!
//! Nothing here has to be right, since every candidate is verified.

use hashbrown::{HashMap, HashSet};
use num_integer::lcm;

use super::candidate::{Candidate, each_option};
use super::monoid::{Element, Generator, HeapSum, Monoid, ONE};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::game::Game;

/// In place of an element.
const ABSENT: u32 = u32::MAX;
/// What an element takes beside its products.
const BYTES_PER_ELEMENT: u64 = 110;
const ELEMENTS_PER_CHECK: usize = 1 << 12;

/// Counts the copies of a heap, of which `index + period` are as good as `index`.
#[derive(Clone, Copy)]
struct Counter {
    heap: usize,
    index: usize,
    period: usize,
}

/// A candidate for one heap more, which is not known to be like any sum of smaller ones.
pub fn with_next_heap(old: &Candidate, game: &Game, budget: &Budget) -> Result<Candidate> {
    let heap = old.elements.len();
    let counters = [Counter { heap, index: 2, period: 2 }];
    expand(old, &Submonoid::without(old, &[heap]), &counters, game, budget)
}

/// A candidate that is right for the least `failure` of `old`, and for all lesser sums. That is so
/// once it is the least sum of its element, for which as few heaps as possible are freed.
pub fn correcting(
    old: &Candidate,
    failure: &HeapSum,
    game: &Game,
    budget: &Budget,
) -> Result<Candidate> {
    let mut distinct = failure.clone();
    distinct.dedup();
    let mut subsets = vec![Vec::new()];
    for next in 0.. {
        budget.check_stop()?;
        let freed: Vec<usize> = subsets[next].clone();
        let rest = Submonoid::without(old, &freed);
        if rest.is_least(old, failure.iter().copied().filter(|heap| !freed.contains(heap))) {
            let counter = |&heap: &usize| {
                let (index, period) = old.monoid.index_and_period(old.elements[heap]);
                let index = index.max(failure.iter().filter(|&&other| other == heap).count() - 1);
                Counter {
                    heap,
                    index,
                    period: lcm(period, (index.saturating_sub(4) / 2 * 2).max(2)),
                }
            };
            return expand(
                old,
                &rest,
                &freed.iter().map(counter).collect::<Vec<_>>(),
                game,
                budget,
            );
        }
        let larger = distinct.iter().rev().filter(|&heap| Some(heap) > freed.last());
        subsets.extend(larger.map(|&heap| [&freed[..], &[heap]].concat()));
    }
    unreachable!("the empty sum is least")
}

/// Elements in the order of their least sums, as heaps are added in ascending order.
struct Enumeration {
    /// Each element, its least sum's largest heap, and the place of the rest.
    list: Vec<(u32, u32, u32)>,
    /// Of each element in the list, or `ABSENT`.
    places: Vec<u32>,
}

impl Enumeration {
    fn among(elements: usize) -> Self {
        let mut places = vec![ABSENT; elements];
        places[ONE as usize] = 0;
        Self { list: vec![(ONE, 0, 0)], places }
    }

    fn has(&self, element: u32) -> bool {
        self.places[element as usize] != ABSENT
    }

    fn add(&mut self, heap: usize, times: &[u32]) {
        let mut next = 0;
        while let Some(&(element, ..)) = self.list.get(next) {
            let product = times[element as usize];
            if !self.has(product) {
                self.places[product as usize] = self.list.len() as u32;
                self.list.push((product, heap as u32, next as u32));
            }
            next += 1;
        }
    }
}

/// What the heaps that are not freed generate.
struct Submonoid(Enumeration);

impl Submonoid {
    fn without(old: &Candidate, freed: &[usize]) -> Self {
        let mut elements = Enumeration::among(old.monoid.order());
        for (heap, &element) in old.elements.iter().enumerate() {
            if !elements.has(element) && !freed.contains(&heap) {
                elements.add(heap, &old.monoid.row(element).times);
            }
        }
        Self(elements)
    }

    fn is_least(&self, old: &Candidate, sum: impl Iterator<Item = usize> + Clone) -> bool {
        let element =
            sum.clone().fold(ONE, |product, heap| old.monoid.times(product, old.elements[heap]));
        let place = self.0.places[element as usize];
        let entries =
            std::iter::successors(Some(place), |&place| Some(self.0.list[place as usize].2));
        entries
            .take_while(|&place| place > 0)
            .map(|place| self.0.list[place as usize].1 as usize)
            .eq(sum)
    }
}

/// A submonoid times some counters. An element is numbered by its place in the submonoid, and then
/// by the state of each counter.
struct Product<'a> {
    old: &'a Candidate,
    rest: &'a Enumeration,
    counters: &'a [Counter],
    states: usize,
}

/// Multiplies the elements of a [`Product`] by one.
struct Factor<'a> {
    times: &'a [Element],
    /// What becomes of each state of the counters.
    next_state: Vec<u32>,
}

impl<'a> Product<'a> {
    /// The product of the old elements of those `heaps` that are not freed, and the state of the
    /// counters.
    fn of(&self, heaps: &[u64]) -> (Element, usize) {
        heaps.iter().fold((ONE, 0), |(element, state), &heap| {
            match self.counters.iter().position(|counter| counter.heap == heap as usize) {
                Some(place) => (
                    element,
                    self.joined(state, self.counters[..place].iter().map(Counter::len).product()),
                ),
                None => (self.old.monoid.times(element, self.old.elements[heap as usize]), state),
            }
        })
    }

    /// The state of the counters that has the counts of both.
    fn joined(&self, mut a: usize, mut b: usize) -> usize {
        let (mut joined, mut unit) = (0, 1);
        for counter in self.counters {
            let count = a % counter.len() + b % counter.len();
            let excess = count.saturating_sub(counter.index) / counter.period * counter.period;
            joined += unit * (count - excess);
            (a, b, unit) = (a / counter.len(), b / counter.len(), unit * counter.len());
        }
        joined
    }

    fn number(&self, (element, state): (Element, usize)) -> u32 {
        self.rest.places[element as usize] * self.states as u32 + state as u32
    }

    fn factor(&self, (element, state): (Element, usize)) -> Factor<'a> {
        let next_state = (0..self.states).map(|other| self.joined(state, other) as u32).collect();
        Factor { times: &self.old.monoid.row(element).times, next_state }
    }

    #[inline]
    fn times(&self, factor: &Factor, element: Element, state: usize) -> u32 {
        self.number((factor.times[element as usize], factor.next_state[state] as usize))
    }

    fn row(&self, factor: &Factor) -> Vec<u32> {
        let mut row = Vec::with_capacity(self.rest.list.len() * self.states);
        for &(element, ..) in &self.rest.list {
            row.extend((0..self.states).map(|state| self.times(factor, element, state)));
        }
        row
    }
}

impl Counter {
    fn len(&self) -> usize {
        self.index + self.period
    }
}

fn expand(
    old: &Candidate,
    rest: &Submonoid,
    counters: &[Counter],
    game: &Game,
    budget: &Budget,
) -> Result<Candidate> {
    let states = counters.iter().map(Counter::len).fold(1, usize::saturating_mul);
    let product = Product { old, rest: &rest.0, counters, states };
    let order = rest.0.list.len().saturating_mul(states);
    // No order that fits 32 bits needs a terabyte.
    let bytes_each = BYTES_PER_ELEMENT + 4 * (old.monoid.generators.len() + counters.len()) as u64;
    let bytes = if order < ABSENT as usize { order as u64 * bytes_each } else { u64::MAX };
    budget.check_scratch(bytes / 2, "expanding the misère quotient")?;

    let last_heap = (old.elements.len() - 1).max(counters[counters.len() - 1].heap);
    let heaps: Vec<_> = (0..=last_heap as u64).map(|heap| product.of(&[heap])).collect();
    let (mut elements, mut generators) = (Enumeration::among(order), Vec::new());
    for (heap, &of_heap) in heaps.iter().enumerate() {
        if !elements.has(product.number(of_heap)) {
            budget.check_stop()?;
            let times = product.row(&product.factor(of_heap));
            elements.add(heap, &times);
            generators.push(Generator { heap, times });
        }
    }
    let is_losing = mark(&product, &elements, &generators, game, budget)?;
    let (classes, firsts) = classify(&elements, &generators, &is_losing, budget)?;

    let class_at = |place: u32| classes[elements.list[place as usize].0 as usize];
    let first_entries = || firsts.iter().map(|&place| elements.list[place as usize]);
    generators
        .retain(|generator| first_entries().any(|(_, heap, _)| heap as usize == generator.heap));
    for generator in &mut generators {
        let times = first_entries()
            .map(|(element, ..)| classes[generator.times[element as usize] as usize]);
        generator.times = times.collect();
    }
    let place_of =
        |heap: u32| generators.partition_point(|other| other.heap < heap as usize) as u32;
    let least = first_entries().map(|(_, heap, rest)| (place_of(heap), class_at(rest))).collect();
    let is_losing = first_entries().map(|(element, ..)| is_losing[element as usize]).collect();
    let elements =
        heaps.into_iter().map(|of_heap| classes[product.number(of_heap) as usize]).collect();
    Ok(Candidate::unverified(Monoid::new(generators, least, is_losing), elements))
}

/// Whether each element loses. The options of its least sum are lesser sums, so they come first.
fn mark(
    product: &Product,
    elements: &Enumeration,
    generators: &[Generator],
    game: &Game,
    budget: &Budget,
) -> Result<Vec<bool>> {
    let mut options = Vec::new();
    for generator in generators {
        let mut distinct = HashSet::new();
        each_option(game, generator.heap, budget, |parts| _ = distinct.insert(product.of(parts)))?;
        options.push(distinct.into_iter().map(|option| product.factor(option)).collect::<Vec<_>>());
    }
    let mut is_losing = vec![false; elements.list.len()];
    // For each element in turn, each generator of its least sum with the element of the others.
    let mut cofactors: Vec<(u32, u32)> = Vec::new();
    let mut ends = vec![0, 0];
    let mut place = 0;
    for &(element, heap, rest) in &elements.list[1..] {
        if ends.len().is_multiple_of(ELEMENTS_PER_CHECK) {
            budget.check_stop()?;
        }
        place += usize::from(generators[place].heap < heap as usize);
        let start = cofactors.len();
        cofactors.push((place as u32, elements.list[rest as usize].0));
        for index in ends[rest as usize]..ends[rest as usize + 1] {
            let (other, cofactor) = cofactors[index];
            if other != place as u32 {
                cofactors.push((other, generators[place].times[cofactor as usize]));
            }
        }
        ends.push(cofactors.len());
        is_losing[element as usize] = cofactors[start..].iter().all(|&(generator, cofactor)| {
            let (place, state) =
                (cofactor as usize / product.states, cofactor as usize % product.states);
            let after = |option| product.times(option, product.rest.list[place].0, state);
            options[generator as usize].iter().all(|option| !is_losing[after(option) as usize])
        });
    }
    Ok(is_losing)
}

/// The class of each element, and the place of each class's first. Two are in one class if they
/// lose in the same contexts.
///
/// Each element has a hash of its outcomes in ever more contexts. Equal hashes are only a guess,
/// which stands once the generators respect it.
fn classify(
    elements: &Enumeration,
    generators: &[Generator],
    is_losing: &[bool],
    budget: &Budget,
) -> Result<(Vec<Element>, Vec<u32>)> {
    let mut hashes: Vec<u64> =
        is_losing.iter().map(|&is_losing| 1 + u64::from(is_losing)).collect();
    let mut mixed = vec![0; hashes.len()];
    let mut classes = vec![ONE; hashes.len()];
    let mut class_of = HashMap::new();
    loop {
        for generator in generators.iter().chain(generators) {
            budget.check_stop()?;
            for ((mixed, &own), &product) in mixed.iter_mut().zip(&hashes).zip(&generator.times) {
                let both = own.rotate_left(23) ^ hashes[product as usize];
                *mixed = (both ^ both >> 29).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            }
            std::mem::swap(&mut hashes, &mut mixed);
        }
        class_of.clear();
        let mut firsts = Vec::new();
        for (place, &(element, ..)) in (0..).zip(&elements.list) {
            classes[element as usize] =
                *class_of.entry(hashes[element as usize]).or_insert_with(|| {
                    firsts.push(place);
                    firsts.len() as u32 - 1
                });
        }
        let first_of =
            |element: usize| elements.list[firsts[classes[element] as usize] as usize].0 as usize;
        let is_respected = (0..classes.len()).all(|element| {
            let first = first_of(element);
            let class = |times: &[u32], element: usize| classes[times[element] as usize];
            first == element
                || is_losing[first] == is_losing[element]
                    && generators
                        .iter()
                        .all(|Generator { times, .. }| class(times, first) == class(times, element))
        });
        if is_respected {
            return Ok((classes, firsts));
        }
    }
}
