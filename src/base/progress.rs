//! How far work has come, for another thread to show.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

/// Counters that work keeps up to date. Give a clone to [`Options`](crate::Options), and read it
/// from any thread. A [`Forecast`](crate::Forecast) adds the rate and the time left.
#[derive(Clone, Debug, Default)]
pub struct Progress(Arc<Counters>);

#[derive(Debug, Default)]
struct Counters {
    done: AtomicU64,
    /// 0 if it is not known.
    total: AtomicU64,
    details: Mutex<Details>,
    saved: Mutex<Option<SavedWork>>,
}

/// What work has put on disk so far.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct SavedWork {
    /// Such as `t.grundy holds heaps 0 to 999`.
    pub description: String,
    /// Whether the same request goes on from there.
    pub can_be_resumed: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Details {
    pub rare_heaps: Option<u64>,
    pub max_value: Option<u64>,
    /// The end of the work's time limit.
    pub due: Option<Instant>,
    /// Whether the counters are of games, and not of heaps.
    pub counts_games: bool,
}

impl Progress {
    /// The heap that the work has come to, or in a sweep the number of games done.
    pub fn done(&self) -> u64 {
        self.0.done.load(Ordering::Relaxed)
    }

    /// What [`Self::done`] comes to at most, if that is known.
    pub fn total(&self) -> Option<u64> {
        Some(self.0.total.load(Ordering::Relaxed)).filter(|&total| total > 0)
    }

    /// What the work has saved. It tells what is left after an error, or after cancelling.
    pub fn saved(&self) -> Option<SavedWork> {
        self.0.saved.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub(crate) fn set_saved(&self, saved: SavedWork) {
        *self.0.saved.lock().unwrap_or_else(PoisonError::into_inner) = Some(saved);
    }

    pub(crate) fn set_done(&self, done: u64) {
        self.0.done.store(done, Ordering::Relaxed);
    }

    /// Starts on new work, which takes none of the details of the last.
    pub(crate) fn set_total(&self, total: u64) {
        self.0.total.store(total, Ordering::Relaxed);
        *self.lock() = Details::default();
    }

    pub(crate) fn details(&self) -> Details {
        *self.lock()
    }

    pub(crate) fn update(&self, change: impl FnOnce(&mut Details)) {
        change(&mut self.lock());
    }

    fn lock(&self) -> MutexGuard<'_, Details> {
        self.0.details.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
