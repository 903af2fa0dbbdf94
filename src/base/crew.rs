//! Jobs that run side by side, and take over the threads of those that have ended.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// The threads and the memory of all the jobs.
#[derive(Debug)]
pub struct Crew {
    threads: usize,
    pub memory: u64,
    working: AtomicUsize,
}

impl Crew {
    pub fn new(threads: usize, memory: u64) -> Arc<Self> {
        Arc::new(Self { threads, memory, working: AtomicUsize::new(1) })
    }

    pub fn start(&self, workers: usize) {
        self.working.store(workers, Ordering::Relaxed);
    }

    /// A worker has found nothing more to do.
    pub fn leave(&self) {
        self.working.fetch_sub(1, Ordering::Relaxed);
    }

    pub fn working(&self) -> usize {
        self.working.load(Ordering::Relaxed).max(1)
    }

    /// The place of a job that starts now, and keeps to its first share for this long.
    pub fn seat_after(self: &Arc<Self>, time: Duration) -> Seat {
        Seat { crew: Arc::clone(self), grows_from: Instant::now() + time }
    }
}

#[derive(Clone, Debug)]
pub struct Seat {
    crew: Arc<Crew>,
    grows_from: Instant,
}

impl Seat {
    /// The threads and the memory that are now this job's due, if that is more than these
    /// `threads`.
    pub fn share_above(&self, threads: usize) -> Option<(usize, u64)> {
        let working = self.crew.working();
        let due = self.crew.threads / working;
        (due > threads && Instant::now() >= self.grows_from)
            .then(|| (due, self.crew.memory / working as u64))
    }
}
