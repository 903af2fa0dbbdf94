//! Games whose moves leave at most one heap.
//!
//! The moves are listed up to a horizon that grows with the heaps. Whenever it is reached, each
//! method estimates its cycles for a heap, and the cheapest one that fits the memory goes on.
//!
//! | Method | Suits | Works on |
//! |---|---|---|
//! | [`tapped`] | few moves and small values | every value of 64 heaps |
//! | [`products`] | thousands of moves and hundreds of values | every value of 512 heaps |
//! | [`sieve`] | more moves, or few values | one value of thousands of heaps |
//! | [`sliding`] | wide ranges, and little memory | one heap |
//! | [`repeating`] | codes that end in a repeating block | one heap |
//! | [`outcomes`] | outcomes alone, with few moves or wide ranges | one bit of 64 heaps |

mod kernel;
mod outcomes;
mod present;
mod products;
mod repeating;
mod sieve;
mod sliding;
mod tapped;

use outcomes::Outcomes;
use products::Products;
use repeating::Repeating;
use sieve::Sieve;
use sliding::Sliding;
use tapped::Tapped;

use super::reference::Reference;
use super::{Engine, History, Method, Quantity, Setup, Step};
use crate::base::error::Result;
use crate::game::{Game, Run, Shape};

/// Most small sets repeat before this heap, so no method is weighed against another until then.
const FIRST_HORIZON: u64 = 1 << 11;
/// The fewest heaps that a later plan covers, so that making it is lost in them.
const SHORTEST_PLAN: u64 = 1 << 14;
/// With fewer moves the sieve never wins, and is not priced.
const LEAST_SIEVED_MOVES: u64 = 64;
/// Trying this many moves takes the other methods most of an hour. If the sieve lacks only memory,
/// a run says so.
const HOPELESS_TRIES: u64 = 1 << 45;
/// What a run of moves takes while the list is made and sorted.
const BYTES_A_RUN: u64 = 40;

enum Running {
    Tapped(Box<Tapped>),
    Products(Box<Products>),
    Sieve(Box<Sieve>),
    Sliding(Sliding),
    Repeating(Repeating),
    Outcomes(Box<Outcomes>),
}

/// A method, and the heaps that it is ready for.
struct Plan {
    method: Running,
    next_heap: u64,
    horizon: u64,
}

pub struct Subtraction {
    game: Game,
    quantity: Quantity,
    plan: Option<Plan>,
    /// Whether a value has been too large for [`Tapped`].
    outgrew_bytes: bool,
    /// The sieve is not priced again before this heap.
    sieve_lost_until: u64,
}

impl Subtraction {
    pub fn handles(shape: &Shape) -> bool {
        shape.is_subtraction || shape.most_parts <= 1 && shape.longest_move.is_some()
    }

    pub fn new(game: &Game, quantity: Quantity) -> Self {
        Self { game: game.clone(), quantity, plan: None, outgrew_bytes: false, sieve_lost_until: 0 }
    }

    fn plan(&mut self, history: &History, setup: &Setup, until: u64) -> Result<Plan> {
        let next_heap = history.len();
        let (method, horizon) = match Repeating::new(&self.game, self.quantity, history, setup)? {
            Some((repeating, horizon)) => (Running::Repeating(repeating), horizon),
            None if next_heap < FIRST_HORIZON => {
                let runs = self.moves_below(FIRST_HORIZON, setup)?;
                (self.plain_method(runs, history, setup)?, FIRST_HORIZON)
            }
            None => self.cheapest_method(history, setup, until)?,
        };
        Ok(Plan { method, next_heap, horizon })
    }

    /// The cheapest method for listed moves, and its horizon.
    fn cheapest_method(
        &mut self,
        history: &History,
        setup: &Setup,
        until: u64,
    ) -> Result<(Running, u64)> {
        let len = history.len();
        let (near, far) = self.horizons(len, setup);
        let mut runs = self.moves_below(far, setup)?;
        let near_runs = &runs[..runs.partition_point(|run| run.first < near)];
        let wants_values = self.quantity == Quantity::Values;
        let plain_cycles = match self.quantity {
            Quantity::Values => Sliding::cycles_a_heap(near_runs),
            Quantity::Outcomes => Outcomes::cycles_a_heap(near_runs, setup),
        };
        let methods = setup.tuning.methods;
        let price = |method, cycles| if methods.forces(method) { 0.0 } else { cycles };
        let products = (wants_values && methods.allows(Method::Products))
            .then(|| products::cost::choose(near_runs, history, setup))
            .flatten();
        let products_cycles =
            products.map_or(f64::MAX, |choice| price(Method::Products, choice.cycles_a_heap));
        let rival_cycles = plain_cycles.min(products_cycles);
        let sieve = self.priced_sieve(&runs, rival_cycles, history, setup, until)?;
        let sieve_cycles =
            sieve.map_or(f64::MAX, |choice| price(Method::Sieve, choice.cycles_a_heap));
        let least_cycles = rival_cycles.min(sieve_cycles);

        let to_beat = if methods.forces(Method::Taps) { f64::MAX } else { least_cycles };
        if wants_values
            && !self.outgrew_bytes
            && methods.allows(Method::Taps)
            && let Some(tapped) = Tapped::if_cheaper(to_beat, near_runs, history, setup)
        {
            return Ok((Running::Tapped(Box::new(tapped)), near));
        }
        if let Some(choice) = products.filter(|_| products_cycles == least_cycles) {
            return Ok((
                Running::Products(Box::new(Products::new(near_runs, choice, history, setup))),
                near,
            ));
        }
        if let Some(choice) = sieve.filter(|_| sieve_cycles == least_cycles) {
            let sieve = Sieve::new(&runs, self.quantity, &choice, history, setup)?;
            return Ok((Running::Sieve(Box::new(sieve)), len + choice.extent.new as u64));
        }
        runs.truncate(near_runs.len());
        Ok((self.plain_method(runs, history, setup)?, near))
    }

