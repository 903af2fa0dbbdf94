//! Workers that run side by side, and take over the threads and memory of those that have left.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

/// The threads and the memory of all the workers.
#[derive(Debug)]
pub struct Shares {
    threads: usize,
    memory: u64,
    /// Those that no thread has taken up yet. While there is one, a worker that entered rayon might
    /// steal it, and leave its own work for as long as that runs.
    unstarted: AtomicUsize,
    working: AtomicUsize,
}

impl Shares {
    pub fn new(threads: usize, memory: u64, workers: usize) -> Arc<Self> {
        Arc::new(Self { threads, memory, unstarted: workers.into(), working: workers.into() })
    }

    /// A worker begins.
    pub fn join(self: &Arc<Self>) -> Share {
        self.unstarted.fetch_sub(1, Ordering::Relaxed);
        Share(Arc::new(Claim(Arc::clone(self))))
    }

    /// A worker has found nothing more to do.
    pub fn leave(&self) {
        self.working.fetch_sub(1, Ordering::Relaxed);
    }
}

/// One worker's part of the [`Shares`]. This `Arc` is the worker's own, so that cloning it touches
/// no count that other workers do.
#[derive(Clone, Debug)]
pub struct Share(Arc<Claim>);

#[derive(Debug)]
struct Claim(Arc<Shares>);

impl Share {
    /// The threads and the memory that this worker may use by now, once all have begun.
    pub fn due(&self) -> Option<(usize, u64)> {
        let Shares { threads, memory, unstarted, working } = &*self.0.0;
        let working = working.load(Ordering::Relaxed).max(1);
        let due = (threads.div_ceil(working), memory / working as u64);
        (unstarted.load(Ordering::Relaxed) == 0).then_some(due)
    }
}
