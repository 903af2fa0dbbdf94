//! Hands out jobs of very unequal cost to workers, each job once and about in order.
//!
//! A worker claims more jobs at a time while they are quick, and hands back the rest of a claim
//! that turns out slow. One that finds nothing open takes over half of another's claim, so it
//! runs out of jobs only when every job has been started.

use std::ops::Range;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long a claim should take: long beside a lock, and short beside a slow job.
const CLAIM_TIME: Duration = Duration::from_millis(2);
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

    /// The jobs of one worker, which does each before it asks for the next. If it stops early, the
    /// rest are left to the others, or to a later call.
    pub fn jobs_of(&self, worker: usize) -> impl Iterator<Item = u64> + '_ {
        let claim = &self.claims[worker].0;
        let mut claimed_at = Instant::now();
        let mut started = 0;
        std::iter::from_fn(move || {
            let is_quick = claimed_at.elapsed() < CLAIM_TIME;
            if is_quick && let Some(job) = lock(claim).next() {
                started += 1;
                return Some(job);
            }
            let most = if is_quick { 2 * started } else { started / 2 };
            let first = self.claim(claim, most.clamp(1, MOST_CLAIMED_JOBS));
            (claimed_at, started) = (Instant::now(), 1);
            first
        })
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
            let mut done: Vec<u64> = schedule.jobs_of(0).take(slow + 1).collect();
            done.extend(schedule.jobs_of(1));
            assert_eq!(schedule.jobs_of(0).next(), None);
            done.sort_unstable();
            assert!(done.into_iter().eq(0..1000));
        }
    }
}
