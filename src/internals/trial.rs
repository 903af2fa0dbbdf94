//! Running an engine with one of its methods forced or turned off.

use crate::base::budget::Budget;
use crate::game::Game;
use crate::generator::engine::{Computation, Method, Quantity, Setup, TupleTable};
use crate::generator::vector::Platform;

/// How a benchmark runs a game. The default is one thread, the fastest instruction set, and the
/// methods that the engine chooses.
#[derive(Clone, Debug)]
pub struct Trial {
    pub(super) setup: Setup,
    quantity: Quantity,
}

impl Default for Trial {
    fn default() -> Self {
        let setup = Setup::new(Platform::fastest(), Budget::new(1, 1 << 30));
        Self { setup, quantity: Quantity::Values }
    }
}

impl Trial {
    /// One of [`platforms`](super::platforms).
    pub fn platform(mut self, name: &str) -> Self {
        self.setup.tuning.platform = Platform::named(name).expect("this CPU runs it");
        self
    }

    /// On the current rayon pool.
    pub fn threads(mut self, threads: usize) -> Self {
        self.setup.budget.threads = threads;
        self
    }

    /// Only who wins each heap.
    pub fn outcomes(self) -> Self {
        Self { quantity: Quantity::Outcomes, ..self }
    }

    /// Never uses `method`.
    pub fn without(mut self, method: Method) -> Self {
        self.setup.tuning.methods.turn_off(method);
        self
    }

    /// Uses `method` wherever it can, whatever it costs.
    pub fn forcing(mut self, method: Method) -> Self {
        self.setup.tuning.methods.force(method);
        self
    }

    /// Computes the positions of a rule with coordinates up to `last`, and returns the last value.
    pub fn run_lattice(&self, game: &Game, last: u64) -> u64 {
        let corner =
            crate::Position::new(&vec![last; game.dimensions()]).expect("it is a position");
        let lattice = TupleTable::up_to(game, corner, &self.setup).expect("it fits its memory");
        lattice.value(&corner).expect("a lattice holds its corner")
    }

    /// Computes the first `heaps` heaps, with no search for a period, and returns the last value.
    pub fn run(&self, game: &Game, heaps: u64) -> u64 {
        let mut computation = Computation::new(game, self.quantity, &self.setup);
        while computation.len() < heaps {
            computation.advance(heaps).expect("a benchmark fits its memory");
        }
        computation.history.latest(1).get(0)
    }
}
