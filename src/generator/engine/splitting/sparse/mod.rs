//! Many heaps at a time, while no rare heap comes. Stage 1 guesses candidates, and stage 2 checks
//! them: a value enters the history for good only after its witnesses are found.

mod checker;
mod guesser;
mod lookahead;
mod paged;
mod replayer;
mod small;
mod unpacker;
mod witness;

pub use replayer::Replayer;

use super::space::Space;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::generator::engine::splitting::kernel::LANES;
use crate::generator::engine::{History, Setup};
use checker::{Checked, Checker};
use guesser::Guesser;
use lookahead::Lookahead;
use witness::{REACH, Witnesses};

/// Chunks after which the driver gets control back.
const CHUNKS_A_BATCH: usize = 8;
/// The plan is made again when the heaps have grown by this factor, since the values drift.
const PLAN_LIFE: u64 = 8;

/// What has been learned under one mask, and the run of common heaps that is under way.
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

    /// Appends a batch of common heaps, or as many as come before one that may be rare.
    pub fn run(
        &mut self,
        space: &mut Space,
        history: &mut History,
        setup: &Setup,
        until: u64,
    ) -> Result<Checked> {
        let running =
            self.pipeline.take().filter(|pipeline| history.len() / PLAN_LIFE <= pipeline.start);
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
    chunk_len: usize,
    /// Where the plan was made.
    start: u64,
}

impl Pipeline {
    fn new(space: &Space, history: &History, setup: &Setup, witnesses: &mut Witnesses) -> Self {
        let guesser = Guesser::new(space, history, setup);
        let recent = space.pack_latest_values(setup.tuning.platform, history, REACH);
        witnesses.refresh(
            setup.tuning.platform,
            space,
            history.head(),
            history.len(),
            recent.as_slice(),
        );
        Self {
            checker: Checker::new(recent, space),
            chunk_len: guesser.chunk_len().min(witnesses.chunk_len()),
            start: history.len(),
            guesses: Lookahead::new(guesser),
        }
    }

    /// Rare heaps come in bursts, and each wastes what was guessed beyond it. So batches start
    /// short after one.
    fn batch_len(&self, space: &Space, len: u64) -> u64 {
        let longest = (CHUNKS_A_BATCH * self.chunk_len) as u64;
        1 << ((len - space.last_rare()) / 4).clamp(LANES as u64, longest).ilog2()
    }

    fn run(
        &mut self,
        space: &mut Space,
        witnesses: &mut Witnesses,
        history: &mut History,
        setup: &Setup,
        until: u64,
    ) -> Result<Checked> {
        let batch_len = self.batch_len(space, history.len());
        let until = until.min(history.len() + batch_len);
        let mut batch = Checked::default();
        while history.len() < until && !batch.stopped {
            let count = self.chunk_len.min((until - history.len()) as usize);
            let ahead = [self.chunk_len.min(batch_len as usize), batch_len as usize];
            let chunk = self.guesses.check_next(setup, count, ahead, |candidates| {
                self.checker.check(candidates, space, witnesses, history, setup)
            })?;
            batch = Checked { depth: batch.depth.max(chunk.depth), stopped: chunk.stopped };
        }
        Ok(batch)
    }
}

#[cfg(test)]
mod tests;
