//! Jobs of very unequal cost on a few workers, with the results in order.
//!
//! A worker claims more jobs at a time while they are quick, and hands back the rest of a claim
//! that turns out slow. One that finds nothing open takes over half of another's claim, so it
//! leaves only when every job has been started. Results wait for the earlier ones, so the jobs go
//! in [`rounds`] that bound how many can.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use crate::base::crew::Crew;
use crate::base::error::{Error, Result};

/// How long a claim should take: long beside a lock and a write, and short beside a slow job.
const CLAIM_TIME: Duration = Duration::from_millis(2);
const LARGEST_CLAIM: u64 = 256;
/// The memory set aside for each result that may have to wait.
const BYTES_A_RESULT: u64 = 8 << 10;

type Emit<'a, T> = &'a mut (dyn FnMut(Vec<T>) -> Result<()> + Send);
/// The jobs that a worker has claimed and not yet started.
type Claim = Mutex<Range<u64>>;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

struct Board<'a, T> {
    /// Jobs that nobody has claimed, the earliest last.
    open: Vec<Range<u64>>,
    claims: &'a [Claim],
    finished: BTreeMap<u64, Vec<T>>,
    next_due: u64,
    emit: Emit<'a, T>,
    failure: Option<Error>,
}

impl<T> Board<'_, T> {
    /// Gives a worker at most this many jobs. It must start the first, which is returned.
    fn claim(&mut self, worker: usize, most: u64) -> Option<u64> {
        let jobs =
            self.open.pop().or_else(|| self.take_over()).filter(|_| self.failure.is_none())?;
        let end = jobs.end.min(jobs.start + most);
        self.reopen(end..jobs.end);
        *lock(&self.claims[worker]) = jobs.start + 1..end;
        Some(jobs.start)
    }

    fn take_over(&self) -> Option<Range<u64>> {
        self.claims.iter().find_map(|claim| {
            let mut claim = lock(claim);
            let later_half = claim.start.midpoint(claim.end)..claim.end;
            claim.end = later_half.start;
            (!later_half.is_empty()).then_some(later_half)
        })
    }

    fn reopen(&mut self, jobs: Range<u64>) {
        if !jobs.is_empty() {
            self.open.insert(self.open.partition_point(|other| other.start > jobs.start), jobs);
        }
    }

    fn finish(&mut self, first: u64, results: Vec<T>) -> Result<()> {
        self.finished.insert(first, results);
        while let Some(due) = self.finished.remove(&self.next_due) {
            let count = due.len() as u64;
            (self.emit)(due)?;
            self.next_due += count;
        }
        Ok(())
    }
}

/// The parts of `jobs` whose results fit in `memory`.
pub fn rounds(jobs: Range<u64>, memory: u64) -> impl Iterator<Item = Range<u64>> {
    let len = (memory / BYTES_A_RESULT).max(LARGEST_CLAIM);
    jobs.clone().step_by(len as usize).map(move |first| first..jobs.end.min(first + len))
}

pub fn in_order<T: Send>(
    jobs: Range<u64>,
    workers: usize,
    crew: &Crew,
    work: &(dyn Fn(u64) -> Result<T> + Sync),
    emit: Emit<T>,
) -> Result<()> {
    let claims: Vec<Claim> = (0..workers).map(|_| Claim::default()).collect();
    let mut board = Board {
        open: Vec::new(),
        claims: &claims,
        finished: BTreeMap::new(),
        next_due: jobs.start,
        emit,
        failure: None,
    };
    board.reopen(jobs);
    let board = Mutex::new(board);
    let run = |worker: usize| {
        let mut size = 1;
        loop {
            let Some(first) = lock(&board).claim(worker, size) else { return crew.leave() };
            let start = Instant::now();
            let mut results = Vec::new();
            let mut outcome = work(first).map(|result| results.push(result));
            while outcome.is_ok() && start.elapsed() < CLAIM_TIME {
                let Some(job) = lock(&claims[worker]).next() else { break };
                outcome = work(job).map(|result| results.push(result));
            }
            size = if start.elapsed() < CLAIM_TIME {
                LARGEST_CLAIM.min(2 * size)
            } else {
                results.len() as u64
            }
            .max(1);
            let mut board = lock(&board);
            board.reopen(std::mem::take(&mut *lock(&claims[worker])));
            if let Err(error) = board.finish(first, results).and(outcome) {
                board.failure.get_or_insert(error);
            }
        }
    };
    crew.start(workers);
    rayon::in_place_scope(|scope| {
        (1..workers).for_each(|worker| scope.spawn(move |_| run(worker)));
        run(0);
    });
    lock(&board).failure.take().map_or(Ok(()), Err)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering};

    use super::*;

    /// Whichever job is the slow one, it lasts until the other worker has done all the rest and has
    /// left.
    #[test]
    fn a_slow_job_holds_no_other_back() {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap();
        for slow in [0, 1, 70, 300, 998, 999] {
            let crew = Crew::new(2, 0);
            let done = AtomicU64::new(0);
            let work = |job| {
                while job == slow && crew.working() > 1 {
                    std::thread::yield_now();
                }
                let done_before = done.fetch_add(1, Ordering::SeqCst);
                Ok((job, done_before))
            };
            let mut results = Vec::new();
            let mut keep = |some| {
                results.extend::<Vec<_>>(some);
                Ok(())
            };
            pool.install(|| in_order(0..1000, 2, &crew, &work, &mut keep)).unwrap();
            assert!(results.iter().map(|&(job, _)| job).eq(0..1000));
            assert_eq!(results[slow as usize].1, 999);
        }
    }
}
