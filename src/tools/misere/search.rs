//! The quotient of more and more heaps. What it holds is always verified.
//!
//! ```text
//! for each heap:
//!     if it is like some sum of smaller heaps:  give it that element
//!     else:  free it, and correct the candidate's least failure until there is none
//! ```
//!
//! A quotient may be infinite, and then only the time or the memory ends the corrections.

use super::candidate::Candidate;
use super::monoid::Element;
use super::{expansion, periodicity};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::base::values::Slice;
use crate::game::Game;
use crate::generator::period::Period;

/// Heaps are numbered in 32 bits.
const MOST_HEAPS: u64 = 1 << 31;

pub struct PartialQuotient {
    pub game: Game,
    pub verified: Candidate,
    /// Each heap at which the order grew, with the order and the number of losing elements.
    pub changes: Vec<[u64; 3]>,
    /// Of the heaps' elements. With it, this is the quotient of all heaps.
    pub period: Option<Period>,
    /// Whether the latest error came while the quotient was growing.
    pub is_stalled: bool,
    next_look: u64,
}

impl PartialQuotient {
    pub fn new(game: &Game) -> Self {
        Self {
            game: game.clone(),
            verified: Candidate::trivial(),
            changes: Vec::new(),
            period: None,
            is_stalled: false,
            next_look: 1,
        }
    }

    /// The last heap that was verified.
    pub fn last_heap(&self) -> u64 {
        self.verified.elements.len() as u64 - 1
    }

    pub fn covers(&self, heap: u64) -> bool {
        self.period.is_some() || heap <= self.last_heap()
    }

    /// Of a heap that it covers.
    pub fn element(&self, heap: u64) -> Element {
        self.verified.elements[self.period.map_or(heap, |period| period.reduce(heap).0) as usize]
    }

    /// Goes on until it covers `last_heap`. After an error it is still whole, to an earlier heap.
    pub fn extend(&mut self, last_heap: u64, budget: &Budget) -> Result<()> {
        let mut outcome = Ok(());
        while outcome.is_ok() && !self.covers(last_heap) {
            let too_many = || budget.refused_by_system("a quotient of over 2^31 heaps");
            outcome =
                if self.last_heap() < MOST_HEAPS { self.add_heap(budget) } else { Err(too_many()) };
            let heap = self.last_heap();
            if heap >= self.next_look || heap == last_heap || outcome.is_err() {
                self.period = periodicity::prove(&self.game, Slice::U32(&self.verified.elements));
                self.next_look = heap + heap / 16;
            }
        }
        if self.period.is_some() { Ok(()) } else { outcome }
    }

    fn add_heap(&mut self, budget: &Budget) -> Result<()> {
        budget.report(self.last_heap())?;
        if self.verified.try_next_heap(&self.game, budget)? {
            return Ok(());
        }
        let mut candidate = expansion::with_next_heap(&self.verified, &self.game, budget)?;
        // It takes room beside the verified one.
        let budget = &Budget {
            memory: budget.memory.saturating_sub(self.verified.bytes()),
            ..budget.clone()
        };
        while let Some(failure) = candidate.least_failure(&self.game, budget)? {
            self.is_stalled = true;
            candidate = expansion::correcting(&candidate, &failure, &self.game, budget)?;
        }
        (self.verified, self.is_stalled) = (candidate, false);
        let monoid = &self.verified.monoid;
        self.changes.push([self.last_heap(), monoid.order() as u64, monoid.count_losing() as u64]);
        Ok(())
    }
}
