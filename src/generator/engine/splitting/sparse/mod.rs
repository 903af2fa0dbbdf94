//! Many heaps at a time, while no rare heap comes. Stage 1 guesses candidates, and stage 2 checks
//! them: a value enters the history for good only after its witnesses are found.

mod checker;
mod guesser;
mod lookahead;
mod paged;
mod replayer;
mod small;
pub mod tuning;
mod unpacker;
mod witness;

pub use replayer::Replayer;

use super::kernel::PROBE_BATCH_HEAPS;
use super::space::Space;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::generator::engine::{History, Setup};
use checker::{Checked, Checker};
use guesser::Guesser;
use lookahead::Lookahead;
use witness::Witnesses;

/// What has been learned under one mask, and the pipeline, while no rare heap stops it.
#[derive(Default)]
pub struct Sparse {
    witnesses: Witnesses,
    pipeline: Option<Pipeline>,
}

impl Sparse {
    pub fn handles(space: &Space, budget: &Budget) -> bool {
        Guesser::handles(space, budget, 1)
    }

    pub fn is_running(&self) -> bool {
        self.pipeline.is_some()
    }

    pub fn stop(&mut self) {
        self.pipeline = None;
    }

    /// Appends some blocks of common heaps, or as many as come before one that may be rare.
    pub fn run(
        &mut self,
        space: &mut Space,
        history: &mut History,
        setup: &Setup,
        until: u64,
    ) -> Result<Checked> {
        let running = self
            .pipeline
            .take()
            .filter(|pipeline| history.len() / tuning::PLAN_GROWTH_FACTOR <= pipeline.start);
        let mut pipeline =
            running.unwrap_or_else(|| Pipeline::new(space, history, setup, &mut self.witnesses));
        let checked = pipeline.run(space, &mut self.witnesses, history, setup, until)?;
        self.pipeline = (!checked.stopped).then_some(pipeline);
        Ok(checked)
    }
}

struct Pipeline {
    guesses: Lookahead,
    checker: Checker,
    block_len: usize,
    /// Where the plan was made.
    start: u64,
}

impl Pipeline {
    fn new(space: &Space, history: &History, setup: &Setup, witnesses: &mut Witnesses) -> Self {
        let guesser = Guesser::new(space, history, setup);
        let recent =
            space.pack_latest_values(setup.tuning.platform, history, tuning::PROBE_REACH_HEAPS);
        witnesses.refresh(
            setup.tuning.platform,
            space,
            history.head(),
            history.len(),
            recent.as_slice(),
        );
        Self {
            checker: Checker::new(recent, space),
            block_len: guesser.block_len().min(witnesses.block_len()),
            start: history.len(),
            guesses: Lookahead::new(guesser),
        }
    }

    /// Rare heaps come in bursts, and each wastes what was guessed beyond it. So steps start
    /// short after one.
    fn step_len(&self, space: &Space, len: u64) -> u64 {
        let longest = (tuning::BLOCKS_PER_STEP * self.block_len) as u64;
        1 << ((len - space.last_rare()) / 4).clamp(PROBE_BATCH_HEAPS as u64, longest).ilog2()
    }

    fn run(
        &mut self,
        space: &mut Space,
        witnesses: &mut Witnesses,
        history: &mut History,
        setup: &Setup,
        until: u64,
    ) -> Result<Checked> {
        let step_len = self.step_len(space, history.len());
        let until = until.min(history.len() + step_len);
        let mut all = Checked::default();
        while history.len() < until && !all.stopped {
            let count = self.block_len.min((until - history.len()) as usize);
            let ahead = [self.block_len.min(step_len as usize), step_len as usize];
            let block = self.guesses.check_next(setup, count, ahead, |candidates| {
                self.checker.check(candidates, space, witnesses, history, setup)
            })?;
            all = Checked { depth: all.depth.max(block.depth), stopped: block.stopped };
        }
        Ok(all)
    }
}

#[cfg(test)]
mod tests;
