//! Stage 1 ahead of stage 2, on other threads.
//!
//! A guesser that divides its work among threads guesses the next chunk while this one is checked.
//!
//! A guesser that is one sequential chain bounds the whole run, so it is left to guess a batch in
//! the background, also while the driver uses the values. Whoever takes the lock first does that
//! work, so a busy pool only means that the caller does it. It never enters rayon, so a thread that
//! waits for the lock waits for one that is running, and cannot deadlock.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::guesser::Guesser;
use crate::base::values::{Slice, Values};
use crate::generator::engine::Setup;

pub struct Lookahead {
    order: Arc<Mutex<Order>>,
    is_sequential: bool,
    /// Candidates, of which those from `next` on have not been handed out.
    guesses: Values,
    next: usize,
}

/// The candidates that come after those in hand.
struct Order {
    guesser: Guesser,
    wanted: usize,
    guesses: Values,
}

impl Order {
    fn fill(&mut self, setup: &Setup) {
        while self.guesses.len() < self.wanted {
            let count = self.guesser.chunk_len().min(self.wanted - self.guesses.len());
            self.guesser.guess(setup, count, &mut self.guesses);
        }
    }
}

fn lock(order: &Mutex<Order>) -> MutexGuard<'_, Order> {
    order.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Lookahead {
    pub fn new(guesser: Guesser) -> Self {
        let is_sequential = guesser.is_sequential();
        let order = Order { guesser, wanted: 0, guesses: Values::default() };
        Self {
            order: Arc::new(Mutex::new(order)),
            is_sequential,
            guesses: Values::default(),
            next: 0,
        }
    }

    /// Gives `check` the next candidates, at least one and at most `count`. Meanwhile it may guess
    /// a `chunk` or a `batch` of later ones.
    pub fn check_next<R: Send>(
        &mut self,
        setup: &Setup,
        count: usize,
        [chunk, batch]: [usize; 2],
        check: impl FnOnce(Slice) -> R + Send,
    ) -> R {
        let has_threads = setup.budget.threads > 1;
        if self.next == self.guesses.len() {
            self.collect(setup, count);
            if has_threads && self.is_sequential {
                self.guess_in_background(setup, batch);
            }
        }
        let candidates = self.guesses.as_slice().skip(self.next).take(count as u64);
        self.next += candidates.len();
        if !has_threads || self.is_sequential {
            return check(candidates);
        }
        let guess_ahead = || {
            let mut order = lock(&self.order);
            order.wanted = order.wanted.max(chunk);
            order.fill(setup);
        };
        setup.budget.join(|| check(candidates), guess_ahead).0
    }

    /// Takes what was ordered, or else guesses `count` candidates now.
    fn collect(&mut self, setup: &Setup, count: usize) {
        let mut order = lock(&self.order);
        if order.wanted == 0 {
            order.wanted = count;
        }
        order.fill(setup);
        std::mem::swap(&mut self.guesses, &mut order.guesses);
        self.next = 0;
        order.guesses.truncate(0);
        order.wanted = 0;
    }

    fn guess_in_background(&self, setup: &Setup, count: usize) {
        lock(&self.order).wanted = count;
        // If the pipeline has stopped before a thread is free, there is nothing left to do.
        let order = Arc::downgrade(&self.order);
        let setup = setup.clone();
        rayon::spawn(move || {
            order.upgrade().into_iter().for_each(|order| lock(&order).fill(&setup))
        });
    }
}
