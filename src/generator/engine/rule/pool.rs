//! Workers that share out jobs. As many take part as the work of the latest jobs would keep busy.

use std::sync::{Arc, Mutex, PoisonError};

use super::batch::{Batch, BatchOptions, LatestValues, MOST_BATCHES_AT_ONCE};
use super::lines::Lines;
use super::lookup::Lookup;
use super::plan::RulePlan;
use super::tuning::{PIECES_PER_WORKER, WORK_PER_BATCH_AHEAD, WORK_PER_WORKER};
use super::worker::RuleWorker;
use crate::base::error::Result;
use crate::game::Rule;
use crate::generator::engine::{Method, Setup, Tuning};

pub struct RulePool {
    pub plan: Arc<RulePlan>,
    /// Never empty.
    workers: Vec<RuleWorker>,
    /// The mean of the latest run.
    work_per_job: u64,
}

impl RulePool {
    pub fn new(rule: &Arc<Rule>, tuning: &Tuning) -> Self {
        let plan = Arc::new(RulePlan::new(rule, tuning));
        Self { workers: vec![RuleWorker::new(&plan, tuning.platform)], plan, work_per_job: 0 }
    }

    /// The worker for what is not shared.
    pub fn first_worker(&mut self) -> &mut RuleWorker {
        &mut self.workers[0]
    }

    pub fn work_done(&self) -> u64 {
        self.workers.iter().map(RuleWorker::work_done).sum()
    }

    /// Opens the directions that workers have asked for. True if any is new: see [`Lines::open`].
    pub fn open_wanted_lines(&mut self, lines: &mut Lines, setup: &Setup) -> bool {
        let mut has_opened = false;
        for step in self.workers.iter_mut().filter_map(RuleWorker::take_wanted_step) {
            has_opened |=
                setup.tuning.methods.allows(Method::Lines) && lines.open(step, &setup.budget);
        }
        has_opened
    }

    /// Calls `work` with each job and its index, until it fails or returns false for a doubt.
    ///
    /// Returns the number of jobs before the first doubt. With any number of threads, that or the
    /// error is the same as with one.
    pub fn run<T: Send>(
        &mut self,
        jobs: &mut [T],
        setup: &Setup,
        work: impl Fn(&mut RuleWorker, usize, &mut T) -> Result<bool> + Sync,
    ) -> Result<usize> {
        let len = jobs.len();
        let workers = self.hire_for(len, setup);
        let work_before = self.work_done();
        let piece_len = len.div_ceil(PIECES_PER_WORKER * workers);
        let pieces = jobs.chunks_mut(piece_len).zip((0..).step_by(piece_len));
        let stops = Mutex::new(Vec::new());
        setup.budget.share_out(&mut self.workers[..workers], pieces, |worker, (piece, first)| {
            for (job, index) in piece.iter_mut().zip(first..) {
                let outcome = work(worker, index, job);
                if !matches!(outcome, Ok(true)) {
                    stops.lock().unwrap_or_else(PoisonError::into_inner).push((index, outcome));
                    return false;
                }
            }
            true
        });
        self.work_per_job = (self.work_done() - work_before) / len as u64;
        let stops = stops.into_inner().unwrap_or_else(PoisonError::into_inner);
        match stops.into_iter().min_by_key(|&(index, _)| index) {
            Some((index, outcome)) => outcome.map(|_| index),
            None => Ok(len),
        }
    }

    /// Gives `latest` the values of the first positions of `run`, which starts where `table` ends:
    /// those of one batch or a few. After a doubt there may be none. `gathered` is working space.
    pub fn run_batches(
        &mut self,
        run: Batch,
        table: &Lookup,
        setup: &Setup,
        gathered: &mut Vec<BatchOptions>,
        latest: &mut LatestValues,
    ) -> Result<()> {
        let batch_len = self.plan.batch_len;
        let worth = self.work_per_job / setup.tuning.threshold(WORK_PER_BATCH_AHEAD, 1);
        let most = setup.budget.threads.min(MOST_BATCHES_AT_ONCE).min(run.len.div_ceil(batch_len));
        gathered.resize_with(worth.clamp(1, most as u64) as usize, BatchOptions::default);
        let count = self.run(gathered, setup, |worker, index, options| {
            let (mut first, skipped) = (run.first, index * batch_len);
            first
                .coordinates_mut()
                .iter_mut()
                .rev()
                .take(1)
                .for_each(|last| *last += skipped as u64);
            let batch = Batch { first, len: batch_len.min(run.len - skipped) };
            worker.gather_batch(batch, table, setup, options)
        })?;
        latest.start(table.largest);
        gathered[..count].iter().for_each(|options| latest.append(options));
        Ok(())
    }

    /// Provides the workers that so many `jobs` are worth, and returns their number.
    fn hire_for(&mut self, jobs: usize, setup: &Setup) -> usize {
        let work = self.work_per_job.saturating_mul(jobs as u64);
        let worth = work / setup.tuning.threshold(WORK_PER_WORKER, 1);
        let count = worth.clamp(1, setup.budget.threads.min(jobs) as u64) as usize;
        while self.workers.len() < count {
            self.workers.push(RuleWorker::new(&self.plan, setup.tuning.platform));
        }
        count
    }
}
