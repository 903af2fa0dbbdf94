//! What a piece of work may use: threads, memory and time, until it is cancelled.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use rayon::Scope;

use super::cancel::Cancel;
use super::deadline::Deadline;
use super::error::{Error, Result};
use super::progress::{Details, Progress, SavedWork};
use super::shares::Share;

/// Working space may take one part in this many of the memory. The rest is for the values.
const SCRATCH_SHARE: u64 = 4;

/// Halving the work, as rayon's iterators do, takes four hand-overs to reach 16 workers, and short
/// tasks are over by then. Chosen on 16 and 64 simulated cores.
const WORKERS_STARTED_BY_EACH: usize = 8;

#[derive(Clone, Debug)]
pub struct Budget {
    /// With one thread nothing enters rayon, so a caller on a pool never steals another job.
    pub threads: usize,
    /// Bytes of private memory.
    pub memory: u64,
    pub cancel: Cancel,
    pub deadline: Option<Deadline>,
    pub progress: Option<Progress>,
    /// Of one of several jobs, whose share grows as the others end.
    pub share: Option<Share>,
    /// The number of heaps that the work means to reach, for an engine that plans ahead.
    pub goal: u64,
}

impl Budget {
    pub fn new(threads: usize, memory: u64) -> Self {
        Self {
            threads,
            memory,
            cancel: Cancel::default(),
            deadline: None,
            progress: None,
            share: None,
            goal: u64::MAX,
        }
    }

    /// The part of one of `jobs` that run side by side.
    pub fn share(&self, jobs: usize) -> Self {
        Self {
            threads: (self.threads / jobs).max(1),
            memory: self.memory / jobs as u64,
            ..self.clone()
        }
    }

    /// Takes its part of what other jobs have left idle. No engine may be in the middle of a step.
    pub fn take_up_slack(&mut self) {
        if let Some(due) = self.share.as_ref().and_then(Share::due) {
            (self.threads, self.memory) = due;
        }
    }

    /// Stops work that was cancelled, or has reached its deadline's cut-off.
    pub fn check_stop(&self) -> Result<()> {
        self.cancel.check()?;
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline.cut_off => Err(Error::OutOfTime),
            _ => Ok(()),
        }
    }

    /// The same, but work is cut off as soon as it is due. Work that is overdue already keeps its
    /// grace.
    pub fn without_grace(&self) -> Self {
        let strict = |deadline: Deadline| match Instant::now() < deadline.due {
            true => Deadline { cut_off: deadline.due, ..deadline },
            false => deadline,
        };
        Self { deadline: self.deadline.map(strict), ..self.clone() }
    }

    /// The time until the work is due.
    pub fn time_left(&self) -> Duration {
        self.deadline.map_or(Duration::MAX, |deadline| {
            deadline.due.saturating_duration_since(Instant::now())
        })
    }

    /// Says how far the work is to go.
    pub fn announce(&self, total: u64) {
        self.progress.iter().for_each(|progress| progress.set_total(total));
    }

    /// Says more of the work, if anyone is watching.
    pub fn describe(&self, change: impl FnOnce(&mut Details)) {
        if let Some(progress) = &self.progress {
            progress.update(change);
        }
    }

    /// Says what is on disk, and whether the same request goes on from it.
    pub fn note_saved(&self, description: String, can_be_resumed: bool) {
        if let Some(progress) = &self.progress {
            progress.set_saved(SavedWork { description, can_be_resumed });
        }
    }

    /// Says how far the work has come, and stops it if it was cancelled.
    pub fn report(&self, done: u64) -> Result<()> {
        self.progress.iter().for_each(|progress| progress.set_done(done));
        self.check_stop()
    }

    /// The bytes of working space that there is room for.
    pub fn scratch(&self) -> u64 {
        self.memory / SCRATCH_SHARE
    }

    /// Whether there is room for this much working space.
    pub fn has_scratch(&self, bytes: u64) -> bool {
        bytes <= self.scratch()
    }

    /// Refuses working space for which there is no room.
    pub fn check_scratch(&self, bytes: u64, purpose: &str) -> Result<()> {
        if self.has_scratch(bytes) {
            return Ok(());
        }
        let needed = bytes.saturating_mul(SCRATCH_SHARE);
        Err(Error::Memory { purpose: purpose.into(), needed, allowed: self.memory })
    }

    /// Makes room for `more` items in a list that doubles as it grows, as working space.
    pub fn make_room<T>(&self, list: &mut Vec<T>, more: usize, purpose: &str) -> Result<()> {
        let bytes = (list.len() as u64)
            .saturating_add(more as u64)
            .saturating_mul(2 * size_of::<T>() as u64);
        self.check_scratch(bytes, purpose)?;
        list.try_reserve(more).map_err(|_| self.refused_by_system(purpose))
    }

    /// The error for working space that is within the budget, and that the system did not give.
    pub fn refused_by_system(&self, purpose: &str) -> Error {
        Error::Memory { purpose: purpose.into(), needed: self.memory, allowed: self.memory }
    }

    pub fn join<A: Send, B: Send>(
        &self,
        a: impl FnOnce() -> A + Send,
        b: impl FnOnce() -> B + Send,
    ) -> (A, B) {
        if self.threads > 1 { rayon::join(a, b) } else { (a(), b()) }
    }

    /// Calls `work` with each piece of `items` and the index of the piece's first item.
    pub fn each_piece<T: Send>(
        &self,
        items: &mut [T],
        piece_len: usize,
        work: impl Fn(usize, &mut [T]) + Sync,
    ) {
        let workers = items.len().div_ceil(piece_len).min(self.threads);
        let pieces = items.chunks_mut(piece_len).enumerate();
        self.share_out(&mut vec![(); workers], pieces, |(), (index, piece)| {
            work(index * piece_len, piece);
            true
        });
    }

    /// Has the `workers` take the `tasks` side by side, so each meets its own in order. A task
    /// starts only after all before it have. A worker stops once `work` returns false.
    pub fn share_out<W: Send, T>(
        &self,
        workers: &mut [W],
        tasks: impl Iterator<Item = T> + Send,
        work: impl Fn(&mut W, T) -> bool + Sync,
    ) {
        let tasks = Mutex::new(tasks);
        let next_task = || tasks.lock().expect("nothing panics under this lock").next();
        let run = |worker: &mut W| _ = std::iter::from_fn(next_task).all(|task| work(worker, task));
        if self.threads > 1 && workers.len() > 1 {
            rayon::in_place_scope(|scope| fan_out(scope, workers, &run));
        } else {
            workers.iter_mut().for_each(run);
        }
    }
}

/// Runs the first worker here, and has others start the rest.
fn fan_out<'a, W: Send>(scope: &Scope<'a>, workers: &'a mut [W], run: &'a (dyn Fn(&mut W) + Sync)) {
    let Some((first, rest)) = workers.split_first_mut() else { return };
    for branch in rest.chunks_mut(rest.len().div_ceil(WORKERS_STARTED_BY_EACH).max(1)) {
        scope.spawn(move |scope| fan_out(scope, branch, run));
    }
    run(first);
}
