//! The definition, written to be read. Every other engine is tested against it.
//!
//! A heap's value is the least number that is not the value of one of its options (the mex).
//! An option that leaves several heaps is worth the xor of their values.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use bitvec::vec::BitVec;

use super::{Engine, History, Quantity, Setup, Step};
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::game::{Game, Moves};

/// A set of values that knows the least one it lacks.
#[derive(Default)]
pub struct Mex(BitVec);

impl Mex {
    pub fn insert(&mut self, value: u64) {
        let value = value as usize;
        if value >= self.0.len() {
            self.0.resize(value + 1, false);
        }
        self.0.set(value, true);
    }

    /// Returns the least value that was not inserted, and empties the set.
    pub fn take(&mut self) -> u64 {
        let mex = self.0.first_zero().unwrap_or(self.0.len());
        self.0.clear();
        mex as u64
    }
}

/// The value of `heap`, given those of smaller heaps. `value_of` may break off the work.
pub fn value_by_definition<B>(
    moves: &mut Moves,
    heap: u64,
    budget: &Budget,
    mut value_of: impl FnMut(u64) -> ControlFlow<B, u64>,
) -> Result<ControlFlow<B, u64>> {
    let mut options = Mex::default();
    let listed = moves.each(heap, budget, |parts| {
        options.insert(
            parts.iter().try_fold(0, |sum, &part| ControlFlow::Continue(sum ^ value_of(part)?))?,
        );
        ControlFlow::Continue(())
    })?;
    Ok(listed.map_continue(|()| options.take()))
}

pub struct Reference {
    game: Game,
    quantity: Quantity,
}

impl Reference {
    pub fn new(game: &Game, quantity: Quantity) -> Self {
        Self { game: game.clone(), quantity }
    }
}

impl Engine for Reference {
    fn step(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step> {
        const STEP_TIME: Duration = Duration::from_millis(20);
        self.game.check_heaps("a sequence of values")?;
        let until = until.min(history.len() + 4096);
        let mut moves = self.game.moves(until);
        let started = Instant::now();
        while history.len() < until && started.elapsed() < STEP_TIME {
            let known = history.tail();
            let ControlFlow::Continue(value) =
                value_by_definition(&mut moves, history.len(), &setup.budget, |part| {
                    ControlFlow::<std::convert::Infallible, _>::Continue(known.get(part as usize))
                })?;
            history.push(if self.quantity == Quantity::Outcomes { value.min(1) } else { value })?;
        }
        Ok(Step::Appended)
    }
}
