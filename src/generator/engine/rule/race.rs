//! The engine for a rule on heaps. It can take them in several orders, and keeps to the one that is
//! fastest.
//!
//! Which that is depends on the rule, the heap, the size of the values and the machine. So the
//! orders are timed: now and then a challenger takes the next heaps, and it stays if it was faster.
//! All give the same values.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::gang::{GangsOfHeaps, MOST_GANGS};
use super::heaps::{Heaps, STEP_TIME};
use crate::base::error::Result;
use crate::game::Rule;
use crate::generator::engine::{Engine, History, Setup, Step};
use crate::generator::vector::Platform;

const TRIAL_TIME: Duration = Duration::from_micros(700);
/// After a trial that was lost, the leader runs for this many times as long.
const RESPITE: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Order {
    OneByOne,
    OneByOneOnThreads,
    InGangs,
    InGangsOnThreads,
}

const ORDERS: [Order; 4] =
    [Order::OneByOne, Order::OneByOneOnThreads, Order::InGangs, Order::InGangsOnThreads];

pub struct Race {
    heaps: Heaps,
    gangs: Option<GangsOfHeaps>,
    leader: Order,
    /// The leader's latest seconds for a heap.
    pace: f64,
    /// The time for which the leader has run, and the time at which each order may next challenge
    /// it.
    clock: Duration,
    challenges: [Duration; ORDERS.len()],
}

impl Race {
    pub fn new(rule: &Arc<Rule>, platform: Platform) -> Self {
        let gangs = GangsOfHeaps::new(rule, platform);
        let leader = if gangs.is_some() { Order::InGangs } else { Order::OneByOne };
        let challenges = [TRIAL_TIME; ORDERS.len()];
        Self {
            heaps: Heaps::new(rule, platform),
            gangs,
            leader,
            pace: 0.0,
            clock: Duration::ZERO,
            challenges,
        }
    }

    fn can_run(&self, order: Order, setup: &Setup) -> bool {
        match order {
            Order::OneByOne => true,
            Order::OneByOneOnThreads => setup.budget.threads > 1,
            Order::InGangs => self.gangs.is_some(),
            Order::InGangsOnThreads => self.gangs.is_some() && setup.budget.threads > 1,
        }
    }

    /// The order that is next to challenge the leader, and when.
    fn next_challenge(&self, setup: &Setup) -> Option<(Order, Duration)> {
        let is_rival =
            |&(order, _): &(Order, Duration)| order != self.leader && self.can_run(order, setup);
        ORDERS.into_iter().zip(self.challenges).filter(is_rival).min_by_key(|&(_, due)| due)
    }

    /// Appends values for about so much `time`. Returns the time taken, and that for a heap, which
    /// is infinite if the order came to a heap that it has doubts about.
    fn run(
        &mut self,
        order: Order,
        time: Duration,
        course: &mut Course,
    ) -> Result<(Duration, f64)> {
        let Course { history, setup, until } = course;
        let on_threads = matches!(order, Order::OneByOneOnThreads | Order::InGangsOnThreads);
        let mut gangs = self
            .gangs
            .as_mut()
            .filter(|_| matches!(order, Order::InGangs | Order::InGangsOnThreads));
        let gangs_at_once = if on_threads { setup.budget.threads.min(MOST_GANGS) } else { 1 };
        // What the other orders have appended must not count against this one.
        match &mut gangs {
            Some(gangs) => gangs.catch_up(history),
            None => self.heaps.catch_up(history, setup)?,
        }
        let first = history.len();
        let started = Instant::now();
        loop {
            let is_certain = match &mut gangs {
                Some(gangs) => gangs.add(gangs_at_once, history, setup, *until)?,
                None => self.heaps.add_block(on_threads, history, setup, *until).map(|()| true)?,
            };
            let taken = started.elapsed();
            if !is_certain {
                return Ok((taken, f64::INFINITY));
            }
            if taken >= time || history.len() >= *until {
                return Ok((taken, taken.as_secs_f64() / (history.len() - first) as f64));
            }
        }
    }

    fn lead(&mut self, time: Duration, course: &mut Course) -> Result<()> {
        let (taken, pace) = self.run(self.leader, time, course)?;
        self.clock += taken;
        self.pace = pace;
        if pace.is_infinite() {
            self.rest(self.leader, taken);
            // A fault is reported only one by one, so that order must go on from here.
            self.leader = Order::OneByOneOnThreads;
            return self.lead(time, course);
        }
        Ok(())
    }

    fn challenge(&mut self, challenger: Order, course: &mut Course) -> Result<()> {
        let (taken, pace) = self.run(challenger, TRIAL_TIME, course)?;
        if pace < self.pace {
            // The old leader may only have been held up, so it soon has another try.
            self.challenges[self.leader as usize] = self.clock + 2 * taken;
            self.leader = challenger;
            self.pace = pace;
        } else {
            self.rest(challenger, taken);
        }
        Ok(())
    }

    /// Puts off the next trial of an order that has lost one, which took this `time`.
    fn rest(&mut self, order: Order, time: Duration) {
        self.challenges[order as usize] = self.clock + (RESPITE * time).max(self.clock / 4);
    }

    fn advance(&mut self, course: &mut Course) -> Result<()> {
        if course.setup.tuning.tiny_thresholds {
            return self.take_turns(course);
        }
        let challenge = self.next_challenge(course.setup);
        let time_left = challenge.map_or(STEP_TIME, |(_, due)| due.saturating_sub(self.clock));
        self.lead(time_left.clamp(TRIAL_TIME, STEP_TIME), course)?;
        match self.next_challenge(course.setup) {
            Some((order, due)) if due <= self.clock && course.history.len() < course.until => {
                self.challenge(order, course)
            }
            _ => Ok(()),
        }
    }

    /// Each order in turn, whatever the clock says, so that short tests meet them all.
    fn take_turns(&mut self, course: &mut Course) -> Result<()> {
        self.leader = ORDERS[(self.leader as usize + 1) % ORDERS.len()];
        self.lead(Duration::ZERO, course)
    }
}

/// What a step works on.
struct Course<'a> {
    history: &'a mut History,
    setup: &'a Setup,
    until: u64,
}

impl Engine for Race {
    fn step(&mut self, history: &mut History, setup: &Setup, until: u64) -> Result<Step> {
        debug_assert!(history.is_whole(), "a rule needs every value");
        if history.len() >= until {
            return Ok(Step::Appended);
        }
        // One heap may take minutes, so the step that is under way when the time is due is broken
        // off.
        let punctual = Setup { budget: setup.budget.without_grace(), tuning: setup.tuning };
        match self.advance(&mut Course { history, setup: &punctual, until }) {
            Err(crate::base::error::Error::OutOfTime) if setup.budget.check_stop().is_ok() => {}
            outcome => outcome?,
        }
        Ok(Step::Appended)
    }
}
