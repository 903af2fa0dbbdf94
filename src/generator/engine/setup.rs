//! What an engine runs with: a budget, which limits it, and tuning, on which no value depends.

use super::method::Methods;
use crate::base::budget::Budget;
use crate::generator::vector::Platform;

/// First and latest values held until a witness lies deeper. Most games never need more, and
/// this much stays in the last-level cache.
const USUALLY_HELD: u64 = 1 << 20;

#[derive(Clone, Copy, Debug)]
pub struct Tuning {
    pub platform: Platform,
    /// Use the reference engine.
    pub by_definition: bool,
    /// A trimmed history holds at least this many first values, and as many of the latest.
    pub least_held: u64,
    /// Change methods at tiny sizes, so that short tests cross each change.
    pub tiny_thresholds: bool,
    pub methods: Methods,
}

impl Tuning {
    /// The size at which an engine changes its method.
    pub fn threshold<T>(&self, usual: T, tiny: T) -> T {
        if self.tiny_thresholds { tiny } else { usual }
    }
}

#[derive(Clone, Debug)]
pub struct Setup {
    pub budget: Budget,
    pub tuning: Tuning,
}

impl Setup {
    pub fn new(platform: Platform, budget: Budget) -> Self {
        let least_held = held_within(budget.memory);
        Self {
            budget,
            tuning: Tuning {
                platform,
                by_definition: false,
                least_held,
                tiny_thresholds: false,
                methods: Methods::default(),
            },
        }
    }

    /// Whether more memory would hold more of the first and latest values.
    pub fn holds_less_than_usual(&self) -> bool {
        held_within(self.budget.memory) < USUALLY_HELD
    }

    /// The part of one of `jobs` that run side by side.
    pub fn share(&self, jobs: usize) -> Self {
        let budget = self.budget.share(jobs);
        Self { tuning: Tuning { least_held: held_within(budget.memory), ..self.tuning }, budget }
    }
}

fn held_within(memory: u64) -> u64 {
    (memory / 64).clamp(1 << 12, USUALLY_HELD)
}
