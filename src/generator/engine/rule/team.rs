//! Workers that share out positions, once there is work enough.

use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use super::gang::GangPlan;
use super::lines::Lines;
use super::plan::KindPlan;
use super::worker::{Plans, Worker};
use crate::base::budget::Budget;
use crate::base::error::{Error, Result};
use crate::game::Rule;
use crate::game::rule::Sets;
use crate::generator::engine::Setup;
use crate::generator::vector::Platform;

/// Waking a thread takes tens of microseconds, so less work than this stays on one.
const WORTH_SHARING: Duration = Duration::from_micros(100);
/// If sharing saved no time, as when one job outweighs the rest, so many runs stay on one thread.
const RUNS_ALONE: u32 = 4;
/// Positions differ in cost, so each thread takes several pieces.
const PIECES_A_THREAD: usize = 8;

pub struct Team {
    rule: Arc<Rule>,
    plans: Arc<Plans>,
    /// Never empty.
    workers: Vec<Worker>,
    /// What each of the latest jobs took of one thread.
    job_time: Duration,
    runs_alone: u32,
}

impl Team {
    pub fn new(rule: &Arc<Rule>, platform: Platform) -> Self {
        let kinds = rule.kinds.iter().map(KindPlan::new).collect();
        let plans = Arc::new(Plans { kinds, gangs: GangPlan::new(rule), sets: Sets::default() });
        Self {
            rule: Arc::clone(rule),
            workers: vec![Worker::new(rule, &plans, platform)],
            plans,
            job_time: Duration::ZERO,
            runs_alone: 0,
        }
    }

    /// The worker for jobs that are not shared.
    pub fn leader(&mut self) -> &mut Worker {
        &mut self.workers[0]
    }

    /// The most positions in a gang, if gangs can run the rule.
    pub fn gang_len(&self) -> Option<usize> {
        self.workers[0].gang_len()
    }

    pub fn positions_on_lines(&self) -> u64 {
        self.workers.iter().map(|worker| worker.positions_on_lines).sum()
    }

    pub fn job_time(&self) -> Duration {
        self.job_time
    }

    /// Notes what so many jobs took of one thread.
    pub fn note_time(&mut self, time: Duration, jobs: usize) {
        self.job_time = time / jobs.max(1) as u32;
    }

    /// Opens the directions that workers have asked for. True if any is new: see [`Lines::open`].
    pub fn open_wanted_lines(&mut self, lines: &mut Lines, budget: &Budget) -> bool {
        let wanted = self.workers.iter_mut().filter_map(Worker::take_wanted_step);
        wanted.filter(|&step| lines.open(step, budget)).count() > 0
    }

    /// Whether so many jobs like the latest would go to several threads.
    pub fn would_share(&self, jobs: usize, setup: &Setup) -> bool {
        let worth_sharing = setup.tuning.threshold(WORTH_SHARING, Duration::ZERO);
        setup.budget.threads > 1
            && jobs > 1
            && self.job_time.saturating_mul(jobs as u32) >= worth_sharing
    }

    /// Does `work` for each job. An error is that of the first job that fails, with any number of
    /// threads.
    pub fn run<T: Send>(
        &mut self,
        jobs: &mut [T],
        setup: &Setup,
        work: impl Fn(&mut Worker, &mut T) -> Result<()> + Sync,
    ) -> Result<()> {
        let started = Instant::now();
        let time = if self.runs_alone == 0 && self.would_share(jobs.len(), setup) {
            let time = self.share(jobs, setup, work)?;
            if started.elapsed() > time {
                self.runs_alone = setup.tuning.threshold(RUNS_ALONE, 0);
            }
            time
        } else {
            self.runs_alone = self.runs_alone.saturating_sub(1);
            jobs.iter_mut().try_for_each(|job| work(self.leader(), job))?;
            started.elapsed()
        };
        self.note_time(time, jobs.len());
        Ok(())
    }

    /// Returns the time that the threads took together.
    fn share<T: Send>(
        &mut self,
        jobs: &mut [T],
        setup: &Setup,
        work: impl Fn(&mut Worker, &mut T) -> Result<()> + Sync,
    ) -> Result<Duration> {
        let threads = setup.budget.threads.min(jobs.len());
        self.workers.resize_with(threads.max(self.workers.len()), || {
            Worker::new(&self.rule, &self.plans, setup.tuning.platform)
        });
        let piece_len = jobs.len().div_ceil(PIECES_A_THREAD * threads);
        let pieces = Mutex::new(jobs.chunks_mut(piece_len).enumerate());
        let next_piece = || pieces.lock().unwrap_or_else(PoisonError::into_inner).next();
        let mut stints: Vec<_> = self.workers[..threads].iter_mut().map(Stint::new).collect();
        setup.budget.each_piece(&mut stints, 1, |_, stint| {
            let stint = &mut stint[0];
            let started = Instant::now();
            while stint.failure.is_none()
                && let Some((place, piece)) = next_piece()
            {
                let outcome = piece.iter_mut().try_for_each(|job| work(stint.worker, job));
                stint.failure = outcome.err().map(|error| (place, error));
            }
            stint.time = started.elapsed();
        });
        let time = stints.iter().map(|stint| stint.time).sum();
        let first_failure =
            stints.into_iter().filter_map(|stint| stint.failure).min_by_key(|&(place, _)| place);
        first_failure.map_or(Ok(time), |(_, error)| Err(error))
    }
}

/// One thread's part in some jobs.
struct Stint<'a> {
    worker: &'a mut Worker,
    time: Duration,
    /// With the place of its piece.
    failure: Option<(usize, Error)>,
}

impl<'a> Stint<'a> {
    fn new(worker: &'a mut Worker) -> Self {
        Self { worker, time: Duration::ZERO, failure: None }
    }
}
