//! Computes heaps again that are known to be common, which takes the candidates alone.

use super::super::{Mask, Space};
use super::guesser::{self, Guesser, Sequel};
use super::tuning;
use super::unpacker::unpack;
use crate::base::error::{Result, invalid};
use crate::base::values::{Values, width_of};
use crate::generator::engine::pipeline::Demand;
use crate::generator::engine::{Engine, History, Setup, Step};
use crate::generator::vector::{self, Platform};

pub struct Replayer {
    space: Space,
    guesser: Option<Guesser<Values>>,
    /// The values after the history's.
    ready: Values,
}

/// Takes the candidates on trust.
struct Unpacking {
    platform: Platform,
    mask: Mask,
    width: usize,
}

impl Sequel for Unpacking {
    type Result = Values;
    const REACH: usize = 0;

    fn costs(&self) -> (f64, u64) {
        (0.0, 0)
    }

    fn run(&self, start: u64, packed: Values) -> Values {
        unpack(self.platform, self.mask, start, packed.as_slice(), self.width).0
    }
}

impl Replayer {
    pub fn new(space: Space) -> Self {
        Self { space, guesser: None, ready: Values::default() }
    }

    /// The least common value that no move gives the next heap.
    fn next_candidate(&self, history: &History) -> u64 {
        let tail = history.tail();
        let mut is_option = vec![false; self.space.ceiling() as usize];
        for (offset, xor) in self.space.common_moves() {
            is_option[(tail.get(tail.len() - offset as usize) ^ xor) as usize] = true;
        }
        let mut free =
            (0..).zip(is_option).filter(|&(_, is_option)| !is_option).map(|(value, _)| value);
        // There is always one, unless a checkpoint was forged.
        free.find(|&value| self.space.mask.is_common(history.len(), value)).unwrap_or(0)
    }

    fn append_range(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        let wanted = until - history.len();
        if self.ready.len() == 0 {
            // With few taps the chain is nearly all the work, and a helper only adds hand-overs.
            let mut setup = setup.clone();
            if self.space.rare.len() < setup.tuning.threshold(tuning::LEAST_SHARED_RARE_HEAPS, 0) {
                setup.budget.threads = 1;
            }
            let setup = &setup;
            self.guesser.take_if(|guesser| !guesser.plan().suits(setup));
            let guesser = self.guesser.get_or_insert_with(|| {
                let (mask, width) = (self.space.mask, width_of(self.space.max_value));
                let unpacking = Unpacking { platform: setup.tuning.platform, mask, width };
                Guesser::new(&self.space, history, setup, unpacking)
            });
            let range = guesser.longest_range();
            let ahead = (tuning::RANGES_PER_STEP * range) as u64;
            self.ready = guesser.next(Demand { range, wanted, ahead, limit: wanted });
        }
        let values = self.ready.as_slice().take(wanted);
        history.extend(values)?;
        self.ready.drop_first(values.len());
        Ok(())
    }
}

impl Engine for Replayer {
    fn step(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step> {
        let start = history.len();
        // The engine's own taps are in memory too.
        if guesser::handles(&self.space, &setup.budget, 2) {
            self.append_range(history, setup, until)?;
        } else {
            for _ in start..until.min(start + tuning::SINGLY_REPLAYED_HEAPS_PER_STEP) {
                history.push(self.next_candidate(history))?;
            }
        }
        // The engines size their tables by the largest value.
        if vector::largest(setup.tuning.platform, history.latest(history.len() - start))
            > self.space.max_value
        {
            invalid!("the saved values contradict each other; start again without them");
        }
        Ok(Step::Appended)
    }
}
