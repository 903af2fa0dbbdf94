//! Stage 1 ahead of stage 2, on other threads.
//!
//! A guesser that divides its work among threads guesses the next block while this one is checked.
//!
//! A guesser that is one sequential chain bounds the whole run, so it is left to guess a whole step
//! in the background, also while the driver uses the values. Whoever takes the lock first does that
//! work, so a busy pool only means that the caller does it. It never enters rayon, so a thread that
//! waits for the lock waits for one that is running, and cannot deadlock.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::guesser::Guesser;
use crate::base::values::{Slice, Values};
use crate::generator::engine::Setup;

pub struct Lookahead {
    request: Arc<Mutex<Request>>,
    is_sequential: bool,
    /// Candidates, of which those from `next` on have not been handed out.
    guesses: Values,
    next: usize,
}

/// The candidates that come after those in hand.
struct Request {
    guesser: Guesser,
    wanted: usize,
    guesses: Values,
}

impl Request {
    fn fill(&mut self, setup: &Setup) {
        while self.guesses.len() < self.wanted {
            let count = self.guesser.block_len().min(self.wanted - self.guesses.len());
            self.guesser.guess(setup, count, &mut self.guesses);
        }
    }
}

fn lock(request: &Mutex<Request>) -> MutexGuard<'_, Request> {
    request.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Lookahead {
    pub fn new(guesser: Guesser) -> Self {
        let is_sequential = guesser.is_sequential();
        let request = Request { guesser, wanted: 0, guesses: Values::default() };
        Self {
            request: Arc::new(Mutex::new(request)),
            is_sequential,
            guesses: Values::default(),
            next: 0,
        }
    }

    /// Gives `check` the next candidates, at least one and at most `count`. Meanwhile it may guess
    /// a block or a step of later ones.
    pub fn check_next<R: Send>(
        &mut self,
        setup: &Setup,
        count: usize,
        [block_len, step_len]: [usize; 2],
        check: impl FnOnce(Slice) -> R + Send,
    ) -> R {
        let has_threads = setup.budget.threads > 1;
        if self.next == self.guesses.len() {
            self.collect(setup, count);
            if has_threads && self.is_sequential {
                self.guess_in_background(setup, step_len);
            }
        }
        let candidates = self.guesses.as_slice().skip(self.next).take(count as u64);
        self.next += candidates.len();
        if !has_threads || self.is_sequential {
            return check(candidates);
        }
        let guess_ahead = || {
            let mut request = lock(&self.request);
            request.wanted = request.wanted.max(block_len);
            request.fill(setup);
        };
        setup.budget.join(|| check(candidates), guess_ahead).0
    }

    /// Takes what was requested, or else guesses `count` candidates now.
    fn collect(&mut self, setup: &Setup, count: usize) {
        let mut request = lock(&self.request);
        if request.wanted == 0 {
            request.wanted = count;
        }
        request.fill(setup);
        std::mem::swap(&mut self.guesses, &mut request.guesses);
        self.next = 0;
        request.guesses.truncate(0);
        request.wanted = 0;
    }

    fn guess_in_background(&self, setup: &Setup, count: usize) {
        lock(&self.request).wanted = count;
        // If the pipeline has stopped before a thread is free, there is nothing left to do.
        let request = Arc::downgrade(&self.request);
        let setup = setup.clone();
        rayon::spawn(move || {
            if let Some(request) = request.upgrade() {
                lock(&request).fill(&setup);
            }
        });
    }
}
