//! What an engine may use: instructions, threads and memory.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::kernel::Platform;
use crate::error::{Error, Result};

/// First and latest values held until a witness lies deeper. Most games never need more, and
/// this much stays in the last-level cache.
const USUAL_WINDOW: u64 = 1 << 20;

#[derive(Clone, Debug)]
pub struct Config {
    pub platform: Platform,
    /// Use the reference engine.
    pub by_definition: bool,
    /// With one thread nothing enters rayon, so a caller on a pool never steals another job.
    pub threads: usize,
    pub memory: u64,
    pub least_window: u64,
    pub cancelled: Arc<AtomicBool>,
}

impl Config {
    pub fn new(platform: Platform, threads: usize, memory: u64) -> Self {
        let least_window = (memory / 64).clamp(1 << 12, USUAL_WINDOW);
        Self { platform, by_definition: false, threads, memory, least_window, cancelled: Arc::default() }
    }

    /// The part of one of `jobs` that run side by side.
    pub fn share(&self, jobs: usize) -> Self {
        let Self { threads, memory, least_window, .. } =
            Self::new(self.platform, (self.threads / jobs).max(1), self.memory / jobs as u64);
        Self { threads, memory, least_window, ..self.clone() }
    }

    pub fn check_cancelled(&self) -> Result<()> {
        if self.cancelled.load(Ordering::Relaxed) { Err(Error::Interrupted) } else { Ok(()) }
    }

    /// Refuses working space beyond a quarter of the memory. The rest is the history's.
    pub fn check_scratch(&self, bytes: u64, purpose: &str) -> Result<()> {
        if bytes <= self.memory / 4 {
            return Ok(());
        }
        Err(Error::Memory { purpose: purpose.into(), needed: bytes.saturating_mul(4), allowed: self.memory })
    }

    pub fn join<A: Send, B: Send>(&self, a: impl FnOnce() -> A + Send, b: impl FnOnce() -> B + Send) -> (A, B) {
        if self.threads > 1 { rayon::join(a, b) } else { (a(), b()) }
    }

    /// Calls `work` with each piece of `items` and the index of the piece's first item.
    pub fn each_piece<T: Send>(&self, items: &mut [T], piece_len: usize, work: impl Fn(usize, &mut [T]) + Sync) {
        let work = |(index, piece): (usize, &mut [T])| work(index * piece_len, piece);
        if self.threads > 1 && items.len() > piece_len {
            items.par_chunks_mut(piece_len).enumerate().with_max_len(1).for_each(work);
        } else {
            items.chunks_mut(piece_len).enumerate().for_each(work);
        }
    }
}
