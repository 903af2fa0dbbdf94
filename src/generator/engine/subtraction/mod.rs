//! Games whose moves leave at most one heap.
//!
//! The moves are listed up to a horizon that grows with the heaps. Whenever it is reached, each
//! method estimates its cycles for a heap, and the cheapest one that fits the memory goes on.
//!
//! | Method | Suits | Works on |
//! |---|---|---|
//! | [`tapped`] | few moves and small values | every value of 64 heaps |
//! | [`products`] | thousands of moves and hundreds of values | every value of 512 heaps |
//! | [`sieve`] | more moves, or few values | one value of 4096 heaps |
//! | [`sliding`] | wide ranges, and little memory | one heap |
//! | [`few`] | few moves, above all in the first heaps | one heap |
//! | [`outcomes`] | outcomes alone, with few moves or wide ranges | one bit of 64 heaps |

mod few;
mod kernel;
mod outcomes;
mod present;
mod products;
mod sieve;
mod sliding;
mod tapped;
mod tuning;

use few::FewMoves;
use outcomes::Outcomes;
use products::Products;
use sieve::Sieve;
use sliding::Sliding;
use tapped::Tapped;

use super::reference::Reference;
use super::{Engine, History, Method, Quantity, Setup, Step};
use crate::base::error::Result;
use crate::game::{Code, Game, Run};

/// What a run of moves takes while the list is made and sorted.
const BYTES_PER_RUN: u64 = 40;

pub struct SubtractionEngine {
    game: Game,
    quantity: Quantity,
    plan: Option<MethodPlan>,
    /// Whether a value has been too large for [`Tapped`].
    outgrew_bytes: bool,
    /// The sieve is not priced again before this heap.
    sieve_lost_until: u64,
    /// The sieve that has just reached its horizon, for the next one to take over.
    spent_sieve: Option<Sieve>,
    /// The moves of the latest sieve, and the horizon below which they are listed.
    sieved_moves: Option<(Vec<Run>, u64)>,
}

/// A method, and the heaps that it is ready for.
struct MethodPlan {
    method: Prepared,
    heaps: std::ops::Range<u64>,
}

impl MethodPlan {
    fn can_go_on(&self, start: u64, setup: &Setup) -> bool {
        let suits = match &self.method {
            Prepared::Tapped(tapped) => tapped.suits(setup),
            Prepared::Products(products) => products.suits(setup),
            _ => true,
        };
        suits && self.heaps.start == start && !self.heaps.is_empty()
    }
}

enum Prepared {
    Tapped(Box<Tapped>),
    Products(Box<Products>),
    Sieve(Box<Sieve>),
    Sliding(Sliding),
    Few(FewMoves),
    Outcomes(Box<Outcomes>),
}

impl Engine for SubtractionEngine {
    fn step(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step> {
        let start = history.len();
        if start < self.first_regular_heap() {
            let until = until.min(self.first_regular_heap());
            return Reference::new(&self.game, self.quantity).step(history, setup, until);
        }
        // A plan that is spent, or that an error interrupts, is dropped before the next is made.
        // Only a sieve is kept, as far as there is room beside it.
        let usable = self.plan.take().filter(|plan| plan.can_go_on(start, setup));
        let mut plan = usable.map_or_else(|| self.plan(history, setup, until), Ok)?;
        let until = until.min(plan.heaps.end);
        match &mut plan.method {
            Prepared::Products(products) => products.extend(history, setup, until)?,
            Prepared::Sieve(sieve) => sieve.extend(history, setup, until)?,
            Prepared::Sliding(sliding) => sliding.extend(history, setup, until)?,
            Prepared::Few(few) => few.extend(history, setup, until)?,
            Prepared::Outcomes(outcomes) => outcomes.extend(history, setup, until)?,
            Prepared::Tapped(tapped) => {
                self.outgrew_bytes = !tapped.extend(history, until)?;
                if self.outgrew_bytes {
                    return Ok(Step::Appended);
                }
            }
        }
        plan.heaps.start = history.len();
        match plan.method {
            Prepared::Sieve(sieve) if plan.heaps.is_empty() => self.spent_sieve = Some(*sieve),
            _ => self.plan = Some(plan),
        }
        Ok(Step::Appended)
    }
}

impl SubtractionEngine {
    /// A repeating block of one digit is one range of moves. A longer one is endlessly many.
    pub fn handles(game: &Game, code: &Code) -> bool {
        let is_finite = code.block().is_empty();
        let is_one_range = code.block().len() == 1 && game.shape().is_subtraction;
        code.most_parts() <= 1 && (is_finite || is_one_range)
    }

