//! Hands out jobs of very unequal cost to workers, each job once and about in order.
//!
//! A worker claims more jobs at a time while they are quick, and hands back the rest of a claim
//! that turns out slow. One that finds nothing open takes over half of another's claim, so it
//! runs out of jobs only when every job has been started.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};

/// The work that a claim should be: much beside a lock, and little beside a slow game.
const HEAPS_PER_CLAIM: u64 = 1 << 15;
const MOST_CLAIMED_JOBS: u64 = 256;

pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// The jobs that a worker has claimed and not yet started, in a cache line of their own.
#[derive(Default)]
#[repr(align(128))]
struct Claimed(Mutex<Range<u64>>);

pub struct Schedule {
    /// Jobs that nobody has claimed, the earliest last. Claims change hands only under this lock.
    open: Mutex<Vec<Range<u64>>>,
    claims: Vec<Claimed>,
}

impl Schedule {
    pub fn new(jobs: Range<u64>, workers: usize) -> Self {
        let mut open = Vec::new();
        reopen(&mut open, jobs);
        Self { open: Mutex::new(open), claims: (0..workers).map(|_| Claimed::default()).collect() }
    }

    /// If the worker stops early, the rest of its jobs are left to the others, or to a later call.
    pub fn jobs_of(&self, worker: usize) -> Jobs<'_> {
        Jobs { schedule: self, claim: &self.claims[worker].0, started: 0, heaps_before: 0 }
    }

    /// Swaps what is left of `claim` for at most this many jobs, and takes the first.
    fn claim(&self, claim: &Mutex<Range<u64>>, most: u64) -> Option<u64> {
        let mut open = lock(&self.open);
        reopen(&mut open, std::mem::take(&mut *lock(claim)));
        let jobs = open.pop().or_else(|| self.take_over())?;
        let end = jobs.end.min(jobs.start + most);
        reopen(&mut open, end..jobs.end);
        *lock(claim) = jobs.start + 1..end;
        Some(jobs.start)
    }

    fn take_over(&self) -> Option<Range<u64>> {
        self.claims.iter().find_map(|Claimed(claim)| {
            let mut claim = lock(claim);
            let later_half = claim.start.midpoint(claim.end)..claim.end;
            claim.end = later_half.start;
            (!later_half.is_empty()).then_some(later_half)
        })
    }
}

/// The jobs of one worker.
pub struct Jobs<'a> {
    schedule: &'a Schedule,
    claim: &'a Mutex<Range<u64>>,
    /// Of the jobs in this claim.
    started: u64,
    /// What the worker had searched when it made the claim.
    heaps_before: u64,
}

impl Jobs<'_> {
    /// The next job of a worker that has searched this many `heaps` in all.
    pub fn next_after(&mut self, heaps: u64) -> Option<u64> {
        let is_quick = heaps - self.heaps_before < HEAPS_PER_CLAIM;
        if is_quick && let Some(job) = lock(self.claim).next() {
            self.started += 1;
            return Some(job);
        }
        let most = if is_quick { 2 * self.started } else { self.started };
        (self.started, self.heaps_before) = (1, heaps);
        self.schedule.claim(self.claim, most.clamp(1, MOST_CLAIMED_JOBS))
    }
}

fn reopen(open: &mut Vec<Range<u64>>, jobs: Range<u64>) {
    if !jobs.is_empty() {
        open.insert(open.partition_point(|other| other.start > jobs.start), jobs);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_worker_in_a_slow_job_holds_no_other_job_back() {
        for slow in [0, 1, 70, 300, 998, 999] {
            let schedule = Schedule::new(0..1000, 2);
            let [mut slow_worker, mut other] = [0, 1].map(|worker| schedule.jobs_of(worker));
            let mut done: Vec<u64> = (0..=slow).map_while(|_| slow_worker.next_after(0)).collect();
            done.extend((0..).map_while(|jobs| other.next_after(1000 * jobs)));
            assert_eq!(slow_worker.next_after(1 << 30), None);
            done.sort_unstable();
            assert!(done.into_iter().eq(0..1000));
        }
    }
}
