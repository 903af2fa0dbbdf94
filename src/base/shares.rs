//! Workers that run side by side, and take over the threads and memory of those that have left.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::{Duration, Instant};

/// The threads and the memory of all the workers.
#[derive(Debug)]
pub struct Shares {
    threads: usize,
    memory: u64,
    working: AtomicUsize,
}

impl Shares {
    pub fn new(threads: usize, memory: u64, workers: usize) -> Arc<Self> {
        Arc::new(Self { threads, memory, working: AtomicUsize::new(workers) })
    }

    /// A worker has found nothing more to do.
    pub fn leave(&self) {
        self.working.fetch_sub(1, Ordering::Relaxed);
    }
}

/// One worker's claim on the [`Shares`].
#[derive(Clone, Debug)]
pub struct Share {
    /// The outer `Arc` is the worker's own, so that cloning touches no count that others do.
    all: Arc<Arc<Shares>>,
    grows_from: Instant,
}

impl Share {
    pub fn of(all: &Arc<Shares>) -> Self {
        Self { all: Arc::new(Arc::clone(all)), grows_from: Instant::now() }
    }

    /// For work that starts now, and keeps to what it has for this long.
    pub fn growing_after(&self, time: Duration) -> Self {
        Self { grows_from: Instant::now() + time, ..self.clone() }
    }

    /// The threads and the memory that are now this worker's due, if that is more than these
    /// `threads`.
    pub fn due_above(&self, threads: usize) -> Option<(usize, u64)> {
        let working = self.all.working.load(Ordering::Relaxed).max(1);
        let due = self.all.threads / working;
        (due > threads && Instant::now() >= self.grows_from)
            .then(|| (due, self.all.memory / working as u64))
    }
}