    pub fn new(game: &Game, quantity: Quantity) -> Self {
        Self {
            game: game.clone(),
            quantity,
            plan: None,
            outgrew_bytes: false,
            sieve_lost_until: 0,
            spent_sieve: None,
            sieved_moves: None,
        }
    }

    fn plan(&mut self, history: &History, setup: &Setup, until: u64) -> Result<MethodPlan> {
        let (method, horizon) = if history.len() < tuning::FIRST_HORIZON_HEAPS {
            let runs = self.moves_below(tuning::FIRST_HORIZON_HEAPS, setup)?;
            (self.plain_method(runs, history, setup)?, tuning::FIRST_HORIZON_HEAPS)
        } else {
            self.cheapest_method(history, setup, until)?
        };
        Ok(MethodPlan { method, heaps: history.len()..horizon })
    }

    /// The cheapest method for listed moves, and its horizon.
    fn cheapest_method(
        &mut self,
        history: &History,
        setup: &Setup,
        until: u64,
    ) -> Result<(Prepared, u64)> {
        let methods = setup.tuning.methods;
        let wants_values = self.quantity == Quantity::Values;
        let (near, far) = self.horizons(history.len(), setup);
        let listing_bytes = self.listing_bytes(far);
        let spent = self.spent_sieve.take().filter(|sieve| sieve.spare_bytes() >= listing_bytes);
        let mut runs = self.moves_below(far, setup)?;
        let near_runs = &runs[..runs.partition_point(|run| run.first < near)];

        // Each method is taken only if it beats all that were priced before it.
        let mut least_cycles = match self.quantity {
            Quantity::Values => Sliding::cycles_per_heap(near_runs, setup),
            Quantity::Outcomes => Outcomes::cycles_per_heap(near_runs),
        };
        let mut products = None;
        if wants_values
            && methods.allows(Method::Products)
            && let Some(choice) = products::cost::choose(near_runs, history, setup)
            && methods.price(Method::Products, choice.cycles_per_heap) <= least_cycles
        {
            least_cycles = methods.price(Method::Products, choice.cycles_per_heap);
            products = Some(choice);
        }
        let mut sieve = None;
        if let Some(choice) =
            self.priced_sieve(&runs, (near, far), least_cycles, history, setup, until)?
            && methods.price(Method::Sieve, choice.cycles_per_heap) <= least_cycles
        {
            least_cycles = methods.price(Method::Sieve, choice.cycles_per_heap);
            sieve = Some(choice);
        }
        let to_beat = if methods.forces(Method::Taps) { f64::MAX } else { least_cycles };
        let may_tap = wants_values
            && !self.outgrew_bytes
            && methods.allows(Method::Taps)
            && Tapped::least_cycles(near_runs.len() as u64, setup) <= to_beat;
        let tap_bytes = if may_tap { Tapped::bytes(near_runs) } else { 0 };
        let spare_bytes = listing_bytes.saturating_add(tap_bytes);
        let spent = spent.filter(|spent| sieve.is_some() && spent.spare_bytes() >= spare_bytes);
        let mut tapped = None;
        if may_tap {
            tapped = Tapped::if_cheaper(to_beat, near_runs, near, history, setup);
        }

        if let Some(tapped) = tapped {
            Ok((Prepared::Tapped(Box::new(tapped)), near))
        } else if let Some(choice) = sieve {
            let sieve = Sieve::new(&runs, self.quantity, &choice, spent, history, setup)?;
            self.sieved_moves = Some((runs, far));
            Ok((Prepared::Sieve(Box::new(sieve)), history.len() + choice.extent.new as u64))
        } else if let Some(choice) = products {
            let products = Products::new(near_runs, near, choice, history, setup);
            Ok((Prepared::Products(Box::new(products)), near))
        } else {
            runs.truncate(near_runs.len());
            Ok((self.plain_method(runs, history, setup)?, near))
        }
    }