    /// The best sieve, unless it has no chance against `rival_cycles` or does not fit the memory.
    fn priced_sieve(
        &mut self,
        runs: &[Run],
        rival_cycles: f64,
        history: &History,
        setup: &Setup,
        until: u64,
    ) -> Result<Option<sieve::cost::Choice>> {
        let len = history.len();
        let (near, far) = self.horizons(len, setup);
        let moves: u64 = runs.iter().map(|run| run.len()).sum();
        let has_chance = moves >= LEAST_SIEVED_MOVES && len >= self.sieve_lost_until;
        if !setup.tuning.methods.takes(Method::Sieve, has_chance) {
            return Ok(None);
        }
        let sieve = sieve::cost::choose(runs, self.quantity, (far - len) as usize, history, setup);
        let tries = (runs.partition_point(|run| run.first < near) as u64)
            .saturating_mul(near.min(until) - len);
        if sieve.is_none() && tries > setup.tuning.threshold(HOPELESS_TRIES, 1 << 28) {
            let needed = sieve::cost::least_bytes(runs, (near - len) as usize, history, setup);
            setup.budget.check_scratch(needed, "sieving so many moves")?;
        }
        // Pricing takes milliseconds, and the cost of a heap grows no faster than the heaps.
        let lost_by = sieve.map_or(0.0, |choice| choice.cycles_a_heap / rival_cycles);
        self.sieve_lost_until = (len as f64 * lost_by.min(2.0)) as u64;
        Ok(sieve)
    }

    /// The method that needs no sample of the values, and the least memory.
    fn plain_method(&self, runs: Vec<Run>, history: &History, setup: &Setup) -> Result<Running> {
        Ok(match self.quantity {
            Quantity::Values => Running::Sliding(Sliding::new(runs, history, setup)?),
            Quantity::Outcomes => {
                Running::Outcomes(Box::new(Outcomes::new(&runs, history, setup)?))
            }
        })
    }

    /// The horizon of most methods, and that of the sieve, which costs more to start and so goes
    /// further.
    fn horizons(&self, len: u64, setup: &Setup) -> (u64, u64) {
        let near = len + (len / 4).max(SHORTEST_PLAN);
        let far = near.max(2 * len);
        let has_room = setup.budget.has_scratch(self.listing_bytes(far));
        (near, if has_room { far } else { near })
    }

    fn listing_bytes(&self, horizon: u64) -> u64 {
        self.game.estimate_takes(horizon).saturating_mul(BYTES_A_RUN)
    }

    /// The moves below `horizon`, if there is memory to list them.
    fn moves_below(&self, horizon: u64, setup: &Setup) -> Result<Vec<Run>> {
        setup.budget.check_scratch(self.listing_bytes(horizon), "listing the moves")?;
        Ok(self.game.takes(horizon - 1))
    }

    /// In a code like 0.12, what may be taken whole and what may leave a heap differ, below this
    /// heap.
    fn first_regular_heap(&self) -> u64 {
        let shape = self.game.shape();
        shape.longest_move.filter(|_| !shape.is_subtraction).map_or(0, |longest| longest + 1)
    }
}

impl Engine for Subtraction {
    fn step(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step> {
        let start = history.len();
        if start < self.first_regular_heap() {
            let until = until.min(self.first_regular_heap());
            return Reference::new(&self.game, self.quantity).step(history, setup, until);
        }
        // A plan that is spent, or that an error interrupts, is dropped before the next one is
        // made.
        let usable =
            self.plan.take().filter(|plan| plan.next_heap == start && start < plan.horizon);
        let mut plan = usable.map_or_else(|| self.plan(history, setup, until), Ok)?;
        let until = until.min(plan.horizon);
        match &mut plan.method {
            Running::Products(products) => products.extend(history, setup, until)?,
            Running::Sieve(sieve) => sieve.extend(history, setup, until)?,
            Running::Sliding(sliding) => sliding.extend(history, setup, until)?,
            Running::Repeating(repeating) => repeating.extend(history, until)?,
            Running::Outcomes(outcomes) => outcomes.extend(history, setup, until)?,
            Running::Tapped(tapped) => {
                self.outgrew_bytes = !tapped.extend(history, setup, until)?;
                if self.outgrew_bytes {
                    return Ok(Step::Appended);
                }
            }
        }
        self.plan = Some(Plan { next_heap: history.len(), ..plan });
        Ok(Step::Appended)
    }
}

#[cfg(test)]
mod tests;
