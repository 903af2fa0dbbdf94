//! Many heaps at a time, while no rare heap comes. Stage 1 guesses candidates, and stage 2 checks
//! them: a value enters the history for good only after its witnesses are found.

mod checker;
mod guesser;
mod paged;
mod probes;
mod replayer;
mod small;
pub mod tuning;
mod unpacker;
mod witness;

pub use replayer::Replayer;

use std::sync::Arc;

use super::kernel::PROBE_BATCH_HEAPS;
use super::space::Space;
use crate::base::budget::Budget;
use crate::base::error::Result;
use crate::generator::engine::pipeline::Demand;
use crate::generator::engine::{History, Setup};
use checker::{Checked, Checker, Probed};
use guesser::Guesser;
use witness::Witnesses;

/// What has been learned under one mask, and the pipeline, while no rare heap stops it.
#[derive(Default)]
pub struct Sparse {
    witnesses: Arc<Witnesses>,
    running: Option<Running>,
}

impl Sparse {
    pub fn handles(space: &Space, budget: &Budget) -> bool {
        guesser::handles(space, budget, 1)
    }

    pub fn is_running(&self) -> bool {
        self.running.is_some()
    }

    pub fn stop(&mut self) {
        self.running = None;
    }

    /// Appends some ranges of common heaps, or as many as come before one that may be rare.
    pub fn run(
        &mut self,
        space: &mut Space,
        history: &mut History,
        setup: &Setup,
        until: u64,
    ) -> Result<Checked> {
        let can_go_on = |running: &Running| {
            history.len() / tuning::PLAN_GROWTH_FACTOR <= running.start
                && running.guesser.plan().suits(setup)
        };
        let running = self.running.take().filter(can_go_on);
        let mut running = running.unwrap_or_else(|| self.start(space, history, setup));
        let checked = running.step(space, history, setup, until)?;
        self.running = (!checked.stopped).then_some(running);
        Ok(Checked { depth: checked.depth.max(self.witnesses.depth()), ..checked })
    }

    fn start(&mut self, space: &Space, history: &History, setup: &Setup) -> Running {
        let (platform, start) = (setup.tuning.platform, history.len());
        let recent = space.pack_latest_values(platform, history, tuning::PROBE_REACH_HEAPS);
        let witnesses =
            self.witnesses.refreshed(setup, space, history.head(), start, recent.as_slice());
        self.witnesses = Arc::new(witnesses);
        let checker = Checker::new(platform, space, history.width(), Arc::clone(&self.witnesses));
        let guesser = Guesser::new(space, history, setup, checker);
        let longest_range = guesser.longest_range().min(self.witnesses.longest_range());
        Running { guesser, in_hand: Probed::default(), longest_range, start }
    }
}

struct Running {
    guesser: Guesser<Probed>,
    /// What is left of the latest range.
    in_hand: Probed,
    longest_range: usize,
    /// Where the plan was made.
    start: u64,
}

impl Running {
    fn step(
        &mut self,
        space: &mut Space,
        history: &mut History,
        setup: &Setup,
        until: u64,
    ) -> Result<Checked> {
        // Rare heaps come in bursts, and each wastes what was guessed beyond it. So the heaps at
        // stake for a worker start few after one, and grow with the calm.
        let stake = ((history.len() - space.last_rare()) / 4).max(PROBE_BATCH_HEAPS as u64);
        let longest_step = (tuning::RANGES_PER_STEP * self.longest_range) as u64;
        let until = until.min(history.len() + (1 << stake.min(longest_step).ilog2()));

        let workers = self.guesser.plan().workers as u64;
        let share = (stake / workers.div_ceil(2)).max(stake.min(tuning::PROBE_REACH_HEAPS as u64));
        let range = 1 << share.min(self.longest_range as u64).ilog2();
        let busy_heaps = (tuning::RANGES_PER_WORKER * self.longest_range) as u64 * workers;
        let ahead = busy_heaps.max(longest_step).min(stake * workers);

        let mut all = Checked::default();
        while history.len() < until && !all.stopped {
            let wanted = until - history.len();
            if self.in_hand.is_empty() {
                self.in_hand = self.guesser.next(Demand { range, wanted, ahead, limit: u64::MAX });
            }
            let checked = self.in_hand.commit(wanted, space, history, setup)?;
            all = Checked { depth: all.depth.max(checked.depth), stopped: checked.stopped };
        }
        Ok(all)
    }
}

#[cfg(test)]
mod tests;