    /// The best sieve, unless it has no chance against `rival_cycles` or does not fit the memory.
    fn priced_sieve(
        &mut self,
        runs: &[Run],
        (near, far): (u64, u64),
        rival_cycles: f64,
        history: &History,
        setup: &Setup,
        until: u64,
    ) -> Result<Option<sieve::cost::SieveChoice>> {
        let len = history.len();
        let first_runs = runs.iter().take(tuning::LEAST_SIEVED_MOVES as usize);
        let moves: u64 = first_runs.map(|run| run.len()).sum();
        let has_chance = moves >= tuning::LEAST_SIEVED_MOVES && len >= self.sieve_lost_until;
        if !setup.tuning.methods.takes(Method::Sieve, has_chance) {
            return Ok(None);
        }
        let sieve = sieve::cost::choose(runs, self.quantity, (far - len) as usize, history, setup);
        let tries = (runs.partition_point(|run| run.first < near) as u64)
            .saturating_mul(near.min(until) - len);
        if sieve.is_none() && tries > setup.tuning.threshold(tuning::HOPELESS_TRIES, 1 << 28) {
            let needed = sieve::cost::least_bytes(runs, (near - len) as usize, history, setup);
            setup.budget.check_scratch(needed, "sieving so many moves")?;
        }
        // Pricing takes milliseconds, and the cost of a heap grows no faster than the heaps.
        let lost_by = sieve.map_or(0.0, |choice| choice.cycles_per_heap / rival_cycles);
        self.sieve_lost_until = (len as f64 * lost_by.min(2.0)) as u64;
        Ok(sieve)
    }

    /// The method that needs no sample of the values, and the least memory.
    fn plain_method(&self, runs: Vec<Run>, history: &History, setup: &Setup) -> Result<Prepared> {
        Ok(match self.quantity {
            Quantity::Values => match FewMoves::new(&runs, setup) {
                Some(few) => Prepared::Few(few),
                None => Prepared::Sliding(Sliding::new(runs, history, setup)?),
            },
            Quantity::Outcomes => {
                Prepared::Outcomes(Box::new(Outcomes::new(&runs, history, setup)?))
            }
        })
    }

    /// The horizon of most methods, and that of the sieve, which costs more to start and so goes
    /// further. It goes further still once it has been the cheapest, if memory is ample.
    fn horizons(&self, len: u64, setup: &Setup) -> (u64, u64) {
        let near = len + (len / 4).max(tuning::LEAST_PLAN_HEAPS);
        let farthest = Self::farthest_horizon(len, setup.budget.goal).max(near);
        let ample_bytes = (farthest.saturating_mul(tuning::AMPLE_SIEVE_BYTES_PER_HEAP))
            .saturating_add(self.listing_bytes(farthest).saturating_mul(2));
        if self.sieved_moves.is_some() && setup.budget.has_scratch(ample_bytes) {
            return (near, farthest);
        }
        let far = setup.budget.goal.min(2 * len).max(near);
        let has_room = setup.budget.has_scratch(self.listing_bytes(far));
        (near, if has_room { far } else { near })
    }

    fn farthest_horizon(len: u64, goal: u64) -> u64 {
        // A sieve is cut back to whole batches, which must not leave a last few heaps.
        let goal = goal.saturating_add(sieve::MOST_ROUNDED_HEAPS.min(len));
        let usual = len.saturating_mul(tuning::SIEVE_GROWTH_FACTOR);
        if goal <= usual.saturating_mul(2) { goal } else { usual }
    }

    fn listing_bytes(&self, horizon: u64) -> u64 {
        self.game.estimate_takes(horizon).saturating_mul(BYTES_PER_RUN)
    }

    /// The moves below `horizon`, if there is memory to list them.
    fn moves_below(&mut self, horizon: u64, setup: &Setup) -> Result<Vec<Run>> {
        let earlier = self.sieved_moves.take().filter(|&(_, listed)| listed <= horizon);
        setup.budget.check_scratch(self.listing_bytes(horizon), "listing the moves")?;
        let Some(((mut runs, listed), set)) = earlier.zip(self.game.subtraction_set()) else {
            return Ok(self.game.takes(horizon - 1));
        };
        set.extend_runs(&mut runs, listed, horizon - 1);
        Ok(runs)
    }

    /// In a code like 0.12, what may be taken whole and what may leave a heap differ, below this
    /// heap.
    fn first_regular_heap(&self) -> u64 {
        let shape = self.game.shape();
        shape.longest_move.filter(|_| !shape.is_subtraction).map_or(0, |longest| longest + 1)
    }
}

#[cfg(test)]
mod tests;
