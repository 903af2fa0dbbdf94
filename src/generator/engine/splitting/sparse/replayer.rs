//! Computes heaps again that are known to be common, which takes the candidates alone.

use super::super::Space;
use super::guesser::Guesser;
use super::tuning;
use super::unpacker::Unpacker;
use crate::base::error::{Result, invalid};
use crate::base::values::{Values, width_of};
use crate::generator::engine::taps::BYTE_BATCH_HEAPS;
use crate::generator::engine::{Engine, History, Setup, Step};
use crate::generator::vector;

pub struct Replayer {
    space: Space,
    guesser: Option<Guesser>,
    unpacker: Unpacker,
}

impl Replayer {
    pub fn new(space: Space) -> Self {
        Self { space, guesser: None, unpacker: Unpacker::default() }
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

    fn append_block(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<()> {
        let start = history.len();
        let guesser = self.guesser.get_or_insert_with(|| Guesser::new(&self.space, history, setup));
        let count = guesser.block_len().min((until - start) as usize);
        let mut packed = Values::default();
        guesser.guess(setup, count, &mut packed);
        packed.resize(count.next_multiple_of(BYTE_BATCH_HEAPS), 0);
        let width = width_of(self.space.max_value);
        let values = self.unpacker.unpack(
            setup.tuning.platform,
            self.space.mask,
            start,
            packed.as_slice(),
            width,
        );
        history.extend(values.take(count as u64))
    }
}

impl Engine for Replayer {
    fn step(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step> {
        let start = history.len();
        // The engine's own taps are in memory too.
        if Guesser::handles(&self.space, &setup.budget, 2) {
            self.append_block(history, setup, until)?;
        } else {
            for _ in start..until.min(start + tuning::SINGLY_REPLAYED_HEAPS_PER_STEP) {
                history.push(self.next_candidate(history))?;
            }
        }
        // The engines size their tables by the largest value.
        if vector::largest(setup.tuning.platform, history.latest(history.len() - start))
            > self.space.max_value
        {
            invalid!(
                "the saved values contradict each other, so the checkpoint was altered; start \
                 again without it"
            );
        }
        Ok(Step::Appended)
    }
}
